"""Matrices as models: ratings beside the results of pysrf, and a large matrix with gaps on two threads."""

import csv
import subprocess
from pathlib import Path

import arrays
import fitting
import harness
import numpy as np
from bench_solver import check_estimate
from measuring import USAGE_HEADER, Bench
from scipy.spatial.distance import squareform


def store_of(bench: Bench, items: int) -> harness.Dimscope:
    return arrays.store_of(bench.dimscope().folder, [f"{row:05}.png" for row in range(items)])


def errors_on_a_fresh_split(bench: Bench, ratings: np.ndarray, rank: int, pysrf_rank: str) -> list[float]:
    """Of dimscope and of pysrf, each at the rank that it chose, as shares of the hidden pairs' variance."""
    pairs = len(squareform(ratings, checks=False))
    hidden = squareform(np.random.default_rng(0).random(pairs) < 0.2)
    dimscope = store_of(bench, len(ratings))
    shown, peer_w = dimscope.folder / "shown.npy", dimscope.folder / "peer.npy"
    np.save(shown, np.where(hidden, np.nan, ratings))

    dimscope("import", "similarity", shown)
    dimscope("compute", "--rank", rank, "--seeds", 1)
    script = Path(__file__).with_name("pysrf_gaps.py")
    subprocess.run([str(bench.pysrf), script, shown, pysrf_rank, peer_w], check=True)

    fits = dimscope.embedding("shown"), np.load(peer_w)
    return [float(np.mean((w @ w.T - ratings)[hidden] ** 2) / ratings[hidden].var()) for w in fits]


def judge_rank(bench: Bench, ratings: np.ndarray, rank: int, pysrf: dict[str, str]) -> None:
    near = pysrf["cv_ranks_within_5_percent"]
    found, met = f"rank {rank}; --pysrf compares the predictions", str(rank) in near.split()
    if bench.pysrf:
        ours, theirs = errors_on_a_fresh_split(bench, ratings, rank, pysrf["cv_rank"])
        found = f"rank {rank} errs by {ours:.3f}, and pysrf at rank {pysrf['cv_rank']} by {theirs:.3f}"
        met = met or ours < theirs
    bench.goal(f"{pysrf['set']}: holdout picks one of {near}, or predicts better", found, met)


def compare_ratings(bench: Bench, pysrf: dict[str, str]) -> None:
    name = pysrf["set"]
    whole, half = (bench.data / "similarity" / f"{name}{part}.npy" for part in ("", "_half"))
    ratings, hidden = np.load(whole), np.isnan(np.load(half))
    dimscope = store_of(bench, len(ratings))

    dimscope("import", "similarity", whole, "--name", "whole")
    usage = bench.measure(dimscope, "analyze", "holdout", "--threads", 1)
    (best,) = (row["rank"] for row in dimscope.table("analyze", "holdout", "--table", "models"))
    dimscope("import", "similarity", half, "--name", "half")
    dimscope("compute", "--rank", 10)

    w = dimscope.embedding("half")
    explained = fitting.explained(ratings, dimscope.embedding("whole"))
    hidden_r = np.corrcoef((w @ w.T)[hidden], ratings[hidden])[0, 1]
    for column, ours, slack in [("explained_variance", explained, 0.002), ("hidden_r", hidden_r, 0.01)]:
        theirs = float(pysrf[column])
        bench.goal(f"{name}: {column} at most {slack} below {theirs}", f"{ours:.5f}", ours >= theirs - slack)

    judge_rank(bench, ratings, best, pysrf)
    allowed = float(pysrf["cv_cpu_s"]) / 20
    bench.goal(f"{name}: holdout in {allowed} CPU-seconds", f"{usage.cpu:.2f}", usage.cpu <= allowed)


def bench_gaps(bench: Bench) -> None:
    items, rank = (1000, 10) if bench.quick else (10_000, 50)
    random = np.random.default_rng(0)
    w = random.dirichlet(np.full(rank, 0.1), items).astype("f4")
    matrix = w @ w.T + 0.01 * random.standard_normal((items, items), "f4")
    matrix[random.random(matrix.shape, "f4") < 0.9] = np.nan
    matrix = np.triu(matrix) + np.triu(matrix, 1).T

    dimscope = store_of(bench, items)
    np.save(dimscope.folder / "gaps.npy", matrix)
    del matrix
    importing = bench.measure(dimscope, "import", "similarity", "gaps.npy")
    fit = bench.measure(dimscope, "compute", "--rank", rank, "--threads", 2)

    rows = [["import", *importing.cells()], ["compute", *fit.cells()]]
    bench.table(f"{items:,} items, 90% of pairs missing, rank {rank}", ["", *USAGE_HEADER], rows)
    print(f"mean cos² with the planted dimensions: {fitting.matched_cos2(dimscope.embedding('gaps'), w):.4f}")

    wall, peak = importing.wall + fit.wall, max(importing.peak, fit.peak)
    bench.goal("a matrix with gaps: five minutes", f"{wall:.0f} s", wall <= 300)
    bench.goal("a matrix with gaps: 2 GB", f"{peak / 1e9:.2f} GB", peak <= 2e9)
    check_estimate(bench, "a matrix with gaps", fit)


def run(bench: Bench) -> None:
    bench_gaps(bench)
    with (bench.data / "similarity" / "expected.csv").open() as file:
        for pysrf in csv.DictReader(file):
            compare_ratings(bench, pysrf)
