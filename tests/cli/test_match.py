"""Stage 3, against NumPy and SciPy, and against the reference values of the shared data."""

import itertools

import harness
import numpy as np
import pandas as pd
import pytest
from matching import (
    QUICK,
    SCORES,
    add,
    all_but,
    assert_scored_against,
    by_model,
    column,
    make_embedding,
    make_embeddings,
    matched,
    scores,
    shuffled_threshold,
)


@pytest.mark.skipif(harness.SANITIZED, reason="slow; smaller matches cover its steps")
def test_reference_embeddings_get_the_reference_scores(dimscope, shared):
    objects = shared / "objects"
    dimscope("import", "images", objects / "images")
    files = sorted((objects / "expected" / "embeddings").glob("*.npy"))
    dimscope("import", "embedding", *files, "--rows", objects / "rows.txt")
    dimscope("compute")
    expected = pd.read_csv(objects / "expected" / "dims.csv").set_index(["model", "dim"])
    found = pd.DataFrame(dimscope.table("list", "dims")).set_index(["model", "dim"]).loc[expected.index]
    tolerances = {"raw_universality": 1e-5, "eta2": 1e-5, "sparsity": 1e-5, "universality": 0.01}
    for name, tolerance in {**tolerances, "null_threshold": 0.01}.items():
        np.testing.assert_allclose(found[name], expected[name], atol=tolerance, rtol=0, err_msg=name)


def test_a_ninth_model_is_fitted_alone_and_ends_as_from_scratch(tmp_path, inputs):
    for seed in range(9):
        np.save(tmp_path / f"net{seed}.npy", harness.make_features(seed))
    files = sorted(tmp_path.glob("net*.npy"))
    grown, scratch = harness.Dimscope(tmp_path / "grown"), harness.Dimscope(tmp_path / "scratch")
    for dimscope, first in (grown, files[:4] + files[5:]), (scratch, files):
        dimscope("import", "images", inputs / "images")
        dimscope("import", "features", *first)
        dimscope("compute", *harness.QUICK_FIT)
    grown("import", "features", files[4])
    log = grown("compute", *harness.QUICK_FIT).stderr
    assert [file.stem for file in files if file.stem in log] == ["net4"]
    assert scores(grown) == scores(scratch)


@pytest.mark.parametrize("null", ["shuffle", "moments"])
def test_updates_equal_a_match_from_scratch_when_sources_change(tmp_path, null):
    """With more than eleven models, each change swaps some of the other models' sources."""
    embeddings = make_embeddings(16)
    grown, scratch = harness.Dimscope(tmp_path / "grown"), harness.Dimscope(tmp_path / "scratch")
    add(grown, {name: w for name, w in embeddings.items() if name != "m07"} | {"m03": make_embedding(99)})
    add(grown, {"extra": make_embedding(98)})
    grown("compute", "--null", null, *QUICK, "--threads", "2")
    add(grown, {"m07": embeddings["m07"]})
    grown("compute")
    add(grown, {"m03": embeddings["m03"]}, "--replace")
    grown("remove", "extra")
    grown("rename", "m01", "z01")
    grown("compute")
    embeddings["z01"] = embeddings.pop("m01")
    add(scratch, embeddings)
    scratch("compute", "--null", null, *QUICK, "--threads", "1")
    assert scores(grown) == scores(scratch)
    assert_scored_against(grown, embeddings, "z01", all_but(embeddings, "z01"))
    grown("check")


def test_more_models_than_are_held_in_memory(dimscope):
    embeddings = make_embeddings(70, rows=40, width=3)
    add(dimscope, embeddings)
    dimscope("reference", "add", *embeddings)  # 40 unnamed rows are too few to vouch for their order
    dimscope("compute", "--permutations", "20")
    for model in "m00", "m47", "m48", "m69":
        assert_scored_against(dimscope, embeddings, model, all_but(embeddings, model))


def test_the_recipe_is_kept_until_another_is_given(dimscope):
    add(dimscope, make_embeddings(3))
    dimscope("compute", *QUICK, "--seed", "5")
    first = scores(dimscope)
    dimscope("compute", "--stage", "match")
    assert scores(dimscope) == first
    for other in ["--seed", "6"], ["--null", "moments"], ["--permutations", "61"]:
        before = scores(dimscope)
        dimscope("compute", *other)
        assert scores(dimscope) != before
    dimscope("compute", *QUICK, "--seed", "5", "--null", "shuffle")
    assert scores(dimscope) == first


@pytest.mark.parametrize("null", ["shuffle", "moments"])
def test_thresholds_are_those_of_shuffling_with_numpy(dimscope, null):
    embeddings = make_embeddings(2, rows=3000)
    embeddings["m01"] = make_embedding(1, rows=3000, width=9)
    embeddings["m01"][:, 8] = 2 * embeddings["m01"][:, 0] + embeddings["m01"][:, 1]
    add(dimscope, embeddings, "--rank", "6")
    dimscope("compute", "--null", null)
    for model, other in itertools.permutations(embeddings):
        expected = shuffled_threshold(embeddings[model], embeddings[other], 500)
        assert np.abs(column(dimscope, model, "null_threshold") - expected).mean() < 0.004


@pytest.mark.parametrize("null", ["shuffle", "moments"])
def test_dead_constant_and_extreme_columns(dimscope, null):
    embeddings = make_embeddings(3)
    for w in embeddings.values():
        w[:, 5] = 0.25
    embeddings["m00"][:, 1] = 0
    embeddings["m01"][:, 2] *= 1e30
    embeddings["m02"][:, 3] *= 1e-30
    add(dimscope, embeddings)
    dimscope("compute", "--null", null, *QUICK)
    for model, w in embeddings.items():
        raw = np.mean([matched(w, embeddings[peer])[0] for peer in all_but(embeddings, model)], axis=0)
        np.testing.assert_allclose(column(dimscope, model, "raw_universality"), raw, atol=1e-5)
        assert np.isfinite(column(dimscope, model, "universality")).all()
    assert [column(dimscope, "m00", name)[1] for name in SCORES[2:5]] == [0, 0, 0]
    assert {row["adjusted"] for row in dimscope.table("list", "matches", "m00:5")} == {0}


def test_no_partner_is_no_score(dimscope):
    embeddings = {"narrow": make_embedding(0, width=4), "wide": make_embedding(1, width=9)}
    add(dimscope, embeddings, "--rank", "6")
    dimscope("compute", *QUICK)
    assert_scored_against(dimscope, embeddings, "narrow", {"wide": 1})
    assert_scored_against(dimscope, embeddings, "wide", {"narrow": 1})
    u = column(dimscope, "wide", "universality")
    assert np.isnan(u).sum() == 5
    assert by_model(dimscope, "universality")["wide"] == pytest.approx(np.nanmean(u))
    assert (column(dimscope, "wide", "null_threshold") > 0.02).all()
    [row] = dimscope.table("list", "matches", f"wide:{np.isnan(u).argmax()}")
    assert (row["cos2"], row["adjusted"], row["counted"]) == (None, None, 0) and row["relation"]

    embeddings["third"] = make_embedding(2, width=7)
    add(dimscope, {"third": embeddings["third"]}, "--rank", "6")
    dimscope("compute")
    assert_scored_against(dimscope, embeddings, "wide", {"narrow": 1, "third": 1})


@pytest.mark.parametrize("background", [0, 0.02])
def test_moments_hold_for_columns_on_a_few_images(dimscope, background):
    random = np.random.default_rng(0)
    embeddings = {name: background * random.random((5000, 20), "f4") for name in "abcd"}
    for w in embeddings.values():
        for k in range(20):
            w[random.choice(5000, 12, replace=False), k] = random.random(12) + 0.5
    add(dimscope, embeddings)
    dimscope("compute", "--permutations", "400")
    assert "--null moments" in dimscope("info", "a").stdout
    expected = shuffled_threshold(embeddings["a"], embeddings["b"], 150)
    assert column(dimscope, "a", "null_threshold").mean() == pytest.approx(expected.mean(), rel=0.1)
    above_chance = [row["universality"] > 0 for row in dimscope.table("list", "dims")]
    assert np.mean(above_chance) < 0.25, "three peers at 5% each give 14%"


def test_additions_to_many_models_equal_a_match_from_scratch(tmp_path):
    """Beyond 200 models, pairs that should be stored are not looked up."""
    embeddings = make_embeddings(204, rows=40, width=2)
    later = {"a": make_embedding(300, rows=40, width=2), "copy": embeddings["m07"] * 3}
    grown, scratch = harness.Dimscope(tmp_path / "grown"), harness.Dimscope(tmp_path / "scratch")
    for dimscope in grown, scratch:
        add(dimscope, embeddings)
    grown("compute", "--permutations", "20")
    for name, w in later.items():
        add(scratch, {name: w})
        add(grown, {name: w})
        grown("compute")
    scratch("compute", "--permutations", "20")
    assert scores(grown) == scores(scratch)
    assert by_model(grown, "twins") == by_model(scratch, "twins")
    assert "copy" in by_model(grown, "twins")["m07"]
    assert set(by_model(grown, "state").values()) == {"ready"}


def test_models_of_one_network_do_not_vouch_for_each_other_and_share_a_vote(dimscope):
    embeddings = make_embeddings(5)
    add(dimscope, embeddings)
    dimscope("compute", *QUICK)
    (dimscope.folder / "networks.csv").write_text("model,network\nm00,deep\nm01,deep\nm02,deep\n")
    dimscope("import", "metadata", "networks.csv")
    assert {row["state"] for row in dimscope.table("list", "models")} == {"stale"}
    dimscope("compute", "--permutations", "2000")
    assert_scored_against(dimscope, embeddings, "m01", {"m03": 1, "m04": 1})
    weights = {"m00": 1, "m01": 1, "m02": 1, "m03": 3}
    assert_scored_against(dimscope, embeddings, "m04", weights)
    sources = [shuffled_threshold(embeddings["m04"], embeddings[peer], 500) for peer in weights]
    expected = np.average(sources, axis=0, weights=list(weights.values()))
    np.testing.assert_allclose(column(dimscope, "m04", "null_threshold"), expected, atol=0.012)


def test_an_outside_model_is_scored_and_changes_no_other_score(dimscope):
    embeddings = make_embeddings(3)
    add(dimscope, embeddings)
    dimscope("compute", *QUICK)
    before = scores(dimscope)
    guests = {"x": make_embedding(7), "y": make_embedding(8)}
    add(dimscope, guests, "--outside")
    dimscope("compute")
    assert [row for row in scores(dimscope) if row[0] in embeddings] == before
    assert_scored_against(dimscope, embeddings | guests, "x", all_but(embeddings))

    dimscope("reference", "add", "y")
    dimscope("reference", "remove", "m00")
    dimscope("compute")
    for model in "m00", "x":
        assert_scored_against(dimscope, embeddings | guests, model, {"m01": 1, "m02": 1, "y": 1})
    assert_scored_against(dimscope, embeddings | guests, "y", {"m01": 1, "m02": 1})


def test_reference_refuses_a_wrong_request_as_a_whole(dimscope):
    add(dimscope, make_embeddings(2))
    dimscope("compute", *QUICK)
    assert "nobody" in dimscope.fails("reference", "remove", "m00", "nobody")
    assert "add" in dimscope.fails("reference", "drop", "m00", status=2)
    assert {row["state"] for row in dimscope.table("list", "models")} == {"ready"}


def test_a_model_without_peers_has_no_universality(dimscope):
    embeddings = make_embeddings(2)
    add(dimscope, embeddings)
    dimscope("reference", "remove", "m01")
    dimscope("compute", *QUICK)
    assert np.isnan(column(dimscope, "m00", "universality")).all()
    assert_scored_against(dimscope, embeddings, "m01", {"m00": 1})
