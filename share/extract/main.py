"""Runs one network for dimscope, which starts this with a request in JSON as its argument.

They talk over descriptor 3. A message from here is a line of JSON. The first describes the network. Then
batches of items come in: a picture as its width and height (uint32) and RGBA bytes, a text as its length
(uint32) and UTF-8. A batch is answered, once the next has been read, by a message and then each layer's rows
as float32. Any message may have "warnings". One with "error" is the last.
"""

import functools
import json
import signal
import socket
import struct
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

CHANNEL = socket.socket(fileno=3).makefile("rwb")
Item = TypeVar("Item")


def say(**message: Any) -> None:
    CHANNEL.write(json.dumps(message).encode() + b"\n")
    CHANNEL.flush()


try:
    import cells
    import layers
    import torch
    from extraction import Extraction
    from network import Inputs, Refusal
    from PIL import Image
except ImportError as missing:
    say(error=f"{sys.executable} cannot import {missing.name}", environment=True)
    sys.exit(1)

# For each item of a batch, its row at each tap.
Rows = list[list[torch.Tensor]]


def read_batches(request: dict[str, Any], read_item: Callable[[], Item]) -> Iterator[list[Item]]:
    """Stays one batch ahead, so that it can be prepared while the network runs."""
    count, batch = request["items"], request["batch"]
    waiting: list[Item] = []
    for first in range(0, count + batch, batch):
        arrived = [read_item() for _ in range(min(batch, count - first))]
        if waiting:
            yield waiting
        waiting = arrived


def picture_rows(extraction: Extraction, request: dict[str, Any]) -> Iterator[Rows]:
    network = extraction.network
    region_of = functools.cache(functools.partial(cells.region_of, network))

    def prepare(size: tuple[int, int], pixels: bytes) -> Inputs:
        return network.prepare(Image.frombytes("RGB", size, pixels, "raw", "RGBX"))

    def with_regions(rows: list[torch.Tensor], size: tuple[int, int]) -> list[torch.Tensor]:
        taps = zip(extraction.taps, rows, strict=True)
        return [torch.cat([region_of(size), row]) if tap.side else row for tap, row in taps]

    with ThreadPoolExecutor(request["threads"]) as threads:

        def read_picture() -> tuple[tuple[int, int], Future[Inputs]]:
            width, height = struct.unpack("=II", CHANNEL.read(8))
            return (width, height), threads.submit(prepare, (width, height), CHANNEL.read(4 * width * height))

        for batch in read_batches(request, read_picture):
            found = extraction.rows([picture.result() for _, picture in batch])
            yield [with_regions(rows, size) for rows, (size, _) in zip(found, batch, strict=True)]


def text_rows(extraction: Extraction, request: dict[str, Any]) -> Iterator[Rows]:
    def read_text() -> str:
        (length,) = struct.unpack("=I", CHANNEL.read(4))
        return CHANNEL.read(length).decode(errors="replace")

    # Labels repeat. Each is run once, which also gives all of its rows the same bits.
    known: dict[str, list[torch.Tensor]] = {}
    for batch in read_batches(request, read_text):
        new = [text for text in dict.fromkeys(batch) if text not in known]
        rows = extraction.rows([extraction.network.prepare(text) for text in new])
        known.update(zip(new, rows, strict=True))
        yield [known[text] for text in batch]


def list_layers(extraction: Extraction) -> None:
    found = extraction.survey().values()
    say(layers=[[layer.name, layer.kind, layers.describe_shape(layer), layer.depth] for layer in found])


def extract(extraction: Extraction, request: dict[str, Any]) -> None:
    extraction.choose(request["layers"], request["cells"], request["pool"])
    metadata = [extraction.describe(tap) for tap in extraction.taps]
    counts = [len(tap.layers) * tap.side**2 for tap in extraction.taps]
    widths = zip(extraction.widths, counts, strict=True)
    columns = [width + cells.REGION_VALUES if count else width for width, count in widths]
    say(columns=columns, cells=counts, metadata=metadata, device=str(extraction.device))

    warnings = extraction.network.warnings
    warnings.clear()  # of the probe
    answer = text_rows if request["text"] else picture_rows
    for batch in answer(extraction, request):
        say(warnings=warnings)
        warnings.clear()
        for rows in zip(*batch, strict=True):
            CHANNEL.write(torch.stack(rows).numpy().tobytes())
        CHANNEL.flush()


def serve(request: dict[str, Any]) -> None:
    torch.set_num_threads(request["threads"])
    # Convolutions on a GPU would otherwise keep only ten bits.
    torch.backends.cudnn.allow_tf32 = False
    device = torch.device(request["device"] or ("cuda" if torch.cuda.is_available() else "cpu"))
    extraction = Extraction(request, device)

    with torch.no_grad(), torch.autocast(device.type, torch.bfloat16, enabled=request["half"]):
        if request["layers"]:
            extract(extraction, request)
        else:
            list_layers(extraction)


def main() -> int:
    # The worker decides what an interrupt means.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        serve(json.loads(sys.argv[1]))
    except Refusal as refusal:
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
