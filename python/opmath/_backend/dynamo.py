"""The `torch.compile` backend."""

import dataclasses
import functools
import logging
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import torch
from torch import fx

from opmath._backend.options import Options
from opmath._backend.partition import Build, partition
from opmath._backend.recomputation import find_recomputed_nodes
from opmath._errors import FallbackWarning, StaticShapesNeededError
from opmath._run import executable
from opmath._torch import aot
from opmath._torch.fx_tracing import outside_tracing, retrace, tracing_alone
from opmath._torch.guards import cheapen_weight_guards
from opmath._torch.repacking import repack_now
from opmath._torch.weights import Weight
from opmath._torch.writes import watch_wrappers

# All give the same kernels. These say whether a GPU replays a CUDA graph.
_MODES = {
    "default": False,
    "lite": False,
    "reduce-overhead": True,
    "max-autotune": True,
    "max-autotune-no-cudagraphs": False,
}


@tracing_alone()
def compile_for_dynamo(
    module: fx.GraphModule,
    example_inputs: Sequence[Any],
    *,
    options: Mapping[str, Any] | None = None,
    mode: str | None = None,
) -> Callable[..., Any]:
    if mode not in (None, *_MODES):
        raise ValueError(f"there is no mode {mode!r}: PyTorch has {', '.join(_MODES)}")
    parsed = dataclasses.replace(Options.parse(options or {}), replays=_MODES[mode or "default"])

    with outside_tracing():
        if repack_now(aot.list_replaced_inputs(module, example_inputs)):
            aot.trace_again()
    cheapen_weight_guards(module, example_inputs)
    compiled = aot.lower_to_aten(
        module, example_inputs, functools.partial(compile_aten, parsed), find_recomputed_nodes
    )
    return watch_wrappers(compiled, example_inputs) if parsed.freeze else compiled


def compile_aten(
    options: Options, graph: fx.GraphModule, weights: Mapping[int, Weight]
) -> Callable[..., Any]:
    def build(text: str, place: torch.device) -> Callable[..., Any]:
        return executable.build(text, options.flags, place, options.replays)

    try:
        return _compile_graph(graph, options, weights, build)
    except StaticShapesNeededError as reason:
        logging.getLogger("opmath").info("a graph is compiled for each shape: %s", reason)
    return _specialize_on_call(graph, lambda fixed: _compile_graph(fixed, options, weights, build))


def _compile_graph(
    module: fx.GraphModule, options: Options, weights: Mapping[int, Weight], build: Build
) -> Callable[..., Any]:
    # A backward graph, or one for a new shape, is compiled outside Dynamo's own lock.
    with tracing_alone():
        graph, fallbacks = partition(module.graph, options, weights, build)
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
            with tracing_alone():
                compiled[key] = compiled.get(key) or compile_fixed(retrace(graph, inputs))
        return compiled[key](*inputs)

    return call
