//===- NarrowFloats.h - f16, bf16 and fp8 in integer arithmetic -----------===//

#ifndef OPMATH_LIB_TARGET_CPU_NARROWFLOATS_H
#define OPMATH_LIB_TARGET_CPU_NARROWFLOATS_H

#include "../Common/Float8.h"
#include "Processor.h"

namespace mlir::opmath::cpu {

/// A narrow float as f32.
Expr widenFloat(Expr narrow);
/// An f32 rounded to the narrow `type`, ties to even.
Expr narrowFloat(Expr wide, FloatType type, const Processor &cpu);
/// widenFloat(narrowFloat(wide)), without leaving the 32-bit lanes.
Expr roundFloat(Expr wide, FloatType type, const Processor &cpu);

/// Whole pairs of registers of f32, rounded for an instruction that takes
/// subnormals for zero. So they may be flushed here already.
Expr roundBF16Operand(Expr wide, const Processor &cpu);

} // namespace mlir::opmath::cpu

#endif // OPMATH_LIB_TARGET_CPU_NARROWFLOATS_H
