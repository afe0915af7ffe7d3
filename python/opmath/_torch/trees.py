"""Takes apart the containers and the tensor subclasses that hold tensors."""

from collections.abc import Callable
from typing import Any

from torch import Tensor
from torch.utils._python_dispatch import is_traceable_wrapper_subclass as is_wrapper
from torch.utils._pytree import tree_flatten, tree_map, tree_unflatten

__all__ = ["is_wrapper", "list_parts", "map_parts", "tree_flatten", "tree_map", "tree_unflatten"]


def list_parts(wrapper: Any) -> list[str]:
    """The attribute paths of the plain tensors inside a subclass."""
    paths = []
    for name in wrapper.__tensor_flatten__()[0]:
        part = getattr(wrapper, name)
        paths += [f"{name}.{path}" for path in list_parts(part)] if is_wrapper(part) else [name]
    return paths


def map_parts(tensor: Any, path: str, replace: Callable[[str, Tensor], Tensor]) -> Any:
    """`tensor` with each plain tensor in it replaced. `replace` also gets that one's path."""
    if not is_wrapper(tensor):
        return replace(path, tensor)
    names, context = tensor.__tensor_flatten__()
    parts = {name: map_parts(getattr(tensor, name), f"{path}.{name}", replace) for name in names}
    return type(tensor).__tensor_unflatten__(parts, context, tensor.shape, tensor.stride())
