"""Small embeddings for tests of the match, and the match's definition in NumPy and SciPy."""

import numpy as np
from scipy.optimize import linear_sum_assignment

ROWS = 240
QUICK = ["--permutations", "60"]
SCORES = ["model", "dim", "universality", "raw_universality", "null_threshold", "ceiling"]
SCORES += ["universality_low", "universality_high", "presence", "recurrence"]


def make_embedding(seed, rows=ROWS, width=6):
    """Noisy copies of some common columns, in an order of its own."""
    common = np.random.default_rng(0).gamma(np.linspace(0.3, 3, 12), size=(rows, 12))
    random = np.random.default_rng(seed + 1)
    noise = random.uniform(0.1, 2, width) * random.gamma(0.5, size=(rows, width))
    return (common[:, random.permutation(12)[:width]] + noise).astype("f4")


def make_embeddings(count, **shape):
    return {f"m{i:02}": make_embedding(i, **shape) for i in range(count)}


def add(dimscope, embeddings, *options):
    if not dimscope.store.exists():
        rows = len(next(iter(embeddings.values())))
        table = dimscope.folder / "images.csv"
        table.write_text("filename,category\n" + "".join(f"i{i:05}.png,c{i % 7}\n" for i in range(rows)))
        dimscope("import", "images", table)
    for name, w in embeddings.items():
        np.save(dimscope.folder / f"{name}.npy", w)
    dimscope("import", "embedding", *(f"{name}.npy" for name in embeddings), *options)


def scores(dimscope):
    return [[row[column] for column in SCORES] for row in dimscope.table("list", "dims")]


def column(dimscope, model, name):
    rows = sorted(dimscope.table("list", "dims", model), key=lambda row: row["dim"])
    return np.array([row[name] for row in rows], float)


def matched(a, b):
    """The cos² of each column of `a` with its partner in `b`, and that partner."""
    cos2 = cosines(a, b) ** 2
    rows, columns = linear_sum_assignment(cos2, maximize=True)
    score, partner = np.zeros(a.shape[1]), np.full(a.shape[1], -1)
    score[rows], partner[rows] = cos2[rows, columns], columns
    return score, partner


def cosines(a, b):
    a, b = (w / np.maximum(np.linalg.norm(w.astype("f8"), axis=0), 1e-300) for w in (a, b))
    return a.T @ b


def shuffled_threshold(a, b, draws):
    """A column that hardly ever gets a partner is held to its best cos²."""
    random = np.random.default_rng(0)
    scores, best = [], []
    for _ in range(draws):
        shuffled = random.permutation(b)
        score, partner = matched(a, shuffled)
        scores.append(score)
        best.append(np.where(partner < 0, (cosines(a, shuffled) ** 2).max(axis=1), score))
    threshold = np.percentile(scores, 95, axis=0)
    return np.where(threshold > 0, threshold, np.percentile(best, 95, axis=0))


def adjusted(cos2, threshold):
    return np.clip((cos2 - threshold) / (1 - threshold), 0, 1)


def assert_scored_against(dimscope, embeddings, model, weights):
    cos2, partner = np.array([matched(embeddings[model], embeddings[peer]) for peer in weights]).swapaxes(
        0, 1
    )
    u = adjusted(cos2, column(dimscope, model, "null_threshold"))
    for name, values in ("raw_universality", cos2), ("universality", u):
        expected = np.ma.average(
            np.ma.array(values, mask=partner < 0), axis=0, weights=list(weights.values())
        )
        np.testing.assert_allclose(column(dimscope, model, name), expected.filled(np.nan), atol=1e-5)


def by_model(dimscope, name):
    return {row["model"]: row[name] for row in dimscope.table("list", "models")}


def all_but(embeddings, *left_out):
    return {name: 1 for name in embeddings if name not in left_out}
