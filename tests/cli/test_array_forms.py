"""Every form of array, as its own program writes it, must give the numbers of the plain .npy."""

import csv
import gzip
import json
import pickle
import subprocess
import zipfile

import h5py
import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse
from arrays import (
    NAMES,
    SHUFFLE,
    STEMS,
    X,
    assert_refused,
    assert_same_numbers,
    save_matlab73,
)

N, D = X.shape


def save_safetensors(path, tensors):
    header, data = {"__metadata__": {"format": "pt"}}, b""
    for name, (kind, values) in tensors.items():
        span = [len(data), len(data) + values.nbytes]
        header[name] = {"dtype": kind, "shape": values.shape, "data_offsets": span}
        data += values.tobytes()
    text = json.dumps(header).encode()
    path.write_bytes(len(text).to_bytes(8, "little") + text + data)


def save_hdf5(path, datasets, **options):
    with h5py.File(path, "w") as file:
        for name, values in datasets.items():
            file.create_dataset(name, data=values, **options)


def save_names_as_attribute(path, owner, names):
    with h5py.File(path, "w") as file:
        file["a/x"] = X[SHUFFLE]
        file[owner].attrs.update({"files": names, "author": "lab", "axes": ["image", "unit"]})


def labelled_frame(**headings):
    """The shuffled rows, after their names and a class under the given headings."""
    frame = pd.DataFrame(X).add_prefix("V")
    frame.insert(0, headings["number"], np.arange(N) // 15)
    frame.insert(0, headings["name"], NAMES)
    return frame.iloc[SHUFFLE]


def save_npy_version(path, version):
    with path.open("wb") as file:
        np.lib.format.write_array(file, X, version)


def save_zip64(path):
    with zipfile.ZipFile(path, "w") as archive, archive.open("x.npy", "w", force_zip64=True) as member:
        np.save(member, X)


def shuffled_frame(names=NAMES):
    return pd.DataFrame(X, index=names).iloc[SHUFFLE]


def as_records(names):
    return np.array([(name, 1) for name in names], [("name", "S40"), ("bytes", "i4")])


def as_cells(rows):
    cells = np.empty(len(rows), object)
    cells[:] = list(rows)
    return cells


def save_struct_array(path):
    images = np.array([(NAMES[i], X[i]) for i in SHUFFLE], [("file", object), ("feats", object)])
    scipy.io.savemat(path, {"images": images}, do_compression=True)


def save_vectors(path, spell):
    pd.DataFrame({"file": NAMES, "embedding": [spell(row) for row in X]}).iloc[SHUFFLE].to_csv(path)


def save_commented_header(path):
    header = ",".join(["label", *(f"f{i}" for i in range(D))])
    np.savetxt(path, np.c_[np.arange(N) // 15, X], delimiter=",", header=header)


BFLOAT16 = (X.astype("f4").view("u4") >> 16).astype("u2")
SHUFFLED_NAMES = np.array(NAMES)[SHUFFLE]
FORMS = {
    "float16.npy": lambda p: np.save(p, X.astype("f2")),
    "big_endian.npy": lambda p: np.save(p, X.astype(">f4")),
    "fortran.npy": lambda p: np.save(p, X.T.copy().T),
    "fortran_big_endian.npy": lambda p: np.save(p, np.asfortranarray(X.astype(">f2"))),
    "version2.npy": lambda p: save_npy_version(p, (2, 0)),
    "version3.npy": lambda p: save_npy_version(p, (3, 0)),
    "short_axes.npy": lambda p: np.save(p, X.reshape(N, 1, D, 1)),
    "stored.npz": lambda p: np.savez(p, x=X, labels=np.arange(N), mean=X[:3]),
    "deflated_fortran.npz": lambda p: np.savez_compressed(p, np.asfortranarray(X)),
    "zip64.npz": save_zip64,
    "names.npz": lambda p: np.savez_compressed(p, x=X[SHUFFLE], files=SHUFFLED_NAMES),
    "member_per_image.npz": lambda p: np.savez(p, **{STEMS[i]: X[i] for i in SHUFFLE}),
    "v5.mat": lambda p: scipy.io.savemat(p, {"x": X, "labels": np.arange(N)}),
    "v7_struct.mat": lambda p: scipy.io.savemat(p, {"a": {"b": {"x": X.astype("f4")}}}, do_compression=True),
    "cell_names.mat": lambda p: scipy.io.savemat(p, {"x": X[SHUFFLE], "n": SHUFFLED_NAMES.astype(object)}),
    "char_names.mat": lambda p: scipy.io.savemat(p, {"x": X[SHUFFLE], "n": SHUFFLED_NAMES}),
    "variable_per_image.mat": lambda p: scipy.io.savemat(p, {STEMS[i]: X[i] for i in SHUFFLE}),
    "records.mat": lambda p: scipy.io.savemat(p, {"x": X[SHUFFLE], "files": as_records(SHUFFLED_NAMES)}),
    "cells.mat": lambda p: scipy.io.savemat(p, {"x": as_cells(X)}),
    "struct_array.mat": save_struct_array,
    "v73.mat": lambda p: save_matlab73(p, x=X),
    "v73_columns.mat": lambda p: save_matlab73(p, x=X.T),
    "nested.h5": lambda p: save_hdf5(p, {"a/b/x": X.astype(">f4"), "a/y": np.arange(N)}),
    "chunked.h5": lambda p: save_hdf5(p, {"x": X.astype("f2")}, chunks=(7, 5), compression="gzip"),
    "names.h5": lambda p: save_hdf5(p, {"x": X[SHUFFLE], "files": SHUFFLED_NAMES.tolist()}),
    "fixed_names.h5": lambda p: save_hdf5(p, {"x": X[SHUFFLE], "files": SHUFFLED_NAMES.astype("S")}),
    "attribute.h5": lambda p: save_names_as_attribute(p, "a/x", SHUFFLED_NAMES.tolist()),
    "root_attribute.h5": lambda p: save_names_as_attribute(p, "/", SHUFFLED_NAMES.astype("S")),
    "f32.safetensors": lambda p: save_safetensors(p, {"bias": ("F64", X[0]), "x": ("F32", X.astype("f4"))}),
    "f16.safetensors": lambda p: save_safetensors(p, {"x": ("F16", X.astype("f2"))}),
    "bf16.safetensors": lambda p: save_safetensors(p, {"x": ("BF16", BFLOAT16)}),
    "savetxt.txt": lambda p: np.savetxt(p, X, header="made by\nNumPy"),
    "commented_header.csv": save_commented_header,
    "lists.csv": lambda p: save_vectors(p, lambda row: str(row.tolist())),
    "printed_arrays.csv": lambda p: save_vectors(p, str),
    "names_in_the_middle.csv": lambda p: (
        pd.DataFrame(X)
        .assign(file=NAMES)[[*range(5), "file", *range(5, D)]]
        .iloc[SHUFFLE]
        .rename(columns=lambda name: f"f{name}")
        .to_csv(p, index=False)
    ),
    "aligned.txt": lambda p: np.savetxt(p, X, fmt="%12.4f"),
    "savetxt.csv": lambda p: np.savetxt(p, X, delimiter=",", newline="\r\n"),
    "pandas.csv": lambda p: pd.DataFrame(X).to_csv(p),
    "pandas_no_index.csv": lambda p: pd.DataFrame(X).to_csv(p, index=False),
    "pandas_no_header.csv": lambda p: pd.DataFrame(X).to_csv(p, header=False),
    "pandas_twice.csv": lambda p: pd.DataFrame(X).rename_axis("Unnamed: 0").reset_index().to_csv(p),
    "pandas_thrice.csv": lambda p: (
        pd.DataFrame(X).reset_index(names="Unnamed: 0").reset_index(names="Unnamed: 0.1").to_csv(p)
    ),
    "spelled_headings.csv": lambda p: labelled_frame(name="File Name", number="Class ID").to_csv(
        p, index=False
    ),
    "unknown_heading.csv": lambda p: labelled_frame(name="picture", number="label").to_csv(p, index=False),
    "target_last.csv": lambda p: (
        pd.DataFrame(X).assign(file=NAMES, target=1).iloc[SHUFFLE].to_csv(p, index=False)
    ),
    "target_first.csv": lambda p: (
        pd.DataFrame(X).add_prefix("V").set_index(np.arange(N) // 15).to_csv(p, index_label="target")
    ),
    "class_then_name.csv": lambda p: labelled_frame(name="file", number="class").set_index("class").to_csv(p),
    "pandas_names.tsv": lambda p: shuffled_frame().to_csv(p, sep="\t"),
    "index_and_names.csv": lambda p: shuffled_frame().add_prefix("V").reset_index(names="X").to_csv(p),
    "bare_names.csv": lambda p: shuffled_frame(STEMS).to_csv(p, header=False),
    "names_last.csv": lambda p: pd.DataFrame(X).assign(file=NAMES).iloc[SHUFFLE].to_csv(p, index=False),
    "quoted.csv": lambda p: shuffled_frame().add_prefix("V").to_csv(p, quoting=csv.QUOTE_ALL),
    "r_table.txt": lambda p: shuffled_frame().add_prefix("V").to_csv(p, sep=" ", index_label=False),
    "minus_sign.csv": lambda p: p.write_text(shuffled_frame().to_csv().replace("-", "\N{MINUS SIGN}")),
    "german.csv": lambda p: shuffled_frame().to_csv(p, sep=";", decimal=",", encoding="utf-8-sig"),
}


@pytest.mark.parametrize("name", FORMS)
def test_form(plain, tmp_path, name):
    FORMS[name](tmp_path / name)
    assert_same_numbers(plain, tmp_path / name)


@pytest.mark.parametrize("kind", ["u1", "i1", ">i2", "u2", "i4", ">u4", "i8", "u8", "?"])
def test_integers(empty, kind):
    values = (X * 8).astype("i8").astype(kind)
    np.save(empty.folder / "m.npy", values.astype("f8"))
    np.save(empty.folder / "integers.npy", values)
    empty("import", "features", "m.npy")
    assert_same_numbers(empty, "integers.npy")


def test_one_other_number_is_noticed(plain, tmp_path):
    changed = X.copy()
    changed[-1, -1] += 0.125
    np.save(tmp_path / "m.npy", changed)
    assert "already has other features" in plain.fails("import", "features", tmp_path / "m.npy", "-n")


def test_pipe(plain, tmp_path):
    np.savez(tmp_path / "x.npz", X)
    with subprocess.Popen(["cat", tmp_path / "x.npz"], stdout=subprocess.PIPE) as cat:
        assert_same_numbers(plain, "/dev/stdin", stdin=cat.stdout)


def test_choice_among_arrays(plain, tmp_path):
    path = tmp_path / "layers.h5"
    save_hdf5(path, {"net/early": -X[:, :5], "net/late": X})
    assert "net/early (90×5), net/late (90×12)" in plain.fails("import", "features", path)
    assert "no array named 'last'" in plain.fails("import", "features", f"{path}:last")
    assert_same_numbers(plain, f"{path}:late")


def test_transposed(plain, tmp_path):
    np.save(tmp_path / "t.npy", X.T.copy())
    assert "add --transpose" in plain.fails("import", "features", tmp_path / "t.npy")
    assert_same_numbers(plain, tmp_path / "t.npy", "--transpose")


def test_transposed_text_is_joined_by_its_header(plain, tmp_path):
    shuffled_frame().T.to_csv(tmp_path / "t.csv")
    assert_same_numbers(plain, tmp_path / "t.csv", "--transpose")


SWING = np.array([1, -3, 2, 0])
POOLED = {
    "tokens, mean": (X[:, None, :] + SWING[:, None], "mean"),
    "tokens, first": (X[:, None, :] + SWING[::-1, None], "first"),
    "maps": (X[:, :, None, None] + SWING.reshape(2, 2), "mean"),
    "maps, channels last": (X[:, None, None, :] + SWING.reshape(2, 2, 1), "mean"),
    "flattened": (X.reshape(N, 3, 2, 2), "flatten"),
}


@pytest.mark.parametrize("case", POOLED)
def test_pooling(plain, tmp_path, case):
    values, pool = POOLED[case]
    np.save(tmp_path / "c.npy", values.astype("f2"))
    np.save(tmp_path / "f.npy", np.asfortranarray(values))
    save_matlab73(tmp_path / "m.mat", x=values)
    for path in tmp_path.iterdir():
        assert_same_numbers(plain, path, "--pool", pool)


def test_tokens_ask_for_pooling(plain, tmp_path):
    np.lib.format.open_memmap(tmp_path / "vit.npy", "w+", "f2", (N, 197, 768))
    message = plain.fails("import", "features", tmp_path / "vit.npy")
    assert "90×197×768" in message and "--pool" in message


def test_thingsvision_folder(plain, tmp_path):
    folder = tmp_path / "alexnet" / "classifier.4"
    folder.mkdir(parents=True)
    np.save(folder / "features.npy", X[SHUFFLE])
    (folder / "file_names.txt").write_text("".join(f"/data/images/{name}\n" for name in SHUFFLED_NAMES))
    assert_same_numbers(plain, folder)
    assert "alexnet.classifier.4: " in plain("import", "features", tmp_path, "--dry-run").stderr


def test_names_that_cannot_be_read_stop_the_import(plain, tmp_path):
    save_hdf5(tmp_path / "records.h5", {"x": X, "files": as_records(NAMES)})
    np.savez(tmp_path / "pickled.npz", x=X, files=np.array(NAMES, object))
    with h5py.File(tmp_path / "pandas.h5", "w") as file:
        file["df/block0_values"] = X
        block = file.create_dataset("df/block1_values", (1,), h5py.vlen_dtype("u1"))
        block[0], block.attrs["PSEUDOATOM"] = np.frombuffer(pickle.dumps(NAMES), "u1"), b"object"
    for path in tmp_path.iterdir():
        assert_refused(
            plain, "may name the rows, but cannot be read.*--order store", "import", "features", path
        )
        assert_same_numbers(plain, path, "--order", "store")


def test_lists_that_disagree_stop_the_import(plain, tmp_path):
    path = tmp_path / "x.h5"
    save_hdf5(path, {"x": X[SHUFFLE], "files": SHUFFLED_NAMES.tolist()})
    with h5py.File(path, "a") as file:
        file.attrs["all_files"] = file["files"].attrs["sorted"] = NAMES
    assert_refused(plain, "two lists disagree.*--rows LIST --order list", "import", "features", path)
    assert_same_numbers(plain, path, "--rows", f"{path}:files", "--order", "list")


def test_shards(plain, tmp_path):
    for first in range(0, N, 8):
        np.save(tmp_path / f"features_{first}-{first + 8}.npy", X[SHUFFLE][first : first + 8])
    (tmp_path / "file_names.txt").write_text("\n".join(SHUFFLED_NAMES))
    np.save(tmp_path / "targets.npy", np.arange(N))
    assert_same_numbers(plain, tmp_path)
    (tmp_path / "features_16-24.npy").unlink()
    assert "gap: the shard of rows 16-24" in plain.fails("import", "features", tmp_path)


def test_net2brain_file_per_image(plain, tmp_path):
    for stem, row in zip(STEMS, X, strict=True):
        np.savez(tmp_path / f"RN50_{stem}.npz", layer1=-row[None], layer2=row[None])
    assert "layer1 (1×12), layer2 (1×12)" in plain.fails("import", "features", tmp_path)
    assert_same_numbers(plain, f"{tmp_path}:layer2")


def cut(save):
    def save_and_cut(path):
        save(path)
        path.write_bytes(path.read_bytes()[:-200])

    return save_and_cut


def flip_bit(path):
    np.savez(path, X)
    content = bytearray(path.read_bytes())
    content[2000] ^= 1
    path.write_bytes(content)


def text_with(cell):
    rows = X.astype(str)
    rows[40, 3] = cell
    return lambda path: np.savetxt(path, rows, fmt="%s", delimiter=";")


LFS_POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n"
RDS = b"X\n\0\0\0\3\0\4\2\2\0\3\5\0\0\0\0\5UTF-8"
REFUSED = {
    "dictionary.npz": (lambda p: np.savez(p, x={"a": X}), "pickled.*allow_pickle=True.*numpy.save"),
    "void.npy": (lambda p: np.save(p, BFLOAT16.view("V2")), "bfloat16.*float32"),
    "plain.pkl": (lambda p: p.write_bytes(pickle.dumps(X)), "pickle.*numpy.save"),
    "pointer.npy": (lambda p: p.write_text(LFS_POINTER), "Git LFS pointer.*git lfs pull"),
    "usual.rds": (lambda p: p.write_bytes(gzip.compress(RDS)), "gzip.*rds.*write.csv"),
    "plain.rds": (lambda p: p.write_bytes(RDS), "only R.*write.csv"),
    "plain.RData": (lambda p: p.write_bytes(b"RDX3\n" + RDS), "only R.*write.csv"),
    "complex.npy": (lambda p: np.save(p, X + 1j), "complex"),
    "sparse.mat": (lambda p: scipy.io.savemat(p, {"x": scipy.sparse.csc_matrix(X)}), "sparse.*full"),
    "empty.npy": (lambda p: p.touch(), "it is empty"),
    "no_rows.npy": (lambda p: np.save(p, X[:0]), "empty"),
    "cut.npy": (cut(lambda p: np.save(p, X)), "cut off"),
    "cut.npz": (cut(lambda p: np.savez(p, X)), "cut-off"),
    "cut.mat": (cut(lambda p: scipy.io.savemat(p, {"x": X})), "cut off"),
    "cut.h5": (cut(lambda p: save_hdf5(p, {"x": X})), "cut off"),
    "cut.safetensors": (cut(lambda p: save_safetensors(p, {"x": ("F64", X)})), "cut off"),
    "cut.txt": (cut(lambda p: np.savetxt(p, X)), "line 90.*cut off"),
    "flipped.npz": (flip_bit, "CRC"),
    "old.mat": (lambda p: scipy.io.savemat(p, {"x": X}, format="4"), "MATLAB v4.*-v7"),
    "vectors.csv": (lambda p: p.write_text('a,"[1, 2]"\nb,"[1, ..., 2]"\n'), "line 2.*vector of 2 numbers"),
    "word.csv": (text_with("oops"), "line 41, column 4: 'oops' is not a number"),
    "gap.csv": (text_with(""), "missing value at row 40, column 3"),
    "thousands.tsv": (lambda p: p.write_text("1,704\t213\n2,776\t261\n"), "1,234.*decimals or thousands"),
    "thousands.csv": (lambda p: p.write_text("1.704;213\n2.776;261\n"), "1.234.*decimals or thousands"),
    "millions.tsv": (lambda p: p.write_text("1,704\t213\n2,776,000\t261\n"), "line 2.*thousands"),
    "title.csv": (
        lambda p: p.write_text("Features, layer 4\n0.5,1,2\n0.25,3,4\n"),
        "it is a title, or '0.5'",
    ),
    "two_marks.csv": (text_with("1,234"), "line 41, column 4: '1,234'.*thousands"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_refusal(plain, tmp_path, name):
    save, cause = REFUSED[name]
    save(tmp_path / name)
    assert_refused(plain, f"{name}.*{cause}", "import", "features", tmp_path / name)
