"""File systems that last as long as a test."""

import contextlib
import shutil
import subprocess

import pytest


@contextlib.contextmanager
def mounted(folder, *command):
    """Runs a mount command on a new folder, or skips where that is not allowed."""
    folder.mkdir()
    if not shutil.which(command[0]) or subprocess.run([*command, folder], capture_output=True).returncode:
        pytest.skip(f"needs {command[0]} and the right to mount")
    try:
        yield folder
    finally:
        subprocess.run(["umount", folder], check=True)
