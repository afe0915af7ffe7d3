//===- SingleQueries.cpp - Attention for one query at a time --------------===//

#include "../../Common/Numerics.h"
#include "Attention.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::cpu;

namespace {
class SingleQueries : Attention {
public:
  SingleQueries(Kernel &kernel, AttentionOp op)
      : Attention(kernel, op), weights(kernel.allocateScratch(type, {lanes})) {}
  void emit();

private:
  Lanes getPart(int64_t size, int64_t start) const {
    return {lanes, std::min(lanes, size - start)};
  }
  Expr score(Expr row, ArrayRef<Expr> query, Expr first, Expr count);
  Exprs addKeys(Expr row, ArrayRef<Expr> query, Expr first, Expr count,
                ArrayRef<Expr> state);

  Buffer weights;
};
} // namespace

/// The scores of `count` keys from `first` on, one in each lane.
Expr SingleQueries::score(Expr row, ArrayRef<Expr> query, Expr first,
                          Expr count) {
  Exprs dots(lanes, splat(0));
  for (auto [key, dot] : llvm::enumerate(dots))
    for (int64_t start = 0; start < sizeE; start += lanes)
      dot = load(op.getKey(), first + key, zero + start, getPart(sizeE, start))
                .fma(query[start / lanes], dot);
  Lanes part{lanes, lanes, count};
  Expr scores = sumEach(dots) * op.getScale().convertToDouble();
  if (op.getMask())
    scores = scores + load(op.getMask(), row, first, part);
  return part.getMask(kernel.b).select(scores, -INFINITY);
}

/// Adds `count` keys to the online softmax. `state` holds the sums of values,
/// the maximum score and the total weight.
Exprs SingleQueries::addKeys(Expr row, ArrayRef<Expr> query, Expr first,
                             Expr count, ArrayRef<Expr> state) {
  Expr scores = score(row, query, first, count), before = state.end()[-2];
  Expr maxScore = before.atLeast(broadcast(
      reduceLanes(scores, [](Expr a, Expr b) { return a.atLeast(b); }), full));
  Expr weight = weigh(scores, maxScore), decay = weigh(before, maxScore);
  weights.store(weight, zero, full);

  Exprs sums =
      emitLoop(zero, count, 1, Exprs(state.size() - 2, splat(0)),
               [&](Expr key, ArrayRef<Expr> old) {
                 Expr factor =
                     broadcast(weights.load(key, Lanes::scalar()), full);
                 Exprs updated;
                 for (int64_t start = 0; start < sizeD; start += lanes)
                   updated.push_back(load(op.getValue(), first + key,
                                          zero + start, getPart(sizeD, start))
                                         .fma(factor, old[start / lanes]));
                 return updated;
               });
  for (auto [sum, old] : llvm::zip(sums, state))
    sum = old.fma(decay, sum);
  sums.append({maxScore, state.back().fma(decay, weight)});
  return sums;
}

void SingleQueries::emit() {
  emitTasks(1, 3 * (sizeE + sizeD) / lanes + 8, [&](Expr row) {
    Exprs query;
    for (int64_t start = 0; start < sizeE; start += lanes)
      query.push_back(
          load(op.getQuery(), row, zero + start, getPart(sizeE, start)));
    Exprs state(llvm::divideCeil(sizeD, lanes), splat(0));
    state.append({splat(-INFINITY), splat(0)});
    Expr end = countKeys(row + 1);
    state =
        emitLoop(zero, end, lanes, state, [&](Expr first, ArrayRef<Expr> old) {
          return addKeys(row, query, first, (end - first).atMost(lanes), old);
        });
    Expr total = broadcast(reduceLanes(state.back(), std::plus()), full);
    for (int64_t start = 0; start < sizeD; start += lanes)
      storeResult(divideByTotal(state[start / lanes], total), row, zero + start,
                  getPart(sizeD, start));
  });
}

void cpu::emitSingleQueries(Kernel &kernel, AttentionOp op) {
  SingleQueries(kernel, op).emit();
}
