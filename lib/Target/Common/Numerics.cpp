//===- Numerics.cpp - Rules of numerics that kernels on all targets keep --===//

#include "Numerics.h"

#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::opmath;

Expr opmath::shiftScore(Expr score, Expr maxScore) {
  return score - maxScore.equals(-INFINITY).select(0, maxScore);
}

Expr opmath::weighScore(Expr score, Expr maxScore, Type element) {
  ImplicitLocOpBuilder &b = score.getBuilder();
  bool isRounded = element != score.getElementType();
  return {b, math::ExpOp::create(b, shiftScore(score, maxScore),
                                 isRounded ? arith::FastMathFlags::afn
                                           : arith::FastMathFlags::none)};
}

Expr opmath::divideByTotal(Expr sums, Expr total) {
  return sums / spread(total.equals(0).select(1, total), sums);
}

Expr opmath::sumInOrder(Expr zero, int64_t count, int64_t step,
                        function_ref<Expr(Expr, Expr)> addTerms) {
  constexpr int64_t kTermsBetweenTests = 32;
  Expr start = Expr::index(zero.getBuilder(), 0);
  auto addRun = [&](Expr first, ArrayRef<Expr> sum) {
    Expr end = (first + kTermsBetweenTests).atMost(count);
    return emitLoop(first, anyLane(~sum[0].isNaN()).select(end, first), step,
                    sum, [&](Expr k, ArrayRef<Expr> before) -> Exprs {
                      return {addTerms(k, before[0])};
                    });
  };
  return emitLoop(start, start + count, kTermsBetweenTests, zero, addRun)
      .front();
}
