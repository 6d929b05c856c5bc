"""What the explorer has other processes do: jobs, labels, ratings, analyses and exports."""

import csv
import re
import shlex
import subprocess
import time

import harness
import numpy as np
import pytest
import terminals
from PIL import Image

# The paper's solver with many seeds runs for minutes.
ENDLESS = ["r", "Down", "40", "Down", "grid", "Down", "30", "Down", "b", "Enter"]


def states(dimscope):
    return [job["state"] for job in dimscope.table("jobs", "--sort", "id")]


@pytest.fixture
def store(computed):
    yield computed
    computed("jobs", "cancel", status=None)


def test_a_recompute_outlives_the_explorer(explore, store):
    """It waits in the queue, so that it is sure to be unfinished when the explorer quits."""
    tmux = explore(store, "bee").press(*ENDLESS)
    tmux.shows("▶")
    harness.wait_for(lambda: states(store) == ["done", "running"], "the job to leave the queue")
    tmux.press("2", "/ant", "Enter", "r", "Down", "Down", "0.7").shows("recompute ant", "1 fit and the match")
    tmux.press("Enter").shows("+1")
    tmux.press("3", "j", "Enter").shows("pictures", "▶")
    tmux.press("Q").shows("exit status 0")
    assert states(store) == ["done", "running", "queued"]

    tmux = explore(store).press("6")
    assert re.search(r"3  queued.*\n.*2  running", tmux.shows("compute ant", "compute bee"))
    tmux.press("j", "x", "2", "/ant", "Enter").shows("job 3 done", "0.70", without=["▶"])
    assert tmux.cursor_line().startswith("▸ant")
    assert states(store) == ["done", "cancelled", "done"]
    tmux.press("w").shows(" to 0.70", "old_dim")
    tmux.press("6", "g", "j", "r").shows("▶", "log of job 4")


def test_a_hang_up_ends_the_explorer_but_not_its_job(explore, store):
    tmux = explore(store, command=f"echo ready; read line; exec {harness.PROGRAM} ant")
    tmux.press("Enter").shows("dimensions")
    pid = tmux.run("display", "-p", "#{pane_pid}").strip()
    tmux.press(*ENDLESS).shows("▶")
    tmux.run("kill-server")
    harness.wait_for(lambda: not terminals.is_alive(pid), "the explorer to end")
    harness.wait_for(lambda: states(store) == ["done", "running"], "the job to run")


def test_marked_models_are_fitted_at_another_rank(explore, store):
    tmux = explore(store).press("2", "smodel", "Enter", "Space", "Space", "r", "Down", "3", "Down", "0.5")
    tmux.shows("recompute 2 marked models", "2 fits and the match at rank 3")
    tmux.press("Enter").shows("# shows the study at its rank, 3")
    fitted = store.table("list", "models", "--rank", 3, "--where", "state = ready")
    assert [model["model"] for model in fitted] == ["ant", "bee"]
    tmux.press("#3", "Enter", "3").shows("rank 3", "1/6")


def test_a_label_follows_its_dimension_through_a_refit(explore, store):
    tmux = explore(store, "ant:1").press("Lsem", "Enter")
    tmux.shows("labelled semantic")
    tmux.press("a", "--round things", "Enter").shows("semantic · --round things")
    (label,) = store.table("list", "labels")
    assert [label[name] for name in ("model", "dim", "label", "note", "rater")] == [
        "ant", 1, "semantic", "--round things", "ada"]  # fmt: skip
    store("compute", "ant", "--alpha", "0.45", "--seed", "7")
    became = store.table("list", "changes", "ant")[1]["dim"]
    tmux.shows(f"ant:{became} · u", "K keeps the label from before the refit")
    tmux.press("K").shows("semantic · --round things", without=["K keeps"])
    assert store.table("list", "dims", "ant")[became]["label"] == "semantic"


@pytest.mark.parametrize(
    ("keys", "column", "value"), [("acareful", "note", "careful"), ("Lvisual", "label", "visual")]
)
def test_what_is_typed_during_a_refit_lands_on_the_column_that_was_shown(explore, store, keys, column, value):
    np.save(store.folder / "ant.npy", 2 * store.embedding("ant")[:, ::-1])
    (store.folder / "tmp").mkdir()
    tmux = explore(store, "ant:0", TMPDIR=str(store.folder / "tmp"))
    tmux.press(keys).shows(f"{column}: {value}")
    store("import", "embedding", "ant.npy", "--replace")
    tmux.press("Enter")
    (label,) = harness.wait_for(lambda: store.table("list", "labels"))
    assert [label[name] for name in (column, "state", "old_dim", "dim")] == [value, "offered", 0, 3]
    assert not list((store.folder / "tmp").iterdir())


def test_the_cursor_and_marks_follow_a_refit(explore, store):
    np.save(store.folder / "ant.npy", store.embedding("ant")[:, [2, 3, 1, 0]])
    tmux = explore(store, "ant")
    tmux.press("sdim", "Enter", "Space").shows("1 marked 2/4")
    store("import", "embedding", "ant.npy", "--replace")
    tmux.shows("1 marked 3/4", re.compile(r"^\* +3 ", re.M), re.compile("^▸ +2 ", re.M))


def test_rating_hides_names_resumes_and_keeps_raters_apart(explore, store):
    def labels(count):
        return harness.wait_for(lambda: len(rows := store.table("list", "labels")) == count and rows)

    tmux = explore(store, "ant").press("R", "Enter")
    screen = tmux.still("grid 1 of 4 · ada")
    assert not any(word in screen for word in [*harness.CATEGORIES, "ant:", "0."])
    tmux.press("s", "v").shows("grid 3 of 4")
    labels(2)
    tmux.press("u", "b", "Q").shows("exit status 0")
    harness.wait_for(lambda: sorted(row["label"] for row in labels(2)) == ["both", "semantic"])

    tmux = explore(store, "ant")
    tmux.press("R", "Enter").shows("grid 3 of 4 · ada")
    tmux.press("n", "n").shows("ada has rated all 4 grids")
    tmux.press("q", "R", "bo", "Down", "Down", "y", "Enter", "n").shows("grid 1 of 4 · bo · how hard")
    tmux.press(*"3n3n3n3").shows("bo has rated all 4 grids")
    assert [(row["label"], row["difficulty"]) for row in labels(8) if row["rater"] == "bo"] == [
        ("neither", 3)
    ] * 4
    tmux.press("Enter").shows("Over 4 dimensions, agreement")


def test_an_analysis_runs_or_says_what_it_needs(explore, store):
    tmux = explore(store)
    tmux.press("5", "/triplets", "Enter").shows("It needs", "dimscope import triplets")
    tmux.press(":analyze variance", "Enter").shows("decile", "[dims]")
    # The second result looks like the first, so the form must be seen between them.
    tmux.press("r", "Up", "model != cod").shows("model != cod", without=["[dims]"])
    tmux.press("Enter").shows("[dims]", "decile")
    tmux.press("BTab").shows("--where 'model != cod'")
    tmux.press(":analyze cka", "Enter").shows("CKA against universality", "job 2 done")
    store("compute", "ant", "--alpha", "0.6")
    tmux.shows("Stale")


def test_a_stale_row_never_opens_a_renumbered_dimension(explore, store):
    fitted = int(time.time())
    harness.wait_for(lambda: int(time.time()) > fitted, "the next second, since times are kept in seconds")
    tmux = explore(store)
    tmux.press(":analyze variance", "Enter").shows("[dims]")
    store("compute", "ant", "--alpha", "0.6")
    tmux.shows("Stale")
    tmux.press("Tab", "Tab", "f", "model = bee and dim = 1", "Enter").shows("bee:1")
    tmux.press("Enter").shows("pictures", "bee:1")
    tmux.press("q", "f", "C-u", "model = ant and dim = 1", "Enter").shows("▸ant", without=["ant:1"])
    tmux.press("Enter").shows("ant · U", "━ dimensions")
    tmux.press("q", "Space", "Lboth", "Enter").shows("1 marked", "not of a dimension that it has now")
    store("analyze", "variance")
    tmux.press("C-l").shows("ant:1", without=["Stale", "marked"])


def exported(tmux, store, *keys):
    """The file that the keys have the explorer write."""
    before = set(store.folder.iterdir())
    screen = tmux.press(*keys, "Enter").shows("wrote ")
    path = store.folder / re.search(r"wrote (.*)", screen)[1]
    assert path.exists() and path not in before
    tmux.press("C-l").shows(without=["wrote "])
    return path


def read_rows(path):
    with path.open() as file:
        return list(csv.DictReader(file))


def test_exports_are_of_what_is_on_screen(explore, store):
    tmux = explore(store, "bee:2")
    grid = exported(tmux, store, "e")
    assert grid.name == "bee__d2.png"
    store("export", "grid", "bee:2", "-o", "direct.png")
    assert Image.open(grid).tobytes() == Image.open(store.folder / "direct.png").tobytes()
    assert exported(tmux, store, "e", " --tile 16").name == "bee__d2-2.png"
    assert "--matches" in Image.open(exported(tmux, store, "m", "e")).text["Command"]

    best = store.table("list", "dims", "--sort", "-universality")[:2]
    sheet = Image.open(exported(tmux, store, "3", "Space", "Space", "e")).text["Command"]
    assert re.findall(r"(\w+):(\d)@", sheet) == [(row["model"], str(row["dim"])) for row in best]
    table = exported(tmux, store, "e", "C-u", "table my marks.csv")
    rows = read_rows(table)
    assert [(row["model"], int(row["dim"])) for row in rows] == [(row["model"], row["dim"]) for row in best]
    table.unlink()
    subprocess.run(
        [harness.PROGRAM, *shlex.split(rows[0]["export_command"])[1:]], cwd=store.folder, check=True
    )
    assert read_rows(table) == rows

    chart = exported(tmux, store, "4", "Ysparsity", "Enter", "fmodel = ant", "Enter", "e", "C-w", "plot.svg")
    assert "sparsity" in chart.read_text()
    points = sorted(float(row["sparsity"]) for row in read_rows(chart.with_suffix(".points.csv")))
    assert points == pytest.approx(sorted(row["sparsity"] for row in store.table("list", "dims", "ant")))
    tmux.press("e", "C-w", "no/such/folder.png", "Enter").shows("No such file")


def test_the_atlas_is_exported_and_grouped(explore, store):
    (store.folder / "metadata.csv").write_text("model,kind\nant,insect\nbee,insect\ncod,fish\n")
    store("import", "metadata", "metadata.csv")
    tmux = explore(store).press("A")
    tmux.shows("Concepts, the most widely shared")
    assert "concept = 1" in Image.open(exported(tmux, store, "j", "Enter", "e")).text["Command"]
    tmux.press("q", "Z", "Tab", "Enter").shows("Concepts, the most widely shared", "job 3 done")
    tmux.press("BTab").shows("analyze atlas --by kind")


def test_exports_take_quotes_filters_and_uncapped_lists(explore, store):
    tmux = explore(store, "bee:2")
    chart = exported(tmux, store, "4", "e", "C-u", "chart a.svg --title 'My best' --x-label \"u's mean\"")
    assert "My best" in chart.read_text() and "s mean" in chart.read_text()
    matches = exported(tmux, store, "q", "m", "[", "f", "model = cod", "Enter", "e")
    assert "--where 'model = cod' --sort presence" in Image.open(matches).text["Command"]
    rows = read_rows(exported(tmux, store, "q", "t", "e", "C-u", "table top.csv"))
    assert "highest bee:2@" in rows[0]["export_command"]
    assert [int(row["row"]) for row in rows[:10]] == list(np.argsort(-store.embedding("bee")[:, 2])[:10])


def test_stale_results_are_never_exported_as_something_else(explore, store):
    tmux = explore(store).press("A")
    tmux.shows("Concepts, the most widely shared")
    members = read_rows(exported(tmux, store, "Enter", "Tab", "e", "C-u", "table members.csv"))
    assert "atlas" in members[0]["export_command"] and {row["concept"] for row in members} == {"0"}
    tmux.press("q")
    store("remove", "cod")
    tmux.shows("Stale")
    tmux.press("Enter", "e", "Enter").shows("this analysis is stale")
    store("analyze", "atlas")
    tmux.shows("its concepts have other numbers")
    tmux.press("3", "e", "C-u", "table d.csv", "Enter").shows("wrote d.csv; this shows stale results")


def labels_in(store, *words):
    return {(row["model"], row["dim"]): row["label"] for row in store.table("list", "labels", *words)}


def test_marks_count_when_hidden_but_not_at_another_rank(explore, store):
    store("compute", "--rank", 3, *harness.QUICK_FIT[2:])
    best = [(row["model"], row["dim"]) for row in store.table("list", "dims", "--sort", "-universality")[:2]]
    tmux = explore(store).press("3", "Space", "Space", "f", "universality < 0", "Enter", "Lvisual", "Enter")
    harness.wait_for(lambda: labels_in(store) == dict.fromkeys(best, "visual"), "the labels")
    rows = read_rows(exported(tmux, store, "e", "C-u", "table hidden.csv"))
    assert [(row["model"], int(row["dim"])) for row in rows] == best
    assert f'fit = "{rows[0]["fit"]}"' in rows[0]["export_command"]
    tmux.shows("2 marked")
    tmux.press("#3", "Enter").shows("rank 3", without=["marked"])


def test_an_answer_that_was_undone_never_overtakes_its_correction(explore, store):
    tmux = explore(store).press("R", "Enter")
    tmux.shows("grid 1 of 12")
    tmux.run("send-keys", "-l", "suv" * 12)
    tmux.shows("has rated all")
    harness.wait_for(lambda: list(labels_in(store).values()) == ["visual"] * 12, "the answers", seconds=30)


def test_a_long_note_is_not_cut_by_editing(explore, store):
    store("label", "bee:2", "--note", "word " * 600 + "end", "--rater", "ada")
    explore(store, "bee:2").press("a").shows("too long to edit here")


def test_copy_names_the_fit(explore, store):
    tmux = explore(store, "cod:3")
    tmux.run("set", "-g", "set-clipboard", "on")
    address = "cod:3@" + store.table("list", "dims", "cod")[3]["fit"]
    tmux.press("y").shows(f"copied {address}")
    assert tmux.run("show-buffer") == address


def test_a_summary_leads_to_the_dimensions_behind_it(explore, store):
    dims = store.table("analyze", "variance", "--table", "dims")
    last = next(row for row in dims if row["decile"] == 10)
    tmux = explore(store).press(":analyze variance", "Enter")
    tmux.shows("[dims]")
    tmux.press("G", "Enter").shows("dims where decile = 10")
    tmux.press("Enter").shows(f"{last['model']}:{last['dim']} · u")
    tmux.press(":analyze clusters", "Enter").shows("How widely clusters")
    screen = tmux.press("Tab", "Enter").still("members where cluster = ")
    cluster = int(re.search(r"cluster = (\d+)", screen)[1])
    assert f"1/{store.table('analyze', 'clusters')[cluster]['size']} of 12" in screen


def test_the_form_hands_a_fit_to_slurm(explore, store):
    sbatch = store.folder / "bin" / "sbatch"
    sbatch.parent.mkdir()
    sbatch.write_text('#!/bin/sh\necho "sbatch: error: no partition gpu" >&2\nexit 1\n')
    sbatch.chmod(0o755)
    tmux = explore(store, "ant", PATH=f"{sbatch.parent}:{store.env['PATH']}")
    tmux.press("r", "Up", "gpu", "Up", "s").shows("[slurm]")
    tmux.press("Enter").shows("no partition gpu")
