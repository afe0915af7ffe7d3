"""The steps that the formats' decoders share.

A decoder is a pure expression of stored tensors, so that the compiler can evaluate any part of it.
It counts axes from the last, so that it also decodes a stack of experts.
"""

import torch
from torch import Tensor

FLOATS = (torch.float16, torch.bfloat16, torch.float32)
FLOAT8S = (torch.float8_e4m3fn, torch.float8_e5m2)

_E2M1 = (0.0, 0.5, 1.0, 1.5, 2.0, 3.0, 4.0, 6.0, -0.0, -0.5, -1.0, -1.5, -2.0, -3.0, -4.0, -6.0)


def ceil_div(size: int, step: int) -> int:
    return -(-size // step)


def count_words(codes: int, bits: int) -> int:
    return ceil_div(codes * bits, 32)


def unpack_words(words: Tensor, bits: int, count: int, axis: int) -> Tensor:
    """The first `count` codes of a stream that fills int32 words from their lowest bit."""
    mask, along_axis = (1 << bits) - 1, (-1,) + (1,) * (-1 - axis)
    if 32 % bits == 0:
        shifts = torch.arange(0, 32, bits, dtype=torch.int32, device=words.device)
        codes = (words.unsqueeze(axis) >> shifts.view(along_axis)) & mask
        codes = codes.flatten(axis - 1, axis)
        return codes if codes.shape[axis] == count else codes.narrow(axis, 0, count)

    # A code may straddle two words, so join the words that hold its first and its last bit.
    start = torch.arange(count, device=words.device) * bits
    low = words.index_select(axis, start >> 5).long() & 0xFFFFFFFF
    high = words.index_select(axis, (start + (bits - 1)) >> 5).long() << 32
    return (((low | high) >> (start & 31).view(along_axis)) & mask).int()


def look_up_e2m1(packed: Tensor) -> Tensor:
    """The f32 values of four-bit floats, stored two to a byte with the low nibble first."""
    codes = torch.stack([packed & 15, packed >> 4], -1).flatten(-2)
    return torch.tensor(_E2M1, dtype=torch.float32, device=packed.device)[codes.int()]


def dequantize(
    codes: Tensor, scale: Tensor, zero: Tensor | int | None, block: tuple[int, int]
) -> Tensor:
    """`(codes - zero) * scale` in the scale's type, with one scale for each block of a matrix."""
    rows, columns = codes.shape[-2:]
    # The blocks at an edge may be partial, and then no view separates the blocks.
    ragged = rows % block[0] != 0 or columns % block[1] != 0

    def spread(values: Tensor) -> Tensor:
        if not ragged:
            return values[..., :, None, :, None]
        values = values.repeat_interleave(block[0], -2).repeat_interleave(block[1], -1)
        return values[..., :rows, :columns]

    values = codes.to(scale.dtype)
    if not ragged:
        values = values.unflatten(-1, (-1, block[1])).unflatten(-3, (-1, block[0]))
    if isinstance(zero, Tensor):
        values = values - spread(zero.to(scale.dtype))
    elif zero is not None:
        values = values - zero
    return (values * spread(scale)).reshape(codes.shape)


def dequantize_scattered(
    codes: Tensor, scale: Tensor, zero: Tensor | int | None, g_idx: Tensor, axis: int
) -> Tensor:
    """As `dequantize`, where the code at position `k` of `axis` is in group `g_idx[k]`."""

    def pick(values: Tensor) -> Tensor:
        if g_idx.ndim == 1:
            return values.index_select(axis, g_idx)
        # Each expert has an order of its own.
        index = g_idx[..., :, None] if axis == -2 else g_idx[..., None, :]
        return values.gather(axis, index.long().expand(codes.shape))

    values = codes.to(scale.dtype)
    if isinstance(zero, Tensor):
        values = values - pick(zero.to(scale.dtype))
    elif zero is not None:
        values = values - zero
    return values * pick(scale)
