//===- Product.h - The kernel of a matrix product -------------------------===//
//
// A kernel has three parts that know nothing of each other: a decoder for the
// weight's format, a multiply step for the instruction set, and an epilogue
// made of the fused consumers. A schedule arranges them in loops.
//
//===----------------------------------------------------------------------===//

#ifndef OPMATH_LIB_TARGET_CPU_PRODUCT_PRODUCT_H
#define OPMATH_LIB_TARGET_CPU_PRODUCT_PRODUCT_H

#include "Activations.h"
#include "Problem.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::opmath::cpu {

/// Rows [mBegin, mEnd) by columns [nBegin, nEnd) of the result.
struct Tile {
  Expr mBegin, mEnd, nBegin, nEnd;
  /// The accumulators, starting at the tile's corner. A schedule may write past
  /// `mEnd` and `nEnd`, up to its own tile size.
  Buffer sums;
};

/// The state that the emitters of all product schedules share.
class Product : public Problem {
public:
  /// `epilogue` may be null. With `picked`, only those rows are computed.
  Product(Kernel &kernel, plan::ProductOp op, linalg::GenericOp epilogue,
          const plan::Schedule &schedule, const PickedRows *picked = nullptr);

  /// Emits the loops over tiles. `sum` fills each tile, with the weight's
  /// scales applied. The remaining scales and the epilogue follow. A task is
  /// `taskColumns` wide, and a thread joins its adjacent tasks into tiles.
  /// `taskCost` is as for Kernel::setTasks.
  void emitTiles(int64_t taskColumns, int64_t taskCost,
                 function_ref<void(const Tile &)> sum);

  /// How many rows a tile typically has.
  int64_t estimateTileRows() const {
    return hasStaticRows ? std::min(schedule.tileM, sizeM.get())
                         : schedule.tileM;
  }

  Kernel &kernel;
  const plan::Schedule schedule;
  const PickedRows *picked;
  Decoder decoder;
  std::optional<PackedWeight> packed;
  const MultiplyStep step;
  Activations activations;
  /// The position in the batch of the matrices that the current tile belongs
  /// to.
  Expr batchNumber;

private:
  void declareStreams();
  void emitBand(const Tile &band, int64_t taskColumns, int64_t columns,
                function_ref<void(const Tile &)> sum);
  Expr loadGroup(Expr k);
  Expr decodeRow(Expr k, Expr n);
  Expr sumOneByOne(Expr m, Expr n, Lanes lanes);
  Expr hasIrregularGroups();
  void finishRow(const Tile &tile, Expr m, Expr isIrregular);
  void emitEpilogue(const Tile &tile, int64_t alignment);

  linalg::GenericOp epilogue;
  Exprs batch;
};

/// Emits the schedule for few rows, which vectorizes along K, where the weight
/// is contiguous.
void emitStreamingSchedule(Product &product);
/// Emits the general schedule, which vectorizes along N.
void emitColumnSchedule(Product &product);
/// Emits the schedule for many rows on AMX.
void emitMatrixSchedule(Product &product);

/// Emits `op` as its `opmath_plan.schedules` say.
void emitProduct(Kernel &kernel, plan::ProductOp op,
                 linalg::GenericOp epilogue);

} // namespace mlir::opmath::cpu

#endif // OPMATH_LIB_TARGET_CPU_PRODUCT_PRODUCT_H
