"""Compiled programs on disk. Any failure of the disk is only a miss."""

import contextlib
import hashlib
import os
import tempfile
import time
from pathlib import Path

_DEFAULT_MEGABYTES = 1024
_SUFFIX, _PARTIAL_SUFFIX = ".opmath-cache", ".opmath-partial"
# A partial file of this age was left by a process that was killed.
_ABANDONED_SECONDS = 3600


def _get_folder() -> Path:
    if chosen := os.environ.get("OPMATH_CACHE_DIR"):
        return Path(chosen)
    return Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "opmath")


def _get_limit() -> float:
    text = os.environ.get("OPMATH_CACHE_MB") or str(_DEFAULT_MEGABYTES)
    with contextlib.suppress(ValueError):
        if float(text) >= 0:
            return float(text) * 2**20
    raise ValueError(f"OPMATH_CACHE_MB must be a number of megabytes, not {text!r}")


def _digest(key: str, data: bytes) -> bytes:
    return hashlib.sha256(key.encode() + data).digest()


def load(key: str) -> bytes | None:
    path = _get_folder() / (key + _SUFFIX)
    try:
        contents = path.read_bytes()
    except OSError:
        return None
    if contents[:32] != _digest(key, contents[32:]):
        return None
    with contextlib.suppress(OSError):
        os.utime(path)
    return contents[32:]


def store(key: str, data: bytes) -> None:
    """Other processes see the whole entry or none."""
    folder, limit = _get_folder(), _get_limit()
    with contextlib.suppress(OSError):
        # The entries are machine code, which nobody else should be able to replace.
        folder.mkdir(0o700, parents=True, exist_ok=True)
        _trim(folder, limit - len(data))
        if len(data) <= limit:
            with tempfile.NamedTemporaryFile(suffix=_PARTIAL_SUFFIX, dir=folder) as file:
                file.write(_digest(key, data) + data)
                file.flush()
                os.replace(file.name, folder / (key + _SUFFIX))


def _trim(folder: Path, room: float) -> None:
    """Removes the entries that were used longest ago, and never a file that is not ours."""
    entries = []
    for entry in os.scandir(folder):
        with contextlib.suppress(OSError):
            if entry.name.endswith(_SUFFIX):
                entries.append((entry.stat().st_mtime, entry.stat().st_size, entry.path))
            elif (
                entry.name.endswith(_PARTIAL_SUFFIX)
                and time.time() - entry.stat().st_mtime > _ABANDONED_SECONDS
            ):
                os.remove(entry)
    for _, size, path in sorted(entries, reverse=True):
        room -= size
        if room < 0:
            with contextlib.suppress(OSError):
                os.remove(path)
