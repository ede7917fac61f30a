"""The kernels' disk cache, from a copy of the package in fresh processes."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import mstr_nb as ms

PROGRAM = """
import numpy as np
from mstr_nb.noise.density import gap_conditional
observed, precision = np.array([[True], [False]]), np.array([[2.0, 1.0], [1.0, 1.0]])
print(gap_conditional(np.ones((2, 1)), observed, 0, precision, 1.0)[0])
print(sum(gap_conditional.entry.stats.cache_hits.values()))
"""


def start(program, folder, **environment):
    environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": "1", **environment}
    return subprocess.Popen(
        [sys.executable, "-c", program], cwd=folder, env=environment, stdout=subprocess.PIPE, text=True
    )


def output(process):
    printed = process.communicate()[0]
    assert process.returncode == 0
    return [float(line) for line in printed.split()]


@pytest.fixture
def install(tmp_path):
    shutil.copytree(
        Path(ms.__file__).parent, tmp_path / "site/mstr_nb", ignore=shutil.ignore_patterns("__pycache__")
    )
    return tmp_path / "site"


def test_two_processes_compile_at_once_and_a_changed_callee_is_noticed(install, tmp_path):
    cache, files = str(tmp_path / "cache"), sorted(install.rglob("*"))
    for process in [start(PROGRAM, install, NUMBA_CACHE_DIR=cache) for _ in range(2)]:
        assert output(process)[0] == 1
    assert output(start(PROGRAM, install, NUMBA_CACHE_DIR=cache)) == [1, 1]
    assert sorted(install.rglob("*")) == files  # so a read-only install works

    linalg = install / "mstr_nb/numerics/linalg.py"
    linalg.write_text(linalg.read_text().replace("return float(total(sums))", "return 2 * total(sums)"))
    assert output(start(PROGRAM, install, NUMBA_CACHE_DIR=cache)) == [0, 0]


def test_no_cache_can_be_written(install, tmp_path):
    (tmp_path / "file").touch()
    assert output(start(PROGRAM, install, NUMBA_CACHE_DIR=str(tmp_path / "file/cache"))) == [1, 0]


def test_a_second_process_loads_the_whole_sweep(install):
    fit = "ms.HMBB(ms.simulate.change_point(seed=0).y).fit(5, 5, 1, progress=False, check=False)"
    eval(fit)
    count = "print(*(sum(each.values()) for each in run_sweeps.entry.stats[1:]))"
    program = f"import mstr_nb as ms; from mstr_nb.sampling.sweep import run_sweeps; {fit}; {count}"
    assert output(start(program, install)) == [1, 0]  # hits and misses
