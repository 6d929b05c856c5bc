"""The files of a network, in a folder or on the Hugging Face hub."""

import json
from http import HTTPStatus
from pathlib import Path
from typing import Any

from huggingface_hub import _CACHED_NO_EXIST, errors, hf_hub_download, try_to_load_from_cache
from network import Refusal


def find_file(name: str, file: str) -> Path | None:
    """None if the network has no such file."""
    if Path(name).is_dir():
        path = Path(name) / file
        return path if path.is_file() else None

    try:
        return Path(hf_hub_download(name, file))
    except errors.LocalEntryNotFoundError as error:
        # A mirror's plain 404 arrives in this form too.
        response = getattr(error.__cause__, "response", None)
        if response is not None and response.status_code == HTTPStatus.NOT_FOUND:
            return None

        # Offline, a file that is not in the cache may still exist, and say how the network is to be read.
        if try_to_load_from_cache(name, file) is _CACHED_NO_EXIST:
            return None
        raise ConnectionError(
            f"{file} is not in the cache; run this once with a connection, or name the network's folder"
        ) from error
    except errors.EntryNotFoundError:
        return None


def read_json(name: str, file: str) -> Any:
    path = find_file(name, file)
    return json.loads(path.read_text(encoding="utf-8")) if path else None


def read_config(name: str) -> dict[str, Any]:
    is_folder = Path(name).is_dir()
    if not is_folder and name.startswith(("/", ".", "~")):
        raise Refusal("there is no such folder")

    reason = "it has no config.json"
    try:
        config = read_json(name, "config.json")
    except (OSError, errors.HFValidationError) as error:
        config = None
        reason = str(error).splitlines()[0]

    if config is not None:
        return dict(config)
    if is_folder:
        raise Refusal("this folder has no config.json; save the network with save_pretrained")
    raise Refusal(
        "it is not a folder, and could not be fetched from the Hugging Face hub; check the name "
        f"(such as timm/resnet18.a1_in1k) and the connection ({reason})"
    )
