"""How a model's tensors are nested in its arguments and results, as JSON."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

import torch

from opmath._errors import CompileError

_TENSOR = "tensor"
# An artifact declares these as the integers that hold their bits, so its signature names them.
_NAMED_TYPES = (torch.float8_e4m3fnuz, torch.float8_e5m2fnuz, torch.uint16)


def describe(value: Any) -> Any:
    """ "tensor", or an object with one key: "tuple", "list", "dict", "value" or "tensor"."""
    if isinstance(value, torch.Tensor):
        return {_TENSOR: str(value.dtype)} if value.dtype in _NAMED_TYPES else _TENSOR
    if isinstance(value, Mapping):
        return {"dict": [[describe(key), describe(part)] for key, part in value.items()]}
    if isinstance(value, tuple | list):
        return {"list" if isinstance(value, list) else "tuple": list(map(describe, value))}
    if value is None or isinstance(value, bool | int | float | str):
        return {"value": value}
    raise CompileError(
        f"an exported model cannot take or return a {type(value).__name__}: "
        "only tensors, numbers, strings and None, in tuples, lists and dicts"
    )


def assemble(structure: Any, tensors: Iterator[torch.Tensor]) -> Any:
    if structure == _TENSOR:
        return next(tensors)
    ((kind, parts),) = structure.items()
    if kind == "dict":
        return {assemble(key, tensors): assemble(part, tensors) for key, part in parts}
    if kind == "value":
        return parts
    items = [assemble(part, tensors) for part in parts]
    return items if kind == "list" else tuple(items)


def take_apart(structure: Any, value: Any, name: str) -> Iterator[tuple[str, torch.Tensor]]:
    """The tensors in `value`, with their names. Raises if it is not what was exported."""
    if structure == _TENSOR or _TENSOR in structure:
        if not isinstance(value, torch.Tensor):
            raise TypeError(f"{name} must be a tensor, not {type(value).__name__}")
        if describe(value) != structure:
            wanted = "another type" if structure == _TENSOR else structure[_TENSOR]
            raise ValueError(f"{name} was exported as {wanted}, and cannot be {value.dtype}")
        yield name, value
        return
    ((kind, parts),) = structure.items()
    if kind == "value":
        if json.dumps(value, default=repr) != json.dumps(parts):
            raise ValueError(f"{name} was exported as {parts!r}, and cannot be {value!r}")
        return
    if kind == "dict":
        expected = {assemble(key, iter(())): part for key, part in parts}
        if not isinstance(value, Mapping) or value.keys() != expected.keys():
            raise TypeError(f"{name} must have the keys {list(expected)}")
    else:
        expected = dict(enumerate(parts))
        if not isinstance(value, tuple | list) or len(value) != len(parts):
            raise TypeError(f"{name} must be a sequence of {len(parts)}")
    for key, part in expected.items():
        yield from take_apart(part, value[key], f"{name}[{key!r}]")
