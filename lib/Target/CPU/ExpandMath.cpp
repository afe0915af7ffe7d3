//===- ExpandMath.cpp - Expand narrow floats and math functions -----------===//

#include "../Common/Arithmetic.h"
#include "../Common/Vectors.h"
#include "Functions.h"
#include "NarrowFloats.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "opmath/Target/CPU/Passes.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::opmath::cpu {
#define GEN_PASS_DEF_EXPANDMATHPASS
#include "opmath/Target/CPU/Passes.h.inc"
} // namespace mlir::opmath::cpu

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::cpu;

static Expr expandExtension(Expr x, const Processor &cpu) {
  auto type = cast<FloatType>(x.getElementType());
  auto rounding = Value(x).getDefiningOp<arith::TruncFOp>();
  return rounding ? roundFloat({x.getBuilder(), rounding.getIn()}, type, cpu)
                  : widenFloat(x);
}

static bool mayApproximate(arith::FastMathFlags flags) {
  return arith::bitEnumContainsAll(flags, arith::FastMathFlags::afn);
}

/// Returns the expansion of `op`, or null if LLVM lowers the op well.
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

namespace {
struct ExpandMath : cpu::impl::ExpandMathPassBase<ExpandMath> {
  using Base::Base;

  void runOnOperation() override {
    FailureOr<Processor> processor =
        Processor::get(cpu, getOperation().getLoc());
    if (failed(processor))
      return signalPassFailure();
    expandArithmetic(getOperation(),
                     [&](Operation *op, ImplicitLocOpBuilder &b) {
                       return expand(op, *processor, b);
                     });
  }
};
} // namespace
