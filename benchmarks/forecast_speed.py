"""What the results of a fit cost, beside the fit. Run `python benchmarks/forecast_speed.py`.

The volatility case needs the data of `load_volatility`. How well it forecasts is in
nbs/applications/volatility.ipynb.
"""

import time
import warnings
from dataclasses import replace

import numpy as np
import pandas as pd

import mstr_nb as ms


def cpu_seconds(work):
    start = time.process_time()
    return work(), time.process_time() - start


def report(title, model, later, X):
    "Time each call on a fit with nothing cached, after a tiny fit has compiled the kernels."
    calls = {
        f"predict {len(later):,} dates": lambda fit: fit.predict(later, X),
        "update by one date": lambda fit: fit.update(later[:1], X).design,
        "update, then forecast one date": lambda fit: fit.update(later[:1], X).forecast(1, X),
        "forecast 20 dates": lambda fit: fit.forecast(20, X),
        "regime probabilities and fitted": lambda fit: fit.fitted(),
        "state draws": lambda fit: fit.state_draws(),
        "WAIC": lambda fit: fit.waic(),
        "LOO": lambda fit: fit.loo(),
    }
    options = dict(seed=0, n_jobs=1, progress=False, thin=1, check=False)
    tiny = model.fit(draws=20, warmup=20, chains=1, **options)
    fit, seconds = cpu_seconds(lambda: model.fit(**options))
    print(f"{title}: 4 x (1000 + 1000) iterations take {seconds:.2f} CPU s")
    for name, call in calls.items():
        call(tiny)
        taken = cpu_seconds(lambda call=call: call(replace(fit)))[1]
        print(f"  {name:32}{1000 * taken:8.1f} ms {taken / seconds:8.3f} of the fit")


def main():
    warnings.simplefilter("ignore", ms.ReliabilityWarning)
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(1200, 10))).add_prefix("x")
    y = np.where(table.index < 500, 1, -1) * table["x0"] + rng.normal(size=1200)
    for chain in (ms.Markov(2), ms.ChangePoint(1)):
        model = ms.SwitchingRegression(y[:1000].rename("y"), table[:1000], chain=chain)
        report(f"T = 1000, p = 10, {type(chain).__name__}", model, y[1000:].rename("y"), table[1000:])
    y, X = ms.datasets.load_volatility(own_lags=True)
    model = ms.MSTR(y.loc[:"2018"], X, regimes=3, rank=2, noise=ms.StudentT())
    report("Volatility with own lags, before 2019", model, y.loc["2019":], X)


if __name__ == "__main__":
    main()
