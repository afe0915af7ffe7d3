//===- LookUp.cpp - Short tables in registers -----------------------------===//

#include "LookUp.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::cpu;

int64_t cpu::getMaxRegisterEntries(const Processor &cpu) {
  return cpu.getVectorBytes() == 64 ? 64 : 16;
}

/// `vector`, repeated until it has at least `lanes`.
static Expr repeatLanes(Expr vector, int64_t lanes) {
  return concatenate(
      Exprs(std::max<int64_t>(lanes / vector.getLanes(), 1), vector));
}

/// Applies `permute` to each `width` of the indices.
static Expr permuteInParts(Expr indices, int64_t width,
                           function_ref<Expr(Expr)> permute) {
  Expr padded = repeatLanes(indices, width);
  Exprs parts;
  for (int64_t start = 0; start < padded.getLanes(); start += width)
    parts.push_back(permute(slice(padded, start, width)));
  return slice(concatenate(parts), 0, indices.getLanes());
}

/// For a table of 16 bytes.
static Expr permuteBytes(Expr table, Expr indices, const Processor &cpu) {
  return permuteInParts(indices.resize(8) & 15, 16, [&](Expr part) {
    return callIntrinsic(cpu.has("avx2") ? "llvm.x86.ssse3.pshuf.b.128"
                                         : "llvm.aarch64.neon.tbl1",
                         table.getType(), {table, part});
  });
}

/// For one register of indices, and at least one register of i32 entries.
static Expr permuteWords(Expr table, Expr indices, const Processor &cpu) {
  ImplicitLocOpBuilder &b = table.getBuilder();
  int64_t count = table.getLanes(), width = indices.getLanes();
  Type type = indices.getType();
  if (!cpu.has("avx2")) {
    Exprs operands;
    for (int64_t start = 0; start < 16; start += width)
      operands.push_back(reinterpret(
          slice(repeatLanes(table, 16), start, width), b.getI8Type()));
    // Each lane asks for the four bytes of its entry.
    operands.push_back(
        reinterpret((indices & 15) * 0x04040404 + 0x03020100, b.getI8Type()));
    return reinterpret(callIntrinsic("llvm.aarch64.neon.tbl4",
                                     operands.back().getType(), operands),
                       b.getI32Type());
  }
  if (count == width)
    return callIntrinsic(width == 16 ? "llvm.x86.avx512.permvar.si.512"
                                     : "llvm.x86.avx2.permd",
                         type, {table, indices});
  Expr low = slice(table, 0, count / 2),
       high = slice(table, count / 2, count / 2);
  if (count == 32 && width == 16)
    return callIntrinsic("llvm.x86.avx512.vpermi2var.d.512", type,
                         {low, indices, high});
  // A blend reads the sign, so the bit that chooses a half is moved there.
  return ((indices << (32 - llvm::Log2_64(count))) < 0)
      .select(permuteWords(high, indices, cpu),
              permuteWords(low, indices, cpu));
}

Expr cpu::lookUpInRegisters(Expr table, Expr indices, const Processor &cpu) {
  Type element = table.getElementType();
  unsigned bits = table.getWidth();
  if (bits == 8 && table.getLanes() <= 16)
    return permuteBytes(repeatLanes(table.bits(), 16), indices, cpu)
        .bitcast(element);
  int64_t width = cpu.getVectorBytes() / 4;
  Expr words = repeatLanes(table.bits().resizeUnsigned(32), width);
  return permuteInParts(
             indices, width,
             [&](Expr part) { return permuteWords(words, part, cpu); })
      .resize(bits)
      .bitcast(element);
}
