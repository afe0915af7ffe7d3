//===- Composites.td - The ops that have a decomposition ------------------===//
//
// Each file holds one family: every op, followed by its decomposition.
//
//===----------------------------------------------------------------------===//

#ifndef OPMATH_DIALECT_COMPOSITES_TD
#define OPMATH_DIALECT_COMPOSITES_TD

include "opmath/Dialect/Composites/Activations.td"
include "opmath/Dialect/Composites/Arithmetic.td"
include "opmath/Dialect/Composites/Functions.td"
include "opmath/Dialect/Composites/Gradients.td"
include "opmath/Dialect/Composites/Logic.td"
include "opmath/Dialect/Composites/Losses.td"
include "opmath/Dialect/Composites/Norms.td"
include "opmath/Dialect/Composites/Products.td"

#endif // OPMATH_DIALECT_COMPOSITES_TD
