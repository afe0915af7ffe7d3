"""A compiled function, called on PyTorch's tensors."""

import itertools
import weakref
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from opmath import _compiler, _torch_private
from opmath._ir import ELEMENT_TYPES
from opmath._options import Options
from opmath._runtime import NativeFunction, Program

_DTYPES = {name: dtype for dtype, name in ELEMENT_TYPES.items()}
Allocation = tuple[Sequence[int], Sequence[int], torch.dtype]


class Executable:
    def __init__(self, text: str, options: Options) -> None:
        program = Program(_compiler.compile_to_artifact(text, options))
        self._main = program.functions["main"]
        prepare = self._main.manifest.get("prepare")
        self._prepared = _PreparedWeights(program.functions[prepare]) if prepare else None
        self._allocate = _torch_private.get_cpu_allocator()

    def call(
        self, sizes: Sequence[int], layouts: Sequence[Allocation], *inputs: Tensor
    ) -> list[Tensor]:
        """Reads `inputs` in place. `layouts` has each result's shape, strides and type."""
        prepared = self._prepared.get(sizes, inputs) if self._prepared else ()
        results = list(itertools.starmap(self._allocate, layouts))
        self._main((*inputs, *prepared, *results), sizes)
        return results


class _PreparedWeights:
    """Keeps what `prepare` made of each set of frozen weights, while they live unchanged.

    Dynamo runs all instances of a model through one compiled graph, so there may be several sets.
    """

    def __init__(self, prepare: NativeFunction) -> None:
        self._prepare = prepare
        slots = [slot for launch in prepare.manifest["launches"] for slot in launch["slots"]]
        read = {index - prepare.size_count for memory, index, _ in slots if memory == "input"}
        self._positions = sorted(position for position in read if position >= 0)
        self._entries: dict[tuple[int, ...], tuple[object, list[Tensor], object]] = {}

    def get(self, sizes: Sequence[int], inputs: Sequence[Tensor]) -> list[Tensor]:
        weights = list(map(inputs.__getitem__, self._positions))
        key = tuple(map(id, weights))
        state = list(map(Tensor.data_ptr, weights)), _torch_private.get_versions(weights)
        entry = self._entries.get(key)
        if entry is not None and entry[0] == state:
            return entry[1]
        prepared = [
            torch.empty(output["shape"], dtype=_DTYPES[output["type"]], device="cpu")
            for output in self._prepare.manifest["outputs"]
        ]
        self._prepare([*inputs, *prepared], sizes)
        # The storage too: once it is freed, another may get its address.
        owners: list[Any] = [*weights, *(weight.untyped_storage() for weight in weights)]
        entries = self._entries
        watchers = [weakref.ref(owner, lambda _: entries.pop(key, None)) for owner in owners]
        entries[key] = state, prepared, watchers
        return prepared
