"""`extract` with `pixels`, and with a stand-in for Python. test_networks.py runs real networks."""

import csv
import shlex
import shutil
import signal
import sys
from pathlib import Path

import harness
import numpy as np
import pytest
from PIL import Image


@pytest.fixture
def study(dimscope, inputs):
    """A store with a copy of the pictures, and fake_python.py as its Python."""
    shutil.copytree(inputs / "images", dimscope.folder / "images")
    dimscope("import", "images", "images")
    python = dimscope.folder / "python"
    words = [sys.executable, str(Path(__file__).with_name("fake_python.py"))]
    python.write_text(f'#!/bin/sh\nexec {shlex.join(words)} "$@"\n')
    python.chmod(0o755)
    dimscope.env["DIMSCOPE_PYTHON"] = str(python)
    return dimscope


def models(study):
    return {row["model"]: row for row in study.table("list", "models")}


def started(study):
    path = study.folder / "started.txt"
    return [line.split() for line in path.read_text().splitlines()] if path.exists() else []


def listed_pictures(study, folder="out"):
    names = (study.folder / folder / "file_names.txt").read_text().splitlines()
    return [Image.open(study.folder / "images" / name) for name in names]


def test_pixels_agree_with_pillow(study):
    study.env["DIMSCOPE_PYTHON"] = "/nonexistent"
    study("extract", "pixels", "-o", "out")
    expected = [np.ravel(picture.resize((16, 16), Image.BICUBIC)) for picture in listed_pictures(study)]
    found = np.load(study.folder / "out/pixels.npy")
    assert found.dtype == np.uint8 and found.shape == (harness.IMAGE_COUNT, 768)
    assert np.abs(found.astype(int) - expected).max() <= 2


@pytest.mark.parametrize("batch", [1, 7, 45, 500])
def test_each_row_and_layer_belongs_to_its_picture(study, batch):
    study("extract", "hub/net", "--layer", "a", "--layer", "b.0", "--batch", batch, "-o", "out")
    expected = np.array([[*np.mean(picture, axis=(0, 1)), 32, 24] for picture in listed_pictures(study)])
    np.testing.assert_allclose(np.load(study.folder / "out/net.a.npy"), expected, atol=1e-3)
    np.testing.assert_allclose(np.load(study.folder / "out/net.b.0.npy"), expected + 1000, atol=1e-3)


def test_names_and_metadata(study):
    study("extract", "hub/net", "--layer", "early", "--layer", "penultimate")
    study("extract", "hub/net", "--untrained", "--outside")
    study("extract", "hub/net", "--untrained", "--seed", 2, "--name", "twin")
    found = {name: (row["network"], row["layer"], row["reference"]) for name, row in models(study).items()}
    assert found == {
        "net": ("net", "penultimate", 1),
        "net.early": ("net", "early", 1),
        "net.untrained": ("net.untrained", "penultimate", 0),
        "twin.untrained2": ("twin.untrained2", "penultimate", 1),
    }


def test_replaced_features_do_not_pass_for_extracted_ones(study):
    study("extract", "hub/net/")
    np.save(study.folder / "net.npy", harness.make_features(0))
    assert "still describes `extract hub/net`" in study("import", "features", "net.npy", "--replace").stderr


def test_other_pictures_of_the_same_names_are_not_taken_as_done(study):
    study("extract", "pixels", "--images", "images", "-o", "out")
    assert "extracted already" in study("extract", "pixels", "--images", "images", "-o", "out").stderr
    for path in (study.folder / "images").glob("cat/*"):
        Image.open(path).rotate(180).save(path)
    assert "with the same names" in study.fails("extract", "pixels", "--images", "images", "-o", "out")


def test_files_import_as_the_same_numbers(study):
    study("extract", "hub/net", "pixels")
    shutil.make_archive(study.folder / "pictures", "zip", study.folder / "images")
    study("extract", "hub/net", "--images", "pictures.zip", "-o", "out")
    study("extract", "pixels", "--images", "pictures.zip", "-o", "out")
    assert study("import", "features", "out").stderr.count("has these numbers already") == 2
    study("import", "metadata", "out/metadata.csv")
    with open(study.folder / "out/metadata.csv") as table:
        assert [(row["model"], row["layer"]) for row in csv.DictReader(table)] == [
            ("net", "penultimate"),
            ("pixels", ""),
        ]


def test_outside_pictures_need_no_store(dimscope, inputs):
    dimscope("extract", "pixels", "--images", inputs / "images", "-o", "out")
    assert not dimscope.store.exists()
    message = dimscope.fails("extract", "pixels", "--images", inputs / "images/cat", "-o", "out")
    assert "other pictures" in message


@pytest.mark.parametrize("where", [[], ["-o", "out"]])
def test_a_killed_run_resumes_after_the_finished_networks(study, where):
    with study.start("extract", "hub/net", "hub/slow", *where) as process:
        harness.wait_for(lambda: len(started(study)) == 2)
        process.kill()
    (study.folder / "go").touch()
    assert "net: extracted already" in study("extract", "hub/net", "hub/slow", *where).stderr
    assert [name for name, _ in started(study)] == ["net", "slow", "slow"]
    assert not list(study.folder.glob("*/.extract*"))


@pytest.mark.parametrize("where", [[], ["-o", "out"]])
def test_another_recipe_needs_replace(study, where):
    study("extract", "pixels", *where)
    assert "--replace" in study.fails("extract", "hub/net", "pixels", "--size", 4, *where)
    assert not started(study)
    assert "48 features" in study("extract", "pixels", "--size", 4, "--replace", *where).stderr
    assert "extracted already" in study("extract", "pixels", "--size", 4, *where).stderr


def test_background_job(study):
    study("extract", "hub/slow", "--background")
    harness.wait_for(lambda: started(study))
    assert study.table("jobs")[-1]["state"] == "running"
    (study.folder / "go").touch()
    study("jobs", "wait")
    assert list(models(study)) == ["slow"]


def test_compute_queues_behind_the_first_extraction(study):
    assert "has no models" in study.fails("compute", "--background")
    study("extract", "hub/slow", "--background")
    study("compute", *harness.QUICK_FIT, "--background")
    (study.folder / "go").touch()
    study("jobs", "wait")
    assert models(study)["slow"]["state"] == "ready"


def test_a_queued_slurm_command_fits_nothing_on_this_host(study):
    study("extract", "hub/quick")
    study("compute", *harness.QUICK_FIT)
    study("extract", "hub/slow", "--background")
    study("compute", "--slurm", "--background")
    (study.folder / "go").touch()
    assert "again to submit" in study.fails("jobs", "wait")
    assert models(study)["slow"]["state"] == "missing"


def test_cancelling_stops_python(study):
    with study.start("extract", "hub/slow") as process:
        [(_, pid)] = harness.wait_for(lambda: started(study))
        process.send_signal(signal.SIGTERM)
        process.communicate()
    assert not Path("/proc", pid).exists()
    assert study.table("jobs")[-1]["state"] == "cancelled" and not models(study)


@pytest.mark.parametrize(
    "network, reason",
    [
        ("crash", "a library said no"),
        ("killed", "lower --batch"),
        ("refuse", r"no \x1b[31mthanks"),
        ("nan", "NaN or an infinite value for apple/apple_00.png"),
    ],
)
def test_a_failing_network_gives_its_reason_and_keeps_earlier_ones(study, network, reason):
    message = study.fails("extract", "pixels", f"hub/{network}")
    assert f"hub/{network}: " in message and reason.lower() in message.lower()
    assert list(models(study)) == ["pixels"]


def test_without_an_environment_it_says_how_to_get_one(study):
    del study.env["DIMSCOPE_PYTHON"]
    study.env["XDG_DATA_HOME"] = str(study.folder / "data")
    assert "./bootstrap extract" in study.fails("extract", "pixels", "hub/net")
    assert not models(study) and not study.table("jobs")


def test_originals_that_moved_or_went(study):
    (study.folder / "images").rename(study.folder / "moved")
    assert "--root" in study.fails("extract", "pixels")
    study("extract", "pixels", "--root", "moved")
    (study.folder / "moved/cat/cat_03.png").unlink()
    assert "cat_03.png" in study.fails("extract", "pixels", "--root", "moved", "--replace")


def test_networks_see_pictures_upright_and_opaque(study):
    folder = study.folder / "odd"
    folder.mkdir()
    (folder / "a.jpg").write_text("not a picture")
    Image.new("RGBA", (5, 3), (9, 9, 9, 0)).save(folder / "b.png")
    turned = Image.Exif()
    turned[0x0112] = 6
    Image.new("L", (40, 10), 80).save(folder / "c.jpg", exif=turned)
    message = study("extract", "hub/net", "pixels", "--images", folder, "-o", "out").stderr
    assert message.count("warning: a.jpg") == 1
    expected = [[128, 128, 128, 224, 224], [255, 255, 255, 5, 3], [80, 80, 80, 10, 40]]
    np.testing.assert_allclose(np.load(study.folder / "out/net.npy"), expected, atol=1)


@pytest.mark.parametrize(
    "words, reason",
    [
        ("pixels --images images", "needs -o"),
        ("pixels --layer a", "no layers"),
        ("a/net b/net", "would be called net"),
        ("a/net b/other --name x", "one network"),
        ("a/net --name ../x", "cannot be a name"),
        ("a/net --seed 1", "--untrained"),
    ],
)
def test_wrong_usage(study, words, reason):
    assert reason in study.fails("extract", *words.split(), status=2)
    assert not started(study)
