"""A model as MLIR text."""

from collections.abc import Callable
from typing import Any

from opmath._api.names import name_inputs
from opmath._api.tracing import import_whole, trace_model
from opmath._backend.options import Options
from opmath._run import compiler
from opmath._torch import version
from opmath._torch.fx_tracing import tracing_alone


@version.check()
@tracing_alone()
def to_mlir(model: Callable[..., Any], *inputs: Any, stage: str = "opmath", **options: Any) -> str:
    """Returns `model`, traced on `inputs`, as a module with the function `main`.

    Its arguments are the model's parameters, buffers and other tensors, then those in `inputs`. Its
    results are the new values of any that the model changes in place, then the model's. `stage` is
    "opmath" for the ops as they are imported, or "linalg" for upstream's dialects only. `options`
    are those of `torch.compile`, but an unsupported op is always an error.
    """
    if stage not in ("opmath", "linalg"):
        raise ValueError(f"stage must be 'opmath' or 'linalg', not {stage!r}")
    parsed = Options.parse(options)
    program, weights = trace_model(model, inputs)
    names = name_inputs(model, inputs, {}, taken=[x.name for x in weights.values()])
    importer, results = import_whole(
        program.graph, weights, parsed, program.graph.find_nodes(op="placeholder"), names
    )
    text = importer.finish(results)
    return compiler.lower_to_linalg(text, parsed.expand_weights) if stage == "linalg" else text
