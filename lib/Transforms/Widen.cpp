//===- Widen.cpp - Insert every promotion cast and opmath cast ------------===//

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"
#include "opmath/Dialect/Ops.h"
#include "opmath/Dialect/Queries.h"
#include "opmath/Dialect/Sizes.h"
#include "opmath/Transforms/Passes.h"
#include "opmath/Transforms/Rewriting.h"
#include "opmath/Transforms/Widened.h"

namespace mlir::opmath {
#define GEN_PASS_DEF_WIDENPASS
#include "opmath/Transforms/Passes.h.inc"
} // namespace mlir::opmath

using namespace mlir;
using namespace mlir::opmath;

static Type getComputeTypeUnder(Precision precision, Type common) {
  return precision == Precision::Native ? common : getComputeType(common);
}

/// Whether eager rounds `operand` to the common type before it widens it.
static bool isRoundedFirst(OperandRole role, Value operand) {
  if (role != OperandRole::Factor)
    return role != OperandRole::Parameter;
  auto type = dyn_cast<RankedTensorType>(operand.getType());
  return type &&
         !llvm::all_of(type.getShape(), [](int64_t size) { return size == 1; });
}

/// Converts `value` to a tensor of `first`, and that exactly to `compute`.
static Value convertOperand(ImplicitLocOpBuilder &b, Value value, Type first,
                            Type compute) {
  if (!isa<TensorType>(value.getType())) {
    if (Attribute number; matchPattern(value, m_Constant(&number))) {
      number = getScalarTensorAttr(number, first).getSplatValue<Attribute>();
      if (first.isUnsignedInteger())
        return ConstantOp::create(
            b,
            DenseElementsAttr::get(RankedTensorType::get({}, first), number));
      return ConstantOp::create(b, getScalarTensorAttr(number, compute));
    }
    value = tensor::FromElementsOp::create(
        b, RankedTensorType::get({}, value.getType()), value);
  }
  value = b.createOrFold<CastOp>(value, first);
  return first == compute ? value : WidenOp::create(b, value, compute);
}

/// `op` must have a common type.
static void widen(OpmathOpInterface op, RewriterBase &rewriter) {
  Type common = op.getCommonType();
  Type compute = getComputeTypeUnder(getPrecision(op), common);

  rewriter.setInsertionPoint(op);
  ImplicitLocOpBuilder b(op.getLoc(), rewriter);
  rewriter.startOpModification(op);
  for (OpOperand &operand : op->getOpOperands()) {
    OperandRole role = op.getOperandRole(operand.getOperandNumber());
    if (role == OperandRole::Verbatim)
      continue;
    bool isCommon = isa<TensorType>(operand.get().getType()) &&
                    getElementTypeOrSelf(operand.get()) == common;
    Type first =
        isCommon || isRoundedFirst(role, operand.get()) ? common : compute;
    operand.set(convertOperand(b, operand.get(), first, compute));
  }

  b.setInsertionPointAfter(op);
  for (Value result : op->getResults()) {
    if (compute == common || getElementTypeOrSelf(result) != common)
      continue;
    result.setType(getTensorType(result).clone(compute));
    auto narrow = NarrowOp::create(b, result, common);
    rewriter.replaceAllUsesExcept(result, narrow, narrow);
  }
  rewriter.finalizeOpModification(op);
}

/// The first operand of `op` that is not yet a tensor of `compute`, or null.
static OpOperand *findUnwidened(OpmathOpInterface op, Type compute) {
  for (OpOperand &operand : op->getOpOperands())
    if (op.getOperandRole(operand.getOperandNumber()) !=
            OperandRole::Verbatim &&
        (!isa<TensorType>(operand.get().getType()) ||
         getElementTypeOrSelf(operand.get()) != compute))
      return &operand;
  return nullptr;
}

bool opmath::isWidened(OpmathOpInterface op) {
  Type common = op.getCommonType();
  return common &&
         !findUnwidened(op, getComputeTypeUnder(getPrecision(op), common));
}

LogicalResult opmath::verifyWidened(OpmathOpInterface op) {
  if (isKept(op))
    return success();
  Type compute = getComputeTypeUnder(getPrecision(op), op.getCommonType());
  if (OpOperand *operand = findUnwidened(op, compute))
    return op->emitOpError("must compute in ")
           << compute << ", but operand " << operand->getOperandNumber()
           << " is " << operand->get().getType()
           << ": run --opmath-widen first";
  return success();
}

namespace {
struct WidenPattern : RewritePattern {
  explicit WidenPattern(MLIRContext *context)
      : RewritePattern(MatchAnyOpTypeTag(), /*benefit=*/1, context) {}

  LogicalResult matchAndRewrite(Operation *op,
                                PatternRewriter &rewriter) const override {
    if (succeeded(refineResultShape(rewriter, op)))
      return success();
    auto compute = dyn_cast<OpmathOpInterface>(op);
    if (!compute || isKept(op) || !compute.getCommonType() ||
        isWidened(compute))
      return failure();
    widen(compute, rewriter);
    return success();
  }
};

struct Widen : opmath::impl::WidenPassBase<Widen> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    if (failed(verifyOpNames(module, "keep", keep)))
      return signalPassFailure();
    refineResultShapes(module);
    std::optional<Precision> policy = precision.empty()
                                          ? getPrecision(module)
                                          : symbolizePrecision(precision);
    if (!policy) {
      emitError(module.getLoc(), "unknown precision '")
          << precision << "': expected eager, fused or native";
      return signalPassFailure();
    }
    module->setAttr(
        OpmathDialect::kPrecisionAttrName,
        StringAttr::get(&getContext(), stringifyPrecision(*policy)));
    IRRewriter rewriter(&getContext());
    WalkResult result = module.walk([&](OpmathOpInterface op) -> WalkResult {
      keepIfNamed(op, keep);
      if (isKept(op))
        return success();
      if (!op.getCommonType())
        return op->emitOpError("has operands with no common type");
      widen(op, rewriter);
      return success();
    });
    if (result.wasInterrupted())
      signalPassFailure();
  }
};
} // namespace

void opmath::populateWideningPatterns(RewritePatternSet &patterns) {
  patterns.add<WidenPattern>(patterns.getContext());
}
