"""What the tests of array imports share: one small matrix, and its images' names."""

import re

import h5py
import harness
import numpy as np

STEMS = [f"{category}_{i:02}" for category in harness.CATEGORIES for i in range(harness.PER_CATEGORY)]
NAMES = [f"{stem[:-3]}/{stem}.png" for stem in STEMS]
SHUFFLE = np.random.default_rng(1).permutation(len(NAMES))
# Eighths below 16, which every float type holds exactly.
X = np.round(harness.make_features(0).astype("f8") * 8) / 8


def store_of(folder, names):
    """A store of images without pictures."""
    dimscope = harness.Dimscope(folder)
    rows = "".join(f"{name.split('/')[-1]},{name.rpartition('/')[0]}\n" for name in names)
    (dimscope.folder / "images.csv").write_text("filename,category\n" + rows)
    dimscope("import", "images", "images.csv")
    return dimscope


def assert_same_numbers(dimscope, *words, **options):
    """An import under the name m is refused unless each image gets exactly the numbers that it has."""
    message = dimscope("import", "features", *words, "--name", "m", "--dry-run", **options).stderr
    assert "the store has these numbers already" in message
    return message


def assert_refused(dimscope, cause, *words, **options):
    before = dimscope.table("list", "models")
    last_line = dimscope.fails(*words, **options).splitlines()[-1]
    assert re.search(cause, last_line), last_line
    assert dimscope.table("list", "models") == before


def save_matlab73(path, **variables):
    """HDF5 with the axes reversed, behind MATLAB's header."""
    with h5py.File(path, "w", userblock_size=512) as file:
        for name, values in variables.items():
            file.create_dataset(name, data=values.T, compression="gzip")
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")
