"""Posterior means against exact ones, within the Monte Carlo errors of both."""

import numpy as np
import pytest
from reference_cases import NAMES, data_of, fit_of, read
from scipy import stats

from mstr_nb.results.diagnostics import mcse_mean

ROUNDING = 5e-5  # the references have four decimals
CASES = [(name, {}) for name in NAMES] + [
    (name, {"sampler": "backfit"}) for name in NAMES if name.startswith("tensor")
]


def draws_of(fit, quantity):
    "(chain, draw, ...) draws whose mean is the reference's quantity."
    posterior, design, states = fit.posterior, fit.design, fit.state_draws().values
    if quantity == "break_probabilities":
        return np.diff(states[..., None] > np.arange(fit.spec.regimes - 1), axis=2, prepend=False)
    if quantity == "coef":
        return fit.coef().values
    if quantity == "cov_at_date":
        return np.take_along_axis(posterior["cov"].values, states[..., None, None], 2)
    slopes = [
        fit.coef(each.name).values.reshape(*states.shape[:2], fit.spec.regimes, -1) @ each.X.T
        for each in design.equations
    ]
    means = np.stack(slopes, -1) + posterior.intercept.values[:, :, :, None]
    return np.take_along_axis(means, states[:, :, None, :, None], 2)


@pytest.mark.parametrize("name, changes", CASES, ids=str)
def test_posterior_means(name, changes, request):
    agl = data_of(name, request)
    fit, expected = fit_of(name, agl, **changes), read(name, agl)["expected"]
    for quantity in sorted(expected.keys() - {"log_evidence"}):
        exact, exact_se = (np.ravel(expected[quantity][key]) for key in ("value", "se"))
        draws = draws_of(fit, quantity).reshape(4, -1, len(exact)).astype(float)
        # A rare date may never be visited, so its error is at least that of independent draws.
        independent = (
            np.sqrt((exact * (1 - exact) + ROUNDING) / draws[..., 0].size) if "break" in quantity else 0
        )
        error = np.hypot(np.fmax(mcse_mean(draws), independent), exact_se)
        z = (abs(draws.mean((0, 1)) - exact) - ROUNDING) / error
        assert z.max() < stats.norm.isf(1e-3 / 2 / len(z)), (quantity, z.argmax())
