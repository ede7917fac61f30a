"""The tensor samplers beside NumPyro's NUTS on the same posteriors. Needs MSTR_NB_DATA for the first.

NUTS gets a non-centred model in double precision, X'X where there is one regime, the states summed out where
there are two, and a start near the main mode. Its compilation is not counted, and neither is ours.
"""

import jax
import jax.numpy as jnp
import numpy as np
import numpyro
import numpyro.distributions as dist
from measure import rate, report, timed, timed_fit
from numpyro.infer import NUTS, init_to_value

import mstr_nb as ms
from mstr_nb.sampling.problem import Problem

numpyro.enable_x64()
NOISE = (1.0, 0.05)


def tensors(prior, regimes, shape):
    "(K, P) coefficients under the soft PARAFAC prior for a matrix."
    (tau, kappa, lam), rank = prior.gamma_priors(2), prior.rank

    def sample(name, law, *size):
        return numpyro.sample(name, law.expand((regimes, *size)))

    zeta = sample("zeta", dist.Dirichlet(jnp.full(rank, prior.alpha / rank)))
    phi, product = (sample("tau", dist.Gamma(*tau), 1) * zeta)[:, :, None, None], 1.0
    for m, margin in enumerate([(shape[0], 1), (1, shape[1])]):
        w = (
            2
            * sample(f"w{m}", dist.Exponential(1.0), rank, *margin)
            / sample(f"lam{m}", dist.Gamma(*lam), rank, 1, 1) ** 2
        )
        gamma = jnp.sqrt(w) * sample(f"gamma{m}", dist.Normal(), rank, *margin)
        deviation = jnp.sqrt(sample(f"kappa{m}", dist.Gamma(*kappa), 1, 1, 1)) * sample(
            f"z{m}", dist.Normal(), rank, *shape
        )
        product *= jnp.sqrt(phi) * (gamma + deviation)
    return product.sum(1).reshape(regimes, -1)


def numpyro_model(spec):
    data, regimes = Problem(spec).data, spec.regimes
    X, y = jnp.array(data.X), jnp.array(data.y[0])
    gram, score = X @ X.T, X @ y

    def model():
        slopes = numpyro.deterministic("coef", tensors(spec.prior, regimes, spec.design.equations[0].shape))
        coef = jnp.hstack(
            [slopes, numpyro.sample("mu", dist.Normal(0, spec.intercept_sd).expand((regimes, 1)))]
        )
        variance = numpyro.sample("variance", dist.InverseGamma(*NOISE).expand((regimes, 1)))
        if regimes == 1:
            squares = y @ y - 2 * coef[0] @ score + coef[0] @ gram @ coef[0]
            return numpyro.factor("y", -(len(y) * jnp.log(variance[0, 0]) + squares / variance[0, 0]) / 2)
        moves = numpyro.sample("moves", dist.Dirichlet(spec.chain.settings(len(y)).concentration))
        logs = dist.Normal(coef @ X, jnp.sqrt(variance)).log_prob(y).T
        top = jax.lax.stop_gradient(logs.max(1, keepdims=True))

        def step(predicted, density):
            joint = predicted * density
            return (joint[:, None] * moves).sum(0) / joint.sum(), joint.sum()

        totals = jax.lax.scan(step, jnp.full(regimes, 1 / regimes), jnp.exp(logs - top))[1]
        return numpyro.factor("y", jnp.log(totals).sum() + top.sum())

    return model


def start_near(fit):
    """Unconstrained-model values whose tensors are the fit's posterior means, so that NUTS need not find the
    mode."""
    scaling, regimes, rank = Problem(fit.spec).scalings[0], fit.spec.regimes, fit.spec.prior.rank
    mean = fit.coef().mean(("chain", "draw")).values
    mean = mean / scaling.scale / scaling.x_factor.reshape(mean.shape[1:])
    values = {
        "tau": np.full((regimes, 1), 0.3),
        "zeta": np.full((regimes, rank), 1 / rank),
        "mu": np.zeros((regimes, 1)),
    }
    for m in range(2):
        values |= {
            f"kappa{m}": np.full((regimes, 1, 1, 1), 0.25),
            f"lam{m}": np.full((regimes, rank, 1, 1), 2.0),
        }
    rows, columns = (regimes, rank, mean.shape[1], 1), (regimes, rank, 1, mean.shape[2])
    values |= {
        "w0": np.full(rows, 2.0),
        "gamma0": np.ones(rows),
        "w1": np.ones(columns),
        "gamma1": np.zeros(columns),
    }
    values |= {
        "z0": np.zeros((regimes, rank, *mean.shape[1:])),
        "z1": np.repeat(mean[:, None], rank, 1) / 0.15,
    }
    return values | {"variance": fit.posterior.sigma.mean(("chain", "draw")).values ** 2 / scaling.scale**2}


def nuts(fit, chains, draws):
    "(chain, draw, K, P) coefficients, and the CPU seconds of warm-up and sampling."
    kernel = NUTS(numpyro_model(fit.spec), init_strategy=init_to_value(values=start_near(fit)))
    states = [
        kernel.init(jax.random.PRNGKey(chain), draws, model_args=(), model_kwargs={})
        for chain in range(chains)
    ]
    constrain = kernel.postprocess_fn((), {})

    def step(state, _):
        state = kernel.sample(state, (), {})
        return state, constrain(state.z)["coef"]

    run = jax.jit(lambda state: jax.lax.scan(step, state, length=2 * draws)[1]).lower(states[0]).compile()
    return timed(lambda: np.array([np.asarray(run(state))[draws:] for state in states]))


def compare(what, model, draws, target):
    print(what)
    runs = [
        timed_fit(model, thin=1, seed=seed) for seed in range(5)
    ]  # a worst ESS is noisy, and ours are cheap
    ours, fit = np.median([rate("mstr_nb", fit.coef(), seconds) for fit, seconds in runs]), runs[0][0]
    coef, their_seconds = nuts(fit, 2, draws)
    theirs, scaling = rate("NUTS", coef, their_seconds), Problem(model.spec).scalings[0]
    mine = fit.coef().values.reshape(-1, *coef.shape[2:]) / scaling.scale / scaling.x_factor
    print(
        "  largest difference in a posterior mean: "
        f"{(abs(mine.mean(0) - coef.mean((0, 1))) / mine.std(0)).max():.2f} sd"
    )
    report(what, ours / theirs, target)


def one_regime():
    y, X = ms.datasets.load_volatility()
    model = ms.MSTR(y.vix[:1384], X["vix"][:1384], regimes=1, rank=2, noise=ms.Gaussian(prior=NOISE))
    compare("One-regime tensor, VIX", model, 500, "80x")


def two_regimes():
    data = ms.simulate.tensor(seed=0)
    compare(
        "Two-regime 12 x 12 tensor",
        ms.MSTR(data.y, data.X, rank=3, noise=ms.Gaussian(prior=NOISE)),
        300,
        "200x",
    )


def main():
    one_regime()
    two_regimes()


if __name__ == "__main__":
    main()
