"""Lindsey and Issa's analyses, on Gaussian responses to images in groups."""

from collections.abc import Iterator

import harness
import numpy as np
import studies
from calibration import Experiment, Outcome, Rate, coverage, findings, significance

GROUPS, ROWS, UNITS, STRONG = 10, 120, 12, 4
GROUP_OF = np.arange(ROWS) % GROUPS
SPREAD = np.where(np.arange(UNITS) < STRONG, 3.0, 1.0)
ONE_THREAD = ("--threads", "1")


def group_means(random: np.random.Generator, first: int, size: float) -> np.ndarray:
    """For each row, on STRONG units from `first` on."""
    means = np.zeros((GROUPS, UNITS))
    means[:, first : first + STRONG] = size * random.normal(size=(GROUPS, STRONG))
    return means[GROUP_OF]


def noises(random: np.random.Generator, count: int) -> list[np.ndarray]:
    """Half of the variance is common to the models, as that of one set of images would be."""
    common = random.normal(size=(ROWS, UNITS))
    return [(common + random.normal(size=(ROWS, UNITS))) / np.sqrt(2) for _ in range(count)]


def add_features(dimscope: harness.Dimscope, features: studies.Arrays) -> None:
    studies.add_images(dimscope, ROWS, {"category": GROUP_OF})
    studies.add_arrays(dimscope, "features", features)


def groups(dimscope: harness.Dimscope, seed: int, models: int, planted: bool) -> Iterator[Outcome]:
    """Without an effect the labels mean nothing. With one, the trained half of the models hold them."""
    random = np.random.default_rng(seed)
    names = [f"{net}{twin}" for net in studies.model_names(models // 2) for twin in ("", ".untrained")]
    signal = group_means(random, STRONG, 2 * planted)
    features = {
        name: noise * SPREAD + signal * ("untrained" not in name)
        for name, noise in zip(names, noises(random, models), strict=True)
    }
    add_features(dimscope, features)

    found = findings(dimscope, "factorization", "--shuffles", "24", *ONE_THREAD)
    yield significance("factorization: shuffles", found["factorization_category"]["p"], planted)
    for metric in "factorization", "invariance":
        name, training = f"factorization: training, {metric}", found[f"training_{metric}_category"]
        yield significance(name, training["p"], planted)
        if not planted:
            yield coverage(name, training["low"], training["high"], 0)

    best = findings(dimscope, "decoding", *ONE_THREAD)["accuracy_category"]
    yield significance("decoding: best", best["p"], planted)
    if not planted:
        yield coverage("decoding: best", best["low"], best["high"], 1 / GROUPS)


def lesion(dimscope: harness.Dimscope, seed: int, models: int, planted: bool) -> Iterator[Outcome]:
    """Without an effect the means lie on the leading axes already, or (first model) there are none."""
    random = np.random.default_rng(seed)
    means = group_means(random, STRONG, 2) if planted else group_means(random, 0, 5)
    features = [noise * SPREAD + means for noise in noises(random, models)]
    if not planted:
        features[0] = 3 * random.normal(size=(ROWS, UNITS)) + means
    add_features(dimscope, dict(zip(studies.model_names(models), features, strict=True)))

    lowered = findings(dimscope, "lesion", *ONE_THREAD).get("lowered", {})
    yield significance("lesion: any row", lowered.get("p"), planted)
    first = dimscope.table("analyze", "lesion")[0]
    changed = (
        first["lesioned_accuracy"] is not None and abs(first["accuracy"] - first["lesioned_accuracy"]) >= 0.03
    )
    yield Outcome("lesion: a change of 0.03", Rate.POWER if planted else Rate.ALARM, changed)


def add_scenes(dimscope: harness.Dimscope, scenes: studies.Arrays, columns: studies.Columns) -> None:
    names = studies.image_names(len(next(iter(scenes.values()))))
    table = studies.write_table(dimscope, "scenes.csv", {"filename": names, **columns})
    for name, x in scenes.items():
        np.save(dimscope.folder / f"{name}.npy", x)
    dimscope("import", "scenes", table, *(f"{name}.npy" for name in scenes))


def predictivity(dimscope: harness.Dimscope, seed: int, models: int, planted: bool) -> Iterator[Outcome]:
    """All models predict the sites. With an effect, the better ones also tell the scenes apart better."""
    random = np.random.default_rng(seed)
    names = studies.model_names(models)
    sites = random.normal(size=(ROWS, STRONG))
    fidelity = np.geomspace(0.5, 3, models)
    features = [each * sites + random.normal(size=sites.shape) for each in fidelity]
    studies.add_images(dimscope, ROWS)
    studies.add_arrays(dimscope, "features", dict(zip(names, features, strict=True)))
    np.save(dimscope.folder / "it.npy", sites)
    dimscope("import", "neural", "it.npy", "--rows", "rows.txt")

    means = group_means(random, 0, 1)
    sizes = fidelity if planted else random.permutation(fidelity)
    scenes = [size * means + noise for size, noise in zip(sizes, noises(random, models), strict=True)]
    columns = {"parameter": np.repeat(["pose", "light"], ROWS // 2), "group": GROUP_OF}
    add_scenes(dimscope, dict(zip(names, scenes, strict=True)), columns)

    found = findings(dimscope, "predictivity", "--shuffles", "0", *ONE_THREAD)
    for score in ("encoding", "rsa"):
        best = found.get(f"{score}.it_rho", {})
        yield significance(f"predictivity: {score}", best.get("p"), planted)
        if not planted:
            yield coverage(f"predictivity: {score}", best.get("low"), best.get("high"), 0)


def draw_clusters(random: np.random.Generator, kind_of: np.ndarray, half: int) -> np.ndarray:
    """For each image. The first `half` are kinds that other models may have, and the rest are at random."""
    clusters = half + random.permutation(len(kind_of)) % half
    for cluster, kind in enumerate(random.choice(kind_of.max() + 1, half, replace=False)):
        clusters[kind_of == kind] = cluster
    return clusters


def sensitivity(dimscope: harness.Dimscope, seed: int, models: int, planted: bool) -> Iterator[Outcome]:
    """Dimensions are clusters of images, and pose dims some of them: any, or with an effect the shared."""
    random = np.random.default_rng(seed)
    width, images, kinds = 6, 96, 8
    scene_of = np.arange(8 * width) // 4
    axis = scene_of % width
    features, scenes = {}, {}
    for name in studies.model_names(models):
        clusters = draw_clusters(random, np.arange(images) % kinds, width // 2)
        features[name] = np.eye(width)[clusters] + 0.05 * random.normal(size=(images, width))

        dimmed = np.arange(width) < width // 2 if planted else random.random(width) < 0.5
        strength = 1 - random.random(len(axis)) * np.where(dimmed[axis], 1, 0.1)
        scenes[name] = np.eye(width)[axis] * strength[:, None]

    studies.add_images(dimscope, images)
    studies.add_arrays(dimscope, "features", features)
    dimscope("compute", "--rank", width, "--alpha", "0.5", "--seeds", "1", *studies.QUICK_MATCH)
    add_scenes(dimscope, scenes, {"parameter": ["pose"] * len(scene_of), "group": scene_of})

    found = findings(dimscope, "sensitivity", *ONE_THREAD)
    for name, row in ("sensitivity: ρ", found["rho_pose"]), ("sensitivity: r", found["r_pose"]):
        yield significance(name, row["p"], planted)
        if not planted:
            yield coverage(name, row["low"], row["high"], 0)


def simulation(dimscope: harness.Dimscope, seed: int, models: int, planted: bool) -> Iterator[Outcome]:
    """Noise of 100 leaves nothing to learn."""
    studies.add_images(dimscope, 4)
    found = findings(
        dimscope,
        "simulation",
        "--seed",
        str(seed),
        "--draws",
        "4",
        "--noise",
        "0.5" if planted else "100",
        *ONE_THREAD,
    )
    apart = found["orthogonal"]
    if planted:
        yield Outcome("simulation", Rate.POWER, found["aligned"]["high"] < apart["low"])
    else:
        yield coverage("simulation", apart["low"], apart["high"], 0.5)


EXPERIMENTS = [
    Experiment("groups", groups),
    Experiment("lesion", lesion),
    Experiment("predictivity", predictivity),
    Experiment("sensitivity", sensitivity),
]
if "define HAVE_LIBLINEAR" in (harness.BUILD / "config.h").read_text():
    EXPERIMENTS.append(Experiment("simulation", simulation, sizes=(0,)))
