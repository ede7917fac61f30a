"""Change points beside MCMCpack's MCMCregressChange. Needs R with MCMCpack (Debian: r-cran-mcmcpack)."""

import subprocess
import tempfile
from pathlib import Path

import numpy as np
from measure import rate, report, timed, timed_fit

import mstr_nb as ms

R_PROGRAM = """
suppressMessages(library(MCMCpack))
data <- read.table("data.txt"); names(data)[1] <- "y"
run <- function(seed, evidence) MCMCregressChange(y ~ ., data, m = 1, b0 = 0, B0 = 0.04, c0 = 2, d0 = 0.1,
    mcmc = 1000, burnin = 1000, seed = seed, marginal.likelihood = evidence)
cpu <- function(work) sum(system.time(work)[1:2])
plain <- cpu(fits <- lapply(1:4, run, evidence = "none"))
write.table(do.call(rbind, fits), "draws.txt", row.names = FALSE, col.names = FALSE)
write(c(plain, cpu(lapply(1:4, run, evidence = "Chib95"))), "seconds.txt")
"""


def mcmcpack(y, X):
    "Four chains of coefficients, their CPU seconds, and the CPU seconds of the same with Chib's estimator."
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        np.savetxt(folder / "data.txt", np.column_stack([y, X]))
        (folder / "run.R").write_text(R_PROGRAM)
        subprocess.run(["Rscript", "run.R"], cwd=folder, check=True, capture_output=True)
        return np.loadtxt(folder / "draws.txt").reshape(4, 1000, -1)[..., :-2], *np.loadtxt(
            folder / "seconds.txt"
        )


def one_break():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1000, 10))
    y = (X * rng.normal(size=(2, 10))[np.arange(1000) // 500]).sum(1) + rng.normal(size=1000)
    print("T = 1000, p = 10, one break, 4 x (1000 + 1000) sweeps")
    draws, plain, with_chib = mcmcpack(y, X)
    fit, seconds = timed_fit(ms.HMBB(y, X))
    coef = np.concatenate([fit.coef(), fit.posterior.intercept], axis=-1)
    report(
        "Worst ESS per CPU second",
        rate("mstr_nb", coef, seconds) / rate("MCMCpack", draws, plain, apart=True),
        "50x",
    )
    fit.log_evidence(n_jobs=1, progress=False)
    estimate, more = timed(lambda: fit.log_evidence(n_jobs=1, progress=False))
    print(
        f"  with the evidence: mstr_nb {seconds + more:.2f} CPU s (se "
        f"{estimate.se:.3f}), MCMCpack {with_chib:.1f}"
    )
    report("Fit and evidence, less CPU", with_chib / (seconds + more), "10x")


def agl():
    "The supplement's Table 6. BridgeChange's times were measured on this kind of machine, not in this run."
    formula = "growth ~ lagg1 + opengdp + openex + openimp + leftc + central + inter"
    for breaks, published in enumerate([3.6, 7.2, 10.4]):
        model = ms.HMBB.from_formula(
            formula, ms.datasets.load_agl(), time="year", entity="country", effects="time", breaks=breaks
        )
        seconds = np.median([timed_fit(model, thin=1, seed=seed)[1] for seed in range(5)]) / 4
        report(
            f"agl, {breaks} breaks: {1000 * seconds:.0f} ms a chain of 2,000 sweeps, against {published} s",
            published / seconds,
            "100x",
        )


def main():
    one_break()
    agl()


if __name__ == "__main__":
    main()
