"""Growth, compact, remove, rename and info."""

import os
import pty

import harness
import numpy as np


def used_bytes(dimscope):
    return (dimscope.store / "data.mdb").stat().st_blocks * 512


def test_a_hundred_refits_do_not_grow_the_file_without_bound(computed):
    sizes = []
    for seed in range(20 if harness.SANITIZED else 100):
        computed("compute", "ant", "--seed", seed + 1, "--permutations", 20)
        sizes.append(used_bytes(computed))
    # The records of the last 50 jobs are kept, so the first half may grow by those.
    assert sizes[-1] <= sizes[len(sizes) // 2] * 1.25
    computed("check")


def test_compact_gives_space_back_and_keeps_everything(computed):
    computed("label", "ant:0", "semantic")
    before = computed.table("list", "dims")
    np.save(computed.folder / "wide.npy", harness.make_features(9, columns=20000))
    computed("import", "features", "wide.npy")
    computed("remove", "wide")
    (computed.store / "data.mdb").chmod(0o660)
    grown = used_bytes(computed)
    computed("compact")
    assert used_bytes(computed) < grown - 7e6
    assert (computed.store / "data.mdb").stat().st_mode & 0o777 == 0o660
    assert computed.table("list", "dims") == before
    computed("compute", "--stage", "kernel")
    computed("check")


def names(dimscope):
    return [row["model"] for row in dimscope.table("list", "models")]


def test_remove_leaves_the_others_stale_until_they_are_matched_again(computed, inputs, tmp_path):
    assert "no model 'doe'" in computed.fails("remove", "ant", "doe")
    assert names(computed) == harness.MODELS
    computed("remove", "cod")
    assert [row["state"] for row in computed.table("list", "models")] == ["stale", "stale"]
    computed("compute")
    fresh = harness.Dimscope(tmp_path / "fresh")
    fresh("import", "images", inputs / "images")
    fresh("import", "features", inputs / "features/ant.npy", inputs / "features/bee.npy")
    fresh("compute", *harness.QUICK_FIT)
    assert computed.table("list", "dims") == fresh.table("list", "dims")
    computed("check")


def answer(dimscope, text, *words, status):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, text)
    result = dimscope(*words, stdin=terminal, status=status)
    os.close(keyboard)
    os.close(terminal)
    return result.stderr


def test_remove_asks_before_it_drops_labels(computed):
    computed("label", "ant:0", "semantic")
    computed("label", "bee:0", "visual")
    assert "--yes" in computed.fails("remove", "ant")
    assert "1 label" in answer(computed, b"\n", "remove", "ant", status=1)
    assert names(computed) == harness.MODELS
    answer(computed, b"y\n", "remove", "ant", status=0)
    computed("remove", "bee", "--yes")
    assert names(computed) == ["cod"]
    assert computed.table("list", "labels") == []


def test_rename_keeps_fit_matches_and_labels(computed):
    computed("label", "ant:1", "both")
    w, matches = computed.embedding("ant"), computed.table("list", "matches", "ant:1")
    assert "already" in computed.fails("rename", "ant", "bee")
    assert "cannot name" in computed.fails("rename", "ant", "../x", status=2)
    computed("rename", "ant", "zebra")
    assert computed.table("list", "matches", "zebra:1") == matches
    assert "fit" not in computed("compute").stderr
    assert np.array_equal(computed.embedding("zebra"), w)
    assert computed.table("list", "dims", "zebra")[1]["label"] == "both"
    assert {row["state"] for row in computed.table("list", "models")} == {"ready"}


def test_info_says_where_results_came_from(computed_once):
    store = {row["item"]: row["value"] for row in computed_once.table("info")}
    assert [store[item] for item in ("images", "pictures", "categories", "models")] == ["90", "90", "6", "3"]
    model = {row["item"]: row["value"] for row in computed_once.table("info", "bee")}
    assert model["features"].startswith("90 x 12 float32")
    assert model["features from"].endswith("bee.npy")
    assert model["fit options"] == "--rank 4 --alpha 0.4,0.5 --seeds 3 --seed 0 --solver fast"
    assert computed_once.table("list", "top", f"bee:0@{model['fit'][:8]}")
