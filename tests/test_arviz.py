"""ArviZ reads a fit: version 0.23 on Python 3.11, and version 1 from Python 3.12."""

import matplotlib.pyplot as plt
import numpy as np
import pytest

import mstr_nb as ms


@pytest.mark.filterwarnings("ignore::FutureWarning")  # 0.23 announces its successor
def test_summary_trace_and_loo():
    import arviz as az

    table = ms.datasets.load_macro()[["gdp", "rate"]]
    model = ms.MSTR(table["gdp"], ms.lag_tensor(table, lags=2), regimes=2, rank=1)
    fit = model.fit(draws=500, warmup=200, chains=2, seed=0, n_jobs=1, progress=False, check=False)
    old = az.__version__.startswith("0.")
    data = az.from_datatree(fit.to_datatree()) if old else fit.to_datatree()

    summary = az.summary(data, round_to="none")
    np.testing.assert_allclose(summary.loc["coef[1, rate, 2]", "mean"], fit.coef()[:, :, 1, 1, 1].mean())
    np.testing.assert_allclose(summary.loc["loglik", "ess_bulk"], fit.diagnostics().loc["loglik", "ess_bulk"])

    az.plot_trace(data, var_names=["sigma", "loglik"])
    assert any(len(line.get_ydata()) == 500 for panel in plt.gcf().axes for line in panel.lines)
    plt.close("all")

    assert getattr(az.loo(data), "elpd_loo" if old else "elpd") == pytest.approx(fit.loo().value, abs=0.1)
