"""Who counts in whose score: twins, and models whose rows look out of order."""

import harness
import numpy as np
import pytest
from matching import QUICK, add, assert_scored_against, by_model, make_embeddings
from scipy.spatial.distance import pdist
from scipy.stats import ortho_group

FIT = ["--rank", "4", "--alpha", "0.5", "--seeds", "2", *QUICK]


def add_features(dimscope, features, *options, classes=6):
    rows = len(next(iter(features.values())))
    names = [f"i{i:05}.png" for i in range(rows)]
    if not dimscope.store.exists():
        lines = [f"{name},c{i * classes // rows:02}\n" for i, name in enumerate(names)]
        (dimscope.folder / "images.csv").write_text("filename,category\n" + "".join(lines))
        (dimscope.folder / "rows.txt").write_text("\n".join(names) + "\n")
        dimscope("import", "images", "images.csv")
    for name, x in features.items():
        np.save(dimscope.folder / f"{name}.npy", x)
    dimscope("import", "features", *(f"{name}.npy" for name in features), *options)


def twins(dimscope):
    return {model: names for model, names in by_model(dimscope, "twins").items() if names}


def test_copies_of_noise_do_not_make_it_universal(dimscope):
    random = np.random.default_rng(0)
    noise = {name: random.normal(size=(100, 24)) for name in ("m0", "m1", "m2")}
    add_features(dimscope, noise)
    dimscope("compute", *FIT)
    before = by_model(dimscope, "universality")

    x = noise["m0"]
    turned = 7 * x @ ortho_group.rvs(24, random_state=1) + 3
    add_features(dimscope, {"copy": x, "noisy": x + 0.1 * random.normal(size=x.shape), "turned": turned})
    assert "turned is a twin of m0" in dimscope("compute", *FIT).stderr
    assert by_model(dimscope, "universality")["m0"] == before["m0"]
    assert twins(dimscope)["m0"] == "copy, noisy, turned" and len(twins(dimscope)) == 4
    assert set(by_model(dimscope, "state").values()) == {"ready"}
    assert "copy, noisy, turned" in dimscope("info", "m0").stdout

    dimscope("remove", "m0")
    dimscope("compute")
    assert twins(dimscope)["copy"] == "noisy, turned"


def test_twins_share_one_vote_unless_the_network_column_parts_them(dimscope):
    embeddings = make_embeddings(3)
    jitter = np.random.default_rng(0).uniform(0.95, 1.05, embeddings["m00"].shape)
    embeddings["copy"] = (2 * embeddings["m00"] * jitter)[:, ::-1].astype("f4")
    add(dimscope, embeddings)
    dimscope("compute", *QUICK)
    assert twins(dimscope) == {"copy": "m00", "m00": "copy"}
    assert_scored_against(dimscope, embeddings, "m00", {"m01": 1, "m02": 1})
    assert_scored_against(dimscope, embeddings, "m01", {"m00": 1, "copy": 1, "m02": 2})

    (dimscope.folder / "networks.csv").write_text("model,network\nm00,one\ncopy,another\n")
    dimscope("import", "metadata", "networks.csv")
    dimscope("compute")
    assert twins(dimscope) == {}
    assert_scored_against(dimscope, embeddings, "m00", {"copy": 1, "m01": 1, "m02": 1})


@pytest.mark.parametrize("order", ["abc", "bac"])
def test_twins_do_not_chain(dimscope, order):
    x, y = np.random.default_rng(0).normal(size=(2, 64, 200))
    features = {name: np.cos(0.11 * i) * x + np.sin(0.11 * i) * y for i, name in enumerate("abc")}
    alike = np.corrcoef([pdist(each) for each in features.values()])
    assert min(alike[0, 1], alike[1, 2]) > 0.98 > alike[0, 2]
    for name in order:
        add_features(dimscope, {name: features[name]})
    dimscope("compute", *FIT)
    assert twins(dimscope) == {"a": "b", "b": "a"}


def test_networks_that_agree_on_a_few_classes_are_no_twins(dimscope):
    features = {f"net{seed}": harness.make_features(seed, columns=2000) for seed in range(2)}
    assert np.corrcoef([pdist(x) for x in features.values()])[0, 1] > 0.99
    add_features(dimscope, features)
    dimscope("compute", *FIT)
    assert twins(dimscope) == {}


def test_of_real_networks_only_the_copies_are_twins(dimscope, shared):
    features = {file.stem: np.load(file)[::6] for file in (shared / "objects" / "features").glob("*.npy")}
    pixels = features["pixels"]
    features["noisy"] = pixels + 0.3 * pixels.std() * np.random.default_rng(0).normal(size=pixels.shape)
    add_features(dimscope, features, classes=99)
    dimscope("compute", *FIT)
    assert twins(dimscope) == {"noisy": "pixels", "pixels": "noisy"}


@pytest.mark.parametrize("classes", [6, 1])
def test_unnamed_rows_in_the_wrong_order_do_not_vote(dimscope, classes):
    add_features(dimscope, {f"m{seed}": harness.make_features(seed) for seed in range(3)}, classes=classes)
    dimscope("compute", *FIT)
    before = by_model(dimscope, "universality")
    assert set(by_model(dimscope, "reference").values()) == {1}

    wrong = np.random.default_rng(0).permutation(harness.make_features(3))
    add_features(dimscope, {"wrong": wrong})
    assert "dimscope reference add wrong" in dimscope("compute", *FIT).stderr
    after = by_model(dimscope, "universality")
    assert after.pop("wrong") < 0.05 and after == before
    assert by_model(dimscope, "reference")["wrong"] == 0
    assert "by position" in by_model(dimscope, "doubt")["wrong"]
    assert "assumed" in dimscope("info", "wrong").stdout

    assert "4 of 4" in dimscope("reference", "add", "wrong").stderr
    assert by_model(dimscope, "state")["m0"] == "stale"
    dimscope("compute")
    assert by_model(dimscope, "reference")["wrong"] == 1
    assert by_model(dimscope, "universality")["m0"] < 0.8 * before["m0"]


def test_files_in_one_wrong_order_do_not_clear_each_other_and_named_rows_always_vote(dimscope):
    order = np.random.default_rng(0).permutation(harness.IMAGE_COUNT)
    add_features(dimscope, {f"wrong{seed}": harness.make_features(seed)[order] for seed in (3, 4)})
    add_features(dimscope, {f"m{seed}": harness.make_features(seed) for seed in range(2)})
    add_features(dimscope, {"named": harness.make_features(5)[order[::-1]]}, "--rows", "rows.txt")
    dimscope("compute", *FIT)
    assert by_model(dimscope, "reference") == {"m0": 1, "m1": 1, "named": 1, "wrong3": 0, "wrong4": 0}
    assert "by name" in dimscope("info", "named").stdout


def test_where_no_models_agree_all_vote(dimscope):
    random = np.random.default_rng(0)
    add_features(dimscope, {f"m{i}": random.normal(size=(100, 24)) for i in range(6)})
    dimscope("compute", *FIT)
    assert set(by_model(dimscope, "reference").values()) == {1}
