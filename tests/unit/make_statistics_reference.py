"""Prints statistics_reference.h: small inputs, and what SciPy and scikit-learn make of them.

python3 make_statistics_reference.py > statistics_reference.h
"""

import textwrap

import numpy as np
import scipy
import sklearn
from numpy.typing import ArrayLike
from scipy import optimize, stats
from scipy.cluster import hierarchy
from sklearn.decomposition import PCA
from sklearn.linear_model import RidgeCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

random = np.random.default_rng(0)


def emit(name: str, values: ArrayLike) -> None:
    numbers = ", ".join(f"{value:.12g}" for value in np.ravel(values))
    print(textwrap.fill(f"static const double {name}[] = {{{numbers}}};", 110, subsequent_indent="    "))


def sample(*shape: int) -> np.ndarray:
    return random.normal(size=shape).round(2)


def tests() -> None:
    groups = [sample(n) * scale + shift for n, scale, shift in [(7, 1, 0), (45, 2, 1), (4, 3, 2)]]
    for name, group in zip("ABC", groups, strict=True):
        emit(f"GROUP_{name}", group)
    a, b, _ = groups
    n = len(a) + len(b)
    # Student's t is the difference over the pooled deviation, scaled by the sizes.
    d = stats.ttest_ind(a, b).statistic * np.sqrt(1 / len(a) + 1 / len(b))
    emit("WELCH", [*stats.ttest_ind(a, b, equal_var=False), d * (1 - 3 / (4 * n - 9))])
    emit("PAIRED", stats.ttest_1samp(b, 0))
    emit("MEAN_INTERVAL", stats.t.interval(0.95, len(a) - 1, a.mean(), stats.sem(a)))
    f, p = stats.f_oneway(*groups)
    emit("ANOVA", [f, p, 2 * (f - 1) / (2 * (f - 1) + sum(map(len, groups)))])
    x, y = b.round(), (b + 4 * sample(len(b))).round()
    emit("TIED_X", x)
    emit("TIED_Y", y)
    emit("PEARSON", stats.pearsonr(x, y))
    emit("SPEARMAN", stats.spearmanr(x, y))
    shares = [(0, 10), (3, 11), (5, 5), (700, 1059)]
    emit("WILSON", [[k, n, *stats.binomtest(k, n).proportion_ci(method="wilson")] for k, n in shares])


def linkage() -> None:
    points = sample(40, 3)
    emit("POINTS", points)
    tree = hierarchy.linkage(points, "complete")
    cuts = [0.9, 2.0, 3.5]
    emit("CUTS", cuts)
    emit("CLUSTERS", [hierarchy.fcluster(tree, cut, "distance") for cut in cuts])


def nnls() -> None:
    a, targets = abs(sample(12, 8)), abs(sample(6, 12))
    emit("NNLS_A", a)
    emit("NNLS_B", targets)
    emit("NNLS_X", [optimize.nnls(a, b)[0] for b in targets])


def ridge(name: str, rows: int, predictors: int, scale: ArrayLike) -> None:
    x = sample(rows, predictors)
    signal = x @ sample(predictors, 3) * [1, 0.2, 0]
    x, y = (x * scale).round(2), (signal + sample(rows, 3) + 5).round(2)
    emit(f"{name}_X", x)
    emit(f"{name}_Y", y)
    for form, steps in [("PLAIN", []), ("SCALED", [StandardScaler()])]:
        model = make_pipeline(*steps, RidgeCV(np.logspace(-2, 6, 20), alpha_per_target=True))
        predictions = np.empty_like(y)
        for fold in range(3):
            held = np.arange(rows) % 3 == fold
            predictions[held] = model.fit(x[~held], y[~held]).predict(x[held])
        emit(f"{name}_{form}", predictions)


def components() -> None:
    x = (sample(16 * 20) * 0.7 ** (np.arange(16 * 20) % 20) + 3).round(2)
    emit("PCA_X", x)
    for name, rows in [("WIDE", 16), ("TALL", 20)]:
        emit(f"PCA_{name}", PCA(3).fit_transform(x.reshape(rows, -1)))


versions = f"SciPy {scipy.__version__}, scikit-learn {sklearn.__version__}"
print(f"/* By make_statistics_reference.py, with {versions}. */")
print("// clang-format off")
tests()
linkage()
nnls()
ridge("TALL", 24, 4, [1, 10, 0.5, 0])
ridge("WIDE", 12, 10, 30)
components()
