"""Every view of the explorer, read from a real tmux and compared with what the command line prints."""

import re

import harness
import pytest
import terminals


@pytest.fixture(scope="module")
def study(tmp_path_factory, computed_once):
    """With metadata, a refit, a label and analyses. Do not change it."""
    dimscope = computed_once.copy_to(tmp_path_factory.mktemp("explored"))
    (dimscope.folder / "metadata.csv").write_text("model,kind\nant,insect\nbee,insect\ncod,fish\n")
    dimscope("import", "metadata", "metadata.csv")
    dimscope("compute", "cod", "--alpha", "0.6")
    dimscope("label", "bee:1", "visual", "--note", "stripes")
    contrast = ["contrast", "--model", "cod", "--against", "ant"]
    for analysis in (["atlas"], ["consistency"], ["card", "--model", "cod"], contrast):
        dimscope("analyze", *analysis)
    return dimscope


def row_pattern(*cells):
    """For a line that has the cells in that order."""
    texts = (f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in cells)
    return re.compile(r"\b.*\b".join(map(re.escape, texts)))


def tour(tmux, study):
    """Yields each view's screen once it has been checked."""
    best = study.table("list", "dims", "--sort", "-universality")[0]
    address = f"{best['model']}:{best['dim']}"
    top = study.table("list", "top", address)[0]
    match = study.table("list", "matches", address, "--sort", "-presence")[0]

    def visit(keys, *texts, row=()):
        return tmux.press(*keys).shows(*texts, row_pattern(*row), "? help")

    yield visit(["1"], "3 models", "90 images", "rank 4", "most universal", "against u", "n = 12",
                row=[best["model"], best["dim"], best["universality"], best["name"]])  # fmt: skip
    yield visit(["Enter"], address, f"u {best['universality']:.3f}", "pictures", top["filename"])
    yield visit(["Tab"], "position", row=[0, top["filename"], top["category"], f"{top['loading']:.4f}"])
    yield visit(["Enter"], "dimensions that respond to it", top["filename"], row=[best["model"], best["dim"]])
    yield visit(["q", "m"], f"matches of {address}", f"{match['model']}:{match['dim']}", "Absent from",
                row=[match["model"], match["dim"], match["cos2"], match["adjusted"]])  # fmt: skip
    cod = study.table("list", "models", "--where", "model = cod")[0]
    yield visit(
        ["2", "/cod", "Enter"], "models", "stability", row=["cod", "ready", cod["universality"], "0.60"]
    )
    yield visit(["Enter"], f"U {cod['universality']:.3f}, place", "dimensions", "cod:")
    yield visit(["w"], "what became of each dimension of cod", " to 0.60")
    yield visit(["Pant", "Enter"], "cod and ant, pair by pair", "cod:", "ant:")
    yield visit(["cant", "Enter"], "cod has no clear difference in universality from ant")
    yield visit(["q", "i"], "cod among the reference set", row=["universality", cod["universality"]])
    yield visit(["r"], "card: one model's report card", "all models", row=["model", "cod"])
    yield visit(["Escape", "3"], "1/12", row=[best["model"], best["dim"], best["universality"], best["eta2"]])
    yield visit(["4", "Zkind", "Enter"], "dimensions: eta2 against universality", "insect", "fish")
    yield visit(["5"], "analyses", "main", row=["consistency", "ready"])
    yield visit(["/consistency", "Enter", "Enter"], "n = 12", "options")
    concept = study.table("analyze", "atlas")[0]
    yield visit(
        ["A"],
        "Concepts, the most widely shared",
        "concept 0",
        row=[0, (concept["name"] or "")[:10], concept["models"]],
    )
    yield visit(
        ["Enter"], f"its {concept['size']} dimensions", f"models that lack it: {3 - concept['models']}"
    )
    yield visit(["6"], "log of job", row=["done", "compute cod"])
    yield visit(["B"], "labels", "stripes", row=["bee", 1, "visual", "current"])
    yield visit(["Fboat", "Enter"], '"boat" in the study', row=["category", "boat"])
    yield visit(["Enter"], "dimensions that respond to boat")
    yield visit(["C"], "standard deviations above", "[x]     name")
    yield visit(["2", "r"], "recompute cod", "[symnmf]", "1 fit and the match at rank 4: about", "slurm")
    yield visit(["Escape", "R"], "rate 12 dimensions", row=["rater", "ada"])
    yield visit(["Enter"], "grid 1 of 12", "s semantic")
    yield visit(["?"], "Moving", row=["Down j", "move down"])


@pytest.mark.parametrize("size", [(80, 24), (250, 70)], ids=["small", "large"])
@pytest.mark.parametrize("locale", ["C.UTF-8", "C"])
def test_every_view(explore, study, size, locale):
    for screen in tour(explore(study, size=size, LC_ALL=locale), study):
        lines = screen.splitlines()
        assert lines[1].startswith(" 1 Overview  2 Models  3 Dimensions  4 Plot  5 Analyses  6 Jobs")
        assert "? help" in lines[size[1] - 1]
        assert screen.isascii() == (locale == "C"), screen
        assert not re.search(r"\bnan\b|\?\?", screen), screen


def test_the_form_to_the_letter(explore, study):
    tmux = explore(study, "ant", "--charset", "ascii", size=(60, 15))
    screen = tmux.shows("dimensions") and tmux.press("r", "Down", "Down", "0.3,x").still("--alpha takes")
    assert screen.splitlines()[:13] == [
        " dimscope  study.dims - 3 models - 90 images - rank 4",
        " 1 Overview  2 Models  3 Dimensions  4 Plot  5 Analyses  6 J",
        "= recompute ant ============================================",
        "   stage         needed  kernel [symnmf] match",
        "   rank          4",
        " > alpha         0.3,x",
        "   seeds         3",
        "   solver       [same] fast  bsum",
        "   models       [these] all",
        "   run          [here] slurm",
        "   partition",
        "",
        "   --alpha takes `grid`, or up to 32 numbers such as",
    ]


def test_an_empty_store_says_what_to_import_and_follows(explore, dimscope, inputs):
    tmux = explore(dimscope)
    tmux.shows("dimscope import images FOLDER")
    tmux.press("3", "Enter", "r").shows("import images first")
    dimscope("import", "images", inputs / "images")
    tmux.press("1").shows("90 images", "There are no models yet")
    dimscope("import", "features", inputs / "features", "--rows", inputs / "rows.txt")
    tmux.shows("missing: ant and 2 more", "r computes them")
    tmux.press("r", "Down", "4", "Down", "0.5", "Down", "2").shows("3 fits and the match at rank 4")
    tmux.press("Enter").shows("n = 12", without=["missing"])


def test_without_categories_or_pictures(explore, dimscope, inputs):
    rows = (inputs / "rows.txt").read_text()
    (dimscope.folder / "images.csv").write_text("filename\n" + rows.replace("/", "-"))
    dimscope("import", "images", "images.csv")
    dimscope("import", "features", inputs / "features")
    dimscope("compute", *harness.QUICK_FIT)
    tmux = explore(dimscope)
    tmux.shows("ceiling against u", "unclear")
    tmux.press("Enter").shows("position", "loading", without=["pictures"])
    tmux.press("R").shows("rating needs pictures")


def test_rating_with_pictures_turned_off(explore, study):
    tmux = explore(study, "--images", "none")
    tmux.press("R").shows("pictures are turned off")
    tmux.press(":set images blocks", "Enter", "R").shows("rate 12 dimensions")


def test_back_returns_to_the_very_same_place(explore, study):
    tmux = explore(study)
    tmux.press("3", "l", "]", "fmodel != bee", "Enter", "jj", "Space", "j")
    before = tmux.still("1 marked 5/8", "▀")
    tmux.press("Enter", "l", "Enter", "Enter", "m", "Enter", "Enter", "B").shows("stripes")
    tmux.press(*"qqqqqqq").shows(before)


def test_filters_and_sorting_are_those_of_the_command_line(explore, study):
    where, order = "universality > 0.1 and kind = insect", "-eta2"
    expected = study.table("list", "dims", "--where", where, "--sort", order)
    tmux = explore(study, size=(120, 40))
    screen = tmux.press("3", f"f{where}", "Enter", f"s{order}", "Enter").still(
        f"1/{len(expected)} of 12", "eta2▼"
    )
    assert re.findall(r"^.(\w+) +(\d)  ", screen, re.M) == [
        (row["model"], str(row["dim"])) for row in expected
    ]
    tmux.press("f", "C-u", "colour = red", "Enter").shows("colour", "filter: colour = red", f"where {where}")


def test_a_bin_a_region_and_a_point_lead_to_their_dimensions(explore, study):
    dims = study.table("list", "dims")
    tmux = explore(study, size=(120, 40))
    tmux.press("4", "Y", "Enter").shows("dimensions: universality", "count")
    low, high, count = re.search(r"([\d.]+),? to ([\d.]+), count (\d+)", tmux.still()).groups()
    assert int(count) == sum(float(low) <= row["universality"] < float(high) for row in dims) > 1
    tmux.press("Enter").shows(f"1/{count}", " name")
    tmux.press("q", "Ysparsity", "Enter", "g").shows("sparsity against universality")
    least = min(dims, key=lambda row: row["universality"])
    tmux.press("+").shows("zoomed")
    tmux.press("0", "g", "Enter").shows(f"{least['model']}:{least['dim']} · u")
    count = re.search(r"(\d+) in the region", tmux.press("q", "Space", "G").still("in the region"))[1]
    tmux.press("Enter").shows(f"1/{count}", " name")


def test_log_axes_are_named_in_any_letter_case(explore, study):
    def plot(*keys):
        return explore(study).press("4", *keys, ":").still("against universality", "Tab up")

    assert plot("OXY", "Enter") == plot("Oxy", "Enter") != plot()


def test_columns_can_be_chosen(explore, study):
    tmux = explore(study)
    tmux.press(
        "2", "C", "/stability", "Enter", "Space", "/alpha", "Enter", "Space", "/sigma", "Enter", "Space", "q"
    )
    tmux.shows("explained_variance", without=["stability", "alpha"])
    tmux.press(":columns model,sigma", "Enter").shows("sigma", without=["state"])


def test_the_prompt_completes_and_remembers(explore, study):
    tmux = explore(study, XDG_STATE_HOME=str(study.folder / "history"))
    tmux.press("3", ":fil", "Tab", " ki", "Tab", " = f", "Tab").shows(":filter kind = fish")
    tmux.press("Enter").shows("1/4 of 12")
    tmux.press(":bee:2", "Enter").shows("bee:2 · u")
    tmux.press(":frobnicate", "Enter").shows("neither an action nor a model")
    again = explore(study, XDG_STATE_HOME=str(study.folder / "history"))
    again.press("2", "f", "Up").shows("filter: kind = fish")


def test_settings_change_keys_colours_and_help(explore, computed):
    terminals.write_settings(
        computed, "charset = ascii\nkey.models = M\nkey.none = 2\ncolor.title = red\nsize = 3\n"
    )
    tmux = explore(computed)
    screen = tmux.shows("M Models", 'line 5: there is no setting "size"')
    assert screen.isascii()
    assert "\033[31m dimscope" in tmux.screen("-e")
    tmux.press("2", "?", "/models", "Enter", "n").shows(re.compile("M +the models"))
    tmux.press("M").shows("stability")


def test_users_text_stays_text(explore, computed):
    computed("label", "ant:0", "--note", "\033]0;title\a\033[2J 猫 end")
    explore(computed, "ant:0").shows(r"\x1b]0;title\x07\x1b[2J 猫 end", "1 Overview")


def test_the_mouse_is_off_unless_asked_for(explore, study):
    def click(x, y):
        if tmux.run("display", "-p", "#{mouse_sgr_flag}").strip() == "1":
            return f"\033[<0;{x};{y}M\033[<0;{x};{y}m"
        return "".join(f"\033[M{button}{32 + x:c}{32 + y:c}" for button in " #")

    for words, reporting in ([], "0"), (["--mouse"], "1"):
        tmux = explore(study, *words)
        tmux.shows("most universal")
        assert tmux.run("display", "-p", "#{mouse_any_flag}").strip() == reporting
    tmux.press(click(16, 2)).shows("stability")
    tmux.press(click(3, 7)).shows("3/3")


def test_the_manual_page_has_the_keys_of_the_help_screen(explore, study):
    screen = explore(study, size=(140, 100)).press("?").still("suspend")
    actions = re.findall(r"^.(.*?)  +\S.*  ([a-z-]+)$", screen, re.M)[1:]
    page = (harness.BUILD / "man" / "dimscope-keys.7").read_text().replace("\\-", "-")
    assert len(actions) > 50
    for keys, name in actions:
        listed = re.search(rf"^\\fB(.*)\\fR +:{name}\b(?!-)", page, re.M)[1]
        assert sorted(listed.split()) == sorted(keys.split())


def test_a_bar_of_the_loadings_leads_to_its_images(study, explore):
    loadings = study.embedding("ant")[:, 0]
    names = [row["filename"] for row in study.table("list", "images")]

    tmux = explore(study, "ant:0")
    tmux.shows("ant:0")
    screen = tmux.press("BTab").still("images", "count")
    bar = re.search(r"from (\S+), to (\S+), count (\d+)", screen)
    inside = ((loadings >= float(bar[1])) & (loadings < float(bar[2]))).nonzero()[0]
    assert len(inside) == int(bar[3]) > 1

    highest = inside[loadings[inside].argmax()]
    tmux.press("Enter").shows(f"1/{len(inside)}", f"{names[highest]} ·")
