"""Notices that a model has changed since its programs were made."""

import operator

from torch import Tensor, nn

from opmath._generation.weights import join, list_own_tensors
from opmath._torch.trees import is_wrapper, list_parts
from opmath._torch.writes import get_stamps, stamp_wrappers


class Snapshot:
    """What a model consists of. It differs from an earlier one if compiled programs are stale."""

    def __init__(self, model: nn.Module) -> None:
        self.tensors: dict[str, Tensor] = {}
        self._wrappers: list[Tensor] = []
        self._modules: list[object] = []
        self._add(model, "")
        plain = list(self.tensors.values())
        self._stamps = (
            get_stamps(plain),
            stamp_wrappers(self._wrappers),
            list(map(Tensor.data_ptr, plain)),
        )

    def _add(self, module: nn.Module, path: str) -> None:
        hooks = (*module._forward_hooks, *module._forward_pre_hooks)
        self._modules.append((module, module.training, hooks))
        for name, tensor in list_own_tensors(module):
            if type(tensor) in (Tensor, nn.Parameter) or not is_wrapper(tensor):
                self.tensors[join(path, name)] = tensor
                continue
            self._wrappers.append(tensor)
            for part in list_parts(tensor):
                self.tensors[f"{join(path, name)}.{part}"] = operator.attrgetter(part)(tensor)
        for name, child in module._modules.items():
            if child is not None:
                self._add(child, join(path, name))

    def matches(self, other: "Snapshot") -> bool:
        return (self._modules, self._stamps) == (other._modules, other._stamps)
