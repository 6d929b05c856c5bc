"""Factorization, decoding, the lesion and the simulation, against NumPy and scikit-learn."""

import subprocess
import sys

import harness
import numpy as np
import pandas as pd
import pytest
import zoo
from scipy import stats
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.svm import LinearSVC
from zoo import analyze, close

METRICS = ["factorization", "invariance", "subspace_invariance", "covariance_factorization", "dimensionality"]
SCENES = pd.DataFrame(
    [(f"{p}_{g}_{v}.png", p, f"g{g}") for g in range(8) for p in ("light", "pose") for v in range(5)],
    columns=["filename", "parameter", "group"],
)


def covariances(x, groups):
    means = pd.DataFrame(x).groupby(np.asarray(groups)).transform("mean").to_numpy()
    return np.cov((x - means).T, bias=True), np.cov(means.T, bias=True), means


def metrics(x, groups, share=0.9, total=None):
    within, between, _ = covariances(x, groups)
    values, vectors = np.linalg.eigh(between)
    size = np.searchsorted(values[::-1].cumsum(), share * values.sum()) + 1
    w, b = (np.trace(vectors[:, -size:].T @ c @ vectors[:, -size:]) for c in (within, between))
    spectrum = np.linalg.eigvalsh(within + between)
    return [
        1 - w / np.trace(within),
        1 - np.trace(within) / (total or spectrum.sum()),
        b / (w + b),
        1 - np.sum(within * between) / np.linalg.norm(within) / np.linalg.norm(between),
        spectrum.sum() ** 2 / np.sum(spectrum**2),
    ]


def responses(seed, groups, units):
    random = np.random.default_rng(seed)
    codes = pd.factorize(np.asarray(groups))[0]
    offsets = random.normal(size=(len(codes), units)) * random.exponential(size=units)
    return 1000 + 0.6 * random.normal(size=(codes.max() + 1, units))[codes] + offsets


def save(dimscope, **models):
    for name, x in models.items():
        np.save(dimscope.folder / f"{name}.npy", x)
    return [f"{name}.npy" for name in models]


def with_categories(dimscope, groups, **models):
    names = [f"f{i}.png" for i in range(len(groups))]
    zoo.import_table(dimscope, "images", pd.DataFrame({"filename": names, "category": groups}))
    if models:
        dimscope("import", "features", *save(dimscope, **models))


def with_scenes(dimscope, table=SCENES, *words, **models):
    table.to_csv(dimscope.folder / "scenes.csv", index=False)
    return dimscope("import", "scenes", "scenes.csv", *save(dimscope, **models), *words)


def peak_megabytes(dimscope, *words):
    """Through a small parent, since a child's peak starts at its parent's size."""
    parent = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, stdout=sys.stderr);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    command = [sys.executable, "-c", parent, harness.PROGRAM, *map(str, words)]
    return int(subprocess.check_output(command, env=dimscope.env)) / 1024


def test_worked_case(dimscope):
    with_categories(dimscope, list("aabb"), m=np.array([[2.0, 1], [0, -1], [-1, 2], [-1, -2]]))
    table = analyze(dimscope, "factorization")
    assert list(table)[:7] == ["model", "parameter", *METRICS]
    close(table.loc[0, METRICS[:4]], [5 / 6, 1 / 4, 2 / 3, 0.811018])


@pytest.mark.parametrize("units", [3, 20, 90])
def test_unequal_groups_and_rotation(dimscope, units):
    groups = np.random.default_rng(units).choice(list("abcdefg"), 50)
    x = responses(units, groups, units)
    with_categories(dimscope, groups, plain=x, turned=x @ stats.ortho_group.rvs(units, random_state=0))
    for share in (0.9, 0.5):
        table = analyze(dimscope, "factorization", "--variance", share)
        close(table[METRICS], [metrics(x, groups, share)] * 2)
        close(table.shuffled[0], table.shuffled[1])


def test_undefined_metrics_are_empty(dimscope):
    steady, blind = np.repeat(np.eye(3), 2, 0), np.tile([[1.0, 2], [3, 5]], (3, 1))
    with_categories(dimscope, list("aabbcc"), steady=steady, blind=blind)
    table = analyze(dimscope, "factorization")
    assert table.factorization.isna().all()
    close(table.invariance, [0, 1])
    assert analyze(dimscope, "lesion").accuracy[1] == 1


def test_scenes_and_the_shuffle(dimscope):
    x = responses(0, SCENES.group, 30) + 3 * (SCENES.parameter == "pose").to_numpy()[:, None]
    with_scenes(dimscope, m=x)
    table = analyze(dimscope, "factorization", "--shuffles", 400)
    random = np.random.default_rng(0)
    for row, parameter in enumerate(["light", "pose"]):
        rows = SCENES.parameter == parameter
        close(table.loc[row, METRICS], metrics(x[rows], SCENES.group[rows], total=x.var(0).sum()))
        control = [metrics(x[rows], random.permutation(SCENES.group[rows]))[0] for _ in range(100)]
        close(table.shuffled[row], np.mean(control), 0.4 * np.std(control))


@pytest.mark.parametrize(("groups", "shuffles"), [(500, 100), (501, 5)])
def test_many_groups_get_fewer_shuffles(dimscope, groups, shuffles):
    labels = np.arange(2 * groups) // 2
    with_categories(dimscope, labels, m=responses(0, labels, 30))
    default = analyze(dimscope, "factorization").shuffled
    close(default, analyze(dimscope, "factorization", "--shuffles", shuffles).shuffled, 1e-9)


def test_runs_of_movie_frames_in_a_recording(dimscope):
    movies = np.repeat(["a", "b"], 13)
    x = np.random.default_rng(0).normal(size=(26, 6)).cumsum(0)
    with_categories(dimscope, movies)
    dimscope("import", "neural", *save(dimscope, brain=x))
    [row] = dimscope.table("analyze", "factorization", "--frames", 2, "--step", 2)
    rows = np.r_[0:12:2, 13:25:2]
    assert (row["model"], row["kind"], row["groups"]) == ("brain", "recording", 6)
    close([row[name] for name in METRICS], metrics(x[rows], np.arange(12) // 2))
    assert "--frames" in dimscope.fails("analyze", "factorization", "--frames", 20)


def test_a_recording_of_some_images(dimscope):
    groups = np.arange(40) % 5
    x, rows = responses(1, groups, 7), np.flatnonzero(groups != 2)[::-1][:25]
    with_categories(dimscope, groups)
    (dimscope.folder / "rows.txt").write_text("".join(f"f{row}.png\n" for row in rows))
    dimscope("import", "neural", *save(dimscope, brain=x[rows]), "--rows", "rows.txt")
    close(analyze(dimscope, "factorization").loc[0, METRICS], metrics(x[rows], groups[rows]))


@pytest.mark.parametrize("units", [12, 100])
def test_decoding_and_the_lesion(dimscope, units):
    groups = np.repeat(np.arange(6), 10)
    x = responses(2, groups, units) + 2 * np.random.default_rng(3).normal(size=(60, units))
    with_categories(dimscope, groups, m=x)
    hits = []
    for fold in range(5):
        test = np.arange(60) % 5 == fold
        fit = LinearDiscriminantAnalysis(solver="lsqr", shrinkage=0.1).fit(x[~test] - 1000, groups[~test])
        hits.extend(fit.predict(x[test] - 1000) == groups[test])
    close(analyze(dimscope, "decoding").accuracy, [np.mean(hits)])
    row = analyze(dimscope, "lesion", "--as-published").iloc[0]
    size = analyze(dimscope, "factorization").subspace[0]
    within = np.linalg.eigvalsh(covariances(x, groups)[0])
    close(
        row[["accuracy", "lesioned_invariance", "lesioned_factorization"]],
        [np.mean(hits), metrics(x, groups)[1], 1 - within[-size:].sum() / within.sum()],
    )
    assert row.lesioned_accuracy < row.accuracy


@pytest.mark.skipif(harness.SANITIZED, reason="the sanitizer's own memory counts")
def test_decoding_many_groups_keeps_to_its_memory(dimscope):
    """A fold's rows by the groups would take 256 MB."""
    groups = np.arange(16400) // 4
    random = np.random.default_rng(0)
    with_categories(
        dimscope, groups, m=random.normal(size=(4100, 6))[groups] + 1e-3 * random.normal(size=(16400, 6))
    )
    assert "raise --memory" in dimscope.fails("analyze", "decoding", "--memory", "2M")
    assert peak_megabytes(dimscope, "analyze", "decoding", "--memory", "20M", "--threads", 1) < 100
    assert "4,100 groups; this is of a random sample of 4,000" in dimscope("analyze", "decoding").stderr
    assert list(analyze(dimscope, "decoding").loc[0, ["accuracy", "rows", "groups"]]) == [1, 16000, 4000]


@pytest.mark.parametrize(("units", "biased"), [(5, False), (1000, True)])
def test_the_published_lesion_warns_when_it_lowers_decoding_of_noise(dimscope, units, biased):
    with_categories(
        dimscope, np.repeat(np.arange(10), 24), m=np.random.default_rng(0).normal(size=(240, units))
    )
    assert ("below chance" in dimscope("analyze", "lesion", "--as-published").stderr) == biased
    row = analyze(dimscope, "lesion", "--as-published").iloc[0]
    close([row.shuffled, row.chance], [0 if biased else 0.1, 0.1], 0.04)


@pytest.mark.skipif(
    "define HAVE_LIBLINEAR" not in (harness.BUILD / "config.h").read_text(), reason="no liblinear"
)
def test_simulation(imported):
    table = analyze(imported, "simulation")
    close(table.factorization, 1 - table.alignment**2)
    random, scores = np.random.default_rng(0), []
    axes = np.eye(10)
    axes[9, 8:] = 0.8, 0.6
    for draw in range(200):
        features = random.choice([-1, 1], (216, 10))
        y = features[:, 8 + draw % 2] = np.resize([-1, 1], 216)
        x = features @ axes + 0.5 * random.normal(size=(216, 10))
        scores.append(LinearSVC(dual=False).fit(x[:16], y[:16]).score(x[16:], y[16:]))
    close(table.query("alignment == 0.8 and examples == 8").accuracy, [np.mean(scores)], 0.02)


def test_networks_average_their_last_layers_and_meet_their_twins(dimscope):
    models = {name: responses(seed, SCENES.group, 10) for seed, name in enumerate(["a", "b", "c", "twin"])}
    (dimscope.folder / "out").mkdir()
    save(dimscope, **{f"out/{name}": x for name, x in models.items()})
    (dimscope.folder / "out/metadata.csv").write_text(
        "model,network,depth\na,net,1\nb,net,0.2\nc,net,0.5\ntwin,net.untrained,1\n"
    )
    with_scenes(dimscope, SCENES, "out")
    scores = analyze(dimscope, "factorization", "--last", 2).query("parameter == 'pose'").set_index("model")
    assert list(scores.index) == ["b", "c", "a", "twin"]
    row = analyze(dimscope, "factorization", "--last", 2, table="training").iloc[1]
    close(
        [row.factorization, row.untrained_invariance],
        [scores.factorization[["a", "c"]].mean(), scores.invariance["twin"]],
    )
    for chart in ("plane", "plane_pose", "invariance_light", "trained_factorization", "shuffled"):
        dimscope("export", "figure", "factorization", "--last", 2, "--chart", chart, "-o", f"{chart}.svg")
    assert "net.untrained" in (dimscope.folder / "invariance_light.svg").read_text()


def test_scenes_are_joined_by_name_added_to_and_replaced(dimscope):
    x = responses(0, SCENES.group, 9)
    with_scenes(dimscope, first=x)
    before = analyze(dimscope, "factorization")
    (dimscope.folder / "rows.txt").write_text("\n".join(["spare.png", *SCENES.filename[::-1]]))
    messy = "Pilot\n\nGroup;Parameter;Filename\n" + "".join(
        f"{row.group};{row.parameter.upper()};{row.filename}\n" for row in SCENES.itertuples()
    )
    (dimscope.folder / "messy.csv").write_text(messy)
    files = save(dimscope, second=np.vstack([x[:1], x[::-1]]))
    dimscope("import", "scenes", "messy.csv", *files, "--rows", "rows.txt")
    close(analyze(dimscope, "factorization")[METRICS], np.tile(before[METRICS], (2, 1)))

    SCENES[:40].to_csv(dimscope.folder / "half.csv", index=False)
    files = save(dimscope, first=x[:40])
    assert "--replace" in dimscope.fails("import", "scenes", "half.csv", *files)
    dimscope("import", "scenes", "half.csv", *files, "--replace", "--dry-run")
    assert len(analyze(dimscope, "factorization")) == 4
    dimscope("import", "scenes", "half.csv", *files, "--replace")
    assert list(analyze(dimscope, "factorization").groups) == [4, 4]
    dimscope("check")


def test_untidy_tables_of_scenes(dimscope):
    x = responses(0, SCENES.group, 9)
    table = SCENES.assign(group=SCENES.group.str[1:], background="sky")
    with_scenes(dimscope, table, first=x)
    before = analyze(dimscope, "factorization")
    untidy = table.assign(row=table.index, group=["0.0", *table.group[1:]])[::-1]
    with_scenes(dimscope, untidy, second=x)
    close(analyze(dimscope, "factorization")[METRICS], np.tile(before[METRICS], (2, 1)))
    faults = {
        "other scenes": {"background": "sea"},
        "has none": {"group": "NA"},
        "a to z": {"parameter": "姿势"},
    }
    for cause, other in faults.items():
        table.assign(**other).to_csv(dimscope.folder / "other.csv", index=False)
        assert cause in dimscope.fails("import", "scenes", "other.csv", "first.npy")
    mixed = SCENES.assign(group=["G0", *SCENES.group[1:]])
    assert "'G0' and 'g0' differ" in with_scenes(dimscope, mixed, "--replace", first=x).stderr


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (SCENES.drop(columns="group"), "group"),
        (SCENES.assign(group="same"), "two or more groups"),
        (SCENES.assign(group=SCENES.filename), "several pictures"),
        (SCENES.assign(group=[None, *SCENES.group[1:]]), "line 2"),
        (SCENES.assign(filename=["pose_0_0.png", *SCENES.filename[1:]]), "pose_0_0.png"),
        (SCENES[:-1], "80 rows"),
    ],
)
def test_a_bad_table_makes_no_store(dimscope, table, cause):
    table.to_csv(dimscope.folder / "scenes.csv", index=False)
    assert cause in dimscope.fails("import", "scenes", "scenes.csv", *save(dimscope, m=np.eye(80)))
    assert not dimscope.store.exists()


def test_models_with_only_scenes_do_not_disturb_a_study(computed):
    with_scenes(computed, extra=responses(0, SCENES.group, 9))
    computed("compute")
    assert set(analyze(computed, "factorization").model) == {*harness.MODELS, "extra"}
    computed("remove", "extra")
    assert set(analyze(computed, "factorization").parameter) == {"category"}


def test_factorize_renders_extracts_and_resumes(dimscope, inputs):
    objects = dimscope.folder / "objects"
    objects.mkdir()
    for seed in range(3):
        pixels = np.random.default_rng(seed).integers(0, 256, (12, 12, 4), "u1")
        harness.Image.fromarray(pixels).save(objects / f"o{seed}.png")
    assert "--objects" in dimscope.fails("factorize", "pixels", status=2)
    sources = ["--objects", objects, "--backgrounds", inputs / "images"]
    dimscope("scenes", *sources, "--scenes", 6, "--variants", 3, "--size", 32, "-o", "scenes")
    table = zoo.frame(dimscope, "factorize", "pixels", *sources).set_index("parameter")
    names = (dimscope.folder / "scenes/features/file_names.txt").read_text().split()
    x = pd.DataFrame(np.load(dimscope.folder / "scenes/features/pixels.npy").astype(float), names)
    scenes = pd.read_csv(dimscope.folder / "scenes/scenes.csv")
    pose = scenes[scenes.parameter == "pose"]
    total = x.loc[scenes.path].var(ddof=0).sum()
    close(table.loc["pose", METRICS], metrics(x.loc[pose.path].to_numpy(), pose.group, total=total))
    assert "extracted already" in dimscope("factorize", "pixels").stderr


@pytest.mark.skipif(harness.SANITIZED, reason="slow")
def test_factorization_of_objects(dimscope, shared):
    names = pd.Series((shared / "objects/rows.txt").read_text().split())
    zoo.import_table(
        dimscope, "images", pd.DataFrame({"filename": names, "category": names.str.split("/").str[0]})
    )
    dimscope("import", "features", shared / "objects/features", "--rows", shared / "objects/rows.txt")
    expected = pd.read_csv(shared / "objects/expected/factorization.csv")
    close(analyze(dimscope, "factorization", "--shuffles", 0)[METRICS], expected[METRICS], 1e-4)
    published = analyze(
        dimscope, "factorization", "--shuffles", 0, "--as-published", "--where", "model = resnet50_a1"
    )
    close(published.factorization, [0.67], 0.005)
