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

def Opmath_AttentionBackwardOp : Opmath_Op<"attention_backward", [Opmath_IsComposite,
    AllTypesMatch<["query", "grad_query"]>, AllTypesMatch<["key", "grad_key"]>,
    AllTypesMatch<["value", "grad_value"]>]> {
  let summary = "The gradients of attention's query, key and value";
  let description = [{
    `grad_output` has the type of the result of `opmath.attention` on the other operands. The
    probabilities are computed again, so the forward pass need not save them. Narrow floats are
    computed in f32, and rounded once.

    ```mlir
    %y:3 = opmath.attention_backward %gradient, %q, %k, %v {scale = 0.125, causal}
        : (tensor<3x9x8xf16>, tensor<3x9x8xf16>, tensor<1x9x8xf16>, tensor<1x9x8xf16>)
        -> (tensor<3x9x8xf16>, tensor<1x9x8xf16>, tensor<1x9x8xf16>)
    ```
  }];
  let arguments = (ins Opmath_FloatTensor:$grad_output, Opmath_FloatTensor:$query,
                       Opmath_FloatTensor:$key, Opmath_FloatTensor:$value,
                       Optional<Opmath_FloatTensor>:$mask, F64Attr:$scale, UnitAttr:$causal);
  let results = (outs Opmath_FloatTensor:$grad_query, Opmath_FloatTensor:$grad_key,
                      Opmath_FloatTensor:$grad_value);
  let hasVerifier = 1;
}

#endif // OPMATH_DIALECT_IR_COMPOSITES_PRODUCTS_TD
