"""Ops that are expanded while tracing, where the graph would otherwise not be what eager runs."""

import sys
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from opmath._torch.attention_gradient import get_attention_gradients
from opmath._torch.strides import get_stride_corrections

aten = torch.ops.aten


def get_decompositions() -> dict[Any, Callable[..., Any]]:
    from torch._higher_order_ops.out_dtype import out_dtype, out_dtype_fallback

    table: dict[Any, Callable[..., Any]] = {
        # `out_dtype` takes an op as its argument, which the importer could not represent.
        out_dtype: out_dtype_fallback,
        aten.native_dropout.default: _dropout,
        aten.native_dropout_backward.default: _dropout_backward,
        **get_attention_gradients(),
        **get_stride_corrections(),
    }
    if library := sys.modules.get("torch.ao.quantization.fx._decomposed"):
        ops = torch.ops.quantized_decomposed
        asymmetric = library.choose_qparams_per_token_asymmetric
        table |= {
            ops.choose_qparams.tensor: _choose_affine,
            ops.choose_qparams_symmetric.tensor: _choose_symmetric,
            # Its fake kernel gives other types than it does.
            ops.choose_qparams_per_token.default: library.choose_qparams_per_token,
            ops.choose_qparams_per_token_asymmetric.default: asymmetric,
            ops._choose_qparams_per_token_asymmetric_impl.default: asymmetric,
        }
    return table


def _dropout(x: Tensor, p: float, train: bool | None) -> Any:
    """As eager's dropout on the CPU: the same draws, and the scale rounded to the type of `x`."""
    if not x.is_cpu:
        return NotImplemented
    if train is False or p in (0, 1):
        kept = train is False or p == 0
        return x * kept, torch.full_like(x, kept, dtype=torch.bool)
    noise = aten.bernoulli.p(torch.empty_like(x), 1 - p)
    return x * (noise / (1 - p)), noise != 0


def _dropout_backward(gradient: Tensor, mask: Tensor, scale: float) -> Any:
    return gradient * (mask.to(gradient.dtype) * scale) if gradient.is_cpu else NotImplemented


def _get_reach(x: Tensor) -> tuple[Tensor, Tensor]:
    """How far `x` goes below zero, and above."""
    return x.amin().clamp(max=0).reshape(1), x.amax().clamp(min=0).reshape(1)


def _choose_affine(x: Tensor, low: int, high: int, eps: float, _: Any) -> tuple[Tensor, Tensor]:
    below, above = _get_reach(x)
    scale = ((above - below) / float(high - low)).float().clamp(min=eps)
    zero_point = low - (below.float() / scale).round().int()
    return scale.double(), zero_point.clamp(low, high).long()


def _choose_symmetric(
    x: Tensor, low: int, high: int, eps: float, dtype: torch.dtype
) -> tuple[Tensor, Tensor]:
    below, above = _get_reach(x)
    scale = (torch.maximum(-below, above) / ((high - low) / 2)).float().clamp(min=eps)
    return scale.double(), torch.full_like(scale, 128 * (dtype == torch.uint8), dtype=torch.int64)
