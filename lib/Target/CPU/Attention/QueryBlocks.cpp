//===- QueryBlocks.cpp - Attention whose lanes are queries ----------------===//

#include "../../Common/Numerics.h"
#include "../AMX.h"
#include "../NarrowFloats.h"
#include "Attention.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::cpu;

namespace {
/// Runs the online softmax for a block of queries. A subclass supplies the two
/// matrix products.
class QueryBlocks : protected Attention {
public:
  QueryBlocks(Kernel &kernel, AttentionOp op, const plan::Schedule &schedule);
  virtual ~QueryBlocks() = default;
  void emit();

protected:
  /// A callback that gets the index of a key or of a value's element, the index
  /// of a vector of queries, and their sums.
  using Visit = function_ref<void(Expr, int64_t, Expr)>;

  /// Called for each task, once `queries` is filled.
  virtual void prepareQueries() {}
  /// Multiplies `count` keys from `first` on by the queries.
  virtual void multiplyKeys(Expr first, Expr count, Visit visit) = 0;
  /// Multiplies as many values by the weights in `scores`.
  virtual void multiplyValues(Expr first, Expr count, Visit visit) = 0;

  Expr read(const Buffer &buffer, Expr row, int64_t vector) const {
    return buffer.load(buffer.locate({row, zero + vector * lanes}), full);
  }
  void write(const Buffer &buffer, Expr row, int64_t vector, Expr value) const {
    buffer.store(value, buffer.locate({row, zero + vector * lanes}), full);
  }
  /// Rounds a size up to whole vectors, and whole blocks of sums.
  int64_t pad(int64_t size) const {
    return llvm::alignTo(size, std::max<int64_t>(lanes, 8));
  }

  const int64_t vectors, blockKeys;
  /// Both buffers have a column for each query.
  Buffer queries, scores;

private:
  void stageTransposed(Value matrix, Expr firstRow, Expr column, Lanes part,
                       const Buffer &target, Expr targetRow);
  Expr isMaskedOut(Expr row, Expr first, Expr count);
  void score(Expr row, Expr first, Expr count);
  Exprs addKeys(Expr row, Expr first, Expr count, ArrayRef<Expr> state);
  void finish(Expr row, ArrayRef<Expr> totals);

  Buffer sums, results;
};

/// Multiplies with FMAs, broadcasting one element of a key or a value at a
/// time.
class OnVectors : public QueryBlocks {
public:
  OnVectors(Kernel &kernel, AttentionOp op, const plan::Schedule &schedule)
      : QueryBlocks(kernel, op, schedule),
        rows(vectors * 16 <= kernel.cpu.getVectorRegisters() ? 8 : 4),
        keys(kernel.allocateScratch(type, {blockKeys, pad(sizeE)})),
        values(kernel.allocateScratch(type, {blockKeys, pad(sizeD)})) {}

private:
  void multiplyKeys(Expr first, Expr count, Visit visit) override;
  void multiplyValues(Expr first, Expr count, Visit visit) override;
  void stageRows(Value matrix, int64_t size, Expr first, Expr count,
                 const Buffer &target);
  Exprs multiply(Expr count, const Buffer &columns,
                 function_ref<Expr(Expr, int64_t)> getFactor);

  /// The rows of the block of sums in registers.
  const int64_t rows;
  Buffer keys, values;
};

/// Multiplies on AMX. As in eager, the softmax weights are rounded to bf16.
class OnMatrices : public QueryBlocks {
public:
  OnMatrices(Kernel &kernel, AttentionOp op, const plan::Schedule &schedule);

  MatrixUnit unit;

private:
  void prepareQueries() override;
  void multiplyKeys(Expr first, Expr count, Visit visit) override;
  void multiplyValues(Expr first, Expr count, Visit visit) override;
  Expr pairUp(Expr even, Expr odd) const;
  void storePairs(const Buffer &source, Expr count, Expr padded,
                  const Buffer &target);
  void multiply(const Buffer &lhs, Expr firstRow, const Buffer &rhs, Expr terms,
                Visit visit);

  /// The right operands, with two adjacent rows in each word.
  Buffer queryPairs, weightPairs;
  /// The left operands: the keys, and the transposed values.
  Buffer keys, values;
  Buffer products;
};
} // namespace

QueryBlocks::QueryBlocks(Kernel &kernel, AttentionOp op,
                         const plan::Schedule &schedule)
    : Attention(kernel, op), vectors(schedule.tileM / lanes),
      blockKeys(schedule.kStep),
      queries(kernel.allocateScratch(type, {pad(sizeE), schedule.tileM})),
      scores(kernel.allocateScratch(type, {blockKeys, schedule.tileM})),
      sums(kernel.allocateScratch(type, {pad(sizeD), schedule.tileM})),
      results(kernel.allocateScratch(type, {lanes, pad(sizeD)})) {}

/// Transposes `part` of the columns of the block's rows of `matrix` into rows
/// of `target`.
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

/// Whether the mask hides `count` keys from all of the task's queries, so that
/// the keys can be skipped. They are not skipped if an operand has an infinity
/// or a NaN, which reaches the result in eager.
Expr QueryBlocks::isMaskedOut(Expr row, Expr first, Expr count) {
  Expr no = Expr::constant(kernel.b, kernel.b.getI1Type(), 0);
  if (!op.getMask())
    return no;
  // Lanes of `difference` that are not zero are collected as bits.
  auto collect = [&](Expr begin, Expr end, int64_t step, Expr found,
                     function_ref<Expr(Expr)> difference) {
    return emitLoop(begin, end, step, found,
                    [&](Expr at, ArrayRef<Expr> before) -> Exprs {
                      return {before[0] | difference(at)};
                    })
        .front();
  };
  Expr none = splat(0).bits(), hidden = splat(-INFINITY).bits();
  auto testAll = [&] {
    Expr found = collect(first, first + count, lanes, none, [&](Expr key) {
      return collect(row, row + vectors * lanes, 1, none, [&](Expr query) {
        return load(op.getMask(), query, key, full).bits() ^ hidden;
      });
    });
    found = collect(first, first + count, 1, found, [&](Expr key) {
      Expr special = none;
      for (auto [matrix, size] : {std::pair<Value, int64_t>(op.getKey(), sizeE),
                                  {op.getValue(), sizeD}})
        for (int64_t start = 0; start < size; start += lanes) {
          Expr elements = load(matrix, key, zero + start,
                               {lanes, std::min(lanes, size - start)});
          special = special | (elements - elements).bits();
        }
      return special;
    });
    found = collect(zero, zero + sizeE * vectors * lanes, lanes, found,
                    [&](Expr at) {
                      Expr elements = queries.load(at, full);
                      return (elements - elements).bits();
                    });
    return ~anyLane(found.differs(0));
  };
  // The last query and the first key are the likeliest to see each other.
  Expr corner =
      load(op.getMask(), row + (vectors * lanes - 1), first, {lanes, 1});
  return emitIfElse(anyLane(corner.equals(-INFINITY)) &
                        (count & (lanes - 1)).equals(0),
                    testAll, [&] { return no; });
}

void QueryBlocks::score(Expr row, Expr first, Expr count) {
  if (op.getMask())
    emitVectorLoop(
        first, first + count, sizeS, lanes, [&](Expr key, Lanes part) {
          stageTransposed(op.getMask(), row, key, part, scores, key - first);
        });
  multiplyKeys(first, count, [&](Expr key, int64_t vector, Expr dot) {
    Expr score = dot * op.getScale().convertToDouble();
    if (op.getMask())
      score = score + read(scores, key, vector);
    if (op.getCausal()) {
      // The lanes before this one are queries that come before the key.
      Lanes hidden{lanes, lanes,
                   (first + key - row - vector * lanes).atLeast(0)};
      score = hidden.getMask(kernel.b).select(-INFINITY, score);
    }
    write(scores, key, vector, score);
  });
}

/// Adds `count` keys to the online softmax. `state` holds the maximum scores of
/// each vector of queries, then the total weights.
Exprs QueryBlocks::addKeys(Expr row, Expr first, Expr count,
                           ArrayRef<Expr> state) {
  score(row, first, count);
  Exprs maxScore = emitLoop(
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
          Expr weight = weigh(read(scores, key, vector), maxScore[vector]);
          write(scores, key, vector, weight);
          return old[vector] + weight;
        });
      });
  Exprs decays;
  for (int64_t vector : llvm::seq(vectors)) {
    decays.push_back(weigh(state[vector], maxScore[vector]));
    totals[vector] = state[vectors + vector].fma(decays.back(), totals[vector]);
  }

  multiplyValues(first, count, [&](Expr element, int64_t vector, Expr sum) {
    write(sums, element, vector,
          read(sums, element, vector).fma(decays[vector], sum));
  });
  llvm::append_range(maxScore, totals);
  return maxScore;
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
        square.push_back(divideByTotal(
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
    prepareQueries();
    emitLoop(zero, zero + sizeD, 1, [&](Expr element) {
      for (int64_t vector : llvm::seq(vectors))
        write(sums, element, vector, splat(0));
    });
    Exprs state(vectors, splat(-INFINITY));
    state.append(vectors, splat(0));
    Expr end = countKeys(row + vectors * lanes);
    state = emitLoop(
        zero, end, blockKeys, state, [&](Expr first, ArrayRef<Expr> old) {
          Expr count = (end - first).atMost(blockKeys);
          // A loop of zero or one iteration stands in for an `if` with several
          // results.
          return emitLoop(zero, isMaskedOut(row, first, count).select(zero, 1),
                          1, old, [&](Expr, ArrayRef<Expr> before) {
                            return addKeys(row, first, count, before);
                          });
        });
    finish(row, ArrayRef(state).drop_front(vectors));
  });
}

void OnVectors::stageRows(Value matrix, int64_t size, Expr first, Expr count,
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
Exprs OnVectors::multiply(Expr count, const Buffer &columns,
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

void OnVectors::multiplyKeys(Expr first, Expr count, Visit visit) {
  stageRows(op.getKey(), sizeE, first, count, keys);
  emitLoop(zero, count, rows, [&](Expr start) {
    Exprs dots =
        multiply(zero + sizeE, queries, [&](Expr element, int64_t key) {
          return keys.load(keys.locate({start + key, element}),
                           Lanes::scalar());
        });
    for (auto [index, dot] : llvm::enumerate(dots))
      visit(start + index / vectors, index % vectors, dot);
  });
}

void OnVectors::multiplyValues(Expr first, Expr count, Visit visit) {
  stageRows(op.getValue(), sizeD, first, count, values);
  emitLoop(zero, zero + sizeD, rows, [&](Expr start) {
    Exprs added = multiply(count, scores, [&](Expr key, int64_t element) {
      return values.load(values.locate({key, start + element}),
                         Lanes::scalar());
    });
    for (auto [index, sum] : llvm::enumerate(added))
      visit(start + index / vectors, index % vectors, sum);
  });
}

OnMatrices::OnMatrices(Kernel &kernel, AttentionOp op,
                       const plan::Schedule &schedule)
    : QueryBlocks(kernel, op, schedule), unit(kernel) {
  Type half = kernel.b.getBF16Type();
  queryPairs = kernel.allocateScratch(half, {sizeE / 2, 2 * kMatrixBlock});
  weightPairs = kernel.allocateScratch(half, {blockKeys / 2, 2 * kMatrixBlock});
  keys = kernel.allocateScratch(half, {blockKeys, sizeE});
  values = kernel.allocateScratch(half, {sizeD, blockKeys});
  products = kernel.allocateScratch(type, {kMatrixBlock, kMatrixBlock});
}

/// Two vectors of f32 as bf16, with a lane of each in each word.
Expr OnMatrices::pairUp(Expr even, Expr odd) const {
  Expr halves = roundBF16Operand(concatenate({even, odd}), kernel.cpu);
  return interleave({slice(halves, 0, lanes), slice(halves, lanes, lanes)});
}

/// Stores `count` rows of `source` as bf16 pairs, followed by zeros up to
/// `padded`.
void OnMatrices::storePairs(const Buffer &source, Expr count, Expr padded,
                            const Buffer &target) {
  emitLoop(zero, padded, 2, [&](Expr row) {
    for (int64_t vector : llvm::seq(vectors)) {
      auto readRow = [&](Expr at) {
        return (at < count).select(read(source, at, vector), 0);
      };
      target.store(pairUp(readRow(row), readRow(row + 1)),
                   target.locate({row >> 1, zero + 2 * vector * lanes}),
                   Lanes::full(2 * lanes));
    }
  });
}

void OnMatrices::prepareQueries() {
  storePairs(queries, zero + sizeE, zero + sizeE, queryPairs);
}

/// Visits the products of 32 rows of `lhs` by all queries.
void OnMatrices::multiply(const Buffer &lhs, Expr firstRow, const Buffer &rhs,
                          Expr terms, Visit visit) {
  unit.zeroSums();
  emitLoop(zero, terms, 2 * kTileRows, [&](Expr term) {
    unit.multiply(
        {lhs, lhs.locate({firstRow, term}), lhs.strides.front().get()},
        {rhs, rhs.locate({term >> 1, zero}), 2 * kMatrixBlock});
  });
  unit.storeSums({products, zero, kMatrixBlock});
  emitLoop(zero, zero + kMatrixBlock, 1, [&](Expr row) {
    for (int64_t vector : llvm::seq(vectors))
      visit(firstRow + row, vector, read(products, row, vector));
  });
}

static Expr padKeys(Expr count) {
  return (count + (kMatrixBlock - 1)) & -kMatrixBlock;
}

void OnMatrices::multiplyKeys(Expr first, Expr count, Visit visit) {
  Lanes part = Lanes::full(2 * lanes);
  emitLoop(zero, padKeys(count), 1, [&](Expr key) {
    emitLoop(zero, zero + sizeE, part.width, [&](Expr element) {
      keys.store(loadStored(op.getKey(), first + key, element, part),
                 keys.locate({key, element}), part);
    });
  });
  emitLoop(zero, count, kMatrixBlock, [&](Expr key) {
    multiply(keys, key, queryPairs, zero + sizeE, visit);
  });
}

void OnMatrices::multiplyValues(Expr first, Expr count, Visit visit) {
  storePairs(scores, count, padKeys(count), weightPairs);
  emitLoop(zero, padKeys(count), 2 * lanes, [&](Expr start) {
    emitLoop(zero, zero + sizeD, lanes, [&](Expr element) {
      // A weight of zero would not hide an infinity past the last key.
      auto loadBits = [&](Expr key) {
        return (key < count)
            .select(loadStored(op.getValue(), first + key, element, full)
                        .bits()
                        .resizeUnsigned(32),
                    0);
      };
      Exprs square;
      for (int64_t lane : llvm::seq(lanes))
        square.push_back(loadBits(start + 2 * lane) |
                         loadBits(start + (2 * lane + 1)) << 16);
      transpose(square);
      for (auto [lane, words] : llvm::enumerate(square))
        values.store(
            reinterpret(words, kernel.b.getI16Type()).bitcast(values.element),
            values.locate({element + lane, start}), Lanes::full(2 * lanes));
    });
  });
  emitLoop(zero, zero + sizeD, kMatrixBlock, [&](Expr element) {
    multiply(values, element, weightPairs, padKeys(count), visit);
  });
}

void cpu::emitQueryBlocks(Kernel &kernel, AttentionOp op,
                          const plan::Schedule &schedule) {
  if (!schedule.usesMatrixUnit)
    return OnVectors(kernel, op, schedule).emit();
  OnMatrices blocks(kernel, op, schedule);
  blocks.emit();
  blocks.unit.release();
}
