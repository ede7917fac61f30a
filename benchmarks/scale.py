"""Time and peak memory as each size grows tenfold, and at the largest sizes. Each case runs in a process of
its own."""

import multiprocessing
import resource
import time
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import psutil

import mstr_nb as ms


def series(dates=1000, predictors=10, equations=1, units=0):
    "Slopes of 1 on three predictors, which become -1 halfway."
    rng, rows = np.random.default_rng(0), dates * max(units, 1)
    X, truth = rng.normal(size=(rows, predictors)), np.outer([1, -1], np.arange(predictors) < 3)
    date, unit = np.divmod(np.arange(rows), max(units, 1))
    y = (np.where(date < dates // 2, 1, -1) * X[:, :3].sum(1) + unit % 7)[:, None] + 0.5 * rng.normal(
        size=(rows, equations)
    )
    options = {"time": date, "entity": unit, "effects": "both"} if units else {}
    return ms.HMBB, y, X, options, truth


def wide(predictors=10_000):
    rng = np.random.default_rng(0)
    X, truth = rng.normal(size=(200, predictors)), 2.0 * (np.arange(predictors) < 3)
    return ms.HMBB, X @ truth + 0.5 * rng.normal(size=200), X, {"breaks": 0}, truth[None]


def tensor(shape):
    truth = np.zeros(shape)
    truth[(slice(2, 7),) * len(shape)] = 1
    data = ms.simulate.tensor(1000, [truth], variances=1.0, seed=0)
    return ms.MSTR, data.y.values, data.X, {"regimes": 1, "rank": 2}, data.coef


SHORT = {"draws": 100, "warmup": 100}
CASES = {
    "usual: 1,000 dates, 10 predictors": (series, {}, {}),
    "10,000 dates": (series, {"dates": 10_000}, {}),
    "100 predictors": (series, {"predictors": 100}, {}),
    "10 equations": (series, {"equations": 10}, {}),
    "10,000 draws": (series, {}, {"draws": 10_000}),
    "50 units x 100 dates": (series, {"dates": 100, "units": 50}, {}),
    "500 units x 100 dates": (series, {"dates": 100, "units": 500}, {}),
    "1,000,000 dates": (series, {"dates": 10**6}, SHORT),
    "200 rows, 10,000 predictors": (wide, {}, {"draws": 200, "warmup": 300}),
    "64 x 64 tensor, 1,000 rows": (tensor, {"shape": (64, 64)}, {"warmup": 100, "chains": 2}),
    "20 x 20 x 20 tensor, 1,000 rows": (tensor, {"shape": (20, 20, 20)}, {"warmup": 100, "chains": 2}),
    "5,000 units x 100 dates": (series, {"dates": 100, "units": 5000}, SHORT),
}


def measure(name):
    make, sizes, options = CASES[name]
    small = {key: (8,) * len(value) if key == "shape" else min(value, 20) for key, value in sizes.items()}
    preset, y, X, model_options, _ = make(**(small or {"predictors": 10}))
    preset(y, X, **model_options).fit(10, 10, 1, progress=False, check=False)  # loads the kernels
    preset, y, X, model_options, truth = make(**sizes)
    before, wall, cpu = psutil.Process().memory_info().rss, time.perf_counter(), time.process_time()
    fit = preset(y, X, **model_options).fit(seed=0, thin=1, progress=False, check=False, **options)
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    added, held = (
        1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before,
        y.nbytes + X.nbytes + fit.posterior.nbytes,
    )
    error = fit.coef(fit.design.names[0]).mean(("chain", "draw")).values - truth
    return (
        f"{name} {options or ''}: {wall:.1f} s, {cpu:.1f} CPU s, peak "
        f"{added / 1e6:.0f} MB more, for {held / 1e6:.0f} MB of data and "
        f"draws; loss {(error**2).sum() / (truth**2).sum():.1e}"
    )


def main(names=CASES):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as pool:
        for line in pool.map(measure, names):
            print(line, flush=True)


if __name__ == "__main__":
    main()
