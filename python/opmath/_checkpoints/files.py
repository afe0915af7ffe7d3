"""Finds a checkpoint's files, in a folder or on the Hugging Face Hub."""

import contextlib
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from transformers.utils import cached_file

HUB_OPTIONS = ("cache_dir force_download local_files_only proxies revision subfolder token").split()


class Files:
    def __init__(self, name_or_folder: str | os.PathLike[str], options: dict[str, Any]) -> None:
        self.name, self.options = os.fspath(name_or_folder), options

    def find(self, filename: str) -> Path | None:
        """Downloads the file if it has to. Returns `None` where the checkpoint has no such file."""
        if os.path.isdir(self.name):
            path = Path(self.name, self.options.get("subfolder") or "", filename)
            return path if path.is_file() else None
        if os.path.isabs(self.name) or os.path.exists(self.name):
            raise FileNotFoundError(f"{self.name} is not a folder")
        found = cached_file(
            self.name, filename, _raise_exceptions_for_missing_entries=False, **self.options
        )
        return None if found is None else Path(found)

    def require(self, filename: str, why: str = "") -> Path:
        path = self.find(filename)
        if path is None:
            raise FileNotFoundError(f"{self.name}: the file '{filename}' is missing{why}")
        return path


def read_json(path: Path) -> dict[str, Any]:
    try:
        values = json.loads(path.read_bytes())
    except ValueError as error:
        raise ValueError(f"{path}: the file is not valid JSON ({error})") from None
    if not isinstance(values, dict):
        raise ValueError(f"{path}: the file does not hold a JSON object")
    return values


@contextlib.contextmanager
def naming(path: Path) -> Iterator[None]:
    """Names the file when transformers refuses a config, which it does with many error types."""
    try:
        yield
    except Exception as error:
        raise ValueError(f"{path}: the config is not valid ({error})") from error
