//===- Sorting.cpp - Searches as reductions, and sorts as argsort ---------===//

#include "../Views.h"
#include "Decompositions.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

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

/// As opmath.argsort, for rows of a dynamic length. The rank of a key is the
/// number of keys that come before it.
static Value sortByCounting(TensorBuilder &b, Value keys, OpFoldResult count) {
  SmallVector<int64_t> shape(getTensorType(keys).getShape());
  int64_t rank = std::ssize(shape) + 1, last = rank - 1;
  OpFoldResult length = b.getShape(keys).back();
  auto addUnitDim = [&](Value tensor, int64_t dim) {
    SmallVector<int64_t> sizes = shape;
    sizes.insert(sizes.begin() + dim, 1);
    return b.reshape(tensor, sizes);
  };
  Value own = addUnitDim(keys, last), other = addUnitDim(keys, last - 1),
        otherPlace = b.iota(length, last, rank);
  Value comesFirst = WhereOp::create(
      b, LtOp::create(b, otherPlace, b.iota(length, last - 1, rank)),
      LeOp::create(b, other, own), LtOp::create(b, other, own));
  Value ranks = SumOp::create(b, b.convert(comesFirst, b.getI64Type()),
                              ArrayRef<int64_t>(last));

  Value isWanted =
      EqOp::create(b, b.transpose(ranks), b.iota(count, last - 1, rank));
  Value positions = AmaxOp::create(
      b, WhereOp::create(b, isWanted, otherPlace, b.constantLike(ranks, -1)),
      ArrayRef<int64_t>(last));
  positions = CheckOp::create(
      b, GeOp::create(b, positions, b.constantLike(positions, 0)), positions,
      "k is greater than the size of the sorted dimension");
  return b.reshape(positions, getTensorType(positions).getShape().drop_back());
}

/// The first `count` elements of `self` in order along `dim`, and their
/// positions.
static SmallVector<Value> createSort(TensorBuilder &b, Value self, int64_t dim,
                                     OpFoldResult count, bool isDescending) {
  int64_t rank = getTensorType(self).getRank();
  auto order = llvm::to_vector(llvm::seq(rank));
  std::rotate(order.begin() + dim, order.begin() + dim + 1, order.end());
  Value keys = createSortKeys(b, b.permute(self, order));
  if (isDescending)
    keys = BitwiseNotOp::create(b, keys);
  SmallVector<int64_t> shape(getTensorType(keys).getShape());
  Value positions;
  if (ShapedType::isDynamic(shape.back())) {
    positions = sortByCounting(b, keys, count);
  } else {
    shape.back() = *getConstantIntValue(count);
    positions = ArgsortOp::create(
        b, RankedTensorType::get(shape, b.getI64Type()), keys);
  }
  positions = b.permute(positions, invertPermutationVector(order));

  SmallVector<Value> indices;
  for (auto [other, size] : llvm::zip(llvm::seq(rank), b.getShape(self)))
    indices.push_back(other == dim ? positions : b.iota(size, other, rank));
  // Only the elements that are taken need to be widened.
  Value values = GatherOp::create(b, skipExactCasts(self), indices);
  return {b.convert(values, getElementTypeOrSelf(self)), positions};
}

static SmallVector<Value> decomposeSort(TensorBuilder &b, SortOp op) {
  return createSort(b, op.getSelf(), op.getDim(),
                    b.getShape(op.getSelf())[op.getDim()], op.getDescending());
}

static SmallVector<Value> decomposeTopk(TensorBuilder &b, TopkOp op) {
  return createSort(b, op.getSelf(), op.getDim(), b.getIndexAttr(op.getK()),
                    !op.getSmallest());
}

void opmath::populateSortingDecompositions(RewritePatternSet &patterns) {
  addDecomposition<ArgmaxOp, decomposeSearch<ArgmaxOp, AmaxOp>>(patterns);
  addDecomposition<ArgminOp, decomposeSearch<ArgminOp, AminOp>>(patterns);
  addDecomposition<SortOp, decomposeSort>(patterns);
  addDecomposition<TopkOp, decomposeTopk>(patterns);
}
