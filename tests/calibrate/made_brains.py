"""`encoding`, `triplets`, `rsa` and `behavior`.

Every model holds noisy copies of the same three traits of the images, so all are lucky or unlucky together,
and the less noisy ones are the more universal. With an effect, brain and behaviour follow those traits.
Without one they follow three others. True values come from NumPy and scikit-learn, on many fresh images.
"""

import functools
from collections.abc import Iterator
from dataclasses import dataclass

import harness
import numpy as np
import studies
from calibration import Experiment, Outcome, coverage, findings, significance
from scipy import stats
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, normalize

IMAGES, TRAITS, SITES, TRIALS = 100, 3, 6, 3000
OBJECTS, TESTED, CHOICES = 4, 60, 20
NOISES = np.linspace(0.2, 1.6, 8)  # of the models, in turn
RIVAL = studies.model_names(4)[3]
ONE_THREAD = ["--threads", "1"]


@dataclass(frozen=True)
class World:
    """Some images, and whatever sees them."""

    random: np.random.Generator
    traits: np.ndarray

    @classmethod
    def of(cls, random: np.random.Generator, images: int) -> "World":
        return cls(random, random.gamma(1, size=(images, TRAITS)))

    @property
    def objects(self) -> np.ndarray:
        return np.arange(len(self.traits)) % OBJECTS

    def embedding(self, noise: float) -> np.ndarray:
        """The universal half comes first. The specific half has the larger loadings."""
        own = self.random.gamma(1, size=(2, *self.traits.shape))
        return np.hstack([(self.traits + noise * own[0]) / np.hypot(1, noise), 1.7 * own[1]])

    def features(self, noise: float) -> np.ndarray:
        """The first trait also says how plainly the object shows."""
        shown = np.eye(OBJECTS)[self.objects] * np.sqrt(self.traits[:, :1])
        clean = np.hstack([self.traits - 1, shown])
        return clean + 0.4 * noise * self.random.normal(size=clean.shape)

    def responses(self) -> np.ndarray:
        """Part of the noise is common to the sites."""
        noise = self.random.normal(size=(len(self.traits), SITES + 1))
        return np.tile(self.traits - 1, SITES // TRAITS) + 0.8 * noise[:, 1:] + 0.4 * noise[:, :1]

    def triplets(self, count: int) -> np.ndarray:
        images = len(self.traits)
        steps = self.random.integers(1, images // 2, size=(count, 3))
        shown = (np.cumsum(steps, axis=1) + self.random.integers(images, size=(count, 1))) % images
        odd = np.argmax(cosines(self.traits, shown) + 0.1 * self.random.gumbel(size=shown.shape), axis=1)
        return np.take_along_axis(shown, (odd[:, None] + [1, 2, 3]) % 3, axis=1)

    def choices(self, images: int) -> np.ndarray:
        """Of the first images: images × CHOICES."""
        is_seen = self.random.random((images, CHOICES)) < 0.7 * np.tanh(self.traits[:images, :1])
        return np.where(
            is_seen, self.objects[:images, None], self.random.integers(OBJECTS, size=is_seen.shape)
        )


def cosines(x: np.ndarray, trials: np.ndarray) -> np.ndarray:
    """For each of a trial's three, that of the other two."""
    a, b, c = normalize(x)[trials.T]
    return np.column_stack([(b * c).sum(1), (a * c).sum(1), (a * b).sum(1)])


def true_accuracy(x: np.ndarray, trials: np.ndarray) -> float:
    return float(np.mean(cosines(x, trials).argmax(1) == 2))


def true_encoding(x: np.ndarray, y: np.ndarray) -> float:
    """Least squares on as many images as a fold trains on."""
    x, y, size = x - x.mean(0), stats.zscore(y), IMAGES * 4 // 5
    covariance, products = x.T @ x / len(x), x.T @ y / len(x)
    scores = []
    for rows in np.arange(len(x)).reshape(-1, size):
        b = np.linalg.lstsq(x[rows] - x[rows].mean(0), y[rows], rcond=None)[0]
        scores.append((b * products).sum(0) / np.sqrt((b * (covariance @ b)).sum(0)))
    return float(np.mean(scores))


def true_rsa(x: np.ndarray, y: np.ndarray) -> float:
    """As among all pairs, one in OBJECTS shows the same object twice."""
    steps = range(1, 4 * OBJECTS + 1)
    dots = [np.concatenate([(z * np.roll(z, step, 0)).sum(1) for step in steps]) for z in (x, y)]
    return float(stats.spearmanr(*dots)[0])


def signature(votes: np.ndarray, objects: np.ndarray) -> np.ndarray:
    """I2, from counts or probabilities of each choice, without the column of the object that was shown."""
    is_own = np.eye(OBJECTS, dtype=bool)[objects]
    errors = (votes + 1e-12) / (votes + votes[is_own][:, None] + 2e-12)
    alarms = np.array([errors[objects == shown].mean(0) for shown in range(OBJECTS)])
    i2 = np.clip(stats.norm.isf(errors) - stats.norm.ppf(alarms.T[objects]), -5, 5)
    return np.asarray(i2[~is_own].reshape(len(votes), -1))


def true_behavior(world: World, x: np.ndarray) -> np.ndarray:
    objects = world.objects[:2000]
    people = signature(np.eye(OBJECTS)[world.choices(len(objects))].sum(1), objects)
    scores = []
    for rows in np.arange(len(objects), len(x)).reshape(-1, IMAGES - TESTED)[:12]:
        classifier = make_pipeline(StandardScaler(), LogisticRegression()).fit(x[rows], world.objects[rows])
        i2 = signature(classifier.predict_proba(x[: len(objects)]), objects)
        scores.append(
            [np.corrcoef(i2.mean(1), people.mean(1))[0, 1], np.corrcoef(i2.flat, people.flat)[0, 1]]
        )
    return np.asarray(np.mean(scores, axis=0))


@functools.cache
def truths(planted: bool) -> dict[str, np.ndarray]:
    """For each of NOISES, or for the first alone."""
    if not planted:
        zeros = np.zeros(len(NOISES))
        names = ["encoding", "encoding halves", "triplets halves", "rsa", "i1", "i2"]
        return dict.fromkeys(names, zeros) | {"triplets": zeros + 1 / 3}

    world = World.of(np.random.default_rng(0), 8000)
    y, trials = world.responses(), world.triplets(20000)
    embeddings = [world.embedding(noise) for noise in NOISES]
    i1, i2 = true_behavior(world, world.features(NOISES[0]))
    values = {
        "encoding": [true_encoding(w, y) for w in embeddings],
        "encoding halves": [true_encoding(w[:, :TRAITS], y) for w in embeddings],
        "triplets": [true_accuracy(embeddings[0], trials)],
        "triplets halves": [true_accuracy(w[:, :TRAITS], trials) - 1 / 3 for w in embeddings],
        "rsa": [true_rsa(world.features(noise), y) for noise in NOISES[:4]],
        "i1": [i1],
        "i2": [i2],
    }
    return {name: np.array(each) for name, each in values.items()}


def make_study(dimscope: harness.Dimscope, seed: int, models: int, planted: bool) -> None:
    random = np.random.default_rng([seed, models, planted])
    world = World.of(random, IMAGES)
    noises = dict(zip(studies.model_names(models), np.resize(NOISES, models), strict=True))
    embeddings = {name: world.embedding(noise).astype("f4") for name, noise in noises.items()}
    studies.make_study(dimscope, embeddings, {"category": [f"o{each}" for each in world.objects]})
    studies.add_arrays(dimscope, "features", {name: world.features(noise) for name, noise in noises.items()})

    seen = world if planted else World.of(random, IMAGES)
    np.save(dimscope.folder / "brain.npy", seen.responses())
    dimscope("import", "neural", "brain.npy", "--rows", "rows.txt")
    np.savetxt(dimscope.folder / "triplets.txt", seen.triplets(TRIALS), "%d")
    dimscope("import", "triplets", "triplets.txt", "--concepts", "rows.txt")

    trials = {
        "filename": np.repeat(studies.image_names(TESTED), CHOICES),
        "choice": [f"o{each}" for each in seen.choices(TESTED).flat],
    }
    dimscope("import", "behavior", studies.write_table(dimscope, "choices.csv", trials))


def tested(name: str, row: dict, planted: bool) -> Outcome:
    return significance(name, row["p"], planted)


def covered(name: str, row: dict, truth: float) -> Outcome:
    return coverage(name, row["low"], row["high"], truth)


def add_strangers(dimscope: harness.Dimscope, seed: int) -> str:
    """Three models of other traits. Returns what chooses them and the first model, which then leads."""
    world = World.of(np.random.default_rng([seed, 3]), IMAGES)
    names = [f"stranger{number}" for number in range(3)]
    studies.add_arrays(dimscope, "embedding", {name: world.embedding(NOISES[0]) for name in names})
    studies.add_arrays(dimscope, "features", {name: world.features(NOISES[0]) for name in names})
    return f"model in (m000, {', '.join(names)})"


def judge_leads(dimscope: harness.Dimscope, planted: bool, *words: str) -> Iterator[Outcome]:
    for analysis in ("encoding", "triplets", "rsa", "behavior"):
        for measure, row in findings(dimscope, analysis, *words, *ONE_THREAD).items():
            if measure.endswith("lead"):
                yield tested(f"{analysis}: {measure.replace('_', ' ')}", row, planted)


def judge_models(dimscope: harness.Dimscope, analysis: str, planted: bool) -> Iterator[Outcome]:
    """A score and a difference of models that were chosen beforehand."""
    words = ["analyze", analysis, *ONE_THREAD, *(["--against", RIVAL] if analysis != "triplets" else [])]
    truth = truths(planted)[analysis]
    yield covered(f"{analysis}: a score", dimscope.table(*words)[0], truth[0])

    if analysis != "triplets":
        row = dimscope.table(*words, "--table", "differences")[0]
        yield tested(f"{analysis}: a difference", row, planted)
        yield covered(f"{analysis}: a difference", row, truth[0] - truth[3])

    found = findings(dimscope, *words[1:])
    column = {"encoding": "score", "triplets": "accuracy", "rsa": "rho"}[analysis]
    yield tested(f"{analysis}: best", found["best"], planted)
    yield tested(f"{analysis}: ρ with U", found[f"{column}_rho"], planted)
    yield tested(f"{analysis}: r with U", found[f"{column}_r"], planted)
    if analysis != "rsa":
        yield from judge_halves(found, analysis, planted)


def judge_halves(found: dict[str, dict], analysis: str, planted: bool) -> Iterator[Outcome]:
    """By variance, the halves are those by universality the other way round."""
    truth = truths(planted)[f"{analysis} halves"].mean()
    for measure, factor in [("halves", 1), ("variance_halves", -1), ("halves_beyond_variance", 2)]:
        yield tested(f"{analysis}: {measure}", found[measure], planted)
        yield covered(f"{analysis}: {measure}", found[measure], factor * truth)

    half = found["universal_half"]
    yield tested(f"{analysis}: one half", half, planted)
    yield covered(f"{analysis}: one half", half, truths(planted=False)[analysis][0] + truth)


def judge_behavior(dimscope: harness.Dimscope, planted: bool) -> Iterator[Outcome]:
    first = dimscope.table("analyze", "behavior", *ONE_THREAD)[0]
    found = findings(dimscope, "behavior")
    for name in ("i1", "i2"):
        truth = truths(planted)[name][0]
        yield coverage(f"behavior: {name}", first[f"{name}_low"], first[f"{name}_high"], truth)
        yield tested(f"behavior: {name} best", found[f"{name}_best"], planted)
        yield tested(f"behavior: {name} ρ with U", found[f"{name}_rho"], planted)
        yield tested(f"behavior: {name} r with U", found[f"{name}_r"], planted)


def brains(dimscope: harness.Dimscope, seed: int, models: int, planted: bool) -> Iterator[Outcome]:
    make_study(dimscope, seed, models, planted)
    for analysis in ("encoding", "triplets", "rsa"):
        yield from judge_models(dimscope, analysis, planted)
    yield from judge_behavior(dimscope, planted)

    chosen = ["--where", add_strangers(dimscope, seed)] if planted else []
    yield from judge_leads(dimscope, planted, *chosen)


def drift(dimscope: harness.Dimscope, seed: int, models: int, planted: bool) -> Iterator[Outcome]:
    """Responses move from run to run, and the models can tell the runs' images apart."""
    random = np.random.default_rng([seed, models, planted])
    world = World.of(random, 120)
    count = (2, 4, 10, 24)[seed % 4]
    run = np.arange(120) * count // 120
    clues = np.hstack([world.traits - 1, random.normal(size=(count, 3))[run]])
    width = (12, 150)[seed // 4 % 2]
    features = {
        name: clues @ random.normal(size=(clues.shape[1], width)) + random.normal(size=(120, width))
        for name in studies.model_names(models)
    }
    studies.add_images(dimscope, 120)
    studies.add_arrays(dimscope, "features", features)

    seen = world if planted else World.of(random, 120)
    np.save(dimscope.folder / "brain.npy", seen.responses() + random.normal(size=(count, SITES))[run])
    trials = studies.write_table(dimscope, "trials.csv", {"image": studies.image_names(120), "run": run})
    dimscope("import", "neural", "brain.npy", "--trials", trials)

    for words in (["encoding", "--from", "features"], ["rsa"]):
        row = dimscope.table("analyze", *words, *ONE_THREAD)[0]
        yield significance(f"{words[0]}: a score, with drift", float(row["low"] <= 0 <= row["high"]), planted)


EXPERIMENTS = [Experiment("brains", brains, quick_studies=2), Experiment("drift", drift, sizes=(1,))]
