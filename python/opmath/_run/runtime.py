"""The native runtime, through its C API."""

import array
import ctypes
import functools
import json
import struct
import weakref
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch

from opmath._built import find_built


@functools.cache
def _get_library() -> ctypes.CDLL:
    library = ctypes.CDLL(str(find_built("lib/libOpmathRuntime.so")))
    pointer, size, data = ctypes.c_void_p, ctypes.c_size_t, ctypes.c_char_p
    library.opmathLoad.argtypes = [data, size, ctypes.POINTER(pointer)]
    library.opmathUnload.argtypes = [pointer]
    library.opmathGetManifest.argtypes = [pointer]
    library.opmathGetManifest.restype = data
    library.opmathCall.argtypes = [pointer, size, data, ctypes.c_int]
    library.opmathGetWorkspaceBytes.argtypes = [pointer, size, data, ctypes.POINTER(size)]
    library.opmathLaunch.argtypes = [pointer, size, data, pointer, ctypes.c_int, pointer]
    library.opmathPrivateCreateGraph.restype = pointer
    library.opmathPrivateDestroyGraph.argtypes = [pointer]
    library.opmathPrivateGetGraphWorkspaceBytes.argtypes = [pointer, size, ctypes.POINTER(size)]
    library.opmathPrivateLaunchGraph.argtypes = [
        pointer,
        pointer,
        size,
        pointer,
        ctypes.c_int,
        pointer,
    ]
    library.opmathGetError.restype = data
    return library


def _get_error() -> Exception:
    message = _get_library().opmathGetError().decode(errors="replace")
    return IndexCheckError(message) if "index out of range" in message else RuntimeError(message)


class IndexCheckError(IndexError, RuntimeError):
    """For an index out of range, some of eager's ops raise the one and some the other."""


class _Handle(ctypes.c_void_p):
    """Unloads the program once nothing refers to it."""

    def __init__(self, artifact: bytes) -> None:
        super().__init__()
        if _get_library().opmathLoad(artifact, len(artifact), ctypes.byref(self)):
            raise _get_error()
        weakref.finalize(self, _get_library().opmathUnload, self.value).atexit = False


@dataclass(frozen=True)
class BoundCall:
    """A function with the addresses of its arguments. It keeps their memory alive."""

    function: "NativeFunction"
    pointers: bytes
    tensors: Sequence[torch.Tensor]
    sizes: "array.array[int]"
    positions: Sequence[int]

    def __call__(self) -> None:
        """On a CPU."""
        if self.function._call(self.pointers, torch.get_num_threads()):
            raise _get_error()


class NativeFunction:
    """It releases the GIL, and calls may overlap."""

    def __init__(self, handle: _Handle, index: int, manifest: dict[str, Any]) -> None:
        self.manifest = manifest
        self.size_count = sum(x["type"] == "index" for x in manifest["inputs"])
        self._call = functools.partial(_get_library().opmathCall, handle, index)
        self._identity = handle, index
        updates = sum("updates" in x for x in manifest["outputs"])
        count = len(manifest["inputs"]) + len(manifest["outputs"]) - updates
        self._pack = struct.Struct(f"{count}P{8 * updates}x").pack

    def __call__(self, tensors: Sequence[torch.Tensor], sizes: Sequence[int] = ()) -> None:
        """`tensors` has the inputs, then the outputs that update none."""
        numbers = array.array("q", sizes)
        pointers = self._pack(*_get_addresses(numbers), *map(torch.Tensor.data_ptr, tensors))
        if self._call(pointers, torch.get_num_threads()):
            raise _get_error()

    def bind_memory(
        self, tensors: Sequence[torch.Tensor], sizes: "array.array[int]", positions: Sequence[int]
    ) -> BoundCall:
        """A call that each time reads `sizes` at `positions`."""
        places = _get_addresses(sizes)
        pointers = self._pack(*(places[x] for x in positions), *map(torch.Tensor.data_ptr, tensors))
        return BoundCall(self, pointers, tensors, sizes, positions)

    def get_workspace_bytes(self, sizes: Sequence[int]) -> int:
        if not sizes:
            return int(self.manifest["workspace"])
        numbers, count = array.array("q", sizes), ctypes.c_size_t()
        pointers = array.array("Q", _get_addresses(numbers)).tobytes()
        if _get_library().opmathGetWorkspaceBytes(*self._identity, pointers, ctypes.byref(count)):
            raise _get_error()
        return count.value

    def launch(
        self,
        tensors: Sequence[torch.Tensor],
        sizes: Sequence[int],
        workspace: torch.Tensor | None,
        device: int,
        stream: int,
    ) -> None:
        """As a call, on a GPU."""
        numbers = array.array("q", sizes)
        pointers = self._pack(*_get_addresses(numbers), *map(torch.Tensor.data_ptr, tensors))
        memory = None if workspace is None else workspace.data_ptr()
        if _get_library().opmathLaunch(*self._identity, pointers, memory, device, stream):
            raise _get_error()


class _GraphCall(ctypes.Structure):
    _fields_ = (
        ("program", ctypes.c_void_p),
        ("function", ctypes.c_size_t),
        ("buffers", ctypes.c_char_p),
    )


class CallList:
    """Calls that a GPU runs in order, and that share one workspace."""

    def __init__(self, calls: Sequence[BoundCall]) -> None:
        self.calls = calls
        self.packed = (_GraphCall * len(calls))(
            *(_GraphCall(*x.function._identity, x.pointers) for x in calls)
        )

    def get_workspace_bytes(self) -> int:
        count = ctypes.c_size_t()
        if _get_library().opmathPrivateGetGraphWorkspaceBytes(
            self.packed, len(self.calls), ctypes.byref(count)
        ):
            raise _get_error()
        return count.value


class NativeGraph:
    """A CUDA graph that follows the arguments of each launch. It must not outlive its programs."""

    def __init__(self) -> None:
        self._handle = _get_library().opmathPrivateCreateGraph()
        weakref.finalize(
            self, _get_library().opmathPrivateDestroyGraph, self._handle
        ).atexit = False

    def launch(
        self, calls: CallList, workspace: torch.Tensor | None, device: int, stream: int
    ) -> None:
        memory = None if workspace is None else workspace.data_ptr()
        if _get_library().opmathPrivateLaunchGraph(
            self._handle, calls.packed, len(calls.calls), memory, device, stream
        ):
            raise _get_error()


def _get_addresses(numbers: "array.array[int]") -> range:
    first, count = numbers.buffer_info()
    return range(first, first + 8 * count, 8)


class Program:
    def __init__(self, artifact: bytes) -> None:
        handle = _Handle(artifact)
        manifest = json.loads(_get_library().opmathGetManifest(handle))
        self.device_type = "cuda" if manifest["target"] == "cuda" else "cpu"
        self.functions = {
            entry["name"]: NativeFunction(handle, index, entry)
            for index, entry in enumerate(manifest["functions"])
        }
