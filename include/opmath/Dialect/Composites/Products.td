//===- Products.td - Composite matrix products ----------------------------===//

#ifndef OPMATH_DIALECT_COMPOSITES_PRODUCTS_TD
#define OPMATH_DIALECT_COMPOSITES_PRODUCTS_TD

include "opmath/Dialect/Composites/Base.td"

def AddmmOp : Opmath_ComputeOp<"addmm", "beta * self + alpha * (mat1 @ mat2)",
    OnNumbers,
    (ins PromotedTensor:$self, PromotedTensor:$mat1, PromotedTensor:$mat2,
         Parameter:$beta, Parameter:$alpha), (ins),
    "detail::inferAddmmShape(loc, operands)", [Composite]> {
  let aten = ["addmm.default"];
  let description = [{
    The matrices may have equal batch dimensions. If `beta` is 0, `self` is
    ignored, even its NaNs.

    ```mlir
    %y = opmath.addmm %bias, %x, %w, %one, %one
        : (tensor<3xf32>, tensor<4x8xf32>, tensor<8x3xf32>, i64, i64) -> tensor<4x3xf32>
    ```
  }];
}
def : Pat<(AddmmOp $c, $a, $b, $beta, $alpha), (AddOp (MatmulOp $a, $b), $c),
          [(Is<"1"> $beta), (Is<"1"> $alpha)], [], First>;
def : Pat<(AddmmOp $c, $a, $b, $beta, $alpha),
          (AddOp (MulOp (MatmulOp $a, $b), $alpha),
                 (WhereOp (EqOp $beta, (Zero $c)), (Zero $c), (MulOp $c, $beta)))>;

#endif // OPMATH_DIALECT_COMPOSITES_PRODUCTS_TD
