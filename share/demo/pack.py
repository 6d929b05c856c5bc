"""The last step of `rebuild`: zips the pictures, compresses the arrays, and copies the tables.

Usage: pack.py WORK DEMO
"""

import shutil
import sys
import zipfile
from pathlib import Path

import numpy as np

LARGEST_INT8 = 127


def pack_pictures(pictures: Path, demo: Path) -> None:
    with zipfile.ZipFile(demo / "images.zip", "w") as archive:
        for picture in sorted(pictures.glob("*/*.jpg")):
            # A ZipInfo has a fixed date, so the same pictures give the same zip.
            member = zipfile.ZipInfo(str(picture.relative_to(pictures)))
            archive.writestr(member, picture.read_bytes(), zipfile.ZIP_DEFLATED)


def make_empty(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()


def pack_features(source: Path, packed: Path) -> None:
    """With any cells. Floats become float16."""
    make_empty(packed)
    for name in ("file_names.txt", "metadata.csv"):
        shutil.copy(source / name, packed)

    for path in source.rglob("*.npy"):
        values = np.load(path)
        if values.dtype.kind == "f":
            values = values.astype(np.float16)

        target = packed / path.relative_to(source).with_suffix(".npz")
        target.parent.mkdir(exist_ok=True)
        np.savez_compressed(target, features=values)


def pack_description(source: Path, packed: Path) -> None:
    """As int8. Only a row's direction counts, so each has its own scale."""
    make_empty(packed)
    for name in ("described_by.txt", "file_names.txt", "words.csv"):
        shutil.copy(source / name, packed)

    for name in ("pictures", "words"):
        rows = np.load(source / f"{name}.npy")
        scaled = LARGEST_INT8 * rows / np.abs(rows).max(axis=1, keepdims=True)
        np.savez_compressed(packed / f"{name}.npz", features=scaled.round().astype(np.int8))


def main(work: Path, demo: Path) -> None:
    shutil.copy(work / "images.csv", demo)
    pack_pictures(work / "pictures", demo)
    pack_features(work / "features", demo / "features")
    pack_features(work / "text", demo / "text")
    pack_description(work / "described", demo / "described")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
