"""`opmath.compile_generation`: a `transformers` decoder whose `generate` runs compiled programs."""

import sys
from typing import Any, TypeVar

from opmath._backend.options import Options

Model = TypeVar("Model")


def compile_generation(model: Model, max_length: int = 4096, **options: Any) -> Model:
    """Makes `model.generate` run compiled, frozen programs, and returns `model`.

    Calling the model itself still runs it in eager.

    Args:
        model: A decoder of `transformers`, in eval mode.
        max_length: The most tokens that a prompt and its answer may have together.
        **options: Those of `torch.compile(..., options=...)`. `freeze` is always on.

    Raises:
        CompileError: The model cannot be served. It is then left as it was.
    """
    parsed = Options.parse({"freeze": True, **options})
    if not parsed.freeze:
        raise ValueError("compile_generation always freezes the weights")
    if not isinstance(max_length, int) or max_length < 1:
        raise ValueError(f"max_length must be a positive integer, not {max_length!r}")
    transformers = sys.modules.get("transformers")
    if not transformers or not isinstance(model, transformers.PreTrainedModel):
        raise TypeError(
            f"compile_generation needs a transformers model, not {type(model).__name__}"
        )

    from opmath._generation.generate import CompiledGenerate

    generate = CompiledGenerate(model, max_length, parsed)
    generate.get_decoder()
    model.generate = generate
    return model
