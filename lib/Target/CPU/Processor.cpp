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

static constexpr StringLiteral kAMXFeatures[] = {OPMATH_AMX_FEATURES};
static constexpr StringLiteral kAArch64Features[] = {"dotprod"};

static bool initializeTargets() {
  LLVMInitializeX86TargetInfo();
  LLVMInitializeX86Target();
  LLVMInitializeX86TargetMC();
  LLVMInitializeX86AsmPrinter();
  LLVMInitializeX86AsmParser();
  LLVMInitializeAArch64TargetInfo();
  LLVMInitializeAArch64Target();
  LLVMInitializeAArch64TargetMC();
  LLVMInitializeAArch64AsmPrinter();
  LLVMInitializeAArch64AsmParser();
  return true;
}

FailureOr<Processor> Processor::get(StringRef name, Location loc) {
  [[maybe_unused]] static const bool initialized = initializeTargets();

  Processor cpu;
  bool addsAMX = name.consume_back("+amx");
  cpu.name = name == "native" ? llvm::sys::getHostCPUName() : name;
  std::unique_ptr<llvm::MCSubtargetInfo> info;
  for (const std::string &triple :
       {llvm::sys::getProcessTriple(), std::string("x86_64-unknown-linux-gnu"),
        std::string("aarch64-unknown-linux-gnu")}) {
    std::string error;
    cpu.triple = llvm::Triple(triple);
    cpu.target = llvm::TargetRegistry::lookupTarget(cpu.triple, error);
    if (!cpu.target)
      return emitError(loc, error);
    info.reset(cpu.target->createMCSubtargetInfo(cpu.triple, "", ""));
    if (info->isCPUStringValid(cpu.name))
      break;
  }
  if (!info->isCPUStringValid(cpu.name))
    return emitError(loc, "unknown processor '") << name << "'";

  info.reset(cpu.target->createMCSubtargetInfo(cpu.triple, cpu.name, ""));
  // A virtual machine may hide features that the model has.
  llvm::StringMap<bool> host = llvm::sys::getHostCPUFeatures();
  auto isPresent = [&](StringRef feature) {
    return name == "native" ? host.lookup(feature)
                            : info->checkFeatures(("+" + feature).str());
  };
  llvm::copy_if(cpu.triple.isX86() ? ArrayRef(kX86Features)
                                   : ArrayRef(kAArch64Features),
                std::back_inserter(cpu.features), isPresent);
  if (cpu.triple.isX86() && (addsAMX || llvm::all_of(kAMXFeatures, isPresent)))
    llvm::append_range(cpu.features, kAMXFeatures);
  if (cpu.triple.isX86() &&
      (!cpu.has("avx2") || !cpu.has("fma") || !cpu.has("f16c")))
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
