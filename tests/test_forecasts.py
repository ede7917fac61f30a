"""Forecasts against the analytic mixture, against simulated futures, and against hindsight."""

import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import integrate, special, stats

import mstr_nb as ms
from mstr_nb.results.diagnostics import mcse_mean

pytestmark = pytest.mark.filterwarnings("ignore::mstr_nb.ConvergenceWarning")

TINY = dict(draws=20, warmup=30, chains=2, seed=0, n_jobs=1, progress=False)
CHAINS = [ms.Markov(2), ms.ChangePoint(1, min_length=4)]


def tiny_fit(y, X=None, chain=CHAINS[0], **options):
    return ms.SwitchingRegression(y, X, chain=chain, **options).fit(**TINY, check=False)


def with_parameters(fit, **values):
    "The fit with the same given parameters in every draw."
    posterior = fit.posterior.copy(deep=True)
    for name, value in values.items():
        posterior[name].values[:] = value
    return replace(fit, run=replace(fit.run, posterior=posterior))


def monthly(values, columns):
    return pd.DataFrame(values, pd.period_range("2000-01", periods=len(values), freq="M"), list(columns))


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    level = np.where(np.arange(90) // 15 % 2, 1.0, -1.0)
    return monthly(rng.normal(size=(90, 3)) + np.outer(level, [1, -1, 0]), "abx")


@pytest.fixture(scope="module")
def panel():
    rng = np.random.default_rng(1)
    frame = pd.DataFrame({"year": np.repeat(np.arange(1990, 2020), 4), "unit": np.tile(list("abcd"), 30)})
    frame["x"] = rng.normal(size=120)
    frame["y"] = (
        np.where(frame.year // 5 % 2, 1, -1) * frame.x + np.tile([0, 5, 10, 15], 30) + rng.normal(size=120)
    )
    return frame.drop([2, 103, 108, 109, 110, 111])


TRANSITION = np.array([[0.9, 0.1], [0.2, 0.8]])
INTERCEPT = np.array([[-1.0, 1.0], [1.0, -0.5]])
COV = np.array([[[1.0, 0.6], [0.6, 0.8]], [[2.0, -0.5], [-0.5, 0.5]]])


@pytest.mark.parametrize("chain", CHAINS)
@pytest.mark.parametrize("df", [np.inf, 5.0])
def test_one_step_forecasts_are_the_analytic_mixture(table, chain, df):
    y, slopes = table[["a", "b"]].copy(), np.array([[0.5, 0.0], [-0.5, 1.0]])
    y.iloc[[78, 83], 0] = y.iloc[[79, 85]] = np.nan
    transition = TRANSITION if chain.recurring else np.array([[0.9, 0.1], [0.0, 1.0]])
    fit = tiny_fit(y[:80], table[["x"]][:80], chain, noise=ms.Gaussian() if df == np.inf else ms.StudentT(df))
    fit = with_parameters(
        fit, intercept=INTERCEPT, cov=COV, transition=transition, coef_a=slopes[:, :1], coef_b=slopes[:, 1:]
    )
    found = fit.predict(y[80:], table[["x"]][80:])

    weights = np.full(2, 0.5)
    for t, (date, outcome) in enumerate(zip(y.index, y.to_numpy(), strict=True)):
        weights = weights if chain.recurring else np.array([0.0, 1.0])
        means, seen, density = INTERCEPT + slopes * table.x[date], ~np.isnan(outcome), np.ones(2)
        for k in range(2 * seen.any()):
            density[k] = stats.multivariate_t(means[k, seen], COV[k][np.ix_(seen, seen)], df).pdf(
                outcome[seen]
            )
        if t >= 80:
            np.testing.assert_allclose(found.regime_probabilities.loc[date], weights, atol=1e-12)
            np.testing.assert_allclose(found.mean.loc[date], weights @ means)
            np.testing.assert_allclose(
                found.log_score[date], np.log(weights @ density) if seen.any() else np.nan
            )
            check_margin(found, date, outcome[1], weights, stats.t(df, means[:, 1], COV[:, 1, 1] ** 0.5), df)
        weights = weights * density @ transition / (weights @ density)


def check_margin(found, date, outcome, weights, components, df):
    "Equation b's distribution, within four Monte Carlo errors of 4,000 independent values."
    grid, values = np.linspace(-60, 60, 60_001), found.draws.sel(equation="b", time=date).values
    cdf = components.cdf(grid[:, None]) @ weights
    for q in (0.05, 0.5):
        assert abs(np.interp(found.quantile(q).b[date], grid, cdf) - q) < 4 * np.sqrt(q * (1 - q) / 4000)
    cut = np.interp(0.05, cdf, grid)
    shortfall = cut - integrate.trapezoid(cdf * (grid < cut), grid) / 0.05
    assert (
        abs(found.expected_shortfall(0.05).b[date] - shortfall)
        < 4 * stats.sem(np.minimum(values, cut)) / 0.05
    )
    if not np.isnan(outcome):
        assert abs(found.pit.b[date] - components.cdf(outcome) @ weights) < (1e-12 if df == np.inf else 4e-3)
        crps = integrate.trapezoid((cdf - (grid >= outcome)) ** 2, grid)
        assert abs(found.crps.b[date] - crps) < 4 * stats.sem(values)


def test_two_step_paths_are_the_analytic_mixture(table):
    y, slope, level, variance = table[["a"]], np.array([0.8, -0.3]), INTERCEPT[:, 0], COV[:, 0, 0]
    fit = tiny_fit(y, ms.lag_tensor(y, 1))
    fit = with_parameters(
        fit,
        intercept=level[:, None],
        coef=slope[:, None, None],
        cov=variance[:, None, None],
        transition=TRANSITION,
    )
    pairs = (fit.regime_probabilities("filtered").iloc[-1].to_numpy() @ TRANSITION)[:, None] * TRANSITION
    means = level + slope * (level + slope * y.a.iloc[-1])[:, None]  # by the regimes of steps 1 and 2
    components = stats.norm(means.ravel(), np.sqrt(variance + slope**2 * variance[:, None]).ravel())

    ahead = fit.forecast(2)
    assert np.isclose(ahead.mean.a.iloc[1], (pairs * means).sum())
    assert np.allclose(ahead.regime_probabilities.iloc[1], pairs.sum(axis=0))
    assert stats.kstest(components.cdf(ahead.draws[:, 1].values) @ pairs.ravel(), "uniform").pvalue > 1e-4


def test_intervals_cover_simulated_futures():
    "A switching VAR with correlated Student-t shocks, simulated apart from the package."
    rng, slopes = np.random.default_rng(2), np.array([[[0.7, 0.1], [0.0, 0.5]], [[0.2, -0.3], [0.3, 0.8]]])
    values, state = np.zeros((3100, 2)), 0
    for t in range(1, len(values)):
        state = rng.choice(2, p=TRANSITION[state])
        shock = np.linalg.cholesky(COV[state]) @ rng.normal(size=2) / np.sqrt(rng.chisquare(6) / 6)
        values[t] = INTERCEPT[state] + slopes[state] @ values[t - 1] + shock
    y = pd.DataFrame(values, columns=["a", "b"])
    fit = tiny_fit(y[:100], ms.lag_tensor(y[:100], 1), noise=ms.StudentT(6))
    coef = {"coef_a": slopes[:, 0, :, None], "coef_b": slopes[:, 1, :, None]}
    fit = with_parameters(fit, intercept=INTERCEPT, cov=COV, transition=TRANSITION, **coef)

    levels = {1: fit.predict(y[100:]).pit.to_numpy(), 10: []}
    for origin in range(100, 3100, 10):  # the spans do not overlap, so the hits are nearly independent
        levels[10].append((fit.forecast(10).draws.values[:, -1] < values[origin + 9]).mean(axis=0))
        fit = fit.update(y[origin : origin + 10])
    for pits in levels.values():
        for level in (0.5, 0.9):
            for hits in (np.abs(np.array(pits) - 0.5) < level / 2).T:
                assert stats.binomtest(hits.sum(), len(hits), level).pvalue > 1e-3


def test_forecasts_carry_the_uncertainty_of_the_parameters():
    "With flat priors and one regime, the predictive law is the classical Student-t."
    y = np.random.default_rng(3).normal(size=8)
    options = dict(chain=ms.Markov(1), noise=ms.Gaussian(prior=(1e-6, 1e-6)), intercept_sd=1e4)
    fit = ms.SwitchingRegression(y, **options).fit(**TINY | dict(draws=2000), check=False)
    exact = stats.t(7, y.mean(), y.std(ddof=1) * np.sqrt(1 + 1 / 8))
    assert stats.kstest(fit.forecast(1).draws.values.ravel(), exact.cdf).pvalue > 1e-3


@pytest.mark.parametrize("chain", CHAINS)
def test_updating_by_date_equals_updating_at_once(table, chain, tmp_path):
    data = table.copy()
    data.iloc[81, 0] = np.nan
    y = data[["a", "b"]]
    fit = daily = tiny_fit(y[:80], ms.lag_tensor(data[:80], 2), chain)
    predicted = fit.predict(data[80:])
    for t in range(80, 90):
        np.testing.assert_allclose(daily.predict(data[t : t + 1]).draws[:, 0], predicted.draws[:, t - 80])
        daily = daily.update(data[t : t + 1])
    assert predicted.mean.isna().a.tolist() == [t in (82, 83) for t in range(80, 90)]

    block = fit.update(data[80:])
    block.save(tmp_path / "fit.nc")
    for other in (daily, ms.load(tmp_path / "fit.nc"), pickle.loads(pickle.dumps(block))):
        np.testing.assert_allclose(other.forecast(1).draws, block.forecast(1).draws, atol=1e-12)
        pd.testing.assert_frame_equal(other.regime_probabilities(), block.regime_probabilities())
        assert other.state_draws().equals(block.state_draws())
    assert len(fit.design.dates) == len(block.design.dates) - 10
    np.testing.assert_allclose(block.regime_probabilities("predicted")[-10:], predicted.regime_probabilities)
    np.testing.assert_allclose(block.fitted()[-10:], predicted.mean)


def test_a_forecast_ignores_future_values_of_y_in_x(table):
    y, changed = table[["a", "b"]], table.copy()
    changed.iloc[80:, :2] += 100
    fit = tiny_fit(y[:80], ms.lag_tensor(table[:80], 3, "mean"))
    first, second = (fit.forecast(5, ms.lag_tensor(each, 3, "mean")) for each in (table, changed))
    np.testing.assert_array_equal(first.draws, second.draws)
    with pytest.raises(ms.InputError, match="'x'"):
        fit.forecast(5)


@pytest.mark.parametrize("horizon, window", [(1, None), (3, 50)])
def test_later_data_change_no_backtest_forecast(table, horizon, window):
    def run(y):
        model = ms.SwitchingRegression(y, ms.lag_tensor(y, 2), chain=ms.Markov(2))
        return ms.backtest(model, y.index[70], horizon=horizon, refit=8, window=window, **TINY)

    y = table[["a", "b"]].copy()
    y.iloc[72, 1] = np.nan
    changed = y.copy()
    changed.iloc[81:] = 1000 * changed.iloc[81:] + 50
    first, second, last_unchanged = run(y), run(changed), y.index[80 + horizon]
    assert list(first.log_score) == ["model", "least squares", "lasso", "random walk"]
    assert np.isfinite(first.summary()).all(axis=None) and len(first.refits) == 3
    pd.testing.assert_frame_equal(first.mean.loc[:last_unchanged], second.mean.loc[:last_unchanged])
    pd.testing.assert_frame_equal(first.crps.loc[: y.index[80]], second.crps.loc[: y.index[80]])
    assert (first.mean.loc[last_unchanged + 1, "model"] != second.mean.loc[last_unchanged + 1, "model"]).all()
    walk = first.mean["random walk", "a"].loc[y.index[80] :]
    np.testing.assert_allclose(walk, y.a.shift(horizon)[walk.index])


def test_a_backtest_is_the_same_on_two_workers(table):
    model = ms.HMBB.from_formula("a ~ scale(x)", table)
    one, two = (ms.backtest(model, "2006", refit=10, **TINY | dict(n_jobs=n)) for n in (1, 2))
    pd.testing.assert_frame_equal(one.crps, two.crps)


def test_white_noise_gives_no_skill():
    y = monthly(np.random.default_rng(4).normal(size=(1200, 1)), "y")
    model = ms.SwitchingRegression(y, ms.lag_tensor(y, 3), chain=ms.Markov(2))
    result = ms.backtest(model, y.index[600], **TINY | dict(draws=200, warmup=200))
    outcomes = result.outcomes.y
    gain = result.log_score.model - stats.norm.logpdf(outcomes)
    assert -0.05 < gain.mean() < 3 * stats.sem(gain)
    assert abs(np.corrcoef(result.mean["model", "y"], outcomes)[0, 1]) < 3 / np.sqrt(600)
    assert stats.kstest(result.pit["model", "y"], "uniform").pvalue > 1e-3


@pytest.mark.parametrize("options", [{}, {"effects": "entity"}, {"random": ["1", "x"]}])
def test_panel_forecasts_use_each_units_effects(panel, options):
    where = dict(time="year", entity="unit", chain=ms.Markov(2), **options)
    train, test = panel[panel.year < 2015], panel[panel.year >= 2015]
    fit = ms.SwitchingRegression.from_formula("y ~ x", train, **where).fit(**TINY, check=False)
    predicted, ahead = (
        fit.predict(test.sample(frac=1, random_state=0)),
        fit.forecast(5, test.drop(columns="y")),
    )
    assert predicted.mean.index.equals(pd.MultiIndex.from_frame(test[["year", "unit"]]))
    np.testing.assert_allclose(predicted.mean, fit.update(test).fitted()[-len(test) :])
    np.testing.assert_allclose(ahead.draws.sel(time=2015), predicted.draws.sel(time=2015))
    assert list(ahead.regime_probabilities.index) == list(range(2015, 2020))
    if options:
        assert np.sqrt(np.mean((predicted.mean.y.to_numpy() - test.y) ** 2)) < 2.5
    assert ahead.plot(unit="b").axes[0].get_ylabel() == "y, b"
    with pytest.raises(ms.InputError, match="unit"):
        ahead.plot()

    model = ms.SwitchingRegression.from_formula("y ~ x", panel, **where)
    result = ms.backtest(model, 2014, horizon=2, known_covariates=True, **TINY)
    assert result.outcomes.index.equals(predicted.mean.index)
    assert np.isfinite(result.diebold_mariano("crps")).all(axis=None)


def test_time_effects_refuse_forecasts(panel):
    model = ms.HMBB.from_formula(
        "y ~ x", panel[panel.year < 2015], time="year", entity="unit", effects="time"
    )
    fit, later = model.fit(**TINY, check=False), panel[panel.year >= 2015]
    for attempt in (lambda: fit.forecast(1, later), lambda: fit.predict(later), lambda: ms.backtest(model)):
        with pytest.raises(ms.InputError, match="time effects"):
            attempt()


@pytest.mark.parametrize(
    "options, message",
    [
        (dict(start="1990"), "leave dates"),
        (dict(start="2050"), "leave dates"),
        (dict(start="soon"), "must be a date"),
        (dict(start=60), "must be a date"),
        (dict(start="2000-02"), "only 1 rows"),
        (dict(horizon=40), "past the data"),
        (dict(refit=0), "refit"),
        (dict(baselines=["arima"]), "baselines"),
    ],
)
def test_a_backtest_refuses_impossible_options(table, options, message):
    with pytest.raises(ms.InputError, match=message):
        ms.backtest(ms.HMBB(table.a, table.x), **options)


def test_names_stay_text(table):
    ahead = tiny_fit(table.a.rename("<b>$a_b$</b>"), chain=CHAINS[1]).forecast(2)
    assert "&lt;b&gt;<span>$</span>a_b<span>$</span>" in ahead._repr_html_()
    assert "last regime holds" in repr(ahead)
    assert ahead.plot().axes[0].get_ylabel() == r"<b>\$a_b\$</b>"


@settings(max_examples=8)
@given(st.sampled_from([1e-6, 1.0, 1e6]), st.sampled_from([0.0, 1e3]), st.sampled_from(CHAINS))
def test_forecasts_follow_the_units_of_y(table, scale, shift, chain):
    y = table[["a"]]
    moved = scale * (y + shift)
    first, second = (
        tiny_fit(each[:80], table.x[:80], chain).predict(each[80:], table.x[80:]) for each in (y, moved)
    )
    np.testing.assert_allclose(second.quantile(0.1) / scale - shift, first.quantile(0.1), atol=1e-4)
    np.testing.assert_allclose(second.log_score + np.log(scale), first.log_score, atol=1e-4)


def posterior_by_importance(y, maximum):
    "Means of the two levels and sigma under flat priors, with their errors, from a plain Hamilton filter."
    proposal = stats.multivariate_t(maximum.params, 2 * maximum.cov_params(), df=4)
    points = proposal.rvs(40_000, random_state=0)
    points = points[(points[:, :2] < 1).all(axis=1) & (points[:, [0, 1, 4]] > 0).all(axis=1)]
    stay, back, low, high, variance = points.T
    first, log_weight = 0.5, -proposal.logpdf(points) - (1 + len(y) / 2) * np.log(variance)
    for value in y:
        a = first * np.exp(-0.5 * (value - low) ** 2 / variance) + 1e-300
        b = (1 - first) * np.exp(-0.5 * (value - high) ** 2 / variance)
        first, log_weight = (a * stay + b * back) / (a + b), log_weight + np.log(a + b)
    weights, values = special.softmax(log_weight), np.c_[low, high, np.sqrt(variance)]
    return weights @ values, np.sqrt(weights**2 @ (values - weights @ values) ** 2)


def test_the_federal_funds_rate_agrees_with_statsmodels():
    import statsmodels.api as sm

    rate = ms.datasets.load_fed_funds()
    theirs = sm.tsa.MarkovRegression(rate, k_regimes=2).fit()
    estimates = [*theirs.params[["const[0]", "const[1]"]], theirs.params["sigma2"] ** 0.5]
    np.testing.assert_allclose(estimates, [3.71, 9.56, 2.11], atol=0.005)

    noise = ms.Gaussian(prior=(1e-6, 1e-6), switching=False)
    model = ms.SwitchingRegression(rate, chain=ms.Markov(2, stay=1, move=1), noise=noise, intercept_sd=1e3)
    fit = model.fit(**TINY | dict(draws=2000, warmup=300))
    ours = np.concatenate([fit.posterior.intercept[..., 0], fit.posterior.sigma[:, :, 0]], axis=-1)
    lower, upper = np.quantile(ours, [0.25, 0.75], axis=(0, 1))
    assert ((lower < estimates) & (estimates < upper)).all()
    # The posterior is skewed, so its mean is not the maximum of the likelihood.
    exact, error = posterior_by_importance(rate, theirs)
    assert (abs(ours.mean(axis=(0, 1)) - exact) < 4 * np.hypot(error, mcse_mean(ours))).all()
