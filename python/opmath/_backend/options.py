"""The options of `torch.compile(..., options={...})`."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

_CHOICES: dict[str, tuple[object, ...]] = {
    "precision": ("eager", "fused", "native"),
    "activations": ("keep", "int8"),
    "freeze": (False, True),
    "fallback": (False, True),
    "expand_weights": (False, True),
}


@dataclass(frozen=True)
class Options:
    precision: str = "eager"
    activations: str = "keep"
    freeze: bool = False
    fallback: bool = True
    expand_weights: bool = False
    replays: bool = False
    """Whether a GPU replays a CUDA graph. Only the mode of `torch.compile` sets it."""

    @property
    def flags(self) -> tuple[str, ...]:
        """For `opmath-compile`. The other options are written into the IR."""
        return ("--expand-weights",) * self.expand_weights

    @property
    def module_attributes(self) -> dict[str, str]:
        rounding = {} if self.activations == "keep" else {"activations": self.activations}
        return {"precision": self.precision, **rounding}

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> Self:
        for name, value in given.items():
            if name not in _CHOICES:
                raise ValueError(f"opmath has no option {name!r}: it has {', '.join(_CHOICES)}")
            if value not in _CHOICES[name]:
                choices = " or ".join(map(repr, _CHOICES[name]))
                raise ValueError(f"opmath's option {name!r} must be {choices}, not {value!r}")
        if given.get("expand_weights") and not given.get("freeze"):
            raise ValueError("opmath's option 'expand_weights' needs 'freeze'")
        if given.get("activations", "keep") != "keep" and not given.get("freeze"):
            raise ValueError("opmath's option 'activations' needs 'freeze'")
        return cls(**given)
