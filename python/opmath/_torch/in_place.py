"""Keeps the strides of a tensor that an in-place op writes.

Tracing replaces the op by its functional form, and gives the tensor the strides of that one's
result. Only `copy_` keeps them, so the write is made to go through that.
"""

import operator
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, fx
from torch._prims_common import is_contiguous_or_false
from torch.utils._python_dispatch import is_traceable_wrapper_subclass

_OPERATORS = {
    getattr(operator, f"i{name}")
    for name in "add and floordiv lshift mod mul or pow rshift sub truediv xor".split()
}
# Ops that change the strides themselves, and those whose draws depend on them.
_EXEMPT_TAGS = {torch.Tag.inplace_view, torch.Tag.nondeterministic_seeded}


def _writes_elements(node: fx.Node) -> bool:
    if node.op != "call_method":
        return node.op == "call_function" and node.target in _OPERATORS
    name = str(node.target)
    packet = (
        getattr(torch.ops.aten, name, None)
        if name.endswith("_") and not name.startswith("_")
        else None
    )
    if packet is None or name in ("copy_", "requires_grad_"):
        return False
    return _EXEMPT_TAGS.isdisjoint(
        tag for x in packet.overloads() for tag in getattr(packet, x).tags
    )


def _through_copy(write: Callable[..., Tensor]) -> Callable[..., Tensor]:
    def write_through_copy(x: Tensor, *args: Any, **kwargs: Any) -> Tensor:
        return x.copy_(write(x.clone(), *args, **kwargs))

    return write_through_copy


def keep_strides_of_written(graph: fx.Graph) -> None:
    """Rewrites Dynamo's graph."""
    for node in filter(_writes_elements, graph.nodes):
        x = node.args[0].meta.get("example_value") if isinstance(node.args[0], fx.Node) else None
        is_plain = (
            isinstance(x, Tensor)
            and x.layout == torch.strided
            and not is_traceable_wrapper_subclass(x)
        )
        if is_plain and not is_contiguous_or_false(x):
            write = getattr(Tensor, str(node.target)) if node.op == "call_method" else node.target
            node.op, node.target = "call_function", _through_copy(write)
