//===- MultiplyStep.cpp - One instruction's share of a product ------------===//

#include "MultiplyStep.h"

#include "../Kernel.h"
#include "opmath/Conversion/Elements.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::cpu;

/// The most terms that a lane can sum with vpmaddubsw. Each of its two 16-bit
/// halves holds 16 products of up to 15 * 128.
constexpr int64_t kMaxNibbleTerms = 32;

static bool hasVNNI(const Processor &cpu) {
  return cpu.has(cpu.getVectorBytes() == 64 ? "avx512vnni" : "avxvnni");
}

static std::string getVNNIIntrinsic(StringRef name, const Processor &cpu) {
  return ("llvm.x86.avx512." + name + "." + Twine(8 * cpu.getVectorBytes()))
      .str();
}

MultiplyStep MultiplyStep::ofElements(Type type, const Processor &cpu) {
  MultiplyStep step;
  step.lhsType = step.rhsType = step.sumType = type;
  step.lanes = cpu.getLanes(type);
  return step;
}

MultiplyStep MultiplyStep::ofWords(MLIRContext *context, const Processor &cpu) {
  MultiplyStep step = ofElements(IntegerType::get(context, 32), cpu);
  step.lhsType = step.rhsType = IntegerType::get(context, 16);
  step.depth = 2;
  if (hasVNNI(cpu)) {
    step.instruction = Instruction::Dot;
    step.dotIntrinsic = getVNNIIntrinsic("vpdpwssd", cpu);
  } else if (cpu.has("avx2")) {
    step.instruction = Instruction::WordPairs;
  }
  return step;
}

std::optional<MultiplyStep> MultiplyStep::ofHalves(MLIRContext *context,
                                                   const Processor &cpu) {
  // Intel's processors issue vdpbf16ps at half the rate of an FMA, or less.
  if (!cpu.has("avx512bf16") || !cpu.has("avx512vbmi") ||
      !cpu.getName().starts_with("znver"))
    return std::nullopt;
  MultiplyStep step = ofElements(Float32Type::get(context), cpu);
  step.lhsType = step.rhsType = BFloat16Type::get(context);
  step.depth = 2;
  step.instruction = Instruction::Dot;
  step.dotIntrinsic = "llvm.x86.avx512bf16.dpbf16ps.512";
  return step;
}

std::optional<MultiplyStep> MultiplyStep::ofBytes(MLIRContext *context,
                                                  const Processor &cpu,
                                                  int64_t rhsBits,
                                                  bool prefersUnsignedLeft) {
  MultiplyStep step = ofElements(IntegerType::get(context, 32), cpu);
  step.lhsType = IntegerType::get(context, 8);
  step.rhsType = IntegerType::get(context, 8, IntegerType::Unsigned);
  step.depth = 4;
  step.instruction = Instruction::Dot;
  if (hasVNNI(cpu)) {
    step.dotIntrinsic = getVNNIIntrinsic("vpdpbusd", cpu);
    if (prefersUnsignedLeft)
      std::swap(step.lhsType, step.rhsType);
  } else if (cpu.has("dotprod")) {
    step.rhsType = step.lhsType;
    step.dotIntrinsic = "llvm.aarch64.neon.sdot";
  } else if (rhsBits == 8) {
    return std::nullopt; // vpmaddubsw would saturate.
  } else if (cpu.has("avx2") && rhsBits > 4) {
    step.instruction = Instruction::WidenedBytePairs;
  } else if (cpu.has("avx2")) {
    step.instruction = Instruction::BytePairs;
    step.maxTerms = kMaxNibbleTerms;
  } else {
    step.instruction = Instruction::Portable;
  }
  return step;
}

MultiplyStep MultiplyStep::ofMatrices(Type lhs, Type rhs,
                                      const Processor &cpu) {
  Builder b(lhs.getContext());
  MultiplyStep step =
      ofElements(lhs.isBF16() ? Type(b.getF32Type()) : b.getI32Type(), cpu);
  step.lhsType = lhs;
  step.rhsType = rhs;
  step.depth = 32 / lhs.getIntOrFloatBitWidth();
  return step;
}

/// Adds adjacent products, into elements of twice the width.
static Expr multiplyPairs(Expr first, Expr second) {
  std::string name = first.getWidth() == 8 ? "pmadd.ub.sw" : "pmadd.wd";
  if (first.getLanes() * first.getWidth() == 512)
    name =
        first.getWidth() == 8 ? "avx512.pmaddubs.w.512" : "avx512.pmaddw.d.512";
  else
    name = "avx2." + name;
  auto type =
      VectorType::get(first.getLanes() / 2,
                      first.getBuilder().getIntegerType(2 * first.getWidth()));
  return callIntrinsic("llvm.x86." + name, type, {first, second});
}

Expr MultiplyStep::createZero(ImplicitLocOpBuilder &b) const {
  return Expr::constant(b,
                        instruction == Instruction::BytePairs
                            ? VectorType::get(2 * lanes, b.getI16Type())
                            : VectorType::get(lanes, sumType),
                        0);
}

Expr MultiplyStep::multiply(Expr lhs, Expr rhs, Expr partials) const {
  switch (instruction) {
  case Instruction::Dot:
    if (lhsType.isUnsignedInteger())
      std::swap(lhs, rhs);
    return callIntrinsic(dotIntrinsic, partials.getType(),
                         {partials, rhs, lhs});
  case Instruction::WordPairs:
  case Instruction::BytePairs:
    // LLVM would regroup a chain of these additions, and run out of registers.
    return pinToRegister(partials + multiplyPairs(rhs, lhs));
  case Instruction::WidenedBytePairs: {
    Expr pairs = multiplyPairs(rhs, lhs);
    return pinToRegister(partials + multiplyPairs(pairs, pairs.like(1)));
  }
  case Instruction::Portable:
    break;
  }
  if (depth == 1)
    return lhs.fma(rhs, partials);
  Expr products = convertElement(lhs, lhsType, sumType) *
                  convertElement(rhs, rhsType, sumType);
  for (int64_t start : llvm::seq(depth))
    partials = partials + takeEvery(products, start, depth);
  return partials;
}

Expr MultiplyStep::finish(Expr partials) const {
  return instruction == Instruction::BytePairs
             ? multiplyPairs(partials, partials.like(1))
             : partials;
}
