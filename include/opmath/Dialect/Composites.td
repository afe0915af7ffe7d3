//===- Composites.td - Every decomposition --------------------------------===//
//
// Each file has the decompositions of one family of IR/Composites/.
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
