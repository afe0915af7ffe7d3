//===- Passes.td - From opmath to upstream dialects -----------------------===//

#ifndef OPMATH_CONVERSION_PASSES_TD
#define OPMATH_CONVERSION_PASSES_TD

include "mlir/Pass/PassBase.td"

def ConvertToLinalgPass : Pass<"opmath-convert-to-linalg"> {
  let summary = "Lower widened primitives to linalg on tensors";
  let description = [{
    The result uses only upstream dialects, with `ui8` made signless and run-time
    checks as `cf.assert`. A dequantize becomes the body of a `linalg.generic`,
    where upstream's folders leave it alone. So does any cast of another dialect that
    widens a narrow tensor. Ops that are marked `opmath.keep` stay.

    Constant codes of four bits become an `i4` or `f4E2M1FN` tensor, which the ops that compute
    with them read directly. They are those of an `opmath.unpack`, and those whose `code_range`
    has at most 16 values.
  }];
  let options = [
    Option<"keepKernelOps", "keep-kernel-ops", "bool", "false",
           "Keep function signatures, and the ops for which our back ends have "
           "kernels of their own: attention, embedding_bag, scatter, as_strided and guard">,
  ];
  let dependentDialects = [
    "OpmathDialect", "::mlir::arith::ArithDialect", "::mlir::cf::ControlFlowDialect",
    "::mlir::linalg::LinalgDialect", "::mlir::math::MathDialect",
    "::mlir::scf::SCFDialect", "::mlir::tensor::TensorDialect",
  ];
}

#endif // OPMATH_CONVERSION_PASSES_TD
