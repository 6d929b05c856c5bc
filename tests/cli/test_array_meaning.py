"""What names the rows, which columns hold the values, and what the axes are. Advice is followed."""

import os
import re
import subprocess
import sys
from pathlib import Path

import h5py
import harness
import numpy as np
import pandas as pd
import pytest
import scipy.io
from arrays import NAMES, SHUFFLE, STEMS, X, assert_refused, assert_same_numbers, save_matlab73, store_of
from scipy.spatial.distance import pdist, squareform

N, D = X.shape
SHUFFLED_NAMES = np.array(NAMES)[SHUFFLE]
CLASSES = np.arange(N) // 15
IDS = 500 + 13 * np.arange(N)


def advice(dimscope, pattern, *words):
    """The words that a refusal tells the user to add."""
    message = dimscope.fails("import", "features", *words)
    found = re.search(pattern, message)
    assert found, message
    return found[0].split()


def test_each_array_has_its_own_names(plain, tmp_path):
    with h5py.File(tmp_path / "two.h5", "w") as file:
        file["a/x"], file["a/names"] = -X, NAMES
        file["b/x"], file["b/names"] = X[SHUFFLE], SHUFFLED_NAMES.tolist()
        file["c/x"] = X
    assert "two.h5:b/names" in assert_same_numbers(plain, tmp_path / "two.h5:b/x")
    assert_refused(plain, "seems to belong to 'a/x'", "import", "features", tmp_path / "two.h5:c/x")
    assert_same_numbers(plain, tmp_path / "two.h5:c/x", "--rows", tmp_path / "two.h5:a/names")

    lists = {"x_one": -X, "files_one": NAMES, "x_two": X[SHUFFLE], "files_two": SHUFFLED_NAMES}
    scipy.io.savemat(tmp_path / "two.mat", lists)
    assert_same_numbers(plain, tmp_path / "two.mat:x_two")


def test_a_list_beside_must_agree_with_the_file(plain, tmp_path):
    pd.DataFrame(X, index=NAMES).iloc[SHUFFLE].to_csv(tmp_path / "x.csv")
    (tmp_path / "file_names.txt").write_text("\n".join(NAMES))
    assert_refused(plain, "two lists disagree about row 0", "import", "features", tmp_path / "x.csv")
    assert_same_numbers(plain, tmp_path / "x.csv", "--rows", tmp_path / "x.csv", "--order", "list")


def test_whole_numbers_name_rows(tmp_path):
    dimscope = store_of(tmp_path, [f"set/{number}.jpg" for number in IDS])
    np.save(tmp_path / "m.npy", X)
    dimscope("import", "features", "m.npy")

    np.savez(tmp_path / "x.npz", x=X[SHUFFLE], ids=IDS[SHUFFLE], labels=CLASSES[SHUFFLE])
    scipy.io.savemat(tmp_path / "x.mat", {"x": X[SHUFFLE], "ids": IDS[SHUFFLE].astype("f8")})
    pd.DataFrame(X).add_prefix("f").assign(nsd_id=IDS).iloc[SHUFFLE].to_csv(tmp_path / "x.csv", index=False)
    for name in ("x.npz", "x.mat", "x.csv"):
        assert "joined by name" in assert_same_numbers(dimscope, name)


def test_rows_named_by_concept(tmp_path):
    concepts = np.array(["ant", "bee", "cod", "doe", "eel"])
    dimscope = store_of(tmp_path, [f"{concept}/{concept}_01b.jpg" for concept in concepts])
    np.save(tmp_path / "m.npy", X[:5])
    dimscope("import", "features", "m.npy")

    np.save(tmp_path / "x.npy", X[4::-1])
    np.save(tmp_path / "concepts.npy", concepts[::-1])
    np.savez(tmp_path / "x.npz", x=X[4::-1], words=concepts[::-1])
    assert_same_numbers(dimscope, "x.npy", "--rows", "concepts.npy")
    assert_same_numbers(dimscope, "x.npz")


def test_one_of_two_whole_columns_may_count(empty):
    w = np.c_[np.arange(1, N + 1), CLASSES]
    np.savetxt(empty.folder / "w.txt", w, fmt="%d")
    empty("import", "embedding", "w.txt")
    np.testing.assert_array_equal(empty.embedding("w"), w)


def test_labels_show_another_order(plain, tmp_path):
    labels = np.array(harness.CATEGORIES)[CLASSES]
    np.savez(tmp_path / "sorted.npz", x=X, labels=labels)
    np.savez(tmp_path / "shuffled.npz", x=X[SHUFFLE], labels=labels[SHUFFLE])
    assert_same_numbers(plain, tmp_path / "sorted.npz")
    assert_refused(plain, "where the store has apple/", "import", "features", tmp_path / "shuffled.npz")


@pytest.mark.parametrize("heading", ["stimulus_id", "cocoId", "idx"])
def test_ids_and_labels_are_no_features(plain, tmp_path, heading):
    frame = pd.DataFrame(X).add_prefix("f").assign(y=CLASSES)
    frame.insert(0, heading, IDS)
    frame.to_csv(tmp_path / "x.csv", index=False)
    words = advice(plain, "--order store", tmp_path / "x.csv")
    assert f"the values are 'f0' to 'f11'; left '{heading}', 'y'" in assert_same_numbers(
        plain, tmp_path / "x.csv", *words
    )


DOUBTFUL = {
    "no header": lambda p: np.savetxt(p, np.c_[X, CLASSES], delimiter=","),
    "numbered header": lambda p: pd.DataFrame(np.c_[CLASSES, X]).to_csv(p, index=False),
    "words": lambda p: pd.DataFrame(np.c_[X, CLASSES], columns=list("abcdefghijkly")).to_csv(p, index=False),
    "a measure": lambda p: pd.DataFrame(X).add_prefix("f").assign(rt=CLASSES / 7).to_csv(p, index=False),
}


@pytest.mark.parametrize("kind", DOUBTFUL)
def test_a_column_unlike_the_others_stops_the_import(plain, tmp_path, kind):
    path = tmp_path / "x.csv"
    DOUBTFUL[kind](path)
    assert_same_numbers(plain, path, *advice(plain, r"--values \d+:\d+", path))
    assert "90×13" in plain("import", "features", path, "--values", "all", "--dry-run").stderr


def test_whole_features_and_dead_units_stay(empty):
    counts = np.abs(X * 8).astype(int)
    pd.DataFrame(counts).add_prefix("pixel").assign(digit=CLASSES).to_csv(empty.folder / "a.csv", index=False)
    np.savetxt(empty.folder / "b.txt", np.c_[np.zeros(N), X, np.zeros(N)])
    np.savetxt(empty.folder / "c.txt", np.eye(N)[SHUFFLE], fmt="%d")
    np.save(empty.folder / "d.npy", np.eye(N))
    message = empty("import", "features", "a.csv", "b.txt", "c.txt", "d.npy").stderr
    assert re.findall(r"90×(\d+)", message) == ["12", "14", "90", "90"]


def test_axes_in_another_order(plain, tmp_path):
    np.save(tmp_path / "tokens.npy", X + np.array([1, -3, 2])[:, None, None])
    words = advice(plain, r"--axes \S+", tmp_path / "tokens.npy", "--pool", "mean")
    assert words[1] == "mean,images,features"
    assert_same_numbers(plain, tmp_path / "tokens.npy", *words)

    np.save(tmp_path / "x.npy", X)
    assert "leave out --transpose" in plain.fails("import", "features", tmp_path / "x.npy", "--transpose")
    assert "a word for each" in plain.fails("import", "features", tmp_path / "x.npy", "--axes", "images")


def test_a_symmetric_matrix_is_no_features(plain, tmp_path):
    for values in (squareform(pdist(X)), np.corrcoef(X), np.tril(squareform(pdist(X)))):
        np.save(tmp_path / "x.npy", values)
        words = advice(plain, r"--axes \S+", tmp_path / "x.npy")
        assert "90×90" in plain("import", "features", tmp_path / "x.npy", *words, "--dry-run").stderr


def test_numbered_shards(plain, tmp_path):
    for number in range(15):
        rows = SHUFFLE[6 * number : 6 * number + 6]
        np.savez(tmp_path / f"part_{number}.npz", x=X[rows], files=np.array(NAMES)[rows])
    assert "15 shards" in assert_same_numbers(plain, tmp_path)
    (tmp_path / "part_3.npz").unlink()
    assert_refused(plain, "gap: the shard numbered 3", "import", "features", tmp_path)


def test_numbered_layers_are_models(plain, tmp_path):
    for number in range(2):
        np.save(tmp_path / f"layer_{number}.npy", harness.make_features(number + 1))
    assert "2 models" in plain("import", "features", tmp_path, "--dry-run").stderr


def test_matlab73_cells(plain, tmp_path):
    save_matlab73(tmp_path / "x.mat")
    with h5py.File(tmp_path / "x.mat", "a") as file:
        cells = [file.create_dataset(f"#refs#/{i}", data=row[:, None]).ref for i, row in enumerate(X)]
        file["feats"] = np.array([cells], h5py.ref_dtype)
    assert_same_numbers(plain, tmp_path / "x.mat")


def test_matlab_cells_of_layers(plain, tmp_path):
    layers = np.empty(2, object)
    layers[:] = [X[:, :5], X]
    scipy.io.savemat(tmp_path / "x.mat", {"layers": layers})
    assert "layers/1 (90×5), layers/2 (90×12)" in plain.fails("import", "features", tmp_path / "x.mat")
    assert_same_numbers(plain, tmp_path / "x.mat:layers/2")


def numbered_study(folder, names):
    """A store in byte order, a function that makes a model in that order, and the rows of natural order."""
    names = sorted(names)
    natural = sorted(range(len(names)), key=lambda i: [int(n) for n in re.findall(r"\d+", names[i])])
    categories = pd.factorize(np.array([name.split("/")[0] for name in names]))[0]
    random = np.random.default_rng(0)
    common = random.normal(size=(categories.max() + 1, 8))[categories] + random.normal(size=(len(names), 8))

    def model():
        return common @ random.normal(size=(8, 40)) + 2 * random.normal(size=(len(names), 40))

    return store_of(folder, names), model, natural


def test_categories_favour_natural_order(tmp_path):
    names = [f"c{category}/{i}.png" for category in range(1, 13) for i in range(1, 3 + category % 5 * 2)]
    dimscope, model, natural = numbered_study(tmp_path, names)
    values = model() + 9 * np.eye(40)[[int(name[1:].split("/")[0]) for name in sorted(names)]]
    np.save(tmp_path / "m.npy", values)
    np.save(tmp_path / "x.npy", values[natural])

    assert_refused(dimscope, "fit the categories clearly better in natural", "import", "features", "x.npy")
    dimscope("import", "features", "m.npy")
    assert_same_numbers(dimscope, "x.npy", "--order", "natural")
    dimscope("import", "features", "x.npy", "--order", "store")


@pytest.mark.parametrize(
    "names",
    [
        [f"all/{i}.png" for i in range(1, 121)],
        [f"c{category}/{i}.png" for category in range(1, 13) for i in range(1, 6)],
        [f"c{category}/{i}.png" for category in range(1, 5) for i in range(1, 21)],
    ],
    ids=["flat", "folders", "within folders"],
)
def test_other_models_favour_natural_order(tmp_path, names):
    dimscope, model, natural = numbered_study(tmp_path, names)
    for number in range(20):
        np.save(tmp_path / f"right{number}.npy", model())
    np.save(tmp_path / "x.npy", model()[natural])
    np.save(tmp_path / "w.npy", np.abs(model()[natural] + 9))
    right = [f"right{number}.npy" for number in range(20)]

    cause = "rows of x have no names.*other models clearly better in natural"
    assert_refused(dimscope, cause, "import", "features", "x.npy", *right[:2])
    dimscope("import", "features", *right)
    assert_refused(dimscope, cause, "import", "features", "x.npy")
    assert_refused(dimscope, "natural order", "import", "embedding", "w.npy")
    assert_refused(dimscope, "natural order", "import", "neural", "x.npy")
    dimscope("import", "neural", "right0.npy")

    distances = squareform(pdist(model()))
    np.save(tmp_path / "rdm.npy", distances[np.ix_(natural, natural)])
    assert_refused(dimscope, "natural order", "import", "neural", "rdm.npy", "--rdm")
    np.save(tmp_path / "rdm.npy", distances)
    dimscope("import", "neural", "rdm.npy", "--rdm")

    random = np.random.default_rng(1)
    for number in range(20):
        np.save(tmp_path / f"right{number}.npy", random.normal(size=(len(names), 3 + number)))
    dimscope("import", "features", *right, "--replace", "--dry-run")


@pytest.mark.parametrize("kind", ["features", "embedding", "neural"])
def test_a_slow_import_does_not_undo_a_faster_one(empty, kind):
    for seed, name in enumerate(["old", "fast", "slow"]):
        np.save(empty.folder / f"{name}.npy", np.abs(harness.make_features(seed)))
    empty("import", kind, "old.npy", "--name", "m")

    os.mkfifo(empty.folder / "pipe")
    with empty.start("import", kind, "pipe", "--name", "m", "--replace") as slow:
        with (empty.folder / "pipe").open("wb") as pipe:
            empty("import", kind, "fast.npy", "--name", "m", "--replace")
            pipe.write((empty.folder / "slow.npy").read_bytes())
        assert "again" in slow.communicate()[1] and slow.returncode == 1
    empty("import", kind, "fast.npy", "--name", "m")


def with_python(dimscope, python):
    return {"env": {**dimscope.env, "DIMSCOPE_PYTHON": str(python)}}


def test_lzf(plain, tmp_path):
    with h5py.File(tmp_path / "x.h5", "w") as file:
        file.create_dataset("x", data=X[SHUFFLE].astype(">f4"), compression="lzf")
        file.create_dataset("files", data=SHUFFLED_NAMES.astype("S"), compression="lzf")
    assert_same_numbers(plain, tmp_path / "x.h5", **with_python(plain, sys.executable))


def test_without_python_the_message_says_how_to_get_it(plain, tmp_path):
    (tmp_path / "x.parquet").write_bytes(b"PAR1\x15\0")
    env = {**plain.env, "DIMSCOPE_PYTHON": "", "XDG_DATA_HOME": str(tmp_path)}
    assert_refused(plain, "Parquet.*bootstrap extract", "import", "features", tmp_path / "x.parquet", env=env)


MAKE_FILES = """
import os, numpy as np, pyarrow as pa, pyarrow.parquet as pq, torch
x, names = np.load("x.npy"), open("names.txt").read().split()
torch.save({"features": torch.tensor(x).bfloat16(), "paths": names, "epoch": 3}, "x.pt")
pq.write_table(pa.table({"image": names, "embedding": list(x.astype("f4"))}), "lists.parquet")
pq.write_table(pa.table({"stem": names, **{f"f{i}": x[:, i] for i in range(x.shape[1])}}), "wide.parquet")
class Code:
    def __reduce__(self):
        return os.mkdir, (os.path.abspath("ran"),)
torch.save({"features": torch.tensor(x), "more": Code()}, "code.pt")
"""


def test_torch_and_parquet(plain, tmp_path):
    data = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share")
    python = os.environ.get("DIMSCOPE_PYTHON") or data / "dimscope/python/bin/python"
    if not Path(python).exists():
        pytest.skip("needs the Python environment of `./bootstrap extract`")
    np.save(tmp_path / "x.npy", X[SHUFFLE])
    (tmp_path / "names.txt").write_text("\n".join(np.array(STEMS)[SHUFFLE]))
    subprocess.run([python, "-c", MAKE_FILES], cwd=tmp_path, check=True)

    for name in ("x.pt", "lists.parquet", "wide.parquet"):
        assert_same_numbers(plain, tmp_path / name)
    assert_refused(plain, "could run code.*numpy.save", "import", "features", tmp_path / "code.pt")
    assert not (tmp_path / "ran").exists()
