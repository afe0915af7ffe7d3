"""`histc`, with which a mixture of experts counts each expert's tokens."""

import math

import torch

from opmath._errors import UnsupportedError
from opmath._import.converters.registry import Call, converts
from opmath._ir.function import Scalar, Value


@converts("histc.default")
def histc(call: Call, x: Value, bins: int, low: Scalar, high: Scalar) -> Value:
    b = call.b
    if low == high:
        raise UnsupportedError("it takes its range from the data")
    if x.dtype.is_floating_point and x.dtype.itemsize < 4:
        raise UnsupportedError(f"it counts in {x.dtype}")
    if not -math.inf < low < high < math.inf or bins < 1:
        raise ValueError(f"histc cannot have {bins} bins from {low} to {high}")
    x = b.flatten(b.cast(x, x.dtype if x.dtype.is_floating_point else torch.int64))
    least, greatest = b.full(low, (), x.dtype), b.full(high, (), x.dtype)
    is_counted = b.pointwise(
        "bitwise_and", b.pointwise("ge", x, least), b.pointwise("le", x, greatest)
    )
    distance = b.pointwise("where", is_counted, b.pointwise("sub", x, least), 0)
    divide = "div" if x.dtype.is_floating_point else "trunc_divide"
    width = b.pointwise("sub", greatest, least)
    position = b.pointwise(divide, b.pointwise("mul", distance, bins), width)
    # The last bin includes its upper edge.
    position = b.pointwise("minimum", bins - 1, b.cast(position, torch.int64))
    ones = b.reshape(b.cast(is_counted, torch.int64), (*x.shape, 1))
    operands = b.full(0, (bins, 1), torch.int64), position, ones
    counts = b.add_op("scatter sum", operands, (bins, 1), torch.int64)
    return b.cast(b.reshape(counts, call.shape), call.dtype)
