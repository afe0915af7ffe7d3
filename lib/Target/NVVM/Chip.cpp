//===- Chip.cpp - What code may assume of the GPU -------------------------===//

#include "Chip.h"

#include "mlir/IR/Diagnostics.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::nvvm;

FailureOr<Chip> Chip::get(StringRef name, Location loc) {
  for (int capability : {80, 89, 90})
    if (name == "sm_" + std::to_string(capability))
      return Chip{capability};
  if (name == "sm_90a")
    return Chip{90, /*isExact=*/true};
  return emitError(loc, "unknown chip '")
         << name << "': opmath has sm_80, sm_89, sm_90 and sm_90a";
}
