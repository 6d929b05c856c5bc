"""`import release` and `export release`, on small releases in the authors' layout."""

import shutil
import zipfile

import harness
import numpy as np
import pandas as pd
import pytest
from matching import (
    QUICK,
    ROWS,
    add,
    adjusted,
    all_but,
    assert_scored_against,
    column,
    make_embedding,
    make_embeddings,
    matched,
    scores,
    shuffled_threshold,
)
from scipy.spatial.distance import pdist, squareform

EMBEDDINGS = make_embeddings(3)
META = "meta/things22k"
SELECTION = f"{META}/sigma_selection_rank_50.csv"


class Release:
    """A working tree, which starts with what the published archive has."""

    def __init__(self, folder):
        self.folder = folder
        self.images = pd.DataFrame({"row": range(ROWS), "filename": [f"i{i:05}.png" for i in range(ROWS)]})
        self.images["category"] = [f"c{i % 7}" for i in range(ROWS)]
        self.images["path"] = "images/things/" + self.images.category + "/" + self.images.filename
        self.table(f"{META}/image_info_22k.csv", self.images)
        self.selection = pd.DataFrame(
            {"model": list(EMBEDDINGS), "sigma_mult": [0.4, 0.5, 1.0], "best_seed": [2, 0, 4], "n_seeds": 5}
        ).assign(stability=[0.9, 0.8, 0.7], evar=[0.6, 0.5, 0.4], harmonic=[0.72, 0.615, 0.509])
        # The authors' table has such a column, whose bars must not pass for the separator.
        self.selection["sigma_grid"] = "0.1|0.2|0.3|0.4|0.5|0.6|0.8|1.0"
        self.table(SELECTION, self.selection)
        for row in self.selection.itertuples():
            self.embedding(row.model, EMBEDDINGS[row.model], row.sigma_mult, row.best_seed)

    def path(self, name):
        path = self.folder / "data" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def table(self, name, columns):
        pd.DataFrame(columns).to_csv(self.path(name), index=False)

    def embedding(self, model, w, sigma, seed, rank=50, dataset="things22k"):
        path = self.path(f"embeddings/{dataset}/{model}/rank_{rank}/sigma_{sigma}/seed_{seed}/w.npz")
        np.savez_compressed(path, w=w.astype("f8"))
        return path

    def rate(self, universality=(0.1, 0.2)):
        ratings = {"dim_id": ["m00__d1", "m02__d4"], "model": ["m00", "m02"], "universality": universality}
        ratings |= {"n_raters": 8, "majority_label": ["visual", "both"], "majority_frac": [0.375, 0.625]}
        votes = {"n_semantic": [3, 0], "n_visual": [3, 3], "n_both": [0, 5], "n_neither": [2, 0]}
        self.table("ratings/dimension_ratings.csv", ratings | votes)

    def zip(self):
        return shutil.make_archive(self.folder, "zip", self.folder)


@pytest.fixture
def release(tmp_path):
    return Release(tmp_path / "release")


def labels(dimscope, *options):
    rows = dimscope.table("list", "dims", *options)
    return {(row["model"], row["dim"]): row["label"] for row in rows if row["label"]}


def assert_has_the_embeddings(dimscope, rows=slice(None)):
    for model, w in EMBEDDINGS.items():
        np.testing.assert_array_equal(dimscope.embedding(model), w[rows])


@pytest.mark.parametrize("packed", [True, False])
def test_all_of_a_release_arrives(dimscope, release, packed):
    release.rate()
    release.table(
        f"{META}/model_metadata.csv", {"feature_uid": ["m01", "absent"], "train_data": ["coco,voc", ""]}
    )
    log = dimscope("import", "release", release.zip() if packed else release.folder).stderr
    assert all(lacking in log for lacking in ["no pictures", "no features", "no other seeds"])
    assert_has_the_embeddings(dimscope)
    models = pd.DataFrame(dimscope.table("list", "models")).sort_values("model")
    for ours, theirs in ("alpha", "sigma_mult"), ("stability", "stability"), ("explained_variance", "evar"):
        assert list(models[ours]) == list(release.selection[theirs])
    assert list(models.train_data.fillna("")) == ["", "coco,voc", ""]
    assert [row["selected"] for row in dimscope.table("list", "bandwidths", "m00")] == [1]
    assert [row["category"] for row in dimscope.table("list", "images")] == list(release.images.category)
    assert labels(dimscope) == {("m00", 1): "visual", ("m02", 4): "both"}
    dimscope("compute", *QUICK)
    assert_scored_against(dimscope, EMBEDDINGS, "m00", all_but(EMBEDDINGS, "m00"))
    dimscope("check")


def test_only_the_list_of_images_is_required(dimscope, release):
    release.path(SELECTION).unlink()
    packed = next(release.folder.rglob("m01/**/w.npz"))
    np.save(packed.with_suffix(".npy"), np.load(packed)["w"])
    packed.unlink()
    dimscope("import", "release", release.folder / "data")
    assert_has_the_embeddings(dimscope)
    assert sorted(row["alpha"] for row in dimscope.table("list", "models")) == [0.4, 0.5, 1.0]


def test_the_match_reports_on_the_published_universality(dimscope, release):
    release.rate(universality=(0.1, 0.9))
    dimscope("import", "release", release.folder)
    log = dimscope("compute", *QUICK).stderr
    gaps = np.abs(
        [column(dimscope, "m00", "universality")[1] - 0.1, column(dimscope, "m02", "universality")[4] - 0.9]
    )
    assert f"2 dimensions: mean absolute difference {gaps.mean():.4f}, largest {gaps.max():.4f}" in log


def test_your_own_model_starts_outside(dimscope, release):
    dimscope("import", "release", release.folder)
    dimscope("compute", *QUICK)
    before = scores(dimscope)
    mine = {"mine": make_embedding(9)}
    add(dimscope, mine, "--rank", "50")
    dimscope("compute")
    assert [row for row in scores(dimscope) if row[0] != "mine"] == before
    assert_scored_against(dimscope, EMBEDDINGS | mine, "mine", all_but(EMBEDDINGS))


def test_what_will_move_the_scores_is_pointed_out(dimscope, release):
    release.embedding("m01", EMBEDDINGS["m01"] * [1, 1, 0, 1, 0, 1], 0.5, 0)
    add(dimscope, {"mine": make_embedding(9)}, "--rank", "50")
    log = dimscope("import", "release", release.folder).stderr
    assert "2 dead (all-zero) dimensions, such as m01:2" in log
    assert "reference remove mine" in log


def test_a_working_tree_gives_features_and_the_ceiling_of_its_seeds(dimscope, release):
    random = np.random.default_rng(3)
    kept = EMBEDDINGS["m00"]
    seeds = [kept] + [
        (kept + noise * random.gamma(1, size=kept.shape))[:, random.permutation(6)] for noise in (1, 2)
    ]
    release.embedding("m00", seeds[1], 0.4, 0)
    release.embedding("m00", seeds[2], 0.4, 3)
    release.embedding("m00", make_embedding(20), 0.3, 2)
    for model in "m00", "m01":
        np.save(
            release.path(f"features/things22k/{model}.npy"),
            harness.make_features(len(model), rows=ROWS) + int(model[-1]) * random.normal(size=(ROWS, 12)),
        )
    dimscope("import", "release", release.folder)
    dimscope("compute")
    assert_has_the_embeddings(dimscope)

    expected = []
    for seed in seeds:
        others = [other for other in seeds if other is not seed]
        threshold = np.mean([shuffled_threshold(seed, other, 400) for other in others], axis=0)
        own = np.mean([adjusted(matched(seed, other)[0], threshold) for other in others], axis=0)
        expected.append(own[matched(kept, seed)[1]])
    np.testing.assert_allclose(column(dimscope, "m00", "ceiling"), np.mean(expected, axis=0), atol=0.01)
    assert np.isnan(column(dimscope, "m01", "ceiling")).all()
    dimscope("compute", "m01", "--stage", "kernel", *harness.QUICK_FIT)
    assert "features" in dimscope.fails("compute", "m02", "--stage", "symnmf")


def delta_r2_by_definition(features, w, alpha):
    """Also σ, and the variance that all of W explains."""
    distances = pdist(features.astype("f8"))
    sigma = alpha * np.median(distances)
    kernel = np.exp(-(squareform(distances) ** 2) / (2 * sigma**2))
    pairs, residual = np.triu_indices(len(w), 1), kernel - w @ w.T
    growth = [((residual + np.outer(c, c))[pairs] ** 2 - residual[pairs] ** 2).mean() for c in w.T]
    return np.array(growth) / kernel[pairs].var(), sigma, 1 - (residual**2).mean() / kernel.var()


def test_features_give_a_published_embedding_its_delta_r2(dimscope, release):
    features = harness.make_features(1, rows=ROWS)
    w = 0.6 * np.eye(6)[np.arange(ROWS) * 6 // ROWS] + 0.01 * EMBEDDINGS["m00"]
    expected, sigma, explained = delta_r2_by_definition(features, w, 0.4)
    release.embedding("m00", w, 0.4, 2)
    release.table(SELECTION, release.selection.assign(evar=explained))
    dimscope("import", "release", release.folder)
    dimscope("compute", *QUICK)
    before = scores(dimscope)

    np.save(dimscope.folder / "m00.npy", np.random.default_rng(0).permutation(features))
    dimscope("import", "features", "m00.npy")
    assert "order of their rows" in dimscope("compute").stderr
    np.save(dimscope.folder / "m00.npy", features)
    dimscope("import", "features", "m00.npy", "--replace")
    assert "warning" not in dimscope("compute").stderr
    np.testing.assert_allclose(column(dimscope, "m00", "delta_r2"), expected, atol=1e-5)
    assert dimscope.table("list", "models", "--where", "model = m00")[0]["sigma"] == pytest.approx(sigma)
    assert scores(dimscope) == before
    assert "up to date" in dimscope("compute").stderr


def test_a_working_tree_of_the_reference_fits_gets_their_delta_r2(dimscope, release, shared):
    objects = shared / "objects"
    rows = (objects / "rows.txt").read_text().split()
    release.table("meta/objects/image_info.csv", {"filename": rows})
    models = pd.read_csv(objects / "expected/models.csv").assign(best_seed=0)
    release.table("meta/objects/bandwidth_selection_rank_20.csv", models)
    for row in models.itertuples():
        w = np.load(objects / f"expected/embeddings/{row.model}.npy")
        release.embedding(row.model, w, row.alpha, 0, rank=20, dataset="objects")
    release.path("features/objects").symlink_to(objects / "features")
    dimscope("import", "release", release.folder, "--dataset", "objects")
    assert "warning" not in dimscope("compute", *QUICK).stderr
    for model, dims in pd.read_csv(objects / "expected/dims.csv").groupby("model"):
        np.testing.assert_allclose(column(dimscope, model, "delta_r2"), dims.delta_r2, atol=1e-5, rtol=0)


def test_ratings_stay_with_their_dataset_and_rank(tmp_path, release):
    release.rate()
    release.table(f"{META}/model_metadata.csv", {"feature_uid": ["m00"], "model_class": ["Hybrid"]})
    release.table("meta/objectnet/image_info.csv", release.images)
    release.embedding("m00", make_embedding(30), 0.4, 0, dataset="objectnet")
    release.embedding("m00", make_embedding(31), 0.4, 0, rank=6)
    things, objectnet = harness.Dimscope(tmp_path / "things"), harness.Dimscope(tmp_path / "objectnet")
    assert "objectnet, things22k" in things.fails("import", "release", release.folder)
    assert "6, 50" in things.fails(
        "import", "release", release.folder, "--dataset", "things22k", "--rank", "7"
    )
    for rank in [], ["--rank", "6"]:
        things("import", "release", release.folder, "--dataset", "things22k", *rank)
    assert len(labels(things)) == 2
    assert labels(things, "--rank", "6") == {}
    objectnet("import", "release", release.folder, "--dataset", "objectnet")
    assert labels(objectnet) == {}
    assert objectnet.table("list", "models")[0]["model_class"] == "Hybrid"


@pytest.mark.parametrize("has_images", [True, False])
def test_rows_follow_their_numbers_and_names(dimscope, release, has_images):
    """The list was sorted in a spreadsheet, and the store may have some of its images in a third order."""
    release.table(f"{META}/image_info_22k.csv", release.images.sort_values("category"))
    if has_images:
        release.images[["filename", "category"]][::-2].to_csv(dimscope.folder / "mine.csv", index=False)
        dimscope("import", "images", "mine.csv")
    dimscope("import", "release", release.folder)
    assert_has_the_embeddings(
        dimscope, [int(row["filename"][1:6]) for row in dimscope.table("list", "images")]
    )


def test_importing_again_changes_nothing_and_other_embeddings_need_replace(dimscope, release):
    release.rate()
    dimscope("import", "release", release.folder)
    dimscope("compute", *QUICK)
    before = dimscope.table("list", "models"), dimscope.table("list", "labels")
    assert "had 3 of these" in dimscope("import", "release", release.zip()).stderr
    release.embedding("m02", make_embedding(40), 1.0, 4)
    assert "--replace" in dimscope.fails("import", "release", release.folder)
    assert dimscope.table("list", "models") == before[0]
    assert len(dimscope.table("list", "labels")) == len(before[1])
    dimscope("import", "release", release.folder, "--replace")
    np.testing.assert_array_equal(dimscope.embedding("m02"), make_embedding(40))


def cut_short(release):
    path = release.embedding("m02", EMBEDDINGS["m02"], 1.0, 4)
    path.write_bytes(path.read_bytes()[:2000])


FAULTS = {
    "m02/rank_50": cut_short,
    "239 rows": lambda r: r.embedding("m02", EMBEDDINGS["m02"][1:], 1.0, 4),
    "negative": lambda r: r.embedding("m02", -EMBEDDINGS["m02"], 1.0, 4),
    "5 columns": lambda r: r.embedding("m02", EMBEDDINGS["m02"][:, 1:], 1.0, 0),
    "image_info": lambda r: r.path(f"{META}/image_info_22k.csv").unlink(),
    "row 0": lambda r: r.table(f"{META}/image_info_22k.csv", r.images.assign(row=0)),
    "sigma_0.4/seed_1": lambda r: r.table(SELECTION, r.selection.assign(best_seed=1)),
    "second row": lambda r: r.table(SELECTION, pd.concat([r.selection] * 2)),
    "2 embeddings": lambda r: [r.embedding("m09", make_embedding(9), sigma, 0) for sigma in (0.4, 0.5)],
    "both be named": lambda r: [r.embedding(name, make_embedding(9), 0.4, 0) for name in ("a b", "a_b")],
    "no release": lambda r: shutil.rmtree(r.path("embeddings")),
}


@pytest.mark.parametrize("cause", FAULTS)
def test_a_faulty_release_is_named_and_leaves_no_store(dimscope, release, cause):
    FAULTS[cause](release)
    assert cause in dimscope.fails("import", "release", release.zip())
    assert not dimscope.store.exists()


def test_a_dry_run_leaves_no_store(dimscope, release):
    assert "3 models" in dimscope("import", "release", release.folder, "--dry-run").stderr
    assert not dimscope.store.exists()


@pytest.mark.parametrize("target", ["out.zip", "out/"])
def test_an_exported_study_gives_the_same_scores(tmp_path, computed, target):
    add(computed, {"guest": make_embedding(1, rows=harness.IMAGE_COUNT)}, "--outside", "--rank", "4")
    (tmp_path / "about.csv").write_text('model,network,note\nant,insect,"a,""b"\nbee,insect,=1+1\n')
    computed("import", "metadata", "about.csv")
    computed("label", "bee:2", "semantic")
    computed("compute", "--stage", "match", "--seed", "7", "--null", "moments")
    computed("export", "release", "-o", target)
    assert [path.name for path in tmp_path.glob("out*")] == [target.rstrip("/")]

    copy = harness.Dimscope(tmp_path / "copy")
    advice = copy("import", "release", tmp_path / target).stderr
    copy(*advice.split("`dimscope ")[-1].split("`")[0].split())
    assert scores(copy) == scores(computed)
    assert labels(copy) == {("bee", 2): "semantic"}
    for name in "alpha", "stability", "network", "note":
        found, expected = ([row[name] for row in each.table("list", "models")] for each in (copy, computed))
        assert found == pytest.approx(expected)


def test_an_export_keeps_the_published_votes_and_their_verdict_on_a_tie(dimscope, release):
    release.rate()
    dimscope("import", "release", release.folder)
    dimscope("export", "release", "-o", "out")
    theirs = pd.read_csv(release.path("ratings/dimension_ratings.csv"))
    ours = pd.read_csv(dimscope.folder / "out/data/ratings/dimension_ratings.csv")
    kept = theirs.columns.drop(["universality", "majority_frac"])
    pd.testing.assert_frame_equal(ours[kept], theirs[kept])


def test_numpy_and_pandas_read_an_export_as_the_authors_would(computed):
    computed("export", "release", "-o", "out.zip", "--dataset", "toys")
    with zipfile.ZipFile(computed.folder / "out.zip") as archive:
        images = pd.read_csv(archive.open("data/meta/toys/image_info.csv"))
        assert list(images.columns) == ["row", "filename", "category", "path"]
        selection = pd.read_csv(archive.open("data/meta/toys/bandwidth_selection_rank_4.csv"))
        assert list(selection.model) == harness.MODELS
        for row in selection.itertuples():
            path = (
                f"data/embeddings/toys/{row.model}/rank_4/sigma_{row.sigma_mult}/seed_{row.best_seed}/w.npz"
            )
            np.testing.assert_array_equal(np.load(archive.open(path))["w"], computed.embedding(row.model))


def test_an_export_refuses_what_it_cannot_write_whole(computed):
    (computed.folder / "taken").mkdir()
    assert "already" in computed.fails("export", "release", "-o", "taken")
    assert "nowhere" in computed.fails("export", "release", "-o", "nowhere/out.zip")
    assert "compute" in computed.fails("export", "release", "-o", "out", "--rank", "9")
    computed.fails("export", "release", "-o", "out", "--dataset", "../up", status=2)
    assert not list(computed.folder.glob("out*"))


def test_a_stale_fit_is_exported_with_a_warning(computed):
    np.save(computed.folder / "bee.npy", harness.make_features(9))
    computed("import", "features", "bee.npy", "--replace")
    assert "the fit of bee is stale" in computed("export", "release", "-o", "out.zip").stderr
