"""Encoding of neural recordings, and odd-one-out triplets."""

import harness
import numpy as np
import pandas as pd
import pytest
import zoo
from scipy import stats
from sentences import check_findings
from sklearn.decomposition import PCA
from sklearn.linear_model import RidgeCV
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict
from sklearn.preprocessing import normalize
from zoo import analyze, close, frame, summary

EMBEDDINGS = {model: zoo.EMBEDDINGS[model] for model in ["m04", "m07", "m09", "m11"]}
RUN = np.arange(zoo.IMAGES) // 36


@pytest.fixture(scope="module")
def study_once(tmp_path_factory):
    return zoo.make_store(tmp_path_factory.mktemp("zoo"), EMBEDDINGS)


@pytest.fixture
def study(study_once, tmp_path):
    return study_once.copy_to(tmp_path)


@pytest.fixture(scope="module")
def parts(study_once):
    """Per model: all of W, its universal half and its specific half."""
    dims = frame(study_once, "list", "dims").sort_values(["universality", "dim"], ascending=[False, True])
    order = {model: dims.dim[dims.model == model].to_numpy() for model in EMBEDDINGS}
    return [
        [w[:, c].astype(float) for c in (order[m], order[m][:3], order[m][3:])] for m, w in EMBEDDINGS.items()
    ]


def import_trials(study, responses, *words):
    """Two noisy repeats of each image, in the same run. Returns their mean."""
    random = np.random.default_rng(1)
    trials = np.vstack([responses + 0.3 * random.normal(size=responses.shape) for _ in range(2)])
    np.save(study.folder / "brain.npy", trials)
    pd.DataFrame({"image": zoo.FILENAMES * 2, "run": np.tile(RUN, 2)}).to_csv(
        study.folder / "trials.csv", index=False
    )
    study("import", "neural", "brain.npy", "--trials", "trials.csv", *words)
    return trials.reshape(2, *responses.shape).mean(0)


def make_responses(sites):
    random = np.random.default_rng(0)
    signal = np.sqrt(EMBEDDINGS["m11"]) @ random.normal(size=(zoo.WIDTH, sites))
    return 100 + 2 * signal + random.normal(size=signal.shape)


def predict(x, y):
    ridge = RidgeCV(np.logspace(-2, 6, 20), alpha_per_target=True)
    return cross_val_predict(ridge, x, y, groups=RUN, cv=LeaveOneGroupOut())


def site_r(y, predicted):
    return (stats.zscore(y) * stats.zscore(predicted)).mean(0)


def fold_r(x, y):
    predicted = predict(x, y)
    return np.mean([site_r(y[run == RUN], predicted[run == RUN]) for run in set(RUN)], axis=0)


def test_encoding_by_run_subject_and_region(study, parts):
    sites = pd.DataFrame(
        {"subject": ["F"] * 5 + ["N", "n", "N"], "region": ["IT", "IT", "it", "V4", "V4"] + ["IT"] * 3}
    )
    sites.to_csv(study.folder / "sites.csv", index=False)
    responses = make_responses(8)
    responses[:, 1] = 0
    y = import_trials(study, responses, "--sites", "sites.csv")
    kept = [0, 2, 3, 4, 5, 6, 7]
    expected = np.array([[fold_r(x, y[:, kept]) for x in model] for model in parts])
    columns = ["score", "universal_half", "specific_half"]

    table = analyze(study, "encoding", table="sites").sort_values(["model", "site"])
    assert list(table.site) == kept * 4
    close(table[columns], expected.transpose(0, 2, 1).reshape(-1, 3), 1e-5)
    assert table.ceiling.between(0.9, 1).all()

    by_recording = np.array([expected[..., a:b].mean(2) for a, b in [(0, 2), (2, 4), (4, 7)]])
    table = analyze(study, "encoding")
    assert list(table)[:6] == ["model", "recording", *columns, "ceiling"]
    assert list(table.subject + table.region) == list(np.repeat(["FIT", "FV4", "NIT"], 4))
    close(table[columns], by_recording.reshape(-1, 3), 1e-5)

    means = by_recording.mean(0)
    found = check_findings(study, "encoding")
    close(found["halves"]["value"], np.mean(means[:, 1] - means[:, 2]), 1e-5)
    close(found["best"]["value"], means[:, 0].max(), 1e-5)
    u = frame(study, "list", "models", "--sort", "model").universality
    close(
        analyze(study, "encoding", table="correlations").r,
        [stats.pearsonr(u, means[:, 0])[0]],
        1e-4,
    )
    assert set(analyze(study, "encoding", "--recording", "it").region) == {"IT"}


def test_encoding_as_published_pools_the_folds_and_bootstraps_images(study, parts):
    words = ["encoding", "--folds", "runs", "--as-published"]
    y = import_trials(study, make_responses(4))
    first, last = predict(parts[0][0], y), predict(parts[3][0], y)
    draws = np.random.default_rng(0).integers(len(y), size=(1000, len(y)))
    differences = [np.mean(site_r(y[rows], first[rows]) - site_r(y[rows], last[rows])) for rows in draws]
    row = analyze(study, *words, table="differences").iloc[0]
    assert (row.model, row.other_model) == ("m04", "m11")
    close([row.low, row.high], np.quantile(differences, [0.025, 0.975]), 0.4 * np.std(differences))
    reverse = analyze(study, *words, "--against", "m04", table="differences").iloc[-1]
    close([reverse.difference, reverse.low], [-row.difference, -row.high])

    pooled = np.array([[site_r(y, predict(x, y)).mean() for x in model] for model in parts])
    close(analyze(study, *words)[["score", "universal_half", "specific_half"]], pooled, 1e-5)
    close(summary(study, *words)[["halves_t", "halves_p"]], stats.ttest_rel(pooled[:, 1], pooled[:, 2]), 1e-3)


@pytest.mark.parametrize("run", [np.arange(zoo.IMAGES) % 24 // 4, zoo.CATEGORY < 3], ids=["even", "uneven"])
def test_drift_between_runs_is_not_predicted(study, run):
    random = np.random.default_rng(0)
    np.save(
        study.folder / "brain.npy",
        3 * random.normal(size=(6, 30))[1 * run] + random.normal(size=(len(run), 30)),
    )
    pd.DataFrame({"image": zoo.FILENAMES, "run": 1 * run}).to_csv(study.folder / "trials.csv", index=False)
    study("import", "neural", "brain.npy", "--trials", "trials.csv")

    assert analyze(study, "encoding", "--folds", "images").score.max() > 0.2
    assert "drift" in study("analyze", "encoding", "--folds", "images").stderr
    assert analyze(study, "encoding").score.abs().max() < 0.08
    assert "No model clearly predicts" in study("analyze", "encoding").stderr


def test_encoding_of_many_sites_and_some_images(study):
    rows = np.random.default_rng(0).permutation(zoo.IMAGES)[:60]
    np.save(study.folder / "brain.npy", np.tile(make_responses(5)[rows], 104))
    (study.folder / "rows.txt").write_text("".join(f"{zoo.FILENAMES[row]}\n" for row in rows))
    study("import", "neural", "brain.npy", "--rows", "rows.txt")
    scores = analyze(study, "encoding", "--where", "model = m11", table="sites").score.to_numpy()
    close(scores, np.tile(scores[:5], 104), 1e-4)
    assert scores.mean() > 0.4
    assert "--trials" in study.fails("analyze", "encoding", "--folds", "runs")


def test_a_recording_is_not_predicted_from_its_own_fit(study):
    for name, responses in zip(["left", "right"], np.hsplit(make_responses(8), 2), strict=True):
        np.save(study.folder / f"{name}.npy", responses)
        study("import", "neural", f"{name}.npy")
    study("compute", "--recording", "left", "--alpha", "0.5", "--seeds", "1")
    assert list(analyze(study, "encoding").query("model == 'left'").recording) == ["right"]
    assert list(analyze(study, "encoding", table="models").dropna().model) == list(EMBEDDINGS)

    assert "halves" in summary(study, "encoding")
    study("reference", "add", "left")
    study("compute", "--alpha", "0.5", "--seeds", "1")
    assert "`dimscope reference remove left`" in study("analyze", "encoding").stderr
    assert not {"halves", "score_rho"} & set(summary(study, "encoding").index)


def test_a_recording_and_its_model_are_linked_by_origin_and_not_by_name(imported):
    def record(name, seed, *words, status=0):
        np.save(imported.folder / "sites.npy", harness.make_features(seed))
        return imported("import", "neural", "sites.npy", "--name", name, *words, status=status)

    def measured(kind):
        return analyze(imported, "factorization").query("kind == @kind").set_index("model").invariance

    record("v4", 5)
    record("ant", 6)
    before = measured("recording")
    imported("compute", "--recording", "v4", *harness.QUICK_FIT)
    imported("rename", "v4", "monkey")
    imported("compute", *harness.QUICK_FIT)
    for name in ("rsa", "encoding"):
        pairs = analyze(imported, name)
        assert list(pairs.query("model == 'monkey'").recording) == ["ant"]
        assert list(pairs.query("model == 'ant'").recording) == ["ant", "v4"]
        assert list(analyze(imported, name, table="models").dropna().model) == harness.MODELS
    assert list(measured("recording").index) == ["ant"]
    assert set(analyze(imported, "predictivity").n) == {3}

    assert "monkey takes the new responses" in record("v4", 6, "--replace").stderr
    assert imported.table("list", "models", "--where", "model = monkey")[0]["state"] == "stale"
    close(measured("model")["monkey"], before["ant"])
    assert "1 fit" in imported("compute", "--recording", "v4", "--dry-run").stdout

    lacking_an_image = 1 - np.corrcoef(harness.make_features(7))
    lacking_an_image[0] = lacking_an_image[:, 0] = np.nan
    np.save(imported.folder / "rdm.npy", lacking_an_image)
    assert "remove monkey" in imported.fails(
        "import", "neural", "rdm.npy", "--rdm", "--name", "v4", "--replace"
    )
    imported("remove", "--recording", "ant", "v4")
    assert "monkey was made of another recording" in record("v4", 7, status=1).stderr
    record("v4", 6)
    assert set(analyze(imported, "rsa").recording) == {"v4"}


def test_encoding_from_features_needs_no_fit(tmp_path):
    dimscope = harness.Dimscope(tmp_path)
    zoo.import_table(dimscope, "images", pd.DataFrame({"filename": zoo.FILENAMES}))
    random = np.random.default_rng(0)
    x = 50 + EMBEDDINGS["m11"] @ random.normal(size=(zoo.WIDTH, 400)) + random.normal(size=(zoo.IMAGES, 400))
    np.save(tmp_path / "wide.npy", x)
    dimscope("import", "features", "wide.npy")
    y = import_trials(dimscope, make_responses(4))
    table = analyze(dimscope, "encoding", "--from", "features", "--folds", "runs", table="sites")
    close(table.score, fold_r(PCA().fit_transform(x), y), 1e-5)
    assert table.universal_half.isna().all()
    assert "compute" in dimscope.fails("analyze", "encoding")


def test_triplets(study, parts):
    random = np.random.default_rng(0)
    trials = np.array([random.choice(zoo.CATEGORIES, 3, replace=False) for _ in range(500)])
    np.savetxt(study.folder / "trials.txt", trials, "%d")
    study("import", "triplets", "trials.txt")

    def accuracy(w):
        i, j, k = normalize(w)[trials.T]
        return np.mean((i * j).sum(1) > np.maximum((i * k).sum(1), (j * k).sum(1)))

    table = analyze(study, "triplets")
    assert list(table)[:4] == ["model", "accuracy", "universal_half", "specific_half"]
    close(table.iloc[:, 1:4], [[accuracy(w) for w in model] for model in parts])

    by_variance = [w[:, np.argsort(-w.std(0))].astype(float) for w in EMBEDDINGS.values()]
    control = [accuracy(w[:, :3]) - accuracy(w[:, 3:]) for w in by_variance]
    halves = table.universal_half - table.specific_half
    found = check_findings(study, "triplets")
    close([found["halves"]["value"], found["variance_halves"]["value"]], [halves.mean(), np.mean(control)])

    study("reference", "remove", "m04")
    study("compute", "--permutations", "20")
    table, found = analyze(study, "triplets"), summary(study, "triplets")
    assert table.accuracy.notna().all() and found.accuracy_n == 3
    close(found.halves, (table.universal_half - table.specific_half)[1:].mean())


def test_a_tie_among_triplets_is_a_guess_or_as_published_wrong(tmp_path):
    w = np.zeros((zoo.IMAGES, 2))
    w[[0, 1, 2, 3], [0, 0, 0, 1]] = [1, 2, 3, 4]
    study = zoo.make_store(tmp_path, {"lone": w})
    (tmp_path / "trials.txt").write_text("0 1 2\n0 1 3\n0 1 4\n4 5 0\n")
    study("import", "triplets", "trials.txt")
    [row] = study.table("analyze", "triplets")
    close(row["accuracy"], (2 + 2 / 3) / 4)
    [row] = study.table("analyze", "triplets", "--as-published")
    assert (row["accuracy"], row["universal_half"]) == (0.5, None)
    close([row["low"], row["high"]], stats.binomtest(2, 4).proportion_ci(method="wilson"))


def test_triplets_of_things(dimscope, shared):
    things = shared / "things"
    np.save(dimscope.folder / "spose66.npy", np.loadtxt(things / "spose66.txt").clip(0))
    images = pd.read_csv(things / "images.csv", keep_default_na=False).set_index("category").filename
    concepts = (things / "concepts.txt").read_text().splitlines()
    (dimscope.folder / "rows.txt").write_text("\n".join(images[concepts]))
    dimscope("import", "images", things / "images.csv")
    dimscope("import", "embedding", things / "expected/clip_w.npy")
    dimscope("import", "embedding", "spose66.npy", "--rows", "rows.txt", "--rank", "50")
    dimscope("import", "triplets", things / "triplets.txt", "--concepts", things / "concepts.txt")
    expected = pd.read_csv(things / "expected/triplets.csv").sort_values("model")
    close(analyze(dimscope, "triplets", "--as-published").accuracy, expected.accuracy, 1e-4)


@pytest.mark.skipif(harness.SANITIZED, reason="slow")
def test_encoding_of_v4(dimscope, shared):
    v4 = shared / "v4"
    zoo.import_table(dimscope, "images", pd.DataFrame({"filename": (v4 / "rows.txt").read_text().split()}))
    dimscope("import", "embedding", *sorted((v4 / "expected/embeddings").iterdir()))
    dimscope("import", "neural", v4 / "responses.npy", "--transpose")
    dimscope("compute", "--permutations", "200")
    expected = pd.read_csv(v4 / "expected/encoding.csv").set_index("from")
    columns = ["score", "universal_half", "specific_half"]
    close(analyze(dimscope, "encoding", "--as-published")[columns], expected.loc["dims", columns], 0.01)
    dimscope("import", "features", v4 / "features", "--rows", v4 / "rows.txt")
    close(
        analyze(dimscope, "encoding", "--from", "features", "--as-published").score,
        expected.score["features"],
        0.015,
    )
