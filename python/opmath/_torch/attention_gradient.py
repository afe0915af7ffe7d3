"""The gradient of attention, as an op that needs nothing from the forward pass but its inputs.

PyTorch's own ops take the forward result and its log-sum-exp, which the dialect's attention does
not give.
"""

import functools
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from opmath._torch.schemas import OpOverload, bind_arguments

aten = torch.ops.aten


@torch.library.custom_op("opmath::attention_backward", mutates_args=())
def attention_backward(
    gradient: Tensor,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    mask: Tensor | None,
    is_causal: bool,
    scale: float | None,
) -> tuple[Tensor, Tensor, Tensor]:
    """Runs only if the op falls back to PyTorch."""
    compute = torch.promote_types(query.dtype, torch.float32)
    groups = key.shape[1]
    g, q = (x.to(compute).unflatten(1, (groups, -1)) for x in (gradient, query))
    k, v = (x.to(compute).unsqueeze(2) for x in (key, value))
    factor = query.shape[-1] ** -0.5 if scale is None else scale
    scores = (q @ k.mT * factor).flatten(1, 2) + (0 if mask is None else mask)
    if is_causal:
        scores = scores + torch.full_like(scores[:1, :1], -torch.inf).triu(1)
    weights = aten._safe_softmax(scores, -1).unflatten(1, (groups, -1))
    of_scores = aten._softmax_backward_data(g @ v.mT, weights, -1, compute) * factor
    of_query, of_key, of_value = (
        x.to(query.dtype).contiguous()
        for x in ((of_scores @ k).flatten(1, 2), (of_scores.mT @ q).sum(2), (weights.mT @ g).sum(2))
    )
    return of_query, of_key, of_value


@attention_backward.register_fake
def _describe_results(_: Tensor, query: Tensor, key: Tensor, value: Tensor, *__: Any) -> Any:
    return tuple(x.new_empty(x.shape) for x in (query, key, value))


def _replace(op: OpOverload, *args: Any, **kwargs: Any) -> Any:
    named = bind_arguments(op, args, kwargs)
    query, key, is_causal = named["query"], named["key"], named["is_causal"]
    needs_bias_gradient = any(named.get("grad_input_mask", [])[3:])
    # CUDA's flash attention starts its causal mask from the last key.
    is_shifted = op is aten._scaled_dot_product_flash_attention_backward.default and is_causal
    if named["dropout_p"] or needs_bias_gradient or (is_shifted and query.shape[2] != key.shape[2]):
        return NotImplemented
    mask = named.get("attn_mask", named.get("attn_bias"))
    results = attention_backward(
        args[0], query, key, named["value"], mask, is_causal, named["scale"]
    )
    return (*results, None)[: len(op._schema.returns)]


def get_attention_gradients() -> dict[Any, Callable[..., Any]]:
    ops = (
        aten._scaled_dot_product_flash_attention_for_cpu_backward.default,
        aten._scaled_dot_product_flash_attention_backward.default,
        aten._scaled_dot_product_efficient_attention_backward.default,
        aten._scaled_dot_product_cudnn_attention_backward.default,
    )
    return {op: functools.partial(_replace, op) for op in ops}
