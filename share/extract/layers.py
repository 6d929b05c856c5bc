"""Finds a network's layers, and turns their outputs into one row for each picture."""

import contextlib
import difflib
import math
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import torch
from networks import Network, Refusal

PENULTIMATE = "penultimate"


@dataclass
class Layer:
    name: str
    kind: str
    shape: tuple[int, ...]  # for one picture
    calls: int = 1  # a module that is used several times counts at its last use
    depth: float = 1.0  # the share of the parameters that has been used by then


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


def survey(network: Network, pictures: torch.Tensor) -> dict[str, Layer]:
    """The modules that give a vector, tokens or maps for each picture, in the order in which they finish."""
    modules = {name: module for name, module in network.module.named_modules() if name}
    layers: dict[str, Layer] = {}
    calls: Counter[str] = Counter()
    used: dict[int, int] = {}

    def hear(name: str, output: Any) -> None:
        calls[name] += 1
        used.update((id(weights), weights.numel()) for weights in modules[name].parameters())
        layers.pop(name, None)
        if isinstance(output, torch.Tensor) and 2 <= output.ndim <= 4 and len(output) == len(pictures):
            kind = type(modules[name]).__name__
            layers[name] = Layer(name, kind, tuple(output.shape[1:]), calls[name], sum(used.values()))

    with listening(modules, hear):
        last = network.trunk(pictures)
    for layer in layers.values():
        layer.depth /= max(sum(used.values()), 1)
    layers[PENULTIMATE] = Layer(PENULTIMATE, "the default", tuple(last.shape[1:]))
    return layers


def choose(layers: dict[str, Layer], name: str) -> Layer:
    if name not in layers:
        close = difflib.get_close_matches(name, layers)
        hint = f" (the nearest: {', '.join(close)})" if close else ""
        raise Refusal(f"it has no layer '{name}'{hint}; --list-layers lists them")
    return layers[name]


def pooling_of(network: Network, layer: Layer, asked: str | None) -> str:
    if layer.name == PENULTIMATE and network.head and not asked:
        return "head"
    if len(layer.shape) == 1:
        return "none"
    if asked == "first" and len(layer.shape) == 3:
        raise Refusal(f"layer {layer.name} gives maps, which have no first token; use --pool mean or flatten")
    if asked:
        return asked
    # A square number of tokens is the patches alone.
    tokens = layer.shape[0]
    return (
        "first"
        if len(layer.shape) == 2 and network.class_token and math.isqrt(tokens) ** 2 != tokens
        else "mean"
    )


def pool(network: Network, layer: Layer, pooling: str, output: torch.Tensor) -> torch.Tensor:
    if pooling == "head" and network.head:
        output = network.head(output)
    elif pooling == "first":
        output = output[:, 0]
    elif pooling == "mean" and output.ndim == 3:
        output = output.float().mean(1)
    elif pooling == "mean":
        # The surveyed picture was square, so the two equal sides are the spatial ones.
        a, b, c = layer.shape
        output = output.float().mean((1, 2) if a == b and (b != c or network.channels_last) else (2, 3))
    # A copy, because the next module may work in place.
    return output.flatten(1).to("cpu", torch.float32, copy=True)


def run(network: Network, taps: list[tuple[Layer, str]], pictures: torch.Tensor) -> list[torch.Tensor]:
    """The rows of each (layer, pooling)."""
    wanted = {layer.name: (layer, pooling) for layer, pooling in taps}
    rows: dict[str, torch.Tensor] = {}
    calls: Counter[str] = Counter()

    def hear(name: str, output: torch.Tensor) -> None:
        calls[name] += 1
        if name in wanted and calls[name] == wanted[name][0].calls:
            rows[name] = pool(network, *wanted[name], output)
        if len(rows) == len(wanted):
            raise Enough

    modules = {name: network.module.get_submodule(name) for name in wanted if name != PENULTIMATE}
    with listening(modules, hear), contextlib.suppress(Enough):
        hear(PENULTIMATE, network.trunk(pictures))
    return [rows[layer.name] for layer, _ in taps]
