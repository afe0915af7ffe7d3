"""`Tensor.view(dtype)`. Every target is little-endian."""

import functools

import torch

from opmath._import.converters.registry import Call, converts
from opmath._ir.builder import Builder
from opmath._ir.function import BIT_TYPES, Value


def join_elements(b: Builder, parts: Value, dtype: torch.dtype) -> Value:
    """The last dimension of `parts` holds the pieces of one element of `dtype`, lowest first."""
    last, word = parts.rank - 1, BIT_TYPES[dtype.itemsize]
    pieces = [b.zero_extend(b.narrow(parts, last, i, 1), word) for i in range(parts.shape[last])]
    for i in range(1, len(pieces)):
        pieces[i] = b.pointwise("bitwise_left_shift", pieces[i], 8 * parts.dtype.itemsize * i)
    joined = functools.reduce(functools.partial(b.pointwise, "bitwise_or"), pieces)
    return b.bitcast(b.reshape(joined, parts.shape[:last]), dtype)


def split_elements(b: Builder, x: Value, dtype: torch.dtype) -> Value:
    """Cuts each element into pieces of `dtype`, lowest first, along a new last dimension."""
    if x.dtype.itemsize == dtype.itemsize:
        return b.reshape(b.bitcast(x, dtype), (*x.shape, 1))
    pieces = b.split_fields(x, 8 * dtype.itemsize)
    return b.bitcast(b.cast(pieces, BIT_TYPES[dtype.itemsize]), dtype)


@converts("view.dtype", "view_copy.dtype")
def view_as_type(call: Call, x: Value, _: torch.dtype) -> Value:
    b, old, new = call.b, x.dtype.itemsize, call.dtype.itemsize
    if old == new:
        return b.bitcast(x, call.dtype)
    if old < new:
        return join_elements(b, b.reshape(x, (*call.shape, new // old)), call.dtype)
    return b.reshape(split_elements(b, x, call.dtype), call.shape)
