"""Damaged stores, and things that are not stores: a message, never a signal or a wrong number."""

import random

import harness
import lmdb
import numpy as np
import pytest


def flip_value(dimscope, tag, nth=0, holding=b""):
    """Changes the last byte of a value, by way of LMDB, whose own pages stay whole."""
    with (
        lmdb.open(str(dimscope.store), map_size=1 << 26) as environment,
        environment.begin(write=True) as txn,
    ):
        key, value = [(k, v) for k, v in txn.cursor() if k.startswith(tag) and holding in v][nth]
        txn.put(key, value[:-1] + bytes([value[-1] ^ 4]))


def findings(dimscope):
    result = dimscope("check", "--format", "csv", status=1)
    return [tuple(line.split(",")[:2]) for line in result.stdout.splitlines()[1:]]


def test_a_sound_store_passes(computed_once):
    assert "is sound" in computed_once("check").stderr
    assert computed_once.table("check") == []


@pytest.mark.parametrize(
    ("tag", "name"), [(b"K", "kernel"), (b"W", "embedding"), (b"U", "scores"), (b"P", "match"), (b"J", "job")]
)
def test_repair_drops_a_result_and_compute_makes_it_again(computed, tag, name):
    computed("label", "ant:0", "visual")
    before = computed.table("list", "dims")
    flip_value(computed, tag)
    assert "dimscope check" in computed.fails("list", "matches", "ant:0")
    assert [found[0] for found in findings(computed)] == [name]
    computed("check", "--repair")
    computed("compute", *harness.QUICK_FIT)
    assert computed.table("list", "dims") == before
    assert len(computed.table("list", "matches", "ant:0")) == 2
    computed("check")


def test_a_damaged_embedding_is_named_and_never_exported(computed):
    w = computed.embedding("bee")
    flip_value(computed, b"c", holding=w.tobytes())
    assert "damaged" in computed.fails("export", "embedding", "bee", "-o", "w.npy")
    assert not (computed.folder / "w.npy").exists()
    assert findings(computed) == [("embedding", "bee")]
    computed("check", "--repair")
    computed("compute", *harness.QUICK_FIT)
    assert np.array_equal(computed.embedding("bee"), w)


@pytest.mark.parametrize("tag", [b"b", b"n"])
def test_repair_mends_counts(computed, inputs, tag):
    before = computed.table("list", "dims")
    flip_value(computed, tag, nth=1)
    assert findings(computed) == [("bookkeeping", "")]
    computed("check", "--repair")
    computed("import", "features", inputs / "features/ant.npy", "--name", "doe", "--outside")
    assert computed.table("list", "dims") == before
    computed("check")


def test_repair_keeps_features_until_told_to_discard_them(computed):
    flip_value(computed, b"c", holding=harness.make_features(2).tobytes())
    assert "damaged" in computed.fails("compute", "cod", "--stage", "kernel")
    assert "still damaged" in computed.fails("check", "--repair")
    assert "--yes" in computed.fails("check", "--discard")
    assert findings(computed) == [("features", "cod")]
    computed("check", "--discard", "--yes")
    assert len(computed.table("list", "dims", "cod")) == 4


def test_repair_keeps_an_imported_embedding(computed):
    w = np.random.default_rng(0).random((harness.IMAGE_COUNT, 4), dtype="f4")
    np.save(computed.folder / "doe.npy", w)
    computed("import", "embedding", "doe.npy")
    flip_value(computed, b"c", holding=w.tobytes())
    computed.fails("check", "--repair")
    assert findings(computed) == [("embedding", "doe")]


def test_repair_tells_an_unreadable_import_from_an_unreadable_fit(computed):
    np.save(computed.folder / "own.npy", computed.embedding("ant")[::-1])
    for model in ("ant", "bee"):
        computed("import", "embedding", "own.npy", "--name", model, "--replace")
    computed("compute", "bee", "--stage", "symnmf", *harness.QUICK_FIT)
    flip_value(computed, b"W", nth=0)
    flip_value(computed, b"W", nth=1)
    assert findings(computed) == [("embedding", "ant"), ("embedding", "bee")]
    computed.fails("check", "--repair")
    assert findings(computed) == [("embedding", "ant")]


def test_an_imported_embedding_outlives_the_loss_of_its_origin(computed):
    w = computed.embedding("ant")[::-1]
    np.save(computed.folder / "ant.npy", w)
    computed("import", "embedding", "ant.npy", "--replace")
    flip_value(computed, b"O")
    computed("check", "--discard", "--yes")
    assert np.array_equal(computed.embedding("ant"), w)
    flip_value(computed, b"W")
    assert "still damaged" in computed.fails("check", "--repair")


def test_a_model_outlives_the_loss_of_its_name(computed):
    computed("label", "bee:2", "both", "--note", "kept")
    flip_value(computed, b"M", holding=b"bee")
    computed("check", "--discard", "--yes")
    (name,) = {row["model"] for row in computed.table("list", "models")} - {"ant", "cod"}
    computed("rename", name, "bee")
    assert [(row["model"], row["note"]) for row in computed.table("list", "labels")] == [("bee", "kept")]


def test_a_label_outlives_the_loss_of_its_column(computed):
    computed("label", "bee:2", "both")
    flip_value(computed, b"c", holding=computed.embedding("bee")[:, 2].tobytes())
    computed.fails("check", "--repair")
    computed("check", "--discard", "--yes")
    assert [row["label"] for row in computed.table("list", "labels")] == ["both"]


def test_no_changed_byte_of_a_value_passes_for_a_result(computed):
    computed("compact")
    commands = [("list", "dims"), ("list", "top", "bee:1"), ("list", "matches", "cod:0")]
    right = [computed(*words).stdout for words in commands]
    data = computed.store / "data.mdb"
    whole = data.read_bytes()
    with lmdb.open(str(computed.store), readonly=True, lock=False) as environment, environment.begin() as txn:
        values = [value for key, value in txn.cursor() if key != b"format" and whole.count(value) == 1]
    chooser = random.Random(0)
    for value in chooser.sample(values, 30):
        at = whole.index(value) + chooser.randrange(len(value))
        data.write_bytes(whole[:at] + bytes([whole[at] ^ 1 << chooser.randrange(8)]) + whole[at + 1 :])
        computed.fails("check")
        for words, expected in zip(commands, right, strict=True):
            result = computed(*words, status=None)
            assert (result.returncode, result.stdout) in ((0, expected), (1, ""))


@pytest.mark.skipif(harness.SANITIZED, reason="LMDB reads wildly here, as a sanitizer would report")
def test_damage_to_lmdbs_own_pages_is_no_signal(computed):
    computed("compact")
    data = computed.store / "data.mdb"
    whole, chooser, refusals = data.read_bytes(), random.Random(0), 0
    for page in range(0, len(whole), 4096):
        data.write_bytes(whole[: page + 10] + chooser.randbytes(60) + whole[page + 70 :])
        status = computed("check", status=None).returncode
        assert status in (0, 1)
        assert computed("list", "dims", status=None).returncode in (0, 1)
        refusals += status
    assert refusals > len(whole) / 4096 / 2


def test_a_changed_key_in_lmdbs_index_hides_nothing_unnoticed(computed):
    computed("compact")
    data = computed.store / "data.mdb"
    whole, right = data.read_bytes(), computed("list", "dims").stdout
    branch_flag, header, node_header, refusals = b"\1\0", 16, 8, 0
    for page in range(0, len(whole), 4096):
        if whole[page : page + 12] != (page // 4096).to_bytes(8, "little") + b"\0\0" + branch_flag:
            continue
        end = int.from_bytes(whole[page + 12 : page + 14], "little")
        for node in np.frombuffer(whole[page + header : page + end], "<u2")[1:].tolist():
            for tag in (b"A", b"z"):
                at = page + node + node_header
                data.write_bytes(whole[:at] + tag + whole[at + 1 :])
                result = computed("list", "dims", status=None)
                if result.stdout != right:
                    assert result.returncode == 1 and "damaged" in result.stderr
                    assert "damaged" in computed.fails("check")
                    refusals += 1
    assert refusals


def test_an_export_never_replaces_the_store(computed):
    assert "holds a store" in computed.fails("export", "labels", "-o", computed.store / "data.mdb")
    computed("check")


@pytest.mark.parametrize("kept", [0, 100, 8192, 50000])
def test_a_truncated_file(computed, kept):
    with (computed.store / "data.mdb").open("r+b") as data:
        data.truncate(kept)
    for words in (["list", "models"], ["compute"], ["check", "--repair"], ["compact"]):
        assert "damaged" in computed.fails(*words)
    assert (computed.store / "data.mdb").stat().st_size == kept


def test_a_folder_that_is_no_store(dimscope, inputs):
    assert "there is no store" in dimscope.fails("list", "models")
    assert not dimscope.store.exists()
    dimscope.store.mkdir()
    (dimscope.store / "thesis.tex").touch()
    assert "not a store" in dimscope.fails("import", "images", inputs / "images")
    assert [path.name for path in dimscope.store.iterdir()] == ["thesis.tex"]


def test_another_programs_database(dimscope, inputs):
    with lmdb.open(str(dimscope.store)) as environment, environment.begin(write=True) as txn:
        txn.put(b"key", b"value")
    before = (dimscope.store / "data.mdb").read_bytes()
    assert "not a dimscope store" in dimscope.fails("import", "images", inputs / "images")
    assert (dimscope.store / "data.mdb").read_bytes() == before


def test_a_newer_format(computed):
    with (
        lmdb.open(str(computed.store), map_size=1 << 26) as environment,
        environment.begin(write=True) as txn,
    ):
        txn.put(b"format", b"dimscope 999")
    for words in (["info"], ["compute"], ["check", "--repair"]):
        assert "newer dimscope" in computed.fails(*words)
