"""Adds weights to an artifact, and finds their metadata. docs/artifacts.md has the format."""

import ctypes
import json
import os
import secrets
import shutil
import struct
import zlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from torch import Tensor

from opmath._ir.function import ELEMENT_TYPES

_CHECKSUM, _SIZES, _WEIGHT_BYTES = 12, 16, 40
_OTHER_FORMATS = ".gguf .mlir .mlirbc .npy .npz .onnx .pkl .pt .pt2 .pth .safetensors".split()
_SAFETENSORS_TYPES = {"i1": "BOOL", "ui8": "U8", "f8E4M3FN": "F8_E4M3", "f8E5M2": "F8_E5M2"}


def _encode(weights: Mapping[str, Tensor], metadata: Mapping[str, str]) -> Iterator[bytes]:
    """A safetensors file, in pieces."""
    header: dict[str, Any] = {"__metadata__": metadata}
    end = 0
    for name, tensor in weights.items():
        element, begin, end = ELEMENT_TYPES[tensor.dtype], end, end + tensor.nbytes
        dtype = _SAFETENSORS_TYPES.get(element, element.upper())
        header[name] = {"dtype": dtype, "shape": tensor.shape, "data_offsets": [begin, end]}
    text = json.dumps(header).encode()
    text += b" " * (-len(text) % 8)
    yield struct.pack("<Q", len(text)) + text
    for tensor in weights.values():
        dense = tensor.detach().cpu().resolve_neg().contiguous()
        if dense.nbytes:
            yield bytes((ctypes.c_char * dense.nbytes).from_address(dense.data_ptr()))


def check_suffix(path: Path) -> None:
    if path.suffix.lower() in _OTHER_FORMATS:
        raise ValueError(f"cannot write an artifact to {path}, whose suffix names another format")


def write(
    path: Path, artifact: bytes, weights: Mapping[str, Tensor], metadata: Mapping[str, str]
) -> None:
    """`artifact` has no weights yet. Leaves the whole file, or what was there before."""
    pieces = _encode(weights, metadata)
    start = bytearray(artifact) + next(pieces)
    size = len(start) - len(artifact) + sum(tensor.nbytes for tensor in weights.values())
    struct.pack_into("<Q", start, _WEIGHT_BYTES, size)
    checksum = zlib.crc32(start[_SIZES:])
    target = path.resolve()
    if target.exists() and not (target.is_file() or target.is_dir()):
        raise OSError(f"cannot write an artifact to {path}, which is not a file")
    partial = target.with_name(f".opmath-{secrets.token_hex(8)}.partial")
    try:
        with partial.open("xb") as file:
            if target.exists():
                shutil.copymode(target, partial)
            file.write(start)
            for piece in pieces:
                checksum = zlib.crc32(piece, checksum)
                file.write(piece)
            file.seek(_CHECKSUM)
            file.write(struct.pack("<I", checksum))
            file.flush()
            os.fsync(file.fileno())
        partial.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        partial.unlink(missing_ok=True)


def read_metadata(artifact: bytes) -> dict[str, str]:
    """The runtime must have accepted `artifact`."""
    (size,) = struct.unpack_from("<Q", artifact, _WEIGHT_BYTES)
    if size == 0:
        return {}
    start = len(artifact) - size + 8
    (length,) = struct.unpack_from("<Q", artifact, start - 8)
    return dict(json.loads(artifact[start : start + length]).get("__metadata__", {}))
