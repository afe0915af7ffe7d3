"""The 4-bit ops of bitsandbytes.

A weight is flattened and cut into blocks, each with a scale that the package calls `absmax`.
Codes index a table of 16 levels, and the first of each two is in a byte's high nibble.
"""

import importlib
import math
from collections.abc import Sequence

import torch

from opmath._import.converters.bitcasts import split_elements
from opmath._import.converters.packed_products import linear, require_static
from opmath._import.converters.registry import Call, converts
from opmath._ir.builder import Builder
from opmath._ir.function import Value
from opmath._torch.fx_tracing import outside_tracing, read_bytes

# Quantized scales have a scale of their own for each block of this many.
_NESTED_BLOCK_SIZE = 256
_REPACKED_ROWS = 32


def _add_levels(b: Builder, kind: str) -> Value:
    """The table of `nf4` or `fp4`. The package is there, since one of its ops was traced."""
    package = importlib.import_module("bitsandbytes.functional")
    with outside_tracing():
        data = read_bytes(package.get_4bit_type(kind, device="cpu"))
    return b.add_literal(data, [16], torch.float32)


def _to_bytes(b: Builder, packed: Value, count: int) -> Value:
    """The package may store its `count` codes in a tensor of floats."""
    require_static(count, *packed.shape)
    data = b.flatten(split_elements(b, packed, torch.uint8))
    if data.shape[0] != -(-count // 2):
        raise ValueError(f"{data.shape[0]} bytes do not hold {count} codes of 4 bits")
    return data


def _scale_blocks(b: Builder, values: Value, scales: Value, block_size: int) -> Value:
    """`values` is a vector, whose last block may be short."""
    require_static(*values.shape, *scales.shape, block_size)
    count, blocks = values.shape[0], math.prod(scales.shape)
    if blocks != -(-count // block_size):
        raise ValueError(f"{blocks} scales do not fit {count} values in blocks of {block_size}")
    scales = b.reshape(b.cast(scales, torch.float32), (blocks, 1))
    if count % block_size == 0:
        return b.flatten(b.pointwise("mul", b.reshape(values, (blocks, block_size)), scales))
    repeated = b.flatten(b.expand(scales, (blocks, block_size)))
    return b.pointwise("mul", values, b.narrow(repeated, 0, 0, count))


def _decode(
    b: Builder, packed: Value, levels: Value, scales: Value, block_size: int, shape: Sequence[int]
) -> Value:
    count = math.prod(shape)
    codes = b.flatten(b.split_fields(_to_bytes(b, packed, count), 4, high_first=True))
    values = b.gather(levels, [b.narrow(codes, 0, 0, count)])
    return b.reshape(_scale_blocks(b, values, scales, block_size), shape)


def _decode_bytes(b: Builder, codes: Value, levels: Value, scales: Value, block_size: int) -> Value:
    return _scale_blocks(b, b.gather(levels, [b.flatten(codes)]), scales, block_size)


@converts("bitsandbytes::dequantize_blockwise.default")
def dequantize_blockwise(
    call: Call, codes: Value, scales: Value, levels: Value, block_size: int, dtype: torch.dtype
) -> Value:
    b = call.b
    return b.cast(b.reshape(_decode_bytes(b, codes, levels, scales, block_size), call.shape), dtype)


@converts("bitsandbytes::dequantize_4bit.default")
def dequantize_4bit(
    call: Call, packed: Value, scales: Value, block_size: int, kind: str, *_: object
) -> Value:
    b = call.b
    return b.cast(
        _decode(b, packed, _add_levels(b, kind), scales, block_size, call.shape), call.dtype
    )


@converts("bitsandbytes::gemm_4bit.default")
def gemm_4bit(
    call: Call,
    x: Value,
    packed: Value,
    shape: Sequence[int],
    scales: Value,
    block_size: int,
    kind: str,
    bias: Value | None,
    scale_codes: Value | None,
    scale_levels: Value,
    scale_offset: Value,
) -> Value:
    b = call.b
    if scale_codes:
        scales = _decode_bytes(b, scale_codes, scale_levels, scales, _NESTED_BLOCK_SIZE)
        scales = b.pointwise("add", scales, scale_offset)
    weight = _decode(b, packed, _add_levels(b, kind), scales, block_size, shape)
    return linear(call, x, b.cast(weight, x.dtype), bias)


def _decode_repacked(
    b: Builder, packed: Value, levels: Value, scales: Value, block_size: int, shape: Sequence[int]
) -> Value:
    """The layout of the package's AVX512-BF16 kernel. Its scales are bf16, and transposed.

    Each block of 32 rows is stored two columns at a time. The low nibbles have its first 16 rows.
    """
    rows, columns = shape
    data = _to_bytes(b, packed, rows * columns)
    if (
        rows % _REPACKED_ROWS
        or columns % block_size
        or scales.shape != (columns // block_size, rows)
    ):
        raise ValueError(
            f"a weight of {list(shape)} with scales of {list(scales.shape)} "
            "was not repacked for this processor"
        )
    tiles = b.reshape(data, (rows // _REPACKED_ROWS, columns // 2, _REPACKED_ROWS // 2, 2))
    codes = b.flatten(b.permute(b.split_fields(tiles, 4), [0, 4, 2, 1, 3]))
    scales = b.transpose(b.cast(scales, torch.bfloat16))
    return b.reshape(_scale_blocks(b, b.gather(levels, [codes]), scales, block_size), shape)


@converts("bitsandbytes::gemv_4bit.default")
def gemv_4bit(
    call: Call,
    x: Value,
    packed: Value,
    shape: Sequence[int],
    scales: Value,
    levels: Value,
    block_size: int,
) -> Value:
    b, package = call.b, importlib.import_module("bitsandbytes.functional")
    if not (call.examples[0].is_cpu and package.has_avx512bf16()):
        return linear(
            call, x, b.cast(_decode(b, packed, levels, scales, block_size, shape), x.dtype)
        )
    # That kernel holds its levels, its weight, its input and its result in bf16.
    levels = b.cast(b.cast(levels, torch.bfloat16), torch.float32)
    weight = _decode_repacked(b, packed, levels, scales, block_size, shape)
    return linear(call, x, b.cast(weight, torch.bfloat16))
