"""CPU time and peak memory of the data layer. Run with `python benchmarks/inputs.py`."""

import time
import tracemalloc

import numpy as np
import pandas as pd

from mstr_nb.data import simulate
from mstr_nb.data.formulas import design_from_formula
from mstr_nb.data.inputs import build_design
from mstr_nb.data.lags import lag_tensor


def report(label, work, size):
    """Print the best of three times, and the peak of new memory as a multiple of `size` bytes."""
    times = []
    for _ in range(3):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    print(f"| {label} | {1000 * min(times):,.1f} | {size / 1e6:,.2f} | {peak / size:.1f} |")


def table(label, made, **options):
    size = 8 * made.X.size
    report(label, lambda: build_design(made.y, made.X, **options), size)


def formula(label, text, made, **options):
    data = made.data
    size = design_from_formula(text, data, **options).equations[0].X.nbytes
    report(label, lambda: design_from_formula(text, data, **options), size)


def main():
    print("| Input | CPU ms | X, MB | Peak memory / X |\n|---|---|---|---|")
    table("200 dates, 10 predictors", simulate.sparse(200, 10, seed=0))
    long = simulate.sparse(1_000_000, 10, seed=0)
    table("1,000,000 dates, 10 predictors", long)
    formula("The same by formula", "y ~ .", long)
    wide = simulate.sparse(200, 10_000, seed=0)
    table("200 dates, 10,000 predictors", wide)
    formula("The same by formula", "y ~ .", wide)
    formula("200 dates, all pairs of 50 predictors", "y ~ .**2", simulate.sparse(200, 50, seed=0))
    table(
        "5,000 units, 100 dates, 10 predictors, two-way effects",
        simulate.wide_panel(5000, 100, 10, seed=0),
        effects="both",
    )
    table(
        "1,000 dates, a 20 x 20 x 20 tensor",
        simulate.tensor(1000, [np.ones((20, 20, 20))], variances=1, seed=0),
    )

    for dates in 5_000, 100_000:
        series = pd.DataFrame(np.random.default_rng(0).normal(size=(dates, 4)), columns=list("abcd"))
        lagged_series(series.set_axis(pd.date_range("1750", periods=dates, unit="s")))


def lagged_series(series):
    kinds = {"a": "mean", "b": "change"}
    X = lag_tensor(series, 44, kinds)
    report(f"lag_tensor, {len(series):,} dates, 4 x 44", lambda: lag_tensor(series, 44, kinds), X.nbytes)
    report("Its design, with the recipe checked", lambda: build_design(series[["a", "b"]], X), X.nbytes)
    design, last = build_design(series[["a", "b"]][:-1], X), series[-1:]
    report("One more date", lambda: design.later(last), X.nbytes)


if __name__ == "__main__":
    main()
