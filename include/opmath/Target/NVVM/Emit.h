//===- Emit.h - From a lowered module to a file's contents ----------------===//

#ifndef OPMATH_TARGET_NVVM_EMIT_H
#define OPMATH_TARGET_NVVM_EMIT_H

#include "mlir/IR/BuiltinOps.h"
#include "opmath/Target/Output.h"

namespace mlir::opmath::nvvm {

/// Translates `module`, the result of `--opmath-to-nvvm`, for `chip`.
/// `libdevice` is the path of NVIDIA's math library. If the path is empty, the
/// usual places are searched.
FailureOr<std::string> emit(ModuleOp module, StringRef chip,
                            StringRef libdevice, Output output);

} // namespace mlir::opmath::nvvm

#endif // OPMATH_TARGET_NVVM_EMIT_H
