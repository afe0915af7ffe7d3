//===- ExpandMath.cpp - Expand narrow floats and math functions -----------===//

#include "Functions.h"
#include "NarrowFloats.h"
#include "Vectors.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "opmath/Interfaces/Promotion.h"
#include "opmath/Target/CPU/Passes.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::opmath::cpu {
#define GEN_PASS_DEF_EXPANDMATHPASS
#include "opmath/Target/CPU/Passes.h.inc"
} // namespace mlir::opmath::cpu

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::cpu;

static bool hasNarrowFloats(Type type) {
  return isNarrowFloat(getElementTypeOrSelf(type));
}

static Type toF32(Type type) {
  Type f32 = Float32Type::get(type.getContext());
  auto vector = dyn_cast<VectorType>(type);
  return vector ? vector.clone(f32) : f32;
}

/// Splits a conversion between two floats that are not f32 in two. Folding
/// would merge them again.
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

/// Leaves `op` no narrow floats, but in conversions from and to f32.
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

static Expr expandExtension(Expr x, const Processor &cpu) {
  auto type = cast<FloatType>(x.getElementType());
  auto rounding = Value(x).getDefiningOp<arith::TruncFOp>();
  return rounding ? roundFloat({x.getBuilder(), rounding.getIn()}, type, cpu)
                  : widenFloat(x);
}

static bool mayApproximate(arith::FastMathFlags flags) {
  return arith::bitEnumContainsAll(flags, arith::FastMathFlags::afn);
}

/// Null for an op that LLVM lowers well.
static Expr expand(Operation *op, const Processor &cpu,
                   ImplicitLocOpBuilder &b) {
  Expr x(b, op->getOperands().front()), y(b, op->getOperands().back());
  if (!x.isFloat())
    return {};
  bool isF32 = x.getWidth() == 32;
  Type result = getElementTypeOrSelf(op->getResult(0));
  return TypeSwitch<Operation *, Expr>(op)
      .Case([&](arith::ExtFOp) {
        return result.isF32() ? expandExtension(x, cpu) : Expr();
      })
      .Case([&](arith::TruncFOp) {
        return isF32 ? narrowFloat(x, cast<FloatType>(result), cpu) : Expr();
      })
      // Only reductions use these, and eager does not order their zeros. The
      // fence keeps the inner select one instruction.
      .Case([&](arith::MaximumFOp) {
        return x.isNaN().select(x, fence(y.atLeast(x)));
      })
      .Case([&](arith::MinimumFOp) {
        return x.isNaN().select(x, fence(y.atMost(x)));
      })
      .Case([&](math::ExpOp exp) {
        return isF32 && mayApproximate(exp.getFastmath())
                   ? emitApproximateExp(x, cpu)
                   : emitExp(x, cpu);
      })
      .Case([&](math::Exp2Op) { return emitExp2(x, cpu); })
      .Case([&](math::ExpM1Op) { return emitExpm1(x); })
      .Case([&](math::TanhOp) { return emitTanh(x); })
      .Case([&](math::LogOp) { return emitLog(x); })
      .Case([&](math::Log2Op) { return emitLog2(x); })
      .Case([&](math::Log1pOp) { return emitLog1p(x); })
      .Case([&](math::SinOp) { return emitSin(x); })
      .Case([&](math::CosOp) { return emitCos(x); })
      .Case([&](math::TanOp) { return emitTan(x); })
      .Case([&](math::Atan2Op) { return emitAtan2(x, y); })
      .Case([&](math::Log10Op) { return emitLog10(x); })
      .Case([&](math::ErfOp) { return emitErf(x, cpu); })
      .Case([&](math::ErfcOp erfc) {
        return isF32 && mayApproximate(erfc.getFastmath())
                   ? emitApproximateErfc(x, cpu)
                   : emitErfc(x, cpu);
      })
      .Case([&](math::PowFOp) { return emitPow(x, y, cpu); })
      .Case([&](arith::RemFOp) { return emitFmod(x, y); })
      .Default(Expr());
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

namespace {
struct ExpandMath : cpu::impl::ExpandMathPassBase<ExpandMath> {
  using Base::Base;

  void runOnOperation() override {
    FailureOr<Processor> processor =
        Processor::get(cpu, getOperation().getLoc());
    if (failed(processor))
      return signalPassFailure();
    llvm::for_each(collectArithmetic(getOperation()), computeInF32);

    // Backward, so that an extension still sees the rounding before it.
    SmallVector<Operation *> ops = collectArithmetic(getOperation());
    for (Operation *op : llvm::reverse(ops)) {
      if (!op->use_empty()) {
        ImplicitLocOpBuilder b(op->getLoc(), op);
        Expr expanded = expand(op, *processor, b);
        if (!expanded)
          continue;
        op->getResult(0).replaceAllUsesWith(expanded);
      }
      op->erase();
    }
  }
};
} // namespace
