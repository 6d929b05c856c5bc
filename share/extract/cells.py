"""A layer's maps or patch tokens as a small square of cells, and the region of the picture that they cover.

A row of cells is that region (left, top, width and height, as shares of the picture's sides), and then the
features of each cell, line by line from the top.
"""

import math

import numpy as np
import torch
from network import Inputs, Network, Refusal
from PIL import Image

REGION_VALUES = 4
# Class, distillation and register tokens, which stand before the patches.
MOST_EXTRA_TOKENS = 16
LARGEST_SIDE = 8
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


def as_maps(values: torch.Tensor, channels_last: bool, inputs: Inputs) -> torch.Tensor:
    """Items by channels by lines by columns."""
    if values.ndim == 2:
        raise Refusal(NO_PLACES)
    if values.ndim == 4:
        return values.permute(0, 3, 1, 2) if channels_last else values

    lines, columns = patch_grid(values.shape[1], inputs)
    return values[:, -lines * columns :].transpose(1, 2).unflatten(2, (lines, columns))


def side_for(maps: torch.Tensor) -> int:
    """Cells that hold whole places, where a side of about the largest allows."""
    places = max(maps.shape[2:])
    if places == 1:
        raise Refusal(NO_PLACES)
    if places % LARGEST_SIDE and places % (LARGEST_SIDE - 1) == 0:
        return LARGEST_SIDE - 1
    return min(places, LARGEST_SIDE)


def pool(maps: torch.Tensor, side: int) -> torch.Tensor:
    cells = torch.nn.functional.adaptive_avg_pool2d(maps.float(), side)
    return cells.permute(0, 2, 3, 1).flatten(1).to("cpu", copy=True)


def span_of(ramp: torch.Tensor) -> tuple[float, float]:
    """Where a line of the network's input starts in the picture, and its length. Its ends may be padding."""
    count = len(ramp)
    middle = np.arange(int(0.4 * count), int(0.6 * count) + 1)
    length, start = np.polyfit((middle + 0.5) / count, ramp[middle].numpy(), 1)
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

    places = (seen(255 * ramps) - black) / (white - black)
    left, seen_width = span_of(places[0, places.shape[1] // 2])
    top, seen_height = span_of(places[1, :, places.shape[2] // 2])
    return torch.tensor([left, top, seen_width, seen_height], dtype=torch.float32)
