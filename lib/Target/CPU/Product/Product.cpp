//===- Product.cpp - The kernel of a matrix product -----------------------===//

#include "Product.h"

#include "../LoopNest.h"
#include "opmath/Conversion/Elements.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::cpu;

/// Up to this many rows, decoding a panel costs more than it saves.
constexpr int64_t kMaxStreamingRows = 12;

MultiplyStep MultiplyStep::choose(FusedMatmulOp op, const Processor &cpu) {
  Type sum = op.getType().getElementType();
  if (!sum.isF64() && !sum.isInteger(64))
    sum = isa<FloatType>(sum) ? Type(Float32Type::get(op.getContext()))
                              : IntegerType::get(op.getContext(), 32);
  return {sum, sum, cpu.getLanes(sum), cpu.getVectorRegisters() * 3 / 4,
          [](Expr lhs, Expr rhs, Expr sums) { return lhs.fma(rhs, sums); }};
}

/// A tensor.empty has no buffer, and a product reads none of it.
static FusedMatmulOp withBuffers(Kernel &kernel, FusedMatmulOp op) {
  for (Value operand : op->getOperands())
    if (!kernel.findBuffer(operand))
      kernel.setBuffer(
          operand, kernel.allocateScratch(getElementTypeOrSelf(operand),
                                          getTensorType(operand).getShape()));
  return op;
}

Product::Product(Kernel &kernel, FusedMatmulOp op, linalg::GenericOp epilogue)
    : kernel(kernel), step(MultiplyStep::choose(op, kernel.cpu)),
      decoder(kernel, withBuffers(kernel, op)),
      sizeM(op.getType().getShape().end()[-2]),
      sizeK(op.getLhs().getType().getShape().back()),
      sizeN(op.getType().getShape().back()), op(op), epilogue(epilogue),
      lhs(*kernel.findBuffer(op.getLhs())),
      batchSizes(op.getType().getShape().drop_back(2)) {}

void Product::setBatch(Expr number) {
  batch = delinearize(number, batchSizes);
  decoder.setBatch(batch);
}

Expr Product::loadLhs(Expr m, Expr k, Lanes lanes) const {
  Exprs coordinates = batch;
  coordinates.append({m.atMost(sizeM - 1), k});
  return lhs.load(lhs.locate(coordinates), lanes);
}

void Product::finishTile(const Buffer &tile, Expr mBegin, Expr mEnd,
                         Expr nBegin) {
  int64_t columns = tile.strides.front();
  Expr nEnd = (nBegin + columns).atMost(sizeN);
  // Indexed like all of C, though it holds only the tile.
  Buffer sums = tile;
  sums.offset = tile.offset - mBegin * columns - nBegin;

  if (!epilogue) {
    Buffer result = *kernel.findBuffer(op);
    emitLoop(mBegin, mEnd, 1, [&](Expr m) {
      emitVectorLoop(nBegin, nEnd, sizeN, step.lanes, [&](Expr n, Lanes lanes) {
        Exprs coordinates = batch;
        coordinates.append({m, n});
        result.store(sums.load(sums.locate({m, n}), lanes),
                     result.locate(coordinates), lanes);
      });
    });
    return;
  }

  // The epilogue may read C through a view that adds or drops dimensions of
  // size 1.
  OpOperand *use = &*op->use_begin();
  if (use->getOwner() != epilogue)
    use = &*use->getOwner()->use_begin();
  ArrayRef<int64_t> shape = op.getType().getShape();
  AffineMap map = epilogue.getMatchingIndexingMap(use);
  // For each dimension of C that is longer than 1, it and the epilogue's loop
  // along it.
  SmallVector<std::pair<size_t, unsigned>> loops;
  sums.strides.assign(map.getNumResults(), 0);
  size_t dim = 0;
  for (auto [position, size] :
       llvm::enumerate(getTensorType(use->get()).getShape())) {
    if (size == 1)
      continue;
    while (shape[dim] == 1)
      ++dim;
    if (dim >= batch.size())
      sums.strides[position] = tile.strides[dim - batch.size()];
    loops.emplace_back(dim++, map.getDimPosition(position));
  }
  kernel.setBuffer(use->get(), sums);

  LoopNest nest(kernel, epilogue);
  nest.vectorizeAlong(std::nullopt, columns);
  for (auto [along, loop] : loops) {
    if (along < batch.size()) {
      nest.fix(loop, batch[along]);
    } else if (along == batch.size()) {
      nest.restrict(loop, mBegin, mEnd);
    } else {
      nest.restrict(loop, nBegin, nEnd);
      nest.vectorizeAlong(loop, columns);
    }
  }
  nest.emit();
}

LogicalResult cpu::emitProduct(Kernel &kernel, FusedMatmulOp op,
                               linalg::GenericOp epilogue) {
  Product product(kernel, op, epilogue);
  if (op.getLhs().getType().getElementType() != product.step.lhsType ||
      op.getType().getElementType() != product.step.sumType)
    return op.emitOpError("has types that its kernel does not take: run "
                          "--opmath-cpu-prepare-products first");
  if (op.getType().getNumElements() == 0)
    kernel.setTasks(0, 0);
  else if (product.sizeK == 0 ||
           (product.decoder.getDenseAxis() == Axis::K &&
            (product.sizeM <= kMaxStreamingRows || product.sizeN < 4)))
    emitStreamingSchedule(product);
  else
    emitPanelSchedule(product);
  return success();
}
