"""Prints docs/supported-ops.md."""

from opmath._import.converters.registry import CONVERTERS, get_table
from opmath._import.formulas.registry import FORMULAS

HEADER = """\
# Supported ops

<!-- Written by `./dev docs`. -->

These ops are imported directly. Any other op is expanded by PyTorch's own decomposition, if it has
one that needs only these. That covers most of the rest, such as padding, upsampling, `grid_sample`,
batch norm in training, `nll_loss` and the gradients of the norms.

Not supported: matrix decompositions and solvers, FFTs, most of `torch.special`, ops whose shape
depends on the data, and complex or sparse tensors. They run in PyTorch with a warning, or with
`fallback=False` are an error.

Some ops are imported only in part, and treated in the same way otherwise:

| Op | Not supported |
|---|---|
| `_grouped_mm` | Two 2-D operands, as in the gradient of a weight |
| `_scaled_mm`, `F.scaled_mm` | Scales for blocks, and an 8-bit result |
| Attention | Dropout in a fused kernel, and the gradient of a mask |
| `embedding_bag` | The gradient with `sparse` or `scale_grad_by_freq` |
| The gamma and Bessel functions, `erfinv` | f64 |
| `histc` | A range that is taken from the data, and 16-bit floats |

`out_dtype` is expanded into casts and its inner op. `cond` and `while_loop` become
[control flow](usage.md#control-flow).

Random ops and collectives always run in PyTorch, without a warning, since only it has eager's
generator and the process groups.

A name stands for all of an op's overloads. The [dialect's ops](ops.md) have a page of their own.

| Op | Becomes |
|---|---|"""


def main() -> None:
    rows = {name: f"`opmath.{row['name']}`" for name, row in get_table().items()}
    for name, function in [*FORMULAS.items(), *CONVERTERS.items()]:
        module = getattr(function, "func", function).__module__
        rows[name] = f"[{module.rpartition('.')[2]}](../python/{module.replace('.', '/')}.py)"
    print(HEADER)
    for name in sorted(rows, key=lambda name: ("::" in name, name.lstrip("_"))):
        if not name.startswith("prims::"):
            print(f"| `{name}` | {rows[name]} |")


if __name__ == "__main__":
    main()
