"""Times pysrf on one thread, in a Python that has it, and prints the figures as JSON."""

import argparse
import json
import time
import warnings

import numpy as np
from numpy.typing import NDArray
from pysrf import SRF
from pysrf._bsum import update_w
from threadpoolctl import threadpool_info

RANK = 50
BLOCK = 100


def kernel(features: NDArray[np.float64], sigma: float) -> NDArray[np.float64]:
    """Built in place, since one copy is 4 GB at the paper's size."""
    norms = (features**2).sum(axis=1)
    s = features @ features.T
    for row, norm in zip(s, norms, strict=True):
        row[:] = np.exp(np.minimum(2 * row - (norms + norm), 0) / (2 * sigma**2))
    return s


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("features")
    parser.add_argument("sigmas", type=float, nargs="+")
    parser.add_argument("--sweeps", type=int, help="time this many sweeps in place of a whole fit")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    features = np.load(arguments.features).astype("f8")
    seconds, sweeps = 0.0, 0
    for sigma in arguments.sigmas:
        s = kernel(features, sigma)
        w = np.random.default_rng(0).random((len(s), RANK)) * np.sqrt(s.mean() / RANK)
        start = time.process_time()
        if arguments.sweeps:
            update_w(s, w, max_iter=arguments.sweeps)
            sweeps += arguments.sweeps
        else:
            model = SRF(RANK, max_outer=20, max_inner=BLOCK, tol=1e-4, random_state=0).fit(s)
            sweeps += BLOCK * model.n_iter_
        seconds += time.process_time() - start
    cores = {library["architecture"] for library in threadpool_info() if "architecture" in library}
    print(json.dumps({"seconds": seconds, "sweeps": sweeps, "core": ", ".join(sorted(cores))}))


if __name__ == "__main__":
    main()
