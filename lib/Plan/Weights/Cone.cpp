//===- Cone.cpp - The expression behind a tensor --------------------------===//

#include "opmath/Plan/Weights/Cone.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/Matchers.h"
#include "opmath/Conversion/Elements.h"
#include "opmath/Dialect/Ops.h"
#include "opmath/Dialect/Sizes.h"
#include "opmath/Plan/Layout.h"
#include "opmath/Plan/Plan.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::plan;

constexpr size_t kMaxConeOps = 512;
/// The longest sums that an element may have: an adapter's rank, and the number
/// of codebooks that are added.
constexpr int64_t kMaxAdapterRank = 256, kMaxUnrolledTerms = 16;

bool plan::isView(Operation *op) {
  return isa_and_nonnull<ReshapeOp, PermuteOp, ExpandOp, SliceOp, AsStridedOp,
                         BitcastOp>(op);
}

Value plan::skipViews(Value value) {
  while (isView(value.getDefiningOp()))
    value = value.getDefiningOp()->getOperand(0);
  return value;
}

bool plan::isWeightArgument(Value value) {
  auto argument = dyn_cast<BlockArgument>(value);
  auto function =
      argument ? dyn_cast<func::FuncOp>(argument.getOwner()->getParentOp())
               : nullptr;
  return function && (isa<NameLoc>(argument.getLoc()) ||
                      function.getArgAttr(argument.getArgNumber(),
                                          OpmathDialect::kFrozenAttrName));
}

/// Whether `op` multiplies two thin matrices that are stored, as a merged
/// adapter does.
static bool isLowRankProduct(FusedMatmulOp op) {
  int64_t terms = op.getLhs().getType().getShape().back();
  return !op.getScale() && isa<FloatType>(op.getType().getElementType()) &&
         terms > 0 && terms <= kMaxAdapterRank &&
         llvm::all_of(op->getOperands(), [&](Value operand) {
           Value source = skipViews(operand);
           while (isa_and_nonnull<CastOp, WidenOp>(source.getDefiningOp()))
             source = skipViews(source.getDefiningOp()->getOperand(0));
           return (isa<BlockArgument>(source) ||
                   matchPattern(source, m_Constant())) &&
                  countElements(operand.getType()) <
                      countElements(op.getType());
         });
}

/// A dynamic dimension may be empty, and then no index into it is safe.
static bool picksAlongStaticDims(GatherOp op) {
  return llvm::all_of(llvm::enumerate(op.getIndices()), [&](auto entry) {
    auto iota = entry.value().template getDefiningOp<IotaOp>();
    return !op.getSelf().getType().isDynamicDim(entry.index()) ||
           (iota && findSize(iota, iota.getDim()) ==
                        findSize(op.getSelf(), entry.index()));
  });
}

/// A cast from floats to codes quantizes, so its result is the data to keep.
static bool quantizes(CastOp op) {
  Type to = op.getType().getElementType();
  return isa<FloatType>(op.getSelf().getType().getElementType()) &&
         (isa<IntegerType>(to) || to.isFloat(8));
}

static bool hasElements(Value value) {
  auto type = dyn_cast<RankedTensorType>(value.getType());
  return type && !llvm::is_contained(type.getShape(), 0) && findSizes(value) &&
         isSupportedElement(type.getElementType());
}

bool plan::canTrace(Operation *op) {
  if (!op || op->getNumResults() != 1 || !hasElements(op->getResult(0)) ||
      !llvm::all_of(op->getOperands(), [](Value operand) {
        return operand.getType().isIndex() || hasElements(operand);
      }))
    return false;
  return TypeSwitch<Operation *, bool>(op)
      .Case<IotaOp, CheckOp, DequantizeOp, UnpackOp, WindowsOp, GenerateOp>(
          [](auto) { return true; })
      .Case([](CastOp cast) { return !quantizes(cast); })
      .Case([](CatOp cat) { return !cat.getType().isDynamicDim(cat.getDim()); })
      .Case([](SumOp sum) {
        RankedTensorType terms = sum.getSelf().getType();
        return terms.hasStaticShape() &&
               terms.getElementType() == sum.getType().getElementType() &&
               terms.getNumElements() <=
                   kMaxUnrolledTerms * sum.getType().getNumElements();
      })
      .Case(picksAlongStaticDims)
      .Case(isLowRankProduct)
      .Default([](Operation *other) {
        return isView(other) || hasPointwiseFormula(other);
      });
}

/// The share of `operand` that its owner reads.
static double getReadShare(OpOperand &operand) {
  Operation *op = operand.getOwner();
  if (!isa<SliceOp, GatherOp, AsStridedOp>(op) ||
      operand.getOperandNumber() != 0)
    return 1;
  return static_cast<double>(countElements(op->getResult(0).getType())) /
         static_cast<double>(countElements(operand.get().getType()));
}

std::optional<Cone> Cone::of(ValueRange roots) {
  SetVector<Value> values(llvm::from_range, roots);
  Cone cone;
  for (size_t next = 0; next < values.size(); ++next) {
    Operation *op = values[next].getDefiningOp();
    if (!canTrace(op))
      continue;
    if (cone.ops.size() == kMaxConeOps)
      return std::nullopt;
    cone.ops.push_back(op);
    for (Value operand : op->getOperands())
      if (isa<TensorType>(operand.getType()))
        values.insert(operand);
  }

  // Users come first, so that an op's own share is final when it is passed on.
  llvm::sort(cone.ops, [](Operation *a, Operation *b) {
    return a->getBlock() == b->getBlock()
               ? b->isBeforeInBlock(a)
               : b->getParentRegion()->isProperAncestor(a->getParentRegion());
  });
  DenseMap<Value, double> shares;
  for (Value root : roots)
    shares[root] = 1;
  for (Operation *op : cone.ops) {
    double own = shares.lookup(op->getResult(0));
    for (OpOperand &operand : op->getOpOperands()) {
      double &share = shares[operand.get()];
      share = std::min(1.0, share + own * getReadShare(operand));
    }
  }
  for (Value value : values)
    if (!llvm::is_contained(cone.ops, value.getDefiningOp()))
      cone.leaves[value] = shares.lookup(value);
  return cone;
}

double Cone::countReadBytes() const {
  double bytes = 0;
  for (auto [leaf, share] : leaves)
    bytes += share * static_cast<double>(getTensorBytes(leaf.getType()));
  return bytes;
}
