"""Properties that hold for any shape, option, unit and order of rows."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import mstr_nb as ms
from mstr_nb.data.design import Design
from mstr_nb.data.inputs import build_design

pytestmark = [
    pytest.mark.filterwarnings("ignore::mstr_nb.ConvergenceWarning"),
    pytest.mark.filterwarnings("ignore::mstr_nb.DataWarning"),
]

seeds = st.integers(0, 2**16)
calendars = st.sampled_from(
    [
        lambda n: pd.RangeIndex(1950, 1950 + n),
        lambda n: pd.period_range("1999Q2", periods=n, freq="Q"),
        lambda n: pd.date_range("2001-01-31", periods=n, freq="ME"),
        lambda n: pd.bdate_range("2024-03-01", periods=n, tz="Europe/London"),
    ]
)
chains = st.one_of(
    st.builds(ms.Markov, st.integers(1, 4)),
    st.builds(ms.ChangePoint, st.integers(0, 3), min_length=st.integers(1, 4)),
)
priors = st.sampled_from(
    [
        ms.Normal(),
        ms.Bridge(),
        ms.SoftParafac(2),
        ms.SoftParafac(1, softness=0),
        ms.SoftParafac(2, sampler="backfit"),
    ]
)
noises = st.sampled_from([ms.Gaussian(), ms.Gaussian("diagonal"), ms.StudentT(), ms.StudentT(df=4)])


def short_fit(model):
    return model.fit(draws=10, warmup=15, chains=2, seed=0, n_jobs=1, progress=False)


def assert_finite_or_refused(build):
    try:
        fit = short_fit(build())
    except ms.InputError:
        return
    for name, values in fit.posterior.items():
        assert np.isfinite(values).all(), name
    np.testing.assert_allclose(fit.regime_probabilities().sum(axis=1), 1)
    assert np.isfinite(fit.fitted()).all(axis=None) and str(fit.summary())


@settings(max_examples=80)
@given(
    seed=seeds,
    dates=st.sampled_from([30, 12, 5, 3, 2, 1]),
    equations=st.integers(1, 3),
    modes=st.lists(st.integers(1, 4), max_size=3),
    chain=chains,
    prior=priors,
    noise=noises,
    shared=st.sets(st.sampled_from(["intercept", "variance", "coefficients"]), max_size=2),
    intercept=st.booleans(),
    missing=st.sampled_from([0, 0.3]),
    powers=st.tuples(st.integers(-8, 8), st.integers(-8, 8)),
)
def test_any_series_gives_a_finite_fit_or_a_refusal(
    seed, dates, equations, modes, missing, powers, **options
):
    rng = np.random.default_rng(seed)
    y = rng.standard_t(3, (dates, equations)) * 10.0 ** powers[0]
    y[rng.random(y.shape) < missing] = np.nan
    X = rng.normal(1, 1, (dates, *modes)) * 10.0 ** powers[1] if modes else None
    assert_finite_or_refused(lambda: ms.SwitchingRegression(y, X, **options))


def ragged_panel(rng, units, dates, share):
    index = pd.MultiIndex.from_product(
        [range(1990, 1990 + dates), list("abcdef")[:units]], names=["year", "id"]
    )
    table = pd.DataFrame(rng.normal(size=(len(index), 4)), index, ["y", "z", "a", "b"])
    return table[rng.random(len(table)) < share].reset_index()


@settings(max_examples=60)
@given(
    seed=seeds,
    units=st.sampled_from([6, 3, 2, 1]),
    dates=st.sampled_from([12, 5, 2, 1]),
    share=st.sampled_from([1, 0.6]),
    formula=st.sampled_from(["y ~ a * b", "y + z ~ a", "y ~ 1", "y ~ a - 1"]),
    chain=chains,
    prior=st.sampled_from([ms.Normal(), ms.Bridge()]),
    noise=noises,
    effects=st.sampled_from([None, "entity", "time", "both"]),
    random=st.sampled_from([None, None, ["1"], ["a"], ["1", "a"]]),
)
def test_any_panel_gives_a_finite_fit_or_a_refusal(seed, units, dates, share, formula, **options):
    table = ragged_panel(np.random.default_rng(seed), units, dates, share)
    assert_finite_or_refused(
        lambda: ms.SwitchingRegression.from_formula(formula, table, time="year", entity="id", **options)
    )


@settings(max_examples=20)
@given(seed=seeds, chain=chains, prior=priors, powers=st.lists(st.integers(-30, 30), min_size=3, max_size=3))
def test_units_and_order_change_nothing_else(seed, powers, **options):
    "Powers of two rescale without rounding, so the two runs take the same path."
    rng, scales = np.random.default_rng(seed), 2.0 ** np.array(powers)
    table = pd.DataFrame(
        rng.normal(size=(40, 3)), pd.period_range("2020", periods=40, freq="M"), ["y", "a", "b"]
    )
    other = (table * scales).sample(frac=1, random_state=seed)
    plain = short_fit(ms.SwitchingRegression(table.y, table[["a", "b"]], **options))
    changed = short_fit(ms.SwitchingRegression(other.y, other[["a", "b"]][::-1], **options))
    np.testing.assert_allclose(changed.coef() * scales[1:] / scales[0], plain.coef(), rtol=1e-4, atol=1e-6)
    np.testing.assert_allclose(changed.regime_probabilities(), plain.regime_probabilities(), atol=1e-5)


@settings(max_examples=60)
@given(
    seed=seeds,
    calendar=calendars,
    lags=st.sets(st.integers(1, 6), min_size=1),
    kinds=st.lists(st.sampled_from(["lag", "mean", "change"]), min_size=3, max_size=3),
    origin=st.integers(22, 35),
    factor=st.sampled_from([1.0, -100.0]),
)
def test_later_rows_are_those_of_the_whole_table(seed, calendar, lags, kinds, origin, factor):
    table = pd.DataFrame(np.random.default_rng(seed).normal(size=(40, 3)), calendar(40), ["y", "z", "x"])
    X = ms.lag_tensor(factor * table, sorted(lags), dict(zip(table, kinds, strict=True)))
    y, exogenous = table[["y", "z"]], factor * table[["x"]]
    sample = Design.from_dataset(build_design(y.iloc[:origin], X).to_dataset())
    truth = X[origin - 40 :].values.reshape(40 - origin, -1)
    np.testing.assert_allclose(sample.later(y.iloc[origin:], exogenous).equations[0].X, truth, atol=1e-9)

    future = sample.future(40 - origin, exogenous)
    rows, weights = future.design.equations[0].X.copy(), future.feedback[0]
    for step, back in np.ndindex(len(rows), weights.shape[1]):
        rows[step] += weights[:, back] @ y.iloc[origin + step - 1 - back] if back < step else 0
    np.testing.assert_allclose(rows, truth, atol=1e-9)
    assert sample.future_dates(40 - origin).equals(table.index[origin:])


@settings(max_examples=40)
@given(seed=seeds, units=st.integers(2, 6), dates=st.integers(3, 12), origin=st.integers(1, 11))
def test_a_panel_is_the_same_in_any_order_and_after_any_split(seed, units, dates, origin):
    table = ragged_panel(np.random.default_rng(seed), units, dates, 0.8)
    assume(len(table) > 3)
    indexed = table.set_index(["id", "year"]).sample(frac=1, random_state=seed)
    design = build_design(table.y, table[["year", "id", "a", "b"]], time="year", entity="id")
    assume(origin < len(design.dates))
    first, rest = build_design(indexed.y, indexed[["a", "b"]][::-1]).split(0, origin, len(design.dates))
    xr.testing.assert_identical(first.append(rest).to_dataset(), design.to_dataset())
