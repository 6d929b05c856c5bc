"""Names, `explain`, `find` and honest grids, on pictures in which everything is planted."""

import re

import exported
import harness
import numpy as np
import pytest
from PIL import Image

COUNT = 240
CATEGORIES = [f"kind{i:02}" for i in range(79)] + ["wheel_chair"]
WORDS = ["bird", "boat", "musical instrument", "cloud", "stone", "river"]
EXPECTED = [
    ("green", "look"),
    ("horizontal", "look"),
    ("wheel_chair", "category"),
    ("habitat: water", "label"),
    ("low weight", "label"),
]
CATEGORY, BIRD = 2, 5


def unit(rows):
    return (rows / np.linalg.norm(rows, axis=1, keepdims=True)).astype("f4")


class Planted:
    """Each of the first dimensions of the model `m` follows one thing, and its last one follows a word."""

    def __init__(self, folder):
        random = np.random.default_rng(0)
        self.dimscope = dimscope = harness.Dimscope(folder)
        self.category = np.arange(COUNT) % len(CATEGORIES)
        self.hue, self.angle = random.integers(4, size=(2, COUNT))
        self.water = random.random(COUNT) < 0.2
        self.weight = random.uniform(1, 9, COUNT).round(2)
        self.items, self.words = unit(random.normal(size=(COUNT, 12))), unit(random.normal(size=(6, 12)))
        self.scores = self.items @ (self.words - self.words.mean(axis=0)).T
        self.files = [f"{i:03}.png" for i in range(COUNT)]

        causes = [self.hue == 1, self.angle == 0, self.category == 79, self.water, (9 - self.weight) / 8]
        causes.append(self.scores[:, 0] - self.scores[:, 0].min())
        self.w = (np.column_stack(causes) + 0.05 * random.random((COUNT, 6))).astype("f4")

        self.draw()
        self.write_table("water")
        dimscope("import", "images", "images.csv")
        self.add("m", self.w)
        self.add("n", self.w + 0.3 * random.random(self.w.shape))
        dimscope("compute", "--permutations", "20")

    def draw(self):
        y, x = np.mgrid[:32, :32]
        colours = np.array([[220, 30, 30], [30, 200, 30], [30, 60, 220], [220, 210, 30]])
        for name, hue, angle in zip(self.files, self.hue, self.angle, strict=True):
            stripes = 0.8 + 0.2 * np.sin([y, x, x + y, x - y][angle] * 0.7)
            Image.fromarray((stripes[..., None] * colours[hue]).astype("u1")).save(
                self.dimscope.folder / name
            )

    def write_table(self, wet):
        rows = zip(self.files, self.category, self.water, self.weight, strict=True)
        lines = [f"{name},{CATEGORIES[c]},{wet if water else 'land'},{kg}\n" for name, c, water, kg in rows]
        (self.dimscope.folder / "images.csv").write_text(
            "filename,category,habitat,weight\n" + "".join(lines)
        )

    def add(self, model, w, *words):
        np.save(self.dimscope.folder / f"{model}.npy", w.astype("f4"))
        self.dimscope("import", "embedding", f"{model}.npy", "--order", "store", *words)

    def describe(self, dimscope):
        folder = dimscope.folder / "described"
        folder.mkdir()
        np.save(folder / "pictures.npy", self.items)
        np.save(folder / "words.npy", self.words)
        (folder / "file_names.txt").write_text("".join(f"{name}\n" for name in self.files))
        (folder / "words.csv").write_text("word,kind\n" + "".join(f"{word},noun\n" for word in WORDS))
        (folder / "described_by.txt").write_text("made/up\n")
        dimscope("describe", "--from", folder)


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    return Planted(tmp_path_factory.mktemp("planted"))


@pytest.fixture(scope="module")
def described(tmp_path_factory, planted):
    dimscope = planted.dimscope.copy_to(tmp_path_factory.mktemp("described"))
    planted.describe(dimscope)
    return dimscope


def names(dimscope, model="m", *words):
    return [(row["name"], row["name_source"]) for row in dimscope.table("list", "dims", model, *words)]


def r(a, b):
    return np.corrcoef(a, b)[0, 1]


def test_planted_dimensions_get_their_names_without_words(planted):
    rows = planted.dimscope.table("list", "dims", "m")
    assert names(planted.dimscope) == [*EXPECTED, (None, None)]
    assert rows[3]["name_strength"] == pytest.approx(r(planted.w[:, 3], planted.water), abs=1e-4)
    assert rows[4]["name_strength"] == pytest.approx(-r(planted.w[:, 4], planted.weight), abs=1e-4)
    assert "unclear" in planted.dimscope("list", "dims", "m").stdout
    assert "unclear" not in planted.dimscope("list", "dims", "m", "--format", "csv").stdout


def test_describe_names_the_fits_that_are_there(planted, described):
    assert names(described) == [*EXPECTED, ("bird", "words")]
    strength = described.table("list", "dims", "m")[BIRD]["name_strength"]
    assert strength == pytest.approx(r(planted.w[:, BIRD], planted.scores[:, 0]), abs=1e-4)


def test_shuffled_dimensions_are_seldom_named_however_sparse(described, tmp_path):
    dimscope, random = described.copy_to(tmp_path), np.random.default_rng(1)
    w = random.exponential(size=(COUNT, 200)) ** np.repeat([1, 2, 4, 8], 50)
    np.save(tmp_path / "shuffled.npy", w.astype("f4"))
    dimscope("import", "embedding", "shuffled.npy", "--order", "store")
    dimscope("compute", "--rank", "200", "--permutations", "20")

    # Strength alone would name many of them.
    category = np.arange(COUNT) % len(CATEGORIES)
    by_category = np.corrcoef(w.T, np.eye(len(CATEGORIES))[category].T)[:200, 200:]
    assert np.mean(by_category.max(axis=1) > 0.3) > 0.4
    assert np.mean([name is not None for name, _ in names(dimscope, "shuffled", "--rank", "200")]) <= 0.05


def test_names_are_the_same_in_the_least_memory(dimscope, tmp_path):
    """Three blocks of images, whose categories stand in no order and are more than a block too."""
    random = np.random.default_rng(0)
    category = random.permutation(2500) % 1100
    items, words = unit(random.normal(size=(1100, 256))), unit(random.normal(size=(6, 256)))
    scores = items[category] @ (words - words.mean(axis=0)).T
    w = scores[:, :3] - scores.min() + 0.1 * random.random((2500, 3))

    folder = dimscope.folder
    rows = "".join(f"{row}.jpg,c{number}\n" for row, number in enumerate(category))
    (folder / "rows.csv").write_text(f"filename,category\n{rows}")
    (folder / "categories.csv").write_text("category\n" + "".join(f"c{i}\n" for i in range(1100)))
    (folder / "words.csv").write_text("word\n" + "\n".join(WORDS))
    (folder / "described_by.txt").write_text("made/up\n")
    for name, values in {"categories": items, "words": words, "m": w}.items():
        np.save(folder / f"{name}.npy", values.astype("f4"))
    dimscope("import", "images", "rows.csv")
    dimscope("describe", "--from", ".")
    dimscope("import", "embedding", "m.npy", "--order", "store")

    tight = dimscope.copy_to(tmp_path / "tight")
    least = re.search(r"naming .* at least ([\d.]+) MiB", tight.fails("compute", "--memory", "3M"))[1]
    # The features would take 2.5 MiB more.
    tight("compute", "--memory", f"{int(float(least) + 1)}M")
    dimscope("compute")

    columns = ["list", "dims", "--columns", "name,name_strength,meaning_share"]
    found = tight.table(*columns)
    assert found == dimscope.table(*columns)
    assert [row["name"] for row in found] == WORDS[:3]
    expected = [r(w[:, dim], scores[:, dim]) for dim in range(3)]
    assert [row["name_strength"] for row in found] == pytest.approx(expected, abs=1e-4)


def test_a_note_comes_first_and_new_labels_rename(planted, tmp_path):
    dimscope = planted.dimscope.copy_to(tmp_path)
    dimscope("label", "m:0", "--note", "fresh grass")
    (tmp_path / "images.csv").write_text(
        (planted.dimscope.folder / "images.csv").read_text().replace("water", "sea")
    )
    dimscope("import", "images", "images.csv", "--root", planted.dimscope.folder)

    assert names(dimscope)[0] == ("fresh grass", "note")
    assert names(dimscope)[3] == ("habitat: sea", "label")
    assert [(row["dim"], row["source"]) for row in dimscope.table("find", "grass")] == [(0, "note")]


def test_the_shares_tell_look_from_meaning(described):
    rows = described.table("list", "dims", "m")
    assert rows[0]["look_share"] > 0.9 > 0.05 > rows[0]["meaning_share"]
    for dim in (CATEGORY, BIRD):
        assert rows[dim]["meaning_share"] > 0.8 > 0.15 > rows[dim]["look_share"]

    classed = described.table("analyze", "labels", "--computed", "--bins", "2", "--table", "dims")
    of_m = [row["label"] for row in classed if row["model"] == "m"]
    assert of_m == ["visual", "visual", "semantic", "neither", "neither", "semantic"]
    assert all(row["computed"] for row in classed)


def test_without_pictures_the_meaning_share_is_the_adjusted_r2_of_the_categories(planted, dimscope):
    (dimscope.folder / "images.csv").write_text((planted.dimscope.folder / "images.csv").read_text())
    dimscope("import", "images", "images.csv")
    dimscope("import", "embedding", planted.dimscope.folder / "n.npy", "--order", "store")
    dimscope("compute")

    y = np.load(planted.dimscope.folder / "n.npy")[:, CATEGORY].astype(float)
    residual = np.linalg.lstsq(np.eye(len(CATEGORIES))[planted.category], y, rcond=None)[1][0]
    row = dimscope.table("list", "dims")[CATEGORY]
    assert row["meaning_share"] == pytest.approx(1 - residual / (COUNT - 80) / y.var(ddof=1), abs=1e-4)
    assert row["look_share"] is None


def test_explain_gives_the_evidence_and_the_other_ranks(planted, described, tmp_path):
    dimscope = described.copy_to(tmp_path)
    other = planted.w[:, [BIRD, 0]] + np.float32(0.2) * planted.w[:, [1, 1]]
    np.save(tmp_path / "m.npy", other)
    dimscope("import", "embedding", "m.npy", "--order", "store")
    dimscope("compute", "--rank", "2")

    rows = dimscope.table("explain", "m:0")
    assert list(rows[0].items())[:2] == [("source", "look"), ("term", "green")]
    assert [row["term"] for row in rows if row["source"] == "share"] == ["look", "meaning"]
    assert (rows[-1]["source"], rows[-1]["term"]) == ("rank 2", "m:1 green")
    assert rows[-1]["strength"] == pytest.approx(r(planted.w[:, 0], other[:, 1]), abs=1e-4)


def test_find_by_a_word_is_the_correlation_with_its_scores(planted, described):
    found = described.table("find", "musical", "instrument", "--least", "0", "--where", "model = m")
    expected = {k: r(planted.w[:, k], planted.scores[:, 2]) for k in range(6)}
    positive = {k: value for k, value in expected.items() if value > 0}
    assert {row["dim"]: row["strength"] for row in found} == pytest.approx(positive, abs=1e-4)
    assert list(described.table("find", "Birds")[0].values())[:2] == ["m", BIRD]


@pytest.mark.parametrize(("query", "dim"), [("green", 0), ("Chair", CATEGORY), ("water", 3)])
def test_find_needs_no_words_for_labels_and_look(planted, query, dim):
    assert list(planted.dimscope.table("find", query)[0].values())[:2] == ["m", dim]


def test_find_says_what_it_lacks(planted):
    assert "dimscope describe" in planted.dimscope("find", "hair").stderr
    assert "dimscope describe" in planted.dimscope.fails("find", "000.png", "--format", "csv")


def test_a_grid_loosens_a_cap_that_would_hide_its_dimension(planted):
    dimscope = planted.dimscope

    def texts(dim, *words):
        dimscope("export", "grid", f"m:{dim}", "-o", "grid.svg", "--tile", "96", *words)
        return exported.texts(dimscope.folder / "grid.svg")

    loosened, strict = texts(CATEGORY), texts(CATEGORY, "--paper-cap")
    assert (loosened.count("wheel_chair"), strict.count("wheel_chair")) == (3, 1)
    assert loosened[1].endswith("at most 3 per category")
    assert strict[1].endswith("at most 1 per category")
    assert texts(4)[1].endswith("at most 1 per category")

    dimscope("export", "table", "top", f"m:{CATEGORY}", "-o", "top.csv")
    top = exported.read_csv(dimscope.folder / "top.csv")
    assert len({row["category"] for row in top}) == len(top) == 64


def test_the_explorer_finds_and_explains(explore, described):
    tmux = explore(described)
    tmux.press("/bird", "Enter").shows("dimension", "words: bird")
    tmux.press("Enter").shows(f"m:{BIRD}", "bird (words, r = 1.00)", "per category")
    tmux.press("Tab", "Tab").shows("source", "strength", "term")
    tmux.press("T").shows("as in the paper")


def test_an_untrained_networks_noise_stays_unclear(dimscope, shared):
    objects = shared / "objects"
    dimscope("import", "images", objects / "images")
    embedding = objects / "expected/embeddings/resnet18_untrained.npy"
    dimscope("import", "embedding", embedding, "--rows", objects / "rows.txt")
    dimscope("compute")
    assert names(dimscope, "resnet18_untrained")[1:3] == [(None, None), ("white", "look")]
