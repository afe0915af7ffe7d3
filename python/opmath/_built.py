"""Finds the tools, the runtime and the op table that were built with the package."""

from pathlib import Path

from opmath._errors import CompileError


def find_built(relative_path: str) -> Path:
    path = Path(__file__).parent / "_native" / relative_path
    if not path.exists():
        raise CompileError(f"{path} is missing: reinstall opmath, or in a checkout run ./dev setup")
    return path
