"""Runs the compiler as a subprocess, so that its crash is an exception, and its LLVM is its own."""

import functools
import hashlib
import json
import os
import re
import shlex
import signal
import subprocess
import tempfile
import warnings
import zlib
from collections.abc import Sequence
from pathlib import Path

from opmath._built import find_built
from opmath._errors import CompileError, WideningWarning
from opmath._run import cache, progress


def compile_to_artifact(text: str, flags: Sequence[str]) -> bytes:
    """`flags` are those of `opmath-compile`."""
    if folder := os.environ.get("OPMATH_DUMP_DIR"):
        Path(folder).mkdir(parents=True, exist_ok=True)
        Path(folder, f"{hashlib.sha256(text.encode()).hexdigest()[:16]}.mlir").write_text(text)
    artifact, messages = _compile_once((*flags, "-o", "-"), text)
    if widened := re.findall(
        r"^(?:<stdin>.*?|(.*?:\d+):\d+: )warning: (weight .*)", messages, re.M
    ):
        lines = "".join(f"\n  {where + ': ' if where else ''}{what}" for where, what in widened)
        warnings.warn(f"some quantized weights do not stay narrow:{lines}", WideningWarning, 1)
    return artifact


def emit(text: str, flags: Sequence[str], output: str) -> bytes:
    """`output` is a value of `opmath-compile --emit`."""
    return _run("opmath-compile", (*flags, "-o", "-", f"--emit={output}"), text)[0]


def lower_to_linalg(text: str, expand_weights: bool) -> str:
    pipeline = "--opmath-to-linalg" + "=expand-weights" * expand_weights
    return _run("opmath-opt", (pipeline,), text)[0].decode()


@functools.cache
def _describe_processor() -> list[str]:
    first = Path("/proc/cpuinfo").read_text().partition("\n\n")[0]
    return re.findall(r"^(?:vendor_id|cpu family|model|flags|Features|CPU part)\s*:.*", first, re.M)


def _compile_once(flags: tuple[str, ...], text: str) -> tuple[bytes, str]:
    """Weights are arguments, so their values are no part of the key."""
    build = find_built("bin/opmath-compile").stat()
    parts = text, flags, _describe_processor(), build.st_size, build.st_mtime_ns
    key = hashlib.sha256(repr(parts).encode()).hexdigest()
    if entry := cache.load(key):
        encoded, _, artifact = entry.partition(b"\n")
        return artifact, json.loads(encoded)
    artifact, messages = _run("opmath-compile", flags, text)
    cache.store(key, json.dumps(messages).encode() + b"\n" + artifact)
    return artifact, messages


def _is_whole(output: bytes) -> bool:
    """A tool that fails writes nothing. One that is killed may have written part of an artifact."""
    if not output.startswith(b"\x89"):
        return bool(output)
    return output[12:16] == zlib.crc32(output[16:]).to_bytes(4, "little")


def _run(tool: str, arguments: tuple[str, ...], text: str) -> tuple[bytes, str]:
    """Returns the output and the messages."""
    command = [str(find_built(f"bin/{tool}")), *arguments]
    with progress.showing(f"compiling {text.count(' = opmath.'):,} ops"):
        process = subprocess.run(command, input=text.encode(), capture_output=True, check=False)
    messages = process.stderr.decode(errors="replace").strip()
    # A process that ignores SIGCHLD sees every status as 0, so the output must show success too.
    if process.returncode == 0 and _is_whole(process.stdout):
        return process.stdout, messages

    with tempfile.NamedTemporaryFile("w", prefix="opmath-", suffix=".mlir", delete=False) as file:
        file.write(text)
    status = process.returncode
    ending = "failed" if status >= 0 else f"crashed ({signal.strsignal(-status)})"
    raise CompileError(
        f"{tool} {ending}:\n{messages}\nTo reproduce: {shlex.join([*command, file.name])}"
    )
