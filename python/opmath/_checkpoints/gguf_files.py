"""Maps the tensors and reads the metadata of a GGUF file, or of its shards."""

import math
import re
from pathlib import Path
from typing import Any

import gguf
import numpy as np
import torch

from opmath._checkpoints.files import Files
from opmath._checkpoints.gguf_blocks import DECODERS
from opmath._checkpoints.tensors import Tensors

_FLOATS = {"F32": torch.float32, "F16": torch.float16, "BF16": torch.bfloat16}
_TYPE_NAMES = {member.value: member.name for member in gguf.GGMLQuantizationType}


class _Header(gguf.GGUFReader):
    """Stops before the tensors, since the errors that `gguf` gives there name no tensor."""

    entries: list[gguf.ReaderField]

    def _get(self, offset: int, dtype: Any, count: int = 1, override_order: Any = None) -> Any:
        # This raises at the end of the file, where `gguf` would go on with empty arrays. It is also
        # several times faster, which a vocabulary of 100,000 strings makes worth having.
        return np.frombuffer(self.data, dtype, int(count), int(offset))

    def _build_tensors(self, start_offs: int, fields: list[gguf.ReaderField]) -> None:
        self.entries = fields


class GGUFFiles:
    """A quantized tensor is held as bytes, in the shape `[..., blocks of a row, bytes]`."""

    def __init__(self, files: Files, filename: str) -> None:
        self.block_types: dict[str, str] = {}
        shard = re.fullmatch(r"(.*)-\d{5}-of-(\d{5})\.gguf", filename)
        names = [filename]
        if shard and int(shard[2]):
            names = [f"{shard[1]}-{i + 1:05}-of-{shard[2]}.gguf" for i in range(int(shard[2]))]
        paths = [files.require(name) for name in names]
        self.path, self.tensors = paths[0], Tensors(paths[0])
        headers = [self._add_file(path) for path in paths]
        self._fields = headers[0].fields  # Only the first shard describes the model.

    def get(self, key: str, default: Any = None) -> Any:
        return self._fields[key].contents() if key in self._fields else default

    def require(self, key: str) -> Any:
        if key not in self._fields:
            raise ValueError(f"{self.path}: the metadata has no '{key}'")
        return self.get(key)

    def count(self, key: str) -> int:
        """The length of an array, without decoding it."""
        return len(self._fields[key].data) if key in self._fields else 0

    def _add_file(self, path: Path) -> _Header:
        try:
            # Copy-on-write, since PyTorch has no read-only tensors.
            header = _Header(path, "c")
        except (LookupError, OverflowError, RecursionError, ValueError) as error:
            raise ValueError(f"{path}: the header is truncated or damaged ({error})") from None
        if header.byte_order != "I":
            raise ValueError(f"{path}: the file is big-endian, which opmath does not read")
        for entry in header.entries:
            self.tensors.add(path, entry.name, self._map_tensor(path, header, entry))
        return header

    def _map_tensor(self, path: Path, header: _Header, entry: gguf.ReaderField) -> torch.Tensor:
        def error(problem: str) -> ValueError:
            return ValueError(f"{path}: tensor '{entry.name}' {problem}")

        sizes, [type_id], [offset] = (part.tolist() for part in entry.parts[3:6])
        type_name = _TYPE_NAMES.get(type_id, type_id)
        if type_name not in _FLOATS and type_name not in DECODERS:
            known = ", ".join([*_FLOATS, *DECODERS])
            raise error(f"has the GGUF type {type_name}, but opmath reads only {known}")
        block_values, block_bytes = gguf.GGML_QUANT_SIZES[gguf.GGMLQuantizationType(type_id)]
        shape = sizes[::-1]
        if not shape or 0 in shape or shape[-1] % block_values:
            raise error(f"has shape {shape}, whose rows are not whole blocks of {type_name}")
        if offset % int(header.alignment):
            raise error(f"starts at byte {offset}, which is not aligned")
        start = int(header.data_offset) + offset
        end = start + math.prod(shape) // block_values * block_bytes
        if end > len(header.data):
            raise error("is cut off: the file is truncated")

        data = torch.from_numpy(header.data[start:end])
        if type_name in _FLOATS:
            return data.view(_FLOATS[type_name]).view(shape)
        self.block_types[entry.name] = type_name
        return data.view(*shape[:-1], -1, block_bytes)
