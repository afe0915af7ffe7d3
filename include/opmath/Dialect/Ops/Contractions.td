//===- Contractions.td - Matrix products ----------------------------------===//

#ifndef OPMATH_DIALECT_OPS_CONTRACTIONS_TD
#define OPMATH_DIALECT_OPS_CONTRACTIONS_TD

include "opmath/Dialect/Ops/Quantization.td"

def MatmulOp : Opmath_ComputeOp<"matmul", "A matrix product, with equal batches",
    OnNumbers, (ins PromotedTensor:$self, PromotedTensor:$mat2), (ins),
    "detail::inferMatmulShape(loc, operands[0], operands[1])", []> {
  let aten = ["mm.default", "bmm.default"];
  let description = [{
    ```mlir
    %2 = opmath.matmul %0, %1 : (tensor<2x4x8xf32>, tensor<2x8x3xf32>) -> tensor<2x4x3xf32>
    ```
  }];
}

def FusedMatmulOp : Opmath_Op<"fused_matmul", [AttrSizedOperandSegments]> {
  let summary = "A matrix product that decodes its operands as it reads them";
  let description = [{
    `lhs @ ((rhs - zero_point) * scale)`, with every operand converted to the
    result's element type, in which the products are summed. Scales and zero
    points are laid out as for `opmath.dequantize`. A scale that does not vary
    along the sum may be applied after it. `--opmath-fuse-dequantize` creates
    this op.

    ```mlir
    %y = opmath.fused_matmul %x, %codes scale %s
        : (tensor<4x8xf32>, tensor<8x3xf8E4M3FN>, tensor<f32>) -> tensor<4x3xf32>
    ```
  }];
  let arguments = (ins Opmath_Tensor:$lhs, Opmath_Tensor:$rhs,
                       Optional<Opmath_FloatTensor>:$scale,
                       Optional<Opmath_ZeroPointTensor>:$zero_point);
  let assemblyFormat = [{
    $lhs `,` $rhs (`scale` $scale^)? (`zero_point` $zero_point^)? attr-dict
    `:` functional-type(operands, results)
  }];
  let hasVerifier = 1;
}

#endif // OPMATH_DIALECT_OPS_CONTRACTIONS_TD
