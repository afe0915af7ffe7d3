"""Keeps the strides of a tensor that an in-place op writes.

Tracing replaces the op by its functional form, and gives the tensor the strides of that one's
result. Only `copy_` keeps them, so the write is made to go through that.
"""

import torch
from torch import Tensor, fx
from torch._prims_common import is_contiguous_or_false
from torch.utils._python_dispatch import is_traceable_wrapper_subclass

from opmath._torch.schemas import get_op_name, get_traced_value

aten = torch.ops.aten

_OPERATORS = "iadd iand ifloordiv ilshift imod imul ior ipow irshift isub itruediv ixor".split()
# Ops that change the strides themselves, and those whose draws depend on them.
_EXEMPT_TAGS = {torch.Tag.inplace_view, torch.Tag.nondeterministic_seeded}


def _writes_elements(name: str) -> bool:
    if not name.endswith("_") or name.startswith("_") or name in ("copy_", "requires_grad_"):
        return name in _OPERATORS
    packet = getattr(aten, name, None)
    overloads = [getattr(packet, x) for x in packet.overloads()] if packet else []
    return bool(overloads) and all(_EXEMPT_TAGS.isdisjoint(op.tags) for op in overloads)


def _has_strides_to_keep(x: object) -> bool:
    if not isinstance(x, Tensor) or is_traceable_wrapper_subclass(x):
        return False
    return x.layout == torch.strided and not is_contiguous_or_false(x)


def keep_strides_of_written(graph: fx.Graph) -> None:
    """Turns `x.op_(...)` into `x.copy_(x.clone().op_(...))`, before functionalization."""
    for node in list(graph.nodes):
        if not node.args or not _writes_elements(get_op_name(node)):
            continue
        if _has_strides_to_keep(get_traced_value(x := node.args[0])):
            with graph.inserting_before(node):
                clone = graph.call_function(aten.clone.default, (x,))
                write = graph.node_copy(node)
            clone.meta = dict(node.meta)
            write.update_arg(0, clone)
            node.op, node.target, node.args, node.kwargs = (
                "call_function",
                aten.copy_.default,
                (x, write),
                {},
            )
