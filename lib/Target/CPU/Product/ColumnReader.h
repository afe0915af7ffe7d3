//===- ColumnReader.h - Read a weight a vector of columns at a time -------===//

#ifndef OPMATH_LIB_TARGET_CPU_PRODUCT_COLUMNREADER_H
#define OPMATH_LIB_TARGET_CPU_PRODUCT_COLUMNREADER_H

#include "Product.h"

namespace mlir::opmath::cpu {

/// Gives the right operands of a multiply step whose lanes are columns, from
/// the packed weight if there is one.
class ColumnReader {
public:
  explicit ColumnReader(Product &product);

  /// Must come before the reads of each tile.
  void startTile();
  Parameters loadParameters(Expr k, Expr n) const;
  /// For a weight with dense columns, the operand for row `first + offset +
  /// row`, which is in the group of `first`. Both `first` and `offset` are
  /// whole units. It has its scale and its offset if `isScaled`.
  Expr read(Expr first, Expr offset, int64_t row, Expr n,
            const Parameters &parameters, bool isScaled) const;
  /// For any other, the operands for `part` of the rows from `k` on, by
  /// transposing.
  Exprs readSquare(Expr k, Expr n, Lanes part, bool isScaled) const;
  bool hasZero() const;
  /// The operand that then stands for zero in each lane, in the type of the
  /// sums. Null if that is 0.
  Expr getZero(const Parameters &parameters) const;

  /// A block of the weight is fetched in this many steps, and this is one of
  /// them.
  int64_t countLines(int64_t rows, int64_t columns) const;
  void prefetch(Expr k, Expr n, int64_t rows, int64_t columns, Expr line) const;
  /// For a block that `read` gives now, requests the one that it will give a
  /// little later. In an unpacked weight that one is `distance` rows further.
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
  /// Those of `rows` of a strip, with their share of the parameters.
  int64_t countBytes(int64_t rows) const;
  Expr applyScale(Expr value, const Parameters &parameters) const;
  /// What is added to a code to make it an operand that includes its zero
  /// point.
  int64_t getShift() const;

  Product &product;
  const Decoder &decoder;
  const Weight &weight;
  const MultiplyStep &step;
  const std::optional<PackedWeight> &packed;
  /// The tile's table, if its bytes are looked up apart.
  Exprs bytePlanes;
};

} // namespace mlir::opmath::cpu

#endif // OPMATH_LIB_TARGET_CPU_PRODUCT_COLUMNREADER_H
