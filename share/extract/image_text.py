"""Either tower of an image-text model, up to the space in which a picture and its caption lie close."""

from typing import Any

import from_transformers
import text_models
import torch
import vision_models
from network import Inputs, Network, Output, Refusal, Source

WRONG_KIND = "it is not an image-text model of transformers, such as SigLIP or CLIP"


def load(source: Source) -> Network:
    config = from_transformers.read_config(source)
    kind = from_transformers.model_class(config)
    if not hasattr(kind, "get_text_features") or not hasattr(kind, "get_image_features"):
        raise Refusal(WRONG_KIND)

    loaded = from_transformers.load(source, config, lambda model: model)
    project = loaded.model.get_text_features if source.reads_text else loaded.model.get_image_features

    def forward(inputs: Inputs) -> Output:
        output = project(**inputs)
        return Output([output if isinstance(output, torch.Tensor) else output.pooler_output])

    prepare: Any
    warnings: list[str] = []
    if source.reads_text:
        # These models are trained in lower case, but not every tokenizer sees to it.
        prepare = text_models.Reader(source.name, config, {"do_lower_case": True})
        description, warnings = prepare.describe(), prepare.warnings
    else:
        prepare, description = vision_models.preprocessing(source)

    return Network(
        whole=loaded.model,
        module=loaded.model,
        forward=forward,
        prepare=prepare,
        metadata={"preprocessing": description, **loaded.metadata},
        reads_text=bool(source.reads_text),
        lacking=loaded.lacking,
        warnings=warnings,
    )
