//===- Activations.td - Activation functions ------------------------------===//

#ifndef OPMATH_DIALECT_COMPOSITES_ACTIVATIONS_TD
#define OPMATH_DIALECT_COMPOSITES_ACTIVATIONS_TD

include "opmath/Dialect/Composites/Arithmetic.td"

def Three : Like<"3">;
def Six : Like<"6">;

def ReluOp : Opmath_Composite<"relu", "max(self, 0)", Unary, OnNumbers>;
def : Pat<(ReluOp $x), (ClampMinOp $x, (Zero $x))>;

def LeakyReluOp : Opmath_Composite<"leaky_relu", "self, times the slope unless positive",
    (ins Promoted:$self, Parameter:$negative_slope)>;
def : Pat<(LeakyReluOp $x, $slope), (WhereOp (GtOp $x, (Zero $x)), $x, (MulOp $x, $slope))>;

def PreluOp : Opmath_Composite<"prelu", "leaky_relu with a learned slope",
    (ins Promoted:$self, Promoted:$weight)> {
  let aten = ["_prelu_kernel"];
}
def : Pat<(PreluOp $x, $weight), (LeakyReluOp $x, $weight)>;

def ThresholdOp : Opmath_Composite<"threshold", "self, or value if at most threshold",
    (ins Promoted:$self, Parameter:$threshold, Rounded:$value), OnNumbers>;
def : Pat<(ThresholdOp $x, $limit, $value), (WhereOp (LeOp $x, $limit), $value, $x)>;

def HardtanhOp : Opmath_Composite<"hardtanh", "self, clamped",
    (ins Promoted:$self, Rounded:$min_val, Rounded:$max_val), OnNumbers>;
def : Pat<(HardtanhOp $x, $min, $max), (ClampMaxOp (ClampMinOp $x, $min), $max)>;

defvar Ramp = (HardtanhOp (AddOp $x, (Three $x)), (Zero $x), (Six $x));

def HardsigmoidOp : Opmath_Composite<"hardsigmoid", "clamp(self + 3, 0, 6) / 6">;
def : Pat<(HardsigmoidOp $x), (DivOp Ramp, (Six $x))>;

def HardswishOp : Opmath_Composite<"hardswish", "self * hardsigmoid(self)">;
def : Pat<(HardswishOp $x), (DivOp (MulOp $x, Ramp), (Six $x))>;

defvar Shrinking = (ins Promoted:$self, Rounded:$lambd);

def HardshrinkOp : Opmath_Composite<"hardshrink", "self, or 0 if within lambd of it", Shrinking>;
def : Pat<(HardshrinkOp $x, $lambda), (WhereOp (LeOp (AbsOp $x), $lambda), (Zero $x), $x)>;

def SoftshrinkOp : Opmath_Composite<"softshrink", "self, moved toward 0 by lambd", Shrinking>;
def : Pat<(SoftshrinkOp $x, $lambda),
          (WhereOp (LeOp (AbsOp $x), $lambda), (MulOp $x, (Zero $x)),
                   (SubOp $x, (CopysignOp $lambda, $x)))>;

// a * sigmoid(b). One division, as in eager, is cheaper and closer than two steps.
def GluOp : Opmath_Composite<"glu", "self * sigmoid(other): glu on its two halves", Binary> {
  let aten = [];
}
def : Pat<(GluOp:$result $a, $b), (DivOp $a, (AddOp (ExpFor $result, (NegOp $b)), (One $b)))>;

def SigmoidOp : Opmath_Composite<"sigmoid", "1 / (1 + exp(-self))", Unary, IntegersToFloat>;
def : Pat<(SigmoidOp $x), (GluOp (One $x), $x)>;

def SiluOp : Opmath_Composite<"silu", "self * sigmoid(self)">;
def : Pat<(SiluOp $x), (GluOp $x, $x)>;

def LogSigmoidOp : Opmath_Composite<"log_sigmoid", "log(sigmoid(self))">;
def : Pat<(LogSigmoidOp $x),
          (SubOp (ClampMaxOp $x, (Zero $x)), (Log1pOp (ExpOp (NegOp (AbsOp $x)))))>;

def SoftplusOp : Opmath_Composite<"softplus", "log(1 + exp(beta * self)) / beta",
    (ins Promoted:$self, Parameter:$beta, Parameter:$threshold)>;
def : Pat<(SoftplusOp $x, $beta, $limit),
          (WhereOp (GtOp (MulOp:$z $x, $beta), $limit), $x, (DivOp (Log1pOp (ExpOp $z)), $beta))>;

// tanh(softplus(x)) is n / (n + 2), where n = e^x * (e^x + 2).
defvar TanhSoftplus =
    (DivOp (FmaOp:$n (ExpOp:$e (ClampMaxOp $x, (Like<"20"> $x))), $e, (AddOp $e, $e)),
           (AddOp $n, (Two $x)));

def MishOp : Opmath_Composite<"mish", "self * tanh(softplus(self))">;
def : Pat<(MishOp $x), (MulOp $x, TanhSoftplus)>;

def EluOp : Opmath_Composite<"elu", "The exponential linear unit",
    (ins Promoted:$self, Parameter:$alpha, Parameter:$scale, Parameter:$input_scale)>;
def : Pat<(EluOp $x, $alpha, $scale, $inputScale),
          (WhereOp (GtOp $x, (Zero $x)), (MulOp $x, $scale),
                   (MulOp (Expm1Op (MulOp $x, $inputScale)), (MulOp $alpha, $scale)))>;

// Unlike 1 + erf and 1 + tanh, erfc and sigmoid keep the negative tail.
defvar ErfcArgument = (MulOp $x, (Like<"-1 / std::numbers::sqrt2"> $x));
defvar GeluLogit = (MulOp $x, (FmaOp (MulOp $x, $x), (Like<"0.044715 * kGeluSlope"> $x),
                                     (Like<"kGeluSlope"> $x)));

def GeluOp : Opmath_Composite<"gelu", "self * P(normal < self)"> {
  let aten = [];
}
def : Pat<(GeluOp:$result $x), (MulOp (MulOp $x, (Half $x)), (ErfcFor $result, ErfcArgument))>;

def GeluTanhOp : Opmath_Composite<"gelu_tanh", "gelu, with approximate = tanh"> {
  let aten = [];
}
def : Pat<(GeluTanhOp $x), (GluOp $x, GeluLogit)>;

#endif // OPMATH_DIALECT_COMPOSITES_ACTIVATIONS_TD
