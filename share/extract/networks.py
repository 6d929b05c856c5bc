"""Loads the image part of a timm or transformers network, with its own preprocessing."""

import inspect
import json
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
from PIL import Image
from torchvision import transforms

Prepare = Callable[[Image.Image], torch.Tensor]


class Refusal(Exception):
    """A failure whose message is meant for the user as it stands."""


@dataclass
class Network:
    module: torch.nn.Module  # its submodules are the layers
    trunk: Callable[[torch.Tensor], torch.Tensor]  # from pictures to the last maps or tokens
    prepare: Prepare
    preprocessing: str
    library: str
    head: Callable[[torch.Tensor], torch.Tensor] | None = None  # from there to the classifier's input
    class_token: bool = False
    channels_last: bool = False
    warnings: list[str] = field(default_factory=list)


def read_config(name: str) -> dict[str, Any]:
    from huggingface_hub import errors, hf_hub_download

    if Path(name).is_dir():
        path = Path(name) / "config.json"
        if not path.is_file():
            raise Refusal("this folder has no config.json; save the network with save_pretrained")
    elif name.startswith(("/", ".", "~")):
        raise Refusal("there is no such folder")
    else:
        try:
            path = Path(hf_hub_download(name, "config.json"))
        except (OSError, errors.HFValidationError, errors.EntryNotFoundError) as error:
            raise Refusal(
                "it is not a folder, and could not be fetched from the Hugging Face hub; check the name "
                f"(such as timm/resnet18.a1_in1k) and the connection ({str(error).splitlines()[0]})"
            ) from error
    return dict(json.loads(path.read_text(encoding="utf-8")))


def describe_normalisation(mean: Any, std: Any) -> str:
    return "mean {}, SD {}".format(*("/".join(f"{value:.3g}" for value in part) for part in (mean, std)))


def squash(size: int, mean: Any, std: Any) -> tuple[Prepare, str]:
    resize = transforms.Resize((size, size), transforms.InterpolationMode.BICUBIC)
    steps = transforms.Compose([resize, transforms.ToTensor(), transforms.Normalize(mean, std)])
    return steps, f"squash to {size}x{size} bicubic, {describe_normalisation(mean, std)}"


def has_class_token(module: torch.nn.Module) -> bool:
    return any(name.endswith(("cls_token", "class_embedding")) for name, _ in module.named_parameters())


def load_timm(name: str, config: dict[str, Any], trained: bool, size: int) -> Network:
    import timm

    address = f"local-dir:{name}" if Path(name).is_dir() else f"hf-hub:{name}"
    fixed = config.get("pretrained_cfg", config).get("fixed_input_size")
    model = timm.create_model(address, pretrained=trained, **({"img_size": size} if size and fixed else {}))
    data = timm.data.resolve_model_data_config(model)
    if size:
        prepare, preprocessing = squash(size, data["mean"], data["std"])
    else:
        prepare = timm.data.create_transform(**data)
        _, height, width = data["input_size"]
        preprocessing = (
            f"resize {data['interpolation']}, {data['crop_mode']} crop of {data['crop_pct']:.0%} to "
            f"{width}x{height}, {describe_normalisation(data['mean'], data['std'])}"
        )
    return Network(
        model,
        model.forward_features,
        prepare,
        preprocessing,
        f"timm {timm.__version__}",
        head=lambda last: model.forward_head(last, pre_logits=True),
        class_token=has_class_token(model),
        channels_last=getattr(model, "output_fmt", None) == "NHWC",
    )


def image_part(model: Any) -> Any:
    """Leaves out text towers, decoders and task heads."""
    base = model.base_model
    for name in ("vision_model", "vision_tower", "vision_encoder", "backbone"):
        if getattr(base, name, None) is not None:
            return getattr(base, name)
    return base.encoder if model.config.is_encoder_decoder else base


def last_state(output: Any) -> torch.Tensor:
    if isinstance(output, torch.Tensor):
        return output
    if getattr(output, "feature_maps", None):
        return output.feature_maps[-1]
    # A detector's backbone gives a list of (maps, mask), from early to late.
    return last_state(output[-1] if isinstance(output, list) else output[0])


def trunk_of(part: Any, resized: bool) -> Callable[[torch.Tensor], torch.Tensor]:
    accepted = inspect.signature(part.forward).parameters

    def trunk(pictures: torch.Tensor) -> torch.Tensor:
        options: dict[str, Any] = {}
        if resized and "interpolate_pos_encoding" in accepted:
            options["interpolate_pos_encoding"] = True
        if "pixel_mask" in accepted:
            options["pixel_mask"] = torch.ones_like(pictures[:, 0])
        return last_state(part(pictures, **options))

    return trunk


def describe_processor(processor: Any) -> str:
    settings = processor.to_dict()
    steps = []
    for step, key in (("resize", "size"), ("center_crop", "crop_size")):
        if settings.get(f"do_{step}"):
            sides = " ".join(f"{side} {value}" for side, value in dict(settings[key]).items() if value)
            steps.append(f"{step} to {sides}".replace("_", " "))
    if settings.get("crop_pct"):
        steps.append(f"crop share {settings['crop_pct']:g}")
    if settings.get("do_normalize"):
        steps.append(describe_normalisation(processor.image_mean, processor.image_std))
    return f"{type(processor).__name__}: {', '.join(steps)}"


def own_preprocessing(name: str, size: int) -> tuple[Prepare, str]:
    import transformers

    try:
        processor = transformers.AutoImageProcessor.from_pretrained(name, trust_remote_code=False)
    except (OSError, ValueError) as error:
        raise Refusal("it has no image preprocessor, so it is not a network for pictures") from error
    if size and getattr(processor, "do_normalize", False):
        return squash(size, processor.image_mean, processor.image_std)
    if size:
        return squash(size, [0], [1])

    def prepare(picture: Image.Image) -> torch.Tensor:
        return processor(images=picture, return_tensors="pt")["pixel_values"][0]

    return prepare, describe_processor(processor)


def load_transformers(name: str, trained: bool, size: int) -> Network:
    import transformers

    prepare, preprocessing = own_preprocessing(name, size)
    config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
    # A masked autoencoder would hide a random part of each picture.
    if hasattr(config, "mask_ratio"):
        config.mask_ratio = 0.0
    # The class that was saved, so that no part of it is left with random weights.
    saved = getattr(transformers, (config.architectures or [""])[0], None)
    missing = set()
    if trained:
        model, loading = (saved or transformers.AutoModel).from_pretrained(
            name, config=config, dtype=torch.float32, output_loading_info=True
        )
        missing = {id(value) for key, value in model.named_parameters() if key in loading["missing_keys"]}
    else:
        model = (saved(config) if saved else transformers.AutoModel.from_config(config)).float()
    part = image_part(model)
    random = [key for key, value in part.named_parameters() if id(value) in missing and "pooler" not in key]
    return Network(
        part,
        trunk_of(part, size > 0),
        prepare,
        preprocessing,
        f"transformers {transformers.__version__}",
        # Nothing trains an encoder's class token to sum up the picture when a decoder reads every token.
        class_token=has_class_token(part) and not config.is_encoder_decoder,
        warnings=[f"its file lacks {len(random)} weights, which are random: {random[0]}, ..."]
        if random
        else [],
    )


def load(name: str, trained: bool, seed: int, size: int) -> Network:
    """`size` is 0, or the side to which pictures are squashed."""
    if "/" not in name and not Path(name).is_dir():
        name = f"timm/{name}"
    config = read_config(name)
    torch.manual_seed(seed)
    if "architecture" in config:
        network = load_timm(name, config, trained, size)
    else:
        network = load_transformers(name, trained, size)
    network.module.eval()
    return network
