"""Runs the built program as a user would, and makes small inputs for it."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import time
from pathlib import Path

import lmdb
import numpy as np
from PIL import Image

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("DIMSCOPE_BUILD", SOURCE / "build")).resolve()
PROGRAM = BUILD / "dimscope"
SHARED = SOURCE.parent / "shared"
SANITIZED = "SANITIZE = -fsanitize" in (BUILD / "Makefile").read_text()

CATEGORIES = ["apple", "boat", "cat", "drum", "egg", "fern"]
PER_CATEGORY = 15
IMAGE_COUNT = len(CATEGORIES) * PER_CATEGORY
MODELS = ["ant", "bee", "cod"]
QUICK_FIT = ["--rank", "4", "--alpha", "0.4,0.5", "--seeds", "3", "--permutations", "100"]
# Some seconds, over many bandwidths: long enough to be stopped after a checkpoint.
SLOW_FIT = ["--solver", "bsum", "--rank", "6", "--alpha", "0.5,0.6,0.7,0.8,0.9,1"]


class Dimscope:
    """The program with a store, a working folder and a home of its own."""

    def __init__(self, folder):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.store = self.folder / "study.dims"
        self.env = {
            **os.environ,
            "DIMSCOPE_STORE": str(self.store),
            "XDG_CACHE_HOME": str(self.folder / "cache"),
            "XDG_CONFIG_HOME": str(self.folder / "config"),
            "XDG_STATE_HOME": str(self.folder / "state"),
            "LC_ALL": "C.UTF-8",
            # A sanitizer's finding must not pass for an expected failure.
            "ASAN_OPTIONS": "exitcode=99",
            "UBSAN_OPTIONS": "exitcode=99:print_stacktrace=1",
        }

    def start(self, *words, **options):
        defaults = {"env": self.env, "cwd": self.folder, "text": True, "stdin": subprocess.DEVNULL}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen([PROGRAM, *map(str, words)], **{**defaults, **pipes, **options})

    def __call__(self, *words, status=0, **options):
        """Runs a command to its end, and checks its exit status unless that is None."""
        with self.start(*words, **options) as process:
            try:
                out, err = process.communicate(timeout=900)
            finally:
                process.kill()
        assert status in (None, process.returncode), f"{words} exited {process.returncode}:\n{err}"
        return subprocess.CompletedProcess(words, process.returncode, out, err)

    def fails(self, *words, status=1, **options):
        """The message of a command that must fail."""
        return self(*words, status=status, **options).stderr

    def table(self, *words):
        return json.loads(self(*words, "--format", "json").stdout)

    def embedding(self, model, *words):
        path = self.folder / f"{model}.exported.npy"
        self("export", "embedding", model, "-o", path, *words)
        return np.load(path)

    def copy_to(self, folder):
        copy = Dimscope(folder)
        shutil.copytree(self.store, copy.store)
        return copy


def use_fake_python(dimscope):
    """Has `extract` run fake_python.py."""
    python = dimscope.folder / "python"
    words = [sys.executable, str(Path(__file__).with_name("fake_python.py"))]
    python.write_text(f'#!/bin/sh\nexec {shlex.join(words)} "$@"\n')
    python.chmod(0o755)
    dimscope.env["DIMSCOPE_PYTHON"] = str(python)


def wait_for(condition, what="the condition", seconds=120):
    """Polls until condition() is true, and returns its value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.02)
    return value


def worker_of(dimscope):
    """The process id of a background job on that store, or None."""
    for process in Path("/proc").glob("[0-9]*"):
        try:
            words = (process / "cmdline").read_bytes().split(b"\0")
        except OSError:
            continue
        if words[0].endswith(b"dimscope-worker") and bytes(dimscope.store) in words:
            return int(process.name)
    return None


def has_entry(store, tag):
    """Whether a store holds a record of that type just now."""
    with lmdb.open(str(store), readonly=True) as environment, environment.begin() as txn:
        cursor = txn.cursor()
        return cursor.set_range(tag) and cursor.key().startswith(tag)


def make_features(seed, rows=IMAGE_COUNT, columns=12, groups=6):
    """Noisy clusters of consecutive rows, so that models of any seed have them in common."""
    random = np.random.default_rng(seed)
    centres = 2 * random.normal(size=(groups, columns))
    return (centres[np.arange(rows) * groups // rows] + random.normal(size=(rows, columns))).astype("f4")


def make_inputs(folder):
    """Writes images/CATEGORY/*.png, features/MODEL.npy and rows.txt."""
    random = np.random.default_rng(0)
    rows = []
    for category in CATEGORIES:
        (folder / "images" / category).mkdir(parents=True)
        colour = random.integers(30, 200, size=3)
        for number in range(PER_CATEGORY):
            rows.append(f"{category}/{category}_{number:02}.png")
            pixels = colour + random.integers(0, 50, size=(24, 32, 3))
            Image.fromarray(pixels.astype("u1")).save(folder / "images" / rows[-1])
    (folder / "rows.txt").write_text("".join(f"{row}\n" for row in rows))
    (folder / "features").mkdir()
    for seed, model in enumerate(MODELS):
        np.save(folder / "features" / f"{model}.npy", make_features(seed))
    return folder
