"""The tensors that an artifact holds: each weight once, as its kernels read it."""

from collections.abc import Mapping

import torch
from torch import Tensor

from opmath._backend.options import Options
from opmath._run import compiler, devices
from opmath._run.prepared import allocate_outputs
from opmath._run.runtime import Program


def compile_with_weights(
    text: str, options: Options, place: torch.device, weights: Mapping[str, Tensor]
) -> tuple[bytes, Mapping[str, Tensor]]:
    """Returns an artifact that has no weights yet, and those that it takes."""
    device = devices.get_device(place)
    flags = *device.get_flags(), *options.flags
    artifact = compiler.compile_to_artifact(text, (*flags, "--store-prepared"))
    try:
        functions = Program(artifact).functions
    except RuntimeError:
        # The code is for another processor, which must then pack the weights itself.
        return compiler.compile_to_artifact(text, flags), weights
    if "store" not in functions:
        return artifact, weights

    store = functions["store"]
    sources = [_copy_densely(weights[x["name"]]) for x in store.manifest["inputs"]]
    results = allocate_outputs(store, device)
    for result in results:
        result.zero_()  # Padding is never written, and must not carry old memory into the file.
    device.bind(store)([*sources, *results], ())
    device.wait()

    # The results of `store` are the last named inputs.
    names = [x["name"] for x in functions["main"].manifest["inputs"] if "name" in x]
    stored = {name: weights[name] for name in names[: -len(results)] if name in weights}
    return artifact, stored | dict(zip(names[-len(results) :], results, strict=True))


def _copy_densely(weight: Tensor) -> Tensor:
    """Unless it is dense already, and starts where its storage does, which is aligned."""
    if weight.is_contiguous() and weight.storage_offset() == 0 and not weight.is_neg():
        return weight
    return weight.detach().clone(memory_format=torch.contiguous_format)
