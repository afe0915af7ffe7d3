//===- LookUp.h - Short tables in registers -------------------------------===//

#ifndef OPMATH_LIB_TARGET_CPU_LOOKUP_H
#define OPMATH_LIB_TARGET_CPU_LOOKUP_H

#include "../Common/Vectors.h"
#include "Processor.h"

namespace mlir::opmath::cpu {

/// The most entries that `lookUpInRegisters` takes.
int64_t getMaxRegisterEntries(const Processor &cpu);

/// `table[indices % table.getLanes()]`. Both are vectors whose lanes are a
/// power of two, and the indices are i32.
Expr lookUpInRegisters(Expr table, Expr indices, const Processor &cpu);

} // namespace mlir::opmath::cpu

#endif // OPMATH_LIB_TARGET_CPU_LOOKUP_H
