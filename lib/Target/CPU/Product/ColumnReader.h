//===- ColumnReader.h - Read a weight a vector of columns at a time -------===//

#ifndef OPMATH_LIB_TARGET_CPU_PRODUCT_COLUMNREADER_H
#define OPMATH_LIB_TARGET_CPU_PRODUCT_COLUMNREADER_H

#include "Packing.h"
#include "Product.h"

namespace mlir::opmath::cpu {

/// Gives the right operands of a multiply step whose lanes are columns, from
/// the packed weight if there is one.
class ColumnReader {
public:
  explicit ColumnReader(Product &product);

  bool isPacked() const { return layout.has_value(); }
  /// Whether `read` can be used. Otherwise `readSquare` can.
  bool isDirect() const {
    return isPacked() || decoder.getDenseAxis() == Axis::N;
  }
  /// Whether the packed weight is itself what a panel would hold.
  bool needsNoDecoding() const;
  /// The rows that `read` gives.
  int64_t getRows() const { return layout ? layout->laneRows : step.depth; }

  Parameters loadParameters(Expr k, Expr n) const;
  /// The operands for the rows from `first + offset` on, which are in the group
  /// of `first`. They are multiplied by their scale if `isScaled`.
  Exprs read(Expr first, Expr offset, Expr n, const Parameters &parameters,
             bool isScaled) const;
  /// The operands for `part` of the rows from `k` on, by transposing.
  Exprs readSquare(Expr k, Expr n, Lanes part, bool isScaled) const;
  /// Whether operands still include their zero point, which is then taken from
  /// the sums.
  bool leavesZero(bool isScaled) const;
  /// The operand that then stands for zero in each lane, in the type of the
  /// sums. Null if that is 0.
  bool hasZero() const;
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
  Exprs splitNibbles(Expr words, const Parameters &parameters,
                     bool isScaled) const;
  Exprs lookUpHalves(Expr words) const;
  Exprs scaleHalves(Expr words, const Parameters &parameters) const;
  Expr applyScale(Expr value, const Parameters &parameters) const;
  /// What is added to a code to make it an operand that includes its zero
  /// point.
  int64_t getShift() const;

  Product &product;
  const Decoder &decoder;
  const Weight &weight;
  const MultiplyStep &step;
  std::optional<PackedLayout> layout;
  Buffer packed;
};

} // namespace mlir::opmath::cpu

#endif // OPMATH_LIB_TARGET_CPU_PRODUCT_COLUMNREADER_H
