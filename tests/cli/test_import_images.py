"""`import images`: folders, zips and tables, and attaching to a store that has its rows."""

import io
import resource
import shutil
import struct
import zipfile
import zlib

import harness
import numpy as np
import pytest
from PIL import Image

RED, GREEN, BLUE, GREY = (220, 30, 30), (30, 200, 30), (30, 30, 220), (128, 128, 128)


def encoded(picture, kind="PNG", **options):
    out = io.BytesIO()
    picture.save(out, kind, **options)
    return out.getvalue()


def plain(colour=RED):
    return encoded(Image.new("RGB", (150, 150), colour))


def write(folder, files):
    """`files` maps paths to bytes or text, or just lists the paths of pictures."""
    for path, content in (files if isinstance(files, dict) else dict.fromkeys(files, plain())).items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def rows(dimscope, *columns):
    return [tuple(row.get(c) for c in columns) for row in dimscope.table("list", "images")]


def tiles(dimscope, *options):
    """Each row's picture as a grid shows it, through a model that has a dimension for each row."""
    count = len(rows(dimscope))
    np.save(dimscope.folder / "eye.npy", np.eye(count, count - 1) + 1e-3 * np.eye(count, count - 1, -1))
    dimscope("import", "embedding", "eye.npy", "--replace")
    dimscope("export", "grid", "eye", "--plain", "--top", 1, "--tile", 32, "-o", "grids", *options)
    paths = sorted((dimscope.folder / "grids").iterdir())
    assert len(paths) == count - 1
    return [np.array(Image.open(path).convert("RGB"), float) for path in paths]


def assert_colour(pixels, colour):
    assert np.abs(pixels.mean(axis=(0, 1)) - colour).max() < 12


def test_doubtful_categories_in_a_table(dimscope):
    table = "path,category\nnull/a.png,null\nx/b.png,NA\nx/c.png,Cat\nx/d.png,cat\n"
    said = dimscope("import", "images", write(dimscope.folder, {"t.csv": table}) / "t.csv").stderr
    assert rows(dimscope, "category") == [("null",), (None,), ("Cat",), ("cat",)]
    assert "'NA' is taken to mean no category, as for b.png" in said
    assert "'Cat' and 'cat' differ only in letter case" in said


def test_a_cell_that_makes_text_of_a_label_of_numbers_is_named(dimscope):
    table = "filename,size,kind\na.png,90.5,x\nb.png,(92.5),y\nc.png,NA,7\nd.png,88,z\n"
    said = dimscope("import", "images", write(dimscope.folder, {"t.csv": table}) / "t.csv").stderr
    assert "line 3: the column 'size' is taken as text, since '(92.5)' is not a number" in said
    assert "'kind' is taken as text" not in said


def test_rows_are_in_byte_order_of_category_then_file(dimscope):
    write(dimscope.folder / "p", ["a/x10.png", "a/x2.png", "a-b/y.png", "B/z.png", "10/q.png", "2/q.png"])
    assert "6 images in 5 categories" in dimscope("import", "images", "p").stderr
    expected = [("10", "q.png"), ("2", "q.png"), ("B", "z.png"), ("a", "x10.png"), ("a", "x2.png")]
    assert rows(dimscope, "category", "filename") == [*expected, ("a-b", "y.png")]


def test_numbered_folders_without_a_row_list_name_both_orders(dimscope):
    write(dimscope.folder / "p", [f"{n}/{name}.png" for n in (1, 2, 10) for name in "ab"])
    dimscope("import", "images", "p")
    np.save(dimscope.folder / "m.npy", harness.make_features(0, rows=6))
    said = dimscope("import", "features", "m.npy").stderr
    assert "1, 10, 2" in said and "1, 2, 10" in said


@pytest.mark.parametrize(
    ("paths", "categories"),
    [
        (["a.png", "b.png"], [None, None]),
        (["set/train/cat/a.png", "set/train/dog/b.png"], ["cat", "dog"]),
        (["cat/images/a.png", "dog/images/a.png"], ["cat", "dog"]),
        (["cat/a.png", "loose.png"], ["cat", None]),
    ],
)
@pytest.mark.parametrize("zipped", [False, True])
def test_layouts(dimscope, paths, categories, zipped):
    source = write(dimscope.folder / "p", paths)
    if zipped:
        source = shutil.make_archive(source, "zip", dimscope.folder, "p")
    said = dimscope("import", "images", source).stderr
    assert rows(dimscope, "category") == [(category,) for category in categories]
    assert ("loose.png" in said) == ("loose.png" in paths)


def test_clutter_is_skipped_and_counted(dimscope):
    hidden = ["cat/._a.jpg", ".DS_Store", "cat/Thumbs.db", "cat/.ipynb_checkpoints/a-checkpoint.jpg"]
    write(dimscope.folder / "p", ["cat/a.jpg", "dog/no_extension", *hidden])
    write(dimscope.folder / "p", {"README.txt": "about", "dog/boxes.csv": "a,b"})
    said = dimscope("import", "images", "p").stderr
    assert "4 hidden" in said and "2 other files, such as README.txt" in said
    assert rows(dimscope, "filename") == [("a.jpg",), ("no_extension",)]


def test_every_kind_of_picture_has_the_right_colours_in_the_store(dimscope):
    red = Image.new("RGB", (300, 300), RED)
    sideways = red.copy()
    sideways.paste(BLUE, (150, 0, 300, 300))
    exif = Image.Exif()
    exif[0x0112] = 6
    kinds = {
        "0_cmyk.jpg": (encoded(red.convert("CMYK"), "JPEG"), RED),
        "1_png.JPG": (plain(GREEN), GREEN),
        "2_grey.jpg": (encoded(Image.new("L", (50, 50), 128), "JPEG"), GREY),
        "3_palette.png": (encoded(red.quantize(4)), RED),
        "4_deep.png": (encoded(Image.new("I;16", (50, 50), 128 * 257)), GREY),
        "5_alpha.png": (encoded(Image.new("RGBA", (50, 50), (0, 0, 0, 127))), GREY),
        "6_progressive.jpg": (encoded(red, "JPEG", progressive=True), RED),
    }
    write(dimscope.folder / "p", {name: content for name, (content, _) in kinds.items()})
    write(dimscope.folder / "p", {"7_turned.jpg": encoded(sideways, "JPEG", exif=exif), "8.png": plain()})
    assert "warning" not in dimscope("import", "images", "p").stderr
    shutil.rmtree(dimscope.folder / "p")
    *others, turned = tiles(dimscope)
    for tile, (_, colour) in zip(others, kinds.values(), strict=True):
        assert_colour(tile, colour)
    assert_colour(turned[:12], RED)
    assert_colour(turned[-12:], BLUE)


def test_broken_pictures_keep_their_rows(dimscope):
    noise = encoded(Image.effect_noise((200, 200), 60), "JPEG")
    files = {
        "a_cut.jpg": noise[: len(noise) // 2],
        "b_empty.png": b"",
        "c.heic": b"\0\0\0\x18ftypheic",
        "d_pointer.jpg": "version https://git-lfs.github.com/spec/v1\n",
        "e.png": plain(GREEN),
        "f.png": plain(),
    }
    said = dimscope("import", "images", write(dimscope.folder / "p", files)).stderr
    for cause in ("a_cut.jpg is cut off", "b_empty.png", "convert it to JPEG or PNG", "git lfs pull"):
        assert cause in said
    assert rows(dimscope, "filename") == [(name,) for name in files]
    shutil.rmtree(dimscope.folder / "p")
    assert_colour(tiles(dimscope)[4], GREEN)


@pytest.mark.skipif(harness.SANITIZED, reason="a sanitizer needs more address space")
def test_pictures_past_the_limits_are_refused_before_they_are_allocated(dimscope):
    header = b"IHDR" + struct.pack(">IIBBBBB", 60000, 60000, 8, 2, 0, 0, 0)
    huge = plain()[:12] + header + struct.pack(">I", zlib.crc32(header)) + plain()[33:]
    write(dimscope.folder / "p", {"a.png": plain(), "huge.png": huge, "long.png": plain()})
    with open(dimscope.folder / "p/long.png", "r+b") as file:
        file.truncate(8 << 30)
    tight = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))}
    said = dimscope("import", "images", "p", **tight).stderr.splitlines()
    assert "huge.png" in said[0] and "limit" in said[0]
    assert "long.png" in said[1] and "limit" in said[1]


@pytest.mark.parametrize(
    ("files", "source", "message"),
    [
        ({}, "nowhere", "nowhere"),
        ({"p/notes.txt": "x"}, "p", "holds no JPEG or PNG"),
        ({"p/a.jpg": "x"}, "p", "none of the pictures"),
        ({"a.png": plain()}, "a.png", "PNG picture"),
        ({"t.csv": "name,size\na,1\n"}, "t.csv", "needs a column named 'filename'"),
        ({"t.csv": "filename,category\n"}, "t.csv", "lists no images"),
        ({"t.csv": "filename,category\na.jpg,x\n,y\n"}, "t.csv", "line 3: this row has no file name"),
        ({"t.csv": "filename,category\na.jpg,x\nb.jpg,x\na.jpg,x\n"}, "t.csv", "x/a.jpg twice"),
        ({"t.csv": "filename,n\na.jpg,1\nb.jpg,2\nTotal,3\n"}, "t.csv", "line 4: 'Total'"),
        ({"t.csv": "filename\n" + "a\n" * 2_000_001}, "t.csv", "limit of 2,000,000"),
    ],
    ids=range(10),
)
def test_a_refusal_leaves_no_store(dimscope, files, source, message):
    write(dimscope.folder, files)
    assert message in dimscope.fails("import", "images", source)
    assert not dimscope.store.exists()


def test_dry_run(dimscope):
    write(dimscope.folder / "p", ["cat/a.png", "dog/b.png"])
    assert "row 1 is b.png in dog" in dimscope("import", "images", "p", "--dry-run").stderr
    assert not dimscope.store.exists()
    write(dimscope.folder, {"t.csv": "filename,size\nb.png,big\n"})
    dimscope("import", "images", "p")
    assert "1 of the 2 images" in dimscope("import", "images", "t.csv", "--dry-run").stderr
    assert rows(dimscope, "size") == [(None,), (None,)]


@pytest.mark.parametrize(
    "text",
    [
        "filename,category,weight\nb.jpg,007,0.5\na.jpg,cat,\n",
        "\ufeffStimuli;;\r\n;;\r\nFile Name;CATEGORY;weight\r\nb.jpg;007;0,5\r\n;;\r\na.jpg;cat;NA\r\n",
        ",filename,category,weight\n0,b.jpg,007,0.5\n1,a.jpg,cat,\n",
        "row\tfilename\tcategory\tweight\n1\ta.jpg\tcat\t\n0\tb.jpg\t007\t0.5\n",
        "path,category,weight\nC:\\set\\b.jpg,007,0.5\nC:\\set\\a.jpg,cat,\n",
        '[{"filename": "b.jpg", "category": "007", "weight": 0.5}, {"filename": "a.jpg", "category": "cat"}]',
    ],
    ids=["clean", "german excel", "pandas", "sorted", "windows paths", "json"],
)
def test_a_table_in_many_forms(dimscope, text):
    assert "no pictures" in dimscope("import", "images", write(dimscope.folder, {"t": text}) / "t").stderr
    expected = [("b.jpg", "007", "0.5"), ("a.jpg", "cat", None)]
    assert rows(dimscope, "filename", "category", "weight") == expected


@pytest.mark.parametrize("text", ["dog/b c.png\r\ncat/a.png\r\n", "dog\\b c.png\ncat\\a.png\n"])
def test_a_row_list_serves_as_a_table(dimscope, text):
    write(dimscope.folder, {"rows.txt": text, "dog/b c.png": plain(BLUE), "cat/a.png": plain()})
    dimscope("import", "images", "rows.txt")
    assert rows(dimscope, "category", "filename") == [("dog", "b c.png"), ("cat", "a.png")]
    assert_colour(tiles(dimscope)[0], BLUE)


PICTURES = {
    "cat/1.png": plain(RED),
    "dog/1.png": plain(GREEN),
    "dog/2.png": plain(BLUE),
    "elk/1.png": plain(),
}
TABLE = "filename,category\n2.png,dog\n1.png,dog\n1.png,cat\n"


@pytest.mark.parametrize("way", ["beside", "root", "later"])
def test_pictures_follow_the_rows_of_a_table(dimscope, way):
    write(dimscope.folder / "p", PICTURES)
    table = write(dimscope.folder / ("p" if way == "beside" else "t"), {"t.csv": TABLE}) / "t.csv"
    archive = shutil.make_archive(dimscope.folder / "p", "zip", dimscope.folder, "p")
    said = dimscope("import", "images", table, *(["--root", archive] if way == "root" else [])).stderr
    if way == "later":
        said = dimscope("import", "images", archive).stderr
    assert way == "beside" or "left out 1 picture" in said
    for tile, colour in zip(tiles(dimscope), (BLUE, GREEN), strict=True):
        assert_colour(tile, colour)


def test_attaching_some_pictures_keeps_the_others(dimscope):
    dimscope("import", "images", write(dimscope.folder / "p", PICTURES))
    write(dimscope.folder / "q", {"dog/1.png": plain(GREY)})
    said = dimscope("import", "images", "q", "--replace").stderr
    assert "no picture for 3 images" in said
    for _ in ("from the originals", "from the thumbnails"):
        for tile, colour in zip(tiles(dimscope, "--tile", 140), (RED, GREY, BLUE), strict=True):
            assert_colour(tile, colour)
        shutil.rmtree(dimscope.folder / "p", ignore_errors=True)


def test_pictures_of_another_study_are_refused(imported):
    before = rows(imported, "filename", "path")
    assert "new store" in imported.fails("import", "images", write(imported.folder / "p", PICTURES))
    assert rows(imported, "filename", "path") == before


def test_originals_are_found_where_they_have_moved(dimscope):
    noise = Image.fromarray(np.random.default_rng(0).integers(0, 256, (200, 200, 3), "u1"))
    pictures = {**PICTURES, "dog/1.png": encoded(noise)}
    dimscope("import", "images", write(dimscope.folder / "p", pictures))
    shutil.rmtree(dimscope.folder / "p")
    with zipfile.ZipFile(dimscope.folder / "moved.zip", "w") as archive:
        for name, content in pictures.items():
            archive.writestr(f"backup/{name}", content)
    assert np.array_equal(tiles(dimscope, "--root", "moved.zip", "--tile", 200)[1], np.array(noise))


def test_a_table_relabels_a_computed_store(computed):
    images = computed.table("list", "images")
    lines = [f"{row['filename']},{row['category'] < 'd'},{row['row'] % 2}\n" for row in reversed(images)]
    write(computed.folder, {"t.csv": "filename,category,side\n" + "".join(lines)})
    computed("import", "images", "t.csv")
    expected = [(str(row["category"] < "d"), str(row["row"] % 2), row["path"]) for row in images]
    assert rows(computed, "category", "side", "path") == expected
    computed("compute")
    w = computed.embedding("ant").astype(float)
    between = sum(len(half) * (half.mean(axis=0) - w.mean(axis=0)) ** 2 for half in np.split(w, 2))
    eta2 = [dim["eta2"] for dim in computed.table("list", "dims", "ant")]
    np.testing.assert_allclose(eta2, between / (len(w) * w.var(axis=0)), atol=1e-5)


def test_names_stay_text(dimscope):
    write(dimscope.folder / "p", ['=1+1/a"b,c.png', "\x1b[31m/$(x).png"])
    said = dimscope("import", "images", "p", "--dry-run").stderr
    dimscope("import", "images", "p")
    assert "\x1b" not in said + dimscope("list", "images").stdout
    listed = dimscope("list", "images", "--format", "csv").stdout
    assert ",'=1+1," in listed
    other = harness.Dimscope(dimscope.folder / "other")
    other("import", "images", write(other.folder, {"t.csv": listed}) / "t.csv")
    expected = [("\x1b[31m", "$(x).png"), ("=1+1", 'a"b,c.png')]
    assert rows(dimscope, "category", "filename") == rows(other, "category", "filename") == expected


def test_bmp_tiff_webp_and_gif(dimscope):
    picture = Image.new("RGB", (150, 150), RED)
    picture.paste(BLUE, (0, 75, 150, 150))
    kinds = {
        "a.bmp": encoded(picture, "BMP"),
        "b.bmp": encoded(picture.quantize(4), "BMP"),
        "c.gif": encoded(picture, "GIF"),
        "d.tif": encoded(picture, "TIFF", compression="tiff_lzw"),
        "e.tif": encoded(picture.convert("RGBA"), "TIFF"),
        "f.webp": encoded(picture, "WEBP", lossless=True),
        "g_no_extension": encoded(picture, "WEBP"),
    }
    greys = {
        "h.tif": encoded(Image.new("I;16", (50, 50), 128 * 257), "TIFF"),
        "i.webp": encoded(Image.new("RGBA", (50, 50), (0, 0, 0, 127)), "WEBP", lossless=True),
    }
    write(dimscope.folder / "p", {**kinds, **greys, "j_cut.tif": kinds["d.tif"][:40]})
    warning, _ = dimscope("import", "images", "p").stderr.splitlines()
    assert "j_cut.tif" in warning
    shown = tiles(dimscope, "--tile", 140)
    for tile in shown[: len(kinds)]:
        assert_colour(tile[:60], RED)
        assert_colour(tile[-60:], BLUE)
    for tile in shown[len(kinds) :]:
        assert_colour(tile, GREY)
