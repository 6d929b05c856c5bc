"""The order of models: the intervals of universality, and all that is set against U.

Without an effect every model is noise, and its features and its fit at a second rank are made of that same
noise. With one, models hold shared dimensions more or less cleanly.
"""

import functools
from collections.abc import Iterator

import harness
import numpy as np
import studies
from calibration import Experiment, Outcome, coverage, findings, significance
from scipy.optimize import linear_sum_assignment

HELD, POPULATION, SINGLES = 4, 1000, 4
RANK = ["--rank", str(studies.WIDTH)]
SHARED = studies.sparse_columns(np.random.default_rng(0), HELD + 1)
# Of the normal scores behind U and the covariate.
PLANTED_CORRELATION = {8: 0.97, 48: 0.5}
# Half of the images save time, but leave too much noise to put 8 models in order.
CKA_IMAGES = {8: studies.IMAGES, 48: studies.IMAGES // 2}


def draw_model(random: np.random.Generator, planted: bool) -> np.ndarray:
    """Columns of length 1, of which the first may be shared."""
    w = studies.sparse_columns(random, studies.WIDTH)
    if planted:
        held = SHARED[:, random.permutation(HELD + 1)[:HELD]]
        w[:, :HELD] = held + 0.3 * 5 ** random.random() * w[:, :HELD]
    return (w / np.linalg.norm(w, axis=0)).astype("f4")


@functools.cache
def population(planted: bool) -> np.ndarray:
    random = np.random.default_rng([planted, 0, 0, 0, 1])
    return np.array([draw_model(random, planted) for _ in range(POPULATION)])


def true_universality(w: np.ndarray, thresholds: np.ndarray, planted: bool) -> np.ndarray:
    """Of each column, among all networks of the population."""
    cos2 = (w.T @ population(planted)) ** 2
    matched = np.array([each[linear_sum_assignment(each, maximize=True)] for each in cos2])
    return np.clip((matched - thresholds) / (1 - thresholds), 0, 1).mean(axis=0)


def check_intervals(
    dimscope: harness.Dimscope, model: dict, w: np.ndarray, planted: bool
) -> Iterator[Outcome]:
    dims = dimscope.table("list", "dims", model["model"], "--sort", "dim", *RANK)
    truths = true_universality(w, np.array([dim["null_threshold"] for dim in dims]), planted)

    yield coverage("list models: U", model["universality_low"], model["universality_high"], truths.mean())
    for dim, truth in zip(dims, truths, strict=True):
        yield coverage("list dims: u", dim["universality_low"], dim["universality_high"], truth)


def draw_covariate(random: np.random.Generator, u: np.ndarray, correlation: float) -> np.ndarray:
    """Joined to U by a normal copula, so that Spearman's rho of the population is known."""
    normal_scores = np.sort(random.normal(size=len(u)))[u.argsort().argsort()]
    return correlation * normal_scores + np.sqrt(1 - correlation**2) * random.normal(size=len(u))


def choose_singles(u: np.ndarray, planted: bool) -> list[str | None]:
    """Groups of one model each: any or, as the effect, some that are next to each other in U."""
    chosen = np.arange(SINGLES)
    if planted:
        windows = np.lib.stride_tricks.sliding_window_view(u.argsort(), SINGLES)
        chosen = windows[u[windows].std(axis=1).argmin()]
    return [f"only{m}" if m in chosen else None for m in range(len(u))]


def make_stores(dimscope: harness.Dimscope, embeddings: studies.Arrays) -> harness.Dimscope:
    """Returns another store, which has only the lower rank."""
    studies.make_study(dimscope, {name: w[:, :HELD] for name, w in embeddings.items()})
    other = dimscope.copy_to(dimscope.folder / "other")

    studies.add_arrays(dimscope, "embedding", embeddings)
    dimscope("compute", *RANK, *studies.QUICK_MATCH)
    studies.add_arrays(dimscope, "features", embeddings)
    return other


def run(dimscope: harness.Dimscope, seed: int, models: int, planted: bool) -> Iterator[Outcome]:
    random = np.random.default_rng([seed, models, planted, 1])
    embeddings = {name: draw_model(random, planted) for name in studies.model_names(models)}
    other = make_stores(dimscope, embeddings)

    listed = dimscope.table("list", "models", "--sort", "model", *RANK)
    yield from check_intervals(dimscope, listed[0], embeddings[listed[0]["model"]], planted)

    u = np.array([row["universality"] for row in listed])
    correlation = PLANTED_CORRELATION[models] if planted else 0
    metadata: studies.Columns = {
        "size": draw_covariate(random, u, correlation),
        "model_class": [f"family{m % 4}" for m in range(models)],
        "compare_singles": choose_singles(u, planted),
    }
    studies.add_metadata(dimscope, embeddings, metadata)

    def analyze(*words: str) -> dict[str, dict]:
        return findings(dimscope, *words, *RANK)

    of_size = analyze("covariates")
    rho = of_size["size_rho"]
    yield coverage("covariates: ρ", rho["low"], rho["high"], 6 / np.pi * np.arcsin(correlation / 2))

    rows = {
        "covariates: ρ": rho,
        "covariates: r": of_size["size_r"],
        "compare: spread": analyze("compare")["compare_singles_sd"],
        "subsample: SD": analyze("subsample", "--draws", "10")["sd"],
        "family: ρ": analyze("family")["rho"],
    }
    for stem, words in {
        f"rank_{HELD}": ["ranks"],
        "other_store": ["stores", "--with", str(other.store)],
        "cka": ["cka", "--images", str(CKA_IMAGES[models]), "--threads", "1"],
    }.items():
        found = analyze(*words)
        rows[f"{words[0]}: ρ"] = found[f"{stem}_rho"]
        rows[f"{words[0]}: r"] = found[f"{stem}_r"]

    for measure, row in rows.items():
        yield significance(measure, row["p"], planted)


EXPERIMENTS = [Experiment("order", run, quick_studies=2)]
