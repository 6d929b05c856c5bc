"""The analyses of models, against NumPy and SciPy."""

import itertools
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import zoo
from scipy import optimize, spatial, stats
from zoo import EMBEDDINGS, METADATA, MODELS, analyze, close, frame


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
    close(
        analyze(study, "family", "--as-published")[["rho", "rho_p"]].iloc[0],
        stats.spearmanr(model_u, expected),
    )


def test_ranks_and_stores(study, model_u, tmp_path):
    narrow = zoo.make_embeddings(1, width=4)
    del narrow["m03"]
    other = zoo.make_store(tmp_path / "other", narrow)
    rho = stats.spearmanr(
        np.delete(model_u, 3), frame(other, "list", "models", "--sort", "model").universality
    )[0]
    close(analyze(study, "stores", "--with", other.store)[["other_rank", "n", "rho"]].iloc[0], [4, 11, rho])
    assert frame(study, "analyze").set_index("analysis").state.stores == "ready"
    other("remove", "m11")
    assert frame(study, "analyze").set_index("analysis").state.stores == "stale"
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
    table = analyze(study, "covariates", "--as-published").set_index("column")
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
    warnings = [line for line in copy("analyze", "compare").stderr.splitlines() if "independent" in line]
    assert [line.split(":")[0] for line in warnings] == ["compare_three"]


def hedges_g(a, b, axis=-1):
    n, m = a.shape[axis], b.shape[axis]
    pooled = np.sqrt((n * a.var(axis) + m * b.var(axis)) / (n + m - 2))
    return (1 - 3 / (4 * (n + m) - 9)) * (a.mean(axis) - b.mean(axis)) / pooled


def test_compare_as_published(study, model_u):
    table = analyze(study, "compare", "--as-published")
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


def noncentrality(chance, least, most):
    """The 95% interval that inverts a test, from the chance of a smaller statistic."""
    return np.array(
        [
            optimize.brentq(lambda x, level=level: chance(x) - level, least, most)
            if chance(least) > level
            else least
            for level in (0.975, 0.025)
        ]
    )


def assert_welch(row, a, b):
    """Welch's degrees of freedom are held to those of equal variances."""
    sizes = np.array([len(a), len(b)])
    squared_errors = np.array([stats.sem(a), stats.sem(b)]) ** 2
    df = min(parts.sum() ** 2 / (parts**2 / (sizes - 1)).sum() for parts in (squared_errors, 1 / sizes))
    t = stats.ttest_ind(a, b, equal_var=False)[0]
    g_per_t = stats.ttest_ind(a, b)[0] * np.sqrt(sum(1 / sizes)) / t
    low, high = g_per_t * noncentrality(lambda delta: stats.nct.cdf(t, df, delta), t - 6, t + 6)
    expected = [t, df, 2 * stats.t.sf(abs(t), df), hedges_g(a, b), low, high]
    close(row[["statistic", "df", "p", "effect", "low", "high"]], expected, 1e-4)


def pseudo_values(likeness, groups, rest=()):
    """Of each group: its mean balanced score, scattered as the jackknife has its lead over the others."""

    def means(without=None):
        strata = [[m for m in stratum if m != without] for stratum in [*groups, rest] if stratum]
        blocks = [[np.nanmean(likeness[np.ix_(a, b)]) for b in strata] for a in strata[: len(groups)]]
        return np.mean(blocks, axis=1)

    for g, group in enumerate(groups):
        leads = np.array([means(m)[g] - np.delete(means(m), g).mean() for m in group])
        yield means()[g] - (len(group) - 1) * (leads - leads.mean())


def test_compare_balances_the_groups(study, likeness):
    table = analyze(study, "compare")
    assert list(table.peers) == ["balanced", "balanced", "all"]
    close(table.p_corrected, np.minimum(3 * table.p, 1))
    assert_welch(table.iloc[0], *pseudo_values(likeness, [range(5), range(7, 12)], [5, 6]))

    groups = np.array([*pseudo_values(likeness, [range(g, 12, 3) for g in range(3)])])
    variances = groups.var(axis=1, ddof=1)
    f = stats.f_oneway(*groups)[0]
    df = 4 * variances.mean() ** 2 / (variances.mean() ** 2 + (variances**2).mean())
    df2 = 3 * variances.sum() ** 2 / (variances**2).sum()
    between = 2 / df * noncentrality(lambda x: stats.ncf.cdf(f, df, df2, x), 1e-9, 100)
    expected = [f, df, df2, stats.f.sf(f, df, df2), *(between / (between + 12))]
    close(table.loc[1, ["statistic", "df", "df2", "p", "low", "high"]], expected, 1e-4)


def test_compare_scores_against_the_ungrouped(study, likeness, tmp_path):
    study = study.copy_to(tmp_path)
    groups = ["a"] * 2 + [None] * 3 + ["b"] * 7
    pairs = [*"aabbccdd", "e", "e", "f", "f"]
    zoo.import_table(study, "metadata", pd.DataFrame({"model": MODELS, "uneven": groups, "pairs": pairs}))
    scores = likeness[:, 2:5].mean(1)
    assert_welch(analyze(study, "compare", "--by", "uneven").iloc[0], scores[:2], scores[5:])

    dims = analyze(study, "compare", "--by", "uneven", table="dims")
    close(dims.groupby("model").uneven_score.mean(), scores)
    assert "three or more" in study.fails("analyze", "compare", "--by", "pairs")


def test_a_model_without_a_vote_is_shown_but_not_tested(study, tmp_path):
    study = study.copy_to(tmp_path)
    study("reference", "remove", "m00")
    study("compute")
    for name in "compare", "covariates", "family":
        tested = analyze(study, name).select_dtypes("number")
        close(tested, analyze(study, name, "--where", "model != m00").select_dtypes("number"))

    assert analyze(study, "compare", table="models").compare_two[0] == "early (no vote)"
    points = analyze(study, "covariates", table="log10_parameters_points")
    assert list(points.network[points.role != "tested"]) == ["m00"]
    assert (points.role == "tested").sum() == analyze(study, "covariates").n[0] == 11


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
    t = stats.ttest_ind(early, late, equal_var=False)[0]
    close(analyze(study, "compare", "--as-published").statistic[0], t, 1e-5)
    assert list(analyze(study, "compare", table="groups").n[:2]) == [3, 5]


def test_bandwidth(computed):
    dims = frame(computed, "list", "dims")
    curves = pd.concat(frame(computed, "list", "bandwidths", model) for model in dims.model.unique()).groupby(
        "alpha"
    )
    table = analyze(computed, "bandwidth")
    close(table[["stability", "explained_variance"]], curves[["stability", "explained_variance"]].mean())
    close(table.selected, curves.selected.sum())
    intervals = analyze(computed, "bandwidth", table="intervals").query("measure == 'explained_variance'")
    close(intervals["mean"] - intervals.low, stats.t.ppf(0.975, 2) * curves.explained_variance.sem())


def unbiased_hsic(a, b):
    """Song et al. (2012), equation 5, without its constant factor. The diagonals are 0."""
    n = len(a)
    return (a * b).sum() + a.sum() * b.sum() / ((n - 1) * (n - 2)) - 2 * a.sum(0) @ b.sum(0) / (n - 2)


def test_cka(imported, inputs):
    kernels, hollow = [], []
    for path in sorted((inputs / "features").iterdir()):
        distances = spatial.distance.pdist(np.load(path))
        kernel = np.exp(-0.5 * (spatial.distance.squareform(distances) / np.median(distances)) ** 2)
        hollow.append(kernel - np.eye(len(kernel)))
        kernels.append((kernel - kernel.mean(0) - kernel.mean(1)[:, None] + kernel.mean()).ravel())
    expected = (1 - spatial.distance.cdist(kernels, kernels, "cosine")).sum(1) / 2 - 0.5
    close(analyze(imported, "cka", "--as-published").cka, expected, 1e-5)

    hsic = np.array([[unbiased_hsic(a, b) for a in hollow] for b in hollow])
    expected = (hsic / np.sqrt(np.outer(hsic.diagonal(), hsic.diagonal()))).sum(1) / 2 - 0.5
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
    table = analyze(dimscope, "cka", "--as-published")
    assert list(table.model) == list(expected.model)
    close(table.cka, expected.cka, 1e-5)
