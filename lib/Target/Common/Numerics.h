//===- Numerics.h - Rules of numerics that kernels on all targets keep ----===//

#ifndef OPMATH_LIB_TARGET_COMMON_NUMERICS_H
#define OPMATH_LIB_TARGET_COMMON_NUMERICS_H

#include "Vectors.h"

namespace mlir::opmath {

/// exp(score - greatest), for a running softmax whose result is `element`s. It
/// is zero while no key has been seen, and `greatest` is still -infinity.
Expr weighScore(Expr score, Expr greatest, Type element);

/// Ends a running softmax. A query that saw no key gives zeros.
Expr divideByTotal(Expr sums, Expr total);

/// Sums `count` terms in order, as eager does. `addTerms` gets a position and
/// the sum so far, and adds `step` terms. It stops soon after all lanes are
/// NaN.
///
/// A scale that is infinite does not distribute over a sum. So kernels take a
/// sum again in this way if it is not finite.
Expr sumInOrder(Expr zero, int64_t count, int64_t step,
                function_ref<Expr(Expr, Expr)> addTerms);

} // namespace mlir::opmath

#endif // OPMATH_LIB_TARGET_COMMON_NUMERICS_H
