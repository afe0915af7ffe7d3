//===- Files.h - The files that opmath-run reads and writes ---------------===//

#ifndef OPMATH_TOOLS_OPMATH_RUN_FILES_H
#define OPMATH_TOOLS_OPMATH_RUN_FILES_H

#include "Signature.h"

namespace mlir::opmath::runtime {

/// An artifact. IR is compiled to one.
std::string readProgram(const std::string &path);

/// Those of one safetensors file are sorted by name: arg2 before arg10.
std::vector<GivenTensor> readInputs(std::span<const std::string> paths);

/// Throws if a suffix names a format that results cannot be written in.
void checkResultPaths(std::span<const std::string> paths);

/// Prints those for which no path is left.
void writeResults(std::span<const Tensor> results, const Function &function,
                  std::span<const std::string> paths);

} // namespace mlir::opmath::runtime

#endif // OPMATH_TOOLS_OPMATH_RUN_FILES_H
