"""Pooling, as a reduction of the input's windows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import torch

from opmath._errors import UnsupportedError
from opmath._import.converters.convolution import per_dim, take_windows
from opmath._import.converters.registry import Call, converts
from opmath._ir.builder import Builder
from opmath._ir.function import Scalar, Shape, Value


@dataclass(frozen=True)
class _Windows:
    counts: Shape
    sizes: Sequence[int]
    strides: Sequence[int]
    padding: Sequence[int]
    dilation: Sequence[int]

    def reduce(self, b: Builder, name: str, x: Value, fill: Scalar, dtype: torch.dtype) -> Value:
        """Channels go last, as a convolution leaves them."""
        rank = len(self.counts)
        leading = x.shape[:-rank]
        x = b.reshape(x, (1,) * (rank + 2 - x.rank) + x.shape)
        order = [0, *range(2, rank + 2), 1]
        geometry = self.counts, self.sizes, self.strides, self.padding, self.dilation
        windows = take_windows(b, b.permute(x, order), *geometry, fill)
        reduced = b.reduce(name, b.cast(windows, dtype), range(rank + 1, 2 * rank + 1))
        reduced = b.reshape(reduced, (x.shape[0], *self.counts, x.shape[1]))
        return b.reshape(b.unpermute(reduced, order), (*leading, *self.counts))


def _get_windows(
    counts: Shape, sizes: Sequence[int], strides: Sequence[int], *rest: Sequence[int]
) -> _Windows:
    return _Windows(counts, *(per_dim(v, len(counts)) for v in (sizes, strides or sizes, *rest)))


def max_pool(rank: int, call: Call, x: Value, *arguments: Sequence[int]) -> list[Value | None]:
    if call.used - {0}:
        raise UnsupportedError("its indices are needed")
    lowest = -math.inf if x.dtype.is_floating_point else torch.iinfo(x.dtype).min
    windows = _get_windows(call.result[0].shape[-rank:], *arguments[:4])
    return [windows.reduce(call.b, "amax", x, lowest, x.dtype), None]


def _count_terms(b: Builder, windows: _Windows, space: Shape, with_padding: bool) -> Value:
    """How many elements of the input, and perhaps of its padding, each window has."""
    count = b.full(1, (), torch.int64)
    for dim, size in enumerate(space):
        padding = windows.padding[dim]
        positions = b.iota(windows.counts[dim], dim, len(space))
        start = b.pointwise("fma", positions, windows.strides[dim], -padding)
        end = b.pointwise("add", start, windows.sizes[dim])
        end = b.pointwise("clamp_max", end, size + padding * with_padding)
        start = b.pointwise("clamp_min", start, -padding * with_padding)
        count = b.pointwise("mul", count, b.pointwise("sub", end, start))
    return count


def average_pool(
    rank: int,
    call: Call,
    x: Value,
    sizes: Sequence[int],
    strides: Sequence[int],
    padding: Sequence[int],
    _: bool,
    with_padding: bool,
    divisor: int | None,
) -> Value:
    b = call.b
    is_float = x.dtype.is_floating_point
    windows = _get_windows(call.shape[-rank:], sizes, strides, padding, [1])
    sums = windows.reduce(
        b, "sum", x, 0, torch.promote_types(x.dtype, torch.float32) if is_float else torch.int64
    )
    count = b.tensor(divisor or _count_terms(b, windows, x.shape[-rank:], with_padding), sums.dtype)
    return b.cast(b.pointwise("div" if is_float else "trunc_divide", sums, count), call.dtype)


def _register(rank: int) -> None:
    converts(f"max_pool{rank}d_with_indices")(lambda *arguments: max_pool(rank, *arguments))
    converts(f"avg_pool{rank}d")(lambda *arguments: average_pool(rank, *arguments))


_register(2)
_register(3)
