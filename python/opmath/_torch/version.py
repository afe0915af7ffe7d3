"""Which releases of PyTorch we can serve."""

import contextlib
import re
from collections.abc import Iterator

from opmath._errors import CompileError

_OLDEST, _NEWEST_TESTED = (2, 11), (2, 16)


def get_release() -> tuple[int, ...]:
    import torch

    return tuple(map(int, re.findall(r"\d+", torch.__version__)[:2]))


@contextlib.contextmanager
def check() -> Iterator[None]:
    """Refuses an old release. A new one is tried, and is named if it lacks what we use."""
    import torch

    found = get_release()
    tested = " to ".join(".".join(map(str, version)) for version in (_OLDEST, _NEWEST_TESTED))
    refusal = f"opmath works with PyTorch {tested}, and cannot serve {torch.__version__}"
    if found < _OLDEST:
        raise CompileError(f"{refusal}: upgrade PyTorch")
    try:
        yield
    except (AttributeError, ImportError, TypeError) as error:
        if found <= _NEWEST_TESTED:
            raise
        raise CompileError(f"{refusal} here ({error}): upgrade opmath") from error
