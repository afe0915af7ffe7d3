//===- Compile.h - From a source file to what opmath-compile writes -------===//

#ifndef OPMATH_PIPELINES_COMPILE_H
#define OPMATH_PIPELINES_COMPILE_H

#include "mlir/IR/DialectRegistry.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

namespace mlir::opmath {

/// Each field but the last mirrors the opmath-compile flag of the same name.
struct CompileOptions {
  std::string target = "cpu", emit = "artifact", cpu = "native", precision,
              libdevice;
  bool expandWeights = false, unaligned = false, storePrepared = false;
  /// Whether to obey MLIR's own flags, which must then have been registered.
  bool usesCommandLine = false;
};

/// Drops a byte-order mark, and refuses text that would crash the parser.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
prepareSource(std::unique_ptr<llvm::MemoryBuffer> source);

/// Compiles `source`, which is text or bytecode, and returns the output that
/// `options.emit` names. Errors and warnings go to `messages`.
FailureOr<std::string> compile(std::unique_ptr<llvm::MemoryBuffer> source,
                               const CompileOptions &options,
                               MLIRContext &context, raw_ostream &messages);

} // namespace mlir::opmath

#endif // OPMATH_PIPELINES_COMPILE_H
