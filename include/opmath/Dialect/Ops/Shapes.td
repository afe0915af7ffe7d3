//===- Shapes.td - Short names for IR/Primitives/Shapes.td ----------------===//

#ifndef OPMATH_DIALECT_OPS_SHAPES_TD
#define OPMATH_DIALECT_OPS_SHAPES_TD

include "opmath/Dialect/Base.td"
include "opmath/Dialect/IR/Primitives/Shapes.td"

defvar ReshapeOp = Opmath_ReshapeOp;
defvar ExpandOp = Opmath_ExpandOp;
defvar PermuteOp = Opmath_PermuteOp;
defvar SliceOp = Opmath_SliceOp;
defvar AsStridedOp = Opmath_AsStridedOp;
defvar CatOp = Opmath_CatOp;

#endif // OPMATH_DIALECT_OPS_SHAPES_TD
