//===- Grids.h - What views do to a grid of scales ------------------------===//
//
// A *grid* is a tensor of scales or zero points. It has the rank of the
// quantized tensor, and one element for each block. view(dequantize(codes,
// grid)) is dequantize(view(codes), view'(grid)), where view' does to the
// blocks what view does to the elements.
//
//===----------------------------------------------------------------------===//

#ifndef OPMATH_LIB_TRANSFORMS_GRIDS_H
#define OPMATH_LIB_TRANSFORMS_GRIDS_H

#include "mlir/IR/Builders.h"

namespace mlir::opmath {

/// Builds the new grid from the old.
using GridView = std::function<Value(ImplicitLocOpBuilder &, Value)>;

/// Returns the transformation that `view` implies for a grid with the shape of
/// `grid`. Returns null if the op is no view, or if the blocks would become too
/// small.
GridView getGridView(Operation *view, Value grid);

/// Refines `grids` until all have the same shape, of `rank` dimensions. Null
/// grids are skipped.
void alignGrids(ImplicitLocOpBuilder &b, ArrayRef<Value *> grids, int64_t rank);

/// Repeats the values of `grid` for smaller blocks, giving it the shape
/// `counts`. Each count must be a multiple of the grid's size along that
/// dimension.
Value refineGrid(ImplicitLocOpBuilder &b, Value grid, ArrayRef<int64_t> counts);

} // namespace mlir::opmath

#endif // OPMATH_LIB_TRANSFORMS_GRIDS_H
