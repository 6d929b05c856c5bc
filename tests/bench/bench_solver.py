"""The kernel and symNMF stages at rank 50, over the whole grid with 5 seeds, beside pysrf."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path
from typing import Any, NamedTuple

import fitting
import harness
import numpy as np
import pandas as pd
from measuring import USAGE_HEADER, Bench, Usage
from numpy.typing import NDArray

SEEDS = 5
# The least explained variance of large/ at the two bandwidths that may win.
LEAST_EXPLAINED = {0.4: 0.9588, 0.5: 0.9780}


class Fitted(NamedTuple):
    dimscope: harness.Dimscope
    usage: Usage
    model: dict[str, Any]


def seconds_of(duration: str) -> float:
    units = {"s": 1, "m": 60, "h": 3600}
    return sum(float(count) * units[unit] for count, unit in re.findall(r"([\d.]+) ?([smh])", duration))


def check_estimate(bench: Bench, what: str, usage: Usage) -> None:
    """A range of times is judged by its point that is nearest to the truth."""
    found = re.search(r"about (.*) and ([\d.]+) ([MG])i?B of memory", usage.err)
    assert found, usage.err
    ends = [seconds_of(end) for end in found[1].split(" to ")]
    size = float(found[2]) * 2 ** (20 if found[3] == "M" else 30)

    ratios = np.clip(usage.wall, ends[0], ends[-1]) / usage.wall, size / usage.peak
    figures = f"{found[1]} for {usage.wall:.0f} s, {ratios[1]:.2f} of the memory"
    bench.goal(f"{what}: estimates within a factor of 2", figures, all(0.5 <= r <= 2 for r in ratios))


def fit(bench: Bench, features: NDArray[Any], *options: object) -> Fitted:
    dimscope = fitting.store_with(bench.dimscope().folder, features)
    usage = bench.measure(dimscope, "compute", *options)
    return Fitted(dimscope, usage, dimscope.table("list", "models")[0])


def time_stages(bench: Bench, features: NDArray[Any]) -> tuple[Fitted, list[list[str]]]:
    """A model with features and an imported embedding gets its kernel stage alone."""
    dimscope = fitting.store_with(bench.dimscope().folder, features)
    np.save(dimscope.folder / "w.npy", np.load(bench.data / "large" / "w.npy")[: len(features)])
    dimscope("import", "embedding", "w.npy", "--name", "m")
    usages = {"kernel": bench.measure(dimscope, "compute", "--threads", 1)}
    usages["symNMF"] = bench.measure(dimscope, "compute", "--threads", 1, "--stage", "symnmf")
    fitted = Fitted(dimscope, usages["symNMF"], dimscope.table("list", "models")[0])
    dimscope("import", "embedding", "w.npy", "--name", "other")
    usages["match of a pair"] = bench.measure(dimscope, "compute", "--threads", 1)
    return fitted, [[f"{len(features):,}", stage, *usage.cells()] for stage, usage in usages.items()]


def run_peer(bench: Bench, fitted: Fitted, core: str, alphas: list[float], *options: str) -> dict[str, Any]:
    sigmas = [str(alpha * fitted.model["median_distance"]) for alpha in alphas]
    script = Path(__file__).with_name("pysrf_peer.py")
    command = [str(bench.pysrf), str(script), str(fitted.dimscope.folder / "m.npy"), *sigmas, *options]
    env = {**os.environ, "OPENBLAS_CORETYPE": core, "OMP_NUM_THREADS": "1"}
    return json.loads(subprocess.run(command, env=env, stdout=subprocess.PIPE, check=True).stdout)


def fastest_peer_core(bench: Bench, fitted: Fitted, sweeps: int) -> str:
    """OpenBLAS falls back to its own choice for a name that it does not know."""
    flags = Path("/proc/cpuinfo").read_text()
    cores = ["own"] + [
        core for core, flag in (("Haswell", "avx2"), ("SkylakeX", "avx512vl")) if flag in flags
    ]
    trials = [run_peer(bench, fitted, core, [0.5], "--sweeps", str(sweeps)) for core in cores]
    return min(trials, key=lambda trial: trial["seconds"])["core"]


def compare_on_clip(bench: Bench, clip: Fitted) -> float:
    """Returns the sweeps of all seeds over the grid."""
    core = fastest_peer_core(bench, clip, 30)
    curve = pd.read_csv(bench.data / "things" / "expected" / "clip_bandwidths.csv")
    peer = run_peer(bench, clip, core, list(curve.alpha), *(["--sweeps", "20"] if bench.quick else []))
    sweeps = SEEDS * (curve.mean_sweeps.sum() if bench.quick else peer["sweeps"])
    seconds = peer["seconds"] / peer["sweeps"] * sweeps
    method = "extrapolated from 160 sweeps" if bench.quick else f"one seed's time × {SEEDS}"
    print(f"pysrf: OpenBLAS kernel {peer['core']}")
    print(f"pysrf on clip: {seconds:,.0f} CPU s for {sweeps:,} sweeps ({method})")
    ratio = seconds / clip.usage.cpu
    bench.goal("clip: 30 times less CPU time than pysrf", f"{ratio:.0f} times", ratio >= 30)
    return sweeps


def bench_clip(bench: Bench) -> float | None:
    things = bench.data / "things"
    clip = fit(bench, np.load(things / "features" / "clip.npy"), "--threads", 1)
    bench.table("compute, things/features/clip.npy, one thread", USAGE_HEADER, [clip.usage.cells()])
    cos2 = fitting.matched_cos2(clip.dimscope.embedding("m"), np.load(things / "expected" / "clip_w.npy"))
    bench.goal("clip: alpha 0.5", clip.model["alpha"], clip.model["alpha"] == 0.5)
    check_quality(bench, "clip", clip, 0.5, 0.8645, 0.79)
    bench.goal("clip: matched cos² with pysrf 0.78", f"{cos2:.3f}", cos2 >= 0.78)
    check_estimate(bench, "clip", clip.usage)
    return compare_on_clip(bench, clip) if bench.pysrf else None


def check_quality(
    bench: Bench, what: str, fitted: Fitted, alpha: float, explained: float, stability: float
) -> None:
    found = fitting.bandwidths(fitted.dimscope).loc[alpha]
    for name, least in ("explained_variance", explained), ("stability", stability):
        bench.goal(f"{what}: {name} {least} at alpha {alpha}", f"{found[name]:.5f}", found[name] >= least)


def compare_with_baseline(bench: Bench, full: Fitted, rank: int) -> None:
    """Another build fits the same features, in a store of its own."""
    folder = full.dimscope.folder
    baseline = [bench.baseline, "-s", folder / f"baseline{rank}.dims"]
    bench.measure_program([*baseline, "import", "images", "images.csv"], cwd=folder)
    bench.measure_program([*baseline, "import", "features", "m.npy"], cwd=folder)

    words = ["compute", "--rank", rank, "--threads", 1]
    theirs = bench.measure_program([*baseline, *words])
    ours = fit(bench, np.load(folder / "m.npy"), *words[1:]).usage
    figures = f"{theirs.cpu / ours.cpu:.1f} times ({theirs.cpu:.0f} s and {ours.cpu:.0f} s)"
    bench.goal(f"large, rank {rank}: 3 times less than the baseline", figures, theirs.cpu >= 3 * ours.cpu)


def check_full_size(bench: Bench, full: Fitted) -> None:
    alpha, stability = full.model["alpha"], full.model["stability"]
    bench.goal("large: alpha 0.4 or 0.5", alpha, alpha in LEAST_EXPLAINED)
    bench.goal("large: stability 0.88", f"{stability:.3f}", stability >= 0.88)
    bench.goal("large: at most 500 MB", f"{full.usage.peak / 1e6:.0f} MB", full.usage.peak <= 5e8)
    check_estimate(bench, "large", full.usage)

    both = bench.measure(full.dimscope, "compute", "m", "--stage", "symnmf", "--threads", 2)
    speed_up = full.usage.wall / both.wall
    bench.goal("large: 1.7 times faster on two threads", f"{speed_up:.2f} times", speed_up >= 1.7)

    full.dimscope("compute", "m", "--alpha", ",".join(map(str, LEAST_EXPLAINED)))
    for alpha, least in LEAST_EXPLAINED.items():
        check_quality(bench, "large", full, alpha, least, 0.88)

    if bench.baseline:
        for rank in 50, 200:
            compare_with_baseline(bench, full, rank)


def check_narrow_kernels(bench: Bench, features: NDArray[Any]) -> None:
    """Where the solvers' work depends most on the data."""
    for solver, stride, rank in ("bsum", 40, 20), ("fast", 10, 50), ("fast", 3, 20):
        for alpha in 0.1, 0.2, 0.3, 0.4:
            options = "--solver", solver, "--rank", rank, "--alpha", alpha, "--threads", 1
            rows = features[::stride]
            check_estimate(
                bench, f"{solver}, {len(rows):,} images, alpha {alpha}", fit(bench, rows, *options).usage
            )


def run(bench: Bench) -> None:
    features = np.load(bench.data / "large" / "resnet18.npy")
    print(
        subprocess.run([harness.BUILD / "tests/bench/rates"], capture_output=True, check=True).stdout.decode()
    )
    sweeps = bench_clip(bench)
    strides = [40] if bench.quick else [10, 3, 1]
    fits, tables = zip(*(time_stages(bench, features[::stride]) for stride in strides), strict=True)
    title = "rows of large/resnet18.npy, one thread; symNMF includes computing the distances again"
    bench.table(title, ["images", "stage", *USAGE_HEADER], [row for table in tables for row in table])
    if sweeps:
        middle = fits[len(fits) // 2]
        timed = run_peer(bench, fits[-1], fastest_peer_core(bench, middle, 5), [0.5], "--sweeps", "5")
        per_sweep = timed["seconds"] / timed["sweeps"]
        ratio = per_sweep * sweeps / fits[-1].usage.cpu
        print(f"pysrf on the largest, OpenBLAS kernel {timed['core']}: {per_sweep:.3f} CPU s a sweep")
        print(f"extrapolated to clip's {sweeps:,} sweeps: {per_sweep * sweeps:,.0f} CPU s")
        if not bench.quick:
            bench.goal("large: 200 times less CPU time than pysrf", f"{ratio:.0f} times", ratio >= 200)
    if not bench.quick:
        check_narrow_kernels(bench, features)
        check_full_size(bench, fits[-1])
    for fitted in fits:
        shutil.rmtree(fitted.dimscope.folder)
