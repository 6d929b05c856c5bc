import exported
import numpy as np
import pytest
import zoo
from PIL import Image
from scipy import spatial, stats


def column(rows, name):
    return np.array([float(row[name]) for row in rows])


def draw(dimscope, *words):
    """The SVG's path, and its points."""
    assert dimscope("export", "figure", *words, "-o", "f.svg").stdout == "f.svg\nf.points.csv\n"
    return dimscope.folder / "f.svg", exported.read_csv(dimscope.folder / "f.points.csv")


def plot(dimscope, columns, *words):
    lines = [",".join(map(str, row)) for row in [columns, *zip(*columns.values(), strict=True)]]
    (dimscope.folder / "data.csv").write_text("\n".join(lines) + "\n")
    return draw(dimscope, "plot", "data.csv", *words)


def tick_places(path, anchor, coordinate):
    """Each tick's value, and where its label stands."""
    ticks = {}
    for text in exported.elements(path, "text"):
        if text.get("text-anchor") == anchor and text.text[-1].isdigit():
            ticks[float(text.text.replace("−", "-"))] = float(text.get(coordinate))
    return list(ticks), list(ticks.values())


def test_scatter_shows_the_scores_with_spearmans_rho(computed):
    path, points = draw(computed, "eta2")
    dims = computed.table("list", "dims")
    assert sorted((row["model"], row["dim"], row["universality"], row["eta2"]) for row in dims) == sorted(
        (row["model"], int(row["dim"]), float(row["universality"]), float(row["eta2"])) for row in points
    )
    rho = stats.spearmanr(column(dims, "universality"), column(dims, "eta2"))[0]
    assert f"ρ = {rho:.2f}, n = 12" in exported.texts(path)


def test_points_stand_where_the_ticks_say(computed):
    x, y = [-3, 0.5, 2, 9, 40], [0.1, 0.7, 0.3, 0.9, 0.2]
    path, points = plot(
        computed, {"x": x, "y": y}, "--x", "x", "--y", "y", "--x-range", "-4:10", "--y-range", "0:"
    )
    assert list(column(points, "x")) == x[:4]
    circles = exported.elements(path, "circle")
    values, places = tick_places(path, "middle", "x")
    assert (values[0], values[-1]) == (-4, 10)
    assert np.allclose([float(c.get("cx")) for c in circles], np.interp(x[:4], values, places), atol=0.02)
    values, places = tick_places(path, "end", "y")
    expected = np.polyval(np.polyfit(values, places, 1), y[:4]) - 0.36 * 7
    assert np.allclose([float(c.get("cy")) for c in circles], expected, atol=0.05)


def values_at(path, heights):
    values, places = tick_places(path, "end", "y")
    return np.polyval(np.polyfit(np.array(places) - 0.36 * 7, values, 1), heights)


def dashed_level(path):
    dashes = [line for line in exported.elements(path, "polyline") if line.get("stroke") == "#444444"]
    (height,) = {point.split(",")[1] for dash in dashes for point in dash.get("points").split()}
    return values_at(path, float(height))


def test_comparisons_colour_each_model_and_shade_their_mean_and_deviation(tmp_path):
    dimscope = zoo.make_store(tmp_path, dict(list(zoo.EMBEDDINGS.items())[:7]))
    groups = ["CNN", "cnn", "CNN", "ViT", "ViT", "ViT", None]
    zoo.import_table(dimscope, "metadata", zoo.METADATA[["model"]][:7].assign(compare_class=groups))
    path, points = draw(dimscope, "compare", "--as-published")
    assert {point["compare_class"] for point in points} == {"CNN", "ViT"}
    assert [point["model"] for point in points[:2]] == ["", ""]
    colours = [dot.get("fill") for dot in exported.elements(path, "circle")]
    assert [colours.count(colour) for colour in set(colours)] == [2 * zoo.WIDTH] * 3
    u = zoo.frame(dimscope, "list", "models").universality[:6]
    (band,) = (box for box in exported.elements(path, "rect") if box.get("fill") == "#999999")
    top, height = float(band.get("y")), float(band.get("height"))
    zoo.close(values_at(path, [top, top + height]), [u.mean() + u.std(), u.mean() - u.std()], 1e-3)
    zoo.close(dashed_level(path), u.mean(), 1e-3)


def test_triplet_accuracy_is_drawn_with_chance(computed):
    (computed.folder / "trials.txt").write_text("0 1 2\n3 4 5\n1 3 0\n2 5 4\n")
    computed("import", "triplets", "trials.txt")
    for chart in ["accuracy", "halves"]:
        zoo.close(dashed_level(draw(computed, "triplets", "--chart", chart)[0]), 1 / 3, 1e-3)


def test_png_has_its_points_where_the_svg_has(computed):
    path, _ = draw(computed, "eta2", "--no-trend", "--size", "4x3in")
    computed("export", "figure", "eta2", "--no-trend", "--size", "4x3in", "--dpi", 144, "-o", "f.png")
    with Image.open(computed.folder / "f.png") as picture:
        assert picture.size == (576, 432)
        assert picture.info["dpi"] == pytest.approx((144, 144), abs=0.1)
        circles = exported.elements(path, "circle")
        assert len(circles) == 12
        for circle in circles:
            red, _, blue = picture.getpixel(
                (int(2 * float(circle.get("cx"))), int(2 * float(circle.get("cy"))))
            )
            assert blue > red + 80


def test_size_font_and_words_are_as_asked(computed):
    words = ["--size", "120x80", "--font-size", 9, "--title", "a < b & c", "--x-label", "u"]
    path, _ = draw(computed, "universality", *words)
    (root,) = exported.elements(path, "svg")
    assert (root.get("width"), root.get("height")) == ("340.16pt", "226.77pt")
    sizes = {text.text: float(text.get("font-size")) for text in exported.elements(path, "text")}
    assert sizes["u"] == sizes["raw universality"] == 9 and sizes["a < b & c"] > 9


def test_histogram_counts_as_numpy_does(computed):
    values = np.random.default_rng(0).normal(size=500)
    _, bins = plot(computed, {"v": values}, "--x", "v", "--bins", 20)
    assert column(bins, "count").sum() == 500
    for row in bins:
        assert int(row["count"]) == np.histogram(values, [float(row["from"]), float(row["to"])])[0][0]


def test_boxes_have_quartiles_and_tukeys_whiskers(computed):
    values = np.random.default_rng(1).normal(size=(2, 31))
    values[:, 0] = [9, -9]
    _, rows = plot(computed, {"g": ["a"] * 31 + ["b"] * 31, "v": values.ravel()}, "--x", "g", "--y", "v")
    for row, group in zip(rows, values, strict=False):
        q1, median, q3 = np.percentile(group, [25, 50, 75])
        inside = group[(group >= q1 - 1.5 * (q3 - q1)) & (group <= q3 + 1.5 * (q3 - q1))]
        assert len(inside) < 31
        shown = [float(row[name]) for name in ["low", "q1", "median", "q3", "high"]]
        assert np.allclose(shown, [inside.min(), q1, median, q3, inside.max()])
    assert len(rows) == 2 + 62


def test_ranges_name_the_axes_as_drawn(computed):
    names = [f"a rather long name {letter}" for letter in "abc"]
    words = ["--x", "name", "--y", "v", "--kind", "bars", "--sort", "-v", "--x-range", "0:100"]
    path, points = plot(computed, {"name": names, "v": [1, 3, 2]}, *words)
    assert [row["name"][-1] for row in points] == list("bca")
    assert max(tick_places(path, "middle", "x")[0]) == 100


def test_series_differ_in_colour_for_colour_blind_readers(computed):
    # Machado, Oliveira and Fernandes (2009), at full severity, on linear RGB.
    deficiencies = [
        [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
        [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    ]
    words = ["--x", "g", "--y", "v", "--kind", "bars", "--color", "g"]
    path, _ = plot(computed, {"g": list("abcdef"), "v": range(1, 7)}, *words)
    fills = {rect.get("fill") for rect in exported.elements(path, "rect")} - {"#ffffff"}
    assert len(fills) == 6
    linear = (np.array([list(bytes.fromhex(fill[1:])) for fill in fills]) / 255) ** 2.2
    for matrix in deficiencies:
        seen = np.clip(linear @ np.transpose(matrix), 0, 1) ** (1 / 2.2) * 255
        assert spatial.distance.pdist(seen).min() > 30


@pytest.mark.parametrize(
    "words",
    [
        ["universality", "ant"],
        ["models"],
        ["bandwidths", "bee", "--log", "x"],
        ["distances", "bee"],
        ["loadings", "cod:1", "--log", "none"],
        ["plot", "pairs", "ant", "cod", "--x", "cos2", "--y", "adjusted", "--color", "dim"],
        ["plot", "images", "--x", "category", "--where", "category != 'cat'"],
        ["cka", "--chart", "pairs", "--images", 50, "--where", "model != bee"],
        ["atlas", "--chart", "concepts", "--tile", 16],
    ],
)
def test_the_command_in_a_figure_remakes_it(computed, words):
    computed("export", "figure", *words, *([] if "--tile" in words else ["--dpi", 72]), "-o", "f.png")
    path = computed.folder / "f.png"
    assert exported.remake(computed, path).read_bytes() == path.read_bytes()
    named = exported.stamp(path)["Fit"].split()
    assert named == ["none"] if "images" in words else set(named) <= set(exported.fits(computed).values())


def test_an_analysis_is_computed_and_follows_the_store(computed):
    for _ in range(2):
        _, points = draw(computed, "consistency")
        scores = column(computed.table("list", "dims"), "universality")
        assert np.allclose(np.sort(column(points, "universality")), np.sort(scores))
        assert exported.stamp(computed.folder / "f.points.csv")["Fit"] == " ".join(
            exported.fits(computed).values()
        )
        computed("compute", "ant", "--alpha", "0.8")


def test_stale_scores_are_marked(computed):
    computed("remove", "cod", "--yes")
    assert "stale" in computed("export", "figure", "eta2", "-o", "f.svg").stderr
    assert exported.stamp(computed.folder / "f.svg")["Fit"].endswith("(stale)")
    assert "stale" in computed("export", "table", "dims").stderr


def test_table_is_the_list_with_a_stamp(computed):
    query = ["--where", "dim < 2", "--sort", "-eta2", "--columns", "model,dim,eta2"]
    computed("export", "table", "dims", *query, "-o", "t.csv")
    path = computed.folder / "t.csv"
    listed = computed("list", "dims", *query, "--format", "csv").stdout.splitlines()
    assert [",".join(line.split(",")[:3]) for line in path.read_text().splitlines()] == listed
    assert exported.remake(computed, path).read_bytes() == path.read_bytes()
    figure, _ = draw(computed, "plot", "t.csv", "--x", "eta2")
    assert exported.stamp(figure)["Fit"] == exported.stamp(path)["Fit"]


def test_tables_of_an_image_and_a_category_hold_their_loadings(computed):
    embedding = computed.embedding("bee")
    for words, expected in [(["image", 7], embedding[7]), (["category", "boat"], embedding[15:30].mean(0))]:
        computed("export", "table", *words, "--where", "model = bee", "--sort", "dim", "-o", "t.csv")
        assert np.allclose(column(exported.read_csv(computed.folder / "t.csv"), "loading"), expected)


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        (["pie"], 2, "no figure or analysis is named 'pie'"),
        (["loadings", "ant"], 2, "loadings MODEL:K"),
        (["eta2", "--size", "big"], 2, "89x65"),
        (["eta2", "--size", "12x12", "--font-size", 30], 2, "no room"),
        (["eta2", "--size", "2000x2000", "--dpi", 2400], 1, "too large"),
        (["eta2", "--x-range", "1:0"], 2, "rising"),
        (["eta2", "--x-range", "0:1", "--log", "x"], 2, "above 0"),
        (["eta2", "--x-range", "5:6"], 1, "nothing to draw"),
        (["eta2", "--color", "hue"], 2, "hue"),
        (["eta2", "--cut", 1], 2, "is for analyses"),
        (["eta2", "--x", "dim"], 2, "export figure plot"),
        (["plot", "dims"], 2, "--x COLUMN"),
        (["plot", "pairs", "ant", "--x", "cos2"], 2, "pairs MODEL MODEL"),
        (["plot", "image", 90, "--x", "z"], 1, "no image"),
        (["cka", "--chart", "pie"], 2, "it has: cka"),
        (["cka", "--cut", 1], 2, "no option --cut"),
        (["eta2", "--tile", 16], 2, "does not apply to a chart"),
        (["atlas", "--chart", "concepts", "--size", "50x50"], 2, "does not apply to a montage"),
        (["triplets"], 1, "import triplets"),
    ],
)
def test_bad_requests_write_nothing(computed, words, status, message):
    assert message in computed.fails("export", "figure", *words, "-o", "f.png", status=status)
    assert not list(computed.folder.glob("f.*"))
