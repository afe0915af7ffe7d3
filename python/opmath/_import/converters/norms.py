"""Softmax and normalization."""

import math
from collections.abc import Sequence
from typing import Any

import torch

from opmath._import.converters.reductions import take_stable_mean
from opmath._import.converters.registry import Call, converts, wrap_dims
from opmath._ir.builder import Builder
from opmath._ir.function import Value


def _register_softmax(name: str) -> None:
    @converts(f"_{name}")
    def forward(call: Call, x: Value, dim: int, _: bool) -> Value:
        return call.emit(name, call.b.cast(x, call.dtype), dim=wrap_dims(dim, x.rank))

    @converts(f"_{name}_backward_data")
    def backward(call: Call, gradient: Value, y: Value, dim: int, _: Any) -> Value:
        dims = wrap_dims(dim, y.rank)
        dtype = torch.promote_types(gradient.dtype, y.dtype)
        result = call.b.add_op(f"{name}_backward", [gradient, y], y.shape, dtype, dim=dims)
        return call.b.cast(result, call.dtype)


_register_softmax("softmax")
_register_softmax("log_softmax")


def _normalize(
    call: Call, x: Value, dims: Sequence[int], weight: Value | None, bias: Value | None, eps: float
) -> list[Value]:
    """The result, the mean and the inverse standard deviation, each shaped as the op's."""
    b = call.b
    # Adding -0 changes nothing.
    operands = [x, weight or 1, bias or -0.0, eps]
    result = b.add_op("normalize", operands, x.shape, x.dtype, dim=list(dims))
    x = b.cast(x, call.result[1].dtype)
    values = [result, take_stable_mean(b, x, dims), b.reduce("rstd", x, dims, eps)]
    return [b.reshape(v, example.shape) for v, example in zip(values, call.result, strict=True)]


@converts("native_layer_norm")
def layer_norm(call: Call, x: Value, shape: Sequence[int], *parameters: Any) -> list[Value]:
    return _normalize(call, x, range(x.rank - len(shape), x.rank), *parameters)


def _reshape_if_given(b: Builder, x: Value | None, shape: Sequence[int]) -> Value | None:
    return x and b.reshape(x, shape)


@converts("native_group_norm")
def group_norm(
    call: Call, x: Value, weight: Value | None, bias: Value | None, *sizes: Any
) -> list[Value]:
    batch, channels, _, groups, eps = sizes
    shape = [batch, groups, channels // groups, math.prod(x.shape[2:])]
    weight, bias = (_reshape_if_given(call.b, p, [*shape[1:3], 1]) for p in (weight, bias))
    return _normalize(call, call.b.reshape(x, shape), [2, 3], weight, bias, eps)


@converts("_native_batch_norm_legit_no_training")
def frozen_batch_norm(
    call: Call, x: Value, weight: Value | None, bias: Value | None, *statistics: Any
) -> Any:
    """As in eager, each channel gets one factor and one offset."""
    mean, variance, _, eps = statistics
    if any(math.prod(call.result[i].shape) for i in call.used - {0}):
        return NotImplemented
    b, dtype = call.b, torch.promote_types(x.dtype, torch.float32)

    def per_channel(parameter: Value) -> Value:
        return b.reshape(b.cast(parameter, dtype), (*parameter.shape, *[1] * (x.rank - 2)))

    deviation = b.pointwise("sqrt", b.pointwise("add", per_channel(variance), eps))
    factor = b.pointwise("reciprocal", deviation)
    if weight:
        factor = b.pointwise("mul", factor, per_channel(weight))
    offset = b.pointwise(
        "fma", b.pointwise("neg", per_channel(mean)), factor, per_channel(bias) if bias else 0
    )
    y = b.cast(b.pointwise("fma", b.cast(x, dtype), factor, offset), x.dtype)
    return [y, *(b.full(0, other.shape, other.dtype) for other in call.result[1:])]
