//===- Weight.h - What a kernel knows of its weight -----------------------===//

#ifndef OPMATH_LIB_TARGET_COMMON_WEIGHT_H
#define OPMATH_LIB_TARGET_COMMON_WEIGHT_H

#include "opmath/Dialect/Ops.h"
#include "opmath/Plan/Format.h"

namespace mlir::opmath {

/// A batch of matrices whose elements are `(code - zeroPoint) * scale`, plus an
/// offset if the format has one.
struct Weight {
  /// A weight that is read as the program stores or generates it.
  explicit Weight(Value codes, Value scale = {}, Value zeroPoint = {});
  /// A weight that is packed into `bytes`.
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
  /// The element types in which a kernel reads the codes and parameters. A type
  /// is null if the parameter is absent.
  Type codeType, scaleType, zeroPointType;
  /// `shape` is the batch, then K and N. `blocks` says how many elements along
  /// each dimension share a scale.
  SmallVector<int64_t> shape, blocks;
  /// Whether the zero point is subtracted in the type of the codes, so that the
  /// difference may wrap around. Only an embedding bag's table has this.
  bool wraps = false;
};

} // namespace mlir::opmath

#endif // OPMATH_LIB_TARGET_COMMON_WEIGHT_H
