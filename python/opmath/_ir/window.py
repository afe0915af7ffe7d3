"""The attribute that describes the sliding window of a convolution or a pool."""

import operator
from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Window:
    size: list[int]
    stride: list[int]
    padding: list[int]
    dilation: list[int]
    ceil: bool = False

    @staticmethod
    def of(rank: int, *lists: int | Sequence[int], ceil: bool = False) -> "Window":
        """As in ATen, a single number stands for all `rank` spatial dimensions."""
        listed = [x if isinstance(x, Sequence) else [x] for x in lists]
        size, stride, padding, dilation = (
            [*map(operator.index, x)] * (rank if len(x) == 1 else 1) for x in listed
        )
        return Window(size, stride, padding, dilation, ceil)

    def get_span(self, dim: int) -> int:
        return (self.size[dim] - 1) * self.dilation[dim] + 1

    def __str__(self) -> str:
        return (
            f"#opmath.window<size = {self.size}, stride = {self.stride}, "
            f"padding = {self.padding}, dilation = {self.dilation}{', ceil = true' * self.ceil}>"
        )
