"""The filter and smoother beside hmmlearn's scaled forward-backward. Run `python benchmarks/filter.py`."""

import time

import numpy as np
from hmmlearn import _hmmc
from hmmlearn.base import BaseHMM

from mstr_nb.states.ffbs import PathLaw, forward, sample_path
from mstr_nb.states.smoother import regime_probabilities


def nanoseconds_a_date(work, dates, repeats=7):
    "The best CPU time of several, after one call that compiles."
    work()
    calls, times = max(1, 10**6 // dates), []
    for _ in range(repeats):
        start = time.process_time()
        for _ in range(calls):
            work()
        times.append(time.process_time() - start)
    return 1e9 * min(times) / (calls * dates)


def log_densities(rng, states, regimes):
    return -0.5 * (rng.normal(states) - np.arange(regimes)[:, None]) ** 2


def beside_hmmlearn(rng, dates=10**6, regimes=4):
    "Both start from log densities, allocate their results, and end with the smoothed probabilities."
    log_density = log_densities(rng, np.arange(dates) // 50 % regimes, regimes)
    initial, transition = np.full(regimes, 1 / regimes), 0.98 * np.eye(regimes) + 0.02 / regimes
    law, by_date = PathLaw(initial, transition[None], np.ones(regimes), 1), log_density.T.copy()

    def ours():
        out = np.empty((3, regimes, dates))
        regime_probabilities(law, log_density, *out)
        return out[2].T

    def recursions(density):
        _, ahead, scale = _hmmc.forward_scaling(initial, transition, density)
        return ahead, _hmmc.backward_scaling(initial, transition, density, scale)

    def theirs():
        return BaseHMM._compute_posteriors_scaling(None, *recursions(np.exp(by_date)))

    np.testing.assert_allclose(ours(), theirs(), atol=1e-10)
    density = np.exp(by_date)
    mine, whole, bare = (nanoseconds_a_date(f, dates) for f in (ours, theirs, lambda: recursions(density)))
    print(f"Filter and smoother, T = {dates:,}, K = {regimes}: {mine:.1f} ns a date")
    print(f"  hmmlearn, the same work: {whole:.1f} ns ({whole / mine:.1f}x; the target is 2x)")
    print(f"  hmmlearn, its two recursions alone: {bare:.1f} ns ({bare / mine:.1f}x)")


def in_a_sweep(rng, name, law, states):
    log_density = log_densities(rng, states, 2)
    messages, path = np.empty((2, *log_density.shape)), np.empty(len(states), np.int8)
    filtering = nanoseconds_a_date(lambda: forward(law, log_density, messages), len(states))
    sampling = nanoseconds_a_date(lambda: sample_path(rng, law, log_density, messages, path), len(states))
    print(f"{name}, T = {len(states):,}, K = 2: filter {filtering:.1f}, path {sampling:.1f} ns a date")


def main():
    rng, dates = np.random.default_rng(0), np.arange(20_000)
    beside_hmmlearn(rng)
    markov = PathLaw(np.full(2, 0.5), np.array([[[0.98, 0.02], [0.02, 0.98]]]), np.ones(2), 1)
    in_a_sweep(rng, "Markov chain", markov, dates // 50 % 2)
    for length in (1, 100):
        law = PathLaw(np.eye(2)[0], np.array([[[0.999, 0.001], [0.0, 1.0]]]), np.eye(2)[1], length)
        in_a_sweep(rng, f"Change point, minimum length {length}", law, dates // 10_000)


if __name__ == "__main__":
    main()
