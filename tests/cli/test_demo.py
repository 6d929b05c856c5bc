import csv
import zipfile
from collections import Counter

import harness
import numpy as np
import pytest
from PIL import Image

DEMO = harness.SOURCE / "share/demo"


def read_column(name, column):
    with open(DEMO / name, encoding="utf-8") as table:
        return [row[column] for row in csv.DictReader(table)]


def test_the_data_is_small_and_consistent():
    assert sum(path.stat().st_size for path in DEMO.rglob("*")) <= 25_000_000
    paths = read_column("images.csv", "path")
    assert sorted(paths) == sorted(zipfile.ZipFile(DEMO / "images.zip").namelist())
    assert sorted(paths) == sorted((DEMO / "features/file_names.txt").read_text().split())
    assert Counter(read_column("images.csv", "category")) == dict.fromkeys(
        read_column("objects.csv", "object"), 12
    )
    models = sorted(path.stem for path in DEMO.glob("features/*.npz"))
    assert (
        models == sorted(read_column("models.csv", "model")) == sorted(read_column("extracted.csv", "model"))
    )


def test_the_shipped_features_are_of_the_shipped_pictures(dimscope):
    dimscope("extract", "pixels", "--images", DEMO / "images.zip", "-o", "out")
    assert (dimscope.folder / "out/file_names.txt").read_text() == (
        DEMO / "features/file_names.txt"
    ).read_text()
    shipped = np.load(DEMO / "features/pixels.npz")["features"].astype(int)
    assert np.abs(np.load(dimscope.folder / "out/pixels.npy") - shipped).max() <= 2


@pytest.mark.skipif(harness.SANITIZED, reason="too slow with sanitizers; smaller studies cover its steps")
def test_the_demo_builds_once_in_the_cache(dimscope):
    first = dimscope("demo")
    folder = dimscope.folder / "cache/dimscope/demo"
    assert not dimscope.store.exists()
    assert str(folder / "grid.png") in first.stderr + first.stdout
    assert min(Image.open(folder / "grid.png").size) > 500

    models = dimscope.table("-s", folder / "study.dims", "list", "models", "--sort", "universality")
    assert len(models) == 12 and all(
        row["state"] == "ready" and row["model"] in first.stdout for row in models
    )
    score = {row["model"]: row["universality"] for row in models}
    assert max(score["pixels"], score["resnet18.untrained"]) < min(score["resnet50"], score["vit_base"])

    second = dimscope("demo", "--no-explore")
    assert "building" not in second.stderr and second.stdout == first.stdout
    assert len(dimscope.table("-s", folder / "study.dims", "jobs")) == 1
