//===- StreamedAttention.cpp - Attention of few queries -------------------===//
//
// With few queries, reading the keys and values takes all the time. So the keys
// are split over the warps of a block and the blocks of a cluster, and their
// partial results are merged.
//
//===----------------------------------------------------------------------===//

#include "Attention.h"
#include "TensorCores.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::nvvm;

namespace {
/// One column of one query's result, over some of the keys.
struct Partial {
  Expr maxScore, total, sum;
};

/// The partial results of several parts of a block, in shared memory.
class Partials {
public:
  Partials(Attention &attention, int64_t parts, int64_t rows)
      : kernel(attention.kernel), parts(parts),
        sums(kernel
                 .allocateShared(attention.type,
                                 {parts, rows, attention.values.sizeK})
                 .along(2)),
        softmaxes(
            kernel.allocateShared(attention.type, {parts, rows, 2}).along(2)) {}

  void storeSums(Expr vector, Expr part, Expr row, Expr column) const {
    sums.store(vector, sums.locate({part, row, column}),
               Lanes::full(vector.getLanes()));
  }
  void storeSoftmax(RunningSoftmax softmax, Expr part, Expr row) const {
    softmaxes.store(makeVector({softmax.maxScore, softmax.total}),
                    softmaxes.locate({part, row, row.like(0)}), Lanes::full(2));
  }
  /// Loads a partial result from the cluster's block `rank`, or by default from
  /// this block.
  Partial load(Expr part, Expr row, Expr column,
               std::optional<int64_t> rank = {}) const {
    auto read = [&](const Buffer &buffer, Expr last, Lanes lanes) {
      Expr position = buffer.locate({part, row, last});
      return rank ? kernel.loadFromBlock(buffer, position, lanes, *rank)
                  : buffer.load(position, lanes);
    };
    Expr softmax = read(softmaxes, row.like(0), Lanes::full(2));
    return {getLaneOf(softmax, 0), getLaneOf(softmax, 1),
            read(sums, column, Lanes::scalar())};
  }

  Kernel &kernel;
  int64_t parts;

private:
  Buffer sums, softmaxes;
};

class StreamedAttention {
public:
  StreamedAttention(Attention &attention, const plan::Schedule &schedule)
      : attention(attention), kernel(attention.kernel), keys(attention.keys),
        values(attention.values), schedule(schedule),
        heads(schedule.usesMatrixUnit ? attention.countSharingHeads() : 1),
        allRows(attention.queries.rows * heads),
        rows(allRows.isStatic() ? std::min(allRows.get(), schedule.tileM)
                                : schedule.tileM) {}

  void emit();

private:
  /// The query in `row` of the tile. Rows past the last repeat it.
  Query getQuery(Expr row) const;
  void prefetch() const;
  Partials streamOnLanes();
  Exprs readValues(Expr firstKey, Expr end, int64_t width) const;
  Partials streamOnCores();
  Partial merge(ArrayRef<Partial> partials) const;
  Partial mergeParts(const Partials &partials, Expr row, Expr column) const;
  void finish(const Partials &partials);

  Attention &attention;
  Kernel &kernel;
  const Matrix &keys, &values;
  plan::Schedule schedule;
  /// The heads that share their keys count as rows of one matrix of queries.
  int64_t heads;
  Size allRows;
  int64_t rows;
  Exprs batch;
  Expr firstRow;
};
} // namespace

Query StreamedAttention::getQuery(Expr row) const {
  Exprs place = delinearize((firstRow + row).atMost(kernel.index(allRows - 1)),
                            {attention.queries.rows, heads});
  Query query{batch, place[0]};
  if (heads > 1)
    query.batch.back() = place[1];
  return query;
}

void StreamedAttention::prefetch() const {
  int64_t count = schedule.splits * std::max<int64_t>(schedule.kStep, 1);
  emitLoop(kernel.getLane() * schedule.splits + kernel.getWarp(),
           kernel.index(count), kernel.countThreads(), [&](Expr key) {
             for (const Matrix *matrix : {&keys, &values})
               matrix->prefetch(kernel.getClusterRank() * count + key,
                                matrix->getRowBytes(), kernel.index(0));
           });
}

/// The threads form groups, each of which takes some of the keys, with its
/// lanes along their elements.
Partials StreamedAttention::streamOnLanes() {
  int64_t keyWidth = Attention::chooseWidth(keys),
          valueWidth = Attention::chooseWidth(values);
  int64_t lanes = attention.countRowLanes(),
          groups = kernel.countThreads() / lanes,
          stepKeys = groups * kKeysInFlight;
  Query query = getQuery(kernel.index(0));
  Expr end = attention.countKeys(query.position + 1);
  Exprs place = delinearize(kernel.getThread(), {groups, lanes});

  // This lane's vectors of a row. Those past its end are zero.
  auto readRow = [&](const Matrix &matrix, Expr row, int64_t width) {
    Exprs vectors;
    for (int64_t first = 0; first < matrix.sizeK; first += lanes * width) {
      Expr k = place[1] * width + first;
      vectors.push_back(
          (k < matrix.sizeK)
              .select(matrix.read(row, k.atMost(matrix.sizeK - width), width,
                                  attention.type),
                      0));
    }
    return vectors;
  };
  Exprs own = readRow(attention.queries, query.position, keyWidth);
  Exprs state(llvm::divideCeil(values.sizeK, lanes * valueWidth),
              broadcast(attention.constant(0), Lanes::full(valueWidth)));
  state.append({attention.constant(-INFINITY), attention.constant(0)});
  state = emitLoop(
      kernel.getClusterRank() * stepKeys, end,
      stepKeys * schedule.countBlocks(), state,
      [&](Expr first, ArrayRef<Expr> before) {
        auto getKey = [&](int64_t number) {
          return first + place[0] + number * groups;
        };
        Exprs weights;
        for (int64_t number : llvm::seq(kKeysInFlight)) {
          Expr product =
              broadcast(attention.constant(0), Lanes::full(keyWidth));
          for (auto [lhs, rhs] :
               llvm::zip(own, readRow(keys, getKey(number), keyWidth)))
            product = lhs.fma(rhs, product);
          weights.push_back(attention.score(
              kernel.combineLanes(reduceLanes(product, std::plus()), lanes,
                                  std::plus()),
              query, getKey(number)));
        }
        RunningSoftmax row{before.end()[-2], before.back()};
        Expr decay = attention.advance(row, weights, 1);
        Exprs after;
        for (Expr sum : before.drop_back(2))
          after.push_back(sum * spread(decay, sum));
        for (auto [number, weight] : llvm::enumerate(weights))
          for (auto [sum, value] :
               llvm::zip(after, readRow(values, getKey(number).atMost(end - 1),
                                        valueWidth)))
            sum = (getKey(number) < end)
                      .select(value.fma(spread(weight, value), sum), sum);
        after.append({row.maxScore, row.total});
        return after;
      });

  Partials partials(attention, groups, 1);
  Expr row = kernel.index(0);
  for (auto [number, sum] : llvm::enumerate(ArrayRef(state).drop_back(2))) {
    Expr column = (place[1] + number * lanes) * valueWidth;
    emitIf(column < values.sizeK,
           [&] { partials.storeSums(sum, place[0], row, column); });
  }
  emitIf(place[1].equals(0), [&] {
    partials.storeSoftmax({state.end()[-2], state.back()}, place[0], row);
  });
  return partials;
}

/// Loads, for each eight columns, the words of a step's values. Tensor cores
/// need two adjacent keys in each word. So lane `4 * g + t` reads `width`
/// adjacent columns for both keys, and each column becomes column `g` of a
/// separate mma.
Exprs StreamedAttention::readValues(Expr firstKey, Expr end,
                                    int64_t width) const {
  int64_t words = schedule.kStep / 8;
  bool hasEdge =
      attention.op.getCausal() || !keys.rows.isMultipleOf(schedule.kStep);
  Exprs results(values.sizeK / kMmaN * words);
  for (int64_t first = 0; first < values.sizeK; first += kMmaN * width) {
    for (int64_t word : llvm::seq(words)) {
      auto read = [&](int64_t number) {
        Expr key = firstKey + (kernel.getLane() & 3) * 2 + (word * 8 + number);
        Exprs pairs = toWords(
            values.load(key, (kernel.getLane() >> 2) * width + first, width));
        // A weight of zero would not hide an infinity.
        for (Expr &pair : pairs)
          pair = hasEdge ? (key < end).select(pair, 0) : pair;
        return pairs;
      };
      Exprs even = read(0), odd = read(1);
      for (int64_t column : llvm::seq(width))
        results[(first / kMmaN + column) * words + word] = permuteBytes(
            even[column / 2], odd[column / 2], column % 2 ? 0x7632 : 0x5410);
    }
  }
  return results;
}

/// Each warp takes all the tile's queries and some of the keys, which it reads
/// straight into registers.
Partials StreamedAttention::streamOnCores() {
  Type element = attention.element;
  int64_t span = attention.getSpan(), stepKeys = schedule.kStep;
  int64_t width = std::gcd<int64_t>(values.sizeK / kMmaN, 8);
  Expr group = kernel.getLane() >> 2, part = kernel.getLane() & 3;
  bool hasLower = rows > kMmaM / 2;
  ForBothQueries<Query> own = {getQuery(group),
                               getQuery(hasLower ? group + kMmaM / 2 : group)};
  auto queryWords = llvm::map_to_vector(own, [&](const Query &query) {
    attention.queries.setBatch(query.batch);
    return attention.readWords([&](Expr k) {
      return attention.queries.load(query.position, k, span);
    });
  });
  Expr end = attention.countKeys(getQuery(kernel.index(rows - 1)).position + 1);

  Expr zeros = broadcast(attention.constant(0), Lanes::full(4));
  auto addKeys = [&](Expr firstKey, ArrayRef<Expr> before) {
    SmallVector<Exprs> keyWords;
    for (int64_t key = 0; key < stepKeys; key += kMmaN)
      keyWords.push_back(attention.readWords(
          [&](Expr k) { return keys.load(firstKey + group + key, k, span); }));
    Exprs valueWords = readValues(firstKey, end, width), products;
    kernel.issueLoads();
    for (const Exprs &words : keyWords)
      products.append(splitLanes(emitMma(zeros, queryWords[0], queryWords[1],
                                         element, words, element)));
    // If the tile has no lower queries, reuse the upper ones' results, so that
    // no work is emitted for them.
    for (size_t i = 0; i < products.size() && !hasLower; ++i)
      products[i] = products[i & ~2];
    Exprs after(before.take_front(4));
    if (!hasLower)
      llvm::copy(before.take_front(2), after.begin() + 2);
    auto [decay, pairs] = attention.advanceBoth(after, products, own, firstKey);
    for (auto [number, carried] : llvm::enumerate(before.drop_front(4))) {
      Expr sums = carried * decay;
      if (!hasLower)
        sums = pickLanes(sums, zeros, {0, 1, 4, 4});
      after.push_back(emitMma(
          sums, pairs[0], pairs[1], element,
          ArrayRef(valueWords).slice(number * stepKeys / 8, stepKeys / 8),
          element));
    }
    return after;
  };
  Exprs state = attention.startSoftmaxes();
  state.append(values.sizeK / kMmaN, zeros);
  state = emitLoop(
      (kernel.getClusterRank() * schedule.splits + kernel.getWarp()) * stepKeys,
      end, schedule.countBlocks() * schedule.splits * stepKeys, state, addKeys);

  Partials partials(attention, schedule.splits, rows);
  for (int64_t half : llvm::seq(hasLower ? 2 : 1)) {
    Expr row = group + half * kMmaM / 2, warp = kernel.getWarp();
    Expr total = kernel.combineLanes(state[2 * half + 1], 4, std::plus());
    emitIf(row < rows, [&] {
      emitIf(part.equals(0), [&] {
        partials.storeSoftmax({state[2 * half], total}, warp, row);
      });
      for (int64_t first = 0; first < values.sizeK / kMmaN; first += width)
        for (int64_t i : {0, 1})
          partials.storeSums(
              makeVector(llvm::map_to_vector(
                  ArrayRef(state).slice(4 + first, width),
                  [&](Expr sums) { return getLaneOf(sums, 2 * half + i); })),
              warp, row, (part * 2 + i) * width + first * kMmaN);
    });
  }
  return partials;
}

Partial StreamedAttention::merge(ArrayRef<Partial> partials) const {
  Partial merged{partials.front().maxScore, attention.constant(0),
                 attention.constant(0)};
  for (const Partial &partial : partials.drop_front())
    merged.maxScore =
        merged.maxScore.apply<arith::MaximumFOp>(partial.maxScore);
  for (const Partial &partial : partials) {
    Expr decay = attention.weigh(partial.maxScore, merged.maxScore);
    merged.total = partial.total.fma(decay, merged.total);
    merged.sum = partial.sum.fma(decay, merged.sum);
  }
  return merged;
}

Partial StreamedAttention::mergeParts(const Partials &partials, Expr row,
                                      Expr column) const {
  int64_t count = std::min<int64_t>(partials.parts, 8);
  Exprs merged = emitLoop(
      kernel.index(0), kernel.index(partials.parts), count,
      {attention.constant(-INFINITY), attention.constant(0),
       attention.constant(0)},
      [&](Expr first, ArrayRef<Expr> before) -> Exprs {
        SmallVector<Partial> some = {{before[0], before[1], before[2]}};
        for (int64_t number : llvm::seq(count))
          some.push_back(partials.load(first + number, row, column));
        auto [maxScore, total, sum] = merge(some);
        return {maxScore, total, sum};
      });
  return {merged[0], merged[1], merged[2]};
}

/// Merges within the block, and then over the cluster, each in a fixed order.
void StreamedAttention::finish(const Partials &partials) {
  int64_t threads = kernel.countThreads(), blocks = schedule.countBlocks();
  auto forEachElement = [&](Expr first, int64_t step,
                            function_ref<void(Expr, Expr)> body) {
    emitLoop(first, kernel.index(rows * values.sizeK), step, [&](Expr number) {
      Exprs place = delinearize(number, {rows, values.sizeK});
      body(place[0], place[1]);
    });
  };
  auto store = [&](const Partial &partial, Expr row, Expr column) {
    emitIf(firstRow + row < kernel.index(allRows), [&] {
      attention.store(makeVector(partial.sum), partial.total, getQuery(row),
                      column);
    });
  };
  kernel.barrier();
  if (blocks == 1)
    return forEachElement(
        kernel.getThread(), threads, [&](Expr row, Expr column) {
          store(mergeParts(partials, row, column), row, column);
        });

  Partials ofBlock(attention, 1, rows);
  Expr only = kernel.index(0);
  forEachElement(kernel.getThread(), threads, [&](Expr row, Expr column) {
    auto [maxScore, total, sum] = mergeParts(partials, row, column);
    ofBlock.storeSums(makeVector(sum), only, row, column);
    emitIf(column.equals(0),
           [&] { ofBlock.storeSoftmax({maxScore, total}, only, row); });
  });
  kernel.clusterBarrier();
  forEachElement(kernel.getClusterRank() * threads + kernel.getThread(),
                 blocks * threads, [&](Expr row, Expr column) {
                   SmallVector<Partial> all;
                   for (int64_t rank : llvm::seq(blocks))
                     all.push_back(ofBlock.load(only, row, column, rank));
                   store(merge(all), row, column);
                 });
  // A block must not end while others read its sums.
  kernel.releaseCluster();
}

void StreamedAttention::emit() {
  Sizes counts = attention.countTiles(schedule.tileM);
  counts.back() = allRows.ceilDiv(schedule.tileM);
  if (heads > 1)
    counts.end()[-2] = 1;
  kernel.setGrid(multiplyAll(counts), schedule.splits * kWarpLanes,
                 schedule.countBlocks());
  batch = delinearize(kernel.getTask(), counts);
  firstRow = batch.pop_back_val() * schedule.tileM;
  attention.setBatch(batch);
  prefetch();
  kernel.awaitPrevious();
  finish(schedule.usesMatrixUnit ? streamOnCores() : streamOnLanes());
}

void nvvm::emitStreamedAttention(Attention &attention,
                                 const plan::Schedule &schedule) {
  StreamedAttention(attention, schedule).emit();
}
