"""For test_networks.py, in torch's environment: saves tiny networks, and what their libraries compute."""

import sys
from pathlib import Path

import numpy as np
import timm
import torch
import transformers
from PIL import Image

folder = Path(sys.argv[1])
pictures = [Image.open(path).convert("RGB") for path in sorted((folder / "images").iterdir())]
expected = {}
torch.manual_seed(1)
torch.set_grad_enabled(False)


def save_timm(architecture, name):
    model = timm.create_model(architecture).eval()
    timm.models._hub.save_for_hf(model, folder / name, safe_serialization=True)
    transform = timm.data.create_transform(**timm.data.resolve_model_data_config(model))
    batch = torch.stack([transform(picture) for picture in pictures])
    model.reset_classifier(0)
    expected[name] = model(batch)
    return model, batch


def save_transformers(model, processor, name):
    model.eval().save_pretrained(folder / name)
    processor.save_pretrained(folder / name)
    return processor(images=pictures, return_tensors="pt")["pixel_values"]


model, batch = save_timm("test_resnet", "resnet")
expected["resnet.layer2"] = model.forward_intermediates(batch, indices=[2])[1][0].mean((2, 3))
# An in-place ReLU follows this one.
expected["resnet.bn1"] = model.bn1(model.conv1(batch)).mean((2, 3))

model, batch = save_timm("test_convnext", "convnext")
block = model.stages[0].blocks[0]
# Its channels come last.
expected["convnext.stages.0.blocks.0.norm"] = block.norm(
    block.conv_dw(model.stem(batch)).permute(0, 2, 3, 1)
).mean((1, 2))

small = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 16}
vision = {**small, "image_size": 32, "patch_size": 8}
model = transformers.ViTForImageClassification(transformers.ViTConfig(**vision))
batch = save_transformers(model, transformers.ViTImageProcessor(size=32), "vit")
expected["vit"] = model.vit(batch).last_hidden_state[:, 0]
expected["vit_mean"] = model.vit(batch).last_hidden_state.mean(1)

model = transformers.CLIPModel(transformers.CLIPConfig(text_config=small, vision_config=vision))
batch = save_transformers(model, transformers.CLIPImageProcessor(size=32, crop_size=32), "clip")
expected["clip"] = model.vision_model(batch).last_hidden_state[:, 0]

np.savez(folder / "expected.npz", **{name: rows.numpy() for name, rows in expected.items()})
