"""The null threshold: how often a match passes it, for dense columns and for those on a dozen images."""

from collections.abc import Iterator

import harness
import numpy as np
import studies
from calibration import Experiment, Outcome, Rate

IMAGES, CARRIERS = 1200, 12
KINDS = ["dense", "dense", "sparse", "sparse"]


def draw_columns(random: np.random.Generator) -> np.ndarray:
    w = random.gamma(0.5, size=(IMAGES, len(KINDS)))
    for k, kind in enumerate(KINDS):
        if kind == "sparse":
            w[random.permutation(IMAGES)[CARRIERS:], k] = 0
    return w / np.linalg.norm(w, axis=0)


def run(dimscope: harness.Dimscope, seed: int, models: int, planted: bool) -> Iterator[Outcome]:
    random = np.random.default_rng([seed, models, planted, 3])
    shared = planted * draw_columns(random)
    embeddings = {name: (shared + draw_columns(random)).astype("f4") for name in studies.model_names(models)}
    studies.add_images(dimscope, IMAGES)
    studies.add_arrays(dimscope, "embedding", embeddings)

    rate = Rate.POWER if planted else Rate.ALARM
    for null in "shuffle", "moments":
        dimscope("compute", "--null", null, "--permutations", "100", "--threads", "1")
        for dim in 0, len(KINDS) - 1:
            for match in dimscope.table("list", "matches", f"m000:{dim}"):
                yield Outcome(f"null threshold: {KINDS[dim]} columns, {null}", rate, match["adjusted"] > 0)


EXPERIMENTS = [Experiment("threshold", run, quick_studies=1)]
