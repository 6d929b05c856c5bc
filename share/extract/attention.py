"""Where a transformer's class token looks. timm and transformers attend through one function of torch."""

from collections.abc import Callable
from typing import Any

import torch
from torch.overrides import TorchFunctionMode


class Watcher(TorchFunctionMode):
    """While it is entered, it keeps the first token's share of the latest attention."""

    def __init__(self) -> None:
        super().__init__()
        self.shares: torch.Tensor | None = None  # items by tokens, a mean over the heads

    def __torch_function__(
        self, function: Callable[..., Any], _types: Any, words: Any = (), options: Any = None
    ) -> Any:
        if function is torch.nn.functional.scaled_dot_product_attention:
            self.note(*words, **options or {})
        return function(*words, **options or {})

    def note(
        self,
        query: torch.Tensor,
        key: torch.Tensor,
        value: torch.Tensor,
        attn_mask: torch.Tensor | None = None,
        *_words: Any,
        scale: float | None = None,
        **_options: Any,
    ) -> None:
        self.shares = None
        is_plain = attn_mask is None and query.ndim == 4 and query.shape == key.shape
        if is_plain:
            scores = (query[:, :, :1].float() * key.float()).sum(-1) * (scale or query.shape[-1] ** -0.5)
            self.shares = scores.softmax(-1).mean(1)

    def weigh(self, tokens: torch.Tensor, patches: int) -> torch.Tensor:
        """The last `patches` tokens, each times its share of the attention to them, which averages 1."""
        chosen = tokens[:, -patches:]
        if self.shares is None or self.shares.shape != tokens.shape[:2]:
            return chosen

        shares = self.shares[:, -patches:, None]
        return chosen * shares / shares.mean(1, keepdim=True).clamp(min=torch.finfo(shares.dtype).tiny)
