"""The analyses at the paper's size, on the synthetic release with made-up trials and responses."""

import io
import tempfile
import time

import harness
import numpy as np
import pandas as pd
from measuring import USAGE_HEADER, Bench, Usage
from scipy import stats
from sklearn.linear_model import RidgeCV
from sklearn.model_selection import KFold, cross_val_predict

FROM_SCORES = [
    "spread",
    "variance",
    "consistency",
    "labels",
    "bandwidth",
    "subsample",
    "family",
    "covariates",
]
PAIRWISE = ["ridge", "cone", "greedy"]
CONCEPTS, SITES = 1854, 300


def frame(dimscope: harness.Dimscope, *words: str) -> pd.DataFrame:
    return pd.DataFrame(dimscope.table(*words))


def import_triplets(dimscope: harness.Dimscope, count: int) -> None:
    """As many concepts as THINGS has, so that their rows stay in the cache no better than real ones."""
    random = np.random.default_rng(0)
    filenames = frame(dimscope, "list", "images").filename.sample(CONCEPTS, random_state=0)
    (dimscope.folder / "concepts.txt").write_text("\n".join(filenames))
    trials = np.cumsum(random.integers(1, CONCEPTS // 2, size=(count, 3)), axis=1)
    trials = (trials + random.integers(CONCEPTS, size=(count, 1))) % CONCEPTS
    pd.DataFrame(trials).to_csv(dimscope.folder / "trials.txt", sep=" ", header=False, index=False)
    dimscope("import", "triplets", "trials.txt", "--concepts", "concepts.txt")


def import_responses(dimscope: harness.Dimscope, w: np.ndarray) -> np.ndarray:
    """Sites that mix one model's dimensions, from nearly pure noise to a third of signal."""
    random = np.random.default_rng(0)
    signal = stats.zscore(w @ random.normal(size=(w.shape[1], SITES)))
    responses: np.ndarray = signal * np.linspace(0.05, 0.7, SITES) + random.normal(size=signal.shape)
    np.save(dimscope.folder / "brain.npy", responses)
    dimscope("import", "neural", "brain.npy")
    return responses


def encode_with_scikit_learn(w: np.ndarray, responses: np.ndarray) -> tuple[float, list[float]]:
    """CPU seconds, and the scores of all columns, the two halves, and the two halves by variance."""
    start = time.process_time()
    ridge = RidgeCV(np.logspace(-2, 6, 20), alpha_per_target=True)
    folds = KFold(5, shuffle=True, random_state=0)
    parts = [w, *np.hsplit(w, 2), *np.hsplit(w[:, np.argsort(-w.var(0))], 2)]
    predictions = [cross_val_predict(ridge, x, responses, cv=folds) for x in parts]
    seconds = time.process_time() - start
    return seconds, [float(np.mean(stats.zscore(p) * stats.zscore(responses))) for p in predictions]


def report_goals(bench: Bench, usage: dict[str, Usage]) -> None:
    slowest = max([*FROM_SCORES, "compare", "stores"], key=lambda name: usage[name].wall)
    seconds = usage[slowest].wall
    bench.goal("each analysis of scores in under 2 s", f"at most {seconds:.2f} s ({slowest})", seconds < 2)
    p = pd.read_csv(io.StringIO(usage["compare"].out), index_col="column").p_corrected
    found = f"corrected p = {p.compare_planted:.2g} and {p.compare_null:.2g}"
    bench.goal("compare finds compare_planted only", found, p.compare_planted < 0.05 < p.compare_null)
    clusters = usage["clusters"]
    cost = f"{clusters.wall:.1f} s in {clusters.peak / 1e9:.2f} GB"
    bench.goal("clusters in under 60 s and 2 GB", cost, clusters.wall < 60 and clusters.peak < 2e9)
    for name, minutes in [("triplets", 5), ("encoding", 10)]:
        seconds = usage[name].wall
        bench.goal(
            f"{name} with halves in under {minutes} minutes", f"{seconds:.0f} s", seconds < 60 * minutes
        )


def run(bench: Bench) -> None:
    release = bench.release_store()
    dimscope = release.copy_to(tempfile.mkdtemp(dir=bench.scratch))
    models = list(frame(dimscope, "list", "models", "--sort", "model").model)
    trials = 100_000 if bench.quick else 4_600_000
    import_triplets(dimscope, trials)
    responses = import_responses(dimscope, dimscope.embedding(models[-1]))

    commands = [[name] for name in [*FROM_SCORES, "compare", *PAIRWISE, "clusters", "triplets", "encoding"]]
    commands.insert(len(FROM_SCORES), ["stores", "--with", str(release.store)])
    usage = {
        words[0]: bench.measure(dimscope, "analyze", *words, "--again", "--format", "csv")
        for words in commands
    }
    usage["atlas, from the clusters"] = bench.measure(dimscope, "analyze", "atlas")
    usage["card, from the clusters"] = bench.measure(dimscope, "analyze", "card", "--model", models[0])
    title = f"{len(models)} models, {len(responses):,} images, {trials:,} triplets, {SITES} sites"
    bench.table(title, ["analyze", *USAGE_HEADER], [[name, *cost.cells()] for name, cost in usage.items()])

    order = frame(dimscope, "list", "dims", models[0], "--sort", "-universality").dim
    peer, expected = encode_with_scikit_learn(
        dimscope.embedding(models[0]).astype(float)[:, order], responses
    )
    own = usage["encoding"].cpu / len(models)
    scores = pd.read_csv(io.StringIO(usage["encoding"].out)).loc[
        0, ["score", "universal_half", "specific_half"]
    ]
    bench.table(
        f"Encoding from {models[0]}, in different folds",
        ["", "CPU s per model", "score", "universal half", "specific half"],
        [
            [name, f"{seconds:.2f}", *(f"{value:.4f}" for value in values)]
            for name, seconds, values in [("dimscope", own, scores), ("scikit-learn", peer, expected[:3])]
        ],
    )
    report_goals(bench, usage)
    bench.goal("encoding in 10 times less CPU time than RidgeCV", f"{peer / own:.1f} times", peer >= 10 * own)
