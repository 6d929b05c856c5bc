"""Stands in for the Python environment, so that the C side of `extract` is tested without torch.

A picture's features are its mean red, green and blue, its width and its height.
A text's are its length, and the first, the last and the sum of its bytes.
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


def read_text_row():
    (length,) = struct.unpack("<I", channel.read(4))
    text = channel.read(length)
    return [length, text[0], text[-1], sum(text), 0]


def read_row():
    if request["text"]:
        return read_text_row()
    width, height = struct.unpack("<II", channel.read(8))
    pixels = np.frombuffer(channel.read(4 * width * height), "u1").reshape(-1, 4)
    return [*pixels[:, :3].mean(0), width, np.nan if network == "nan" else height]


with open("started.txt", "a") as started:
    print(network, os.getpid(), file=started)
if network == "crash":
    sys.exit("a library said no")
if network == "killed":
    os.kill(os.getpid(), signal.SIGKILL)
while network == "slow" and not Path("go").exists():
    time.sleep(0.02)
layers = request["layers"]
say(columns=[5] * len(layers), metadata=[{"layer": layer} for layer in layers], device="cpu")
if network == "refuse":
    say(error="no \x1b[31mthanks")
    sys.exit(1)
waiting = []
for first in range(0, request["items"] + request["batch"], request["batch"]):
    arrived = [read_row() for _ in range(min(request["batch"], request["items"] - first))]
    if waiting:
        say()
        for number in range(len(layers)):
            channel.write((np.array(waiting, "f4") + 1000 * number).tobytes())
        channel.flush()
    waiting = arrived
