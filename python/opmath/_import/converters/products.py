"""Matrix products other than mm and bmm."""

import math
from typing import Any

import torch
from torch.nn.functional import ScalingType

from opmath._errors import StaticShapesNeededError, UnsupportedError
from opmath._import.converters.registry import Call, converts
from opmath._ir.function import Scalar, Shape, Value
from opmath._ir.sizes import is_dynamic


@converts("baddbmm.default")
def baddbmm(call: Call, c: Value, a: Value, b: Value, beta: Scalar, alpha: Scalar) -> Value:
    return call.emit("addmm", c, a, b, beta, alpha)


@converts("_int_mm")
def int_mm(call: Call, a: Value, b: Value) -> Value:
    return call.emit("matmul", call.b.cast(a, torch.int32), call.b.cast(b, torch.int32))


@converts("mv", "dot", "vdot")
def mv(call: Call, a: Value, vector: Value) -> Value:
    b = call.b
    rows = a.shape[0] if a.rank == 2 else 1
    operands = [
        b.reshape(vector, [1, *vector.shape]),
        b.permute(b.reshape(a, [rows, *vector.shape]), [1, 0]),
    ]
    return b.reshape(b.add_op("matmul", operands, [1, rows], call.dtype), call.shape)


@converts("addmv")
def addmv(call: Call, c: Value, a: Value, vector: Value, beta: Scalar, alpha: Scalar) -> Value:
    b = call.b
    operands = [c, b.reshape(vector, [1, *vector.shape]), b.permute(a, [1, 0]), beta, alpha]
    return b.reshape(b.add_op("addmm", operands, [1, *call.shape], call.dtype), call.shape)


@converts("_scaled_mm.default")
def scaled_mm(
    call: Call, a: Value, b: Value, scale_a: Value, scale_b: Value, bias: Value | None, *rest: Any
) -> Value:
    if rest[0] is not None or call.dtype.itemsize == 1:
        raise UnsupportedError("its result is quantized")

    def dequantize(codes: Value, scale: Value, along: int) -> Value:
        if math.prod(scale.shape) == 1:
            scale = call.b.reshape(scale, [])
        elif scale.rank != 2 or scale.shape[along] != 1:
            raise UnsupportedError("it has scales for blocks")
        return call.b.add_op("dequantize", [codes, scale], codes.shape, torch.float32)

    operands = [dequantize(a, scale_a, 1), dequantize(b, scale_b, 0)]
    product = call.b.add_op("matmul", operands, call.shape, torch.float32)
    if bias:
        product = call.b.pointwise("add", bias, product)
    return call.b.cast(product, call.dtype)


@converts("_scaled_mm_v2.default")
def scaled_mm_by_recipe(call: Call, a: Value, b: Value, *rest: Any) -> Value:
    """`F.scaled_mm`. Each operand has lists of scales, of their recipes and of their swizzles."""
    bias, _, summed_dims, _ = rest[6:]
    if list(summed_dims) not in ([], [1, 0], [-1, -2]):
        raise UnsupportedError(f"it sums over the dimensions {list(summed_dims)}")
    scale_a = _select_scale(a, (a.shape[0], 1), *rest[:3])
    scale_b = _select_scale(b, (1, b.shape[1]), *rest[3:6])
    return scaled_mm(call, a, b, scale_a, scale_b, bias and call.b.flatten(bias), None)


def _select_scale(
    codes: Value, by_row: Shape, scales: list[Value], recipes: list[int], swizzles: list[int]
) -> Value:
    """Tracing checks none of this."""
    kinds = [ScalingType(recipe) for recipe in recipes]
    if kinds not in ([ScalingType.TensorWise], [ScalingType.RowWise]) or any(swizzles):
        raise UnsupportedError("it has scales for blocks")
    if not codes.dtype.is_floating_point or codes.dtype.itemsize != 1:
        raise ValueError(f"scaled_mm multiplies 8-bit floats, not {codes.dtype}")
    if len(scales) != 1 or scales[0].dtype != torch.float32:
        raise ValueError(f"{kinds[0].name} scaling takes one float32 tensor for each operand")
    shape, is_whole = scales[0].shape, kinds[0] == ScalingType.TensorWise
    if math.prod(shape) != 1 if is_whole else shape != by_row:
        if is_dynamic(*shape, *codes.shape):
            raise StaticShapesNeededError("it needs the size of its scales")
        raise ValueError(
            f"{kinds[0].name} scales of {list(shape)} do not fit a matrix of {list(codes.shape)}"
        )
    return scales[0]
