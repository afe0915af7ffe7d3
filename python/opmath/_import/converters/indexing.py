"""Reading and writing by index.

Each op is described by one index tensor for each dimension of the indexed tensor. These broadcast
to the shape of the elements that are read or written.
"""

import math
from collections.abc import Sequence
from typing import Any

import torch

from opmath._errors import UnsupportedError
from opmath._import.converters.registry import Call, converts, wrap_dim
from opmath._ir.builder import Builder, Iota, broadcast_shapes
from opmath._ir.function import Operand, Value
from opmath._ir.sizes import is_dynamic


def _wrap_negative(b: Builder, index: Value, size: int) -> Value:
    index = b.cast(index, torch.int64)
    return b.pointwise("where", b.pointwise("lt", index, 0), b.pointwise("add", index, size), index)


def _place(b: Builder, x: Value, indices: dict[int, Value]) -> list[Value]:
    """NumPy's rule: the indexed dimensions give way to the index tensors' shape, in their place if
    they are adjacent, and otherwise in front."""
    shape = broadcast_shapes(*indices.values())
    start = min(indices) if max(indices) - min(indices) + 1 == len(indices) else 0
    rank = x.rank - len(indices) + len(shape)
    free = iter([*range(start), *range(start + len(shape), rank)])
    after = (1,) * (rank - start - len(shape))
    return [
        b.reshape(
            indices[dim],
            (1,) * (rank - len(after) - indices[dim].rank) + indices[dim].shape + after,
        )
        if dim in indices
        else b.iota(size, next(free), rank)
        for dim, size in enumerate(x.shape)
    ]


def _advanced(b: Builder, x: Value, indices: Sequence[Value | None]) -> list[Value]:
    given = {dim: index for dim, index in enumerate(indices) if index is not None}
    if any(index.dtype in (torch.bool, torch.uint8) for index in given.values()):
        raise UnsupportedError("it indexes by a mask")
    return _place(b, x, {d: _wrap_negative(b, index, x.shape[d]) for d, index in given.items()})


def index_along(b: Builder, x: Value, dim: int, index: Value) -> list[Value]:
    """As `index_select` indexes."""
    return _place(b, x, {wrap_dim(dim, x.rank): b.cast(b.flatten(index), torch.int64)})


def _elementwise(b: Builder, dim: int, index: Value) -> list[Value]:
    """As `gather` indexes."""
    dim = wrap_dim(dim, index.rank)
    return [
        b.cast(index, torch.int64) if d == dim else b.iota(size, d, index.rank)
        for d, size in enumerate(index.shape)
    ]


def _at_least_1d(b: Builder, x: Value) -> Value:
    return b.reshape(x, x.shape or [1])


def _read(call: Call, x: Value, indices: Sequence[Value]) -> Value:
    return call.b.reshape(call.b.gather(x, indices), call.shape)


@converts("index.Tensor", "_unsafe_index.Tensor")
def index(call: Call, x: Value, indices: Sequence[Value | None]) -> Value:
    return _read(call, x, _advanced(call.b, x, indices))


@converts("index_select")
def index_select(call: Call, x: Value, dim: int, index: Value) -> Value:
    x = _at_least_1d(call.b, x)
    return _read(call, x, index_along(call.b, x, dim, index))


@converts("embedding")
def embedding(call: Call, table: Value, index: Value, *_: Any) -> Value:
    return _read(call, table, _place(call.b, table, {0: index}))


@converts("gather")
def gather(call: Call, x: Value, dim: int, index: Value, _: bool) -> Value:
    b = call.b
    if 0 in index.shape:
        return b.full(0, call.shape, call.dtype)
    return _read(call, _at_least_1d(b, x), _elementwise(b, dim, _at_least_1d(b, index)))


@converts("take")
def take(call: Call, x: Value, index: Value) -> Value:
    flat = call.b.flatten(x)
    return _read(call, flat, _advanced(call.b, flat, [index]))


@converts("flip", "prims::rev")
def flip(call: Call, x: Value, dims: Sequence[int]) -> Value:
    b = call.b
    indices = [b.iota(size, dim, x.rank) for dim, size in enumerate(x.shape)]
    for dim in {wrap_dim(dim, x.rank) for dim in dims} if x.rank else ():
        indices[dim] = b.pointwise("sub", x.shape[dim] - 1, indices[dim])
    return _read(call, x, indices)


def write_elements(
    b: Builder, mode: str, x: Value, indices: Sequence[Value], source: Operand
) -> Value:
    """Sums and products of 16-bit floats are taken in f32, and rounded once."""
    if mode not in ("sum", "prod") or not x.dtype.is_floating_point:
        return _write_rows(b, mode, x, indices, source)
    wide = b.cast(x, torch.promote_types(x.dtype, torch.float32))
    source = source if isinstance(source, Value) else b.tensor(source, x.dtype)
    return b.cast(_write_rows(b, mode, wide, indices, source), x.dtype)


def _write_rows(
    b: Builder, mode: str, x: Value, indices: Sequence[Value], source: Operand
) -> Value:
    """Trailing dimensions that are written whole become the rows' columns."""
    shape = broadcast_shapes(*indices)
    if 0 in shape:
        return x
    kept = x.rank
    while kept > 0:
        last, axis = indices[kept - 1], len(shape) - (x.rank - kept) - 1
        if not isinstance(last, Iota) or (last.dim, shape[axis]) != (axis, x.shape[kept - 1]):
            break
        if is_dynamic(shape[axis]) or any(index.shape[axis] != 1 for index in indices[: kept - 1]):
            break
        kept -= 1
    columns = math.prod(x.shape[kept:])
    rows_shape = shape[: len(shape) - (x.rank - kept)] + (1,) * (x.rank - kept)

    row = b.full(0, (), torch.int64)
    for index, size in zip(indices[:kept], x.shape, strict=False):
        message = "index out of range" + f" for a dimension of size {size}" * (not is_dynamic(size))
        checked = b.check_range(b.cast(index, torch.int64), 0, size - 1, message)
        row = b.pointwise("fma", row, size, checked)
    row = b.flatten(b.expand(row, rows_shape))

    source = b.tensor(source, x.dtype)
    source = b.expand(b.reshape(source, source.shape[max(source.rank - len(shape), 0) :]), shape)
    matrix = [math.prod(x.shape[:kept]), columns]
    operands = [b.reshape(x, matrix), row, b.reshape(source, [*row.shape, columns])]
    return b.reshape(b.add_op(f"scatter {mode}", operands, matrix, x.dtype), x.shape)


@converts("index_put", "_unsafe_index_put")
def index_put(
    call: Call, x: Value, indices: Sequence[Value | None], source: Value, accumulate: bool
) -> Any:
    b = call.b
    mask = indices[0] if len(indices) == 1 else None
    if mask and mask.dtype == torch.bool:
        sizes = zip(mask.shape, x.shape, strict=False)
        if any(ours == 1 != size for ours, size in sizes):
            raise IndexError(f"the mask's shape {mask.shape} does not match the tensor's {x.shape}")
        if accumulate or math.prod(source.shape) != 1:
            return NotImplemented
        mask = b.reshape(mask, mask.shape + (1,) * (x.rank - mask.rank))
        return call.emit("where", mask, b.reshape(b.cast(source, x.dtype), []), x)
    return write_elements(
        b, "sum" if accumulate else "replace", x, _advanced(b, x, indices), source
    )


def _scatter(call: Call, mode: str, x: Value, dim: int, index: Value, source: Operand) -> Value:
    b = call.b
    if 0 in index.shape:
        return x
    x, index = _at_least_1d(b, x), _at_least_1d(b, index)
    if isinstance(source, Value):
        source = _at_least_1d(b, source)
        for d, size in enumerate(index.shape):
            source = b.slice(source, d, 0, size)
    return b.reshape(write_elements(b, mode, x, _elementwise(b, dim, index), source), call.shape)


@converts("scatter")
def scatter(
    call: Call, x: Value, dim: int, index: Value, source: Operand, reduce: str | None = None
) -> Value:
    mode = {None: "replace", "add": "sum", "multiply": "prod"}[reduce]
    return _scatter(call, mode, x, dim, index, source)


@converts("scatter_add")
def scatter_add(call: Call, x: Value, dim: int, index: Value, source: Value) -> Value:
    return _scatter(call, "sum", x, dim, index, source)


@converts("scatter_reduce.two")
def scatter_reduce(
    call: Call, x: Value, dim: int, index: Value, source: Value, mode: str, include_self: bool
) -> Any:
    if mode == "mean":
        return NotImplemented
    if not include_self:
        identity = {"sum": 0, "prod": 1}.get(mode, source)
        x = _scatter(call, "replace", x, dim, index, identity)
    return _scatter(call, mode, x, dim, index, source)


def _write_slices(
    call: Call, mode: str, x: Value, dim: int, index: Value, source: Operand
) -> Value:
    b = call.b
    x = _at_least_1d(b, x)
    return b.reshape(write_elements(b, mode, x, index_along(b, x, dim, index), source), call.shape)


@converts("index_copy.default")
def index_copy(call: Call, x: Value, dim: int, index: Value, source: Value) -> Value:
    return _write_slices(call, "replace", x, dim, index, source)


@converts("index_fill.int_Scalar", "index_fill.int_Tensor")
def index_fill(call: Call, x: Value, dim: int, index: Value, value: Operand) -> Value:
    size = x.shape[dim] if x.rank else 1
    return _write_slices(call, "replace", x, dim, _wrap_negative(call.b, index, size), value)


@converts("index_add.default")
def index_add(call: Call, x: Value, dim: int, index: Value, source: Value, alpha: Operand) -> Value:
    if alpha != 1:
        b = call.b
        dtype = (
            torch.promote_types(x.dtype, torch.float32) if x.dtype.is_floating_point else x.dtype
        )
        source = b.pointwise("mul", b.cast(b.tensor(alpha, x.dtype), dtype), b.cast(source, dtype))
    return _write_slices(call, "sum", x, dim, index, source)


@converts("constant_pad_nd")
def pad(call: Call, x: Value, widths: Sequence[int], value: Operand) -> Value:
    for pair, (before, after) in enumerate(zip(widths[::2], widths[1::2], strict=True)):
        x = call.b.pad(x, x.rank - 1 - pair, before, after, value)
    return x
