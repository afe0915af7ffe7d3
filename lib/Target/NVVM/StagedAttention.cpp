//===- StagedAttention.cpp - Attention of many queries, on mma.sync -------===//

#include "Attention.h"
#include "Stage.h"
#include "TensorCores.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::nvvm;

/// A warp takes 16 queries, and the block stages the keys and values.
void nvvm::emitStagedAttention(Attention &attention,
                               const plan::Schedule &schedule) {
  Kernel &kernel = attention.kernel;
  const Matrix &keys = attention.keys, &values = attention.values;
  Type element = attention.element;
  int64_t span = attention.getSpan(), blockKeys = schedule.kStep;

  Sizes counts = attention.countTiles(schedule.tileM);
  kernel.setGrid(multiplyAll(counts), schedule.tileM / kMmaM * kWarpLanes);
  kernel.awaitPrevious();
  Exprs batch = delinearize(kernel.getBlock(), counts);
  // The last queries see the most keys, so they start first.
  Expr firstQuery =
      (kernel.index(counts.back() - 1) - batch.pop_back_val()) * schedule.tileM;
  attention.setBatch(batch);

  Expr group = kernel.getLane() >> 2;
  Expr upper = firstQuery + kernel.getWarp() * kMmaM + group;
  ForBothQueries<Query> own = {Query{batch, upper},
                               Query{batch, upper + kMmaM / 2}};
  auto queryWords = llvm::map_to_vector(own, [&](const Query &query) {
    return attention.readWords([&](Expr k) {
      return attention.queries.load(query.position, k, span);
    });
  });
  Stage keyStage(kernel, keys, blockKeys, keys.sizeK, 4 * span, span,
                 schedule.stages),
      valueStage(kernel, values, blockKeys, values.sizeK, 8, 8,
                 schedule.stages);

  auto fill = [&](Expr slot, Expr step) {
    keyStage.fill(slot, step * blockKeys, kernel.index(0));
    // A weight of zero would not hide an infinity.
    valueStage.fill(slot, step * blockKeys, kernel.index(0),
                    /*clearsRows=*/true);
  };
  Expr zeros = broadcast(attention.constant(0), Lanes::full(4));
  auto consume = [&](Expr slot, Expr step, ArrayRef<Expr> before) {
    Exprs products;
    for (int64_t key = 0; key < blockKeys; key += kMmaN) {
      Exprs words = attention.readWords(
          [&](Expr k) { return keyStage.load(slot, group + key, k, span); });
      products.append(splitLanes(emitMma(zeros, queryWords[0], queryWords[1],
                                         element, words, element)));
    }
    Exprs after(before.take_front(4));
    auto [decay, pairs] =
        attention.advanceBoth(after, products, own, step * blockKeys);
    for (int64_t column = 0; column < values.sizeK; column += 16) {
      std::array<Exprs, 2> columns;
      for (int64_t key = 0; key < blockKeys; key += 16)
        for (auto [i, word] :
             llvm::enumerate(valueStage.loadTransposed(slot, key, column)))
          columns[i / 2].push_back(word);
      for (const Exprs &eight : columns)
        after.push_back(emitMma(before[after.size()] * decay, pairs[0],
                                pairs[1], element, eight, element));
    }
    return after;
  };
  Exprs state = attention.startSoftmaxes();
  state.append(values.sizeK / kMmaN, zeros);
  Expr steps =
      (attention.countKeys(firstQuery + schedule.tileM) + (blockKeys - 1)) /
      blockKeys;
  state = emitPipeline(kernel, steps, schedule.stages, state, fill, consume);
  attention.storeBoth(state, ArrayRef(state).drop_front(4), own);
}
