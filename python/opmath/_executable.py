"""A compiled function, called on PyTorch's tensors."""

import itertools
import weakref
from collections.abc import Iterable, Sequence

import torch
from torch import Tensor

from opmath import _compiler, _layout, _torch_private
from opmath._ir import ELEMENT_TYPES
from opmath._options import Options
from opmath._runtime import NativeFunction, Program

_DTYPES = {name: dtype for dtype, name in ELEMENT_TYPES.items()}


class Executable:
    """Inputs are read in place. The examples give the layout of each input and result."""

    def __init__(
        self, text: str, options: Options, inputs: Iterable[Tensor], results: Iterable[Tensor]
    ) -> None:
        program = Program(_compiler.compile_to_artifact(text, options))
        self._main = program.functions["main"]
        prepare = self._main.manifest.get("prepare")
        self._prepared = _PreparedWeights(program.functions[prepare]) if prepare else None
        self._strides = [x.stride() for x in inputs]
        self._results = [(tuple(x.shape), _layout.get_result_strides(x), x.dtype) for x in results]
        self._allocate = _torch_private.get_cpu_allocator()

    def call(self, *inputs: Tensor) -> list[Tensor]:
        # An op that ran in PyTorch may have chosen other strides than its example has.
        if list(map(Tensor.stride, inputs)) != self._strides:
            inputs = tuple(map(_layout.restride, inputs, self._strides))
        prepared = self._prepared.get(inputs) if self._prepared else ()
        results = list(itertools.starmap(self._allocate, self._results))
        self._main((*inputs, *prepared, *results))
        return results


def _get_state(weight: Tensor) -> object:
    """The address alone would not do: new memory may be put where the old was."""
    storage = weakref.ref(weight.untyped_storage())
    return storage, weight.data_ptr(), _torch_private.get_version(weight)


class _PreparedWeights:
    """Keeps what `prepare` made of each set of frozen weights, while they live unchanged.

    Dynamo runs all instances of a model through one compiled graph, so there may be several sets.
    """

    def __init__(self, prepare: NativeFunction) -> None:
        self._prepare = prepare
        slots = [slot for launch in prepare.manifest["launches"] for slot in launch["slots"]]
        self._positions = sorted({index for memory, index, _ in slots if memory == "input"})
        self._entries: dict[tuple[int, ...], tuple[object, list[Tensor], object]] = {}

    def get(self, inputs: Sequence[Tensor]) -> list[Tensor]:
        weights = [inputs[position] for position in self._positions]
        key = tuple(map(id, weights))
        state = list(map(_get_state, weights))
        entry = self._entries.get(key)
        if entry is not None and entry[0] == state:
            return entry[1]

        prepared = [
            torch.empty(output["shape"], dtype=_DTYPES[output["type"]], device="cpu")
            for output in self._prepare.manifest["outputs"]
        ]
        self._prepare([*inputs, *prepared])
        entries = self._entries
        watchers = [weakref.ref(weight, lambda _: entries.pop(key, None)) for weight in weights]
        entries[key] = state, prepared, watchers
        return prepared
