//===- Arithmetic.h - Rewrite a kernel's arithmetic for its target --------===//

#ifndef OPMATH_LIB_TARGET_COMMON_ARITHMETIC_H
#define OPMATH_LIB_TARGET_COMMON_ARITHMETIC_H

#include "opmath/Support/Expr.h"

namespace mlir::opmath {

/// Rewrites the arithmetic in `root` so that narrow floats appear only in
/// conversions from and to f32. Then replaces each arith and math op with the
/// result of `expand`, unless that is null.
void expandArithmetic(
    Operation *root,
    function_ref<Expr(Operation *, ImplicitLocOpBuilder &)> expand);

} // namespace mlir::opmath

#endif // OPMATH_LIB_TARGET_COMMON_ARITHMETIC_H
