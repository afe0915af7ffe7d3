//===- PackedWeight.h - Read and write the bytes of a format --------------===//

#ifndef OPMATH_LIB_TARGET_COMMON_PACKEDWEIGHT_H
#define OPMATH_LIB_TARGET_COMMON_PACKEDWEIGHT_H

#include "Buffer.h"
#include "opmath/Plan/Format.h"

namespace mlir::opmath {

/// The scale, the zero point and the offset of some codes. Each parameter is
/// null, a scalar that all lanes share, or a vector. The offset is an f32, and
/// the others have the types that the Weight names.
struct Parameters {
  /// Multiplies the parameters of a group by those of its block. `getStored` is
  /// called for each one that `format` has.
  static Parameters combine(const plan::Format &format,
                            function_ref<Expr(plan::Parameter)> getStored);

  Expr scale, zeroPoint, offset;
};

/// Row `k` of the strip that starts at column `n` of a matrix.
struct StripRow {
  Expr matrix, k, n;
};

/// Emits the addressing, loads and stores of a packed weight. Every value is a
/// vector with a lane for each column of a strip. Plan/Format.h defines strips,
/// units and groups.
class PackedWeight {
public:
  PackedWeight(plan::Format format, Buffer bytes)
      : format(std::move(format)), bytes(std::move(bytes)) {}

  /// The first byte of the unit that starts at `row`.
  Expr locateUnit(StripRow row) const;
  /// The bytes from a unit to the one `rows` later in its group.
  Expr skipRows(Expr rows) const;
  Expr locate(plan::Parameter which, StripRow row) const;
  Expr locateTable(Expr matrix) const;

  /// `count` elements from the byte `position` on.
  Expr load(Expr position, int64_t count, Type element) const;
  void store(Expr values, Expr position) const;

  /// The bits of the unit at `position`, as i32 words.
  Exprs loadUnit(Expr position) const;
  /// `codes` has the i32 bits of each of the unit's rows.
  void storeUnit(ArrayRef<Expr> codes, Expr position) const;
  /// Shifts the code in `row` of a unit down to bit 0. The bits above the code
  /// are unspecified.
  Expr shiftCodeDown(ArrayRef<Expr> unit, Expr row) const;
  /// The codes of four rows from `row` on, in a format with strings of bytes.
  Expr extractBytes(ArrayRef<Expr> unit, int64_t row) const;
  /// The entries of a matrix's table for the i32 `codes`, from memory.
  Expr lookUp(Expr codes, Expr matrix) const;

  Parameters loadParameters(StripRow row) const;
  /// Decodes the weight in `row` of `unit` to an f32. This path is slower than
  /// a target's own decoders, but takes any format and any row.
  Expr decode(ArrayRef<Expr> unit, Expr row, Expr matrix,
              const Parameters &parameters) const;
  /// Applies the zero point, the scale and the offset to `value`, the f32 that
  /// a code stands for.
  Expr applyParameters(Expr value, const Parameters &parameters) const;

  const plan::Format format;
  const Buffer bytes;

private:
  Expr locateGroup(const plan::Placement &place, StripRow row) const;
};

} // namespace mlir::opmath

#endif // OPMATH_LIB_TARGET_COMMON_PACKEDWEIGHT_H
