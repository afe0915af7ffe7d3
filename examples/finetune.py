"""Fine-tunes low-rank adapters on SmolLM2 with four-bit weights, in eager and with opmath.

Each runs in a process of its own, so that their peaks of memory can be compared.
"""

import argparse
import math
import multiprocessing
import statistics
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import opmath
import torch
import transformers
from memory import read_peak, reset_peak
from torch import Tensor, nn


class Adapted(nn.Module):
    """A frozen layer, plus the product of two thin matrices that learn."""

    def __init__(self, frozen: Any, rank: int) -> None:
        super().__init__()
        self.frozen = frozen
        self.down = nn.Linear(frozen.in_features, rank, bias=False)
        self.up = nn.Linear(rank, frozen.out_features, bias=False)
        nn.init.zeros_(self.up.weight)

    def forward(self, x: Tensor) -> Tensor:
        y: Tensor = self.frozen(x) + self.up(self.down(x))
        return y


def save_in_four_bits(name: str, folder: str) -> None:
    config: Any = transformers.BitsAndBytesConfig
    model = transformers.AutoModelForCausalLM.from_pretrained(
        name, quantization_config=config(load_in_4bit=True, bnb_4bit_quant_type="nf4")
    )
    model.save_pretrained(folder)


def load_with_adapters(folder: str, dtype: torch.dtype) -> Any:
    model = opmath.from_pretrained(folder, dtype=dtype, use_cache=False)
    torch.manual_seed(0)
    for layer in model.model.layers:
        for name in ("q_proj", "v_proj"):
            setattr(layer.self_attn, name, Adapted(getattr(layer.self_attn, name), 8).to(dtype))
    return model


@dataclass(frozen=True)
class Run:
    losses: list[float]
    seconds: float
    """For each step after the first, which compiles."""
    loaded_megabytes: float
    peak_megabytes: float


def train(folder: str, batches: Tensor, compiles: bool) -> Run:
    model = load_with_adapters(folder, torch.bfloat16)
    optimizer = torch.optim.AdamW([p for p in model.parameters() if p.requires_grad], lr=1e-3)
    loaded = reset_peak()

    def compute_loss(tokens: Tensor) -> Any:
        return model(tokens, labels=tokens).loss

    run: Any = compute_loss
    if compiles:
        options: Any = {"fallback": False}
        run = torch.compile(run, backend="opmath", fullgraph=True, options=options)
    losses: list[float] = []
    seconds = []
    for tokens in batches:
        if len(losses) == 1:
            reset_peak()
        start = time.perf_counter()
        loss = run(tokens)
        loss.backward()
        optimizer.step()
        optimizer.zero_grad()
        losses.append(loss.item())
        seconds.append(time.perf_counter() - start)
    return Run(losses, statistics.median(seconds[1:]), loaded, read_peak())


def read_batches(arguments: argparse.Namespace) -> Tensor:
    """The text's tokens, repeated as often as the steps need."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(arguments.model)
    tokens = torch.tensor(tokenizer(arguments.text.read_text(encoding="utf-8-sig")).input_ids)
    if not len(tokens):
        sys.exit(f"{arguments.text} has no text")
    shape = arguments.steps, arguments.batch, arguments.tokens
    return tokens[torch.arange(math.prod(shape)) % len(tokens)].view(shape)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", nargs="?", type=Path, default=Path(__file__), help="to learn")
    parser.add_argument(
        "--model", default="HuggingFaceTB/SmolLM2-135M-Instruct", help="on the hub, or a folder"
    )
    parser.add_argument("--steps", type=int, default=12)
    parser.add_argument("--batch", type=int, default=4)
    parser.add_argument("--tokens", type=int, default=256, help="in each sequence")
    arguments = parser.parse_args()
    if arguments.steps < 2:
        parser.error("the first step is not timed, so --steps must be at least 2")

    batches, context = read_batches(arguments), multiprocessing.get_context("spawn")
    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessPoolExecutor(1, context, max_tasks_per_child=1) as pool,
    ):
        save_in_four_bits(arguments.model, folder)
        eager, ours = (pool.submit(train, folder, batches, x).result() for x in (False, True))
    for name, run in ("eager", eager), ("opmath", ours):
        print(f"{name}: {run.seconds:.2f} s for each step")
        print(
            f"  {run.loaded_megabytes:.0f} MB when loaded, {run.peak_megabytes:.0f} MB at the peak"
        )
        print("  losses:", *(f"{loss:.3f}" for loss in run.losses))
    torch.testing.assert_close(ours.losses, eager.losses, rtol=0.02, atol=0)


if __name__ == "__main__":
    main()
