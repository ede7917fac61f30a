"""Default fits against published breaks, other estimators and planted signals."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import mstr_nb as ms

QUIET = {"seed": 0, "n_jobs": 1, "progress": False, "thin": 1, "check": False}
AGL = "growth ~ lagg1 + opengdp + openex + openimp + leftc + central + inter"


def quarterly(path):
    table = pd.read_csv(path)
    return table.set_index(pd.PeriodIndex(table.pop("quarter"), freq="Q"))


def in_credible_set(probabilities, date):
    "Whether the dates likelier than this one hold less than 95%."
    return probabilities[probabilities > probabilities[date]].sum() < 0.95


def posterior_mean(draws):
    return draws.mean(("chain", "draw")).values


def test_the_nile_changes_in_1899():
    fit = ms.HMBB(ms.datasets.load_nile()).fit(**QUIET)
    assert str(fit.break_probabilities().iloc[:, 0].idxmax()).startswith("1899")


@pytest.mark.parametrize(
    "file, formula, last_dates",
    [
        ("RealInt.csv", "real_rate ~ 1", ["1972Q3", "1980Q3"]),
        ("RealInt.csv", "real_rate ~ 1", ["1966Q4", "1972Q3", "1980Q3"]),
        ("GermanM1.csv", "dm ~ dy2 + dR + dR1 + dp + m1 + y1 + R1 + season", ["1990Q3"]),
    ],
)
def test_published_breaks(data_folder, file, formula, last_dates):
    fit = ms.HMBB.from_formula(
        formula, quarterly(data_folder / file), breaks=len(last_dates), min_length=15
    ).fit(**QUIET)
    for (_, probabilities), last in zip(fit.break_probabilities().items(), last_dates, strict=True):
        assert in_credible_set(probabilities, pd.Period(last) + 1)


def test_agl_breaks_in_1979(data_folder):
    model = ms.HMBB.from_formula(AGL, ms.datasets.load_agl(), time="year", entity="country", effects="time")
    assert str(model.fit(**QUIET).break_probabilities().iloc[:, 0].idxmax()).startswith("1979")


def test_agl_without_a_break_is_least_squares(data_folder):
    agl = ms.datasets.load_agl()
    exact = smf.ols(AGL + " + C(year)", agl).fit()
    model = ms.HMBB.from_formula(
        AGL, agl, time="year", entity="country", effects="time", breaks=0, prior=ms.Normal(100)
    )
    leftc = model.fit(**QUIET).coef().sel(term="leftc")
    assert (round(exact.params["leftc"], 4), round(exact.bse["leftc"], 4)) == (-0.0247, 0.0093)
    assert abs(leftc.mean() - exact.params["leftc"]) < 4 * leftc.std() / leftc.size**0.5
    assert abs(leftc.std() / exact.bse["leftc"] - 1) < 4 / leftc.size**0.5


def test_random_effects_agree_with_mixed_lm():
    rng = np.random.default_rng(0)
    panel = pd.DataFrame(
        {"unit": np.repeat(np.arange(60), 10), "time": np.tile(np.arange(10), 60), "x": rng.normal(size=600)}
    )
    effects = rng.multivariate_normal([1, 2], [[1.0, 0.3], [0.3, 0.5]], 60)[panel.unit]
    panel["y"] = effects[:, 0] + effects[:, 1] * panel.x + rng.normal(0, 0.7, 600)
    exact = smf.mixedlm("y ~ x", panel, groups="unit", re_formula="~x").fit()
    model = ms.HMBB.from_formula(
        "y ~ x", panel, time="time", entity="unit", random=["1", "x"], breaks=0, prior=ms.Normal(100)
    )
    posterior = model.fit(**QUIET).posterior
    # A posterior mean and a restricted maximum likelihood estimate differ by a fraction of their uncertainty.
    for draws, value in [
        (posterior.intercept, exact.params["Intercept"]),
        (posterior.coef, exact.params["x"]),
        (posterior["cov"], exact.scale),
        (posterior.random_cov, exact.cov_re.values),
    ]:
        assert (abs(posterior_mean(draws) - value) < 0.3 * draws.std(("chain", "draw")).values).all()
    assert abs(posterior.coef.std() / exact.bse["x"] - 1) < 0.1


@pytest.mark.parametrize("name, breaks, limit", [("wide_break", 1, 0.50), ("wide_sparse", 0, 0.08)])
def test_wide_data(data_folder, name, breaks, limit):
    table, truth = (
        pd.read_csv(data_folder / f"{name}.csv"),
        pd.read_csv(data_folder / f"{name}_truth.csv").values.T,
    )
    fit = ms.HMBB(table.pop("y"), table, breaks=breaks).fit(**QUIET)
    assert ((posterior_mean(fit.coef()) - truth) ** 2).sum() / (truth**2).sum() <= limit
    assert not breaks or abs(fit.break_probabilities().values.argmax() - 50) <= 3


def test_a_switching_tensor_is_recovered():
    data = ms.simulate.tensor(seed=0)
    fit = ms.MSTR(data.y, data.X, rank=3).fit(300, 500, **QUIET)
    right = (fit.regime_probabilities().values.argmax(1) == data.states).mean()
    coef = posterior_mean(fit.coef())[:: 1 if right > 0.5 else -1]
    assert max(right, 1 - right) >= 0.97 and ((coef - np.asarray(data.coef)) ** 2).mean() <= 0.002
