"""The inputs of a graph that belong to the model."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Weight:
    name: str
    is_written: bool
    """By the graph itself."""
    is_registered: bool = True
    """As a parameter or a buffer. Other tensors of a model, such as caches, may change unseen."""

    @property
    def can_be_frozen(self) -> bool:
        return self.is_registered and not self.is_written
