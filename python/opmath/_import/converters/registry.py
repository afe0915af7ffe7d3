"""Finds the converter of an op: a function that is registered, or a row of the generated table."""

import functools
import json
from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import dataclass
from typing import Any, TypeVar

import torch

from opmath._built import find_built
from opmath._ir.builder import Builder
from opmath._ir.function import Operand, Shape, Value
from opmath._torch.schemas import OpOverload


@dataclass(frozen=True)
class Call:
    b: Builder
    result: Any
    """The `Layout` of each of the op's results."""
    examples: Sequence[Any]
    """Its positional arguments, as tensors that may have no data."""
    used: Set[int]
    """If it has several results, the positions of those that are read."""

    @property
    def shape(self) -> Shape:
        shape: Shape = self.result.shape
        return shape

    @property
    def dtype(self) -> torch.dtype:
        dtype: torch.dtype = self.result.dtype
        return dtype

    def emit(self, name: str, *operands: Operand, **attributes: object) -> Value:
        """Adds the op that gives the result."""
        tensors = [x for x in operands if isinstance(x, Value)]
        compares_floats = self.dtype == torch.bool and any(isinstance(x, float) for x in operands)
        dtype = torch.get_default_dtype() if compares_floats else self.dtype
        # The dialect promotes integers as if the default dtype were float32.
        has_floats = any(x.dtype.is_floating_point for x in tensors)
        if dtype.is_floating_point and dtype != torch.float32 and not has_floats:
            kept = 1 if name == "where" else 0
            # Beside a tensor of the right type, a number is converted as its role says.
            has_tensor = len(tensors) > kept
            operands = (
                *operands[:kept],
                *(
                    self.b.tensor(x, dtype) if isinstance(x, Value) or not has_tensor else x
                    for x in operands[kept:]
                ),
            )
        return self.b.add_op(name, operands, self.shape, self.dtype, **attributes)


Converter = Callable[..., Any]
"""Takes a Call, then every argument in the schema's order. NotImplemented declines the call."""

_Function = TypeVar("_Function", bound=Converter)
CONVERTERS: dict[str, Converter] = {}


def converts(*names: str) -> Callable[[_Function], _Function]:
    """A name is an overload, or all overloads of an op. Without a namespace it is ATen's."""

    def register(function: _Function) -> _Function:
        CONVERTERS.update(dict.fromkeys(names, function))
        return function

    return register


@functools.cache
def get_table() -> dict[str, dict[str, Any]]:
    table: dict[str, dict[str, Any]] = json.loads(find_built("share/aten_ops.json").read_text())
    return table


def find_converter(op: OpOverload, arguments: Mapping[str, Any]) -> Converter | None:
    if "out" in arguments:
        return None
    overload = str(op).removeprefix("aten.").replace(f"{op.namespace}.", f"{op.namespace}::")
    for name in (overload, overload.rpartition(".")[0]):
        if name in CONVERTERS:
            return CONVERTERS[name]
        row = get_table().get(name)
        if row and {*row["operands"], *row["attributes"]} == set(arguments):
            return functools.partial(_convert_by_name, row, list(arguments))
    return None


def _convert_by_name(row: dict[str, Any], names: list[str], call: Call, *values: Any) -> Any:
    arguments = dict(zip(names, values, strict=True))
    if any(value is None for value in values):
        return NotImplemented
    attributes = {name: arguments[name] for name in row["attributes"]}
    return call.emit(row["name"], *(arguments[name] for name in row["operands"]), **attributes)


def wrap_dim(dim: int, rank: int) -> int:
    """A 0-dim tensor takes the dimensions 0 and -1, as if it had one."""
    if not -max(rank, 1) <= dim < max(rank, 1):
        raise IndexError(f"dimension {dim} is out of range for a tensor of rank {rank}")
    return dim % max(rank, 1)


def wrap_dims(dims: int | Sequence[int] | None, rank: int) -> list[int]:
    """The dimensions that a reduction takes. None, or an empty list, means all."""
    listed = [dims] if isinstance(dims, int) else dims or range(rank)
    return [wrapped for dim in listed if (wrapped := wrap_dim(dim, rank)) < rank]
