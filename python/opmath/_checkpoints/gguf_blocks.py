"""GGUF's block types. A block is a run of bytes that holds both the codes and their scales.

Each function takes blocks as `[..., bytes]`, and gives their f32 values as `[..., values]`.
"""

from collections.abc import Callable

import torch
from torch import Tensor

_IQ4_NL = (-127, -104, -83, -65, -49, -35, -22, -10, 1, 13, 25, 38, 53, 69, 89, 113)


def _half(blocks: Tensor, start: int) -> Tensor:
    return blocks[..., start : start + 2].view(torch.float16).float()


def _planes(packed: Tensor, bits: int, run: int) -> Tensor:
    """Each run of bytes gives the lowest field of all its bytes, then the next field, and so on."""
    shifts = torch.arange(0, 8, bits, dtype=torch.uint8, device=packed.device)
    fields = (torch.unflatten(packed, -1, (-1, 1, run)) >> shifts[:, None]) & ((1 << bits) - 1)
    return fields.flatten(-3)


def _centered(codes: Tensor, zero: int, scale: Tensor) -> Tensor:
    groups = torch.unflatten(codes, -1, (scale.shape[-1], -1)).float()
    return ((groups - zero) * scale[..., None]).flatten(-2)


def _offset(codes: Tensor, scale: Tensor, offset: Tensor) -> Tensor:
    groups = torch.unflatten(codes, -1, (scale.shape[-1], -1)).float()
    return (groups * scale[..., None] + offset[..., None]).flatten(-2)


def _five_bits(packed: Tensor) -> Tensor:
    return _planes(packed[..., 4:], 4, 16) | _planes(packed[..., :4], 1, 1) << 4


def _six_bit_scales(blocks: Tensor) -> tuple[Tensor, Tensor]:
    """The scales and offsets of Q4_K and Q5_K: eight of each, packed in twelve bytes."""
    first, second, rest = blocks[..., 4:8], blocks[..., 8:12], blocks[..., 12:16]
    scales = torch.cat([first & 63, (rest & 15) | (first >> 6) << 4], -1)
    minimums = torch.cat([second & 63, (rest >> 4) | (second >> 6) << 4], -1)
    return _half(blocks, 0) * scales.float(), -(_half(blocks, 2) * minimums.float())


def _q4_0(blocks: Tensor) -> Tensor:
    return _centered(_planes(blocks[..., 2:], 4, 16), 8, _half(blocks, 0))


def _q4_1(blocks: Tensor) -> Tensor:
    return _offset(_planes(blocks[..., 4:], 4, 16), _half(blocks, 0), _half(blocks, 2))


def _q5_0(blocks: Tensor) -> Tensor:
    return _centered(_five_bits(blocks[..., 2:]), 16, _half(blocks, 0))


def _q5_1(blocks: Tensor) -> Tensor:
    return _offset(_five_bits(blocks[..., 4:]), _half(blocks, 0), _half(blocks, 2))


def _q8_0(blocks: Tensor) -> Tensor:
    return blocks[..., 2:].view(torch.int8).float() * _half(blocks, 0)


def _q2_k(blocks: Tensor) -> Tensor:
    scale = _half(blocks, 80) * (blocks[..., :16] & 15).float()
    minimum = _half(blocks, 82) * (blocks[..., :16] >> 4).float()
    return _offset(_planes(blocks[..., 16:80], 2, 32), scale, -minimum)


def _q3_k(blocks: Tensor) -> Tensor:
    codes = _planes(blocks[..., 32:96], 2, 32) | _planes(blocks[..., :32], 1, 32) << 2
    scales = _planes(blocks[..., 96:104], 4, 8) | _planes(blocks[..., 104:108], 2, 4) << 4
    return _centered(codes, 4, _half(blocks, 108) * (scales.float() - 32))


def _q4_k(blocks: Tensor) -> Tensor:
    return _offset(_planes(blocks[..., 16:], 4, 32), *_six_bit_scales(blocks))


def _q5_k(blocks: Tensor) -> Tensor:
    codes = _planes(blocks[..., 48:], 4, 32) | _planes(blocks[..., 16:48], 1, 32) << 4
    return _offset(codes, *_six_bit_scales(blocks))


def _q6_k(blocks: Tensor) -> Tensor:
    codes = _planes(blocks[..., :128], 4, 64) | _planes(blocks[..., 128:192], 2, 32) << 4
    scales = blocks[..., 192:208].view(torch.int8)
    return _centered(codes, 32, _half(blocks, 208) * scales.float())


def _iq4_nl(blocks: Tensor) -> Tensor:
    table = torch.tensor(_IQ4_NL, dtype=torch.float32, device=blocks.device)
    return table[_planes(blocks[..., 2:], 4, 16).int()] * _half(blocks, 0)


DECODERS: dict[str, Callable[[Tensor], Tensor]] = {
    "Q4_0": _q4_0,
    "Q4_1": _q4_1,
    "Q5_0": _q5_0,
    "Q5_1": _q5_1,
    "Q8_0": _q8_0,
    "Q2_K": _q2_k,
    "Q3_K": _q3_k,
    "Q4_K": _q4_k,
    "Q5_K": _q5_k,
    "Q6_K": _q6_k,
    "IQ4_NL": _iq4_nl,
}


def decode(blocks: Tensor, *, block_type: str) -> Tensor:
    """Decodes `[..., blocks of a row, bytes]` to `[..., values of a row]`."""
    return DECODERS[block_type](blocks).flatten(-2)
