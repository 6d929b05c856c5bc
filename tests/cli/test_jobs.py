"""Background jobs: the queue, cancelling, killing and resuming."""

import json
import os
import shutil
import signal
import tempfile
from pathlib import Path

import harness
import numpy as np
import pytest
from released_jobs import make_released

# The paper's solver with many seeds: it runs for minutes, so a test can act on it while it does.
ENDLESS = ["compute", "ant", "--solver", "bsum", "--rank", 40, "--seeds", 30, "--alpha", "grid"]


def states(dimscope):
    return [job["state"] for job in dimscope.table("jobs", "--sort", "id")]


@pytest.fixture
def busy(imported):
    """A store on which job 1 is running."""
    imported(*ENDLESS, "--background")
    harness.wait_for(lambda: states(imported) == ["running"], "the job to start")
    yield imported
    imported("jobs", "cancel")


def test_a_background_job_gives_the_foreground_result(imported, computed_once):
    assert "started job 1" in imported("compute", *harness.QUICK_FIT, "--background").stderr
    imported("jobs", "wait")
    assert states(imported) == ["done"]
    assert "ant: alpha" in imported("jobs", "log", 1).stdout
    assert imported.table("list", "dims") == computed_once.table("list", "dims")


def test_a_background_job_is_detached_and_nice(busy):
    worker = harness.worker_of(busy)
    assert os.getsid(worker) == worker
    assert os.getpriority(os.PRIO_PROCESS, worker) >= 10
    group = Path(f"/proc/{worker}/autogroup")
    assert "nice 0" not in (group.read_text() if group.exists() else "")
    assert busy.table("list", "models", "--rank", 40)[0]["state"] == "running"


def test_jobs_queue_and_a_cancelled_one_leaves_no_half_result(busy):
    busy("compute", *harness.QUICK_FIT, "--background")
    assert states(busy) == ["running", "queued"]
    assert "in use" in busy.fails("compact")
    busy("jobs", "cancel", 1)
    busy("jobs", "wait")
    assert states(busy) == ["cancelled", "done"]
    assert busy.table("list", "dims", "--rank", 40) == []
    assert "ended already" in busy.fails("jobs", "cancel", 1)


def test_a_killed_job_is_interrupted_and_can_be_retried(busy):
    os.kill(harness.worker_of(busy), signal.SIGKILL)
    assert "interrupted" in busy.fails("jobs", "wait")
    busy("jobs", "retry")
    first, second = busy.table("jobs", "--sort", "id")
    assert (first["state"], first["command"]) == ("interrupted", second["command"])


def test_an_interrupt_cancels_a_foreground_job(imported):
    with imported.start(*ENDLESS) as process:
        harness.wait_for(lambda: states(imported) == ["running"], "the job to start")
        process.send_signal(signal.SIGINT)
        process.communicate()
    assert process.returncode == -signal.SIGINT
    assert states(imported) == ["cancelled"]


def test_a_killed_fit_resumes_and_ends_with_the_same_bits(imported, tmp_path):
    words = ["compute", "ant", *harness.SLOW_FIT]
    whole = imported.copy_to(tmp_path / "whole")
    whole(*words)
    imported(*words, "--background")
    harness.wait_for(lambda: harness.has_entry(imported.store, b"C"), "a checkpoint")
    os.kill(harness.worker_of(imported), signal.SIGKILL)
    assert "resuming after" in imported(*words).stderr
    assert np.array_equal(imported.embedding("ant"), whole.embedding("ant"))
    assert imported.table("list", "bandwidths", "ant") == whole.table("list", "bandwidths", "ant")


def test_an_embedding_imported_during_a_fit_is_kept(imported):
    w = np.random.default_rng(0).random((harness.IMAGE_COUNT, 6), dtype="f4")
    np.save(imported.folder / "ant.npy", w)
    imported("compute", "ant", *harness.SLOW_FIT, "--background")
    harness.wait_for(lambda: harness.has_entry(imported.store, b"C"), "a checkpoint")
    imported("import", "embedding", "ant.npy", "--replace")
    imported("jobs", "wait")
    assert np.array_equal(imported.embedding("ant"), w)
    assert "imported meanwhile" in imported("jobs", "log").stdout


def test_a_failed_job_says_why(busy):
    busy("compute", "bee", *harness.QUICK_FIT, "--background")
    busy("remove", "bee")
    busy("jobs", "cancel", 1)
    assert "job 2 failed" in busy.fails("jobs", "wait", 2)
    assert "bee" in busy("jobs", "log", 2).stdout


def model_states(dimscope, rank):
    return {row["model"]: row["state"] for row in dimscope.table("list", "models", "--rank", rank)}


def test_a_queued_job_fits_the_named_models_that_are_left(busy):
    busy("compute", "bee", "cod", *harness.QUICK_FIT, "--background")
    busy("remove", "bee")
    busy("rename", "cod", "dab")
    busy("jobs", "cancel", 1)
    busy("jobs", "wait", 2)
    assert model_states(busy, 4) == {"ant": "missing", "dab": "ready"}
    assert "bee was removed" in busy("jobs", "log", 2).stdout


def test_a_running_job_goes_on_without_a_removed_model(imported):
    """The first model is removed during its own fit, and the second before its turn."""
    imported("compute", *harness.SLOW_FIT, "--seeds", 2, "--permutations", 100, "--background")
    harness.wait_for(lambda: harness.has_entry(imported.store, b"C"), "a checkpoint")
    imported("remove", "ant", "bee")
    imported("jobs", "wait")
    assert model_states(imported, 6) == {"cod": "ready"}
    assert "bee was removed" in imported("jobs", "log").stdout


def test_a_bad_request_starts_no_job(imported):
    assert "doe" in imported.fails("compute", "doe", "--background")
    assert states(imported) == []


def commands(dimscope):
    return [job["command"] for job in dimscope.table("jobs", "--sort", "id")]


@pytest.mark.parametrize("released", [False, True])
def test_each_kind_of_job_is_retried_with_its_options(imported, tmp_path, released):
    imported("compute", "ant", "bee", *harness.QUICK_FIT, "--seed", 7, "--stage", "symnmf")
    imported("analyze", "cka", "--where", "model != cod", "--again", "--rank", 4)
    imported("extract", "pixels", "--size", 4, "--name", "tiny", "-o", "out", "--background")
    imported("jobs", "wait")
    listing, ant = imported.table("jobs"), imported.embedding("ant")
    if released:
        make_released(imported.store)
    assert imported.table("jobs") == listing

    imported("compute", "ant", "--seed", 8)
    shutil.rmtree(imported.folder / "out")
    for job in (1, 2, 3):
        imported("jobs", "retry", job, cwd=tmp_path.parent)
    imported("jobs", "wait")

    assert states(imported) == ["done"] * 7
    assert commands(imported)[4:] == commands(imported)[:3]
    assert np.array_equal(imported.embedding("ant"), ant)
    assert model_states(imported, 4)["cod"] == "missing"
    assert np.load(imported.folder / "out/tiny.npy").shape == (harness.IMAGE_COUNT, 4 * 4 * 3)


KEPT_STORE = harness.SOURCE / "tests/stores/format-1"
KEPT_COMMANDS = ["compute " + " ".join(harness.QUICK_FIT), "analyze cka"]


def test_a_job_of_a_kept_store_is_retried(dimscope):
    dimscope.store.mkdir()
    shutil.copyfile(KEPT_STORE / "data.mdb", dimscope.store / "data.mdb")
    dimscope("jobs", "retry", 1)
    dimscope("jobs", "wait")
    assert commands(dimscope)[:2] == KEPT_COMMANDS
    assert set(model_states(dimscope, 4).values()) == {"ready"}


def test_the_jobs_of_a_kept_store_list_if_it_is_read_only(dimscope, monkeypatch):
    """Permissions do not bind root, who therefore becomes another user."""
    user = {"user": "nobody"} if os.geteuid() == 0 else {}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o755)
        monkeypatch.setattr(harness, "PROGRAM", shutil.copy(harness.PROGRAM, folder))
        (folder / "kept").mkdir()
        shutil.copyfile(KEPT_STORE / "data.mdb", folder / "kept/data.mdb")
        (folder / "kept/data.mdb").chmod(0o444)

        listing = dimscope("-s", "kept", "jobs", "--format", "json", cwd=folder, **user).stdout
        assert [job["command"] for job in json.loads(listing)] == KEPT_COMMANDS
        assert os.listdir(folder / "kept") == ["data.mdb"]
