"""The analyses of dimensions.

Every trait of a dimension has a part from its concept and one from its network, as its universality has.
That misleads a test which takes dimensions for independent points. An effect is planted by tying the traits
to universality. True values are means over many such populations, worked out without the program.
"""

import functools
from collections.abc import Iterator
from dataclasses import dataclass

import harness
import numpy as np
import studies
from calibration import Experiment, Outcome, coverage, findings, significance
from scipy import optimize, spatial, special, stats

IMAGES, CATEGORIES, WIDTH, CONCEPTS = 96, 24, 8, 10
CATEGORY = np.arange(IMAGES) % CATEGORIES
CLASSES = np.array(["neither", "visual", "both", "semantic"])
ALPHA, PLANTED_SLOPE = 0.5, 2.0
POPULATIONS, FIRST_POPULATION = 60, 10**6


@dataclass(frozen=True)
class Population:
    """Arrays are by model and dimension, with any images last."""

    concept: np.ndarray  # numbers from CONCEPTS up are a model's own
    fidelity: np.ndarray  # the share of its variance that is its concept's
    u: np.ndarray  # in proportion to the square root of its universality
    planted: bool

    def trait(self, random: np.random.Generator) -> np.ndarray:
        of_concept = random.normal(size=self.concept.size + CONCEPTS)[self.concept]
        of_network = random.normal(size=(len(self.concept), 1))
        unrelated = 0.75 * of_concept + 0.5 * of_network + 0.4 * random.normal(size=self.concept.shape)
        return unrelated + self.planted * PLANTED_SLOPE * stats.zscore(self.u, axis=None)


def draw_population(random: np.random.Generator, models: int, planted: bool) -> Population:
    concept = CONCEPTS + np.arange(models * WIDTH).reshape(models, WIDTH)
    appeal = np.linspace(3, 1, CONCEPTS)
    for own in concept:
        count = random.integers(3, WIDTH - 1)
        own[:count] = random.choice(CONCEPTS, count, replace=False, p=appeal / appeal.sum())

    fidelity = random.uniform(0.8, 0.95, (models, 1)) * (concept < CONCEPTS)
    in_concept = np.bincount(concept.ravel(), fidelity.ravel())[concept]
    return Population(concept, fidelity, np.sqrt(fidelity * (in_concept - fidelity) / models), planted)


def loadings(normal: np.ndarray) -> np.ndarray:
    return np.maximum(normal, 0) + 0.01


def draw_latents(random: np.random.Generator, population: Population, number: np.ndarray) -> np.ndarray:
    """Standard normal. One trait is the share that categories explain, another the share of `number`."""
    concept = population.concept
    count = concept.size + CONCEPTS

    def mixed(length: int) -> np.ndarray:
        fidelity = population.fidelity[..., None]
        own = random.normal(size=(*concept.shape, length))
        return np.sqrt(fidelity) * random.normal(size=(count, length))[concept] + np.sqrt(1 - fidelity) * own

    by_category = 0.55 * special.expit(population.trait(random))[..., None]
    by_number = 0.2 * special.expit(population.trait(random) - 1)[..., None]
    sign = random.choice([-1, 1], count)[concept][..., None]
    return (
        np.sqrt(by_category) * mixed(CATEGORIES)[..., CATEGORY]
        + np.sqrt(by_number) * sign * number
        + np.sqrt(1 - by_category - by_number) * mixed(IMAGES)
    )


@dataclass(frozen=True)
class Study:
    population: Population
    number: np.ndarray
    w: np.ndarray
    refit: np.ndarray  # the same from another seed
    rated: np.ndarray  # the trait that raters see


def draw_study(seed: int, models: int, planted: bool) -> Study:
    random = np.random.default_rng([seed, models, planted])
    population = draw_population(random, models, planted)
    number = random.normal(size=IMAGES)
    latents = draw_latents(random, population, number)

    steadiness = (0.6 + 0.39 * special.expit(population.trait(random)))[..., None]
    refit = np.sqrt(steadiness) * latents + np.sqrt(1 - steadiness) * random.normal(size=latents.shape)
    size = 0.5 * np.exp(0.15 * population.trait(random))[..., None]
    return Study(
        population, number, size * loadings(latents), size * loadings(refit), population.trait(random)
    )


def unit(w: np.ndarray) -> np.ndarray:
    return w / np.linalg.norm(w, axis=-1, keepdims=True)


def centred(w: np.ndarray) -> np.ndarray:
    return unit(w - w.mean(-1, keepdims=True))


def in_peers(w: np.ndarray) -> np.ndarray:
    """By model, peer, the model's dimension and the peer's: the inner products."""
    models = len(w)
    flat = w.reshape(-1, IMAGES)
    products = (flat @ flat.T).reshape(models, WIDTH, models, WIDTH).swapaxes(1, 2)
    return products[~np.eye(models, dtype=bool)].reshape(models, models - 1, WIDTH, WIDTH)


def matched(cos2: np.ndarray) -> np.ndarray:
    pairs = cos2.reshape(-1, WIDTH, WIDTH)
    scores = [pair[optimize.linear_sum_assignment(pair, maximize=True)] for pair in pairs]
    return np.reshape(scores, cos2.shape[:-1])


def importance(w: np.ndarray) -> np.ndarray:
    """ΔR² of one model's dimensions, whose features are its own loadings."""
    distances = spatial.distance.pdist(w.T)
    kernel = np.exp(-0.5 * (distances / (ALPHA * np.median(distances))) ** 2)
    first, second = np.triu_indices(IMAGES, 1)
    parts = w[:, first] * w[:, second]
    residual = kernel - parts.sum(0)
    return ((residual + parts) ** 2 - residual**2).mean(1) / kernel.var()


def measure(study: Study) -> dict[str, np.ndarray]:
    """u and the other measures of each dimension, from their definitions."""
    random = np.random.default_rng(0)
    w = unit(study.w)
    shuffled = np.array([random.permutation(own, axis=1) for own in w[:8] for _ in range(3)])
    null = np.percentile(matched(np.einsum("mki,sji->mskj", w, shuffled, optimize=True) ** 2), 95, axis=1)
    null = null[:, None]

    cos2 = in_peers(w) ** 2
    means = centred(w).reshape(*w.shape[:2], -1, CATEGORIES).mean(2)
    ceiling = ((w * unit(study.refit)).sum(-1) ** 2 - null[:, 0]) / (1 - null[:, 0])
    return {
        "u": np.clip((matched(cos2) - null) / (1 - null), 0, 1).mean(1),
        "consistency": (means**2).sum(-1),
        "consistency, numeric label": (centred(w) @ study.number) ** 2,
        "ceiling": ceiling,
        "importance": np.array([importance(own) for own in study.w]),
        "labels": study.rated > 0,
        "greedy": cos2.max(-1).mean(1),
    }


def correlations(x: np.ndarray, y: np.ndarray) -> list[float]:
    return [np.corrcoef(stats.rankdata(x), stats.rankdata(y))[0, 1], np.corrcoef(x, y)[0, 1]]


@functools.cache
def true_correlations(models: int) -> dict[str, np.ndarray]:
    """Spearman's and Pearson's, with the effect planted."""
    count = 1 if harness.SANITIZED else POPULATIONS
    measured = [measure(draw_study(FIRST_POPULATION + i, models, planted=True)) for i in range(count)]
    return {
        name: np.mean([correlations(each["u"].ravel(), each[name].ravel()) for each in measured], axis=0)
        for name in measured[0]
    }


def add_release(dimscope: harness.Dimscope, study: Study, seed: int) -> None:
    """In the authors' layout, which alone can bring other seeds and a bandwidth."""
    names = studies.model_names(len(study.w))
    for name, *seeds in zip(names, study.w, study.refit, strict=True):
        for number, w in enumerate(seeds):
            folder = (
                dimscope.folder
                / f"release/data/embeddings/made/{name}/rank_{WIDTH}/sigma_{ALPHA}/seed_{number}"
            )
            folder.mkdir(parents=True)
            np.savez(folder / "w.npz", w=w.T.copy())

    features = dimscope.folder / "release/data/features/made"
    features.mkdir(parents=True)
    for name, w in zip(names, study.w, strict=True):
        np.save(features / f"{name}.npy", w.T.copy())

    meta = "release/data/meta/made"
    (dimscope.folder / meta).mkdir(parents=True)
    images = {"filename": studies.image_names(IMAGES), "category": CATEGORY.tolist()}
    studies.write_table(dimscope, f"{meta}/image_info.csv", images)
    selection: studies.Columns = {
        "model": names,
        "sigma_mult": [ALPHA] * len(names),
        "best_seed": [0] * len(names),
    }
    studies.write_table(dimscope, f"{meta}/sigma_selection_rank_{WIDTH}.csv", selection)
    dimscope("import", "release", "release", "--dataset", "made")

    shuffled = [f"c{c}" for c in np.random.default_rng(seed).permutation(CATEGORY)]
    studies.add_images(dimscope, IMAGES, {"number": study.number.tolist(), "shuffled": shuffled})


def add_ratings(dimscope: harness.Dimscope, columns: studies.Columns, models: int, raters: int) -> None:
    addresses = [f"{name}:{k}" for name in studies.model_names(models) for k in range(WIDTH)]
    table = studies.write_table(dimscope, "ratings.csv", {"dim_id": addresses * raters, **columns})
    dimscope("import", "ratings", table)


def judge(name: str, found: dict[str, dict], models: int, planted: bool) -> Iterator[Outcome]:
    truths = true_correlations(models).get(name) if planted else np.zeros(2)
    for index, (symbol, row) in enumerate([("ρ", found["rho"]), ("r", found["r"])]):
        yield significance(f"{name}: {symbol}", row["p"], planted)
        if truths is not None:
            yield coverage(f"{name}: {symbol}", row["low"], row["high"], truths[index])


def traits(dimscope: harness.Dimscope, seed: int, models: int, planted: bool) -> Iterator[Outcome]:
    study = draw_study(seed, models, planted)
    add_release(dimscope, study, seed)
    add_ratings(dimscope, {"label": CLASSES[np.digitize(study.rated.ravel(), [-0.7, 0, 0.7])]}, models, 1)
    dimscope("compute", *studies.QUICK_MATCH)

    quick = ["--shuffles", "99"]
    requests = {
        "consistency": ["consistency", *quick],
        "consistency, numeric label": ["consistency", "--by", "number", *quick],
        "importance": ["importance"],
        "ceiling": ["ceiling"],
        "labels": ["labels", "--bins", "3"],
    }
    if not planted:
        requests["consistency, random labels"] = ["consistency", "--by", "shuffled", *quick]

    for name, words in requests.items():
        found = findings(dimscope, *words)
        yield from judge(name, found, models, planted)

        if name == "labels" and not planted:
            for end in "top", "bottom":
                share = found[f"{end}_semantic_or_both"]
                yield coverage(f"labels: share of the {end} bin", share["low"], share["high"], 0.5)


def rate(dimscope: harness.Dimscope, random: np.random.Generator, models: int, planted: bool) -> None:
    """Three raters with tastes of their own. With an effect, each gives the true class half of the time."""
    count = models * WIDTH
    answers = np.array([random.choice(4, count, p=random.dirichlet([3] * 4)) for _ in range(3)])
    is_attentive = planted & (random.random(answers.shape) < 0.5)
    answers = np.where(is_attentive, random.choice(4, count), answers)
    add_ratings(
        dimscope, {"rater": np.repeat(list("abc"), count), "label": CLASSES[answers.ravel()]}, models, 3
    )


def rivals(dimscope: harness.Dimscope, seed: int, models: int, planted: bool) -> Iterator[Outcome]:
    """Without an effect the models are unrelated, and differ in how dense they are."""
    random = np.random.default_rng([seed, models])
    if planted:
        w = draw_study(seed, models, planted).w
    else:
        w = random.gamma(random.uniform(0.2, 3, (models, 1, 1)), size=(models, WIDTH, IMAGES))
    embeddings = {name: own.T.astype("f4") for name, own in zip(studies.model_names(models), w, strict=True)}
    studies.make_study(dimscope, embeddings)

    for words in ["cone"], ["greedy"], ["ridge", "--sources", "3"]:
        found = findings(dimscope, *words, "--threads", "1")
        yield from judge(words[0], found, models, planted)
    yield significance("cone, greedy, ridge: presence", found["presence"]["p"], planted)

    rate(dimscope, random, models, planted)
    yield significance("agreement", findings(dimscope, "agreement")["agreement"]["p"], planted)


EXPERIMENTS = [
    Experiment("dimensions", traits, quick_studies=2),
    Experiment("rivals", rivals, quick_studies=2),
]
