"""Text models of transformers: encoders, language models, and the text towers of image-text models."""

from typing import Any

import from_transformers
import hub
import sentence_head
import torch
import transformers
from network import Inputs, Network, Output, Refusal, Source

QUOTED_CHARACTERS = 40
BYTE_LEVEL_SPACE = "Ġ"


def text_part(model: Any) -> Any:
    """Leaves out image towers, decoders and task heads."""
    base = from_transformers.without_task_head(model)
    if getattr(base, "text_model", None) is not None:
        return base.text_model

    is_wrapped_encoder = type(model).__name__.endswith("EncoderModel")
    part = base.encoder if model.config.is_encoder_decoder or is_wrapped_encoder else base
    if getattr(part, "main_input_name", "input_ids") != "input_ids":
        raise Refusal("it is not a text model")
    return part


def load_tokenizer(name: str) -> Any:
    refusal = Refusal("it has no tokenizer, so it is not a text model; a network for pictures needs pictures")
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise refusal from error

    # Without its files, a tokenizer is made with an empty vocabulary, and every word is unknown.
    if len(tokenizer) <= len(tokenizer.all_special_ids):
        raise refusal
    return tokenizer


def is_language_model(model: Any) -> bool:
    """Whether it reads from left to right, to predict the next token."""
    kind = type(model.config)
    has_causal_form = kind in transformers.MODEL_FOR_CAUSAL_LM_MAPPING
    has_masked_form = kind in transformers.MODEL_FOR_MASKED_LM_MAPPING
    return has_causal_form and not has_masked_form and not model.config.is_encoder_decoder


class Reader:
    """Turns a text into tokens. Nothing is padded, since texts of different lengths are run apart."""

    def __init__(self, name: str, config: Any, settings: dict[str, Any]) -> None:
        self.tokenizer = load_tokenizer(name)
        self.lower_case = bool(settings.get("do_lower_case"))

        text_config = config.get_text_config()
        limits = (
            settings.get("max_seq_length"),
            getattr(text_config, "max_position_embeddings", None),
            self.tokenizer.model_max_length,
        )
        self.limit = min(limit for limit in limits if limit and limit > 0)
        # SigLIP reads its last position, and was trained with every text padded to there.
        self.pads = text_config.model_type.startswith("siglip")
        self.start: int | None = None
        self.space = ""
        self.warnings: list[str] = []

    def lead_with_start_token(self) -> None:
        """A language model's first position is unlike all others, so that no word should stand there."""
        tokenizer = self.tokenizer
        self.start = tokenizer.eos_token_id if tokenizer.bos_token_id is None else tokenizer.bos_token_id

        # In running text a word has a space before it, and without one it falls into rare pieces.
        first, later = (tokenizer.tokenize(word)[0] for word in ("a", " a"))
        if later.startswith(BYTE_LEVEL_SPACE) and not first.startswith(BYTE_LEVEL_SPACE):
            self.space = " "

    def __call__(self, text: str) -> Inputs:
        read = self.space + (text.lower() if self.lower_case else text)
        tokens = self.tokenizer(read)["input_ids"]
        lead = [] if self.start is None or tokens[:1] == [self.start] else [self.start]

        room = self.limit - len(lead)
        if len(tokens) > room:
            self.warnings.append(f"only the first {room} tokens of '{text[:QUOTED_CHARACTERS]}...' are read")
            tokens = self.tokenizer(read, truncation=True, max_length=room)["input_ids"]
        if not tokens:
            raise Refusal(f"its tokenizer makes nothing of '{text[:QUOTED_CHARACTERS]}'")

        if self.pads:
            tokens += [self.tokenizer.pad_token_id] * (room - len(tokens))
        return {"input_ids": torch.tensor(lead + tokens)}

    def describe(self) -> str:
        start = "" if self.start is None else ", after a start token"
        return f"{type(self.tokenizer).__name__}{start}{' and a space' if self.space else ''}"


def load(source: Source) -> Network:
    config = from_transformers.read_config(source)
    reader = Reader(source.name, config, hub.read_json(source.name, "sentence_bert_config.json") or {})
    loaded = from_transformers.load(source, config, text_part)
    head = sentence_head.load(source.name, own_weights=source.trained and not source.weights)
    is_tower = hasattr(config, "vision_config") and not hasattr(getattr(loaded.part, "pooler", None), "dense")
    if head is None and is_language_model(loaded.model):
        reader.lead_with_start_token()

    def forward(inputs: Inputs) -> Output:
        output = loaded.part(**inputs)
        tokens = output[0]
        if head is not None:
            return Output([tokens], lambda: head(tokens))
        if is_tower and getattr(output, "pooler_output", None) is not None:
            return Output([tokens], lambda: output.pooler_output)
        return Output([tokens])

    return Network(
        whole=torch.nn.ModuleList([loaded.model, *(head or [])]),
        module=loaded.part,
        forward=forward,
        prepare=reader,
        metadata={"preprocessing": reader.describe(), **loaded.metadata},
        reads_text=True,
        class_token=sentence_head.pools_first_token(head),
        leading_tokens=0 if reader.start is None else 1,
        lacking=loaded.lacking,
        warnings=reader.warnings,
    )
