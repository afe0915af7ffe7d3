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
/// The terms that a thread decodes at a time, for all its blocks together.
constexpr int64_t kMaxDecodedTerms = 64;

namespace {
class SpecializedProduct {
public:
  SpecializedProduct(ProductOperands &operands, const plan::Schedule &schedule)
      : operands(operands), kernel(operands.kernel), schedule(schedule),
        method(*operands.findWgmmaMethod()),
        blocks(schedule.blockN / kWarpgroupRows),
        roles{schedule.tileN / schedule.blockN,
              blocks * schedule.blockM / (method.promotionTerms ? 1 : 2)},
        steps(llvm::divideCeil(operands.right.sizeK, schedule.kStep)),
        activations(kernel, operands.left, schedule.tileM, schedule.kStep,
                    schedule.stages),
        weights(kernel, operands.right, schedule.tileN, schedule.kStep,
                schedule.stages) {}

  void emit();

private:
  /// Returns the batch of the tile `task`, and sets its corner.
  Exprs placeTile(Expr task);
  /// Runs `body` for each tile of the block, with the ring's turn at its start.
  void forEachTile(function_ref<void(Expr)> body);
  Expr getTurn(Expr first, Expr step) const {
    return first + step.to<arith::IndexCastOp>(first.getType());
  }
  void produce(Expr firstTurn);

  /// A lane has sums for two columns of each block. `number` counts those.
  Expr getColumn(int64_t number) const {
    return ownColumn + (number / 2 * kWarpgroupRows + number % 2 * 8);
  }
  int64_t countGroupsInStep() const {
    return llvm::divideCeil(schedule.kStep, operands.right.getGroupSize());
  }
  Exprs loadParameters(Expr step) const;
  Parameters findParameters(ArrayRef<Expr> loaded, int64_t column,
                            int64_t k) const;
  Exprs decode(Expr slot, int64_t block, int64_t k,
               ArrayRef<Expr> parameters) const;
  WgmmaProduct gather(Expr slot, int64_t firstK, int64_t terms,
                      ArrayRef<Expr> parameters) const;
  Exprs addPromoted(Expr turn, ArrayRef<Expr> sums, ArrayRef<Expr> parameters);
  Exprs addInPlace(Expr turn, Expr step, ArrayRef<Expr> sums,
                   ArrayRef<Expr> parameters);
  Exprs multiply(Expr firstTurn);
  void write(ArrayRef<Expr> sums, const Buffer &slabs);
  Type getSumType() const {
    return isa<FloatType>(operands.left.weight.codeType) || method.scalesSums
               ? Type(kernel.b.getF32Type())
               : kernel.b.getI32Type();
  }

  ProductOperands &operands;
  Kernel &kernel;
  plan::Schedule schedule;
  WgmmaMethod method;
  /// How many blocks of 64 columns a warpgroup has.
  int64_t blocks;
  WarpRoles roles;
  int64_t steps;
  BulkStage activations, weights;
  std::optional<BarrierRing> ring;
  Expr firstM, firstN;
  /// A consumer's warpgroup, and the thread's first column in the tile.
  Expr group, ownColumn;
};
} // namespace

Exprs SpecializedProduct::placeTile(Expr task) {
  Sizes counts = operands.countTiles(schedule, operands.left.rows);
  Size alongM = counts.pop_back_val(), alongN = counts.back();
  counts.back() = alongM * alongN;
  Exprs batch = delinearize(task, counts);
  auto [n, m] = placeInBands(batch.pop_back_val(), alongN, alongM, kBandTiles);
  firstM = m * schedule.tileM;
  firstN = n * schedule.tileN;
  return batch;
}

void SpecializedProduct::forEachTile(function_ref<void(Expr)> body) {
  Expr start = Expr::constant(kernel.b, kernel.b.getI32Type(), 0);
  auto runTile = [&](Expr task, ArrayRef<Expr> turn) -> Exprs {
    operands.setBatch(placeTile(task));
    body(turn[0]);
    return {turn[0] + steps};
  };
  // A block that fills its multiprocessor is persistent, and fetches the next
  // tile's operands during its epilogue.
  if (roles.movesRegisters() && !schedule.cluster)
    emitTaskLoop(kernel,
                 multiplyAll(operands.countTiles(schedule, operands.left.rows)),
                 start, runTile);
  else
    runTile(kernel.getTask(), start);
}

void SpecializedProduct::produce(Expr firstTurn) {
  emitLoop(kernel.index(0), kernel.countOwnSteps(steps), 1, [&](Expr step) {
    Expr turn = getTurn(firstTurn, step), slot = ring->getSlot(turn);
    Expr k = kernel.getOwnStep(step) * schedule.kStep;
    Expr barrier = ring->acquire(turn, activations.getSlotBytes() +
                                           weights.getSlotBytes());
    weights.fill(slot, barrier, firstN, k);
    activations.fill(slot, barrier, firstM, k);
  });
}

/// Loads, for each column and each quantization group of the step, the scale if
/// it is applied in the loop, and the zero point if there is one.
Exprs SpecializedProduct::loadParameters(Expr step) const {
  const Matrix &right = operands.right;
  Exprs loaded;
  for (int64_t column : llvm::seq(2 * blocks)) {
    for (int64_t number : llvm::seq(countGroupsInStep())) {
      Parameters parameters = right.loadParameters(
          firstN + getColumn(column), kernel.getOwnStep(step) * schedule.kStep +
                                          number * right.getGroupSize());
      if (right.hasGroups())
        loaded.push_back(parameters.scale);
      if (parameters.zeroPoint)
        loaded.push_back(parameters.zeroPoint);
    }
  }
  return loaded;
}

Parameters SpecializedProduct::findParameters(ArrayRef<Expr> loaded,
                                              int64_t column, int64_t k) const {
  const Matrix &right = operands.right;
  int64_t groups = countGroupsInStep(),
          count = std::ssize(loaded) / (2 * blocks * groups);
  ArrayRef<Expr> own =
      loaded.slice((column * groups + k / right.getGroupSize()) * count, count);
  return {right.hasGroups() ? own.front() : Expr(),
          right.weight.zeroPointType ? own.back() : Expr(), Expr()};
}

/// The four words of 16 terms from `k` on. Lane `t` of each four takes the
/// terms `2 * t` and `2 * t + 1` of every eight.
Exprs SpecializedProduct::decode(Expr slot, int64_t block, int64_t k,
                                 ArrayRef<Expr> parameters) const {
  ImplicitLocOpBuilder &b = kernel.b;
  const Weight &weight = operands.right.weight;
  PairDecoder decoder(kernel, weight, operands.left.weight.codeType);
  Expr part = kernel.getLane() & 3;
  Exprs words;
  for (int64_t term : {k, k + 8}) {
    for (int64_t half : {0, 1}) {
      int64_t lateRows = block * kWarpgroupRows + half * 8;
      Expr pair;
      if (weight.hasNibbles()) {
        // The other steps that need this piece share its load.
        Expr piece = weights.load(slot, ownColumn, lateRows, term / 32 * 32,
                                  kernel.index(0), b.getI32Type(), 4);
        pair = decoder.fromNibbles(
            getLaneOf(piece, term % 32 / 8)
                .shiftRightUnsigned(
                    (part * 4).to<arith::IndexCastOp>(b.getI32Type())));
      } else {
        Expr bytes = weights.load(slot, ownColumn, lateRows, term, part * 2,
                                  b.getI16Type(), 1);
        pair = decoder.fromBytes(getLaneOf(bytes, 0).resizeUnsigned(32),
                                 /*isUpper=*/false);
      }
      Parameters own = findParameters(parameters, 2 * block + half, k);
      if (!method.scalesWeights)
        own.scale = {};
      words.push_back(decoder.apply(pair, own));
    }
  }
  return words;
}

/// Collects the operands of `terms` terms. The weight is the left operand,
/// since only that one can come from registers.
WgmmaProduct SpecializedProduct::gather(Expr slot, int64_t firstK,
                                        int64_t terms,
                                        ArrayRef<Expr> parameters) const {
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
                                      ArrayRef<Expr> parameters) {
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
          convertElement(findParameters(parameters, column, k).scale,
                         operands.right.weight.scaleType, f32),
          total);
    }
  }
  return totals;
}

/// One product is always running while the next is decoded and started. A slot
/// is therefore released one step after its own.
Exprs SpecializedProduct::addInPlace(Expr turn, Expr step, ArrayRef<Expr> sums,
                                     ArrayRef<Expr> parameters) {
  // Two products hold their decoded words at once, each in registers of its
  // own.
  int64_t terms = method.decodes
                      ? std::min(schedule.kStep / 2, kMaxDecodedTerms / blocks)
                      : schedule.kStep;
  Exprs results(sums);
  for (int64_t k = 0; k < schedule.kStep; k += terms) {
    results = gather(ring->getSlot(turn), k, terms, parameters).start(results);
    awaitProducts(kernel, 1);
    if (k == 0)
      emitIf(step > 0, [&] { ring->release(turn - 1); });
  }
  return results;
}

Exprs SpecializedProduct::multiply(Expr firstTurn) {
  int64_t count = blocks * schedule.blockM / 2;
  Expr start = kernel.index(0), end = kernel.countOwnSteps(steps);
  // Scales come straight from global memory, and so are read a step ahead.
  Exprs state(count, Expr::constant(kernel.b, getSumType(), 0));
  state.append(loadParameters(start));
  state = emitLoop(start, end, 1, state, [&](Expr step, ArrayRef<Expr> before) {
    Exprs next = loadParameters(step + 1);
    Expr turn = getTurn(firstTurn, step);
    ring->await(turn);
    ArrayRef<Expr> sums = before.take_front(count),
                   parameters = before.drop_front(count);
    Exprs after = method.promotionTerms
                      ? addPromoted(turn, sums, parameters)
                      : addInPlace(turn, step, sums, parameters);
    after.append(next);
    return after;
  });
  state.truncate(count);
  if (method.promotionTerms)
    return state;
  state = awaitProducts(kernel, 0, state);
  emitIf(end > 0, [&] { ring->release(getTurn(firstTurn, end) - 1); });
  return state;
}

/// The sums pass through shared memory a *slab* of rows at a time. That
/// transposes them, so that a thread has adjacent columns.
void SpecializedProduct::write(ArrayRef<Expr> sums, const Buffer &slabs) {
  int64_t rows = countSlabRows(schedule);
  Buffer slab = slabs;
  slab.offset = slabs.locate({group, kernel.index(0), kernel.index(0)});
  Expr corner = slab.locate({kernel.index(0), (kernel.getLane() & 3) * 2,
                             ownColumn - group * schedule.blockN});
  int64_t pitch = slab.strides[1].get();
  emitLoop(
      kernel.index(0), kernel.index(schedule.blockM), rows, [&](Expr first) {
        // Registers cannot be indexed at run time, so each slab has its own
        // stores.
        for (int64_t start = 0; start < schedule.blockM; start += rows)
          emitIf(first.equals(start), [&] {
            for (int64_t block : llvm::seq(blocks))
              for (int64_t i : llvm::seq(rows / 2))
                slab.store(sums[(block * schedule.blockM + start) / 2 + i],
                           corner + ((i / 4 * 8 + i % 2) * pitch +
                                     block * kWarpgroupRows + i % 4 / 2 * 8),
                           Lanes::scalar());
          });
        schedule.cluster ? kernel.clusterBarrier()
                         : emitWarpgroupBarrier(group);
        TileWriter(operands, schedule, method.scalesSums)
            .write(slab, {1, rows, schedule.blockN}, firstM + first,
                   firstN + group * schedule.blockN,
                   kernel.getThread() & (kWarpgroupThreads - 1),
                   kWarpgroupThreads);
        schedule.cluster ? kernel.releaseCluster()
                         : emitWarpgroupBarrier(group);
      });
}

void SpecializedProduct::emit() {
  kernel.setGrid(multiplyAll(operands.countTiles(schedule, operands.left.rows)),
                 roles.countThreads(), schedule.countBlocks());
  Buffer slabs =
      kernel
          .allocateShared(getSumType(), {roles.groups, countSlabRows(schedule),
                                         schedule.blockN + kSpareColumns})
          .along(2);
  ring.emplace(kernel, schedule.stages, roles.groups * kWarpgroupWarps);
  kernel.barrier();
  // A long kernel does not start early: it gains more from LLVM knowing that
  // its epilogue's inputs are constant.
  if (!roles.movesRegisters())
    kernel.awaitPrevious();
  roles.emit(
      kernel, [&] { forEachTile([&](Expr turn) { produce(turn); }); },
      [&](Expr number) {
        group = number;
        ownColumn = group * schedule.blockN +
                    (kernel.getWarp() & (kWarpgroupWarps - 1)) * kMmaM +
                    (kernel.getLane() >> 2);
        forEachTile([&](Expr turn) { write(multiply(turn), slabs); });
      });
}

void nvvm::emitSpecializedProduct(ProductOperands &operands,
                                  const plan::Schedule &schedule) {
  SpecializedProduct(operands, schedule).emit();
}
