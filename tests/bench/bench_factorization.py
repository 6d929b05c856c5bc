"""Factorization of one wide layer, with its shuffle control."""

import numpy as np
import pandas as pd
from measuring import USAGE_HEADER, Bench

ROWS, GROUPS = 1000, 100


def run(bench: Bench) -> None:
    units = 10_000 if bench.quick else 100_000
    random = np.random.default_rng(0)
    groups = np.arange(ROWS) % GROUPS
    dimscope = bench.dimscope()
    x = random.standard_normal((ROWS, units), "f4")
    x += random.standard_normal((GROUPS, units), "f4")[groups]
    np.save(dimscope.folder / "layer.npy", x)
    scenes = pd.DataFrame({"filename": [f"{row}.png" for row in range(ROWS)], "group": groups})
    scenes.assign(parameter="pose").to_csv(dimscope.folder / "scenes.csv", index=False)
    commands = ["import scenes scenes.csv layer.npy", "analyze factorization"]
    usages = [bench.measure(dimscope, *command.split()) for command in commands]
    bench.table(
        f"{ROWS:,} rows of {units:,} units, in {GROUPS} groups",
        ["command", *USAGE_HEADER],
        [[command, *usage.cells()] for command, usage in zip(commands, usages, strict=True)],
    )
    if not bench.quick:
        usage = usages[-1]
        bench.goal("factorization under 10 s", f"{usage.wall:.1f} s", usage.wall < 10)
        bench.goal("factorization under 1.5 GB", f"{usage.peak / 1e9:.2f} GB", usage.peak < 1.5e9)
