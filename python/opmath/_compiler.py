"""Runs the compiler as a subprocess, so that its crash is an exception, and its LLVM is its own."""

import functools
import hashlib
import os
import shlex
import signal
import subprocess
import tempfile
from pathlib import Path

from opmath._errors import CompileError


def find_built(relative_path: str) -> Path:
    path = Path(__file__).parent / "_native" / relative_path
    if not path.exists():
        raise CompileError(f"opmath is not built: {path} is missing. Run ./dev setup")
    return path


def compile_to_artifact(text: str) -> bytes:
    if folder := os.environ.get("OPMATH_DUMP_DIR"):
        Path(folder).mkdir(parents=True, exist_ok=True)
        Path(folder, f"{hashlib.sha256(text.encode()).hexdigest()[:16]}.mlir").write_text(text)
    cpu = os.environ.get("OPMATH_CPU", "native")
    return _run("opmath-compile", ("--target=cpu", f"--cpu={cpu}", "-o", "-"), text)


def lower_to_linalg(text: str) -> str:
    return _run("opmath-opt", ("--opmath-to-linalg",), text).decode()


@functools.lru_cache(maxsize=64)
def _run(tool: str, arguments: tuple[str, ...], text: str) -> bytes:
    command = [str(find_built(f"bin/{tool}")), *arguments]
    process = subprocess.run(command, input=text.encode(), capture_output=True, check=False)
    if process.returncode == 0:
        return process.stdout

    with tempfile.NamedTemporaryFile("w", prefix="opmath-", suffix=".mlir", delete=False) as file:
        file.write(text)
    status = process.returncode
    ending = "failed" if status > 0 else f"crashed ({signal.strsignal(-status)})"
    raise CompileError(
        f"{tool} {ending}:\n{process.stderr.decode(errors='replace').strip()}\n"
        f"To reproduce: {shlex.join([*command, file.name])}"
    )
