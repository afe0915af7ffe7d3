"""Pointwise ops whose arguments choose among several ops of the dialect."""

from typing import Any

import torch

from opmath._import.converters.registry import Call, converts, wrap_dim
from opmath._ir.builder import Builder
from opmath._ir.function import Operand, Scalar, Value
from opmath._torch import probes


@converts("add.Tensor", "add.Scalar")
def add(call: Call, x: Operand, other: Operand, alpha: Scalar) -> Value:
    if alpha == 1:
        return call.emit("add", x, other)
    return call.emit("add_scaled", x, other, alpha)


@converts("sub.Tensor", "sub.Scalar")
def sub(call: Call, x: Operand, other: Operand, alpha: Scalar) -> Value:
    return call.emit("sub", x, other) if alpha == 1 else add(call, x, other, -alpha)


@converts("rsub")
def rsub(call: Call, x: Value, other: Operand, alpha: Scalar) -> Value:
    return sub(call, other, x, alpha)


@converts("clamp")
def clamp(call: Call, x: Value, low: Operand | None, high: Operand | None) -> Value:
    x = call.b.cast(x, call.dtype)
    for name, bound in (("clamp_min", low), ("clamp_max", high)):
        if bound is not None:
            x = call.b.pointwise(name, x, call.b.tensor(bound, call.dtype))
    return x


def _convert(b: Builder, x: Value, dtype: torch.dtype) -> Value:
    is_narrowing = x.dtype == torch.float64 and dtype.is_floating_point and dtype.itemsize < 4
    if is_narrowing and probes.narrows_float64_directly():
        # Our cast goes through f32. Rounding to odd there leaves one rounding in all.
        nearest = b.cast(x, torch.float32)
        is_beyond = b.pointwise(
            "gt", b.pointwise("abs", b.cast(nearest, x.dtype)), b.pointwise("abs", x)
        )
        bits = b.add_cast("bitcast", nearest, torch.int32)
        bits = b.pointwise("sub", bits, b.cast(is_beyond, torch.int32))
        is_inexact = b.cast(b.pointwise("ne", b.cast(nearest, x.dtype), x), torch.int32)
        x = b.add_cast("bitcast", b.pointwise("bitwise_or", bits, is_inexact), torch.float32)
    return b.cast(x, dtype)


@converts("_to_copy", "prims::convert_element_type", "quantized_decomposed::convert_element_type")
def cast(call: Call, x: Value, *_: Any) -> Value:
    return _convert(call.b, x, call.dtype)


@converts("copy.default")
def copy(call: Call, _: Value, source: Operand, *__: Any) -> Value:
    if isinstance(source, Value):
        source = _convert(call.b, source, call.dtype)
    return call.b.expand(call.b.tensor(source, call.dtype), call.shape)


@converts("_assert_tensor_metadata")
def checked_while_tracing(*_: Any) -> None:
    return None


@converts("div.Tensor_mode", "div.Scalar_mode")
def divide(call: Call, x: Operand, other: Operand, mode: str | None) -> Value:
    is_factor = not isinstance(other, Value) or set(other.shape) <= {1}
    if mode == "trunc" and call.dtype.is_floating_point and not is_factor:
        # Here eager rounds the quotient before it truncates it.
        return call.emit("trunc", call.emit("div", x, other))
    return call.emit(
        {None: "div", "trunc": "trunc_divide", "floor": "floor_divide"}[mode], x, other
    )


@converts("pow.Tensor_Scalar")
def power(call: Call, x: Value, exponent: Scalar) -> Value:
    if call.dtype == torch.bool:
        return call.emit("bitwise_or", x, not exponent)
    if exponent < 0 and not call.dtype.is_floating_point:
        raise ValueError("integers to negative integer powers are not allowed")
    # Eager has no special exponents for f16, and for bf16 it rounds the square.
    if call.dtype == torch.float16 and abs(exponent) == 0.5:
        return call.emit("pow", x, exponent)
    if call.dtype == torch.bfloat16 and exponent in (3, -2):
        square = call.emit("mul", x, x)
        return call.emit("mul", square, x) if exponent == 3 else call.emit("reciprocal", square)
    return call.emit("pow_scalar", x, exponent)


@converts("masked_fill")
def masked_fill(call: Call, x: Value, mask: Value, value: Operand) -> Value:
    return call.emit("where", mask, call.b.tensor(value, call.dtype), x)


def _power_of_two(b: Builder, exponent: Value) -> Value:
    """In f64, for an exponent of a normal number."""
    field = b.pointwise("bitwise_left_shift", b.pointwise("add", exponent, 1023), 52)
    return b.bitcast(field, torch.float64)


@converts("ldexp.Tensor")
def ldexp(call: Call, x: Value, exponent: Value) -> Any:
    """The power of two alone may be out of range, so it is applied in f64, and there in steps."""
    b = call.b
    if exponent.dtype.is_floating_point or not x.dtype.is_floating_point:
        return NotImplemented
    rest = b.cast(exponent, torch.int64)
    result = b.cast(x, torch.float64)
    # A step downward leaves 53 bits of room, so that only the last can round.
    for low, high in [(-969, 1023)] * 2 * (x.dtype == torch.float64):
        is_low, is_high = b.pointwise("lt", rest, -1022), b.pointwise("gt", rest, 1023)
        step = b.pointwise(
            "where", is_low, low, b.pointwise("mul", b.cast(is_high, torch.int64), high)
        )
        result, rest = (
            b.pointwise("mul", result, _power_of_two(b, step)),
            b.pointwise("sub", rest, step),
        )
    rest = b.pointwise("clamp_max", b.pointwise("clamp_min", rest, -1022), 1023)
    return b.cast(b.pointwise("mul", result, _power_of_two(b, rest)), call.dtype)


@converts("gelu")
def gelu(call: Call, x: Value, approximate: str) -> Value:
    return call.emit(_GELUS[approximate], x)


@converts("gelu_backward")
def gelu_backward(call: Call, gradient: Value, x: Value, approximate: str) -> Value:
    return call.emit(f"{_GELUS[approximate]}_backward", gradient, x)


_GELUS = {"none": "gelu", "tanh": "gelu_tanh"}


def _halve(call: Call, x: Value, dim: int) -> tuple[Value, Value]:
    middle = x.shape[dim] // 2
    return call.b.slice(x, dim, 0, middle), call.b.slice(x, dim, middle, None)


@converts("glu")
def glu(call: Call, x: Value, dim: int) -> Value:
    return call.emit("glu", *_halve(call, x, wrap_dim(dim, x.rank)))


@converts("glu_backward")
def glu_backward(call: Call, gradient: Value, x: Value, dim: int) -> Value:
    dim = wrap_dim(dim, x.rank)
    value, gate = _halve(call, x, dim)
    first = call.b.pointwise("glu", gradient, gate)
    return call.b.cat([first, call.b.pointwise("glu_backward", gradient, value, gate)], dim)


@converts("log_sigmoid_forward")
def log_sigmoid(call: Call, x: Value) -> list[Value]:
    b = call.b
    buffer = b.pointwise("exp", b.pointwise("neg", b.pointwise("abs", x)))
    return [b.pointwise("log_sigmoid", x), buffer]


@converts("log_sigmoid_backward")
def log_sigmoid_backward(call: Call, gradient: Value, x: Value, _: Value) -> Value:
    return call.emit("log_sigmoid_backward", gradient, x)


@converts("leaky_relu_backward")
def leaky_relu_backward(call: Call, gradient: Value, x: Value, slope: Scalar, _: bool) -> Value:
    return call.emit("leaky_relu_backward", gradient, x, slope)


@converts("rrelu_with_noise_backward")
def rrelu_backward(
    call: Call, gradient: Value, x: Value, noise: Value, low: float, high: float, *flags: bool
) -> Value:
    if flags[0]:  # Training.
        return call.emit("mul", gradient, noise)
    return call.emit("leaky_relu_backward", gradient, x, (low + high) / 2)


@converts("elu_backward")
def elu_backward(call: Call, gradient: Value, *arguments: Any) -> Value:
    *parameters, is_result, x = arguments
    return call.emit(
        "elu_result_backward" if is_result else "elu_backward", gradient, x, *parameters
    )


@converts("logit_backward")
def logit_backward(call: Call, gradient: Value, x: Value, eps: float | None) -> Value:
    return call.emit("logit_backward", gradient, x, -1 if eps is None else eps)
