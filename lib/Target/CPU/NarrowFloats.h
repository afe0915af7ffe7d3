//===- NarrowFloats.h - f16, bf16 and fp8 in integer arithmetic -----------===//

#ifndef OPMATH_LIB_TARGET_CPU_NARROWFLOATS_H
#define OPMATH_LIB_TARGET_CPU_NARROWFLOATS_H

#include "../Common/Float8.h"
#include "Processor.h"

namespace mlir::opmath::cpu {

/// Extends a narrow float to f32.
Expr widenFloat(Expr narrow);
/// An f32 rounded to the narrow `type`, ties to even.
Expr narrowFloat(Expr wide, FloatType type, const Processor &cpu);
/// widenFloat(narrowFloat(wide)), without leaving the 32-bit lanes.
Expr roundFloat(Expr wide, FloatType type, const Processor &cpu);

/// Rounds f32 to bf16 for an instruction that treats subnormals as zero, so
/// they may already be flushed here. `wide` must fill whole pairs of registers.
Expr roundBF16Operand(Expr wide, const Processor &cpu);

} // namespace mlir::opmath::cpu

#endif // OPMATH_LIB_TARGET_CPU_NARROWFLOATS_H
