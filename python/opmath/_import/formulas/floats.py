"""Ops on the parts of a float."""

import math
from typing import Any

import torch
from torch import Tensor

from opmath._import.formulas.registry import expands
from opmath._ir.function import BIT_TYPES


@expands("angle")
def angle(x: Tensor) -> Tensor:
    x = x.double()
    return torch.where(x.isnan(), x, x.signbit().double() * math.pi)


@expands("frexp")
def frexp(x: Tensor) -> tuple[Tensor, Tensor]:
    """In f64, where a subnormal number is first scaled into the normal range."""
    wide, field = x.double(), 0x7FF << 52
    is_tiny = wide.abs() < torch.finfo(wide.dtype).tiny
    bits = torch.where(is_tiny, wide * 2.0**64, wide).view(torch.int64)
    exponent = ((bits & field) >> 52) - 1022 - 64 * is_tiny
    mantissa = ((bits & ~field) | (1022 << 52)).view(wide.dtype)
    is_split = wide.isfinite() & (wide != 0)
    return torch.where(is_split, mantissa, wide), torch.where(is_split, exponent, 0)


@expands("nextafter")
def nextafter(x: Tensor, toward: Tensor) -> Any:
    """The bits of a float count up with its magnitude."""
    dtype = torch.result_type(x, toward)
    if not dtype.is_floating_point:
        return NotImplemented
    x, toward = x.to(dtype), toward.to(dtype)
    bits = x.abs().view(BIT_TYPES[dtype.itemsize])
    grows = (x == 0) | ((x > 0) == (toward > x))
    moved = torch.where(grows, bits + 1, bits - 1).view(dtype)
    moved = moved.copysign(torch.where(x == 0, toward, x))
    return torch.where(
        x.isnan() | toward.isnan(), x + toward, torch.where(x == toward, toward, moved)
    )


@expands("logcumsumexp")
def logcumsumexp(x: Tensor, dim: int) -> Tensor:
    """Each step doubles how far back an element reaches."""
    if x.ndim == 0:
        return x
    x = x.double().movedim(dim, 0)
    for step in range((len(x) - 1).bit_length()):
        x = torch.cat([x[: 2**step], torch.logaddexp(x[: -(2**step)], x[2**step :])])
    return x.movedim(0, dim)
