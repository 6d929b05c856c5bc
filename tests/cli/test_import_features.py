"""Which image each row goes to, what is said about the numbers, and that an import is all or nothing."""

import io
import resource
import unicodedata
import zipfile

import h5py
import harness
import numpy as np
import pandas as pd
import pytest
import scipy.io
from arrays import NAMES, SHUFFLE, STEMS, X, assert_refused, assert_same_numbers, store_of
from scipy.spatial.distance import pdist

LISTS = {
    "paths": "\n".join(NAMES[i] for i in SHUFFLE),
    "bare names": "".join(f"{STEMS[i]}.png\n" for i in SHUFFLE),
    "no extension": "".join(f"{STEMS[i]}\n\n" for i in SHUFFLE),
    "another machine": "".join(f"/scratch/set/{NAMES[i]}\n" for i in SHUFFLE),
    "other folders": "".join(f"/scratch/flat/{STEMS[i]}.JPG\n" for i in SHUFFLE),
    "Windows": "\ufeff" + "".join(f'"C:/set/{NAMES[i]}"\r\n'.replace("/", "\\") for i in SHUFFLE),
    "comment": "# in the loader's order\n" + "\n".join(NAMES[i] for i in SHUFFLE),
    "header": "filename\n" + "\n".join(NAMES[i] for i in SHUFFLE),
    "table": "Row;Category;File name\n" + "".join(f"{i};{NAMES[i]}\n".replace("/", ";") for i in SHUFFLE),
}


@pytest.mark.parametrize("kind", LISTS)
def test_row_list(plain, tmp_path, kind):
    np.save(tmp_path / "x.npy", X[SHUFFLE])
    (tmp_path / "rows").write_text(LISTS[kind], newline="")
    assert "joined by name" in assert_same_numbers(plain, tmp_path / "x.npy", "--rows", tmp_path / "rows")


def test_further_rows_are_cut_and_counted(plain, tmp_path):
    np.save(tmp_path / "x.npy", np.vstack([np.full((2, 12), np.nan), X]))
    (tmp_path / "rows").write_text("\n".join(["yak/1.png", "yak/2.png", *NAMES]))
    assert "2 of its 92 rows" in assert_same_numbers(plain, tmp_path / "x.npy", "--rows", tmp_path / "rows")


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        (["a/1", "a/2", "b/1", "b/9"], "missing the image b/3.png; its 'b/9' .name 4. fits no image"),
        (["a/1", "a/2", "b/1", "a/2"], "names the image a/2.png twice"),
        (["1", "a/2", "b/1", "b/3"], "name 1: '1' is ambiguous: it fits both a/1.png and b/1.png"),
        (["a/1", "a/2", "b/1"], "x.npy has 4 rows, but rows has 3 names"),
    ],
)
def test_bad_row_list(tmp_path, names, cause):
    dimscope = store_of(tmp_path, ["a/1.png", "a/2.png", "b/1.png", "b/3.png"])
    np.save(tmp_path / "x.npy", X[:4])
    (tmp_path / "rows").write_text("\n".join(names))
    assert_refused(dimscope, cause, "import", "features", "x.npy", "--rows", "rows")


def test_table_of_rows_tells_namesakes_apart(tmp_path):
    dimscope = store_of(tmp_path, ["a/1.png", "a/2.png", "b/1.png", "b/2.png"])
    np.save(tmp_path / "m.npy", X[:4])
    np.save(tmp_path / "reversed.npy", X[3::-1])
    pd.read_csv(tmp_path / "images.csv")[::-1].to_csv(tmp_path / "rows.csv")
    dimscope("import", "features", "m.npy")
    assert_same_numbers(dimscope, "reversed.npy", "--rows", "rows.csv")


def test_numbered_folders_get_a_warning_with_both_orders(tmp_path):
    dimscope = store_of(tmp_path, [f"{folder}/{name}.png" for folder in ("1", "10", "2") for name in "ab"])
    np.save(tmp_path / "x.npy", X[:6])
    message = dimscope("import", "features", "x.npy").stderr
    assert "byte order (1, 10, 2), not in natural order (1, 2, 10)" in message
    assert "order (" not in dimscope("import", "features", "x.npy", "--rows", "images.csv").stderr


def test_dry_run_shows_the_pairing_and_changes_nothing(empty):
    pd.DataFrame(X, index=NAMES)[::-1].to_csv(empty.folder / "x.csv")
    before = (empty.store / "data.mdb").read_bytes()
    message = empty("import", "features", "x.csv", "--dry-run").stderr
    assert "90×12" in message and "row 89 is apple/apple_00.png" in message
    assert (empty.store / "data.mdb").read_bytes() == before


def with_value(value, kind="f4"):
    values = X.astype(kind)
    values[17, 5] = value
    return values


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        (X[1:], "has 89 rows, but the store has 90 images"),
        (with_value(np.nan), "NaN or a missing value at row 17, column 5"),
        (with_value(np.inf, "f2"), "infinite value at row 17, column 5.*float32"),
        (np.tile(X[0], (90, 1)), "all 90 rows of .* are identical"),
    ],
)
def test_one_bad_file_stops_all(empty, values, cause):
    np.save(empty.folder / "a.npy", X)
    np.save(empty.folder / "b.npy", values)
    assert_refused(empty, cause, "import", "features", "a.npy", "b.npy")


def test_replace(empty):
    np.save(empty.folder / "m.npy", X)
    np.save(empty.folder / "other.npy", -X)
    empty("import", "features", "other.npy", "--name", "m")
    assert_refused(empty, "already has other features.*--replace", "import", "features", "m.npy")
    empty("import", "features", "m.npy", "--replace")
    assert_same_numbers(empty, "m.npy")


def test_a_name_cannot_pass_for_an_option(empty):
    np.save(empty.folder / "m.npy", X)
    assert "no - in front" in empty.fails("import", "features", "m.npy", "--name=-vit", status=2)


def test_folder_of_models(empty):
    folder = empty.folder / "features"
    folder.mkdir()
    np.save(folder / "ViT B,16.npy", X)
    np.savetxt(folder / "text.txt", harness.make_features(1))
    (folder / "notes.txt").write_text("Extracted 2024 05 12\nby Ada\n")
    (folder / "log.txt").write_text("epoch loss\n" + "1 0.5\n" * 20 + "done\n")
    (folder / "._ViT.npy").write_bytes(b"\0\5\26\7")
    assert "skipped" in empty("import", "features", folder).stderr
    assert [row["model"] for row in empty.table("list", "models")] == ["ViT_B_16", "text"]


def test_a_cut_off_text_file_stops_its_folder(empty):
    folder = empty.folder / "features"
    folder.mkdir()
    for seed in range(2):
        np.savetxt(folder / f"m{seed}.txt", harness.make_features(seed))
    (folder / "m1.txt").write_bytes((folder / "m1.txt").read_bytes()[:-100])
    assert_refused(empty, "m1.txt.*cut off", "import", "features", folder)


def test_accents_in_two_forms_are_one_name(tmp_path):
    names = ["Käse/a.png", "Brot/b.png", "Brot/ä.png"]
    dimscope = store_of(tmp_path, [unicodedata.normalize("NFD", name) for name in names])
    np.save(tmp_path / "x.npy", X[:3])
    (tmp_path / "rows.txt").write_text("\n".join(names))
    assert "joined by name" in dimscope("import", "features", "x.npy", "--rows", "rows.txt").stderr


def test_twins(plain, tmp_path):
    noise = np.random.default_rng(0).normal(size=X.shape)
    models = {"copy": X.astype("f2"), "rerun": X + 1e-3 * noise, "cousin": X + 0.3 * noise}
    said = {}
    for name, values in models.items():
        np.save(tmp_path / f"{name}.npy", values)
        said[name] = plain("import", "features", tmp_path / f"{name}.npy", "--dry-run").stderr
    assert "copy and m have the same features" in said["copy"]
    assert "rerun and m have almost the same features" in said["rerun"]
    assert "same features" not in said["cousin"]


def test_twins_with_another_preprocessing(empty):
    random = np.random.default_rng(0)
    shared = random.normal(size=(len(NAMES), 256))
    models = {"a": shared, "b": shared + 0.5 * random.normal(size=shared.shape), "c": shared[:, ::-1]}
    for name, values in models.items():
        np.save(empty.folder / f"{name}.npy", values)
    said = empty("import", "features", "a.npy", "b.npy", "c.npy").stderr
    assert "b and a have units that respond alike" in said and said.count("twins") == 1
    (empty.folder / "models.csv").write_text("model,network\na,net\nb,net\n")
    empty("import", "metadata", "models.csv")
    assert "twins" not in empty("import", "features", "b.npy", "--replace").stderr


def test_hard_numbers_keep_their_distances(empty):
    mostly_alike = X.copy()
    mostly_alike[:75] = X[0]
    near_limit = (59000 + 320 * X).clip(max=65000).astype("f2")
    models = {
        "plain": X,
        "fortran": np.asfortranarray(X.astype(">f4")),
        "near_limit": near_limit,
        "offset": (10000 + X).astype("f4"),
        "constant_column": np.hstack([X, np.full((90, 1), 1e6)]),
        "mostly_alike": mostly_alike,
    }
    for name, values in models.items():
        np.save(empty.folder / f"{name}.npy", values)
    message = empty("import", "features", *(f"{name}.npy" for name in models)).stderr
    assert "74 duplicate rows: apple/apple_01.png is identical to apple/apple_00.png" in message
    empty("compute", *harness.QUICK_FIT)
    found = {row["model"]: row for row in empty.table("list", "models")}
    alike = found.pop("mostly_alike")
    assert alike["median_distance"] > 0 and 0 < alike["explained_variance"] <= 1
    for name, row in found.items():
        expected = np.median(pdist(near_limit.astype("f8") if name == "near_limit" else X))
        assert row["median_distance"] == pytest.approx(expected, rel=1e-6), name


def test_embedding_comes_back_in_the_store_order(empty):
    w = np.abs(X[:, :4]).astype("f4")
    pd.DataFrame(w, index=NAMES).iloc[SHUFFLE].to_csv(empty.folder / "w.csv")
    empty("import", "embedding", "w.csv")
    np.testing.assert_array_equal(empty.embedding("w"), w)
    assert "unknown" in empty.fails("export", "embedding", "unknown", status=None)


def test_twin_embeddings(empty):
    for name in "abc":
        np.save(empty.folder / f"{name}.npy", np.abs(X[:, :4]))
    assert "b and a have the same embedding" in empty("import", "embedding", "a.npy", "b.npy").stderr
    assert "c and a have the same embedding" in empty("import", "embedding", "c.npy").stderr


def test_dead_dimension_and_rounding_noise(empty):
    w = np.abs(X[:, :4])
    w[:, 2] = 0
    w[5, 1] = -0.0005
    np.save(empty.folder / "a.npy", w)
    np.save(empty.folder / "b.npy", np.abs(X[:, 2:6]))
    message = empty("import", "embedding", "a.npy", "b.npy").stderr
    assert "flagged as dead: 2" in message and "1 slightly negative loading (down to -0.0005)" in message
    np.testing.assert_array_equal(empty.embedding("a"), w.clip(0))
    empty("compute")
    for words in (["dims"], ["models"], ["matches", "a:2"], ["matches", "b:0"]):
        assert "nan" not in empty("list", *words, "--format", "csv").stdout.lower()
    assert all(row["universality"] is not None for row in empty.table("list", "models"))


@pytest.mark.parametrize(
    ("w", "cause"),
    [
        (X, "negative loading .* at row .*import features"),
        (np.zeros((90, 3)), "no dimensions"),
        (np.eye(90), "rank, 90, must be less than the number of images"),
    ],
)
def test_bad_embedding(empty, w, cause):
    np.save(empty.folder / "w.npy", w)
    assert_refused(empty, cause, "import", "embedding", "w.npy")


def npy_header(shape):
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(header, {"descr": "<f4", "fortran_order": False, "shape": shape})
    return header.getvalue()


def save_boasting_zip(path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("x.npy", npy_header((90, 12)))
        archive.getinfo("x.npy").file_size = 1 << 40


def save_huge_hdf5(path):
    with h5py.File(path, "w") as file:
        file.create_dataset("x", (90, 1 << 32), "f4", chunks=(1, 1024))[0, 0] = 1


def save_hole(path):
    with path.open("w") as file:
        file.write("a.png\n" * 200)
        file.truncate(3 << 30)


def within(size):
    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (size, size))
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))

    return {} if harness.SANITIZED else {"preexec_fn": limit}


PAST_LIMITS = {
    "rows.npy": (lambda p: p.write_bytes(npy_header((10**9, 8))), "limit of 10,000,000 rows"),
    "columns.npy": (lambda p: p.write_bytes(npy_header((90, 1 << 30))), "limit of 16,777,216 values"),
    "overflow.npy": (lambda p: p.write_bytes(npy_header((90, 1 << 62, 1 << 62))), "limit of"),
    "inflated.npz": (save_boasting_zip, "would inflate to 1.0 TiB, past the limit"),
    "columns.h5": (save_huge_hdf5, "limit of 16,777,216 values"),
    "header.safetensors": (lambda p: p.write_bytes(b"\0\0\0\xf0\0\0\0\0{}"), "header past the limit"),
    "line.csv": (lambda p: p.write_text("1" * (65 << 20)), "longer than the limit"),
}


@pytest.mark.parametrize("name", PAST_LIMITS)
def test_limits(plain, tmp_path, name):
    save, cause = PAST_LIMITS[name]
    save(tmp_path / name)
    assert_refused(plain, cause, "import", "features", tmp_path / name, **within(600 << 20))
    (tmp_path / name).unlink()


def test_limit_of_a_row_list(plain, tmp_path):
    save_hole(tmp_path / "rows")
    words = ["import", "features", "m.npy", "--rows", tmp_path / "rows"]
    assert_refused(plain, "3.0 GiB, past the limit", *words, **within(600 << 20))


def test_file_larger_than_memory_streams(empty):
    tokens = np.lib.format.open_memmap(empty.folder / "tokens.npy", "w+", "f8", (90, 100_000, 12))
    tokens[:, 0] = X
    tokens.flush()
    np.save(empty.folder / "m.npy", X)
    empty("import", "features", "m.npy")
    assert_same_numbers(empty, "tokens.npy", "--pool", "first", **within(600 << 20))


def test_objects(dimscope, shared):
    objects = shared / "objects"
    dimscope = store_of(dimscope.folder, (objects / "rows.txt").read_text().split()[::-1])
    message = dimscope("import", "features", objects / "features", "--rows", objects / "rows.txt").stderr
    assert "imported 8 models" in message and "same features" not in message
    path = objects / "expected" / "embeddings" / "resnet18.npy"
    dimscope("import", "embedding", path, "--rows", objects / "rows.txt")
    np.testing.assert_array_equal(dimscope.embedding("resnet18"), np.load(path)[::-1].astype("f4"))


def test_files_of_other_tools(tmp_path, shared):
    files = shared / "files"
    with h5py.File(files / "featureCNN.h5") as file:
        keras = [name.decode() for name in file["dataset_2"]][::-1], file["dataset_1"][:][::-1]
    matlab = scipy.io.loadmat(files / "googlenet_dslr.mat")["fts"]
    per_image = [np.load(path) for path in sorted((files / "net2brain").iterdir())]
    layer = per_image[0].files[-1]
    cases = {
        "featureCNN.h5": keras,
        "googlenet_dslr.mat": ([f"{i:03}.png" for i in range(len(matlab))], matlab),
        f"net2brain:{layer}": (
            [f"image_0{i}.jpg" for i in (4, 3, 2, 1)],
            [file[layer].ravel() for file in per_image[::-1]],
        ),
    }
    for i, (path, (names, values)) in enumerate(cases.items()):
        dimscope = store_of(tmp_path / str(i), names)
        np.save(dimscope.folder / "m.npy", values)
        dimscope("import", "features", "m.npy")
        assert_same_numbers(dimscope, files / path, "--pool", "flatten")
