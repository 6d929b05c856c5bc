"""Exports replace only what they may, and name none of the user's folders."""

import os
import shutil
import zipfile

import harness
import numpy as np
import pytest
from PIL import Image


def refused(dimscope, path, *words):
    """The message of a command that must leave that file as it is."""
    before = (dimscope.folder / path).read_bytes()
    message = dimscope.fails(*words)
    assert (dimscope.folder / path).read_bytes() == before
    return message


def test_no_input_is_replaced(dimscope, inputs):
    folder = dimscope.folder
    shutil.copytree(inputs, folder, dirs_exist_ok=True)
    np.save(folder / "w.npy", np.random.default_rng(0).random((harness.IMAGE_COUNT, 3)))
    (folder / "models.csv").write_text("model,size\nw,1\n")
    (folder / "ratings.csv").write_text("dim_id,label\nw:0,both\n")
    (folder / "link.npy").symlink_to("features/bee.npy")
    dimscope("import", "images", "images")
    dimscope("import", "features", "features", "--rows", "rows.txt")
    dimscope("import", "embedding", "w.npy")
    dimscope("import", "metadata", "models.csv")
    dimscope("import", "ratings", "ratings.csv")

    for path, words in [
        ("features/ant.npy", ["embedding", "w"]),
        ("link.npy", ["embedding", "w"]),
        ("w.npy", ["embedding", "w"]),
        ("images/cat/cat_00.png", ["grid", "w:0"]),
        ("images/cat/cat_01.png", ["figure", "loadings", "w:0"]),
        ("models.csv", ["table", "models"]),
        ("ratings.csv", ["labels"]),
        ("rows.txt", ["labels"]),
    ]:
        assert "is an input of this study" in refused(dimscope, path, "export", *words, "-o", path)

    (folder / "own.csv").write_text("a\n1\n")
    assert "made from" in refused(dimscope, "own.csv", "export", "table", "own.csv", "-o", "own.csv")


def test_labels_are_saved_over_the_file_that_restored_them(computed):
    computed("label", "ant:0", "both")
    computed("export", "labels", "-o", "labels.csv")
    computed("import", "ratings", "labels.csv")
    computed("label", "ant:1", "visual")
    computed("export", "labels", "-o", "labels.csv")
    assert "visual" in (computed.folder / "labels.csv").read_text()


@pytest.mark.parametrize(
    ("path", "words"),
    [
        ("site/index.html", ["report", "site", "--stored"]),
        ("site/tables/dims.csv", ["report", "site", "--stored"]),
        ("site/figures/eta2.svg", ["report", "site", "--stored"]),
        ("a.points.csv", ["figure", "eta2", "-o", "a.svg"]),
        ("grids/ant__d2.png", ["grid", "ant", "--tile", 8, "-o", "grids"]),
        ("ant.w.npy", ["embedding", "ant"]),
    ],
)
def test_a_file_that_was_not_named_is_replaced_only_if_dimscope_wrote_it(computed, path, words):
    file = computed.folder / path
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text("mine")
    assert "in the way" in refused(computed, path, "export", *words)

    file.unlink()
    computed("export", *words)
    first = file.read_bytes()
    np.save(computed.folder / "ant.npy", computed.embedding("ant") ** 2)
    computed("import", "embedding", "ant.npy", "--replace")
    computed("compute", "--stage", "match")
    computed("export", *words)
    assert file.read_bytes() != first


@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_a_named_file_is_replaced_and_keeps_its_mode(computed, mode):
    for name, words in [
        ("l.csv", ["labels"]),
        ("t.csv", ["table", "models"]),
        ("g.png", ["grid", "ant:0", "--tile", 8]),
        ("w.npy", ["embedding", "ant"]),
        ("r.zip", ["release"]),
    ]:
        file = computed.folder / name
        file.write_text("mine")
        file.chmod(mode)
        computed("export", *words, "-o", name)
        assert file.read_bytes() != b"mine"
        assert file.stat().st_mode & 0o777 == mode


def test_nothing_for_sharing_names_a_folder(tmp_path, inputs):
    home = tmp_path / "un published"
    dimscope = harness.Dimscope(home)
    shutil.copytree(inputs, home, dirs_exist_ok=True)
    pictures = [home / "images" / row for row in (home / "rows.txt").read_text().split()]
    listed = "".join(f"{path.name},{path.parent.name},{path}\n" for path in pictures)
    (home / "images.csv").write_text("filename,category,path\n" + listed)
    (home / "models.csv").write_text(
        f"model,extracted\nant,'{home}/net' --size 64\nbee,{tmp_path}/net --weights '{home}/w.pt:ema'\n"
    )
    dimscope("import", "images", home / "images.csv")
    dimscope("import", "features", home / "features", "--rows", home / "rows.txt")
    dimscope("import", "metadata", home / "models.csv")
    dimscope("compute", *harness.QUICK_FIT)
    other = dimscope.copy_to(home / "other").store

    out = home / "out"
    out.mkdir()
    dimscope("export", "figure", "stores", "--with", other, "-o", out / "stores.svg")
    dimscope("export", "table", "stores", "--with", other, "-o", out / "stores.csv")
    dimscope("export", "report", out / "report", "--stored")
    dimscope("export", "grid", "ant:0", "--root", home / "images", "-o", out / "grid.png")
    dimscope("export", "table", "images", "-o", out / "images.csv")
    dimscope("export", "figure", "plot", out / "images.csv", "--x", "row", "-o", out / "plot.png")
    dimscope("export", "release", "-o", home / "release.zip")
    zipfile.ZipFile(home / "release.zip").extractall(out / "release")

    contents = {path: path.read_bytes() for path in out.rglob("*") if path.is_file()}
    assert b"'net' --size 64" in contents[out / "report" / "tables" / "models.csv"]
    for folder in (home.name, tmp_path.name):
        assert [path for path, content in contents.items() if os.fsencode(folder) in content] == []


def test_a_grid_never_shows_a_file_that_took_a_pictures_name(dimscope):
    def paint(colour):
        for number in range(4):
            Image.new("RGB", (200, 200), colour).save(dimscope.folder / "photos" / f"{number}.png")

    (dimscope.folder / "photos").mkdir()
    paint("red")
    np.save(dimscope.folder / "e.npy", np.random.default_rng(0).random((4, 2)))
    dimscope("import", "images", "photos")
    dimscope("import", "embedding", "e.npy")
    paint("blue")

    result = dimscope("export", "grid", "e:0", "--plain", "--tile", 160, "--top", 1, "-o", "g.png")
    assert "enlarged from thumbnails" in result.stderr
    assert Image.open(dimscope.folder / "g.png").getpixel((5, 5)) == pytest.approx((255, 0, 0), abs=3)
