//===- LLVMPatterns.h - From a kernel's dialects to LLVM's ----------------===//

#ifndef OPMATH_LIB_TARGET_COMMON_LLVMPATTERNS_H
#define OPMATH_LIB_TARGET_COMMON_LLVMPATTERNS_H

#include "mlir/Conversion/LLVMCommon/TypeConverter.h"

namespace mlir::opmath {

/// Adds the conversions to LLVM of the upstream dialects in which every target
/// writes its kernels.
void populateKernelToLLVMPatterns(LLVMTypeConverter &converter,
                                  RewritePatternSet &patterns);

} // namespace mlir::opmath

#endif // OPMATH_LIB_TARGET_COMMON_LLVMPATTERNS_H
