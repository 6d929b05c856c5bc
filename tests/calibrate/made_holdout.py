"""The verdicts and intervals of `holdout`, on one matrix of noise or, with the effect, of a planted rank."""

from collections.abc import Iterator

import harness
import numpy as np
import studies
from calibration import Experiment, Outcome, Rate, coverage
from scipy.spatial.distance import squareform

ITEMS, RANK, FOLDS = 60, 4, 5
NOISE = 0.1


def true_error(dimscope: harness.Dimscope, matrix: np.ndarray, clean: np.ndarray, seed: int) -> float:
    """What fits of four fifths of the pairs would err by on fresh measurements of the others."""
    fold_of = np.random.default_rng([seed, 1]).permutation(len(clean)) % FOLDS
    hidden = [squareform(fold_of == fold) for fold in range(FOLDS)]
    np.save(dimscope.folder / "part.npy", [np.where(mask, np.nan, matrix) for mask in hidden])
    dimscope("import", "similarity", "part.npy", "--similarities", "--order", "store")

    names = [f"part.{fold + 1}" for fold in range(FOLDS)]
    dimscope("compute", *names, "--rank", RANK, "--seeds", 1, *studies.QUICK_MATCH)
    fits = [dimscope.embedding(name) for name in names]
    misses = [(w @ w.T - squareform(clean))[mask] for w, mask in zip(fits, hidden, strict=True)]
    return float((np.mean(np.concatenate(misses) ** 2) + NOISE**2) / (clean.var() + NOISE**2))


def run(dimscope: harness.Dimscope, seed: int, _: int, planted: bool) -> Iterator[Outcome]:
    random = np.random.default_rng(seed)
    w = random.dirichlet(np.full(RANK, 0.3), ITEMS) if planted else np.full((ITEMS, 1), 0.5)
    clean = squareform(w @ w.T, checks=False)
    matrix = squareform(clean + NOISE * random.normal(size=len(clean)))
    np.fill_diagonal(matrix, 1 if seed % 2 else np.nan)

    studies.add_images(dimscope, ITEMS)
    np.save(dimscope.folder / "m.npy", matrix)
    dimscope("import", "similarity", "m.npy", "--order", "store")
    words = ["analyze", "holdout", "--ranks", "2,3,4,5,6,8", "--threads", "1"]
    at_rank = next(row for row in dimscope.table(*words) if row["rank"] == RANK)
    (verdict,) = dimscope.table(*words, "--table", "models")

    yield Outcome("holdout: predicts", Rate.POWER if planted else Rate.ALARM, bool(verdict["predicts"]))
    if planted:
        yield Outcome("holdout: the planted rank is best", Rate.POWER, bool(at_rank["best"]))
        yield Outcome("holdout: the planted rank is near best", Rate.COVER, bool(at_rank["near_best"]))
    yield coverage(
        "holdout: error", at_rank["low"], at_rank["high"], true_error(dimscope, matrix, clean, seed)
    )


EXPERIMENTS = [Experiment("holdout", run, sizes=(1,), quick_studies=1)]
