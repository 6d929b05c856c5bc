"""./bootstrap extract, in a source tree that has nothing to build and nothing to install."""

import os
import shutil
import subprocess
import sys

import harness
import pytest

pytestmark = pytest.mark.skipif(harness.SANITIZED, reason="tests a script, which the plain run covers")


def write_program(path, body):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)


def test_a_rerun_keeps_a_working_environment_and_mends_a_broken_one(tmp_path):
    pytest.importorskip("ensurepip", reason="needs python3-venv")
    shutil.copy(harness.SOURCE / "bootstrap", tmp_path)
    (tmp_path / "share/extract").mkdir(parents=True)
    (tmp_path / "share/extract/requirements.txt").write_text("pip\n")
    write_program(tmp_path / "configure", "echo all: >Makefile")
    write_program(tmp_path / "bin/dpkg-query", "echo install ok installed")
    environment = tmp_path / "data/dimscope/python"
    variables = {
        "PATH": f"{tmp_path / 'bin'}:{os.environ['PATH']}",
        "XDG_DATA_HOME": str(tmp_path / "data"),
        "PIP_NO_INDEX": "1",
    }

    def bootstrap(python):
        write_program(tmp_path / "bin/python3", f'exec {python} "$@"')
        subprocess.run([tmp_path / "bootstrap", "extract"], env=variables, check=True)
        return (environment / "pyvenv.cfg").read_text(), (environment / "bin/python").resolve()

    first = bootstrap(sys.executable)
    # As after `conda activate` or `module load`.
    other = tmp_path / "other/python3"
    other.parent.mkdir()
    shutil.copy(sys.executable, other)
    assert bootstrap(other) == first

    (environment / "bin/python").unlink()
    (environment / "bin/python").symlink_to(tmp_path / "uninstalled")
    installed = next(environment.glob("lib/*/site-packages")) / "large.py"
    installed.touch()
    settings, interpreter = bootstrap(other)
    assert f"home = {other.parent}\n" in settings
    assert interpreter == other
    assert installed.exists()
