"""Clusters, the atlas, report cards, trajectories and contrasts, against NumPy and SciPy."""

import csv
import re

import exported
import matching
import numpy as np
import pandas as pd
import pytest
import zoo
from scipy import stats
from scipy.cluster import hierarchy
from sentences import check_findings
from test_presence import presence
from zoo import EMBEDDINGS, METADATA, MODELS, WIDTH, analyze, close, frame

COLUMNS = np.hstack(list(EMBEDDINGS.values())).astype(float)
# [dimension, model]
PRESENCE = np.column_stack([presence(COLUMNS, w) for w in EMBEDDINGS.values()])
CLEARLY_ABSENT = 0.45


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    dimscope = zoo.make_store(tmp_path_factory.mktemp("zoo"))
    zoo.import_table(dimscope, "metadata", METADATA)
    return dimscope


@pytest.fixture(scope="module")
def clusters():
    """The members of each, as indices of COLUMNS."""
    tree = hierarchy.linkage(COLUMNS.T, "complete", "correlation")
    numbers = hierarchy.fcluster(tree, 0.75, "distance")
    return [tuple(np.flatnonzero(numbers == number)) for number in set(numbers)]


def indices(table):
    return (table.model.map(MODELS.index) * WIDTH + table.dim).astype(int)


def scores_in(study, model, peers):
    """The model's mean null-adjusted match in each peer."""
    threshold = matching.column(study, model, "null_threshold")
    cos2 = [matching.matched(EMBEDDINGS[model], EMBEDDINGS[peer])[0] for peer in peers]
    return matching.adjusted(np.array(cos2), threshold).mean(1)


def test_clusters(study, clusters):
    members, table = analyze(study, "clusters", table="members"), analyze(study, "clusters")
    found = indices(members).groupby(members.cluster).agg(lambda rows: tuple(sorted(rows)))
    assert sorted(found) == sorted(clusters)
    for rows, representative in zip(found, indices(table), strict=True):
        fits = [stats.pearsonr(COLUMNS[:, row], COLUMNS[:, rows].mean(1))[0] for row in rows]
        assert representative == rows[np.argmax(fits)]
        close(members.correlation[indices(members) == representative], [max(fits)], 1e-5)

    close(analyze(study, "clusters", table="presence")[MODELS], PRESENCE[indices(table)], 1e-4)
    assert table.holding_networks.is_monotonic_decreasing
    assert analyze(study, "clusters", "--as-published").networks.is_monotonic_decreasing
    assert check_findings(study, "clusters")["clusters"]["value"] == len(clusters)


def test_atlas(study, clusters):
    words = ["--least", "2", "--by", "model_class"]
    concepts = analyze(study, "atlas", *words, "--embedding", "consensus.npy")
    holders = (PRESENCE[indices(analyze(study, "clusters"))] >= 0.5).sum(1)
    assert list(concepts.models) == list(holders[holders > 1])

    consensus = np.load(study.folder / "consensus.npy")
    top, held, groups = (analyze(study, "atlas", *words, table=name) for name in ["top", "map", "groups"])
    tiles = analyze(study, "atlas", *words, table="presence")
    assert tiles.heading.str.match(r"(CNN|Mixer|ViT): m\d\d").all()
    for concept, representative in enumerate(indices(concepts)):
        rows = next(rows for rows in clusters if representative in rows)
        mean = pd.Series(COLUMNS[:, rows].mean(1))
        close(consensus[:, concept], mean, 1e-5)
        grid = top[top.concept == concept]
        assert grid.row.iloc[0] == mean.idxmax() and grid.loading.is_monotonic_decreasing
        close(grid.loading, mean[grid.row], 1e-5)

        shown = tiles[tiles.concept == concept].sort_values("model")
        close(shown.presence, PRESENCE[representative], 1e-4)
        shown = shown.dropna()
        close(shown.correlation, [mean.corr(pd.Series(COLUMNS[:, i])) for i in indices(shown)], 1e-5)

        has = pd.Series(PRESENCE[representative] >= 0.5)
        close(held.loc[concept, MODELS], has)
        close(groups.share[groups.concept == concept], has.groupby(METADATA.model_class).mean())
    check_findings(study, "atlas", *words)


def test_card(study):
    words = ["card", "--model", "m02", "--share", "0.4"]
    others = [m for m in range(len(MODELS)) if m != 2]
    models = frame(study, "list", "models", "--sort", "model")
    u = models.universality
    standing = analyze(study, *words, table="standing").set_index("measure").loc["universality"]
    close(standing[["value", "above", "median"]], [u[2], np.mean(u[others] < u[2]), u[others].median()])
    close(standing[["low", "high"]], models.loc[2, ["universality_low", "universality_high"]])

    own = PRESENCE[2 * WIDTH : 3 * WIDTH, others]
    nearest = analyze(study, *words, table="nearest")
    close(nearest.likeness, sorted(own.mean(0), reverse=True), 1e-5)
    close(nearest.adjusted, scores_in(study, "m02", nearest.model), 1e-5)

    unique = analyze(study, *words, table="unique")
    assert list(unique.dim) == list(np.flatnonzero(own.max(1) < CLEARLY_ABSENT))
    assert set(unique.verdict) == {"unconfirmed"}
    assert "unconfirmed" in study("analyze", *words).stderr

    concepts = PRESENCE[indices(analyze(study, "clusters"))]
    lacked = ((concepts[:, others] >= 0.5).mean(1) >= 0.4) & (concepts[:, 2] < CLEARLY_ABSENT)
    assert list(analyze(study, *words, table="lacking").concept) == list(np.flatnonzero(lacked))
    assert check_findings(study, *words)["lacking"]["value"] == lacked.sum() > 0


def test_contrast(study):
    words = ["contrast", "--model", "m11", "--against", "m00"]
    differences = scores_in(study, "m11", MODELS[1:11]) - scores_in(study, "m00", MODELS[1:11])
    row = analyze(study, *words).iloc[0]
    close([row.difference, row.networks], [differences.mean(), 10], 1e-5)
    assert 0 < row.low < row.difference < row.high and row.p < 0.05

    reverse = analyze(study, "contrast", "--model", "m00", "--against", "m11").iloc[0]
    close([-reverse.high, -reverse.low, reverse.p], [row.low, row.high, row.p])

    absent = [i for i in range(11 * WIDTH, 12 * WIDTH) if PRESENCE[i, 0] < CLEARLY_ABSENT]
    absent += [i for i in range(WIDTH) if PRESENCE[i, 11] < CLEARLY_ABSENT]
    assert sorted(indices(analyze(study, *words, table="dims"))) == sorted(absent)
    assert next(iter(check_findings(study, *words))) == "difference"


def test_a_contrast_needs_peers_for_its_test_but_not_for_its_dimensions(study):
    words = ["contrast", "--model", "m11", "--against", "m00", "--where"]
    few = study.table("analyze", *words, "model in (m00, m05, m06, m11)")[0]
    assert few["difference"] > 0 and few["low"] is few["p"] is None
    assert "a third network" in study("analyze", *words, "model in (m00, m11)").stderr
    assert len(analyze(study, *words, "model in (m00, m11)", table="dims")) > 0
    assert "another model" in study.fails(
        "analyze", "contrast", "--model", "m00", "--against", "m00", status=2
    )


def test_a_concept_in_pieces_is_not_lacking_and_noise_is_farthest(dimscope):
    random = np.random.default_rng(0)
    parts = random.gamma(0.5, size=(600, 8))
    whole = np.column_stack([parts[:, :3].sum(1), parts[:, 3]])
    embeddings = {
        f"whole{i}": np.c_[whole + random.gamma(0.08, size=(600, 2)), parts[:, 4 + i]] for i in range(3)
    }
    embeddings |= {"concept": parts[:, :3], "model_concept": random.uniform(1, 2, size=(600, 3))}
    matching.add(dimscope, embeddings)
    dimscope("reference", "add", *embeddings)
    dimscope("compute", *matching.QUICK)

    assert list(analyze(dimscope, "card", "--model", "concept", table="lacking").dim) == [1]
    assert analyze(dimscope, "card", "--model", "whole0", table="nearest").model.iloc[-1] == "model_concept"
    assert "None of them is near" in dimscope("analyze", "card", "--model", "model_concept").stderr
    first = analyze(dimscope, "atlas", table="map").iloc[0]
    assert list(first[["concept", "model_model_concept", "model_concept"]]) == [0, 1, 0]


def test_what_does_not_recur_is_marked_and_never_claimed(dimscope, explore):
    for seed in range(3):
        features = np.random.default_rng(seed).normal(size=(zoo.IMAGES, 30))
        np.save(dimscope.folder / f"net{seed}.npy", features)
    zoo.import_table(dimscope, "images", pd.DataFrame({"filename": zoo.FILENAMES}))
    dimscope("import", "features", "net0.npy", "net1.npy", "net2.npy")
    dimscope("compute", "--rank", 20, "--alpha", 0.6, *matching.QUICK)

    dims = analyze(dimscope, "card", "--model", "net0", table="dims")
    alone = dims[dims.presence < 0.5]
    assert list(alone.verdict == "fleeting") == list(alone.recurrence < 0.75)
    assert list(alone.verdict == "own") == list((alone.recurrence == 1) & (alone.presence < CLEARLY_ABSENT))
    assert "fleeting" in set(alone.verdict)

    members = analyze(dimscope, "clusters", table="members")
    recurring = members[members.recurrence >= 0.75]
    assert recurring.groupby("cluster").representative.first().all()

    recurrence = members.set_index(["model", "dim"]).recurrence
    fleeting, lasting = recurrence["net0"].idxmin(), recurrence["net0"].idxmax()
    for match in dimscope.table("list", "matches", f"net0:{fleeting}"):
        assert match["recurrence"] == recurrence[match["model"], match["dim"]]
    assert "(does not recur)" in dimscope("explain", f"net0:{fleeting}").stderr
    assert "(does not recur)" not in dimscope("explain", f"net0:{lasting}").stderr

    marked = set(recurrence["net0"].index[recurrence["net0"] < 0.75])
    screen = explore(dimscope, "net0", size=(120, 60)).still(f"? marks {len(marked)} not found again")
    assert {int(dim) for dim in re.findall(r"^\W*(\d+) ?\?", screen, re.M)} == marked


def test_a_trajectory_follows_the_step_and_names_checkpoints(dimscope):
    random = np.random.default_rng(0)
    shared = random.gamma(0.5, size=(600, 2))

    def holding(share):
        """Has the first shared column, and that share of the second."""
        noise = random.gamma(0.5, size=(600, 2))
        return np.c_[
            shared[:, 0] + 0.5 * noise[:, 0], shared[:, 1] * share**0.5 + noise[:, 1] * (1 - share) ** 0.5
        ]

    names = ["run.c", "run.a", "run.b"]
    embeddings = {name: holding(share) for name, share in zip(names, [0.1, 0.5, 0.9], strict=True)}
    matching.add(dimscope, embeddings | {f"peer{i}": holding(0.85) for i in range(3)})
    steps = {"model": names, "network": "run", "step": [9, 10, 100], "depth": 1}
    zoo.import_table(dimscope, "metadata", pd.DataFrame(steps | {"checkpoint": ["start", "middle", "best"]}))
    peers = [f"peer{i}" for i in range(3)]
    zoo.import_table(dimscope, "metadata", pd.DataFrame({"model": peers, "network": peers}))
    dimscope("compute", *matching.QUICK)

    assert list(analyze(dimscope, "trajectory").model) == names
    assert list(analyze(dimscope, "trajectory", "--along", "checkpoint").model) == names[::-1]
    changes = analyze(dimscope, "trajectory", table="changes")
    assert list(changes.model + " " + changes.change) == ["run.b gained"]
    check_findings(dimscope, "trajectory")

    dimscope("export", "figure", "trajectory", "-o", "steps.svg")
    with (dimscope.folder / "steps.points.csv").open() as file:
        assert [row["label"] for row in csv.DictReader(file)] == ["start", "middle", "best"]
    assert ">middle<" in (dimscope.folder / "steps.svg").read_text()


def test_layers_are_in_order_of_depth_and_each_has_its_own_checkpoints(study, tmp_path):
    study = study.copy_to(tmp_path)
    table = {
        "model": MODELS[:7],
        "network": ["deep"] * 3 + ["run"] * 4,
        "depth": [1, 0.25, 0.5, 0.5, 1, 0.5, 1],
        "layer": ["c", "a", "b", "low", "top", "low", "top"],
        "step": [None] * 3 + [20, 20, 3, 3],
    }
    zoo.import_table(study, "metadata", pd.DataFrame(table))
    study("compute")

    steps = analyze(study, "trajectory")
    assert list(steps.model) == ["m01", "m02", "m00", "m05", "m03", "m06", "m04"]
    assert list(steps.track) == ["deep"] * 3 + ["run.low"] * 2 + ["run.top"] * 2
    assert not steps.nearest[:3].isin(MODELS[:3]).any()
    assert analyze(study, "contrast", "--model", "m00", "--against", "m03").networks[0] == 5


def test_the_explorer_shows_pieces_intervals_and_who_lacks_a_concept(dimscope, explore):
    random = np.random.default_rng(0)
    parts = random.gamma(0.5, size=(600, 8))
    embeddings = {f"whole{i}": np.c_[parts[:, :3].sum(1), random.gamma(0.5, size=(600, 2))] for i in range(2)}
    matching.add(dimscope, embeddings | {"parts": parts[:, :3], "concept": parts[:, 5:]})
    dimscope("reference", "add", *embeddings, "parts", "concept")
    dimscope("compute", *matching.QUICK)
    dimscope("analyze", "atlas")

    dim = dimscope.table("list", "dims", "whole0", "--where", "dim = 0")[0]
    tmux = explore(dimscope, "whole0:0", size=(120, 40))
    tmux.shows(f"u {dim['universality_low']:.2f} to {dim['universality_high']:.2f}")
    tmux.press("m").shows("Absent from 1 of 3 other models: concept")
    tmux.press("/split", "Enter").shows("piece 0", "piece 1", "piece 2")
    tmux.press("A").shows("Concepts, the most widely shared")
    tmux.press("Enter").shows("models that lack it: 1")


def test_a_name_keeps_clear_of_the_fitted_line(dimscope):
    """The line is level, and runs through the named point, so the name goes above it."""
    matching.add(dimscope, matching.make_embeddings(1))
    (dimscope.folder / "data.csv").write_text("x,y,name\n0,0,\n0,2,\n1,1,middle\n2,0,\n2,2,\n")
    dimscope("export", "figure", "plot", "data.csv", "--x", "x", "--y", "y", "--names", "name", "-o", "f.svg")

    path = dimscope.folder / "f.svg"
    name = next(text for text in exported.elements(path, "text") if text.text == "middle")
    assert name.get("text-anchor") == "middle"
