//===- Norms.td - Means, softmax and norms --------------------------------===//

#ifndef OPMATH_DIALECT_COMPOSITES_NORMS_TD
#define OPMATH_DIALECT_COMPOSITES_NORMS_TD

include "opmath/Dialect/Composites/Arithmetic.td"
include "opmath/Dialect/IR/Composites/Norms.td"

// How many elements of the first argument a reduction along the second takes.
def Count : NativeCodeCall<"createCount($_builder, $_loc, $0, $1)">;

defvar MeanOp = Opmath_MeanOp;
def : Pat<(MeanOp $x, $dim), (DivOp (SumOp $x, $dim), (Count $x, $dim))>;

// The first argument less its mean along the second. A row of equal values gives zeros.
def Centered : NativeCodeCall<"createCentered($_builder, $_loc, $0, $1)">;
// The argument in f64 if its squares could overflow f32. Eager takes a variance there.
def ForSquaring : NativeCodeCall<"createForSquaring($_builder, $_loc, $0)">;

// In two passes, since E[x^2] - E[x]^2 cancels.
defvar Variance = (DivOp
    (SumOp (MulOp (Centered:$centered (ForSquaring:$wide $x), $dim), $centered), $dim),
    (ClampMinOp (SubOp (Count $wide, $dim), (CastLike $correction, $wide)), (Zero $wide)));
defvar Corrected = Opmath_Corrected;

defvar VarOp = Opmath_VarOp;
def : Pat<(VarOp $x, $correction, $dim), (CastLike Variance, $x)>;

defvar StdOp = Opmath_StdOp;
def : Pat<(StdOp $x, $correction, $dim), (CastLike (SqrtOp Variance), $x)>;

defvar RstdOp = Opmath_RstdOp;
def : Pat<(RstdOp $x, $eps, $dim),
          (RsqrtOp (AddOp (DivOp (SumOp (MulOp (Centered:$centered $x, $dim), $centered), $dim),
                                 (Count $x, $dim)), $eps))>;

defvar NormalizeOp = Opmath_NormalizeOp;
defvar Standardized = (MulOp (Centered $x, $dim), (RstdOp $x, $eps, $dim));
def : Pat<(NormalizeOp $x, $weight, $bias, $eps, $dim), Standardized,
          [(Is<"1"> $weight), (Is<"0"> $bias)], [], First>;
def : Pat<(NormalizeOp $x, $weight, $bias, $eps, $dim), (FmaOp Standardized, $weight, $bias)>;

defvar Shifted = (SubOp:$shifted $x, (AmaxOp $x, $dim));

defvar SoftmaxOp = Opmath_SoftmaxOp;
def : Pat<(SoftmaxOp:$result $x, $dim),
          (MulOp (ExpFor:$e $result, Shifted), (ReciprocalOp (SumOp $e, $dim)))>;

defvar LogSoftmaxOp = Opmath_LogSoftmaxOp;
def : Pat<(LogSoftmaxOp $x, $dim), (SubOp Shifted, (LogOp (SumOp (ExpOp $shifted), $dim)))>;

defvar SoftmaxBackwardOp = Opmath_SoftmaxBackwardOp;
def : Pat<(SoftmaxBackwardOp $g, $y, $dim), (MulOp (SubOp $g, (SumOp (MulOp $g, $y), $dim)), $y)>;

defvar LogSoftmaxBackwardOp = Opmath_LogSoftmaxBackwardOp;
def : Pat<(LogSoftmaxBackwardOp $g, $y, $dim), (SubOp $g, (MulOp (ExpOp $y), (SumOp $g, $dim)))>;

#endif // OPMATH_DIALECT_COMPOSITES_NORMS_TD
