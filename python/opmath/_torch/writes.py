"""Notices writes to tensors, by their version counters."""

import operator
from collections.abc import Callable, Mapping, Sequence
from contextvars import ContextVar
from typing import Any

import torch

from opmath._torch.trees import is_wrapper, list_parts

_get_version = operator.attrgetter("_version")


def _get_versions(tensors: Sequence[torch.Tensor]) -> list[int]:
    """Numbers that in-place ops raise. Tensors made under `inference_mode` have none."""
    try:
        return list(map(_get_version, tensors))
    except RuntimeError:
        return [0 if x.is_inference() else x._version for x in tensors]


_wrapper_versions: ContextVar[Mapping[int, tuple[int, int]] | None] = ContextVar(
    "wrapper_versions", default=None
)
"""By the `id` of a tensor inside a subclass: the `id` and the version of that wrapper."""


def get_stamps(tensors: Sequence[torch.Tensor]) -> tuple[Sequence[object], ...]:
    """A value that differs once one of `tensors` is replaced, or PyTorch has recorded a write."""
    ids = list(map(id, tensors))
    wrappers = _wrapper_versions.get()
    return ids, _get_versions(tensors), list(map(wrappers.get, ids)) if wrappers else ()


def stamp_wrappers(wrappers: Sequence[torch.Tensor]) -> list[tuple[int, int]]:
    """The `id` and the version of each tensor subclass."""
    with torch._C.DisableTorchFunctionSubclass():
        return list(zip(map(id, wrappers), _get_versions(wrappers), strict=True))


def watch_wrappers(function: Callable[..., Any], examples: Sequence[Any]) -> Callable[..., Any]:
    """A write to a tensor subclass raises only the wrapper's version, and a graph sees only the
    tensors inside. While `function` runs, `get_stamps` sees the wrappers' versions too."""
    positions = [i for i, x in enumerate(examples) if is_wrapper(x)]
    if not positions:
        return function
    # Flattening takes too long to do on each call.
    readers = [list(map(operator.attrgetter, list_parts(examples[i]))) for i in positions]
    last: tuple[object, Mapping[int, tuple[int, int]]] = None, {}

    def call(*inputs: Any) -> Any:
        nonlocal last
        wrappers = list(map(inputs.__getitem__, positions))
        stamps, (known, versions) = stamp_wrappers(wrappers), last
        # A part that is replaced shows by its own `id`, so only a write outdates the mapping.
        if stamps != known:
            stamped = zip(wrappers, stamps, readers, strict=True)
            versions = {id(read(x)): stamp for x, stamp, parts in stamped for read in parts}
            last = stamps, versions
        token = _wrapper_versions.set(versions)
        try:
            return function(*inputs)
        finally:
            _wrapper_versions.reset(token)

    return call
