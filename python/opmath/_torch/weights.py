"""The inputs of a graph that belong to the model."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Weight:
    name: str
    is_written: bool
    """By the graph itself, so that it cannot be frozen."""
