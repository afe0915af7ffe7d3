//===- Passes.h - From opmath to upstream dialects ------------------------===//

#ifndef OPMATH_CONVERSION_PASSES_H
#define OPMATH_CONVERSION_PASSES_H

#include "mlir/Pass/Pass.h"

namespace mlir::opmath {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "opmath/Conversion/Passes.h.inc"

} // namespace mlir::opmath

#endif // OPMATH_CONVERSION_PASSES_H
