"""What `compute` decides to do, and what it refuses."""

import re

import harness
import numpy as np
import pytest


def fitted_by(dimscope, *words):
    return re.findall(r"^(\S+): alpha", dimscope("compute", *words).stderr, re.MULTILINE)


def states(dimscope, *words):
    return {row["model"]: row["state"] for row in dimscope.table("list", "models", *words)}


def test_a_second_run_does_nothing(computed):
    assert set(states(computed).values()) == {"ready"}
    assert "up to date" in computed("compute").stderr
    assert "up to date" in computed("compute", *harness.QUICK_FIT).stderr


def test_an_option_left_out_means_what_the_result_was_made_with(computed):
    assert fitted_by(computed, "bee", "--alpha", "0.7") == ["bee"]
    assert fitted_by(computed) == []
    assert fitted_by(computed, "--stage", "symnmf") == harness.MODELS
    assert [row["alpha"] for row in computed.table("list", "bandwidths", "bee")] == [0.7]
    assert [row["alpha"] for row in computed.table("list", "bandwidths", "ant")] == [0.4, 0.5]


@pytest.mark.parametrize(("stage", "fits"), [("kernel", ["ant"]), ("symnmf", ["ant"]), ("match", [])])
def test_a_stage_run_again_gives_the_same_result(computed, stage, fits):
    before = computed.table("list", "dims")
    assert fitted_by(computed, "ant", "--stage", stage) == fits
    assert computed.table("list", "dims") == before


def test_new_features_make_a_fit_stale_and_it_stays_visible(computed):
    before = computed.table("list", "dims", "bee")
    np.save(computed.folder / "bee.npy", harness.make_features(7))
    computed("import", "features", "bee.npy", "--replace")
    assert states(computed)["bee"] == "stale"
    assert computed.table("list", "dims", "bee") == [{**row, "state": "stale"} for row in before]
    assert fitted_by(computed) == ["bee"]
    assert computed.table("list", "dims", "bee") != before


def test_ranks_live_side_by_side_and_the_first_is_the_default(computed):
    assert set(states(computed, "--rank", 3).values()) == {"missing"}
    computed("compute", "--rank", 3, "--alpha", "0.5")
    assert len(computed.table("list", "dims")) == 3 * 4
    assert len(computed.table("list", "dims", "--rank", 3)) == 3 * 3


def test_a_lone_model_is_fitted_and_has_no_universality(imported):
    imported("remove", "bee", "cod")
    imported("compute", *harness.QUICK_FIT)
    assert [row["universality"] for row in imported.table("list", "dims")] == [None] * 4
    assert "two fitted models" in imported.fails("compute", "--stage", "match")


def test_a_dry_run_estimates_and_changes_nothing(imported):
    before = (imported.store / "data.mdb").read_bytes()
    assert re.match(
        r"3 fits and the match at rank 4: about", imported("compute", "--rank", 4, "--dry-run").stdout
    )
    assert (imported.store / "data.mdb").read_bytes() == before


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["doe"], "doe"),
        (["--rank", 90], "number of images, 90"),
        (["--alpha", "0"], "alpha"),
        (["--alpha", "0.5;0.6"], "--alpha takes"),
        (["--seeds", "0"], "--seeds takes"),
        (["--stage", "match", "--alpha", "0.5"], "belong to a fit"),
        (["--stage", "kernel", "--memory", "1K"], "--memory"),
    ],
)
def test_a_bad_request_gets_one_message_and_changes_nothing(computed, words, cause):
    before = (computed.store / "data.mdb").read_bytes()
    result = computed("compute", *words, status=None)
    assert result.returncode in (1, 2)
    assert result.stderr.count("dimscope:") == 1 and cause in result.stderr
    assert (computed.store / "data.mdb").read_bytes() == before


@pytest.mark.parametrize("stage", ["kernel", "symnmf"])
def test_a_stage_replaces_an_imported_embedding_only_if_its_model_is_named(computed, stage):
    w = np.random.default_rng(0).random((harness.IMAGE_COUNT, 4), dtype="f4")
    np.save(computed.folder / "bee.npy", w)
    computed("import", "embedding", "bee.npy", "--replace")

    assert "keeping 1 imported embedding" in computed("compute", "--stage", stage).stderr
    assert np.array_equal(computed.embedding("bee"), w)

    computed("compute", "bee", "--stage", stage, *harness.QUICK_FIT)
    assert not np.array_equal(computed.embedding("bee"), w)
