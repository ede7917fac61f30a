"""Interrupts, killed processes, extra draws and other machines."""

import os
import subprocess
import sys
import textwrap

import joblib
import pytest
import xarray as xr

import mstr_nb as ms
from mstr_nb.sampling import rounds

QUIET = {"progress": False, "check": False}


@pytest.fixture(scope="module")
def model():
    data = ms.simulate.switching(seed=0)
    return ms.SwitchingRegression(data.y, data.X, chain=ms.Markov(2))


def interrupt_after(monkeypatch, count):
    "Press Ctrl-C during the round after that many."
    run_tasks, calls = rounds.run_tasks, iter(range(count))

    def interrupted(*arguments, **options):
        if next(calls, None) is None:
            raise KeyboardInterrupt
        return run_tasks(*arguments, **options)

    monkeypatch.setattr(rounds, "run_tasks", interrupted)


def test_ctrl_c_keeps_the_draws_so_far(model, monkeypatch):
    whole = model.fit(300, 50, seed=0, thin=1, **QUIET)
    interrupt_after(monkeypatch, 1)
    with pytest.warns(ms.ConvergenceWarning, match="Interrupted"):
        part = model.fit(300, 50, seed=0, thin=1, **QUIET)
    monkeypatch.undo()
    made = part.posterior.sizes["draw"]
    assert 0 < made < 300
    xr.testing.assert_allclose(part.extend(300 - made, progress=False).posterior, whole.posterior, rtol=1e-6)


def test_ctrl_c_before_the_first_draw_interrupts(model, monkeypatch):
    interrupt_after(monkeypatch, 1)
    with pytest.raises(KeyboardInterrupt):
        model.fit(10, 1000, seed=0, **QUIET)


def test_thinning_keeps_every_third_sweep(model):
    every, third = (
        model.fit(300 // thin, 50, seed=0, thin=thin, **QUIET).posterior.loglik for thin in (1, 3)
    )
    assert (every.values[:, 2::3] == third.values).all()


def test_a_slow_fit_is_continued_until_it_converges(tmp_path):
    data = ms.simulate.sparse(40, 20, 2, seed=0)
    model = ms.HMBB(data.y, data.X, breaks=0)
    short, default = (
        model.fit(seed=0, thin=thin, checkpoint=tmp_path / str(thin), **QUIET) for thin in (1, None)
    )
    assert (
        default.converged and default.diagnostics().ess_bulk.min() > 1.5 * short.diagnostics().ess_bulk.min()
    )
    assert model.fit(checkpoint=tmp_path / "None", **QUIET).posterior.equals(default.posterior)


KILLED_RUNS = """
    import os, signal, sys, time
    import numpy as np
    import mstr_nb as ms
    from mstr_nb.sampling import rounds

    data = ms.simulate.switching(seed=0)
    model = ms.SwitchingRegression(data.y, data.X, chain=ms.Markov(2))
    options = dict(draws=3000, warmup=1000, chains=2, seed=0, thin=1, n_jobs=1, progress=False, check=False)
    rounds._ROUND_SECONDS = 0.005
    model.fit(**options)
    start = time.perf_counter()
    unbroken = model.fit(**options, checkpoint=f"{sys.argv[1]}/whole").posterior
    seconds, midway = time.perf_counter() - start, 0
    for i, share in enumerate(np.random.default_rng(0).random(20)):
        path = f"{sys.argv[1]}/{i}"
        if not (child := os.fork()):
            model.fit(**options, checkpoint=path)
            os._exit(0)
        time.sleep(share * seconds)
        os.kill(child, signal.SIGKILL)
        midway += os.waitpid(child, 0)[1] != 0 and os.path.exists(path)
        assert model.fit(**options, checkpoint=path).posterior.equals(unbroken), i
    assert midway
"""


KILLED_WHILE_REPORTING = """
    import os, signal
    from mstr_nb.sampling.parallel import progress_bar, run_tasks

    lock = progress_bar(1, "", True).get_lock()
    if not os.fork():
        with lock:
            os.kill(os.getpid(), signal.SIGKILL)
    os.wait()
    assert run_tasks(abs, [-1], progress=True) == [1]
"""
needs_fork = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")


@needs_fork
def test_a_killed_run_resumes_to_the_same_draws(tmp_path):
    subprocess.run([sys.executable, "-c", textwrap.dedent(KILLED_RUNS), tmp_path], check=True, timeout=400)


@needs_fork
def test_a_killed_worker_does_not_block_its_parent():
    subprocess.run([sys.executable, "-c", textwrap.dedent(KILLED_WHILE_REPORTING)], check=True, timeout=60)


def test_a_checkpoint_is_never_taken_for_another(model, tmp_path):
    path, other = tmp_path / "run", ms.simulate.switching(seed=1)
    model.fit(10, 10, seed=0, checkpoint=path, **QUIET)
    before = path.read_bytes()
    with pytest.raises(ms.InputError, match="other data"):
        ms.SwitchingRegression(other.y, other.X, chain=ms.Markov(2)).fit(
            10, 10, seed=0, checkpoint=path, **QUIET
        )
    with pytest.raises(ms.InputError, match="seed=0"):
        model.fit(10, 10, seed=1, checkpoint=path, **QUIET)
    assert path.read_bytes() == before
    path.write_text("my notes")
    with pytest.raises(ms.InputError, match="not a checkpoint"):
        model.fit(10, 10, checkpoint=path, **QUIET)
    assert path.read_text() == "my notes"


def test_a_request_too_large_for_memory_is_refused(model):
    with pytest.raises(ms.InputError, match=r"GB.*thin="):
        model.fit(draws=10**12, **QUIET)


def test_a_dask_cluster_gives_the_same_draws(model):
    distributed = pytest.importorskip("distributed")

    def work():
        options = {"draws": 50, "warmup": 50, "seed": 0, "progress": False}
        chosen = ms.select(model, regimes=[1, 2], **options)
        return model.fit(check=False, **options), chosen.table, ms.backtest(model, start=190, **options)

    fit, table, backtest = work()
    with (
        distributed.LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
        ) as cluster,
        distributed.Client(cluster) as client,
        joblib.parallel_config(backend="dask"),
    ):
        remote_fit, remote_table, remote_backtest = work()
        assert any(client.run(lambda: "mstr_nb.sampling.sweep" in sys.modules).values())
    assert remote_fit.posterior.equals(fit.posterior) and remote_table.equals(table)
    assert remote_backtest.summary().equals(backtest.summary())
