"""Traces a model outside `torch.compile`."""

import re
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import fx
from torch.export.graph_signature import InputKind

from opmath._decompositions import get_decompositions
from opmath._weights import Weight


class _Function(torch.nn.Module):
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__()
        self.function = function

    def forward(self, *inputs: Any) -> Any:
        return self.function(*inputs)


def trace_model(
    model: Callable[..., Any], inputs: Sequence[Any]
) -> tuple[fx.Graph, dict[int, Weight]]:
    """A functional ATen graph, and those of its inputs that are weights, by position."""
    module = model if isinstance(model, torch.nn.Module) else _Function(model)
    with torch.no_grad():
        program = torch.export.export(module, tuple(inputs), strict=True)
        program = program.run_decompositions(get_decompositions())

    signature = program.graph_signature
    written = {spec.target for spec in signature.output_specs}
    # Export calls the tensors inside a subclass "parametrizations.weight.original0" and so on.
    weights = {
        position: Weight(
            re.sub(r"parametrizations\.(.*)\.original(\d+)$", r"\1[\2]", spec.target or ""),
            is_written=spec.target in written,
        )
        for position, spec in enumerate(signature.input_specs)
        if spec.kind != InputKind.USER_INPUT
    }
    return program.graph, weights
