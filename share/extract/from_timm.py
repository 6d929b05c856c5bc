"""Networks of timm, with their own preprocessing."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import checkpoints
import timm
import torch
from network import (
    Inputs,
    Network,
    Output,
    Refusal,
    Source,
    describe_normalisation,
    describe_squash,
    has_class_token,
    squash,
    void_weights,
)
from PIL import Image
from torchvision.transforms import functional


def is_registered(name: str) -> bool:
    if "/" in name or not timm.is_model(name):
        return False
    try:
        timm.models.get_pretrained_cfg(name)
    except RuntimeError:  # a tag that is newer than this timm
        return False
    return True


def native_variant(name: str) -> str:
    """timm builds some CLIP towers with GELU, and only notes that their weights were made for QuickGELU."""
    settings = timm.models.get_pretrained_cfg(name)
    notes = " ".join(settings.notes or ()) if settings else ""
    if "quickgelu" not in notes or "_quickgelu_" in name:
        return name
    architecture = name.partition(".")[0].replace("_clip_", "_clip_quickgelu_")
    return f"{architecture}.{settings.tag}"


def preprocessing(model: Any, size: int) -> tuple[Callable[[Image.Image], torch.Tensor], str]:
    data = timm.data.resolve_model_data_config(model)
    mean, std = data["mean"], data["std"]

    def squashed(picture: Image.Image) -> torch.Tensor:
        return functional.normalize(functional.to_tensor(squash(picture, size)), mean, std)

    if size:
        return squashed, describe_squash(size, mean, std)

    _, height, width = data["input_size"]
    description = (
        f"resize {data['interpolation']}, {data['crop_mode']} crop of {data['crop_pct']:.0%} to "
        f"{width}x{height}, {describe_normalisation(mean, std)}"
    )
    return timm.data.create_transform(**data), description


def load_checkpoint(network: Network, address: str) -> None:
    model: Any = network.whole
    checkpoint = checkpoints.read(address)
    own = model.state_dict()
    weights = checkpoint.under(checkpoint.find_prefix(own))

    if "pos_embed" in weights and "pos_embed" in own:
        weights["pos_embed"] = resize_positions(model, weights["pos_embed"])
    fitting = {name: values for name, values in weights.items() if checkpoints.fits(values, own.get(name))}
    checkpoints.refuse_further_layers(model, weights.keys() - own.keys())

    model.load_state_dict(fitting, strict=False)
    network.lacking = void_weights(model, own.keys() - fitting.keys())
    network.metadata["step"] = checkpoint.step


def resize_positions(model: Any, positions: torch.Tensor) -> torch.Tensor:
    """For a ViT that was trained at another size, as timm does with its own weights."""
    if not isinstance(model, timm.models.VisionTransformer) or positions.shape == model.pos_embed.shape:
        return positions

    leading = 0 if model.no_embed_class else model.num_prefix_tokens
    is_square = ((positions.shape[1] - leading) ** 0.5).is_integer()
    if not is_square:
        return positions
    grid = model.patch_embed.grid_size
    return timm.layers.resample_abs_pos_embed(positions.float(), grid, num_prefix_tokens=leading)


def create(address: str, source: Source, has_fixed_size: bool) -> Network:
    if source.reads_text:
        raise Refusal("it is a network for pictures, and cannot read text")

    options = {"img_size": source.size} if source.size and has_fixed_size else {}
    torch.manual_seed(source.seed)
    model = timm.create_model(address, pretrained=source.trained and not source.weights, **options)
    transform, description = preprocessing(model, source.size)

    def forward(inputs: Inputs) -> Output:
        last = model.forward_features(inputs["pixel_values"])
        branches = list(last) if isinstance(last, list | tuple) else [last]
        return Output(branches, lambda: model.forward_head(last, pre_logits=True))

    network = Network(
        whole=model,
        module=model,
        forward=forward,
        prepare=lambda picture: {"pixel_values": transform(picture)},
        metadata={"preprocessing": description, "library": f"timm {timm.__version__}"},
        class_token=has_class_token(model),
        head_averages=getattr(model, "global_pool", "token") != "token",
        channels_last=getattr(model, "output_fmt", None) == "NHWC",
    )
    if source.weights:
        load_checkpoint(network, source.weights)
    return network


def load_registered(source: Source) -> Network:
    # A checkpoint was trained in what timm builds under that very name.
    name = source.name if source.weights else native_variant(source.name)
    settings = timm.models.get_pretrained_cfg(name)
    return create(name, source, bool(settings and settings.fixed_input_size))


def load_saved(source: Source, config: dict[str, Any]) -> Network:
    place = "local-dir" if Path(source.name).is_dir() else "hf-hub"
    has_fixed_size = config.get("pretrained_cfg", config).get("fixed_input_size")
    return create(f"{place}:{source.name}", source, bool(has_fixed_size))
