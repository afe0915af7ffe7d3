"""Ops that are made of matrix products."""

import math
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from opmath._import.formulas.registry import expands, widen

# A loss over more chunks would make too large a program.
_MAX_CHUNKS = 64


@expands("addbmm")
def addbmm(x: Tensor, lhs: Tensor, rhs: Tensor, *, beta: Any = 1, alpha: Any = 1) -> Tensor:
    return torch.addmm(x, lhs.transpose(0, 1).flatten(1), rhs.flatten(0, 1), beta=beta, alpha=alpha)


@expands("linalg_matrix_exp")
def matrix_exp(a: Tensor) -> Any:
    """A Taylor series of each matrix scaled to a norm below 1/2, which is then squared back."""
    a = a.double()
    norms = a.abs().sum(-2, keepdim=True).amax(-1, keepdim=True)
    squarings = (norms.log2().ceil() + 1).nan_to_num(0, 0, 0).clamp(min=0)
    scaled = a * torch.exp2(-squarings)
    result = identity = torch.eye(a.shape[-1], dtype=a.dtype, device=a.device)
    for k in range(14, 0, -1):
        result = identity + scaled @ result / k
    _, result = torch.ops.higher_order.while_loop(
        lambda left, _: (left > 0).any(),
        lambda left, x: (left - 1, torch.where(left > 0, x @ x, x)),
        (squarings.contiguous(), result.contiguous()),
        (),
    )
    return result


@expands("_scaled_dot_product_flash_attention_for_cpu")
def attention_with_log_sum_exp(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    dropout: float = 0,
    is_causal: bool = False,
    *,
    attn_mask: Tensor | None = None,
    scale: float | None = None,
) -> tuple[Tensor, Tensor]:
    """The converter gives only the first result."""
    output, _ = torch.ops.aten._scaled_dot_product_flash_attention_for_cpu(
        query, key, value, dropout, is_causal, attn_mask=attn_mask, scale=scale
    )
    keys = widen(key).repeat_interleave(query.shape[1] // key.shape[1], 1)
    scores = widen(query) @ keys.mT * (query.shape[-1] ** -0.5 if scale is None else scale)
    if attn_mask is not None:
        scores = scores + attn_mask
    if is_causal:
        scores = scores.masked_fill(torch.ones_like(scores, dtype=torch.bool).triu(1), -math.inf)
    totals = scores.logsumexp(-1)
    return output, totals.masked_fill(totals == -math.inf, 0)


@expands("torch_nn::_linear_cross_entropy_batch_chunked_no_reduction")
def cross_entropy_by_chunks(
    x: Tensor,
    matrix: Tensor,
    target: Tensor,
    bias: Tensor | None,
    weight: Tensor | None,
    ignored: int,
    chunk: int,
    *_: Any,
) -> Any:
    """Only one chunk's logits are in memory at a time."""
    if len(x) > _MAX_CHUNKS * chunk:
        return NotImplemented
    bias, weight = (None if t is None else widen(t) for t in (bias, weight))
    losses = [
        F.cross_entropy(
            F.linear(widen(rows), widen(matrix), bias),
            widen(classes),
            weight,
            ignore_index=ignored,
            reduction="none",
        )
        for rows, classes in zip(x.split(chunk), target.split(chunk), strict=True)
    ]
    return torch.cat(losses)


@expands("torch_nn::_linear_cross_entropy_batch_chunked")
def reduced_cross_entropy_by_chunks(*arguments: Any) -> Any:
    x, matrix, target, bias, weight, reduction, ignored, smoothing, chunk, *rest = arguments
    losses = cross_entropy_by_chunks(x, matrix, target, bias, weight, ignored, chunk)
    needs_gradients = any(rest[-3:])
    if losses is NotImplemented or smoothing or needs_gradients:
        return NotImplemented
    divisor: Any = len(x) if reduction == "mean" else 1
    if reduction == "mean" and not target.is_floating_point():
        counts = target != ignored
        divisor = torch.where(
            counts, 1 if weight is None else widen(weight)[target * counts], 0
        ).sum()
    return losses.sum() / divisor, None, None, None
