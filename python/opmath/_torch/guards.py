"""Dynamo's guards on weights."""

import copy
import operator
import sys
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import fx

from opmath._torch.version import get_release


def may_skip_weight_guards() -> bool:
    """Older releases take a weight's shape and strides to be unchanged while its module is, even if
    its `data` was assigned to."""
    return get_release() < (2, 14)


def cheapen_weight_guards(module: fx.GraphModule, examples: Sequence[Any]) -> None:
    """Dynamo flattens each of torchao's weights twice on every call, which for one token takes
    as long as half of the kernels. Reading the attributes that flattening would is as sound."""
    from torch._dynamo.guards import GuardBuilder
    from torch._dynamo.source import SubclassAttrListSource

    base = getattr(sys.modules.get("torchao.utils"), "TorchAOBaseTensor", None)
    context = torch._guards.TracingContext.try_get()
    if base is None or context is None:
        return
    guards, by_source = context.guards_context.dynamo_guards, defaultdict(list)
    for guard in guards:
        by_source[guard.originating_source].append(guard)
    for node, weight in zip(module.graph.find_nodes(op="placeholder"), examples, strict=True):
        source = getattr(node.meta.get("grapharg"), "source", None)
        if (
            source is None
            or getattr(type(weight), "__tensor_flatten__", None) is not base.__tensor_flatten__
        ):
            continue
        slow = [
            guard
            for guard in by_source[source] + by_source[SubclassAttrListSource(source)]
            if guard.create_fn
            in (GuardBuilder.TENSOR_SUBCLASS_METADATA_MATCH, GuardBuilder.EQUALS_MATCH)
        ]
        present, metadata = weight.__tensor_flatten__()
        # The tensors that it has are guarded one by one.
        absent = [n for n in getattr(weight, "optional_tensor_data_names", ()) if n not in present]
        if len(slow) == 2:
            guards.inner.difference_update(slow)
            guards.add(source.make_guard(_match_attributes(weight, list(metadata), absent)))


def _match_attributes(
    weight: Any, names: Sequence[str], absent: Sequence[str]
) -> Callable[..., None]:
    read = operator.attrgetter(*names, "__class__")
    expected = copy.deepcopy(read(weight))

    def check(other: Any) -> bool:
        for name in absent:
            if getattr(other, name) is not None:
                return False
        return bool(read(other) == expected)

    def add_guard(builder: Any, guard: Any) -> None:
        text = f"{guard.name} has the same {', '.join([*names, *absent])}"
        builder.get_guard_manager(guard).add_lambda_guard(check, [text], guard.user_stack)

    return add_guard
