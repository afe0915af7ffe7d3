//===- Passes.h - From other dialects to opmath ---------------------------===//

#ifndef OPMATH_IMPORT_PASSES_H
#define OPMATH_IMPORT_PASSES_H

#include "mlir/Pass/Pass.h"

namespace mlir::opmath {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "opmath/Import/Passes.h.inc"

/// Lets torch-mlir's ops and types be parsed in generic form. It is for tools
/// that do not link torch-mlir, whose dialect has the same name.
void registerOpaqueTorchDialect(DialectRegistry &registry);

} // namespace mlir::opmath

#endif // OPMATH_IMPORT_PASSES_H
