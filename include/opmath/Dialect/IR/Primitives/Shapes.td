//===- Shapes.td - Ops that only rearrange elements -----------------------===//

#ifndef OPMATH_DIALECT_IR_PRIMITIVES_SHAPES_TD
#define OPMATH_DIALECT_IR_PRIMITIVES_SHAPES_TD

include "opmath/Dialect/IR/Base.td"

class Opmath_ViewOp<string mnemonic, list<Trait> traits = []>
    : Opmath_Op<mnemonic, traits # [Opmath_HasFoldPolicy<"Recompute">,
                                    AllElementTypesMatch<["self", "result"]>]> {
  let hasFolder = 1;
}

// `sizes` has the result's dynamic sizes. It may be empty if they are those of `self`.
class Opmath_SizedViewOp<string mnemonic> : Opmath_ViewOp<mnemonic> {
  let arguments = (ins Opmath_Tensor:$self, Variadic<Index>:$sizes);
  let builders = [OpBuilder<(ins "Type":$type, "Value":$self), [{
    build($_builder, $_state, type, self, ValueRange());
  }]>];
  let hasVerifier = 1;
}

def Opmath_ReshapeOp : Opmath_SizedViewOp<"reshape"> {
  let summary = "The same elements in row-major order, with another shape";
  let description = [{
    `sizes` has the result's dynamic sizes. It may be left out if only dimensions of
    size 1 come or go.

    ```mlir
    %1 = opmath.reshape %0 : (tensor<4x6xf32>) -> tensor<3x8xf32>
    %3 = opmath.reshape %2, %rows : (tensor<?x?x6xf32>, index) -> tensor<?x6xf32>
    ```
  }];
}

def Opmath_ExpandOp : Opmath_SizedViewOp<"expand"> {
  let summary = "Broadcasts to the result's shape";
  let description = [{
    `sizes` has the result's dynamic sizes. It may be left out if none is new.

    ```mlir
    %1 = opmath.expand %0 : (tensor<4x1xf32>) -> tensor<2x4x8xf32>
    ```
  }];
}

def Opmath_PermuteOp : Opmath_ViewOp<"permute", [Opmath_InfersType]> {
  let summary = "Reorders dimensions";
  let description = [{
    ```mlir
    %1 = opmath.permute %0 {dims = array<i64: 1, 0>} : (tensor<4x8xf32>) -> tensor<8x4xf32>
    ```
  }];
  let arguments = (ins Opmath_Tensor:$self, DenseI64ArrayAttr:$dims);
}

def Opmath_SliceOp : Opmath_ViewOp<"slice", [Opmath_InfersType]> {
  let summary = "self[start:end:step] along dim";
  let description = [{
    ```mlir
    %1 = opmath.slice %0 {dim = 1, start = 2, end = 8, step = 2} : (tensor<4x8xf32>) -> tensor<4x3xf32>
    ```
  }];
  let arguments = (ins Opmath_Tensor:$self, I64Attr:$dim, I64Attr:$start,
                       I64Attr:$end, I64Attr:$step);
}

def Opmath_AsStridedOp : Opmath_ViewOp<"as_strided"> {
  let summary = "A strided window on the elements in row-major order";
  let description = [{
    `sizes` has the result's dynamic sizes, with which it must stay within `self`.

    ```mlir
    %1 = opmath.as_strided %0 {offset = 1, strides = array<i64: 8, 2>} : (tensor<32xf32>) -> tensor<4x3xf32>
    ```
  }];
  let arguments = (ins Opmath_Tensor:$self, Variadic<Index>:$sizes, I64Attr:$offset,
                       DenseI64ArrayAttr:$strides);
  let hasVerifier = 1;
}

def Opmath_CatOp : Opmath_Op<"cat", [Opmath_InfersType, SameOperandsAndResultElementType]> {
  let summary = "Concatenates along dim";
  let description = [{
    ```mlir
    %2 = opmath.cat %0, %1 {dim = 0} : (tensor<2xf32>, tensor<3xf32>) -> tensor<5xf32>
    ```
  }];
  let arguments = (ins Variadic<Opmath_Tensor>:$tensors, I64Attr:$dim);
}

#endif // OPMATH_DIALECT_IR_PRIMITIVES_SHAPES_TD
