"""The marginal likelihood against exact values, and what it says about noise."""

from functools import cache

import numpy as np
import pytest
from reference_cases import NAMES, data_of, fit_of, read
from scipy import special, stats

import mstr_nb as ms

QUIET = {"n_jobs": 1, "progress": False}
METHODS = [
    (name, method)
    for name in NAMES
    for method in ("chib", "tempered")
    if (name[:6], method) != ("tensor", "chib")
]


@pytest.mark.parametrize("name, method", METHODS)
def test_exact_references(name, method, request):
    agl = data_of(name, request)
    estimate = fit_of(name, agl).log_evidence(method, draws=1000, sweeps=400_000 if agl else 100_000, **QUIET)
    exact = read(name, agl)["expected"]["log_evidence"]
    assert estimate.reliable and abs(estimate.value - exact["value"]) < 0.1
    assert abs(estimate.value - exact["value"]) < 5 * np.hypot(estimate.se, exact["se"])


def by_quadrature(y, cov):
    "log p(y) for y ~ Normal(0, cov + s I), with s ~ InverseGamma(2, 1)."
    (spectrum, basis), logs = np.linalg.eigh(cov), np.linspace(-6, 5, 1500)
    heights = stats.norm(0, np.sqrt(spectrum + np.exp(logs)[:, None])).logpdf(basis.T @ y).sum(1)
    return special.logsumexp(heights + stats.invgamma(2).logpdf(np.exp(logs)) + logs) + np.log(
        logs[1] - logs[0]
    )


def explicit(y, X, chain, **options):
    options = {
        "noise": ms.Gaussian(prior=(2, 1)),
        "prior": ms.Normal(0.5),
        "intercept_sd": 2,
        "standardize": False,
    } | options
    return ms.SwitchingRegression(y, X, chain=chain, **options).fit(
        500, 500, seed=0, thin=1, check=False, **QUIET
    )


def check(fit, exact, methods=("chib", "tempered")):
    for method in methods:
        estimate = fit.log_evidence(method, draws=1000, sweeps=40_000, **QUIET)
        assert abs(estimate.value - exact) < 4 * estimate.se < 1.5, estimate


@pytest.mark.parametrize("rows, size", [(300, 20), (40, 50)])
def test_quadrature_over_the_variance(rows, size):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(rows, size))
    y = X @ rng.normal(0, 0.5, size) + rng.normal(size=rows)
    check(explicit(y, X, ms.ChangePoint(0)), by_quadrature(y, 0.25 * X @ X.T + 4))


@pytest.mark.parametrize("effects", ["entity", "time", "both"])
def test_panel_with_a_break_by_enumeration(effects):
    "The variance is shared, so each placement of the break is one Gaussian with dummy columns."
    rng = np.random.default_rng(0)
    time, unit = np.divmod(np.delete(np.arange(24), [3, 9]), 4)
    X = rng.normal(size=(22, 2))
    y = X[:, 0] * np.where(time < 3, 1, -1) + unit + rng.normal(size=22)
    fit = explicit(
        y, X, ms.ChangePoint(1, stay=(1e9, 1)), time=time, entity=unit, effects=effects, shared=["variance"]
    )

    years, units = np.eye(6)[time], np.eye(4)[unit]
    contrasts = np.eye(22) if effects == "entity" else np.linalg.svd(years)[0][:, 6:].T
    if effects != "time":  # the effects' prior is centred on the least-squares levels
        y = y - units @ np.linalg.lstsq(contrasts @ units, contrasts @ y, rcond=1e-8)[0]
    values = []
    for first in range(1, 6):
        same = (time < first) == (time[:, None] < first)
        cov = same * (0.25 * X @ X.T + 4 * (effects == "entity")) + 4 * units @ units.T * (effects != "time")
        values.append(by_quadrature(contrasts @ y, contrasts @ cov @ contrasts.T))
    check(fit, special.logsumexp(values, b=1 / 5))


def test_random_effects_by_both_methods():
    data = ms.simulate.panel(units=4, dates=8, seed=0).data
    fit = ms.HMBB.from_formula("y ~ x", data, time="time", entity="unit", random=["1"]).fit(
        seed=0, thin=1, check=False, **QUIET
    )
    chib, tempered = (
        fit.log_evidence("chib", **QUIET),
        fit.log_evidence("tempered", sweeps=100_000, **QUIET),
    )
    assert abs(chib.value - tempered.value) < 4 * np.hypot(chib.se, tempered.se) < 1.5


def test_heavy_tails_and_gaps_by_importance_sampling():
    rng, n = np.random.default_rng(0), 200_000
    y = rng.normal(size=(6, 2)) @ [[1, 0.8], [0, 0.6]]
    y[1, 0] = y[4, 1] = y[3] = np.nan
    fit = explicit(y, None, ms.Markov(1), noise=ms.StudentT(4, prior=(2, 1)), intercept_sd=0.5, prior=None)

    mean, cov, log_weights = rng.normal(0, 0.5, (n, 2)), stats.invwishart(5, 2 * np.eye(2)).rvs(n, rng), 0
    for row in y[~np.isnan(y).all(1)]:
        seen = np.flatnonzero(~np.isnan(row))
        root = np.linalg.cholesky(cov[:, seen[:, None], seen])
        whitened = np.linalg.solve(root, (row[seen] - mean[:, seen])[..., None])[..., 0]
        log_weights += stats.multivariate_t(shape=np.eye(len(seen)), df=4).logpdf(whitened) - np.log(
            np.linalg.det(root)
        )
    weights = np.exp(log_weights)
    estimate = fit.log_evidence(sweeps=100_000, **QUIET)
    error = np.hypot(estimate.se, weights.std() / weights.mean() / n**0.5)
    assert estimate.method == "tempered" and abs(estimate.value - np.log(weights.mean())) < 4 * error
    with pytest.raises(ms.InputError, match="tempered"):
        fit.log_evidence("chib")


@cache
def on_noise(chain, predictors):
    rng = np.random.default_rng(0)
    y, X = rng.normal(size=100), rng.normal(size=(100, 40))
    model = ms.SwitchingRegression(y, X[:, :predictors], chain=chain, prior=ms.Bridge())
    return (
        model.fit(500, 500, seed=0, thin=1, check=False, **QUIET).log_evidence(sweeps=16_000, **QUIET).value
    )


def test_noise_has_no_break_one_regime_and_no_predictors():
    plain = on_noise(ms.ChangePoint(0), 2)
    assert plain > max(on_noise(ms.ChangePoint(1), 2), on_noise(ms.Markov(2), 2))
    assert all(on_noise(ms.ChangePoint(0), predictors) < plain + 1 for predictors in (10, 40))
