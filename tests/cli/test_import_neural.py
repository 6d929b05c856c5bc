"""Recordings as labs have them. Their stored numbers are seen through `analyze encoding`."""

import re

import numpy as np
import pandas as pd
import pytest
from arrays import NAMES, SHUFFLE, X, assert_refused, save_matlab73
from scipy.spatial.distance import pdist, squareform

REPEATS, SITES = 4, 6
RANDOM = np.random.default_rng(2)
SIGNAL = X @ RANDOM.normal(size=(X.shape[1], SITES))
TRIALS = SIGNAL + np.arange(1, SITES + 1) * RANDOM.normal(size=(REPEATS, *SIGNAL.shape))
MEANS = TRIALS.mean(axis=0)


@pytest.fixture
def lab(plain, tmp_path):
    dimscope = plain.copy_to(tmp_path)
    np.save(tmp_path / "means.npy", MEANS)
    order = RANDOM.permutation(REPEATS * len(NAMES))
    np.save(tmp_path / "trials.npy", TRIALS.reshape(-1, SITES)[order])
    table = pd.DataFrame({"Image": np.tile(NAMES, REPEATS)[order], "Run": np.arange(len(order)) // 30})
    table.to_csv(tmp_path / "trials.csv", sep=";", index=False)
    return dimscope


def encodings(dimscope):
    rows = dimscope.table("analyze", "encoding", "--from", "features", "--reliability", "-1")
    return {row["recording"]: row for row in rows}


def assert_same_recording(dimscope, first, second):
    """Another recording under the same name is refused, so the second import shows that they are one."""
    dimscope("import", "neural", *first, "--name", "same", "--replace")
    dimscope("import", "neural", *second, "--name", "same")


def test_repeats_are_averaged_and_give_the_reliability(lab):
    between, within = REPEATS * MEANS.var(axis=0, ddof=1), TRIALS.var(axis=0, ddof=1).mean(axis=0)
    icc = 1 - within / between  # ICC(1,k) of a one-way analysis of variance
    message = lab("import", "neural", "trials.npy", "--trials", "trials.csv").stderr
    assert f"mean reliability {icc.mean():.3f} (from the repeats)" in message
    lab("import", "neural", "means.npy")
    found = encodings(lab)
    assert found["trials"]["score"] == pytest.approx(found["means"]["score"], abs=1e-6)
    assert found["trials"]["ceiling"] == pytest.approx(np.sqrt(icc).mean(), abs=1e-6)


def test_sorted_tables_are_put_right_or_refused(lab):
    table = pd.read_csv(lab.folder / "trials.csv", sep=";")
    by_image = table.rename_axis("row").sort_values("Image")
    by_image.to_csv(lab.folder / "sorted.csv")
    plain = ["trials.npy", "--trials", "trials.csv"]
    assert_same_recording(lab, plain, ["trials.npy", "--trials", "sorted.csv"])
    responses = pd.DataFrame(np.load(lab.folder / "trials.npy")).add_prefix("ch")
    table.join(responses).to_csv(lab.folder / "long.csv", index=False)
    assert_same_recording(lab, plain, ["long.csv", "--trials", "long.csv"])
    table.join(responses).sort_values("Image").to_csv(lab.folder / "long.csv", index=False)
    assert_refused(lab, "put both in one order", "import", "neural", "long.csv", "--trials", "trials.csv")


def test_named_sites_are_joined_by_name(lab):
    pd.DataFrame(MEANS).add_prefix("ch").to_csv(lab.folder / "means.csv", index=False)
    sites = pd.DataFrame({"site": [f"ch{i}" for i in range(SITES)], "region": ["V4"] * 2 + ["IT"] * 4})
    sites[::-1].to_csv(lab.folder / "sites.csv", index=False)
    assert_same_recording(
        lab, ["means.csv", "--sites", "sites.csv"], ["means.npy", "--sites", "0:2", "--region", "v4"]
    )
    assert set(encodings(lab)) == {"same.IT", "same.V4"}


def test_every_kind_of_names_orders_a_matrix(lab):
    names, rdm = np.array(NAMES)[SHUFFLE], squareform(pdist(X))
    shuffled = rdm[np.ix_(SHUFFLE, SHUFFLE)]
    np.save(lab.folder / "rdm.npy", rdm)
    pd.DataFrame(shuffled, columns=names).to_csv(lab.folder / "header.csv", index=False)
    np.savez(lab.folder / "condensed.npz", rdm=squareform(shuffled), names=names)
    (lab.folder / "beside").mkdir()
    np.save(lab.folder / "beside/rdm.npy", shuffled)
    (lab.folder / "beside/file_names.txt").write_text("\n".join(names))
    for path in ("header.csv", "condensed.npz", "beside/rdm.npy"):
        assert_same_recording(lab, ["rdm.npy", "--rdm"], [path, "--rdm"])


def test_trials_that_number_their_images(lab):
    listed = [NAMES[i] for i in SHUFFLE]
    (lab.folder / "rows.txt").write_text("\n".join(listed))
    table = pd.read_csv(lab.folder / "trials.csv", sep=";")
    numbers = table.Image.map(listed.index)
    numbered = ["trials.npy", "--trials", "numbered.csv"]
    for base in (0, 1):
        table.assign(Image=numbers + base).to_csv(lab.folder / "numbered.csv")
        assert_same_recording(
            lab, ["trials.npy", "--trials", "trials.csv"], [*numbered, "--rows", "rows.txt"]
        )
    assert_refused(lab, "numbers need --rows", "import", "neural", *numbered)
    table.assign(Image=numbers.clip(1)).to_csv(lab.folder / "numbered.csv")
    assert_refused(lab, "neither from 0 nor from 1", "import", "neural", *numbered, "--rows", "rows.txt")


def test_subjects_and_regions_become_recordings(lab):
    sites = pd.DataFrame({"Monkey": list("FFFNNN"), "Area": ["V4", "IT", "IT", "IT", "IT", "IT"]})
    sites.to_csv(lab.folder / "sites.csv", index=False)
    message = lab("import", "neural", "means.npy", "--sites", "sites.csv", "--name", "t").stderr
    assert re.findall(r"imported (\S+): 90 of the 90 images, (\d)", message) == [
        ("t.F.V4", "1"),
        ("t.F.IT", "2"),
        ("t.N.IT", "3"),
    ]
    np.save(lab.folder / "alone.npy", MEANS[:, 1:3])
    lab("import", "neural", "alone.npy")
    found = encodings(lab)
    assert found["t.F.IT"]["score"] == pytest.approx(found["alone"]["score"], abs=1e-6)


def test_matlab_recording_with_splits_and_a_range(lab):
    splits = np.arange(5 * SITES).reshape(5, SITES) / 32
    save_matlab73(lab.folder / "mua.mat", train_MUA=MEANS.T, reliab=splits.T)
    np.savetxt(lab.folder / "reliability.txt", splits.mean(axis=0))
    assert_same_recording(
        lab,
        ["mua.mat:train_MUA", "--reliability", "mua.mat:reliab", "--sites", "2:5"],
        ["means.npy", "--reliability", "reliability.txt", "--sites", "2:5"],
    )
    assert "--replace" in lab.fails("import", "neural", "means.npy", "--name", "same")


def test_some_images_in_another_order(lab):
    some = SHUFFLE[:40]
    np.save(lab.folder / "t.npy", MEANS[some].T)
    (lab.folder / "rows.txt").write_text("\n".join(NAMES[i] for i in some))
    pd.DataFrame(MEANS, index=NAMES).iloc[sorted(some)].to_csv(lab.folder / "some.csv")
    assert_same_recording(lab, ["t.npy", "--transpose", "--rows", "rows.txt"], ["some.csv"])


def test_sites_with_nan_are_dropped_and_counted(lab):
    holes = MEANS.copy()
    holes[3, 4] = holes[80, 5] = np.nan
    np.save(lab.folder / "holes.npy", holes)
    assert "dropped 2 of 6 sites" in lab("import", "neural", "holes.npy", "--dry-run").stderr
    assert_same_recording(lab, ["holes.npy"], ["means.npy", "--sites", "0:4"])


def test_forms_of_a_dissimilarity_matrix(lab):
    square = squareform(pdist(MEANS))
    np.save(lab.folder / "condensed.npy", pdist(MEANS))
    np.save(lab.folder / "triangle.npy", np.tril(square))
    pd.DataFrame(square, NAMES, NAMES).iloc[SHUFFLE, SHUFFLE].to_csv(lab.folder / "square.csv")
    for other in ("triangle.npy", "square.csv"):
        assert_same_recording(lab, ["condensed.npy", "--rdm"], [other, "--rdm"])


def test_refusals(lab):
    np.save(lab.folder / "similar.npy", np.corrcoef(MEANS))
    np.save(lab.folder / "percent.npy", np.full(SITES, 80))
    pd.read_csv(lab.folder / "trials.csv", sep=";").assign(subject=lambda t: t.index % 2).to_csv(
        lab.folder / "two.csv"
    )
    for cause, words in {
        "give --trials": ["trials.npy"],
        "has 90 rows, but trials.csv has 360 trials": ["means.npy", "--trials", "trials.csv"],
        "both '0' and '1'.*--subject": ["trials.npy", "--trials", "two.csv"],
        "not within the 6 columns": ["means.npy", "--sites", "4:7"],
        "fractions": ["means.npy", "--reliability", "percent.npy"],
        "similarities": ["similar.npy", "--rdm"],
        "is square": ["means.npy", "--rdm"],
    }.items():
        assert_refused(lab, cause, "import", "neural", *words)
    assert "import neural" in lab.fails("analyze", "encoding", "--from", "features")
