"""Importing one model's features at the paper's size, from each form, with its rows in another order."""

import shutil
from collections.abc import Callable
from pathlib import Path

import arrays
import h5py
import numpy as np
import scipy.io
from measuring import USAGE_HEADER, Bench

IMAGES = 22_248


def run(bench: Bench) -> None:
    random = np.random.default_rng(0)
    x = random.standard_normal((IMAGES, 256 if bench.quick else 2048), "f4").clip(0)
    names = [f"c{i // 12:04}/image_{i:05}.jpg" for i in range(IMAGES)]
    shuffled = [names[i] for i in random.permutation(IMAGES)]

    def save_hdf5(path: Path) -> None:
        with h5py.File(path, "w") as file:
            file.create_dataset("x", data=x, compression="gzip", compression_opts=1)

    def save_per_image(path: Path) -> None:
        path.mkdir()
        for name, row in zip(shuffled, x, strict=True):
            np.savez(path / Path(name).stem, layer=row)

    forms: dict[str, Callable[[Path], object]] = {
        "plain.npy": lambda path: np.save(path, x),
        "fortran.npy": lambda path: np.save(path, np.asfortranarray(x)),
        "deflated.npz": lambda path: np.savez_compressed(path, x),
        "gzip.h5": save_hdf5,
        "v5.mat": lambda path: scipy.io.savemat(path, {"x": x}),
        "v73.mat": lambda path: arrays.save_matlab73(path, x=x),
        "text.csv": lambda path: np.savetxt(path, x, fmt="%.7g", delimiter=","),
        "file_per_image": save_per_image,
    }
    rows = []
    for name, save in forms.items():
        dimscope = arrays.store_of(bench.dimscope().folder, names)
        (dimscope.folder / "rows.txt").write_text("\n".join(shuffled))
        save(dimscope.folder / name)
        rows.append(
            [name, *bench.measure(dimscope, "import", "features", name, "--rows", "rows.txt").cells()]
        )
        shutil.rmtree(dimscope.folder)
    title = f"import features, {IMAGES:,} × {x.shape[1]:,} float32 ({x.nbytes / 1e6:.0f} MB)"
    bench.table(title, ["form", *USAGE_HEADER], rows)
