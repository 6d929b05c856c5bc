"""Stands in for the Python environment, so that the C side of `extract` is tested without torch.

A picture's features are its mean red, green and blue, its width and its height.
A text's are its length, and the first, the last and the sum of its bytes.
For an image-text model, the features of both are how red, green and blue they are, and a constant.
A picture's cells are the mean colours of its four quarters.
The network's name picks a fault.
"""

import json
import os
import signal
import socket
import struct
import sys
import time
from pathlib import Path

import numpy as np

channel = socket.socket(fileno=3).makefile("rwb")
request = json.loads(sys.argv[2])
network = request["network"].split("/")[-1]


def say(**message):
    channel.write(json.dumps(message).encode() + b"\n")
    channel.flush()


def text_row(text):
    if request["joint"]:
        with open("prompts.txt", "ab") as prompts:
            prompts.write(text + b"\n")
        return [*(text.endswith(b" " + colour) for colour in (b"red", b"green", b"blue")), 0.1, 0]
    return [len(text), text[0], text[-1], sum(text), 0]


def picture_row(pixels, of_cells):
    height, width, _ = pixels.shape
    if of_cells:
        quarters = pixels.reshape(2, height // 2, 2, width // 2, 3).mean((1, 3))
        return [0, 0, 1, 1, *quarters.ravel()]
    if request["joint"]:
        return [*pixels.mean((0, 1)), 1, 0]
    return [*pixels.mean((0, 1)), width, np.nan if network == "nan" else height]


def read_rows():
    """One item's row at each layer."""
    if request["text"]:
        (length,) = struct.unpack("<I", channel.read(4))
        return [text_row(channel.read(length))] * len(layers)
    width, height = struct.unpack("<II", channel.read(8))
    pixels = np.frombuffer(channel.read(4 * width * height), "u1").reshape(height, width, 4)
    return [picture_row(pixels[..., :3], of_cells) for of_cells in request["cells"]]


with open("started.txt", "a") as started:
    print(network, os.getpid(), file=started)
if network == "crash":
    sys.exit("a library said no")
if network == "killed":
    os.kill(os.getpid(), signal.SIGKILL)
while network == "slow" and not Path("go").exists():
    time.sleep(0.02)
layers = request["layers"]
say(
    columns=[16 if of_cells else 5 for of_cells in request["cells"]],
    cells=[4 if of_cells else 0 for of_cells in request["cells"]],
    metadata=[{"layer": layer} for layer in layers],
    device="cpu",
)
if network == "refuse":
    say(error="no \x1b[31mthanks")
    sys.exit(1)
waiting = []
for first in range(0, request["items"] + request["batch"], request["batch"]):
    arrived = [read_rows() for _ in range(min(request["batch"], request["items"] - first))]
    if waiting:
        say()
        for layer, rows in zip(layers, zip(*waiting, strict=True), strict=True):
            channel.write((np.array(rows, "f4") + 1000 * layers.index(layer)).tobytes())
        channel.flush()
    waiting = arrived
