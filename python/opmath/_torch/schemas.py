"""What PyTorch knows of an op: its arguments, its effects and its decomposition."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import fx
from torch._ops import OpOverload as OpOverload


def bind_arguments(op: OpOverload, args: Sequence[Any], kwargs: dict[str, Any]) -> dict[str, Any]:
    """All arguments of a call by name, in the schema's order, with the defaults filled in."""
    return {
        argument.name: args[i]
        if i < len(args)
        else kwargs.get(argument.name, argument.default_value)
        for i, argument in enumerate(op._schema.arguments)
    }


def get_op_name(node: fx.Node) -> str:
    """`add_`, for a method, a function of `torch` or an ATen op of that name. Otherwise ""."""
    if node.op == "call_method":
        return str(node.target)
    module = getattr(node.target, "__module__", None) or ""
    is_op = node.op == "call_function" and module.partition(".")[0] in ("torch", "_operator")
    return str(getattr(node.target, "__name__", "")).partition(".")[0] if is_op else ""


def get_traced_value(operand: Any) -> Any:
    """The example of a node of Dynamo or of export. Anything else is returned as it is."""
    if not isinstance(operand, fx.Node):
        return operand
    return operand.meta.get("example_value", operand.meta.get("val"))


def has_side_effects(op: OpOverload) -> bool:
    return bool(op._schema.is_mutable or not op._schema.returns)


def returns_views(op: OpOverload) -> bool:
    # The unsafe ops hide from autograd that they do.
    return bool(op.is_view or op.name().startswith(("aten::unsafe_split", "aten::_unsafe_view")))


def draws_random_numbers(op: OpOverload) -> bool:
    # Attention has the tag even without dropout. With it, its converter refuses.
    return torch.Tag.nondeterministic_seeded in op.tags and "attention" not in op.name()


def is_collective(op: OpOverload) -> bool:
    return op.namespace in ("_c10d_functional", "_c10d_functional_autograd", "c10d", "_dtensor")


def find_decomposition(op: OpOverload) -> Callable[..., Any] | None:
    """PyTorch's own way to write `op` in other ops, if it has one."""
    from torch._decomp import decomposition_table

    if op.namespace == "prims":
        return getattr(op, "impl_aten", None)
    if op.namespace == "aten" and op in decomposition_table:
        return decomposition_table[op]
    return op.decompose if op._can_decompose() else None
