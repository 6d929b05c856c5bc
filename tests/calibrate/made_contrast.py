"""The intervals on u and U, and the contrast of two models."""

from collections.abc import Iterator

import harness
import numpy as np
import studies
from calibration import Experiment, Outcome, coverage, findings, significance
from matching import adjusted, matched

FURTHER_NETWORKS = 100


def true_universality(w: np.ndarray, dims: list[dict], population: list[np.ndarray]) -> np.ndarray:
    """Each dimension's mean score over many more networks than the study has."""
    thresholds = np.array([row["null_threshold"] for row in dims])
    return adjusted(np.array([matched(w, other)[0] for other in population]), thresholds).mean(axis=0)


def run(dimscope: harness.Dimscope, seed: int, models: int, planted: bool) -> Iterator[Outcome]:
    """The two models have the same shared columns, each with its own noise, or the second has fewer."""
    random = np.random.default_rng(seed)
    shared = studies.sparse_columns(random, studies.SHARED)
    embeddings = studies.draw_embeddings(random, shared, models)
    pair = first, second = list(embeddings)[:2]
    embeddings[first] = studies.embedding_with(random, shared[:, :5])
    embeddings[second] = studies.embedding_with(random, shared[:, 3 if planted else 0 : 5])
    studies.make_study(dimscope, embeddings)

    population = [studies.draw_embedding(random, shared) for _ in range(FURTHER_NETWORKS)]
    all_dims = dimscope.table("list", "dims", "--sort", "dim")
    dims = {name: [row for row in all_dims if row["model"] == name] for name in embeddings}
    truth = {name: true_universality(embeddings[name], dims[name], population) for name in pair}

    contrast = findings(dimscope, "contrast", "--model", first, "--against", second)["difference"]
    difference = truth[first].mean() - truth[second].mean() if planted else 0
    yield significance("contrast: difference", contrast["p"], planted)
    yield coverage("contrast: difference", contrast["low"], contrast["high"], difference)

    model = dimscope.table("list", "models", "--where", f"model = {first}")[0]
    yield coverage(
        "list models: U, in a mixed set",
        model["universality_low"],
        model["universality_high"],
        truth[first].mean(),
    )
    for row, u in zip(dims[first], truth[first], strict=True):
        yield coverage("list dims: u, in a mixed set", row["universality_low"], row["universality_high"], u)


EXPERIMENTS = [Experiment("contrast", run)]
