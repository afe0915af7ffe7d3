"""GGUF files with the shapes of published Llamas and random weights, quantized by llama.cpp."""

import subprocess
from dataclasses import dataclass
from pathlib import Path

import gguf
import numpy as np

HEAD_SIZE = 64


@dataclass(frozen=True)
class Llama:
    layers: int
    heads: int
    shared_heads: int
    hidden: int
    vocabulary: int

    @property
    def width(self) -> int:
        return self.heads * HEAD_SIZE

    def list_matrices(self) -> dict[str, tuple[int, int]]:
        width, keys = self.width, self.shared_heads * HEAD_SIZE
        matrices = {"token_embd": (self.vocabulary, width)}
        for layer in range(self.layers):
            for name, rows in {"q": width, "k": keys, "v": keys, "output": width}.items():
                matrices[f"blk.{layer}.attn_{name}"] = rows, width
            for name in ("gate", "up"):
                matrices[f"blk.{layer}.ffn_{name}"] = self.hidden, width
            matrices[f"blk.{layer}.ffn_down"] = width, self.hidden
        return matrices

    def list_norms(self) -> list[str]:
        inner = (f"blk.{i}.{part}_norm" for i in range(self.layers) for part in ("attn", "ffn"))
        return ["output_norm", *inner]


# SmolLM2-135M and Llama-3.2-1B.
MODELS = {"135M": Llama(30, 9, 3, 1536, 49152), "1B": Llama(16, 32, 8, 8192, 128256)}


def _write_unquantized(path: Path, model: Llama) -> None:
    writer = gguf.GGUFWriter(path, "llama", use_temp_file=True)
    counts = {
        "block_count": model.layers,
        "context_length": 4096,
        "embedding_length": model.width,
        "feed_forward_length": model.hidden,
        "vocab_size": model.vocabulary,
        "attention.head_count": model.heads,
        "attention.head_count_kv": model.shared_heads,
        "rope.dimension_count": HEAD_SIZE,
    }
    for key, count in counts.items():
        writer.add_uint32(f"llama.{key}", count)
    writer.add_layer_norm_rms_eps(1e-5)
    writer.add_tokenizer_model("none")
    random = np.random.default_rng(0)
    for name, shape in model.list_matrices().items():
        values = 0.02 * random.standard_normal(shape, np.float32)
        writer.add_tensor(f"{name}.weight", values.astype(np.float16))
    for name in model.list_norms():
        writer.add_tensor(f"{name}.weight", np.ones(model.width, np.float32))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def get_file(model: str, file_type: str, llama_cpp: Path, folder: Path) -> Path:
    """It is kept in `folder`."""
    path = folder / f"{model}-{file_type}.gguf"
    if not path.exists():
        folder.mkdir(parents=True, exist_ok=True)
        source, partial = path.with_suffix(".f16"), path.with_suffix(".partial")
        _write_unquantized(source, MODELS[model])
        quantize = [llama_cpp / "llama-quantize", source, partial, file_type]
        subprocess.run(list(map(str, quantize)), check=True, capture_output=True)
        source.unlink()
        partial.rename(path)
    return path
