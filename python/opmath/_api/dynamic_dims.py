"""The dynamic sizes of a `torch.export` program, kept in an artifact."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import fx
from torch.export import Dim, ExportedProgram

from opmath._errors import StaticShapesNeededError
from opmath._import.importer import get_example
from opmath._ir.sizes import Size, is_dynamic, to_shape
from opmath._torch import symbolic


def find(program: ExportedProgram) -> list[dict[int, Any]]:
    """For each tensor that it takes, the `Dim`s with which to trace it again."""
    given = program.graph_signature.user_inputs
    examples = [
        get_example(x) for x in program.graph.find_nodes(op="placeholder") if x.name in given
    ]
    return [
        {dim: _to_dim(size) for dim, size in enumerate(x.shape) if _is_free(size)}
        for x in examples
        if isinstance(x, torch.Tensor)
    ]


def _is_free(size: Any) -> bool:
    return isinstance(size, torch.SymInt) and bool(size.node.expr.free_symbols)


def _to_dim(size: Any) -> Any:
    least, greatest = symbolic.get_range(size.node.shape_env, size.node.expr)
    return Dim.AUTO(min=least, max=greatest)


def find_ranges(
    symbols: Sequence[Size], given: Sequence[fx.Node], dims: Sequence[dict[int, Any]]
) -> dict[Size, list[int]]:
    """The values of `symbols` for which the traced graph holds. Raises if no ranges say that."""
    tensors = [x for x in given if isinstance(get_example(x), torch.Tensor)]
    shapes = [to_shape(get_example(x).shape) for x in tensors]
    for node, shape, wanted in zip(tensors, shapes, dims, strict=False):
        for dim in wanted:
            if not is_dynamic(shape[dim]):
                raise StaticShapesNeededError(
                    f"it needs {node.name}.shape[{dim}] to be {shape[dim]}"
                )
    for symbol in symbols:
        # A caller finds each symbol as a size of some input.
        if not any(symbol in shape for shape in shapes):
            raise StaticShapesNeededError(f"it has the size {symbol}, which is no polynomial")
    if symbols and (assumptions := symbolic.list_assumptions(symbols[0].shape_env)):
        raise StaticShapesNeededError(f"it needs {assumptions[0]}")
    return {symbol: _get_range(symbol) for symbol in symbols}


def _get_range(symbol: Size) -> list[int]:
    least, greatest = symbolic.get_range(symbol.shape_env, symbol.expr)
    # PyTorch traces each size as 2 or more, and lets 1 take the same path.
    return [least if least > 2 else 1, *([] if greatest is None else [greatest])]
