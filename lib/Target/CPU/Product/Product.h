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
#include "Decoder.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::opmath::cpu {

/// Whether `op` would multiply 8-bit integers by those of `weight`.
bool multipliesBytes(plan::ProductOp op, const Weight &weight);
/// The step of a product that does not stream.
MultiplyStep chooseColumnStep(plan::ProductOp op, const Weight &weight,
                              const Processor &cpu);

/// Rows [mBegin, mEnd) by columns [nBegin, nEnd) of the result.
struct Tile {
  Expr mBegin, mEnd, nBegin, nEnd;
  /// Has the sums, from the tile's corner on. It may be written past `mEnd` and
  /// `nEnd`, up to the sizes in the Tiling.
  Buffer sums;
};

/// A task is `rows` by `taskColumns` of the result. A thread joins those of its
/// tasks that lie side by side into tiles of up to `columns`.
struct Tiling {
  int64_t rows, taskColumns, columns;
  /// As for Kernel::setTasks.
  int64_t taskCost;
};

/// What a schedule works with. C = A @ B, where A is M by K and B is K by N.
class Product {
public:
  /// `epilogue` may be null. The schedule is made for `sizeM` rows, and there
  /// are at most `maxRows`. With `picked`, it is for those rows alone.
  Product(Kernel &kernel, plan::ProductOp op, linalg::GenericOp epilogue,
          int64_t sizeM, int64_t maxRows, const PickedRows *picked = nullptr);

  /// Has `sum` fill each tile, with the weight's scales applied. Then does the
  /// rest, up to the epilogue.
  void emitTiles(Tiling tiling, function_ref<void(const Tile &)> sum);

  Kernel &kernel;
  plan::ProductOp op;
  const PickedRows *picked;
  Decoder decoder;
  std::optional<PackedWeight> packed;
  const bool isStreaming;
  const MultiplyStep step;
  Activations activations;
  /// That of C.
  const Type sumType;
  const Sizes sizes;
  const int64_t sizeM, maxRows, sizeK, sizeN;
  bool hasStaticRows() const { return !picked && sizes.end()[-2].isStatic(); }
  Size countBatches() const {
    return multiplyAll(ArrayRef(sizes).drop_back(2));
  }
  /// Which matrices the current tile is of.
  Expr batchNumber;

private:
  void emitBand(const Tiling &tiling, const Tile &band, int64_t columns,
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

/// For few rows: the lanes of a vector follow K, as the weight's memory does.
void emitStreamingSchedule(Product &product);
/// For any weight and any rows: the lanes of a vector are columns.
void emitColumnSchedule(Product &product);

/// Emits `op` with the schedule that suits its shape.
void emitProduct(Kernel &kernel, plan::ProductOp op,
                 linalg::GenericOp epilogue);

} // namespace mlir::opmath::cpu

#endif // OPMATH_LIB_TARGET_CPU_PRODUCT_PRODUCT_H
