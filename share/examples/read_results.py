"""Prints a study's most universal dimension and its highest image: python3 read_results.py STORE"""

import io
import subprocess
import sys
import tempfile

import numpy as np
import pandas as pd


def dimscope(*words: str) -> str:
    command = ["dimscope", "-s", sys.argv[1], *words]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def table(*words: str) -> pd.DataFrame:
    # Without dtype=False, a category such as 007 would become a number.
    return pd.read_json(io.StringIO(dimscope(*words, "--format", "json")), dtype=False, convert_dates=False)


def embedding(model: str) -> np.ndarray:
    with tempfile.TemporaryDirectory() as folder:
        dimscope("export", "embedding", model, "-o", f"{folder}/w.npy")
        return np.load(f"{folder}/w.npy")


dims = table("list", "dims")
images = table("list", "images")
best = dims.loc[dims["universality"].idxmax()]
loadings = embedding(best["model"])[:, best["dim"]]
print(f"{best['model']}:{best['dim']} {best['universality']:.3f} {images['filename'][loadings.argmax()]}")
