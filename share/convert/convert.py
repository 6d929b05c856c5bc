"""Turns the file on standard input into a form that dimscope reads itself, on standard output.

    convert.py torch | parquet-arrays | parquet-table | workbook | dataset NAME

Each library is imported only when it is needed. After a failure, the last line of standard error says why.
"""

import csv
import io
import pickle
import sys
import zipfile
from collections.abc import Callable, Iterable, Iterator
from typing import Any

INPUT = sys.stdin.buffer
OUTPUT = sys.stdout.buffer
# Before this version, a file could run code in spite of weights_only (CVE-2025-32434).
SAFE_TORCH = "2.6"
DATASET_PIECE_BYTES = 64 << 20

NamedArrays = Iterator[tuple[str, Any]]


class RefusalError(Exception):
    """Its text is for the user."""


def write_csv(rows: Iterable[Iterable[Any]]) -> None:
    text = io.TextIOWrapper(OUTPUT, encoding="utf-8", newline="")
    csv.writer(text, lineterminator="\n").writerows(rows)
    text.detach()


def write_npz(arrays: NamedArrays) -> None:
    import numpy as np

    with zipfile.ZipFile(OUTPUT, "w") as archive:
        for name, values in arrays:
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.save(member, values, allow_pickle=False)


def arrays_in(name: str, value: Any) -> NamedArrays:
    """The tensors and the lists of names in what torch.load gave, named by their keys."""
    import numpy as np
    import torch

    if isinstance(value, torch.Tensor):
        if value.is_floating_point() and value.dtype not in (torch.float16, torch.float64):
            value = value.float()
        yield name or "tensor", value.detach().to_dense().numpy()
        return

    if isinstance(value, list | tuple) and value:
        if all(isinstance(item, str | int | float) for item in value):
            yield name or "list", np.array(value)
            return
        if all(isinstance(item, torch.Tensor) and item.shape == value[0].shape for item in value):
            yield from arrays_in(name, torch.stack(list(value)))
            return
        value = {f"arr_{place}": item for place, item in enumerate(value)}

    if isinstance(value, dict):
        for key, item in value.items():
            yield from arrays_in(f"{name}/{key}".lstrip("/"), item)


def convert_torch() -> None:
    import torch

    if torch.__version__ < SAFE_TORCH:
        raise RefusalError(f"only torch {SAFE_TORCH} or later loads a file safely; upgrade it")
    try:
        content = torch.load(INPUT, map_location="cpu", weights_only=True)
    except (pickle.UnpicklingError, RuntimeError) as error:
        raise RefusalError(
            "it is damaged, or is a pickle of more than tensors, which could run code; if you trust it, load "
            "it yourself and keep the numbers with numpy.save"
        ) from error
    write_npz(arrays_in("", content))


def parquet_rows(file: Any) -> Iterator[Iterable[Any]]:
    # pandas leaves the heading of its index empty in CSV, too.
    yield ["" if name.startswith("__index_level_") else name for name in file.schema_arrow.names]
    for batch in file.iter_batches(batch_size=1024):
        for row in zip(*(column.to_pylist() for column in batch.columns), strict=True):
            yield [cell_of(value) for value in row]


def cell_of(value: Any) -> Any:
    """Of a picture as Hugging Face's datasets store it, the path."""
    if isinstance(value, dict):
        return value.get("path")
    return None if isinstance(value, bytes) and not value.isascii() else text_of(value)


def text_of(value: Any) -> Any:
    return value.decode() if isinstance(value, bytes) else value


def parquet_columns(table: Any) -> NamedArrays:
    import numpy as np

    for name, column in zip(table.column_names, table.columns, strict=True):
        if holds_vectors(column.type):
            yield name, matrix_of(name, column.combine_chunks())
            continue
        cells = [cell_of(value) for value in column.to_pylist()]
        is_numeric = all(isinstance(cell, int | float) for cell in cells)
        yield name, np.array(cells if is_numeric else ["" if cell is None else str(cell) for cell in cells])


def holds_vectors(kind: Any) -> bool:
    import pyarrow as pa

    if not (pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind)):
        return False
    item = kind.value_type
    return bool(pa.types.is_floating(item) or pa.types.is_integer(item) or holds_vectors(item))


def matrix_of(name: str, column: Any) -> Any:
    shape = [len(column)]
    while holds_vectors(column.type):
        lengths = column.value_lengths().unique().to_pylist()
        if len(lengths) != 1 or lengths[0] is None:
            raise RefusalError(f"the vectors in its column '{name}' differ in length; leave that column out")
        shape.append(lengths[0])
        column = column.flatten()
    return column.to_numpy(zero_copy_only=False).reshape(shape)


def convert_parquet_table() -> None:
    import pyarrow.parquet as pq

    write_csv(parquet_rows(pq.ParquetFile(INPUT)))


def convert_parquet_arrays() -> None:
    import pyarrow.parquet as pq

    file = pq.ParquetFile(INPUT)
    if any(holds_vectors(kind) for kind in file.schema_arrow.types):
        write_npz(parquet_columns(file.read()))
    else:
        write_csv(parquet_rows(file))


def convert_workbook() -> None:
    import openpyxl

    try:
        workbook = openpyxl.load_workbook(INPUT, read_only=True, data_only=True)
    except (zipfile.BadZipFile, KeyError, OSError) as error:
        raise RefusalError("it is no whole .xlsx file; save it as CSV") from error

    for sheet in workbook.worksheets:
        # Some programs record a wrong size.
        sheet.reset_dimensions()
        if any(cell is not None for row in sheet.values for cell in row):
            write_csv(sheet.values)
            return
    raise RefusalError("all its sheets are empty")


def convert_dataset(name: str) -> None:
    import h5py

    with h5py.File(INPUT, "r") as file:
        dataset = file[name]
        if h5py.check_string_dtype(dataset.dtype):
            OUTPUT.writelines(bytes(text) + b"\0" for text in dataset[...].flat)
            return

        step = max(DATASET_PIECE_BYTES * len(dataset) // dataset.nbytes, 1)
        for first in range(0, len(dataset), step):
            OUTPUT.write(dataset[first : first + step].tobytes())


VERBS: dict[str, Callable[..., None]] = {
    "torch": convert_torch,
    "parquet-arrays": convert_parquet_arrays,
    "parquet-table": convert_parquet_table,
    "workbook": convert_workbook,
    "dataset": convert_dataset,
}


def main() -> None:
    try:
        VERBS[sys.argv[1]](*sys.argv[2:])
    except ModuleNotFoundError as error:
        package = str(error.name).partition(".")[0]
        sys.exit(f"{package} is not installed; run `{sys.executable} -m pip install {package}`")
    except RefusalError as error:
        sys.exit(str(error))
    except Exception as error:
        cause = " ".join(str(error).split())
        sys.exit(f"{cause[:300]}; if it is cut off or damaged, copy or save it again")


if __name__ == "__main__":
    main()
