"""Ops that make a tensor from numbers."""

from typing import Any

import torch

from opmath._import.converters.registry import Call, converts
from opmath._ir.builder import Builder
from opmath._ir.function import Operand, Scalar, Value
from opmath._torch import probes


@converts(
    "empty", "empty_like", "empty_permuted", "empty_strided", "new_empty", "new_empty_strided"
)
@converts("zeros", "zeros_like", "new_zeros", "zero", "_efficientzerotensor")
def zeros(call: Call, *_: Any) -> Value:
    return call.b.full(0, call.shape, call.dtype)


@converts("ones", "ones_like", "new_ones")
def ones(call: Call, *_: Any) -> Value:
    return call.b.full(1, call.shape, call.dtype)


@converts("scalar_tensor")
def scalar_tensor(call: Call, value: Operand, *_: Any) -> Value:
    return call.b.expand(call.b.tensor(value, call.dtype), call.shape)


@converts("full", "full_like", "fill")
def full(call: Call, _: Any, value: Operand, *__: Any) -> Value:
    return scalar_tensor(call, value)


@converts("new_full")
def new_full(call: Call, _: Value, __: Any, value: Scalar, *___: Any) -> Value:
    return scalar_tensor(call, value)


def _arange(call: Call, start: Scalar, step: Scalar) -> Value:
    b = call.b
    steps = b.iota(call.shape[0])
    if not call.dtype.is_floating_point:
        start, step = (int(n) if isinstance(n, float) else n for n in (start, step))
    elif (start, step) != (0, 1):
        steps = b.cast(steps, torch.float64 if call.dtype.itemsize >= 4 else torch.float32)
    if (start, step) != (0, 1):
        steps = b.pointwise("fma", steps, step, start)
    return b.cast(steps, call.dtype)


@converts("arange.default")
def arange(call: Call, *_: Any) -> Value:
    return _arange(call, 0, 1)


@converts("arange.start")
def arange_from(call: Call, start: Scalar, *_: Any) -> Value:
    return _arange(call, start, 1)


@converts("arange.start_step")
def arange_by(call: Call, start: Scalar, _: Scalar, step: Scalar, *__: Any) -> Value:
    return _arange(call, start, step)


def _space_evenly(b: Builder, start: Value, end: Value, step: Value, count: int) -> Value:
    """Eager counts the second half back from the end, so that both ends are exact."""
    position = b.iota(count)
    halves = []
    for origin, steps in ((start, position), (end, b.pointwise("sub", position, count - 1))):
        factors, origin = (step, b.cast(steps, step.dtype)), b.cast(origin, step.dtype)
        if step.dtype.itemsize >= 4:
            halves.append(b.pointwise("fma", *factors, origin))
        else:
            halves.append(b.pointwise("add", b.pointwise("mul", *factors), origin))
    return b.pointwise("where", b.pointwise("lt", position, max(count // 2, 1)), *halves)


def _get_ends(call: Call, *ends: Operand) -> list[Value]:
    return [call.b.tensor(x, call.dtype) for x in ends]


@converts("linspace")
def linspace(call: Call, first: Operand, last: Operand, count: int, *_: Any) -> Value:
    b, dtype = call.b, call.dtype if call.dtype.is_floating_point else torch.float64
    if probes.widens_linspace():
        dtype = torch.promote_types(dtype, torch.float32)
    start, end = (b.cast(x, dtype) for x in _get_ends(call, first, last))
    if count == 1:
        return scalar_tensor(call, start)
    step = b.pointwise("div", b.pointwise("sub", end, start), b.full(count - 1, (), dtype))
    return b.cast(_space_evenly(b, start, end, step, count), call.dtype)


@converts("logspace")
def logspace(call: Call, first: Operand, last: Operand, count: int, base: float, *_: Any) -> Value:
    b = call.b
    start, end = _get_ends(call, first, last)
    if count == 1:
        start = b.tensor(first, torch.float64)
    distance = b.cast(b.pointwise("sub", end, b.cast(start, call.dtype)), torch.float64)
    step = b.pointwise("div", distance, max(count - 1, 1))
    exponents = _space_evenly(b, start, end, step, count)
    return b.cast(b.pointwise("pow", float(base), exponents), call.dtype)
