//===- Dialect.cpp - The dialect's handle, for MLIR's C API ---------------===//

#include "opmath-c/Dialect.h"

#include "mlir/CAPI/Registration.h"
#include "opmath/Dialect/Dialect.h"

MLIR_DEFINE_CAPI_DIALECT_REGISTRATION(Opmath, opmath,
                                      mlir::opmath::OpmathDialect)
