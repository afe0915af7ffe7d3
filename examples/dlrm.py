"""A recommendation model with fp8 embedding tables, in eager and with opmath."""

import itertools
import timeit
from collections.abc import Callable
from typing import Any

import torch
import torch.nn.functional as F
from memory import measure_peak
from torch import Tensor, nn

TABLES, ROWS, WIDTH, FEATURES = 8, 200_000, 64, 13


class Fp8Table(nn.Module):
    codes: Tensor
    scale: Tensor

    def __init__(self, rows: int) -> None:
        super().__init__()
        values = torch.randn(rows, WIDTH) / 8
        self.register_buffer("scale", values.abs().amax(1, keepdim=True) / 448)
        self.register_buffer("codes", (values / self.scale).to(torch.float8_e4m3fn))

    def forward(self, bags: Tensor) -> Tensor:
        return F.embedding_bag(bags, self.codes.float() * self.scale, mode="sum")


def make_mlp(*sizes: int) -> nn.Sequential:
    return nn.Sequential(
        *(m for pair in itertools.pairwise(sizes) for m in (nn.Linear(*pair), nn.ReLU()))
    )


class Dlrm(nn.Module):
    def __init__(self, rows: int = ROWS) -> None:
        super().__init__()
        self.tables = nn.ModuleList(Fp8Table(rows) for _ in range(TABLES))
        self.bottom = make_mlp(FEATURES, 512, 256, WIDTH)
        self.top = make_mlp(WIDTH + TABLES * (TABLES + 1) // 2, 512, 256, 1)[:-1]

    def forward(self, dense: Tensor, bags: Tensor) -> Tensor:
        x = self.bottom(dense)
        vectors = torch.stack([x, *(table(bags[i]) for i, table in enumerate(self.tables))], 1)
        rows, columns = torch.tril_indices(TABLES + 1, TABLES + 1, -1)
        pairs = (vectors @ vectors.mT)[:, rows, columns]
        return torch.sigmoid(self.top(torch.cat([x, pairs], 1)))


def show(name: str, run: Callable[[], Tensor]) -> Tensor:
    run()
    result, peak = measure_peak(run)
    print(f"{name}: {min(timeit.repeat(run, number=1, repeat=7)) * 1e3:.2f} ms, {peak}")
    return result


def main() -> None:
    model = Dlrm()
    inputs = torch.randn(512, FEATURES), torch.randint(ROWS, (TABLES, 512, 20))
    options: dict[str, Any] = {"fallback": False, "freeze": True}
    compiled = torch.compile(model, backend="opmath", options=options)
    want, got = show("eager", lambda: model(*inputs)), show("opmath", lambda: compiled(*inputs))
    print(f"The predictions differ by at most {(got - want).abs().max():.1e}")


if __name__ == "__main__":
    with torch.no_grad():
        main()
