//===- Dialect.h - The dialect's handle, for MLIR's C API -----------------===//

#ifndef OPMATH_C_DIALECT_H
#define OPMATH_C_DIALECT_H

#include "mlir-c/IR.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Declares `mlirGetDialectHandle__opmath__`.
MLIR_DECLARE_CAPI_DIALECT_REGISTRATION(Opmath, opmath);

#ifdef __cplusplus
}
#endif

#endif // OPMATH_C_DIALECT_H
