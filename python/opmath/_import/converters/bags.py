"""Embedding bags, and the gradients of embeddings."""

import math
from typing import Any

import torch

from opmath._errors import StaticShapesNeededError, UnsupportedError
from opmath._import.converters.indexing import index_along, write_elements
from opmath._import.converters.registry import Call, converts
from opmath._ir.builder import Builder
from opmath._ir.function import Operand, Shape, Value
from opmath._ir.sizes import is_dynamic

_MODES = _SUM, _MEAN, _MAX = "sum", "mean", "max"


def _sum_into_rows(
    b: Builder, shape: Shape, dtype: torch.dtype, rows: Value, source: Operand
) -> Value:
    zeros = b.full(0, shape, dtype)
    return write_elements(b, "sum", zeros, index_along(b, zeros, 0, rows), source)


def _take_rows(b: Builder, table: Value, rows: Value) -> Value:
    return b.gather(table, index_along(b, table, 0, rows))


def _as_column(b: Builder, x: Value) -> Value:
    return b.reshape(x, (*x.shape, 1))


class _Members:
    """Tells for each index of an embedding bag which bag it is in, and whether it counts."""

    def __init__(self, b: Builder, indices: Value, offsets: Value, count: int, padding: int):
        """`offsets` has the start of each of `count` bags, and perhaps the end of the last."""
        length = indices.shape[0]
        starts = _sum_into_rows(b, (length + 1,), torch.int64, offsets, 1)
        bags = b.pointwise("sub", b.scan("sum", b.narrow(starts, 0, 0, length), 0), 1)
        is_padding = b.pointwise("eq", indices, padding)
        self.counts = b.pointwise("where", is_padding, False, b.pointwise("lt", bags, count))
        self.bags = b.pointwise("minimum", bags, count - 1)
        self.sizes = _sum_into_rows(b, (count,), torch.int64, self.bags, self.counts)


def _find_maximal_rows(
    b: Builder, table: Value, indices: Value, members: _Members, maxima: Value
) -> Value:
    """For each bag and column, the first of the bag's rows that has the maximum."""
    length = indices.shape[0]
    rows = _take_rows(b, table, indices)
    is_maximum = b.pointwise("eq", rows, _take_rows(b, maxima, members.bags))
    is_maximum = b.pointwise("bitwise_or", is_maximum, b.pointwise("ne", rows, rows))
    is_maximum = b.pointwise("bitwise_and", is_maximum, _as_column(b, members.counts))
    none = b.full(length, maxima.shape, torch.int64)
    places = b.pointwise("where", is_maximum, b.iota(length, 0, 2), length)
    first = write_elements(b, "amin", none, index_along(b, none, 0, members.bags), places)
    return b.gather(b.pad(b.cast(indices, torch.int64), 0, 0, 1, 0), [first])


@converts("_embedding_bag", "_embedding_bag_forward_only")
def embedding_bag(
    call: Call,
    table: Value,
    indices: Value,
    offsets: Value,
    _: bool,
    mode: int,
    __: bool,
    weights: Value | None,
    includes_last: bool,
    padding: int,
) -> list[Value | None]:
    if is_dynamic(*table.shape):
        raise StaticShapesNeededError("its table is dynamic")
    b, result = call.b, call.result[0]
    if weights and _MODES[mode] != _SUM:
        raise ValueError("embedding_bag takes per_sample_weights only with the mode 'sum'")
    bounds = b.cast(offsets, torch.int64)
    if not includes_last:
        bounds = b.pad(bounds, 0, 0, 1, indices.shape[0])
    bags = b.add_op(
        f"embedding_bag {_MODES[mode]}",
        [table, b.cast(indices, torch.int64), bounds, *filter(None, [weights])],
        result.shape,
        torch.promote_types(table.dtype, torch.float32),
        padding=padding if padding >= 0 else None,
    )
    bags = b.cast(bags, result.dtype)
    if not call.used - {0}:
        return [bags, None, None, None]

    # The other results serve the gradient. PyTorch gives some of them no elements.
    members = _Members(b, indices, offsets, result.shape[0], padding)
    others = [members.bags, members.sizes, None]
    if _MODES[mode] == _MAX:
        others[2] = _find_maximal_rows(b, table, indices, members, bags)
    return [
        bags,
        *(
            b.cast(value, layout.dtype)
            if value and value.shape == layout.shape
            else b.full(0, layout.shape, layout.dtype)
            for value, layout in zip(others, call.result[1:], strict=True)
        ),
    ]


@converts("_embedding_bag_backward")
def embedding_bag_backward(
    call: Call, gradient: Value, indices: Value, offsets: Value, *arguments: Any
) -> Value:
    _, _, maximal_rows, _, by_frequency, mode, _, weights, padding = arguments
    if by_frequency:
        raise UnsupportedError("it scales by frequency")
    b, dtype = call.b, torch.promote_types(call.dtype, torch.float32)
    if 0 in (*indices.shape, *gradient.shape):
        return b.full(0, call.shape, call.dtype)
    members = _Members(b, indices, offsets, gradient.shape[0], padding)
    gradient, sizes = b.cast(gradient, dtype), _as_column(b, members.sizes)
    if _MODES[mode] == _MAX:
        terms = b.pointwise("where", b.pointwise("eq", sizes, 0), 0, gradient)
        places = [b.cast(maximal_rows, torch.int64), b.iota(call.shape[1], 1, 2)]
        sums = write_elements(b, "sum", b.full(0, call.shape, dtype), places, terms)
        return b.cast(sums, call.dtype)
    if _MODES[mode] == _MEAN:
        gradient = b.pointwise("div", gradient, b.cast(b.pointwise("maximum", sizes, 1), dtype))
    terms = _take_rows(b, gradient, members.bags)
    if weights:
        terms = b.pointwise("mul", _as_column(b, weights), terms)
    terms = b.pointwise("where", _as_column(b, members.counts), terms, 0)
    return b.cast(_sum_into_rows(b, call.shape, dtype, indices, terms), call.dtype)


@converts("_embedding_bag_per_sample_weights_backward")
def sample_weights_backward(
    call: Call, gradient: Value, table: Value, indices: Value, offsets: Value, *arguments: Any
) -> Value:
    b, dtype = call.b, torch.promote_types(call.dtype, torch.float32)
    members = _Members(b, indices, offsets, gradient.shape[0], arguments[-1])
    factors = _take_rows(b, gradient, members.bags), _take_rows(b, table, indices)
    sums = b.reduce("sum", b.pointwise("mul", *(b.cast(x, dtype) for x in factors)), [1])
    return b.cast(b.pointwise("where", members.counts, b.flatten(sums), 0), call.dtype)


@converts("embedding_dense_backward")
def embedding_backward(
    call: Call, gradient: Value, index: Value, rows: int, padding: int, by_frequency: bool
) -> Value:
    b, dtype = call.b, torch.promote_types(call.dtype, torch.float32)
    terms = b.reshape(gradient, [math.prod(index.shape), call.shape[1]])
    sums = _sum_into_rows(b, call.shape, dtype, index, terms)
    if by_frequency:
        counts = _sum_into_rows(b, (rows, 1), dtype, index, 1)
        sums = b.pointwise("div", sums, b.pointwise("clamp_min", counts, 1))
    if padding >= 0:
        sums = b.pointwise("where", b.pointwise("eq", b.iota(rows, 0, 2), padding), 0, sums)
    return b.cast(sums, call.dtype)
