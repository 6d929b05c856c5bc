"""One host at a time. Two bindfs mounts of a folder stand for two hosts: neither sees the other's locks."""

import concurrent.futures
import contextlib
import fcntl
import os
import re
import shutil
import signal
import socket
import subprocess
from pathlib import Path

import harness
import numpy as np
import pytest
from mounts import mounted


@pytest.fixture
def two_mounts(imported):
    with (
        mounted(imported.folder / "first", "bindfs", imported.store) as first,
        mounted(imported.folder / "second", "bindfs", imported.store) as second,
    ):
        yield first, second


@contextlib.contextmanager
def holding(dimscope, store):
    """A command that has the store open, and waits for room in its pipe. It is killed at the end."""
    read_end, write_end = os.pipe()
    os.write(write_end, bytes(fcntl.fcntl(write_end, fcntl.F_GETPIPE_SZ)))
    with dimscope.start("-s", store, "list", "images", stdout=write_end) as process:
        try:
            harness.wait_for((dimscope.store / ".host").exists, "the claim")
            yield process
        finally:
            process.kill()
            os.close(read_end)
            os.close(write_end)


def leave_a_claim(dimscope, host=None, boot=None):
    """That of a killed process, as if it had run on that host or in that boot."""
    with holding(dimscope, dimscope.store):
        pass
    (claim,) = (dimscope.store / ".host").iterdir()
    own_host, own_boot, rest = claim.name.split("@", 2)
    return claim.rename(claim.with_name(f"{host or own_host}@{boot or own_boot}@{rest}"))


def test_imports_through_two_mounts_lose_nothing(imported, two_mounts):
    def import_twenty(side):
        done = set()
        for number in range(20):
            name = f"m{side}_{number}"
            np.save(
                imported.folder / f"{name}.npy", harness.make_features(100 + 20 * side + number, columns=300)
            )
            result = imported("-s", two_mounts[side], "import", "features", f"{name}.npy", status=None)
            if result.returncode == 0:
                done.add(name)
            else:
                assert f"in use on {socket.gethostname()}" in result.stderr
        return done

    with concurrent.futures.ThreadPoolExecutor(2) as pool:
        first, second = pool.map(import_twenty, range(2))
    assert len(first | second) >= 20
    assert {row["model"] for row in imported.table("list", "models")} == {*harness.MODELS, *first, *second}
    imported("check")


def test_another_mount_is_refused_until_its_holder_is_dead(imported, two_mounts):
    first, second = two_mounts
    with holding(imported, first):
        imported("-s", first, "rename", "ant", "asp")
        message = imported.fails("-s", second, "rename", "bee", "bug")
        assert f"in use on {socket.gethostname()} through another mount ({first})" in message
    imported("-s", second, "rename", "bee", "bug")
    assert [row["model"] for row in imported.table("list", "models")] == ["asp", "bug", "cod"]


def test_the_claim_of_a_dead_host_is_cleared_as_the_refusal_says(imported):
    leave_a_claim(imported, host="login2")
    message = imported.fails("list", "models")
    assert "in use on login2" in message

    subprocess.run(re.search("`(rm .*)`", message)[1], shell=True, check=True)
    imported("rename", "ant", "asp")


def test_the_claim_of_a_killed_process_clears_itself(imported):
    leave_a_claim(imported)
    imported("rename", "ant", "asp")
    assert {path.name for path in imported.store.iterdir()} == {"data.mdb", "lock.mdb", "locks"}


def test_a_claim_from_before_a_restart_clears_itself_but_not_a_namesakes(imported):
    claim = leave_a_claim(imported, boot="1")
    assert "in use" in imported.fails("list", "models")
    os.utime(claim, (0, 0))
    imported("list", "models")


@pytest.mark.parametrize("copy", ["cp -r", "cp -a"])
def test_a_copy_is_not_locked_out(imported, copy):
    claim = leave_a_claim(imported, host="login2")
    subprocess.run([*copy.split(), imported.store, imported.folder / "copy.dims"], check=True)
    imported("-s", "copy.dims", "rename", "ant", "asp")
    assert claim.exists()


def test_a_copy_of_an_open_store_is_not_locked_out(imported):
    with holding(imported, imported.store):
        shutil.copytree(imported.store, imported.folder / "copy.dims")
        imported("-s", "copy.dims", "compact")


def test_a_read_only_store_is_not_locked_out(imported):
    leave_a_claim(imported, host="login2")
    with mounted(imported.folder / "view", "mount", "--bind", "-o", "ro", imported.store) as view:
        assert "ant" in imported("-s", view, "list", "models").stdout


@pytest.mark.parametrize("number", [signal.SIGPIPE, signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_reader_that_a_signal_ends_leaves_no_claim(imported, number):
    with holding(imported, imported.store) as reader:
        harness.wait_for(lambda: "pipe_write" in Path(f"/proc/{reader.pid}/wchan").read_text())
        reader.send_signal(number)
        assert reader.wait() == -number
    assert not (imported.store / ".host").exists()
