//===- SpecializedProduct.cpp - A product on wgmma and bulk copies --------===//
//
// A producer thread fills a ring of slots with TMA copies of both operands, as
// they are stored. One or two consumer warpgroups multiply them, each for its
// own columns.
//
//===----------------------------------------------------------------------===//

#include "BulkStage.h"
#include "PairDecoder.h"
#include "TensorCores.h"
#include "TileWriter.h"
#include "Warpgroups.h"
#include "opmath/Conversion/Elements.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::nvvm;

/// The tiles along M whose activations should stay in the cache together.
constexpr int64_t kBandTiles = 8;

namespace {
/// Copies and sums one product, a tile at a time.
class SpecializedProduct {
public:
  /// Allocates the stages. `ring` is set before any other call.
  SpecializedProduct(ProductOperands &operands, const plan::Schedule &schedule)
      : method(*operands.findWgmmaMethod()),
        blocks(schedule.blockN / kWarpgroupRows), operands(operands),
        steps(llvm::divideCeil(operands.right.sizeK, schedule.kStep)),
        kernel(operands.kernel), schedule(schedule),
        activations(kernel, operands.left, schedule.tileM, schedule.kStep,
                    schedule.stages),
        weights(kernel, operands.right, schedule.tileN, schedule.kStep,
                schedule.stages) {}

  /// Moves to the tile `task`. Its first step has the ring's turn `turn`.
  /// Returns the turn after its last step.
  Expr placeTile(Expr task, Expr turn);
  void produce() const;
  /// Returns the sums of a thread of the consumer warpgroup `number`.
  Exprs multiply(Expr number);
  /// Stores `rows` rows of `sums`, from `first` on, in the matrix `slab`.
  void storeSlab(ArrayRef<Expr> sums, Expr first, int64_t rows,
                 const Buffer &slab) const;
  Type getSumType() const {
    return isa<FloatType>(operands.left.weight.codeType) || method.scalesSums
               ? Type(kernel.b.getF32Type())
               : kernel.b.getI32Type();
  }

  const BarrierRing *ring = nullptr;
  const WgmmaMethod method;
  /// How many blocks of 64 columns a warpgroup has.
  const int64_t blocks;
  Expr firstM, firstN;

private:
  /// The parameters of one step, for each of a lane's columns.
  using StepParameters = SmallVector<RunParameters, 4>;

  Expr getTurn(Expr step) const {
    return firstTurn + step.to<arith::IndexCastOp>(firstTurn.getType());
  }
  /// A lane has sums for two columns of each block. `number` counts those.
  Expr getColumn(int64_t number) const {
    return ownColumn + (number / 2 * kWarpgroupRows + number % 2 * 8);
  }
  StepParameters loadParameters(Expr step) const;
  Expr loadFields(Expr slot, int64_t lateRows, int64_t term) const;
  Exprs decode(Expr slot, int64_t block, int64_t k,
               const StepParameters &parameters) const;
  WgmmaProduct gather(Expr slot, int64_t firstK, int64_t terms,
                      const StepParameters &parameters) const;
  Exprs addPromoted(Expr turn, ArrayRef<Expr> sums,
                    const StepParameters &parameters);
  Exprs addInPlace(Expr turn, Expr step, ArrayRef<Expr> sums,
                   const StepParameters &parameters);

  ProductOperands &operands;
  int64_t steps;
  Kernel &kernel;
  plan::Schedule schedule;
  BulkStage activations, weights;
  Expr firstTurn;
  /// A consumer's warpgroup, and the thread's first column in the tile.
  Expr group, ownColumn;
};
} // namespace

Expr SpecializedProduct::placeTile(Expr task, Expr turn) {
  Sizes counts = operands.countTiles(schedule, operands.left.rows);
  Size alongM = counts.pop_back_val(), alongN = counts.back();
  counts.back() = alongM * alongN;
  Exprs batch = delinearize(task, counts);
  auto [n, m] = placeInBands(batch.pop_back_val(), alongN, alongM, kBandTiles);
  firstM = m * schedule.tileM;
  firstN = n * schedule.tileN;
  operands.setBatch(batch);
  firstTurn = turn;
  return getTurn(kernel.countOwnSteps(steps));
}

void SpecializedProduct::produce() const {
  emitLoop(kernel.index(0), kernel.countOwnSteps(steps), 1, [&](Expr step) {
    Expr turn = getTurn(step), slot = ring->getSlot(turn);
    Expr k = kernel.getOwnStep(step) * schedule.kStep;
    Expr barrier = ring->acquire(turn, activations.getSlotBytes() +
                                           weights.getSlotBytes());
    weights.fill(slot, barrier, firstN, k);
    activations.fill(slot, barrier, firstM, k);
  });
}

SpecializedProduct::StepParameters
SpecializedProduct::loadParameters(Expr step) const {
  StepParameters loaded;
  for (int64_t column : llvm::seq(2 * blocks))
    loaded.push_back(operands.right.loadParameters(
        firstN + getColumn(column), kernel.getOwnStep(step) * schedule.kStep,
        schedule.kStep));
  return loaded;
}

/// Loads the eight bit fields from `term` on, and shifts this lane's two to the
/// start of a word.
Expr SpecializedProduct::loadFields(Expr slot, int64_t lateRows,
                                    int64_t term) const {
  const plan::Format &format = *operands.right.weight.format;
  Type i32 = kernel.b.getI32Type();
  // The other terms that need a 16-byte piece share its load.
  auto loadWord = [&](int64_t number) {
    return getLaneOf(weights.load(slot, ownColumn, lateRows, number / 4 * 16,
                                  kernel.index(0), i32, 4),
                     number % 4);
  };
  auto [number, bit] = std::lldiv(term * format.bits, 32);
  Expr fields = loadWord(number);
  if (bit + 8 * format.bits > 32)
    fields = fields.resizeUnsigned(64) |
             (loadWord(number + 1).resizeUnsigned(64) << 32);
  Expr own = (kernel.getLane() & 3).to<arith::IndexCastOp>(fields.getType());
  return fields.shiftRightUnsigned(own * format.getBitPosition(2) + bit)
      .resize(32);
}

/// The four words of 16 terms from `k` on. Lane `t` of each four takes the
/// terms `2 * t` and `2 * t + 1` of every eight.
Exprs SpecializedProduct::decode(Expr slot, int64_t block, int64_t k,
                                 const StepParameters &parameters) const {
  const Matrix &right = operands.right;
  PairDecoder decoder(kernel, right, operands.left.weight.codeType);
  Exprs words;
  for (int64_t term : {k, k + 8}) {
    for (int64_t half : {0, 1}) {
      int64_t lateRows = block * kWarpgroupRows + half * 8;
      const RunParameters &run = parameters[2 * block + half];
      Parameters own = right.getParameters(
          method.scalesWeights ? run : run.keepZeroPoint(), k);
      if (right.weight.hasFields()) {
        words.push_back(
            decoder.decodeFields(loadFields(slot, lateRows, term), own));
        continue;
      }
      Expr bytes =
          weights.load(slot, ownColumn, lateRows, term,
                       (kernel.getLane() & 3) * 2, kernel.b.getI16Type(), 1);
      words.push_back(
          decoder.decodeBytes(getLaneOf(bytes, 0).resizeUnsigned(32), own));
    }
  }
  return words;
}

/// Collects the operands of `terms` terms. The weight is the left operand,
/// since only that one can come from registers.
WgmmaProduct
SpecializedProduct::gather(Expr slot, int64_t firstK, int64_t terms,
                           const StepParameters &parameters) const {
  Type type = operands.left.weight.codeType;
  WgmmaProduct product{method.decodes ? type : operands.right.weight.codeType,
                       type, schedule.blockM};
  product.left.resize(blocks);
  for (int64_t k = firstK; k < firstK + terms;
       k += 256 / operands.left.getCodeBits()) {
    product.right.push_back(activations.describe(slot, kernel.index(0), k));
    for (int64_t block : llvm::seq(blocks))
      product.left[block].push_back(
          method.decodes
              ? decode(slot, block, k, parameters)
              : Exprs{weights.describe(
                    slot, group * schedule.blockN + block * kWarpgroupRows,
                    k)});
  }
  return product;
}

Exprs SpecializedProduct::addPromoted(Expr turn, ArrayRef<Expr> sums,
                                      const StepParameters &parameters) {
  Type f32 = kernel.b.getF32Type();
  int64_t terms = std::min(method.promotionTerms, schedule.kStep);
  Exprs totals(sums);
  for (int64_t k = 0; k < schedule.kStep; k += terms) {
    Exprs parts = awaitProducts(
        kernel, 0, gather(ring->getSlot(turn), k, terms, parameters).start({}));
    if (k + terms == schedule.kStep)
      ring->release(turn);
    for (auto [number, total, part] : llvm::enumerate(totals, parts)) {
      if (!method.scalesSums) {
        total = total + part;
        continue;
      }
      int64_t column = number / (schedule.blockM / 2) * 2 + number % 4 / 2;
      total = part.to<arith::SIToFPOp>(f32).fma(
          convertElement(
              operands.right.getParameters(parameters[column], k).scale,
              operands.right.weight.scaleType, f32),
          total);
    }
  }
  return totals;
}

/// One product is always running while the next is decoded and started. A slot
/// is therefore released one step after its own.
Exprs SpecializedProduct::addInPlace(Expr turn, Expr step, ArrayRef<Expr> sums,
                                     const StepParameters &parameters) {
  // Two products hold their decoded words at once, each in registers of its
  // own.
  int64_t terms = method.decodes ? schedule.kStep / 2 : schedule.kStep;
  Exprs results(sums);
  for (int64_t k = 0; k < schedule.kStep; k += terms) {
    results = gather(ring->getSlot(turn), k, terms, parameters).start(results);
    awaitProducts(kernel, 1);
    if (k == 0)
      emitIf(step > 0, [&] { ring->release(turn - 1); });
  }
  return results;
}

Exprs SpecializedProduct::multiply(Expr number) {
  group = number;
  ownColumn = group * schedule.blockN +
              (kernel.getWarp() & (kWarpgroupWarps - 1)) * kMmaM +
              (kernel.getLane() >> 2);
  int64_t count = blocks * schedule.blockM / 2;
  Expr start = kernel.index(0), end = kernel.countOwnSteps(steps);
  // Parameters come straight from global memory, and so are read a step ahead.
  // The loop carries their vectors after the sums.
  auto join = [](Exprs sums, const StepParameters &parameters) {
    for (const RunParameters &run : parameters)
      llvm::copy_if(run.vectors, std::back_inserter(sums),
                    [](Expr vector) { return static_cast<bool>(vector); });
    return sums;
  };
  Exprs zeros(count, Expr::constant(kernel.b, getSumType(), 0));
  Exprs state =
      emitLoop(start, end, 1, join(zeros, loadParameters(start)),
               [&](Expr step, ArrayRef<Expr> before) {
                 StepParameters next = loadParameters(step + 1), current = next;
                 const Expr *carried = before.begin() + count;
                 for (RunParameters &run : current)
                   for (Expr &vector : run.vectors)
                     vector = vector ? *carried++ : vector;
                 Expr turn = getTurn(step);
                 ring->await(turn);
                 ArrayRef<Expr> sums = before.take_front(count);
                 return join(method.promotionTerms
                                 ? addPromoted(turn, sums, current)
                                 : addInPlace(turn, step, sums, current),
                             next);
               });
  state.truncate(count);
  if (method.promotionTerms)
    return state;
  state = awaitProducts(kernel, 0, state);
  emitIf(end > 0, [&] { ring->release(getTurn(end) - 1); });
  return state;
}

void SpecializedProduct::storeSlab(ArrayRef<Expr> sums, Expr first,
                                   int64_t rows, const Buffer &slab) const {
  Expr corner = slab.locate(
      {(kernel.getLane() & 3) * 2, ownColumn - group * schedule.blockN});
  int64_t pitch = slab.strides[0].get();
  // Registers cannot be indexed at run time, so each slab has its own stores.
  for (int64_t start = 0; start < schedule.blockM; start += rows)
    emitIf(first.equals(start), [&] {
      for (int64_t block : llvm::seq(blocks))
        for (int64_t i : llvm::seq(rows / 2))
          slab.store(sums[(block * schedule.blockM + start) / 2 + i],
                     corner + ((i / 4 * 8 + i % 2) * pitch +
                               block * kWarpgroupRows + i % 4 / 2 * 8),
                     Lanes::scalar());
    });
}

/// Has the warpgroup `group` compute its part of the current tile. The sums
/// pass through shared memory a *slab* of rows at a time. That transposes them,
/// so that a thread has adjacent columns.
static void consume(MutableArrayRef<SpecializedProduct> products,
                    ArrayRef<ProductOperands> operands,
                    const plan::Schedule &schedule, Expr group, Buffer slabs) {
  Kernel &kernel = operands.front().kernel;
  const SpecializedProduct &lead = products.front();
  TileWriter writer(operands, schedule, lead.method.scalesSums);
  SmallVector<Exprs> sums;
  for (SpecializedProduct &product : products)
    sums.push_back(product.multiply(group));

  int64_t rows = countSlabRows(operands.front(), schedule);
  Expr zero = kernel.index(0);
  slabs.offset = slabs.locate({group * products.size(), zero, zero});
  emitLoop(zero, kernel.index(schedule.blockM), rows, [&](Expr first) {
    for (auto [number, product] : llvm::enumerate(products)) {
      Buffer slab = slabs;
      slab.offset = slabs.locate({zero.like(number), zero, zero});
      slab.strides.erase(slab.strides.begin());
      product.storeSlab(sums[number], first, rows, slab);
    }
    schedule.cluster ? kernel.clusterBarrier() : emitWarpgroupBarrier(group);
    writer.write(slabs, {1, rows, schedule.blockN}, lead.firstM + first,
                 lead.firstN + group * schedule.blockN,
                 kernel.getThread() & (kWarpgroupThreads - 1),
                 kWarpgroupThreads);
    schedule.cluster ? kernel.releaseCluster() : emitWarpgroupBarrier(group);
  });
}

void nvvm::emitSpecializedProducts(MutableArrayRef<ProductOperands> operands,
                                   const plan::Schedule &schedule) {
  const ProductOperands &first = operands.front();
  Kernel &kernel = first.kernel;
  // The products take turns in one ring, so their stages are the same memory.
  SmallVector<SpecializedProduct, 0> products;
  int64_t mark = kernel.markShared();
  for (ProductOperands &own : operands) {
    kernel.releaseShared(mark);
    products.emplace_back(own, schedule);
  }
  const SpecializedProduct &lead = products.front();
  WarpRoles roles{schedule.tileN / schedule.blockN,
                  lead.blocks * schedule.blockM /
                      (lead.method.promotionTerms ? 1 : 2)};
  Size tiles = multiplyAll(first.countTiles(schedule, first.left.rows));
  kernel.setGrid(tiles, roles.countThreads(), schedule.countBlocks());
  Buffer slabs = kernel
                     .allocateShared(lead.getSumType(),
                                     {roles.groups * std::ssize(products),
                                      countSlabRows(first, schedule),
                                      schedule.blockN + kSpareColumns})
                     .along(2);
  BarrierRing ring(kernel, schedule.stages, roles.groups * kWarpgroupWarps);
  for (SpecializedProduct &product : products)
    product.ring = &ring;
  kernel.barrier();
  // A long kernel does not start early: it gains more from LLVM knowing that
  // its epilogue's inputs are constant.
  if (!roles.movesRegisters())
    kernel.awaitPrevious();

  auto forEachTile = [&](function_ref<void()> body) {
    auto runTile = [&](Expr task, ArrayRef<Expr> carried) -> Exprs {
      Expr turn = carried[0];
      for (SpecializedProduct &product : products)
        turn = product.placeTile(task, turn);
      body();
      return {turn};
    };
    Expr start = Expr::constant(kernel.b, kernel.b.getI32Type(), 0);
    // A block that fills its multiprocessor is persistent, and fetches the next
    // tile's operands during its epilogue.
    if (roles.movesRegisters() && !schedule.cluster)
      emitTaskLoop(kernel, tiles, start, runTile);
    else
      runTile(kernel.getTask(), start);
  };
  roles.emit(
      kernel,
      [&] {
        forEachTile([&] {
          llvm::for_each(products, std::mem_fn(&SpecializedProduct::produce));
        });
      },
      [&](Expr group) {
        forEachTile(
            [&] { consume(products, operands, schedule, group, slabs); });
      });
}
