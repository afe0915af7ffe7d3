//===- DialectInterfaces.cpp - Inlining, and versions of bytecode ---------===//

#include "mlir/Bytecode/BytecodeImplementation.h"
#include "mlir/Transforms/InliningUtils.h"
#include "opmath/Dialect/Dialect.h"

using namespace mlir;
using namespace mlir::opmath;

namespace {
struct Inlining : DialectInlinerInterface {
  using DialectInlinerInterface::DialectInlinerInterface;

  /// Recorded sizes are formulas in the arguments of the op's own function.
  bool isLegalToInline(Operation *op, Region *, bool, IRMapping &) const final {
    return !op->hasAttr(OpmathDialect::kSizesAttrName);
  }
};

/// Bytecode that records no version is of version 1.
struct Versioning : BytecodeDialectInterface {
  explicit Versioning(Dialect *dialect) : BytecodeDialectInterface(dialect) {}

  static constexpr uint64_t kCurrent = 1;

  void writeVersion(DialectBytecodeWriter &writer) const final {
    writer.writeVarInt(kCurrent);
  }

  std::unique_ptr<DialectVersion>
  readVersion(DialectBytecodeReader &reader) const final {
    uint64_t version = 0;
    if (failed(reader.readVarInt(version)))
      return nullptr;
    if (version <= kCurrent)
      return std::make_unique<DialectVersion>();
    reader.emitError("the bytecode has version ")
        << version << " of the opmath dialect, and this release reads up to "
        << kCurrent;
    return nullptr;
  }
};
} // namespace

void OpmathDialect::registerInterfaces() {
  addInterfaces<Inlining, Versioning>();
}
