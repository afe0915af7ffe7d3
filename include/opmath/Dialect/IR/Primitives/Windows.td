//===- Windows.td - Ops on the sliding windows of an image ----------------===//

#ifndef OPMATH_DIALECT_IR_PRIMITIVES_WINDOWS_TD
#define OPMATH_DIALECT_IR_PRIMITIVES_WINDOWS_TD

include "opmath/Dialect/IR/Primitives/Indexing.td"
include "opmath/Dialect/IR/Window.td"

def Opmath_WindowsOp : Opmath_Op<"windows", [Opmath_InfersType,
                                             Opmath_HasFoldPolicy<"Recompute">]> {
  let summary = "Every window of an image";
  let description = [{
    From `[N, ...space, C]` to `[N, ...windows, ...taps, C]`. A tap outside the image is `fill`,
    which has rank 0. A product whose left operand is a reshape of this op reads the image itself.

    ```mlir
    %y = opmath.windows %image, %zero
        {window = #opmath.window<size = [3], stride = [2], padding = [1], dilation = [1]>}
        : (tensor<1x8x16xf32>, tensor<f32>) -> tensor<1x4x3x16xf32>
    ```
  }];
  let arguments = (ins Opmath_Tensor:$image, Opmath_Tensor:$fill, Opmath_WindowAttr:$window);
}

def Opmath_StencilOp : Opmath_Op<"stencil"> {
  let summary = "Combines the taps of each window, channel by channel";
  let description = [{
    From `[N, ...space, C]` to `[N, ...windows, C]`, computed in the result's element type. A tap
    outside the image is the identity of `mode`. A `sum` may have `weights` of the shape
    `[...taps, C]`, and is then a depthwise convolution.

    ```mlir
    %y = opmath.stencil sum %image, %weights
        {window = #opmath.window<size = [3], stride = [1], padding = [1], dilation = [1]>}
        : (tensor<1x8x16xbf16>, tensor<3x16xbf16>) -> tensor<1x8x16xf32>
    ```
  }];
  let arguments = (ins Opmath_Tensor:$image, Optional<Opmath_Tensor>:$weights,
                       EnumProp<Opmath_ScatterMode>:$mode, Opmath_WindowAttr:$window);
  let assemblyFormat = "$mode operands attr-dict `:` functional-type(operands, results)";
  let hasVerifier = 1;
}

def Opmath_OverlapAddOp : Opmath_Op<"overlap_add", [AllElementTypesMatch<["parts", "result"]>]> {
  let summary = "Adds each tap of each window to the element that it lies on";
  let description = [{
    The adjoint of `opmath.windows`: from `[N, ...windows, ...taps, C]` to `[N, ...space, C]`. A
    tap outside the result is dropped. `sizes` has the result's dynamic sizes.

    ```mlir
    %y = opmath.overlap_add %parts
        {window = #opmath.window<size = [3], stride = [2], padding = [1], dilation = [1]>}
        : (tensor<1x4x3x16xf32>) -> tensor<1x8x16xf32>
    ```
  }];
  let arguments = (ins Opmath_Tensor:$parts, Variadic<Index>:$sizes, Opmath_WindowAttr:$window);
  let hasVerifier = 1;
}

#endif // OPMATH_DIALECT_IR_PRIMITIVES_WINDOWS_TD
