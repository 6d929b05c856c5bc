"""Every released format must open, whole, in every later release.

tests/stores/format-N holds a store and what the release that wrote it printed. Never remake one that has
been released. This makes, or remakes, the sample of the present format:

    DIMSCOPE_BUILD=build python3 tests/cli/test_store_formats.py
"""

import json
import re
import shutil
import tempfile

import harness
import lmdb
import numpy as np
import pytest
from mounts import mounted

STORES = harness.SOURCE / "tests/stores"
# Not `state`: a later method may rightly make results stale.
QUESTIONS = [
    "list images --columns row,filename,category",
    "list models --columns model,rank,universality,alpha,sigma,median_distance,stability,legs",
    "list dims --columns model,dim,universality,null_threshold,eta2,delta_r2,ceiling,top_categories,label",
    "list top bee:1 --columns row,loading",
    "list matches ant:0 --columns model,dim,cos2",
    "list bandwidths cod --columns alpha,harmonic",
    "list labels --columns model,dim,label,note,rater",
    "jobs --columns id,state,command",
]


def current_format(dimscope):
    return re.search(r"store format (\d+)", dimscope("--version").stdout)[1]


def test_the_current_format_is_kept(dimscope):
    assert (STORES / f"format-{current_format(dimscope)}").is_dir()


@pytest.mark.parametrize("kept", sorted(STORES.glob("format-*")), ids=lambda path: path.name)
def test_a_kept_store_opens_whole(dimscope, kept):
    dimscope.store.mkdir()
    shutil.copyfile(kept / "data.mdb", dimscope.store / "data.mdb")
    dimscope("check")
    for question, answer in json.loads((kept / "answers.json").read_text()).items():
        assert dimscope(*question.split(), "--format", "csv").stdout.splitlines() == answer
    dimscope("export", "grid", "ant:0", "-o", "grid.png")
    dimscope("compute", "--stage", "kernel")
    assert [row["state"] for row in dimscope.table("list", "models")] == ["ready"] * 3
    for analysis in ("cka", "triplets", "encoding"):
        assert len(dimscope.table("analyze", analysis)) == 3
    assert "kept" in dimscope("list", "labels").stdout


def stamp_of(dimscope):
    with lmdb.open(str(dimscope.store), readonly=True) as environment, environment.begin() as txn:
        return txn.get(b"format").decode()


@pytest.fixture
def first_format(dimscope):
    dimscope.store.mkdir()
    shutil.copyfile(STORES / "format-1/data.mdb", dimscope.store / "data.mdb")
    return dimscope


def assert_gives_the_first_answers(dimscope, *words):
    for question, answer in json.loads((STORES / "format-1/answers.json").read_text()).items():
        assert dimscope(*words, *question.split(), "--format", "csv").stdout.splitlines() == answer
    dimscope(*words, "check")


def test_an_older_store_is_stamped_by_its_first_write_and_not_before(first_format):
    assert_gives_the_first_answers(first_format)
    assert (first_format.store / "data.mdb").read_bytes() == (STORES / "format-1/data.mdb").read_bytes()

    first_format.fails("rename", "ant", "bee")
    assert stamp_of(first_format) == "dimscope 1"

    first_format("rename", "ant", "asp")
    assert stamp_of(first_format) == "dimscope 2"
    first_format("rename", "asp", "ant")
    assert_gives_the_first_answers(first_format)


def test_an_older_store_opens_read_only(first_format):
    with mounted(first_format.folder / "view", "mount", "--bind", "-o", "ro", first_format.store) as view:
        assert_gives_the_first_answers(first_format, "-s", view)


def keep_a_store(dimscope):
    folder, random = harness.make_inputs(dimscope.folder), np.random.default_rng(0)
    (folder / "models.csv").write_text("model,legs\nant,6\nbee,6\ncod,0\n")
    np.savetxt(folder / "trials.txt", [random.choice(6, 3, replace=False) for _ in range(50)], fmt="%d")
    np.save(folder / "v1.npy", harness.make_features(3))
    for line in (
        "import images images",
        "import features features --rows rows.txt",
        "import metadata models.csv",
        "import triplets trials.txt",
        "import neural v1.npy",
        "compute " + " ".join(harness.QUICK_FIT),
        "analyze cka",
        "label ant:1 visual --note kept --rater tester",
        "compact",
    ):
        dimscope(*line.split())
    kept = STORES / f"format-{current_format(dimscope)}"
    kept.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(dimscope.store / "data.mdb", kept / "data.mdb")
    answers = {line: dimscope(*line.split(), "--format", "csv").stdout.splitlines() for line in QUESTIONS}
    (kept / "answers.json").write_text(json.dumps(answers, indent=0) + "\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        keep_a_store(harness.Dimscope(scratch))
