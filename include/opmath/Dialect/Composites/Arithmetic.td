//===- Arithmetic.td - Composite arithmetic -------------------------------===//

#ifndef OPMATH_DIALECT_COMPOSITES_ARITHMETIC_TD
#define OPMATH_DIALECT_COMPOSITES_ARITHMETIC_TD

include "opmath/Dialect/Composites/Logic.td"

def AddScaledOp : Opmath_Composite<"add_scaled", "self + alpha * other",
    (ins Promoted:$self, Promoted:$other, Rounded:$alpha), OnAll> {
  let aten = [];
}
def : Pat<(AddScaledOp $x, $y, $alpha), (FmaOp $y, $alpha, $x)>;

defvar Ternary = (ins Promoted:$self, Promoted:$tensor1, Promoted:$tensor2, Parameter:$value);

def AddcmulOp : Opmath_Composite<"addcmul", "self + value * tensor1 * tensor2", Ternary, OnNumbers>;
def : Pat<(AddcmulOp $x, $a, $b, $value), (FmaOp (MulOp $value, $a), $b, $x)>;

def AddcdivOp : Opmath_Composite<"addcdiv", "self + value * tensor1 / tensor2", Ternary>;
def : Pat<(AddcdivOp $x, $a, $b, $value), (AddOp $x, (DivOp (MulOp $value, $a), $b))>;

// From the nearer end, so that the weights 0 and 1 are exact.
def LerpOp : Opmath_Composite<"lerp", "self + weight * (end - self)",
    (ins Promoted:$self, Promoted:$end, Parameter:$weight)>;
def : Pat<(LerpOp $start, $end, $w),
          (FmaOp (WhereOp (LtOp:$low (AbsOp $w), (Half $w)), $w, (SubOp $w, (One $w))),
                 (SubOp $end, $start), (WhereOp $low, $start, $end))>;

def ReciprocalOp : Opmath_Composite<"reciprocal", "1 / self", Unary, IntegersToFloat>;
def : Pat<(ReciprocalOp $x), (DivOp (One $x), $x)>;

def RsqrtOp : Opmath_Composite<"rsqrt", "1 / sqrt(self)", Unary, IntegersToFloat>;
def : Pat<(RsqrtOp $x), (ReciprocalOp (SqrtOp $x))>;

// Eager has a kernel for each of these exponents, with that kernel's special values.
def PowScalarOp : Opmath_Composite<"pow_scalar", "self to the power of a Python number",
    (ins Promoted:$self, Promoted:$exponent), OnNumbers> {
  let aten = [];
}
class PowerOf<string exponent, dag result>
    : Pat<(PowScalarOp $x, $e), result, [(Is<exponent> $e)], [], First>;
def : PowerOf<"1", (replaceWithValue $x)>;
def : PowerOf<"2", (MulOp $x, $x)>;
def : PowerOf<"3", (MulOp (MulOp $x, $x), $x)>;
def : PowerOf<"0.5", (SqrtOp $x)>;
def : PowerOf<"-0.5", (RsqrtOp $x)>;
def : Pat<(PowScalarOp $x, $e), (ReciprocalOp $x), [(Is<"-1"> $e), (IsFloat $x)], [], First>;
def : Pat<(PowScalarOp $x, $e), (ReciprocalOp (MulOp $x, $x)),
          [(Is<"-2"> $e), (IsFloat $x)], [], First>;
def : Pat<(PowScalarOp $x, $e), (PowOp $x, $e)>;

def ClampMinOp : Opmath_Composite<"clamp_min", "self, but at least min",
    (ins Promoted:$self, Promoted:$min), OnAll>;
def : Pat<(ClampMinOp $x, $min), (MaximumOp $min, $x)>;

def ClampMaxOp : Opmath_Composite<"clamp_max", "self, but at most max",
    (ins Promoted:$self, Promoted:$max), OnAll>;
def : Pat<(ClampMaxOp $x, $max), (MinimumOp $max, $x)>;

def FmaxOp : Opmath_Composite<"fmax", "The greater operand that is not NaN", Binary, OnAll>;
def : Pat<(FmaxOp $a, $b), (WhereOp (BitwiseOrOp (GtOp $a, $b), (IsnanOp $b)), $a, $b)>;

def FminOp : Opmath_Composite<"fmin", "The lesser operand that is not NaN", Binary, OnAll>;
def : Pat<(FminOp $a, $b), (WhereOp (BitwiseOrOp (LtOp $a, $b), (IsnanOp $b)), $a, $b)>;

def SignOp : Opmath_Composite<"sign", "-1, 0 or 1, and 0 for NaN", Unary, OnAll> {
  let aten = ["sign", "sgn"];
}
def : Pat<(SignOp $x), (WhereOp (GtOp $x, (Zero $x)), (One $x),
                                (WhereOp (LtOp $x, (Zero $x)), (Like<"-1"> $x), (Zero $x)))>;

def FracOp : Opmath_Composite<"frac", "self - trunc(self)">;
def : Pat<(FracOp $x), (SubOp $x, (TruncOp $x))>;

// Whether truncating $a / $b rounded upward. Binds the remainder to $rest.
defvar RoundedUp = (BitwiseAndOp (NeOp (FmodOp:$rest $a, $b), (Zero $a)),
                                 (NeOp (LtOp $rest, (Zero $a)), (LtOp $b, (Zero $b))));

def RemainderOp : Opmath_Composite<"remainder", "The remainder with the sign of other",
    Binary, OnNumbers>;
def : Pat<(RemainderOp $a, $b), (WhereOp RoundedUp, (AddOp $rest, $b), $rest)>;

def FloorDivideOp : Opmath_Composite<"floor_divide", "Division, rounded down", Scaling, OnNumbers>;
// As in Python, the quotient is consistent with the remainder.
def : Pattern<(FloorDivideOp $a, $b), [
    (CastLike:$excess RoundedUp, $a),
    (SubOp:$quotient (DivOp (SubOp $a, $rest), $b), $excess),
    (FloorOp:$floor $quotient),
    (AddOp:$whole $floor, (CastLike (GtOp (SubOp $quotient, $floor), (Half $a)), $a)),
    (WhereOp (EqOp $b, (Zero $b)), (DivOp:$exact $a, $b),
             (WhereOp (EqOp $quotient, (Zero $a)), (CopysignOp (Zero $a), $exact), $whole))],
    [(IsFloat $a)], [], First>;
def : Pat<(FloorDivideOp $a, $b), (SubOp (TruncDivideOp $a, $b), (CastLike RoundedUp, $a))>;

#endif // OPMATH_DIALECT_COMPOSITES_ARITHMETIC_TD
