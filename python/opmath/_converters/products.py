"""Matrix products other than mm and bmm."""

import math
from typing import Any

import torch

from opmath._converters.registry import Call, converts
from opmath._errors import UnsupportedError
from opmath._ir import Scalar, Value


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
