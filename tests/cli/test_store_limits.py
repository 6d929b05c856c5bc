"""Stores on full disks, under limits, of other users and on network file systems."""

import contextlib
import os
import resource
import shutil
import subprocess
import tempfile
from pathlib import Path

import exported
import harness
import numpy as np
import pytest
from mounts import mounted

NOBODY = {"user": 65534, "group": 65534, "extra_groups": []}


def limit(which, value):
    return {"preexec_fn": lambda: resource.setrlimit(which, (value, value))}


@pytest.fixture
def wide(tmp_path):
    """Features of 7 MB."""
    np.save(tmp_path / "wide.npy", harness.make_features(9, columns=20000))
    return tmp_path / "wide.npy"


@pytest.fixture
def mount(tmp_path):
    """Runs a mount command on a new folder, or skips where that is not allowed."""
    with contextlib.ExitStack() as stack:
        yield lambda *command: stack.enter_context(mounted(tmp_path / "mounted", *command))


def test_a_file_size_limit(computed, wide):
    before = computed.table("list", "dims"), computed.table("list", "models")
    assert "ulimit -f" in computed.fails("import", "features", wide, **limit(resource.RLIMIT_FSIZE, 3 << 20))
    assert "ulimit -f" in computed.fails("compact", **limit(resource.RLIMIT_FSIZE, 1 << 15))
    computed("check")
    assert (computed.table("list", "dims"), computed.table("list", "models")) == before
    computed("import", "features", wide)


def test_a_full_disk(computed_once, mount, wide):
    disk = mount("mount", "-t", "tmpfs", "-o", "size=5M", "tmpfs")
    dimscope = computed_once.copy_to(disk)
    before = dimscope.table("list", "models")
    message = dimscope.fails("import", "features", wide)
    assert "space" in message and "quota" in message
    subprocess.run(["dd", "if=/dev/zero", f"of={disk}/filler"], capture_output=True)
    assert "space" in dimscope.fails("compact")
    dimscope.fails("export", "grid", "ant:0", "-o", disk / "grid.png")
    assert not (disk / "grid.png").exists()
    dimscope("check")
    assert dimscope.table("list", "models") == before
    (disk / "filler").unlink()
    subprocess.run(["mount", "-o", "remount,size=50M", disk], check=True)
    dimscope("import", "features", wide)


def assert_only_readable(dimscope, expected, **user):
    assert dimscope("list", "dims", **user).stdout == expected
    assert "read-only" in dimscope("info", **user).stdout
    dimscope("check", **user)
    for words in (["compute", "--stage", "match"], ["label", "ant:0", "both"], ["compact"]):
        assert "read-only" in dimscope.fails(*words, **user)
    assert_gives_analyses(dimscope, **user)


def assert_gives_analyses(dimscope, **user):
    """Though it holds none, and can keep none."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o777)
        printed = dimscope("analyze", "cka", "--format", "csv", **user).stdout.splitlines()[1:]
        dimscope("export", "table", "cka", "-o", folder / "cka.csv", **user)
        dimscope("export", "figure", "atlas", "--chart", "concepts", "-o", folder / "atlas.svg", **user)
        dimscope("export", "report", folder, **user)
        for path in ["cka.csv", "tables/cka-models.csv"]:
            rows = exported.read_csv(folder / path)
            assert [row["cka"] for row in rows] == [line.split(",")[1] for line in printed]
        assert exported.elements(folder / "atlas.svg", "image")
        assert "cka" not in (folder / "index.html").read_text().split("not in this report")[1]


def test_a_read_only_file_system(computed_once, mount):
    disk = mount("mount", "-t", "tmpfs", "tmpfs")
    dimscope = computed_once.copy_to(disk)
    subprocess.run(["mount", "-o", "remount,ro", disk], check=True)
    assert_only_readable(dimscope, computed_once("list", "dims").stdout)


@pytest.mark.skipif(os.geteuid() == 0, reason="permissions do not bind root")
def test_a_write_protected_store(computed, computed_once):
    for path in computed.store.iterdir():
        path.chmod(0o444)
    assert_only_readable(computed, computed_once("list", "dims").stdout)


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root, to become another user")
def test_another_users_store(computed_once, monkeypatch):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        dimscope = computed_once.copy_to(folder)
        for name in ("dimscope", "dimscope-worker", "config.status"):
            shutil.copy(harness.BUILD / name, folder)
        shutil.copytree(harness.BUILD / "share/report", Path(folder) / "share/report")
        expected = dimscope("list", "dims").stdout
        monkeypatch.setattr(harness, "PROGRAM", Path(folder) / "dimscope")
        assert_only_readable(dimscope, expected, **NOBODY)


@pytest.mark.skipif(harness.SANITIZED, reason="ASan needs terabytes of address space")
def test_a_limit_on_address_space(dimscope, inputs, computed_once):
    tight = limit(resource.RLIMIT_AS, 2000000 << 10)
    dimscope("import", "images", inputs / "images", **tight)
    dimscope("import", "features", inputs / "features", "--rows", inputs / "rows.txt", **tight)
    dimscope("compute", *harness.QUICK_FIT, **tight)
    assert dimscope("list", "dims", **tight).stdout == computed_once("list", "dims").stdout


@pytest.mark.skipif(harness.SANITIZED, reason="ASan needs terabytes of address space")
def test_too_little_address_space_for_openblas_is_no_hang(computed):
    tight = limit(resource.RLIMIT_AS, 200 << 20)
    for words in (["compute", "--alpha", 0.7], ["compute", "--memory", "50M"], ["analyze", "cka"]):
        assert "ulimit -v" in computed.fails(*words, **tight)


def test_a_network_file_system_gets_a_warning(computed, mount):
    """sshfs and its kin are FUSE file systems, as this one is."""
    folder = mount("bindfs", computed.store)
    result = computed("-s", folder, "list", "dims")
    assert "network file system" in result.stderr
    assert result.stdout == computed("list", "dims").stdout
