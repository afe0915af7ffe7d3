//===- Arithmetic.td - Composite arithmetic -------------------------------===//

#ifndef OPMATH_DIALECT_COMPOSITES_ARITHMETIC_TD
#define OPMATH_DIALECT_COMPOSITES_ARITHMETIC_TD

include "opmath/Dialect/Composites/Logic.td"
include "opmath/Dialect/IR/Composites/Arithmetic.td"

defvar AddScaledOp = Opmath_AddScaledOp;
def : Pat<(AddScaledOp $x, $y, $alpha), (FmaOp $y, $alpha, $x)>;

defvar Ternary = Opmath_Ternary;

defvar AddcmulOp = Opmath_AddcmulOp;
def : Pat<(AddcmulOp $x, $a, $b, $value), (FmaOp (MulOp $value, $a), $b, $x)>;

defvar AddcdivOp = Opmath_AddcdivOp;
def : Pat<(AddcdivOp $x, $a, $b, $value), (AddOp $x, (DivOp (MulOp $value, $a), $b))>;

// From the nearer end, so that the weights 0 and 1 are exact.
defvar LerpOp = Opmath_LerpOp;
def : Pat<(LerpOp $start, $end, $w),
          (FmaOp (WhereOp (LtOp:$low (AbsOp $w), (Half $w)), $w, (SubOp $w, (One $w))),
                 (SubOp $end, $start), (WhereOp $low, $start, $end))>;

defvar ReciprocalOp = Opmath_ReciprocalOp;
def : Pat<(ReciprocalOp $x), (DivOp (One $x), $x)>;

defvar RsqrtOp = Opmath_RsqrtOp;
def : Pat<(RsqrtOp $x), (ReciprocalOp (SqrtOp $x))>;

// Eager has a kernel for each of these exponents, with that kernel's special values.
defvar PowScalarOp = Opmath_PowScalarOp;
// A tensor of exponents may broadcast the base.
def HaveSameType : Constraint<CPred<"$0.getType() == $1.getType()">>;
class PowerOf<string exponent, dag formula, list<dag> constraints = []>
    : Pat<(PowScalarOp:$result $x, $e), formula,
          [(Is<exponent> $e), (HaveSameType $result, $x)] # constraints, [], First>;
def : PowerOf<"1", (replaceWithValue $x)>;
def : PowerOf<"2", (MulOp $x, $x)>;
def : PowerOf<"3", (MulOp (MulOp $x, $x), $x)>;
def : PowerOf<"0.5", (SqrtOp $x)>;
def : PowerOf<"-0.5", (RsqrtOp $x)>;
def : PowerOf<"-1", (ReciprocalOp $x), [(IsFloat $x)]>;
def : PowerOf<"-2", (ReciprocalOp (MulOp $x, $x)), [(IsFloat $x)]>;
def : Pat<(PowScalarOp $x, $e), (PowOp $x, $e)>;

defvar ClampMinOp = Opmath_ClampMinOp;
def : Pat<(ClampMinOp $x, $min), (MaximumOp $min, $x)>;

defvar ClampMaxOp = Opmath_ClampMaxOp;
def : Pat<(ClampMaxOp $x, $max), (MinimumOp $max, $x)>;

defvar FmaxOp = Opmath_FmaxOp;
def : Pat<(FmaxOp $a, $b), (WhereOp (BitwiseOrOp (GtOp $a, $b), (IsnanOp $b)), $a, $b)>;

defvar FminOp = Opmath_FminOp;
def : Pat<(FminOp $a, $b), (WhereOp (BitwiseOrOp (LtOp $a, $b), (IsnanOp $b)), $a, $b)>;

defvar SignOp = Opmath_SignOp;
def : Pat<(SignOp $x), (WhereOp (GtOp $x, (Zero $x)), (One $x),
                                (WhereOp (LtOp $x, (Zero $x)), (Like<"-1"> $x), (Zero $x)))>;

defvar FracOp = Opmath_FracOp;
def : Pat<(FracOp $x), (SubOp $x, (TruncOp $x))>;

// Whether truncating $a / $b rounded upward. Binds the remainder to $rest.
defvar RoundedUp = (BitwiseAndOp (NeOp (FmodOp:$rest $a, $b), (Zero $a)),
                                 (NeOp (LtOp $rest, (Zero $a)), (LtOp $b, (Zero $b))));

defvar RemainderOp = Opmath_RemainderOp;
def : Pat<(RemainderOp $a, $b), (WhereOp RoundedUp, (AddOp $rest, $b), $rest)>;

defvar FloorDivideOp = Opmath_FloorDivideOp;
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
