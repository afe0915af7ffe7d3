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


def measure_peak(call: Callable[[], Result]) -> tuple[Result, str]:
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
    before = _read_megabytes("VmRSS")
    result = call()
    return (
        result,
        f"{before:.0f} MB at rest, and {_read_megabytes('VmHWM') - before:.0f} MB more at the peak",
    )
