"""Traces `scaled_dot_product_attention` as one op, whatever the device."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor
from torch.overrides import TorchFunctionMode


def _attend(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attn_mask: Tensor | None = None,
    dropout_p: float = 0.0,
    is_causal: bool = False,
    scale: float | None = None,
    enable_gqa: bool = False,
) -> Tensor | None:
    """None for a call that the op cannot take."""
    if dropout_p or any(x.ndim != 4 for x in (query, key, value)):
        return None
    if key.shape != value.shape or query.shape[0] != key.shape[0]:
        return None
    if not enable_gqa and query.shape[1] != key.shape[1]:
        return None
    if attn_mask is not None and attn_mask.dtype == torch.bool:
        attn_mask = torch.where(attn_mask, query.new_zeros(()), -torch.inf)
    results: Sequence[Tensor] = torch.ops.aten._scaled_dot_product_flash_attention_for_cpu(
        query, key, value, 0.0, is_causal, attn_mask=attn_mask, scale=scale
    )
    return results[0]


class WholeAttention(TorchFunctionMode):
    """For CUDA, PyTorch would choose a kernel by the sizes and pad the mask, and so fix them."""

    def __torch_function__(
        self,
        function: Callable[..., Any],
        types: object,
        args: Sequence[Any] = (),
        kwargs: dict[str, Any] | None = None,
    ) -> Any:
        kwargs = kwargs or {}
        is_attention = function is F.scaled_dot_product_attention
        result = _attend(*args, **kwargs) if is_attention else None
        return function(*args, **kwargs) if result is None else result
