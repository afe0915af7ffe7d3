//===- Processor.cpp - What code may assume of the processor --------------===//

#include "Processor.h"

#include "mlir/IR/Diagnostics.h"
#include "opmath/Runtime/Format.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/TargetParser/Host.h"

using namespace mlir;
using namespace mlir::opmath::cpu;

#define OPMATH_NAME(FEATURE) FEATURE,
static constexpr StringLiteral kX86Features[] = {
    OPMATH_X86_FEATURES(OPMATH_NAME)};
#undef OPMATH_NAME

FailureOr<Processor> Processor::get(StringRef name, Location loc) {
  [[maybe_unused]] static const bool initialized =
      !llvm::InitializeNativeTarget() &&
      !llvm::InitializeNativeTargetAsmPrinter();

  Processor cpu;
  cpu.name = name == "native" ? llvm::sys::getHostCPUName() : name;
  cpu.triple = llvm::Triple(llvm::sys::getProcessTriple());
  std::string error;
  cpu.target = llvm::TargetRegistry::lookupTarget(cpu.triple, error);
  if (!cpu.target)
    return emitError(loc, error);

  std::unique_ptr<llvm::MCSubtargetInfo> info(
      cpu.target->createMCSubtargetInfo(cpu.triple, "", ""));
  if (!info->isCPUStringValid(cpu.name))
    return emitError(loc, "unknown processor '") << name << "'";
  if (!cpu.triple.isX86())
    return cpu;

  info.reset(cpu.target->createMCSubtargetInfo(cpu.triple, cpu.name, ""));
  // A virtual machine may hide features that the model has.
  llvm::StringMap<bool> host = llvm::sys::getHostCPUFeatures();
  for (StringRef feature : kX86Features)
    if (name == "native" ? host.lookup(feature)
                         : info->checkFeatures(("+" + feature).str()))
      cpu.features.push_back(feature);
  if (!cpu.has("avx2") || !cpu.has("fma") || !cpu.has("f16c"))
    return emitError(loc, "processor '")
           << cpu.name << "' lacks AVX2, FMA or F16C, which opmath needs";
  return cpu;
}

int64_t Processor::getVectorBytes() const {
  if (has("avx512bw"))
    return 64;
  return has("avx2") ? 32 : 16;
}

int64_t Processor::getVectorRegisters() const {
  return getVectorBytes() == 32 ? 16 : 32;
}

std::unique_ptr<llvm::TargetMachine> Processor::createTargetMachine() const {
  std::string enabled;
  for (StringRef feature : features)
    enabled += (Twine(enabled.empty() ? "+" : ",+") + feature).str();
  llvm::TargetOptions options;
  options.AllowFPOpFusion = llvm::FPOpFusion::Strict;
  return std::unique_ptr<llvm::TargetMachine>(
      target->createTargetMachine(triple, triple.isX86() ? "x86-64" : "generic",
                                  enabled, options, llvm::Reloc::PIC_));
}
