"""Labels and notes: typing them, refits, the round trip through CSV, and the raters' agreement."""

import collections
import csv
import io
import itertools
import os
import pty

import harness
import numpy as np
import pytest

CLASSES = ["semantic", "visual", "both", "neither"]
TEXTS = ["=1+1", 'a"b,c', "../x", "\x1b[2J", "two\n\n# lines", "a;b\tc", "'@x", "NA", "007", "-", "größe 猫"]
W = np.random.default_rng(0).random((harness.IMAGE_COUNT, 4)) ** 4


@pytest.fixture
def study(imported):
    imported.env["DIMSCOPE_RATER"] = "ada"
    refit(imported, W)
    return imported


def refit(dimscope, w):
    np.save(dimscope.folder / "m.npy", w)
    dimscope("import", "embedding", "m.npy", "--replace")


def labels(dimscope, *columns):
    return [tuple(row[c] for c in columns) for row in dimscope.table("list", "labels")]


def shown(dimscope):
    return [dim["label"] for dim in dimscope.table("list", "dims", "m")]


def load(dimscope, text, *options, status=0):
    (dimscope.folder / "t.csv").write_bytes(text.encode())
    return dimscope("import", "ratings", "t.csv", *options, status=status).stderr


def test_a_class_and_a_note_change_apart(study):
    study("label", "m:1", "Visual", "--note", " stripes ", "--difficulty", 3)
    study("label", "m__d1", "both")
    assert labels(study, "dim", "label", "note", "rater", "difficulty") == [(1, "both", "stripes", "ada", 3)]
    study("label", "m:1", "none")
    assert labels(study, "label", "note", "difficulty") == [(None, "stripes", None)]
    study("label", "m:1", "--note", "")
    assert labels(study) == []


def test_the_majority_is_shown_and_a_repeat_is_no_vote(study):
    for rater, label in [("a", "visual"), ("b", "visual"), ("c", "both")]:
        study("label", "m:2", label, "--rater", rater)
        study("label", "m:2", "both", "--rater", rater, "--repeat")
    assert shown(study) == [None, None, "visual", None]


def test_wrong_requests_change_nothing(study):
    for words, status, message in [
        (["m:0", "dogs"], 2, "no class"),
        (["m:0"], 2, "give a class"),
        (["m", "both"], 2, "whole model"),
        (["m:0", "both", "--difficulty", 8], 2, "difficulty"),
        (["m:0", "--difficulty", 2], 2, "goes with a class"),
        (["m:0", "both", "--accept"], 2, "--accept"),
        (["m:4", "both"], 1, "no dimension 4"),
        (["m:0@00000000", "both"], 1, "gone"),
        (["ant:0", "both"], 1, "not fitted"),
        (["m:0", "--note", "x" * 10001], 1, "limit"),
        (["m:0", "--note", "\udcff"], 1, "UTF-8"),
        (["m", "--accept"], 1, "no label is on offer"),
    ]:
        assert message in study.fails("label", *words, status=status)
    assert labels(study) == []


def test_a_refit_offers_each_label_on_the_matching_dimension(study):
    for dim in range(3):
        study("label", f"m:{dim}", CLASSES[dim], "--note", f"was {dim}")
    noise = np.random.default_rng(1).random(W.shape)
    new = np.column_stack([noise[:, 0], W[:, 2], W[:, 3], W[:, 0] + 0.3 * noise[:, 1]])
    refit(study, new)
    assert labels(study, "note", "state", "dim", "old_dim") == [
        ("was 2", "current", 1, None),
        ("was 0", "offered", 3, 0),
        ("was 1", "unplaced", None, 1),
    ]
    assert labels(study, "cos2")[1][0] == pytest.approx(np.corrcoef(W[:, 0], new[:, 3])[0, 1] ** 2, abs=1e-6)
    assert shown(study) == [None, "both", None, None]
    study("label", "m", "--accept")
    assert shown(study) == [None, "both", None, "semantic"]
    assert labels(study, "state") == [("current",), ("current",), ("superseded",), ("unplaced",)]
    refit(study, W)
    assert shown(study) == [*CLASSES[:3], None]


def test_an_offer_never_replaces_a_newer_label(study):
    study("label", "m:0", "semantic")
    study("label", "m:0", "both", "--rater", "bo")
    refit(study, 2 * W)
    study("label", "m:0", "visual")
    study("label", "m:0", "--accept")
    current = [row[1:] for row in labels(study, "state", "rater", "label") if row[0] == "current"]
    assert current == [("ada", "visual"), ("bo", "both")]
    assert "--yes" in study.fails("label", "m", "--discard", status=None)
    study("label", "m", "--discard", "--yes")
    assert labels(study, "rater", "label") == current


def test_labels_survive_compute(computed):
    computed("label", "ant:1", "semantic", "--note", "kept")
    old = computed.embedding("ant")[:, 1]
    computed("compute", "ant", "--alpha", "0.55", "--seed", 7)
    best = np.corrcoef(old, computed.embedding("ant").T)[0, 1:].argmax()
    assert labels(computed, "state", "dim", "note") == [("offered", best, "kept")]


def test_all_that_was_typed_comes_back(study, tmp_path):
    copy = study.copy_to(tmp_path / "copy")
    for number, text in enumerate(TEXTS):
        study("label", f"m:{number % 4}", CLASSES[number % 4], f"--note={text}", f"--rater={text}")
    study("label", "m:0", "both", "--difficulty", 7)
    study("label", "m:0", "visual", "--repeat")
    study("label", "neither", "--catch", 12)
    for dimscope in (study, copy):
        refit(dimscope, np.column_stack([W[:, 1:], W[:, 0] + 0.01]))
        refit(dimscope, W[:, :2] + 0.5)
    study("label", "m:1", "--rank", 2, "--note", "at another rank")
    exported = study("export", "labels").stdout
    cells = list(csv.DictReader(io.StringIO(exported)))
    assert len(cells) == len(TEXTS) + 4
    assert not [row for row in cells if row["note"].startswith(("=", "@"))]
    assert "\x1b" not in study("list", "labels").stdout
    assert "unplaced" in load(copy, exported)
    assert copy("export", "labels").stdout == exported
    assert {row for row in labels(copy, "note", "rater") if row[0]} == {(text, text) for text in TEXTS}
    before = study.table("list", "labels")
    load(study, exported)
    assert study.table("list", "labels") == before


def test_a_note_that_looks_like_a_number_comes_back(study):
    study("label", "m:0", "--note", "1,234")
    study("export", "labels", "-o", "out.csv")
    study("label", "m:0", "--note", "")
    study("import", "ratings", "out.csv")
    assert labels(study, "note") == [("1,234",)]


def test_imported_labels_are_offered_after_a_refit(study):
    load(study, "dim_id,n_raters,majority_label\nm__d1,8,visual\n")
    refit(study, 2 * W[:, ::-1])
    assert labels(study, "state", "dim", "rater", "n_raters") == [("offered", 2, "majority", 8)]


@pytest.mark.parametrize(
    "text",
    [
        "model,dim,label\nm,0,semantic\nm,1,\nm,3,both\nemu,0,visual\n",
        "\ufeffRatings;\r\n;\r\nDim ID;LABEL\r\nm:3;Mixed\r\n;\r\nm:0;Semantic\r\n",
        ",model,dim,label\n0,m,0.0,semantic\n1,m,3.0,both\n2,m,,NaN\n",
    ],
    ids=["clean", "excel", "pandas"],
)
def test_tables_of_ratings(study, text):
    assert "2 labels" in load(study, text, "--dry-run")
    assert labels(study) == []
    load(study, text, "--rater", "bo")
    assert labels(study, "dim", "label", "rater") == [(0, "semantic", "bo"), (3, "both", "bo")]


def test_an_import_keeps_what_is_newer_or_not_in_the_table(study):
    study("label", "m:0", "visual", "--note", "mine")
    study("label", "m:1", "visual")
    load(study, "dim_id,label,time\nm:0,both,\nm:1,both,2020-01-01T00:00:00Z\n")
    assert labels(study, "label", "note") == [("both", "mine"), ("visual", None)]


def test_an_empty_cell_erases_nothing(study):
    study("label", "m:0", "semantic", "--note", "careful", "--difficulty", 2)
    study("label", "m:1", "both", "--note", "old")
    study("label", "m:2", "both")
    load(study, "dim_id,label,note,difficulty\nm:0,visual,,\nm:1,,new,\nm:2,none,unsure,\n")
    assert labels(study, "label", "note", "difficulty") == [
        ("visual", "careful", 2),
        ("both", "new", None),
        (None, "unsure", None),
    ]


def filled_in(study):
    """A sheet from `export table`, labelled and then sorted, so that its stamp is in the last row."""
    study("export", "table", "dims", "m", "--columns", "model,dim,label", "-o", "sheet.csv")
    header, *rows = (study.folder / "sheet.csv").read_text().splitlines(keepends=True)
    return header + "".join(row.replace(",,", ",visual,", 1) for row in reversed(rows))


def test_a_sheet_is_tied_to_the_fit_that_it_showed(study):
    before = filled_in(study)
    refit(study, W[:, ::-1] + 0.1)
    assert "which is gone" in load(study, before, status=1)
    assert "names no fit" in load(study, "model,dim,label\nm,0,both\n", status=1)

    after = filled_in(study)
    assert "which is gone" in load(study, after + before.split("\n", 1)[1], status=1)
    assert labels(study) == []
    load(study, after)
    assert shown(study) == ["visual"] * 4


def test_a_slow_import_undoes_no_faster_label(study):
    study("label", "m:2", "both")
    os.mkfifo(study.folder / "slow.csv")
    with study.start("import", "ratings", "slow.csv") as slow:
        with (study.folder / "slow.csv").open("w") as pipe:
            study("label", "m:0", "semantic", "--note", "typed meanwhile")
            study("label", "m:2", "none")
            pipe.write("dim_id,label\nm:0,visual\nm:1,visual\nm:2,visual\n")
        assert "kept 2 labels" in slow.communicate()[1]
    assert labels(study, "dim", "label", "note") == [(0, "semantic", "typed meanwhile"), (1, "visual", None)]


def test_a_label_that_changes_while_discard_asks_is_kept(study):
    study("label", "m:0", "both")
    refit(study, W + 0.1)
    keyboard, terminal = pty.openpty()
    with study.start("label", "m", "--discard", stdin=terminal) as discard:
        assert discard.stderr.read(10) == "This drops"
        refit(study, W)
        study("label", "m:0", "--note", "wanted after all")
        os.write(keyboard, b"y\n")
        assert "changed meanwhile" in discard.communicate()[1]
    os.close(keyboard)
    os.close(terminal)
    assert labels(study, "note") == [("wanted after all",)]


def test_bad_ratings_change_nothing(study):
    for text, message in [
        ("dim_id,label\nm:0,both\nm:1,dogs\n", "line 3: 'dogs' is no class"),
        ("dim_id,label\nm:0,both\nm:9,both\n", "line 3: m has no dimension 9"),
        ("dim_id,label\nm:0,both\nm:0,visual\n", "add a column `rater`"),
        ("dim_id,label\nm:0@12345678,both\n", "gone"),
        ("dim_id,label\nemu:0,both\n", "no model"),
        ("dim,label\n0,both\n", "names no model"),
        ("dim_id,label,difficulty\nm:0,both,9\n", "up to 7"),
        ("dim_id,score\nm:0,3\n", "needs a column named 'label'"),
    ]:
        assert message in load(study, text, status=1)
    assert labels(study) == []


def majorities(votes):
    counts = collections.Counter(votes)
    best = [label for label in counts if counts[label] == max(counts.values())]
    return collections.defaultdict(float, dict.fromkeys(best, 1 / len(best)))


def split_half(votes):
    chances = []
    for half in itertools.combinations(range(len(votes)), len(votes) // 2):
        one, other = majorities(votes[list(half)]), majorities(np.delete(votes, half))
        chances.append(sum(one[label] * other[label] for label in CLASSES))
    return np.mean(chances)


@pytest.mark.parametrize("raters", [2, 7, 8])
def test_agreement_matches_a_count_over_every_split(study, raters):
    votes = np.random.default_rng(raters).choice(CLASSES, (4, raters), p=[0.5, 0.3, 0.1, 0.1])
    lines = [f"m:{dim},r{rater},{label}\n" for (dim, rater), label in np.ndenumerate(votes)]
    load(study, "dim_id,participant,label\n" + "".join(lines) + f"m:0,r0,{votes[0, 0]}\n")
    for grid, label in enumerate(["neither", "visual"]):
        study("label", label, "--catch", grid, "--rater", "r0")
    halves = [split_half(row) for row in votes]
    assert [
        row["split_half"] for row in study.table("analyze", "agreement", "--table", "dims")
    ] == pytest.approx(halves)
    agrees = np.array([[majorities(row)[label] for label in row] for row in votes])
    overall = study.table("analyze", "agreement")[0]
    assert (overall["agreement"], overall["split_half"]) == pytest.approx((agrees.mean(), np.median(halves)))
    groups = collections.Counter(next(iter(m)) if len(m) == 1 else "tied" for m in map(majorities, votes))
    assert {
        row["label"]: row["dims"] for row in study.table("analyze", "agreement")[1:] if row["dims"]
    } == groups
    each = study.table("analyze", "agreement", "--table", "raters")
    assert [row["agreement"] for row in each] == pytest.approx(agrees.mean(axis=0))
    assert [each[0][c] for c in ("rated", "repeats", "consistency", "catches", "caught")] == [4, 1, 1, 2, 0.5]


def test_agreement_from_the_counts_of_a_crowd(study):
    header = "dim_id,majority_label,n_raters,n_semantic,n_visual,n_both,n_neither\n"
    load(study, header + "m__d0,both,8,2,1,5,0\nm__d1,visual,300,20,250,20,10\n")
    few, many = study.table("analyze", "agreement", "--table", "dims")
    assert few["split_half"] == pytest.approx(split_half(np.repeat(CLASSES, [2, 1, 5, 0])))
    assert (many["agreement"], many["split_half"]) == pytest.approx((250 / 300, 1))
    both = study.table("analyze", "agreement", "--table", "confusion")[2]
    assert (both["dissents"], both["semantic"]) == pytest.approx((3, 2 / 3))


def test_labels_of_a_model_called_none_come_back(computed, tmp_path):
    computed("rename", "ant", "None")
    fresh = computed.copy_to(tmp_path / "fresh")
    computed("label", "None:1", "visual")
    computed("export", "labels", "-o", tmp_path / "labels.csv")
    fresh("import", "ratings", tmp_path / "labels.csv")
    assert [(row["model"], row["label"]) for row in fresh.table("list", "labels")] == [("None", "visual")]
