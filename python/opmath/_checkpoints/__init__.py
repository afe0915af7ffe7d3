"""`opmath.from_pretrained`: quantized checkpoints as `transformers` models."""

import importlib.util
import os
from typing import Any


def from_pretrained(
    name_or_folder: str | os.PathLike[str], gguf_file: str | None = None, **kwargs: Any
) -> Any:
    """Loads a `transformers` model whose quantized layers keep the checkpoint's size.

    The model is in eval mode. It runs in eager, and is compiled like any other.

    Args:
        name_or_folder: A model's name on the Hugging Face Hub, or a folder.
        gguf_file: The name of a GGUF file there, or of any one of its shards.
        **kwargs: `dtype`, `device_map` (one device), `attn_implementation`, the Hub's options
            such as `revision` and `token`, and fields of the config to override.

    Raises:
        FileNotFoundError: A file or a shard is missing.
        ValueError: The checkpoint is damaged, contradicts its config, or has an unknown format.
    """
    for package in ("transformers", "safetensors", "gguf"):
        if importlib.util.find_spec(package) is None:
            raise ModuleNotFoundError(
                f"opmath.from_pretrained needs {package}: pip install 'opmath[transformers]'",
                name=package,
            )
    from opmath._checkpoints.loader import load

    return load(name_or_folder, gguf_file, **kwargs)
