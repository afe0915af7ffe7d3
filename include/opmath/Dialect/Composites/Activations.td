//===- Activations.td - Activation functions ------------------------------===//

#ifndef OPMATH_DIALECT_COMPOSITES_ACTIVATIONS_TD
#define OPMATH_DIALECT_COMPOSITES_ACTIVATIONS_TD

include "opmath/Dialect/Composites/Arithmetic.td"
include "opmath/Dialect/IR/Composites/Activations.td"

def Three : Like<"3">;
def Six : Like<"6">;

defvar ReluOp = Opmath_ReluOp;
def : Pat<(ReluOp $x), (ClampMinOp $x, (Zero $x))>;

defvar LeakyReluOp = Opmath_LeakyReluOp;
def : Pat<(LeakyReluOp $x, $slope), (WhereOp (GtOp $x, (Zero $x)), $x, (MulOp $x, $slope))>;

defvar PreluOp = Opmath_PreluOp;
def : Pat<(PreluOp $x, $weight), (LeakyReluOp $x, $weight)>;

defvar ThresholdOp = Opmath_ThresholdOp;
def : Pat<(ThresholdOp $x, $limit, $value), (WhereOp (LeOp $x, $limit), $value, $x)>;

defvar HardtanhOp = Opmath_HardtanhOp;
def : Pat<(HardtanhOp $x, $min, $max), (ClampMaxOp (ClampMinOp $x, $min), $max)>;

defvar Ramp = (HardtanhOp (AddOp $x, (Three $x)), (Zero $x), (Six $x));

defvar HardsigmoidOp = Opmath_HardsigmoidOp;
def : Pat<(HardsigmoidOp $x), (DivOp Ramp, (Six $x))>;

defvar HardswishOp = Opmath_HardswishOp;
def : Pat<(HardswishOp $x), (DivOp (MulOp $x, Ramp), (Six $x))>;

defvar Shrinking = Opmath_Shrinking;

defvar HardshrinkOp = Opmath_HardshrinkOp;
def : Pat<(HardshrinkOp $x, $lambda), (WhereOp (LeOp (AbsOp $x), $lambda), (Zero $x), $x)>;

defvar SoftshrinkOp = Opmath_SoftshrinkOp;
def : Pat<(SoftshrinkOp $x, $lambda),
          (WhereOp (LeOp (AbsOp $x), $lambda), (MulOp $x, (Zero $x)),
                   (SubOp $x, (CopysignOp $lambda, $x)))>;

// a * sigmoid(b). One division, as in eager, is cheaper and closer than two steps.
defvar GluOp = Opmath_GluOp;
def : Pat<(GluOp:$result $a, $b), (DivOp $a, (AddOp (ExpFor $result, (NegOp $b)), (One $b)))>;

defvar SigmoidOp = Opmath_SigmoidOp;
def : Pat<(SigmoidOp $x), (GluOp (One $x), $x)>;

defvar SiluOp = Opmath_SiluOp;
def : Pat<(SiluOp $x), (GluOp $x, $x)>;

defvar LogSigmoidOp = Opmath_LogSigmoidOp;
def : Pat<(LogSigmoidOp $x),
          (SubOp (ClampMaxOp $x, (Zero $x)), (Log1pOp (ExpOp (NegOp (AbsOp $x)))))>;

defvar SoftplusOp = Opmath_SoftplusOp;
def : Pat<(SoftplusOp $x, $beta, $limit),
          (WhereOp (GtOp (MulOp:$z $x, $beta), $limit), $x, (DivOp (Log1pOp (ExpOp $z)), $beta))>;

// tanh(softplus(x)) is n / (n + 2), where n = e^x * (e^x + 2).
defvar TanhSoftplus =
    (DivOp (FmaOp:$n (ExpOp:$e (ClampMaxOp $x, (Like<"20"> $x))), $e, (AddOp $e, $e)),
           (AddOp $n, (Two $x)));

defvar MishOp = Opmath_MishOp;
def : Pat<(MishOp $x), (MulOp $x, TanhSoftplus)>;

defvar EluOp = Opmath_EluOp;
def : Pat<(EluOp $x, $alpha, $scale, $inputScale),
          (WhereOp (GtOp $x, (Zero $x)), (MulOp $x, $scale),
                   (MulOp (Expm1Op (MulOp $x, $inputScale)), (MulOp $alpha, $scale)))>;

// Unlike 1 + erf and 1 + tanh, erfc and sigmoid keep the negative tail.
defvar ErfcArgument = (MulOp $x, (Like<"-1 / std::numbers::sqrt2"> $x));
defvar GeluLogit = (MulOp $x, (FmaOp (MulOp $x, $x), (Like<"0.044715 * kGeluSlope"> $x),
                                     (Like<"kGeluSlope"> $x)));

defvar GeluOp = Opmath_GeluOp;
def : Pat<(GeluOp:$result $x), (MulOp (MulOp $x, (Half $x)), (ErfcFor $result, ErfcArgument))>;

defvar GeluTanhOp = Opmath_GeluTanhOp;
def : Pat<(GeluTanhOp $x), (GluOp $x, GeluLogit)>;

#endif // OPMATH_DIALECT_COMPOSITES_ACTIVATIONS_TD
