"""The products of a mixture of experts, in which the data decides each row's matrix."""

from typing import Any

import torch

from opmath._errors import UnsupportedError
from opmath._import.converters.registry import Call, converts
from opmath._ir.builder import Builder
from opmath._ir.function import Value


def _count_finished_groups(b: Builder, ends: Value, rows: int) -> Value:
    """For each row, how many groups end before it. That is its own group's number."""
    ends = b.cast(ends, torch.int64)
    starts = b.pad(ends, 0, 1, -1, 0)
    is_valid = b.pointwise("le", starts, ends), b.pointwise("le", ends, rows)
    message = "the offsets of a grouped product must not be negative, fall, or pass the last row"
    ends = b.check(b.pointwise("bitwise_and", *is_valid), ends, message)
    is_finished = b.pointwise("le", b.reshape(ends, (1, *ends.shape)), b.iota(rows, 0, 2))
    return b.reduce("sum", b.cast(is_finished, torch.int64), [1])


def _multiply_rows(b: Builder, x: Value, matrices: Value, ends: Value) -> Value:
    """`bmm(x[:, None], matrices[group_of_row])`. Rows after the last group give zeros."""
    (rows, inputs), (groups, _, outputs) = x.shape, matrices.shape
    if x.dtype != matrices.dtype:
        raise ValueError(f"a grouped product cannot multiply {x.dtype} by {matrices.dtype}")
    group = _count_finished_groups(b, ends, rows)
    chosen = b.reshape(b.pointwise("minimum", groups - 1, group), (rows, 1, 1))
    picked = b.gather(matrices, [chosen, b.iota(inputs, 1, 3), b.iota(outputs, 2, 3)])
    operands = b.reshape(x, (rows, 1, inputs)), picked
    product = b.reshape(b.add_op("matmul", operands, (rows, 1, outputs), x.dtype), (rows, outputs))
    return b.pointwise("where", b.pointwise("lt", group, groups), product, 0)


@converts("_grouped_mm", "transformers::grouped_mm_fallback")
def grouped_mm(call: Call, left: Value, right: Value, ends: Value, *_: Any) -> Value:
    """Tracing has checked the shapes, and refused a bias or a result of another type."""
    b = call.b
    if left.rank == right.rank == 2:
        raise UnsupportedError("its groups divide the sum, as in the gradient of a weight")
    if left.rank == 2:
        return _multiply_rows(b, left, right, ends)
    if right.rank == 2:
        return b.transpose(_multiply_rows(b, b.transpose(right), b.transpose(left), ends))
    return call.emit("matmul", left, right)
