"""A compiled function, called on PyTorch's tensors."""

import functools
import itertools
import weakref
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor

from opmath._ir.function import DTYPES
from opmath._ir.layout import get_dense_strides
from opmath._run import compiler, devices
from opmath._run.runtime import NativeFunction, Program
from opmath._torch.writes import get_versions

Allocation = tuple[Sequence[int], Sequence[int], torch.dtype]
_VECTOR_BYTES = 16


def build(text: str, flags: Sequence[str], place: torch.device) -> Callable[..., list[Tensor]]:
    """Compiles `text`, and returns what runs it, as `Executable.call` does."""
    device = devices.get_device(place)

    @functools.cache
    def load(*more: str) -> Executable:
        artifact = compiler.compile_to_artifact(text, (*device.get_flags(), *flags, *more))
        return Executable(Program(artifact), device)

    aligned = load()
    if isinstance(device, devices.Cpu):
        return aligned.call

    def call(sizes: Sequence[int], layouts: Sequence[Allocation], *inputs: Tensor) -> list[Tensor]:
        # Dynamo does not guard on where a view starts.
        is_aligned = not any(x.data_ptr() % _VECTOR_BYTES for x in inputs)
        return (aligned if is_aligned else load("--unaligned")).call(sizes, layouts, *inputs)

    return call


def allocate_outputs(function: NativeFunction, device: devices.Device) -> list[Tensor]:
    """Dense ones, for a function whose outputs have static shapes."""
    return [
        device.allocate(tuple(x["shape"]), get_dense_strides(x["shape"]), DTYPES[x["type"]])
        for x in function.manifest["outputs"]
    ]


class Executable:
    def __init__(self, program: Program, device: devices.Device) -> None:
        main = program.functions["main"]
        prepare = main.manifest.get("prepare")
        self._main = device.bind(main)
        self._prepared = _PreparedWeights(program.functions[prepare], device) if prepare else None
        self._allocate = device.allocate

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

    def __init__(self, prepare: NativeFunction, device: devices.Device) -> None:
        self._prepare, self._device = prepare, device
        slots = [slot for launch in prepare.manifest["launches"] for slot in launch["slots"]]
        read = {index - prepare.size_count for memory, index, _ in slots if memory == "input"}
        self._positions = sorted(position for position in read if position >= 0)
        self._entries: dict[tuple[int, ...], tuple[object, list[Tensor], set[int], object]] = {}

    def get(self, sizes: Sequence[int], inputs: Sequence[Tensor]) -> list[Tensor]:
        weights = list(map(inputs.__getitem__, self._positions))
        key = tuple(map(id, weights))
        state = list(map(Tensor.data_ptr, weights)), get_versions(weights)
        entry = self._entries.get(key)
        if entry is not None and entry[0] == state:
            if (stream := self._device.get_stream()) not in entry[2]:
                entry[2].add(stream)
                # Or their memory could be reused while this stream still reads it.
                for tensor in entry[1]:
                    tensor.record_stream(torch.cuda.current_stream(tensor.device))
            return entry[1]
        prepared = allocate_outputs(self._prepare, self._device)
        self._device.bind(self._prepare)([*inputs, *prepared], sizes)
        self._device.wait()  # A later call may be on another stream.
        # The storage too: once it is freed, another may get its address.
        owners: list[Any] = [*weights, *(weight.untyped_storage() for weight in weights)]
        entries = self._entries
        watchers = [weakref.ref(owner, lambda _: entries.pop(key, None)) for owner in owners]
        entries[key] = state, prepared, {self._device.get_stream()}, watchers
        return prepared
