"""An artifact as a Python function."""

import itertools
import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from opmath._api import artifact_file, structure
from opmath._ir.function import DTYPES, ELEMENT_TYPES
from opmath._ir.layout import get_dense_strides
from opmath._run import devices
from opmath._run.executable import Executable
from opmath._run.runtime import Program
from opmath._torch.fast_calls import is_lazy


def load(path: str | os.PathLike[str]) -> Callable[..., Any]:
    """Returns the function that `opmath.export` or `opmath-compile` wrote to `path`.

    An artifact holds machine code: load only those that you trust. Results need no gradient.
    """
    artifact = Path(path).read_bytes()
    try:
        return _Loaded(Program(artifact), artifact_file.read_metadata(artifact))
    except RuntimeError as error:
        raise RuntimeError(f"cannot load {os.fspath(path)}: {error}") from None


def _evaluate(formula: Any, sizes: list[int]) -> int:
    if isinstance(formula, int):
        return formula
    if formula[0] == "size":
        return sizes[int(formula[1])]
    lhs, rhs = (_evaluate(operand, sizes) for operand in formula[1:])
    if formula[0] == "ceildiv":
        return -(-lhs // rhs)
    return lhs + rhs if formula[0] == "add" else lhs * rhs


def _get_flat_signature(inputs: int, outputs: int) -> dict[str, Any]:
    """For an artifact that did not come from Python."""
    result = "tensor" if outputs == 1 else {"tuple": ["tensor"] * outputs}
    return {"args": {"tuple": ["tensor"] * inputs}, "kwargs": {"dict": []}, "result": result}


def _overlap(a: Tensor, b: Tensor) -> bool:
    """Both are contiguous."""
    return max(a.data_ptr(), b.data_ptr()) < min(a.data_ptr() + a.nbytes, b.data_ptr() + b.nbytes)


class _Loaded:
    def __init__(self, program: Program, metadata: dict[str, str]) -> None:
        if "main" not in program.functions:
            raise RuntimeError("it has no function 'main'")
        main = program.functions["main"]
        self._program, self._size_count = program, main.size_count
        self._alignment = main.manifest.get("alignment", 1)
        self._executables: dict[torch.device, Executable] = {}

        # The caller gives what `prepare` takes, and gets the outputs that update nothing.
        first = program.functions[main.manifest.get("prepare", "main")]
        outputs = main.manifest["outputs"]
        self._inputs = first.manifest["inputs"][main.size_count :]
        self._outputs = [x for x in outputs if "updates" not in x]
        self._updated = {x["updates"] - main.size_count for x in outputs if "updates" in x}
        if any(x["type"] == "index" for x in self._inputs):
            raise RuntimeError("Python needs the index arguments to come first")
        if self._outputs != outputs[: len(self._outputs)]:
            raise RuntimeError("Python needs the results that update an argument to come last")

        if "signature" in metadata:
            self._signature = json.loads(metadata["signature"])
        else:
            self._signature = _get_flat_signature(len(self._inputs), len(self._outputs))

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        named = [
            *structure.take_apart(self._signature["args"], args, "args"),
            *structure.take_apart(self._signature["kwargs"], kwargs, "kwargs"),
        ]
        sizes, place = self._find_sizes([x for _, x in named]), self._find_device(named)
        inputs = [self._conform(i, *pair, sizes) for i, pair in enumerate(named)]
        self._separate_updated(inputs, [name for name, _ in named])
        # The runtime refuses sizes that make a result's negative, and says why.
        shapes = [tuple(max(_evaluate(n, sizes), 0) for n in x["shape"]) for x in self._outputs]
        layouts = [
            (shape, get_dense_strides(shape), DTYPES[output["type"]])
            for shape, output in zip(shapes, self._outputs, strict=True)
        ]
        if place not in self._executables:
            self._executables[place] = Executable(self._program, devices.get_device(place))
        results = self._executables[place].call(sizes, layouts, *inputs)
        torch.autograd.graph.increment_version([inputs[i] for i in self._updated])
        return structure.assemble(self._signature["result"], iter(results))

    def _separate_updated(self, inputs: list[Tensor], names: list[str]) -> None:
        """The program may write an input before it has read the others."""
        for updated, other in itertools.product(self._updated, range(len(inputs))):
            if other != updated and _overlap(inputs[updated], inputs[other]):
                if other in self._updated:
                    raise ValueError(
                        f"{names[updated]} and {names[other]} are updated, and overlap"
                    )
                inputs[other] = inputs[other].clone()

    def _find_sizes(self, tensors: list[Tensor]) -> list[int]:
        """Each is that of a dimension that is declared as just that size."""
        found = {
            formula[1]: size
            for tensor, declared in zip(tensors, self._inputs, strict=True)
            for size, formula in zip(tensor.shape, declared["shape"], strict=False)
            if isinstance(formula, list) and formula[0] == "size"
        }
        if len(found) != self._size_count:
            raise ValueError("the inputs' shapes do not give every index argument")
        return [found[position] for position in range(self._size_count)]

    def _find_device(self, named: list[tuple[str, Tensor]]) -> torch.device:
        place = (
            named[0][1].device if named else torch.empty(0, device=self._program.device_type).device
        )
        for name, tensor in named:
            if tensor.device != place or place.type != self._program.device_type:
                wanted = self._program.device_type if tensor.device == place else place
                raise ValueError(f"{name} must be on {wanted}, not {tensor.device}")
        return place

    def _conform(self, position: int, name: str, tensor: Tensor, sizes: list[int]) -> Tensor:
        declared = self._inputs[position]
        shape = [_evaluate(size, sizes) for size in declared["shape"]]
        if (ELEMENT_TYPES.get(tensor.dtype), list(tensor.shape)) != (declared["type"], shape):
            wanted = f"{DTYPES[declared['type']]}{shape}"
            raise ValueError(f"{name} must be {wanted}, not {tensor.dtype}{list(tensor.shape)}")
        if type(tensor) not in (Tensor, torch.nn.Parameter) or tensor.layout != torch.strided:
            raise TypeError(f"{name} must be a plain, strided tensor")
        is_aligned = tensor.data_ptr() % self._alignment == 0
        if tensor.is_contiguous() and is_aligned and not is_lazy(tensor):
            return tensor
        if position in self._updated:
            raise ValueError(f"{name} is updated in place, and must be contiguous and aligned")
        return tensor.detach().clone(memory_format=torch.contiguous_format)
