"""Symbolic sizes, and the shape environment that knows their ranges and guards."""

import contextlib
from typing import Any, NoReturn
from unittest import mock

import sympy
import torch
from torch import fx
from torch.utils._sympy.functions import Min

_GUESSED_SIZE = 64


def is_symbolic(value: object) -> bool:
    if isinstance(value, torch.Tensor) and value.layout == torch.strided:
        return any(map(is_symbolic, (*value.shape, *value.stride())))
    return isinstance(value, torch.SymInt | torch.SymFloat | torch.SymBool)


def depends_on_data(number: Any) -> bool:
    from torch.fx.experimental.symbolic_shapes import has_free_unbacked_symbols

    return has_free_unbacked_symbols(number)


def list_data_dependent_symbols(examples: Any) -> list[Any]:
    from torch.fx.experimental.symbolic_shapes import free_unbacked_symbols
    from torch.utils._pytree import tree_leaves

    return list(free_unbacked_symbols(list(filter(is_symbolic, tree_leaves(examples)))))


def makes_data_dependent_size(node: fx.Node) -> bool:
    return bool(node.meta.get("unbacked_bindings"))


def checks_data_dependent_size(node: fx.Node) -> bool:
    """Whether it is an assertion, or the condition of one."""
    example, aten = node.meta.get("val"), torch.ops.aten
    if isinstance(example, torch.SymBool):
        return depends_on_data(example) and not makes_data_dependent_size(node)
    return node.target in (aten._assert_scalar.default, aten.sym_constrain_range_for_size.default)


def is_never_negative(number: torch.SymInt) -> bool:
    """Whether each of its symbols is a count."""
    node = number.node
    return all(decide(node.shape_env, x >= 0) for x in node.expr.free_symbols)


def decide(shape_env: Any, condition: Any) -> bool | None:
    """What the guards and the symbols' ranges say of a SymPy condition."""
    known = shape_env._maybe_evaluate_static(condition)
    return None if known is None else bool(known)


def guard(shape_env: Any, condition: Any) -> bool:
    """Dynamo traces again when the answer changes. False, if only the data could tell."""
    return not depends_on_data(condition) and bool(shape_env.evaluate_expr(condition))


def refusing_guards(shape_env: Any) -> contextlib.AbstractContextManager[Any]:
    """Within it, a question about sizes that would need a new guard raises."""

    def refuse(condition: Any, *_: Any) -> NoReturn:
        raise RuntimeError(f"it needs a guard on {condition}")

    # PyTorch 2.11 lacks `error_on_new_guards`, but every release makes this check first.
    return mock.patch.object(shape_env, "_check_frozen", refuse)


def get_range(shape_env: Any, expr: Any) -> tuple[int, int | None]:
    """The least value of a size, and the greatest if it has one."""
    bounds = shape_env.bound_sympy(expr)
    return int(bounds.lower), int(bounds.upper) if bounds.upper < 2**62 else None


def list_assumptions(shape_env: Any) -> list[Any]:
    """What tracing took to be true, and does not follow from the symbols' ranges."""
    checked = (x for group in shape_env.deferred_runtime_asserts.values() for x in group)
    conditions = (shape_env.replace(x.expr) for x in (*shape_env.guards, *checked))
    # PyTorch 2.11's own Min does not see that 2 * n is at most 4 * n.
    conditions = (x.replace(Min, sympy.Min) for x in conditions)
    # By default the conditions are axioms, and each would prove itself.
    return [x for x in conditions if not shape_env._maybe_evaluate_static(x, axioms=())]


def get_hint(shape_env: Any, expr: Any) -> int:
    """Its value in the call that is being traced, with a guess for what the data decides."""
    known = shape_env.backed_var_to_val
    return int(expr.xreplace({x: known.get(x, _GUESSED_SIZE) for x in expr.free_symbols}))


def floor_divide(a: Any, b: Any) -> Any:
    from torch.utils._sympy.functions import FloorDiv

    return FloorDiv(a, b)


def interpret(expr: Any, symbols: dict[Any, fx.Proxy]) -> Any:
    """Adds the nodes that compute a SymPy expression."""
    from torch.utils._sympy.interp import sympy_interp
    from torch.utils._sympy.reference import PythonReferenceAnalysis

    return sympy_interp(PythonReferenceAnalysis, symbols, expr)
