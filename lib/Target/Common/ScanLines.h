//===- ScanLines.h - The sequential part of a scan ------------------------===//

#ifndef OPMATH_LIB_TARGET_COMMON_SCANLINES_H
#define OPMATH_LIB_TARGET_COMMON_SCANLINES_H

#include "KernelBuilder.h"
#include "opmath/Dialect/Ops.h"

namespace mlir::opmath {

/// Lines of a scan's operand along the scanned dimension: one line, or one for
/// each lane of a vector along the last dimension.
class ScanLines {
public:
  /// `start` has a coordinate for each dimension. That of the scanned one is
  /// ignored.
  ScanLines(KernelBuilder &kernel, ScanOp op, ArrayRef<Expr> start,
            Lanes lanes);

  Expr createIdentity() const;
  Expr combine(Expr lhs, Expr rhs) const;
  /// Combines the elements [begin, end) into `total`, and returns the new
  /// total. With `stores`, the running totals become the op's result.
  Expr accumulate(Expr begin, Expr end, Expr total, bool stores) const;

private:
  KernelBuilder &kernel;
  Value operand, result;
  ScatterMode mode;
  uint64_t dim;
  Type element, totalType;
  Exprs start;
  Lanes lanes;
};

} // namespace mlir::opmath

#endif // OPMATH_LIB_TARGET_COMMON_SCANLINES_H
