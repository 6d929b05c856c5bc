"""All that follows a fit, with 12 models at the paper's number of images and at ten times that."""

import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import harness
import numpy as np
import pandas as pd
from measuring import Bench, anonymous_bytes

MODELS, RANK, FEATURES, SITES, PER_CATEGORY = 12, 20, 32, 20, 12
MEMORY = 500_000_000
MOST_GROWTH = 15
# Shorter times are mostly the program's start.
LEAST_SECONDS = 0.3
OPTIONS = {"card": ["--model", "m0"], "contrast": ["--model", "m0", "--against", "m1"]}


class Cost(NamedTuple):
    cpu: float
    heap: int
    refusal: str

    def cell(self) -> str:
        return "refused" if self.refusal else f"{self.cpu:.1f} s, {self.heap / 1e6:.0f} MB"


def cost_of(dimscope: harness.Dimscope, *words: object) -> Cost:
    """The heap is polled, since the resident size also counts the pages of the store."""
    heap = 0
    command = [str(harness.PROGRAM), *map(str, words)]

    with tempfile.TemporaryFile("w+") as messages:
        process = subprocess.Popen(
            command, env=dimscope.env, cwd=dimscope.folder, stdout=subprocess.DEVNULL, stderr=messages
        )
        before = os.times()
        while process.poll() is None:
            heap = max(heap, anonymous_bytes(process.pid))
            time.sleep(0.02)

        after = os.times()
        cpu = after.children_user + after.children_system - before.children_user - before.children_system
        messages.seek(0)
        return Cost(cpu, heap, messages.read().strip().splitlines()[-1] if process.returncode else "")


def write_study(folder: Path, images: int) -> None:
    random = np.random.default_rng(0)
    categories = np.arange(images) // PER_CATEGORY
    names = [f"i{row:07}.jpg" for row in range(images)]
    table = pd.DataFrame({"filename": names, "category": [f"c{each}" for each in categories]})
    table.to_csv(folder / "images.csv", index=False)

    def sparse(rows: int) -> np.ndarray:
        return random.random((rows, RANK), "f4") ** 6

    shared = sparse(categories[-1] + 1)[categories] + sparse(images) / 2
    for kind in "embeddings", "features":
        (folder / kind).mkdir()
    for model in range(MODELS):
        w = shared + sparse(images) * np.linspace(0.3, 2, RANK, dtype="f4")
        np.save(folder / "embeddings" / f"m{model}.npy", w)
        np.save(folder / "features" / f"m{model}.npy", w @ random.standard_normal((RANK, FEATURES), "f4"))

    responses = shared @ random.normal(size=(RANK, SITES)) + random.normal(size=(images, SITES))
    np.save(folder / "brain.npy", responses.astype("f4"))


def measure_study(bench: Bench, images: int) -> dict[str, Cost]:
    dimscope = bench.dimscope()
    write_study(dimscope.folder, images)
    limits = ["--threads", 1, "--memory", MEMORY]

    steps: dict[str, list[object]] = {
        "import images": ["import", "images", "images.csv"],
        "import features": ["import", "features", "features", "--order", "store"],
        "import embedding": ["import", "embedding", "embeddings", "--order", "store"],
        "import neural": ["import", "neural", "brain.npy", "--order", "store"],
        "compute: the match and names": ["compute", *limits],
        "list dims": ["list", "dims"],
    }
    costs = {name: cost_of(dimscope, *words) for name, words in steps.items()}

    for row in dimscope.table("analyze"):
        name = row["analysis"]
        if not row["needs"] or name in OPTIONS:
            costs[name] = cost_of(dimscope, "analyze", name, *OPTIONS.get(name, []), "--quiet", *limits)

    shutil.rmtree(dimscope.folder)
    return costs


def run(bench: Bench) -> None:
    images = 1_200 if bench.quick else 22_248
    small, large = measure_study(bench, images), measure_study(bench, 10 * images)

    rows = [[name, small[name].cell(), cost.cell()] for name, cost in large.items()]
    bench.table("CPU time and heap", ["", f"{images:,} images", f"{10 * images:,}"], rows)
    for name, cost in large.items():
        if cost.refusal:
            print(f"{name}: {cost.refusal}")

    growth = {name: cost.cpu / max(small[name].cpu, LEAST_SECONDS) for name, cost in large.items()}
    steepest = max(growth, key=lambda name: growth[name])
    figure = f"at most {growth[steepest]:.1f} times ({steepest})"
    bench.goal(f"ten times the images: {MOST_GROWTH} times the time", figure, growth[steepest] <= MOST_GROWTH)

    largest = max(large, key=lambda name: large[name].heap)
    figure = f"at most {large[largest].heap / 1e6:.0f} MB ({largest})"
    bench.goal(f"within --memory {MEMORY / 1e6:.0f} MB", figure, large[largest].heap <= MEMORY)
