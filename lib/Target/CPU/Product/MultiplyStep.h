//===- MultiplyStep.h - One instruction's share of a product --------------===//

#ifndef OPMATH_LIB_TARGET_CPU_PRODUCT_MULTIPLYSTEP_H
#define OPMATH_LIB_TARGET_CPU_PRODUCT_MULTIPLYSTEP_H

#include "../../Common/Vectors.h"
#include "../Processor.h"

namespace mlir::opmath::cpu {

/// One vector multiply-accumulate. Each lane adds `depth` products of adjacent
/// operand elements to its sum: 1 for an FMA, 2 or 4 for a dot-product
/// instruction. No step saturates.
class MultiplyStep {
public:
  /// One product for each lane, all in `type`.
  static MultiplyStep ofElements(Type type, const Processor &cpu);
  /// Pairs of 16-bit integers, which hold any difference of 8-bit ones.
  static MultiplyStep ofWords(MLIRContext *context, const Processor &cpu);
  /// Pairs of bf16, summed in f32, if that is the faster way on the processor.
  static std::optional<MultiplyStep> ofHalves(MLIRContext *context,
                                              const Processor &cpu);
  /// Four 8-bit integers for each lane, if the processor supports that. The
  /// right operands are unsigned if `rhsBits` is less than 8. VNNI needs one
  /// side to be unsigned.
  static std::optional<MultiplyStep> ofBytes(MLIRContext *context,
                                             const Processor &cpu,
                                             int64_t rhsBits,
                                             bool prefersUnsignedLeft);
  /// Describes the operands of AMX, which multiplies them itself: pairs of
  /// bf16, or fours of 8-bit integers.
  static MultiplyStep ofMatrices(Type lhs, Type rhs, const Processor &cpu);

  /// Whether the operands are bytes. A byte cannot hold a code minus its zero
  /// point, so zero points are then applied to the sums.
  bool takesBytes() const { return depth == 4; }
  bool takesHalves() const { return lhsType.isBF16(); }
  /// The elements in a register of either operand.
  int64_t getSpan() const { return lanes * depth; }

  Expr createZero(ImplicitLocOpBuilder &b) const;
  Expr multiply(Expr lhs, Expr rhs, Expr partials) const;
  /// Converts the partial sums of `multiply` to `lanes` elements of `sumType`.
  Expr finish(Expr partials) const;

  Type lhsType, rhsType, sumType;
  int64_t lanes = 0, depth = 1;
  /// The most products that a lane may take before `finish`.
  int64_t maxTerms = std::numeric_limits<int64_t>::max();

private:
  enum class Instruction : uint8_t {
    Portable,
    /// vpdpbusd, vpdpwssd, vdpbf16ps and sdot.
    Dot,
    /// vpmaddwd.
    WordPairs,
    /// vpmaddubsw, with partial sums of 16 bits.
    BytePairs,
    /// vpmaddubsw, whose sums leave 16 bits no room, and then vpmaddwd.
    WidenedBytePairs,
  };

  Instruction instruction = Instruction::Portable;
  std::string dotIntrinsic;
};

} // namespace mlir::opmath::cpu

#endif // OPMATH_LIB_TARGET_CPU_PRODUCT_MULTIPLYSTEP_H
