"""Where a program runs: what to compile for, and how to call the result."""

import array
import functools
import importlib.util
import itertools
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Protocol, cast

import torch
from torch import Tensor

from opmath._errors import CompileError
from opmath._run.runtime import BoundCall, CallList, NativeFunction, NativeGraph
from opmath._torch.fast_calls import get_cpu_allocator, get_current_stream

Run = Callable[[Sequence[Tensor], Sequence[int]], None]
"""Takes the inputs and outputs, and the sizes."""

Action = Callable[[], object]

_CHIPS = (90, 89, 80)
_LIBDEVICES = {
    "nvidia": "cu13/nvvm/libdevice/libdevice.10.bc",
    "triton": "backends/nvidia/lib/libdevice.10.bc",
}


class Device(Protocol):
    def get_flags(self) -> tuple[str, ...]:
        """For `opmath-compile`."""

    @property
    def allocate(self) -> Callable[[Sequence[int], Sequence[int], torch.dtype], Tensor]:
        """Takes a shape, strides and a type."""

    def bind(self, function: NativeFunction, replays: bool = False) -> Run:
        """With `replays`, a GPU launches the kernels as one CUDA graph."""

    def run(self, call: BoundCall) -> None: ...

    def join(self, actions: Sequence[Action]) -> list[Action]:
        """For many runs of `actions`, among which each `BoundCall` is for this device."""

    def wait(self) -> None:
        """Until all that this thread has run is done."""

    def get_stream(self) -> int: ...

    def keep_for_stream(self, tensor: Tensor) -> None:
        """Once `tensor` is freed, its memory is not reused while this stream may still read it."""


def get_device(place: torch.device) -> Device:
    return Cpu() if place.type == "cpu" else Gpu(place)


class Cpu:
    def __init__(self) -> None:
        self.allocate = get_cpu_allocator()

    def get_flags(self) -> tuple[str, ...]:
        return "--target=cpu", f"--cpu={os.environ.get('OPMATH_CPU', 'native')}"

    def bind(self, function: NativeFunction, replays: bool = False) -> Run:
        return function

    def run(self, call: BoundCall) -> None:
        call()

    def join(self, actions: Sequence[Action]) -> list[Action]:
        return list(actions)

    def wait(self) -> None:
        pass

    def get_stream(self) -> int:
        return 0

    def keep_for_stream(self, tensor: Tensor) -> None:
        pass


class Gpu:
    def __init__(self, place: torch.device) -> None:
        self.place = place

    def get_capability(self) -> int:
        if not torch.cuda.is_available() or torch.version.hip:
            raise CompileError(f"cannot compile for {self.place}: PyTorch finds no NVIDIA driver")
        major, minor = torch.cuda.get_device_capability(self.place)
        return 10 * major + minor

    def get_stream(self) -> int:
        return get_current_stream(self.place.index)

    def get_flags(self) -> tuple[str, ...]:
        own = self.get_capability()
        chip = next((chip for chip in _CHIPS if chip <= own), None)
        if chip is None:
            raise CompileError(f"{self.place} is sm_{own}, and opmath needs sm_80 or later")
        # Code for sm_90a is faster, but runs on no later chip.
        name = "sm_90a" if own == 90 else f"sm_{chip}"
        return f"--target={name}", *(f"--libdevice={path}" for path in _find_libdevices()[:1])

    def allocate(self, shape: Sequence[int], strides: Sequence[int], dtype: torch.dtype) -> Tensor:
        return torch.empty_strided(shape, strides, dtype=dtype, device=self.place)

    def bind(self, function: NativeFunction, replays: bool = False) -> Run:
        if not replays:
            return functools.partial(self._launch, function)
        graph = NativeGraph()

        def replay(tensors: Sequence[Tensor], sizes: Sequence[int]) -> None:
            self._check_places(tensors)
            call = function.bind_memory(tensors, array.array("q", sizes), range(len(sizes)))
            self._replay(graph, CallList([call]))

        return replay

    def run(self, call: BoundCall) -> None:
        self._launch(call.function, call.tensors, [call.sizes[x] for x in call.positions])

    def join(self, actions: Sequence[Action]) -> list[Action]:
        """Adjacent calls become one CUDA graph."""
        joined: list[Action] = []
        for is_call, run in itertools.groupby(actions, lambda x: isinstance(x, BoundCall)):
            if is_call:
                calls = CallList(cast(list[BoundCall], list(run)))
                joined.append(functools.partial(self._replay, NativeGraph(), calls))
            else:
                joined += run
        return joined

    def wait(self) -> None:
        torch.cuda.current_stream(self.place).synchronize()

    def keep_for_stream(self, tensor: Tensor) -> None:
        tensor.record_stream(torch.cuda.current_stream(self.place))

    def _check_places(self, tensors: Sequence[Tensor]) -> None:
        for tensor in tensors:
            if tensor.device != self.place:
                raise RuntimeError(f"a program for {self.place} got a tensor on {tensor.device}")

    def _allocate_workspace(self, count: int) -> Tensor | None:
        # PyTorch reuses this memory only for later work on the same stream.
        return self.allocate((count,), (1,), torch.uint8) if count else None

    def _launch(
        self, function: NativeFunction, tensors: Sequence[Tensor], sizes: Sequence[int]
    ) -> None:
        self._check_places(tensors)
        workspace = self._allocate_workspace(function.get_workspace_bytes(sizes))
        function.launch(tensors, sizes, workspace, self.place.index or 0, self.get_stream())

    def _replay(self, graph: NativeGraph, calls: CallList) -> None:
        workspace = self._allocate_workspace(calls.get_workspace_bytes())
        graph.launch(calls, workspace, self.place.index or 0, self.get_stream())


@functools.cache
def _find_libdevices() -> list[Path]:
    """In the packages that come with PyTorch. Without one, the compiler looks for a toolkit."""
    paths = []
    for package, file in _LIBDEVICES.items():
        if spec := importlib.util.find_spec(package):
            paths += [Path(folder, file) for folder in spec.submodule_search_locations or ()]
    return list(filter(Path.exists, paths))
