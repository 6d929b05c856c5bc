"""`subset`, and `import images --append`."""

import shutil

import arrays
import harness
import numpy as np
import pytest
from PIL import Image

NAMES = np.array(arrays.NAMES)
IS_OLD = np.array([not name.startswith(("egg", "fern")) for name in NAMES])
OLD = int(IS_OLD.sum())
# Whole categories go, and parts of others.
WHERE = "category != boat and not filename ~ _03"
KEPT = np.array([not name.startswith("boat") and "_03" not in name for name in NAMES])
W = np.abs(arrays.X[:, :4]).astype("f4")
DISTANCES = np.linalg.norm(arrays.X[:, None] - arrays.X[None], axis=-1)
FIT = ["--rank", 4, "--alpha", 0.5, "--seeds", 2, "--permutations", 20, "--threads", 1]


def save(dimscope, name, values, rows=slice(None)):
    """The words that import those rows by name."""
    np.save(dimscope.folder / f"{name}.npy", values[rows])
    (dimscope.folder / f"{name}.txt").write_text("\n".join(NAMES[rows]))
    return f"{name}.npy", "--rows", f"{name}.txt"


def subset(dimscope, where, name="part"):
    part = harness.Dimscope(dimscope.folder / name)
    dimscope("subset", "--where", where, "-o", part.store)
    return part


def by_model(dimscope):
    return {row["model"]: row for row in dimscope.table("list", "models")}


def facts(dimscope, *model):
    return [(row["item"], row["value"]) for row in dimscope.table("info", *model)]


def fill(dimscope, kept):
    """Imports every kind of data, as far as it is about the kept images."""
    random = np.random.default_rng(0)
    dimscope("import", "features", *save(dimscope, "m", arrays.X, kept))
    dimscope("import", "embedding", *save(dimscope, "w", W, kept))
    dimscope("import", "similarity", *save(dimscope, "d", DISTANCES[:, kept], kept), "--distances")

    recorded = kept & (np.arange(len(NAMES)) % 4 != 0)
    responses = arrays.X + random.normal(size=arrays.X.shape)
    dimscope("import", "neural", *save(dimscope, "v4", responses, recorded))
    dimscope("import", "neural", *save(dimscope, "it", np.sqrt(DISTANCES)[:, recorded], recorded), "--rdm")

    trials = np.array([random.choice(len(NAMES), 3, replace=False) for _ in range(300)])
    lines = [",".join(NAMES[trial]) for trial in trials if kept[trial].all()]
    (dimscope.folder / "t.csv").write_text("\n".join(["a,b,odd", *lines]))
    dimscope("import", "triplets", "t.csv")

    offered = {name.split("/")[0] for name in NAMES[kept]}
    shown, chosen = random.choice(len(NAMES), 400), random.choice(harness.CATEGORIES, 400)
    lines = [
        f"{NAMES[i]},{choice}"
        for i, choice in zip(shown, chosen, strict=True)
        if kept[i] and choice in offered
    ]
    (dimscope.folder / "b.csv").write_text("\n".join(["filename,choice", *lines]))
    dimscope("import", "behavior", "b.csv")

    (dimscope.folder / "meta.csv").write_text("model,family\nm,plain\n")
    dimscope("import", "metadata", "meta.csv")


def test_a_subset_is_the_study_that_its_images_would_have_made(tmp_path):
    whole = arrays.store_of(tmp_path / "whole", arrays.NAMES)
    fill(whole, np.ones(len(NAMES), bool))
    direct = arrays.store_of(tmp_path / "direct", NAMES[KEPT])
    fill(direct, KEPT)
    (whole.folder / "s.csv").write_text(
        "filename,parameter,group\n" + "".join(f"{n}.png,pose,{n // 3}\n" for n in range(6))
    )
    np.save(whole.folder / "m.npy", arrays.X[:6])
    whole("import", "scenes", "s.csv", "m.npy")
    part = subset(whole, WHERE)
    part("check")
    assert dict(facts(part, "m"))["scene features"] == dict(facts(whole, "m"))["scene features"]

    assert part.table("list", "images") == direct.table("list", "images")
    np.testing.assert_array_equal(part.embedding("w"), W[KEPT])
    arrays.assert_same_numbers(part, *save(part, "m", arrays.X, KEPT))
    assert by_model(part)["m"]["family"] == "plain"

    for study in (part, direct):
        study("compute", *FIT)
    assert part.table("list", "dims") == direct.table("list", "dims")
    for analysis in ("rsa", "encoding", "behavior"):
        found, expected = (study.table("analyze", analysis, "--threads", 1) for study in (part, direct))
        assert found and found == expected, analysis

    # The two number their concepts otherwise, so their intervals come from other draws.
    found, expected = (s.table("analyze", "triplets", "--columns", "model,accuracy") for s in (part, direct))
    assert found == expected


def test_a_subset_keeps_pictures_and_offers_labels(computed):
    computed("label", "ant:1", "semantic", "--note", "mine")
    part = subset(computed, "not filename ~ _03")
    part("compute", "--threads", 1)
    assert dict(facts(part, "ant"))["fit options"] == dict(facts(computed, "ant"))["fit options"]

    (label,) = part.table("list", "labels")
    assert (label["state"], label["note"]) == ("offered", "mine")
    rows = ["_03" not in name for name in NAMES]
    assert np.corrcoef(computed.embedding("ant")[rows, 1], part.embedding("ant")[:, label["dim"]])[0, 1] > 0.9

    for study, kept in [(computed, slice(None)), (part, rows)]:
        study("import", "embedding", *save(study, "one", np.eye(len(NAMES), 4, -50), kept))
        study("export", "grid", "one:0", "--plain", "--top", 1, "--tile", 16, "-o", "one.png")
    np.testing.assert_array_equal(*(Image.open(study.folder / "one.png") for study in (computed, part)))


def test_a_refused_subset_changes_nothing(imported):
    assert "leaves 0 of the 90" in imported.fails("subset", "--where", "category = no", "-o", "new")
    assert "colour" in imported.fails("subset", "--where", "colour = red", "-o", "new", status=2)
    assert not (imported.folder / "new").exists()
    assert "this very store" in imported.fails("subset", "--where", "row < 9", "-o", imported.store)

    part = subset(imported, "row < 9")
    assert "already a store" in imported.fails("subset", "--where", "row < 20", "-o", part.store)
    assert len(part.table("list", "images")) == 9


@pytest.fixture
def growing(dimscope, inputs):
    """A store of the first four categories. The others are in more/."""
    shutil.copytree(inputs / "images", dimscope.folder / "images")
    (dimscope.folder / "more").mkdir()
    for category in ("egg", "fern"):
        shutil.move(dimscope.folder / "images" / category, dimscope.folder / "more")
    dimscope("import", "images", "images")
    harness.use_fake_python(dimscope)
    return dimscope


def test_extract_runs_only_the_new_pictures(growing):
    growing("extract", "hub/net", "pixels")
    growing("extract", "hub/words", "--text", "category", "--name", "mine")
    (growing.folder / "meta.csv").write_text("model,network,layer\nnet,typed,by hand\n")
    growing("import", "metadata", "meta.csv")

    shutil.make_archive(growing.folder / "ferns", "zip", growing.folder / "more", "fern")
    shutil.move(growing.folder / "more/egg", growing.folder / "images")
    growing("import", "images", "images/egg", "--append")
    growing("import", "images", "ferns.zip", "--append")
    assert [f"{r['category']}/{r['filename']}" for r in growing.table("list", "images")] == arrays.NAMES
    assert "`dimscope extract` adds them" in growing.fails("compute")

    growing("extract", "hub/net", "pixels", "-o", "all")
    growing("extract", "hub/words", "--text", "category", "--name", "mine", "-o", "all")
    for category in ("apple", "boat", "cat"):
        shutil.rmtree(growing.folder / "images" / category)
    assert "net: 5 features of 30 new pictures" in growing("extract", "hub/net").stderr
    assert "mine: 5 features of 30 new texts" in growing("extract").stderr

    assert growing("import", "features", "all", "-n").stderr.count("has these numbers already") == 3
    net = by_model(growing)["net"]
    assert (net["network"], net["layer"]) == ("typed", "by hand")
    assert "needs a NETWORK" in growing.fails("extract", status=2)
    assert "--size needs a NETWORK" in growing.fails("extract", "--size", 8, status=2)

    part = subset(growing, WHERE)
    part.env["DIMSCOPE_PYTHON"] = growing.env["DIMSCOPE_PYTHON"]
    assert "extracted already" in part("extract", "hub/words", "--text", "category", "--name", "mine").stderr


def test_a_network_that_has_changed_adds_no_rows(growing):
    # The stand-in adds 1,000 for each layer before the wanted one, so the second alone is another network.
    growing("extract", "hub/net", "--layer", "a", "--layer", "b")
    growing("import", "images", "more", "--append")
    assert "1 of the 2 models did not get" in growing.fails("extract")
    assert "lacks the 30 appended" in dict(facts(growing, "net.b"))["waiting"]
    assert "waiting" not in dict(facts(growing, "net.a"))


def test_labels_follow_their_dimensions_through_growth(growing):
    growing("import", "features", *save(growing, "m", arrays.X, IS_OLD))
    growing("compute", *FIT)
    before = growing.embedding("m")
    for dim in range(4):
        growing("label", f"m:{dim}", "--note", f"was {dim}")

    growing("import", "images", "more", "--append")
    assert "--rows" in growing.fails("import", "features", "m.npy")
    assert "no row for the appended image" in growing.fails("import", "features", "m.npy", "--rows", "m.txt")
    assert "other features of the earlier" in growing.fails(
        "import", "features", *save(growing, "m", -arrays.X)
    )
    growing("import", "features", *save(growing, "m", arrays.X, np.flatnonzero(~IS_OLD)[::-1]))
    arrays.assert_same_numbers(growing, *save(growing, "m", arrays.X))

    growing("compute", "--threads", 1)
    r = np.corrcoef(before.T, growing.embedding("m")[:OLD].T)[:4, 4:]
    expected = {f"was {old}": r[old].argmax() for old in range(4) if r[old].max() ** 2 >= 0.5}
    assert len(expected) >= 2
    offers = [row for row in growing.table("list", "labels") if row["state"] != "unplaced"]
    assert {row["note"] for row in offers} == set(expected)

    growing("label", "m", "--accept")
    noted = {row["note"]: row["dim"] for row in growing.table("list", "dims") if row["note"]}
    assert noted.items() <= expected.items() and set(noted.values()) == set(expected.values())
    assert len(growing.table("list", "changes", "m")) == 4


def test_nothing_that_was_imported_is_lost(growing):
    fill(growing, IS_OLD)
    growing("compute", *FIT)
    growing("label", "w:2", "visual")
    dims = growing.table("list", "dims")
    held = [fact for fact in facts(growing) if fact[0] in ("recording", "triplets", "behavior", "labels")]

    assert "embedding is set aside" in growing("import", "images", "more", "--append").stderr
    assert set(held) <= set(facts(growing))
    assert growing.table("list", "dims") == []
    growing("check")
    assert "import similarity --replace" in growing.fails("list", "top", "d:0")
    assert "--replace" in growing.fails("import", "embedding", *save(growing, "w", W + 1))
    assert "--replace" in growing.fails("import", "similarity", *save(growing, "d", DISTANCES), "--distances")

    assert "lacks the 5 appended" in dict(facts(subset(growing, f"row < {OLD + 5}", "mixed"), "d"))["waiting"]
    earlier = subset(growing, f"row < {OLD}")
    earlier("compute", *FIT)
    assert earlier.table("list", "dims") == dims


def test_the_model_of_a_recording_waits_for_a_longer_one(growing):
    growing("import", "neural", *save(growing, "v4", arrays.X, IS_OLD))
    growing("compute", "--recording", "v4", *FIT)
    growing("import", "images", "more", "--append")
    assert "covers 60 of the 90" in growing.fails("compute", "--recording", "v4")

    growing("import", "neural", *save(growing, "v4", arrays.X), "--replace")
    growing("compute", "--recording", "v4", "--threads", 1)
    assert list(by_model(growing)) == ["v4"]
    assert growing.embedding("v4").shape == (90, 4)


def test_a_refused_append_changes_nothing(growing, explore):
    growing("extract", "pixels")
    before = facts(growing, "pixels")
    assert "passed over 60 images" in growing("import", "images", "images", "--append").stderr
    assert "would append 30" in growing("import", "images", "more", "--append", "-n").stderr

    (growing.folder / "more/cat").mkdir()
    shutil.copy(growing.folder / "more/egg/egg_00.png", growing.folder / "more/cat/cat_00.png")
    assert "not the picture that the store has" in growing.fails("import", "images", "more", "--append")

    explore(growing)
    assert "in use" in growing.fails("import", "images", "more/egg", "--append")
    assert facts(growing, "pixels") == before
