"""What was imported stays: other pictures, second imports, empty cells and imports side by side."""

import os
import shutil
import unicodedata

import harness
import numpy as np
import pytest
from test_import_images import BLUE, GREEN, PICTURES, RED, assert_colour, plain, rows, tiles, write

NFC, NFD = (unicodedata.normalize(form, "café") for form in ("NFC", "NFD"))


def test_a_file_that_has_changed_is_not_shown(dimscope):
    dimscope("import", "images", write(dimscope.folder / "p", PICTURES))
    write(dimscope.folder / "p", {"cat/1.png": plain(BLUE)})
    shutil.copytree(dimscope.folder / "p", dimscope.folder / "moved")
    assert_colour(tiles(dimscope, "--tile", 140)[0], RED)
    assert_colour(tiles(dimscope, "--tile", 140, "--root", "moved")[0], RED)


def test_other_pictures_are_taken_only_when_asked(dimscope):
    dimscope("import", "images", write(dimscope.folder / "p", PICTURES))
    dimscope("import", "images", shutil.copytree(dimscope.folder / "p", dimscope.folder / "same"))
    other = write(dimscope.folder / "q", {**PICTURES, "cat/1.png": plain(GREEN)})
    assert "--replace" in dimscope.fails("import", "images", other)
    assert_colour(tiles(dimscope)[0], RED)
    assert "replaced 1 picture;" in dimscope("import", "images", other, "--replace").stderr
    assert_colour(tiles(dimscope, "--tile", 140)[0], GREEN)


def test_an_unreadable_file_does_not_unlink_the_original(dimscope):
    dimscope("import", "images", write(dimscope.folder / "p", PICTURES))
    dimscope("import", "images", write(dimscope.folder / "q", {**PICTURES, "cat/1.png": b""}))
    assert rows(dimscope, "path")[0][0].endswith("p/cat/1.png")


def test_an_empty_cell_erases_only_when_asked(imported):
    write(imported.folder, {"a": "model,lab\nant,x\nbee,y\n", "b": "model,lab\nant,\nbee,z\n"})
    write(imported.folder, {"c": "filename,category,size\napple_00.png,apple,big\n"})
    write(imported.folder, {"d": "filename,category,size\napple_00.png,,\napple_01.png,boat,small\n"})
    imported("import", "metadata", "a")
    imported("import", "images", "c")
    for options, lab, labels in [([], "x", ("apple", "big")), (["--replace"], None, (None, None))]:
        imported("import", "metadata", "b", *options)
        imported("import", "images", "d", *options)
        assert [model["lab"] for model in imported.table("list", "models")] == [lab, "z", None]
        assert rows(imported, "category", "size")[:2] == [labels, ("boat", "small")]


@pytest.mark.parametrize(
    ("kind", "header", "trial", "other"),
    [
        ("triplets", "", "0 1 2\n", "3 4 5\n"),
        ("behavior", "filename,choice\n", "cat_00.png,cat\n", "egg_00.png,cat\n"),
    ],
)
def test_other_trials_are_taken_only_when_asked(imported, kind, header, trial, other):
    write(imported.folder, {"first": header + trial * 7, "second": header + other * 2})
    imported("import", kind, "first")
    imported("import", kind, "first")
    assert "has 7 other trials" in imported.fails("import", kind, "second")
    assert "replace the 7 trials" in imported("import", kind, "second", "--replace").stderr
    assert "has 2 other trials" in imported.fails("import", kind, "first")


@pytest.mark.parametrize("slow_has_pictures", [False, True])
def test_a_slower_import_undoes_nothing(dimscope, slow_has_pictures):
    write(dimscope.folder / "p", ["a.png", "b.png"])
    write(dimscope.folder, {"names": "filename\na.png\nb.png\n", "quick": "filename,size\na.png,big\n"})
    dimscope("import", "images", "names")
    os.mkfifo(dimscope.folder / "slow")
    with dimscope.start("import", "images", "slow", *(["--root", "p"] if slow_has_pictures else [])) as slow:
        # It has read the store's images by the time that it opens its table.
        with open(dimscope.folder / "slow", "w") as pipe:
            dimscope("import", "images", "quick", *([] if slow_has_pictures else ["--root", "p"]))
            pipe.write("filename,side\nb.png,left\n")
        assert slow.wait() == 0
    assert rows(dimscope, "size", "side") == [("big", None), (None, "left")]
    assert all(path for (path,) in rows(dimscope, "path"))


def test_accents_make_one_name(dimscope):
    write(dimscope.folder, {f"{NFD}/{NFC}1.png": plain(GREEN), f"{NFD}/{NFD}2.png": plain(BLUE)})
    write(dimscope.folder, ["tea/3.png"])
    write(dimscope.folder, {"t.csv": f"filename,category\n{NFD}1.png,{NFC}\n{NFC}2.png,{NFD}\n3.png,tea\n"})
    assert "3 images in 2 categories" in dimscope("import", "images", "t.csv").stderr
    for tile, colour in zip(tiles(dimscope), (GREEN, BLUE), strict=True):
        assert_colour(tile, colour)
    for test in (f"category = {NFD}", f"category = {NFC.upper()}", f"filename ~ {NFD}"):
        assert len(dimscope.table("list", "images", "--where", test)) == 2

    np.save(dimscope.folder / f"{NFD}.npy", np.array([[3.0, 0], [2, 0], [1, 1]]))
    write(dimscope.folder, {"rows": f"3.png\n{NFD}2.png\n{NFD}/{NFD}1.png\n", "m": f"model,lab\n{NFC},x\n"})
    dimscope("import", "embedding", f"{NFD}.npy", "--rows", "rows")
    dimscope("import", "metadata", "m")
    (model,) = dimscope.table("list", "models", "--where", "lab = x")
    assert dimscope.embedding(model["model"])[:, 0].tolist() == [1, 2, 3]


def test_a_rater_and_a_model_are_one_in_any_spelling(computed):
    computed("label", "ant:0", "visual", "--rater", NFD)
    computed("label", "ant:0", "--note", "round", "--rater", NFC)
    write(computed.folder, {"r": "model,dim,label,rt\nANT,0,both,1\n"})
    assert "left 'rt'" in computed("import", "ratings", "r", "--rater", NFD).stderr
    labels = [(row["rater"], row["label"], row["note"]) for row in computed.table("list", "labels")]
    assert labels == [(NFC, "both", "round")]


def test_a_store_without_hashes_knows_its_pictures_by_their_thumbnails(dimscope, inputs):
    dimscope.store.mkdir()
    shutil.copyfile(harness.SOURCE / "tests/stores/format-1/data.mdb", dimscope.store / "data.mdb")
    changed = write(shutil.copytree(inputs / "images", dimscope.folder / "p"), ["egg/egg_03.png"])
    assert "egg_03.png is not the picture" in dimscope.fails("import", "images", changed)
    pixels = ["extract", "pixels", "--root"]
    assert "egg_03.png is not the picture" in dimscope.fails(*pixels, changed)
    dimscope(*pixels, inputs / "images")
    dimscope("import", "images", inputs / "images")
