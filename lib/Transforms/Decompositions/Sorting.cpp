//===- Sorting.cpp - Searches as reductions, and sorts as argsort ---------===//

#include "../Views.h"
#include "Decompositions.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace mlir::opmath;

template <typename SearchOp, typename ReductionOp>
static Value decomposeSearch(TensorBuilder &b, SearchOp op) {
  Value self = op.getSelf();
  auto dim = static_cast<int64_t>(op.getDim());
  Value isFound = EqOp::create(
      b, self, ReductionOp::create(b, self, ArrayRef<int64_t>(dim)));
  if (isa<FloatType>(getElementTypeOrSelf(self)))
    isFound = BitwiseOrOp::create(b, isFound, NeOp::create(b, self, self));
  Value positions = WhereOp::create(
      b, isFound,
      b.iota(b.getShape(self)[dim], dim, getTensorType(self).getRank()),
      b.constant(std::numeric_limits<int64_t>::max(), b.getI64Type()));
  return AminOp::create(b, positions, ArrayRef<int64_t>(dim));
}

/// Integers in the order of `values`, among which -0 equals +0 and NaN is the
/// greatest.
static Value createSortKeys(TensorBuilder &b, Value values) {
  Type element = getElementTypeOrSelf(values);
  unsigned width = std::max(element.getIntOrFloatBitWidth(), 32U);
  Type integer = b.getIntegerType(width);
  if (!isa<FloatType>(element))
    return b.convert(values, integer);
  values = b.convert(values, getComputeType(element));
  // The bits of a float's magnitude rise with the magnitude.
  Value magnitude = b.bitcast(AbsOp::create(b, values), integer);
  Value keys =
      WhereOp::create(b, LtOp::create(b, values, b.constantLike(values, 0)),
                      NegOp::create(b, magnitude), magnitude);
  return WhereOp::create(b, NeOp::create(b, values, values),
                         b.constant(llvm::maxIntN(width), integer), keys);
}

/// The first `count` elements of `self` in order along `dim`, and their
/// positions.
static SmallVector<Value> createSort(TensorBuilder &b, Value self, int64_t dim,
                                     int64_t count, bool isDescending) {
  int64_t rank = getTensorType(self).getRank();
  auto order = llvm::to_vector(llvm::seq(rank));
  std::rotate(order.begin() + dim, order.begin() + dim + 1, order.end());
  Value keys = createSortKeys(b, b.permute(self, order));
  if (isDescending)
    keys = BitwiseNotOp::create(b, keys);
  SmallVector<int64_t> shape(getTensorType(keys).getShape());
  shape.back() = count;
  Value positions = b.permute(
      ArgsortOp::create(b, RankedTensorType::get(shape, b.getI64Type()), keys),
      invertPermutationVector(order));

  SmallVector<Value> indices;
  for (auto [other, size] : llvm::zip(llvm::seq(rank), b.getShape(self)))
    indices.push_back(other == dim ? positions : b.iota(size, other, rank));
  // Only the elements that are taken need to be widened.
  Value values = GatherOp::create(b, skipExactCasts(self), indices);
  return {b.convert(values, getElementTypeOrSelf(self)), positions};
}

static SmallVector<Value> decomposeSort(TensorBuilder &b, SortOp op) {
  return createSort(b, op.getSelf(), op.getDim(),
                    op.getSelf().getType().getDimSize(op.getDim()),
                    op.getDescending());
}

static SmallVector<Value> decomposeTopk(TensorBuilder &b, TopkOp op) {
  return createSort(b, op.getSelf(), op.getDim(), op.getK(), !op.getSmallest());
}

void opmath::populateSortingDecompositions(RewritePatternSet &patterns) {
  addDecomposition<ArgmaxOp, decomposeSearch<ArgmaxOp, AmaxOp>>(patterns);
  addDecomposition<ArgminOp, decomposeSearch<ArgminOp, AminOp>>(patterns);
  addDecomposition<SortOp, decomposeSort>(patterns);
  addDecomposition<TopkOp, decomposeTopk>(patterns);
}
