//===- Product.h - The kernel of a matrix product -------------------------===//
//
// A kernel has three parts that know nothing of each other: a decoder for the
// weight's format, a multiply step for the instruction set, and an epilogue
// made of the fused consumers. A schedule arranges them in loops.
//
//===----------------------------------------------------------------------===//

#ifndef OPMATH_LIB_TARGET_CPU_PRODUCT_PRODUCT_H
#define OPMATH_LIB_TARGET_CPU_PRODUCT_PRODUCT_H

#include "../Kernel.h"
#include "Decoder.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::opmath::cpu {

/// Adds the products of two vectors to a vector of sums.
struct MultiplyStep {
  static MultiplyStep choose(FusedMatmulOp op, const Processor &cpu);

  /// What the step reads from the left operand.
  Type lhsType;
  Type sumType;
  /// The sums in one register, and the registers that can be spared for sums.
  int64_t lanes, sumRegisters;
  Expr (*multiply)(Expr lhs, Expr rhs, Expr sums);
};

/// What a schedule works with. C = A @ B, where A is M by K and B is K by N.
class Product {
public:
  /// `epilogue` may be null.
  Product(Kernel &kernel, FusedMatmulOp op, linalg::GenericOp epilogue);

  int64_t getBatchCount() const {
    return ShapedType::getNumElements(batchSizes);
  }
  /// Selects the matrices that the other methods work on.
  void setBatch(Expr number);

  /// The elements of A from (m, k) on. A row past the last reads the last.
  Expr loadLhs(Expr m, Expr k, Lanes lanes) const;

  /// Runs the epilogue on rows [mBegin, mEnd) of C, and on the columns from
  /// `nBegin` on. `tile` holds their sums, and is as wide as they are many.
  void finishTile(const Buffer &tile, Expr mBegin, Expr mEnd, Expr nBegin);

  Kernel &kernel;
  MultiplyStep step;
  Decoder decoder;
  int64_t sizeM, sizeK, sizeN;

private:
  FusedMatmulOp op;
  linalg::GenericOp epilogue;
  Buffer lhs;
  SmallVector<int64_t> batchSizes;
  Exprs batch;
};

/// For few rows: reads each weight once, and decodes it in registers.
void emitStreamingSchedule(Product &product);
/// For many rows: decodes a panel of the weight into cache, and reuses it.
void emitPanelSchedule(Product &product);

/// Emits `op` with the schedule that suits its shape.
LogicalResult emitProduct(Kernel &kernel, FusedMatmulOp op,
                          linalg::GenericOp epilogue);

} // namespace mlir::opmath::cpu

#endif // OPMATH_LIB_TARGET_CPU_PRODUCT_PRODUCT_H
