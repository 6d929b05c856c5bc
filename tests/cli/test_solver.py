"""Stages 1 and 2, against NumPy and SciPy, and against the authors' solver on the shared data."""

import os
import platform
import re
import resource
from pathlib import Path

import harness
import numpy as np
import pandas as pd
import pytest
from fitting import bandwidths, explained, fit, kernel, matched_cos2, store_with
from scipy.optimize import minimize, nnls
from scipy.spatial.distance import pdist

real_models = pytest.mark.skipif(harness.SANITIZED, reason="too slow with sanitizers")


def normal(*shape, seed=0):
    return np.random.default_rng(seed).standard_normal(shape, "f4")


def start(s, rank, seed):
    return np.random.RandomState(seed).rand(len(s), rank) * np.sqrt(s.mean() / rank)


def explained_by_scipy(s, rank):
    """What L-BFGS-B reaches from the first seed's start."""

    def loss(flat):
        w = flat.reshape(-1, rank)
        gram, product = w.T @ w, s @ w
        return (gram**2).sum() - 2 * (w * product).sum(), 4 * (w @ gram - product).ravel()

    w = start(s, rank, 0).ravel()
    options = {"maxiter": 300, "ftol": 1e-12}
    w = minimize(loss, w, jac=True, method="L-BFGS-B", bounds=[(0, None)] * len(w), options=options).x
    return explained(s, w.reshape(-1, rank))


@real_models
def test_objects_agree_with_the_authors_solver(dimscope, shared):
    objects = shared / "objects"
    dimscope("import", "images", objects / "images")
    dimscope("import", "features", objects / "features", "--rows", objects / "rows.txt")
    dimscope("compute", "--rank", "20")
    expected = pd.read_csv(objects / "expected" / "models.csv").set_index("model")
    curves = pd.read_csv(objects / "expected" / "bandwidths.csv").set_index(["model", "alpha"])
    found = pd.DataFrame(dimscope.table("list", "models")).set_index("model").loc[expected.index]
    np.testing.assert_allclose(found.median_distance, expected.median_distance, rtol=1e-5)
    np.testing.assert_allclose(found.universality, expected.universality, atol=0.03, rtol=0)
    assert set(found.universality.nsmallest(3).index) == {"resnet18_untrained", "pixels", "trocr_base"}
    for model, alpha in found.alpha.items():
        ours, theirs = bandwidths(dimscope, model), curves.loc[model]
        shortfall = (theirs.explained_variance - ours.explained_variance).loc[0.4:].dropna()
        assert len(shortfall) >= 4 and shortfall.max() <= 5e-4, model
        steps = abs(theirs.index.get_loc(alpha) - theirs.index.get_loc(expected.alpha[model]))
        assert steps <= 1 or theirs.harmonic[alpha] >= theirs.harmonic.max() - 0.03, model


@real_models
def test_clip_at_rank_50(tmp_path, shared):
    dimscope = store_with(tmp_path, np.load(shared / "things" / "features" / "clip.npy"))
    model, w = fit(dimscope, "--rank", 50, "--alpha", "0.5,0.6")
    assert model["alpha"] == 0.5 and model["explained_variance"] >= 0.8645
    # Another CPU's rounding leads to other minima, as another seed does.
    assert model["stability"] >= 0.77
    assert matched_cos2(w, np.load(shared / "things" / "expected" / "clip_w.npy")) >= 0.76


@real_models
def test_bsum_reproduces_the_authors_figures(tmp_path, shared):
    objects = shared / "objects"
    dimscope = store_with(tmp_path, np.load(objects / "features" / "vit_base.npy"))
    model, _ = fit(dimscope, "--rank", 20, "--alpha", 0.3, "--solver", "bsum")
    curves = pd.read_csv(objects / "expected" / "bandwidths.csv").set_index(["model", "alpha"])
    expected = curves.loc["vit_base", 0.3]
    assert model["explained_variance"] == pytest.approx(expected.explained_variance, abs=1e-6)
    assert model["stability"] == pytest.approx(expected.stability, abs=1e-3)


def test_bsum_ends_where_no_entry_can_improve(tmp_path):
    x = harness.make_features(0, rows=300)
    model, w = fit(store_with(tmp_path, x), "--rank", 5, "--alpha", 0.4, "--seeds", 1, "--solver", "bsum")
    s = kernel(x, 0.4)
    assert np.abs(np.minimum(w, w @ (w.T @ w) - s @ w)).max() < 1e-3
    assert model["stability"] is None


def test_measures_follow_their_definitions(tmp_path):
    x = harness.make_features(0, rows=530)
    dimscope = store_with(tmp_path, x)
    model, w = fit(dimscope, "--rank", 7, "--alpha", 0.5, "--seeds", 1)
    s, pairs = kernel(x, 0.5), np.triu_indices(len(x), 1)
    assert model["sigma"] == pytest.approx(0.5 * np.median(pdist(x)), rel=1e-6)
    assert model["explained_variance"] == pytest.approx(explained(s, w), abs=1e-6)

    def r2(columns):
        return 1 - ((s - columns @ columns.T)[pairs] ** 2).mean() / s[pairs].var()

    direct = [r2(w) - r2(np.delete(w, k, axis=1)) for k in range(7)]
    found = [row["delta_r2"] for row in dimscope.table("list", "dims", "--sort", "dim")]
    np.testing.assert_allclose(found, direct, atol=1e-5, rtol=0)
    assert found == sorted(found, reverse=True)


@pytest.mark.parametrize(
    "rows, options",
    [
        (3100, ["--alpha", "0.5"]),
        (600, ["--alpha", "0.1,0.6"]),
        (280, ["--alpha", "0.2", "--solver", "bsum"]),
    ],
    ids=["samples", "flat", "bsum"],
)
def test_same_bits_at_any_threads_and_memory(tmp_path, rows, options):
    x = harness.make_features(0, rows=rows, columns=40)
    words = ["--rank", 5, "--seeds", 2, *options]
    results = []
    for threads in 1, 2, 3:
        dimscope = store_with(tmp_path / str(threads), x)
        limits = ["--threads", threads]
        if threads == 3:
            refusal = dimscope.fails("compute", *words, *limits, "--memory", "1M")
            least = float(re.search(r"needs at least ([\d.]+) M", refusal)[1])
            limits += ["--memory", f"{int(least + 1)}M"]
        model, w = fit(dimscope, *words, *limits)
        results.append((model["median_distance"], w.tobytes(), bandwidths(dimscope).to_csv()))
    assert results[0] == results[1] == results[2]


@pytest.mark.parametrize("build", ["serial", "pthread", "openmp"])
def test_every_build_of_openblas(tmp_path, build):
    folders = list(Path(os.environ.get("DIMSCOPE_BLAS_ROOT", "/")).glob(f"usr/lib/*/openblas-{build}"))
    if not folders:
        pytest.skip(f"needs libopenblas0-{build}")
    x = harness.make_features(0, rows=1100, columns=300)
    results = []
    for threads in 1, 4:
        dimscope = store_with(tmp_path / str(threads), x)
        dimscope.env |= {"LD_LIBRARY_PATH": str(folders[0]), "OMP_NUM_THREADS": "3"}
        model, w = fit(dimscope, "--rank", 6, "--alpha", 0.5, "--seeds", 2, "--threads", threads)
        results.append((model["median_distance"], model["stability"], w.tobytes()))
    assert results[0] == results[1]
    assert model["median_distance"] == pytest.approx(np.median(pdist(x)), rel=1e-6)
    assert model["explained_variance"] == pytest.approx(explained(kernel(x, 0.5), w), abs=1e-5)


@pytest.mark.skipif(harness.SANITIZED, reason="ASan needs terabytes of address space")
def test_threads_and_memory_fit_the_address_space(tmp_path):
    dimscope = store_with(tmp_path, normal(1500, 300))
    words = ["compute", "--rank", 3, "--seeds", 1, "--alpha", 0.5]
    tight = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_AS, (900 << 20, 900 << 20))}
    assert "needs at least" in dimscope.fails(*words, "--threads", 8, **tight)
    dimscope(*words, **tight)


@pytest.mark.skipif(platform.machine() != "x86_64", reason="one instruction set only")
@pytest.mark.parametrize("vectors", ["avx2", "portable"])
def test_narrower_vectors(tmp_path, vectors):
    x = harness.make_features(0, rows=333, columns=13)
    dimscope = store_with(tmp_path, x)
    dimscope.env["DIMSCOPE_VECTORS"] = vectors
    model, w = fit(dimscope, "--rank", 6, "--alpha", 0.5, "--seeds", 1)
    s = kernel(x, 0.5)
    assert model["explained_variance"] == pytest.approx(explained(s, w), abs=1e-6)
    assert model["explained_variance"] >= explained_by_scipy(s, 6) - 1e-4


def with_duplicates(x, distinct):
    return x[np.minimum(np.arange(len(x)), distinct - 1)]


def with_value(at, value):
    x = harness.make_features(0, 120)
    x[at] = value
    return x


HARD_CASES = {
    "two columns": (lambda: normal(400, 2), 10, 0.5),
    "one column": (lambda: normal(200, 1), 10, 1.0),
    "most rows identical": (lambda: with_duplicates(normal(400, 8), 40), 10, 0.5),
    "rank above that of the kernel": (lambda: np.tile(normal(4, 8), (30, 1)), 10, 0.5),
    "an outlier": (lambda: np.vstack([harness.make_features(0, 299), np.full((1, 12), 1e6)]), 6, 0.5),
    "a cell of 1e20": (lambda: with_value((7, 3), 1e20), 6, 0.5),
    "a fill value in a tenth of a column": (lambda: with_value(np.s_[::10, 3], -1e20), 6, 0.5),
    "a first row of 1e12": (lambda: with_value(0, 1e12), 6, 0.5),
    "one huge column": (lambda: with_value(np.s_[:, 3], 1e30 * normal(120)), 6, 0.5),
    "narrow kernel": (lambda: harness.make_features(0, 300), 6, 0.1),
    "wide kernel": (lambda: harness.make_features(0, 300), 6, 3.0),
    "tiny values": (lambda: harness.make_features(0).astype("f8") * 1e-60, 6, 0.5),
    "huge values": (lambda: harness.make_features(0).astype("f8") * 1e60, 6, 0.5),
    "three images": (lambda: normal(3, 5), 2, 0.5),
    "rank 1": (lambda: harness.make_features(0), 1, 0.5),
}


@pytest.mark.parametrize("case", HARD_CASES)
def test_hard_case_is_fitted_as_well_as_by_scipy(tmp_path, case):
    make, rank, alpha = HARD_CASES[case]
    x = make()
    model, w = fit(store_with(tmp_path, x), "--rank", rank, "--alpha", alpha, "--seeds", 3)
    distances, s = pdist(x.astype("f8")), kernel(x, alpha)
    assert model["median_distance"] == pytest.approx(np.median(distances[distances > 0]), rel=1e-5)
    assert w.min() >= 0 and np.isfinite(model["stability"])
    assert explained(s, w) >= explained_by_scipy(s, rank) - 2e-3


def test_a_value_beyond_the_range_of_the_others_is_named(tmp_path):
    dimscope = store_with(tmp_path, with_value((7, 3), 9.97e36))
    assert "row 7, column 3 of the features (counting from 0) is 9.97e+36" in dimscope.fails("compute")


@pytest.mark.parametrize("value", [1e9, 1e20])
def test_a_huge_cell_does_not_disturb_a_projection(tmp_path, value):
    x = with_value((0, 3), value)
    dimscope = store_with(tmp_path, x)
    _, w = fit(dimscope, "--rank", 6, "--alpha", 0.5, "--seeds", 1)
    dimscope("project", "m", "m.npy", "-o", "loadings.npy")
    expected = [nnls(w, row)[0] for row in kernel(x, 0.5)]
    np.testing.assert_allclose(np.load(dimscope.folder / "loadings.npy"), expected, atol=1e-4)


@real_models
def test_100000_columns_streamed_through_little_memory(tmp_path):
    x = (harness.make_features(0, 600) @ normal(12, 100_000)).astype("f2")
    centred = x - x.mean(axis=0, dtype="f8")
    gram = centred @ centred.T
    squared = gram.diagonal()[:, None] + gram.diagonal() - 2 * gram
    dimscope = store_with(tmp_path, x)
    model, _ = fit(dimscope, "--rank", 6, "--alpha", 0.5, "--threads", 1, "--memory", "260M")
    median = np.median(np.sqrt(squared[np.triu_indices(600, 1)]))
    assert model["median_distance"] == pytest.approx(median, rel=1e-5)
    s = np.exp(-squared / (2 * (0.5 * median) ** 2))
    assert model["explained_variance"] >= explained_by_scipy(s, 6) - 1e-4


@real_models
def test_rank_200(tmp_path):
    x = harness.make_features(0, rows=500, columns=30, groups=200)
    _, w = fit(store_with(tmp_path, x), "--rank", 200, "--alpha", 0.3, "--seeds", 1)
    s = kernel(x, 0.3)
    assert explained(s, w) >= explained_by_scipy(s, 200) - 1e-3


@real_models
def test_a_search_on_samples_ends_as_well_as_scipy(tmp_path):
    x = harness.make_features(0, rows=3100, groups=8)
    _, w = fit(store_with(tmp_path, x), "--rank", 8, "--alpha", 0.4)
    s = kernel(x, 0.4)
    assert explained(s, w) >= explained_by_scipy(s, 8) - 1e-5


def test_an_offset_or_a_constant_column_changes_nothing(tmp_path):
    x = np.round(harness.make_features(0) * 64) / 64
    forms = [x, 10000 + x, np.hstack([x, np.full((len(x), 1), 1e30, "f4")])]
    fits = [
        fit(store_with(tmp_path / str(i), form), "--rank", 6, "--alpha", 0.5) for i, form in enumerate(forms)
    ]
    for model, w in fits[1:]:
        assert model["median_distance"] == pytest.approx(fits[0][0]["median_distance"], rel=1e-6)
        np.testing.assert_allclose(w, fits[0][1], atol=1e-3)


# Pairs of groups overlap under all but the narrowest kernel; noise fades only under the widest.
ENDS = {
    0.1: (lambda: np.kron(np.eye(3), [[1, 0], [1, 0.6]]).repeat(20, axis=0), 6),
    1.0: (lambda: 2 * np.eye(4, 300).repeat(30, axis=0) + normal(120, 300) / 6, 4),
}


@pytest.mark.parametrize("alpha", ENDS)
def test_skipping_spares_a_winner_at_the_end_of_the_grid(tmp_path, alpha):
    make, rank = ENDS[alpha]
    dimscope = store_with(tmp_path, make())
    chosen, w = fit(dimscope, "--rank", rank)
    of_all, same_w = fit(dimscope, "--alpha", "0.1,0.2,0.3,0.4,0.5,0.6,0.8,1")
    assert bandwidths(dimscope).harmonic.notna().all()
    assert chosen["alpha"] == of_all["alpha"] == alpha
    np.testing.assert_array_equal(w, same_w)
