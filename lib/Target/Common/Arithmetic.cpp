//===- Arithmetic.cpp - Rewrite a kernel's arithmetic for its target ------===//

#include "Arithmetic.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "opmath/Interfaces/Promotion.h"

using namespace mlir;
using namespace mlir::opmath;

static bool hasNarrowFloats(Type type) {
  return isNarrowFloat(getElementTypeOrSelf(type));
}

static Type toF32(Type type) {
  Type f32 = Float32Type::get(type.getContext());
  auto vector = dyn_cast<VectorType>(type);
  return vector ? vector.clone(f32) : f32;
}

/// Splits a conversion between two floats that are not f32 into two conversions
/// through f32. They are created without folding, which would merge them again.
static void convertThroughF32(Operation *op) {
  Value value = op->getOperand(0);
  Type target = op->getResult(0).getType(), f32 = toF32(target);
  if (value.getType() == f32 || target == f32)
    return;
  ImplicitLocOpBuilder b(op->getLoc(), op);
  for (Type type : {f32, target}) {
    if (Expr(b, value).getWidth() <
        getElementTypeOrSelf(type).getIntOrFloatBitWidth())
      value = arith::ExtFOp::create(b, type, value);
    else
      value = arith::TruncFOp::create(b, type, value);
  }
  op->getResult(0).replaceAllUsesWith(value);
}

/// Makes `op` compute in f32, with conversions around it for its narrow floats.
static void computeInF32(Operation *op) {
  if (isa<arith::ExtFOp, arith::TruncFOp>(op))
    return convertThroughF32(op);
  if (isa<arith::BitcastOp>(op))
    return;

  ImplicitLocOpBuilder b(op->getLoc(), op);
  for (OpOperand &operand : op->getOpOperands())
    if (Type type = operand.get().getType(); hasNarrowFloats(type))
      operand.set(b.createOrFold<arith::ExtFOp>(toF32(type), operand.get()));
  Value result = op->getResult(0);
  Type narrow = result.getType();
  if (!hasNarrowFloats(narrow))
    return;
  result.setType(toF32(narrow));
  b.setInsertionPointAfter(op);
  auto rounded = arith::TruncFOp::create(b, narrow, result);
  result.replaceAllUsesExcept(rounded, rounded);
}

static SmallVector<Operation *> collectArithmetic(Operation *root) {
  SmallVector<Operation *> ops;
  root->walk([&](Operation *op) {
    if (isa_and_nonnull<arith::ArithDialect, math::MathDialect>(
            op->getDialect()) &&
        op->getNumOperands() > 0 && op->getNumResults() == 1 &&
        !isa<TensorType>(op->getResult(0).getType()))
      ops.push_back(op);
  });
  return ops;
}

void opmath::expandArithmetic(
    Operation *root,
    function_ref<Expr(Operation *, ImplicitLocOpBuilder &)> expand) {
  llvm::for_each(collectArithmetic(root), computeInF32);

  // Go backward, so that an extension still sees the rounding that precedes it.
  SmallVector<Operation *> ops = collectArithmetic(root);
  for (Operation *op : llvm::reverse(ops)) {
    if (!op->use_empty()) {
      ImplicitLocOpBuilder b(op->getLoc(), op);
      Expr expanded = expand(op, b);
      if (!expanded)
        continue;
      op->getResult(0).replaceAllUsesWith(expanded);
    }
    op->erase();
  }
}
