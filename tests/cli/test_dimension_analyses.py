"""The analyses of dimensions, against NumPy, SciPy and scikit-learn."""

import itertools

import numpy as np
import pandas as pd
import pytest
import zoo
from scipy import optimize, stats
from sentences import check_findings
from sklearn.linear_model import RidgeCV
from sklearn.metrics import r2_score
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from zoo import EMBEDDINGS, METADATA, MODELS, WIDTH, analyze, close, frame, summary

COLUMNS = np.hstack(list(EMBEDDINGS.values())).astype(float)
CLASSES = ["semantic", "visual", "both", "neither"]


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """Tests may store results in it, and change nothing else."""
    return zoo.make_store(tmp_path_factory.mktemp("zoo"))


@pytest.fixture(scope="module")
def dims(study):
    return frame(study, "list", "dims").sort_values(["model", "dim"], ignore_index=True)


def eta2(classes, rows=slice(None)):
    columns = pd.DataFrame(COLUMNS[rows])
    return (columns.groupby(classes[rows]).transform("mean").var() / columns.var()).to_numpy()


def over_sources(score):
    """The mean of score(w, source) over the other models, for every dimension."""
    return np.hstack(
        [np.mean([score(EMBEDDINGS[m], EMBEDDINGS[o]) for o in MODELS if o != m], 0) for m in MODELS]
    )


def with_labels(study, folder, **labels):
    copy = study.copy_to(folder)
    zoo.import_table(copy, "images", pd.DataFrame({"filename": zoo.FILENAMES, **labels}))
    return copy


def test_spread(study, dims):
    quartile = np.searchsorted(dims.universality.quantile([0.25, 0.5, 0.75]), dims.universality)
    both = pd.Series(quartile).groupby(dims.model).agg(lambda q: q.min() == 0 and q.max() == 3)
    assert 0 < both.mean() < 1
    close(analyze(study, "spread").both, both)

    found = check_findings(study, "spread")
    close(
        [found["share_in_both"]["value"], found["median"]["value"]], [both.mean(), dims.universality.median()]
    )

    dealt = np.random.default_rng(0).permuted(np.tile(quartile, (4000, 1)), axis=1).reshape(-1, WIDTH)
    close(found["share_in_both"]["chance"], np.mean((dealt.min(1) == 0) & (dealt.max(1) == 3)), 0.01)


def test_variance_split(study, dims):
    decile = np.searchsorted(np.quantile(dims.universality, np.arange(1, 10) / 10), dims.universality)
    expected = pd.Series(eta2(zoo.CATEGORY)).groupby(decile + 1).mean()
    chance = (zoo.CATEGORIES - 1) / (zoo.IMAGES - 1)

    table = analyze(study, "variance")
    close(table[["decile", "between", "within"]], np.c_[expected.index, expected, 1 - expected])
    close(table.above_chance, (expected - chance) / (1 - chance))
    top = check_findings(study, "variance")["top_between"]
    close([top["value"], top["chance"]], [expected[10], chance])


@pytest.mark.parametrize("by", ["category", "TONE"])
def test_consistency_as_published(study, dims, by):
    expected = eta2(zoo.CATEGORY) if by == "category" else eta2(zoo.TONE, zoo.TONE != 4)
    words = ["consistency", "--by", by, "--as-published"]
    close(analyze(study, *words, table="dims").eta2, expected)

    u = dims.universality.to_numpy()
    models = zip(u.reshape(-1, WIDTH), expected.reshape(-1, WIDTH), strict=True)
    within = np.nanmedian([stats.spearmanr(a, b)[0] for a, b in models])
    close(
        analyze(study, *words)[["rho", "p", "median_within"]].iloc[0], [*stats.spearmanr(u, expected), within]
    )


def test_consistency_finds_the_categories_of_shared_dimensions(study, dims):
    found = check_findings(study, "consistency")
    assert next(iter(found)) == "rho"

    rho = found["rho"]
    close(rho["value"], stats.spearmanr(dims.universality, eta2(zoo.CATEGORY))[0])
    assert 0 < rho["low"] < rho["value"] < rho["high"] and rho["p"] < 0.01
    close(analyze(study, "consistency", "--shuffles", 39).p, [1 / 40])


def test_a_numeric_label_is_correlated(study, tmp_path):
    size = COLUMNS[:, 3] + np.random.default_rng(0).normal(size=zoo.IMAGES)
    stray = ["big", *size[1:]]
    copy = with_labels(study, tmp_path, size=[None, *size[1:]], whole=size, code=zoo.CATEGORY, stray=stray)

    r = [stats.pearsonr(column[1:], size[1:])[0] for column in COLUMNS.T]
    close(analyze(copy, "consistency", "--by", "size", table="dims")[["r", "eta2"]], np.c_[r, np.square(r)])
    close(check_findings(copy, "variance", "--by", "whole")["chance"]["value"], 1 / (zoo.IMAGES - 1))

    for option in "--categories", "--as-published":
        close(analyze(copy, "variance", "--by", "code", option, table="dims").eta2, eta2(zoo.CATEGORY))
    assert "i000.png has 'big'" in copy.fails("analyze", "consistency", "--by", "stray")


def test_a_model_without_a_vote_is_shown_and_not_tested(study, tmp_path):
    copy = study.copy_to(tmp_path)
    zoo.import_embeddings(copy, {"guest": zoo.make_embeddings(1)["m11"]}, "--outside")
    copy("compute")

    for name in "consistency", "spread", "greedy":
        found = summary(copy, name)
        close(found[summary(study, name).index], summary(study, name))
        assert found["models_untested"] == 1
        assert "guest" in set(analyze(copy, name, table="dims").model)


def test_two_networks_give_no_test(study):
    words = ["consistency", "--where", "model in (m10, m11)"]
    assert check_findings(study, *words)["rho"]["p"] is None
    assert "it takes three networks" in study("analyze", *words).stderr


def test_layers_of_a_network_are_one_source_and_no_further_evidence(study, tmp_path):
    copy = study.copy_to(tmp_path)
    zoo.import_table(copy, "metadata", METADATA.assign(network=["deep"] * 3 + MODELS[3:]))
    copy("compute")
    best = [zoo.cos2(EMBEDDINGS["m11"], EMBEDDINGS[model]).max(1) for model in MODELS[:11]]
    close(
        analyze(copy, "greedy", table="dims").greedy[-WIDTH:], np.mean([np.mean(best[:3], 0), *best[3:]], 0)
    )

    zoo.import_table(copy, "metadata", METADATA.assign(network=["a", "b"] * 6))
    copy("compute")
    assert analyze(copy, "consistency").p.isna().all()


def test_labels(study, dims, tmp_path):
    study = study.copy_to(tmp_path)
    rated = dims[dims.universality > 0].iloc[::2].copy()
    rated["majority_label"] = np.resize([*CLASSES, "neither"], len(rated))
    rated["dim_id"] = rated.model + "__d" + rated.dim.astype(str)
    zoo.import_table(study, "ratings", rated[["dim_id", "majority_label"]])

    bins = pd.qcut(rated.universality, 7, labels=False) + 1
    published = analyze(study, "labels", "--as-published")
    assert len(published) == 28
    for row in published.itertuples():
        labels = rated.majority_label[bins == row.bin]
        test = stats.binomtest(int((labels == row.label).sum()), len(labels))
        close([row.share, row.low, row.high], [test.k / test.n, *test.proportion_ci(method="wilson")])

    table = analyze(study, "labels")
    assert table.share.equals(published.share)
    assert (table.high - table.low >= published.high - published.low - 1e-9).all()
    meaningful = rated.majority_label.isin(["semantic", "both"])
    found = check_findings(study, "labels")
    close(found["rho"]["value"], stats.spearmanr(rated.universality, meaningful)[0])
    close(found["top_semantic_or_both"]["chance"], meaningful.mean())

    examples = analyze(study, "labels", table="montage").merge(rated, on=["model", "dim"])
    assert len(examples) == 12
    assert list(examples.label_x) == list(examples.majority_label)


def test_agreement_by_chance_keeps_each_raters_taste(study, dims, tmp_path):
    """Two pairs of raters, each with its own dimensions and its own favourite answer."""
    study = study.copy_to(tmp_path)
    random = np.random.default_rng(0)
    tastes = {"a": [0.7, 0.1, 0.1, 0.1], "b": [0.1, 0.1, 0.1, 0.7]}
    votes = np.array([random.choice(4, (2, 36), p=taste) for taste in tastes.values()])
    rows = [
        (dims.model[36 * pair + dim], dims.dim[36 * pair + dim], f"r{pair}{rater}", CLASSES[vote])
        for (pair, rater, dim), vote in np.ndenumerate(votes)
    ]
    zoo.import_table(study, "ratings", pd.DataFrame(rows, columns=["model", "dim", "rater", "label"]))

    shuffled = random.permuted(np.tile(votes, (4000, 1, 1, 1)), axis=3)
    alike = (shuffled[:, :, 0] == shuffled[:, :, 1]).mean((1, 2))
    found = check_findings(study, "agreement")["agreement"]
    close(found["chance"], (1 + alike.mean()) / 2, 0.005)
    close(found["p"], np.mean(alike >= np.mean(votes[:, 0] == votes[:, 1])), 0.06)


def never_picked(pairs):
    return 1 - np.mean([len(set(zoo.cos2(a, b).argmax(1))) for a, b in pairs]) / WIDTH


def test_greedy(study):
    expected = over_sources(lambda w, source: zoo.cos2(w, source).max(1))
    close(analyze(study, "greedy", table="dims").greedy, expected)

    pairs = list(itertools.permutations(EMBEDDINGS.values(), 2))
    random = np.random.default_rng(0)
    shuffled = [(a, random.permutation(b)) for a, b in pairs * 5]
    found = check_findings(study, "greedy")
    close(found["never_picked"]["value"], never_picked(pairs))
    close(found["never_picked"]["chance"], never_picked(shuffled), 0.03)
    close(found["mean"]["chance"], np.mean([zoo.cos2(a, b).max(1) for a, b in shuffled]), 0.01)


def in_cone(w, source):
    return [1 - optimize.nnls(source, column)[1] ** 2 / (column @ column) for column in w.T]


def test_cone(study, dims):
    centred = over_sources(lambda w, source: in_cone(w - w.mean(0), source - source.mean(0)))
    close(analyze(study, "cone", table="dims").cone, centred, 1e-5)
    found = check_findings(study, "cone")
    close(found["rho"]["value"], stats.spearmanr(dims.universality, centred)[0], 1e-3)
    assert found["rho"]["p"] < 0.01 and found["mean"]["chance"] < 0.04

    close(analyze(study, "cone", "--as-published", table="dims").cone, over_sources(in_cone), 1e-5)


def test_ridge(tmp_path):
    # Light tails, so that the folds, which differ, hardly matter.
    random = np.random.default_rng(0)
    shared = random.random((zoo.IMAGES, 3))
    noises = {"a": 0.1, "b": 0.3, "c": 0.6}
    models = {name: shared + noise * random.random(shared.shape) for name, noise in noises.items()}

    def predicted(w, x):
        ridge = make_pipeline(StandardScaler(), RidgeCV(np.logspace(-3, 3, 10), alpha_per_target=True))
        folds = KFold(5, shuffle=True, random_state=0)
        return r2_score(w, cross_val_predict(ridge, x, w, cv=folds), multioutput="raw_values")

    expected = [np.mean([predicted(w, x) for x in models.values() if x is not w], 0) for w in models.values()]
    close(analyze(zoo.make_store(tmp_path, models), "ridge", table="dims").ridge_r2, np.ravel(expected), 0.02)


def test_ridge_holds_one_source_at_a_time(study):
    all_sources = COLUMNS.nbytes
    study("analyze", "ridge", "--again", "--threads", 1, "--memory", all_sources * 2 // 3)
    assert "raise --memory" in study.fails("analyze", "ridge", "--again", "--memory", all_sources // 6)


def test_ridge_says_when_it_draws_its_sources(study):
    check_findings(study, "ridge", "--sources", "3")
    assert "3 of the 12" in study("analyze", "ridge", "--sources", "3").stderr


def test_analyses_of_fits(computed):
    dims = frame(computed, "list", "dims")
    expected = stats.spearmanr(dims.universality, dims.delta_r2)
    close(analyze(computed, "importance", "--as-published")[["rho", "p"]].iloc[0], expected)
    close(check_findings(computed, "importance")["rho"]["value"], expected[0])
    close(check_findings(computed, "ceiling")["median"]["value"], dims.ceiling.median())
