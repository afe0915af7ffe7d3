//===- Passes.h - The constant folder -------------------------------------===//

#ifndef OPMATH_FOLDING_PASSES_H
#define OPMATH_FOLDING_PASSES_H

#include "mlir/Pass/Pass.h"

namespace mlir::opmath {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "opmath/Folding/Passes.h.inc"

} // namespace mlir::opmath

#endif // OPMATH_FOLDING_PASSES_H
