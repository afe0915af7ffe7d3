"""How much memory a call takes."""

import ctypes
import re
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

Result = TypeVar("Result")


def _read_megabytes(field: str) -> float:
    found = re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())
    return int(found[0]) / 1024


def reset_peak() -> float:
    """Returns the megabytes that the process holds now."""
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")
    return _read_megabytes("VmRSS")


def read_peak() -> float:
    """The most megabytes that the process has held since `reset_peak`."""
    return _read_megabytes("VmHWM")


def measure_peak(call: Callable[[], Result]) -> tuple[Result, str]:
    before = reset_peak()
    result = call()
    return result, f"{before:.0f} MB at rest, and {read_peak() - before:.0f} MB more at the peak"
