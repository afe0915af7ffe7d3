//===- Functions.td - Composite elementary functions ----------------------===//

#ifndef OPMATH_DIALECT_COMPOSITES_FUNCTIONS_TD
#define OPMATH_DIALECT_COMPOSITES_FUNCTIONS_TD

include "opmath/Dialect/Composites/Arithmetic.td"

class Opmath_CompositeFunction<string mnemonic, string summary, dag inputs = Unary>
    : Opmath_Composite<mnemonic, summary, inputs, IntegersToFloat>;

def Ln2 : Like<"std::numbers::ln2">;
// Beyond this, x + 1 is x even in f64. Its square still fits f32.
def Huge : Like<"0x1p60">;

def AtanOp : Opmath_CompositeFunction<"atan", "Inverse tangent">;
def : Pat<(AtanOp $x), (Atan2Op $x, (One $x))>;

defvar OtherLeg = (SqrtOp (FmaOp (NegOp $x), $x, (One $x)));

def AsinOp : Opmath_CompositeFunction<"asin", "Inverse sine">;
def : Pat<(AsinOp $x), (Atan2Op $x, OtherLeg)>;

def AcosOp : Opmath_CompositeFunction<"acos", "Inverse cosine">;
def : Pat<(AcosOp $x), (Atan2Op OtherLeg, $x)>;

// exp(|x|) / 2, which is finite a little further than exp(|x|).
defvar HalfExp = (MulOp (MulOp (ExpOp:$root (MulOp (AbsOp $x), (Half $x))), (Half $x)), $root);
defvar IsLarge = (GtOp (AbsOp $x), (Like<"80"> $x));

def SinhOp : Opmath_CompositeFunction<"sinh", "Hyperbolic sine">;
def : Pat<(SinhOp $x),
          (CopysignOp (WhereOp IsLarge, HalfExp,
                               (MulOp (AddOp (Expm1Op:$t (AbsOp $x)),
                                             (DivOp $t, (AddOp $t, (One $x)))), (Half $x))),
                      $x)>;

def CoshOp : Opmath_CompositeFunction<"cosh", "Hyperbolic cosine">;
def : Pat<(CoshOp $x),
          (WhereOp IsLarge, HalfExp,
                   (FmaOp (ExpOp:$e (AbsOp $x)), (Half $x), (DivOp (Half $x), $e)))>;

def AsinhOp : Opmath_CompositeFunction<"asinh", "Inverse hyperbolic sine">;
def : Pattern<(AsinhOp $x), [
    (GtOp:$huge (AbsOp:$a $x), (Huge $x)),
    (FmaOp:$near $a, (DivOp $a, (AddOp (SqrtOp (FmaOp $a, $a, (One $x))), (One $x))), $a),
    (CopysignOp (AddOp (Log1pOp (WhereOp $huge, $a, $near)), (WhereOp $huge, (Ln2 $x), (Zero $x))),
                $x)]>;

def AcoshOp : Opmath_CompositeFunction<"acosh", "Inverse hyperbolic cosine">;
def : Pattern<(AcoshOp $x), [
    (GtOp:$huge $x, (Huge $x)),
    (AddOp:$near (SubOp:$t $x, (One $x)), (SqrtOp (MulOp $t, (AddOp $x, (One $x))))),
    (AddOp (Log1pOp (WhereOp $huge, $x, $near)),
           (WhereOp $huge, (Ln2 $x), (WhereOp (LtOp $x, (One $x)), (NaN $x), (Zero $x))))]>;

def AtanhOp : Opmath_CompositeFunction<"atanh", "Inverse hyperbolic tangent">;
def : Pat<(AtanhOp $x),
          (CopysignOp (MulOp (Log1pOp (DivOp (AddOp (AbsOp:$a $x), $a), (SubOp (One $x), $a))),
                             (Half $x)), $x)>;

def HypotOp : Opmath_Composite<"hypot", "sqrt(self^2 + other^2), without overflow", Binary>;
def : Pattern<(HypotOp $x, $y), [
    (MaximumOp:$far (AbsOp:$a $x), (AbsOp:$b $y)),
    (WhereOp:$ratio (EqOp $a, $b), (One $x), (DivOp (MinimumOp $a, $b), $far)),
    (WhereOp (BitwiseOrOp (IsinfOp $x), (IsinfOp $y)), (Infinity $x),
             (MulOp $far, (SqrtOp (FmaOp $ratio, $ratio, (One $x)))))]>;

def LogaddexpOp : Opmath_Composite<"logaddexp", "log(exp(self) + exp(other))", Binary>;
def : Pat<(LogaddexpOp $a, $b),
          (AddOp (MaximumOp $a, $b),
                 (Log1pOp (ExpOp (WhereOp (EqOp $a, $b), (Zero $a),
                                          (NegOp (AbsOp (SubOp $a, $b)))))))>;

def XlogyOp : Opmath_CompositeFunction<"xlogy", "self * log(other), and 0 where self is", Binary>;
def : Pat<(XlogyOp $x, $y),
          (WhereOp (BitwiseAndOp (EqOp $x, (Zero $x)), (EqOp $y, $y)), (Zero $x),
                   (MulOp $x, (LogOp $y)))>;

#endif // OPMATH_DIALECT_COMPOSITES_FUNCTIONS_TD
