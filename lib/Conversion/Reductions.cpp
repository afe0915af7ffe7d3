//===- Reductions.cpp - Lowering of reductions, scans and products --------===//

#include "Lowering.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::opmath;

template <typename OpTy, ScatterMode mode>
static Value lowerReduction(ImplicitLocOpBuilder &b, OpTy op,
                            typename OpTy::Adaptor adaptor) {
  Type type = op.getType().getElementType();
  GenericBuilder generic(b, getTensorType(op.getSelf()).getShape());
  generic.addInput(adaptor.getSelf());
  if (op.getSelf().getType() == op.getType() && op.getType().hasStaticShape())
    return generic.build(type, [&](ArrayRef<Expr> x) {
      return combineElements(mode, type, createIdentity(b, mode, type), x[0]);
    });
  Value result = generic.buildReduction(
      op.getDim(), createIdentity(b, mode, type), [&](ArrayRef<Expr> x) {
        return combineElements(mode, type, x[1], x[0]);
      });
  return createReshape(b, result, op.getType().getShape());
}

/// The loops are the batch, M, K and N, where the weight's blocks may split any
/// but M in two.
static Value lowerProduct(ImplicitLocOpBuilder &b, Operation *op,
                          ValueRange operands, Value scale, bool wraps) {
  RankedTensorType result = getTensorType(op->getResult(0));
  BlockSplit split(op->getOperand(1), scale);
  int64_t nLoops = split.parts.end()[-1], kLoops = split.parts.end()[-2];
  int64_t mLoop = std::ssize(split.dataShape) - nLoops - kLoops;
  SmallVector<int64_t> sizes = split.dataShape;
  sizes.insert(sizes.begin() + mLoop, result.getShape().drop_back().back());

  auto rhsLoops = llvm::to_vector(llvm::seq<int64_t>(sizes.size()));
  auto lhsLoops = llvm::to_vector(ArrayRef(rhsLoops).drop_back(nLoops));
  rhsLoops.erase(rhsLoops.begin() + mLoop);

  GenericBuilder generic(b, sizes);
  // The operands may differ in which of their common sizes are static.
  SmallVector<int64_t> shape(getTensorType(operands[1]).getShape());
  int64_t sizeN = std::exchange(shape.back(), shape.end()[-2]);
  shape.end()[-2] = sizes[mLoop];
  Value lhs = b.createOrFold<tensor::CastOp>(
      getTensorType(operands[0]).clone(shape), operands[0]);
  generic.addInput(createReshape(b, lhs, ArrayRef(sizes).drop_back(nLoops)),
                   lhsLoops);
  generic.addInput(createReshape(b, operands[1], split.dataShape), rhsLoops);
  for (Value grid : operands.drop_front(2)) {
    grid = split.splitGrid(b, grid);
    generic.addInput(
        grid, ArrayRef(rhsLoops).take_front(getTensorType(grid).getRank()));
  }

  Type type = result.getElementType();
  Value sums = generic.buildReduction(
      ArrayRef(lhsLoops).take_back(kLoops),
      createIdentity(b, ScatterMode::Sum, type), [&](ArrayRef<Expr> x) {
        return x.back() +
               convertElement(x[0], getElementTypeOrSelf(op->getOperand(0)),
                              type) *
                   decodeWeight(x.drop_front(), op->getOperands().drop_front(),
                                wraps, type);
      });
  shape.back() = sizeN;
  return b.createOrFold<tensor::CastOp>(
      getTensorType(sums).clone(result.getShape()),
      createReshape(b, sums, shape));
}

/// The innermost loop runs along the scanned dimension.
static Value lowerScan(ImplicitLocOpBuilder &b, ScanOp op,
                       ScanOp::Adaptor adaptor) {
  Type element = op.getType().getElementType(), type = getScanType(element);
  SmallVector<OpFoldResult> sizes = createSizes(b, adaptor.getSelf());
  Value output = tensor::EmptyOp::create(b, sizes, getSignlessType(element));
  SmallVector<Value> ends =
      getValueOrCreateConstantIndexOp(b, b.getLoc(), sizes);
  Value zero = Expr::index(b, 0), one = Expr::index(b, 1),
        length = ends[op.getDim()];
  ends.erase(ends.begin() + op.getDim());

  auto scanLine = [&](OpBuilder &, Location, ValueRange line,
                      ValueRange results) -> scf::ValueVector {
    auto step = [&](OpBuilder &, Location, Value index, ValueRange state) {
      SmallVector<Value> position(line);
      position.insert(position.begin() + op.getDim(), index);
      Expr value(b, tensor::ExtractOp::create(b, adaptor.getSelf(), position));
      Expr total = combineElements(op.getMode(), type, {b, state[1]},
                                   convertElement(value, element, type));
      Value updated = tensor::InsertOp::create(
          b, convertElement(total, type, element), state[0], position);
      scf::YieldOp::create(b, ValueRange{updated, total});
    };
    Value identity = createIdentity(b, op.getMode(), type);
    return {scf::ForOp::create(b, zero, length, one,
                               ValueRange{results[0], identity}, step)
                .getResult(0)};
  };
  return scf::buildLoopNest(b, b.getLoc(), SmallVector(ends.size(), zero), ends,
                            SmallVector(ends.size(), one), output, scanLine)
      .results.front();
}

void opmath::populateReductionLowerings(Lowerings &lowerings) {
  lowerings.add<ScanOp>(lowerScan);
  lowerings.add<SumOp>(lowerReduction<SumOp, ScatterMode::Sum>);
  lowerings.add<ProdOp>(lowerReduction<ProdOp, ScatterMode::Prod>);
  lowerings.add<AmaxOp>(lowerReduction<AmaxOp, ScatterMode::Amax>);
  lowerings.add<AminOp>(lowerReduction<AminOp, ScatterMode::Amin>);
  lowerings.add<MatmulOp>([](auto &b, auto op, auto adaptor) {
    return lowerProduct(b, op, adaptor.getOperands(), nullptr, false);
  });
  lowerings.add<FusedMatmulOp>([](auto &b, auto op, auto adaptor) {
    return lowerProduct(b, op, adaptor.getOperands(), op.getScale(),
                        op.getWraps());
  });
}
