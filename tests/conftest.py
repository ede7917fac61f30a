"""Settings and fixtures that all the tests share."""

import os
from pathlib import Path

import pytest
from hypothesis import settings

# Set before matplotlib or a BLAS loads. The two test workers already fill two cores.
os.environ.setdefault("MPLBACKEND", "agg")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("MSTR_NB_QUICK", "1")

settings.register_profile("repeatable", derandomize=True, deadline=None, database=None)
settings.load_profile("repeatable")


@pytest.fixture(scope="session")
def data_folder():
    "The folder of real data sets, which cannot be redistributed. A test that asks for it skips without it."
    if not os.environ.get("MSTR_NB_DATA"):
        pytest.skip("MSTR_NB_DATA does not name a folder of data sets")
    return Path(os.environ["MSTR_NB_DATA"])
