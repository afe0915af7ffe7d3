"""Random ops that fill a tensor in place.

Which element gets which draw depends on the tensor's strides. Tracing replaces such an op by a
functional one that fills a copy, whose strides may differ.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import torch
from torch import Tensor, fx

aten = torch.ops.aten

_METHODS: dict[object, str] = {
    aten.bernoulli.p: "bernoulli_",
    aten.cauchy.default: "cauchy_",
    aten.exponential.default: "exponential_",
    aten.geometric.default: "geometric_",
    aten.log_normal.default: "log_normal_",
    aten.normal_functional.default: "normal_",
    aten.uniform.default: "uniform_",
}


def is_out_of_place(meta: Mapping[str, Any]) -> bool:
    """Whether the program called `bernoulli`, which traces as `bernoulli_` does."""
    sources = [source for _, source in meta.get("source_fn_stack", ())[-1:]]
    return sources in (["bernoulli"], [torch.bernoulli])


def find_filling_method(node: fx.Node) -> str | None:
    """The in-place method that `node` stands for, if any."""
    return None if is_out_of_place(node.meta) else _METHODS.get(node.target)


def fill(method: str, strides: Sequence[int], like: Tensor, *args: Any, **kwargs: Any) -> Tensor:
    """Draws into a new tensor that has the `strides` of the one that the program fills."""
    tensor = torch.empty_strided(like.shape, strides, dtype=like.dtype, device=like.device)
    drawn: Tensor = getattr(tensor, method)(*args, **kwargs)
    return drawn
