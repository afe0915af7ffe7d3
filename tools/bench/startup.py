"""Measures the time to a model's first token and the memory that it holds, in new processes."""

import ctypes
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import opmath
import torch

PROMPT_TOKENS, NEW_TOKENS = 16, 16


def _read_resident_bytes() -> int:
    """Leaves out PyTorch's own libraries, whose pages are read as their code first runs."""
    ctypes.CDLL(None).malloc_trim(0)
    maps = Path("/proc/self/smaps").read_text()
    regions = re.findall(r"^[\da-f]+-(.*)\n(?:.*\n)*?Rss: +(\d+)", maps, re.MULTILINE)
    return 1024 * sum(int(size) for name, size in regions if "/libtorch" not in name)


def _measure_here(path: Path) -> dict[str, float]:
    # transformers imports a model's code when it is first named.
    from transformers import LlamaForCausalLM  # noqa: F401

    before, start = _read_resident_bytes(), time.perf_counter()
    model = opmath.from_pretrained(path.parent, gguf_file=path.name)
    opmath.compile_generation(model, fallback=False)
    prompt = torch.arange(PROMPT_TOKENS)[None]
    model.generate(prompt, max_new_tokens=1, do_sample=False)
    seconds = time.perf_counter() - start
    model.generate(prompt, min_new_tokens=NEW_TOKENS, max_new_tokens=NEW_TOKENS, do_sample=False)
    return {"seconds": seconds, "bytes": _read_resident_bytes() - before}


def _measure_in_new_process(path: Path, cache: str) -> dict[str, float]:
    command, settings = [sys.executable, __file__, str(path)], {"OPMATH_CACHE_DIR": cache}
    process = subprocess.run(command, env=os.environ | settings, capture_output=True, check=True)
    return dict(json.loads(process.stdout))


def run_startup(paths: Sequence[Path]) -> None:
    print("| File | First process | Second process | Memory / file |\n|---|---|---|---|")
    for path in paths:
        with tempfile.TemporaryDirectory() as cache:
            cold, warm = (_measure_in_new_process(path, cache) for _ in range(2))
        share = warm["bytes"] / path.stat().st_size
        print(f"| {path.stem} | {cold['seconds']:.1f} | {warm['seconds']:.1f} | {share:.2f} |")
    print("\nSeconds from the imports to the first token.\n")


if __name__ == "__main__":
    print(json.dumps(_measure_here(Path(sys.argv[1]))))
