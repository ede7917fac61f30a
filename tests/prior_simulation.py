"""Independent draws from the priors of the models, written from their definitions and sharing no code with
the samplers."""

from itertools import combinations

import numpy as np
from scipy import special, stats

import mstr_nb as ms


def coefficients(prior, shape, rng, n):
    "One regime's coefficients (n, P), and the prior's reported parameters (n, H)."
    size = int(np.prod(shape))
    if isinstance(prior, ms.Normal):
        return rng.normal(0, prior.sd, (n, size)), np.empty((n, 0))
    if isinstance(prior, ms.Bridge):
        alpha = rng.uniform(*np.broadcast_to(prior.alpha, 2), (n, 1))
        floor = (special.gamma(3 / alpha) / special.gamma(1 / alpha) / (prior.max_sd or np.inf) ** 2) ** (
            alpha / 2
        )
        law = stats.gamma(prior.nu[0], scale=1 / prior.nu[1])
        nu = law.isf(law.sf(floor) * rng.random((n, 1)))
        return stats.gennorm(alpha, scale=nu ** (-1 / alpha)).rvs((n, size), rng), np.hstack([alpha, nu])

    rank = prior.rank
    tau = rng.gamma(prior.tau[0], 1 / prior.tau[1], (n, 1))
    zeta = rng.dirichlet([prior.alpha / rank] * rank, n)
    kappa2 = (
        rng.gamma(prior.kappa[0], 1 / prior.kappa[1], (n, len(shape)))
        if prior.kappa
        else np.zeros((n, len(shape)))
    )
    phi, components = (tau * zeta)[..., None], 1.0
    for m, index in enumerate(np.indices(shape)):
        lam = rng.gamma(prior.lam[0], 1 / prior.lam[1], (n, rank, 1))
        gamma = rng.normal(0, np.sqrt(phi * rng.exponential(2 / lam**2, (n, rank, shape[m]))))
        components = components * rng.normal(
            gamma[..., index.ravel()], np.sqrt(phi * kappa2[:, m, None, None])
        )
    return components.sum(1), np.hstack([tau, zeta, kappa2])


def paths(chain, dates, rng, n):
    "The first regime's chance of staying (n,), and the paths (n, T)."
    regimes = chain.regimes
    if chain.recurring:
        rows = chain.move + (chain.stay - chain.move) * np.eye(regimes)
        transition = np.stack([rng.dirichlet(row, n) for row in rows], 1)
        states = [rng.integers(regimes, size=n)]
        for _ in range(dates - 1):
            states.append(
                (rng.random((n, 1)) > transition[np.arange(n), states[-1]].cumsum(1)[:, :-1]).sum(1)
            )
        return transition[:, 0, 0], np.transpose(states)
    a, b = chain.stay
    firsts = np.array(list(combinations(range(1, dates), chain.breaks)))
    lengths = np.diff(firsts, prepend=0, append=dates)
    weights = special.beta(a + lengths[:, :-1] - 1, b + 1).prod(1) * (lengths.min(1) >= chain.min_length)
    chosen = rng.choice(len(firsts), n, p=weights / weights.sum())
    return rng.beta(a + lengths[chosen, 0] - 1, b + 1), (
        np.arange(dates)[:, None] >= firsts[chosen, None]
    ).sum(2)


def covariances(noise, spread, regimes, rng, n):
    "(n, K, N, N), given the variances of y, which are the unit of a learned scale."
    size, distinct = len(spread), regimes if noise.switching else 1
    shape, scale = noise.prior or (1.0, rng.gamma(1.0, 0.05, (n, 1, size)) * spread)
    if noise.covariance == "full" and size > 1:
        unit = (
            stats.invwishart(2 * shape + size - 1, 2 * np.eye(size))
            .rvs((n, distinct), rng)
            .reshape(n, distinct, size, size)
        )
    else:
        unit = np.eye(size) / rng.gamma(shape, 1, (n, distinct, size, 1))
    root = np.sqrt(np.broadcast_to(scale, (n, 1, size)))
    return np.broadcast_to(unit * root[..., None] * root[..., None, :], (n, regimes, size, size))
