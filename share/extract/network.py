"""What the rest of the program needs to know of a network, whichever library it comes from."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

import torch
from PIL import Image

# The arguments of a forward pass, for one item or stacked for several.
Inputs = dict[str, torch.Tensor]


class Refusal(Exception):
    """A failure whose message is meant for the user as it stands."""


@dataclass
class Source:
    """Which network to load, and for what."""

    name: str  # on the hub, in timm's registry, or a folder
    reads_text: bool | None  # None for pictures if it can read them, and else text
    trained: bool
    seed: int
    size: int  # 0, or the side to which pictures are squashed
    weights: str | None  # a checkpoint, as FILE or FILE:KEY
    joint: bool  # its output is to be in the space that the towers of an image-text model share


@dataclass
class Output:
    branches: list[torch.Tensor]  # the last maps or tokens; CrossViT has two sets
    head: Callable[[], torch.Tensor] | None = None  # gives the network's own summary of them


@dataclass
class Network:
    whole: torch.nn.Module
    module: torch.nn.Module  # the part whose submodules are the layers
    forward: Callable[[Inputs], Output]
    prepare: Callable[[Any], Inputs]  # takes a picture or a text
    metadata: dict[str, str]
    reads_text: bool = False
    class_token: bool = False
    head_averages: bool = False  # its head reads the patches, even if it has a class token
    channels_last: bool = False
    leading_tokens: int = 0  # that are no part of the text, and stay out of a mean
    lacking: list[str] = field(default_factory=list)  # the weights that its file did not have
    warnings: list[str] = field(default_factory=list)  # not yet passed on


def void_weights(model: torch.nn.Module, names: Iterable[str]) -> list[str]:
    """Fills weights with NaN, so that whatever depends on them shows it. Returns their names."""
    wanted = set(names)
    voided = []
    for name, values in model.state_dict().items():
        if name in wanted and values.is_floating_point():
            values.fill_(torch.nan)
            voided.append(name)
    return voided


def has_class_token(module: torch.nn.Module) -> bool:
    marks = ("cls_token", "class_embedding")
    return any(name.rstrip("_0123456789").endswith(marks) for name, _ in module.named_parameters())


def squash(picture: Image.Image, size: int) -> Image.Image:
    return picture.resize((size, size), Image.Resampling.BICUBIC)


def describe_normalisation(mean: Any, std: Any) -> str:
    means, deviations = ("/".join(f"{value:.3g}" for value in part) for part in (mean, std))
    return f"mean {means}, SD {deviations}"


def describe_squash(size: int, mean: Any, std: Any) -> str:
    return f"squash to {size}x{size} bicubic, {describe_normalisation(mean, std)}"
