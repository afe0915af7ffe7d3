"""Builds ops whose result types follow from their operands."""

import itertools
import math
import struct
from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast

import torch

from opmath._errors import StaticShapesNeededError
from opmath._ir import opaque_casts
from opmath._ir.function import BIT_TYPES, OPAQUE_TYPES, Function, Operand, Scalar, Shape, Value
from opmath._ir.sizes import is_dynamic
from opmath._torch import probes

_PREDICATES = {"eq", "ne", "lt", "le", "gt", "ge", "isnan"}
_E4M3_ROUNDING_LIMIT = 464
"""The greatest number that rounds to a finite e4m3."""


def broadcast_shapes(*operands: Operand) -> Shape:
    """Tracing has checked that they fit."""
    columns = itertools.zip_longest(
        *(x.shape[::-1] for x in operands if isinstance(x, Value)), fillvalue=1
    )
    return tuple(min(sizes, key=lambda n: (n == 1, is_dynamic(n))) for sizes in columns)[::-1]


@dataclass(frozen=True)
class Iota(Value):
    dim: int


@dataclass(frozen=True)
class View(Value):
    """A reshape or a broadcast."""

    source: Value


class Builder(Function):
    """Views that would change nothing are left out."""

    def pointwise(self, name: str, *operands: Operand) -> Value:
        """The last tensor among `operands` must have their common type."""
        last = [x for x in operands if isinstance(x, Value)][-1]
        dtype = torch.bool if name in _PREDICATES else last.dtype
        return self.add_op(name, operands, broadcast_shapes(*operands), dtype)

    def reduce(
        self,
        name: str,
        x: Value,
        dims: Sequence[int],
        *others: Operand,
        dtype: torch.dtype | None = None,
    ) -> Value:
        """The reduced dimensions stay, with size 1."""
        shape = [1 if dim in dims else size for dim, size in enumerate(x.shape)]
        return self.add_op(name, [x, *others], shape, dtype or x.dtype, dim=list(dims))

    def scan(self, mode: str, x: Value, dim: int) -> Value:
        return self.add_op(f"scan {mode}", [x], x.shape, x.dtype, dim=dim)

    def search(self, name: str, x: Value, dim: int) -> Value:
        """`name` is argmax or argmin. The searched dimension stays, with size 1."""
        shape = (*x.shape[:dim], 1, *x.shape[dim + 1 :])
        return self.add_op(name, [x], shape, torch.int64, dim=dim)

    def cast(self, x: Value, dtype: torch.dtype) -> Value:
        if x.dtype == dtype:
            return x
        if x.dtype in OPAQUE_TYPES:
            return self.cast(opaque_casts.decode(self, x), dtype)
        if dtype in OPAQUE_TYPES:
            return opaque_casts.encode(self, x, dtype)
        if dtype == torch.float8_e4m3fn and not probes.saturates_to_e4m3():
            x = self.cast(x, torch.float32)
            overflows = self.pointwise("gt", self.pointwise("abs", x), _E4M3_ROUNDING_LIMIT)
            x = self.pointwise("where", overflows, self.pointwise("copysign", math.nan, x), x)
        return self.add_cast("cast", x, dtype)

    def bitcast(self, x: Value, dtype: torch.dtype) -> Value:
        """The types have the same size. A bool is a byte in memory, but a bit in the dialect."""
        if x.dtype == dtype:
            return x
        if x.dtype == torch.bool:
            return self.bitcast(self.cast(x, torch.uint8), dtype)
        if dtype == torch.bool:
            return self.cast(self.bitcast(x, torch.uint8), dtype)
        return self.add_cast("bitcast", x, dtype)

    def zero_extend(self, x: Value, dtype: torch.dtype) -> Value:
        """The bits of each element, as the low bits of a wider integer."""
        size = x.dtype.itemsize
        wide = self.cast(self.bitcast(x, BIT_TYPES[size]), dtype)
        return wide if size == 1 else self.pointwise("bitwise_and", wide, 256**size - 1)

    def split_fields(self, x: Value, bits: int, *, high_first: bool = False) -> Value:
        """Cuts each element into unsigned fields of `bits`, along a new last dimension."""
        words = self.reshape(self.bitcast(x, BIT_TYPES[x.dtype.itemsize]), (*x.shape, 1))
        count = 8 * x.dtype.itemsize // bits
        position = self.iota(count, x.rank, words.rank)
        if high_first:
            position = self.pointwise("sub", count - 1, position)
        shifts = self.cast(self.pointwise("mul", position, bits), words.dtype)
        shifted = self.pointwise("bitwise_right_shift", words, shifts)
        return self.pointwise("bitwise_and", shifted, 2**bits - 1)

    def full(self, number: Scalar, shape: Sequence[int], dtype: torch.dtype) -> Value:
        if is_dynamic(number):
            return self.expand(self._convert_size(cast(int, number), dtype), shape)
        if dtype in OPAQUE_TYPES and number == 0:
            return self.expand(self.add_literal(bytes(dtype.itemsize), (), dtype), shape)
        code, held = ("<d", torch.float64) if isinstance(number, float) else ("<q", torch.int64)
        element = self.add_literal(struct.pack(code, number), (), held)
        return self.expand(self.cast(element, dtype), shape)

    def _convert_size(self, size: int, dtype: torch.dtype) -> Value:
        """As eager does with a number that fills a tensor, it refuses one that does not fit."""
        value = self.add_size(size)
        if dtype in (torch.int8, torch.uint8, torch.int16, torch.int32):
            limits, message = (
                torch.iinfo(dtype),
                f"value cannot be converted to {dtype} without overflow",
            )
            value = self.check_range(value, limits.min or -limits.max, limits.max, message)
        return self.cast(value, dtype)

    def tensor(self, x: Operand, dtype: torch.dtype) -> Value:
        return self.cast(x, dtype) if isinstance(x, Value) else self.full(x, (), dtype)

    def iota(self, size: int, dim: int = 0, rank: int = 1) -> Value:
        """0 to `size` - 1 along `dim`. The other dimensions have size 1."""
        shape = [size if i == dim else 1 for i in range(rank)]
        value = self.add_op("iota", [], shape, torch.int64, dim=dim)
        return Iota(value.name, value.shape, value.dtype, dim)

    def check(self, condition: Value, x: Value, message: str) -> Value:
        return self.add_op("check", [condition, x], x.shape, x.dtype, message=message)

    def check_range(self, x: Value, low: Scalar, high: Scalar, message: str) -> Value:
        within = self.pointwise("ge", x, low), self.pointwise("le", x, high)
        return self.check(self.pointwise("bitwise_and", *within), x, message)

    def reshape(self, x: Value, shape: Sequence[int]) -> Value:
        # Guards may make sizes equal that are spelt differently. Types could not show that.
        before, after = sum(map(is_dynamic, x.shape)), sum(map(is_dynamic, shape))
        if before != after and math.prod(x.shape) != math.prod(shape) and 0 not in shape:
            raise StaticShapesNeededError(f"it takes {x.shape} for {tuple(shape)}")
        return self._view("reshape", x, shape)

    def _view(self, name: str, x: Value, shape: Sequence[int]) -> Value:
        if x.shape == tuple(shape):
            return x
        return View(self.add_op(name, [x], shape, x.dtype).name, tuple(shape), x.dtype, x)

    def window(
        self, x: Value, shape: Sequence[int], strides: Sequence[int], offset: int = 0
    ) -> Value:
        if is_dynamic(*x.shape) and not is_dynamic(*shape):
            raise StaticShapesNeededError(f"it takes a fixed window on {x.shape}")
        return self.add_op("as_strided", [x], shape, x.dtype, offset=offset, strides=list(strides))

    def flatten(self, x: Value) -> Value:
        return self.reshape(x, [math.prod(x.shape)])

    def expand(self, x: Value, shape: Sequence[int]) -> Value:
        for old, new in zip(x.shape[::-1], shape[::-1], strict=False):
            if old != 1 and is_dynamic(old) != is_dynamic(new):
                raise StaticShapesNeededError(f"it takes {old} for {new}")
        return self._view("expand", x, shape)

    def permute(self, x: Value, dims: Sequence[int]) -> Value:
        if list(dims) == sorted(dims):
            return x
        return self.add_op("permute", [x], [x.shape[d] for d in dims], x.dtype, dims=list(dims))

    def transpose(self, matrices: Value) -> Value:
        rank = matrices.rank
        return self.permute(matrices, [*range(rank - 2), rank - 1, rank - 2])

    def unpermute(self, x: Value, dims: Sequence[int]) -> Value:
        return self.permute(x, [list(dims).index(dim) for dim in range(x.rank)])

    def slice(self, x: Value, dim: int, start: int | None, end: int | None, step: int = 1) -> Value:
        """The bounds are read as Python reads them. With dynamic sizes they must be in range."""
        if is_dynamic(size := x.shape[dim], start, end):
            start = 0 if start is None else start + size if start < 0 else start
            end = size if end is None else end + size if end < 0 else end
            return self.narrow(x, dim, start, (end - start + step - 1) // step, step)
        taken = range(x.shape[dim])[start:end:step]
        if len(taken) == x.shape[dim]:
            return x
        shape = [len(taken) if i == dim else size for i, size in enumerate(x.shape)]
        end = max(taken.start, taken.stop)
        return self.add_op(
            "slice", [x], shape, x.dtype, dim=dim, start=taken.start, end=end, step=step
        )

    def narrow(self, x: Value, dim: int, start: int, count: int, step: int = 1) -> Value:
        if not is_dynamic(x.shape[dim], start, count, step):
            return self.slice(x, dim, start, start + count * step, step)
        return x if count == x.shape[dim] else self.add_dynamic_slice(x, dim, start, count, step)

    def cat(self, parts: Sequence[Value], dim: int) -> Value:
        shape = list(parts[0].shape)
        shape[dim] = sum(part.shape[dim] for part in parts)
        return (
            parts[0]
            if len(parts) == 1
            else self.add_op("cat", parts, shape, parts[0].dtype, dim=dim)
        )

    def pad(self, x: Value, dim: int, before: int, after: int, value: Operand) -> Value:
        """A negative width cuts."""
        kept = self.narrow(x, dim, max(-before, 0), x.shape[dim] + min(before, 0) + min(after, 0))
        first, last = (
            [self.expand(self.tensor(value, x.dtype), (*x.shape[:dim], width, *x.shape[dim + 1 :]))]
            if width > 0
            else []
            for width in (before, after)
        )
        return self.cat([*first, *[kept] * (kept.shape[dim] != 0), *last] or [kept], dim)

    def find_nearest_step(self, distance: Value, step: int, count: int) -> tuple[Value, Value]:
        """Which of `count` places, `step` apart from 0 on, is last reached, and whether exactly."""
        steps = self.pointwise("trunc_divide", self.pointwise("maximum", distance, 0), step)
        nearest = self.pointwise("minimum", steps, count - 1)
        return nearest, self.pointwise("eq", self.pointwise("mul", nearest, step), distance)

    def take_along(self, x: Value, dim: int, index: Value) -> Value:
        """`index` has the rank of `x`, and broadcasts against its other dimensions."""
        return self.gather(
            x, [index if d == dim else self.iota(n, d, x.rank) for d, n in enumerate(x.shape)]
        )

    def gather(self, x: Value, indices: Sequence[Value]) -> Value:
        indices = [self.cast(index, torch.int64) for index in indices]
        return self.add_op("gather", [x, *indices], broadcast_shapes(*indices), x.dtype)
