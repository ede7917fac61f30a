"""Geweke's joint-distribution test of every chain, prior and noise law.

Alternating a sweep with a fresh draw of y given the parameters must leave the parameters' prior invariant.
Each quantity is turned into its rank among independent prior draws, and the mean and spread of the ranks are
compared with the prior's, in units of their Monte Carlo errors. The residuals take part, so a sampler that
ignores y fails too. Set MSTR_NB_GEWEKE to a number of sweeps for a longer run.
"""

import os
from dataclasses import replace

import numpy as np
import prior_simulation as simulate
import pytest
from scipy import stats

import mstr_nb as ms
from mstr_nb.data.panels import demean_by_date
from mstr_nb.results.diagnostics import mcse_mean
from mstr_nb.sampling.chain import Chain
from mstr_nb.sampling.problem import Problem

SWEEPS, PRIOR_DRAWS = int(os.environ.get("MSTR_NB_GEWEKE", 10_000)), 50_000
FALSE_ALARM = 1e-3  # the chance that a correct sampler fails one case

MARKOV, ONE_BREAK = ms.Markov(2, stay=4, move=1), ms.ChangePoint(1, stay=(5, 1))
TWO_BREAKS = ms.ChangePoint(2, stay=(3, 2), min_length=2)
PARAFAC = ms.SoftParafac(2, alpha=1.5, tau=(3, 6), kappa=(2, 3), lam=(4, 3))
HARD = replace(PARAFAC, kappa=None, softness=0)
BRIDGE, NORMAL = ms.Bridge((0.5, 2), (2, 1), max_sd=2), ms.Normal(1)
NOISE = ms.Gaussian(prior=(4, 3))
DIAGONAL = replace(NOISE, covariance="diagonal")


def model(chain, prior, shape, *, dates=8, units=0, equations=1, gaps=False, noise=NOISE, **options):
    rng = np.random.default_rng(0)
    rows = dates * max(units, 1)
    y, X = rng.normal(size=(rows, equations)), 0.5 * rng.normal(size=(rows, *shape)) + 0.2
    if gaps:
        y[2], y[4:6, 0], y[7, -1] = np.nan, np.nan, np.nan
    if units:  # unbalanced
        y, X = y[:-1], X[:-1]
        options |= {"time": np.arange(rows - 1) // units, "entity": np.arange(rows - 1) % units}
    return ms.SwitchingRegression(
        y, X, chain=chain, prior=prior, noise=noise, intercept_sd=0.7, standardize=False, **options
    )


CASES = {
    "blocked, two modes": lambda: model(MARKOV, PARAFAC, (2, 3)),
    "blocked, three modes": lambda: model(MARKOV, PARAFAC, (2, 2, 2), dates=10, equations=2),
    "blocked by rows": lambda: model(MARKOV, PARAFAC, (2, 2, 2)),
    "backfit, two modes": lambda: model(MARKOV, replace(PARAFAC, sampler="backfit"), (2, 3)),
    "backfit, three modes": lambda: model(MARKOV, replace(PARAFAC, sampler="backfit"), (2, 2, 2)),
    "backfit, long slices": lambda: model(MARKOV, replace(PARAFAC, sampler="backfit", tau=(3, 40)), (1, 50)),
    "hard, statistics": lambda: model(MARKOV, HARD, (2, 3)),
    "hard, rows": lambda: model(MARKOV, replace(HARD, sampler="backfit"), (2, 3)),
    "tensor, change points": lambda: model(TWO_BREAKS, PARAFAC, (2, 2)),
    "bridge, one break": lambda: model(ONE_BREAK, BRIDGE, (2,), dates=16),
    "bridge, two breaks, two equations": lambda: model(TWO_BREAKS, BRIDGE, (1,), dates=16, equations=2),
    "bridge, wide": lambda: model(ONE_BREAK, replace(BRIDGE, max_sd=0.7), (9,)),
    "bridge, crowded statistics": lambda: model(ONE_BREAK, replace(BRIDGE, max_sd=0.5), (8,), dates=18),
    "bridge, fixed exponent, no bound": lambda: model(MARKOV, ms.Bridge(1.0, (6, 3), None), (2,)),
    "normal, wide, diagonal": lambda: model(ONE_BREAK, ms.Normal(0.5), (9,), equations=2, noise=DIAGONAL),
    "learned noise scale": lambda: model(
        MARKOV, ms.Normal(0.2), (1,), dates=4, intercept=False, noise=ms.Gaussian()
    ),
    "shared variance": lambda: model(TWO_BREAKS, NORMAL, (1,), dates=12, shared=["variance"]),
    "student-t, estimated": lambda: model(MARKOV, NORMAL, (1,), noise=ms.StudentT(prior=(4, 3))),
    "student-t, gaps": lambda: model(
        MARKOV, NORMAL, (1,), equations=2, gaps=True, noise=ms.StudentT(4, prior=(4, 3))
    ),
    "gaps, full covariance": lambda: model(MARKOV, NORMAL, (1,), equations=3, gaps=True),
    "gaps, one equation": lambda: model(ONE_BREAK, BRIDGE, (1,), dates=14, gaps=True),
    "shared terms": lambda: model(
        ONE_BREAK, BRIDGE, (4,), dates=10, shared=["x0", "x1", "intercept"], unshrunk=["x3"]
    ),
    "shared terms, wide": lambda: model(ONE_BREAK, replace(BRIDGE, max_sd=0.7), (10,), shared=["x0", "x1"]),
    "entity effects": lambda: model(ONE_BREAK, BRIDGE, (2,), dates=5, units=3, effects="entity"),
    "time effects": lambda: model(ONE_BREAK, BRIDGE, (1,), dates=6, units=4, effects="time"),
    "two-way effects": lambda: model(ONE_BREAK, BRIDGE, (2,), dates=5, units=3, effects="both"),
    "random effects": lambda: model(TWO_BREAKS, BRIDGE, (2,), dates=7, units=3, random=["1", "x0"]),
}


def from_prior(problem, rng):
    "The quantities under test, drawn from the prior."
    spec, data, n = problem.spec, problem.data, PRIOR_DRAWS
    regimes, layout = spec.regimes, problem.layouts[0]
    stay, states = simulate.paths(spec.chain, len(data.counts), rng, n)
    coef = rng.normal(0, spec.intercept_sd, (n, regimes, layout.runs[4]))
    found = {"stay": stay, "states": states, "error": rng.normal(size=(n, 2))}
    for k in range(regimes):
        shape = layout.shape if len(layout.shape) > 1 else (layout.runs[1],)
        coef[:, k, : layout.runs[1]], found["scales"] = simulate.coefficients(spec.prior, shape, rng, n)
    if layout.runs[3] > layout.runs[2]:
        coef[:, :, slice(*layout.runs[2:4])] = simulate.coefficients(
            spec.prior, (layout.runs[3] - layout.runs[2],), rng, n
        )[0][:, None]
    found |= {"coef": coef, "cov": simulate.covariances(spec.noise, data.noise.spread, regimes, rng, n)}
    if problem.tails and problem.tails.learn_df:
        found["df"] = 2 + rng.gamma(2, 10, n)
    if spec.design.entity_effects:
        found["entity"] = rng.normal(0, spec.intercept_sd, (n, len(spec.design.units)))
    if slopes := len(spec.design.random):
        found["random_cov"] = stats.invwishart(slopes + 1, 0.02 * np.eye(slopes)).rvs(n, rng)
        found["random"] = np.einsum(
            "nab,nb->na", np.linalg.cholesky(found["random_cov"]), rng.normal(size=(n, slopes))
        )
    return found


def redraw_y(problem, state, rng):
    data, design = problem.data, problem.spec.design
    regime = state.states[design.date_of_row]
    mean = np.array(
        [
            (state.coef[a][regime].T * data.X[first : first + data.runs[a, 4]]).sum(0)
            for a, first in enumerate(data.first)
        ]
    )
    if design.entity_effects:
        mean += state.entity[:, design.unit]
    if design.random:
        mean += (state.random[:, regime, design.unit] * design.Z).sum(-1)
    weights = np.where(data.observed.any(0), state.weights.max(0), 1)
    state.errors[:] = (np.linalg.cholesky(state.cov)[regime] @ rng.normal(size=(len(regime), len(mean), 1)))[
        ..., 0
    ].T / weights**0.5
    data.y[:] = (mean + state.errors) * data.observed
    if data.demeaned:
        data.y[:] = demean_by_date(data.y, data.starts, data.observed[0])
    state.gram_states[0] = -1


def from_sampler(problem, reported, rng):
    "The same quantities, from the sampler alternated with fresh data."
    chain, rows = Chain.settled(problem, rng), []
    state, data, date = chain.state, problem.data, problem.spec.design.date_of_row[[0, -1]]
    lost = data.counts[date] / (data.counts[date] + data.demeaned)
    for _ in range(SWEEPS + 200):
        redraw_y(problem, state, rng)
        chain.advance(problem, 2)  # the second sweep uses updated statistics
        variance = state.cov[state.states[date], 0, 0] * lost / state.weights[0, [0, -1]]
        row = {
            "stay": state.transition[0, 0],
            "states": state.states,
            "error": state.errors[0, [0, -1]] / variance**0.5,
            "scales": state.latent[-1, 0, :reported],
            "coef": state.coef[-1],
            "cov": state.cov,
            "df": state.df,
            "entity": state.entity,
            "random_cov": state.random_cov[0, -1],
            "random": state.random[0, -1, :1],
        }
        rows.append(np.concatenate(list(row.values()), axis=None))
    edges = np.cumsum([np.size(values) for values in row.values()])[:-1]
    return dict(zip(row, np.split(np.array(rows[200:]), edges, axis=1), strict=True))


def worst_mismatch(problem, broken=None):
    "The largest z-score as a multiple of the limit that all of them should keep, and whose it is."
    rng = np.random.default_rng(1)
    expected = from_prior(problem, rng)
    if broken:
        broken(problem)
    sampled, scores = from_sampler(problem, expected["scales"].shape[1], rng), {}
    for name, values in expected.items():
        for j, column in enumerate(np.sort(values.reshape(PRIOR_DRAWS, -1), axis=0).T):
            if column[0] == column[-1]:
                assert (sampled[name][:, j] == column[0]).all()
                continue
            ranks = [
                np.searchsorted(column, each, side="right") / PRIOR_DRAWS
                for each in (column, sampled[name][:, j])
            ]
            for moment, (exact, ours) in enumerate((ranks, [abs(each - 0.4) for each in ranks])):
                error = np.hypot(np.nan_to_num(mcse_mean(ours[None])), exact.std() / PRIOR_DRAWS**0.5)
                scores[name, j, moment] = abs(ours.mean() - exact.mean()) / error
    assert np.isfinite(list(scores.values())).all()
    worst = max(scores, key=scores.get)
    return scores[worst] / stats.norm.isf(FALSE_ALARM / 2 / len(scores)), worst


@pytest.mark.parametrize("case", CASES)
def test_sweep_keeps_the_joint_distribution(case):
    mismatch, quantity = worst_mismatch(Problem(CASES[case]().spec))
    assert mismatch < 1, quantity


def alter(part, **changes):
    def apply(problem):
        owner = problem.data if part == "noise" else problem
        changed = getattr(owner, part)._replace(**changes)
        setattr(problem, *(("data", owner._replace(noise=changed)) if part == "noise" else (part, changed)))

    return apply


FAULTS = {
    "blocked, two modes": alter(
        "prior", alpha=3.0
    ),  # as if a_tau were alpha, which drops the Metropolis correction
    "backfit, three modes": alter("chain", concentration=np.array([[5.0, 1.0], [1.0, 5.0]])),
    "bridge, one break": alter("chain", leave=0.5),
    "bridge, wide": alter("prior", max_sd=0.9),
    "gaps, full covariance": alter("noise", shape=4.0),  # the inverse Wishart without its N - 1
    "entity effects": alter("links", entity_precision=np.array([1.0])),
    "student-t, estimated": alter("tails", learn_df=False),
}


@pytest.mark.parametrize("case", FAULTS)
def test_a_wrong_conditional_is_caught(case):
    assert worst_mismatch(Problem(CASES[case]().spec), FAULTS[case])[0] > 1
