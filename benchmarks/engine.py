"""A sweep beside its linear algebra, a posterior beside statsmodels' point estimate, and two cores beside
one."""

import time

import numpy as np
import scipy.linalg
from measure import report, timed, timed_fit
from statsmodels.tsa.regime_switching.markov_regression import MarkovRegression

import mstr_nb as ms
from mstr_nb.sampling.parallel import one_blas_thread
from mstr_nb.sampling.problem import Problem
from mstr_nb.sampling.search import find_mode, stand_in


def sweep():
    y, X = ms.datasets.load_volatility()
    problem, rng = (
        Problem(ms.MSTR(y, X, regimes=3, rank=2, noise=ms.Gaussian("diagonal")).spec),
        np.random.default_rng(0),
    )
    designs, coef = [each.X for each in problem.spec.design.equations], rng.normal(size=(176, 3))
    matrix = designs[0].T @ designs[0] + np.eye(176)

    def algebra():
        for _ in range(200):
            for _ in range(12):
                scipy.linalg.cholesky(matrix, lower=True, check_finite=False)
            for design in designs:
                design @ coef

    with one_blas_thread():
        chain = find_mode(problem, stand_in(problem), rng, 1000, lambda: False)
        chain.advance(problem, 200)
        pairs = [(timed(lambda: chain.advance(problem, 200, thin=1))[1], timed(algebra)[1]) for _ in range(5)]
    ours, floor = 5 * np.min(pairs, axis=0)
    report(
        f"One volatility sweep, {ours:.2f} ms, over its linear algebra, {floor:.2f} ms",
        ours / floor,
        "at most 1.5x",
    )


def two_regimes(dates=5000, size=20):
    rng = np.random.default_rng(0)
    X, states = rng.normal(size=(dates, size)), np.cumsum(rng.random(dates) < 0.02) % 2
    y = (X * rng.normal(size=(2, size))[states]).sum(1) + states + rng.normal(0, 1 + states)
    return y, X


def beside_statsmodels():
    "Medians over five seeds. The two take turns, so that a busy machine slows both."
    y, X = two_regimes()
    model, times = ms.SwitchingRegression(y, X, chain=ms.Markov(2)), np.empty((5, 3))
    for seed, row in enumerate(times):
        with one_blas_thread():
            result, row[0] = timed(
                lambda: MarkovRegression(y, 2, exog=X, switching_variance=True).fit(cov_type="none")
            )
        fit, row[1] = timed_fit(model, seed=seed)
        row[2] = timed_fit(model, seed=seed, warmup=1000)[1]
    theirs, ours, longer = np.median(times, axis=0)
    print(f"  worst ESS {fit.diagnostics().ess_bulk.min():.0f}; with warmup=1000 it takes {longer:.2f} CPU s")
    print(
        f"  log-likelihood: statsmodels' maximum {result.llf:.0f}, our "
        f"posterior mean {fit.posterior.loglik.mean():.0f}"
    )
    report(
        f"T = 5000, p = 20: a posterior in {ours:.2f} CPU s, a maximum in {theirs:.1f}", theirs / ours, "8x"
    )


def cores():
    data = ms.simulate.tensor(seed=0)
    model, times = ms.MSTR(data.y, data.X, rank=3), np.empty((3, 2))
    timed_fit(model, draws=10)
    for repeat, workers in np.ndindex(times.shape):
        start = time.perf_counter()
        model.fit(seed=0, n_jobs=workers + 1, thin=1, progress=False)
        times[repeat, workers] = time.perf_counter() - start
    one, two = times.min(0)
    report(f"Four chains of a 12 x 12 tensor: {one:.2f} s on one core, {two:.2f} s on two", one / two, "1.8x")


def main():
    sweep()
    beside_statsmodels()
    cores()


if __name__ == "__main__":
    main()
