"""Importing and matching the 162-model release, beside NumPy and SciPy."""

import itertools
import sys
import time
from typing import TypeAlias

import harness
import matching
import numpy as np
from measuring import USAGE_HEADER, Bench, Usage, anonymous_bytes
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

DRAWS, SOURCES = 1000, 10
HEAP_LIMIT = 300e6

LOAD_ALL = """
import io, sys, time, zipfile, numpy
start = time.process_time()
with zipfile.ZipFile(sys.argv[1]) as archive:
    for name in archive.namelist():
        if name.endswith("w.npz"):
            numpy.load(io.BytesIO(archive.read(name)))["w"]
print(time.process_time() - start)
"""

Matrix: TypeAlias = NDArray[np.float64]


def peak_heap(dimscope: harness.Dimscope, *words: object) -> int:
    """Sampled, since the kernel's own peak also counts the pages of the mapped store."""
    peak = 0
    with dimscope.start(*words) as process:
        while process.poll() is None:
            peak = max(peak, anonymous_bytes(process.pid))
            time.sleep(0.002)
    if process.returncode:
        raise RuntimeError(f"{words} failed")
    return peak


def shuffle_with_numpy(a: Matrix, b: Matrix, draws: int) -> tuple[Matrix, float]:
    """The thresholds of both sides, and the CPU time of one draw. Columns are scaled once, untimed."""
    a, b = (w / np.linalg.norm(w, axis=0) for w in (a, b))
    random = np.random.default_rng(0)
    scores = np.empty((draws, 2, a.shape[1]))
    start = time.process_time()
    for draw in range(draws):
        cos2 = (a.T @ b.take(random.permutation(len(b)), axis=0)) ** 2
        rows, columns = linear_sum_assignment(cos2, maximize=True)
        scores[draw, 0, rows] = scores[draw, 1, columns] = cos2[rows, columns]
    seconds = (time.process_time() - start) / draws
    return np.percentile(scores, 95, axis=0), seconds


def compare_nulls(bench: Bench, embeddings: dict[str, Matrix]) -> tuple[float, float]:
    """How far moments are from shuffles on average, and the CPU time of one of NumPy's shuffles."""
    dimscope = bench.dimscope()
    matching.add(dimscope, embeddings)
    dimscope("compute", "--null", "moments")
    expected: dict[str, list[Matrix]] = {name: [] for name in embeddings}
    seconds = []
    for pair in itertools.combinations(embeddings, 2):
        thresholds, each = shuffle_with_numpy(
            embeddings[pair[0]], embeddings[pair[1]], DRAWS // 4 if bench.quick else DRAWS
        )
        seconds.append(each)
        for name, side in zip(pair, thresholds, strict=True):
            expected[name].append(side)
    gaps = [
        matching.column(dimscope, name, "null_threshold") - np.mean(sides, axis=0)
        for name, sides in expected.items()
    ]
    return float(np.abs(gaps).mean()), min(seconds)


def update_one_model(bench: Bench, dimscope: harness.Dimscope, model: str) -> tuple[dict[str, Usage], bool]:
    """Brings the model back after a removal, then after a change. Both must restore every score."""
    full = matching.scores(dimscope)
    w = dimscope.embedding(model)
    dimscope("remove", model, "--yes")
    dimscope("compute")
    matching.add(dimscope, {model: w})
    dimscope("reference", "add", model)
    updates = {"adding one model": bench.measure(dimscope, "compute")}
    same = matching.scores(dimscope) == full

    matching.add(dimscope, {model: w[::-1]}, "--replace")
    dimscope("compute")
    matching.add(dimscope, {model: w}, "--replace")
    updates["refitting one model"] = bench.measure(dimscope, "compute")
    return updates, same and matching.scores(dimscope) == full


def run(bench: Bench) -> None:
    archive = bench.release_zip()
    loading = float(bench.measure_program([sys.executable, "-c", LOAD_ALL, archive]).out)
    heap = peak_heap(bench.dimscope(), "import", "release", archive)
    dimscope = bench.dimscope()
    imported = bench.measure(dimscope, "import", "release", archive)
    matched = bench.measure(dimscope, "compute")
    models = sorted(row["model"] for row in dimscope.table("list", "models"))
    gap, shuffle = compare_nulls(bench, {name: dimscope.embedding(name).astype("f8") for name in models[:3]})
    updates, same = update_one_model(bench, dimscope, models[len(models) // 2])

    steps = {"import release": imported, "full match": matched}
    steps |= {f"match after {change}": usage for change, usage in updates.items()}
    rows = [[step, *usage.cells()] for step, usage in steps.items()]
    bench.table(
        f"The synthetic release of {len(models)} models (peaks count the mapped store)",
        ["step", *USAGE_HEADER],
        rows,
    )

    ratio = imported.cpu / loading
    bench.goal(
        "import in at most twice NumPy's loading", f"{ratio:.2f} times its {loading:.1f} s", ratio <= 2
    )
    bench.goal("import under 300 MB of heap", f"{heap / 1e6:.0f} MB", heap < HEAP_LIMIT)
    shuffles = len(models) * min(SOURCES, len(models) - 1) * DRAWS
    ratio = shuffles * shuffle / matched.cpu
    bench.goal(
        "match at least 100 times cheaper than NumPy and SciPy",
        f"{ratio:.0f} times (extrapolated: {shuffles:,} shuffles of {shuffle * 1e3:.1f} ms)",
        ratio >= 100,
    )
    bench.goal("thresholds within 0.004 of the shuffle's, on average", f"{gap:.4f}", gap <= 0.004)
    for change, usage in updates.items():
        share = matched.cpu / usage.cpu
        bench.goal(f"{change} at most 1/20 of the full match", f"1/{share:.0f}", share >= 20)
    bench.goal("updates give the full match's scores", "identical" if same else "different", same)
