"""Intervals, runs and subjects in `rsa`, and the findings of `behavior`."""

import numpy as np
import pandas as pd
import zoo
from scipy import stats
from scipy.spatial.distance import pdist
from sentences import check_findings
from zoo import analyze, close

IMAGES = 60
NAMES = [f"f{row}.png" for row in range(IMAGES)]
GROUP = np.arange(IMAGES) // 15


def make_study(dimscope, **features):
    zoo.import_table(
        dimscope, "images", pd.DataFrame({"filename": NAMES, "category": [f"c{g}" for g in GROUP]})
    )
    for name, x in features.items():
        np.save(dimscope.folder / f"{name}.npy", x)
    dimscope("import", "features", *(f"{name}.npy" for name in features))


def test_intervals_match_a_jackknife_that_ranks_anew(dimscope):
    random = np.random.default_rng(0)
    y = random.normal(size=(IMAGES, 8))
    near, far = (y + noise * random.normal(size=y.shape) for noise in (1, 2))
    make_study(dimscope, far=far, near=near, twin=near[:, ::-1])
    np.save(dimscope.folder / "brain.npy", pdist(y, "correlation")[None])
    dimscope("import", "neural", "brain.npy", "--rdm")

    def difference(rows):
        brain, first, second = (pdist(x[rows], "correlation") for x in (y, far, near))
        return stats.spearmanr(brain, first)[0] - stats.spearmanr(brain, second)[0]

    without = [difference(np.arange(IMAGES) != row) for row in range(IMAGES)]
    margin = stats.t.isf(0.025, IMAGES - 1) * np.std(without) * np.sqrt(IMAGES - 1)
    table = analyze(dimscope, "rsa", "--against", "near", table="differences").set_index("model")
    close(table.difference["far"], difference(slice(None)))
    # A plain jackknife counts each pair's own noise twice.
    assert 0.7 * margin < (table.high - table.difference)["far"] < margin
    assert table.p["far"] < 0.01 and table.p["twin"] > 0.99

    assert check_findings(dimscope, "rsa")["lead"]["p"] > 0.99
    assert "not among the models" in dimscope.fails("analyze", "rsa", "--against", "nobody")


def test_the_interval_of_a_high_rho_allows_for_ranks_that_shift(dimscope):
    random = np.random.default_rng(0)
    y = random.gamma(1, size=(IMAGES, 2)) - 1
    x = y + 0.3 * random.normal(size=y.shape)
    make_study(dimscope, m=x)
    np.save(dimscope.folder / "brain.npy", y)
    dimscope("import", "neural", "brain.npy")

    def rho(rows):
        return stats.spearmanr(*((z[rows] @ z[rows].T)[np.triu_indices(IMAGES - 1, 1)] for z in (x, y)))[0]

    without = np.arctanh([rho(np.arange(IMAGES) != row) for row in range(IMAGES)])
    margin = stats.t.isf(0.025, IMAGES - 1) * np.std(without) * np.sqrt(IMAGES - 1)
    [row] = dimscope.table("analyze", "rsa")
    assert 0.9 * margin < np.arctanh(row["high"]) - np.arctanh(row["rho"]) < margin


def test_drift_between_runs_resembles_no_model(dimscope):
    random = np.random.default_rng(0)
    x, y = (2 * random.normal(size=(4, 20))[GROUP] + random.normal(size=(IMAGES, 20)) for _ in range(2))
    make_study(dimscope, m=x)
    np.save(dimscope.folder / "brain.npy", y)
    pd.DataFrame({"image": NAMES, "run": GROUP}).to_csv(dimscope.folder / "trials.csv", index=False)
    dimscope("import", "neural", "brain.npy", "--trials", "trials.csv")

    assert analyze(dimscope, "rsa", "--as-published").rho[0] > 0.3
    [row] = dimscope.table("analyze", "rsa")
    assert row["low"] < 0 < row["high"] < 0.2


def test_sixteen_people_give_a_noise_ceiling(dimscope, shared):
    it92 = shared / "it92"
    zoo.import_table(dimscope, "images", pd.DataFrame({"filename": (it92 / "rows.txt").read_text().split()}))
    dimscope("import", "features", it92 / "features/resnet18.npy")
    dimscope("import", "neural", it92 / "people_rdms.mat", "--rdm")

    table = analyze(dimscope, "rsa")
    assert table.recording.nunique() == 16
    assert (table.ceiling_low < table.ceiling_high).all()
    found = check_findings(dimscope, "rsa")
    close([found["best"]["value"], found["ceiling_low"]["value"]], table[["rho", "ceiling_low"]].mean())


def test_random_choices_agree_with_no_model(dimscope):
    random = np.random.default_rng(0)
    make_study(dimscope, **{name: np.eye(4)[GROUP] + random.normal(size=(IMAGES, 4)) for name in ("a", "b")})
    choices = [f"c{g}" for g in random.integers(4, size=10 * IMAGES)]
    zoo.import_table(dimscope, "behavior", pd.DataFrame({"filename": NAMES * 10, "choice": choices}))

    found = check_findings(dimscope, "behavior")
    assert found["i1_best"]["low"] < 0 < found["i1_best"]["high"]
    assert "No model clearly predicts the subjects' I2" in dimscope("analyze", "behavior").stderr
