//===- Pooling.td - Pooling and its gradients -----------------------------===//

#ifndef OPMATH_DIALECT_IR_COMPOSITES_POOLING_TD
#define OPMATH_DIALECT_IR_COMPOSITES_POOLING_TD

include "opmath/Dialect/IR/Window.td"

// The shapes are ATen's: an image is [N, C, ...space].
class Opmath_PoolingOp<string mnemonic, string summary, dag inputs, dag attributes,
                       string shape, string element = "*common">
    : Opmath_ComputeOp<mnemonic, summary, Opmath_OnNumbers, inputs,
                       !con((ins Opmath_WindowAttr:$window), attributes), shape,
                       [Opmath_IsComposite], element> {
  let aten = [];
}

defvar Opmath_PooledShape = "detail::inferPooledShape(loc, operands[0], adaptor.getWindow())";
defvar Opmath_UnpooledShape = "detail::inferUnpooledShape(loc, operands, adaptor.getWindow())";
defvar Opmath_Averaging = (ins UnitAttr:$count_include_pad, OptionalAttr<I64Attr>:$divisor);

def Opmath_MaxPoolOp : Opmath_PoolingOp<"max_pool", "The maximum of each window, or NaN",
    Opmath_OneTensor, (ins), Opmath_PooledShape> {
  let description = [{
    `self` is `[N, C, ...space]`. The padding may be at most half of the window's size.

    ```mlir
    %y = opmath.max_pool %x
        {window = #opmath.window<size = [3], stride = [2], padding = [1], dilation = [1]>}
        : (tensor<1x4x8xf32>) -> tensor<1x4x4xf32>
    ```
  }];
}

def Opmath_MaxPoolIndicesOp : Opmath_PoolingOp<"max_pool_indices",
    "Where the maximum of each window lies", Opmath_OneTensor, (ins), Opmath_PooledShape,
    Opmath_IndexElement> {
  let description = [{
    An index counts the elements of one channel in row-major order. It is that of the window's
    last NaN, or else of its first maximum.

    ```mlir
    %i = opmath.max_pool_indices %x
        {window = #opmath.window<size = [3], stride = [2], padding = [1], dilation = [1]>}
        : (tensor<1x4x8xf32>) -> tensor<1x4x4xi64>
    ```
  }];
}

def Opmath_MaxPoolBackwardOp : Opmath_PoolingOp<"max_pool_backward", "The gradient of max_pool",
    (ins Opmath_PromotedTensor:$grad_output, Opmath_PromotedTensor:$self,
         Opmath_Operand<"Verbatim", Opmath_IndexTensor>:$indices), (ins), Opmath_UnpooledShape> {
  let description = [{
    `self` gives only its shape. `indices` are those of `opmath.max_pool_indices`.

    ```mlir
    %y = opmath.max_pool_backward %gradient, %x, %indices
        {window = #opmath.window<size = [3], stride = [2], padding = [1], dilation = [1]>}
        : (tensor<1x4x4xf32>, tensor<1x4x8xf32>, tensor<1x4x4xi64>) -> tensor<1x4x8xf32>
    ```
  }];
}

def Opmath_AvgPoolOp : Opmath_PoolingOp<"avg_pool", "The mean of each window", Opmath_OneTensor,
    Opmath_Averaging, Opmath_PooledShape> {
  let description = [{
    Each window's sum is divided by `divisor`, or else by the number of its taps that lie in the
    input. With `count_include_pad`, the taps in the padding count too. The window has no dilation.

    ```mlir
    %y = opmath.avg_pool %x
        {window = #opmath.window<size = [3], stride = [2], padding = [1], dilation = [1]>}
        : (tensor<1x4x8xf32>) -> tensor<1x4x4xf32>
    ```
  }];
  let hasVerifier = 1;
}

def Opmath_AvgPoolBackwardOp : Opmath_PoolingOp<"avg_pool_backward", "The gradient of avg_pool",
    (ins Opmath_PromotedTensor:$grad_output, Opmath_PromotedTensor:$self), Opmath_Averaging,
    Opmath_UnpooledShape> {
  let description = [{
    `self` gives only its shape.

    ```mlir
    %y = opmath.avg_pool_backward %gradient, %x
        {window = #opmath.window<size = [3], stride = [2], padding = [1], dilation = [1]>}
        : (tensor<1x4x4xf32>, tensor<1x4x8xf32>) -> tensor<1x4x8xf32>
    ```
  }];
  let hasVerifier = 1;
}

#endif // OPMATH_DIALECT_IR_COMPOSITES_POOLING_TD
