//===- Norms.td - Means, softmax and norms --------------------------------===//

#ifndef OPMATH_DIALECT_COMPOSITES_NORMS_TD
#define OPMATH_DIALECT_COMPOSITES_NORMS_TD

include "opmath/Dialect/Composites/Arithmetic.td"

// How many elements of the first argument a reduction along the second takes.
def Count : NativeCodeCall<"createCount($_builder, $_loc, $0, $1)">;

def MeanOp : Opmath_ReductionOp<"mean", "The mean along dim", OnFloats, OneTensor, [Composite]>;
def : Pat<(MeanOp $x, $dim), (DivOp (SumOp $x, $dim), (Count $x, $dim))>;

// The first argument less its mean along the second. A row of equal values gives zeros.
def Centered : NativeCodeCall<"createCentered($_builder, $_loc, $0, $1)">;
// The argument in f64 if its squares could overflow f32. Eager takes a variance there.
def ForSquaring : NativeCodeCall<"createForSquaring($_builder, $_loc, $0)">;

// In two passes, since E[x^2] - E[x]^2 cancels.
defvar Variance = (DivOp
    (SumOp (MulOp (Centered:$centered (ForSquaring:$wide $x), $dim), $centered), $dim),
    (ClampMinOp (SubOp (Count $wide, $dim), (CastLike $correction, $wide)), (Zero $wide)));
defvar Corrected = (ins PromotedTensor:$self, Parameter:$correction);

def VarOp : Opmath_ReductionOp<"var", "The variance along dim", OnFloats, Corrected, [Composite]>;
def : Pat<(VarOp $x, $correction, $dim), (CastLike Variance, $x)>;

def StdOp : Opmath_ReductionOp<"std", "The standard deviation along dim", OnFloats, Corrected,
    [Composite]>;
def : Pat<(StdOp $x, $correction, $dim), (CastLike (SqrtOp Variance), $x)>;

def RstdOp : Opmath_ReductionOp<"rstd", "1 / sqrt(variance + eps) along dim", OnFloats,
    (ins PromotedTensor:$self, Parameter:$eps), [Composite]>;
def : Pat<(RstdOp $x, $eps, $dim),
          (RsqrtOp (AddOp (DivOp (SumOp (MulOp (Centered:$centered $x, $dim), $centered), $dim),
                                 (Count $x, $dim)), $eps))>;

def NormalizeOp : Opmath_RowwiseOp<"normalize", "(self - mean) * rstd * weight + bias",
    (ins PromotedTensor:$self, Parameter:$weight, Parameter:$bias, Parameter:$eps), [Composite]> {
  let description = [{
    Layer norm, group norm, and batch norm in training. They differ in `dim`, and in how
    the weight and the bias broadcast.

    ```mlir
    %y = opmath.normalize %x, %weight, %bias, %eps {dim = array<i64: 1>}
        : (tensor<4x8xbf16>, tensor<8xbf16>, tensor<8xbf16>, f64) -> tensor<4x8xbf16>
    ```
  }];
}
defvar Standardized = (MulOp (Centered $x, $dim), (RstdOp $x, $eps, $dim));
def : Pat<(NormalizeOp $x, $weight, $bias, $eps, $dim), Standardized,
          [(Is<"1"> $weight), (Is<"0"> $bias)], [], First>;
def : Pat<(NormalizeOp $x, $weight, $bias, $eps, $dim), (FmaOp Standardized, $weight, $bias)>;

defvar Shifted = (SubOp:$shifted $x, (AmaxOp $x, $dim));

def SoftmaxOp : Opmath_RowwiseOp<"softmax", "exp(self) / sum(exp(self))", OneTensor, [Composite]>;
def : Pat<(SoftmaxOp:$result $x, $dim),
          (MulOp (ExpFor:$e $result, Shifted), (ReciprocalOp (SumOp $e, $dim)))>;

def LogSoftmaxOp : Opmath_RowwiseOp<"log_softmax", "log(softmax(self))", OneTensor, [Composite]>;
def : Pat<(LogSoftmaxOp $x, $dim), (SubOp Shifted, (LogOp (SumOp (ExpOp $shifted), $dim)))>;

class Opmath_RowwiseGradient<string function>
    : Opmath_RowwiseOp<function # "_backward", "The gradient of " # function,
                       (ins PromotedTensor:$grad_output, PromotedTensor:$output), [Composite]>;

def SoftmaxBackwardOp : Opmath_RowwiseGradient<"softmax">;
def : Pat<(SoftmaxBackwardOp $g, $y, $dim), (MulOp (SubOp $g, (SumOp (MulOp $g, $y), $dim)), $y)>;

def LogSoftmaxBackwardOp : Opmath_RowwiseGradient<"log_softmax">;
def : Pat<(LogSoftmaxBackwardOp $g, $y, $dim), (SubOp $g, (MulOp (ExpOp $y), (SumOp $g, $dim)))>;

#endif // OPMATH_DIALECT_COMPOSITES_NORMS_TD
