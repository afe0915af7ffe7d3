//===- TileWriter.cpp - Take a product's sums through its epilogue --------===//

#include "TileWriter.h"

#include "../Common/Numerics.h"
#include "opmath/Conversion/Elements.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::nvvm;

/// Whether one of this lane's share of the groups has other rows than those
/// that lie in it. As `groups` never falls, a group's first and last rows tell.
static Expr findIrregularGroups(const ProductOperands &product) {
  Value groups = plan::ProductOp(product.op).getGroups();
  if (!groups)
    return {};
  Kernel &kernel = product.kernel;
  int64_t size = product.right.getGroupSize(),
          count = product.right.sizeK / size;
  auto check = [&](Expr first, ArrayRef<Expr> found) -> Exprs {
    Expr group = (first + kernel.getLane()).atMost(count - 1);
    auto differs = [&](int64_t row) {
      return kernel.read(groups, group * size + row, 0, Lanes::scalar())
          .to<arith::IndexCastOp>(group.getType())
          .differs(group);
    };
    return {found[0] | differs(0) | differs(size - 1)};
  };
  return emitLoop(kernel.index(0), kernel.index(count), kWarpLanes,
                  Expr::constant(kernel.b, kernel.b.getI1Type(), 0), check)
      .front();
}

TileWriter::TileWriter(ArrayRef<ProductOperands> products,
                       const plan::Schedule &tile, bool losesInfinities)
    : products(products), tile(tile), kernel(products.front().kernel),
      losesInfinities(losesInfinities),
      irregularities(llvm::map_range(products, findIrregularGroups)) {
  const ProductOperands &first = products.front();
  if (!first.epilogue) {
    result =
        kernel.getBuffer(first.op->getResult(0)).along(first.sizes.size() - 1);
    return;
  }
  for (const ProductOperands &product : products)
    readers.emplace_back(product.op, product.epilogue);
  nest.emplace(kernel, first.epilogue);
}

int64_t TileWriter::chooseWidth(int64_t maxWidth) {
  const ProductOperands &first = products.front();
  if (result)
    return fitWidth(maxWidth, first.right.rows, *result);
  ArrayRef<Epilogue::Dimension> dims = readers.front().dims;
  bool hasColumns =
      !dims.empty() && dims.back().ofProduct == first.sizes.size() - 1;
  return nest->vectorizeAlong(
      hasColumns ? std::optional(dims.back().loop) : std::nullopt, maxWidth);
}

/// Recomputes each of `sums` that is not finite, in order, as eager does.
static Expr sumAgain(const ProductOperands &product, Expr sums, Expr m,
                     Expr n) {
  Kernel &kernel = product.kernel;
  const Matrix &left = product.left, &right = product.right;
  Type type = sums.getElementType();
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

/// Applies the deferred scales. An infinite scale does not distribute over a
/// sum, so sums that are not finite are recomputed. So are all sums if the
/// groups are irregular, since the multipliers take them to be regular.
Expr TileWriter::finishSums(const ProductOperands &product, Expr sums,
                            Expr isIrregular, Expr m, Expr n) const {
  const Matrix &left = product.left, &right = product.right;
  Type type = getElementTypeOrSelf(product.op->getResult(0));
  sums = convertElement(sums, sums.getElementType(), type);
  if (!sums.isFloat() || right.sizeK == 0)
    return sums;
  Expr unscaled = sums;
  Exprs scales;
  for (int64_t lane : llvm::seq(sums.getLanes()))
    scales.push_back(right.loadDeferredScale(n + lane, type));
  if (scales.front())
    sums = sums * makeVector(scales);
  if (Expr scale = left.loadDeferredScale(m, type))
    sums = sums * spread(scale, sums);
  if (isIrregular)
    sums = isIrregular.select(NAN, sums);
  if (!losesInfinities && Value(sums) == Value(unscaled))
    return sums;
  Expr maxAbs = reduceLanes(sums.abs(), [](Expr lhs, Expr rhs) {
    return lhs.apply<arith::MaximumFOp>(rhs);
  });
  return emitIfElse(
      maxAbs < INFINITY, [&] { return sums; },
      [&] { return sumAgain(product, sums, m, n); });
}

/// `values` has a vector for each product.
void TileWriter::store(ArrayRef<Expr> values, Expr m, Expr n) {
  Exprs coordinates = products.front().batch;
  coordinates.append({m, n});
  int64_t width = values.front().getLanes();
  if (result)
    return result->store(values.front(), result->locate(coordinates),
                         Lanes::full(width),
                         width == 1 ? 1 : result->strides.back());
  for (Epilogue::Dimension dim : readers.front().dims)
    nest->moveAlong(dim.loop, coordinates[dim.ofProduct]);
  nest->emitWith(llvm::map_to_vector(readers, std::mem_fn(&Epilogue::operand)),
                 values);
}

void TileWriter::write(const Buffer &sums, std::array<int64_t, 3> shape,
                       Expr firstM, Expr firstN, Expr member, int64_t threads) {
  constexpr int64_t kMaxWidth = 8, kMaxUnrolled = 4;
  auto [splits, rows, columns] = shape;
  const Size &allRows = products.front().left.rows,
             &allColumns = products.front().right.rows;
  Exprs areIrregular = llvm::map_to_vector<4>(irregularities, [&](Expr found) {
    return found ? vote(found).differs(0) : found;
  });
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
      Exprs values;
      for (auto [which, product] : llvm::enumerate(products)) {
        Expr total;
        for (int64_t rank : llvm::seq(blocks))
          for (int64_t part : llvm::seq(splits)) {
            Expr sum = kernel.loadFromBlock(
                sums,
                sums.locate({m.like(which * splits + part), place[0], column}),
                Lanes::full(width), rank);
            total = total ? total + sum : sum;
          }
        values.push_back(finishSums(product, total, areIrregular[which], m, n));
      }
      store(values, m, n);
    });
  };
  emitLoop(member + kernel.getClusterRank() * threads, kernel.index(vectors),
           team * unrolled, [&](Expr first) {
             for (int64_t step : llvm::seq(unrolled))
               writeVector(first + step * team);
           });
}
