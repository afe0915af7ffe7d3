"""A checkpoint's tensors by name, and the errors that name a tensor and its file."""

from collections.abc import Collection, Iterator
from pathlib import Path

import torch
from torch import Tensor


def _spell(dtype: torch.dtype) -> str:
    return str(dtype).removeprefix("torch.")


class Tensors:
    """The tensors of one file or of several shards. They are mapped, and use no memory yet."""

    def __init__(self, listing: Path) -> None:
        self._listing = listing  # The file to name when a tensor is in no file.
        self._stored: dict[str, tuple[Path, Tensor]] = {}
        self._layers: set[str] = set()
        self._read: set[str] = set()

    def __contains__(self, name: str) -> bool:
        return name in self._stored

    def __iter__(self) -> Iterator[str]:
        return iter(self._stored)

    def add(self, path: Path, name: str, tensor: Tensor) -> None:
        if name in self:
            raise self.error(name, f"is also in {path}")
        self._stored[name] = path, tensor
        self._layers.add(name.rpartition(".")[0])

    def has_layer(self, layer: str) -> bool:
        return layer in self._layers

    def error(self, name: str, problem: str) -> ValueError:
        path = self._stored[name][0] if name in self else self._listing
        return ValueError(f"{path}: tensor '{name}' {problem}")

    def peek(self, name: str) -> Tensor:
        """Unlike `read`, does not count the tensor as used."""
        if name not in self:
            raise self.error(name, "is missing")
        return self._stored[name][1]

    def read(
        self,
        name: str,
        shape: tuple[int, ...] | None = None,
        dtypes: Collection[torch.dtype] | None = None,
    ) -> Tensor:
        tensor = self.peek(name)
        if dtypes is not None and tensor.dtype not in dtypes:
            expected = " or ".join(map(_spell, dtypes))
            raise self.error(name, f"has type {_spell(tensor.dtype)}, but must be {expected}")
        if shape is not None and tensor.shape != shape:
            # Writers disagree on the rank of a single number.
            if tensor.numel() != 1 or any(size != 1 for size in shape):
                raise self.shape_error(name, tuple(tensor.shape), shape)
            tensor = tensor.reshape(shape)
        self._read.add(name)
        return tensor

    def shape_error(self, name: str, found: tuple[int, ...], shape: tuple[int, ...]) -> ValueError:
        return self.error(name, f"has shape {list(found)}, but the config implies {list(shape)}")

    def list_unread(self) -> list[str]:
        return [name for name in self if name not in self._read]
