//===- InlineOperands.cpp - Compute wide operands in their reader ---------===//

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/RegionUtils.h"
#include "opmath/Conversion/Elements.h"
#include "opmath/Dialect/Queries.h"
#include "opmath/Dialect/Sizes.h"
#include "opmath/Interfaces/Promotion.h"
#include "opmath/Plan/Kernels.h"
#include "opmath/Plan/Layout.h"
#include "opmath/Plan/Passes.h"
#include "opmath/Plan/Weights/Body.h"
#include "opmath/Plan/Weights/Cone.h"
#include "opmath/Plan/Weights/Generator.h"
#include "opmath/Transforms/Rewriting.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::opmath {
#define GEN_PASS_DEF_INLINEOPERANDSPASS
#include "opmath/Plan/Passes.h.inc"
} // namespace mlir::opmath

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::plan;

static bool isStored(Value leaf) {
  return isa<BlockArgument>(leaf) || matchPattern(leaf, m_Constant());
}

static bool holdsCodes(Value leaf) {
  Type element = getElementTypeOrSelf(leaf);
  return !getSplatValue(leaf) &&
         (element.isFloat(8) || (element.isInteger() && !element.isInteger(1)));
}

/// Whether `op` picks whole matrices, as of a mixture's experts.
static bool picksMatrices(Operation *op) {
  auto gather = dyn_cast<GatherOp>(op);
  if (!gather || !isStored(skipViews(gather.getSelf())))
    return false;
  int64_t passed = 1, passedDims = 0;
  for (Value index : gather.getIndices()) {
    if (index.getDefiningOp<IotaOp>()) {
      passed *= countElements(index.getType());
      ++passedDims;
    }
  }
  return passedDims >= 2 && passed >= kMinPickedElements &&
         passedDims < gather.getSelf().getType().getRank();
}

/// Whether `operand`, with elements of `elementBytes`, is so much larger than
/// the data that it is made from that it must not be stored.
static bool isWidening(Value operand, int64_t elementBytes) {
  Value computed = skipViews(operand);
  std::optional<Cone> cone =
      canTrace(computed.getDefiningOp()) ? Cone::of(computed) : std::nullopt;
  if (!cone || cone->leaves.empty())
    return false;
  if (llvm::any_of(cone->ops, picksMatrices))
    return true;

  auto leaves = llvm::make_first_range(cone->leaves);
  auto bytes =
      static_cast<double>(countElements(computed.getType()) * elementBytes);
  if (llvm::any_of(leaves, holdsCodes))
    return bytes >= kMaxGrowth * cone->countReadBytes();
  double leafBytes = 0;
  for (Value leaf : leaves)
    leafBytes += static_cast<double>(getTensorBytes(leaf.getType()));
  return llvm::all_of(leaves, isStored) && bytes > kSmallBytes &&
         bytes >= kMaxGrowth * leafBytes;
}

static bool isWidening(Value operand) {
  return isWidening(operand, getElementBytes(getElementTypeOrSelf(operand)));
}

/// Replaces `operand` with an `opmath_plan.generate`, which its reader
/// computes. The optional `getElement` maps each element to one of `type`.
static LogicalResult
inlineOperand(OpOperand &operand, Type type,
              function_ref<Expr(Generator &, Expr)> getElement = nullptr) {
  Value tensor = operand.get();
  std::optional<Sizes> sizes = findSizes(tensor);
  if (!sizes || llvm::is_contained(*sizes, 0))
    return failure();
  ImplicitLocOpBuilder b(tensor.getLoc(), operand.getOwner());
  Generator generator(b, *sizes);
  Expr element = generator.trace(tensor, generator.coordinates);
  GenerateOp generate = generator.finish(
      getElement ? getElement(generator, element) : element, type);
  if (generator.hasGivenUp()) {
    generate.erase();
    return failure();
  }
  operand.set(generate);
  return success();
}

static void inlineIfWidening(OpOperand &operand) {
  if (isWidening(operand.get()))
    (void)inlineOperand(operand, getElementTypeOrSelf(operand.get()));
}

/// Whether the scale and zero point of `op` must be computed together with its
/// codes. That is so if an index picks their matrices, or if they are
/// themselves too large to store.
static bool needsParametersInlined(FusedMatmulOp op) {
  std::optional<Cone> cone =
      op.getScale() ? Cone::of(op->getOperands().drop_front()) : std::nullopt;
  if (!cone)
    return false;
  double computedBytes = 0;
  for (Value parameter : op->getOperands().drop_front(2))
    if (Value source = skipViews(parameter); !isStored(source))
      computedBytes += static_cast<double>(getTensorBytes(source.getType()));
  return llvm::any_of(cone->ops, picksMatrices) ||
         computedBytes >= cone->countReadBytes();
}

static void inlineDecodedWeight(FusedMatmulOp op) {
  Type type = op.getType().getElementType();
  SmallVector<Value> tensors(op->getOperands().drop_front());
  auto decode = [&](Generator &generator, Expr code) {
    SmallVector<Expr> elements = {code};
    for (Value parameter : ArrayRef(tensors).drop_front())
      elements.push_back(generator.traceParameter(parameter, tensors.front(),
                                                  generator.coordinates));
    return decodeWeight(elements, tensors, op.getWraps(), type);
  };
  if (failed(inlineOperand(op.getRhsMutable(), type, decode)))
    return;
  op.getScaleMutable().clear();
  op.getZeroPointMutable().clear();
  op.setWraps(false);
  op.removeCodeRangeAttr();
}

/// Kernels compute their right operand, so `W @ x` becomes `(x^T @ W^T)^T`.
static FusedMatmulOp moveWeightToRight(FusedMatmulOp op) {
  Value lhs = op.getLhs(), rhs = op.getRhs();
  if (op.getScale() || op.getRhs().getType().getElementTypeBitWidth() == 8 ||
      isWeightArgument(skipViews(rhs)) || isWidening(rhs) || !isWidening(lhs) ||
      ShapedType::isDynamicShape(getTensorType(lhs).getShape().take_back(2)))
    return op;
  std::optional<Cone> cone = Cone::of(lhs);
  if (!cone)
    return op;
  auto leaves = llvm::make_first_range(cone->leaves);
  if (!llvm::all_of(leaves, isStored) || llvm::none_of(leaves, [](Value leaf) {
        return holdsCodes(leaf) || isWeightArgument(leaf);
      }))
    return op;
  ImplicitLocOpBuilder b(op.getLoc(), op);
  SmallVector<int64_t> shape(op.getType().getShape());
  std::swap(shape.end()[-2], shape.end()[-1]);
  Value left = transposeMatrices(b, rhs), right = transposeMatrices(b, lhs);
  auto swapped = FusedMatmulOp::create(
      b, op.getType().clone(shape), left, right, /*scale=*/Value(),
      /*zero_point=*/Value(), /*wraps=*/false, /*may_round=*/false,
      /*code_range=*/DenseI64ArrayAttr());
  op.replaceAllUsesWith(transposeMatrices(b, swapped));
  return swapped;
}

static void inlineWeight(FusedMatmulOp op) {
  op = moveWeightToRight(op);
  RankedTensorType type = op.getRhs().getType();
  // A product with dynamic matrices has no kernel of its own, and fuses as
  // linalg ops do.
  if (ShapedType::isDynamicShape(type.getShape().take_back(2)) ||
      op.getLhs().getType().isDynamicDim(type.getRank() - 1))
    return;
  if (needsParametersInlined(op))
    return inlineDecodedWeight(op);
  // Codes that are computed count as large as the numbers that they stand for.
  Type element = type.getElementType();
  Type counted =
      holdsCodes(op.getRhs()) ? op.getType().getElementType() : element;
  if (isWidening(op.getRhs(), getElementBytes(counted)) &&
      succeeded(inlineOperand(op.getRhsMutable(), element)) &&
      isNarrowFloat(element) && element == getElementTypeOrSelf(op.getLhs()) &&
      !op.getScale())
    op.setMayRound(true);
}

/// Fuses a gather with its widening table, so that only the gathered elements
/// are computed.
static void inlineTable(GatherOp op) {
  if (!canTrace(op) || !isWidening(op.getSelf()) ||
      countElements(op.getSelf().getType()) <= kMaxTableEntries)
    return;
  ImplicitLocOpBuilder b(op.getLoc(), op);
  Generator generator(b, getSizes(op));
  GenerateOp generate =
      generator.finish(generator.trace(op, generator.coordinates),
                       op.getType().getElementType());
  if (!generator.hasGivenUp())
    op.replaceAllUsesWith(generate.getResult());
}

namespace {
struct InlineOperands : opmath::impl::InlineOperandsPassBase<InlineOperands> {
  void runOnOperation() override {
    if (!getOperation().getBody().hasOneBlock())
      return;
    SmallVector<Operation *> ops;
    for (Block *block : getKernelBlocks(getOperation()))
      llvm::append_range(ops, llvm::make_pointer_range(*block));
    // Visit readers first, since the ops that they inline may then be dead.
    for (Operation *op : llvm::reverse(ops)) {
      if (!op->use_empty())
        TypeSwitch<Operation *>(op)
            .Case(inlineWeight)
            .Case(inlineTable)
            .Case([](EmbeddingBagOp bag) {
              inlineIfWidening(bag.getTableMutable());
            })
            .Case([](AttentionOp attention) {
              inlineIfWidening(attention.getKeyMutable());
              inlineIfWidening(attention.getValueMutable());
            });
      if (isOpTriviallyDead(op))
        op->erase();
    }
    IRRewriter rewriter(&getContext());
    (void)runRegionDCE(rewriter, getOperation().getBody());
  }
};
} // namespace
