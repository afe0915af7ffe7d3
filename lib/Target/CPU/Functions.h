//===- Functions.h - Elementary functions as vector arithmetic ------------===//
//
// Upstream's approximations mishandle subnormals, signed zeros and large
// arguments, so the CPU target has its own. The functions take f32 or f64
// unless noted. A lane's result never depends on the other lanes.
//
//===----------------------------------------------------------------------===//

#ifndef OPMATH_LIB_TARGET_CPU_FUNCTIONS_H
#define OPMATH_LIB_TARGET_CPU_FUNCTIONS_H

#include "Processor.h"
#include "opmath/Support/Expr.h"

namespace mlir::opmath::cpu {

Expr emitExp(Expr x, const Processor &cpu);
Expr emitExp2(Expr x, const Processor &cpu);
Expr emitExpm1(Expr x);
Expr emitTanh(Expr x);
Expr emitLog(Expr x);
Expr emitLog2(Expr x);
Expr emitLog1p(Expr x);
Expr emitSin(Expr x);
Expr emitCos(Expr x);
Expr emitTan(Expr x);
Expr emitAtan2(Expr y, Expr x);
Expr emitLog10(Expr x);
Expr emitErf(Expr x, const Processor &cpu);
Expr emitErfc(Expr x, const Processor &cpu);
Expr emitPow(Expr base, Expr exponent, const Processor &cpu);
Expr emitFmod(Expr x, Expr y);

// The approximations take only f32. Their error is a small fraction of an ulp
// of a 16-bit result.
Expr emitApproximateExp(Expr x, const Processor &cpu);
Expr emitApproximateErfc(Expr x, const Processor &cpu);

} // namespace mlir::opmath::cpu

#endif // OPMATH_LIB_TARGET_CPU_FUNCTIONS_H
