"""A report of what compiling makes of a model."""

from collections.abc import Callable
from typing import Any

import torch

from opmath._api.tracing import trace_model
from opmath._backend.options import Options
from opmath._backend.partition import partition
from opmath._run import compiler, devices
from opmath._torch import version
from opmath._torch.fx_tracing import tracing_alone


@version.check()
@tracing_alone()
def explain(model: Callable[..., Any], *inputs: Any, **options: Any) -> str:
    """Returns a report on `model`, traced on `inputs`, which it does not run.

    It has each weight's format, bytes and kernel, or where and why it is widened; each kernel's
    roundings; and the ops that run in PyTorch. `options` are those of `torch.compile`.
    """
    parsed = Options.parse(options)
    program, weights = trace_model(model, inputs, only_tensors=True)
    reports = []

    def describe(text: str, place: torch.device) -> Callable[..., Any]:
        target = devices.get_device(place).get_flags()
        reports.append(
            compiler.emit(text, (*target, *parsed.flags), "report").decode(errors="replace")
        )
        return describe  # Any function will do: the graph is never called.

    _, fallbacks = partition(program.graph, parsed, weights, describe)
    if len(reports) > 1:
        reports = [f"Part {i} of {len(reports)}\n{text}" for i, text in enumerate(reports, start=1)]
    listed = "".join(f"\n  {reason}" for reason in fallbacks)
    return "".join([*reports, f"Fallbacks:{listed or ' none'}\n"])
