"""What the loader asks of a checkpoint, and what a format answers."""

import abc
import dataclasses
import functools
from typing import Any

from torch import Tensor

from opmath._checkpoints.codes import FLOATS
from opmath._checkpoints.tensors import Tensors


@dataclasses.dataclass(frozen=True)
class Slot:
    """A weight that the model needs."""

    name: str  # The name under which the checkpoint would store it as floats.
    shape: tuple[int, ...]  # [N, K] for N outputs and K inputs, after an axis of experts if any.
    layer_type: str = "Linear"

    @property
    def layer(self) -> str:
        return self.name.removesuffix(".weight")


@dataclasses.dataclass(frozen=True)
class Encoded:
    """A quantized weight: `decode(**tensors, **tables)` gives its values, in its slot's shape."""

    decode: functools.partial[Tensor]
    tensors: dict[str, Tensor]
    # Codebooks, which all the experts of a layer share.
    tables: dict[str, Tensor] = dataclasses.field(default_factory=dict)
    # What `decode` assumes for the optional tensors that it is not given.
    defaults: dict[str, Tensor] = dataclasses.field(default_factory=dict)
    # Whether row `i` of the weight is the decoding of entry `i` of each tensor.
    by_row: bool = False


class Checkpoint(abc.ABC):
    """A model's configuration and its stored tensors."""

    config: Any
    tensors: Tensors

    @abc.abstractmethod
    def bind(self, model: Any) -> None:
        """Called once the model is built, and before any of its weights is read."""

    @abc.abstractmethod
    def locate(self, name: str) -> str:
        """The stored name of the model's tensor `name`, whether or not it is stored."""

    @abc.abstractmethod
    def read_quantized(self, slot: Slot) -> Encoded | None:
        """Returns `None` where the weight is not stored quantized."""

    @abc.abstractmethod
    def check_unread(self, model: Any) -> None:
        """Reports the stored tensors for which the model had no place."""

    def read_float(self, name: str, shape: tuple[int, ...]) -> Tensor:
        return self.tensors.read(name, shape, FLOATS)
