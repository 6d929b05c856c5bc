import base64
import io
import shutil

import exported
import harness
import numpy as np
import pytest
from PIL import Image

COUNT = 70


def colour(row):
    return np.array([row * 3 + 20, 230 - row * 3, row % 5 * 50])


def pixels(path):
    with Image.open(path) as picture:
        return np.asarray(picture.convert("RGB")).astype(int)


def tiles(path, across, side):
    grid = pixels(path)
    assert grid.shape[1] == across * side
    return grid.reshape(-1, side, across, side, 3).swapaxes(1, 2).reshape(-1, side, side, 3)


def study_of(dimscope, pictures, embedding):
    for name, values in pictures.items():
        path = dimscope.folder / "pictures" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(values.astype("u1")).save(path)
    np.save(dimscope.folder / "net.npy", embedding)
    dimscope("import", "images", "pictures")
    dimscope("import", "embedding", "net.npy")
    return dimscope


@pytest.fixture
def plain_colours(dimscope):
    """Dimension 0 is a shuffle of the rows, 1 loads on five, and 2 on none."""
    embedding = np.zeros((COUNT, 3))
    embedding[:, 0] = np.random.default_rng(0).permutation(COUNT) + 1
    embedding[:5, 1] = [1, 2, 3, 4, 5]
    pictures = {f"{row:02}.png": np.full((20, 30, 3), colour(row)) for row in range(COUNT)}
    return study_of(dimscope, pictures, embedding), embedding


@pytest.fixture
def stripes(dimscope):
    """Stripes one pixel wide, which a thumbnail turns to grey."""
    picture = np.zeros((512, 512, 3))
    picture[:, ::2] = 255
    return study_of(dimscope, {f"{row}.png": picture for row in range(3)}, np.eye(3)[:, :2])


def test_plain_grid_has_the_top_64_in_reading_order(plain_colours):
    dimscope, embedding = plain_colours
    assert dimscope("export", "grid", "net:0", "--plain", "--tile", 16, "-o", "g.png").stdout == "g.png\n"
    shown = tiles(dimscope.folder / "g.png", 8, 16)
    expected = [colour(row) for row in np.argsort(-embedding[:, 0])[:64]]
    assert np.abs(shown - np.array(expected)[:, None, None]).max() <= 2


def test_images_that_do_not_load_leave_blanks(plain_colours):
    dimscope, _ = plain_colours
    dimscope("export", "grid", "net:1", "--plain", "--tile", 8, "-o", "g.png")
    shown = tiles(dimscope.folder / "g.png", 8, 8)
    assert np.abs(shown[0] - colour(4)).max() <= 2
    assert (shown[5:] == 255).all()
    dimscope("export", "grid", "net:2", "-o", "dead.svg")
    assert "net:2 · no image loads on it" in exported.texts(dimscope.folder / "dead.svg")


def test_whole_pictures_keep_their_proportions(plain_colours):
    dimscope, _ = plain_colours
    dimscope("export", "grid", "net:1", "--plain", "--whole", "--tile", 30, "--top", 1, "-o", "g.png")
    is_picture = (pixels(dimscope.folder / "g.png") != 255).any(axis=2)
    assert is_picture[5:25].all() and is_picture.sum() == 600


def test_captions_name_the_categories(computed):
    computed("export", "grid", "bee:1", "-o", "g.svg")
    title, _, *captions = exported.texts(computed.folder / "g.svg")
    assert title.startswith("bee:1 · ")
    computed("export", "table", "tiles", "bee:1", "-o", "tiles.csv")
    tiles = exported.read_csv(computed.folder / "tiles.csv")
    assert captions[::2] == [row["category"] for row in tiles]
    assert np.allclose(np.array(captions[1::2], float), [float(row["loading"]) for row in tiles], rtol=0.05)

    computed("export", "grid", "bee:1", "-o", "g.png")
    drawn = pixels(computed.folder / "g.png")
    (image,) = exported.elements(computed.folder / "g.svg", "image")
    data = base64.b64decode(image.get("{http://www.w3.org/1999/xlink}href").split(",")[1])
    left, top = int(image.get("x")), int(image.get("y"))
    assert np.abs(pixels(io.BytesIO(data))[:128, :128] - drawn[top:, left:][:128, :128]).mean() < 6
    under_first = drawn[top + 128 : top + 148, left : left + 128]
    assert 50 < (under_first.max(axis=2) < 100).sum() < 1000


def test_a_model_gives_a_file_for_each_dimension(computed):
    listed = computed("export", "grid", "ant", "--tile", 16, "-o", "new/grids").stdout.split()
    assert listed == [f"new/grids/ant__d{dim}.png" for dim in range(4)]
    computed("export", "grid", "ant__d2", "--tile", 16, "-o", "one.png")
    assert (pixels(computed.folder / listed[2]) == pixels(computed.folder / "one.png")).all()


def test_sheet_follows_where_sort_and_limit(computed):
    query = ["--where", "model != bee", "--sort", "-universality"]
    computed("export", "grid", *query, "--limit", 5, "-o", "s.svg")
    rows = computed.table("list", "dims", *query)[:5]
    shown = exported.texts(computed.folder / "s.svg")
    assert shown[2::3] == [row["model"] for row in rows]
    assert shown[3::3] == [f"dim {row['dim']}, u = {row['universality']:.2f}" for row in rows]


def test_matches_are_those_of_the_list(computed):
    computed("export", "grid", "cod:0", "--matches", "-o", "m.svg")
    rows = computed.table("list", "matches", "cod:0")
    shown = exported.texts(computed.folder / "m.svg")
    assert shown[2::3] == ["cod"] + [f"{row['model']}: {row['relation']}" for row in rows]
    assert shown[6::3] == [f"dim {row['dim']}, cos² = {row['cos2']:.2f}" for row in rows]


def test_large_tiles_come_from_the_originals_while_they_can_be_reached(stripes):
    def contrast(*words):
        grid = ["export", "grid", "net:0", "--plain", "--top", 1, "--tile", 512, "-o", "g.png"]
        said = stripes(*grid, *words).stderr
        return np.ptp(pixels(stripes.folder / "g.png")[:, 10:-10]), said

    assert contrast() == (255, "")
    shutil.move(stripes.folder / "pictures", stripes.folder / "moved")
    spread, said = contrast()
    assert spread < 20 and "enlarged from thumbnails" in said
    assert contrast("--root", "moved") == (255, "")
    assert "nowhere" in stripes.fails("export", "grid", "net:0", "--root", "nowhere", "-o", "g.png")


@pytest.mark.parametrize(
    "words",
    [
        ["ant:1", "--no-cap"],
        ["bee", "--sheet", "--where", "dim in (0, '2')"],
        ["cod:3", "--matches", "--limit", 1],
    ],
)
@pytest.mark.parametrize("name", ["it's here.png", "a.svg"])
def test_the_command_in_a_grid_remakes_it(computed, words, name):
    computed("export", "grid", *words, "--tile", 16, "-o", name)
    path = computed.folder / name
    assert exported.fits(computed)[words[0][:3]] in exported.stamp(path)["Fit"].split()
    assert exported.remake(computed, path).read_bytes() == path.read_bytes()


def test_the_command_fails_once_its_fit_is_gone(computed):
    computed("export", "grid", "ant:1", "--tile", 8, "-o", "g.png")
    computed("compute", "ant", "--alpha", "0.8")
    with pytest.raises(AssertionError, match="that fit is gone"):
        exported.remake(computed, computed.folder / "g.png")


def test_users_text_stays_text(dimscope):
    names = ['<b>&"x', "esc\033[31m"]
    pictures = {f"{name}/{i}.png": np.zeros((4, 4, 3)) for name in names for i in range(2)}
    study_of(dimscope, pictures, np.arange(1.0, 9).reshape(4, 2))
    dimscope("export", "grid", "net:0", "-o", "g.svg")
    assert {'<b>&"x', "esc\\x1b[31m"} <= {text.lower() for text in exported.texts(dimscope.folder / "g.svg")}


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        (["ant:0"], 2, "needs -o"),
        (["-o", "g.png"], 2, "needs MODEL:K"),
        (["ant:0", "-o", "g.jpg"], 2, ".png or .svg"),
        (["ant:0", "--tile", 0, "-o", "g.png"], 2, "--tile"),
        (["ant", "--matches", "-o", "g.png"], 2, "must name a folder"),
        (["ant:4", "-o", "g.png"], 1, "from 0 to 3"),
        (["gnu:0", "-o", "g.png"], 1, "ant, bee, cod"),
        (["ant", "--where", "dim > 9", "-o", "g.png"], 1, "leaves no dimension"),
        (["ant:0", "--tile", 2048, "-o", "g.png"], 1, "smaller --tile"),
        (["ant:0", "-o", "absent/g.png"], 1, "absent/g.png"),
    ],
)
def test_bad_requests_write_nothing(computed, words, status, message):
    assert message in computed.fails("export", "grid", *words, status=status)
    assert not list(computed.folder.glob("g.*"))


def test_what_is_missing_is_named(imported, tmp_path):
    assert "dimscope compute" in imported.fails("export", "grid", "ant", "-o", "g.png")
    bare = harness.Dimscope(tmp_path / "bare")
    (bare.folder / "images.csv").write_text("filename\na.png\nb.png\nc.png\n")
    np.save(bare.folder / "net.npy", np.eye(3)[:, :2])
    bare("import", "images", "images.csv")
    bare("import", "embedding", "net.npy")
    assert "has no pictures" in bare.fails("export", "grid", "net:0", "-o", "g.png")


def test_an_unreadable_font_is_named(computed):
    env = {**computed.env, "DIMSCOPE_FONT": "absent.ttf"}
    assert "absent.ttf" in computed.fails("export", "grid", "ant:0", "-o", "g.png", env=env)
