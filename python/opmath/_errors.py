"""What can go wrong."""


class CompileError(RuntimeError):
    """A program cannot be compiled. The message names the cause and the source line."""


class FallbackWarning(UserWarning):
    """An op that opmath does not support runs in PyTorch."""


class WideningWarning(UserWarning):
    """A quantized weight is converted whole on each call."""


class UnsupportedError(Exception):
    """Raised by the importer for one node. The message says why, and may be empty."""


class StaticShapesNeededError(Exception):
    """A graph cannot be compiled for all sizes at once. The message says why."""
