"""Describes a module's structure and code, so that alike ones can share what was traced.

The values of tensors are no part of it, because programs take them as arguments.
"""

import contextvars
import enum
import functools
import hashlib
import inspect
import logging
import pickle
import sys
import types
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import torch
import transformers
from torch import Tensor, nn

import opmath
from opmath._torch.trees import is_wrapper

_PLAIN = (
    *(types.NoneType, types.EllipsisType, bool, int, float, complex, str, bytes, range, slice),
    *(enum.Enum, torch.dtype, torch.device),
)
# The code of these follows from their versions. A model's own file may have been patched.
_LIBRARIES = ("numpy", "opmath", "torch", "torchao", "transformers")
_MODEL_CODE = "transformers.models."
# What a forward pass does not read.
_IGNORED = {"generate", "generation_config", "name_or_path", "_name_or_path", "_commit_hash"}


class UndescribableError(Exception):
    """The behaviour of an object cannot be told from its parts."""


def _is_library(module_name: str | None) -> bool:
    name = module_name or ""
    package = name.partition(".")[0]
    is_known = package in _LIBRARIES or package in sys.stdlib_module_names
    return is_known and not name.startswith(_MODEL_CODE)


def _list_names(code: types.CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _list_names(constant)


def _read_source(module: types.ModuleType) -> bytes:
    try:
        return Path(inspect.getfile(module)).read_bytes()
    except (OSError, TypeError):
        raise UndescribableError(module) from None


class Describer:
    """Objects that it has seen must stay as they are while it is used."""

    def __init__(self, ignored: frozenset[str] = frozenset()) -> None:
        """`ignored` has more attributes of modules to leave out."""
        self._ignored = _IGNORED | ignored
        self._known: dict[int, tuple[object, str]] = {}

    def describe(self, value: Any) -> str:
        if isinstance(value, _PLAIN):
            return repr(value)
        if id(value) not in self._known:
            self._known[id(value)] = value, "a cycle"
            try:
                parts = ",".join(map(self.describe, self._split(value)))
            finally:
                del self._known[id(value)]
            text = f"{type(value).__qualname__}({parts})"
            self._known[id(value)] = value, hashlib.sha256(text.encode()).hexdigest()
        return self._known[id(value)][1]

    def _split(self, value: Any) -> Any:
        match value:
            case list() | tuple():
                return value
            case dict():
                return [x for item in value.items() for x in item]
            case set() | frozenset():
                return sorted(map(self.describe, value))
            case Tensor() if is_wrapper(value):
                names, context = value.__tensor_flatten__()
                return [value.shape, value.dtype, context, *(getattr(value, x) for x in names)]
            case Tensor():
                return [type(value), value.shape, value.dtype, value.device]
            case nn.Module() | transformers.PreTrainedConfig():
                items = (x for x in vars(value).items() if x[0] not in self._ignored)
                # Most of a module's attributes are empty tables of hooks.
                kept = (x for x in items if not (isinstance(x[1], dict) and not x[1]))
                return [type(value), *(x for item in kept for x in item)]
            case functools.partial():
                return [value.func, value.args, value.keywords]
            case types.MethodType():
                return [value.__func__, value.__self__]
            case staticmethod() | classmethod():
                return [value.__func__]
            case property():
                return [value.fget]
            case types.CodeType():
                return [value.co_code, value.co_consts, value.co_names]
            case types.FunctionType():
                return self._split_function(value)
            case type():
                return self._split_class(value)
            case types.ModuleType() if not _is_library(value.__name__):
                return [value.__name__, _read_source(value)]
            case types.ModuleType() | types.BuiltinFunctionType():
                return [value.__name__]
            case contextvars.ContextVar():
                return [value.name, value.get(None)]
            case logging.Logger():
                return []
            case Mapping():
                return [dict(value)]
        if hasattr(value, "__dict__"):
            return [type(value), vars(value)]
        try:
            return [pickle.dumps(value)]
        except (pickle.PicklingError, TypeError):
            raise UndescribableError(type(value)) from None

    def _split_function(self, function: types.FunctionType) -> list[Any]:
        module = function.__globals__.get("__name__")
        if _is_library(module):
            return [module, function.__qualname__, getattr(function, "__wrapped__", None)]
        scope = function.__globals__
        used = {name: scope[name] for name in _list_names(function.__code__) if name in scope}
        cells = [cell.cell_contents for cell in function.__closure__ or ()]
        return [function.__code__, function.__defaults__, function.__kwdefaults__, used, cells]

    def _split_class(self, cls: type) -> list[Any]:
        # A library's module may have had its `forward` replaced.
        members = {
            name: member
            for name, member in vars(cls).items()
            if name == "forward"
            or (
                not (_is_library(cls.__module__) or name.startswith("_abc_"))
                and (name == "__call__" or not name.startswith("__"))
            )
        }
        return [cls.__module__, cls.__qualname__, cls.__bases__, members]


@functools.cache
def _describe_libraries() -> list[object]:
    files = sorted(Path(opmath.__file__).parent.glob("_*/**/*.py"))
    sources = hashlib.sha256(b"".join(map(Path.read_bytes, files))).hexdigest()
    return [sys.version, torch.__version__, transformers.__version__, sources]


def identify(model: nn.Module, *settings: object) -> str | None:
    """A digest of all that tracing `model` depends on. None if that cannot be known."""
    try:
        description = Describer().describe(model)
    except (UndescribableError, RecursionError, ValueError):
        return None
    torchao = getattr(sys.modules.get("torchao"), "__version__", None)
    parts = description, settings, _describe_libraries(), torchao, torch.get_default_dtype()
    return hashlib.sha256(repr(parts).encode()).hexdigest()
