"""Matrices of similarities and distances as models."""

import arrays
import fitting
import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist, squareform

N, RANK = 40, 4
NAMES = [f"{row:02}.png" for row in range(N)]
FIT = ["--rank", RANK, "--seeds", 2, "--permutations", 20, "--threads", 1]
W = np.random.default_rng(0).dirichlet(np.full(RANK, 0.2), N)
S = W @ W.T
D = squareform(pdist(W))


@pytest.fixture
def study(tmp_path):
    return arrays.store_of(tmp_path, NAMES)


def add(dimscope, name, matrix, *options, command="similarity", status=0):
    np.save(dimscope.folder / f"{name}.npy", matrix)
    return dimscope("import", command, f"{name}.npy", *options, status=status).stderr


def models(dimscope):
    return {row["model"]: row for row in dimscope.table("list", "models")}


def info(dimscope, model):
    return dimscope("info", model).stdout


def hide(matrix, share, seed=0):
    hidden = squareform(np.random.default_rng(seed).random(len(pdist(matrix))) < share)
    return np.where(hidden, np.nan, matrix)


def changed(matrix, where, value):
    copy = matrix.copy()
    copy[where] = copy.T[where] = value
    return copy


def test_similarities_are_fitted_as_given_in_any_order_and_form(study):
    order = np.random.default_rng(1).permutation(N)
    names = [NAMES[row] for row in order]
    shuffled = S[np.ix_(order, order)]
    (study.folder / "rows.txt").write_text("\n".join(names))
    pd.DataFrame(shuffled, names, names)[NAMES].to_csv(study.folder / "table.csv")

    add(study, "plain", S)
    add(study, "listed", shuffled, "--rows", "rows.txt")
    add(study, "triangle", np.tril(S))
    add(study, "condensed", squareform(S, checks=False))
    study("import", "similarity", "table.csv")
    study("compute", *FIT, "--alpha", 0.3)

    plain = study.embedding("plain").astype("f8")
    assert fitting.matched_cos2(plain, W) > 0.999 and np.abs(plain @ plain.T - S).max() < 0.01
    for name in ["listed", "triangle", "table"]:
        assert np.array_equal(study.embedding(name), plain)
    assert fitting.matched_cos2(study.embedding("condensed"), W) > 0.999

    row = models(study)["plain"]
    assert row["alpha"] is None and row["state"] == "ready" and row["reference"]
    assert row["explained_variance"] == pytest.approx(fitting.explained(S, plain), abs=1e-4)
    assert "up to date" in study("compute", "--alpha", 0.7).stderr


def test_the_distances_of_features_give_the_fit_of_those_features(study):
    add(study, "net", W, command="features")
    assert "outside the reference set" in add(study, "pairs", pdist(W), "--distances")
    add(study, "rdm", D, "--rdm", command="neural")
    study("compute", "net", "pairs", "--recording", "rdm", *FIT, "--alpha", "0.4,0.8")

    rows = models(study)
    for name in ["pairs", "rdm"]:
        assert not rows[name]["reference"] and rows[name]["alpha"] == rows["net"]["alpha"]
        assert rows[name]["sigma"] == pytest.approx(rows["net"]["sigma"], rel=1e-4)
        assert np.abs(study.embedding(name) - study.embedding("net")).max() < 0.01


def test_missing_pairs_are_left_out_and_predicted(study):
    gaps = hide(S, 0.5)
    observed = int(np.isfinite(squareform(gaps, checks=False)).sum())
    assert f"{observed} of the 780 pairs" in add(study, "gaps", gaps)
    add(study, "far", hide(D, 0.3), "--distances")
    study("compute", *FIT, "--alpha", 0.8)

    w = study.embedding("gaps")
    assert np.abs(w @ w.T - S)[np.isnan(gaps)].mean() < 0.005
    assert fitting.explained(fitting.kernel(W, 0.8), study.embedding("far")) > 0.9
    assert f"{observed} of 780" in info(study, "gaps")
    assert "cannot settle 480 loadings" in study("compute", "gaps", "--rank", 12, "--seeds", 1).stderr
    assert (
        "cannot fit a matrix with unobserved"
        in study("compute", "gaps", "--solver", "bsum", status=None).stderr
    )


def test_a_matrix_with_negative_entries_and_eigenvalues_is_fitted(study):
    noisy = S + squareform(np.random.default_rng(2).normal(0, 0.05, 780))
    assert np.linalg.eigvalsh(noisy)[0] < 0
    assert f"{(noisy < 0).sum() // 2} of 780 similarities are negative" in add(study, "m", noisy)

    row, w = fitting.fit(study, *FIT)
    assert row["explained_variance"] == pytest.approx(fitting.explained(noisy, w), abs=1e-4)
    assert row["explained_variance"] >= fitting.explained(noisy, W)


def test_a_low_diagonal_is_left_out_on_request(study):
    assert "left out of the fit" in add(study, "m", S - np.diag(np.diag(S)), "--similarities")
    _, w = fitting.fit(study, *FIT, "--seeds", 1)
    assert np.abs(w @ w.T - S).max() < 0.02


def test_what_cannot_be_fitted_is_refused_and_changes_nothing(study):
    add(study, "kept", S)
    add(study, "net", W, command="features")
    (study.folder / "empty.txt").write_text("")
    lopsided = S.copy()
    lopsided[3, 7] += 0.5
    before = study("list", "models").stdout

    for matrix, options, message in [
        (changed(S, 5, np.nan), [], "05.png has no observed pair"),
        (changed(S, np.s_[:10, 10:], np.nan), [], "the matrix is disconnected"),
        (np.stack([S, changed(S, 5, np.nan)]), [], "bad.2: 05.png has no observed pair"),
        (S, ["--rows", "empty.txt"], "empty.txt"),
        (lopsided, [], "is not symmetric: at row 3, column 7"),
        (changed(S, (1, 2), np.inf), [], "01.png and 02.png is inf"),
        (np.ones((N, N)), [], "nothing to fit"),
        (D, [], "add --distances"),
        (pdist(W), [], "add --distances"),
        (S, ["--distances"], "leave out --distances"),
        (changed(D, (1, 2), -0.1), ["--distances"], "a distance cannot be negative"),
        (S[:30, :30], [], "the store has 40 images"),
        (S**2, ["--name", "kept"], "add --replace"),
        (S, ["--name", "net", "--replace"], "net has features"),
    ]:
        assert message in add(study, "bad", matrix, *options, status=1)

    assert "is a matrix of pairs" in add(study, "kept", W, "--replace", command="features", status=1)
    assert "would import" in add(study, "dry", S, "--dry-run")
    assert study("list", "models").stdout == before


def test_a_replaced_matrix_is_fitted_anew(study):
    add(study, "m", D, "--distances")
    study("compute", *FIT, "--alpha", 0.5)
    assert "these numbers already" in add(study, "m", D, "--distances")
    assert models(study)["m"]["state"] == "ready"

    add(study, "m", S, "--replace")
    assert models(study)["m"]["state"] == "stale"
    row, w = fitting.fit(study)
    assert row["state"] == "ready" and row["sigma"] is None and fitting.matched_cos2(w, W) > 0.999


def subjects(seed):
    random = np.random.default_rng(seed)
    return np.stack([pdist(W + 0.1 * random.normal(size=W.shape)) for _ in range(3)])


def test_subjects_are_each_a_model_of_one_network_or_their_mean(study):
    stack = subjects(0)
    add(study, "people", stack, "--distances")
    add(study, "people", stack, "--distances", "--pool", "mean", "--name", "pooled")
    add(study, "expected", stack.mean(axis=0), "--distances")
    add(study, "it", stack, "--rdm", command="neural")
    study("compute", "--recording", "it", *FIT, "--alpha", 0.5)
    study("compute", "--recording", "it", "--pool", "mean", *FIT, "--alpha", 0.5)
    study("compute", *FIT, "--alpha", 0.5)

    rows = models(study)
    assert [rows[f"{family}.{i}"]["network"] for family in ["people", "it"] for i in (1, 2, 3)] == [
        *3 * ["people"],
        *3 * ["it"],
    ]
    assert np.array_equal(study.embedding("it.2"), study.embedding("people.2"))
    for name in ["pooled", "it"]:
        assert np.allclose(study.embedding(name), study.embedding("expected"), atol=1e-3)

    add(study, "it", subjects(1), "--rdm", "--replace", command="neural")
    add(study, "expected", subjects(1).mean(axis=0), "--distances", "--replace")
    study("compute")
    assert np.allclose(study.embedding("it"), study.embedding("expected"), atol=1e-3)


def test_triplets_become_a_model_that_is_not_tested_on_them(study):
    assert "no odd-one-out trials" in study.fails("import", "similarity", "--triplets")
    shown = np.argsort(np.random.default_rng(3).random((1500, N)))[:, :3]
    odd = np.argmax(
        [S[shown[:, 1], shown[:, 2]], S[shown[:, 0], shown[:, 2]], S[shown[:, 0], shown[:, 1]]], 0
    )
    trials = np.array([np.roll(trial, 2 - place) for trial, place in zip(shown, odd, strict=True)])
    add(study, "trials", trials, command="triplets")

    counts = np.zeros((2, N, N))
    for a, b, c in trials:
        counts[0, [a, b], [b, a]] += 1
        counts[1, [a, b, a, c, b, c], [b, a, c, a, c, b]] += 1
    with np.errstate(invalid="ignore"):
        add(study, "expected", counts[0] / counts[1])
    study("import", "similarity", "--triplets")
    study("compute", *FIT)

    assert np.array_equal(study.embedding("triplets"), study.embedding("expected"))
    assert fitting.matched_cos2(study.embedding("triplets"), W) > 0.8
    accuracy = {row["model"]: row["accuracy"] for row in study.table("analyze", "triplets")}
    assert accuracy["triplets"] is None and accuracy["expected"] > 0.8


def test_commands_that_need_features_leave_a_matrix_out(study):
    for seed, name in enumerate(["ant", "bee"]):
        add(study, name, W + np.random.default_rng(seed).normal(0, 0.1, W.shape), command="features")
    add(study, "people", hide(S, 0.2))
    study("compute", *FIT, "--alpha", 0.5)

    assert models(study)["people"]["universality"] > 0.3
    assert [row["model"] for row in study.table("analyze", "cka")] == ["ant", "bee"]
    assert "is a matrix of pairs" in study.fails("project", "people", "ant.npy")
    assert "has no bandwidths" in study.fails("export", "figure", "bandwidths", "people", "-o", "a.png")


def test_a_matrix_is_known_for_a_recording_under_another_name(study):
    for seed, name in enumerate(["ant", "bee", "cod"]):
        add(study, name, W + np.random.default_rng(seed).normal(0, 0.1, W.shape), command="features")
    add(study, "brain", D, "--distances")
    study("reference", "add", "brain")
    study("compute", *FIT, "--alpha", 0.5)

    add(study, "other", D**2, "--rdm", command="neural")
    assert "made from the data" not in study("analyze", "rsa").stderr
    add(study, "copy", pdist(W), "--rdm", command="neural")
    assert "without brain, which was made from the data" in study("analyze", "rsa").stderr


def test_ratings_are_fitted_as_well_as_by_pysrf(tmp_path, shared):
    folder, name = shared / "similarity", "animals"
    expected = pd.read_csv(folder / "expected.csv", index_col="set").loc[name]
    dimscope = arrays.store_of(tmp_path, [f"{row:03}.png" for row in range(120)])
    dimscope("import", "similarity", folder / f"{name}.npy", "--name", "whole")
    dimscope("import", "similarity", folder / f"{name}_half.npy", "--name", "half")
    dimscope("compute", "--rank", 10, "--permutations", 20, "--threads", 1)

    ratings, hidden = np.load(folder / f"{name}.npy"), np.isnan(np.load(folder / f"{name}_half.npy"))
    w = dimscope.embedding("half")
    assert fitting.explained(ratings, dimscope.embedding("whole")) >= expected.explained_variance - 0.002
    assert np.corrcoef((w @ w.T)[hidden], ratings[hidden])[0, 1] >= expected.hidden_r - 0.01
