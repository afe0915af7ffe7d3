"""PyTorch's products with a packed integer weight.

Each becomes a plain product with an expression that decodes the weight.
"""

import math

import torch

from opmath._errors import StaticShapesNeededError, UnsupportedError
from opmath._import.converters.registry import Call, converts
from opmath._ir.builder import Builder
from opmath._ir.function import Value
from opmath._ir.sizes import get_example_value, has_value, is_dynamic
from opmath._torch import probes

_GROUP_SIZES = (32, 64, 128, 256)
_INT4_ZERO_POINT = 8


def require_static(*sizes: int) -> None:
    if is_dynamic(*sizes):
        raise StaticShapesNeededError("its packed weight is dynamic")


def linear(call: Call, x: Value, weight: Value, bias: Value | None = None) -> Value:
    """`x @ weight.T + bias`, in the type of `weight`."""
    b, rows, (outputs, inputs) = call.b, math.prod(x.shape[:-1]), weight.shape
    # Tracing does not compare these sizes for every op, and so may leave that of `x` dynamic.
    if x.shape[-1] != inputs:
        require_static(inputs)
        if not has_value(x.shape[-1], inputs):
            columns = get_example_value(x.shape[-1])
            raise ValueError(f"an input with {columns} columns does not fit a weight with {inputs}")
        x = b.narrow(x, x.rank - 1, 0, inputs)
    operands = b.reshape(b.cast(x, weight.dtype), (rows, inputs)), b.transpose(weight)
    if bias:
        product = b.add_op("addmm", [bias, *operands, 1, 1], (rows, outputs), weight.dtype)
    else:
        product = b.add_op("matmul", operands, (rows, outputs), weight.dtype)
    return b.cast(b.reshape(product, call.shape), call.dtype)


def _check_scale_type(x: Value, scale: Value) -> None:
    if scale.dtype != x.dtype:
        raise ValueError(f"the scales must be {x.dtype} as the input is, not {scale.dtype}")


@converts("_weight_int8pack_mm")
def int8pack_mm(call: Call, x: Value, codes: Value, scale: Value) -> Value:
    b = call.b
    if call.examples[0].is_cpu:
        _check_scale_type(x, scale)
    scale = b.cast(b.reshape(scale, (*scale.shape, 1)), torch.float32)
    return linear(call, x, b.add_op("dequantize", [codes, scale], codes.shape, torch.float32))


def _decode_int4(
    b: Builder, x: Value, codes: Value, group_size: int, pairs: Value, dtype: torch.dtype
) -> Value:
    """`(codes - 8) * scale + offset`. `pairs` has the two for each group and each row."""
    rows, columns = codes.shape
    if group_size not in _GROUP_SIZES or columns % group_size:
        raise ValueError(
            f"the group size must be one of {_GROUP_SIZES} and divide {columns}, not {group_size}"
        )
    if pairs.shape != (expected := (columns // group_size, rows, 2)):
        raise ValueError(f"the scales and zeros must be {list(expected)}, not {list(pairs.shape)}")
    _check_scale_type(x, pairs)
    pairs = b.cast(b.permute(pairs, [1, 0, 2]), torch.float32)
    scale, offset = (b.narrow(pairs, 2, i, 1) for i in range(2))
    grouped = b.cast(b.reshape(codes, (rows, columns // group_size, group_size)), torch.float32)
    scaled = b.pointwise("mul", b.pointwise("sub", grouped, _INT4_ZERO_POINT), scale)
    return b.cast(b.reshape(b.pointwise("add", scaled, offset), codes.shape), dtype)


def _unpack_row_blocks(b: Builder, packed: Value, height: int, *, by_halves: bool) -> Value:
    """Each block of `height` rows is stored a column at a time.

    A byte holds two neighbouring rows, or `by_halves` two that are half a block apart.
    """
    rows, columns = packed.shape[0], 2 * packed.shape[1]
    nibbles = b.split_fields(b.reshape(packed, (rows // height, columns, height // 2)), 4)
    return b.reshape(
        b.permute(nibbles, [0, 3, 2, 1] if by_halves else [0, 2, 3, 1]), (rows, columns)
    )


@converts("_weight_int4pack_mm_for_cpu")
def int4pack_mm_for_cpu(
    call: Call, x: Value, packed: Value, group_size: int, pairs: Value
) -> Value:
    b, rows = call.b, packed.shape[0]
    require_static(*packed.shape, *pairs.shape, group_size)
    if rows % 16:
        raise ValueError(f"a packed weight needs a multiple of 16 rows, not {rows}")
    if not (layout := probes.find_int4_cpu_layout()):
        raise UnsupportedError("PyTorch packs its weight in an unknown way on this processor")
    height, by_halves = layout
    whole = rows - rows % height
    parts = []
    if whole:
        blocks = b.narrow(packed, 0, 0, whole)
        parts.append(_unpack_row_blocks(b, blocks, height, by_halves=by_halves))
    if rest := rows - whole:
        parts.append(_unpack_row_blocks(b, b.narrow(packed, 0, whole, rest), rest, by_halves=False))
    # The CPU's kernel does not round the weight to 16 bits.
    return linear(call, x, _decode_int4(b, x, b.cat(parts, 0), group_size, pairs, torch.float32))


@converts("_weight_int4pack_mm")
def int4pack_mm(call: Call, x: Value, packed: Value, group_size: int, pairs: Value) -> Value:
    """The weight is in the order in which the 32 threads of a warp give it to `mma.m16n8k16`."""
    b = call.b
    require_static(*packed.shape, *pairs.shape, group_size)
    row_tiles, column_tiles, threads, words = packed.shape
    if threads != 32 or words not in (1, 2, 4):
        raise ValueError(f"a weight of {list(packed.shape)} was not packed for this op")
    # Four threads share each of a tile's eight rows, and their words cover 32 columns. In these,
    # nibble 4 * i + j of thread t is column 8 * j + 2 * t + i.
    nibbles = b.reshape(b.split_fields(packed, 4), (row_tiles, column_tiles, 8, 4, words, 2, 4))
    shape = 8 * row_tiles, 32 * words * column_tiles
    codes = b.reshape(b.permute(nibbles, [0, 2, 1, 4, 6, 3, 5]), shape)
    return linear(call, x, _decode_int4(b, x, codes, group_size, pairs, x.dtype))
