"""The Python package, against what the command line prints."""

import io
import os
import signal
import subprocess
import sys

import harness
import numpy as np
import pandas as pd
import pytest
from PIL import Image

PACKAGE = harness.SOURCE / "share/python"
sys.path.append(str(PACKAGE))
import dimscope as package  # noqa: E402
from dimscope.program import Messages  # noqa: E402


def study_of(dimscope):
    return package.open(dimscope.store, program=str(harness.PROGRAM))


def test_tables_arrays_and_pictures(computed):
    study = study_of(computed)
    dims = study.dims("ant", sort="-universality")
    assert list(dims.dim) == [
        row["dim"] for row in computed.table("list", "dims", "ant", "--sort=-universality")
    ]
    assert list(study.models().model) == harness.MODELS
    assert list(study.dims(where="universality > 2", columns=["model", "dim"])) == ["model", "dim"]

    best = study.images().filename[study.embedding("ant")[:, 2].argmax()]
    assert best == study.top("ant:2").filename[0]

    spread = study.analyze("spread", table="findings")
    assert "median" in set(spread.measure) and "median" in " ".join(spread.attrs["sentences"])
    for picture in study.grid("ant:2", tile=16), study.figure("models"):
        assert Image.open(io.BytesIO(picture._repr_png_())).format == "PNG"


def test_rows_are_joined_by_name(computed, inputs):
    study = study_of(computed)
    order = np.random.default_rng(0).permutation(harness.IMAGE_COUNT)
    names = study.images().filename[order]
    features = np.load(inputs / "features/ant.npy")[order]

    study.add("listed", features, rows=names)
    study.add("indexed", pd.DataFrame(features, index=names))
    study.compute(alpha=[0.4, 0.5], seeds=3)
    for model in "listed", "indexed":
        np.testing.assert_array_equal(study.embedding(model), study.embedding("ant"))


def test_a_failure_raises_the_programs_message(computed, tmp_path):
    with pytest.raises(package.DimscopeError) as raised:
        study_of(computed).dims("--help")
    assert f"dimscope: {raised.value}\n" == computed.fails("list", "dims", "--", "--help")

    with pytest.raises(package.DimscopeError, match="absent.dims"):
        package.open(tmp_path / "absent.dims", program=str(harness.PROGRAM))
    with pytest.raises(package.DimscopeError, match="set DIMSCOPE"):
        package.open(computed.store, program="no-such-program")


def test_the_bar_is_redrawn_and_kept_out_of_the_sentences(capsys):
    messages = Messages()
    for character in "\r\x1b[K\x1b[?7l##.. 50%\x1b[?7h\r\x1b[Kdone\r\n":
        messages.feed(character)
    assert messages.lines == ["done"]
    assert capsys.readouterr().err == "\r##.. 50%\r        \rdone\n"


def test_ctrl_c_cancels_the_job(imported):
    script = "import dimscope; dimscope.open('study.dims').compute(solver='bsum', rank=6, seeds=100)"
    variables = {**imported.env, "PYTHONPATH": str(PACKAGE), "DIMSCOPE": str(harness.PROGRAM)}
    with subprocess.Popen(
        [sys.executable, "-c", script],
        env=variables,
        cwd=imported.folder,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as python:
        shown = b""
        while b"%" not in shown:
            chunk = os.read(python.stderr.fileno(), 4096)
            assert chunk, shown
            shown += chunk
        python.send_signal(signal.SIGINT)
        assert b"KeyboardInterrupt" in python.communicate()[1]
    assert [job["state"] for job in imported.table("jobs")] == ["cancelled"]
