"""Finds a network's layers, and turns their outputs into one row for each item."""

import contextlib
import difflib
import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import attention
import cells
import torch
from network import Inputs, Network, Output, Refusal

PENULTIMATE = "penultimate"
CELLS = "cells"  # in place of a pooling


@dataclass
class Layer:
    name: str
    kind: str
    shapes: list[tuple[int, ...]]  # of each branch, for one item
    calls: int = 1  # a module that is used several times counts at its last use
    depth: float = 1.0  # the share of the parameters that has been used by then
    has_head: bool = False


@dataclass
class Tap:
    """Where a row comes from."""

    layer: Layer
    pooling: str
    side: int = 0  # of its square of cells, which the first pass settles
    finer: Layer | None = None  # an earlier layer, whose cells go with its own
    watcher: attention.Watcher | None = None  # if the model is of the class token

    @property
    def layers(self) -> list[Layer]:
        return [self.finer, self.layer] if self.finer else [self.layer]


class Enough(Exception):
    """Ends a forward pass after the last layer that is wanted."""


@contextlib.contextmanager
def listening(modules: dict[str, torch.nn.Module], hear: Callable[[str, Any], None]) -> Iterator[None]:
    def hook(name: str, _module: Any, _inputs: Any, output: Any) -> None:
        # A block that returns several things puts its hidden state first.
        hear(name, output[0] if isinstance(output, tuple) or hasattr(output, "to_tuple") else output)

    handles = [module.register_forward_hook(partial(hook, name)) for name, module in modules.items()]
    try:
        yield
    finally:
        for handle in handles:
            handle.remove()


def survey(network: Network, inputs: Inputs, needs_head: bool) -> dict[str, Layer]:
    """The modules that give a vector, tokens or maps for each item, in the order in which they finish.

    A head that lacks its weights is passed over, unless `needs_head`.
    """
    items = len(next(iter(inputs.values())))
    modules = {name: module for name, module in network.module.named_modules() if name}
    layers: dict[str, Layer] = {}
    calls: Counter[str] = Counter()
    used: dict[int, int] = {}

    def hear(name: str, output: Any) -> None:
        calls[name] += 1
        used.update((id(weights), weights.numel()) for weights in modules[name].parameters())
        layers.pop(name, None)
        if isinstance(output, torch.Tensor) and 2 <= output.ndim <= 4 and len(output) == items:
            kind = type(modules[name]).__name__
            layers[name] = Layer(name, kind, [tuple(output.shape[1:])], calls[name], sum(used.values()))

    with listening(modules, hear):
        last = network.forward(inputs)
    for layer in layers.values():
        layer.depth /= max(sum(used.values()), 1)

    shapes = [tuple(branch.shape[1:]) for branch in last.branches]
    has_head = last.head is not None
    if last.head and network.lacking and not needs_head:
        has_head = bool(last.head().isfinite().all())
    layers[PENULTIMATE] = Layer(PENULTIMATE, "the default", shapes, has_head=has_head)
    return layers


def describe_shape(layer: Layer) -> str:
    return "+".join("x".join(map(str, shape)) for shape in layer.shapes)


def choose(layers: dict[str, Layer], name: str) -> Layer:
    if name not in layers:
        close = difflib.get_close_matches(name, layers)
        hint = f" (the nearest: {', '.join(close)})" if close else ""
        raise Refusal(f"it has no layer '{name}'{hint}; --list-layers lists them")
    return layers[name]


def pooling_of(network: Network, layer: Layer, asked: str | None) -> str:
    shape = layer.shapes[0]
    if layer.has_head and not asked:
        return "head"
    if len(shape) == 1:
        return "none"
    if asked == "first" and len(shape) == 3:
        raise Refusal(f"layer {layer.name} gives maps, which have no first token; use --pool mean or flatten")
    if asked:
        return asked

    # In a picture, a square number of tokens is the patches alone.
    only_patches = not network.reads_text and math.isqrt(shape[0]) ** 2 == shape[0]
    if len(shape) == 2 and network.class_token and not only_patches:
        return "first"
    return "mean"


def spatial_axes(network: Network, shape: tuple[int, ...]) -> tuple[int, int]:
    # The surveyed picture was square, so the two equal sides are the spatial ones.
    first, second, third = shape
    channels_last = first == second and (second != third or network.channels_last)
    return (1, 2) if channels_last else (2, 3)


def pool_branch(network: Network, pooling: str, values: torch.Tensor, shape: tuple[int, ...]) -> torch.Tensor:
    if pooling == "first":
        return values[:, 0]
    if pooling == "mean" and values.ndim == 3:
        return values[:, network.leading_tokens :].float().mean(1)
    if pooling == "mean":
        return values.float().mean(spatial_axes(network, shape))
    return values


def side_of(network: Network, layer: Layer) -> int:
    """Of its maps, or 0 if it has none."""
    shape = layer.shapes[-1]
    if len(shape) != 3:
        return 0
    lines, columns = (shape[axis - 1] for axis in spatial_axes(network, shape))
    return lines if lines == columns else 0


def finer_layer(network: Network, layers: dict[str, Layer], layer: Layer) -> Layer | None:
    """The last one with maps of twice the side, if the layer's are coarse.

    A place in a deep layer sees most of the picture, so it tells what is there better than where.
    """
    side = side_of(network, layer)
    if not 1 < side <= cells.LARGEST_SIDE:
        return None

    earlier = itertools.takewhile(lambda other: other is not layer, layers.values())
    finer = [other for other in earlier if abs(side_of(network, other) - 2 * side) <= 1]
    return finer[-1] if finer else None


def cell_tap(network: Network, layers: dict[str, Layer], layer: Layer, pooling: str) -> Tap:
    """For the model that this pooling of the layer gives."""
    tap = Tap(layer, CELLS, finer=finer_layer(network, layers, layer))
    is_summary = pooling == "head" and not network.head_averages
    if network.class_token and (pooling == "first" or is_summary):
        tap.watcher = attention.Watcher()
    return tap


def pool_cells(network: Network, tap: Tap, layer: Layer, output: Output, inputs: Inputs) -> torch.Tensor:
    shape = layer.shapes[-1]
    channels_last = len(shape) == 3 and spatial_axes(network, shape) == (1, 2)
    maps = cells.as_maps(output.branches[-1], channels_last, inputs, tap.watcher)
    tap.side = tap.side or cells.side_for(maps)
    return cells.pool(maps, tap.side)


def pool(network: Network, tap: Tap, output: Output) -> torch.Tensor:
    if tap.pooling == "head" and output.head:
        parts = [output.head()]
    else:
        branches = zip(output.branches, tap.layer.shapes, strict=True)
        parts = [pool_branch(network, tap.pooling, values, shape) for values, shape in branches]

    # This makes a copy, which is needed because the next module may work in place.
    return torch.cat([part.flatten(1) for part in parts], dim=1).to("cpu", torch.float32)


def run(network: Network, taps: list[Tap], inputs: Inputs) -> list[torch.Tensor]:
    """The rows of each tap."""
    rows: dict[int, torch.Tensor] = {}
    calls: Counter[str] = Counter()
    squares: dict[int, list[torch.Tensor]] = defaultdict(list)

    def take_for(index: int, tap: Tap, layer: Layer, output: Output) -> None:
        if tap.pooling != CELLS:
            rows[index] = pool(network, tap, output)
            return

        squares[index].insert(0, pool_cells(network, tap, layer, output, inputs))
        if layer is tap.layer:
            rows[index] = cells.as_rows(squares[index])

    def take(name: str, output: Output) -> None:
        calls[name] += 1
        for index, tap in enumerate(taps):
            for layer in tap.layers:
                if layer.name == name and layer.calls == calls[name]:
                    take_for(index, tap, layer, output)
        if len(rows) == len(taps):
            raise Enough

    inner = {layer.name for tap in taps for layer in tap.layers} - {PENULTIMATE}
    modules = {name: network.module.get_submodule(name) for name in inner}
    with contextlib.ExitStack() as stack, contextlib.suppress(Enough):
        stack.enter_context(listening(modules, lambda name, values: take(name, Output([values]))))
        for tap in taps:
            if tap.watcher:
                stack.enter_context(tap.watcher)
        take(PENULTIMATE, network.forward(inputs))
    return [rows[index] for index in range(len(taps))]
