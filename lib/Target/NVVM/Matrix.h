//===- Matrix.h - An operand as rows of codes -----------------------------===//

#ifndef OPMATH_LIB_TARGET_NVVM_MATRIX_H
#define OPMATH_LIB_TARGET_NVVM_MATRIX_H

#include "../Common/PackedWeight.h"
#include "../Common/Products.h"
#include "Kernel.h"

namespace mlir::opmath::nvvm {

/// One matrix of a batch, as `rows` by `sizeK` codes. A row always runs along
/// K, the dimension that a product reduces, so a right operand is seen
/// transposed. In attention, a row is one query, key or value.
class Matrix {
public:
  Matrix(Kernel &kernel, const Weight &source, bool isRight = false);
  Matrix(Kernel &kernel, Value tensor) : Matrix(kernel, Weight(tensor)) {}
  /// The right operand of `op`.
  Matrix(Kernel &kernel, plan::ProductOp op);

  /// A dimension of size 1 is shared by the whole batch.
  void setBatch(ArrayRef<Expr> coordinates);

  /// A *unit* is one element in memory: a code, or a byte that holds two
  /// four-bit codes.
  int64_t getCodesPerUnit() const { return weight.hasNibbles() ? 2 : 1; }
  int64_t getCodeBits() const;
  /// The bits of a code in memory. They are fewer than `getCodeBits()` if
  /// `load` decodes a format.
  int64_t getStoredBits() const {
    return packed ? packed->format.bits : getCodeBits();
  }
  int64_t getRowBytes() const { return sizeK * getStoredBits() / 8; }
  /// The fewest codes that can be read at once.
  int64_t getGranule() const {
    return weight.hasNibbles() ? plan::kNibbleRows : 1;
  }
  /// Whether all matrices along `dim` of the batch are the same one.
  bool isSharedAlong(unsigned dim) const { return whole.strides[dim] == 0; }
  bool isDense() const { return units.strides[1] == 1 || sizeK == 1; }
  /// Whether `load` computes the codes, which then are not in memory.
  bool isComputed() const { return !units.memref; }
  /// How many codes of a row share their scale and zero point.
  int64_t getGroupSize() const { return blocks.back(); }
  bool hasGroups() const { return getGroupSize() != sizeK; }

  /// Whether TMA can copy the matrix's tiles.
  bool suitsBulkCopies() const;
  /// Adds a tensor map for tiles of `boxRows` by `boxBytes`.
  Value createTensorMap(int64_t boxRows, int64_t boxBytes) const;
  /// The coordinates of a tile's corner in that tensor map.
  Exprs getMapCoordinates(Expr row, Expr byte) const;
  /// Prefetches the `part`th piece of `bytes` bytes of `row` into the
  /// second-level cache, if the chip can. Part 0 also prefetches the row's
  /// scales. A prefetch is harmless even while another kernel writes the data.
  void prefetch(Expr row, int64_t bytes, Expr part) const;

  /// The position of code `k` of `row` in `units`. A row index past the end
  /// gives the last row.
  Expr locate(Expr row, Expr k) const;
  /// Loads the units that hold `count` codes. `k` must be a multiple of
  /// `count`.
  Expr load(Expr row, Expr k, int64_t count) const;
  /// Splits `units` into one lane for each code.
  Expr unpack(Expr units) const;

  /// The scale and the zero point of `count` codes, as elements of `type`: a
  /// scalar if they share it, and null if there is none.
  Expr loadScale(Expr row, Expr k, int64_t count, Type type) const {
    return loadParameter(scale, row, k, count, type);
  }
  Expr loadZeroPoint(Expr row, Expr k, int64_t count, Type type) const {
    return loadParameter(zeroPoint, row, k, count, type);
  }
  /// Loads the scale and the zero point of one code, in their stored types.
  Parameters loadParameters(Expr row, Expr k) const {
    return {loadScale(row, k, 1, weight.scaleType),
            loadZeroPoint(row, k, 1, weight.zeroPointType), Expr()};
  }
  /// Subtracts the zero point from `units`, which were loaded at (row, k). The
  /// scale is not applied.
  Expr subtract(Expr units, Expr row, Expr k, Type type) const;
  /// Like `subtract`, but also applies the scale.
  Expr decode(Expr units, Expr row, Expr k, Type type) const;
  /// Reads and decodes.
  Expr read(Expr row, Expr k, int64_t count, Type type) const {
    return decode(load(row, k, count), row, k, type);
  }
  /// `values`, from `k` on, with zeros past the end of the row.
  Expr maskTail(Expr values, Expr k) const;

  /// The operand as the multipliers see it. If `load` decodes a packed format,
  /// this describes the decoded floats.
  Weight weight;
  Size rows;
  int64_t sizeK;
  /// The current matrix in memory, with a stride for rows and one for units.
  Buffer units;

private:
  Expr locateParameter(const Buffer &grid, Expr row, Expr k) const;
  Expr loadParameter(const std::optional<Buffer> &grid, Expr row, Expr k,
                     int64_t count, Type type) const;
  void placePlanes();
  /// The dimensions of the batch along which matrices differ, innermost first.
  SmallVector<unsigned> getStridedBatchDims() const;
  /// The number of the matrix within the batch.
  Expr getMatrixNumber() const;
  Expr decodePacked(Expr row, Expr k, int64_t count) const;

  Kernel &kernel;
  /// The batch, then rows and codes.
  SmallVector<int64_t> shape, blocks;
  Sizes sizes;
  Buffer whole;
  std::optional<Buffer> scale, zeroPoint;
  Exprs batch;
  bool isRight;
  /// Set if `load` decodes a packed format.
  std::optional<PackedWeight> packed;
  Value groups;
};

/// Bytes of the words `low` and `high`, each chosen by a nibble of `selector`.
Expr permuteBytes(Expr low, Expr::Operand high, Expr::Operand selector);

} // namespace mlir::opmath::nvvm

#endif // OPMATH_LIB_TARGET_NVVM_MATRIX_H
