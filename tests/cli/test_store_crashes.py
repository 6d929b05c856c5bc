"""kill -9 at seeded moments. strace delivers it on entry to a chosen system call, so moments repeat."""

import collections
import random
import re
import shutil
import signal
import subprocess

import harness
import numpy as np
import pytest

MOMENTS = 8 if harness.SANITIZED else 50

pytestmark = pytest.mark.skipif(not shutil.which("strace"), reason="needs strace")


def traced(dimscope, words, *options):
    env = {**dimscope.env, "ASAN_OPTIONS": "detect_leaks=0"}
    command = ["strace", "-f", "-qq", "-o", dimscope.folder / "trace", *options, harness.PROGRAM, *words]
    return subprocess.run(
        list(map(str, command)), env=env, cwd=dimscope.folder, capture_output=True
    ).returncode


def calls_on_store(dimscope):
    """(name, how many-th) of each system call from when the traced run first touched the store."""
    counts, calls = collections.Counter(), []
    for line in (dimscope.folder / "trace").read_text(errors="replace").splitlines():
        if call := re.match(r"(\d+) +(\w+)\(", line):
            counts[call.groups()] += 1
            if calls or "study.dims/" in line:
                calls.append((call[2], counts[call.groups()]))
    return calls


def choose_moments(calls):
    """Mostly the calls that change files, where a crash is likeliest to do harm."""
    writing = [call for call in calls if re.match("p?write|f(data)?sync|ftruncate|rename|unlink", call[0])]
    chooser = random.Random(0)
    chosen = chooser.sample(writing, min(len(writing), MOMENTS * 4 // 5))
    return chosen + chooser.choices(calls, k=MOMENTS - len(chosen))


def state(dimscope):
    models = dimscope.table("list", "models")
    return {
        "fits": {row["model"]: (row["median_distance"], row["explained_variance"]) for row in models},
        "dims": dimscope.table("list", "dims"),
        "labels": dimscope.table("list", "labels", "--columns", "model,dim,label,note"),
    }


def bits(dimscope):
    return [dimscope.embedding(model).tobytes() for model in harness.MODELS]


def crash_everywhere(start, tmp_path, words, is_between=lambda now, old, new: now in (old, new), then=()):
    whole = start.copy_to(tmp_path / "whole")
    old = state(whole)
    assert traced(whole, words) == 0
    new, moments = state(whole), choose_moments(calls_on_store(whole))
    if then:
        whole(*then)
    final = state(whole), bits(whole)
    killed = 0
    for number, (name, nth) in enumerate(moments):
        dimscope = start.copy_to(tmp_path / str(number))
        status = traced(dimscope, words, "-e", f"trace={name}", "-e", f"inject={name}:signal=KILL:when={nth}")
        assert status in (0, -signal.SIGKILL)
        killed += status != 0
        dimscope("check")
        assert is_between(state(dimscope), old, new), (name, nth)
        dimscope(*words)
        if then:
            dimscope(*then)
        assert (state(dimscope), bits(dimscope)) == final, (name, nth)
        assert {path.name for path in dimscope.store.iterdir()} == {"data.mdb", "lock.mdb", "locks"}
        shutil.rmtree(dimscope.folder)
    # A job saves its progress by the clock, so a run may make fewer calls than the traced one did.
    assert killed >= MOMENTS // 2
    return old, new


def test_import(computed_once, inputs, tmp_path):
    (tmp_path / "more").mkdir()
    for seed, name in enumerate(["doe", "elk"]):
        np.save(tmp_path / "more" / f"{name}.npy", harness.make_features(10 + seed, columns=2000))
    words = ["import", "features", tmp_path / "more", "--rows", inputs / "rows.txt", "--replace"]
    old, new = crash_everywhere(computed_once, tmp_path, words, then=["compute", "doe", *harness.QUICK_FIT])
    assert set(new["fits"]) - set(old["fits"]) == {"doe", "elk"}


def test_compute(computed_once, tmp_path):
    def each_fit_is_whole(now, old, new):
        return all(fit in (old["fits"][name], new["fits"][name]) for name, fit in now["fits"].items())

    words = ["compute", "--alpha", "0.3,0.6", "--threads", 1]
    old, new = crash_everywhere(computed_once, tmp_path, words, each_fit_is_whole)
    assert old["fits"] != new["fits"]


def test_label(computed_once, tmp_path):
    old, new = crash_everywhere(computed_once, tmp_path, ["label", "ant:1", "visual", "--note", "round"])
    assert (len(old["labels"]), len(new["labels"])) == (0, 1)


def test_compact(computed, tmp_path):
    computed("label", "bee:0", "both")
    old, new = crash_everywhere(computed, tmp_path, ["compact"])
    assert old == new
