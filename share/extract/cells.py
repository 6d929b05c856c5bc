"""A layer's maps or patch tokens as a small square of cells, and the region of the picture that they cover.

A row of cells is that region (left, top, width and height, as shares of the picture's sides), and then the
features of each cell, line by line from the top. A second square, of a finer layer, may follow.
"""

import math

import attention
import numpy as np
import torch
from network import Inputs, Network, Refusal
from PIL import Image

REGION_VALUES = 4
# Class, distillation and register tokens, which stand before the patches.
MOST_EXTRA_TOKENS = 16
LARGEST_SIDE = 8
GOLDEN_RATIO = (1 + 5**0.5) / 2
NO_PLACES = "its output has no places in the picture; heat maps need a layer of maps or of patch tokens"


def patch_grid(tokens: int, inputs: Inputs) -> tuple[int, int]:
    """The lines and columns of patches."""
    if "spatial_shapes" in inputs:
        lines, columns = inputs["spatial_shapes"][0].tolist()
        return lines, columns

    height, width = inputs["pixel_values"].shape[-2:]
    if height == width:
        grids = [(math.isqrt(tokens), math.isqrt(tokens))]
    else:
        grids = [(height // patch, width // patch) for patch in range(1, min(height, width) + 1)]

    for lines, columns in grids:
        if 0 <= tokens - lines * columns <= MOST_EXTRA_TOKENS:
            return lines, columns
    raise Refusal(NO_PLACES)


def as_maps(
    values: torch.Tensor, channels_last: bool, inputs: Inputs, watcher: attention.Watcher | None
) -> torch.Tensor:
    """Items by channels by lines by columns. A watcher weighs patches by the class token's attention."""
    if values.ndim == 2:
        raise Refusal(NO_PLACES)
    if values.ndim == 4:
        return values.permute(0, 3, 1, 2) if channels_last else values

    lines, columns = patch_grid(values.shape[1], inputs)
    patches = watcher.weigh(values, lines * columns) if watcher else values[:, -lines * columns :]
    return patches.transpose(1, 2).unflatten(2, (lines, columns))


def side_for(maps: torch.Tensor) -> int:
    """Cells that hold whole places, where a side of about the largest allows."""
    places = max(maps.shape[2:])
    if places == 1:
        raise Refusal(NO_PLACES)
    if places % LARGEST_SIDE and places % (LARGEST_SIDE - 1) == 0:
        return LARGEST_SIDE - 1
    return min(places, LARGEST_SIDE)


def pool(maps: torch.Tensor, side: int) -> torch.Tensor:
    """Items by cells by channels."""
    if max(maps.shape[2:]) < side:
        cells = torch.nn.functional.interpolate(maps.float(), side, mode="bilinear")
    else:
        cells = torch.nn.functional.adaptive_avg_pool2d(maps.float(), side)
    return cells.flatten(2).transpose(1, 2).to("cpu", copy=True)


def as_rows(squares: list[torch.Tensor]) -> torch.Tensor:
    """A square with fewer channels is filled up with zeros."""
    width = max(square.shape[2] for square in squares)
    filled = [torch.nn.functional.pad(square, (0, width - square.shape[2])) for square in squares]
    return torch.cat(filled, dim=1).flatten(1)


def middle_of(count: int) -> np.ndarray:
    """The rest may be padding."""
    return np.arange(int(0.4 * count), int(0.6 * count) + 1)


def span_of(ramps: torch.Tensor) -> tuple[float, float]:
    """Where the lines of the network's input start in the picture, and their length."""
    lines, count = ramps.shape
    ramp = ramps.numpy()[middle_of(lines)].mean(0)
    middle = middle_of(count)
    length, start = np.polyfit((middle + 0.5) / count, ramp[middle], 1)
    return start, length


def region_of(network: Network, size: tuple[int, int]) -> torch.Tensor:
    """Preprocesses a picture whose colours are its coordinates, so that any resize and crop will do."""

    def seen(pixels: np.ndarray) -> torch.Tensor:
        return network.prepare(Image.fromarray(pixels.round().astype("u1")))["pixel_values"]

    width, height = size
    across, down = np.meshgrid((np.arange(width) + 0.5) / width, (np.arange(height) + 0.5) / height)
    # Red and blue are alike, since some networks swap them.
    ramps = np.stack([across, down, across], axis=-1).astype("f4")

    black, white = (seen(np.full_like(ramps, level)) for level in (0, 255))
    comes_as_patches = black.ndim != 3
    if comes_as_patches:
        return torch.tensor([0.0, 0.0, 1.0, 1.0])

    # Rounding to bytes would tilt a short stretch of a ramp. With this, it averages out over the lines.
    dither = np.add.outer(np.arange(height), np.arange(width))[..., None] * GOLDEN_RATIO % 1 - 0.5
    places = (seen((255 * ramps + dither).clip(0, 255)) - black) / (white - black)
    left, seen_width = span_of(places[0])
    top, seen_height = span_of(places[1].T)
    return torch.tensor([left, top, seen_width, seen_height], dtype=torch.float32)
