//===- Lowering.cpp - What the lowering patterns share --------------------===//

#include "Lowering.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "opmath/Dialect/Queries.h"
#include "opmath/Transforms/Widened.h"

using namespace mlir;
using namespace mlir::opmath;

bool opmath::isReadyToLower(Operation *op) {
  auto compute = dyn_cast<OpmathOpInterface>(op);
  return !isKept(op) && (!compute || isWidened(compute));
}

GenericBuilder::GenericBuilder(ImplicitLocOpBuilder &b,
                               ArrayRef<int64_t> loopSizes)
    : b(b), loopSizes(loopSizes), sizeSources(loopSizes.size()),
      givenSizes(loopSizes.size()) {}

GenericBuilder::GenericBuilder(ImplicitLocOpBuilder &b,
                               ArrayRef<int64_t> loopSizes,
                               ValueRange dynamicSizes)
    : GenericBuilder(b, loopSizes) {
  for (auto [size, given] : llvm::zip(loopSizes, givenSizes)) {
    if (ShapedType::isStatic(size) || dynamicSizes.empty())
      continue;
    given = dynamicSizes.front();
    dynamicSizes = dynamicSizes.drop_front();
  }
}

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
    if (givenSizes[loop])
      sizes.push_back(givenSizes[loop]);
    else if (ShapedType::isDynamic(loopSizes[loop]))
      sizes.push_back(getValueOrCreateConstantIndexOp(
          b, b.getLoc(), createSize(b, source, dim)));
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

Value opmath::createByCoordinates(ImplicitLocOpBuilder &b,
                                  ArrayRef<OpFoldResult> sizes, Type element,
                                  GenericBuilder::Body body) {
  auto [shape, dynamicSizes] = decomposeMixedValues(sizes);
  return GenericBuilder(b, shape, dynamicSizes)
      .build(element, [&](ArrayRef<Expr>) {
        SmallVector<Expr> coordinates;
        for (uint64_t dim : llvm::seq(sizes.size()))
          coordinates.emplace_back(b, linalg::IndexOp::create(b, dim));
        return body(coordinates);
      });
}

Expr opmath::extractElement(ImplicitLocOpBuilder &b, Value tensor,
                            ArrayRef<Expr> position) {
  return {b, tensor::ExtractOp::create(b, tensor,
                                       llvm::to_vector_of<Value>(position))};
}

Expr opmath::createFold(int64_t count, Expr initial,
                        function_ref<Expr(Expr, Expr)> body) {
  ImplicitLocOpBuilder &b = initial.getBuilder();
  auto step = [&](OpBuilder &, Location, Value turn, ValueRange carried) {
    scf::YieldOp::create(b, Value(body({b, turn}, {b, carried[0]})));
  };
  return {b, scf::ForOp::create(b, Expr::index(b, 0), Expr::index(b, count),
                                Expr::index(b, 1), Value(initial), step)
                 .getResult(0)};
}

using Grouping = std::array<SmallVector<ReassociationIndices>, 2>;

/// The finest grouping of the dimensions of two shapes in which the groups have
/// equal sizes. Dimensions of size 1 join a neighbouring group.
static Grouping matchDimensions(ArrayRef<Size> from, ArrayRef<Size> to) {
  Grouping groups;
  size_t begin = 0, start = 0;
  auto addGroup = [&](size_t end, size_t stop) {
    groups[0].push_back(llvm::to_vector<2>(llvm::seq<int64_t>(begin, end)));
    groups[1].push_back(llvm::to_vector<2>(llvm::seq<int64_t>(start, stop)));
    begin = end;
    start = stop;
  };
  for (size_t end = 1; end < from.size(); ++end) {
    Size size = multiplyAll(from.slice(begin, end - begin));
    if (size == 1 || multiplyAll(from.drop_front(end)) == 1)
      continue;
    for (size_t stop = start + 1; stop < to.size(); ++stop) {
      if (multiplyAll(to.slice(start, stop - start)) == size) {
        addGroup(end, stop);
        break;
      }
    }
  }
  addGroup(from.size(), to.size());
  return groups;
}

/// `shape`, in which a dynamic size is the next of `dynamicSizes`, or else a
/// symbol of its own. So those of two shapes are equal if they come in the same
/// order.
static Sizes numberDynamicSizes(ArrayRef<int64_t> shape,
                                ArrayRef<Size> dynamicSizes = {}) {
  unsigned count = 0;
  return llvm::map_to_vector<4>(shape, [&](int64_t size) -> Size {
    if (ShapedType::isStatic(size))
      return size;
    return dynamicSizes.empty() ? Size::symbol(count++) : dynamicSizes[count++];
  });
}

/// Where sizes are not known, all dimensions are one group.
static Grouping groupDimensions(Value tensor, ArrayRef<int64_t> shape,
                                ValueRange dynamicSizes) {
  if (dynamicSizes.empty())
    return matchDimensions(numberDynamicSizes(getTensorType(tensor).getShape()),
                           numberDynamicSizes(shape));
  std::optional<Sizes> from = findSizes(tensor);
  Sizes known;
  for (Value value : dynamicSizes)
    if (std::optional<Size> size = findSize(value))
      known.push_back(*size);
  if (from && known.size() == dynamicSizes.size())
    return matchDimensions(*from, numberDynamicSizes(shape, known));
  return matchDimensions(Sizes(getTensorType(tensor).getRank(), 1),
                         Sizes(shape.size(), 1));
}

Value opmath::createReshape(ImplicitLocOpBuilder &b, Value tensor,
                            ArrayRef<int64_t> shape, ValueRange dynamicSizes) {
  RankedTensorType from = getTensorType(tensor), to = from.clone(shape);
  if (from == to && dynamicSizes.empty())
    return tensor;
  SmallVector<Value> sizes(dynamicSizes);
  if (sizes.empty() && !to.hasStaticShape())
    sizes = decomposeMixedValues(createSizes(b, tensor)).second;
  if (llvm::is_contained(shape, 0))
    return tensor::EmptyOp::create(b, to, sizes);
  SmallVector<ReassociationIndices> none;
  if (shape.empty())
    return tensor::CollapseShapeOp::create(b, to, tensor, none);
  if (from.getRank() == 0)
    return tensor::ExpandShapeOp::create(b, to, tensor, none);

  auto [collapsed, expanded] = groupDimensions(tensor, shape, dynamicSizes);
  if (std::ssize(collapsed) != from.getRank())
    tensor = tensor::CollapseShapeOp::create(b, tensor, collapsed);
  // A group may be static on one side alone.
  tensor = b.createOrFold<tensor::CastOp>(
      tensor::CollapseShapeOp::inferCollapsedType(to, expanded), tensor);
  if (expanded.size() != shape.size())
    tensor = tensor::ExpandShapeOp::create(b, to, tensor, expanded,
                                           getMixedValues(shape, sizes, b));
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
