"""What all commands share: help, usage errors, the store's name, and the columns that scripts rely on."""

import csv
import io
import re
import subprocess

import harness
import pytest
import terminals

COLUMNS = {
    "models": "model rank state universality alpha sigma median_distance stability explained_variance",
    "dims": "model dim universality raw_universality null_threshold eta2 delta_r2 ceiling sparsity "
    "top_categories label",
    "top ant:0": "position row filename category loading",
    "matches ant__d0": "model dim cos2 adjusted",
    "bandwidths ant": "alpha stability explained_variance harmonic selected dropped_on_sample variance_error",
}


def test_every_command_has_help_that_fits_a_terminal(dimscope):
    commands = re.findall(r"^  ([a-z]+(?: [a-z]+)?)  ", dimscope("--help").stdout, re.MULTILINE)
    assert {"compute", "import images", "export grid", "compact"} <= set(commands)
    for command in commands:
        text = dimscope(*command.split(), "--help").stdout
        assert text.startswith(f"Usage: dimscope {command}")
        assert max(len(line) for line in text.splitlines() if "dimscope " not in line) <= 80, command
    assert not dimscope.store.exists()


def test_version(dimscope):
    assert re.match(r"dimscope \d+\.\d+\.\d+", dimscope("--version").stdout)


@pytest.mark.parametrize(
    "line",
    [
        "comptue",
        "list",
        "list nothing",
        "list top",
        "list models --nope",
        "list models --format xml",
        "info a b",
    ],
)
def test_wrong_usage_exits_with_2(computed_once, line):
    result = computed_once(*line.split(), status=2)
    assert result.stderr and not result.stdout


def test_the_store_is_named_before_or_after_the_command(dimscope, computed_once):
    expected = computed_once("list", "models").stdout
    assert dimscope("-s", computed_once.store, "list", "models").stdout == expected
    assert dimscope("list", "models", f"--store={computed_once.store}").stdout == expected
    del dimscope.env["DIMSCOPE_STORE"]
    assert dimscope("list", "models", cwd=computed_once.folder).stdout == expected


@pytest.mark.parametrize("what", COLUMNS)
def test_columns_are_the_same_in_csv_and_json(computed_once, what):
    promised = COLUMNS[what].split()
    rows = list(csv.DictReader(io.StringIO(computed_once("list", *what.split(), "--format", "csv").stdout)))
    objects = computed_once.table("list", *what.split())
    assert list(rows[0])[: len(promised)] == list(objects[0])[: len(promised)] == promised
    for row, values in zip(rows, objects, strict=True):
        for column, value in values.items():
            assert (
                float(row[column]) == value
                if isinstance(value, int | float)
                else row[column] == (value or "")
            )


def test_where_and_sort(computed_once):
    everything = computed_once.table("list", "dims")
    kept = computed_once.table("list", "dims", "--where", "dim > 1 and model != bee", "--sort", "-eta2")
    wanted = [row for row in everything if row["dim"] > 1 and row["model"] != "bee"]
    assert kept == sorted(wanted, key=lambda row: -row["eta2"])


def test_an_address_with_a_fit_fails_once_that_fit_is_gone(computed):
    fit = next(row["value"][:8] for row in computed.table("info", "ant") if row["item"] == "fit")
    computed("compute", "ant", "--alpha", "0.9")
    assert fit in computed.fails("list", "top", f"ant:0@{fit}")
    assert "ant" in computed("list", "top", "ant:4", status=None).stderr


def test_a_terminal_gets_the_columns_that_fit(computed_once):
    tmux = terminals.Tmux(computed_once, "list", "dims", "--sort", "-sparsity", size=(70, 24))
    try:
        header, *rows = tmux.shows("exit status 0").splitlines()
    finally:
        tmux.close()

    assert header.split()[:5] == ["model", "dim", "name", "universality", "sparsity"]
    listed = computed_once.table("list", "dims", "--sort", "-sparsity")
    assert [row.split()[:2] for row in rows[:12]] == [[row["model"], str(row["dim"])] for row in listed]
    assert "more columns" in rows[12]
    assert "meaning_share" in computed_once("list", "dims").stdout


def test_output_that_cannot_be_written_is_a_failure(computed_once):
    with open("/dev/full", "w") as full:
        assert "cannot write" in computed_once.fails("list", "dims", stdout=full)


def test_the_front_end_loads_no_numerical_library():
    libraries = subprocess.run(["ldd", harness.PROGRAM], capture_output=True, text=True, check=True).stdout
    assert "lmdb" in libraries and not re.search("blas|gsl|hdf5", libraries)
