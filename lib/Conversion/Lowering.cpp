//===- Lowering.cpp - What the lowering patterns share --------------------===//

#include "Lowering.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::opmath;

GenericBuilder::GenericBuilder(ImplicitLocOpBuilder &b,
                               ArrayRef<int64_t> loopSizes)
    : b(b), loopSizes(loopSizes), sizeSources(loopSizes.size()) {}

void GenericBuilder::addInput(Value tensor, ArrayRef<int64_t> loops) {
  SmallVector<AffineExpr> results;
  for (auto [dim, size, loop] :
       llvm::enumerate(getTensorType(tensor).getShape(), loops)) {
    bool broadcasts = size == 1 && loopSizes[loop] != 1;
    results.push_back(broadcasts ? b.getAffineConstantExpr(0)
                                 : b.getAffineDimExpr(loop));
    if (!broadcasts)
      sizeSources[loop] = {tensor, dim};
  }
  inputs.push_back(tensor);
  maps.push_back(AffineMap::get(loopSizes.size(), 0, results, b.getContext()));
}

void GenericBuilder::addInput(Value tensor) {
  int64_t end = std::ssize(loopSizes);
  addInput(tensor, llvm::to_vector(
                       llvm::seq(end - getTensorType(tensor).getRank(), end)));
}

Value GenericBuilder::createOutput(ArrayRef<int64_t> loops, Type element) {
  SmallVector<OpFoldResult> sizes;
  for (int64_t loop : loops) {
    auto [source, dim] = sizeSources[loop];
    if (ShapedType::isDynamic(loopSizes[loop]))
      sizes.push_back(tensor::DimOp::create(b, source, dim).getResult());
    else
      sizes.push_back(b.getIndexAttr(loopSizes[loop]));
  }
  return tensor::EmptyOp::create(b, sizes, getSignlessType(element));
}

Value GenericBuilder::create(Value output, ArrayRef<int64_t> loops,
                             bool accumulates, Body body) {
  SmallVector iterators(loopSizes.size(), utils::IteratorType::reduction);
  SmallVector<AffineExpr> results;
  for (int64_t loop : loops) {
    iterators[loop] = utils::IteratorType::parallel;
    results.push_back(b.getAffineDimExpr(loop));
  }
  maps.push_back(AffineMap::get(loopSizes.size(), 0, results, b.getContext()));

  // `b` is also the builder of the body: linalg moves its insertion point.
  auto buildBody = [&](OpBuilder &, Location, ValueRange arguments) {
    SmallVector<Expr> elements;
    for (Value argument : arguments.drop_back(accumulates ? 0 : 1))
      elements.emplace_back(b, argument);
    linalg::YieldOp::create(b, static_cast<Value>(body(elements)));
  };
  return linalg::GenericOp::create(b, output.getType(), inputs, output, maps,
                                   iterators, buildBody)
      .getResult(0);
}

Value GenericBuilder::build(Type element, Body body) {
  auto loops = llvm::to_vector(llvm::seq<int64_t>(loopSizes.size()));
  return create(createOutput(loops, element), loops, false, body);
}

Value GenericBuilder::buildReduction(ArrayRef<int64_t> reduced, Value identity,
                                     Body body) {
  auto loops = llvm::filter_to_vector(
      llvm::seq<int64_t>(loopSizes.size()),
      [&](int64_t loop) { return !llvm::is_contained(reduced, loop); });
  Value output = createOutput(loops, identity.getType());
  return create(linalg::FillOp::create(b, identity, output).getResult(0), loops,
                true, body);
}

/// The finest grouping of the dimensions of two shapes in which the groups have
/// equal sizes. Dimensions of size 1 join a neighbouring group.
static std::array<SmallVector<ReassociationIndices>, 2>
matchDimensions(ArrayRef<int64_t> from, ArrayRef<int64_t> to) {
  std::array<ArrayRef<int64_t>, 2> shapes = {from, to};
  std::array<SmallVector<ReassociationIndices>, 2> groups;
  std::array<int64_t, 2> next = {0, 0};
  auto take = [&](int side) {
    int64_t size = 1;
    while (size == 1 && next[side] < std::ssize(shapes[side])) {
      groups[side].back().push_back(next[side]);
      size = shapes[side][next[side]++];
    }
    return size;
  };
  auto hasOnlyOnesLeft = [&](int side) {
    return llvm::all_of(shapes[side].drop_front(next[side]),
                        [](int64_t size) { return size == 1; });
  };
  do {
    groups[0].emplace_back();
    groups[1].emplace_back();
    std::array<int64_t, 2> sizes = {take(0), take(1)};
    while (sizes[0] != sizes[1]) {
      int smaller = sizes[0] < sizes[1] ? 0 : 1;
      sizes[smaller] *= take(smaller);
    }
  } while (!hasOnlyOnesLeft(0));
  take(0);
  take(1);
  return groups;
}

Value opmath::createReshape(ImplicitLocOpBuilder &b, Value tensor,
                            ArrayRef<int64_t> shape) {
  RankedTensorType from = getTensorType(tensor), to = from.clone(shape);
  if (from == to)
    return tensor;
  if (to.hasStaticShape() && to.getNumElements() == 0)
    return tensor::EmptyOp::create(b, shape, to.getElementType());
  SmallVector<ReassociationIndices> none;
  if (shape.empty())
    return tensor::CollapseShapeOp::create(b, to, tensor, none);
  if (from.getRank() == 0)
    return tensor::ExpandShapeOp::create(b, to, tensor, none);

  auto [collapsed, expanded] = matchDimensions(from.getShape(), shape);
  if (std::ssize(collapsed) != from.getRank())
    tensor = tensor::CollapseShapeOp::create(b, tensor, collapsed);
  if (expanded.size() != shape.size())
    tensor = tensor::ExpandShapeOp::create(b, to, tensor, expanded);
  return tensor;
}

BlockSplit::BlockSplit(Value data, Value scale) {
  ArrayRef<int64_t> shape = getTensorType(data).getShape();
  SmallVector<int64_t> grid(shape.size(), 1);
  if (scale)
    llvm::copy(getTensorType(scale).getShape(), grid.begin());
  for (auto [size, count] : llvm::zip(shape, grid)) {
    bool splits = count != 1 && count != size;
    parts.push_back(splits ? 2 : 1);
    dataShape.push_back(splits ? count : size);
    gridShape.push_back(count);
    if (splits) {
      dataShape.push_back(size / count);
      gridShape.push_back(1);
    }
  }
}

Value BlockSplit::splitGrid(ImplicitLocOpBuilder &b, Value grid) const {
  if (getTensorType(grid).getRank() == 0)
    return grid;
  return createReshape(b, grid, gridShape);
}
