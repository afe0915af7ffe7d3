//===- TensorCores.h - mma.sync, and the words that it takes --------------===//

#ifndef OPMATH_LIB_TARGET_NVVM_TENSORCORES_H
#define OPMATH_LIB_TARGET_NVVM_TENSORCORES_H

#include "Kernel.h"

namespace mlir::opmath::nvvm {

/// The M and N of one mma.sync. Its K is 256 bits of operand elements.
constexpr int64_t kMmaM = 16, kMmaN = 8;
/// With more terms, a sum of products of bytes might overflow an i32.
constexpr int64_t kMaxIntegerTerms = 1 << 15;

/// `sums + left @ right^T`, on elements of f16, bf16, i8 or ui8.
///
/// Lane `4 * g + t` passes rows `g` and `g + 8` of `left` as `upper` and
/// `lower`, and row `g` of `right`. It may pass any part of K, as long as that
/// is the same even number of words from all three rows. The lane holds the
/// four sums of its two rows with columns `2 * t` and `2 * t + 1`.
Expr emitMma(Expr sums, ArrayRef<Expr> upper, ArrayRef<Expr> lower,
             Type leftType, ArrayRef<Expr> right, Type rightType);

/// The bits of a vector, as i32 scalars.
Exprs toWords(Expr vector);
/// An i32 as a vector of two floats of `type`.
Expr toPair(Expr word, Type type);
/// Bytes of the words `low` and `high`, each chosen by a nibble of `selector`.
Expr permuteBytes(Expr low, Expr::Operand high, Expr::Operand selector);
/// Masks `word` and sets `bits` in it, with one instruction. With constant
/// operands, ptxas would emit two.
Expr maskAndSet(Expr word, int64_t mask, Expr bits);

} // namespace mlir::opmath::nvvm

#endif // OPMATH_LIB_TARGET_NVVM_TENSORCORES_H
