"""What is timed."""

import functools
import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import torch
import torch.nn.functional as F
import torchao.quantization as ao
import transformers
from checkpoints import LAYOUTS, make_layer
from torch import Tensor, nn

INT4 = torch.int4  # type: ignore[attr-defined]


@dataclass(frozen=True)
class Format:
    make_config: Callable[[], object] | None
    stored_bytes: float
    """For each weight, with its share of the scales and zero points."""
    frozen_bytes: float


FORMATS = {
    "int8": Format(ao.Int8WeightOnlyConfig, 1, 1),
    "fp8": Format(ao.Float8WeightOnlyConfig, 1, 1),
    "int4": Format(lambda: ao.IntxWeightOnlyConfig(INT4, ao.PerGroup(32)), 35 / 32, 19 / 32),
    "a8w8": Format(ao.Int8DynamicActivationInt8WeightConfig, 1, 1),
    "a8w4": Format(
        lambda: ao.Int8DynamicActivationIntxWeightConfig(INT4, ao.PerGroup(32)),
        35 / 32,
        19 / 32,
    ),
    "bf16": Format(None, 2, 2),
}


@dataclass(frozen=True)
class Program:
    model: Callable[..., Tensor]
    inputs: tuple[Tensor, ...]
    weights: int = 0
    """If it is only matmuls, the elements of their weights."""
    format: Format | None = None

    @property
    def operations(self) -> int:
        return 2 * self.weights * len(self.inputs[0])


def quantize(model: nn.Module, name: str) -> nn.Module:
    if make_config := FORMATS[name].make_config:
        ao.quantize_(model, make_config())
    return model


@functools.lru_cache(maxsize=1)
def _make_layers(name: str, sizes: Sequence[int]) -> nn.Module:
    layers = [nn.Linear(a, b, False, dtype=torch.bfloat16) for a, b in itertools.pairwise(sizes)]
    for layer in layers:
        layer.weight *= 3**0.5  # So that values keep their size.
    return quantize(nn.Sequential(*layers), name)


def matmuls(name: str, rows: int, sizes: tuple[int, ...]) -> Program:
    weights = sum(a * b for a, b in itertools.pairwise(sizes))
    inputs = (torch.randn(rows, sizes[0]).bfloat16(),)
    return Program(_make_layers(name, sizes), inputs, weights, FORMATS[name])


def checkpoint_matmuls(layout: str, rows: int, sizes: tuple[int, ...]) -> Program:
    """Its bytes are those of the checkpoint, however many the packed copy has."""
    model = nn.Sequential(*(make_layer(layout, a, b) for a, b in itertools.pairwise(sizes)))
    weights = sum(a * b for a, b in itertools.pairwise(sizes))
    size = sum(tensor.nbytes for tensor in model.buffers()) / weights
    inputs = (torch.randn(rows, sizes[0]).bfloat16(),)
    return Program(model, inputs, weights, Format(None, size, size))


def pointwise(function: Callable[..., Tensor], dtype: torch.dtype, arity: int) -> Program:
    return Program(function, tuple(torch.randn(1024, 2048).to(dtype) for _ in range(arity)))


def fp8_bags() -> Program:
    def bags(codes: Tensor, scale: Tensor, indices: Tensor) -> Tensor:
        return F.embedding_bag(indices, codes.float() * scale, mode="sum")

    codes = torch.randn(500_000, 128).to(torch.float8_e4m3fn)
    return Program(bags, (codes, torch.tensor(0.1), torch.randint(len(codes), (2048, 32))))


def llama(name: str, tokens: int) -> Program:
    """The shape of SmolLM2-135M, with random weights."""
    sizes = {"hidden_size": 576, "intermediate_size": 1536, "num_hidden_layers": 30}
    heads = {"num_attention_heads": 9, "num_key_value_heads": 3}
    config = transformers.LlamaConfig.from_dict(
        {"vocab_size": 49152, "use_cache": False, **sizes, **heads}
    )
    model = quantize(transformers.AutoModelForCausalLM.from_config(config).eval().bfloat16(), name)
    return Program(lambda ids: model(ids).logits, (torch.randint(49152, (1, tokens)),))


# The weights of the first are several times a last-level cache, even with four bits.
DECODE_SIZES, PREFILL_SIZES = (4096, 14336) * 2 + (4096,), (3072, 6144, 3072)
PROGRAMS: dict[str, Callable[[], Program]] = {
    "silu-f16": lambda: pointwise(nn.SiLU(), torch.float16, 1),
    "swiglu-bf16": lambda: pointwise(lambda a, b: F.silu(a) * b, torch.bfloat16, 2),
    "gelu-bf16": lambda: pointwise(nn.GELU(), torch.bfloat16, 1),
    "softmax-f16": lambda: pointwise(nn.Softmax(-1), torch.float16, 1),
    "norm-bf16": lambda: pointwise(lambda a, b: F.layer_norm(a + b, [2048]), torch.bfloat16, 2),
    "bags-fp8": fp8_bags,
    **{f"1-row-{name}": functools.partial(matmuls, name, 1, DECODE_SIZES) for name in FORMATS},
    **{f"1-row-{n}": functools.partial(checkpoint_matmuls, n, 1, DECODE_SIZES) for n in LAYOUTS},
    **{f"128-row-{name}": functools.partial(matmuls, name, 128, PREFILL_SIZES) for name in FORMATS},
    **{
        f"128-row-{name}": functools.partial(checkpoint_matmuls, name, 128, PREFILL_SIZES)
        for name in ("gptq", "nf4", "q4_k", "q6_k")
    },
}

SWEEP_ROWS = (1, 2, 3, 4, 5, 7, 8, 9, 12, 13, 16, 17, 24, 33, 48, 65, 97, 128)
# The odd ones are multiples of a group of 32, and of nothing larger.
SWEEP_SIZES = {"round": (4096, 8192, 4096), "odd": (4064, 8224, 4093)}
