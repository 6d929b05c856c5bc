"""The intervals of `bandwidth`. Fits are dear, so each study draws its models from one fitted population."""

import functools
import tempfile
import threading
from collections.abc import Iterator

import harness
import numpy as np
import studies
from calibration import Experiment, Outcome, coverage

IMAGES, CLUSTERS = 30, 3
# A study takes one in so many of the population.
SPARSENESS = 8
FIT = ["--rank", str(CLUSTERS), "--alpha", "0.5", "--seeds", "3", "--permutations", "20", "--threads", "1"]
FITTING = threading.Lock()


class Population:
    """Models of noise or, with the effect, of clusters that are more or less distinct."""

    def __init__(self, count: int, planted: bool) -> None:
        random = np.random.default_rng([count, planted])
        self.names = studies.model_names(count)
        features = {}
        for name in self.names:
            centres = planted * random.uniform(0.5, 1) * random.normal(size=(CLUSTERS, 6))
            features[name] = centres[np.arange(IMAGES) % CLUSTERS] + random.normal(size=(IMAGES, 6))

        self.folder = tempfile.TemporaryDirectory()
        self.dimscope = harness.Dimscope(self.folder.name)
        studies.add_images(self.dimscope, IMAGES)
        studies.add_arrays(self.dimscope, "features", features)
        self.dimscope("compute", *FIT)
        (self.means,) = self.dimscope.table("analyze", "bandwidth")


population_of = functools.cache(Population)


def run(_: harness.Dimscope, seed: int, models: int, planted: bool) -> Iterator[Outcome]:
    with FITTING:
        population = population_of(SPARSENESS * models, planted)

    drawn = np.random.default_rng(seed).choice(population.names, models, replace=False)
    where = f"model in ({', '.join(drawn)})"
    for row in population.dimscope.table("analyze", "bandwidth", "--where", where, "--table", "intervals"):
        measure = row["measure"]
        yield coverage(f"bandwidth: {measure}", row["low"], row["high"], population.means[measure])


EXPERIMENTS = [Experiment("bandwidth", run)]
