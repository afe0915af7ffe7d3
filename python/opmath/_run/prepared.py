"""The results of a program's `prepare`, kept while the frozen weights live unchanged."""

import ctypes
import functools
import mmap
import weakref
from collections.abc import MutableMapping, Sequence
from dataclasses import dataclass

from torch import Tensor

from opmath._ir.function import DTYPES
from opmath._ir.layout import get_dense_strides
from opmath._run import devices
from opmath._run.runtime import NativeFunction
from opmath._torch.writes import get_stamps

SharedResults = MutableMapping[object, Tensor]
"""Results of `prepare`, by how they are computed and from what. It should hold them weakly."""

_MADV_PAGEOUT = 21


@functools.cache
def get_shared_results(target: object) -> SharedResults:
    """Those of all graphs that `torch.compile` gives us for `target`."""
    return weakref.WeakValueDictionary()


def _page_out(weight: Tensor) -> None:
    """Gives back the memory of a weight that is mapped from a file. A later read maps it again."""
    # PyTorch can resize the memory that it allocated itself.
    if not weight.is_cpu or weight.untyped_storage().resizable():
        return
    skipped = -weight.data_ptr() % mmap.PAGESIZE
    count = max(weight.nbytes - skipped, 0) // mmap.PAGESIZE * mmap.PAGESIZE
    start = ctypes.c_void_p(weight.data_ptr() + skipped)
    ctypes.CDLL(None).madvise(start, ctypes.c_size_t(count), _MADV_PAGEOUT)


def allocate_outputs(function: NativeFunction, device: devices.Device) -> list[Tensor]:
    """Dense ones, for a function whose outputs have static shapes."""
    return [
        device.allocate(tuple(x["shape"]), get_dense_strides(x["shape"]), DTYPES[x["type"]])
        for x in function.manifest["outputs"]
    ]


@dataclass(frozen=True)
class _Entry:
    stamps: object
    results: list[Tensor]
    streams: set[int]
    watchers: object
    """Weak references, which remove the entry when a weight's memory is freed."""


class PreparedWeights:
    """Dynamo runs all instances of a model through one graph, so it has an entry for each."""

    def __init__(
        self, prepare: NativeFunction, device: devices.Device, shared: SharedResults | None
    ) -> None:
        self._prepare, self._device, self._shared = prepare, device, shared
        slots = [slot for launch in prepare.manifest["launches"] for slot in launch["slots"]]
        read = {index - prepare.size_count for memory, index, _ in slots if memory == "input"}
        self._positions = sorted(position for position in read if position >= 0)
        self._entries: dict[tuple[int, ...], _Entry] = {}
        # The watchers refer to the entries, so only the garbage collector would free those.
        weakref.finalize(self, self._entries.clear)

    def get(self, sizes: Sequence[int], inputs: Sequence[Tensor]) -> list[Tensor]:
        weights = list(map(inputs.__getitem__, self._positions))
        addresses, stamps = tuple(map(Tensor.data_ptr, weights)), get_stamps(weights)
        entries, stream = self._entries, self._device.get_stream()
        entry = entries.get(addresses)
        if entry is None or entry.stamps != stamps:
            # A weak reference to the tensor itself would make `Module.to` refuse to swap it.
            watchers = [
                weakref.ref(weight.untyped_storage(), lambda _: entries.pop(addresses, None))
                for weight in weights
            ]
            entry = entries[addresses] = _Entry(stamps, self._find(sizes, inputs), set(), watchers)
        if stream not in entry.streams:
            entry.streams.add(stream)
            for result in entry.results:
                self._device.keep_for_stream(result)
        return entry.results

    def _find(self, sizes: Sequence[int], inputs: Sequence[Tensor]) -> list[Tensor]:
        if self._shared is None:
            return self._compute(sizes, inputs)
        keys = []
        for output in self._prepare.manifest["outputs"]:
            sources = [inputs[i - self._prepare.size_count] for i in output["recipe"]["inputs"]]
            stamps = map(tuple, get_stamps(sources))
            keys.append((output["recipe"]["digest"], *map(Tensor.data_ptr, sources), *stamps))
        known = [x for x in map(self._shared.get, keys) if x is not None]
        if len(known) == len(keys):
            return known
        return list(map(self._shared.setdefault, keys, self._compute(sizes, inputs)))

    def _compute(self, sizes: Sequence[int], inputs: Sequence[Tensor]) -> list[Tensor]:
        results = allocate_outputs(self._prepare, self._device)
        self._device.bind(self._prepare)([*inputs, *results], sizes)
        self._device.wait()  # A later call may be on another stream.
        for position in self._positions:
            _page_out(inputs[position])
        return results
