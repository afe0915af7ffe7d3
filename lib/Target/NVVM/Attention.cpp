//===- Attention.cpp - The kernel of attention ----------------------------===//
//
// Keys are taken some at a time, with a running softmax: when a greater score
// comes, what has been summed so far decays. So no matrix of scores is stored.
//
//===----------------------------------------------------------------------===//

#include "../Common/Numerics.h"
#include "Schedules.h"
#include "Stage.h"
#include "TensorCores.h"
#include "opmath/Conversion/Elements.h"
#include "opmath/Interfaces/Promotion.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::nvvm;

/// With fewer queries, tensor cores would be mostly idle.
constexpr int64_t kMinCoreQueries = 8;
/// With longer rows, the sums of a warp's queries would not stay in registers.
constexpr int64_t kMaxCoreDepth = 128;
constexpr int64_t kCoreWarps = 4, kBlockKeys = 64;
/// The keys that a thread reads before it needs the first.
constexpr int64_t kKeysInFlight = 4;

namespace {
/// What both schedules work with.
class Attention {
public:
  Attention(Kernel &kernel, AttentionOp op)
      : kernel(kernel), op(op), element(op.getType().getElementType()),
        type(getComputeType(element)), queries(kernel, op.getQuery()),
        keys(kernel, op.getKey()), values(kernel, op.getValue()) {}

  plan::Schedule chooseSchedule() const;
  /// Null if `schedule` fits.
  const char *findMisfit(const plan::Schedule &schedule) const;
  void emitOnCores(const plan::Schedule &schedule);
  void emitOnLanes(const plan::Schedule &schedule);

private:
  /// The running softmax of one query.
  struct Row {
    Expr greatest, total;
  };

  bool suitsCores() const;
  /// The elements of a row that a thread reads at once.
  static int64_t chooseWidth(const Matrix &matrix) {
    return matrix.isDense() ? fitWidth(128 / matrix.getCodeBits(), matrix.depth,
                                       matrix.units)
                            : 1;
  }
  /// The threads that share one key, when queries are streamed.
  int64_t countRowLanes() const {
    return std::min(
        ceilToPowerOfTwo(std::max(keys.depth / chooseWidth(keys),
                                  values.depth / chooseWidth(values))),
        kWarpLanes);
  }
  bool fitsSharedMemory(int64_t warps) const {
    return warps * kWarpLanes / countRowLanes() * (values.depth + 2) *
               sizeof(double) <=
           kMaxSharedBytes;
  }
  /// Gives each block `count` queries, and returns the first of them.
  Expr dealQueries(int64_t count, int64_t threads);
  /// The keys that queries before `end` may see.
  Expr countKeys(Expr end) const;
  /// A product of a query and a key, scaled and masked.
  Expr score(Expr product, Expr query, Expr key);
  Expr weigh(Expr score, Expr greatest) const {
    return weighScore(score, greatest, element);
  }
  /// Turns `scores` into weights, and returns by what earlier sums decay.
  /// `lanes` adjacent lanes have the scores of the same query.
  Expr advance(Row &row, MutableArrayRef<Expr> scores, int64_t lanes) const;
  void store(Expr sums, Expr total, Expr query, Expr column);
  Expr constant(double number) const {
    return Expr::constant(kernel.b, type, number);
  }

  Kernel &kernel;
  AttentionOp op;
  Type element, type;
  Matrix queries, keys, values;
  Exprs batch;
};
} // namespace

static Expr takeGreater(Expr lhs, Expr rhs) {
  return lhs.apply<arith::MaximumFOp>(rhs);
}

Expr Attention::dealQueries(int64_t count, int64_t threads) {
  Sizes counts = getSizes(op);
  counts.pop_back();
  counts.back() = counts.back().ceilDiv(count);
  kernel.setGrid(multiplyAll(counts), threads);
  batch = delinearize(kernel.getBlock(), counts);
  Expr first = batch.pop_back_val() * count;
  for (Matrix *matrix : {&queries, &keys, &values})
    matrix->setBatch(batch);
  return first;
}

Expr Attention::countKeys(Expr end) const {
  Expr count = kernel.index(keys.rows);
  return AttentionOp(op).getCausal() ? count.atMost(end) : count;
}

Expr Attention::score(Expr product, Expr query, Expr key) {
  Expr result = product * op.getScale().convertToDouble();
  if (Value mask = op.getMask()) {
    Exprs coordinates = batch;
    coordinates.append({query.atMost(kernel.index(queries.rows - 1)),
                        key.atMost(kernel.index(keys.rows - 1))});
    for (auto [coordinate, size] :
         llvm::zip(coordinates, getTensorType(mask).getShape()))
      coordinate = size == 1 ? kernel.index(0) : coordinate;
    Buffer buffer = kernel.getBuffer(mask);
    result = result + convertElement(buffer.load(buffer.locate(coordinates),
                                                 Lanes::scalar()),
                                     buffer.element, type);
  }
  return (key < countKeys(query + 1)).select(result, -INFINITY);
}

Expr Attention::advance(Row &row, MutableArrayRef<Expr> scores,
                        int64_t lanes) const {
  Expr greatest = kernel.combineLanes(
      llvm::accumulate(scores, row.greatest, takeGreater), lanes, takeGreater);
  Expr decay = weigh(row.greatest, greatest);
  for (Expr &score : scores)
    score = weigh(score, greatest);
  row = {greatest, llvm::accumulate(scores, row.total * decay)};
  return decay;
}

void Attention::store(Expr sums, Expr total, Expr query, Expr column) {
  Buffer result = kernel.getBuffer(op).along(batch.size() + 1);
  Exprs coordinates = batch;
  coordinates.append({query, column});
  Expr means = divideByTotal(sums, total);
  result.store(convertElement(means, type, element), result.locate(coordinates),
               Lanes::full(sums.getLanes()), result.strides.back());
}

/// A block takes one query. Its threads form groups, each of which takes some
/// of the keys, with its lanes along their elements.
void Attention::emitOnLanes(const plan::Schedule &schedule) {
  int64_t keyWidth = chooseWidth(keys), valueWidth = chooseWidth(values);
  int64_t lanes = countRowLanes(), threads = schedule.splits * kWarpLanes;
  int64_t groups = threads / lanes;
  Expr query = dealQueries(1, threads), end = countKeys(query + 1);
  Exprs place = delinearize(kernel.getThread(), {groups, lanes});

  // This lane's vectors of a row. Those past its end are zero.
  auto readRow = [&](const Matrix &matrix, Expr row, int64_t width) {
    Exprs vectors;
    for (int64_t first = 0; first < matrix.depth; first += lanes * width) {
      Expr k = place[1] * width + first;
      vectors.push_back(
          (k < matrix.depth)
              .select(
                  matrix.read(row, k.atMost(matrix.depth - width), width, type),
                  0));
    }
    return vectors;
  };
  Exprs own = readRow(queries, query, keyWidth);
  Exprs state(llvm::divideCeil(values.depth, lanes * valueWidth),
              broadcast(constant(0), Lanes::full(valueWidth)));
  state.append({constant(-INFINITY), constant(0)});
  state = emitLoop(
      kernel.index(0), end, groups * kKeysInFlight, state,
      [&](Expr first, ArrayRef<Expr> before) {
        auto getKey = [&](int64_t number) {
          return first + place[0] + number * groups;
        };
        Exprs weights;
        for (int64_t number : llvm::seq(kKeysInFlight)) {
          Expr product = broadcast(constant(0), Lanes::full(keyWidth));
          for (auto [lhs, rhs] :
               llvm::zip(own, readRow(keys, getKey(number), keyWidth)))
            product = lhs.fma(rhs, product);
          weights.push_back(
              score(kernel.combineLanes(reduceLanes(product, std::plus()),
                                        lanes, std::plus()),
                    query, getKey(number)));
        }
        Row row{before.end()[-2], before.back()};
        Expr decay = advance(row, weights, 1);
        Exprs after;
        for (Expr sum : before.drop_back(2))
          after.push_back(sum * spread(decay, sum));
        for (auto [number, weight] : llvm::enumerate(weights))
          for (auto [sum, value] :
               llvm::zip(after, readRow(values, getKey(number).atMost(end - 1),
                                        valueWidth)))
            sum = (getKey(number) < end)
                      .select(value.fma(spread(weight, value), sum), sum);
        after.append({row.greatest, row.total});
        return after;
      });

  Buffer sums = kernel.allocateShared(type, {groups, values.depth}).along(1),
         rows = kernel.allocateShared(type, {groups, 2});
  for (auto [number, sum] : llvm::enumerate(ArrayRef(state).drop_back(2))) {
    Expr column = (place[1] + number * lanes) * valueWidth;
    emitIf(column < values.depth, [&] {
      sums.store(sum, sums.locate({place[0], column}), Lanes::full(valueWidth));
    });
  }
  emitIf(place[1].equals(0), [&] {
    rows.store(makeVector(ArrayRef(state).take_back(2)), place[0] * 2,
               Lanes::full(2));
  });
  kernel.barrier();

  emitLoop(
      kernel.getThread(), kernel.index(values.depth), threads,
      [&](Expr column) {
        Exprs merged = {constant(-INFINITY), constant(0), constant(0)};
        merged = emitLoop(
            kernel.index(0), kernel.index(groups), 1, merged,
            [&](Expr group, ArrayRef<Expr> before) -> Exprs {
              Expr theirs = rows.load(group * 2, Lanes::scalar()),
                   greatest = takeGreater(before[0], theirs);
              auto merge = [&](Expr old, Expr added) {
                return old.fma(weigh(before[0], greatest),
                               added * weigh(theirs, greatest));
              };
              return {
                  greatest,
                  merge(before[1], rows.load(group * 2 + 1, Lanes::scalar())),
                  merge(before[2], sums.load(sums.locate({group, column}),
                                             Lanes::scalar()))};
            });
        store(makeVector(merged[2]), merged[1], query, column);
      });
}

bool Attention::suitsCores() const {
  auto fits = [&](const Matrix *matrix) {
    return matrix->units.element == element && matrix->depth % 16 == 0 &&
           matrix->depth > 0 && matrix->depth <= kMaxCoreDepth;
  };
  return element.getIntOrFloatBitWidth() == 16 &&
         llvm::all_of(std::array{&queries, &keys, &values}, fits);
}

plan::Schedule Attention::chooseSchedule() const {
  if (suitsCores() && queries.rows.estimate() >= kMinCoreQueries)
    return {.usesMatrixUnit = true,
            .tileM = kCoreWarps * kCoreRows,
            .kStep = kBlockKeys,
            .stages = 2};
  int64_t threads =
      ceilToPowerOfTwo(keys.rows.estimate() * countRowLanes() / kKeysInFlight);
  int64_t warps = std::clamp<int64_t>(threads / kWarpLanes, 1, kMaxWarps);
  while (warps > 1 && !fitsSharedMemory(warps))
    warps /= 2;
  return {.kind = plan::ScheduleKind::Stream, .tileM = 1, .splits = warps};
}

const char *Attention::findMisfit(const plan::Schedule &schedule) const {
  auto isWarps = [](int64_t count) {
    return llvm::isPowerOf2_64(count) && count <= kMaxWarps;
  };
  bool isStream = schedule.kind == plan::ScheduleKind::Stream;
  if (plan::getSchedules(op).size() != 1 || schedule.tileN || schedule.blockM ||
      schedule.kind == plan::ScheduleKind::Direct ||
      schedule.usesMatrixUnit == isStream)
    return "attention has one schedule, with no 'tile_n' and no block, which "
           "streams or stages for tensor cores";
  if (isStream)
    return schedule.tileM != 1 || schedule.kStep || schedule.stages ||
                   !isWarps(schedule.splits)
               ? "a stream takes one query, with 1, 2, 4 or 8 splits"
               : nullptr;
  if (!suitsCores())
    return "tensor cores need 16-bit rows of a multiple of 16, up to 128";
  if (schedule.tileM % kCoreRows != 0 || !isWarps(schedule.tileM / kCoreRows) ||
      schedule.kStep != kBlockKeys || schedule.stages < 2 ||
      schedule.stages > 3 || schedule.splits)
    return "tensor cores take 16, 32, 64 or 128 queries, and 64 keys in 2 or 3 "
           "stages";
  return nullptr;
}

/// A warp takes 16 queries, and the block stages the keys and values. As in
/// eager, the weights are rounded to the type of the values.
void Attention::emitOnCores(const plan::Schedule &schedule) {
  Expr firstQuery =
      dealQueries(schedule.tileM, schedule.tileM / kCoreRows * kWarpLanes);
  Expr group = kernel.getLane() >> 2, part = kernel.getLane() & 3;
  Expr upper = firstQuery + kernel.getWarp() * kCoreRows + group;
  std::array<Expr, 2> own = {upper, upper + kCoreRows / 2};
  int64_t span = keys.depth % 32 == 0 ? 8 : 4;
  auto readWords = [&](function_ref<Expr(Expr)> load) {
    Exprs words;
    for (int64_t k = 0; k < keys.depth; k += 4 * span)
      words.append(toWords(load(part * span + k)));
    return words;
  };
  auto queryWords = llvm::map_to_vector(own, [&](Expr query) {
    return readWords([&](Expr k) { return queries.load(query, k, span); });
  });
  Stage keyStage(kernel, keys, kBlockKeys, keys.depth, 4 * span,
                 schedule.stages),
      valueStage(kernel, values, kBlockKeys, values.depth, 8, schedule.stages);

  auto fill = [&](Expr slot, Expr step) {
    keyStage.fill(slot, step * kBlockKeys, kernel.index(0));
    // A weight of zero would not hide an infinity.
    valueStage.fill(slot, step * kBlockKeys, kernel.index(0),
                    /*clearsRows=*/true);
  };
  Expr zeros = broadcast(constant(0), Lanes::full(4));
  auto consume = [&](Expr slot, Expr step, ArrayRef<Expr> before) {
    // For each of the two queries, two keys of every eight.
    std::array<Exprs, 2> weights;
    for (int64_t key = 0; key < kBlockKeys; key += kCoreColumns) {
      Exprs words = readWords(
          [&](Expr k) { return keyStage.load(slot, group + key, k, span); });
      Expr products = multiplyOnCores(zeros, queryWords[0], queryWords[1],
                                      element, words, element);
      for (int64_t i : llvm::seq(4))
        weights[i / 2].push_back(
            score(getLaneOf(products, i), own[i / 2],
                  step * kBlockKeys + part * 2 + (key + i % 2)));
    }
    std::array<Row, 2> rows = {Row{before[0], before[1]},
                               Row{before[2], before[3]}};
    Expr decay = spread(makeVector({advance(rows[0], weights[0], 4),
                                    advance(rows[1], weights[1], 4)}),
                        zeros);
    auto words = llvm::map_to_vector(weights, [&](ArrayRef<Expr> row) {
      return toWords(convertElement(makeVector(row), type, element));
    });

    Exprs after = {rows[0].greatest, rows[0].total, rows[1].greatest,
                   rows[1].total};
    for (int64_t column = 0; column < values.depth; column += 16) {
      std::array<Exprs, 2> columns;
      for (int64_t key = 0; key < kBlockKeys; key += 16)
        for (auto [i, word] :
             llvm::enumerate(valueStage.loadTransposed(slot, key, column)))
          columns[i / 2].push_back(word);
      for (const Exprs &eight : columns)
        after.push_back(multiplyOnCores(before[after.size()] * decay, words[0],
                                        words[1], element, eight, element));
    }
    return after;
  };
  Exprs state = {constant(-INFINITY), constant(0), constant(-INFINITY),
                 constant(0)};
  state.append(values.depth / kCoreColumns, zeros);
  Expr steps =
      (countKeys(firstQuery + schedule.tileM) + (kBlockKeys - 1)) / kBlockKeys;
  state = emitPipeline(kernel, steps, schedule.stages, state, fill, consume);

  for (int64_t half : llvm::seq(2)) {
    Expr total = kernel.combineLanes(state[2 * half + 1], 4, std::plus());
    emitIf(own[half] < kernel.index(queries.rows), [&] {
      for (auto [number, sums] : llvm::enumerate(ArrayRef(state).drop_front(4)))
        store(slice(sums, 2 * half, 2), total, own[half],
              part * 2 + number * kCoreColumns);
    });
  }
}

void nvvm::emitAttention(Kernel &kernel, AttentionOp op) {
  if (llvm::is_contained(op.getType().getShape(), 0))
    return;
  plan::Schedule schedule = plan::getSchedules(op).front();
  if (schedule.usesMatrixUnit)
    Attention(kernel, op).emitOnCores(schedule);
  else
    Attention(kernel, op).emitOnLanes(schedule);
}

plan::Schedules nvvm::chooseSchedules(Kernel &kernel, AttentionOp op) {
  return {Attention(kernel, op).chooseSchedule()};
}

const char *nvvm::findMisfit(Kernel &kernel, AttentionOp op,
                             const plan::Schedule &schedule) {
  return Attention(kernel, op).findMisfit(schedule);
}
