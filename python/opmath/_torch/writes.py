"""Notices writes to tensors, by their version counters."""

import operator
from collections.abc import Callable, Sequence
from typing import Any

import torch
import torch.fx.traceback

_get_version = operator.attrgetter("_version")


def get_versions(tensors: Sequence[torch.Tensor]) -> list[int]:
    """Numbers that in-place ops raise. Tensors made under `inference_mode` have none."""
    try:
        return list(map(_get_version, tensors))
    except RuntimeError:
        return [0 if x.is_inference() else x._version for x in tensors]


def forward_versions(function: Callable[..., Any], examples: Sequence[Any]) -> Callable[..., Any]:
    """A write to a tensor subclass raises only the wrapper's version, and a graph sees only the
    tensors inside. This raises theirs too, before it calls `function`."""
    from torch._subclasses.fake_tensor import get_plain_tensors
    from torch.utils._python_dispatch import is_traceable_wrapper_subclass
    from torch.utils.weak import WeakIdKeyDictionary

    positions = [i for i, x in enumerate(examples) if is_traceable_wrapper_subclass(x)]
    if not positions:
        return function
    seen = WeakIdKeyDictionary()
    last_state = None

    def call(*inputs: Any) -> Any:
        nonlocal last_state
        wrappers = [inputs[i] for i in positions]
        with torch._C.DisableTorchFunctionSubclass():
            versions = get_versions(wrappers)
        if (state := (list(map(id, wrappers)), versions)) != last_state:
            for wrapper, version in zip(wrappers, versions, strict=True):
                if seen.get(wrapper) != version:
                    inner = [
                        x for x in get_plain_tensors(wrapper, out=[]) if isinstance(x, torch.Tensor)
                    ]
                    torch.autograd.graph.increment_version(inner)
                    seen[wrapper] = version
            last_state = state
        return function(*inputs)

    return call
