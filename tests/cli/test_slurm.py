"""compute --slurm, on a real one-node cluster."""

import os
import re
import shutil
import signal
import subprocess
import tempfile
import time
from pathlib import Path

import fitting
import harness
import numpy as np
import pytest
from released_jobs import make_released

HELD = ["--slurm", "--threads", 1, "--sbatch=--hold"]


@pytest.fixture(scope="module")
def cluster():
    if os.geteuid() != 0 or not shutil.which("slurmd", path="/usr/sbin"):
        pytest.skip("needs root, and Debian's slurmctld, slurmd and munge")
    # Not under pytest's folder: the path of a socket is limited to 108 bytes.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        script = harness.SOURCE / "tests/slurm.sh"
        subprocess.run([script, "start", folder], check=True)
        yield f"{folder}/slurm.conf"
        subprocess.run([script, "stop", folder], check=True)


@pytest.fixture
def study(imported_once, tmp_path, cluster):
    dimscope = imported_once.copy_to(tmp_path / "it's 100%a $(odd)")
    dimscope.env["SLURM_CONF"] = cluster
    yield dimscope
    dimscope("jobs", "cancel")


def slurm(dimscope, *words):
    return subprocess.run(words, env=dimscope.env, check=True, capture_output=True, text=True).stdout


def submit(dimscope, *words):
    """The number of tasks, and the array's id."""
    found = re.search(r"submitted (\d+) tasks? as Slurm job (\d+)", dimscope("compute", *words).stderr)
    return int(found[1]), found[2]


def states(dimscope):
    return [job["state"] for job in dimscope.table("jobs", "--sort", "id")]


def files(dimscope, pattern):
    return sorted((dimscope.store / "slurm").glob(pattern))


def assert_same(dimscope, local, models=harness.MODELS):
    assert dimscope.table("list", "models") == local.table("list", "models")
    assert dimscope.table("list", "dims") == local.table("list", "dims")
    for model in models:
        assert np.array_equal(dimscope.embedding(model), local.embedding(model))


def log_out(dimscope):
    """As systemd does where KillUserProcesses is set."""
    harness.wait_for(lambda: "Slurm job" in (dimscope.table("jobs")[0]["activity"] or ""), "the watcher")
    os.kill(harness.worker_of(dimscope), signal.SIGTERM)
    harness.wait_for(lambda: not harness.worker_of(dimscope), "the watcher's end")


def test_a_dry_run_prints_the_script_and_needs_no_slurm(imported):
    imported.env["PATH"] = "/nonexistent"
    options = ["--partition", "gpu", "--account", "lab", "--sbatch=--qos=long", "--threads", 3]
    script = imported("compute", *harness.QUICK_FIT, "--slurm", "--dry-run", *options).stdout
    for line in ("--array=0-2", "--partition=gpu", "--account=lab", "--qos=long", "--cpus-per-task=3"):
        assert f"#SBATCH {line}\n" in script
    assert re.search(r"--time=\d+\n#SBATCH --mem=\d+M\n", script)
    subprocess.run(["sh", "-n"], input=script, text=True, check=True)
    elsewhere = imported("compute", *harness.QUICK_FIT, "--slurm", "--dry-run", "--work-dir", "nodes").stdout
    assert f"folder={imported.folder}/nodes/dimscope-" in elsewhere
    assert not (imported.store / "slurm").exists() and not (imported.folder / "nodes").exists()
    assert "one line" in imported.fails("compute", "--slurm", "--sbatch=-p a\nid", status=2)
    assert "cannot run sbatch" in imported.fails("compute", *harness.QUICK_FIT, "--slurm")


def test_the_result_has_the_bits_of_a_local_run(study, computed_once, tmp_path):
    assert submit(study, *harness.QUICK_FIT, "--slurm", "--work-dir", tmp_path / "scratch")[0] == 3
    study("jobs", "wait")
    assert_same(study, computed_once)
    assert (study.store / "slurm").resolve().parent == tmp_path / "scratch"
    assert files(study, "*") == []
    assert "up to date" in study("compute", "--slurm").stderr


@pytest.mark.skipif(harness.SANITIZED, reason="too slow with sanitizers")
def test_a_set_that_is_fitted_from_landmarks_has_them_too(tmp_path, cluster):
    study = fitting.store_with(tmp_path, harness.make_features(0, rows=6200))
    study.env["SLURM_CONF"] = cluster
    local = study.copy_to(tmp_path / "local")
    options = ["--rank", 4, "--seeds", 2, "--threads", 1]

    local("compute", *options)
    submit(study, *options, "--slurm")
    study("jobs", "wait")
    assert_same(study, local, ["m"])
    assert study.table("list", "bandwidths", "m") == local.table("list", "bandwidths", "m")


def test_matrices_are_fitted_as_they_are_locally(study, tmp_path):
    similarities = np.corrcoef(harness.make_features(9))
    np.save(study.folder / "far.npy", 1 - similarities)
    similarities[0, 1] = similarities[1, 0] = np.nan
    np.save(study.folder / "near.npy", similarities)
    study("import", "similarity", "far.npy", "--distances")
    study("import", "similarity", "near.npy")
    local = study.copy_to(tmp_path / "local")

    local("compute", "far", "near", *harness.QUICK_FIT)
    submit(study, "far", "near", *harness.QUICK_FIT, "--slurm")
    study("jobs", "wait")
    assert_same(study, local, ["far", "near"])


def test_the_settings_of_the_submitting_host_do_no_harm(study, computed_once):
    study.env |= {"SQUEUE_NAMES": "other", "SCANCEL_NAME": "other", "OPENBLAS_CORETYPE": "Nehalem"}
    plain = {"SLURM_CONF": study.env["SLURM_CONF"], "PATH": study.env["PATH"]}
    _, array = submit(study, "ant", *harness.QUICK_FIT, *HELD)
    harness.wait_for(lambda: "1 waiting" in (study.table("jobs")[0]["activity"] or ""), "the watcher")
    study("jobs", "cancel")
    assert subprocess.check_output(["squeue", "--noheader", "--jobs", array], env=plain) == b""

    submit(study, "ant", *harness.QUICK_FIT, "--slurm", "--threads", 1, "--sbatch=--mem-per-cpu=400M")
    study("jobs", "wait")
    assert np.array_equal(study.embedding("ant"), computed_once.embedding("ant"))
    assert not re.search("fit made .* Nehalem", study("info", "ant").stdout)


def test_a_refused_submission_changes_nothing(study):
    study.env["SBATCH_PARTITION"] = subprocess.check_output(
        ["sinfo", "-ho", "%R"], env=study.env, text=True
    ).strip()
    assert "nvalid partition" in study.fails("compute", *harness.QUICK_FIT, "--slurm", "--partition", "none")
    assert (states(study), files(study, "*")) == ([], [])


def test_a_waiting_array_holds_up_no_local_job_and_can_be_cancelled(study):
    _, array = submit(study, *harness.QUICK_FIT, *HELD)
    assert {row["state"] for row in study.table("list", "models", "--rank", 4)} == {"running"}
    assert "under way already" in study("compute", *harness.QUICK_FIT, "--slurm").stderr
    study("compute", "--rank", 3, "--alpha", 0.5)
    study("jobs", "cancel", 1)
    assert states(study) == ["cancelled", "done"]
    assert slurm(study, "squeue", "--noheader", "--jobs", array) == ""
    assert files(study, "*") == []


def test_a_logout_and_a_damaged_result_lose_nothing(study, computed_once):
    _, array = submit(study, *harness.QUICK_FIT, *HELD)
    log_out(study)
    slurm(study, "scontrol", "release", array)
    harness.wait_for(lambda: len(files(study, "*.result")) == 3, "the results")
    victim = files(study, "*.result")[0]
    victim.write_bytes(victim.read_bytes()[:-20] + bytes(20))
    assert "its result was damaged" in study.fails("jobs", "wait")
    assert sorted(row["state"] for row in study.table("list", "models")) == ["missing", "ready", "ready"]
    assert submit(study, *harness.QUICK_FIT, "--slurm")[0] == 1
    study("jobs", "wait")
    assert_same(study, computed_once)


def test_a_waiting_watcher_leaves_the_store_alone_even_for_a_job_of_the_release(study, computed_once):
    _, array = submit(study, *harness.QUICK_FIT, *HELD)
    log_out(study)
    make_released(study.store)

    study("jobs", "resume")
    maps = Path(f"/proc/{harness.worker_of(study)}/maps")
    harness.wait_for(lambda: study("compact", status=None).returncode == 0, "the store to be free")
    harness.wait_for(lambda: "data.mdb" not in maps.read_text(), "the watcher to let go")
    assert states(study) == ["running"]

    slurm(study, "scontrol", "release", array)
    study("jobs", "wait")
    assert_same(study, computed_once)
    assert "up to date" in study("compute", "--permutations", 100).stderr


def test_a_result_does_not_replace_a_later_fit(study):
    _, array = submit(study, "ant", *harness.QUICK_FIT, *HELD)
    study("compute", "ant", "--rank", 4, "--alpha", 0.9)
    slurm(study, "scontrol", "release", array)
    study("jobs", "wait")
    assert study.table("list", "models")[0]["alpha"] == 0.9
    assert "has changed since" in study("jobs", "log", 1).stdout


@pytest.mark.skipif(harness.SANITIZED, reason="slow; the local test of resuming covers its steps")
def test_a_requeued_task_and_a_killed_one_resume(study, tmp_path):
    words = ["ant", *harness.SLOW_FIT]
    local = study.copy_to(tmp_path / "local")
    local("compute", *words)

    _, array = submit(study, *words, "--slurm", "--threads", 1)
    harness.wait_for(lambda: files(study, "*.checkpoint"), "a checkpoint")
    slurm(study, "scontrol", "requeue", f"{array}_0")
    harness.wait_for(lambda: "PENDING" in slurm(study, "squeue", "-h", "-o%T", "-j", array), "the requeue")
    assert states(study) == ["running"]
    # Slurm refuses to launch a task in the same second as it revoked the last launch.
    time.sleep(2)
    slurm(study, "scontrol", "update", f"jobid={array}_0", "starttime=now")
    harness.wait_for(lambda: any("resuming" in log.read_text() for log in files(study, "*.log")), "the rerun")
    slurm(study, "scancel", "--full", "--signal=KILL", array)
    assert "without a result for ant" in study.fails("jobs", "wait")

    study("jobs", "retry")
    study("jobs", "wait")
    assert_same(study, local, ["ant"])
