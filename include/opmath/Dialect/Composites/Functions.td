//===- Functions.td - Composite elementary functions ----------------------===//

#ifndef OPMATH_DIALECT_COMPOSITES_FUNCTIONS_TD
#define OPMATH_DIALECT_COMPOSITES_FUNCTIONS_TD

include "opmath/Dialect/Composites/Arithmetic.td"
include "opmath/Dialect/IR/Composites/Functions.td"

def Ln2 : Like<"std::numbers::ln2">;
// Beyond this, x + 1 is x even in f64. Its square still fits f32.
def Huge : Like<"0x1p60">;

defvar AtanOp = Opmath_AtanOp;
def : Pat<(AtanOp $x), (Atan2Op $x, (One $x))>;

defvar OtherLeg = (SqrtOp (FmaOp (NegOp $x), $x, (One $x)));

defvar AsinOp = Opmath_AsinOp;
def : Pat<(AsinOp $x), (Atan2Op $x, OtherLeg)>;

defvar AcosOp = Opmath_AcosOp;
def : Pat<(AcosOp $x), (Atan2Op OtherLeg, $x)>;

// exp(|x|) / 2, which is finite a little further than exp(|x|).
defvar HalfExp = (MulOp (MulOp (ExpOp:$root (MulOp (AbsOp $x), (Half $x))), (Half $x)), $root);
defvar IsLarge = (GtOp (AbsOp $x), (Like<"80"> $x));

defvar SinhOp = Opmath_SinhOp;
def : Pat<(SinhOp $x),
          (CopysignOp (WhereOp IsLarge, HalfExp,
                               (MulOp (AddOp (Expm1Op:$t (AbsOp $x)),
                                             (DivOp $t, (AddOp $t, (One $x)))), (Half $x))),
                      $x)>;

defvar CoshOp = Opmath_CoshOp;
def : Pat<(CoshOp $x),
          (WhereOp IsLarge, HalfExp,
                   (FmaOp (ExpOp:$e (AbsOp $x)), (Half $x), (DivOp (Half $x), $e)))>;

defvar AsinhOp = Opmath_AsinhOp;
def : Pattern<(AsinhOp $x), [
    (GtOp:$huge (AbsOp:$a $x), (Huge $x)),
    (FmaOp:$near $a, (DivOp $a, (AddOp (SqrtOp (FmaOp $a, $a, (One $x))), (One $x))), $a),
    (CopysignOp (AddOp (Log1pOp (WhereOp $huge, $a, $near)), (WhereOp $huge, (Ln2 $x), (Zero $x))),
                $x)]>;

defvar AcoshOp = Opmath_AcoshOp;
def : Pattern<(AcoshOp $x), [
    (GtOp:$huge $x, (Huge $x)),
    (AddOp:$near (SubOp:$t $x, (One $x)), (SqrtOp (MulOp $t, (AddOp $x, (One $x))))),
    (AddOp (Log1pOp (WhereOp $huge, $x, $near)),
           (WhereOp $huge, (Ln2 $x), (WhereOp (LtOp $x, (One $x)), (NaN $x), (Zero $x))))]>;

defvar AtanhOp = Opmath_AtanhOp;
def : Pat<(AtanhOp $x),
          (CopysignOp (MulOp (Log1pOp (DivOp (AddOp (AbsOp:$a $x), $a), (SubOp (One $x), $a))),
                             (Half $x)), $x)>;

defvar HypotOp = Opmath_HypotOp;
def : Pattern<(HypotOp $x, $y), [
    (MaximumOp:$far (AbsOp:$a $x), (AbsOp:$b $y)),
    (WhereOp:$ratio (EqOp $a, $b), (One $x), (DivOp (MinimumOp $a, $b), $far)),
    (WhereOp (BitwiseOrOp (IsinfOp $x), (IsinfOp $y)), (Infinity $x),
             (MulOp $far, (SqrtOp (FmaOp $ratio, $ratio, (One $x)))))]>;

defvar LogaddexpOp = Opmath_LogaddexpOp;
def : Pat<(LogaddexpOp $a, $b),
          (AddOp (MaximumOp $a, $b),
                 (Log1pOp (ExpOp (WhereOp (EqOp $a, $b), (Zero $a),
                                          (NegOp (AbsOp (SubOp $a, $b)))))))>;

defvar XlogyOp = Opmath_XlogyOp;
def : Pat<(XlogyOp $x, $y),
          (WhereOp (BitwiseAndOp (EqOp $x, (Zero $x)), (EqOp $y, $y)), (Zero $x),
                   (MulOp $x, (LogOp $y)))>;

#endif // OPMATH_DIALECT_COMPOSITES_FUNCTIONS_TD
