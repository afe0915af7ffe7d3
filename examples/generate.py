"""Generates text from a quantized language model, in eager and with opmath."""

import argparse
import time
from typing import Any

import opmath
import torch
import torchao.quantization as ao
import transformers
from memory import measure_peak

INT4 = torch.int4  # type: ignore[attr-defined]
FORMATS = {
    "int8": ao.Int8WeightOnlyConfig,
    "int4": lambda: ao.IntxWeightOnlyConfig(INT4, ao.PerGroup(32)),
}


def show(name: str, model: Any, tokenizer: Any, prompt: str, count: int) -> None:
    inputs = tokenizer.apply_chat_template(
        [{"role": "user", "content": prompt}], add_generation_prompt=True, return_tensors="pt"
    )
    model.generate(**inputs, max_new_tokens=4, do_sample=False)  # This warms up.
    start = time.perf_counter()
    output, peak = measure_peak(
        lambda: model.generate(**inputs, max_new_tokens=count, do_sample=False)
    )
    tokens = output[0, inputs["input_ids"].shape[1] :]
    speed = len(tokens) / (time.perf_counter() - start)
    print(f"\n{name}: {speed:.1f} tokens/s, {peak}")
    print(tokenizer.decode(tokens, skip_special_tokens=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prompt", nargs="?", default="What does a compiler do?")
    parser.add_argument(
        "--model", default="HuggingFaceTB/SmolLM2-135M-Instruct", help="on the hub, or a folder"
    )
    parser.add_argument("--format", choices=FORMATS, default="int8")
    parser.add_argument("--tokens", type=int, default=48)
    args = parser.parse_args()

    tokenizer = transformers.AutoTokenizer.from_pretrained(args.model)
    model = transformers.AutoModelForCausalLM.from_pretrained(args.model, dtype=torch.bfloat16)
    ao.quantize_(model, FORMATS[args.format]())
    show("eager", model, tokenizer, args.prompt, args.tokens)
    opmath.compile_generation(model, fallback=False)
    show("opmath", model, tokenizer, args.prompt, args.tokens)


if __name__ == "__main__":
    with torch.no_grad():
        main()
