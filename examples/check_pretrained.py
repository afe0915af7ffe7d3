"""Downloads pretrained models, and prints the errors of opmath and eager against float64."""

import argparse
import copy
import sys
from typing import Any

import torch
import torchao.quantization as ao
import transformers as hf
from torch import Tensor


def tokens(count: int) -> Tensor:
    return torch.randint(1000, 20_000, (1, count))


def image() -> dict[str, Tensor]:
    return {"pixel_values": torch.randn(1, 3, 224, 224)}


MODELS: dict[str, tuple[Any, Any]] = {
    "HuggingFaceTB/SmolLM2-135M-Instruct": (
        hf.AutoModelForCausalLM,
        lambda: {"input_ids": tokens(24)},
    ),
    "openai-community/gpt2": (hf.AutoModelForCausalLM, lambda: {"input_ids": tokens(24)}),
    "google-t5/t5-small": (
        hf.AutoModelForSeq2SeqLM,
        lambda: {"input_ids": tokens(24), "decoder_input_ids": tokens(9)},
    ),
    "sentence-transformers/all-MiniLM-L6-v2": (hf.AutoModel, lambda: {"input_ids": tokens(24)}),
    "google/vit-base-patch16-224": (hf.AutoModelForImageClassification, image),
    "microsoft/resnet-18": (hf.AutoModelForImageClassification, image),
    "openai/whisper-tiny": (
        hf.AutoModelForSpeechSeq2Seq,
        lambda: {"input_features": torch.randn(1, 80, 3000), "decoder_input_ids": tokens(9)},
    ),
}


def call(model: Any, inputs: dict[str, Tensor], dtype: torch.dtype) -> Tensor:
    converted = {name: x.to(dtype) if x.is_floating_point() else x for name, x in inputs.items()}
    return model(**converted)[0].double()  # type: ignore[no-any-return]


def measure_errors(original: Any, inputs: dict[str, Tensor], kind: str) -> list[float]:
    dtype = torch.float32 if kind == "f32" else torch.bfloat16
    model = copy.deepcopy(original).to(dtype)
    wide = copy.deepcopy(model).double()
    if kind == "int8":
        ao.quantize_(model, ao.Int8WeightOnlyConfig())
        for own, other in zip(model.modules(), wide.modules(), strict=True):
            if hasattr(getattr(own, "weight", None), "qdata"):
                other.weight = torch.nn.Parameter(own.weight.qdata.double() * own.weight.scale)
    exact = call(wide, inputs, torch.float64)
    torch.compiler.reset()
    compiled = torch.compile(model, backend="opmath", fullgraph=True, options={"fallback": False})
    return [
        float((call(m, inputs, dtype) - exact).norm() / exact.norm()) for m in (compiled, model)
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "parts", nargs="*", default=[""], help="only models with one of these in their name"
    )
    parts, failures = parser.parse_args().parts, 0
    for name, (loader, make_inputs) in MODELS.items():
        if not any(part in name for part in parts):
            continue
        torch.manual_seed(0)
        model, inputs = loader.from_pretrained(name, dtype=torch.float32).eval(), make_inputs()
        for kind in ("f32", "bf16", "int8"):
            ours, eager = measure_errors(model, inputs, kind)
            failures += not ours <= 2 * eager
            print(f"{name} in {kind}: opmath {ours:.1e}, eager {eager:.1e}", flush=True)
    return int(failures > 0)


if __name__ == "__main__":
    with torch.no_grad():
        sys.exit(main())
