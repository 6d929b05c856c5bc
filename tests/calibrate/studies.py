"""Made-up studies: populations of models that share some dimensions, and the commands that store them."""

import csv
from collections.abc import Iterable, Mapping, Sequence

import harness
import numpy as np

IMAGES, WIDTH, SHARED = 120, 6, 8
NOISE = 0.5  # on a copy of a shared column
QUICK_MATCH = ["--permutations", "20", "--threads", "1"]

Arrays = Mapping[str, np.ndarray]
Columns = Mapping[str, Iterable[object]]


def model_names(count: int) -> list[str]:
    return [f"m{i:03}" for i in range(count)]


def image_names(count: int) -> list[str]:
    return [f"i{i:05}.png" for i in range(count)]


def sparse_columns(random: np.random.Generator, count: int, images: int = IMAGES) -> np.ndarray:
    """Unrelated non-negative columns of length 1, each carried by a minority of the images."""
    columns = random.gamma(0.3, size=(images, count))
    return columns / np.linalg.norm(columns, axis=0)


def embedding_with(
    random: np.random.Generator, held: np.ndarray, width: int = WIDTH, noise: float = NOISE
) -> np.ndarray:
    """Noisy copies of the columns `held`, filled up to `width` with columns of its own, in a random order."""
    w = sparse_columns(random, width, len(held))
    count = held.shape[1]
    w[:, :count] = held + noise * w[:, :count]
    return (w[:, random.permutation(width)] * random.uniform(2, 6, width)).astype("f4")


def draw_held(random: np.random.Generator) -> np.ndarray:
    """Which of the SHARED columns a model holds: 1 to WIDTH - 1 of them, the first more often."""
    appeal = 1 / np.arange(1, SHARED + 1)
    return random.choice(SHARED, int(random.integers(1, WIDTH)), replace=False, p=appeal / appeal.sum())


def draw_embeddings(random: np.random.Generator, shared: np.ndarray, models: int) -> dict[str, np.ndarray]:
    """Independent draws from one population, by name. They differ in how universal they are."""
    return {name: embedding_with(random, shared[:, draw_held(random)]) for name in model_names(models)}


def write_table(dimscope: harness.Dimscope, name: str, columns: Columns) -> str:
    """A CSV file in the program's folder. None is an empty cell."""
    with (dimscope.folder / name).open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(columns)
        writer.writerows(zip(*columns.values(), strict=True))
    return name


def add_images(dimscope: harness.Dimscope, count: int = IMAGES, labels: Columns | None = None) -> None:
    """Creates the store, without pictures. `labels` has a column for each label, such as `category`."""
    table = write_table(dimscope, "images.csv", {"filename": image_names(count), **(labels or {})})
    dimscope("import", "images", table)


def add_arrays(dimscope: harness.Dimscope, kind: str, arrays: Arrays, *options: str) -> None:
    """One call of `import embedding` or `import features`. The rows are named, so no model is doubted."""
    folder = dimscope.folder / kind
    folder.mkdir(exist_ok=True)
    for name, values in arrays.items():
        np.save(folder / f"{name}.npy", values)

    rows = image_names(len(next(iter(arrays.values()))))
    (dimscope.folder / "rows.txt").write_text("\n".join(rows) + "\n")
    dimscope("import", kind, *(f"{kind}/{name}.npy" for name in arrays), "--rows", "rows.txt", *options)


def add_metadata(dimscope: harness.Dimscope, models: Iterable[str], columns: Columns) -> None:
    dimscope("import", "metadata", write_table(dimscope, "metadata.csv", {"model": models, **columns}))


def make_study(
    dimscope: harness.Dimscope,
    embeddings: Arrays,
    labels: Columns | None = None,
    metadata: Columns | None = None,
    match: Sequence[str] = QUICK_MATCH,
) -> None:
    """A matched store of these embeddings. `metadata` has a value for each of them, in their order."""
    add_images(dimscope, len(next(iter(embeddings.values()))), labels)
    add_arrays(dimscope, "embedding", embeddings)
    if metadata:
        add_metadata(dimscope, embeddings, metadata)
    dimscope("compute", *match)
