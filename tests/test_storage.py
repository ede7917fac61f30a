"""A fit that was saved or pickled is the same fit, and saving never destroys an earlier file."""

import pickle
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import mstr_nb as ms
from mstr_nb.results.storage import FORMAT_VERSION

QUICK = {"draws": 60, "warmup": 60, "chains": 2, "seed": 0, "n_jobs": 1, "progress": False, "check": False}
SAVED = Path(__file__).with_name("saved_fits")
pytestmark = pytest.mark.filterwarnings(
    "ignore::mstr_nb.ConvergenceWarning", "ignore::mstr_nb.ReliabilityWarning"
)


def lagged():
    "A tensor model whose forecasts need its lag recipe, and the dates after its sample."
    dates = pd.date_range("2020-01-01", periods=70, freq="B", tz="Europe/Rome")
    table = pd.DataFrame(np.random.default_rng(0).standard_normal((70, 2)), dates, ["a/b", "c"])
    return ms.MSTR(table[:60], ms.lag_tensor(table[:60], lags=3)), table[60:]


def panel():
    "A formula with learned and categorical terms on a panel, and its later rows."
    rng = np.random.default_rng(1)
    frame = pd.MultiIndex.from_product([range(1990, 2014), [7, 30, 100]], names=["year", "firm"]).to_frame(
        index=False
    )
    frame = frame.assign(
        x=rng.standard_normal(72), kind=rng.choice(["p/q", "r"], 72), y=rng.standard_normal(72)
    )
    model = ms.HMBB.from_formula(
        "y ~ center(x) * kind", frame[:60], time="year", entity="firm", effects="entity"
    )
    return model, frame[60:]


def through_file(fit, folder):
    fit.save(folder / "fit.nc")
    return ms.load(folder / "fit.nc")


def through_pickle(fit, folder):
    return pickle.loads(pickle.dumps(fit))


@pytest.mark.parametrize("restore", [through_file, through_pickle])
@pytest.mark.parametrize("example", [lagged, panel])
def test_restored_fit_gives_the_same_answers(example, restore, tmp_path):
    model, later = example()
    fit = model.fit(**QUICK)
    copy = restore(fit, tmp_path)
    assert copy.posterior.identical(fit.posterior) and str(copy.summary()) == str(fit.summary())
    assert copy.state_draws().identical(fit.state_draws())
    pd.testing.assert_frame_equal(copy.predict(later).mean, fit.predict(later).mean, check_exact=True)
    more = {"draws": 5, "n_jobs": 1, "progress": False}
    assert copy.extend(**more).posterior.identical(fit.extend(**more).posterior)

    updated = fit.update(later)
    copy = restore(updated, tmp_path)
    pd.testing.assert_frame_equal(
        copy.regime_probabilities(), updated.regime_probabilities(), check_exact=True
    )
    if example is lagged:
        assert copy.forecast(4, seed=1).draws.identical(updated.forecast(4, seed=1).draws)
    else:
        short = {"method": "chib", "draws": 20, "n_jobs": 1, "progress": False}
        assert copy.log_evidence(**short).value == fit.log_evidence(**short).value


@pytest.mark.parametrize("example", [lagged, panel])
def test_pickled_model_gives_the_same_draws(example):
    model, _ = example()
    assert pickle.loads(pickle.dumps(model)).fit(**QUICK).posterior.identical(model.fit(**QUICK).posterior)


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_every_format_still_loads(version):
    fit = ms.load(SAVED / f"format_{version}.nc")
    expected = pd.read_csv(SAVED / f"format_{version}.csv", index_col=[0, 1, 2])
    pd.testing.assert_frame_equal(fit.summary().terms, expected, check_dtype=False, rtol=1e-8)
    assert str(fit.forecast(2, seed=0).mean.index[0]) == "2011Q1"
    assert fit.extend(5, n_jobs=1, progress=False).posterior.sizes["draw"] == 15


SAVE_FOREVER = """
import sys, mstr_nb as ms
fit = ms.load(sys.argv[1])
while True:
    fit.save(sys.argv[1])
"""


def test_kill_during_save_leaves_the_earlier_file_whole(tmp_path):
    fit, path = ms.load(SAVED / "format_1.nc"), tmp_path / "fit.nc"
    fit.save(path)
    for written in (0.0, 0.3, 0.8):  # the share of the new file that is on disk at the kill
        size, earlier = written * path.stat().st_size, set(tmp_path.iterdir())
        with subprocess.Popen([sys.executable, "-c", SAVE_FOREVER, path]) as saver:
            try:
                while not any(size_of(each) > size for each in set(tmp_path.iterdir()) - earlier):
                    assert saver.poll() is None
                    time.sleep(0.002)
            finally:
                saver.kill()
        assert ms.load(path).posterior.identical(fit.posterior)
    assert list(tmp_path.glob(".*.partial")), "no kill fell inside a save"


def size_of(path):
    try:
        return path.stat().st_size
    except FileNotFoundError:  # it has just been renamed
        return 0
