//===- Numerics.h - Rules of numerics that kernels on all targets keep ----===//

#ifndef OPMATH_LIB_TARGET_COMMON_NUMERICS_H
#define OPMATH_LIB_TARGET_COMMON_NUMERICS_H

#include "Vectors.h"

namespace mlir::opmath {

/// Computes score - maxScore for an online softmax. Returns -infinity, and not
/// NaN, while no key has been seen and `maxScore` is still -infinity.
Expr shiftScore(Expr score, Expr maxScore);

/// The exponential of `shiftScore`, for a result that has `element`s.
Expr weighScore(Expr score, Expr maxScore, Type element);

/// Normalizes the sums at the end of an online softmax. A query that saw no key
/// gives zeros.
Expr divideByTotal(Expr sums, Expr total);

/// Sums `count` terms in order, as eager does. `addTerms` gets a position and
/// the sum so far, and adds `step` terms. The loop stops adding soon after all
/// lanes are NaN.
///
/// An infinite scale does not distribute over a sum. Kernels therefore
/// recompute a sum with this function if it is not finite.
Expr sumInOrder(Expr zero, int64_t count, int64_t step,
                function_ref<Expr(Expr, Expr)> addTerms);

} // namespace mlir::opmath

#endif // OPMATH_LIB_TARGET_COMMON_NUMERICS_H
