"""Times calls in turns, so that a change in the machine's speed falls on all of them."""

import ctypes
import functools
import statistics
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import torch
from opmath._built import find_built

TURNS, TURN_SECONDS = 7, 0.06
READ_BYTES, OPERATIONS, STREAMS = 256 << 20, 1 << 30, (1, 2, 4, 8)
Call = Callable[[], Any]


@dataclass(frozen=True)
class Times:
    seconds: dict[str, float]
    bandwidth: float
    """Bytes read in a second, in the same turns."""
    peak: float
    """The same for operations of f32."""


def _take_turn(call: Call) -> float:
    count, start = 0, time.perf_counter()
    while (elapsed := time.perf_counter() - start) < TURN_SECONDS:
        call()
        count += 1
    return elapsed / count


@functools.cache
def _get_probes() -> dict[str, Call]:
    library = ctypes.CDLL(str(find_built("lib/libopmath-peaks.so")))
    size, threads = ctypes.c_size_t, torch.get_num_threads()
    library.readMemory.argtypes = [ctypes.c_void_p, size, size, ctypes.c_int]
    library.multiplyAndAdd.argtypes = [size, ctypes.c_float, ctypes.c_int]
    data = torch.ones(READ_BYTES, dtype=torch.uint8)

    def read(streams: int) -> None:
        library.readMemory(data.data_ptr(), READ_BYTES, streams, threads)

    return {
        "multiply": lambda: library.multiplyAndAdd(OPERATIONS // threads, 0.5, threads),
        **{f"read {n}": functools.partial(read, n) for n in STREAMS},
    }


def take_turns(calls: Mapping[str, Call]) -> dict[str, float]:
    """The median seconds of each call."""
    for call in calls.values():
        call()
    turns = [{name: _take_turn(call) for name, call in calls.items()} for _ in range(TURNS)]
    return {name: statistics.median(turn[name] for turn in turns) for name in calls}


def measure(calls: Mapping[str, Call]) -> Times:
    """Also measures the machine's limits."""
    seconds = take_turns({**calls, **_get_probes()})
    bandwidth = READ_BYTES / min(seconds.pop(f"read {n}") for n in STREAMS)
    peak = OPERATIONS / seconds.pop("multiply")
    return Times(seconds, bandwidth, peak)
