"""The numbers of each analysis, against NumPy, SciPy and scikit-learn."""

import itertools
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import zoo
from scipy import optimize, spatial, stats
from scipy.cluster import hierarchy
from sklearn.linear_model import RidgeCV
from sklearn.metrics import r2_score
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from zoo import EMBEDDINGS, METADATA, MODELS, WIDTH, analyze, close, frame, summary

COLUMNS = np.hstack(list(EMBEDDINGS.values())).astype(float)


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """Tests may store results in it, and change nothing else."""
    dimscope = zoo.make_store(tmp_path_factory.mktemp("zoo"))
    zoo.import_table(dimscope, "metadata", METADATA)
    return dimscope


@pytest.fixture(scope="module")
def dims(study):
    return frame(study, "list", "dims").sort_values(["model", "dim"], ignore_index=True)


@pytest.fixture(scope="module")
def model_u(dims):
    return dims.groupby("model").universality.mean().to_numpy()


@pytest.fixture(scope="module")
def likeness(dims):
    """[m, o]: the mean null-adjusted match of m's dimensions in o."""
    result = np.full((len(MODELS), len(MODELS)), np.nan)
    for m, o in itertools.permutations(range(len(MODELS)), 2):
        scores = zoo.cos2(EMBEDDINGS[MODELS[m]], EMBEDDINGS[MODELS[o]])
        matched = scores[optimize.linear_sum_assignment(scores, maximize=True)]
        null = dims.null_threshold[dims.model == MODELS[m]].to_numpy()
        result[m, o] = np.clip((matched - null) / (1 - null), 0, 1).mean()
    return result


def eta2(classes, rows=slice(None)):
    columns = pd.DataFrame(COLUMNS[rows])
    return (columns.groupby(classes[rows]).transform("mean").var() / columns.var()).to_numpy()


def over_sources(score, models=MODELS):
    """The mean of score(w, source) over the other models, for every dimension."""
    return np.hstack(
        [np.mean([score(EMBEDDINGS[m], EMBEDDINGS[o]) for o in models if o != m], 0) for m in models]
    )


def test_spread(study, dims):
    quartile = np.searchsorted(dims.universality.quantile([0.25, 0.5, 0.75]), dims.universality)
    both = pd.Series(quartile).groupby(dims.model).agg(lambda q: q.min() == 0 and q.max() == 3)
    assert 0 < both.mean() < 1
    close(analyze(study, "spread").both, both)
    figures = summary(study, "spread")
    close([figures["share_in_both"], figures["median"]], [both.mean(), dims.universality.median()])


def test_variance_split(study, dims):
    decile = np.searchsorted(np.quantile(dims.universality, np.arange(1, 10) / 10), dims.universality)
    expected = pd.Series(eta2(zoo.CATEGORY)).groupby(decile + 1).mean()
    table = analyze(study, "variance")
    close(table[["decile", "between", "within"]], np.c_[expected.index, expected, 1 - expected])


@pytest.mark.parametrize("by", ["category", "TONE"])
def test_consistency(study, dims, by):
    expected = eta2(zoo.CATEGORY) if by == "category" else eta2(zoo.TONE, zoo.TONE != 4)
    close(analyze(study, "consistency", "--by", by, table="dims").eta2, expected)
    u = dims.universality.to_numpy()
    within = [
        stats.spearmanr(a, b)[0]
        for a, b in zip(u.reshape(-1, WIDTH), expected.reshape(-1, WIDTH), strict=True)
    ]
    overall = analyze(study, "consistency", "--by", by).iloc[0]
    close(overall[["rho", "p", "median_within"]], [*stats.spearmanr(u, expected), np.nanmedian(within)])


def test_labels(study, dims, tmp_path):
    study = study.copy_to(tmp_path)
    rated = dims[dims.universality > 0].iloc[::2].copy()
    rated["majority_label"] = np.resize(["semantic", "visual", "both", "neither", "neither"], len(rated))
    rated["dim_id"] = rated.model + "__d" + rated.dim.astype(str)
    zoo.import_table(study, "ratings", rated[["dim_id", "majority_label"]])
    bins = pd.qcut(rated.universality, 7, labels=False) + 1
    table = analyze(study, "labels")
    assert len(table) == 28
    for row in table.itertuples():
        labels = rated.majority_label[bins == row.bin]
        test = stats.binomtest(int((labels == row.label).sum()), len(labels))
        close([row.share, row.low, row.high], [test.k / test.n, *test.proportion_ci(method="wilson")])
    examples = analyze(study, "labels", table="montage").merge(rated, on=["model", "dim"])
    assert len(examples) == 12
    assert list(examples.label_x) == list(examples.majority_label)


def test_greedy(study):
    expected = over_sources(lambda w, source: zoo.cos2(w, source).max(1))
    close(analyze(study, "greedy", table="dims").greedy, expected)
    picked = [len(set(zoo.cos2(a, b).argmax(1))) for a, b in itertools.permutations(EMBEDDINGS.values(), 2)]
    close(summary(study, "greedy")["never_picked"], 1 - np.mean(picked) / WIDTH)


def test_cone(study, dims):
    expected = over_sources(lambda w, source: [1 - optimize.nnls(source, c)[1] ** 2 / (c @ c) for c in w.T])
    close(analyze(study, "cone", table="dims").cone, expected, 1e-5)
    close(
        analyze(study, "cone", table="correlations").rho,
        [stats.spearmanr(dims.universality, expected)[0]],
        1e-3,
    )


def test_ridge(tmp_path):
    # Light tails, so that the folds, which differ, hardly matter.
    random = np.random.default_rng(0)
    shared = random.random((zoo.IMAGES, 3))
    models = {
        name: shared + noise * random.random(shared.shape)
        for name, noise in [("a", 0.1), ("b", 0.3), ("c", 0.6)]
    }
    ridge = make_pipeline(StandardScaler(), RidgeCV(np.logspace(-3, 3, 10), alpha_per_target=True))
    folds = KFold(5, shuffle=True, random_state=0)
    expected = [
        np.mean(
            [
                r2_score(w, cross_val_predict(ridge, x, w, cv=folds), multioutput="raw_values")
                for x in models.values()
                if x is not w
            ],
            0,
        )
        for w in models.values()
    ]
    close(analyze(zoo.make_store(tmp_path, models), "ridge", table="dims").ridge_r2, np.ravel(expected), 0.02)


def test_ridge_says_when_it_draws_its_sources(study):
    assert "3 of the 12" in study("analyze", "ridge", "--sources", "3").stderr


def test_subsample(study, likeness, model_u):
    inside = {
        draw: np.nanmean(likeness[np.ix_(draw, draw)], 1) for draw in itertools.combinations(range(12), 3)
    }
    possible = [stats.spearmanr(u, model_u[list(draw)])[0] for draw, u in inside.items() if u.any()]
    draws = analyze(study, "subsample", table="draws").rho
    assert len(draws) == 1000
    close(draws.mean(), np.nanmean(possible), 0.06)
    close(analyze(study, "subsample").iloc[0], [draws.count(), 3, *draws.quantile([0.5, 0.025, 0.975])])
    close(analyze(study, "subsample", "--share", "1", "--draws", "1", table="models").subsampled, model_u)


def test_family(study, likeness, model_u):
    family = METADATA.model_class.to_numpy()
    expected = np.nanmean(np.where(family[:, None] == family, np.nan, likeness), 1)
    close(analyze(study, "family", table="models").without_family, expected)
    close(analyze(study, "family")[["rho", "rho_p"]].iloc[0], stats.spearmanr(model_u, expected))


def test_ranks_and_stores(study, model_u, tmp_path):
    narrow = zoo.make_embeddings(1, width=4)
    del narrow["m03"]
    other = zoo.make_store(tmp_path / "other", narrow)
    rho = stats.spearmanr(
        np.delete(model_u, 3), frame(other, "list", "models", "--sort", "model").universality
    )[0]
    close(analyze(study, "stores", "--with", other.store)[["other_rank", "n", "rho"]].iloc[0], [4, 11, rho])
    assert "this store" in study.fails("analyze", "stores", "--with", study.store, status=2)

    both = study.copy_to(tmp_path / "both")
    zoo.import_embeddings(both, narrow)
    both("compute", "--rank", "4", "--permutations", "20")
    close(analyze(both, "ranks")[["rank", "other_rank", "n", "rho"]].iloc[0], [6, 4, 11, rho])
    assert "stale" not in both("analyze", "ranks").stderr
    both("remove", "m00")
    both("compute", "--permutations", "20")
    assert "10 of the models at rank 4 are stale" in both("analyze", "ranks").stderr


def test_covariates(study, model_u):
    table = analyze(study, "covariates").set_index("column")
    assert list(table.index) == ["parameters", "accuracy"]
    for column, values in [("parameters", np.log10(METADATA.parameters)), ("accuracy", METADATA.accuracy)]:
        pairs = model_u[values.notna()], values.dropna()
        close(
            table.loc[column, ["rho", "rho_p", "r", "r_p"]],
            [*stats.spearmanr(*pairs), *stats.pearsonr(*pairs)],
        )


def test_untidy_metadata(study, likeness, model_u, tmp_path):
    """Mixed case, a model with no parameters, and layers whose names are not in order of depth."""
    copy = study.copy_to(tmp_path)
    family, sizes = METADATA.model_class.to_numpy(), METADATA.parameters.to_numpy()
    untidy = {"model": MODELS, "model_class": [*family[:-1], "MIXER"], "parameters": [0, *sizes[1:]]}
    zoo.import_table(copy, "metadata", pd.DataFrame(untidy))
    expected = np.nanmean(np.where(family[:, None] == family, np.nan, likeness), 1)
    close(analyze(copy, "family", table="models").without_family, expected)
    row = analyze(copy, "covariates", "--by", "parameters").iloc[0]
    close([row.n, row.r], [11, stats.pearsonr(model_u[1:], np.log10(sizes[1:]))[0]])

    layers = {"model": MODELS[:3], "network": "net", "depth": [1, 0.25, 0.5]}
    zoo.import_table(copy, "metadata", pd.DataFrame(layers))
    copy("compute")
    assert list(analyze(copy, "trajectory").model) == ["m01", "m02", "m00"]
    warnings = [line for line in copy("analyze", "compare").stderr.splitlines() if "independent" in line]
    assert [line.split(":")[0] for line in warnings] == ["compare_three"]


def hedges_g(a, b, axis=-1):
    n, m = a.shape[axis], b.shape[axis]
    pooled = np.sqrt((n * a.var(axis) + m * b.var(axis)) / (n + m - 2))
    return (1 - 3 / (4 * (n + m) - 9)) * (a.mean(axis) - b.mean(axis)) / pooled


def test_compare(study, model_u):
    table = analyze(study, "compare")
    assert list(table)[:6] == ["column", "test", "statistic", "p", "p_corrected", "effect"]
    assert list(table.test) == ["welch", "anova", "spread"]
    numbers = table[["statistic", "p", "p_corrected", "effect"]].to_numpy(float)

    early, late = model_u[:5], model_u[7:]
    t, p = stats.ttest_ind(early, late, equal_var=False)
    close(numbers[0], [t, p, 2 * p, hedges_g(early, late)], 1e-5)
    interval = stats.bootstrap(
        (early, late), hedges_g, method="percentile", random_state=0
    ).confidence_interval
    np.testing.assert_allclose([table.low[0], table.high[0]], interval, rtol=0.1)

    f, p = stats.f_oneway(*model_u.reshape(4, 3).T)
    close(numbers[1], [f, p, min(1, 2 * p), 2 * (f - 1) / (2 * (f - 1) + 12)], 1e-5)

    spreads = np.std(list(itertools.combinations(model_u, 4)), axis=1, ddof=1)
    close(numbers[2, 0], spreads[-1])
    close(numbers[2, 1], np.mean(spreads <= spreads[-1]), 0.02)


def test_compare_finds_what_is_planted_in_a_release(dimscope, shared):
    release = dimscope.folder / "release.zip"
    tool = shared.parent / "tools/make_release.py"
    subprocess.run([sys.executable, tool, release, "--models", "24", "--step", "40"], check=True)
    dimscope("import", "release", release)
    dimscope("compute", "--permutations", "20")
    p = analyze(dimscope, "compare").set_index("column").p_corrected
    assert p.compare_planted < 0.05 < p.compare_null


def test_layers_of_a_network_count_once(study, tmp_path):
    study = study.copy_to(tmp_path)
    network = ["deep"] * 3 + MODELS[3:]
    zoo.import_table(study, "metadata", METADATA.assign(network=network, depth=[2, 10, 0.5] + [None] * 9))
    study("compute")
    u = frame(study, "list", "models", "--sort", "model").universality
    early, late = u[:5].groupby(network[:5]).mean(), u[7:]
    close(analyze(study, "compare").statistic[0], stats.ttest_ind(early, late, equal_var=False)[0], 1e-5)

    best = [zoo.cos2(EMBEDDINGS["m11"], EMBEDDINGS[model]).max(1) for model in MODELS[:11]]
    close(
        analyze(study, "greedy", table="dims").greedy[-WIDTH:], np.mean([np.mean(best[:3], 0), *best[3:]], 0)
    )

    steps = analyze(study, "trajectory", "--along", "depth", "--share", "0.3")
    assert list(steps.model) == ["m02", "m00", "m01"]
    close(steps.universality, u[[2, 0, 1]])
    close(steps.concepts.diff()[1:], (steps.gained - steps.lost)[1:])
    assert not steps.nearest.isin(MODELS[:3]).any()


@pytest.fixture(scope="module")
def clusters():
    """The members of each, as indices of COLUMNS."""
    tree = hierarchy.linkage(COLUMNS.T, "complete", "correlation")
    numbers = hierarchy.fcluster(tree, 0.75, "distance")
    return [tuple(np.flatnonzero(numbers == number)) for number in set(numbers)]


def indices(table):
    return table.model.map(MODELS.index) * WIDTH + table.dim


def test_clusters(study, clusters):
    members = analyze(study, "clusters", table="members")
    found = indices(members).groupby(members.cluster).agg(lambda rows: tuple(sorted(rows)))
    assert sorted(found) == sorted(clusters)
    for rows, representative in zip(found, indices(analyze(study, "clusters")), strict=True):
        fits = [stats.pearsonr(COLUMNS[:, row], COLUMNS[:, rows].mean(1))[0] for row in rows]
        assert representative == rows[np.argmax(fits)]
        close(members.correlation[indices(members) == representative], [max(fits)], 1e-5)


def test_atlas(study, clusters):
    words = ["--least", "2", "--by", "model_class"]
    concepts = analyze(study, "atlas", *words, "--embedding", "consensus.npy")
    assert len(concepts) == sum(len({row // WIDTH for row in rows}) > 1 for rows in clusters)
    assert concepts.models.is_monotonic_decreasing
    consensus = np.load(study.folder / "consensus.npy")
    top, presence, groups = (analyze(study, "atlas", *words, table=name) for name in ["top", "map", "groups"])
    tiles = analyze(study, "atlas", *words, table="presence").dropna()
    assert tiles.heading.str.match(r"(CNN|Mixer|ViT): m\d\d").all()
    for concept, representative in enumerate(indices(concepts)):
        rows = next(rows for rows in clusters if representative in rows)
        mean = pd.Series(COLUMNS[:, rows].mean(1))
        close(consensus[:, concept], mean, 1e-5)
        assert concepts.name[concept] == ", ".join(
            f"c{c:02}" for c in mean.groupby(zoo.CATEGORY).mean().nlargest(3).index
        )
        ranked = mean.sort_values(ascending=False)
        assert list(top.row[top.concept == concept]) == list(
            ranked.groupby(zoo.CATEGORY[ranked.index]).head(3).index[:64]
        )
        has = pd.Series(np.isin(range(12), np.array(rows) // WIDTH))
        shown = tiles[tiles.concept == concept]
        assert set(indices(shown)) <= set(rows) and len(shown) == has.sum()
        close(shown.correlation, [mean.corr(pd.Series(COLUMNS[:, int(i)])) for i in indices(shown)], 1e-5)
        close(presence.loc[concept, MODELS], has)
        close(groups.share[groups.concept == concept], has.groupby(METADATA.model_class).mean())


def test_card(study, clusters, likeness, model_u):
    standing = analyze(study, "card", "--model", "m02").set_index("measure")
    others = np.delete(model_u, 2)
    close(
        standing.loc["universality", ["value", "above", "median"]],
        [model_u[2], np.mean(others < model_u[2]), np.median(others)],
    )
    nearest = analyze(study, "card", "--model", "m02", table="nearest")
    assert list(nearest.model) == [MODELS[o] for o in np.argsort(-likeness[2])[:11]]

    holders = [{row // WIDTH for row in rows} for rows in clusters]
    lacking = [len(models) / 11 for models in holders if 2 not in models and len(models) / 11 >= 0.5]
    assert lacking
    close(analyze(study, "card", "--model", "m02", table="lacking").share, sorted(lacking, reverse=True))
    unique = [row for rows, models in zip(clusters, holders, strict=True) if models == {2} for row in rows]
    assert list(indices(analyze(study, "card", "--model", "m02", table="unique"))) == sorted(unique)


def test_analyses_of_fits(computed):
    dims = frame(computed, "list", "dims")
    close(
        analyze(computed, "importance")[["rho", "p"]].iloc[0],
        stats.spearmanr(dims.universality, dims.delta_r2),
    )
    close(summary(computed, "ceiling")["median"], dims.ceiling.median())
    curves = pd.concat(frame(computed, "list", "bandwidths", model) for model in dims.model.unique()).groupby(
        "alpha"
    )
    table = analyze(computed, "bandwidth")
    close(table[["stability", "explained_variance"]], curves[["stability", "explained_variance"]].mean())
    close(table.selected, curves.selected.sum())
    intervals = analyze(computed, "bandwidth", table="intervals").query("measure == 'explained_variance'")
    close(intervals.high - intervals["mean"], stats.t.ppf(0.975, 2) * curves.explained_variance.sem())


def test_cka(imported, inputs):
    kernels = []
    for path in sorted((inputs / "features").iterdir()):
        distances = spatial.distance.pdist(np.load(path))
        kernel = np.exp(-0.5 * (spatial.distance.squareform(distances) / np.median(distances)) ** 2)
        kernels.append((kernel - kernel.mean(0) - kernel.mean(1)[:, None] + kernel.mean()).ravel())
    expected = (1 - spatial.distance.cdist(kernels, kernels, "cosine")).sum(1) / 2 - 0.5
    close(analyze(imported, "cka").cka, expected, 1e-5)
    assert "sample of 60 of the 90" in imported("analyze", "cka", "--images", "60").stderr
    close(analyze(imported, "cka", "--images", "60").cka, expected, 0.05)


def test_cka_of_real_networks(dimscope, shared):
    objects = shared / "objects"
    zoo.import_table(
        dimscope, "images", pd.DataFrame({"filename": (objects / "rows.txt").read_text().split()})
    )
    dimscope("import", "features", objects / "features", "--rows", objects / "rows.txt")
    expected = pd.read_csv(objects / "expected/cka.csv")
    table = analyze(dimscope, "cka")
    assert list(table.model) == list(expected.model)
    close(table.cka, expected.cka, 1e-5)
