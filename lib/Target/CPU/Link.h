//===- Link.h - Link object files into a shared library -------------------===//

#ifndef OPMATH_LIB_TARGET_CPU_LINK_H
#define OPMATH_LIB_TARGET_CPU_LINK_H

#include "mlir/IR/Location.h"

namespace mlir::opmath::cpu {

/// Takes and returns the files' contents. An error is reported at `loc`.
FailureOr<std::string> linkSharedLibrary(ArrayRef<std::string> objects,
                                         bool isAArch64, Location loc);

} // namespace mlir::opmath::cpu

#endif // OPMATH_LIB_TARGET_CPU_LINK_H
