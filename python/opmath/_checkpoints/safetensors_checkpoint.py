"""A checkpoint as `transformers` saves it: `config.json` and safetensors."""

import re
import warnings
from collections.abc import Callable
from typing import Any

import transformers
from transformers.conversion_mapping import get_model_conversion_mapping
from transformers.core_model_loading import WeightRenaming

from opmath._checkpoints import awq, bitsandbytes, compressed_tensors, fp8, gptq, mxfp4
from opmath._checkpoints.checkpoint import Checkpoint, Encoded, Slot
from opmath._checkpoints.files import Files, naming, read_json
from opmath._checkpoints.safetensors_files import open_safetensors
from opmath._checkpoints.settings import Settings
from opmath._checkpoints.tensors import Tensors

_METHODS: dict[str, Callable[[Tensors, Settings, Slot], Encoded | None]] = {
    "awq": awq.read,
    "bitsandbytes": bitsandbytes.read,
    "compressed-tensors": compressed_tensors.read,
    "fp8": fp8.read,
    "gptq": gptq.read,
    "mxfp4": mxfp4.read,
}

# Activations and the cache stay in floating point, and models compute the other tensors themselves.
_UNNEEDED = re.compile(
    r"\.((input|output|activation|q|k|v|kv)_(global_)?(scale|zero_point)"
    r"|inv_freq|position_ids|masked_bias)$"
)
_PART_OF_A_QUANTIZATION = re.compile(r"\.(qweight|qzeros|scales|g_idx|weight[._][\w.]+)$")


class SafetensorsCheckpoint(Checkpoint):
    def __init__(self, files: Files) -> None:
        path = files.require("config.json", ". For a GGUF file, pass gguf_file=")
        values = read_json(path)
        model_type = values.get("model_type")
        if not isinstance(model_type, str) or model_type not in transformers.CONFIG_MAPPING:
            raise ValueError(
                f"{path}: transformers has no model of type {model_type!r}, "
                "and opmath does not run a checkpoint's code"
            )
        with naming(path):
            self.config = transformers.AutoConfig.from_pretrained(path, trust_remote_code=False)

        quantization = values.get("quantization_config") or getattr(
            self.config.get_text_config(), "quantization_config", None
        )
        self._settings = Settings(path, quantization or {})
        # The method is checked first, so that an unknown one costs no download.
        self._method = self._settings.get_choice("quant_method", _METHODS) if quantization else None
        self.tensors = open_safetensors(files)
        self._stored_names: dict[str, str] = {}
        self._base_prefix = ""

    def bind(self, model: Any) -> None:
        # transformers has renamed many modules since their checkpoints were published.
        renamings = [
            r for r in get_model_conversion_mapping(model) if isinstance(r, WeightRenaming)
        ]
        weights = {name.rpartition(".")[0] + ".weight" for name in self.tensors}
        names = sorted({*self.tensors, *weights})
        for stored in names:
            name = stored
            for renaming in renamings:
                name = renaming.rename_source_key(name)[0]
            self._stored_names[name] = stored
        self._stored_names = {name: name for name in names} | self._stored_names
        self._base_prefix = f"{model.base_model_prefix}."

    def locate(self, name: str) -> str:
        # A checkpoint may have been saved from the base model, which has no head.
        unprefixed = self._stored_names.get(name.removeprefix(self._base_prefix), name)
        return self._stored_names.get(name, unprefixed)

    def read_quantized(self, slot: Slot) -> Encoded | None:
        # Only MXFP4 stores all of a layer's experts in one tensor.
        if self._method is None or len(slot.shape) != (3 if self._method == "mxfp4" else 2):
            return None
        return _METHODS[self._method](self.tensors, self._settings, slot)

    def check_unread(self, model: Any) -> None:
        ignored = [_UNNEEDED, *(model._keys_to_ignore_on_load_unexpected or ())]
        unread = [
            name
            for name in self.tensors.list_unread()
            if not any(re.search(pattern, name) for pattern in ignored)
        ]
        for name in unread:
            if _PART_OF_A_QUANTIZATION.search(name):
                raise self.tensors.error(
                    name, "has no place in the model that the config describes"
                )
        # A float tensor may belong to another head, so it does not make this model wrong.
        if unread:
            first = self.tensors.error(unread[0], "is not used")
            warnings.warn(f"{first} ({len(unread)} unused in all)", stacklevel=5)
