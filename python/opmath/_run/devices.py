"""Where a program runs: what to compile for, and how to call the result."""

import array
import functools
import importlib.util
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Protocol

import torch
from torch import Tensor

from opmath._errors import CompileError
from opmath._run.runtime import NativeFunction
from opmath._torch.fast_calls import get_cpu_allocator, get_current_stream

Run = Callable[[Sequence[Tensor], Sequence[int]], None]
"""Takes the inputs and outputs, and the sizes."""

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

    def bind(self, function: NativeFunction) -> Run: ...

    def bind_memory(
        self,
        function: NativeFunction,
        tensors: Sequence[Tensor],
        sizes: "array.array[int]",
        positions: Sequence[int],
    ) -> Callable[[], object]:
        """As `NativeFunction.bind_memory`."""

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

    def bind(self, function: NativeFunction) -> Run:
        return function

    def bind_memory(
        self,
        function: NativeFunction,
        tensors: Sequence[Tensor],
        sizes: "array.array[int]",
        positions: Sequence[int],
    ) -> Callable[[], object]:
        return function.bind_memory(tensors, sizes, positions)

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
        return f"--target=sm_{chip}", *(f"--libdevice={path}" for path in _find_libdevices()[:1])

    def allocate(self, shape: Sequence[int], strides: Sequence[int], dtype: torch.dtype) -> Tensor:
        return torch.empty_strided(shape, strides, dtype=dtype, device=self.place)

    def bind(self, function: NativeFunction) -> Run:
        return functools.partial(self._launch, function)

    def bind_memory(
        self,
        function: NativeFunction,
        tensors: Sequence[Tensor],
        sizes: "array.array[int]",
        positions: Sequence[int],
    ) -> Callable[[], object]:
        return lambda: self._launch(function, tensors, [sizes[x] for x in positions])

    def wait(self) -> None:
        torch.cuda.current_stream(self.place).synchronize()

    def keep_for_stream(self, tensor: Tensor) -> None:
        tensor.record_stream(torch.cuda.current_stream(self.place))

    def _launch(
        self, function: NativeFunction, tensors: Sequence[Tensor], sizes: Sequence[int]
    ) -> None:
        for tensor in tensors:
            if tensor.device != self.place:
                raise RuntimeError(f"a program for {self.place} got a tensor on {tensor.device}")
        # PyTorch reuses this memory only for later work on the same stream.
        count = function.get_workspace_bytes(sizes)
        workspace = self.allocate((count,), (1,), torch.uint8) if count else None
        function.launch(tensors, sizes, workspace, self.place.index or 0, self.get_stream())


@functools.cache
def _find_libdevices() -> list[Path]:
    """In the packages that come with PyTorch. Without one, the compiler looks for a toolkit."""
    paths = []
    for package, file in _LIBDEVICES.items():
        if spec := importlib.util.find_spec(package):
            paths += [Path(folder, file) for folder in spec.submodule_search_locations or ()]
    return list(filter(Path.exists, paths))
