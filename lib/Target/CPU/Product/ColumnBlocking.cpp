//===- ColumnBlocking.cpp - The sizes that the column schedule uses -------===//

#include "ColumnBlocking.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::cpu;
using plan::kIntegerRows;
using plan::kMaxBlockVectors;

/// A tile's sums and its activations share the second-level cache.
constexpr int64_t kMaxTileRows = 144;
/// Tiles get fewer rows until there are this many tasks.
constexpr int64_t kMinTasks = 16;
/// Without a panel, the rows of an unpacked weight that are read side by side.
constexpr int64_t kStreams = 16;
/// A packed weight is decoded in registers up to this many times, before a
/// panel is cheaper.
constexpr int64_t kMaxDecodings = 3;

/// The vectors of sums side by side in a block that fills the registers.
static int64_t getFullVectors(const Processor &cpu) {
  return cpu.getVectorRegisters() / 8;
}

ColumnBlocking::ColumnBlocking(Product &product)
    : needsWeightSums(
          product.step.takesBytes() &&
          (product.op.getLhsZeroPoint() ||
           getElementTypeOrSelf(product.op.getLhs()) != product.step.lhsType)) {
  ColumnReader reader(product);
  chooseBlock(product, reader);
  chooseDepths(product, reader);
  tileRows = usesPanel ? chooseTileRows(product)
                       : llvm::alignTo(product.maxRows, blockRows);
}

void ColumnBlocking::chooseBlock(Product &product, const ColumnReader &reader) {
  const Processor &cpu = product.kernel.cpu;
  const Weight &weight = product.decoder.weight;
  const MultiplyStep &step = product.step;
  int64_t registers = cpu.getVectorRegisters() * 3 / 4;
  auto needed = static_cast<int64_t>(
      llvm::PowerOf2Ceil(llvm::divideCeil(product.sizeN, step.lanes)));
  blockVectors = std::min(getFullVectors(cpu), needed);

  // Decoding in registers needs some of them, and bit fields need most.
  int64_t spare = registers - (weight.hasFields() ? 4 : 2),
          extra = needsWeightSums ? 1 : 0;
  int64_t blocks = llvm::divideCeil(product.sizeM, spare - extra);
  int64_t rows = llvm::divideCeil(product.sizeM, blocks) + extra;
  if (reader.isPacked()
          ? blocks <= kMaxDecodings
          : reader.isDirect() && blocks == 1 && rows * blockVectors <= spare) {
    usesPanel = false;
    blockRows = rows - extra;
    if (step.depth == 1 && rows * kMaxBlockVectors <= spare / 2 + 3)
      blockVectors = std::min(kMaxBlockVectors, needed);
    while (rows * blockVectors > spare)
      blockVectors /= 2;
  } else {
    // A few blocks, and an odd number of them, would leave a thread idle for
    // long.
    int64_t tasks = llvm::divideCeil(product.sizeN, blockVectors * step.lanes);
    if (blockVectors == kMaxBlockVectors && tasks % 2 == 1 && tasks > 1 &&
        tasks < kMinTasks && product.sizeM <= kMaxTileRows &&
        product.hasStaticRows())
      blockVectors /= 2;
    // Rows past the last are computed in vain. Each block also loads the panel,
    // which costs about a third of a row.
    auto cost = [&](int64_t count) {
      return llvm::divideCeil(product.sizeM, count) *
             (3 * std::max(count, 8 / blockVectors) + 1);
    };
    for (int64_t count : llvm::seq_inclusive<int64_t>(
             2, std::min<int64_t>(registers / blockVectors, 10)))
      if (count <= product.sizeM && cost(count) <= cost(blockRows))
        blockRows = count;
  }
  blockColumns = blockVectors * step.lanes;
}

void ColumnBlocking::chooseDepths(Product &product,
                                  const ColumnReader &reader) {
  const Processor &cpu = product.kernel.cpu;
  const Weight &weight = product.decoder.weight;
  const MultiplyStep &step = product.step;
  int64_t group = weight.getGroupSize(), unit = reader.getUnitRows();
  // What lies past the last row is multiplied by zero, which would keep a NaN.
  bool isPadded = step.depth > 1 && !step.takesHalves() && !weight.hasGroups();
  paddedK = llvm::alignTo(product.sizeK, isPadded ? kIntegerRows : 1);
  scalesWeights =
      usesPanel && weight.hasGroups() &&
      (step.depth == 1 || (step.takesHalves() && product.op.getMayRound()));
  if (weight.hasOffset() && !reader.leavesZero(/*isScaled=*/false))
    scalesWeights = true;

  // Half of the first-level cache, or two thirds of the larger one that comes
  // with AVX-512.
  int64_t panelBytes = cpu.getVectorBytes() == 64 ? 32768 : 16384;
  int64_t deepest =
      std::min<int64_t>(
          panelBytes / (getFullVectors(cpu) * cpu.getVectorBytes()), 256) *
      step.depth;
  // With nothing to store, longer runs gain more than the first-level cache
  // does.
  if (reader.needsNoDecoding() && step.depth > 1)
    deepest *= 2;
  bool isWide = !usesPanel && !reader.isPacked();
  runLength = std::min(isWide ? kStreams * step.depth : deepest, step.maxTerms);
  if (weight.hasGroups() && !(scalesWeights && usesPanel)) {
    while (group % runLength != 0)
      runLength -= unit;
  } else if (runLength > 64) {
    // Equal runs, so that the last is not left with little to do.
    runLength = llvm::alignTo(
        llvm::divideCeil(paddedK, llvm::divideCeil(paddedK, runLength)),
        std::max(kIntegerRows, step.getSpan()));
  }

  int64_t quantum = std::lcm(runLength, step.getSpan());
  if (isWide)
    panelDepth = quantum;
  else if (usesPanel)
    panelDepth = std::max<int64_t>(deepest / quantum, 1) * quantum;
  else
    panelDepth = llvm::alignTo(paddedK, quantum);
  panelDepth = std::min<int64_t>(panelDepth, llvm::alignTo(paddedK, quantum));

  unrolled = std::gcd(runLength, isa<FloatType>(step.sumType) ? 4 * step.depth
                                                              : kIntegerRows);
  // Without a loop, LLVM would mix a run with its corrections, and run out of
  // registers.
  if (runLength == kIntegerRows && blockRows * blockVectors > 8)
    unrolled = std::min(unrolled, runLength / 2);
  if (!usesPanel)
    unrolled = std::max(unrolled, unit);
}

int64_t ColumnBlocking::chooseTileRows(Product &product) const {
  if (!product.hasStaticRows())
    return llvm::alignTo(std::min(product.maxRows, kMaxTileRows), blockRows);
  int64_t others = product.countBatches().estimate() *
                   llvm::divideCeil(product.sizeN, blockColumns);
  int64_t tiles = std::max<int64_t>(
      llvm::divideCeil(product.sizeM, kMaxTileRows),
      std::min<int64_t>(kMinTasks / others, product.sizeM / (4 * blockRows)));
  return llvm::alignTo(llvm::divideCeil(product.sizeM, tiles), blockRows);
}
