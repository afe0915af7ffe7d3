//===- Convolution.td - Convolution and its gradients ---------------------===//

#ifndef OPMATH_DIALECT_IR_COMPOSITES_CONVOLUTION_TD
#define OPMATH_DIALECT_IR_COMPOSITES_CONVOLUTION_TD

include "opmath/Dialect/IR/Window.td"

// The shapes are ATen's: an image is [N, C, ...space].
class Opmath_ConvolvingOp<string mnemonic, string summary, dag inputs, dag attributes,
                          string shape>
    : Opmath_ComputeOp<mnemonic, summary, Opmath_OnNumbers, inputs,
          !con((ins Opmath_WindowAttr:$window, DefaultValuedAttr<I64Attr, "1">:$groups),
               attributes),
          shape, [Opmath_IsComposite]> {
  let aten = [];
}

defvar Opmath_ConvolutionInputs =
    (ins Opmath_PromotedTensor:$input, Opmath_PromotedTensor:$weight, Opmath_Promoted:$bias);

def Opmath_ConvolutionOp : Opmath_ConvolvingOp<"convolution",
    "A convolution in one to three dimensions", Opmath_ConvolutionInputs, (ins),
    "detail::inferConvolutionShape(loc, operands, adaptor.getWindow(), adaptor.getGroups())"> {
  let description = [{
    `input` is `[N, C, ...space]`, and `weight` is `[O, C / groups, ...taps]`. `bias` has `O`
    elements, or is one number. Only `N` and the spatial sizes may be dynamic.

    ```mlir
    %y = opmath.convolution %x, %w, %bias
        {window = #opmath.window<size = [3], stride = [2], padding = [1], dilation = [1]>}
        : (tensor<1x4x8xf32>, tensor<6x4x3xf32>, tensor<6xf32>) -> tensor<1x6x4xf32>
    ```
  }];
}

def Opmath_ConvTransposeOp : Opmath_ConvolvingOp<"conv_transpose",
    "The adjoint of a convolution", Opmath_ConvolutionInputs,
    (ins DenseI64ArrayAttr:$output_padding),
    [{detail::inferConvTransposeShape(loc, operands, adaptor.getWindow(), adaptor.getGroups(),
                                      adaptor.getOutputPadding())}]> {
  let description = [{
    `weight` is `[C, O / groups, ...taps]`. `output_padding` lengthens each spatial dimension, by
    less than its stride or its dilation. This op is also the gradient of a convolution's input.

    ```mlir
    %y = opmath.conv_transpose %x, %w, %bias
        {window = #opmath.window<size = [3], stride = [2], padding = [1], dilation = [1]>,
         output_padding = array<i64: 1>}
        : (tensor<1x6x4xf32>, tensor<6x4x3xf32>, tensor<4xf32>) -> tensor<1x4x8xf32>
    ```
  }];
}

def Opmath_ConvolutionBackwardWeightOp : Opmath_ConvolvingOp<"convolution_backward_weight",
    "The gradient of a convolution's weight",
    (ins Opmath_PromotedTensor:$grad_output, Opmath_PromotedTensor:$input), (ins),
    "detail::inferWeightGradientShape(loc, operands, adaptor.getWindow(), adaptor.getGroups())"> {
  let description = [{
    ```mlir
    %w = opmath.convolution_backward_weight %gradient, %x
        {window = #opmath.window<size = [3], stride = [2], padding = [1], dilation = [1]>}
        : (tensor<1x6x4xf32>, tensor<1x4x8xf32>) -> tensor<6x4x3xf32>
    ```
  }];
}

#endif // OPMATH_DIALECT_IR_COMPOSITES_CONVOLUTION_TD
