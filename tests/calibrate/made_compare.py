"""`compare`, on families of unequal size that are built alike: each shares three dimensions of its own."""

import functools
from collections.abc import Iterator

import harness
import numpy as np
import studies
from calibration import Experiment, Outcome, coverage, findings, significance

IMAGES, COMMON, OWN = 200, 3, 3
POPULATION = 500
# The noise on a model's columns is log-normal. The planted effect is less of it in the first family.
NOISE, NOISE_SPREAD = 0.6, 0.08
PLANTED_NOISE = {8: 0.38, 16: 0.48, 48: 0.53}
# Two families of that many models together, and a third.
SIZES = {8: [5, 3, 3], 16: [12, 4, 3], 48: [36, 12, 6]}

COLUMNS = studies.sparse_columns(np.random.default_rng(0), COMMON + 3 * OWN, IMAGES)


def draw_family(random: np.random.Generator, family: int, noise: float, count: int) -> np.ndarray:
    """Models, images and columns of length 1. The common columns come first."""
    held = np.hstack([COLUMNS[:, :COMMON], COLUMNS[:, COMMON + family * OWN :][:, :OWN]])
    own = random.gamma(0.3, size=(count, *held.shape))
    levels = noise * random.lognormal(0, NOISE_SPREAD, (count, 1, 1))

    w = held + levels * own / np.linalg.norm(own, axis=1, keepdims=True)
    return (w / np.linalg.norm(w, axis=1, keepdims=True)).astype("f4")


@functools.cache
def population(family: int, noise: float) -> np.ndarray:
    return draw_family(np.random.default_rng([1, family, 1]), family, noise, POPULATION)


def scores(models: np.ndarray, peers: np.ndarray, shared: int) -> np.ndarray:
    """Each model's universality among the peers, but for an offset and a scale, which no effect size sees."""
    return sum(((models[:, :, k] @ peers[:, :, k].T) ** 2).mean(axis=1) for k in range(shared))


def within_variance(influences: list[np.ndarray], sizes: list[int]) -> float:
    return float(np.average([each.var() for each in influences], weights=np.array(sizes) - 1))


@functools.cache
def true_balanced_effects(models: int) -> tuple[float, float]:
    """With the planted effect: g of the first two families alone, and omega squared of all three."""
    sizes = SIZES[models]
    families = [population(0, PLANTED_NOISE[models]), population(1, NOISE), population(2, NOISE)]
    within = [scores(family, family, COMMON + OWN) for family in families]
    across = [sum(scores(a, b, COMMON) for b in families if b is not a) for a in families]

    g = (within[0].mean() - within[1].mean()) / 2 / np.sqrt(within_variance(within[:2], sizes[:2]))

    means = np.array([(own + other).mean() for own, other in zip(within, across, strict=True)])
    between = np.average((means - np.average(means, weights=sizes)) ** 2, weights=sizes)
    influences = [2 * own + other / 2 for own, other in zip(within, across, strict=True)]
    return g, between / (between + within_variance(influences, sizes))


def true_effect_against(peers: np.ndarray, models: int) -> float:
    a = scores(population(0, PLANTED_NOISE[models]), peers, COMMON)
    b = scores(population(1, NOISE), peers, COMMON)
    return (a.mean() - b.mean()) / np.sqrt(within_variance([a, b], SIZES[models][:2]))


def run(dimscope: harness.Dimscope, seed: int, models: int, planted: bool) -> Iterator[Outcome]:
    random = np.random.default_rng([seed, models, planted, 2])
    noises = [PLANTED_NOISE[models] if planted else NOISE, NOISE, NOISE]
    families = [draw_family(random, f, noises[f], size) for f, size in enumerate(SIZES[models])]

    three = list(np.repeat(["a", "b", "c"], SIZES[models]))
    two = [None if family == "c" else family for family in three]
    embeddings = dict(zip(studies.model_names(len(three)), np.concatenate(families), strict=True))
    studies.make_study(dimscope, embeddings, metadata={"compare_two": two, "compare_three": three})

    of_all = findings(dimscope, "compare")
    of_two = findings(dimscope, "compare", "--by", "compare_two", "--where", "compare_three != c")
    rows = {
        "compare: two groups, balanced": of_two["compare_two_effect"],
        "compare: three groups, balanced": of_all["compare_three_effect"],
        "compare: two groups, against a third": of_all["compare_two_effect"],
    }

    truths = [0.0, 0.0, 0.0]
    if planted:
        truths = [*true_balanced_effects(models), true_effect_against(families[2], models)]
    for (measure, row), truth in zip(rows.items(), truths, strict=True):
        yield significance(measure, row["p"], planted)
        yield coverage(measure, row["low"], row["high"], truth)


EXPERIMENTS = [Experiment("compare", run, sizes=(8, 16, 48))]
