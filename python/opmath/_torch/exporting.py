"""Adjustments to `torch.export`."""

import contextlib
import re
import warnings
from collections.abc import Iterator
from typing import Any
from unittest import mock

import torch
from torch.export import ExportedProgram

from opmath._errors import CompileError
from opmath._torch.decompositions import get_decompositions
from opmath._torch.in_place import keep_strides_of_written
from opmath._torch.split_ops import join_split_ops


def trace_data_as_detach() -> contextlib.AbstractContextManager[Any]:
    """Export makes a constant without values of `x.data`, and crashes if that is written to."""
    from torch._dynamo.variables.tensor import TensorVariable

    def detach(tensor: Any, translator: Any) -> Any:
        return tensor.call_method(translator, "detach", [], {})

    return mock.patch.object(TensorVariable, "method_attr_data", detach)


def removing_leaked_hooks() -> contextlib.AbstractContextManager[Any]:
    """An export that fails in PyTorch 2.11 leaves a global hook, which breaks later ones."""
    return mock.patch.dict(torch.nn.modules.module._global_buffer_registration_hooks)


def decompose(program: ExportedProgram) -> ExportedProgram:
    join_split_ops(program.graph)
    keep_strides_of_written(program.graph)
    program.graph_module.recompile()
    try:
        decomposed: ExportedProgram = program.run_decompositions(get_decompositions())
    except AssertionError as error:
        if not re.search(
            "compiled_fn to be GraphModule|Aliased inputs|view input mutations", str(error)
        ):
            raise
        raise CompileError(
            "an exported model cannot write to a tensor that shares memory with another"
        ) from error
    return decomposed


@contextlib.contextmanager
def refuse_assigned_buffers() -> Iterator[None]:
    """Export drops an assignment to a buffer, with only a warning."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.filterwarnings("always", ".*side effects")
        yield
    for x in caught:
        if re.search(r"side effects.*\._buffers", str(x.message)):
            raise CompileError(
                "an exported model cannot assign to a buffer, even with +=: use copy_ or add_"
            )
        warnings.warn_explicit(x.message, x.category, x.filename, x.lineno)


def separate_tensors(values: Any) -> Any:
    """`values` with an object of its own for each tensor. Export takes equal ones as one input."""
    from torch.utils._pytree import tree_map_only

    return tree_map_only(torch.Tensor, torch.Tensor.detach, values)


def list_tensors(values: Any) -> list[torch.Tensor]:
    """In the order of an exported program's inputs."""
    from torch.utils._pytree import tree_leaves

    return [x for x in tree_leaves(values) if isinstance(x, torch.Tensor)]
