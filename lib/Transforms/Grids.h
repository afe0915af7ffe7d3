//===- Grids.h - What views do to a grid of scales ------------------------===//
//
// A grid has one element for each block of a tensor, and the tensor's rank.
// view(dequantize(codes, grid)) is dequantize(view(codes), view'(grid)), where
// view' does to the blocks what view does to the elements.
//
//===----------------------------------------------------------------------===//

#ifndef OPMATH_LIB_TRANSFORMS_GRIDS_H
#define OPMATH_LIB_TRANSFORMS_GRIDS_H

#include "mlir/IR/Builders.h"

namespace mlir::opmath {

/// Builds the new grid from the old.
using GridView = std::function<Value(ImplicitLocOpBuilder &, Value)>;

/// What `view` does to grids of its operand that have the shape of `grid`. Null
/// if it is no view, or if it would leave next to nothing of the blocks.
GridView getGridView(Operation *view, Value grid);

/// Cuts the blocks of `grids` until all have one shape, of `rank`. Null ones
/// are passed over.
void alignGrids(ImplicitLocOpBuilder &b, ArrayRef<Value *> grids, int64_t rank);

/// The same values for smaller blocks. Each of `counts` is a multiple of the
/// grid's size along that dimension.
Value refineGrid(ImplicitLocOpBuilder &b, Value grid, ArrayRef<int64_t> counts);

} // namespace mlir::opmath

#endif // OPMATH_LIB_TRANSFORMS_GRIDS_H
