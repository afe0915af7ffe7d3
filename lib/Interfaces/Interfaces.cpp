//===- Interfaces.cpp - The opmath and fold-policy interfaces -------------===//

#include "opmath/Interfaces/Interfaces.h"

using namespace mlir;
using namespace mlir::opmath;

#include "opmath/Interfaces/Interfaces.cpp.inc"

Type OpmathOpInterface::getCommonType() {
  return opmath::getCommonType(
      getOperation()->getOperandTypes(),
      [&](unsigned index) { return getOperandRole(index); },
      getIntegerPromotion());
}
