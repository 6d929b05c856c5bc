"""The intervals on u and U, and the contrast of two models."""

import functools
from collections.abc import Iterator

import harness
import numpy as np
import studies
from calibration import Experiment, Outcome, coverage, findings, significance
from matching import adjusted
from scipy.optimize import linear_sum_assignment

# Far more than a study has, or the error of the true values would count against the intervals.
FURTHER_NETWORKS = 2000


@functools.cache
def recipes() -> tuple[np.ndarray, np.ndarray]:
    """By network and column: how much it has of each shared column, and what it has of its own."""
    random = np.random.default_rng([0, 0, 1])
    weights = np.zeros((FURTHER_NETWORKS, studies.WIDTH, studies.SHARED))
    for network in weights:
        held = studies.draw_held(random)
        network[np.arange(len(held)), held] = 1

    own = studies.sparse_columns(random, FURTHER_NETWORKS * studies.WIDTH).T
    own = own.reshape(FURTHER_NETWORKS, studies.WIDTH, -1)
    return weights, np.where(weights.any(axis=2, keepdims=True), studies.NOISE * own, own)


def further_networks(shared: np.ndarray) -> np.ndarray:
    """By network, column and image, at length 1."""
    weights, own = recipes()
    w = weights @ shared.T + own
    return w / np.linalg.norm(w, axis=2, keepdims=True)


def true_universality(w: np.ndarray, dims: list[dict], population: np.ndarray) -> np.ndarray:
    """Each dimension's mean score over the population."""
    cos2 = (population @ (w / np.linalg.norm(w, axis=0))).swapaxes(1, 2) ** 2
    matched = np.array([each[linear_sum_assignment(each, maximize=True)] for each in cos2])
    return adjusted(matched, np.array([row["null_threshold"] for row in dims])).mean(axis=0)


def run(dimscope: harness.Dimscope, seed: int, models: int, planted: bool) -> Iterator[Outcome]:
    """The two models have the same shared columns, each with its own noise, or the second has fewer."""
    random = np.random.default_rng(seed)
    shared = studies.sparse_columns(random, studies.SHARED)
    embeddings = studies.draw_embeddings(random, shared, models)
    pair = first, second = list(embeddings)[:2]
    embeddings[first] = studies.embedding_with(random, shared[:, :5])
    embeddings[second] = studies.embedding_with(random, shared[:, 3 if planted else 0 : 5])
    studies.make_study(dimscope, embeddings)

    population = further_networks(shared)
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
