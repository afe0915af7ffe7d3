//===- LookUp.cpp - Short tables in registers -----------------------------===//

#include "LookUp.h"

#include "Kernel.h"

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

/// Looks up `indices` in a table of 16 bytes.
static Expr permuteBytes(Expr table, Expr indices, const Processor &cpu) {
  return permuteInParts(indices.resize(8) & 15, 16, [&](Expr part) {
    return callIntrinsic(cpu.has("avx2") ? "llvm.x86.ssse3.pshuf.b.128"
                                         : "llvm.aarch64.neon.tbl1",
                         table.getType(), {table, part});
  });
}

/// Looks up one register of indices in a table of at least one register of i32
/// entries.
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

Exprs cpu::splitIntoBytePlanes(Expr table) {
  int64_t count = table.getWidth() / 8;
  Expr bytes = reinterpret(table.bits(), table.getBuilder().getI8Type());
  return llvm::map_to_vector<4>(llvm::seq(count), [&](int64_t plane) {
    return pinToRegister(repeatLanes(takeEvery(bytes, plane, count), 32));
  });
}

/// Shuffles within each half of the registers. `getPosition` counts the 16
/// bytes of `first`'s half, and then those of `second`'s.
static Expr shuffleHalves(Expr first, Expr second,
                          function_ref<int64_t(int64_t)> getPosition) {
  return pickLanes(
      first, second,
      llvm::map_to_vector(llvm::seq<int64_t>(32), [&](int64_t byte) {
        int64_t position = getPosition(byte % 16);
        return position / 16 * 32 + byte / 16 * 16 + position % 16;
      }));
}

/// `bytes` as words, which LLVM does not merge with the shuffles that made
/// them.
static Expr toOpaqueWords(Expr bytes) {
  ImplicitLocOpBuilder &b = bytes.getBuilder();
  return fence(reinterpret(bytes, b.getI32Type()).bitcast(b.getF32Type()))
      .bits();
}

Expr cpu::lookUpNibble(ArrayRef<Expr> planes, Expr words, int64_t row) {
  ImplicitLocOpBuilder &b = words.getBuilder();
  // The lanes' first two bytes go before their last two. Interleaving the
  // planes then brings each pair of entries back to its lane.
  Expr bytes = reinterpret(words, b.getI8Type());
  Expr arranged = toOpaqueWords(shuffleHalves(bytes, bytes, [](int64_t byte) {
    return byte % 8 / 2 * 4 + byte / 8 * 2 + byte % 2;
  }));
  Expr indices = reinterpret(
      arranged.shiftRightUnsigned(row / 4 * 4) & 0x0f0f0f0f, b.getI8Type());
  auto lookUp = [&](Expr plane) {
    return callIntrinsic("llvm.x86.avx2.pshuf.b", plane.getType(),
                         {plane, indices});
  };
  auto lookUpPairs = [&](ArrayRef<Expr> two) {
    return toOpaqueWords(
        shuffleHalves(lookUp(two[0]), lookUp(two[1]), [&](int64_t byte) {
          return byte % 2 * 16 + row % 4 / 2 * 8 + byte / 2;
        }));
  };
  bool isSecond = row % 2 == 1;
  Expr high = lookUpPairs(planes.take_back(2));
  Expr entry = isSecond ? high & 0xffff0000 : high << 16;
  if (planes.size() == 4) {
    Expr low = lookUpPairs(planes.take_front(2));
    entry = entry | (isSecond ? low.shiftRightUnsigned(16) : low & 0xffff);
  }
  return entry.bitcast(b.getF32Type());
}
