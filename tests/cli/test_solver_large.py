"""Sets so large that the solver works from landmarks and samples, against NumPy."""

import re

import harness
import numpy as np
import pytest
from fitting import bandwidths, fit, store_with
from scipy.spatial.distance import cdist

pytestmark = pytest.mark.skipif(harness.SANITIZED, reason="too slow with sanitizers")


def clusters(rows, count):
    """Large groups, one after the other."""
    groups = np.arange(rows) * count // rows
    noise = np.random.default_rng(0).standard_normal((rows, 16), "f4")
    return 3 * np.eye(16, dtype="f4")[groups] + noise * 0.02


def kernel_rows(x, rows, sigma):
    return np.exp(-cdist(x[rows], x, "sqeuclidean") / (2 * sigma**2))


def test_bandwidths_race_on_samples(tmp_path):
    x = clusters(6200, 4)
    dimscope = store_with(tmp_path, x)
    model, w = fit(dimscope, "--rank", 5, "--seeds", 2, "--threads", 1)

    curve = bandwidths(dimscope)
    dropped = curve.dropped_on_sample.notna()
    assert dropped.any() and not dropped[model["alpha"]]
    assert (curve.variance_error[dropped] > 0).all()
    assert "the median has a standard error" in dimscope("info", "m").stdout

    _, alone = fit(dimscope, "--alpha", model["alpha"], "--threads", 3)
    np.testing.assert_array_equal(w, alone)


def test_measures_without_a_last_pass_are_those_of_the_whole_kernel(tmp_path):
    alpha = 0.4
    x = harness.make_features(0, rows=6200)
    dimscope = store_with(tmp_path, x)
    model, w = fit(dimscope, "--rank", 6, "--seeds", 1, "--alpha", alpha)
    error = bandwidths(dimscope).variance_error[alpha]
    assert 0 < error < 5e-5

    s = kernel_rows(x, slice(None), model["sigma"])
    residual = s - w @ w.T
    assert model["explained_variance"] == pytest.approx(1 - (residual**2).mean() / s.var(), abs=4 * error)

    np.fill_diagonal(residual, 0)
    own = (w**2).sum(axis=0) ** 2 - (w**4).sum(axis=0)
    gains = 2 * (w * (residual @ w)).sum(axis=0) + own
    off_diagonal = s[~np.eye(len(s), dtype=bool)]
    found = [row["delta_r2"] for row in dimscope.table("list", "dims", "--sort", "dim")]
    np.testing.assert_allclose(found, gains / (off_diagonal.var() * off_diagonal.size), atol=1e-5)

    dimscope("export", "report", "out", "--stored")
    methods = (tmp_path / "out" / "index.html").read_text()
    assert "with a sample of the pairs" in methods and "random core" not in methods


def test_the_estimate_is_a_range_where_only_the_fit_can_tell(tmp_path):
    dimscope = store_with(tmp_path, harness.make_features(0, rows=6200))

    def has_range(*options):
        said = dimscope("compute", "--dry-run", *options)
        return re.search(r"about \S+ to \S+ and", said.stdout + said.stderr) is not None

    assert has_range("--alpha", 0.25) and has_range("--alpha", 0.25, "--solver", "bsum")
    assert not has_range() and not has_range("--alpha", 0.5, "--solver", "bsum")


def test_small_groups_keep_their_dimensions(tmp_path):
    """Each has 0.2% of the rows. Steps from a random start would find few of them."""
    random = np.random.default_rng(0)
    groups = np.arange(6200) // 12
    x = np.hstack([random.standard_normal((6200, 3)) * [3, 2, 1], np.zeros((6200, 3))])
    for group in range(3):
        x[groups == group] *= 0.02
        x[groups == group, 3 + group] += 30

    _, w = fit(store_with(tmp_path, x), "--rank", 56, "--alpha", 0.6, "--seeds", 1, "--threads", 1)
    for group in range(3):
        assert max(np.corrcoef(column, groups == group)[0, 1] for column in w.T) > 0.95


def test_images_beyond_the_core_are_placed_and_measured_on_sampled_pairs(tmp_path):
    x = harness.make_features(0, rows=30_000)
    dimscope = store_with(tmp_path, x)
    model, w = fit(dimscope, "--rank", 6, "--seeds", 1, "--alpha", 0.5)

    random = np.random.default_rng(0)
    a, b = random.integers(len(x), size=(2, 1_000_000))
    distances = np.linalg.norm(x[a] - x[b], axis=1)
    assert model["median_distance"] == pytest.approx(np.median(distances), rel=2e-3)

    s = np.exp(-0.5 * (distances / model["sigma"]) ** 2)
    parts = w[a] * w[b]
    residual = s - parts.sum(axis=1)
    error = bandwidths(dimscope).variance_error[0.5]
    assert 0 < error < 5e-3
    assert model["explained_variance"] == pytest.approx(1 - (residual**2).mean() / s.var(), abs=4 * error)

    gains = (parts * (2 * residual[:, None] + parts)).mean(axis=0) / s.var()
    found = [row["delta_r2"] for row in dimscope.table("list", "dims", "--sort", "dim")]
    np.testing.assert_allclose(found, gains, rtol=0.03)

    # At a minimum, no image's loadings can improve.
    rows = random.choice(len(x), 100)
    gradient = w[rows] @ (w.T @ w) - kernel_rows(x, rows, model["sigma"]) @ w
    assert np.abs(np.minimum(w[rows], gradient / (w**2).sum(axis=0))).max() < 0.02
