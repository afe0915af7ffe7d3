//===- Norms.td - Means, softmax and norms --------------------------------===//

#ifndef OPMATH_DIALECT_IR_COMPOSITES_NORMS_TD
#define OPMATH_DIALECT_IR_COMPOSITES_NORMS_TD

include "opmath/Dialect/IR/Base.td"

def Opmath_MeanOp : Opmath_ReductionOp<"mean", "The mean along dim", Opmath_OnFloats,
    Opmath_OneTensor, [Opmath_IsComposite]>;

defvar Opmath_Corrected = (ins Opmath_PromotedTensor:$self, Opmath_Parameter:$correction);

def Opmath_VarOp : Opmath_ReductionOp<"var", "The variance along dim", Opmath_OnFloats,
    Opmath_Corrected, [Opmath_IsComposite]>;

def Opmath_StdOp : Opmath_ReductionOp<"std", "The standard deviation along dim", Opmath_OnFloats,
    Opmath_Corrected, [Opmath_IsComposite]>;

def Opmath_RstdOp : Opmath_ReductionOp<"rstd", "1 / sqrt(variance + eps) along dim",
    Opmath_OnFloats, (ins Opmath_PromotedTensor:$self, Opmath_Parameter:$eps), [Opmath_IsComposite]>;

def Opmath_NormalizeOp : Opmath_RowwiseOp<"normalize", "(self - mean) * rstd * weight + bias",
    (ins Opmath_PromotedTensor:$self, Opmath_Parameter:$weight, Opmath_Parameter:$bias,
         Opmath_Parameter:$eps), [Opmath_IsComposite]> {
  let description = [{
    Layer norm, group norm, and batch norm in training. They differ in `dim`, and in how
    the weight and the bias broadcast.

    ```mlir
    %y = opmath.normalize %x, %weight, %bias, %eps {dim = array<i64: 1>}
        : (tensor<4x8xbf16>, tensor<8xbf16>, tensor<8xbf16>, f64) -> tensor<4x8xbf16>
    ```
  }];
}

def Opmath_SoftmaxOp : Opmath_RowwiseOp<"softmax", "exp(self) / sum(exp(self))", Opmath_OneTensor,
    [Opmath_IsComposite]>;

def Opmath_LogSoftmaxOp : Opmath_RowwiseOp<"log_softmax", "log(softmax(self))", Opmath_OneTensor,
    [Opmath_IsComposite]>;

class Opmath_RowwiseGradient<string function>
    : Opmath_RowwiseOp<function # "_backward", "The gradient of " # function,
                       (ins Opmath_PromotedTensor:$grad_output, Opmath_PromotedTensor:$output),
                       [Opmath_IsComposite]>;

def Opmath_SoftmaxBackwardOp : Opmath_RowwiseGradient<"softmax">;

def Opmath_LogSoftmaxBackwardOp : Opmath_RowwiseGradient<"log_softmax">;

#endif // OPMATH_DIALECT_IR_COMPOSITES_NORMS_TD
