"""`describe`, heat maps, and `project` of pictures, with a stand-in for Python."""

import csv
import shutil

import harness
import numpy as np
import pytest
from PIL import Image

COLOURS = {"blue": (0, 0, 255), "green": (0, 255, 0), "red": (255, 0, 0)}
EACH = 12


@pytest.fixture
def study(dimscope):
    """Dark pictures, each with one quarter in the colour of its folder. Its number says which."""
    random = np.random.default_rng(0)
    for name, colour in COLOURS.items():
        (dimscope.folder / "images" / name).mkdir(parents=True)
        for number in range(EACH):
            pixels = np.full((2, 16, 2, 16, 3), random.integers(0, 12, 3), "u1")
            pixels[number % 4 // 2, :, number % 2] = colour
            Image.fromarray(pixels.reshape(32, 32, 3)).save(
                dimscope.folder / f"images/{name}/{name}{number}.png"
            )
    dimscope("import", "images", "images")
    harness.use_fake_python(dimscope)
    return dimscope


def fit(study):
    study("compute", "--rank", 3, "--alpha", 0.5, "--seeds", 2, "--permutations", 20)


def take_prompts(study):
    path = study.folder / "prompts.txt"
    prompts = path.read_text().splitlines()
    path.unlink()
    return prompts


def listed_words(study, folder):
    with open(study.folder / folder / "words.csv") as table:
        return [row["word"] for row in csv.DictReader(table)]


def test_describe_runs_only_what_is_new(study):
    study("describe", "hub/joint", "--batch", 500)
    assert {"a picture of bird", "a picture of something red"} <= set(take_prompts(study))
    assert "described already" in study("describe").stderr

    (study.folder / "list.txt").write_text("\ufeffgabor patch\r\n\r\nBird\r\n")
    (study.folder / "table.csv").write_text("Kind;Word\nadjective;zigzagged\n")
    study("describe", "--words", "list.txt", "--words", "table.csv", "--words", "x_ray fish, gabor patch")
    expected = ["gabor patch", "something zigzagged", "x ray fish"]
    assert take_prompts(study) == [f"a picture of {word}" for word in expected]
    assert "lsit.txt" in study.fails("describe", "--words", "lsit.txt")

    study.env["DIMSCOPE_PYTHON"] = "/nonexistent"
    study("describe", "-o", "out")
    words = listed_words(study, "out")
    assert words[-3:] == ["gabor patch", "zigzagged", "x_ray fish"]
    scores = np.load(study.folder / "out/pictures.npy") @ np.load(study.folder / "out/words.npy").T
    names = (study.folder / "out/file_names.txt").read_text().split()
    best = scores[:, [words.index(colour) for colour in COLOURS]].argmax(1)
    assert [list(COLOURS)[index] for index in best] == [name.split("/")[0] for name in names]


def test_described_files_are_joined_by_name(study):
    study("describe", "hub/joint", "--images", "images", "-o", "out", "--batch", 500)
    out = study.folder / "out"
    pictures, names = np.load(out / "pictures.npy"), (out / "file_names.txt").read_text().split()
    np.save(out / "pictures.npy", 7 * pictures[::-1])
    (out / "file_names.txt").write_text("\n".join(names[::-1]))

    study.env["DIMSCOPE_PYTHON"] = "/nonexistent"
    study("describe", "--from", "out")
    study("describe", "-o", "back")
    np.testing.assert_allclose(np.load(study.folder / "back/pictures.npy"), pictures, atol=1e-6)

    (out / "file_names.txt").write_text("\n".join(["other.png", *names[1:]]))
    assert f"lacks {names[0]}" in study.fails("describe", "--from", "out")
    (out / "described_by.txt").unlink()
    assert "in the way" in study.fails("describe", "-o", "out")


def test_without_pictures_the_categories_are_described(study):
    shutil.rmtree(study.store)
    (study.folder / "rows.csv").write_text("filename,category\na.jpg,big_cat\nb.jpg,big_cat\nc.jpg,boat\n")
    study("import", "images", "rows.csv")
    study("describe", "hub/joint", "-o", "out", "--batch", 500)
    assert take_prompts(study)[-2:] == ["a picture of big cat", "a picture of boat"]
    assert "2 category names" in study("describe", "--from", "out").stderr


def hottest_quarters(study, model, dim):
    """Of the top four pictures: where the map is brightest, and where the colour is."""
    words = ["export", "grid", f"{model}:{dim}", "--plain", "--top", 4, "--tile", 32, "--no-cap"]
    study(*words, "-o", "plain.png")
    study(*words, "-o", "heat.png", "--heat")
    plain, heated = (np.array(Image.open(study.folder / name), float) for name in ("plain.png", "heat.png"))

    def by_quarter(grid):
        return grid.sum(-1).reshape(2, 2, 16, 2, 2, 16).mean((2, 5)).transpose(0, 2, 1, 3).reshape(4, 4)

    # The map's share of each pixel is what is left without the picture's.
    return by_quarter(heated - 0.45 * plain).argmax(1).tolist(), by_quarter(plain).argmax(1).tolist()


def test_heat_lies_on_what_was_planted_and_is_stored(study):
    study("extract", "hub/net", "pixels")
    fit(study)
    for dim in range(3):
        found, planted = hottest_quarters(study, "net", dim)
        assert found == planted
        study.env["DIMSCOPE_PYTHON"] = "/nonexistent"
    assert "need a network" in study.fails("export", "grid", "pixels:0", "--heat", "-o", "pixels.png")


def test_a_subset_has_the_cells_and_words_of_its_pictures(study):
    study("extract", "hub/net", "--cells")
    study("describe", "hub/joint", "--batch", 500)
    study("describe", "-o", "all")
    part = harness.Dimscope(study.folder / "part")
    part.env["DIMSCOPE_PYTHON"] = "/nonexistent"
    study("subset", "--where", "row > 2", "-o", part.store)

    part("describe", "-o", "some")
    np.testing.assert_array_equal(
        np.load(part.folder / "some/pictures.npy"), np.load(study.folder / "all/pictures.npy")[3:]
    )
    fit(part)
    for dim in range(3):
        found, planted = hottest_quarters(part, "net", dim)
        assert found == planted


def test_cells_travel_with_their_features(study):
    study("extract", "hub/net", "pixels", "--cells", "-o", "out")
    out = study.folder / "out"
    assert np.load(out / "cells/net.npy").shape == (3 * EACH, 4, 3)
    for name in ("net.npy", "pixels.npy", "cells/net.npy", "cells/net.regions.npy"):
        np.save(out / name, np.roll(np.load(out / name), 1, axis=0))
    names = (out / "file_names.txt").read_text().split()
    (out / "file_names.txt").write_text("\n".join(np.roll(names, 1)))

    study.env["DIMSCOPE_PYTHON"] = "/nonexistent"
    study("import", "features", "out")
    fit(study)
    found, planted = hottest_quarters(study, "net", 0)
    assert found == planted


def test_pictures_are_projected_as_their_features_are(study):
    study("extract", "hub/it's a net", "--name", "net", "--layer", "a b")
    study("extract", "pixels", "--size", 2)
    fit(study)
    for model, words in {
        "net.a_b": ["hub/net", "--name", "net.a_b"],
        "pixels": ["pixels", "--size", 2],
    }.items():
        study("extract", *words, "--images", "images/red", "-o", "out")
        study("project", model, f"out/{model}.npy", "-o", "expected.npy")
        files = [f"images/red/{name}" for name in (study.folder / "out/file_names.txt").read_text().split()]
        study("project", model, *files, "-o", "found.npy")
        expected = np.load(study.folder / "expected.npy")
        assert expected.any()
        np.testing.assert_array_equal(np.load(study.folder / "found.npy"), expected)

    (study.folder / "broken.png").write_text("no picture")
    assert "broken.png" in study.fails("project", "pixels", "broken.png")


def test_a_network_that_gives_other_features_is_refused(study):
    study("extract", "hub/net", "--cells")
    np.save(study.folder / "net.npy", np.random.default_rng(0).normal(size=(3 * EACH, 5)))
    study("import", "features", "net.npy", "--replace")
    fit(study)
    assert "does not give the features" in study.fails("project", "net", "images/red/red0.png")
    assert "does not give the features" in study.fails("export", "grid", "net:0", "--heat", "-o", "heat.png")
