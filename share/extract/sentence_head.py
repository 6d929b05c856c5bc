"""The steps that a model of sentence-transformers adds to its tokens, as its modules.json lists them."""

from collections.abc import Callable
from pathlib import PurePosixPath
from typing import Any

import checkpoints
import hub
import torch
from network import Refusal


def weighted_mean(tokens: torch.Tensor) -> torch.Tensor:
    weights = torch.arange(1, tokens.shape[1] + 1, device=tokens.device)
    return (tokens * weights[:, None]).sum(1) / weights.sum()


# Each mode's name, the older flag for it, and what it does. Several are joined in this order.
POOLINGS: list[tuple[str, str, Callable[[torch.Tensor], torch.Tensor]]] = [
    ("cls", "cls_token", lambda tokens: tokens[:, 0]),
    ("max", "max_tokens", lambda tokens: tokens.amax(1)),
    ("mean", "mean_tokens", lambda tokens: tokens.mean(1)),
    ("mean_sqrt_len_tokens", "mean_sqrt_len_tokens", lambda tokens: tokens.sum(1) / tokens.shape[1] ** 0.5),
    ("weightedmean", "weightedmean_tokens", weighted_mean),
    ("lasttoken", "lasttoken", lambda tokens: tokens[:, -1]),
]
ACTIVATIONS = {
    "Identity": torch.nn.Identity,
    "Tanh": torch.nn.Tanh,
    "ReLU": torch.nn.ReLU,
    "GELU": torch.nn.GELU,
}


class Pooling(torch.nn.Module):
    def __init__(self, settings: dict[str, Any]) -> None:
        super().__init__()
        flagged = [mode for mode, flag, _ in POOLINGS if settings.get(f"pooling_mode_{flag}")]
        modes = settings.get("pooling_mode") or flagged
        self.modes = [modes] if isinstance(modes, str) else modes

    def forward(self, tokens: torch.Tensor) -> torch.Tensor:
        pool = {mode: function for mode, _, function in POOLINGS}
        return torch.cat([pool[mode](tokens.float()) for mode in self.modes], dim=1)


class Normalize(torch.nn.Module):
    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        return torch.nn.functional.normalize(rows.float())


def load_dense(name: str, folder: PurePosixPath) -> torch.nn.Module:
    settings = hub.read_json(name, str(folder / "config.json"))
    activation = settings["activation_function"].rpartition(".")[2]
    path = hub.find_file(name, str(folder / "model.safetensors"))
    path = path or hub.find_file(name, str(folder / "pytorch_model.bin"))
    if path is None or activation not in ACTIVATIONS:
        raise Refusal(f"its step {folder} has no weights, or an unknown activation")

    linear = torch.nn.Linear(settings["in_features"], settings["out_features"], settings["bias"])
    linear.load_state_dict(checkpoints.read(str(path)).under("linear."))
    return torch.nn.Sequential(linear, ACTIVATIONS[activation]())


def load(name: str, own_weights: bool) -> torch.nn.Sequential | None:
    """None for a model that is not of sentence-transformers."""
    listed = hub.read_json(name, "modules.json")
    if not listed:
        return None

    head = torch.nn.Sequential()
    for step in listed:
        kind = step["type"].rpartition(".")[2]
        folder = PurePosixPath(step["path"])
        if kind == "Pooling":
            head.append(Pooling(hub.read_json(name, str(folder / "config.json"))))
        elif kind == "Normalize":
            head.append(Normalize())
        elif kind == "Dense":
            # The published weights of this step would not go with any others before it.
            if not own_weights:
                break
            head.append(load_dense(name, folder))
        elif kind != "Transformer":
            raise Refusal(f"it has a step of sentence-transformers that is not known here: {kind}")
    return head


def pools_first_token(head: torch.nn.Sequential | None) -> bool:
    return any(isinstance(step, Pooling) and step.modes == ["cls"] for step in head or [])
