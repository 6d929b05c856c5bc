"""RSA, the signatures of behaviour, and metrics against those across networks."""

import numpy as np
import pandas as pd
import pytest
import zoo
from scipy import stats
from scipy.spatial.distance import pdist
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from test_factorization import responses, save, with_categories
from zoo import analyze, close

OBJECTS = np.repeat(list("abcd"), 12)


def dots(x):
    return (x @ x.T)[np.triu_indices(len(x), 1)]


def test_rsa_and_its_noise_ceiling(dimscope):
    random = np.random.default_rng(0)
    x = responses(0, OBJECTS, 10) - 1000
    brains = {name: x[:, :6] + random.normal(size=(48, 6)) for name in ("s1", "s2", "s3")}
    with_categories(dimscope, OBJECTS, m=x)
    for name, y in brains.items():
        dimscope("import", "neural", *save(dimscope, **{name: y}), "--subject", name, "--region", "IT")
    dimscope("import", "neural", *save(dimscope, z=pdist(brains["s1"])[None]), "--rdm")
    table = analyze(dimscope, "rsa")
    assert list(table)[:3] == ["model", "recording", "rho"]
    ranks = np.array([stats.rankdata(dots(y)) for y in brains.values()])
    expected = [
        [stats.spearmanr(own, b)[0] for b in (dots(x), ranks.sum(0) - own, ranks.sum(0))] for own in ranks
    ]
    expected.append([stats.spearmanr(pdist(brains["s1"]), pdist(x, "correlation"))[0], np.nan, np.nan])
    close(table[["rho", "ceiling_low", "ceiling_high"]], expected)
    close(
        analyze(dimscope, "rsa", "--similarity", "correlation").rho[0],
        stats.spearmanr(pdist(brains["s1"], "correlation"), pdist(x, "correlation"))[0],
    )


def test_a_sample_of_images_keeps_pairs_together(dimscope):
    x = responses(0, OBJECTS, 10)
    with_categories(dimscope, OBJECTS, m=x)
    dimscope("import", "neural", *save(dimscope, sites=x))
    dimscope("import", "neural", *save(dimscope, matrix=pdist(x, "correlation")[None]), "--rdm")
    close(analyze(dimscope, "rsa", "--images", 20)[["rho", "images"]], [[1, 20]] * 2)


def test_rsa_of_it92(dimscope, shared):
    it92 = shared / "it92"
    zoo.import_table(dimscope, "images", pd.DataFrame({"filename": (it92 / "rows.txt").read_text().split()}))
    dimscope("import", "features", it92 / "features")
    for name in ("human", "monkey"):
        dimscope("import", "neural", it92 / f"{name}_it_rdm.npy", "--rdm")
    table = analyze(dimscope, "rsa").sort_values(["model", "recording"])
    close(table.rho, pd.read_csv(it92 / "expected/rsa.csv").rho, 1e-4)


def signatures(errors, shown):
    errors[np.arange(len(shown)), shown] = np.nan
    alarms = pd.DataFrame(errors).groupby(shown).mean().to_numpy()
    with np.errstate(invalid="ignore"):
        i2 = pd.DataFrame((stats.norm.isf(errors) - stats.norm.ppf(alarms.T[shown])).clip(-5, 5))
    return i2.mean(axis=1), pd.Series(i2.to_numpy().ravel())


def classify(x, y, train, test):
    classifier = make_pipeline(StandardScaler(), LogisticRegression(solver="newton-cg", tol=1e-7))
    p = classifier.fit(x[train], y[train]).predict_proba(x[test])
    return p / (p + p[np.arange(len(p)), y[test]][:, None])


def cross_validated(x, y):
    errors, folds = np.zeros((len(y), y.max() + 1)), pd.Series(y).groupby(y).cumcount().to_numpy() % 5
    for fold in range(5):
        errors[folds == fold] = classify(x, y, folds != fold, folds == fold)
    return errors


def check_behavior(dimscope, model, errors, subjects, shown):
    ours, theirs = signatures(errors, shown), signatures(subjects, shown)
    row = analyze(dimscope, "behavior").set_index("model").loc[model]
    close([row.i1, row.i2], [a.corr(b) for a, b in zip(ours, theirs, strict=True)], 1e-4)
    images = analyze(dimscope, "behavior", table="images").query("model == @model")
    close(images[["i1", "subjects_i1"]].T, [ours[0], theirs[0]], 1e-3)


def errors_among_all(images, choices, shown):
    counts = np.zeros((len(shown), shown.max() + 1))
    np.add.at(counts, (images, choices), 1)
    with np.errstate(invalid="ignore"):
        return counts / (counts + counts[np.arange(len(shown)), shown][:, None])


def import_choices(dimscope, random):
    y, images = pd.factorize(OBJECTS)[0], np.tile(np.arange(48), 12)
    choices = np.where(random.random(len(images)) < 0.5, y[images], random.integers(4, size=len(images)))
    trials = pd.DataFrame({"Image": [f"f{i}" for i in images], "Choice": np.array(list("ABCD"))[choices]})
    zoo.import_table(dimscope, "behavior", pd.concat([trials, pd.DataFrame({"Image": ["f0"]})]))
    return errors_among_all(images, choices, y)


def test_choices_among_all_objects_are_cross_validated(dimscope):
    x, y = responses(0, OBJECTS, 70), pd.factorize(OBJECTS)[0]
    x[:, 3] = 0.1
    with_categories(dimscope, OBJECTS, m=x)
    subjects = import_choices(dimscope, np.random.default_rng(0))
    check_behavior(dimscope, "m", cross_validated(x, y), subjects, y)


def test_two_way_choices_train_on_the_other_images(dimscope):
    random = np.random.default_rng(0)
    x, y, tested = responses(1, OBJECTS, 8), pd.factorize(OBJECTS)[0], np.arange(48) % 3 == 0
    with_categories(dimscope, OBJECTS, m=x)
    wrong = random.integers(0, 6, (16, 4))
    trials = [
        (f"f{row}.png", "abcd"[d] if n < wrong[i, d] else OBJECTS[row], "abcd"[d])
        for i, row in enumerate(np.flatnonzero(tested))
        for d in range(4)
        for n in range(10 * (d != y[row]))
    ]
    zoo.import_table(dimscope, "behavior", pd.DataFrame(trials, columns=["filename", "choice", "distractor"]))
    check_behavior(dimscope, "m", classify(x, y, ~tested, tested), wrong / 10, y[tested])


@pytest.mark.parametrize(
    ("trial", "cause"),
    [("nope.png,a,", "nope.png"), ("f0.png,z,", "'z'"), ("f0.png,b,c", "neither"), ("f0.png,a,a", "shows")],
)
def test_a_bad_trial_is_named(dimscope, trial, cause):
    with_categories(dimscope, OBJECTS, m=np.eye(48))
    (dimscope.folder / "trials.csv").write_text(f"filename,choice,distractor\nf1.png,a,b\n{trial}\n")
    message = dimscope.fails("import", "behavior", "trials.csv")
    assert cause in message and "line 3" in message
    assert "import behavior" in dimscope.fails("analyze", "behavior")


def test_behavior_of_silhouettes(dimscope, shared):
    folder = shared / "silhouettes"
    names = pd.Series((folder / "rows.txt").read_text().split()).str.split("/")
    y, objects = pd.factorize(names.str[0], sort=True)
    zoo.import_table(dimscope, "images", pd.DataFrame({"filename": names.str[1], "category": names.str[0]}))
    dimscope("import", "behavior", folder / "trials.csv")
    trials = pd.read_csv(folder / "trials.csv").dropna().query("choice in @objects")
    subjects = errors_among_all(
        pd.Index(names.str[1]).get_indexer(trials.filename), objects.get_indexer(trials.choice), y
    )
    for model in ("dinov2_small", "resnet18"):
        dimscope("import", "features", folder / f"features/{model}.npy")
        x = np.load(folder / f"features/{model}.npy").astype(float)
        check_behavior(dimscope, model, cross_validated(x, y), subjects, y)


def test_metrics_against_scores_across_networks(dimscope):
    random = np.random.default_rng(0)
    brain = responses(0, OBJECTS, 6) - 1000
    models = {
        f"m{m:02}": brain @ random.normal(size=(6, 8)) + (1 + m / 4) * random.normal(size=(48, 8))
        for m in range(32)
    }
    with_categories(dimscope, OBJECTS, **models)
    zoo.import_table(
        dimscope,
        "metadata",
        pd.DataFrame({"model": list(models), "network": [f"n{m // 2:02}" for m in range(32)]}),
    )
    assert "import neural" in dimscope.fails("analyze", "predictivity")
    dimscope("import", "neural", *save(dimscope, it=brain))
    import_choices(dimscope, random)
    table = analyze(dimscope, "predictivity", "--as-published").set_index(["score", "metric"])
    assert set(table.index.levels[0]) == {"encoding.it", "rsa.it", "i1", "i2"}

    def per_network(name, column, *words):
        values = analyze(dimscope, name, *words, "--as-published").set_index("model")[column]
        return values[list(models)].to_numpy().reshape(16, 2).mean(1)

    score = per_network("encoding", "score", "--from", "features")
    x = np.c_[per_network("decoding", "accuracy"), per_network("factorization", "dimensionality")]
    row = table.loc["encoding.it", "dimensionality"]
    close([row.n, row.rho], [16, stats.spearmanr(x[:, 1], score)[0]])
    draws = [stats.spearmanr(x[rows, 1], score[rows])[0] for rows in random.integers(16, size=(1000, 16))]
    # Two samples of 1,000 put one quantile about 0.007 apart.
    close([np.mean(np.array(draws) < end) for end in (row.low, row.high)], [0.025, 0.975], 0.02)
    for column, width in (("combined", 2), ("accuracy_alone", 1)):
        rhos = []
        for test, train in (np.split(random.permutation(16), [3]) for _ in range(200)):
            predicted = LinearRegression().fit(x[train, :width], score[train]).predict(x[test, :width])
            rhos.append(pd.Series(predicted).corr(pd.Series(score[test]), "spearman"))
        close(row[column], np.nanmean(rhos), 0.4 * np.nanstd(rhos))
    dimscope("export", "figure", "predictivity", "--chart", "rsa.it.factorization", "-o", "figure.svg")


def test_an_unreliable_recording_leaves_the_other_scores(dimscope):
    with_categories(dimscope, OBJECTS, **{f"m{m}": responses(m, OBJECTS, 8) for m in range(3)})
    import_choices(dimscope, np.random.default_rng(0))
    np.save(dimscope.folder / "reliability.npy", np.full(6, 0.1))
    dimscope(
        "import", "neural", *save(dimscope, it=responses(9, OBJECTS, 6)), "--reliability", "reliability.npy"
    )
    assert "it is left out" in dimscope("analyze", "predictivity").stderr
    assert set(analyze(dimscope, "predictivity").score) == {"i1", "i2"}
