"""`extract` with `pixels`, and with a stand-in for Python. test_networks.py runs real networks."""

import csv
import shutil
import signal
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
    harness.use_fake_python(dimscope)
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


def test_a_background_job_keeps_its_checkpoints_and_text(study):
    (study.folder / "last.pt").touch()
    study("extract", "hub/net", "--weights", "last.pt", "--text", "category", "--background")
    study("jobs", "wait")
    assert models(study)["net.last"]["text"] == "category"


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


def test_another_picture_is_never_taken_for_the_imported_one(study):
    shutil.copy(study.folder / "images/apple/apple_00.png", study.folder / "images/cat/cat_03.png")
    for network in ("pixels", "hub/net"):
        assert "cat_03.png" in study.fails("extract", network)
    assert not models(study)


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
        ("a/net b/net --weights python", "one network"),
        ("a/net --weights python --untrained", "--untrained"),
        ("pixels --text category", "cannot read text"),
    ],
)
def test_wrong_usage(study, words, reason):
    assert reason in study.fails("extract", *words.split(), status=2)
    assert not started(study)


def text_row(text):
    code = text.encode()
    return [len(code), code[0], code[-1], sum(code), 0]


def test_a_text_model_reads_each_pictures_label(study):
    study("extract", "hub/words", "--text", "Category", "--batch", 7, "-o", "out")
    names = (study.folder / "out/file_names.txt").read_text().splitlines()
    expected = [text_row(name.partition("/")[0]) for name in names]
    np.testing.assert_array_equal(np.load(study.folder / "out/words.npy"), expected)
    assert "there are: category" in study.fails("extract", "hub/words", "--text", "colour")


def test_text_models_start_outside_only_among_vision_networks(study):
    study("extract", "hub/first", "--text", "category")
    study("extract", "hub/second", "--text", "category")
    study("extract", "pixels")
    study("extract", "hub/third", "--text", "category")
    found = {name: (row["text"], row["reference"]) for name, row in models(study).items() if row["text"]}
    assert found == {"first": ("category", 1), "second": ("category", 1), "third": ("category", 0)}

    study("reference", "add", "third")
    study("extract", "hub/third", "--text", "category", "--replace")
    assert models(study)["third"]["reference"] == 1


def test_changed_or_missing_texts_are_refused(study):
    def label(rows):
        names = sorted(path.relative_to(study.folder / "images") for path in study.folder.glob("images/*/*"))
        lines = [f"{name},{text}" for name, text in zip(names, rows, strict=True)]
        (study.folder / "labels.csv").write_text("\n".join(["filename,caption", *lines]))
        study("import", "images", "labels.csv")

    captions = [f"café {number}" for number in range(harness.IMAGE_COUNT)]
    label(["", *captions[1:]])
    assert "apple_00.png has no caption" in study.fails("extract", "hub/words", "--text", "caption")
    label(captions)
    study("extract", "hub/words", "--text", "caption")
    assert "extracted already" in study("extract", "hub/words", "--text", "caption").stderr
    label(["tea", *captions[1:]])
    assert "have changed" in study.fails("extract", "hub/words", "--text", "caption")


def test_without_pictures_the_names_are_the_texts(study):
    words = ["tea", "ice cream", "crème brûlée", "soup"]
    (study.folder / "words.csv").write_text("\n".join(["filename", *words]))
    shutil.rmtree(study.store)
    study("import", "images", "words.csv")
    study("extract", "hub/words", "-o", "out")
    np.testing.assert_array_equal(np.load(study.folder / "out/words.npy"), [text_row(word) for word in words])
    assert "no pictures" in study.fails("extract", "pixels")


def test_the_names_of_unattached_pictures_are_not_read_as_texts(study):
    (study.folder / "files.csv").write_text("filename\na.jpg\nb.PNG\nc.jpg\n")
    shutil.rmtree(study.store)
    study("import", "images", "files.csv")
    assert "no pictures" in study.fails("extract", "hub/clip")


def test_checkpoints_are_steps_of_one_network(study):
    files = ["epoch2.pt", "epoch10.pth.tar", "step-30/model.safetensors"]
    (study.folder / "step-30").mkdir()
    for file in files:
        (study.folder / file).write_text(file)

    study("extract", "hub/net", "--weights", *files)
    found = {name: (row["network"], row["checkpoint"]) for name, row in models(study).items()}
    assert found == {f"net.{step}": ("net.checkpoints", step) for step in ("epoch2", "epoch10", "step-30")}
    assert study("extract", "--weights", *files, "hub/net").stderr.count("extracted already") == 3

    (study.folder / "epoch2.pt").write_text("trained further")
    assert "have changed" in study.fails("extract", "hub/net", "--weights", "epoch2.pt")
    assert "no file epoch3.pt" in study.fails("extract", "hub/net", "--weights", "epoch3.pt")


def test_features_of_the_first_revision_are_redone_where_they_differ(study):
    differing = {"siglip-base": "transformers", "vit_base_patch32_clip_224.openai": "timm"}
    same = {"dinov2-small": "transformers", "vit_base_patch32_clip_224.openai_ft_in1k": "timm"}
    libraries = differing | same | {"mine": "transformers"}
    networks = [f"hub/{name}" for name in libraries]
    study("extract", *networks, "-o", "out")

    lines = [f"{name},hub/{name},penultimate,{library} 1.0" for name, library in libraries.items()]
    (study.folder / "out/metadata.csv").write_text("\n".join(["model,extracted,layer,library", *lines]))
    (study.folder / "started.txt").unlink()
    study("extract", *networks, "-o", "out")
    study("extract", *networks, "-o", "out")
    assert [name for name, _ in started(study)] == [*differing, "mine"]


def test_an_outdated_model_is_redone_under_its_own_name(study):
    study("extract", "hub/siglip-base", "--name", "mine")
    study("extract", "hub/dinov2-small")
    lines = [f"{name},transformers 5.0,ours," for name in ("mine", "dinov2-small")]
    (study.folder / "old.csv").write_text("\n".join(["model,library,network,revision", *lines]))
    study("import", "metadata", "old.csv", "--replace")

    marks = study("list", "dims").stderr
    assert "mine is not its network's own" in marks and "dinov2" not in marks
    assert "mine: extracting again" in study("extract", "hub/siglip-base").stderr
    assert "network's own" not in study("list", "dims").stderr
    assert {name: row["network"] for name, row in models(study).items()} == {
        "mine": "ours",
        "dinov2-small": "ours",
    }


def test_a_folder_keeps_foreign_files_and_modes(study):
    study("extract", "pixels", "-o", "out")
    (study.folder / "out/pixels.npy").chmod(0o600)
    study("extract", "pixels", "-o", "out", "--replace")
    assert (study.folder / "out/pixels.npy").stat().st_mode & 0o777 == 0o600

    for file, text in (("net.npy", "mine"), ("metadata.csv", "model,year\nnet,2020\n")):
        (study.folder / "out" / file).write_text(text)
        assert file in study.fails("extract", "hub/net", "-o", "out", "--replace")
        assert (study.folder / "out" / file).read_text() == text
