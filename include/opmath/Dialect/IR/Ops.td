//===- Ops.td - Every op of the dialect -----------------------------------===//
//
// Every name in IR/ starts with `Opmath_`, so these files can be included
// beside those of any other dialect. They define no patterns.
//
//===----------------------------------------------------------------------===//

#ifndef OPMATH_DIALECT_IR_OPS_TD
#define OPMATH_DIALECT_IR_OPS_TD

include "opmath/Dialect/IR/Composites/Activations.td"
include "opmath/Dialect/IR/Composites/Arithmetic.td"
include "opmath/Dialect/IR/Composites/Convolution.td"
include "opmath/Dialect/IR/Composites/Functions.td"
include "opmath/Dialect/IR/Composites/Gradients.td"
include "opmath/Dialect/IR/Composites/Logic.td"
include "opmath/Dialect/IR/Composites/Losses.td"
include "opmath/Dialect/IR/Composites/Norms.td"
include "opmath/Dialect/IR/Composites/Pooling.td"
include "opmath/Dialect/IR/Composites/Products.td"
include "opmath/Dialect/IR/Composites/Sorting.td"
include "opmath/Dialect/IR/Primitives.td"

#endif // OPMATH_DIALECT_IR_OPS_TD
