"""Runs one network for `dimscope extract`, which starts this with a request in JSON as its argument.

They talk over descriptor 3. A message from here is a line of JSON. The first describes the network. Then
batches of pictures come in, each as its width and height (uint32) and RGBA bytes. A batch is answered, once
the next has been read, by a message and then each layer's rows as float32. One with "error" is the last.
"""

import itertools
import json
import signal
import socket
import struct
import sys
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

CHANNEL = socket.socket(fileno=3).makefile("rwb")


def say(**message: Any) -> None:
    CHANNEL.write(json.dumps(message).encode() + b"\n")
    CHANNEL.flush()


try:
    import layers
    import networks
    import torch
    from PIL import Image
except ImportError as missing:
    say(error=f"{sys.executable} cannot import {missing.name}", environment=True)
    sys.exit(1)


def read_batches(network: networks.Network, request: dict[str, Any]) -> Iterator[list[torch.Tensor]]:
    """Preprocesses each batch while the network runs on the one before."""

    def prepare(size: tuple[int, int], pixels: bytes) -> torch.Tensor:
        return network.prepare(Image.frombytes("RGB", size, pixels, "raw", "RGBX"))

    with ThreadPoolExecutor(request["threads"]) as threads:

        def read_picture() -> Future[torch.Tensor]:
            width, height = struct.unpack("<II", CHANNEL.read(8))
            return threads.submit(prepare, (width, height), CHANNEL.read(4 * width * height))

        waiting: list[Future[torch.Tensor]] = []
        for first in range(0, request["pictures"] + request["batch"], request["batch"]):
            arrived = [read_picture() for _ in range(min(request["batch"], request["pictures"] - first))]
            if waiting:
                yield [picture.result() for picture in waiting]
            waiting = arrived


def choose_device(asked: str | None) -> torch.device:
    return torch.device(asked or ("cuda" if torch.cuda.is_available() else "cpu"))


def describe(
    network: networks.Network, request: dict[str, Any], layer: layers.Layer, pooling: str
) -> dict[str, str]:
    return {
        "layer": layer.name,
        "depth": f"{layer.depth:.4g}",
        "pooling": pooling,
        "preprocessing": network.preprocessing,
        "parameters": str(sum(weights.numel() for weights in network.module.parameters())),
        "trained": "yes" if request["trained"] else "no",
        "library": network.library,
    }


def extract(network: networks.Network, request: dict[str, Any], device: torch.device) -> None:
    # Two pictures, so that a batch is told from an axis of length 1.
    blank = torch.stack([network.prepare(Image.new("RGB", (256, 256), "grey"))] * 2).to(device)
    found = layers.survey(network, blank)
    if not request["layers"]:
        say(
            layers=[
                [each.name, each.kind, "x".join(map(str, each.shape)), each.depth] for each in found.values()
            ]
        )
        return
    chosen = [layers.choose(found, name) for name in request["layers"]]
    taps = [(layer, layers.pooling_of(network, layer, request["pool"])) for layer in chosen]
    widths = [rows.shape[1] for rows in layers.run(network, taps, blank[:1])]
    metadata = [describe(network, request, *tap) for tap in taps]
    say(columns=widths, metadata=metadata, device=str(device), warnings=network.warnings)
    for batch in read_batches(network, request):
        # Pictures of different sizes are run apart: padding would make a row depend on its neighbours.
        alike = itertools.groupby(batch, key=lambda picture: picture.shape)
        parts = [layers.run(network, taps, torch.stack(list(group)).to(device)) for _, group in alike]
        if any([rows.shape[1] for rows in part] != widths for part in parts):
            raise networks.Refusal("its output's size follows the picture's; give --size, or --pool mean")
        say()
        for rows in zip(*parts, strict=True):
            CHANNEL.write(torch.cat(rows).numpy().tobytes())
        CHANNEL.flush()


def main() -> int:
    request = json.loads(sys.argv[1])
    # The worker decides what an interrupt means.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        torch.set_num_threads(request["threads"])
        device = choose_device(request["device"])
        network = networks.load(request["network"], request["trained"], request["seed"], request["size"])
        network.module.to(device)
        # Convolutions on a GPU would otherwise keep only ten bits.
        torch.backends.cudnn.allow_tf32 = False
        with torch.no_grad(), torch.autocast(device.type, torch.bfloat16, enabled=request["half"]):
            extract(network, request, device)
    except networks.Refusal as refusal:
        say(error=str(refusal))
    except torch.cuda.OutOfMemoryError:
        say(error="the GPU ran out of memory; lower --batch, or give --device cpu")
    except Exception as error:
        say(error=f"{type(error).__name__}: {' '.join(str(error).split())}")
    else:
        return 0
    return 1


if __name__ == "__main__":
    sys.exit(main())
