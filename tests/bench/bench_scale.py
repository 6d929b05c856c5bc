"""One model beyond the paper's size, and at its five ranks. On two threads."""

import shutil
from typing import Any

import fitting
import numpy as np
from bench_solver import Fitted, check_estimate, fit
from measuring import USAGE_HEADER, Bench
from numpy.typing import NDArray

PAPER_RANKS = (10, 30, 50, 100, 200)
PAPER_MODELS = 162


def mixed_rows(bench: Bench, count: int) -> NDArray[np.float16]:
    """Each row is a mixture of two rows of one category of large/, plus noise."""
    features = np.load(bench.data / "large" / "resnet18.npy").astype("f4")
    names = (bench.data / "large" / "rows.txt").read_text().split()
    _, categories, sizes = np.unique(
        [name.split("/")[0] for name in names], return_inverse=True, return_counts=True
    )
    by_category, starts = np.argsort(categories, kind="stable"), np.cumsum(sizes) - sizes
    noise = 0.1 * features.std(axis=0)

    random = np.random.default_rng(count)
    rows = np.empty((count, features.shape[1]), "f2")
    for part in np.array_split(rows, count // 10_000 + 1):
        first = random.integers(len(features), size=len(part))
        second = by_category[starts[categories[first]] + random.integers(sizes[categories[first]])]
        share = random.random((len(part), 1), "f4")
        mixture = share * features[first] + (1 - share) * features[second]
        part[:] = mixture + noise * random.standard_normal(part.shape, "f4")
    return rows


def explained_on_fresh_pairs(features: NDArray[Any], fitted: Fitted) -> float:
    w = fitted.dimscope.embedding("m")
    random = np.random.default_rng(1)
    kernel, predicted = [], []

    for _ in range(40):
        a, b = np.split(random.choice(len(features), 2000, replace=False), 2)
        x, y = features[a].astype("f4"), features[b].astype("f4")
        squared = (x**2).sum(axis=1)[:, None] + (y**2).sum(axis=1) - 2 * x @ y.T
        kernel.append(np.exp(-squared / np.float32(2 * fitted.model["sigma"] ** 2)))
        predicted.append(w[a] @ w[b].T)

    s = np.array(kernel)
    return float(1 - np.mean((s - np.array(predicted)) ** 2, dtype="f8") / s.var(dtype="f8"))


def fit_mixed(bench: Bench, count: int, *options: object) -> tuple[Fitted, float]:
    features = mixed_rows(bench, count)
    fitted = fit(bench, features, "--threads", 2, *options)
    explained = explained_on_fresh_pairs(features, fitted)
    shutil.rmtree(fitted.dimscope.folder)

    row = [
        *fitted.usage.cells(),
        fitted.model["alpha"],
        f"{fitted.model['stability']:.3f}",
        f"{explained:.4f}",
    ]
    bench.table(f"{count:,} mixed images", [*USAGE_HEADER, "α*", "stability", "on fresh pairs"], [row])
    check_estimate(bench, f"{count:,} images", fitted.usage)
    return fitted, explained


def bench_images(bench: Bench) -> None:
    base, base_explained = fit_mixed(bench, 22_248)
    tenfold = fit_mixed(bench, 222_480)[0].usage
    growth = tenfold.cpu / base.usage.cpu
    bench.goal("ten times the images: at most 11 times the time", f"{growth:.1f} times", growth <= 11)
    bench.goal("ten times the images: 2 GB", f"{tenfold.peak / 1e9:.2f} GB", tenfold.peak <= 2e9)

    million, explained = fit_mixed(bench, 1_000_000)
    if million.model["alpha"] != base.model["alpha"]:
        _, base_explained = fit_mixed(bench, 22_248, "--alpha", million.model["alpha"])
    usage, loss = million.usage, base_explained - explained
    bench.goal("a million images: 15 minutes", f"{usage.wall / 60:.1f} minutes", usage.wall <= 900)
    bench.goal("a million images: 6 GB", f"{usage.peak / 1e9:.2f} GB", usage.peak <= 6e9)
    bench.goal("a million images: explained variance within 0.001", f"{loss:.4f} less", loss <= 1e-3)


def bench_ranks(bench: Bench) -> None:
    features = np.load(bench.data / "large" / "resnet18.npy")[:: 20 if bench.quick else 1]
    dimscope = fitting.store_with(bench.dimscope().folder, features)
    usages = {
        rank: bench.measure(dimscope, "compute", "--rank", rank, "--threads", 2) for rank in PAPER_RANKS
    }

    bench.table(
        f"{len(features):,} images", ["rank", *USAGE_HEADER], [[r, *u.cells()] for r, u in usages.items()]
    )
    for rank, usage in usages.items():
        check_estimate(bench, f"rank {rank}", usage)
    hours = PAPER_MODELS * sum(usage.cpu for usage in usages.values()) / 3600
    print(f"{PAPER_MODELS} models at all ranks: {hours:.1f} CPU-hours")


def run(bench: Bench) -> None:
    bench_ranks(bench)
    if not bench.quick:
        bench_images(bench)
