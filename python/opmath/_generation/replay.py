"""Runs a plan. Its steps are first bound to memory, so that a token costs one call for each."""

import array
import functools
import math
import operator
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, cast

import torch
from torch import Tensor

from opmath._generation.kv_cache import ReservedLayer
from opmath._generation.plan import (
    SIZE_NAMES,
    EagerStep,
    LayerStep,
    NativeStep,
    Plan,
    Polynomial,
    Reference,
    Routine,
    TensorType,
)
from opmath._generation.weights import join
from opmath._run.devices import Action, Device
from opmath._run.executable import Executable
from opmath._run.runtime import BoundCall
from opmath._torch.trees import tree_map


class Binding:
    """The memory of calls of one batch and one length, up to a greatest `total`."""

    def __init__(
        self,
        plan: Plan,
        programs: Mapping[str, Executable],
        weights: Mapping[str, Tensor],
        layers: Sequence[ReservedLayer],
        device: Device,
        place: torch.device,
        largest: Sequence[int],
    ) -> None:
        """`largest` has the sizes that memory is allocated for, in the order of SIZE_NAMES."""
        self._plan, self._programs, self._weights, self._layers = plan, programs, weights, layers
        self._device, self._place = device, place
        self._largest = dict(zip(SIZE_NAMES, largest, strict=True))
        self._sizes = array.array("q", largest)
        self._main = plan.routines[-1]
        self._arguments = [self._allocate(self._main.types[x]) for x in self._main.arguments]
        self._results: list[Tensor] = []
        self._states: list[tuple[ReservedLayer, str, Tensor]] = []
        self._actions: list[Action] | None = None

    def keep_bound(self) -> None:
        """For repeated calls. Otherwise a step's memory is freed once its readers have run."""
        self._actions = self._device.join(list(self._bind_main()))

    def has_lost_cache(self) -> bool:
        """Whether the cache has moved a tensor since it was bound."""
        return any(layer.memory.get(name) is not tensor for layer, name, tensor in self._states)

    def call(self, total: int, *inputs: Tensor) -> Tensor:
        self._sizes[-1] = total
        for memory, tensor in zip(self._arguments, inputs, strict=True):
            memory[: tensor.numel()].view(tensor.shape).copy_(tensor)
        for action in self._actions or self._bind_main():
            if isinstance(action, BoundCall):
                self._device.run(action)
            else:
                action()
        for layer, name, _ in self._states:
            layer.lengths[name] = total
        return self._view(self._results[0], self._main.types[self._main.results[0]]).clone()

    def _get_sizes(self) -> dict[str, int]:
        return dict(zip(SIZE_NAMES, self._sizes, strict=True))

    def _allocate(self, tensor: TensorType) -> Tensor:
        count = math.prod(tensor.get_shape(self._largest))
        return self._device.allocate((count,), (1,), tensor.dtype)

    def _view(self, memory: Tensor, tensor: TensorType) -> Tensor:
        shape = tensor.get_shape(self._get_sizes())
        return memory.view(-1)[: math.prod(shape)].view(shape)

    def _bind_main(self) -> Iterator[Action]:
        return self._bind(self._main, "", None, self._arguments, self._results)

    def _bind(
        self,
        routine: Routine,
        path: str,
        layer: int | None,
        arguments: Sequence[Tensor],
        results: list[Tensor],
    ) -> Iterator[Action]:
        """Yields an action for each step, and then fills `results`."""
        tensors = dict(zip(routine.arguments, arguments, strict=True)) | routine.constants
        tensors |= {n: self._weights[join(path, name)] for n, name in routine.weights.items()}
        for number, (index, name) in routine.states.items():
            owner = self._layers[cast(int, layer if index is None else index)]
            state = routine.types[number]
            shape = state.get_shape(self._largest)
            tensors[number] = owner.reserve(name, shape, state.dtype, self._place)
            self._states.append((owner, name, tensors[number]))

        last_readers = {number: step for step in routine.steps for number in step.inputs}
        for step in routine.steps:
            inputs = [tensors[number] for number in step.inputs]
            outputs: list[Tensor] = []
            if isinstance(step, LayerStep):
                callee = self._plan.routines[step.routine]
                yield from self._bind(callee, step.path, step.layer, inputs, outputs)
            else:
                outputs += (self._allocate(routine.types[number]) for number in step.outputs)
            tensors.update(zip(step.outputs, outputs, strict=True))
            if isinstance(step, NativeStep):
                positions = list(map(SIZE_NAMES.index, step.size_names))
                yield self._programs[step.text].bind(self._sizes, positions, inputs, outputs)
            elif isinstance(step, EagerStep):
                used = {number: tensors[number] for number in (*step.inputs, *step.outputs)}
                yield functools.partial(self._run_eager, step, routine, used)
            for number in step.inputs:
                if last_readers[number] is step and number not in routine.results:
                    tensors.pop(number, None)
        results[:] = [tensors[number] for number in routine.results]

    def _run_eager(self, step: EagerStep, routine: Routine, tensors: Mapping[int, Tensor]) -> None:
        def resolve(argument: Any) -> Any:
            if isinstance(argument, Reference):
                return self._view(tensors[argument.number], routine.types[argument.number])
            is_size = isinstance(argument, Polynomial)
            return argument.evaluate(self._get_sizes()) if is_size else argument

        args, kwargs = tree_map(resolve, (step.args, step.kwargs))
        results = operator.attrgetter(step.op)(torch.ops)(*args, **kwargs)
        results = results if isinstance(results, list | tuple) else [results]
        for number, position in zip(step.outputs, step.positions, strict=True):
            resolve(Reference(number)).copy_(results[position])
