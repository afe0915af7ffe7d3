"""The `torch.compile` backend."""

import functools
import logging
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import torch
from torch import fx

from opmath._backend.options import Options
from opmath._backend.partition import partition
from opmath._backend.widening import find_recomputed_nodes
from opmath._errors import FallbackWarning, StaticShapesNeededError
from opmath._run import executable
from opmath._torch import aot
from opmath._torch.fx_tracing import outside_tracing, retrace
from opmath._torch.guards import cheapen_weight_guards
from opmath._torch.repacking import repack_now
from opmath._torch.weights import Weight
from opmath._torch.writes import forward_versions


def compile_for_dynamo(
    module: fx.GraphModule,
    example_inputs: Sequence[Any],
    *,
    options: Mapping[str, Any] | None = None,
    mode: str | None = None,
) -> Callable[..., Any]:
    if mode is not None:
        raise ValueError(f"opmath has no mode {mode!r}: use `options` instead")
    parsed = Options.parse(options or {})

    with outside_tracing():
        if repack_now(aot.list_replaced_inputs(module, example_inputs)):
            aot.trace_again()
    cheapen_weight_guards(module, example_inputs)
    compiled = aot.lower_to_aten(
        module, example_inputs, functools.partial(compile_aten, parsed), find_recomputed_nodes
    )
    return forward_versions(compiled, example_inputs) if parsed.freeze else compiled


def compile_aten(
    options: Options, graph: fx.GraphModule, weights: Mapping[int, Weight]
) -> Callable[..., Any]:
    try:
        return _compile_graph(graph, options, weights)
    except StaticShapesNeededError as reason:
        logging.getLogger("opmath").info("a graph is compiled for each shape: %s", reason)
    return _specialize_on_call(graph, lambda fixed: _compile_graph(fixed, options, weights))


def _compile_graph(
    module: fx.GraphModule, options: Options, weights: Mapping[int, Weight]
) -> Callable[..., Any]:
    graph, fallbacks = partition(
        module.graph,
        options,
        weights,
        lambda text, place: executable.build(text, options.flags, place),
    )
    if fallbacks:
        lines = "".join(f"\n  {reason}" for reason in fallbacks)
        warnings.warn(f"some ops run in PyTorch:{lines}", FallbackWarning, stacklevel=1)
    return fx.GraphModule(module, graph).forward


def _specialize_on_call(
    graph: fx.GraphModule, compile_fixed: Callable[[fx.GraphModule], Callable[..., Any]]
) -> Callable[..., Any]:
    """For a graph that cannot keep its sizes dynamic: it is compiled for each that it meets."""
    compiled: dict[tuple[Any, ...], Callable[..., Any]] = {}

    def call(*inputs: Any) -> Any:
        key = tuple((x.shape, x.stride()) if isinstance(x, torch.Tensor) else x for x in inputs)
        if key not in compiled:
            compiled[key] = compile_fixed(retrace(graph, inputs))
        return compiled[key](*inputs)

    return call
