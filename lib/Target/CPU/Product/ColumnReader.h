//===- ColumnReader.h - Read a weight a vector of columns at a time -------===//

#ifndef OPMATH_LIB_TARGET_CPU_PRODUCT_COLUMNREADER_H
#define OPMATH_LIB_TARGET_CPU_PRODUCT_COLUMNREADER_H

#include "Product.h"

namespace mlir::opmath::cpu {

/// Reads the right operands of a multiply step that has one column of the
/// weight in each lane. The weight may be packed or not.
class ColumnReader {
public:
  explicit ColumnReader(Product &product);

  /// Call this before the first read of each tile.
  void startTile();
  Parameters loadParameters(Expr k, Expr n) const;
  /// For a weight whose columns are adjacent in memory, returns the operand for
  /// row `first + offset + row`. That row must be in the group of `first`, and
  /// both `first` and `offset` must be multiples of the unit's rows. With
  /// `isScaled`, the weight's scale and offset are applied.
  Expr read(Expr first, Expr offset, int64_t row, Expr n,
            const Parameters &parameters, bool isScaled) const;
  /// For any other weight, loads and transposes a square, and returns the
  /// operands for `part` of the rows from `k` on.
  Exprs readSquare(Expr k, Expr n, Lanes part, bool isScaled) const;
  bool hasZero() const;
  /// Returns the operand value that stands for zero in each lane, in the type
  /// of the sums. Returns null if that value is 0.
  Expr getZero(const Parameters &parameters) const;

  /// Prefetching a block of the weight takes `countLines` calls of `prefetch`,
  /// one for each `line`.
  int64_t countLines(int64_t rows, int64_t columns) const;
  void prefetch(Expr k, Expr n, int64_t rows, int64_t columns, Expr line) const;
  /// Prefetches the block that `read` will reach shortly after the given one.
  /// In an unpacked weight, that block is `distance` rows further.
  void prefetchAhead(Expr first, Expr offset, Expr n, int64_t rows,
                     int64_t columns, int64_t distance) const;

private:
  Expr toOperand(Expr codes, const Parameters &parameters, bool isScaled) const;
  Expr readField(ArrayRef<Expr> unit, int64_t row, const Parameters &parameters,
                 bool isScaled) const;
  Expr joinRows(Expr position, int64_t row, Parameters parameters,
                bool isScaled) const;
  Expr convertField(ArrayRef<Expr> unit, int64_t row) const;
  Expr getTable() const;
  Expr lookUpHalves(Expr words, int64_t row) const;
  Expr scaleHalves(Expr words, int64_t row, const Parameters &parameters) const;
  Expr locateUnit(Expr k, Expr n) const {
    return packed->locateUnit({product.batchNumber, k, n});
  }
  /// The bytes of `rows` rows of a strip, with their share of the parameters.
  int64_t countBytes(int64_t rows) const;
  Expr applyScale(Expr value, const Parameters &parameters) const;
  /// The constant by which an operand exceeds the value of its code. `getZero`
  /// includes it, so it cancels with the zero point.
  int64_t getShift() const;

  Product &product;
  const Decoder &decoder;
  const Weight &weight;
  const MultiplyStep &step;
  const std::optional<PackedWeight> &packed;
  /// The tile's lookup table, split into one register for each byte of an
  /// entry. Empty if the table is not looked up that way.
  Exprs bytePlanes;
};

} // namespace mlir::opmath::cpu

#endif // OPMATH_LIB_TARGET_CPU_PRODUCT_COLUMNREADER_H
