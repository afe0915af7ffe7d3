"""What the package registers: the backend of `torch.compile`, and the command-line tools."""

import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

from opmath._built import find_built
from opmath._torch import version


def compile_for_dynamo(*arguments: Any, **keywords: Any) -> Callable[..., Any]:
    with version.check():
        from opmath._backend import dynamo

        return dynamo.compile_for_dynamo(*arguments, **keywords)


def _forget_packed_weights() -> None:
    from opmath._run.prepared import get_shared_results

    get_shared_results.cache_clear()


# `torch.compiler.reset()` calls it, so what is compiled afterwards packs its weights anew.
compile_for_dynamo.reset = _forget_packed_weights  # type: ignore[attr-defined]


def run_tool() -> NoReturn:
    tool = find_built(f"bin/{Path(sys.argv[0]).name}")
    os.execv(tool, [str(tool), *sys.argv[1:]])
