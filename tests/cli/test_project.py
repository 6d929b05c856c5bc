"""The extension of a fit to new pictures, and each dimension's shares of variance."""

import harness
import numpy as np
import pandas as pd
from scipy.optimize import nnls
from scipy.spatial.distance import cdist
from test_factorization import SCENES, save, with_scenes
from zoo import analyze, close, frame

OWN = harness.make_features(0)
NEW = OWN[pd.factorize(SCENES.group)[0] * 11] + np.random.default_rng(0).normal(size=(80, 12)) * np.where(
    SCENES.parameter == "pose", 1, 0.2
).reshape(-1, 1)


def loadings(dimscope, x):
    sigma = frame(dimscope, "list", "models").set_index("model").sigma["ant"]
    w = dimscope.embedding("ant").astype(float)
    return np.array([nnls(w, k)[0] for k in np.exp(-cdist(x, OWN, "sqeuclidean") / 2 / sigma**2)])


def test_the_stores_own_images_give_back_the_fit(computed, inputs):
    computed("project", "ant", inputs / "features/ant.npy", "-o", "h.npy")
    h, w = np.load(computed.folder / "h.npy"), computed.embedding("ant")
    assert np.mean([np.corrcoef(a, b)[0, 1] for a, b in zip(h.T, w.T, strict=True)]) >= 0.99


def test_new_pictures(computed):
    x = np.tile(NEW, (4, 1))
    (computed.folder / "file_names.txt").write_text("".join(f"n{row}.png\n" for row in range(len(x))))
    table = frame(computed, "project", "ant", *save(computed, new=x))
    expected = loadings(computed, x)
    close(table.pivot(index="row", columns="dim", values="loading"), expected)
    top = frame(computed, "project", "ant", "new.npy", "--top", 1)
    assert list(top.dim) == list(expected.argmax(1)) and top.filename[7] == "n7.png"


def test_what_cannot_be_projected(computed):
    save(
        computed,
        narrow=NEW[:, :5],
        holed=np.where(NEW > 3, np.nan, NEW),
        new=NEW,
        ready=computed.embedding("ant"),
    )
    for output in ("./new.npy", "new.csv"):
        assert "-o takes a .npy file other" in computed.fails(
            "project", "ant", "new.npy", "-o", output, status=2
        )
    assert "5 columns" in computed.fails("project", "ant", "narrow.npy")
    assert "NaN" in computed.fails("project", "ant", "holed.npy")
    computed("import", "embedding", "ready.npy")
    assert "import features" in computed.fails("project", "ready", "new.npy")
    computed("import", "features", *save(computed, ant=2 * OWN), "--replace")
    assert "stale" in computed.fails("project", "ant", "new.npy")


def test_shares_of_variance_become_columns(computed):
    assert "import scenes" in computed.fails("analyze", "sensitivity")
    with_scenes(computed, ant=NEW, bee=NEW)
    h = pd.DataFrame(loadings(computed, NEW))
    offsets = h - h.groupby([SCENES.parameter, SCENES.group]).transform("mean")
    expected = ((offsets**2).groupby(SCENES.parameter).sum() / (len(h) * h.var(ddof=0))).T
    columns = ["light_share", "pose_share"]
    table = analyze(computed, "sensitivity")
    close(table.query("model == 'ant'")[columns], expected, 1e-5)
    assert list(analyze(computed, "sensitivity", table="correlations").column) == columns
    dims = frame(computed, "list", "dims", "bee", "--sort", "pose_share", "--columns", "dim,pose_share")
    close(dims, table.query("model == 'bee'").sort_values("pose_share")[["dim", "pose_share"]])
    with_scenes(computed, SCENES, "--replace", ant=-NEW)
    assert "pose_share" in computed.fails("list", "dims", "--sort", "pose_share", status=2)
