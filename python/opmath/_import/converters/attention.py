"""Scaled dot-product attention."""

import math
from collections.abc import Sequence
from typing import Any

from opmath._errors import UnsupportedError
from opmath._import.converters.registry import Call, converts
from opmath._ir.builder import Builder, View
from opmath._ir.function import Value


def _unrepeat(b: Builder, x: Value) -> Value:
    """Models repeat each head of keys for its group of queries. The kernel can share it."""
    if not isinstance(x, View) or not isinstance(repeated := x.source, View):
        return x
    batch, _, *matrix = x.shape
    if repeated.rank != 5 or (repeated.shape[0], *repeated.shape[3:]) != (batch, *matrix):
        return x
    if repeated.source.shape != (batch, repeated.shape[1], 1, *matrix):
        return x
    return b.reshape(repeated.source, (batch, repeated.shape[1], *matrix))


def _group_heads(b: Builder, operands: Sequence[Value], key: Value) -> list[Value]:
    """Gives each group of heads that share a head of `key` a dimension of its own."""
    heads, groups = operands[0].shape[1], key.shape[1]

    def split_heads(x: Value) -> Value:
        batch, count, *matrix = (1,) * (4 - x.rank) + x.shape
        split = (groups, heads // groups) if count == heads != groups else (count, 1)
        return b.reshape(x, (batch, *split, *matrix))

    return list(map(split_heads, operands))


def _expand_mask(b: Builder, mask: Value | None, key: Value) -> list[Value]:
    return [b.expand(mask, (*mask.shape[:-1], key.shape[2]))] if mask else []


def _get_attributes(query: Value, is_causal: bool, scale: float | None) -> dict[str, object]:
    head_size = int(query.shape[-1])
    return {
        "scale": 1 / math.sqrt(head_size) if scale is None else float(scale),
        "causal": ... if is_causal else None,
    }


@converts("_scaled_dot_product_flash_attention_for_cpu")
def attention(
    call: Call,
    query: Value,
    key: Value,
    value: Value,
    dropout: float,
    is_causal: bool,
    mask: Value | None,
    scale: float | None,
) -> Any:
    unused = [None] * (len(call.result) - 1)
    if dropout:
        raise UnsupportedError("it has dropout")
    if call.used - {0}:
        return NotImplemented
    b, result = call.b, call.result[0]
    shared = _unrepeat(b, key), _unrepeat(b, value)
    if shared[0].shape == shared[1].shape:
        key, value = shared
    if 0 in (*result.shape, *key.shape):
        return [b.full(0, result.shape, result.dtype), *unused]
    operands = _group_heads(b, [query, key, value, *_expand_mask(b, mask, key)], key)
    shape = (*operands[0].shape[:-1], value.shape[-1])
    attributes = _get_attributes(query, is_causal, scale)
    output = b.add_op("attention", operands, shape, result.dtype, **attributes)
    return [b.reshape(output, result.shape), *unused]


@converts("opmath::attention_backward")
def attention_backward(
    call: Call,
    gradient: Value,
    query: Value,
    key: Value,
    value: Value,
    mask: Value | None,
    is_causal: bool,
    scale: float | None,
) -> list[Value]:
    b, inputs = call.b, [query, key, value]
    if 0 in (*gradient.shape, *key.shape):
        return [b.full(0, x.shape, x.dtype) for x in inputs]
    operands = _group_heads(b, [gradient, *inputs, *_expand_mask(b, mask, key)], key)
    attributes = _get_attributes(query, is_causal, scale)
    results = b.add_op_like("attention_backward", operands, operands[1:4], **attributes)
    return [b.reshape(result, x.shape) for result, x in zip(results, inputs, strict=True)]


@converts("_scaled_dot_product_flash_attention")
def flash_attention(call: Call, query: Value, key: Value, *rest: Any) -> Any:
    value, dropout, is_causal, _, scale = rest
    if is_causal and query.shape[2] != key.shape[2]:
        raise UnsupportedError("its causal mask starts from the last key")
    return attention(call, query, key, value, dropout, is_causal, None, scale)


@converts("_scaled_dot_product_efficient_attention", "_scaled_dot_product_cudnn_attention")
def biased_attention(call: Call, *arguments: Any) -> Any:
    query, key, value, bias, _, dropout, is_causal, *_, scale = arguments
    return attention(call, query, key, value, dropout, is_causal, bias, scale)
