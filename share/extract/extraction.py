"""One loaded network with its chosen layers: from prepared items to rows."""

from collections import defaultdict
from typing import Any

import layers
import networks
import torch
from network import Inputs, Refusal, Source
from PIL import Image

PROBE_TEXT = "a small grey square on a table"
PROBE_SIDE = 256
NAMED_WEIGHTS = 3


class Extraction:
    def __init__(self, request: dict[str, Any], device: torch.device) -> None:
        self.device = device
        self.source = Source(
            name=request["network"],
            reads_text=request["text"],
            trained=request["trained"],
            seed=request["seed"],
            size=request["size"],
            weights=request["weights"],
            joint=request["joint"],
        )
        self.network = networks.load(self.source, device)
        self.taps: list[layers.Tap] = []
        self.widths: list[int] = []

    def stack(self, items: list[Inputs]) -> Inputs:
        return {name: torch.stack([item[name] for item in items]).to(self.device) for name in items[0]}

    def probe(self, copies: int) -> Inputs:
        item = PROBE_TEXT if self.network.reads_text else Image.new("RGB", (PROBE_SIDE, PROBE_SIDE), "grey")
        return self.stack([self.network.prepare(item)] * copies)

    def survey(self) -> dict[str, layers.Layer]:
        # Two items, so that a batch is told from an axis of length 1. Checkpoints must all be read alike.
        return layers.survey(self.network, self.probe(2), needs_head=bool(self.source.weights))

    def choose(self, names: list[str], of_cells: list[bool], pooling: str | None) -> None:
        found = self.survey()
        for name, has_cells in zip(names, of_cells, strict=True):
            layer = layers.choose(found, name)
            chosen = layers.pooling_of(self.network, layer, pooling)
            if has_cells:
                self.taps.append(layers.cell_tap(self.network, found, layer, chosen))
            else:
                self.taps.append(layers.Tap(layer, chosen))

        probed = layers.run(self.network, self.taps, self.probe(1))
        self.widths = [rows.shape[1] for rows in probed]

        # Weights that were lacking are NaN, which reaches just the layers that need them.
        lacking = self.network.lacking
        if lacking and not all(rows.isfinite().all() for rows in probed):
            raise Refusal(
                f"its file lacks weights that are needed, or has them in another shape: "
                f"{', '.join(lacking[:NAMED_WEIGHTS])} ({len(lacking)} in all)"
            )

    def describe(self, tap: layers.Tap) -> dict[str, str]:
        own = dict(self.network.metadata)
        return {
            "layer": tap.layer.name,
            "depth": f"{tap.layer.depth:.4g}",
            "pooling": tap.pooling,
            "preprocessing": own.pop("preprocessing"),
            "parameters": str(sum(weights.numel() for weights in self.network.module.parameters())),
            "trained": "yes" if self.source.trained else "no",
            **own,
        }

    def rows(self, items: list[Inputs]) -> list[list[torch.Tensor]]:
        """For each item, its row at each tap."""
        # Items of different sizes are run apart: padding would make a row depend on its neighbours.
        alike: dict[Any, list[int]] = defaultdict(list)
        for index, item in enumerate(items):
            alike[tuple(values.shape for values in item.values())].append(index)

        found: dict[int, list[torch.Tensor]] = {}
        for indices in alike.values():
            tapped = layers.run(self.network, self.taps, self.stack([items[index] for index in indices]))
            if [rows.shape[1] for rows in tapped] != self.widths:
                advice = "--pool mean" if self.network.reads_text else "--size, or --pool mean"
                raise Refusal(f"its output's size follows its input's; give {advice}")
            for place, index in enumerate(indices):
                found[index] = [rows[place] for rows in tapped]
        return [found[index] for index in range(len(items))]
