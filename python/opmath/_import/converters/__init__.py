"""How each ATen op is written in the dialect.

An op whose arguments are those of a dialect op needs no code here: its `.td` definition names it.
"""

from opmath._import.converters import (  # noqa: F401 (they register themselves)
    attention,
    bags,
    bitcasts,
    bitsandbytes,
    convolution,
    factories,
    fake_quantization,
    grouped_products,
    histograms,
    indexing,
    losses,
    norms,
    packed_products,
    pointwise,
    pooling,
    products,
    quantization,
    reductions,
    shapes,
    slice_updates,
    sorting,
)
from opmath._import.converters.opaque import find_opaque_converter
from opmath._import.converters.registry import Call, find_converter

__all__ = ["Call", "find_converter", "find_opaque_converter"]
