import csv
import shutil
import zipfile
from collections import Counter

import harness
import numpy as np
import pytest
from PIL import Image

DEMO = harness.SOURCE / "share/demo"
ARTISTS = ["emojione", "noto", "openmoji", "twemoji"]


def read_column(name, column):
    with open(DEMO / name, encoding="utf-8") as table:
        return [row[column] for row in csv.DictReader(table)]


def test_the_data_is_small_and_consistent():
    assert sum(path.stat().st_size for path in DEMO.rglob("*")) <= 45_000_000
    paths = read_column("images.csv", "filename")
    assert sorted(paths) == sorted(zipfile.ZipFile(DEMO / "images.zip").namelist())
    for folder in ("features", "text", "described"):
        assert sorted(paths) == sorted((DEMO / folder / "file_names.txt").read_text().split())

    drawn = Counter(
        zip(read_column("images.csv", "category"), read_column("images.csv", "artist"), strict=True)
    )
    assert drawn == {(name, artist): 1 for name, _ in drawn for artist in ARTISTS}

    models = []
    for folder in ("features", "text"):
        shipped = [path.stem for path in DEMO.glob(f"{folder}/*.npz")]
        assert sorted(shipped) == sorted(read_column(f"{folder}/metadata.csv", "model"))
        models += shipped
    assert sorted(models) == sorted(read_column("models.csv", "model"))


def test_the_shipped_features_are_of_the_shipped_pictures(dimscope):
    names = (DEMO / "features/file_names.txt").read_text().split()
    zipfile.ZipFile(DEMO / "images.zip").extractall(dimscope.folder / "some", names[::9])
    dimscope("extract", "pixels", "--images", "some", "-o", "out")

    rows = [names.index(name) for name in (dimscope.folder / "out/file_names.txt").read_text().split()]
    shipped = np.load(DEMO / "features/pixels.npz")["features"][rows].astype(int)
    assert np.abs(np.load(dimscope.folder / "out/pixels.npy") - shipped).max() <= 2


def abridged_program(folder):
    """A copy of the program whose demo has the shipped files, but lists every sixth concept only."""
    data = folder / "share/demo"
    data.mkdir(parents=True)
    for name in ("dimscope", "dimscope-worker", "config.status"):
        shutil.copy(harness.BUILD / name, folder)
    for path in DEMO.iterdir():
        if path.name != "images.csv":
            (data / path.name).symlink_to(path)

    header, *rows = (DEMO / "images.csv").read_text(encoding="utf-8").splitlines(keepends=True)
    kept = [row for number, row in enumerate(rows) if number // len(ARTISTS) % 6 == 0]
    (data / "images.csv").write_text(header + "".join(kept), encoding="utf-8")
    return folder / "dimscope"


@pytest.mark.skipif(harness.SANITIZED, reason="too slow with sanitizers; smaller studies cover its steps")
def test_the_demo_builds_once_in_the_cache(dimscope, explore):
    program = abridged_program(dimscope.folder / "abridged")
    dimscope.env["DIMSCOPE_PYTHON"] = "/nonexistent"

    folder = dimscope.folder / "cache/dimscope/demo"
    folder.mkdir(parents=True)
    (folder / "built").touch()
    (dimscope.folder / "earlier.csv").write_text("filename\na.jpg\nb.jpg\n")
    dimscope("-s", folder / "study.dims", "import", "images", "earlier.csv")

    first = dimscope("demo", executable=program)
    assert not dimscope.store.exists()
    assert "duplicate" not in first.stderr
    assert len(dimscope.table("-s", folder / "earlier.dims", "list", "images")) == 2
    assert str(folder / "grid.png") in first.stderr + first.stdout
    assert min(Image.open(folder / "grid.png").size) > 500

    second = dimscope("demo", "--no-explore", executable=program)
    assert "building" not in second.stderr and second.stdout == first.stdout

    dimscope.env["DIMSCOPE_STORE"] = str(folder / "study.dims")
    assert [job["command"].split()[0] for job in dimscope.table("jobs")] == ["describe", "compute"]
    models = dimscope.table("list", "models")
    assert len(models) == 11
    assert all(row["state"] == "ready" and row["model"] in first.stdout for row in models)
    assert [row["model"] for row in models if not row["reference"]] == ["minilm"]
    score = {row["model"]: row["universality"] for row in models}
    assert max(score["pixels"], score["resnet18.untrained"]) < min(score["resnet18"], score["dinov2_small"])

    assert dimscope.table("find", "animal")[0]["strength"] > 0.5
    dimscope("export", "grid", "resnet18:0", "--heat", "--top", 4, "-o", "heat.png")

    tmux = explore(dimscope, "explore", "--welcome")
    tmux.shows("Each row below is a dimension", "H heat (resnet18)", "n = 200")
