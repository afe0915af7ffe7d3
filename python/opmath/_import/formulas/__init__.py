"""Rare ops that PyTorch has no usable decomposition of, written in other ATen ops.

The importer traces a formula as it traces one of PyTorch's decompositions.
"""

from opmath._import.formulas import (  # noqa: F401 (they register themselves)
    floats,
    indexing,
    products,
    resampling,
    special,
)
from opmath._import.formulas.registry import find_formula

__all__ = ["find_formula"]
