//===- Passes.td - From other dialects to opmath --------------------------===//

#ifndef OPMATH_IMPORT_PASSES_TD
#define OPMATH_IMPORT_PASSES_TD

include "mlir/Pass/PassBase.td"

def RaisePass : Pass<"opmath-raise"> {
  let summary = "Turn a dequantize in upstream's dialects, and its product, into ours";
  let description = [{
    Starts at each op that widens a tensor of at most 8 bits, and translates the ops before and
    after it one by one, as far as a product. Then it recognizes `opmath.dequantize` among them.
    Only the product may round differently: it sums 16-bit floats in f32.

    | Dialect | Ops |
    |---|---|
    | `arith` | Casts, `scaling_extf`, arithmetic, shifts and bit operations |
    | `linalg` | Any pointwise op with such a body, transposes, broadcasts, and contractions, which may decode in their bodies |
    | `tensor` | `expand_shape`, `collapse_shape`, static `extract_slice`, `concat`, `bitcast` |
    | `quant` | `dcast`, for a tensor, an axis or blocks |
    | `tosa` | `const`, `cast`, `cast_from_block_scaled`, `add`, `sub`, `mul`, `reshape`, `transpose`, `matmul` |

    A constant of `i4` or `f4E2M1FN`, dense or a resource, becomes an `opmath.unpack` of bytes.
    An op that has no exact translation is left as it is.
  }];
  let dependentDialects = [
    "OpmathDialect", "::mlir::arith::ArithDialect", "::mlir::tensor::TensorDialect",
  ];
}

def FromTorchPass : Pass<"opmath-from-torch", "::mlir::ModuleOp"> {
  let summary = "Turn torch-mlir's `torch` dialect into ours";
  let description = [{
    Takes value tensors of known rank and element type, as importers of `torch.export` print
    them. It reads ops and types by name, so torch-mlir need not be linked if they are in generic
    form. An op that it does not know is an error.
  }];
  let dependentDialects = [
    "OpmathDialect", "::mlir::arith::ArithDialect", "::mlir::tensor::TensorDialect",
  ];
}

#endif // OPMATH_IMPORT_PASSES_TD
