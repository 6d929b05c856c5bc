"""What the tests and benchmarks of the solver share: a store of one model, and the definitions in NumPy."""

import arrays
import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import pdist, squareform


def store_with(folder, features):
    """A store whose one model, m, has these features."""
    dimscope = arrays.store_of(folder, [f"{row:06}.png" for row in range(len(features))])
    np.save(dimscope.folder / "m.npy", features)
    dimscope("import", "features", "m.npy")
    return dimscope


def fit(dimscope, *options):
    """The model's row in `list models`, and its embedding."""
    dimscope("compute", *options)
    return dimscope.table("list", "models")[0], dimscope.embedding("m").astype("f8")


def bandwidths(dimscope, model="m"):
    return pd.DataFrame(dimscope.table("list", "bandwidths", model)).astype("f8").set_index("alpha")


def kernel(features, alpha):
    distances = pdist(features.astype("f8"))
    return np.exp(-0.5 * (squareform(distances) / (alpha * np.median(distances[distances > 0]))) ** 2)


def explained(s, w):
    return 1 - ((s - w @ w.T) ** 2).mean() / s.var()


def matched_cos2(a, b):
    cos2 = ((a / np.linalg.norm(a, axis=0)).T @ (b / np.linalg.norm(b, axis=0))) ** 2
    return cos2[linear_sum_assignment(cos2, maximize=True)].mean()
