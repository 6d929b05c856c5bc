"""A small made-up study for the tests of analyses: embeddings that share some dimensions, and metadata."""

import harness
import numpy as np
import pandas as pd

MODELS = [f"m{m:02}" for m in range(12)]
IMAGES, CATEGORIES, WIDTH = 144, 24, 6
FILENAMES = [f"i{row:03}.png" for row in range(IMAGES)]
CATEGORY = np.arange(IMAGES) % CATEGORIES
TONE = np.arange(IMAGES) % 5  # 4 is unlabelled


def make_embeddings(seed=0, width=WIDTH):
    """Later models have more of the shared dimensions, and less noise on them."""
    random = np.random.default_rng(seed)
    shared = random.exponential(size=(CATEGORIES, 8))[CATEGORY] ** 3
    shared /= np.linalg.norm(shared, axis=0)
    embeddings = {}
    for m, model in enumerate(MODELS):
        w = random.exponential(size=(IMAGES, width)) ** 3
        w /= np.linalg.norm(w, axis=0)
        count = 1 + m * (width - 1) // len(MODELS)
        w[:, :count] = 0.5 * w[:, :count] + shared[:, random.permutation(5)[:count]]
        embeddings[model] = (w[:, random.permutation(width)] * random.uniform(2, 6, width)).astype("f4")
    return embeddings


EMBEDDINGS = make_embeddings()
METADATA = pd.DataFrame(
    {
        "model": MODELS,
        "model_class": ["CNN", "ViT", "Mixer"] * 4,
        "parameters": np.random.default_rng(1).integers(10**5, 10**9, 12),
        "accuracy": [70.5, 61, None, 70.5, 80, 75, None, 66, 82, 79.25, 70.5, 58],
        "compare_two": ["early"] * 5 + [None, "alone"] + ["late"] * 5,
        "compare_three": ["a", "b", "c"] * 4,
        "compare_singles": [None] * 8 + ["w", "x", "y", "z"],
    }
)


def import_embeddings(dimscope, embeddings, *words):
    for model, w in embeddings.items():
        np.save(dimscope.folder / f"{model}.npy", w)
    dimscope("import", "embedding", *(f"{model}.npy" for model in embeddings), *words)


def import_table(dimscope, kind, table):
    table.to_csv(dimscope.folder / f"{kind}.csv", index=False)
    dimscope("import", kind, f"{kind}.csv")


def make_store(folder, embeddings=EMBEDDINGS, categories=True):
    dimscope = harness.Dimscope(folder)
    images = {"filename": FILENAMES}
    if categories:
        images["category"] = [f"c{c:02}" for c in CATEGORY]
        images["tone"] = [None if tone == 4 else f"t{tone}" for tone in TONE]
    import_table(dimscope, "images", pd.DataFrame(images))
    import_embeddings(dimscope, embeddings)
    dimscope("compute", "--permutations", "20")
    return dimscope


def frame(dimscope, *words):
    return pd.DataFrame(dimscope.table(*words))


def analyze(dimscope, name, *words, table=None):
    return frame(dimscope, "analyze", name, *words, *(["--table", table] if table else []))


def summary(dimscope, name, *words):
    return analyze(dimscope, name, *words, table="summary").set_index("measure").value


def close(actual, expected, tolerance=1e-6):
    np.testing.assert_allclose(np.asarray(actual, float), np.asarray(expected, float), 0, tolerance)


def cos2(a, b):
    a, b = (w / np.linalg.norm(w.astype(float), axis=0) for w in (a, b))
    return (a.T @ b) ** 2
