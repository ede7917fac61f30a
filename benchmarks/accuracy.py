"""What default fits recover, and how well they mix, over several seeds. Needs MSTR_NB_DATA."""

import os
import resource
import time
from pathlib import Path

import numpy as np
import pandas as pd
from measure import QUIET

import mstr_nb as ms
from mstr_nb.sampling.parallel import run_tasks

AGL = "growth ~ lagg1 + opengdp + openex + openimp + leftc + central + inter"


def mean_coef(fit):
    return fit.coef().mean(("chain", "draw")).values


def loss(estimate, truth):
    return ((estimate - truth) ** 2).sum() / (truth**2).sum()


def mixing(fit):
    table = fit.diagnostics().drop(["loglik", "regime_size"], level=0, errors="ignore")
    thin, r_hat, ess = fit.run.resume.attrs["thin"], table.r_hat.max(), table.ess_bulk.min()
    return f"thin {thin}, R-hat {r_hat:.3f}, ESS {ess:.0f}, converged {fit.converged}"


def default_fits(name, model, seeds, describe):
    for seed in range(seeds):
        wall, cpu = time.perf_counter(), time.process_time()
        fit = model.fit(seed=seed, progress=False, check=False)
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
        print(
            f"{name}, seed {seed}: {wall:.1f} s, {cpu:.1f} CPU s, {mixing(fit)}, {describe(fit)}", flush=True
        )


def volatility(seeds=10):
    model = ms.MSTR(*ms.datasets.load_volatility(), regimes=3, rank=2, noise=ms.Gaussian("diagonal"))
    default_fits(
        "volatility",
        model,
        seeds,
        lambda fit: f"log-likelihoods {fit.posterior.loglik.mean('draw').values.round()}",
    )
    print(f"peak memory of the process: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.2f} GB")


def wide_model(name):
    folder = Path(os.environ["MSTR_NB_DATA"])
    table, truth = pd.read_csv(folder / f"{name}.csv"), pd.read_csv(folder / f"{name}_truth.csv").values.T
    return ms.HMBB(table.pop("y"), table, breaks=len(truth) - 1), truth


def wide(seeds=10):
    for name in ("wide_break", "wide_sparse"):
        model, truth = wide_model(name)

        def describe(fit, truth=truth):
            breaks = fit.break_probabilities().values.argmax(0)
            return f"loss {loss(mean_coef(fit), truth):.3f}, breaks at {breaks}"

        default_fits(name, model, seeds, describe)
    model = ms.HMBB.from_formula(AGL, ms.datasets.load_agl(), time="year", entity="country", effects="time")
    default_fits("agl", model, 3, lambda fit: f"break in {fit.break_probabilities().iloc[:, 0].idxmax()}")


def beside_an_oracle_ridge():
    "The ridge knows the break, the noise variance and each regime's mean squared coefficient."

    def losses(case):
        data = ms.simulate.wide_break(first=case[0], seed=case[1])
        ridge = []
        for k, truth in enumerate(data.coef):
            X, y = data.X[data.states == k].values, data.y[data.states == k].values
            ridge.append(
                np.linalg.solve(
                    X.T @ X + np.eye(len(truth)) * data.sigma[k] ** 2 / (truth**2).mean(), X.T @ y
                )
            )
        fit = ms.HMBB(data.y, data.X).fit(seed=case[1], thin=1, **QUIET)
        return loss(mean_coef(fit), data.coef), loss(np.array(ridge), data.coef)

    for first in (25, 75):
        ours, oracle = np.mean(run_tasks(losses, [(first, seed) for seed in range(10)]), axis=0)
        print(
            f"break at row {first}, 10 data sets: loss {ours:.3f}, oracle ridge "
            f"{oracle:.3f}, ratio {ours / oracle:.2f} (target 1.25)"
        )


def tensors():
    for patterns in [("anti-diagonal", "diagonal"), ("cross", "diagonal")]:
        for autocorrelation in (0.0, 0.8):
            data = ms.simulate.tensor(coef=patterns, autocorrelation=autocorrelation, seed=1)
            fit = ms.MSTR(data.y, data.X, rank=3).fit(seed=0, progress=False)
            right = (fit.regime_probabilities().values.argmax(1) == data.states).mean()
            error = ((mean_coef(fit)[:: 1 if right > 0.5 else -1] - data.coef) ** 2).mean()
            print(
                f"{patterns}, AR {autocorrelation}: states right "
                f"{max(right, 1 - right):.1%}, MSE {error:.4f}, {mixing(fit)}",
                flush=True,
            )
    for seed in range(5):
        data = ms.simulate.tensor(5400, "diagonal", size=32, variances=0.5, seed=seed)
        model = ms.MSTR(data.y.values[:400], data.X[:400], regimes=1, rank=3)
        fit = model.fit(seed=0, progress=False, check=False)
        errors = (
            data.y.values[400:]
            - np.tensordot(data.X[400:], mean_coef(fit)[0])
            - float(fit.posterior.intercept.mean())
        )
        score = f"test MSE {(errors**2).mean():.2f} (target 1.41)"
        print(f"32 x 32 identity, data set {seed}: {score}, {mixing(fit)}", flush=True)


def main():
    volatility()
    wide()
    beside_an_oracle_ridge()
    tensors()


if __name__ == "__main__":
    main()
