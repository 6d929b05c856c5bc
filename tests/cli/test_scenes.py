"""Scenes are measured from their pixels, and compared with what their table says."""

import colorsys
import csv
from collections import Counter

import numpy as np
import pytest
from PIL import Image, ImageEnhance

SIDE = 64
FOLDERS = ["--objects", "objects", "--backgrounds", "backgrounds"]


@pytest.fixture
def studio(dimscope):
    """Red bars with green hidden in their transparent margins, and plain blue backgrounds."""
    cutout = np.full((60, 120, 4), (0, 255, 0, 0), "u1")
    cutout[20:40, 5:85] = (255, 0, 0, 255)
    for name in ("tools/bar", "tools/rod", "toys/stick"):
        (dimscope.folder / "objects" / name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(cutout).save(dimscope.folder / f"objects/{name}.png")
    (dimscope.folder / "backgrounds").mkdir()
    for blue in (100, 150, 200, 250):
        Image.new("RGB", (90, 70), (0, 0, blue)).save(dimscope.folder / f"backgrounds/{blue}.png")
    return dimscope


def read_table(path):
    with open(path) as table:
        return list(csv.DictReader(table))


def render(studio, *words, out="out"):
    studio("scenes", *FOLDERS, "--size", SIDE, "--png", "-o", out, *words)
    return read_table(studio.folder / out / "scenes.csv")


def pixels(studio, row):
    return np.asarray(Image.open(studio.folder / "out" / row["path"]), float)


def bases(studio):
    return {row["group"]: row for row in read_table(studio.folder / "out/base.csv")}


def test_each_variant_changes_one_parameter_within_its_range(studio):
    rows = render(studio, "--scenes", 6, "--variants", 3)
    assert list(rows[0])[:3] == ["filename", "parameter", "group"]
    ranges = {
        "background": {"background": None},
        "pose": {"degrees": (-90, 90), "shift_x": (-0.3, 0.3), "shift_y": (-0.6, 0.6), "scale": (0.625, 1.6)},
        "viewpoint": {"crop_area": (0.2, 1), "crop_x": (0, 1), "crop_y": (0, 1)},
        "lighting": {
            **dict.fromkeys(["brightness", "contrast", "saturation"], (0.6, 1.4)),
            "hue": (-0.1, 0.1),
        },
    }
    assert Counter(row["parameter"] for row in rows) == dict.fromkeys(ranges, 18)
    assert Counter(row["object"] for row in bases(studio).values()) == {"bar": 2, "rod": 2, "stick": 2}
    for row in rows:
        base, own = bases(studio)[row["group"]], ranges[row["parameter"]]
        assert {key for key in row if row[key] != base[key]} == {"filename", "parameter", "path", *own}
        assert all(span[0] <= float(row[key]) <= span[1] for key, span in own.items() if span)


def test_pose_is_as_tabled_with_smooth_edges_and_no_fringe(studio):
    y, x = np.mgrid[:SIDE, :SIDE] + 0.5
    whole = 0
    for row in render(studio, "--vary", "pose", "--scenes", 3):
        picture = pixels(studio, row)
        cover = picture[..., 0] / 255
        assert picture[..., 1].max() == 0
        assert np.abs(picture[..., 2] - (1 - cover) * int(row["background"][:3])).max() < 2
        if cover[[0, -1]].any() or cover[:, [0, -1]].any():
            continue
        whole += 1
        length = SIDE / 2 * float(row["scale"])
        assert cover.sum() == pytest.approx(length**2 / 4, rel=0.08)
        centre = [np.average(x, weights=cover), np.average(y, weights=cover)]
        wanted = SIDE / 2 * (1 + np.array([float(row["shift_x"]), -float(row["shift_y"])]))
        assert centre == pytest.approx(wanted, abs=0.1)
        spread = np.cov(x.ravel(), -y.ravel(), aweights=cover.ravel())
        degrees = np.degrees(np.arctan2(2 * spread[0, 1], spread[0, 0] - spread[1, 1])) / 2
        assert abs((degrees - float(row["degrees"]) + 90) % 180 - 90) < 0.5
        assert ((cover > 0.05) & (cover < 0.95)).sum() > length
    assert whole >= 15


def paint_gradients(studio):
    y, x = np.mgrid[:200, :300]
    for path in (studio.folder / "backgrounds").iterdir():
        Image.fromarray(np.dstack([x * 0.8, y, 250 - x * 0.3 - y * 0.5]).astype("u1")).save(path)


def test_viewpoint_is_a_crop_of_the_base_scene(studio):
    paint_gradients(studio)
    for row in render(studio, "--vary", "viewpoint", "--scenes", 2):
        side = SIDE * float(row["crop_area"]) ** 0.5
        left, top = ((SIDE - side) * float(row[key]) for key in ("crop_x", "crop_y"))
        base = Image.open(studio.folder / "out" / bases(studio)[row["group"]]["path"])
        expected = base.resize((SIDE, SIDE), Image.BICUBIC, (left, top, left + side, top + side))
        # The crop is rendered afresh, and so is sharper: compare means of 4 x 4 pixels.
        difference = (pixels(studio, row) - expected).reshape(SIDE // 4, 4, SIDE // 4, 4, 3).mean((1, 3))
        assert np.abs(difference).mean() < 1


def test_lighting_agrees_with_pillow_and_colorsys(studio):
    paint_gradients(studio)
    steps = {
        "brightness": ImageEnhance.Brightness,
        "contrast": ImageEnhance.Contrast,
        "saturation": ImageEnhance.Color,
    }
    for row in render(studio, "--vary", "lighting", "--scenes", 1):
        picture = Image.open(studio.folder / "out" / bases(studio)[row["group"]]["path"])
        for key, step in steps.items():
            picture = step(picture).enhance(float(row[key]))
        hsv = (colorsys.rgb_to_hsv(*pixel) for pixel in np.reshape(picture, (-1, 3)).tolist())
        expected = [colorsys.hsv_to_rgb((h + float(row["hue"])) % 1, s, v) for h, s, v in hsv]
        # Pillow rounds down after each step, and the later steps enlarge that.
        difference = np.abs(pixels(studio, row).reshape(-1, 3) - expected)
        assert difference.max() < 8 and difference.mean() < 2.5


def test_the_seed_alone_decides(studio):
    def files(out, *words):
        render(studio, "--scenes", 2, "--variants", 2, *words, out=out)
        return [path.read_bytes() for path in sorted((studio.folder / out).rglob("*.*"))]

    assert files("a", "--threads", 1) == files("b", "--threads", 2) != files("c", "--seed", 1)


def test_vary_all_makes_a_study(studio):
    rows = render(studio, "--vary", "all", "--variants", 4)
    assert len({(row["object"], row["background"]) for row in rows}) == 12
    assert all(row["path"].startswith(row["object"] + "/") for row in rows)
    studio("import", "images", "out/images.csv")
    found = Counter((row["category"], row["group"]) for row in studio.table("list", "images"))
    assert found == {("bar", "tools"): 4, ("rod", "tools"): 4, ("stick", "toys"): 4}


def test_real_views_belong_to_the_pose(studio):
    rows = render(studio, "--views", "--vary", "pose,lighting", "--scenes", 2)
    views = {
        parameter: {
            row["cutout"] for row in rows if (row["object"], row["parameter"]) == ("tools", parameter)
        }
        for parameter in ("pose", "lighting")
    }
    assert views["pose"] == {"tools/bar.png", "tools/rod.png"} and len(views["lighting"]) == 1


@pytest.mark.parametrize(
    "path, picture, reason",
    [
        ("objects/solid.png", Image.new("RGB", (9, 9)), "nothing in it is transparent"),
        ("objects/empty.png", Image.new("RGBA", (9, 9)), "all of it is transparent"),
        ("objects/toys/bar.png", Image.new("RGBA", (9, 9)), "rename one"),
        ("backgrounds/broken.jpg", None, "broken.jpg"),
    ],
)
def test_bad_pictures_are_named_and_nothing_is_left(studio, path, picture, reason):
    if picture:
        picture.save(studio.folder / path)
    else:
        (studio.folder / path).write_bytes(b"\xff\xd8\xff\xe0")
    message = studio.fails("scenes", *FOLDERS, "--vary", "all", "--size", 16, "-o", "out")
    assert reason in message and path.split("/")[-1] in message
    assert not (studio.folder / "out").exists()


def test_refusals(studio):
    assert "not empty" in studio.fails("scenes", *FOLDERS, "-o", "objects")
    assert "--vary takes" in studio.fails("scenes", *FOLDERS, "-o", "out", "--vary", "colour", status=2)
    assert "1,000,000" in studio.fails("scenes", *FOLDERS, "-o", "out", "--scenes", 999999, status=None)
