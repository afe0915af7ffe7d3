//===- OutputFile.h - How every tool writes a file ------------------------===//

#ifndef OPMATH_TOOLS_COMMON_OUTPUTFILE_H
#define OPMATH_TOOLS_COMMON_OUTPUTFILE_H

#include <optional>
#include <string>
#include <string_view>

namespace mlir::opmath {

/// Leaves `path` with all of `contents`, or as it was and returns the problem.
/// A file keeps its mode. "-" is stdout.
///
/// llvm::writeToOutput would keep a file that a full disk has cut short, and
/// opmath-run has no LLVM in it.
std::optional<std::string> writeOutputFile(const std::string &path,
                                           std::string_view contents);

bool hasSuffix(const std::string &path, const char *suffix);

/// Returns a problem if the suffix of `path` names a format, and is not one of
/// those `fitting`. `contents` describes what is to be written.
std::optional<std::string>
checkSuffix(const std::string &path, std::string_view contents,
            std::initializer_list<const char *> fitting);

} // namespace mlir::opmath

#endif // OPMATH_TOOLS_COMMON_OUTPUTFILE_H
