"""Converts the types that the dialect holds only as their bits."""

import math
import struct
from typing import TYPE_CHECKING

import torch

from opmath._errors import UnsupportedError
from opmath._ir.function import Value
from opmath._torch import probes

if TYPE_CHECKING:
    from opmath._ir.builder import Builder

# Each type's mantissa bits and exponent bias. They have no infinity, and NaN takes the place of -0.
_FNUZ_FORMATS = {torch.float8_e4m3fnuz: (3, 8), torch.float8_e5m2fnuz: (2, 16)}
_FNUZ_NAN = 0x80
_F32_MANTISSA_BITS, _F32_BIAS = 23, 127
_F32_INFINITY, _F32_NAN = 0x7F800000, 0x7FC00000
_F32_HALF_LEAST_NORMAL = 0x00400000


def get_wide_type(dtype: torch.dtype) -> torch.dtype:
    """A type of the dialect that holds every value of an opaque type."""
    if dtype == torch.float4_e2m1fn_x2:
        raise UnsupportedError(f"it computes on {dtype}")
    return torch.float32 if dtype.is_floating_point else torch.int32


def decode(b: "Builder", x: Value) -> Value:
    """The values of an opaque tensor, in its wide type."""
    if get_wide_type(x.dtype) == torch.int32:
        return b.zero_extend(x, torch.int32)
    if x.dtype in _FNUZ_FORMATS:
        table = b.add_literal(_list_fnuz_values(*_FNUZ_FORMATS[x.dtype]), [256], torch.float32)
        return b.gather(table, [b.bitcast(x, torch.uint8)])
    exponent = b.zero_extend(x, torch.int32)
    bits = b.pointwise("bitwise_left_shift", exponent, _F32_MANTISSA_BITS)
    bits = b.pointwise("maximum", bits, _F32_HALF_LEAST_NORMAL)
    bits = b.pointwise("where", b.pointwise("eq", exponent, 255), _F32_NAN, bits)
    return b.bitcast(bits, torch.float32)


def encode(b: "Builder", x: Value, dtype: torch.dtype) -> Value:
    """Rounds `x` to an opaque type. As in eager, a float passes through f32."""
    x = b.cast(x, get_wide_type(dtype))
    if dtype == torch.uint16:
        return b.bitcast(b.cast(x, torch.int16), dtype)
    if dtype in _FNUZ_FORMATS:
        code = _round_to_fnuz(b, x, *_FNUZ_FORMATS[dtype])
    else:
        code = _round_to_exponent(b, x)
    return b.bitcast(b.cast(code, torch.uint8), dtype)


def _list_fnuz_values(mantissa_bits: int, bias: int) -> bytes:
    magnitudes = []
    for code in range(128):
        exponent, mantissa = divmod(code, 2**mantissa_bits)
        significand = mantissa + (2**mantissa_bits if exponent else 0)
        magnitudes.append(math.ldexp(significand, max(exponent, 1) - bias - mantissa_bits))
    return struct.pack("<256f", *magnitudes, math.nan, *(-value for value in magnitudes[1:]))


def _get_magnitude_bits(b: "Builder", x: Value) -> Value:
    return b.pointwise("bitwise_and", b.bitcast(x, torch.int32), 0x7FFFFFFF)


def _round_to_exponent(b: "Builder", x: Value) -> Value:
    """Eager ignores the sign, and rounds a tie up."""
    bits = b.pointwise("minimum", _get_magnitude_bits(b, x), _F32_INFINITY)
    # The least e8m0 is a subnormal f32, and these bits are the last that round down to it.
    last = 0x5FFFFF if probes.rounds_subnormals_to_nearest_e8m0() else _F32_HALF_LEAST_NORMAL
    bits = b.pointwise("where", b.pointwise("le", bits, last), 0, bits)
    bits = b.pointwise("add", bits, 2 ** (_F32_MANTISSA_BITS - 1))
    return b.pointwise("bitwise_right_shift", bits, _F32_MANTISSA_BITS)


def _round_to_fnuz(b: "Builder", x: Value, mantissa_bits: int, bias: int) -> Value:
    """Counts the steps from zero to `x`: those of its own binade, and those of all lower ones."""
    least_exponent = _F32_BIAS + 1 - bias
    exponent = b.pointwise("bitwise_right_shift", _get_magnitude_bits(b, x), _F32_MANTISSA_BITS)
    exponent = b.pointwise("maximum", exponent, least_exponent)
    # This is the power of two that makes the binade's step 1.
    factor = b.pointwise("sub", 2 * _F32_BIAS + mantissa_bits, exponent)
    factor = b.pointwise("bitwise_left_shift", factor, _F32_MANTISSA_BITS)
    steps = b.pointwise("mul", b.pointwise("abs", x), b.bitcast(factor, torch.float32))
    lower = b.pointwise("mul", b.pointwise("sub", exponent, least_exponent), 2**mantissa_bits)
    code = b.pointwise("add", lower, b.pointwise("round", steps))
    # The comparison is false for NaN as well as for a value that overflows.
    code = b.pointwise("where", b.pointwise("lt", code, _FNUZ_NAN), code, _FNUZ_NAN)
    code = b.cast(code, torch.int32)
    has_sign = b.pointwise("bitwise_and", b.pointwise("lt", x, 0), b.pointwise("ne", code, 0))
    return b.pointwise("where", has_sign, b.pointwise("bitwise_or", code, 0x80), code)
