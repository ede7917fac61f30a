"""Every table and plot of a fit, for every shape of model, with awkward names."""

import io
from html import escape

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import xarray as xr

import mstr_nb as ms

NAMES = ["<b>x</b>", "$a_b$ \\nope", "_a/b"]
rng = np.random.default_rng(0)
dates = pd.date_range("2020-01-01", periods=60, freq="B", tz="America/New_York")
X = pd.DataFrame(rng.standard_normal((60, 3)), dates, NAMES)
y = (np.repeat([-2, 2], 30) * (1 + X[NAMES[0]]) + rng.standard_normal(60)).rename("$y^$")
cube = xr.DataArray(
    rng.standard_normal((60, 2, 3, 2)), {"time": dates, "row": NAMES[1:]}, ["time", "row", "b", "c"]
)
both = pd.DataFrame({"$y^$": y, "debt/gdp": rng.standard_normal(60)})
panel = pd.DataFrame(
    {"year": np.arange(60) // 4 + 1990, "firm": list("abcd") * 15, "x": X[NAMES[0]], "y": y}
)[1:]

MODELS = {
    "no predictors": lambda: ms.HMBB(y),
    "no break": lambda: ms.HMBB(y, X, breaks=0),
    "no intercept, a gap": lambda: ms.HMBB(y.mask(np.arange(60) // 10 == 1), X, breaks=3, intercept=False),
    "one regime": lambda: ms.MSTR(y, cube, regimes=1),
    "three modes": lambda: ms.MSTR(y, cube, regimes=3),
    "a tensor and a table": lambda: ms.SwitchingRegression(
        both, {"$y^$": cube, "debt/gdp": X}, chain=ms.Markov(2)
    ),
    "two-way effects": lambda: ms.HMBB.from_formula(
        "y ~ x", panel, time="year", entity="firm", effects="both"
    ),
    "random effects": lambda: ms.HMBB.from_formula("y ~ x", panel, time="year", entity="firm", random=["1"]),
}


@pytest.fixture(scope="module", params=MODELS)
def fit(request):
    return MODELS[request.param]().fit(
        draws=40, warmup=40, chains=2, seed=0, n_jobs=1, progress=False, check=False
    )


def test_tables(fit, tmp_path):
    summary, regimes = fit.summary(max_terms=None), fit.spec.regimes
    assert np.isfinite(summary.terms).all(axis=None) and np.isclose(summary.regimes["share"].sum(), 1)
    for name in summary.terms.index.unique("term"):
        assert name in str(summary)
        assert escape(name) in summary._repr_html_().replace("<span>$</span>", "$")
    assert "<b>x</b>" not in summary._repr_html_()

    for equation in fit.design.equations:
        means = fit.coef(equation.name).mean(["chain", "draw"]).to_numpy().reshape(regimes, -1)
        change = fit.contrast(0, regimes - 1, equation.name)["mean"][equation.terms]
        np.testing.assert_allclose(change, means[-1] - means[0], atol=1e-10)
        assert fit.sparse(equation=equation.name).shape == means.T.shape
        np.testing.assert_allclose(fit.sparse(1e-14, equation.name), means.T, atol=1e-4)

    fit.save(tmp_path / "fit.nc")
    assert ms.load(tmp_path / "fit.nc").posterior.identical(fit.posterior)
    assert fit.to_datatree()["log_likelihood/y"].shape[:2] == (2, 40)


def test_plots(fit):
    "Drawing fails if matplotlib takes any of these names for mathematics."
    plots = [fit.plot.regimes, fit.plot.probabilities, fit.plot.fitted, fit.plot.coefficients, fit.plot.trace]
    plots.append(lambda: fit.plot.paths(max_terms=2))
    if fit.spec.regimes > 1 and not fit.spec.chain.recurring:
        plots.append(fit.plot.breaks)
    if fit.spec.regimes > 1 and len(fit.design.equations[0].dims) > 1:
        plots.append(lambda: fit.plot.regime_pairs(NAMES[1], equation="$y^$"))
    for plot in plots:
        figure = plot()
        figure.set_layout_engine("none")  # the layout is most of the cost
        figure.savefig(io.BytesIO(), format="raw", dpi=30)
        assert any(panel.get_xlabel() for panel in figure.axes)
        plt.close(figure)
