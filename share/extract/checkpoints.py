"""Reads the weights in a file that training left, without running any code from it."""

import re
import zipfile
from collections import Counter, OrderedDict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from network import Refusal

Weights = dict[str, torch.Tensor]

# What DataParallel and torch.compile put into names.
WRAPPERS = ("module", "_orig_mod")
# In order of preference.
STEP_WORDS = ("global_step", "step", "iteration", "iter", "epoch")
HEADS = ("head", "classifier", "fc")
# A set of weights rivals the best if it has this share of as many, since their heads may differ.
RIVAL_SHARE = 0.9
DEEPEST_NESTING = 6
# How the files of torch before 1.6 begin: a pickle of a long number.
OLD_FORMAT = b"\x80\x02\x8a\x0a"


class PlainStandIn:
    """Takes the place of a class or function that a file names. It leaves an empty dictionary."""

    def __new__(cls, *_arguments: Any) -> Any:
        return OrderedDict()


class ListStandIn:
    """The same for a queue, which the file then fills."""

    def __new__(cls, *_arguments: Any) -> Any:
        return []


class OpaqueStandIn:
    """The same for NumPy's objects and partial functions, whose state is no dictionary."""

    def __init__(self, *_arguments: Any) -> None:
        pass

    def __setstate__(self, _state: Any) -> None:
        pass


def stand_in(name: str) -> tuple[type, str]:
    base: type = PlainStandIn
    if name.startswith(("numpy", "functools.partial")):
        base = OpaqueStandIn
    elif name == "collections.deque":
        base = ListStandIn

    # torch keeps one name for each class.
    return type("StandIn", (base,), {}), name


def load_file(path: Path) -> Any:
    if path.suffix == ".safetensors":
        return safetensors.torch.load_file(path)

    # Checkpoints often hold their settings as objects, which would stop a load of weights only.
    foreign = torch.serialization.get_unsafe_globals_in_checkpoint(path) if zipfile.is_zipfile(path) else []
    with torch.serialization.safe_globals([stand_in(name) for name in foreign]):
        return torch.load(path, map_location="cpu", weights_only=True)


def plain_name(name: str) -> str:
    return ".".join(part for part in name.split(".") if part and part not in WRAPPERS)


def tensors_in(content: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[str, torch.Tensor]]:
    if isinstance(content, torch.Tensor):
        yield plain_name(".".join(path)), content
    elif isinstance(content, Mapping) and len(path) < DEEPEST_NESTING:
        for key, value in content.items():
            yield from tensors_in(value, (*path, str(key)))


def find_step(content: Any, path: Path) -> str:
    """How far training had come: by the file's own count, else by its name. Empty if neither says."""
    for word in STEP_WORDS:
        count = content.get(word) if isinstance(content, Mapping) else None
        if isinstance(count, int):
            return str(count)

    name = path.parent.name if path.stem in ("model", "pytorch_model") else path.stem
    patterns = [rf"{word}s?[-_= ]?(\d+)" for word in STEP_WORDS] + [r"(\d+)$"]
    for pattern in patterns:
        found = re.search(pattern, name, re.IGNORECASE)
        if found:
            return str(int(found[1]))
    return ""


def fits(values: torch.Tensor, own: torch.Tensor | None) -> bool:
    return own is not None and values.shape == own.shape


def is_running_average(prefix: str) -> bool:
    return "ema" in re.split(r"[._]", prefix.lower())


@dataclass
class Checkpoint:
    file: str
    weights: Weights
    step: str

    def under(self, prefix: str) -> Weights:
        return {
            name[len(prefix) :]: values for name, values in self.weights.items() if name.startswith(prefix)
        }

    def find_prefix(self, own: Mapping[str, torch.Tensor]) -> str:
        """What stands before the network's own names, such as 'state_dict.backbone.'."""
        counts: Counter[str] = Counter()
        for name, values in self.weights.items():
            starts = [0] + [dot.end() for dot in re.finditer(r"\.", name)]
            counts.update(name[:start] for start in starts if fits(values, own.get(name[start:])))
        if not counts:
            raise Refusal(
                f"no weights in this file belong to this network: it has {next(iter(self.weights))}, "
                f"where the network has {next(iter(own))}"
            )

        most = max(counts.values())
        rivals = [prefix for prefix, count in counts.items() if count >= RIVAL_SHARE * most]
        rivals = [prefix for prefix in rivals if not is_running_average(prefix)] or rivals
        if len(rivals) > 1:
            choices = " or ".join(f"{self.file}:{prefix.rstrip('.')}" for prefix in rivals[:4])
            raise Refusal(f"this file holds the network more than once; give {choices}")
        return rivals[0]


def explain_failure(path: Path) -> str:
    with path.open("rb") as file:
        is_old = file.read(len(OLD_FORMAT)) == OLD_FORMAT

    if is_old:
        return (
            "this file has the format of torch before 1.6, and cannot be read without running code from it; "
            "if you trust it, load it and save it again with torch.save"
        )
    return (
        "this file is damaged, is no checkpoint, or cannot be read without running code from it; "
        "save the weights alone, with torch.save(model.state_dict(), FILE)"
    )


def read(address: str) -> Checkpoint:
    """`address` is FILE, or FILE:KEY for a part of it."""
    file, key = address, ""
    if not Path(address).is_file():
        file, _, key = address.rpartition(":")

    path = Path(file)
    try:
        content = load_file(path)
    except (OSError, MemoryError):
        raise
    except Exception as error:
        raise Refusal(explain_failure(path)) from error

    checkpoint = Checkpoint(path.name, dict(tensors_in(content)), find_step(content, path))
    if not checkpoint.weights:
        raise Refusal("this file holds no state dict; save one with torch.save(model.state_dict(), FILE)")

    if plain_name(key):
        checkpoint.weights = checkpoint.under(f"{plain_name(key)}.")
    if not checkpoint.weights:
        raise Refusal(f"this file has no weights under '{key}'")
    return checkpoint


def refuse_further_layers(model: torch.nn.Module, unused: Iterable[str]) -> None:
    """A ResNet-34 has all the weights of a ResNet-18, which would make nonsense of them."""
    modules = dict(model.named_modules())
    for name in sorted(unused):
        in_stack = re.match(r"(.+?)\.\d+\..*(weight|gamma)$", name)
        if in_stack and in_stack[1] in modules and not name.startswith(HEADS):
            raise Refusal(f"this file is of another architecture: the network has no place for {name}")
