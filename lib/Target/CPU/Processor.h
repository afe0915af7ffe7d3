//===- Processor.h - What code may assume of the processor ----------------===//

#ifndef OPMATH_LIB_TARGET_CPU_PROCESSOR_H
#define OPMATH_LIB_TARGET_CPU_PROCESSOR_H

#include "mlir/IR/Location.h"
#include "llvm/Target/TargetMachine.h"

namespace mlir::opmath::cpu {

class Processor {
public:
  /// `name` is one of LLVM's, or "native". It may end in "+amx", with which
  /// tests give any x86 processor a model of AMX. An error is reported at
  /// `loc`.
  static FailureOr<Processor> get(StringRef name, Location loc);

  bool has(StringRef feature) const {
    return llvm::is_contained(features, feature);
  }
  bool hasAMX() const { return has("amx-tile"); }
  /// The only features that generated code may use. The runtime can check for
  /// each of them.
  ArrayRef<StringRef> getFeatures() const { return features; }
  StringRef getName() const { return name; }
  StringRef getArchitecture() const {
    return llvm::Triple::getArchTypeName(triple.getArch());
  }

  int64_t getVectorBytes() const;
  int64_t getVectorRegisters() const;
  /// How many `element`s fill a register.
  int64_t getLanes(Type element) const {
    return getVectorBytes() * 8 / element.getIntOrFloatBitWidth();
  }

  std::unique_ptr<llvm::TargetMachine> createTargetMachine() const;

private:
  std::string name;
  llvm::Triple triple;
  const llvm::Target *target = nullptr;
  SmallVector<StringRef> features;
};

} // namespace mlir::opmath::cpu

#endif // OPMATH_LIB_TARGET_CPU_PROCESSOR_H
