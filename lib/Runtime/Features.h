//===- Features.h - What this processor can run ---------------------------===//

#ifndef OPMATH_LIB_RUNTIME_FEATURES_H
#define OPMATH_LIB_RUNTIME_FEATURES_H

#include <span>
#include <string>
#include <string_view>

namespace mlir::opmath::runtime {

#ifdef __x86_64__
constexpr std::string_view kProcessor = "x86_64";
#else
constexpr std::string_view kProcessor = "aarch64";
#endif

/// Throws unless the processor has all of `features`. The AMX features are
/// optional, and are not checked.
void checkFeatures(std::span<const std::string> features);

/// If `features` include AMX, asks Linux for it, and returns whether this
/// process may now use it.
bool requestAMX(std::span<const std::string> features);

} // namespace mlir::opmath::runtime

#endif // OPMATH_LIB_RUNTIME_FEATURES_H
