//===- Weight.h - What a kernel knows of its weight -----------------------===//

#ifndef OPMATH_LIB_TARGET_COMMON_WEIGHT_H
#define OPMATH_LIB_TARGET_COMMON_WEIGHT_H

#include "opmath/Dialect/Ops.h"
#include "opmath/Plan/Format.h"

namespace mlir::opmath {

/// A batch of matrices whose elements are `(code - zeroPoint) * scale`, plus an
/// offset if the format has one.
struct Weight {
  /// One that is read as the program stores or generates it.
  explicit Weight(Value codes, Value scale = {}, Value zeroPoint = {});
  /// One that is packed into `bytes`.
  explicit Weight(const plan::Format &format, Value bytes = {});
  static Weight of(plan::ProductOp op);
  static Weight of(EmbeddingBagOp op);

  /// How many rows share a scale.
  int64_t getGroupSize() const { return blocks.end()[-2]; }
  bool hasGroups() const { return getGroupSize() != shape.end()[-2]; }
  bool isGenerated() const { return codes.getDefiningOp<plan::GenerateOp>(); }
  bool hasFields() const { return format && format->hasFields(); }
  bool hasTable() const { return format && format->hasTable; }
  bool hasOffset() const {
    return format && (*format)[plan::Parameter::Offset];
  }
  /// Whether the codes are packed integers of four bits.
  bool hasNibbles() const {
    return hasFields() && format->bits == 4 && !hasTable();
  }

  /// A packed weight has its bytes as `codes`, and no other tensor.
  Value codes, scale, zeroPoint;
  std::optional<plan::Format> format;
  /// The types in which a kernel gets them. Null for what is absent.
  Type codeType, scaleType, zeroPointType;
  /// The batch, then K and N, and how many elements along each share a scale.
  SmallVector<int64_t> shape, blocks;
  /// Whether the difference is taken in the type of the codes, as only a bag's
  /// can be.
  bool wraps = false;
};

} // namespace mlir::opmath

#endif // OPMATH_LIB_TARGET_COMMON_WEIGHT_H
