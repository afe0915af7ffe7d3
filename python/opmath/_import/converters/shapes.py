"""Ops that only rearrange elements."""

import itertools
import math
import sys
from collections.abc import Sequence
from typing import Any

from opmath._errors import UnsupportedError
from opmath._import.converters.registry import Call, converts, wrap_dim
from opmath._ir.function import Value
from opmath._ir.layout import Layout, get_dense_strides, get_span


@converts(
    "_reshape_alias",
    "_unsafe_view",
    "alias",
    "clone",
    "detach",
    "lift_fresh",
    "lift_fresh_copy",
    "reshape",
    "squeeze",
    "unsqueeze",
    "view.default",
    "view_copy.default",
)
def reshape(call: Call, x: Value, *_: Any) -> Value:
    return call.b.reshape(x, call.shape)


@converts("_neg_view")
def negated_view(call: Call, x: Value) -> Value:
    return call.emit("neg", x)


@converts("expand")
def expand(call: Call, x: Value, *_: Any) -> Value:
    return call.b.expand(x, call.shape)


@converts("permute")
def permute(call: Call, x: Value, dims: Sequence[int]) -> Value:
    return call.b.permute(x, [wrap_dim(dim, x.rank) for dim in dims])


@converts("t")
def reverse_dims(call: Call, x: Value) -> Value:
    return call.b.permute(x, range(x.rank)[::-1])


@converts("transpose.int")
def transpose(call: Call, x: Value, first: int, second: int) -> Value:
    first, second = wrap_dim(first, x.rank), wrap_dim(second, x.rank)
    return call.b.permute(x, [{first: second, second: first}.get(d, d) for d in range(x.rank)])


@converts("slice.Tensor")
def slice_(call: Call, x: Value, dim: int, start: int | None, end: int | None, step: int) -> Value:
    dim = wrap_dim(dim, x.rank)
    size, count, start = x.shape[dim], call.shape[dim], start or 0
    # Tracing has clamped the bounds, as the count shows.
    if start < 0:
        is_open = step == 1 and end in (None, sys.maxsize)
        start = size - count if is_open else max(size + start, 0)
    return call.b.narrow(x, dim, start, count, step)


@converts("select.int")
def select(call: Call, x: Value, dim: int, index: int) -> Value:
    dim = wrap_dim(dim, x.rank)
    part = call.b.narrow(x, dim, index + x.shape[dim] if index < 0 else index, 1)
    return call.b.reshape(part, call.shape)


@converts("split.Tensor", "split_with_sizes", "unsafe_split.Tensor", "unsafe_split_with_sizes")
def split(call: Call, x: Value, _: Any, dim: int) -> list[Value]:
    dim = wrap_dim(dim, x.rank)
    ends = itertools.accumulate((part.shape[dim] for part in call.result), initial=0)
    return [call.b.narrow(x, dim, start, end - start) for start, end in itertools.pairwise(ends)]


@converts("unbind.int")
def unbind(call: Call, x: Value, dim: int) -> list[Value]:
    dim = wrap_dim(dim, x.rank)
    return [
        call.b.reshape(call.b.slice(x, dim, i, i + 1), part.shape)
        for i, part in enumerate(call.result)
    ]


@converts("cat.default")
def cat(call: Call, parts: Sequence[Value], dim: int) -> Value:
    # An empty vector may stand among tensors of any rank.
    parts = [call.b.cast(part, call.dtype) for part in parts if 0 not in part.shape]
    if not parts:
        return call.b.full(0, call.shape, call.dtype)
    return call.b.cat(parts, wrap_dim(dim, len(call.shape)))


@converts("roll")
def roll(call: Call, x: Value, shifts: Sequence[int], dims: Sequence[int]) -> Value:
    b = call.b
    if not dims or x.rank == 0:
        x, dims = b.flatten(x), [0]
    for shift, dim in zip(shifts, (wrap_dim(dim, x.rank) for dim in dims), strict=True):
        if split := -shift % x.shape[dim]:
            x = b.cat([b.slice(x, dim, split, None), b.slice(x, dim, 0, split)], dim)
    return b.reshape(x, call.shape)


@converts("diagonal.default")
def diagonal(call: Call, x: Value, offset: int, first: int, second: int) -> Value:
    first, second = wrap_dim(first, x.rank), wrap_dim(second, x.rank)
    dense = get_dense_strides(x.shape)
    strides = [stride for dim, stride in enumerate(dense) if dim not in (first, second)]
    start = offset * dense[second] if offset >= 0 else -offset * dense[first]
    return call.b.window(x, call.shape, [*strides, dense[first] + dense[second]], start)


@converts("unfold")
def unfold(call: Call, x: Value, dim: int, _: int, step: int) -> Value:
    if x.rank == 0:
        return call.b.reshape(x, call.shape)
    strides = list(get_dense_strides(x.shape))
    strides.append(strides[dim])
    strides[wrap_dim(dim, x.rank)] *= step
    return call.b.window(x, call.shape, strides)


@converts("as_strided")
def as_strided(
    call: Call, x: Value, shape: Sequence[int], strides: Sequence[int], offset: int | None
) -> Value:
    base = Layout.of(call.examples[0])
    order = base.order
    offset = 0 if offset is None else offset - base.offset
    if order is None or not 0 <= offset <= math.prod(base.shape) - get_span(shape, strides):
        raise UnsupportedError("its operand is not dense, or it reads outside it")
    return call.b.window(call.b.permute(x, order), call.shape, strides, offset)


@converts("as_strided_scatter")
def as_strided_scatter(call: Call, *_: Any) -> Any:
    """A formula does the writing, but cannot see how the operand lies in its storage."""
    base = Layout.of(call.examples[0])
    if base.order is None or base.offset != 0:
        raise UnsupportedError("its operand is not dense, or is a view with an offset")
    return NotImplemented
