"""Recordings as labs have them. Their stored numbers are seen through `analyze encoding`."""

import re

import h5py
import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.stats
from arrays import NAMES, SHUFFLE, STEMS, X, assert_refused, save_matlab73, store_of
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
    rows = dimscope.table(
        "analyze", "encoding", "--from", "features", "--reliability", "-1", "--folds", "images"
    )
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


def test_runs_and_regions_are_the_same_however_they_are_typed(lab):
    table = pd.read_csv(lab.folder / "trials.csv", sep=";", dtype=str)
    table.loc[30:33, "Run"] = ["\uff11", "1.", "1\u00a0", "01"]
    table.to_csv(lab.folder / "typed.csv", index=False)
    assert_same_recording(
        lab, ["trials.npy", "--trials", "trials.csv"], ["trials.npy", "--trials", "typed.csv"]
    )

    regions = ["IT.", "IT", "it\u200b", "V\uff14", "V4", "V4d"]
    pd.DataFrame({"region": regions}).to_csv(lab.folder / "sites.csv", index=False)
    said = lab("import", "neural", "means.npy", "--sites", "sites.csv").stderr
    assert re.findall(r"imported (\S+): .*?(\d) site", said) == [
        ("means.IT", "3"),
        ("means.V4", "2"),
        ("means.V4d", "1"),
    ]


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


def test_a_row_of_dashes_does_not_make_a_matrix_a_triangle(lab):
    lines = pd.DataFrame(squareform(pdist(MEANS)), NAMES, NAMES).to_csv().splitlines()
    lines.insert(1, ",-" * len(NAMES))
    (lab.folder / "units.csv").write_text("\n".join(lines))
    assert_refused(lab, "91×90.*is square", "import", "neural", "units.csv", "--rdm")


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


PLAIN_TRIALS = ["trials.npy", "--trials", "trials.csv"]


def trial_table(lab):
    return pd.read_csv(lab.folder / "trials.csv", sep=";")


def imported(dimscope, *words):
    """The names of the recordings, each with its count of images and of sites."""
    message = dimscope("import", "neural", *words).stderr
    found = re.findall(r"imported (\S+): (\d+) of the \d+ images, (\d*)", message)
    return {name: (int(images), int(sites or 0)) for name, images, sites in found}


def test_the_image_column_is_found_by_its_content(lab):
    table = trial_table(lab).rename(columns={"Image": "stim_file"})
    rests = pd.DataFrame({"stim_file": ["n/a"] * 3, "Run": 0}, index=[-1, 7.5, 100.5])
    events = pd.concat([table, rests]).sort_index().rename_axis("onset")
    events.to_csv(lab.folder / "events.tsv", sep="\t")
    assert_same_recording(lab, PLAIN_TRIALS, ["trials.npy", "--trials", "events.tsv"])

    table.assign(prime=table.stim_file[::-1].to_numpy()).to_csv(lab.folder / "two.csv", index=False)
    primed = ["trials.npy", "--trials", "two.csv"]
    assert_refused(lab, "--columns image=stim_file", "import", "neural", *primed)
    assert_same_recording(lab, PLAIN_TRIALS, [*primed, "--columns", "image=stim_file"])


def test_a_base_settles_image_numbers(lab):
    table = trial_table(lab)
    (lab.folder / "rows.txt").write_text("\n".join(["spare.png", *NAMES, "other.png"]))
    table.assign(Image=table.Image.map(NAMES.index) + 1).to_csv(lab.folder / "numbered.csv", index=False)
    numbered = ["trials.npy", "--trials", "numbered.csv"]
    assert_refused(lab, "say which with --base", "import", "neural", *numbered, "--rows", "rows.txt")
    assert_same_recording(lab, PLAIN_TRIALS, [*numbered, "--rows", "rows.txt", "--base", "0"])
    assert_same_recording(lab, PLAIN_TRIALS, [*numbered, "--base", "1"])

    (lab.folder / "sites.csv").write_text("site\n2\n3\n4\n")
    assert_same_recording(
        lab, ["means.npy", "--sites", "1:4"], ["means.npy", "--sites", "sites.csv", "--base", "1"]
    )


def test_subjects_under_any_heading_are_not_averaged(lab):
    np.save(lab.folder / "both.npy", TRIALS[:2].reshape(-1, SITES))
    np.save(lab.folder / "second.npy", TRIALS[1])
    both = ["both.npy", "--trials", "both.csv"]
    for heading in ("subject_id", "Subj", "participant_id", "observer"):
        table = pd.DataFrame({"stimulus": NAMES * 2, heading: np.repeat([1, 2], len(NAMES))})
        table.to_csv(lab.folder / "both.csv", index=False)
        cause = "--columns subject=observer" if heading == "observer" else "import each in turn"
        assert_refused(lab, cause, "import", "neural", *both)
    assert_same_recording(
        lab, ["second.npy", "--subject", "2"], [*both, "--columns", "subject=observer", "--subject", "2"]
    )
    assert imported(lab, *both, "--columns", "repeat=observer") == {"both": (90, 6)}


def test_regions_under_any_heading_are_kept_apart(lab):
    def with_sites(name, **columns):
        pd.DataFrame(columns).to_csv(lab.folder / "sites.csv", index=False)
        return ["means.npy", "--sites", "sites.csv", "--name", name]

    regions = ["V4"] * 2 + ["IT"] * 4
    assert imported(lab, *with_sites("a", roi_name=regions)) == {"a.V4": (90, 2), "a.IT": (90, 4)}
    words = with_sites("b", parcel=regions)
    assert_refused(lab, "--columns region=parcel", "import", "neural", *words)
    assert imported(lab, *words, "--columns", "region=parcel") == {"b.V4": (90, 2), "b.IT": (90, 4)}
    assert imported(lab, *words, "--columns", "region=") == {"b": (90, 6)}

    words = with_sites("c", voxel_id=range(6), V4=[1, 1, 1, 0, 0, 0], IT=[0, 0, 1, 1, 1, 1])
    assert_refused(lab, "--region 'V4'", "import", "neural", *words)
    assert_same_recording(lab, ["means.npy", "--sites", "2:6", "--region", "IT"], [*words, "--region", "IT"])

    words = with_sites("d", voxel_id=range(5, -1, -1), region=regions[::-1])
    assert_refused(lab, "--columns site=voxel_id", "import", "neural", *words)
    assert_same_recording(
        lab, ["means.npy", "--sites", "0:2", "--region", "V4"], [*words, "--columns", "site=voxel_id"]
    )


def test_an_assembly_names_its_trials_and_regions(lab):
    with h5py.File(lab.folder / "assembly.nc", "w") as file:
        file["data"] = TRIALS.reshape(-1, SITES).T[:, :, None]
        file["stimulus_id"] = STEMS * REPEATS
        file["repetition"] = np.repeat(range(REPEATS), len(STEMS))
        file["region"] = np.array([list("V4")] * 2 + [list("IT")] * 4, "S1")
        file.create_dataset("presentation", (REPEATS * len(STEMS),), "f4")
    assert imported(lab, "assembly.nc", "--transpose") == {"assembly.V4": (90, 2), "assembly.IT": (90, 4)}

    icc = 1 - TRIALS.var(axis=0, ddof=1).mean(axis=0) / (REPEATS * MEANS.var(axis=0, ddof=1))
    assert encodings(lab)["assembly.IT"]["ceiling"] == pytest.approx(np.sqrt(icc[2:]).mean(), abs=1e-6)


def test_repeats_on_an_axis(lab):
    np.save(lab.folder / "long.npy", TRIALS.reshape(-1, SITES))
    (lab.folder / "rows.txt").write_text("\n".join(NAMES * REPEATS))
    as_trials = ["long.npy", "--rows", "rows.txt"]

    padded = np.concatenate([TRIALS, np.full_like(TRIALS[:1], np.nan)]).transpose(1, 0, 2)
    np.save(lab.folder / "padded.npy", padded)
    np.save(lab.folder / "sites_first.npy", TRIALS.transpose(2, 1, 0))
    assert_same_recording(lab, as_trials, ["padded.npy", "--pool", "mean"])
    np.save(lab.folder / "filled.npy", np.nan_to_num(padded, nan=9.969209968386869e36))
    assert_same_recording(lab, as_trials, ["filled.npy", "--pool", "mean"])
    assert_same_recording(lab, as_trials, ["sites_first.npy", "--transpose", "--pool", "mean"])

    for axes, values in {
        "images,sites,repeats": TRIALS.transpose(1, 2, 0),
        "repeats,images,sites": TRIALS,
        "images,repeats,sites,mean": TRIALS.transpose(1, 0, 2)[..., None] * [0, 2],
    }.items():
        np.save(lab.folder / "x.npy", values)
        assert_refused(lab, f"--axes {axes}$", "import", "neural", "x.npy", "--pool", "mean")
        assert_same_recording(lab, as_trials, ["x.npy", "--axes", axes])


SQUARE = squareform(pdist(MEANS))
LOWER = np.where(np.tri(len(SQUARE), k=-1), SQUARE, np.nan)


def save_ragged(path, names=None):
    rows = [[repr(value) for value in row[:i].tolist()] for i, row in enumerate(SQUARE)]
    if names:
        rows = [["", *names]] + [[name, *row] for name, row in zip(names, rows, strict=True)]
    path.write_text("".join(",".join(row) + "\n" for row in rows))


TEXT_MATRICES = {
    "lower": lambda p: pd.DataFrame(LOWER, NAMES, NAMES).to_csv(p),
    "upper": lambda p: pd.DataFrame(LOWER.T, NAMES, NAMES).to_csv(p),
    "lower, as R writes it": lambda p: pd.DataFrame(LOWER, NAMES, NAMES).to_csv(p, index_label=False),
    "lower, header alone": lambda p: pd.DataFrame(LOWER, NAMES, NAMES).to_csv(p, index=False),
    "lower, numbered": lambda p: pd.DataFrame(LOWER).to_csv(p),
    "lower, bare": lambda p: pd.DataFrame(LOWER).to_csv(p, index=False, header=False),
    "upper, bare": lambda p: pd.DataFrame(LOWER.T).to_csv(p, index=False, header=False),
    "names last": lambda p: (
        pd.DataFrame(LOWER, NAMES, NAMES).reset_index(names="").iloc[:, ::-1].to_csv(p, index=False)
    ),
    "with a note": lambda p: pd.DataFrame(LOWER, NAMES, NAMES).assign(note="seen").to_csv(p),
    "ragged": save_ragged,
    "ragged, named": lambda p: save_ragged(p, NAMES),
    "columns in another order": lambda p: pd.DataFrame(SQUARE, NAMES, NAMES).iloc[:, SHUFFLE].to_csv(p),
    "triangle in another order": lambda p: pd.DataFrame(LOWER, NAMES, NAMES).iloc[:, SHUFFLE].to_csv(p),
}


@pytest.mark.parametrize("kind", TEXT_MATRICES)
def test_matrices_as_text(lab, kind):
    np.save(lab.folder / "square.npy", SQUARE)
    TEXT_MATRICES[kind](lab.folder / "x.csv")
    assert_same_recording(lab, ["square.npy", "--rdm"], ["x.csv", "--rdm"])


def test_a_matrix_is_no_responses_and_may_lack_an_image(lab):
    np.save(lab.folder / "square.npy", SQUARE)
    assert_refused(lab, "--rdm.*--axes images,sites", "import", "neural", "square.npy")
    assert imported(lab, "square.npy", "--axes", "images,sites") == {"square": (90, 90)}

    unseen = SQUARE.copy()
    unseen[7] = unseen[:, 7] = np.nan
    np.save(lab.folder / "unseen.npy", unseen)
    pd.DataFrame(SQUARE, NAMES, NAMES).drop(index=NAMES[7], columns=NAMES[7]).to_csv(lab.folder / "rest.csv")
    assert_same_recording(lab, ["rest.csv", "--rdm"], ["unseen.npy", "--rdm"])


def test_stacks_of_matrices(lab):
    stack = np.array([squareform(pdist(trials)) for trials in TRIALS[:3]])
    np.save(lab.folder / "stack.npy", stack)
    np.save(lab.folder / "last.npy", stack.transpose(1, 2, 0))
    np.save(lab.folder / "columns.npy", np.transpose([squareform(rdm) for rdm in stack]))
    records = [(rdm, f"ratings | {number}", [1, 0, 0]) for number, rdm in enumerate(stack, 1)]
    fields = [("RDM", object), ("name", object), ("color", object)]
    scipy.io.savemat(lab.folder / "struct.mat", {"RDMs": np.array(records, fields)})
    with h5py.File(lab.folder / "toolbox.h5", "w") as file:
        file["dissimilarities"] = [pdist(trials[SHUFFLE]) for trials in TRIALS[:3]]
        file["pattern_descriptors/conds"] = [NAMES[i] for i in SHUFFLE]
        file["pattern_descriptors/index"], file["rdm_descriptors/index"] = np.arange(90), np.arange(3)

    for path in ("stack.npy", "last.npy", "columns.npy", "struct.mat", "toolbox.h5"):
        assert list(imported(lab, path, "--rdm", "--name", "s")) == ["s.1", "s.2", "s.3"]
    np.save(lab.folder / "second.npy", stack[1])
    lab("import", "neural", "second.npy", "--rdm", "--name", "s", "--subject", "2")
    np.save(lab.folder / "mean.npy", stack.mean(axis=0))
    assert_same_recording(lab, ["mean.npy", "--rdm"], ["stack.npy", "--rdm", "--pool", "mean"])


def test_peoples_matrices_have_a_noise_ceiling(tmp_path, shared):
    folder = shared / "it92"
    dimscope = store_of(tmp_path, (folder / "rows.txt").read_text().split())
    dimscope("import", "features", folder / "features/resnet18.npy")
    assert len(imported(dimscope, folder / "people_rdms.mat", "--rdm")) == 16

    people = scipy.io.loadmat(folder / "people_rdms.mat")["rdms_behav_92"][0]
    ranks = np.array([scipy.stats.rankdata(squareform(person["RDM"], checks=False)) for person in people])
    rows = {row["recording"]: row for row in dimscope.table("analyze", "rsa")}
    first = rows["people_rdms.subject1"]
    assert first["ceiling_low"] == pytest.approx(
        scipy.stats.spearmanr(ranks[0], ranks[1:].sum(0))[0], abs=1e-5
    )
    assert first["ceiling_high"] == pytest.approx(scipy.stats.spearmanr(ranks[0], ranks.sum(0))[0], abs=1e-5)
