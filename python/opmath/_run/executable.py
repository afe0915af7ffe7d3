"""A compiled function, called on PyTorch's tensors."""

import functools
import itertools
from collections.abc import Callable, Sequence

import torch
from torch import Tensor

from opmath._run import compiler, devices
from opmath._run.prepared import PreparedWeights, SharedResults
from opmath._run.runtime import Program

Allocation = tuple[Sequence[int], Sequence[int], torch.dtype]
_VECTOR_BYTES = 16


def build(
    text: str, flags: Sequence[str], place: torch.device, shared: SharedResults | None = None
) -> Callable[..., list[Tensor]]:
    """Compiles `text`, and returns what runs it, as `Executable.call` does."""
    device = devices.get_device(place)

    @functools.cache
    def load(*more: str) -> Executable:
        artifact = compiler.compile_to_artifact(text, (*device.get_flags(), *flags, *more))
        return Executable(Program(artifact), device, shared)

    aligned = load()
    if isinstance(device, devices.Cpu):
        return aligned.call

    def call(sizes: Sequence[int], layouts: Sequence[Allocation], *inputs: Tensor) -> list[Tensor]:
        # Dynamo does not guard on where a view starts.
        is_aligned = not any(x.data_ptr() % _VECTOR_BYTES for x in inputs)
        return (aligned if is_aligned else load("--unaligned")).call(sizes, layouts, *inputs)

    return call


class Executable:
    def __init__(
        self, program: Program, device: devices.Device, shared: SharedResults | None = None
    ) -> None:
        """Executables that are given the same `shared` keep one copy of a packed weight."""
        main = program.functions["main"]
        prepare = main.manifest.get("prepare")
        self._main = device.bind(main)
        self._prepared = (
            PreparedWeights(program.functions[prepare], device, shared) if prepare else None
        )
        self._allocate = device.allocate

    def call(
        self, sizes: Sequence[int], layouts: Sequence[Allocation], *inputs: Tensor
    ) -> list[Tensor]:
        """Reads `inputs` in place. `layouts` has each result's shape, strides and type."""
        prepared = self._prepared.get(sizes, inputs) if self._prepared else ()
        results = list(itertools.starmap(self._allocate, layouts))
        self._main((*inputs, *prepared, *results), sizes)
        return results
