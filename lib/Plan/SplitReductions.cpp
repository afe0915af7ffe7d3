//===- SplitReductions.cpp - Give long reductions work for many threads ---===//

#include "mlir/IR/IRMapping.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/Transforms/RegionUtils.h"
#include "opmath/Dialect/Ops.h"
#include "opmath/Dialect/Queries.h"
#include "opmath/Plan/Passes.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::opmath {
#define GEN_PASS_DEF_SPLITREDUCTIONSPASS
#include "opmath/Plan/Passes.h.inc"
} // namespace mlir::opmath

using namespace mlir;
using namespace mlir::opmath;

constexpr int64_t kMinElements = 1 << 17;
constexpr int64_t kMinParts = 8, kMaxParts = 64;
/// A reduction with more results than these is not split, since threads can
/// share the results instead. The limit is higher for columns, because one
/// vector computes several adjacent results.
constexpr int64_t kMaxRows = 3, kMaxColumns = 256;
/// Limits the search, since no more ops than this fuse into one kernel.
constexpr size_t kMaxRepeatedOps = 256;

static int64_t countParts(int64_t size) {
  // Prefer a divisor of the size, since a remainder would need a kernel of its
  // own.
  for (int64_t parts = kMaxParts; parts >= kMinParts; --parts)
    if (size % parts == 0)
      return parts;
  return std::min(size, kMaxParts);
}

/// Whether each element of the result follows from the same element of the
/// broadcast operands.
static bool readsSameElements(Operation *op) {
  if (!isa<DequantizeOp, QuantizeOp>(op))
    return isPointwise(op) || isa<CheckOp>(op);
  ArrayRef<int64_t> shape = getTensorType(op->getResult(0)).getShape();
  return llvm::all_of(op->getOperands(), [&](Value operand) {
    return llvm::all_of(
        llvm::zip(getTensorType(operand).getShape(), shape), [](auto sizes) {
          return llvm::is_contained({int64_t{1}, std::get<1>(sizes)},
                                    std::get<0>(sizes));
        });
  });
}

/// The pointwise ops that make the operand of `reduction`, and that are worth
/// repeating in its parts: those that nothing else reads, and the cheap ones.
static DenseSet<Operation *> findRepeated(Operation *reduction) {
  DenseSet<Operation *> repeated = {reduction};
  SmallVector<Value> pending(reduction->getOperands());
  while (!pending.empty()) {
    Operation *op = pending.pop_back_val().getDefiningOp();
    if (!op || repeated.size() > kMaxRepeatedOps)
      continue;
    // A subtraction centers the values that both passes of a variance read.
    bool isCheap = isa<CastOp, WidenOp, ExpandOp, IotaOp, SubOp>(op);
    bool isPrivate = readsSameElements(op) &&
                     llvm::all_of(op->getUsers(), [&](Operation *user) {
                       return repeated.contains(user);
                     });
    if ((isCheap || isPrivate) &&
        getTensorType(op->getResult(0)).hasStaticShape() &&
        repeated.insert(op).second)
      llvm::append_range(pending, op->getOperands());
  }
  return repeated;
}

namespace {
/// Cuts `parts` pieces of `length` out of a dimension, from `start` on. The
/// pieces are stacked along a new dimension in front of it.
///
/// Fusion cannot cross a slice, so the cut is applied to the inputs of the
/// `repeated` ops, which are cloned.
struct Cut {
  Value apply(Value tensor);
  Value createPositions(RankedTensorType type);

  ImplicitLocOpBuilder &b;
  const DenseSet<Operation *> &repeated;
  /// The dimension to cut, counted from the last one, since broadcasting aligns
  /// shapes at their ends.
  int64_t dimsAfter;
  int64_t start, parts, length;
  IRMapping pieces = {};
};
} // namespace

Value Cut::createPositions(RankedTensorType type) {
  int64_t dim = type.getRank() - 1 - dimsAfter;
  Value part = IotaOp::create(b, type, dim - 1),
        within = IotaOp::create(b, type, dim);
  auto number = [&](int64_t value) {
    return createConstantLike(b, b.getLoc(), part, static_cast<double>(value));
  };
  return AddOp::create(b, FmaOp::create(b, part, number(length), within),
                       number(start));
}

Value Cut::apply(Value tensor) {
  auto type = dyn_cast<RankedTensorType>(tensor.getType());
  if (!type || type.getRank() <= dimsAfter)
    return tensor;
  if (Value known = pieces.lookupOrNull(tensor))
    return known;
  int64_t dim = type.getRank() - 1 - dimsAfter;
  bool isBroadcast = type.getDimSize(dim) == 1;
  SmallVector<int64_t> shape(type.getShape());
  shape[dim] = isBroadcast ? 1 : length;
  shape.insert(shape.begin() + dim, isBroadcast ? 1 : parts);
  type = type.clone(shape);

  Operation *op = tensor.getDefiningOp();
  Value result;
  if (isBroadcast) {
    result = ReshapeOp::create(b, type, tensor);
  } else if (!repeated.contains(op)) {
    result = ReshapeOp::create(
        b, type,
        b.createOrFold<SliceOp>(tensor, dim, start, start + parts * length, 1));
  } else if (auto iota = dyn_cast<IotaOp>(op)) {
    auto counted = static_cast<int64_t>(iota.getDim());
    result =
        counted == dim
            ? createPositions(type)
            : IotaOp::create(b, type, counted < dim ? counted : counted + 1);
  } else {
    SmallVector<Value> operands = llvm::map_to_vector(
        op->getOperands(), [&](Value operand) { return apply(operand); });
    Operation *copy = b.clone(*op);
    copy->setOperands(operands);
    result = copy->getResult(0);
    result.setType(type);
  }
  pieces.map(tensor, result);
  return result;
}

template <typename OpTy>
static void split(OpTy op) {
  RankedTensorType type = getTensorType(op.getSelf());
  ArrayRef<int64_t> dims = op.getDim();
  if (!type.hasStaticShape() || type.getNumElements() < kMinElements ||
      op.getType().getNumElements() >
          (llvm::is_contained(dims, type.getRank() - 1) ? kMaxRows
                                                        : kMaxColumns))
    return;

  // The outermost dimension that is long enough keeps each part in one piece.
  int64_t dim = *llvm::min_element(dims, [&](int64_t a, int64_t b) {
    auto key = [&](int64_t d) {
      return std::pair(-std::min(type.getDimSize(d), kMinParts), d);
    };
    return key(a) < key(b);
  });
  int64_t size = type.getDimSize(dim), parts = countParts(size),
          head = size - size % parts;

  ImplicitLocOpBuilder b(op.getLoc(), op);
  DenseSet<Operation *> repeated = findRepeated(op);
  auto reduce = [&](int64_t start, int64_t count, int64_t length) -> Value {
    Cut cut{b, repeated, type.getRank() - 1 - dim, start, count, length};
    Value partials = OpTy::create(b, cut.apply(op.getSelf()),
                                  llvm::map_to_vector(dims, [&](int64_t d) {
                                    return d < dim ? d : d + 1;
                                  }));
    SmallVector<int64_t> shape(op.getType().getShape());
    shape[dim] = count;
    return ReshapeOp::create(b, getTensorType(partials).clone(shape), partials);
  };
  Value partials = reduce(0, parts, head / parts);
  if (head != size)
    partials = CatOp::create(
        b, ValueRange{partials, reduce(head, 1, size - head)}, dim);
  op.getSelfMutable().set(partials);
}

namespace {
struct SplitReductions
    : opmath::impl::SplitReductionsPassBase<SplitReductions> {
  void runOnOperation() override {
    getOperation()->walk([](Operation *op) {
      TypeSwitch<Operation *>(op).Case<SumOp, ProdOp, AmaxOp, AminOp>(
          [](auto reduction) { split(reduction); });
    });
    IRRewriter rewriter(&getContext());
    (void)runRegionDCE(rewriter, getOperation()->getRegions());
  }
};
} // namespace
