"""A compiled function, called on PyTorch's tensors."""

import array
import functools
import itertools
from collections.abc import Callable, Sequence

import torch
from torch import Tensor

from opmath._run import compiler, devices
from opmath._run.prepared import PreparedWeights, SharedResults, get_shared_results
from opmath._run.runtime import BoundCall, Program

Allocation = tuple[Sequence[int], Sequence[int], torch.dtype]
_VECTOR_BYTES = 16


def load(
    text: str,
    flags: Sequence[str],
    place: torch.device,
    shared: SharedResults,
    replays: bool = False,
) -> "Executable":
    """Compiles `text`."""
    device = devices.get_device(place)
    artifact = compiler.compile_to_artifact(text, (*device.get_flags(), *flags))
    return Executable(Program(artifact), device, shared, replays)


def build(
    text: str, flags: Sequence[str], place: torch.device, replays: bool = False
) -> Callable[..., list[Tensor]]:
    """Compiles `text`, and returns what runs it, as `Executable.call` does."""
    device = devices.get_device(place)
    shared = get_shared_results(device.get_flags())
    aligned = load(text, flags, place, shared, replays)
    if isinstance(device, devices.Cpu):
        return aligned.call
    load_unaligned = functools.cache(
        lambda: load(text, (*flags, "--unaligned"), place, shared, replays)
    )

    def call(sizes: Sequence[int], layouts: Sequence[Allocation], *inputs: Tensor) -> list[Tensor]:
        # Dynamo does not guard on where a view starts.
        is_aligned = not any(x.data_ptr() % _VECTOR_BYTES for x in inputs)
        return (aligned if is_aligned else load_unaligned()).call(sizes, layouts, *inputs)

    return call


class Executable:
    def __init__(
        self,
        program: Program,
        device: devices.Device,
        shared: SharedResults | None = None,
        replays: bool = False,
    ) -> None:
        """Executables that are given the same `shared` keep one copy of a packed weight.

        With `replays`, `call` launches a GPU's kernels as one CUDA graph.
        """
        main = program.functions["main"]
        prepare = main.manifest.get("prepare")
        self._function, self._main = main, device.bind(main, replays)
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

    def bind(
        self,
        sizes: "array.array[int]",
        positions: Sequence[int],
        inputs: Sequence[Tensor],
        results: Sequence[Tensor],
    ) -> BoundCall:
        """For many calls on the same memory and weights. Each reads `sizes` at `positions` anew."""
        known = [sizes[position] for position in positions]
        prepared = self._prepared.get(known, inputs) if self._prepared else ()
        return self._function.bind_memory((*inputs, *prepared, *results), sizes, positions)
