//===- Payload.h - Vectorize the body of a linalg.generic -----------------===//

#ifndef OPMATH_LIB_TARGET_COMMON_PAYLOAD_H
#define OPMATH_LIB_TARGET_COMMON_PAYLOAD_H

#include "KernelBuilder.h"
#include "LanePattern.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "opmath/Plan/Plan.h"

namespace mlir::opmath {

/// Emits one step of the body of a generic or a generate. A value that is the
/// same in all lanes stays a scalar, so that it can be hoisted out of the
/// vector loop.
class Payload {
public:
  /// Checks that every op in the body can be emitted, and reports if not.
  static LogicalResult verify(Block &body);
  /// Roughly the vector instructions of one step.
  static int64_t estimateCost(linalg::GenericOp op);

  /// `coordinates` has the first lane's position along each loop that the body
  /// asks for, and `vectorLoop` is the loop that the lanes follow.
  Payload(KernelBuilder &kernel, Lanes lanes, ArrayRef<Expr> coordinates,
          std::optional<unsigned> vectorLoop)
      : kernel(kernel), lanes(lanes), coordinates(coordinates),
        vectorLoop(vectorLoop) {}

  /// Returns what the body yields. An argument that is not used may be null.
  Exprs emit(linalg::GenericOp op, ArrayRef<Expr> arguments);

  /// The first lane's position along the vector must be a multiple of its
  /// width.
  Expr emit(plan::GenerateOp op);

  /// Emits the elementwise `op` on `operands`, which are all of one shape.
  static Expr emitElementwise(Operation *op, ArrayRef<Expr> operands);

private:
  Expr lookup(Value value);
  Expr emit(Operation *op);
  Exprs emitBlock(Block &block);
  Expr emitCoordinate(Value value, unsigned dim);
  Expr emitFold(scf::ForOp op);
  std::optional<LanePattern> findPattern(Value value);
  /// The result of `op`, if its lanes follow a pattern. Otherwise null.
  Expr emitByPattern(Operation *op);
  Expr loadByPattern(Buffer buffer, tensor::ExtractOp op,
                     ArrayRef<LanePattern> indices);
  Expr emitExtract(tensor::ExtractOp op);
  Expr emitCheckedExtract(tensor::ExtractOp op);

  KernelBuilder &kernel;
  Lanes lanes;
  ArrayRef<Expr> coordinates;
  std::optional<unsigned> vectorLoop;
  DenseMap<Value, Expr> values;
  DenseMap<Value, LanePattern> patterns;
  /// The value that counts along the vector, and what its first lane is a
  /// multiple of.
  Value vectorCoordinate;
  int64_t alignment = 1;
};

} // namespace mlir::opmath

#endif // OPMATH_LIB_TARGET_COMMON_PAYLOAD_H
