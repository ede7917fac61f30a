"""What diagnostics, summaries, plots and saving cost. Run `python benchmarks/reporting.py`."""

import io
import tempfile
import time
import tracemalloc
import warnings
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from arviz_stats.base import array_stats
from scipy.signal import lfilter

import mstr_nb as ms
from mstr_nb.results.diagnostics import rank_diagnostics


def cpu_seconds(work, *arguments):
    start = time.process_time()
    return work(*arguments), time.process_time() - start


def beside_arviz(rng):
    draws = lfilter([1], [1, -0.5], rng.standard_normal((4, 1000, 16_000)), axis=1)
    few, axes = draws[:, :, :500], {"chain_axis": 0, "draw_axis": 1}

    def arviz():
        array_stats.rhat(few, **axes)
        array_stats.ess(few, method="bulk", **axes)
        array_stats.ess(few, method="tail", prob=(0.05, 0.95), **axes)

    rank_diagnostics(few)
    ours, theirs = cpu_seconds(rank_diagnostics, few)[1], cpu_seconds(arviz)[1]
    tracemalloc.start()
    seconds, peak = cpu_seconds(rank_diagnostics, draws)[1], tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    print(f"R-hat and ESS of 500 quantities x 4,000 draws: {theirs / ours:.0f} times as fast as arviz-stats")
    print(f"  16,000: {seconds:.2f} s and {peak / 1e6:.0f} MB, for {draws.nbytes / 1e6:.0f} MB of draws")


def rendered(figure):
    figure.savefig(io.BytesIO(), format="png")
    plt.close(figure)


def report(title, model, path, **sizes):
    "Time each call, after a tiny fit has compiled the kernels. The first also serves the plots."
    calls = {
        "regime_probabilities": lambda fit: fit.regime_probabilities(),
        "waic": lambda fit: fit.waic(),
        "loo": lambda fit: fit.loo(),
        "forecast": lambda fit: fit.forecast(10, fit.design.equations[0].X[:10]),
        "diagnostics": lambda fit: fit.diagnostics(),
        "summary": lambda fit: str(fit.summary()),
        "contrast": lambda fit: fit.contrast(0, 1),
        "sparse": lambda fit: fit.sparse(),
        "plot.regimes": lambda fit: rendered(fit.plot.regimes()),
        "plot.coefficients": lambda fit: rendered(fit.plot.coefficients()),
        "plot.paths": lambda fit: rendered(fit.plot.paths()),
        "plot.trace": lambda fit: rendered(fit.plot.trace()),
        "save": lambda fit: fit.save(path),
        "load": lambda fit: ms.load(path),
    }
    options = {"seed": 0, "n_jobs": 1, "progress": False, "check": False}
    tiny = model.fit(draws=10, warmup=10, chains=1, **options)
    fit, seconds = cpu_seconds(lambda: model.fit(**options, **sizes))
    print(f"{title}: the fit takes {seconds:.2f} CPU s")
    for name, call in calls.items():
        call(tiny)
        print(f"  {name:22}{cpu_seconds(call, fit)[1]:7.3f} s")


def one_break(rng, dates, predictors, **options):
    X = rng.standard_normal((dates, predictors))
    y = np.where(np.arange(dates) < dates // 2, 3, -3) * (1 + X[:, 0]) + rng.standard_normal(dates)
    return ms.SwitchingRegression(y, X, **options) if options else ms.HMBB(y, X)


if __name__ == "__main__":
    plt.switch_backend("agg")
    warnings.simplefilter("ignore", ms.ReliabilityWarning)
    rng = np.random.default_rng(0)
    beside_arviz(rng)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "fit.nc")
        report("1,000 dates, 10 predictors", one_break(rng, 1000, 10), path)
        report("10,000 dates", one_break(rng, 10_000, 10), path)
        report("10,000 dates, recurring regimes", one_break(rng, 10_000, 10, chain=ms.Markov(2)), path)
        short = {"draws": 200, "warmup": 100, "chains": 2}
        report("200 dates, 10,000 predictors, 400 draws", one_break(rng, 200, 10_000), path, **short)
        report("200,000 dates, 10 predictors, 400 draws", one_break(rng, 200_000, 10), path, **short)
