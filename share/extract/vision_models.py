"""The image part of a model of transformers, with its own preprocessing and its own summary of a picture."""

import inspect
from collections.abc import Callable
from typing import Any

import from_transformers
import hub
import torch
import transformers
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
)
from PIL import Image

TOWERS = ("vision_model", "vision_tower", "vision_encoder", "backbone")
CLASSIFIERS = ("classifier", "cls_classifier", "head")
# The steps of a processor that --size replaces. Those on colours and values stay.
GEOMETRY = ("do_resize", "do_center_crop", "do_pad", "do_thumbnail", "do_align_long_axis")


def describe_processor(processor: Any) -> str:
    settings = processor.to_dict()
    steps = []
    for step, key in (("resize", "size"), ("center_crop", "crop_size")):
        if settings.get(f"do_{step}") and settings.get(key):
            sides = " ".join(f"{side} {value}" for side, value in dict(settings[key]).items() if value)
            steps.append(f"{step} to {sides}".replace("_", " "))

    if settings.get("max_num_patches"):
        steps.append(f"resize to at most {settings['max_num_patches']} patches")
    if settings.get("crop_pct"):
        steps.append(f"crop share {settings['crop_pct']:g}")
    if settings.get("do_normalize"):
        steps.append(describe_normalisation(processor.image_mean, processor.image_std))
    return f"{type(processor).__name__}: {', '.join(steps)}"


def keep_geometry(processor: Any, size: int) -> str:
    """Sets the processor to take squashed pictures as they are, and describes the whole."""
    for step in GEOMETRY:
        if getattr(processor, step, None):
            setattr(processor, step, False)

    if hasattr(processor, "max_num_patches"):
        if size % processor.patch_size:
            raise Refusal(f"--size must be a multiple of its patches' side, {processor.patch_size}")
        processor.max_num_patches = (size // processor.patch_size) ** 2

    if getattr(processor, "do_normalize", False):
        return describe_squash(size, processor.image_mean, processor.image_std)
    return describe_squash(size, [0], [1])


def picture_inputs(processed: Any) -> Inputs:
    pixels = processed["pixel_values"][0]
    if "spatial_shapes" not in processed:
        return {"pixel_values": pixels}

    # NaFlex pads its patches to a fixed number, and a mean of tokens must not count the padding.
    mask = processed["pixel_attention_mask"][0]
    real = mask.bool()
    return {
        "pixel_values": pixels[real],
        "pixel_attention_mask": mask[real],
        "spatial_shapes": processed["spatial_shapes"][0],
    }


def has_processor(name: str) -> bool:
    return any(hub.find_file(name, file) for file in ("preprocessor_config.json", "processor_config.json"))


def preprocessing(source: Source) -> tuple[Callable[[Image.Image], Inputs], str]:
    try:
        processor = transformers.AutoImageProcessor.from_pretrained(source.name, trust_remote_code=False)
    except (OSError, ValueError) as error:
        raise Refusal(
            "it has no image preprocessor, so it is not a network for pictures; "
            "a text model takes --text COLUMN, such as --text category"
        ) from error

    description = keep_geometry(processor, source.size) if source.size else describe_processor(processor)
    if getattr(processor, "do_flip_channel_order", False):
        description += ", BGR"

    def prepare(picture: Image.Image) -> Inputs:
        if source.size:
            picture = squash(picture, source.size)
        return picture_inputs(processor(images=picture, return_tensors="pt"))

    return prepare, description


def image_part(model: Any) -> Any:
    """Leaves out text towers, decoders and task heads."""
    base = from_transformers.without_task_head(model)
    for name in TOWERS:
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


def classifier_of(model: Any) -> torch.nn.Module | None:
    if "ForImageClassification" not in type(model).__name__:
        return None
    found = (getattr(model, name, None) for name in CLASSIFIERS)
    return next(
        (head for head in found if head is not None and not isinstance(head, torch.nn.ModuleList)), None
    )


class Forward:
    """Runs the image part, and finds what the model's head reads."""

    def __init__(self, model: Any, part: Any, resized: bool) -> None:
        self.model = model
        self.part = part
        self.resized = resized
        self.accepted = inspect.signature(part.forward).parameters
        self.classifier = classifier_of(model)

    def options(self, pictures: torch.Tensor) -> dict[str, Any]:
        options: dict[str, Any] = {}
        if self.resized and "interpolate_pos_encoding" in self.accepted:
            options["interpolate_pos_encoding"] = True
        if "pixel_mask" in self.accepted:
            options["pixel_mask"] = torch.ones_like(pictures[:, 0])

        # A masked autoencoder sorts its patches by noise, even when it hides none.
        if self.model.config.model_type == "vit_mae":
            count, _, height, width = pictures.shape
            side = self.model.config.patch_size
            patches = (height // side) * (width // side)
            options["noise"] = torch.arange(patches, device=pictures.device).expand(count, -1)
        return options

    def through_classifier(self, classifier: torch.nn.Module, inputs: Inputs) -> Output:
        options = self.options(inputs["pixel_values"])
        seen: dict[str, Any] = {}
        with (
            self.part.register_forward_pre_hook(
                lambda _, words, given: (words, given | options), with_kwargs=True
            ),
            self.part.register_forward_hook(lambda _, _words, output: seen.update(output=output)),
            classifier.register_forward_pre_hook(lambda _, words: seen.update(read=words[0])),
        ):
            self.model(**inputs)
        return Output([last_state(seen["output"])], lambda: seen["read"])

    def summary(self, output: Any) -> torch.Tensor | None:
        # A decoder reads every token, so nothing trains a summary of them.
        if self.model.config.is_encoder_decoder:
            return None

        # BEiT's last norm stands outside the part while it is being pretrained.
        if hasattr(self.model, "lm_head") and hasattr(self.model, "layernorm"):
            return self.model.layernorm(last_state(output))[:, 0]

        # A dense-and-tanh pooler is a head of its own, for a task of pretraining or for none.
        if hasattr(getattr(self.part, "pooler", None), "dense"):
            return None
        return getattr(output, "pooler_output", None)

    def __call__(self, inputs: Inputs) -> Output:
        if self.classifier is not None:
            return self.through_classifier(self.classifier, inputs)

        pictures = inputs["pixel_values"]
        others = {name: values for name, values in inputs.items() if name != "pixel_values"}
        output = self.part(pictures, **others, **self.options(pictures))
        summary = self.summary(output)
        if summary is None:
            return Output([last_state(output)])
        return Output([last_state(output)], lambda: summary)


def load(source: Source) -> Network:
    prepare, description = preprocessing(source)
    config = from_transformers.read_config(source)
    # A masked autoencoder would hide a random part of each picture.
    if hasattr(config, "mask_ratio"):
        config.mask_ratio = 0.0

    loaded = from_transformers.load(source, config, image_part)
    return Network(
        whole=loaded.model,
        module=loaded.part,
        forward=Forward(loaded.model, loaded.part, source.size > 0),
        prepare=prepare,
        metadata={"preprocessing": description, **loaded.metadata},
        class_token=has_class_token(loaded.part) and not config.is_encoder_decoder,
        head_averages=getattr(config, "use_mean_pooling", False),
        lacking=loaded.lacking,
    )
