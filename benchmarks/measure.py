"""What the benchmarks share: CPU time, the worst effective sample size, and one line for each result."""

import time

import numpy as np

from mstr_nb.results.diagnostics import ess_bulk

QUIET = {"n_jobs": 1, "progress": False, "check": False}


def timed(work):
    "The result of `work()`, and the CPU seconds that it took on all threads."
    start = time.process_time()
    result = work()
    return result, time.process_time() - start


def timed_fit(model, **options):
    "A fit on one core, after a tiny one that compiles or loads its kernels."
    model.fit(10, 0, 1, seed=0, **QUIET).diagnostics()
    return timed(lambda: model.fit(**{"seed": 0, **QUIET, **options}))


def rate(name, coef, seconds, apart=False):
    """Print and return the worst coefficient's effective draws per CPU second. `coef` is (chain, draw, ...).

    `apart` adds up the chains' own effective sizes, which forgives a chain that is stuck in another mode.
    """
    ess = sum(ess_bulk(chain[None]) for chain in coef) if apart else ess_bulk(np.asarray(coef))
    print(
        f"  {name}: {seconds:.2f} CPU s, worst / median ESS {ess.min():.0f} / "
        f"{np.median(ess):.0f}, {ess.min() / seconds:,.1f} a second"
    )
    return ess.min() / seconds


def report(what, ratio, target):
    print(f"{what}: {ratio:.1f}x (target {target})", flush=True)
