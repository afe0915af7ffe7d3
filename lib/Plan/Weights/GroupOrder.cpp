//===- GroupOrder.cpp - Sort the rows of a weight by their group ----------===//

#include "GroupOrder.h"

#include "opmath/Dialect/Sizes.h"
#include "opmath/Plan/Format.h"
#include "opmath/Plan/Weights/Generator.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::plan;

Value plan::findGroupIndex(GenerateOp weight) {
  BodyAnalysis analysis(weight);
  ArrayRef<int64_t> shape = weight.getType().getShape();
  int64_t rowDim = std::ssize(shape) - 2;
  for (Value index : weight.getBody()->getOps<arith::IndexCastOp>()) {
    bool followsRow = llvm::all_of(llvm::seq(rowDim + 2), [&](int64_t dim) {
      return (analysis.getRun(index, dim) != 0) == (dim == rowDim);
    });
    uint64_t groups =
        analysis.getRange(index).umax().getLimitedValue(INT32_MAX) + 1;
    if (index.getType().isIndex() && followsRow &&
        shape[rowDim] % (groups * kNibbleRows) == 0)
      return index;
  }
  return nullptr;
}

/// Returns the position of each of `keys` in a stable sort.
static Value createRanks(ImplicitLocOpBuilder &b, Value keys, int64_t count) {
  Generator ranks(b, Size(count));
  auto getKey = [&](const Index &position) {
    return std::pair(
        ranks.load(keys, position),
        ranks.emit(position).to<arith::IndexCastOp>(b.getI32Type()));
  };
  auto [key, place] = getKey(ranks.coordinates[0]);
  Expr rank = ranks.emitSum(count, b.getI32Type(), [&](const Index &position) {
    auto [otherKey, otherPlace] = getKey(position);
    return ((otherKey < key) | (otherKey.equals(key) & (otherPlace < place)))
        .resizeUnsigned(32);
  });
  return ranks.finish(rank.resize(64), b.getI64Type());
}

GroupOrder GroupOrder::create(ImplicitLocOpBuilder &b, GenerateOp weight,
                              Value groupIndex) {
  int64_t count = weight.getType().getShape().end()[-2];
  Type i32 = b.getI32Type();
  Generator groups(b, Size(count));
  IRMapping mapping;
  mapping.map(Value(weight.getCoordinates().end()[-2]),
              Value(groups.emit(groups.coordinates[0])));
  Value keys = groups.finish(
      groups.copy(weight, groupIndex, mapping).to<arith::IndexCastOp>(i32),
      i32);

  Value ranks = createRanks(b, keys, count);
  auto sort = [&](Value vector) -> Value {
    Value column =
        ReshapeOp::create(b, RankedTensorType::get({count, 1}, i32), vector);
    return ReshapeOp::create(b, vector.getType(),
                             ScatterOp::create(b, column.getType(), column,
                                               ranks, column,
                                               ScatterMode::Replace));
  };
  Value places = CastOp::create(b, IotaOp::create(b, ranks.getType(), 0), i32);
  return {sort(places), sort(keys)};
}

Value GroupOrder::reorderColumns(ImplicitLocOpBuilder &b,
                                 Value matrices) const {
  RankedTensorType type = getTensorType(matrices);
  Generator reordered(b, getSizes(matrices));
  Indices position = reordered.coordinates;
  position.back() = reordered.toIndex(reordered.load(rows, position.back()),
                                      type.getShape().back());
  return reordered.finish(reordered.load(matrices, position),
                          type.getElementType());
}
