"""For test_networks.py, in torch's environment: saves tiny networks, and what their libraries compute.

Importing the libraries takes most of the time. So this then stays, and forks for each run of share/extract
that reaches it through the socket.
"""

import argparse
import collections
import functools
import json
import os
import runpy
import socket
import sys
from pathlib import Path

import numpy as np
import safetensors.torch
import timm
import torch
import transformers as hf
from PIL import Image

folder = Path(sys.argv[1])
pictures = [Image.open(path).convert("RGB") for path in sorted((folder / "images").iterdir())]
texts = (folder / "texts.txt").read_text().splitlines()
expected = {}
cells = {}  # by MODEL:SQUARE: pictures by cells by channels
torch.manual_seed(1)
torch.set_num_threads(1)
torch.set_grad_enabled(False)
hf.logging.disable_progress_bar()
hf.logging.set_verbosity_error()

SMALL = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 16}
VISION = {**SMALL, "image_size": 32, "patch_size": 8}
SQUARE = {"height": 32, "width": 32}
STAGES = {"hidden_sizes": [8, 16], "depths": [1, 1], "num_stages": 2}


def shaken(model):
    """New norms and zero biases would hide a step that is skipped."""
    for weights in model.parameters():
        weights += 0.1 * torch.randn_like(weights)
    return model.eval()


def timm_batch(model):
    transform = timm.data.create_transform(**timm.data.resolve_model_data_config(model))
    return torch.stack([transform(picture) for picture in pictures])


def save_timm(architecture, name):
    model = shaken(timm.create_model(architecture))
    timm.models._hub.save_for_hf(model, folder / name, safe_serialization=True)
    batch = timm_batch(model)
    model.reset_classifier(0)
    expected[name] = model(batch)
    return model, batch


def save(name, model, processor=None):
    processor = processor or hf.ViTImageProcessor(size=SQUARE)
    shaken(model).save_pretrained(folder / name)
    processor.save_pretrained(folder / name)
    return model, processor(images=pictures, return_tensors="pt")


def save_classifier(name, model, processor=None):
    """With its classifier taken out, its logits are what that reads."""
    model, batch = save(name, model, processor)
    model.classifier = torch.nn.Identity()
    expected[name] = model(**batch).logits
    return model, batch


def save_pooled(name, model, processor=None):
    model, batch = save(name, model, processor)
    expected[name] = getattr(model, "vision_model", model)(*batch.values()).pooler_output
    return model, batch


def make_timm():
    model, batch = save_timm("test_resnet", "resnet")
    expected["resnet.layer2"] = model.forward_intermediates(batch, indices=[2])[1][0].mean((2, 3))
    # An in-place ReLU follows this one.
    expected["resnet.bn1"] = model.bn1(model.conv1(batch)).mean((2, 3))

    finer, last = model.forward_intermediates(batch, indices=[3, 4])[1]
    squares = [
        torch.nn.functional.interpolate(last, 8, mode="bilinear"),
        torch.nn.AdaptiveAvgPool2d(8)(finer),
    ]
    for layer, square in enumerate(squares):
        cells[f"resnet:{layer}"] = square.flatten(2).transpose(1, 2)

    model, batch = save_timm("test_convnext", "convnext")
    block = model.stages[0].blocks[0]
    # Its channels come last.
    maps = block.norm(block.conv_dw(model.stem(batch)).permute(0, 2, 3, 1))
    expected["convnext.stages.0.blocks.0.norm"] = maps.mean((1, 2))

    model, batch = save_timm("crossvit_tiny_240", "crossvit")
    expected["crossvit_mean"] = torch.cat([tokens.mean(1) for tokens in model.forward_features(batch)], 1)


def make_registered():
    """Small networks under names that follow timm's, with weights in a file and no repository."""
    from timm.models import vision_transformer

    file = folder / "tower.safetensors"
    settings = {"file": str(file), "input_size": (3, 32, 32), "fixed_input_size": True, "num_classes": 4}
    settings["notes"] = timm.models.get_pretrained_cfg("vit_base_patch32_clip_224.openai").notes
    names = {"vit_wee_clip_32": "gelu", "vit_wee_clip_quickgelu_32": "quick_gelu"}
    vision_transformer.default_cfgs.update(
        timm.models.generate_default_cfgs({f"{name}.openai": settings for name in names})
    )
    for name, activation in names.items():

        def build(pretrained=False, name=name, activation=activation, **options):
            shape = {"patch_size": 8, "embed_dim": 16, "depth": 2, "num_heads": 2, "act_layer": activation}
            return vision_transformer._create_vision_transformer(name, pretrained, **shape, **options)

        build.__name__, build.__module__ = name, vision_transformer.__name__
        timm.models.register_model(build)

    model = timm.create_model("vit_wee_clip_quickgelu_32.openai")
    for _ in range(10):
        shaken(model)
    safetensors.torch.save_file(model.state_dict(), file)
    model.reset_classifier(0)
    expected["vit_wee_clip_32.openai"] = model(timm_batch(model))


def make_classifiers():
    model, batch = save_classifier("vit", hf.ViTForImageClassification(hf.ViTConfig(**VISION)))
    expected["vit_mean"] = model.vit(**batch).last_hidden_state.mean(1)

    save_classifier("beit", hf.BeitForImageClassification(hf.BeitConfig(**VISION)))
    save_classifier("hf_convnext", hf.ConvNextForImageClassification(hf.ConvNextConfig(**STAGES)))
    save_classifier("dinov2_linear", hf.Dinov2ForImageClassification(hf.Dinov2Config(**VISION)))
    cvt = hf.CvtConfig(embed_dim=[8, 8, 8], num_heads=[1, 1, 1], depth=[1, 2, 3])
    save_classifier("cvt", hf.CvtForImageClassification(cvt))
    hiera = hf.HieraConfig(embed_dim=8, image_size=[64, 64], depths=[1, 1, 1, 1], num_heads=[1, 1, 1, 1])
    save_classifier("hiera", hf.HieraForImageClassification(hiera), hf.ViTImageProcessor(size=64))

    mobile = hf.MobileViTConfig(hidden_sizes=[8, 8, 8], neck_hidden_sizes=[8] * 7, num_attention_heads=2)
    model, _ = save("mobilevit", hf.MobileViTModel(mobile), hf.MobileViTImageProcessor())
    squashed = np.stack([picture.resize((64, 64), Image.BICUBIC) for picture in pictures])
    bgr = torch.tensor(squashed).permute(0, 3, 1, 2).flip(1) / 255
    expected["mobilevit.conv_stem"] = model.conv_stem(bgr).mean((2, 3))


def make_bare():
    towers = {"text_config": {**SMALL, "vocab_size": 64}, "vision_config": VISION}
    save_pooled("clip", hf.CLIPModel(hf.CLIPConfig(**towers)), hf.CLIPImageProcessor(size=32, crop_size=32))
    save_pooled("siglip", hf.SiglipModel(hf.SiglipConfig(**towers)), hf.SiglipImageProcessor(size=SQUARE))
    model, batch = save_pooled("dinov2", hf.Dinov2Model(hf.Dinov2Config(**VISION)))
    model.set_attn_implementation("eager")
    output = model(**batch, output_attentions=True)
    attention = output.attentions[-1][:, :, 0, 1:].mean(1)[..., None]
    cells["dinov2:0"] = output.last_hidden_state[:, 1:] * attention / attention.mean(1, keepdim=True)

    save_pooled("dinov3", hf.DINOv3ViTModel(hf.DINOv3ViTConfig(**VISION, num_register_tokens=2)))
    save_pooled("dinov3_convnext", hf.DINOv3ConvNextModel(hf.DINOv3ConvNextConfig(hidden_sizes=[8] * 4)))

    flexible = hf.Siglip2VisionModel(hf.Siglip2VisionConfig(**SMALL, patch_size=8, num_patches=16))
    model, batch = save_pooled("naflex", flexible, hf.Siglip2ImageProcessor(patch_size=8, max_num_patches=23))
    real = batch["pixel_attention_mask"][..., None]
    assert not real.all()
    expected["naflex_mean"] = (model(**batch).last_hidden_state * real).sum(1) / real.sum(1)

    model, batch = save("tanh", hf.ViTModel(hf.ViTConfig(**VISION)))
    expected["tanh"] = model(**batch).last_hidden_state[:, 0]

    model, batch = save("unpooled", hf.BeitModel(hf.BeitConfig(**VISION), add_pooling_layer=False))
    expected["unpooled"] = model(**batch).last_hidden_state[:, 0]

    decoder = {f"decoder_{key}": value for key, value in SMALL.items()}
    model, batch = save("mae", hf.ViTMAEForPreTraining(hf.ViTMAEConfig(**VISION, **decoder)))
    model.config.mask_ratio = 0.0
    output = model.vit(**batch)
    places = torch.nn.functional.pad(output.ids_restore + 1, (1, 0))
    expected["mae"] = output.last_hidden_state.take_along_dim(places[..., None], 1).flatten(1)


def make_wrapped():
    reader = hf.TrOCRConfig(
        vocab_size=8, d_model=16, decoder_layers=1, decoder_attention_heads=2, decoder_ffn_dim=8
    )
    config = hf.VisionEncoderDecoderConfig.from_encoder_decoder_configs(hf.ViTConfig(**VISION), reader)
    model, batch = save("trocr", hf.VisionEncoderDecoderModel(config))
    expected["trocr"] = model.encoder(**batch).last_hidden_state.mean(1)

    backbone = hf.ResNetConfig(embedding_size=8, hidden_sizes=[8, 16], depths=[1, 1])
    sizes = {"encoder_layers": 1, "decoder_layers": 1, "encoder_ffn_dim": 8, "decoder_ffn_dim": 8}
    model, batch = save(
        "detr", hf.DetrForObjectDetection(hf.DetrConfig(backbone_config=backbone, d_model=16, **sizes))
    )
    expected["detr"] = model.model.backbone.model(**batch).feature_maps[-1].mean((2, 3))


def save_text(name, model, tokenizer):
    shaken(model).save_pretrained(folder / name)
    tokenizer.save_pretrained(folder / name)
    return model


def make_text():
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *sorted({*" ".join(texts).split()})]
    tokenizer = hf.BertTokenizer(vocab={word: number for number, word in enumerate(words)})
    batch = tokenizer(texts, padding=True, return_tensors="pt")
    real = batch["attention_mask"][..., None]
    config = hf.BertConfig(**SMALL, vocab_size=len(words))

    model = save_text("bert", hf.BertForMaskedLM(config), tokenizer)
    states = model.bert(**batch, output_hidden_states=True).hidden_states
    expected["bert"] = (states[-1] * real).sum(1) / real.sum(1)
    expected["bert.encoder.layer.0"] = (states[1] * real).sum(1) / real.sum(1)

    config_t5 = hf.T5Config(vocab_size=len(words), d_model=16, d_kv=8, d_ff=16, num_layers=1, num_heads=2)
    model = save_text("t5", hf.T5ForConditionalGeneration(config_t5), tokenizer)
    tokens = model.encoder(batch["input_ids"], batch["attention_mask"]).last_hidden_state
    expected["t5"] = (tokens * real).sum(1) / real.sum(1)

    tower = {**SMALL, "vocab_size": len(words), "bos_token_id": 2, "eos_token_id": tokenizer.sep_token_id}
    model = save_text(
        "clip_text", hf.CLIPModel(hf.CLIPConfig(text_config=tower, vision_config=VISION)), tokenizer
    )
    expected["clip_text"] = model.text_model(batch["input_ids"], batch["attention_mask"]).pooler_output

    model = save_text("sentence", hf.BertModel(config), tokenizer)
    steps = {"": "Transformer", "1_Pooling": "Pooling", "2_Normalize": "Normalize"}
    listed = [{"path": path, "type": f"sentence_transformers.models.{kind}"} for path, kind in steps.items()]
    (folder / "sentence/modules.json").write_text(json.dumps(listed))
    (folder / "sentence/1_Pooling").mkdir()
    (folder / "sentence/1_Pooling/config.json").write_text('{"pooling_mode_cls_token": true}')
    expected["sentence"] = torch.nn.functional.normalize(model(**batch).last_hidden_state[:, 0])

    letters = ["<|endoftext|>", "Ġ", *"abcdefghijklmnopqrstuvwxyz"]
    tokenizer = hf.GPT2Tokenizer(vocab={letter: number for number, letter in enumerate(letters)}, merges=[])
    config = hf.GPT2Config(n_embd=16, n_layer=2, n_head=2, vocab_size=len(letters))
    model = save_text("gpt", hf.GPT2LMHeadModel(config), tokenizer)
    read = [model.transformer(**tokenizer(f"<|endoftext|> {text}", return_tensors="pt")) for text in texts]
    expected["gpt"] = torch.cat([output.last_hidden_state[:, 1:].mean(1) for output in read])


class Settings(dict):
    """As Lightning keeps its hyperparameters."""


class Touch:
    """Loading this in the ordinary way makes a file."""

    def __reduce__(self):
        return open, (str(folder / "touched"), "w")


def renamed(weights, prefix):
    return {prefix + name: values for name, values in weights.items()}


def make_checkpoints():
    run = folder / "run"
    (run / "checkpoint-500").mkdir(parents=True)

    def trained(name, **options):
        model = shaken(timm.create_model("test_resnet", num_classes=3, **options))
        expected[name] = model.forward_head(model.forward_features(timm_batch(model)), pre_logits=True)
        return model.state_dict()

    torch.save(renamed(trained("mine.epoch2"), "module."), run / "epoch2.pt")
    safetensors.torch.save_file(trained("mine.epoch10"), run / "epoch10.safetensors")
    extras = {"args": argparse.Namespace(out=Path("a")), "best": np.float64(1), "hparams": Settings(a=1, b=2)}
    extras |= {"optimizer": functools.partial(torch.optim.SGD, lr=1), "losses": collections.deque([1, 2])}
    weights = renamed(trained("mine.best"), "net.") | renamed(trained("mine.best.state_dict.ema"), "ema.")
    torch.save({"state_dict": weights, "epoch": 7, "code": Touch(), **extras}, run / "best.ckpt")

    weights = trained("cut.cut.layer2")
    whole = timm.create_model("test_resnet", num_classes=3).eval()
    whole.load_state_dict(weights)
    maps = whole.forward_intermediates(timm_batch(whole), indices=[2])[1][0]
    expected["cut.cut.layer2"] = maps.mean((2, 3))
    torch.save({name: values for name, values in weights.items() if "layer4" not in name}, run / "cut.pt")
    torch.save({"teacher": weights, "student": weights}, run / "two.pt")
    torch.save(timm.create_model("test_resnet", layers=[1, 2, 1, 1]).state_dict(), run / "deeper.pt")
    torch.save(whole, run / "whole.pt")

    model = shaken(hf.ViTForImageClassification(hf.ViTConfig(**VISION, num_labels=7)))
    batch = hf.ViTImageProcessor(size=SQUARE)(images=pictures, return_tensors="pt")
    model.save_pretrained(run / "checkpoint-500")
    torch.save({"model": renamed(model.vit.state_dict(), "module.backbone.")}, run / "bare.pt")
    expected["vit.checkpoint-500"] = expected["vit.bare"] = model.vit(**batch).last_hidden_state[:, 0]


def serve():
    for part in ("AutoImageProcessor", "AutoTokenizer", "AutoConfig"):
        getattr(hf, part)
    hf.AutoImageProcessor.from_pretrained(folder / "vit")

    # The channel must become descriptor 3, and a relative address stays short.
    os.chdir(folder)
    server = socket.create_server("python.socket", family=socket.AF_UNIX)
    print("ready", flush=True)
    while True:
        connection, _ = server.accept()
        message, [channel], _, _ = socket.recv_fds(connection, 1 << 16, 1)
        if not os.fork():
            os.dup2(channel, 3)
            sys.argv = json.loads(message)
            sys.path.insert(0, str(Path(sys.argv[0]).parent))
            try:
                runpy.run_path(sys.argv[0], run_name="__main__")
            finally:
                os._exit(0)
        os.close(channel)
        os.wait()
        connection.close()


for make in (
    make_timm,
    make_registered,
    make_classifiers,
    make_bare,
    make_wrapped,
    make_text,
    make_checkpoints,
):
    make()
np.savez(folder / "expected.npz", **{name: rows.numpy() for name, rows in expected.items()})
np.savez(folder / "cells.npz", **{name: values.numpy() for name, values in cells.items()})
serve()
