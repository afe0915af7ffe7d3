//===- KeepStoredOrder.cpp - Let products read weights as they lie --------===//

#include "Views.h"
#include "opmath/Dialect/Ops.h"
#include "opmath/Transforms/Passes.h"
#include "opmath/Transforms/Rewriting.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

namespace mlir::opmath {
#define GEN_PASS_DEF_KEEPSTOREDORDERPASS
#include "opmath/Transforms/Passes.h.inc"
} // namespace mlir::opmath

using namespace mlir;
using namespace mlir::opmath;

/// Splits dimension `dim` of `tensor` into `sizes`, permutes those by `order`,
/// and joins them again.
static Value shuffle(ImplicitLocOpBuilder &b, Value tensor, int64_t dim,
                     ArrayRef<int64_t> sizes, ArrayRef<int64_t> order) {
  RankedTensorType type = getTensorType(tensor);
  SmallVector<int64_t> shape(type.getShape());
  shape.insert(shape.erase(shape.begin() + dim), sizes.begin(), sizes.end());
  auto dims = llvm::to_vector(llvm::seq(std::ssize(shape)));
  for (auto [position, source] : llvm::enumerate(order))
    dims[dim + position] = dim + source;
  tensor = b.createOrFold<ReshapeOp>(type.clone(shape), tensor);
  return b.createOrFold<ReshapeOp>(type,
                                   b.createOrFold<PermuteOp>(tensor, dims));
}

/// For each result dimension of `reshape`, the source dimensions that it joins,
/// without those of size 1. Empty if the reshape also splits a dimension.
static SmallVector<SmallVector<int64_t>> findJoined(ReshapeOp reshape) {
  ArrayRef<int64_t> from = reshape.getSelf().getType().getShape();
  SmallVector<SmallVector<int64_t>> groups;
  int64_t next = 0;
  for (int64_t size : reshape.getType().getShape()) {
    for (groups.emplace_back(); size != 1; size /= from[next++]) {
      if (size % from[next] != 0)
        return {};
      if (from[next] != 1)
        groups.back().push_back(next);
    }
  }
  return groups;
}

static LogicalResult reorder(MatmulOp op, unsigned side,
                             PatternRewriter &rewriter) {
  Value matrix = op->getOperand(side), other = op->getOperand(1 - side);
  auto reshape = matrix.getDefiningOp<ReshapeOp>();
  auto permute =
      reshape ? reshape.getSelf().getDefiningOp<PermuteOp>() : nullptr;
  auto rank = [](Value operand) {
    return std::pair(isDecoded(operand),
                     getTensorType(operand).getNumElements());
  };
  if (!permute || rank(matrix) <= rank(other))
    return failure();

  ImplicitLocOpBuilder b(op.getLoc(), rewriter);
  int64_t last = op.getType().getRank() - 1, summed = last - side;
  for (auto [dim, group] : llvm::enumerate(findJoined(reshape))) {
    auto order = llvm::to_vector(llvm::seq(std::ssize(group)));
    llvm::sort(order, [&](int64_t i, int64_t j) {
      return permute.getDims()[group[i]] < permute.getDims()[group[j]];
    });
    if (isIdentityPermutation(order) || std::cmp_less(dim + 1, last))
      continue;
    SmallVector<int64_t> dims(permute.getDims()), sizes;
    for (auto [position, source] : llvm::zip(group, order)) {
      dims[position] = permute.getDims()[group[source]];
      sizes.push_back(permute.getType().getDimSize(position));
    }
    std::array<Value, 2> operands;
    operands[side] = b.createOrFold<ReshapeOp>(
        matrix.getType(), b.createOrFold<PermuteOp>(permute.getSelf(), dims));
    bool isSummed = std::cmp_equal(dim, summed);
    operands[1 - side] =
        isSummed ? shuffle(b, other, last - 1 + side, sizes, order) : other;
    Value product = MatmulOp::create(b, operands[0], operands[1]);
    rewriter.replaceOp(op, isSummed ? product
                                    : shuffle(b, product, dim,
                                              applyPermutation(sizes, order),
                                              invertPermutationVector(order)));
    return success();
  }
  return failure();
}

static LogicalResult reorderEither(MatmulOp op, PatternRewriter &rewriter) {
  for (Value operand : op->getOperands())
    if (!getTensorType(operand).hasStaticShape() ||
        getTensorType(operand).getNumElements() == 0)
      return failure();
  return success(succeeded(reorder(op, 1, rewriter)) ||
                 succeeded(reorder(op, 0, rewriter)));
}

namespace {
struct KeepStoredOrder
    : opmath::impl::KeepStoredOrderPassBase<KeepStoredOrder> {
  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    patterns.add(reorderEither);
    if (failed(applyPatterns(getOperation(), std::move(patterns))))
      signalPassFailure();
  }
};
} // namespace
