"""Ops that rank elements: searches, sorts and order statistics."""

import math
from functools import partial
from typing import Any

import torch

from opmath._import.converters.registry import Call, converts, wrap_dim
from opmath._ir.builder import Builder
from opmath._ir.function import Operand, Value
from opmath._ir.sizes import is_short


def _as_lines(b: Builder, x: Value, dim: int | None) -> tuple[Value, int]:
    """Without a `dim`, or without dimensions, all elements are one line."""
    return (b.flatten(x), 0) if dim is None or x.rank == 0 else (x, wrap_dim(dim, x.rank))


def _shape_as_results(call: Call, values: list[Value]) -> list[Value]:
    return [call.b.reshape(value, call.result[0].shape) for value in values]


def _find_position(name: str, call: Call, x: Value, dim: int | None, _: bool) -> Value:
    return call.b.reshape(call.b.search(f"arg{name}", *_as_lines(call.b, x, dim)), call.shape)


def _find_extreme(name: str, call: Call, x: Value, dim: int, _: bool) -> list[Value]:
    b = call.b
    x, dim = _as_lines(b, x, dim)
    return _shape_as_results(call, [b.reduce(f"a{name}", x, [dim]), b.search(f"arg{name}", x, dim)])


for _name in ("max", "min"):
    converts(f"arg{_name}")(partial(_find_position, _name))
    converts(f"{_name}.dim")(partial(_find_extreme, _name))


def _sort(b: Builder, x: Value, dim: int, descending: bool, k: int | None = None) -> list[Value]:
    """The first `k` elements in order, or all of them, and their positions."""
    # A sort of a dynamic length takes quadratic time.
    length = x.shape[dim] if is_short(x.shape[dim]) else int(x.shape[dim])
    shape = (*x.shape[:dim], length if k is None else int(k), *x.shape[dim + 1 :])
    models = [Value("", shape, x.dtype), Value("", shape, torch.int64)]
    if k is None:
        return b.add_op_like("sort", [x], models, dim=dim, descending=... if descending else None)
    return b.add_op_like("topk", [x], models, dim=dim, k=k, smallest=None if descending else ...)


@converts("sort.default", "sort.stable")
def sort(call: Call, x: Value, *arguments: Any) -> list[Value]:
    *_, dim, descending = arguments
    return _shape_as_results(call, _sort(call.b, *_as_lines(call.b, x, dim), descending))


@converts("topk")
def topk(call: Call, x: Value, k: int, dim: int, largest: bool, _: bool) -> Any:
    if x.dtype == torch.bool or (x.rank == 0 and k == 0):
        return NotImplemented
    return _shape_as_results(call, _sort(call.b, *_as_lines(call.b, x, dim), largest, k))


@converts("kthvalue")
def kthvalue(call: Call, x: Value, k: int, dim: int, _: bool) -> list[Value]:
    x, dim = _as_lines(call.b, x, dim)
    smallest = _sort(call.b, x, dim, False, k)
    return _shape_as_results(call, [call.b.slice(part, dim, k - 1, k) for part in smallest])


def _find_median(skips_nan: bool, call: Call, x: Value, dim: int | None = None, *_: Any) -> Any:
    """The lower of two middle elements. NaNs are sorted last."""
    b, is_whole = call.b, dim is None
    if is_whole and 0 in x.shape:
        return b.full(math.nan, (), x.dtype)
    x, dim = _as_lines(b, x, dim)
    length = int(x.shape[dim])
    numbers = b.reduce("sum", b.cast(b.pointwise("eq", x, x), torch.int64), [dim])
    middle = (length - 1) // 2
    if skips_nan:
        own_middle = b.pointwise("trunc_divide", b.pointwise("sub", numbers, 1), 2)
        place = b.pointwise("where", b.pointwise("eq", numbers, 0), middle, own_middle)
    else:
        place = b.pointwise("where", b.pointwise("eq", numbers, length), middle, numbers)
    found = [b.take_along(part, dim, place) for part in _sort(b, x, dim, False)]
    return b.reshape(found[0], ()) if is_whole else _shape_as_results(call, found)


converts("median.default", "median.dim")(partial(_find_median, False))
converts("nanmedian.default", "nanmedian.dim")(partial(_find_median, True))


@converts("mode")
def mode(call: Call, x: Value, dim: int, _: bool) -> list[Value]:
    """The end of the first longest run of equal elements, in sorted order."""
    b = call.b
    x, dim = _as_lines(b, x, dim)
    values, positions = _sort(b, x, dim, False)
    places = b.iota(x.shape[dim], dim, x.rank)
    before = b.take_along(values, dim, b.pointwise("maximum", b.pointwise("sub", places, 1), 0))
    starts = b.scan("amax", b.pointwise("where", b.pointwise("ne", values, before), places, 0), dim)
    end = b.search("argmax", b.pointwise("sub", places, starts), dim)
    return _shape_as_results(call, [b.take_along(part, dim, end) for part in (values, positions)])


def _count_before(call: Call, bounds: Value, x: Operand, right: bool) -> Value:
    """A binary search in the last dimension of `bounds`, one bit of the result at a time."""
    b, length, dim = call.b, int(bounds.shape[-1]), bounds.rank - 1
    if isinstance(x, Value) and x.rank == 0:
        # The bound that is read has no dimensions either, and so would promote in another way.
        dtype = torch.result_type(
            torch.empty(1, dtype=bounds.dtype, device="meta"),
            torch.empty((), dtype=x.dtype, device="meta"),
        )
        bounds, x = b.cast(bounds, dtype), b.cast(x, dtype)
    count = b.full(0, call.shape, torch.int64)
    for bit in reversed(range(length.bit_length())):
        more = b.pointwise("add", count, 2**bit)
        last = b.pointwise("sub", b.pointwise("minimum", more, length), 1)
        bound = b.take_along(bounds, dim, last) if dim else b.gather(bounds, [last])
        # A comparison with NaN is false, so NaN goes after every bound.
        is_after = b.pointwise("gt" if right else "ge", bound, x)
        is_past = b.pointwise("bitwise_or", is_after, b.pointwise("gt", more, length))
        count = b.pointwise("where", is_past, count, more)
    return b.cast(count, call.dtype)


@converts("searchsorted")
def searchsorted(
    call: Call,
    bounds: Value,
    x: Operand,
    _: bool,
    right: bool,
    side: str | None,
    sorter: Value | None,
) -> Value:
    if side not in (None, "left", "right") or (right and side == "left"):
        raise ValueError(f"searchsorted cannot take side={side!r} with right={right}")
    if sorter:
        bounds = call.b.take_along(bounds, bounds.rank - 1, sorter)
    return _count_before(call, bounds, x, right or side == "right")


@converts("bucketize")
def bucketize(call: Call, x: Operand, bounds: Value, _: bool, right: bool) -> Value:
    return _count_before(call, bounds, x, right)
