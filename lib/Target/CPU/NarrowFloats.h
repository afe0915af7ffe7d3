//===- NarrowFloats.h - f16, bf16 and fp8 in integer arithmetic -----------===//

#ifndef OPMATH_LIB_TARGET_CPU_NARROWFLOATS_H
#define OPMATH_LIB_TARGET_CPU_NARROWFLOATS_H

#include "Processor.h"
#include "opmath/Support/Expr.h"

namespace mlir::opmath::cpu {

/// A narrow float as f32.
Expr widenFloat(Expr narrow);
/// An f32 rounded to the narrow `type`, ties to even.
Expr narrowFloat(Expr wide, FloatType type, const Processor &cpu);
/// widenFloat(narrowFloat(wide)), without leaving the 32-bit lanes.
Expr roundFloat(Expr wide, FloatType type, const Processor &cpu);

/// Whole pairs of registers of f32, rounded by AVX-512's instruction, which
/// flushes subnormals.
Expr flushToBF16(Expr wide);

/// An e4m3fn's bits moved into an f16, whose exponent has a larger bias. So the
/// result is too small by this factor.
Expr decodeE4M3AsHalf(Expr narrow);
constexpr double kE4M3OverHalf = 256;

} // namespace mlir::opmath::cpu

#endif // OPMATH_LIB_TARGET_CPU_NARROWFLOATS_H
