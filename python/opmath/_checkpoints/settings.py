"""The `quantization_config` of a checkpoint, with errors that name the file and the key."""

import re
from collections.abc import Collection
from pathlib import Path
from typing import Any


class Settings:
    def __init__(self, path: Path, values: object, key: str = "quantization_config") -> None:
        if not isinstance(values, dict):
            raise ValueError(f"{path}: {key} must be an object, but is {values!r}")
        self.path, self.key = path, key
        self.values: dict[str, Any] = values

    def get(self, key: str, default: Any = None) -> Any:
        value = self.values.get(key)
        return default if value is None else value

    def error(self, key: str, problem: str) -> ValueError:
        return ValueError(f"{self.path}: {self.key}.{key} {problem}")

    def get_section(self, key: str) -> "Settings":
        return Settings(self.path, self.get(key, {}), f"{self.key}.{key}")

    def get_choice(self, key: str, choices: Collection[Any], default: Any = None) -> Any:
        value = self.get(key, default)
        for choice in choices:
            if choice == (value.lower() if isinstance(value, str) else value):
                return choice
        listed = ", ".join(map(repr, choices))
        raise self.error(key, f"is {value!r}, but opmath reads only {listed}")

    def get_group_size(self, inputs: int) -> int:
        size = self.get("group_size")
        if not isinstance(size, int) or (size < 1 and size != -1):
            raise self.error("group_size", f"is {size!r}, but must be positive or -1")
        return inputs if size == -1 else min(size, inputs)

    def get_block(self, key: str) -> tuple[int, int]:
        match self.get(key):
            case [int(rows), int(columns)] if rows > 0 and columns > 0:
                return rows, columns
        raise self.error(key, f"is {self.get(key)!r}, but must be two positive integers")

    def matches(self, key: str, pattern: str, layer: str) -> bool:
        try:
            return re.match(pattern, layer) is not None
        except re.error as error:
            raise self.error(key, f"has the bad pattern {pattern!r}: {error}") from None
