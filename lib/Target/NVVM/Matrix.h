//===- Matrix.h - An operand as rows of codes -----------------------------===//

#ifndef OPMATH_LIB_TARGET_NVVM_MATRIX_H
#define OPMATH_LIB_TARGET_NVVM_MATRIX_H

#include "../Common/PackedWeight.h"
#include "../Common/Products.h"
#include "Kernel.h"

namespace mlir::opmath::nvvm {

/// One matrix of a batch. Its rows run along the dimension that a product sums,
/// so those of a right operand are its columns.
class Matrix {
public:
  Matrix(Kernel &kernel, const Weight &source, bool isRight = false);
  Matrix(Kernel &kernel, Value tensor) : Matrix(kernel, Weight(tensor)) {}
  /// The right operand of `op`.
  Matrix(Kernel &kernel, plan::ProductOp op);

  /// A dimension of size 1 is shared by the whole batch.
  void setBatch(ArrayRef<Expr> coordinates);

  /// Memory holds *units*: codes, or bytes that have two each.
  int64_t getCodesPerUnit() const { return weight.hasNibbles() ? 2 : 1; }
  int64_t getCodeBits() const;
  /// Those in memory, which are fewer if `load` decodes a format.
  int64_t getStoredBits() const {
    return packed ? packed->format.bits : getCodeBits();
  }
  int64_t getRowBytes() const { return depth * getStoredBits() / 8; }
  /// The fewest codes that can be read at once.
  int64_t getGranule() const {
    return weight.hasNibbles() ? plan::kNibbleRows : 1;
  }
  /// Whether all matrices along `dim` of the batch are the same one.
  bool isSharedAlong(unsigned dim) const { return whole.strides[dim] == 0; }
  bool isDense() const { return units.strides[1] == 1 || depth == 1; }
  /// Whether `load` computes its codes, which then have no memory.
  bool isComputed() const { return !units.memref; }
  /// How many codes of a row share their scale and zero point.
  int64_t getGroupSize() const { return blocks.back(); }
  bool hasGroups() const { return getGroupSize() != depth; }

  /// Whether the copy engine can read its tiles.
  bool suitsBulkCopies() const;
  /// Adds a tensor map for tiles of `boxRows` by `boxBytes`.
  Value createTensorMap(int64_t boxRows, int64_t boxBytes) const;
  /// Where a tile starts, as that map counts.
  Exprs getMapCoordinates(Expr row, Expr byte) const;
  /// Where the chip can, starts to bring `bytes` of the codes of `row`, from
  /// the `part`th such piece on, into the second-level cache. With part 0 come
  /// its scales. That is harmless even while a kernel still writes them.
  void prefetch(Expr row, int64_t bytes, Expr part) const;

  /// A row past the last repeats it.
  Expr locate(Expr row, Expr k) const;
  /// The units of `count` codes. `k` is a multiple of `count`.
  Expr load(Expr row, Expr k, int64_t count) const;
  /// The codes in `units`.
  Expr unpack(Expr units) const;

  /// The scale and the zero point of `count` codes, as elements of `type`: a
  /// scalar if they share it, and null if there is none.
  Expr loadScale(Expr row, Expr k, int64_t count, Type type) const {
    return loadParameter(scale, row, k, count, type);
  }
  Expr loadZeroPoint(Expr row, Expr k, int64_t count, Type type) const {
    return loadParameter(zeroPoint, row, k, count, type);
  }
  /// The same as they are stored.
  Parameters loadParameters(Expr row, Expr k) const {
    return {loadScale(row, k, 1, weight.scaleType),
            loadZeroPoint(row, k, 1, weight.zeroPointType), Expr()};
  }
  /// The values of `units`, which were read at (row, k), without their scale.
  Expr subtract(Expr units, Expr row, Expr k, Type type) const;
  /// The same with it.
  Expr decode(Expr units, Expr row, Expr k, Type type) const;
  /// Reads and decodes.
  Expr read(Expr row, Expr k, int64_t count, Type type) const {
    return decode(load(row, k, count), row, k, type);
  }
  /// `values`, from `k` on, with zeros past the end of the row.
  Expr maskTail(Expr values, Expr k) const;

  /// For a format that is decoded as it is read, that of the decoded floats.
  Weight weight;
  Size rows;
  int64_t depth;
  /// With a stride for rows and one for units.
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
  /// For a format that is decoded as it is read.
  std::optional<PackedWeight> packed;
  Value groups;
};

/// Bytes of the words `low` and `high`, each chosen by a nibble of `selector`.
Expr permuteBytes(Expr low, Expr::Operand high, Expr::Operand selector);

} // namespace mlir::opmath::nvvm

#endif // OPMATH_LIB_TARGET_NVVM_MATRIX_H
