//===- VerifyLimits.cpp - Reject what is too large to compile -------------===//

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/AffineMap.h"
#include "mlir/IR/BuiltinTypes.h"
#include "opmath/Transforms/Passes.h"

#include <numeric>

namespace mlir::opmath {
#define GEN_PASS_DEF_VERIFYLIMITSPASS
#include "opmath/Transforms/Passes.h.inc"
} // namespace mlir::opmath

using namespace mlir;
using namespace mlir::opmath;

/// PyTorch's own limit.
constexpr int64_t kMaxRank = 64;
/// Keeps the sizes in bytes, and their sums over a workspace, far from
/// overflowing.
constexpr double kMaxElements = 0x1p40;
constexpr double kMaxTerms = 256, kMaxOperators = 1000;

namespace {
/// Upper bounds on a formula that is multiplied out.
struct Extent {
  Extent operator+(Extent other) const {
    return {terms + other.terms, magnitude + other.magnitude,
            operators + other.operators + 1};
  }
  Extent operator*(Extent other) const {
    return {terms * other.terms, magnitude * other.magnitude,
            operators + other.operators + 1};
  }

  double terms = 1, magnitude = 1, operators = 0;
};
} // namespace

static Extent measure(int64_t number) {
  return {.magnitude = std::max(std::abs(static_cast<double>(number)), 1.0)};
}

/// Dimensions and symbols that are not given count as one term.
static Extent measure(AffineExpr expr, ArrayRef<Extent> dims = {},
                      ArrayRef<Extent> symbols = {}) {
  if (auto constant = dyn_cast<AffineConstantExpr>(expr))
    return measure(constant.getValue());
  if (auto dim = dyn_cast<AffineDimExpr>(expr))
    return dims.empty() ? Extent() : dims[dim.getPosition()];
  if (auto symbol = dyn_cast<AffineSymbolExpr>(expr))
    return symbols.empty() ? Extent() : symbols[symbol.getPosition()];
  auto binary = cast<AffineBinaryOpExpr>(expr);
  Extent lhs = measure(binary.getLHS(), dims, symbols),
         rhs = measure(binary.getRHS(), dims, symbols);
  return expr.getKind() == AffineExprKind::Mul ? lhs * rhs : lhs + rhs;
}

/// Bounds the formula of the `index` that `op` computes.
static Extent measure(Operation *op, const DenseMap<Value, Extent> &known) {
  if (std::optional<int64_t> number = getConstantIntValue(op->getResult(0)))
    return measure(*number);
  auto operands = llvm::map_to_vector(
      op->getOperands(), [&](Value operand) { return known.lookup(operand); });
  if (isa<arith::MulIOp>(op))
    return operands[0] * operands[1];
  if (auto apply = dyn_cast<affine::AffineApplyOp>(op)) {
    AffineMap map = apply.getAffineMap();
    // Multiply by one, so that even a chain of identity maps counts its length.
    return measure(map.getResult(0), operands,
                   ArrayRef(operands).drop_front(map.getNumDims())) *
           Extent();
  }
  return operands.empty() ? Extent()
                          : std::accumulate(operands.begin() + 1,
                                            operands.end(), operands[0]);
}

static LogicalResult verifyLimits(Extent formula, Location loc) {
  if (formula.terms > kMaxTerms || formula.operators > kMaxOperators ||
      formula.magnitude > kMaxElements)
    return emitError(loc, "a formula for sizes is too large: the limits are "
                          "256 terms, 1000 operators and a value of 2^40");
  return success();
}

static LogicalResult verifyLimits(ShapedType type, Location loc) {
  if (!type.hasRank())
    return success();
  if (type.getRank() > kMaxRank)
    return emitError(loc, "a tensor has ")
           << type.getRank() << " dimensions, and the limit is " << kMaxRank;
  double count = 1;
  for (int64_t size : type.getShape())
    count *= static_cast<double>(std::max<int64_t>(size, 1));
  if (count > kMaxElements)
    return emitError(loc) << type
                          << " is too large: the limit is 2^40 elements";
  return success();
}

static LogicalResult verifyLimits(AffineMap map, Location loc) {
  Extent product;
  for (AffineExpr expr : map.getResults())
    product = product * measure(expr);
  return verifyLimits(product, loc);
}

namespace {
struct VerifyLimits : opmath::impl::VerifyLimitsPassBase<VerifyLimits> {
  void runOnOperation() override {
    Location loc = getOperation()->getLoc();
    AttrTypeWalker walker;
    walker.addWalk(
        [&](ShapedType type) { return WalkResult(verifyLimits(type, loc)); });
    walker.addWalk([&](AffineMapAttr map) {
      return WalkResult(verifyLimits(map.getValue(), loc));
    });
    DenseMap<Value, Extent> sizes;
    WalkResult result =
        getOperation()->walk<WalkOrder::PreOrder>([&](Operation *op) {
          loc = op->getLoc();
          if (op->getNumResults() == 1 &&
              op->getResult(0).getType().isIndex()) {
            Extent size = measure(op, sizes);
            sizes[op->getResult(0)] = size;
            if (failed(verifyLimits(size, loc)))
              return WalkResult::interrupt();
          }
          for (Type type : op->getResultTypes())
            if (walker.walk(type).wasInterrupted())
              return WalkResult::interrupt();
          return walker.walk(op->getAttrDictionary());
        });
    if (result.wasInterrupted())
      signalPassFailure();
    markAllAnalysesPreserved();
  }
};
} // namespace
