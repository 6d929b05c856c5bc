"""The last step of `rebuild`: zips the pictures, and compresses the features as float16."""

import sys
import zipfile
from pathlib import Path

import numpy as np


def pack(work: Path, demo: Path) -> None:
    with zipfile.ZipFile(demo / "images.zip", "w") as archive:
        for picture in sorted((work / "scenes").glob("*/*.jpg")):
            # A ZipInfo has a fixed date, so the same pictures give the same zip.
            member = zipfile.ZipInfo(str(picture.relative_to(work / "scenes")))
            archive.writestr(member, picture.read_bytes(), zipfile.ZIP_DEFLATED)
    for path in (work / "features").glob("*.npy"):
        features = np.load(path)
        small = features.astype(np.float16) if features.dtype.kind == "f" else features
        np.savez_compressed(demo / "features" / f"{path.stem}.npz", features=small)


if __name__ == "__main__":
    pack(Path(sys.argv[1]), Path(sys.argv[2]))
