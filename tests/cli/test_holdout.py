"""analyze holdout."""

import arrays
import fitting
import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist, squareform

N = 60


def holdout(dimscope, *words):
    return pd.DataFrame(dimscope.table("analyze", "holdout", "--threads", 1, *words))


def store_with(folder, matrix):
    dimscope = arrays.store_of(folder, [f"{row:03}.png" for row in range(len(matrix))])
    np.save(dimscope.folder / "m.npy", matrix)
    dimscope("import", "similarity", "m.npy")
    return dimscope


@pytest.mark.parametrize(("rank", "missing"), [(3, 0.3), (6, 0)])
def test_the_planted_rank_is_found_with_the_error_of_the_noise(tmp_path, rank, missing):
    random, noise = np.random.default_rng(rank), 0.05
    w = random.dirichlet(np.full(rank, 0.3), N)
    gaps = np.where(random.random(len(pdist(w))) < missing, np.nan, 0)
    matrix = w @ w.T + squareform(gaps + noise * random.normal(size=len(gaps)), checks=False)
    dimscope = store_with(tmp_path, matrix)

    curve = holdout(dimscope, "--ranks", "9,2,3,4,6,4")
    assert list(curve.columns[:4]) == ["model", "rank", "error", "best"]
    assert list(curve["rank"]) == [2, 3, 4, 6, 9]
    (best,) = curve.query("best == 1").itertuples()
    floor = noise**2 / np.nanvar(squareform(matrix, checks=False))
    assert best.rank == rank and floor < best.error < 1.8 * floor and best.low < best.error < best.high


def test_a_kernel_without_noise_is_said_to_have_no_best_rank(tmp_path):
    features = np.random.default_rng(0).normal(size=(N, 3))
    dimscope = fitting.store_with(tmp_path, features)
    np.save(tmp_path / "pairs.npy", pdist(features))
    dimscope("import", "similarity", "pairs.npy", "--distances")

    words = ["--ranks", "2,4,8", "--alpha", 0.8]
    curves = holdout(dimscope, *words).pivot(index="rank", columns="model", values="error")
    assert curves.m.is_monotonic_decreasing and np.allclose(curves.m, curves.pairs, rtol=0.02)
    told = dimscope("analyze", "holdout", *words).stderr
    assert "m: the error still falls at the largest rank, 8" in told and "Stability" in told

    sampled = holdout(dimscope, *words, "--images", 30, "--table", "models")
    assert list(sampled.images) == [30, N] and list(sampled.still_falling) == [1, 1]


def test_bad_ranks_are_refused(imported):
    for ranks, status, message in [
        (",", 2, "the list of --ranks is empty"),
        ("", 2, "--ranks takes"),
        ("3,x", 2, "not 'x'"),
        ("0", 2, "from 1 to 1000"),
        ("90", 1, "rank 90 is not below"),
    ]:
        assert message in imported.fails("analyze", "holdout", "--ranks", ranks, status=status)


def test_a_high_diagonal_does_not_invent_likeness_among_hidden_pairs(tmp_path):
    w = np.random.default_rng(1).dirichlet(np.full(3, 0.3), N)
    curve = holdout(store_with(tmp_path, 0.2 * w @ w.T + 0.8 * np.eye(N)), "--ranks", "3,12")
    assert curve.error.max() < 0.05
