//===- Backend.h - Run LLVM's optimizer and code generator ----------------===//

#ifndef OPMATH_LIB_TARGET_COMMON_BACKEND_H
#define OPMATH_LIB_TARGET_COMMON_BACKEND_H

#include "mlir/Support/LLVM.h"
#include "opmath/Target/Output.h"
#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"

namespace mlir::opmath {

/// Runs the LLVM passes in `pipeline` on `code`, and returns LLVM IR, assembly
/// or, for an artifact, an object file.
std::string runBackend(llvm::Module &code, llvm::TargetMachine &machine,
                       StringRef pipeline, Output output);

} // namespace mlir::opmath

#endif // OPMATH_LIB_TARGET_COMMON_BACKEND_H
