"""share/extract on tiny networks with random weights, against their libraries' own outputs."""

import os
import subprocess
from pathlib import Path

import harness
import numpy as np
import pytest
from PIL import Image

DATA_HOME = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share")
PYTHON = os.environ.get("DIMSCOPE_PYTHON") or DATA_HOME / "dimscope/python/bin/python"
pytestmark = [
    pytest.mark.skipif(not Path(PYTHON).exists(), reason="needs the environment of ./bootstrap extract"),
    pytest.mark.skipif(harness.SANITIZED, reason="tests Python code, which the plain run covers"),
]


def test_networks_give_what_their_libraries_give(dimscope):
    """One test, since each worker of pytest would otherwise import torch to make the networks again."""
    dimscope.env.pop("PYTHONDONTWRITEBYTECODE", None)
    (dimscope.folder / "images").mkdir()
    random = np.random.default_rng(0)
    for number in range(5):
        noise = random.integers(0, 256, size=(6 + number, 9, 3), dtype="u1")
        Image.fromarray(noise).resize((50, 40 + 5 * number)).save(dimscope.folder / f"images/{number}.png")
    maker = Path(__file__).with_name("make_networks.py")
    subprocess.run([PYTHON, maker, dimscope.folder], check=True, env=dimscope.env)

    def extract(words, **options):
        common = ["--images", "images", "-o", "out", "--batch", 2, "--threads", 1]
        return dimscope("extract", *words.split(), *common, **options)

    def rows(name):
        return np.load(dimscope.folder / f"out/{name}.npy")

    extract("resnet --layer bn1 --layer layer2 --layer penultimate")
    extract("convnext --layer stages.0.blocks.0.norm --layer penultimate")
    extract("vit clip")
    extract("vit --pool mean --name vit_mean")
    for name, expected in np.load(dimscope.folder / "expected.npz").items():
        np.testing.assert_allclose(rows(name), expected, atol=1e-4 * np.abs(expected).max(), err_msg=name)

    extract("resnet --untrained")
    extract("resnet --untrained --name again")
    assert np.array_equal(rows("resnet.untrained"), rows("again.untrained"))
    assert not np.allclose(rows("resnet.untrained"), rows("resnet"))

    listed = {row["layer"]: row for row in dimscope.table("extract", "resnet", "--list-layers")}
    assert listed["layer1"]["depth"] < listed["layer2"]["depth"] < listed["penultimate"]["depth"] == 1
    assert listed["layer2"]["shape"].startswith(f"{rows('resnet.layer2').shape[1]}x")
    assert "layer2" in extract("resnet --layer layer_2", status=1).stderr
