//===- TensorCores.cpp - mma.sync, and the words that it takes ------------===//

#include "TensorCores.h"

#include "mlir/Dialect/LLVMIR/NVVMDialect.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::nvvm;

Exprs nvvm::toWords(Expr vector) {
  return splitLanes(
      reinterpret(vector.bits(), vector.getBuilder().getI32Type()));
}

Expr nvvm::toPair(Expr word, Type type) {
  return reinterpret(makeVector(word), type);
}

Expr nvvm::permuteBytes(Expr low, Expr::Operand high, Expr::Operand selector) {
  ImplicitLocOpBuilder &b = low.getBuilder();
  return {b, NVVM::PermuteOp::create(b, low.getType(), low, low.like(high),
                                     low.like(selector),
                                     NVVM::PermuteMode::DEFAULT)};
}

Expr nvvm::maskAndSet(Expr word, int64_t mask, Expr bits) {
  return emitAssembly(word.getBuilder(), "lop3.b32 $0, $1, $2, $3, 0xea;",
                      "=r,r,r,r", word.getType(), {word, word.like(mask), bits},
                      /*isPure=*/true)
      .front();
}

static NVVM::MMATypes getMmaType(Type type) {
  if (isa<FloatType>(type))
    return type.isF16() ? NVVM::MMATypes::f16 : NVVM::MMATypes::bf16;
  return type.isUnsignedInteger() ? NVVM::MMATypes::u8 : NVVM::MMATypes::s8;
}

Expr nvvm::emitMma(Expr sums, ArrayRef<Expr> upper, ArrayRef<Expr> lower,
                   Type leftType, ArrayRef<Expr> right, Type rightType) {
  ImplicitLocOpBuilder &b = sums.getBuilder();
  auto operand = [&](Expr word) -> Value {
    return leftType.isF16() ? toPair(word, leftType) : word;
  };
  Type result = LLVM::LLVMStructType::getLiteral(
      b.getContext(), SmallVector<Type>(4, sums.getElementType()));
  std::array<int64_t, 3> shape = {kMmaM, kMmaN,
                                  256 / leftType.getIntOrFloatBitWidth()};
  Exprs lanes = splitLanes(sums);
  for (size_t i = 0; i < right.size(); i += 2) {
    Value product = NVVM::MmaOp::create(
        b, result,
        {operand(upper[i]), operand(lower[i]), operand(upper[i + 1]),
         operand(lower[i + 1])},
        {operand(right[i]), operand(right[i + 1])},
        llvm::to_vector_of<Value>(lanes), shape, std::nullopt,
        sums.isFloat() ? std::nullopt
                       : std::optional(NVVM::MMAIntOverflow::wrapped),
        std::array{getMmaType(leftType), getMmaType(rightType)},
        std::array{NVVM::MMALayout::row, NVVM::MMALayout::col});
    for (auto [position, lane] : llvm::enumerate(lanes))
      lane = {b, LLVM::ExtractValueOp::create(b, product,
                                              static_cast<int64_t>(position))};
  }
  return makeVector(lanes);
}
