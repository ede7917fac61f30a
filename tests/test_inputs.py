"""Inputs that break other tools, through the public interface. S, C and P are the small simulated designs."""

import io
import warnings

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from numba.core import event

import mstr_nb as ms

pytestmark = [
    pytest.mark.filterwarnings("ignore::mstr_nb.ConvergenceWarning"),
    pytest.mark.filterwarnings("error::mstr_nb.DataWarning"),
]

S, C, P = ms.simulate.switching(seed=0), ms.simulate.change_point(seed=0), ms.simulate.panel(seed=0)
MONTHS = pd.date_range("2000-01-01", periods=200, freq="MS", name="month")
PANEL = dict(time="time", entity="unit", effects="entity")
DRAWS = ("chain", "draw")


def run(model, **options):
    settings = dict(draws=300, warmup=200, chains=2, seed=0, n_jobs=1, progress=False)
    return model.fit(**(settings | {"thin": 1} | options))


def markov(y=S.y, X=S.X, regimes=2, seed=0, **options):
    return run(ms.SwitchingRegression(y, X, chain=ms.Markov(regimes), **options), seed=seed)


def broken(y=C.y, X=C.X, breaks=1, **options):
    return run(ms.HMBB(y, X, breaks=breaks, **options))


def formula(text, data, **options):
    return run(ms.HMBB.from_formula(text, data, **options))


def dated(data, index=MONTHS):
    return data.set_axis(index[: len(data)])


def states(fit):
    return fit.regime_probabilities().to_numpy().argmax(axis=1)


def finds_the_regimes(fit, truth=S.states):
    "The data leave a date or two open at each of S's three switches."
    return (states(fit) != truth.to_numpy()).sum() <= 6


def break_date(fit):
    return fit.break_probabilities().iloc[:, 0].idxmax()


def slopes(fit):
    return fit.coef().mean(DRAWS).values


def sigma(fit):
    return fit.posterior["sigma"].median(DRAWS).values


def is_finite(fit):
    return all(np.isfinite(values).all() for values in fit.posterior.values())


def same_draws(one, other):
    return all(np.array_equal(one.posterior[name], other.posterior[name]) for name in one.posterior)


def same_slopes(values, fit):
    "With an ESS of 100 each, the means of two runs differ by a seventh of a posterior sd."
    return (np.abs(values - slopes(fit)) < 0.6 * fit.coef().std(DRAWS).values).all()


@pytest.mark.parametrize("factor, shift", [(1e-6, 0), (1e6, 0), (1, 1e6)])
@pytest.mark.parametrize("fit, data", [(markov, S), (broken, C)])
def test_units_change_only_the_coefficients(fit, data, factor, shift):
    plain = fit()
    of_y, of_x = fit(y=factor * data.y + shift), fit(X=factor * data.X + shift)
    for changed in of_y, of_x:
        assert np.abs(changed.regime_probabilities() - plain.regime_probabilities()).max(axis=None) < 0.1
    assert same_slopes(slopes(of_y) / factor, plain) and same_slopes(slopes(of_x) * factor, plain)


def test_tiny_noise_is_not_overstated():
    quiet = ms.simulate.change_point(sigma=1e-4, seed=0)
    np.testing.assert_allclose(sigma(broken(quiet.y, quiet.X)), 1e-4, rtol=0.3)
    trend = pd.DataFrame({"t": np.arange(100.0)}, C.y.index)
    steep = 1000 * trend.t + (C.y - C.mean) / 30
    np.testing.assert_allclose(sigma(broken(steep, trend, breaks=0)), 0.01, rtol=0.3)


def test_break_is_named_by_its_first_date():
    fit = broken(dated(C.y), dated(C.X))
    assert break_date(fit) == MONTHS[53] and "2004-06" in str(fit.summary())


def test_reversing_time_mirrors_the_break():
    noisy = ms.simulate.change_point(sigma=4.0, seed=0)  # so that the date is uncertain
    y, X = noisy.y.to_numpy(), noisy.X.to_numpy()
    fits = [run(ms.HMBB(y[::step], X[::step]), draws=4000, thin=10) for step in (1, -1)]
    forwards, backwards = (fit.break_probabilities().to_numpy()[1:, 0] for fit in fits)
    assert all(fit.diagnostics()["ess_bulk"].filter(like="regime_size").min() > 2000 for fit in fits)
    # With an ESS of 2,000 each, two samples of one law are this far apart one time in a thousand.
    assert forwards.max() < 0.9 and np.abs(np.cumsum(forwards - backwards[::-1])).max() < 0.062


def test_white_noise_is_not_explained():
    y = pd.Series(np.random.default_rng(1).normal(size=200), S.y.index)
    assert 1 - (y - markov(y).fitted().iloc[:, 0]).var() / y.var() < 0.05
    settings = dict(draws=300, warmup=200, chains=2, seed=0, n_jobs=1, progress=False)
    recurring = ms.select(ms.SwitchingRegression(y, S.X, chain=ms.Markov(2)), regimes=[1, 2], **settings)
    lasting = ms.select(ms.HMBB(y, S.X), breaks=[0, 1], **settings)
    assert recurring.best_fit.spec.regimes == lasting.best_fit.spec.regimes == 1


@pytest.mark.parametrize("difference", ["slope", "variance"])
def test_labels_agree_across_seeds(difference):
    noise, sign = S.y - S.mean, 1 - 2 * S.states
    y = sign * S.X.x + noise if difference == "slope" else S.X.x + noise * (1 + 3 * S.states)
    fits = [markov(y, seed=seed) for seed in range(10)]
    first = fits[0].regime_probabilities()
    assert max((states(fits[0]) == S.states).mean(), (states(fits[0]) != S.states).mean()) > 0.9
    for fit in fits:
        assert np.abs(fit.regime_probabilities() - first).mean(axis=None) < 0.02
        assert fit.diagnostics()["r_hat"].max() < 1.1


@pytest.mark.parametrize(
    "prior", [ms.Normal(), ms.Bridge(), ms.SoftParafac(2)], ids=lambda p: type(p).__name__
)
def test_too_many_regimes(prior):
    fit = markov(regimes=5, prior=prior)
    assert is_finite(fit) and fit.forecast(5, np.ones((5, 1))).mean.abs().max(axis=None) < S.y.abs().max()
    assert fit.summary().regimes["status"].isin(["empty", "tiny"]).any()


def test_too_many_breaks():
    fit = broken(breaks=3)
    assert is_finite(fit) and abs(fit.forecast(1, np.ones((1, 1))).mean.iloc[0, 0]) < C.y.abs().max()
    assert fit.break_probabilities().loc[53].sum() > 0.9


def test_constant_run():
    with pytest.warns(ms.DataWarning, match="0 for 50 dates, from 2000-01-01 to 2004-02-01"):
        fit = markov(dated(S.y.where(S.y.index >= 50, 0.0)), dated(S.X))
    assert is_finite(fit) and (fit.posterior["sigma"] > 0).all()


def test_one_wild_value():
    y = dated(S.y.where(S.y.index != 70, 1000.0))
    assert finds_the_regimes(markov(y, dated(S.X), noise=ms.StudentT()))
    with pytest.warns(ms.DataWarning, match="1000 at 2005-11-01"):
        assert is_finite(markov(y, dated(S.X)))


@pytest.mark.parametrize("gap", [[70], range(70, 80)])
@pytest.mark.parametrize("how", ["nan", "dropped", "one of two"])
def test_chain_runs_through_missing_y(gap, how):
    y = dated(S.y.mask(S.y.index.isin(gap)))
    other = dated(S.mean) + np.random.default_rng(1).normal(0, 0.5, 200)
    fit = markov(
        {"nan": y, "dropped": y.dropna(), "one of two": pd.DataFrame({"a": y, "b": other})}[how], dated(S.X)
    )
    assert fit.regime_probabilities().index.equals(MONTHS) and finds_the_regimes(fit) and is_finite(fit)
    assert np.isfinite(fit.fitted()).all(axis=None) and np.isfinite(fit.loo().value) and str(fit.summary())
    plt.close(fit.plot.regimes())


def test_lags_of_a_missing_y_are_unobserved():
    y = dated(S.y.mask(S.y.index == 70))
    for X in ms.lag_tensor(y, 2), pd.DataFrame({"one": y.shift(1), "two": y.shift(2)}):
        fit = markov(y, X)
        assert is_finite(fit) and fit.fitted()[2:].isna().sum().item() == 2
        assert np.isfinite(fit.forecast(3).mean).all(axis=None)


@pytest.mark.parametrize("where, value", [("X", np.nan), ("X", np.inf), ("y", -np.inf)])
def test_bad_values_are_named(where, value):
    y, X = dated(S.y).copy(), dated(S.X).copy()
    (y if where == "y" else X).iloc[70] = value
    with pytest.raises(ms.InputError, match=f"'{where.lower()}'.*2005-11-01"):
        ms.MSTR(y, X)


@pytest.mark.parametrize("fit, data", [(markov, S), (broken, C)])
def test_collinear_columns(fit, data):
    within_one_regime = (data.states == 1) & (data.X.index % 2 == 0)
    for X in data.X.assign(copy=data.X.x), data.X.assign(dummy=within_one_regime):
        assert finds_the_regimes(fit(X=X), data.states)
    with pytest.warns(ms.DataWarning, match="constant in 'five'"):
        assert finds_the_regimes(fit(X=data.X.assign(five=5.0)), data.states)


def test_identical_responses():
    with pytest.raises(ms.InputError, match="'a' and 'b'"):
        ms.MSTR(pd.DataFrame({"a": S.y, "b": S.y}), S.X)


@pytest.mark.parametrize(
    "text, terms",
    [
        ("y ~ x", ["x"]),
        ("y ~ x - 1", ["x"]),
        ("y ~ x + half", ["x", "half[T.odd]"]),
        ("y ~ `GDP growth (%)`", ["GDP growth (%)"]),
        ("level ~ 1", []),
    ],
)
def test_ordinary_formulas(text, terms):
    data = C.data.assign(half=["even", "odd"] * 50, level=C.y - C.mean + 3 * C.states)
    fit = formula(text, data.assign(**{"GDP growth (%)": data.x}))
    assert break_date(fit) == 53 and fit.coef()["term"].values.tolist() == terms and str(fit.summary())
    assert (fit.posterior["intercept"] == 0).all() == text.endswith("- 1")


def test_order_of_rows_is_irrelevant():
    y, X = dated(C.y), dated(C.X)
    plain = broken(y, X)
    assert same_draws(broken(y[::-1], X[::-1]), plain)
    assert same_draws(broken(y.sample(frac=1, random_state=0), X.sample(frac=1, random_state=1)), plain)
    assert same_draws(formula("y ~ x", dated(C.data).reset_index()[::-1], time="month"), plain)
    with pytest.raises(ms.InputError, match="2000-04-01 more than once"):
        ms.HMBB(pd.concat([y, y[3:4]]), pd.concat([X, X[3:4]]))


@pytest.mark.parametrize(
    "index",
    [
        pd.period_range("1990Q1", periods=103, freq="Q"),
        pd.date_range("2024-01-01", periods=103, tz="America/New_York"),
        pd.Index(np.arange(1900, 2003), name="year"),
        pd.DatetimeIndex(pd.bdate_range("2024-01-01", periods=103).values),
    ],
    ids=["period", "zone", "year", "business"],
)
def test_index_comes_back(index, tmp_path):
    broken(dated(C.y, index), dated(C.X, index)).save(tmp_path / "fit.nc")
    fit = ms.load(tmp_path / "fit.nc")
    for result in fit.regime_probabilities(), fit.fitted(), fit.break_probabilities():
        assert result.index.equals(index[:100]) and result.index.dtype == index.dtype
    assert fit.state_draws().get_index("time").equals(index[:100])
    assert fit.forecast(3, np.ones((3, 1))).mean.index.equals(index[100:])


@pytest.mark.parametrize("value", ["3,939.30", "."])
def test_numbers_as_text(value):
    data = C.data.astype({"x": str})
    data.loc[7, "x"] = value
    for build in lambda: ms.HMBB(data.y, data[["x"]]), lambda: ms.HMBB.from_formula("y ~ x", data):
        with pytest.raises(ms.InputError, match=f"'x'.*'{value}'"):
            build()


def test_dates_as_text():
    data = C.data.assign(month=MONTHS[:100].strftime("%b %Y"))
    for build in (
        lambda: ms.HMBB(data.set_index("month").y),
        lambda: ms.lag_tensor(data.set_index("month"), 2),
        lambda: ms.HMBB.from_formula("y ~ x", data, time="month"),
        lambda: ms.HMBB.from_formula("y ~ x + month", data),
    ):
        with pytest.raises(ms.InputError, match="month"):
            build()


def test_types_and_memory_layouts():
    X = pd.DataFrame({"x": (100 * C.X.x).round(), "odd": C.X.index % 2 == 1}).astype(float)
    y = (100 * C.y).round()
    plain = broken(y, X)
    frozen = np.asfortranarray(X.to_numpy())
    frozen.flags.writeable = False
    with event.install_recorder("numba:compile") as compilations:
        for pair in (
            (y.astype("float32"), X.astype("float32")),
            (y.astype(int), X.astype({"x": "int16", "odd": bool})),
            (y.astype("Float64"), X.astype({"x": "Int64", "odd": "boolean"})),
            (y.to_numpy()[:, None], frozen),
            (y.tolist(), X.to_numpy().tolist()),
        ):
            before = [np.array(each, dtype=float) for each in pair]
            assert same_draws(broken(*pair), plain)
            assert all(np.array_equal(np.array(a, dtype=float), b) for a, b in zip(pair, before, strict=True))
    assert not compilations.buffer


def test_ragged_panel():
    data = P.data.reset_index()
    data = data[
        (data.time != 7) & ((data.unit != 1) | (data.time > 10)) & ((data.unit != 2) | (data.time == 3))
    ]
    data = data.assign(unit="firm " + data.unit.astype(str))
    fit = formula("y ~ x", data.sample(frac=1, random_state=0), **PANEL)
    assert same_draws(fit, formula("y ~ x", data, **PANEL)) and break_date(fit) == 15
    assert len(fit.fitted()) == len(data) and len(fit.regime_probabilities()) == 30
    with pytest.raises(ms.InputError, match="unit 'firm 0' at 0"):
        ms.HMBB.from_formula("y ~ x", pd.concat([data, data[:1]]), **PANEL)


def test_entity_effects_take_any_constant():
    data = P.data.reset_index()
    plain = formula("y ~ x", data, **PANEL)
    shifted = formula("y ~ x", data.assign(y=data.y + 1e6 * (data.unit == 2)), **PANEL)
    assert break_date(shifted) == break_date(plain) == 15 and same_slopes(slopes(shifted), plain)


@pytest.mark.parametrize("effects, term", [("entity", "area"), ("time", "oil"), ("both", "age")])
def test_absorbed_regressor(effects, term):
    data = P.data.reset_index().sample(frac=0.8, random_state=0)
    data = data.assign(area=data.unit**2, oil=np.sin(data.time), age=data.time - 3 * data.unit)
    with pytest.raises(ms.InputError, match=f"absorbs '{term}'"):
        ms.HMBB.from_formula(f"y ~ x + {term}", data, **(PANEL | {"effects": effects}))


def test_no_underflow():
    settings = dict(draws=30, warmup=30, chains=1)
    wide = ms.simulate.panel(700, 10, seed=0)
    fit = run(ms.HMBB(wide.y, wide.X, **PANEL), **settings)
    assert is_finite(fit) and break_date(fit) == 5
    long = ms.simulate.switching(50_000, seed=0)
    fit = run(ms.SwitchingRegression(long.y, long.X, chain=ms.Markov(2)), **settings)
    assert is_finite(fit) and (states(fit) == long.states).mean() > 0.97


def test_new_covariates_are_matched_by_label():
    rng = np.random.default_rng(0)
    cube = xr.DataArray(
        rng.normal(size=(100, 2, 2)), {"time": MONTHS[:100].values, "row": ["a", "b"], "column": ["c", "d"]}
    )
    y, table = dated(C.y), dated(C.data).assign(z=rng.normal(size=100), half=["even", "odd"] * 50)
    fit = broken(y[:90], cube)
    assert fit.predict(y[90:], cube.T[::-1, ::-1]).mean.equals(fit.predict(y[90:], cube).mean)
    with pytest.raises(ms.InputError, match="lacks 'b'"):
        fit.predict(y[90:], cube.assign_coords(row=["a", "e"]))
    fit = broken(y[:90], table[["x", "z"]])
    assert fit.forecast(5, table[["z", "x"]]).mean.equals(fit.forecast(5, table[["x", "z"]]).mean)
    with pytest.raises(ms.InputError, match="'third'"):
        formula("y ~ x + half", table[:90]).predict(table[90:].replace("odd", "third"))


@pytest.mark.parametrize(
    "attempt, words",
    [
        (lambda: ms.SwitchingRegression(C.y, C.X, chain=ms.ChangePoint(4, min_length=25)), "min_length"),
        (lambda: ms.HMBB(C.y, C.X).fit(draws=0), "draws must be .* at least 1"),
        (lambda: ms.MSTR(C.y, C.X, rank=0), "rank must be .* at least 1"),
        (lambda: ms.HMBB(C.y, C.X, effects="unit"), "'entity', 'time', 'both'"),
        (lambda: ms.HMBB(C.y, C.X, shared=["xx"]), "Did you mean 'x'"),
        (lambda: ms.HMBB(C.y, C.X, standardise=False), "standardise"),
    ],
)
def test_impossible_options(attempt, words):
    with pytest.raises((ms.InputError, TypeError), match=words):
        attempt()


def test_too_few_draws():
    with pytest.warns(ms.ConvergenceWarning, match="draws"):
        assert not run(ms.HMBB(C.y, C.X), draws=20).converged


def test_workers_do_not_change_the_draws():
    before = np.random.get_state()
    model = ms.HMBB(C.y, C.X)
    assert same_draws(run(model, n_jobs=1), run(model, n_jobs=2))
    assert all(np.array_equal(a, b) for a, b in zip(before, np.random.get_state(), strict=True))


def test_names_stay_text():
    fit = broken(C.y.rename("$a_b"), C.X.assign(z=C.X.x**2).set_axis(["<b>x</b>", "$a_b$ _$"], axis=1))
    html = fit.summary()._repr_html_()
    assert "&lt;b&gt;x&lt;/b&gt;" in html and "<b>x</b>" not in html
    for figure, name in (
        (fit.plot.regimes(), "$a_b"),
        (fit.plot.coefficients(), "$a_b$ _$"),
        (fit.plot.paths(), "$a_b$ _$"),
    ):
        page = io.StringIO()
        with plt.rc_context({"svg.fonttype": "none"}):
            figure.savefig(page, format="svg")
        plt.close(figure)
        assert f">{name}" in page.getvalue().replace("<!-- ", "")


def read(text, **options):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # pandas' own, about the format of dates
        table = pd.read_csv(io.StringIO(text), parse_dates=["month"], **options)
    return ms.HMBB.from_formula("y ~ x + half", table, time="month")


SAVED = dated(C.data).round(3).assign(half=["even", "odd"] * 50)


@pytest.mark.parametrize(
    "text",
    [
        SAVED[::-1].to_csv(),
        SAVED.to_csv().replace("\n2003-01", "\n,,,\n\n2003-01") + ",,,\n",
        SAVED.to_csv(date_format="%d %b %Y"),
    ],
    ids=["newest first", "empty rows", "month names"],
)
def test_files_that_mean_the_same(text):
    assert same_draws(run(read(text)), run(read(SAVED.to_csv())))


@pytest.mark.parametrize(
    "text, words",
    [
        (SAVED.to_csv(date_format="%d/%m/%Y"), "dayfirst"),
        (SAVED.to_csv(decimal=","), "'y' of data holds text"),
        (SAVED.to_csv().replace("odd", "Odd ", 1), "one label"),
        (SAVED.to_csv() + "Total,1,2,odd\n", "'Total'"),
    ],
    ids=["day first", "decimal commas", "one misspelt category", "total row"],
)
def test_files_that_pandas_misreads(text, words):
    with pytest.raises(ms.InputError, match=words):
        read(text)
