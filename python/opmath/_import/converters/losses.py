"""Losses and their gradients."""

import math
from typing import Any

import torch

from opmath._import.converters.registry import Call, converts
from opmath._ir.builder import broadcast_shapes
from opmath._ir.function import Operand, Value

_NONE, _MEAN = 0, 1


def _loss(call: Call, name: str, x: Value, target: Value, reduction: int, *more: Operand) -> Value:
    b = call.b
    x = b.expand(b.cast(x, call.dtype), broadcast_shapes(x, target))
    dims = [] if reduction == _NONE else range(x.rank)
    divisor = math.prod(x.shape) if reduction == _MEAN else 1
    return b.reshape(
        b.reduce(name, x, dims, b.cast(target, call.dtype), divisor, *more), call.shape
    )


def _gradient(
    call: Call, name: str, gradient: Value, x: Value, target: Value, reduction: int, *more: Operand
) -> Value:
    divisor = math.prod(x.shape) if reduction == _MEAN else 1
    operands = [call.b.cast(operand, call.dtype) for operand in (gradient, x, target)]
    return call.emit(f"{name}_backward", *operands, divisor, *more)


def _register(name: str) -> None:
    converts(name)(lambda call, *arguments: _loss(call, name, *arguments))
    converts(f"{name}_backward")(lambda call, *arguments: _gradient(call, name, *arguments))


_register("mse_loss")
_register("smooth_l1_loss")
_register("huber_loss")
_register("soft_margin_loss")


@converts("binary_cross_entropy")
def binary_cross_entropy(
    call: Call, x: Value, target: Value, weight: Value | None, reduction: int
) -> Value:
    x = call.b.check_range(x, 0, 1, "all elements of input should be between 0 and 1")
    target = call.b.check_range(target, 0, 1, "all elements of target should be between 0 and 1")
    return _loss(call, "binary_cross_entropy", x, target, reduction, weight or 1)


@converts("binary_cross_entropy_backward")
def binary_cross_entropy_backward(call: Call, *arguments: Any) -> Value:
    *operands, weight, reduction = arguments
    return _gradient(call, "binary_cross_entropy", *operands, reduction, weight or 1)


@converts("nll_loss_backward")
def nll_loss_backward(call: Call, gradient: Value, x: Value, target: Value, *rest: Any) -> Value:
    """Compares each class with the target, which fuses. A scatter would store all its zeros."""
    weight, reduction, ignored, total_weight = rest
    b, dim = call.b, x.rank - 1
    dtype = torch.promote_types(call.dtype, torch.float32)
    target = b.reshape(b.cast(target, torch.int64), (*x.shape[:dim], 1))
    is_ignored = b.pointwise("eq", target, ignored)
    target = b.check_range(
        b.pointwise("where", is_ignored, 0, target), 0, x.shape[dim] - 1, "target is out of bounds"
    )
    gradient = b.cast(b.reshape(gradient, (*gradient.shape, 1)[-x.rank :]), dtype)
    if reduction == _MEAN:
        gradient = b.pointwise("div", gradient, b.cast(total_weight, dtype))
    if weight:
        gradient = b.pointwise("mul", gradient, b.cast(b.gather(weight, [target]), dtype))
    gradient = b.pointwise("where", is_ignored, 0, b.pointwise("neg", gradient))
    is_target = b.pointwise("eq", b.iota(x.shape[dim], dim, x.rank), target)
    return b.cast(b.pointwise("where", is_target, gradient, 0), call.dtype)
