//===- Linalg.cpp - Translate linalg's pointwise ops and products ---------===//
//
// The body of a linalg op is translated as if each scalar were a whole tensor,
// with one dimension for each loop.
//
//===----------------------------------------------------------------------===//

#include "Raiser.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "opmath/Dialect/Queries.h"

using namespace mlir;
using namespace mlir::opmath;

using LoopList = SmallVector<int64_t>;

/// For each of `wanted`, its position in `loops`.
static SmallVector<int64_t> findPositions(ArrayRef<int64_t> loops,
                                          ArrayRef<int64_t> wanted) {
  return llvm::map_to_vector(wanted, [&](int64_t loop) -> int64_t {
    return llvm::find(loops, loop) - loops.begin();
  });
}

/// Permutes and reshapes `tensor`, whose dimensions follow the loops `from`, so
/// that they follow the loops `to`. A dimension that is added or dropped has
/// size 1.
static Value rearrange(TensorBuilder &b, Value tensor, ArrayRef<int64_t> from,
                       ArrayRef<int64_t> to) {
  ArrayRef<int64_t> shape = getTensorType(tensor).getShape();
  LoopList varying;
  for (auto [loop, size] : llvm::zip(from, shape))
    if (size != 1)
      varying.push_back(loop);
  auto isVarying = [&](int64_t loop) {
    return llvm::is_contained(varying, loop);
  };
  // Without dimensions of size 1, a permutation folds with the one before it.
  tensor =
      b.permute(b.reshape(tensor, dropUnitDims(shape)),
                findPositions(varying, llvm::filter_to_vector(to, isVarying)));
  return b.reshape(tensor, llvm::map_to_vector(to, [&](int64_t loop) {
                     return isVarying(loop)
                                ? shape[findPositions(from, loop).front()]
                                : 1;
                   }));
}

/// The loop of each dimension of `operand`, or -1 for one of size 1 that is
/// read at 0. None if it is indexed in any other way.
static std::optional<LoopList> findLoops(linalg::LinalgOp op,
                                         OpOperand &operand) {
  AffineMap map = op.getMatchingIndexingMap(&operand);
  LoopList loops;
  for (auto [expr, size] : llvm::zip(map.getResults(), op.getShape(&operand))) {
    auto loop = dyn_cast<AffineDimExpr>(expr);
    if (loop ? llvm::is_contained(loops, loop.getPosition())
             : expr != 0 || size != 1)
      return std::nullopt;
    loops.push_back(loop ? int64_t{loop.getPosition()} : -1);
  }
  return loops;
}

static LoopList getAllLoops(linalg::LinalgOp op) {
  return llvm::to_vector(llvm::seq<int64_t>(op.getNumLoops()));
}

Value opmath::raiseLinalgElement(Raiser &raiser, BlockArgument element,
                                 Signedness signedness) {
  auto op = cast<linalg::LinalgOp>(element.getOwner()->getParentOp());
  OpOperand &operand = *op.getMatchingOpOperand(element);
  std::optional<LoopList> loops = findLoops(op, operand);
  // In a reduction, the output's element is the sum so far.
  if (!loops || (op.isDpsInit(&operand) && !op.isAllParallelLoops()))
    return nullptr;
  Value tensor = raiser.readOperand(operand.get(), signedness);
  if (!tensor || getTensorType(tensor).getRank() == 0)
    return tensor;
  return rearrange(raiser.b, tensor,
                   ArrayRef(*loops).take_back(getTensorType(tensor).getRank()),
                   getAllLoops(op));
}

/// The factors, if the body of `op` adds their product to its output.
static std::optional<std::array<Value, 2>>
matchMultiplyAdd(linalg::LinalgOp op) {
  Operation *sum = op.getBlock()->back().getOperand(0).getDefiningOp();
  Value total = op.getRegionOutputArgs().front();
  if (!isa_and_nonnull<arith::AddFOp, arith::AddIOp>(sum) ||
      !llvm::is_contained(sum->getOperands(), total))
    return std::nullopt;
  Operation *product =
      sum->getOperand(sum->getOperand(0) == total ? 1 : 0).getDefiningOp();
  if (!isa_and_nonnull<arith::MulFOp, arith::MulIOp>(product))
    return std::nullopt;
  return std::array{product->getOperand(0), product->getOperand(1)};
}

namespace {
/// The loops of a contraction, grouped by the dimension of a matrix product
/// that they make up. Loops of size 1 are left out.
struct ProductLoops {
  LoopList batch, rows, summed, columns;
};
} // namespace

static std::optional<ProductLoops> classifyLoops(linalg::LinalgOp op, Value lhs,
                                                 Value rhs) {
  ProductLoops loops;
  for (auto [loop, size, iterator] :
       llvm::enumerate(op.getStaticLoopRanges(), op.getIteratorTypesArray())) {
    bool isLeft = getTensorType(lhs).getDimSize(loop) != 1,
         isRight = getTensorType(rhs).getDimSize(loop) != 1;
    bool isSummed = linalg::isReductionIterator(iterator);
    if (size == 1 && !isLeft && !isRight)
      continue;
    if (isSummed ? !(isLeft && isRight) : !(isLeft || isRight))
      return std::nullopt;
    (isSummed  ? loops.summed
     : !isLeft ? loops.columns
     : isRight ? loops.batch
               : loops.rows)
        .push_back(loop);
  }
  return loops;
}

/// `factor` with a dimension for each loop of `batch`, and one for each of the
/// other two groups.
static Value createMatrices(TensorBuilder &b, Value factor,
                            const LoopList &batch, const LoopList &rows,
                            const LoopList &columns) {
  factor = rearrange(
      b, factor, llvm::to_vector(llvm::seq(getTensorType(factor).getRank())),
      llvm::to_vector(llvm::concat<const int64_t>(batch, rows, columns)));
  MixedShape sizes = b.getShape(factor);
  MixedShape shape(ArrayRef(sizes).take_front(batch.size()));
  shape.push_back(b.multiply(ArrayRef(sizes).slice(batch.size(), rows.size())));
  shape.push_back(b.multiply(ArrayRef(sizes).take_back(columns.size())));
  return b.reshape(factor, shape);
}

static Value raiseContraction(Raiser &raiser, linalg::LinalgOp op,
                              const LoopList &outputLoops) {
  TensorBuilder &b = raiser.b;
  std::optional<std::array<Value, 2>> factors = matchMultiplyAdd(op);
  Type element = getElementTypeOrSelf(op->getResult(0));
  if (!factors || !isSupportedElement(element) ||
      element.getIntOrFloatBitWidth() <= 8)
    return nullptr;
  Value lhs = raiser.read((*factors)[0]), rhs = raiser.read((*factors)[1]);
  auto spansLoops = [&](Value factor) {
    return factor && getTensorType(factor).getRank() == op.getNumLoops();
  };
  std::optional<ProductLoops> loops = spansLoops(lhs) && spansLoops(rhs)
                                          ? classifyLoops(op, lhs, rhs)
                                          : std::nullopt;
  if (!loops)
    return nullptr;
  auto &[batch, rows, summed, columns] = *loops;
  auto productLoops =
      llvm::to_vector(llvm::concat<int64_t>(batch, rows, columns));
  auto isInOutput = [&](int64_t loop) {
    return llvm::is_contained(outputLoops, loop);
  };
  if (!llvm::all_of(productLoops, isInOutput) ||
      llvm::any_of(summed, isInOutput))
    return nullptr;

  MixedShape shape, leftShape = b.getShape(lhs), rightShape = b.getShape(rhs);
  for (int64_t loop : productLoops)
    shape.push_back(llvm::is_contained(columns, loop) ? rightShape[loop]
                                                      : leftShape[loop]);
  Value product =
      b.compute<MatmulOp>({createMatrices(b, lhs, batch, rows, summed),
                           createMatrices(b, rhs, batch, summed, columns)});
  Value start = raiser.readOperand(op.getDpsInits().front());
  if (!product || !start)
    return nullptr;
  product = rearrange(b, b.reshape(product, shape), productLoops, outputLoops);
  return getSplatValue(start) == 0 ? product
                                   : b.compute<AddOp>({product, start});
}

Value opmath::raiseLinalg(Raiser &raiser, linalg::LinalgOp op,
                          Signedness signedness) {
  std::optional<LoopList> outputLoops =
      op.hasPureTensorSemantics() && isMemoryEffectFree(op)
          ? findLoops(op, *op.getDpsInitOperand(0))
          : std::nullopt;
  if (!outputLoops || llvm::is_contained(op.getStaticLoopRanges(), 0))
    return nullptr;
  if (!op.isAllParallelLoops())
    return raiseContraction(raiser, op, *outputLoops);
  if (outputLoops->size() != op.getNumLoops() ||
      !isPermutationVector(*outputLoops))
    return nullptr;
  Value result = raiser.read(op.getBlock()->back().getOperand(0), signedness);
  if (!result || getTensorType(result).getRank() == 0)
    return result;
  return rearrange(raiser.b, result, getAllLoops(op), *outputLoops);
}
