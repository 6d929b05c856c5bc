"""What Lindsey and Issa's analyses claim, on responses whose truth is known."""

import itertools

import numpy as np
import pandas as pd
import pytest
import zoo
from scipy import stats
from sentences import check_findings
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import cohen_kappa_score
from test_factorization import METRICS, SCENES, metrics, responses, save, with_categories, with_scenes
from zoo import analyze, close

GROUPS = np.arange(400) // 20


def held_out_answers(x, groups):
    folds = pd.Series(groups).groupby(groups).cumcount().to_numpy() % 5
    priors = np.full(groups.max() + 1, 1 / (groups.max() + 1))
    answers = np.zeros_like(groups)
    for fold in range(5):
        decoder = LinearDiscriminantAnalysis("lsqr", 0.1, priors)
        decoder.fit(x[folds != fold], groups[folds != fold])
        answers[folds == fold] = decoder.predict(x[folds == fold])
    return answers


def test_the_lesion_gives_no_number_in_isotropic_noise(dimscope):
    random = np.random.default_rng(0)
    noise = random.normal(size=(400, 128))
    with_categories(dimscope, GROUPS, noise=noise, sphere=noise + 0.3 * random.normal(size=(20, 128))[GROUPS])
    table = analyze(dimscope, "lesion")
    assert table.accuracy[1] > 0.5
    assert table.lesioned_accuracy.isna().all()
    said = dimscope("analyze", "lesion").stderr
    assert "clearly be decoded" in said and "leading axes" in said
    dimscope("export", "figure", "lesion", "-o", "lesion.svg")
    assert "chance" in (dimscope.folder / "lesion.svg").read_text()


def test_the_lesion_is_near_that_of_the_true_means(dimscope):
    random = np.random.default_rng(0)
    noise = random.normal(size=(400, 40)) * np.where(np.arange(40) < 8, 2, 1)
    means = 1.3 * random.normal(size=(20, 8))
    apart, along = np.pad(means, ((0, 0), (32, 0))), np.pad(means, ((0, 0), (0, 32)))
    with_categories(dimscope, GROUPS, along=noise + along[GROUPS], apart=noise + apart[GROUPS])
    table = analyze(dimscope, "lesion")
    truth = np.mean(held_out_answers(noise + along[GROUPS], GROUPS) == GROUPS)

    close(table.accuracy, analyze(dimscope, "decoding").accuracy)
    close(table.separation, [1, 0.5], 0.1)
    close(table.lesioned_accuracy, [truth, truth], 0.1)
    close(table.shuffled, table.chance, 0.04)
    assert table.accuracy[1] > truth + 0.3
    assert check_findings(dimscope, "lesion")["lowered"]["value"] == 1


def test_the_lesion_needs_rows_for_both_halves(dimscope):
    groups = np.arange(60) // 2
    with_categories(dimscope, groups, m=np.eye(30)[groups] + 0.01 * responses(0, groups, 30))
    assert "four pictures" in dimscope("analyze", "lesion").stderr


def test_chance_allows_for_unequal_groups(dimscope):
    groups = (np.arange(200) < 20).astype(int)
    with_categories(dimscope, groups, m=np.random.default_rng(0).normal(size=(200, 100)))
    row = analyze(dimscope, "decoding").iloc[0]
    assert row.accuracy > 0.65 and row.p > 0.05
    assert row.low < row.chance < row.high
    assert analyze(dimscope, "decoding", "--as-published").chance[0] == 0.5
    assert "nothing is clearly above chance" in dimscope("analyze", "decoding").stderr


def test_decoding_is_tested_on_half_its_rows(dimscope):
    groups = np.arange(80) % 4
    x = np.random.default_rng(0).normal(size=(80, 4)) + np.eye(4)[groups]
    with_categories(dimscope, groups, m=x)
    row = analyze(dimscope, "decoding").iloc[0]
    answers = held_out_answers(x, groups)
    close((row.accuracy - row.chance) / (1 - row.chance), cohen_kappa_score(answers, groups))

    hits = np.sum(answers == groups) / 2
    tests = [stats.binomtest(int(k), 40, 0.25, "greater").pvalue for k in (np.ceil(hits), np.floor(hits))]
    assert tests[0] * 0.999 <= row.p <= tests[1] * 1.001
    wilson = stats.binomtest(int(hits), 40).proportion_ci(method="wilson")
    close([row.low, row.high], wilson, 0.015)


def test_as_published_keeps_300_components(dimscope):
    groups = np.arange(360) // 12
    x = responses(0, groups, 350)
    with_categories(dimscope, groups, m=x)
    close(analyze(dimscope, "factorization", "--shuffles", 0)[METRICS], [metrics(x, groups)])
    published = analyze(dimscope, "factorization", "--shuffles", 0, "--as-published")
    close(published[METRICS], [metrics(PCA(300, svd_solver="full").fit_transform(x), groups)])


def test_training_is_a_paired_test_over_networks(dimscope):
    names = [f"{net}{twin}" for net in "abcd" for twin in ("", ".untrained")]
    with_scenes(dimscope, **{name: responses(seed, SCENES.group, 10) for seed, name in enumerate(names)})
    pairs = analyze(dimscope, "factorization", table="training").query("parameter == 'pose'")
    expected = stats.ttest_rel(pairs.factorization, pairs.untrained_factorization)
    found = check_findings(dimscope, "factorization")["training_factorization_pose"]
    close([found["p"], found["low"], found["high"]], [expected.pvalue, *expected.confidence_interval()], 1e-5)
    check_findings(dimscope, "decoding")


def with_a_brain(dimscope, count):
    random = np.random.default_rng(0)
    groups = np.arange(60) // 12
    brain = responses(0, groups, 6) - 1000
    models = {f"m{m}": brain + (0.3 + m / 4) * random.normal(size=(60, 6)) for m in range(count)}
    with_categories(dimscope, groups, **models)
    dimscope("import", "neural", *save(dimscope, it=brain))


def test_predictivity_is_tested_against_the_strongest_metric(dimscope):
    with_a_brain(dimscope, 7)
    dimscope("reference", "remove", "m6")
    points = analyze(dimscope, "predictivity", table="networks").query("score == 'rsa.it'")
    table = analyze(dimscope, "predictivity").query("score == 'rsa.it'")
    assert set(table.n) == {6}

    values = points.pivot(index="network", columns="metric", values="value")[table.metric]
    x = stats.zscore(values.rank().to_numpy())
    y = stats.zscore(points.groupby("network").predictivity.first().rank().to_numpy())
    strongest = np.abs(np.array(list(itertools.permutations(y))) @ x / 6).max(1)
    close(table.rho, y @ x / 6)
    close(table.p, [np.mean(strongest >= abs(rho) - 1e-6) for rho in table.rho])
    assert list(table.p < 0.05) == list(table.low * table.high > 0)
    check_findings(dimscope, "predictivity")


@pytest.mark.parametrize("published", [False, True])
def test_four_networks_name_no_best_metric(dimscope, published):
    with_a_brain(dimscope, 4)
    said = dimscope("analyze", "predictivity", *["--as-published"] * published).stderr
    assert ("rises most" in said) == published
    assert ("more networks" in said) != published
    assert zoo.frame(dimscope, "analyze", "predictivity").p.min() >= 1 / 12 - 1e-6
