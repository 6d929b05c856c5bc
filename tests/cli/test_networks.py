"""share/extract on tiny networks with random weights, against their libraries' own outputs."""

import csv
import os
import subprocess
import sys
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

TEXTS = ["cat", "a big red bus", "dog", "a cat", "red"]
# Stands in for the interpreter, and hands its work to make_networks.py, which has the libraries loaded.
RELAY = """import json, os, socket, sys
server = socket.socket(socket.AF_UNIX)
server.connect("python.socket")
socket.send_fds(server, [json.dumps(sys.argv[1:]).encode()], [3])
os.close(3)
server.recv(1)
"""


def make_pictures(folder):
    folder.mkdir()
    random = np.random.default_rng(0)
    for number in range(len(TEXTS)):
        noise = random.integers(0, 256, size=(6 + number, 9, 3), dtype="u1")
        Image.fromarray(noise).resize((50, 40 + 5 * number)).save(folder / f"{number}.png")


@pytest.fixture
def lab(dimscope):
    """A study of five labelled pictures, beside the networks."""
    make_pictures(dimscope.folder / "images")
    (dimscope.folder / "texts.txt").write_text("\n".join(TEXTS))
    labels = "".join(f"{number}.png,{text}\n" for number, text in enumerate(TEXTS))
    (dimscope.folder / "labels.csv").write_text(f"filename,caption\n{labels}")
    dimscope("import", "images", "images")
    dimscope("import", "images", "labels.csv")

    relay = dimscope.folder / "python"
    relay.write_text(f"#!{sys.executable} -S\n{RELAY}")
    relay.chmod(0o755)
    dimscope.env["DIMSCOPE_PYTHON"] = str(relay)
    dimscope.env["HF_HUB_OFFLINE"] = "1"
    dimscope.env.pop("PYTHONDONTWRITEBYTECODE", None)

    maker = [PYTHON, Path(__file__).with_name("make_networks.py"), dimscope.folder]
    with subprocess.Popen(maker, env=dimscope.env, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout.readline() == "ready\n"
            yield dimscope
        finally:
            server.kill()


def extract(lab, words, **options):
    return lab("extract", *words.split(), "-o", "out", "--batch", 2, "--threads", 1, **options)


def refusal(lab, words):
    return extract(lab, words, status=1).stderr


def rows(lab, name):
    return np.load(lab.folder / f"out/{name}.npy")


def run_vision_networks(lab):
    extract(lab, "resnet --layer bn1 --layer layer2 --layer penultimate")
    extract(lab, "convnext --layer stages.0.blocks.0.norm --layer penultimate")
    extract(lab, "crossvit timm/vit_wee_clip_32.openai vit beit hf_convnext dinov2_linear cvt hiera")
    extract(lab, "clip siglip naflex dinov2 dinov3 dinov3_convnext tanh unpooled trocr detr")
    for network in ("vit", "crossvit", "naflex"):
        extract(lab, f"{network} --pool mean --name {network}_mean")
    extract(lab, "mae --pool flatten")
    extract(lab, "mobilevit --size 64 --layer conv_stem")

    extract(lab, "resnet --untrained")
    extract(lab, "resnet --untrained --name again")
    assert np.array_equal(rows(lab, "resnet.untrained"), rows(lab, "again.untrained"))
    assert not np.allclose(rows(lab, "resnet.untrained"), rows(lab, "resnet"))

    listed = {row["layer"]: row for row in lab.table("extract", "resnet", "--list-layers")}
    assert listed["layer1"]["depth"] < listed["layer2"]["depth"] < listed["penultimate"]["depth"] == 1
    assert listed["layer2"]["shape"].startswith(f"{rows(lab, 'resnet.layer2').shape[1]}x")
    assert "layer2" in refusal(lab, "resnet --layer layer_2")


def check_cells(lab):
    """On their first principal direction, whose sign and scale are free."""
    extract(lab, "resnet dinov2 --cells")
    assert np.abs(rows(lab, "cells/dinov2.regions") - [0, 0, 1, 1]).max() < 0.01
    for name, cells in np.load(lab.folder / "cells.npz").items():
        model, square = name.split(":")
        means = cells.mean(1)
        expected = cells @ np.linalg.svd(means - means.mean(0))[2][0]

        found = rows(lab, f"cells/{model}")[:, :, 0].reshape(len(cells), -1, cells.shape[1])[:, int(square)]
        assert abs(np.corrcoef(found.ravel(), expected.ravel())[0, 1]) > 0.999, name


def run_text_models(lab):
    extract(lab, "bert --text caption --layer encoder.layer.0 --layer penultimate")
    extract(lab, "sentence gpt t5 clip_text --text caption")

    assert "encoder.layer.1" in lab("extract", "bert", "--list-layers").stdout
    assert "--text" in refusal(lab, "bert --name blind")
    assert "cannot read text" in refusal(lab, "resnet --text caption --name mute")
    assert "not a text model" in refusal(lab, "vit --text caption --name mute")


def run_checkpoints(lab):
    files = "run/epoch10.safetensors run/best.ckpt run/epoch2.pt run/best.ckpt:state_dict.ema"
    extract(lab, f"test_resnet --weights {files} --name mine")
    extract(lab, "vit --weights run/checkpoint-500/model.safetensors run/bare.pt")
    assert not (lab.folder / "touched").exists()

    with open(lab.folder / "out/metadata.csv") as table:
        steps = {row["checkpoint"]: (row["network"], row["step"]) for row in csv.DictReader(table)}
    assert [steps[name] for name in ("epoch2", "best", "epoch10")] == [("mine", n) for n in ("2", "7", "10")]
    assert steps["checkpoint-500"] == ("vit.checkpoints", "500")

    # Weights are missed only by the layers that need them.
    extract(lab, "test_resnet --weights run/cut.pt --name cut --layer layer2")
    assert "lacks weights that are needed" in refusal(lab, "test_resnet --weights run/cut.pt")
    assert "two.pt:teacher or two.pt:student" in refusal(lab, "test_resnet --weights run/two.pt")
    assert "no place for layer2.1" in refusal(lab, "test_resnet --weights run/deeper.pt")
    assert "state_dict()" in refusal(lab, "test_resnet --weights run/whole.pt")
    assert "no checkpoint" in refusal(lab, "test_resnet --weights labels.csv")
    assert "no weights in this file belong" in refusal(lab, "test_resnet --weights run/bare.pt")


def test_networks_give_what_their_libraries_give(lab):
    """One test, since each worker of pytest would otherwise import torch to make the networks again."""
    run_vision_networks(lab)
    check_cells(lab)
    run_text_models(lab)
    run_checkpoints(lab)

    errors = {}
    for name, expected in np.load(lab.folder / "expected.npz").items():
        assert rows(lab, name).shape == expected.shape, name
        errors[name] = np.abs(rows(lab, name) - expected).max() / np.abs(expected).max()
    assert {name: error for name, error in errors.items() if not error <= 1e-4} == {}
