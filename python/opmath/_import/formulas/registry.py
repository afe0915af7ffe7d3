"""Finds the formula of an op."""

from collections.abc import Callable
from typing import Any, TypeVar

import torch
from torch import Tensor

from opmath._torch.schemas import OpOverload

Formula = Callable[..., Any]
"""Takes the op's own arguments. NotImplemented declines the call, as for one that eager refuses."""

_Function = TypeVar("_Function", bound=Formula)
FORMULAS: dict[str, Formula] = {}


def expands(*names: str) -> Callable[[_Function], _Function]:
    """A name stands for all overloads of an op. Without a namespace it is ATen's."""

    def register(function: _Function) -> _Function:
        FORMULAS.update(dict.fromkeys(names, function))
        return function

    return register


def find_formula(op: OpOverload) -> Formula | None:
    return FORMULAS.get(op.name().removeprefix("aten::").partition(".")[0])


def widen(x: Tensor) -> Tensor:
    """`x` in the type that eager computes it in."""
    return x.to(torch.promote_types(x.dtype, torch.float32)) if x.is_floating_point() else x
