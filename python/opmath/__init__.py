"""A compiler for PyTorch that keeps eager's numerics, and keeps quantized weights narrow.

Use it as `torch.compile(model, backend="opmath")`, which needs no import.
"""

import importlib
import typing

from opmath import _torch_version
from opmath._errors import CompileError, FallbackWarning, WideningWarning

if typing.TYPE_CHECKING:
    from opmath._checkpoints import from_pretrained
    from opmath._explain import explain
    from opmath._export import export
    from opmath._load import load
    from opmath._to_mlir import to_mlir
else:

    def __getattr__(name: str) -> object:
        # So that the command-line tools start without importing PyTorch.
        if name not in __all__:
            raise AttributeError(f"module 'opmath' has no attribute {name!r}")
        module = "checkpoints" if name == "from_pretrained" else name
        with _torch_version.check():
            return getattr(importlib.import_module(f"opmath._{module}"), name)

    def __dir__() -> list[str]:
        return __all__


__all__ = [
    "CompileError",
    "FallbackWarning",
    "WideningWarning",
    "explain",
    "export",
    "from_pretrained",
    "load",
    "to_mlir",
]
