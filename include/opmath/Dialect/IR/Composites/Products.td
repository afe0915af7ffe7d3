//===- Products.td - Composite matrix products ----------------------------===//

#ifndef OPMATH_DIALECT_IR_COMPOSITES_PRODUCTS_TD
#define OPMATH_DIALECT_IR_COMPOSITES_PRODUCTS_TD

include "opmath/Dialect/IR/Base.td"

def Opmath_AddmmOp : Opmath_ComputeOp<"addmm", "beta * self + alpha * (mat1 @ mat2)",
    Opmath_OnNumbers,
    (ins Opmath_PromotedTensor:$self, Opmath_PromotedTensor:$mat1, Opmath_PromotedTensor:$mat2,
         Opmath_Parameter:$beta, Opmath_Parameter:$alpha), (ins),
    "detail::inferAddmmShape(loc, operands)", [Opmath_IsComposite]> {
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

#endif // OPMATH_DIALECT_IR_COMPOSITES_PRODUCTS_TD
