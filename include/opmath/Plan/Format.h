//===- Format.h - Where the parts of a packed weight lie ------------------===//
//
// The weight is a batch of K by N matrices. Its lookup tables, if any, come
// first. The columns are cut into *strips* of `lanes` columns, so that each
// value of a strip is a vector with one lane for each column.
//
// With several lanes, a strip is one contiguous stream of memory. Each block of
// rows stores its parameters, then its groups. Each group stores its
// parameters, then its codes. Strips that a kernel reads together lie far
// apart, and each strip is followed by the one that the kernel reads next in
// its place, because memory is fastest on several long streams.
//
// With one lane, the format is *planar*: the codes and each parameter have a
// separate array, or *plane*, which holds one column after another.
//
// Codes are stored in *units*, each of a fixed number of rows. A lane's part of
// a unit is a string of bits, cut into 32-bit words and a shorter rest. `depth`
// is the number of rows that one multiply instruction takes for each lane. With
// a depth of 4, each byte of a word holds every fourth row, and continues in
// the same byte of the next word. Shifts and masks then give a register of
// bytes.
//
//===----------------------------------------------------------------------===//

#ifndef OPMATH_PLAN_FORMAT_H
#define OPMATH_PLAN_FORMAT_H

#include "opmath/Plan/Plan.h"

namespace mlir::opmath::plan {

/// The most strips that a kernel reads together. The columns are padded to a
/// multiple of this many strips.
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

/// Where a parameter or the codes lie, in bytes: the offset of the first value,
/// and the strides between strips, blocks and groups.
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
  /// The parameters that the format stores, in the order of the enum.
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
  /// The number of strips in one matrix, with padding.
  int64_t countStrips() const;
  int64_t countTableEntries() const { return hasTable ? 1 << bits : 0; }
  bool isPlanar() const { return lanes == 1; }
  /// Whether codes are bit fields, and not whole elements of the type `code`.
  bool hasFields() const { return bits < 8 || hasTable; }

  /// Whether each byte of a unit's words belongs to a string of its own.
  bool hasByteStrings() const { return hasFields() && depth == 4; }

  /// Sets `bits` to the narrowest supported width that is at least `leastBits`.
  void widenCodes(int64_t leastBits);
  /// Widens the codes until a group consists of whole units. Returns false if
  /// no width achieves that.
  bool fitUnits();

  int64_t getUnitRows() const;
  /// The bytes of one unit of a strip.
  int64_t getUnitBytes() const { return getUnitRows() * bits / 8 * lanes; }
  /// The first bit of `row` in its unit. Four-bit codes are ordered so that one
  /// mask extracts the operand of a multiply instruction.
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
  /// Returns the placements of the five parameters and of the codes, and the
  /// total size in bytes.
  std::pair<std::array<Placement, 6>, int64_t> layOut() const;
};

} // namespace mlir::opmath::plan

#endif // OPMATH_PLAN_FORMAT_H
