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
TRIPLETS_PER_IMAGE, OBJECTS, TRIALS_PER_IMAGE = 10, 24, 5
MEMORY = 500_000_000
MOST_GROWTH = 15
# Shorter times are mostly the program's start.
LEAST_SECONDS = 0.3
OPTIONS = {
    "card": ["--model", "m0"],
    "contrast": ["--model", "m0", "--against", "m1"],
    "holdout": ["--ranks", "2,3"],
    "stores": ["--with", "twin.dims"],
}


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


def write_tables(folder: Path) -> None:
    """Metadata and ratings, which are as large at any number of images."""
    random = np.random.default_rng(1)
    models = np.arange(MODELS)
    metadata = {
        "model": [f"m{each}" for each in models],
        "model_class": [f"k{each % 2}" for each in models],
        "family": [f"f{each % 3}" for each in models],
        "compare_size": [("small", "large")[each % 2] for each in models],
        "parameters": random.random(MODELS),
    }
    pd.DataFrame(metadata).to_csv(folder / "models.csv", index=False)

    ratings = [
        (f"m{model}:{dim}", rater, random.choice(["semantic", "visual", "both", "neither"]))
        for model in models
        for dim in range(RANK)
        for rater in "ab"
    ]
    pd.DataFrame(ratings, columns=["dim_id", "rater", "label"]).to_csv(folder / "ratings.csv", index=False)


def write_trials(folder: Path, images: int) -> None:
    """Odd-one-out among all categories, and recognition of the first few."""
    random = np.random.default_rng(2)
    count, categories = TRIPLETS_PER_IMAGE * images, images // PER_CATEGORY
    steps = random.integers(1, categories // 3, (count, 3))
    np.save(
        folder / "triplets.npy", (steps.cumsum(1) + random.integers(categories, size=(count, 1))) % categories
    )

    shown = random.integers(OBJECTS * PER_CATEGORY, size=TRIALS_PER_IMAGE * images)
    right = shown // PER_CATEGORY
    wrong = (right + random.integers(1, OBJECTS, len(shown))) % OBJECTS
    chosen = np.where(random.random(len(shown)) < (shown % 5) / 10, wrong, right)
    trials = {
        "filename": [f"i{row:07}.jpg" for row in shown],
        "choice": [f"c{each}" for each in chosen],
        "distractor": [f"c{each}" for each in wrong],
    }
    pd.DataFrame(trials).to_csv(folder / "behavior.csv", index=False)


def measure_study(bench: Bench, images: int) -> dict[str, Cost]:
    dimscope = bench.dimscope()
    write_study(dimscope.folder, images)
    write_tables(dimscope.folder)
    write_trials(dimscope.folder, images)
    limits = ["--threads", 1, "--memory", MEMORY]

    steps: dict[str, list[object]] = {
        "import images": ["import", "images", "images.csv"],
        "import features": ["import", "features", "features", "--order", "store"],
        "import embedding": ["import", "embedding", "embeddings", "--order", "store"],
        "import neural": ["import", "neural", "brain.npy", "--order", "store"],
        "import triplets": ["import", "triplets", "triplets.npy"],
        "import behavior": ["import", "behavior", "behavior.csv"],
        "import metadata": ["import", "metadata", "models.csv"],
        "import ratings": ["import", "ratings", "ratings.csv"],
        "compute: the match and names": ["compute", *limits],
        "list dims": ["list", "dims"],
    }
    costs = {name: cost_of(dimscope, *words) for name, words in steps.items()}
    shutil.copytree(dimscope.store, dimscope.folder / "twin.dims")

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
