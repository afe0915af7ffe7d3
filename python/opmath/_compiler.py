"""Runs the compiler as a subprocess, so that its crash is an exception, and its LLVM is its own."""

import functools
import hashlib
import os
import re
import shlex
import signal
import subprocess
import tempfile
import warnings
from pathlib import Path

from opmath._errors import CompileError, WideningWarning
from opmath._options import Options


def find_built(relative_path: str) -> Path:
    path = Path(__file__).parent / "_native" / relative_path
    if not path.exists():
        raise CompileError(f"opmath is not built: {path} is missing. Run ./dev setup")
    return path


def _get_flags(options: Options) -> tuple[str, ...]:
    cpu = os.environ.get("OPMATH_CPU", "native")
    return "--target=cpu", f"--cpu={cpu}", *["--expand-weights"] * options.expand_weights, "-o", "-"


def compile_to_artifact(text: str, options: Options) -> bytes:
    if folder := os.environ.get("OPMATH_DUMP_DIR"):
        Path(folder).mkdir(parents=True, exist_ok=True)
        Path(folder, f"{hashlib.sha256(text.encode()).hexdigest()[:16]}.mlir").write_text(text)
    artifact, messages = _run("opmath-compile", _get_flags(options), text)
    if widened := re.findall(
        r"^(?:<stdin>.*?|(.*?:\d+):\d+: )warning: (weight .*)", messages, re.M
    ):
        lines = "".join(f"\n  {where + ': ' if where else ''}{what}" for where, what in widened)
        warnings.warn(f"some quantized weights do not stay narrow:{lines}", WideningWarning, 1)
    return artifact


def emit(text: str, options: Options, output: str) -> bytes:
    """`output` is a value of `opmath-compile --emit`."""
    return _run("opmath-compile", (*_get_flags(options), f"--emit={output}"), text)[0]


def lower_to_linalg(text: str, options: Options) -> str:
    pipeline = "--opmath-to-linalg" + "=expand-weights" * options.expand_weights
    return _run("opmath-opt", (pipeline,), text)[0].decode()


@functools.lru_cache(maxsize=64)
def _run(tool: str, arguments: tuple[str, ...], text: str) -> tuple[bytes, str]:
    """Returns the output and the messages."""
    command = [str(find_built(f"bin/{tool}")), *arguments]
    process = subprocess.run(command, input=text.encode(), capture_output=True, check=False)
    messages = process.stderr.decode(errors="replace").strip()
    if process.returncode == 0:
        return process.stdout, messages

    with tempfile.NamedTemporaryFile("w", prefix="opmath-", suffix=".mlir", delete=False) as file:
        file.write(text)
    status = process.returncode
    ending = "failed" if status > 0 else f"crashed ({signal.strsignal(-status)})"
    raise CompileError(
        f"{tool} {ending}:\n{messages}\nTo reproduce: {shlex.join([*command, file.name])}"
    )
