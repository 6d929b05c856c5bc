"""Finds the library that a network belongs to, and loads it from there."""

from dataclasses import replace
from pathlib import Path

import from_timm
import hub
import torch
from network import Network, Refusal, Source


def load_transformers(source: Source) -> Network:
    # Imported late, since transformers takes seconds that a network of timm need not wait.
    import text_models
    import vision_models

    reads_text = source.reads_text
    if reads_text is None:
        reads_text = not vision_models.has_processor(source.name)

    torch.manual_seed(source.seed)
    return text_models.load(source) if reads_text else vision_models.load(source)


def load_image_text(source: Source) -> Network:
    import image_text

    if "architecture" in hub.read_config(source.name):
        raise Refusal(image_text.WRONG_KIND)
    return image_text.load(source)


def find(source: Source) -> Network:
    if source.joint:
        return load_image_text(source)

    if not Path(source.name).is_dir():
        # The registry comes first: some of its names are no repositories, and it knows each one's variant.
        short_name = source.name.removeprefix("timm/")
        if from_timm.is_registered(short_name):
            return from_timm.load_registered(replace(source, name=short_name))
        if "/" not in source.name:
            source = replace(source, name=f"timm/{source.name}")

    config = hub.read_config(source.name)
    if "architecture" in config:
        return from_timm.load_saved(source, config)
    return load_transformers(source)


def load(source: Source, device: torch.device) -> Network:
    network = find(source)
    network.whole.eval()
    network.whole.to(device)
    return network
