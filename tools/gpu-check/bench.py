"""Times kernels on a GPU beside PyTorch's, and prints a table. See docs/gpu.md."""

import functools
import math
import statistics
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

bf16 = torch.bfloat16
# Operands take turns until they add up to this, so that no cache holds them.
COLD_BYTES = 250 << 20
Call = Callable[[], object]


@dataclass
class Case:
    model: Callable[..., Tensor]
    peer: Callable[..., Tensor]
    inputs: Sequence[Tensor]
    moved_bytes: int


class Linear(nn.Module):
    def __init__(self, kind: str, columns: int, depth: int) -> None:
        super().__init__()
        self.is_packed = kind == "int4"
        stored = {"int8": torch.int8, "fp8": torch.float8_e4m3fn, "bf16": bf16}
        if self.is_packed:
            self.codes = nn.Buffer(torch.randint(256, (columns, depth // 2), dtype=torch.uint8))
        else:
            self.codes = nn.Buffer(
                (30 * torch.randn(columns, depth)).clamp(-99, 99).to(stored[kind])
            )
        self.scale = nn.Buffer(
            torch.rand(columns, depth // 128 if self.is_packed else 1, 1).to(bf16)
        )

    def get_weight(self) -> Tensor:
        if self.codes.dtype == bf16:
            return self.codes
        codes: Tensor = self.codes
        if self.is_packed:
            codes = torch.stack([codes & 15, codes >> 4], -1).to(torch.int8) - 8
        return (codes.to(bf16).view(*self.scale.shape[:2], -1) * self.scale).flatten(1)

    def forward(self, x: Tensor) -> Tensor:
        return F.linear(x, self.get_weight())


def make_product(kind: str, rows: int) -> Case:
    layer, x = Linear(kind, 12288, 5120), torch.randn(rows, 5120, dtype=bf16)
    cublas = functools.partial(F.linear, weight=layer.get_weight())
    return Case(layer, cublas, [x], layer.codes.nbytes + layer.scale.nbytes + x.nbytes)


def make_attention(batch: int, queries: int, keys: int) -> Case:
    def attend(q: Tensor, k: Tensor, v: Tensor) -> Tensor:
        return F.scaled_dot_product_attention(q, k, v, is_causal=queries > 1, enable_gqa=True)

    shapes = (40, queries), (8, keys), (8, keys)
    inputs = [torch.randn(batch, *shape, 128, dtype=bf16) for shape in shapes]
    return Case(attend, attend, inputs, sum(x.nbytes for x in inputs))


CASES: dict[str, Callable[[], Case]] = {
    **{
        f"{kind}, M = {rows}": functools.partial(make_product, kind, rows)
        for kind in ("int4", "int8", "fp8", "bf16")
        for rows in (1, 32, 2048)
    },
    "attention, 1 query, 16384 keys": functools.partial(make_attention, 1, 1, 16384),
    "attention, 24 times 1 query, 3000 keys": functools.partial(make_attention, 24, 1, 3000),
    "attention, 6144 causal": functools.partial(make_attention, 1, 6144, 6144),
}


def compile_frozen(model: Callable[..., Tensor]) -> Callable[..., Tensor]:
    options: dict[str, Any] = {"fallback": False, "freeze": True}
    return torch.compile(model, backend="opmath", dynamic=False, options=options)


def time_calls(calls: Sequence[Call]) -> float:
    """The median microseconds of one, replayed from a CUDA graph."""
    for call in calls:
        call()
    with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
        for call in [*calls] * 4:
            call()
    events = [torch.cuda.Event(enable_timing=True) for _ in range(10)]
    for event in events:
        graph.replay()
        event.record()
    torch.cuda.synchronize()
    times = map(torch.cuda.Event.elapsed_time, events, events[1:])
    return float(statistics.median(times) * 1e3 / (4 * len(calls)))


@torch.no_grad()
def main(prefixes: tuple[str, ...]) -> None:
    block = torch.rand(1 << 28, device="cuda")
    bandwidth = 2 * block.nbytes / time_calls([block.clone])
    print(f"{torch.cuda.get_device_name()}: a copy moves {bandwidth / 1e6:.2f} TB/s\n")
    print("| Kernel | Microseconds | Share of the copy's bandwidth | Speed over PyTorch's bf16 |")
    print("|---|---|---|---|")
    for name, make in CASES.items():
        if not name.startswith(prefixes):
            continue
        torch.compiler.reset()
        with torch.device("cuda"):
            cases = [make()]
            cases += [make() for _ in range(math.ceil(COLD_BYTES / cases[0].moved_bytes) - 1)]
        ours = time_calls([functools.partial(compile_frozen(x.model), *x.inputs) for x in cases])
        theirs = time_calls([functools.partial(x.peer, *x.inputs) for x in cases])
        share = cases[0].moved_bytes / ours / bandwidth
        print(f"| {name} | {ours:.1f} | {share:.0%} | {theirs / ours:.2f} |", flush=True)


if __name__ == "__main__":
    main(tuple(sys.argv[1:]) or ("",))
