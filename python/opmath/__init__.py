"""A compiler for PyTorch that keeps eager's numerics, and keeps quantized weights narrow.

Use it as `torch.compile(model, backend="opmath")`, which needs no import.
"""

import importlib
import typing

from opmath._errors import CompileError, FallbackWarning, WideningWarning
from opmath._torch import version

if typing.TYPE_CHECKING:
    from opmath._api.explain import explain
    from opmath._api.export import export
    from opmath._api.load import load
    from opmath._api.to_mlir import to_mlir
    from opmath._checkpoints import from_pretrained
    from opmath._generation import compile_generation
else:

    def __getattr__(name: str) -> object:
        # So that the command-line tools start without importing PyTorch.
        if name not in __all__:
            raise AttributeError(f"module 'opmath' has no attribute {name!r}")
        folders = {"from_pretrained": "checkpoints", "compile_generation": "generation"}
        module = folders.get(name, f"api.{name}")
        with version.check():
            return getattr(importlib.import_module(f"opmath._{module}"), name)

    def __dir__() -> list[str]:
        return __all__


__all__ = [
    "CompileError",
    "FallbackWarning",
    "WideningWarning",
    "compile_generation",
    "explain",
    "export",
    "from_pretrained",
    "load",
    "to_mlir",
]
