"""Matrix products other than mm and bmm."""

import torch

from opmath._converters.registry import Call, converts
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
