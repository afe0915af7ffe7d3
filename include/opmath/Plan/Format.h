//===- Format.h - Where the parts of a packed weight lie ------------------===//
//
// The tables come first. The columns are cut into *strips* of `lanes`, and each
// value of a strip is a vector with one lane for each column.
//
// With several lanes, a strip is one stream of memory. Each block of its rows
// has the block's parameters, then its groups. Each group has its parameters,
// then its codes. Strips that a kernel reads side by side lie far apart, and
// each is followed by the one that takes its place, since memory is fastest for
// several long streams.
//
// With one lane, the codes and each parameter have a plane of their own, which
// holds one column after another.
//
// Codes come in *units* of some rows. A lane's part of a unit is a string of
// bits, which is cut into words of 32 bits and a shorter rest. With a depth of
// 4, each of a word's bytes continues in the same byte of the next word, and
// has every fourth row. So shifts and masks give a register of bytes.
//
//===----------------------------------------------------------------------===//

#ifndef OPMATH_PLAN_FORMAT_H
#define OPMATH_PLAN_FORMAT_H

#include "opmath/Plan/Plan.h"

namespace mlir::opmath::plan {

/// The most strips that a kernel reads side by side. Columns are padded to as
/// many.
constexpr int64_t kMaxBlockVectors = 4;
/// Without groups, the rows of a strip are padded to a multiple of this.
constexpr int64_t kIntegerRows = 32;
/// The rows in a word of four-bit codes. Every group is a multiple of it.
constexpr int64_t kNibbleRows = 8;

enum class Parameter : uint8_t {
  Scale,
  ZeroPoint,
  Offset,
  BlockScale,
  BlockOffset
};

/// The bytes to the first of something, and from each strip, block and group to
/// the next.
struct Placement {
  int64_t start = 0, strip = 0, block = 0, group = 0;
};

/// The fields of a FormatAttr, which can be changed one by one, and the layout
/// that follows from them.
struct Format {
  static Format of(FormatAttr attribute);
  FormatAttr getAttr() const;

  Type &operator[](Parameter which) { return types[static_cast<int>(which)]; }
  Type operator[](Parameter which) const {
    return types[static_cast<int>(which)];
  }
  /// The parameters that it has, in order.
  SmallVector<Parameter> getParameters() const;
  /// The rows that share one value of a parameter.
  int64_t getRowsOf(Parameter which) const {
    return which >= Parameter::BlockScale ? block : group;
  }
  /// The types of the operands of an `opmath_plan.pack`.
  SmallVector<RankedTensorType> getOperandTypes() const;

  int64_t getRows() const { return shape.end()[-2]; }
  /// The rows of a strip with their padding.
  int64_t countStoredRows() const;
  int64_t countMatrices() const;
  /// Those of one matrix.
  int64_t countStrips() const;
  int64_t countTableEntries() const { return hasTable ? 1 << bits : 0; }
  bool isPlanar() const { return lanes == 1; }
  /// Whether codes are bit fields, and not whole elements of the type `code`.
  bool hasFields() const { return bits < 8 || hasTable; }

  /// Whether each byte of a unit's words belongs to a string of its own.
  bool hasByteStrings() const { return hasFields() && depth == 4; }

  /// Gives the codes the first width that a format can have from `leastBits`
  /// on.
  void widenCodes(int64_t leastBits);
  /// Widens the codes until their units divide the groups. Returns whether they
  /// then do.
  bool fitUnits();

  int64_t getUnitRows() const;
  /// The bytes of one unit of a strip.
  int64_t getUnitBytes() const { return getUnitRows() * bits / 8 * lanes; }
  /// The first bit of `row` in its unit. Four-bit codes are in the order in
  /// which one mask gives what a multiply step takes.
  template <typename Integer>
  Integer getBitPosition(Integer row) const {
    if (hasByteStrings()) {
      Integer inString = (row >> 2) * bits;
      return (inString >> 3) * 32 + (row & 3) * 8 + (inString & 7);
    }
    if (bits != 4)
      return row * bits;
    return (depth == 2 ? (row & 1) * 4 + (row >> 1)
                       : (row & 3) * 2 + (row >> 2)) *
           4;
  }

  Placement placeCodes() const { return layOut().first.back(); }
  Placement place(Parameter which) const {
    return layOut().first[static_cast<int>(which)];
  }
  int64_t getBytes() const { return layOut().second; }

  SmallVector<int64_t> shape;
  int64_t bits = 0;
  Type code;
  int64_t least = 0;
  bool hasTable = false;
  int64_t group = 0, block = 0;
  std::array<Type, 5> types;
  int64_t lanes = 1, depth = 1;

private:
  /// The places of the parameters and then of the codes, and all the bytes.
  std::pair<std::array<Placement, 6>, int64_t> layOut() const;
};

} // namespace mlir::opmath::plan

#endif // OPMATH_PLAN_FORMAT_H
