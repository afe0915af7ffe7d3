//===- Attention.cpp - The kernel of attention ----------------------------===//
//
// Keys are taken a block at a time, with a running softmax: when a greater
// score comes, what has been summed so far decays. So no matrix of scores is
// stored.
//
//===----------------------------------------------------------------------===//

#include "Attention.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "opmath/Conversion/Elements.h"
#include "opmath/Dialect/Sizes.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::cpu;

/// Up to here, lanes of queries would be mostly empty.
constexpr int64_t kMaxSingleQueries = 4;
/// The keys of a block, whose scores stay in the first-level cache.
constexpr int64_t kBlockKeys = 64;

namespace {
/// What both schedules work with.
class Attention {
protected:
  Attention(Kernel &kernel, AttentionOp op);

  /// Runs `body` for each `count` queries, with the first of them.
  void emitTasks(int64_t count, int64_t costOfKey,
                 function_ref<void(Expr)> body);
  /// Elements of an operand's row, in the compute type. A row past the last
  /// repeats it.
  Expr load(Value matrix, Expr row, Expr column, Lanes part) const;
  void storeResult(Expr value, Expr row, Expr column, Lanes part) const;
  void forEachVector(int64_t size, function_ref<void(Expr, Lanes)> body) const {
    emitVectorLoop(zero, zero + size, size, lanes, body);
  }
  /// The keys that queries before `end` may see.
  Expr countKeys(Expr end) const;
  Expr splat(double number) const {
    return Expr::constant(kernel.b, full.getType(type), number);
  }
  /// exp(score - greatest), also if no key has been seen.
  Expr weigh(Expr score, Expr greatest) const;
  static Expr divide(Expr sum, Expr total) {
    return sum / total.equals(0).select(1, total);
  }

  Kernel &kernel;
  AttentionOp op;
  Type type;
  int64_t lanes, sizeE, sizeD;
  Lanes full;
  Size sizeL, sizeS;
  Expr zero;

private:
  Exprs getCoordinates(Value matrix, Expr row, Expr column) const;

  Exprs batch;
};

/// One query at a time, with lanes along its elements.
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

/// Lanes are queries. So the softmax never crosses lanes, and keys and values
/// are read as they lie.
class QueryBlocks : Attention {
public:
  QueryBlocks(Kernel &kernel, AttentionOp op);
  void emit();

private:
  Expr read(const Buffer &buffer, Expr row, int64_t vector) const {
    return buffer.load(buffer.locate({row, zero + vector * lanes}), full);
  }
  void write(const Buffer &buffer, Expr row, int64_t vector, Expr value) const {
    buffer.store(value, buffer.locate({row, zero + vector * lanes}), full);
  }
  void stageTransposed(Value matrix, Expr firstRow, Expr column, Lanes part,
                       const Buffer &target, Expr targetRow);
  void stageRows(Value matrix, int64_t size, Expr first, Expr count,
                 const Buffer &target);
  Exprs multiply(Expr count, const Buffer &columns,
                 function_ref<Expr(Expr, int64_t)> getFactor);
  void score(Expr row, Expr first, Expr count);
  Exprs addKeys(Expr row, Expr first, Expr count, ArrayRef<Expr> state);
  void finish(Expr row, ArrayRef<Expr> totals);

  /// The block of sums in registers.
  int64_t vectors, rows;
  /// These have a column for each query.
  Buffer queries, scores, sums;
  Buffer keys, values, results;
};
} // namespace

Attention::Attention(Kernel &kernel, AttentionOp op)
    : kernel(kernel), op(op),
      type(getComputeType(op.getType().getElementType())),
      lanes(kernel.cpu.getLanes(type)),
      sizeE(op.getQuery().getType().getShape().back()),
      sizeD(op.getType().getShape().back()), full(Lanes::full(lanes)),
      sizeL(getSizes(op).end()[-2]), sizeS(getSizes(op.getKey()).end()[-2]),
      zero(kernel.index(0)) {}

void Attention::emitTasks(int64_t count, int64_t costOfKey,
                          function_ref<void(Expr)> body) {
  Sizes counts = getSizes(op);
  counts.pop_back();
  counts.back() = sizeL.ceilDiv(count);
  kernel.setTasks(multiplyAll(counts), (sizeS.estimate() + 8) * costOfKey);
  if (multiplyAll(counts) == 0)
    return;
  emitLoop(kernel.getFirstTask(), kernel.getEndTask(), 1, [&](Expr task) {
    batch = delinearize(task, counts);
    body(batch.pop_back_val() * count);
  });
}

Exprs Attention::getCoordinates(Value matrix, Expr row, Expr column) const {
  Sizes sizes = getSizes(matrix);
  Exprs coordinates = batch;
  coordinates.append({row.atMost(kernel.index(sizes.end()[-2] - 1)), column});
  for (auto [coordinate, size] : llvm::zip(coordinates, sizes))
    coordinate = size == 1 ? zero : coordinate;
  return coordinates;
}

Expr Attention::load(Value matrix, Expr row, Expr column, Lanes part) const {
  return convertElement(kernel.read(matrix, getCoordinates(matrix, row, column),
                                    batch.size() + 1, part),
                        getElementTypeOrSelf(matrix), type);
}

void Attention::storeResult(Expr value, Expr row, Expr column,
                            Lanes part) const {
  Buffer buffer = kernel.getBuffer(op->getResult(0));
  buffer.store(convertElement(value, type, buffer.element),
               buffer.locate(getCoordinates(op->getResult(0), row, column)),
               part);
}

Expr Attention::countKeys(Expr end) const {
  return AttentionOp(op).getCausal() ? end.atMost(kernel.index(sizeS))
                                     : kernel.index(sizeS);
}

Expr Attention::weigh(Expr score, Expr greatest) const {
  Expr shifted = score - greatest.equals(-INFINITY).select(0, greatest);
  bool isNarrow = getElementTypeOrSelf(op->getResult(0)) != type;
  return {kernel.b, math::ExpOp::create(kernel.b, shifted,
                                        isNarrow ? arith::FastMathFlags::afn
                                                 : arith::FastMathFlags::none)};
}

//===----------------------------------------------------------------------===//
// SingleQueries
//===----------------------------------------------------------------------===//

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

/// The state is the sums of values, the greatest score and the total weight.
Exprs SingleQueries::addKeys(Expr row, ArrayRef<Expr> query, Expr first,
                             Expr count, ArrayRef<Expr> state) {
  Expr scores = score(row, query, first, count), before = state.end()[-2];
  Expr greatest = before.atLeast(broadcast(
      reduceLanes(scores, [](Expr a, Expr b) { return a.atLeast(b); }), full));
  Expr weight = weigh(scores, greatest), decay = weigh(before, greatest);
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
  sums.append({greatest, state.back().fma(decay, weight)});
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
      storeResult(divide(state[start / lanes], total), row, zero + start,
                  getPart(sizeD, start));
  });
}

//===----------------------------------------------------------------------===//
// QueryBlocks
//===----------------------------------------------------------------------===//

QueryBlocks::QueryBlocks(Kernel &kernel, AttentionOp op)
    : Attention(kernel, op) {
  int64_t registers = kernel.cpu.getVectorRegisters();
  vectors = sizeL.isStatic()
                ? std::min(registers / 8, sizeL.ceilDiv(lanes).get())
                : 2;
  rows = vectors * 16 <= registers ? 8 : 4;
  auto pad = [&](int64_t size) -> int64_t {
    return llvm::alignTo(size, std::max(lanes, rows));
  };
  queries = kernel.allocateScratch(type, {pad(sizeE), vectors * lanes});
  scores = kernel.allocateScratch(type, {kBlockKeys, vectors * lanes});
  sums = kernel.allocateScratch(type, {pad(sizeD), vectors * lanes});
  keys = kernel.allocateScratch(type, {kBlockKeys, pad(sizeE)});
  values = kernel.allocateScratch(type, {kBlockKeys, pad(sizeD)});
  results = kernel.allocateScratch(type, {lanes, pad(sizeD)});
}

/// `part` of the columns of the block's rows of `matrix` become rows of
/// `target`.
void QueryBlocks::stageTransposed(Value matrix, Expr firstRow, Expr column,
                                  Lanes part, const Buffer &target,
                                  Expr targetRow) {
  emitLoop(zero, zero + vectors * lanes, lanes, [&](Expr start) {
    Exprs square;
    for (int64_t lane : llvm::seq(lanes))
      square.push_back(load(matrix, firstRow + start + lane, column, part));
    transpose(square);
    for (auto [lane, vector] : llvm::enumerate(square))
      target.store(vector, target.locate({targetRow + lane, start}), full);
  });
}

void QueryBlocks::stageRows(Value matrix, int64_t size, Expr first, Expr count,
                            const Buffer &target) {
  emitLoop(zero, (count + (rows - 1)) & -rows, 1, [&](Expr row) {
    forEachVector(size, [&](Expr column, Lanes part) {
      target.store(load(matrix, first + row, column, part),
                   target.locate({row, column}), full);
    });
  });
}

/// For each of `rows`, the sum of the first `count` rows of `columns`, each
/// times a factor.
Exprs QueryBlocks::multiply(Expr count, const Buffer &columns,
                            function_ref<Expr(Expr, int64_t)> getFactor) {
  return emitLoop(zero, count, 1, Exprs(rows * vectors, splat(0)),
                  [&](Expr term, ArrayRef<Expr> old) {
                    Exprs updated;
                    for (int64_t row : llvm::seq(rows))
                      for (int64_t vector : llvm::seq(vectors))
                        updated.push_back(broadcast(getFactor(term, row), full)
                                              .fma(read(columns, term, vector),
                                                   old[updated.size()]));
                    return updated;
                  });
}

void QueryBlocks::score(Expr row, Expr first, Expr count) {
  if (op.getMask())
    emitVectorLoop(
        first, first + count, sizeS, lanes, [&](Expr key, Lanes part) {
          stageTransposed(op.getMask(), row, key, part, scores, key - first);
        });
  stageRows(op.getKey(), sizeE, first, count, keys);
  emitLoop(zero, count, rows, [&](Expr start) {
    Exprs dots =
        multiply(zero + sizeE, queries, [&](Expr element, int64_t key) {
          return keys.load(keys.locate({start + key, element}),
                           Lanes::scalar());
        });
    for (auto [index, dot] : llvm::enumerate(dots)) {
      Expr key = start + index / vectors,
           score = dot * op.getScale().convertToDouble();
      int64_t vector = index % vectors;
      if (op.getMask())
        score = score + read(scores, key, vector);
      if (op.getCausal()) {
        // The lanes before this one are queries that come before the key.
        Lanes hidden{lanes, lanes,
                     (first + key - row - vector * lanes).atLeast(0)};
        score = hidden.getMask(kernel.b).select(-INFINITY, score);
      }
      write(scores, key, vector, score);
    }
  });
}

/// The state is each vector's greatest score, then each one's total weight.
Exprs QueryBlocks::addKeys(Expr row, Expr first, Expr count,
                           ArrayRef<Expr> state) {
  score(row, first, count);
  Exprs greatest = emitLoop(
      zero, count, 1, state.take_front(vectors),
      [&](Expr key, ArrayRef<Expr> old) {
        return llvm::map_to_vector<4>(llvm::seq(vectors), [&](int64_t vector) {
          return old[vector].atLeast(read(scores, key, vector));
        });
      });
  Exprs totals = emitLoop(
      zero, count, 1, Exprs(vectors, splat(0)),
      [&](Expr key, ArrayRef<Expr> old) {
        return llvm::map_to_vector<4>(llvm::seq(vectors), [&](int64_t vector) {
          Expr weight = weigh(read(scores, key, vector), greatest[vector]);
          write(scores, key, vector, weight);
          return old[vector] + weight;
        });
      });
  Exprs decays;
  for (int64_t vector : llvm::seq(vectors)) {
    decays.push_back(weigh(state[vector], greatest[vector]));
    totals[vector] = state[vectors + vector].fma(decays.back(), totals[vector]);
  }

  stageRows(op.getValue(), sizeD, first, count, values);
  emitLoop(zero, zero + sizeD, rows, [&](Expr start) {
    Exprs added = multiply(count, scores, [&](Expr key, int64_t element) {
      return values.load(values.locate({key, start + element}),
                         Lanes::scalar());
    });
    for (auto [index, sum] : llvm::enumerate(added)) {
      Expr element = start + index / vectors;
      int64_t vector = index % vectors;
      write(sums, element, vector,
            read(sums, element, vector).fma(decays[vector], sum));
    }
  });
  llvm::append_range(greatest, totals);
  return greatest;
}

void QueryBlocks::finish(Expr row, ArrayRef<Expr> totals) {
  // The scores are no longer needed.
  for (auto [vector, total] : llvm::enumerate(totals))
    write(scores, zero, vector, total);
  Expr count = (kernel.index(sizeL) - row).atMost(vectors * lanes);
  emitLoop(zero, count, lanes, [&](Expr start) {
    Expr total = scores.load(start, full);
    emitLoop(zero, zero + sizeD, lanes, [&](Expr element) {
      Exprs square;
      for (int64_t lane : llvm::seq(lanes))
        square.push_back(divide(
            sums.load(sums.locate({element + lane, start}), full), total));
      transpose(square);
      for (auto [lane, vector] : llvm::enumerate(square))
        results.store(vector, results.locate({zero + lane, element}), full);
    });
    emitLoop(zero, (count - start).atMost(lanes), 1, [&](Expr query) {
      forEachVector(sizeD, [&](Expr element, Lanes part) {
        storeResult(results.load(results.locate({query, element}), full),
                    row + start + query, element, part);
      });
    });
  });
}

void QueryBlocks::emit() {
  emitTasks(vectors * lanes, vectors * (sizeE + sizeD + 24), [&](Expr row) {
    forEachVector(sizeE, [&](Expr element, Lanes part) {
      stageTransposed(op.getQuery(), row, element, part, queries, element);
    });
    emitLoop(zero, zero + sizeD, 1, [&](Expr element) {
      for (int64_t vector : llvm::seq(vectors))
        write(sums, element, vector, splat(0));
    });
    Exprs state(vectors, splat(-INFINITY));
    state.append(vectors, splat(0));
    Expr end = countKeys(row + vectors * lanes);
    state = emitLoop(
        zero, end, kBlockKeys, state, [&](Expr first, ArrayRef<Expr> old) {
          return addKeys(row, first, (end - first).atMost(kBlockKeys), old);
        });
    finish(row, ArrayRef(state).drop_front(vectors));
  });
}

void cpu::emitAttention(Kernel &kernel, AttentionOp op) {
  Size queries = getSizes(op).end()[-2];
  if (queries.isStatic() && queries.get() <= kMaxSingleQueries)
    SingleQueries(kernel, op).emit();
  else
    QueryBlocks(kernel, op).emit();
}
