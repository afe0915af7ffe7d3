//===- Matrix.h - An operand as rows of codes -----------------------------===//

#ifndef OPMATH_LIB_TARGET_NVVM_MATRIX_H
#define OPMATH_LIB_TARGET_NVVM_MATRIX_H

#include "../Common/PackedWeight.h"
#include "../Common/Products.h"
#include "Kernel.h"

namespace mlir::opmath::nvvm {

/// The parameters of a *run* of adjacent codes in one row, as they are stored.
/// They are converted only when they are used, so that no instruction waits for
/// the loads before then.
struct RunParameters {
  /// Returns the parameters with no scale and no offset.
  RunParameters keepZeroPoint() const;
  /// The adjacent codes that share all their parameters.
  int64_t countSharingCodes() const;

  int64_t codes = 0;
  /// For each plan::Parameter, null or a vector of its bits. Each lane serves
  /// an equal share of the run.
  std::array<Expr, 5> vectors = {};
};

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

  int64_t getCodeBits() const;
  /// A *unit* is one element in memory: a code, or a byte of bit fields.
  template <typename Integer>
  Integer countUnits(Integer codes) const {
    return weight.hasFields() ? (codes >> 3) * getCodeBits() : codes;
  }
  int64_t getRowBytes() const { return sizeK * getCodeBits() / 8; }
  /// The fewest codes that can be read at once.
  int64_t getGranule() const {
    return weight.hasFields() ? weight.format->getUnitRows() : 1;
  }
  /// The fewest codes that fill a whole number of vectors of 128 bits.
  int64_t countCodesFillingVectors() const {
    return 128 / std::gcd(128, getCodeBits());
  }
  /// Whether the codes are bit fields that reach 16 bits only through f32,
  /// whatever the type of their scales.
  bool hasCostlyFields() const {
    return weight.hasFields() && (!weight.hasNibbles() || weight.hasOffset());
  }
  /// Whether all matrices along `dim` of the batch are the same one.
  bool isSharedAlong(unsigned dim) const { return whole.strides[dim] == 0; }
  bool isDense() const { return units.strides[1] == 1 || sizeK == 1; }
  /// Whether `load` computes the codes, which then are not in memory.
  bool isComputed() const { return !units.memref; }
  /// How many codes of a row share their scale and zero point.
  int64_t getGroupSize() const { return blocks.back(); }
  bool hasGroups() const { return getGroupSize() != sizeK; }
  /// Whether a row's scale, if it has one, is left to be applied to its
  /// finished sums.
  bool defersScale() const {
    return !hasGroups() && !weight.hasOffset() && !weight.hasTable();
  }

  /// Whether TMA can copy the matrix's tiles.
  bool suitsBulkCopies() const;
  /// Adds a tensor map for tiles of `boxRows` by `boxBytes`.
  Value createTensorMap(int64_t boxRows, int64_t boxBytes) const;
  /// The coordinates of a tile's corner in that tensor map.
  Exprs getMapCoordinates(Expr row, Expr byte) const;
  /// Prefetches the `part`th piece of `bytes` bytes of `row`. Part 0 also
  /// prefetches the row's parameters.
  void prefetch(Expr row, int64_t bytes, Expr part) const;

  /// The position in `units` of a row's `unit`. A row index past the end gives
  /// the last row.
  Expr locate(Expr row, Expr unit) const;
  /// Loads the units that hold `count` codes. `k` must be a multiple of
  /// `count`, here and below.
  Expr load(Expr row, Expr k, int64_t count) const;
  /// Loads all parameters of those codes but a deferred scale.
  RunParameters loadParameters(Expr row, Expr k, int64_t count) const;
  /// The deferred scale of `row` as a `type`, or null if there is none.
  Expr loadDeferredScale(Expr row, Type type) const;
  /// Has each lane of the warp load one entry of a short lookup table. All
  /// lanes must then decode together, since they look codes up by shuffles.
  void spreadTableOverLanes();

  // MatrixDecoding.cpp defines the functions below.

  /// The parameters of one code of `run`.
  Parameters getParameters(const RunParameters &run, int64_t code) const;
  /// Applies the zero point, the scale and the offset to a vector of numbers.
  Expr applyParameters(Expr values, const Parameters &parameters) const;
  /// Splits `units`, which hold nibbles or whole elements, into one lane for
  /// each code.
  Expr unpack(Expr units) const;
  /// Decodes `count` codes from `first` on, of the run that `units` hold.
  Expr decode(Expr units, const RunParameters &run, Type type, int64_t first,
              int64_t count) const;
  Expr decode(Expr units, const RunParameters &run, Type type) const {
    return decode(units, run, type, 0, run.codes);
  }
  /// Decodes to f32 `count` codes from `first` on, of the bit fields in
  /// `words`.
  Expr decodeFields(ArrayRef<Expr> words, int64_t first, int64_t count,
                    Parameters parameters) const;
  /// Loads and decodes, with every parameter. A single lane may call this, and
  /// a product's `groups` may be irregular.
  Expr read(Expr row, Expr k, int64_t count, Type type) const;
  /// `values`, from `k` on, with zeros past the end of the row.
  Expr maskTail(Expr values, Expr k) const;

  Weight weight;
  Size rows;
  int64_t sizeK;
  /// The current matrix in memory, with a stride for rows and one for units.
  Buffer units;

private:
  /// The values of one parameter.
  struct Grid {
    Buffer buffer;
    /// The codes of a row that share a value.
    int64_t codes;
  };

  void placePlanes();
  /// The dimensions of the batch along which matrices differ, innermost first.
  SmallVector<unsigned> getStridedBatchDims() const;
  Expr locateParameter(const Grid &grid, Expr row, Expr k) const;
  Expr loadParameter(const Grid &grid, Expr row, Expr k, int64_t count) const;
  RunParameters loadAllParameters(Expr row, Expr k, int64_t count) const;
  /// The entry of the current matrix's table for the low bits of `code`.
  Expr loadTableEntry(Expr code) const;

  Kernel &kernel;
  /// The batch, then rows and codes.
  SmallVector<int64_t> shape, blocks;
  Sizes sizes;
  Buffer whole;
  /// Indexed by plan::Parameter.
  std::array<std::optional<Grid>, 5> grids;
  Exprs batch;
  bool isRight;
  /// The product's `groups`, or null.
  Value groups;
  /// Set by `spreadTableOverLanes`.
  Expr ownTableEntry;
};

/// Loads `count` adjacent elements of `buffer`, from a multiple of `count` on.
/// If that is no power of two, they must be bytes, and are returned as words.
Expr loadAdjacent(const Buffer &buffer, Expr position, int64_t count);

} // namespace mlir::opmath::nvvm

#endif // OPMATH_LIB_TARGET_NVVM_MATRIX_H
