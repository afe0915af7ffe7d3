//===- Contractions.td - Matrix products ----------------------------------===//

#ifndef OPMATH_DIALECT_IR_PRIMITIVES_CONTRACTIONS_TD
#define OPMATH_DIALECT_IR_PRIMITIVES_CONTRACTIONS_TD

include "opmath/Dialect/IR/Primitives/Quantization.td"

def Opmath_MatmulOp : Opmath_ComputeOp<"matmul", "A matrix product, with equal batches",
    Opmath_OnNumbers, (ins Opmath_PromotedTensor:$self, Opmath_PromotedTensor:$mat2), (ins),
    "detail::inferMatmulShape(loc, operands[0], operands[1])", []> {
  let aten = ["mm.default", "bmm.default"];
  let description = [{
    ```mlir
    %2 = opmath.matmul %0, %1 : (tensor<2x4x8xf32>, tensor<2x8x3xf32>) -> tensor<2x4x3xf32>
    ```
  }];
}

def Opmath_FusedMatmulOp : Opmath_Op<"fused_matmul", [AttrSizedOperandSegments]> {
  let summary = "A matrix product that decodes its operands as it reads them";
  let description = [{
    `lhs @ ((rhs - zero_point) * scale)`, with every operand converted to the
    result's element type, in which the products are summed. Scales and zero
    points are laid out as for `opmath.dequantize`. A scale that does not vary
    along the sum may be applied after it. With `wraps`, the difference is taken
    in the integer type of `rhs`. With `may_round`, the decoded `rhs` may be rounded to
    the type of `lhs`. `--opmath-fuse-dequantize` creates this op.

    ```mlir
    %y = opmath.fused_matmul %x, %codes scale %s
        : (tensor<4x8xf32>, tensor<8x3xf8E4M3FN>, tensor<f32>) -> tensor<4x3xf32>
    ```
  }];
  let arguments = (ins Opmath_Tensor:$lhs, Opmath_Tensor:$rhs,
                       Optional<Opmath_FloatTensor>:$scale,
                       Optional<Opmath_ZeroPointTensor>:$zero_point,
                       UnitAttr:$wraps, UnitAttr:$may_round, Opmath_CodeRange:$code_range);
  let assemblyFormat = [{
    $lhs `,` $rhs (`scale` $scale^)? (`zero_point` $zero_point^)? attr-dict
    `:` functional-type(operands, results)
  }];
  let hasVerifier = 1;
}

def Opmath_AttentionOp : Opmath_Op<"attention"> {
  let summary = "softmax(scale * query @ key^T + mask) @ value";
  let description = [{
    The shapes are `[..., L, E]`, `[..., S, E]`, `[..., S, D]` and `[..., L, S]`, where E and D are
    static. A leading dimension of any but the query may be 1 and is then shared, as by grouped
    heads, and so may the mask's L. With `causal`, query `i` sees the keys up to `i`. A query that
    sees no key gives zeros. Narrow floats are computed in f32, and rounded once.

    ```mlir
    %y = opmath.attention %q, %k, %v {scale = 0.125, causal}
        : (tensor<3x10x64xbf16>, tensor<1x10x64xbf16>, tensor<1x10x64xbf16>) -> tensor<3x10x64xbf16>
    ```
  }];
  let arguments = (ins Opmath_FloatTensor:$query, Opmath_FloatTensor:$key,
                       Opmath_FloatTensor:$value, Optional<Opmath_FloatTensor>:$mask,
                       F64Attr:$scale, UnitAttr:$causal);
  let results = (outs Opmath_FloatTensor:$result);
  let hasVerifier = 1;
}

def Opmath_BagMode : I32Enum<"BagMode", "way to reduce a bag", [
    I32EnumCase<"Sum", 0, "sum">,
    I32EnumCase<"Mean", 1, "mean">,
    I32EnumCase<"Max", 2, "max">]> {
  let cppNamespace = "::mlir::opmath";
}

def Opmath_EmbeddingBagOp : Opmath_Op<"embedding_bag", [AttrSizedOperandSegments]> {
  let summary = "Reduces bags of a table's rows";
  let description = [{
    Bag `i` has the rows `indices[offsets[i] : offsets[i + 1]]`, less any that are `padding`,
    each times its element of `weights`. An empty bag gives zeros. The table is decoded as
    the right operand of `opmath.fused_matmul` is. An index out of range is an error at run
    time, as are offsets that do not rise from 0 or that pass the last index.

    ```mlir
    %y = opmath.embedding_bag sum %table, %indices, %offsets scale %s
        : (tensor<100x8xi8>, tensor<6xi64>, tensor<3xi64>, tensor<100x1xf32>) -> tensor<2x8xf32>
    ```
  }];
  let arguments = (ins Opmath_Tensor:$table, Opmath_IndexTensor:$indices,
                       Opmath_IndexTensor:$offsets, Optional<Opmath_FloatTensor>:$weights,
                       Optional<Opmath_FloatTensor>:$scale,
                       Optional<Opmath_ZeroPointTensor>:$zero_point,
                       EnumProp<Opmath_BagMode>:$mode, OptionalAttr<I64Attr>:$padding,
                       UnitAttr:$wraps);
  let results = (outs RankedTensorOf<[F32, F64]>:$result);
  let assemblyFormat = [{
    $mode $table `,` $indices `,` $offsets (`,` $weights^)? (`scale` $scale^)?
    (`zero_point` $zero_point^)? attr-dict `:` functional-type(operands, results)
  }];
  let hasVerifier = 1;
  let extraClassDeclaration = [{
    static constexpr StringLiteral kOffsetsMessage =
        "offsets must start at 0, never fall, and not pass the last index";
  }];
}

#endif // OPMATH_DIALECT_IR_PRIMITIVES_CONTRACTIONS_TD
