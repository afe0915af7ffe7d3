"""Times `generate` beside llama.cpp on the same files, and measures what rounding costs."""

import json
import math
import statistics
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import opmath
import torch
import torch.nn.functional as F
from gguf_files import get_file

FILES = [("135M", "Q8_0"), ("135M", "Q4_0"), ("1B", "Q8_0"), ("1B", "Q4_0"), ("1B", "Q4_K_M")]
PROMPT_TOKENS, NEW_TOKENS, TURNS = 256, 48, 3
WINDOW_TOKENS, WINDOWS = 512, 16


def _load(path: Path, activations: str) -> Any:
    model = opmath.from_pretrained(path.parent, gguf_file=path.name)
    return opmath.compile_generation(model, fallback=False, activations=activations)


def _time_llama_cpp(folder: Path, path: Path) -> list[float]:
    """Tokens a second, for the prompt and for new ones."""
    options = f"-p {PROMPT_TOKENS} -n {NEW_TOKENS} -t {torch.get_num_threads()} -r 1 -o json"
    command = [str(folder / "llama-bench"), "-m", str(path), *options.split()]
    output = subprocess.run(command, check=True, capture_output=True).stdout
    return [test["avg_ts"] for test in json.loads(output)]


def _time_opmath(model: Any) -> list[float]:
    def generate(given: int, count: int) -> float:
        start = time.perf_counter()
        tokens = torch.randint(model.config.vocab_size, (1, given))
        model.generate(tokens, min_new_tokens=count, max_new_tokens=count, do_sample=False)
        return time.perf_counter() - start

    # The first token comes from the prompt's pass.
    later_tokens = generate(4, 1 + NEW_TOKENS) - generate(4, 1)
    return [PROMPT_TOKENS / generate(PROMPT_TOKENS, 1), NEW_TOKENS / later_tokens]


def run_generation(llama_cpp: Path, given: Sequence[Path], activations: str) -> None:
    """Without `given` files, it makes its own."""
    paths = given or [get_file(*file, llama_cpp, Path("build/gguf")) for file in FILES]
    print("| File | Prompt: llama.cpp | opmath | Ratio | Generation: llama.cpp | opmath | Ratio |")
    print("|---" * 7 + "|")
    ratios = []
    for path in paths:
        model = _load(path, activations)
        _time_opmath(model)
        turns = [_time_llama_cpp(llama_cpp, path) + _time_opmath(model) for _ in range(TURNS)]
        rates = list(map(statistics.median, zip(*turns, strict=True)))
        cells = []
        for theirs, ours in zip(rates[:2], rates[2:], strict=True):
            ratios.append(ours / theirs)
            cells += [f"{theirs:.1f}", f"{ours:.1f}", f"{ratios[-1]:.2f}"]
        print(f"| {path.stem} | {' | '.join(cells)} |", flush=True)
    mean = statistics.geometric_mean(ratios)
    print(f"\nTokens a second. The geometric mean of the ratios is {mean:.2f}.\n")


def run_perplexity(paths: Sequence[Path], text: Path, tokenizer_name: str) -> None:
    import transformers
    from opmath._generation.forward import Forward

    tokenizer = transformers.AutoTokenizer.from_pretrained(tokenizer_name)
    tokens = tokenizer(text.read_text(), return_tensors="pt").input_ids
    windows = tokens.unfold(1, WINDOW_TOKENS, WINDOW_TOKENS)[0, :WINDOWS]

    def measure(model: Any) -> float:
        forward = Forward(model.generate.get_decoder())
        losses = [F.cross_entropy(forward(x[None]).logits[0, :-1], x[1:]) for x in windows]
        return math.exp(statistics.fmean(map(float, losses)))

    print('| File | Perplexity | With `activations="int8"` | Change |\n|---|---|---|---|')
    for path in paths:
        exact, rounded = (measure(_load(path, mode)) for mode in ("keep", "int8"))
        print(f"| {path.stem} | {exact:.3f} | {rounded:.3f} | {rounded / exact - 1:+.2%} |")
    print(f"\n{len(windows)} windows of {WINDOW_TOKENS} tokens.\n")
