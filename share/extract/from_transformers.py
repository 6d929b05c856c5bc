"""Builds a model of transformers, with its own weights, random ones or those of a checkpoint."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import checkpoints
import torch
import transformers
from network import Source, void_weights

FindPart = Callable[[Any], Any]


@dataclass
class Loaded:
    model: Any
    part: Any  # that reads the pictures or the text
    lacking: list[str]
    metadata: dict[str, str]


def read_config(source: Source) -> Any:
    return transformers.AutoConfig.from_pretrained(source.name, trust_remote_code=False)


def model_class(config: Any) -> Any:
    """The class that was saved, so that no part of it is left with random weights."""
    saved = getattr(transformers, (config.architectures or [""])[0], None)
    return saved or transformers.MODEL_MAPPING[type(config)]


def without_task_head(model: Any) -> Any:
    # A bare model has no head to leave out. DINOv3's `base_model` is only its blocks.
    name = type(model).__name__
    is_bare = name.endswith(("Model", "Backbone")) and "Head" not in name
    return model if is_bare else model.base_model


def weights_for(config: Any, find_part: FindPart, checkpoint: checkpoints.Checkpoint) -> checkpoints.Weights:
    """Under the whole model's names, whether the file has the whole or only the part."""
    with torch.device("meta"):
        model = model_class(config)(config)
    part = find_part(model)
    place = next(f"{name}." if name else "" for name, module in model.named_modules() if module is part)

    prefix = checkpoint.find_prefix(part.state_dict())
    if f".{prefix}".endswith(f".{place}"):
        return checkpoint.under(prefix.removesuffix(place))
    return {place + name: values for name, values in checkpoint.under(prefix).items()}


def load(source: Source, config: Any, find_part: FindPart) -> Loaded:
    metadata = {"library": f"transformers {transformers.__version__}"}
    kind = model_class(config)
    if not source.trained:
        model = kind(config).float()
        return Loaded(model, find_part(model), [], metadata)

    # from_pretrained also knows the names that weights had in earlier versions of the library.
    options = {"config": config, "dtype": torch.float32, "output_loading_info": True}
    if source.weights:
        checkpoint = checkpoints.read(source.weights)
        weights = weights_for(config, find_part, checkpoint)
        model, report = kind.from_pretrained(
            None, state_dict=weights, ignore_mismatched_sizes=True, **options
        )
        checkpoints.refuse_further_layers(model, report["unexpected_keys"])
        metadata["step"] = checkpoint.step
    else:
        model, report = kind.from_pretrained(source.name, **options)

    absent = [*report["missing_keys"], *(name for name, *_ in report["mismatched_keys"])]
    return Loaded(model, find_part(model), void_weights(model, absent), metadata)
