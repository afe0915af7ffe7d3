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

/// Cuts a table of 16 bf16 or f32 into one register for each byte of an entry.
Exprs splitIntoBytePlanes(Expr table);

/// With AVX2, the f32 entry for one nibble in each of `words`: that of byte
/// `row % 4`, and the high one if `row` is 4 or more. vpshufb looks up 32
/// nibbles at once, and the rows share that work.
Expr lookUpNibble(ArrayRef<Expr> planes, Expr words, int64_t row);

} // namespace mlir::opmath::cpu

#endif // OPMATH_LIB_TARGET_CPU_LOOKUP_H
