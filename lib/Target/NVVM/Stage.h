//===- Stage.h - Bring tiles of a matrix into shared memory ---------------===//

#ifndef OPMATH_LIB_TARGET_NVVM_STAGE_H
#define OPMATH_LIB_TARGET_NVVM_STAGE_H

#include "Matrix.h"

namespace mlir::opmath::nvvm {

/// Several slots of shared memory, each for `rows` by `kStep` codes of a
/// matrix.
///
/// A warp reads one `chunk` of codes from adjacent rows at a time, and each
/// lane takes `span` codes of that. A slot is a series of *planes*, each with
/// what one load instruction takes from every row. So the warp reads contiguous
/// memory, without bank conflicts.
class Stage {
public:
  Stage(Kernel &kernel, const Matrix &matrix, int64_t rows, int64_t kStep,
        int64_t chunk, int64_t span, int64_t slots);

  /// Has the whole block copy the tile at (firstRow, firstK), with zeros past
  /// the end of a row. The copy is asynchronous where the matrix allows it.
  /// Rows past the end repeat the last row, or are zeros with `clearsRows`.
  void fill(Expr slot, Expr firstRow, Expr firstK,
            bool clearsRows = false) const;
  /// As Matrix::load, within the tile.
  Expr load(Expr slot, Expr row, Expr k, int64_t count) const;
  /// Loads 16 rows by 16 16-bit floats with a transposing ldmatrix. Returns two
  /// right operands of `emitMma`, two words each, that sum over those rows.
  Exprs loadTransposed(Expr slot, int64_t firstRow, int64_t firstK) const;

private:
  Expr locate(Expr slot, Expr row, Expr unit) const;
  void forEachPiece(int64_t count, function_ref<void(Expr)> body) const;

  Kernel &kernel;
  const Matrix &matrix;
  /// All but `rows` count units (see Matrix).
  int64_t rows, rowUnits, planeWidth, planeUnits, slotUnits;
  /// The units of one vector of 128 bits.
  int64_t vectorUnits;
  /// The vectors of a lane's span, if each lies in a plane of its own.
  /// Otherwise 1.
  int64_t spanVectors = 1;
  Buffer memory;
};

/// Emits a software pipeline of `steps` iterations. `fill` runs `slots - 1`
/// steps ahead of `consume`, so that copies overlap the computation.
Exprs emitPipeline(
    Kernel &kernel, Expr steps, int64_t slots, ArrayRef<Expr> initial,
    function_ref<void(Expr slot, Expr step)> fill,
    function_ref<Exprs(Expr slot, Expr step, ArrayRef<Expr>)> consume);

} // namespace mlir::opmath::nvvm

#endif // OPMATH_LIB_TARGET_NVVM_STAGE_H
