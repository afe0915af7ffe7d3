//===- Products.td - Composite matrix products ----------------------------===//

#ifndef OPMATH_DIALECT_COMPOSITES_PRODUCTS_TD
#define OPMATH_DIALECT_COMPOSITES_PRODUCTS_TD

include "opmath/Dialect/Composites/Base.td"
include "opmath/Dialect/IR/Composites/Products.td"

defvar AddmmOp = Opmath_AddmmOp;
def : Pat<(AddmmOp $c, $a, $b, $beta, $alpha), (AddOp (MatmulOp $a, $b), $c),
          [(Is<"1"> $beta), (Is<"1"> $alpha)], [], First>;
def : Pat<(AddmmOp $c, $a, $b, $beta, $alpha),
          (AddOp (MulOp (MatmulOp $a, $b), $alpha),
                 (WhereOp (EqOp $beta, (Zero $c)), (Zero $c), (MulOp $c, $beta)))>;

#endif // OPMATH_DIALECT_COMPOSITES_PRODUCTS_TD
