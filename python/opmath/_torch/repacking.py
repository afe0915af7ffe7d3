"""Keeps bitsandbytes' repacking of its weights out of traced graphs.

On a processor with AVX512-BF16, a 4-bit layer rewrites its weight during its first call in eval
mode. Traced, that would widen every weight, for a graph that runs only once.
"""

import contextlib
import sys
from collections.abc import Iterable, Iterator

import torch


def repack_now(weights: Iterable[object]) -> bool:
    """Does to those of bitsandbytes what their first call would. Returns whether there were any."""
    if (package := sys.modules.get("bitsandbytes")) is None:
        return False
    pending = [
        weight
        for weight in weights
        if isinstance(weight, package.nn.Params4bit)
        and weight.is_cpu
        and weight.quant_state is not None
        and not getattr(weight.quant_state, "packing_format_for_cpu", False)
    ]
    for weight in pending:
        repack = package.functional._convert_weight_packed_for_cpu
        weight.data, _ = repack(weight.data, weight.quant_state)
    return bool(pending)


@contextlib.contextmanager
def postpone_repacking(model: torch.nn.Module) -> Iterator[None]:
    """For tracing that must leave `model` as it is."""
    flag = "support_avx512bf16_for_cpu"
    layers = [layer for layer in model.modules() if getattr(layer, flag, False)]
    for layer in layers:
        setattr(layer, flag, False)
    try:
        yield
    finally:
        for layer in layers:
            setattr(layer, flag, True)
