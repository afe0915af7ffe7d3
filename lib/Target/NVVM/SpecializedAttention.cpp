//===- SpecializedAttention.cpp - Attention on wgmma and bulk copies ------===//
//
// A producer thread copies queries, keys and values into shared memory with
// TMA. Each consumer warpgroup takes 64 queries.
//
//===----------------------------------------------------------------------===//

#include "Attention.h"
#include "BulkStage.h"
#include "TensorCores.h"
#include "Warpgroups.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::nvvm;

/// The head dimension is padded with zeros to a multiple of this, which is one
/// plane of a stage.
constexpr int64_t kHeadDimAlignment = 64;
/// The bytes of keys and values that should stay in the cache together.
constexpr int64_t kBandBytes = 16 << 20;

namespace {
/// An operand's slots, and their barriers.
struct Channel {
  Channel(Kernel &kernel, const Matrix &matrix, int64_t rows, int64_t slots)
      : stage(kernel, matrix, rows,
              llvm::alignTo(matrix.sizeK, kHeadDimAlignment), slots) {}

  void fill(Expr turn, Expr firstRow) const {
    stage.fill(ring->getSlot(turn), ring->acquire(turn, stage.getSlotBytes()),
               firstRow, firstRow.like(0));
  }
  Expr describe(Expr turn, Expr row, int64_t k) const {
    return stage.describe(ring->getSlot(turn), row, k);
  }

  BulkStage stage;
  std::optional<BarrierRing> ring;
};

class SpecializedAttention {
public:
  SpecializedAttention(Attention &attention, const plan::Schedule &schedule)
      : attention(attention), kernel(attention.kernel), schedule(schedule),
        columns(llvm::alignTo(attention.values.sizeK, kHeadDimAlignment)),
        roles{schedule.tileM / kWarpgroupRows, (schedule.kStep + columns) / 2},
        queries(kernel, attention.queries, schedule.tileM, kQuerySlots),
        keys(kernel, attention.keys, schedule.kStep, schedule.stages),
        values(kernel, attention.values, schedule.kStep, schedule.stages) {}

  void emit();

private:
  static constexpr int64_t kQuerySlots = 2;

  /// Runs `body` for each tile of the block, once the members below are set.
  void forEachTile(function_ref<void()> body);
  Expr getTurn(Expr step) const {
    return firstTurn + step.to<arith::IndexCastOp>(firstTurn.getType());
  }
  /// Keys are taken from the last to the first, so only step 0 has an edge.
  Expr getFirstKey(Expr step) const {
    return (steps - 1 - step) * schedule.kStep;
  }
  void produce() const;
  Exprs startScores(Expr group, Expr step) const;
  Exprs startSums(Expr step, ArrayRef<Expr> pairs, ArrayRef<Expr> sums) const;
  void consume(Expr group);

  Attention &attention;
  Kernel &kernel;
  plan::Schedule schedule;
  int64_t columns;
  WarpRoles roles;
  Channel queries, keys, values;

  Exprs batch;
  Expr firstQuery, steps;
  /// The turn of the queries' ring, and the turn of the keys' and values' rings
  /// in step 0.
  Expr queryTurn, firstTurn;
};
} // namespace

void SpecializedAttention::forEachTile(function_ref<void()> body) {
  Sizes matrices = attention.countTiles(schedule.tileM);
  Size tiles = matrices.pop_back_val();
  int64_t bytes =
      attention.keys.rows.estimate() *
      (attention.keys.getRowBytes() + attention.values.getRowBytes());
  int64_t band =
      std::max<int64_t>(kBandBytes / std::max<int64_t>(bytes, 1), 1) *
      attention.countSharingHeads();
  Exprs start(2, Expr::constant(kernel.b, kernel.b.getI32Type(), 0));
  emitTaskLoop(kernel, multiplyAll(matrices) * tiles, start,
               [&](Expr task, ArrayRef<Expr> turns) -> Exprs {
                 auto [tile, matrix] =
                     placeInBands(task, tiles, multiplyAll(matrices), band);
                 batch = delinearize(matrix, matrices);
                 attention.setBatch(batch);
                 // The last queries see the most keys, so they start first.
                 firstQuery = (kernel.index(tiles - 1) - tile) * schedule.tileM;
                 steps = ((attention.countKeys(firstQuery + schedule.tileM) +
                           (schedule.kStep - 1)) /
                          schedule.kStep)
                             .atLeast(1);
                 queryTurn = turns[0];
                 firstTurn = turns[1];
                 body();
                 return {queryTurn + 1, getTurn(steps)};
               });
}

void SpecializedAttention::produce() const {
  queries.fill(queryTurn, firstQuery);
  // A step needs its own keys, and the values of the step before.
  emitLoop(kernel.index(0), steps + 1, 1, [&](Expr step) {
    emitIf(step < steps, [&] { keys.fill(getTurn(step), getFirstKey(step)); });
    emitIf(step > 0,
           [&] { values.fill(getTurn(step - 1), getFirstKey(step - 1)); });
  });
}

Exprs SpecializedAttention::startScores(Expr group, Expr step) const {
  WgmmaProduct product{attention.element, attention.element, schedule.kStep};
  SmallVector<Exprs> &left = product.left.emplace_back();
  for (int64_t k = 0; k < attention.keys.sizeK; k += 16) {
    left.push_back({queries.describe(queryTurn, group * kWarpgroupRows, k)});
    product.right.push_back(keys.describe(getTurn(step), kernel.index(0), k));
  }
  return product.start({});
}

/// `pairs` has the weights of the upper query, and then those of the lower.
Exprs SpecializedAttention::startSums(Expr step, ArrayRef<Expr> pairs,
                                      ArrayRef<Expr> sums) const {
  WgmmaProduct product{attention.element, attention.element, columns};
  product.isRightTransposed = true;
  SmallVector<Exprs> &left = product.left.emplace_back();
  ArrayRef<Expr> lower = pairs.drop_front(pairs.size() / 2);
  for (int64_t key = 0; key < schedule.kStep; key += 16) {
    int64_t i = key / 8;
    left.push_back({pairs[i], lower[i], pairs[i + 1], lower[i + 1]});
    product.right.push_back(
        values.describe(getTurn(step), kernel.index(key), 0));
  }
  return product.start(sums);
}

void SpecializedAttention::consume(Expr group) {
  Expr upper = firstQuery + kernel.getWarp() * kMmaM + (kernel.getLane() >> 2);
  ForBothQueries<Query> own = {Query{batch, upper},
                               Query{batch, upper + kMmaM / 2}};
  // The state has the softmaxes, the sums, and the weights still to be summed.
  int64_t count = columns / 2;
  auto join = [](Exprs state, ArrayRef<Expr> sums,
                 const Attention::Weights &weights) {
    llvm::append_range(state, sums);
    state.append(weights.pairs[0]);
    state.append(weights.pairs[1]);
    return state;
  };
  auto weigh = [&](Exprs &softmaxes, Expr step, Exprs products, bool isFirst) {
    products = awaitProducts(kernel, isFirst ? 0 : 1, products);
    keys.ring->release(getTurn(step));
    return attention.advanceBoth(softmaxes, products, own, getFirstKey(step),
                                 /*isAtEdge=*/isFirst);
  };

  Expr start = kernel.index(0);
  queries.ring->await(queryTurn);
  keys.ring->await(getTurn(start));
  Exprs state = attention.startSoftmaxes();
  Attention::Weights first =
      weigh(state, start, startScores(group, start), /*isFirst=*/true);
  state = join(state, Exprs(count, attention.constant(0)), first);

  // The softmax of a step overlaps the product with the previous step's values.
  state = emitLoop(
      start + 1, steps, 1, state, [&](Expr step, ArrayRef<Expr> before) {
        keys.ring->await(getTurn(step));
        values.ring->await(getTurn(step - 1));
        Exprs products = startScores(group, step);
        Exprs sums = startSums(step - 1, before.drop_front(4 + count),
                               before.slice(4, count));
        Exprs softmaxes(before.take_front(4));
        Attention::Weights weights =
            weigh(softmaxes, step, products, /*isFirst=*/false);
        sums = awaitProducts(kernel, 0, sums);
        values.ring->release(getTurn(step - 1));
        for (auto [i, sum] : llvm::enumerate(sums))
          sum = sum * getLaneOf(weights.decay, i % 4);
        return join(softmaxes, sums, weights);
      });
  queries.ring->release(queryTurn);

  values.ring->await(getTurn(steps - 1));
  Exprs sums =
      awaitProducts(kernel, 0,
                    startSums(steps - 1, ArrayRef(state).drop_front(4 + count),
                              ArrayRef(state).slice(4, count)));
  values.ring->release(getTurn(steps - 1));
  Exprs fours;
  for (int64_t i = 0; i < attention.values.sizeK / 2; i += 4)
    fours.push_back(makeVector(ArrayRef(sums).slice(i, 4)));
  attention.storeBoth(state, fours, own);
}

void SpecializedAttention::emit() {
  kernel.setGrid(multiplyAll(attention.countTiles(schedule.tileM)),
                 roles.countThreads());
  int64_t warps = roles.groups * kWarpgroupWarps;
  queries.ring.emplace(kernel, kQuerySlots, warps);
  keys.ring.emplace(kernel, schedule.stages, warps);
  values.ring.emplace(kernel, schedule.stages, warps);
  kernel.barrier();
  kernel.awaitPrevious();
  roles.emit(
      kernel, [&] { forEachTile([&] { produce(); }); },
      [&](Expr group) { forEachTile([&] { consume(group); }); });
}

void nvvm::emitSpecializedAttention(Attention &attention,
                                    const plan::Schedule &schedule) {
  SpecializedAttention(attention, schedule).emit();
}
