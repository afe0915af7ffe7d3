"""Opens a checkpoint, builds its model without memory, and has the model filled."""

import os
from typing import Any, NoReturn

import torch
import transformers

from opmath._checkpoints.checkpoint import Checkpoint
from opmath._checkpoints.codes import FLOATS
from opmath._checkpoints.files import HUB_OPTIONS, Files, read_json
from opmath._checkpoints.gguf_checkpoint import GGUFCheckpoint
from opmath._checkpoints.layers import QuantizedWeight
from opmath._checkpoints.safetensors_checkpoint import SafetensorsCheckpoint
from opmath._checkpoints.weights import load_weights


def load(name_or_folder: str | os.PathLike[str], gguf_file: str | None, **kwargs: Any) -> Any:
    if kwargs.pop("trust_remote_code", False):
        raise ValueError("opmath.from_pretrained does not run a checkpoint's code")
    files = Files(name_or_folder, {key: kwargs.pop(key) for key in HUB_OPTIONS if key in kwargs})
    dtype = _parse_dtype(kwargs.pop("dtype", kwargs.pop("torch_dtype", None)))
    device = _parse_device(kwargs.pop("device_map", None))
    attention = kwargs.pop("attn_implementation", None)
    experts = kwargs.pop("experts_implementation", None)

    checkpoint: Checkpoint
    checkpoint = GGUFCheckpoint(files, gguf_file) if gguf_file else SafetensorsCheckpoint(files)
    config = checkpoint.config
    for key, value in kwargs.items():
        if key == "quantization_config" or not hasattr(config, key):
            raise TypeError(f"from_pretrained() got an unexpected keyword argument {key!r}")
        setattr(config, key, value)
    config.name_or_path = files.name

    with torch.device("meta"):
        # A config can name kernels on the Hub, which are code. So the choice is never left to it.
        model = _find_class(config)._from_config(
            config,
            dtype=dtype or config.dtype or torch.float32,
            attn_implementation=attention,
            experts_implementation=experts,
        )
    load_weights(checkpoint, model)

    if not gguf_file and model.can_generate() and (path := files.find("generation_config.json")):
        model.generation_config = transformers.GenerationConfig.from_dict(read_json(path))
    _guard(model)
    return model.requires_grad_(False).eval().to(device)


def _parse_dtype(dtype: object) -> torch.dtype | None:
    if dtype in (None, "auto"):
        return None
    parsed = getattr(torch, dtype, None) if isinstance(dtype, str) else dtype
    if not isinstance(parsed, torch.dtype) or parsed not in FLOATS:
        raise ValueError(f"dtype must be 'auto', float16, bfloat16 or float32, but is {dtype!r}")
    return parsed


def _parse_device(device_map: Any) -> torch.device:
    if device_map == "auto":
        return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    try:
        return torch.device("cpu" if device_map is None else device_map)
    except (RuntimeError, TypeError):
        raise ValueError(
            f"device_map must be one device or 'auto', but is {device_map!r}"
        ) from None


def _find_class(config: Any) -> Any:
    for name in config.architectures or ():
        found: Any = getattr(transformers, name, None)
        if getattr(found, "config_class", None) is type(config):
            return found
    if type(config) not in transformers.MODEL_FOR_CAUSAL_LM_MAPPING:
        raise ValueError(
            f"{config.name_or_path}: transformers has none of the architectures "
            f"{config.architectures} that config.json names"
        )
    return transformers.MODEL_FOR_CAUSAL_LM_MAPPING[type(config)]


def _refuse_to_save(*args: object, **kwargs: object) -> NoReturn:
    raise NotImplementedError(
        "a quantized model from opmath.from_pretrained cannot be saved in transformers' format: "
        "copy its checkpoint, or use opmath.export"
    )


def _guard(model: Any) -> None:
    """Disarms the methods of `transformers` that take every weight for a parameter."""
    for part in model.modules():
        if isinstance(part, transformers.PreTrainedModel) and any(
            isinstance(module, QuantizedWeight) for module in part.modules()
        ):
            part.save_pretrained = _refuse_to_save
            # The weights are tied already, and `tie_weights` must leave them so.
            part._tied_weights_keys, part.all_tied_weights_keys = None, {}
