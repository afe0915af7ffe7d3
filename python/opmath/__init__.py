"""A compiler for PyTorch that keeps eager's numerics, and keeps quantized weights narrow.

Use it as `torch.compile(model, backend="opmath")`, which needs no import.
"""

from opmath._errors import CompileError, FallbackWarning, WideningWarning
from opmath._explain import explain
from opmath._to_mlir import to_mlir

__all__ = ["CompileError", "FallbackWarning", "WideningWarning", "explain", "to_mlir"]
