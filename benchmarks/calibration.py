"""Whether reported uncertainty is honest: the evidence's standard errors, and simulation-based
calibration."""

import sys
import warnings
from pathlib import Path

import numpy as np
from accuracy import wide_model
from measure import QUIET
from scipy import stats

import mstr_nb as ms
from mstr_nb.sampling.parallel import run_tasks

sys.path.append(str(Path(__file__).parents[1] / "tests"))
import prior_simulation  # noqa: E402
from reference_cases import model_of  # noqa: E402


def evidence_errors():
    cases = [
        ("bridge_2_breaks", "chib"),
        ("bridge_2_breaks", "tempered"),
        ("tensor_two_regimes", "tempered"),
        ("wide_break", "auto"),
    ]
    for name, method in cases:
        model, sweeps = (
            (wide_model(name)[0], None) if name == "wide_break" else (model_of(name, None), 20_000)
        )

        def estimate(seed, model=model, method=method, sweeps=sweeps):
            fit = model.fit(200, 500, seed=seed, thin=1, **QUIET)
            return fit.log_evidence(method, sweeps=sweeps, n_jobs=1, progress=False)

        with warnings.catch_warnings(action="ignore", category=ms.ReliabilityWarning):
            values, errors, reliable = np.transpose(
                [(each.value, each.se, each.reliable) for each in run_tasks(estimate, range(20))]
            )
        spread, reported = values.std(ddof=1), np.sqrt((errors**2).mean())
        print(
            f"{name}, {method}, 20 seeds: mean {values.mean():.2f}, spread {spread:.3f}, "
            f"reported {reported:.3f}, {reliable.sum():.0f} reliable",
            flush=True,
        )


def ranks(preset, chain, prior, shape, seed, dates=40):
    "The rank of the truth among 99 draws, for quantities that do not depend on the labels."
    rng, noise = np.random.default_rng(seed), ms.Gaussian(prior=(3, 1))
    states = prior_simulation.paths(chain, dates, rng, 1)[1][0]
    coef, intercept = prior_simulation.coefficients(prior, shape, rng, 2)[0], rng.normal(size=2)
    sigma, X = (
        prior_simulation.covariances(noise, [1.0], 2, rng, 1).ravel() ** 0.5,
        rng.normal(size=(dates, *shape)),
    )
    y = intercept[states] + (X.reshape(dates, -1) * coef[states]).sum(1) + rng.normal(0, sigma[states])
    fit = preset(y, X, chain=chain, prior=prior, noise=noise, intercept_sd=1, standardize=False).fit(
        33, 300, 3, seed, thin=20, **QUIET
    )

    def quantities(states, coef, intercept, sigma):
        first, last = states[0], states[-1]
        return [
            coef[first, 0],
            coef[last, -1],
            (coef**2).sum(),
            intercept[last],
            sigma[first],
            sigma.max(),
            (states == first).sum(),
        ]

    parts = [fit.state_draws(), fit.coef(), fit.posterior.intercept, fit.posterior.sigma]
    shapes = [(dates,), (2, -1), (2,), (2,)]
    draws = np.array(
        [
            quantities(*draw)
            for draw in zip(
                *(part.values.reshape(99, *each) for part, each in zip(parts, shapes, strict=True)),
                strict=True,
            )
        ]
    )
    truth = np.array(quantities(states, coef, intercept, sigma))
    return rng.integers((draws < truth).sum(0), (draws <= truth).sum(0) + 1)  # ties are broken at random


def simulation_based(replications=500):
    presets = [
        (ms.MSTR, ms.Markov(2), ms.SoftParafac(2, alpha=1.5, tau=(3, 6), kappa=(2, 3), lam=(4, 3)), (2, 3)),
        (
            ms.HMBB,
            ms.ChangePoint(1, stay=(20, 1), min_length=3),
            ms.Bridge((0.3, 2), (2, 1), max_sd=2),
            (10,),
        ),
    ]
    for preset in presets:
        with warnings.catch_warnings(action="ignore", category=ms.DataWarning):
            table = np.array(run_tasks(lambda seed, preset=preset: ranks(*preset, seed), range(replications)))
        p_values = [stats.chisquare(np.bincount(column // 10, minlength=10)).pvalue for column in table.T]
        print(
            f"{preset[0].__name__}, {replications} replications: p-values "
            f"for uniform ranks {np.round(p_values, 3)}",
            flush=True,
        )


def main():
    evidence_errors()
    simulation_based()


if __name__ == "__main__":
    main()
