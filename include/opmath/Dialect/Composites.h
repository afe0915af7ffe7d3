//===- Composites.h - The ops that have a decomposition -------------------===//

#ifndef OPMATH_DIALECT_COMPOSITES_H
#define OPMATH_DIALECT_COMPOSITES_H

#include "opmath/Dialect/OpSupport.h"

#define GET_OP_CLASSES
#include "opmath/Dialect/Composites.h.inc"

#endif // OPMATH_DIALECT_COMPOSITES_H
