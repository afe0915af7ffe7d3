"""Finds the tensors of a model, and makes copies of it that hold other ones."""

from collections.abc import Callable, Iterator
from typing import Any

from torch import Tensor, nn

from opmath._torch.trees import map_parts

_TENSOR_HOLDERS = ("_parameters", "_buffers")


def list_own_tensors(module: nn.Module) -> Iterator[tuple[str, Tensor]]:
    """Its parameters, its buffers and its plain attributes."""
    holders: tuple[dict[str, Any], ...] = module._parameters, module._buffers, vars(module)
    for holder in holders:
        # `isinstance` would run Python code for each value that is no tensor.
        yield from ((name, x) for name, x in holder.items() if Tensor in type(x).__mro__)


def join(path: str, name: str) -> str:
    return f"{path}.{name}" if path else name


def copy_shallowly(module: nn.Module) -> Any:
    copy = object.__new__(type(module))
    vars(copy).update(vars(module))
    return copy


def replicate(
    module: nn.Module,
    replace: Callable[[str, Tensor], Tensor],
    adjust: Callable[[str, nn.Module, Any], bool],
    path: str = "",
) -> Any:
    """A copy of the tree of `module`, in which `replace` has given each plain tensor.

    `adjust` gets each path, module and copy, and returns whether the copy is left as it is then.
    """
    copy = copy_shallowly(module)
    if adjust(path, module, copy):
        return copy
    attributes = vars(copy)
    attributes |= {name: dict(attributes[name]) for name in _TENSOR_HOLDERS}
    for name, tensor in list_own_tensors(module):
        holder = next((attributes[x] for x in _TENSOR_HOLDERS if name in attributes[x]), attributes)
        holder[name] = map_parts(tensor, join(path, name), replace)
    attributes["_modules"] = {
        name: None if child is None else replicate(child, replace, adjust, join(path, name))
        for name, child in module._modules.items()
    }
    attributes["_compiled_call_impl"] = None
    return copy
