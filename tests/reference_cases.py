"""The exact posteriors in references/, computed without MCMC, as models and fits."""

import json
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import mstr_nb as ms

FOLDER = Path(__file__).with_name("references")
NAMES = sorted(path.stem for path in FOLDER.glob("*.json")) + [f"agl_{breaks}_breaks" for breaks in range(3)]


def data_of(name, request):
    "The path of the data that a case needs, or None. It skips the test if they are absent."
    if not name.startswith("agl"):
        return None
    folder = request.getfixturevalue("data_folder")
    if not (folder.parent / "reference").is_dir():
        pytest.skip("the agl references are not beside the data folder")
    return folder / "agl.tab"


def read(name, agl):
    return json.loads(((agl.parents[1] / "reference" if agl else FOLDER) / f"{name}.json").read_text())


def model_of(name, agl, **prior_changes):
    case, panel = read(name, agl), {}
    ((chain, chain_options),), ((prior, prior_options),) = case["chain"].items(), case["prior"].items()
    if agl:
        table = pd.read_csv(agl, sep=r"\s+")
        values = table.iloc[:, 2:] - table.iloc[:, 2:].groupby(table.year).transform("mean")
        values /= values.std()
        y, X, panel = (
            values.growth,
            values.drop(columns="growth"),
            {"time": table.year, "entity": table.country},
        )
    else:
        y, X = np.array(case["y"]), np.array(case["X"])
    return ms.SwitchingRegression(
        y,
        X,
        chain=getattr(ms, chain)(**chain_options),
        prior=getattr(ms, prior)(**prior_options, **prior_changes),
        noise=ms.Gaussian(**case["noise"]),
        intercept=case["intercept"],
        intercept_sd=case["intercept_sd"] or 1.0,
        standardize=False,
        **panel,
    )


@cache
def fit_of(name, agl, **prior_changes):
    return model_of(name, agl, **prior_changes).fit(
        draws=10_000, thin=1, seed=0, n_jobs=1, progress=False, check=False
    )
