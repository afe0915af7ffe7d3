"""Times programs whose sizes are all dynamic, beside the same programs with static sizes."""

import functools
from collections.abc import Callable

import torch
import torch.nn.functional as F
from timing import take_turns
from torch import Tensor

Shapes = list[tuple[int, ...]]
PROGRAMS: dict[str, tuple[Callable[..., Tensor], Shapes]] = {
    "Product, 1 row": (F.linear, [(1, 4096), (3072, 4096)]),
    "Product, 128 rows": (F.linear, [(128, 2048), (3072, 2048)]),
    "Softmax": (lambda x: x.softmax(-1), [(1024, 2048)]),
    "Layer norm": (lambda x: F.layer_norm(x, x.shape[1:]), [(1024, 2048)]),
}


def _measure_ratio(function: Callable[..., Tensor], shapes: Shapes, dtype: torch.dtype) -> float:
    torch.compiler.reset()
    inputs = [torch.randn(shape, dtype=dtype) for shape in shapes]
    calls = {}
    for kind in ("static", "dynamic"):
        compiled = torch.compile(
            function, backend="opmath", dynamic=kind == "dynamic", options={"fallback": False}
        )
        calls[kind] = functools.partial(compiled, *inputs)
    seconds = take_turns(calls)
    return seconds["dynamic"] / seconds["static"]


def run_dynamic() -> None:
    print("| Dynamic time / static time | f32 | bf16 |\n|---|---|---|")
    for name, program in PROGRAMS.items():
        ratios = (_measure_ratio(*program, dtype) for dtype in (torch.float32, torch.bfloat16))
        print(f"| {name} | {' | '.join(f'{ratio:.2f}' for ratio in ratios)} |", flush=True)
    print()
