"""What the modes of `torch.compile` change. On a CPU they are all the same."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Mode:
    replays: bool = False
    """Whether a call launches its kernels as one CUDA graph."""
    uses_warpgroups: bool = False
    """Whether sm_90 gets the schedules with wgmma, which have run only on an emulator."""


DEFAULT = Mode()
MODES = {
    "default": DEFAULT,
    "lite": DEFAULT,
    "reduce-overhead": Mode(replays=True),
    "max-autotune": Mode(replays=True, uses_warpgroups=True),
    "max-autotune-no-cudagraphs": Mode(uses_warpgroups=True),
}
