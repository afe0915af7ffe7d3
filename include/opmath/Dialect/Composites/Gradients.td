//===- Gradients.td - Gradients of activations ----------------------------===//

#ifndef OPMATH_DIALECT_COMPOSITES_GRADIENTS_TD
#define OPMATH_DIALECT_COMPOSITES_GRADIENTS_TD

include "opmath/Dialect/Composites/Activations.td"
include "opmath/Dialect/IR/Composites/Gradients.td"

defvar TanhBackwardOp = Opmath_TanhBackwardOp;
def : Pat<(TanhBackwardOp $g, $y), (MulOp $g, (FmaOp (NegOp $y), $y, (One $y)))>;

defvar SigmoidBackwardOp = Opmath_SigmoidBackwardOp;
def : Pat<(SigmoidBackwardOp $g, $y), (MulOp (MulOp $g, (SubOp (One $y), $y)), $y)>;

defvar ThresholdBackwardOp = Opmath_ThresholdBackwardOp;
def : Pat<(ThresholdBackwardOp $g, $x, $limit), (WhereOp (LeOp $x, $limit), (Zero $g), $g)>;

defvar HardtanhBackwardOp = Opmath_HardtanhBackwardOp;
def : Pat<(HardtanhBackwardOp $g, $x, $min, $max),
          (WhereOp (BitwiseOrOp (LeOp $x, $min), (GeOp $x, $max)), (Zero $g), $g)>;

defvar LeakyReluBackwardOp = Opmath_LeakyReluBackwardOp;
def : Pat<(LeakyReluBackwardOp $g, $x, $slope),
          (WhereOp (GtOp $x, (Zero $x)), $g, (MulOp $g, $slope))>;

defvar HardsigmoidBackwardOp = Opmath_HardsigmoidBackwardOp;
def : Pat<(HardsigmoidBackwardOp $g, $x),
          (WhereOp (LtOp (AbsOp $x), (Three $x)), (MulOp $g, (Like<"1.0 / 6"> $g)), (Zero $g))>;

defvar HardswishBackwardOp = Opmath_HardswishBackwardOp;
def : Pat<(HardswishBackwardOp $g, $x),
          (WhereOp (LeOp $x, (Like<"-3"> $x)), (Zero $g),
                   (WhereOp (LtOp $x, (Three $x)),
                            (MulOp $g, (AddOp (DivOp $x, (Three $x)), (Half $x))), $g))>;

defvar SiluBackwardOp = Opmath_SiluBackwardOp;
def : Pat<(SiluBackwardOp $g, $x),
          (MulOp (MulOp $g, (SigmoidOp:$s $x)), (FmaOp $x, (SubOp (One $x), $s), (One $x)))>;

defvar LogSigmoidBackwardOp = Opmath_LogSigmoidBackwardOp;
def : Pat<(LogSigmoidBackwardOp $g, $x), (GluOp $g, (NegOp $x))>;

defvar SoftplusBackwardOp = Opmath_SoftplusBackwardOp;
def : Pat<(SoftplusBackwardOp $g, $x, $beta, $limit),
          (WhereOp (GtOp (MulOp:$z $x, $beta), $limit), $g, (GluOp $g, $z))>;

defvar MishBackwardOp = Opmath_MishBackwardOp;
def : Pattern<(MishBackwardOp $g, $x), [
    (TanhOp:$t (Log1pOp (ExpOp $x))),
    (MulOp $g, (FmaOp (SiluOp $x), (FmaOp (NegOp $t), $t, (One $x)), $t))]>;

defvar EluBackwardOp = Opmath_EluBackwardOp;
def : Pat<(EluBackwardOp $g, $x, $alpha, $scale, $inputScale),
          (WhereOp (LeOp $x, (Zero $x)),
                   (MulOp (MulOp (MulOp $g, $inputScale), (MulOp $alpha, $scale)),
                          (ExpOp (MulOp $x, $inputScale))),
                   (MulOp $g, $scale))>;

defvar EluResultBackwardOp = Opmath_EluResultBackwardOp;
def : Pat<(EluResultBackwardOp $g, $y, $alpha, $scale, $inputScale),
          (WhereOp (LeOp $y, (Zero $y)),
                   (MulOp (MulOp $g, $inputScale), (AddOp $y, (MulOp $alpha, $scale))),
                   (MulOp $g, $scale))>;

defvar GeluBackwardOp = Opmath_GeluBackwardOp;
def : Pattern<(GeluBackwardOp $g, $x), [
    (MulOp:$density (ExpOp (MulOp (MulOp $x, $x), (Like<"-0.5"> $x))),
                    (Like<"std::numbers::inv_sqrtpi / std::numbers::sqrt2"> $x)),
    (MulOp $g, (FmaOp $x, $density, (MulOp (ErfcOp ErfcArgument), (Half $x))))]>;

defvar GeluTanhBackwardOp = Opmath_GeluTanhBackwardOp;
def : Pattern<(GeluTanhBackwardOp $g, $x), [
    (SigmoidOp:$s GeluLogit),
    (FmaOp:$slope (MulOp $x, $x), (Like<"3 * 0.044715 * kGeluSlope"> $x), (Like<"kGeluSlope"> $x)),
    (MulOp $g, (FmaOp (SigmoidBackwardOp $x, $s), $slope, $s))]>;

defvar GluBackwardOp = Opmath_GluBackwardOp;
def : Pat<(GluBackwardOp $g, $a, $b), (MulOp (SigmoidBackwardOp $a, (SigmoidOp $b)), $g)>;

// A negative eps stands for none.
defvar LogitBackwardOp = Opmath_LogitBackwardOp;
def : Pattern<(LogitBackwardOp $g, $x, $eps), [
    (ClampMinOp:$low $eps, (Zero $x)),
    (WhereOp (BitwiseOrOp (LtOp $x, $low), (GtOp $x, (SubOp (One $x), $low))),
             (WhereOp (LtOp $eps, (Zero $x)), (NaN $x), (Zero $x)),
             (DivOp $g, (MulOp $x, (SubOp (One $x), $x))))]>;

#endif // OPMATH_DIALECT_COMPOSITES_GRADIENTS_TD
