//===- Float8.h - 8-bit floats in integer arithmetic ----------------------===//

#ifndef OPMATH_LIB_TARGET_COMMON_FLOAT8_H
#define OPMATH_LIB_TARGET_COMMON_FLOAT8_H

#include "opmath/Support/Expr.h"

namespace mlir::opmath {

/// Extends an 8-bit float to f32.
Expr widenFloat8(Expr narrow);
/// An f32 rounded to `type`, ties to even.
Expr narrowToFloat8(Expr wide, FloatType type);
/// widenFloat8(narrowToFloat8(wide)), without leaving the 32-bit lanes.
Expr roundToFloat8(Expr wide, FloatType type);

/// Moves the bits of an e4m3fn into an f16. The f16 exponent has a larger bias,
/// so the result is too small by the factor `kE4M3OverHalf`.
Expr decodeE4M3AsHalf(Expr narrow);
constexpr double kE4M3OverHalf = 256;

} // namespace mlir::opmath

#endif // OPMATH_LIB_TARGET_COMMON_FLOAT8_H
