//===- TileWriter.cpp - Take a product's sums through its epilogue --------===//

#include "TileWriter.h"

#include "../Common/Numerics.h"
#include "opmath/Conversion/Elements.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::nvvm;

TileWriter::TileWriter(const ProductOperands &operands,
                       const plan::Schedule &tile, bool losesInfinities)
    : operands(operands), tile(tile), kernel(operands.kernel),
      type(getElementTypeOrSelf(operands.op->getResult(0))),
      losesInfinities(losesInfinities) {
  if (operands.epilogue) {
    reader.emplace(operands.op, operands.epilogue);
    nest.emplace(kernel, operands.epilogue);
  } else {
    result = kernel.getBuffer(operands.op->getResult(0))
                 .along(operands.sizes.size() - 1);
  }
}

int64_t TileWriter::chooseWidth(int64_t maxWidth) {
  if (result)
    return fitWidth(maxWidth, operands.right.rows, *result);
  bool hasColumns = !reader->dims.empty() &&
                    reader->dims.back().ofProduct == operands.sizes.size() - 1;
  return nest->vectorizeAlong(
      hasColumns ? std::optional(reader->dims.back().loop) : std::nullopt,
      maxWidth);
}

/// Recomputes each of `sums` that is not finite, in order, as eager does.
Expr TileWriter::sumAgain(Expr sums, Expr m, Expr n) const {
  const Matrix &left = operands.left, &right = operands.right;
  Lanes lanes = Lanes::full(sums.getLanes());
  int64_t granule = right.getGranule();
  auto mendLane = [&](Expr column, ArrayRef<Expr> before) -> Exprs {
    auto addTerms = [&](Expr k, Expr total) {
      Expr weights = right.read(n + column, k, granule, type);
      for (int64_t lane : llvm::seq(granule))
        total = getLaneOf(left.read(m, k + lane, 1, type), 0)
                    .fma(getLaneOf(weights, lane), total);
      return total;
    };
    Expr sum = sumInOrder(Expr::constant(kernel.b, type, 0), right.sizeK,
                          granule, addTerms);
    Expr isOwn = lanes.getSteps(kernel.b).equals(broadcast(column, lanes));
    return {(isOwn & ~(sums.abs() < INFINITY))
                .select(broadcast(sum, lanes), before[0])};
  };
  return emitLoop(kernel.index(0), kernel.index(lanes.width), 1, sums, mendLane)
      .front();
}

/// Applies the remaining scales. An infinite scale does not distribute over a
/// sum, so sums that are not finite are recomputed.
Expr TileWriter::finishSums(Expr sums, Expr m, Expr n) const {
  const Matrix &left = operands.left, &right = operands.right;
  sums = convertElement(sums, sums.getElementType(), type);
  if (!sums.isFloat() || right.sizeK == 0)
    return sums;
  Expr start = kernel.index(0), unscaled = sums;
  if (right.weight.scaleType && !right.hasGroups())
    sums = sums * makeVector(llvm::map_to_vector(
                      llvm::seq(sums.getLanes()), [&](int64_t lane) {
                        return right.loadScale(n + lane, start, 1, type);
                      }));
  if (left.weight.scaleType)
    sums = sums * spread(left.loadScale(m, start, 1, type), sums);
  if (!losesInfinities && Value(sums) == Value(unscaled))
    return sums;
  Expr maxAbs = reduceLanes(sums.abs(), [](Expr lhs, Expr rhs) {
    return lhs.apply<arith::MaximumFOp>(rhs);
  });
  return emitIfElse(
      maxAbs < INFINITY, [&] { return sums; },
      [&] { return sumAgain(sums, m, n); });
}

void TileWriter::store(Expr values, Expr m, Expr n) {
  Exprs coordinates = operands.batch;
  coordinates.append({m, n});
  int64_t width = values.getLanes();
  if (result)
    return result->store(values, result->locate(coordinates),
                         Lanes::full(width),
                         width == 1 ? 1 : result->strides.back());
  for (Epilogue::Dimension dim : reader->dims)
    nest->moveAlong(dim.loop, coordinates[dim.ofProduct]);
  nest->emitWith(reader->operand, values);
}

void TileWriter::write(const Buffer &sums, std::array<int64_t, 3> shape,
                       Expr firstM, Expr firstN, Expr member, int64_t threads) {
  constexpr int64_t kMaxWidth = 8, kMaxUnrolled = 4;
  auto [splits, rows, columns] = shape;
  const Size &allRows = operands.left.rows, &allColumns = operands.right.rows;
  if (allRows.isStatic())
    rows = std::min(rows, allRows.get());
  int64_t blocks = kernel.countClusterBlocks(), team = threads * blocks;
  // Narrow vectors spread a small tile over more threads.
  int64_t width = chooseWidth(
      std::clamp<int64_t>(llvm::bit_floor<uint64_t>(rows * columns / team), 1,
                          std::min(kMaxWidth, columns)));
  int64_t vectors = rows * columns / width;

  // Without tests of the edges, the reads of several steps overlap.
  bool hasEdges = !allRows.isMultipleOf(tile.tileM) ||
                  !allColumns.isMultipleOf(tile.tileN) || vectors % team != 0;
  int64_t unrolled = hasEdges ? 1 : std::gcd(vectors / team, kMaxUnrolled);
  auto writeVector = [&](Expr number) {
    Exprs place = delinearize(number, {rows, columns / width});
    Expr column = place[1] * width, m = firstM + place[0], n = firstN + column;
    Expr isInside =
        hasEdges ? (m < kernel.index(allRows)) & (n < kernel.index(allColumns))
                 : Expr::constant(kernel.b, kernel.b.getI1Type(), 1);
    emitIf(isInside, [&] {
      Expr total;
      for (int64_t rank : llvm::seq(blocks))
        for (int64_t part : llvm::seq(splits)) {
          Expr sum = kernel.loadFromBlock(
              sums, sums.locate({m.like(part), place[0], column}),
              Lanes::full(width), rank);
          total = total ? total + sum : sum;
        }
      store(finishSums(total, m, n), m, n);
    });
  };
  emitLoop(member + kernel.getClusterRank() * threads, kernel.index(vectors),
           team * unrolled, [&](Expr first) {
             for (int64_t step : llvm::seq(unrolled))
               writeVector(first + step * team);
           });
}
