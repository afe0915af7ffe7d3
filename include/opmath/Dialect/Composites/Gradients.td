//===- Gradients.td - Gradients of activations ----------------------------===//

#ifndef OPMATH_DIALECT_COMPOSITES_GRADIENTS_TD
#define OPMATH_DIALECT_COMPOSITES_GRADIENTS_TD

include "opmath/Dialect/Composites/Activations.td"

class Opmath_Gradient<string function, dag inputs = Unary, Opmath_Domain domain = OnFloats>
    : Opmath_Composite<function # "_backward", "The gradient of " # function,
                       !con((ins Promoted:$grad_output), inputs), domain>;

def TanhBackwardOp : Opmath_Gradient<"tanh", (ins Promoted:$output)>;
def : Pat<(TanhBackwardOp $g, $y), (MulOp $g, (FmaOp (NegOp $y), $y, (One $y)))>;

def SigmoidBackwardOp : Opmath_Gradient<"sigmoid", (ins Promoted:$output)>;
def : Pat<(SigmoidBackwardOp $g, $y), (MulOp (MulOp $g, (SubOp (One $y), $y)), $y)>;

def ThresholdBackwardOp : Opmath_Gradient<"threshold",
    (ins Promoted:$self, Parameter:$threshold), OnNumbers>;
def : Pat<(ThresholdBackwardOp $g, $x, $limit), (WhereOp (LeOp $x, $limit), (Zero $g), $g)>;

def HardtanhBackwardOp : Opmath_Gradient<"hardtanh",
    (ins Promoted:$self, Parameter:$min_val, Parameter:$max_val)>;
def : Pat<(HardtanhBackwardOp $g, $x, $min, $max),
          (WhereOp (BitwiseOrOp (LeOp $x, $min), (GeOp $x, $max)), (Zero $g), $g)>;

def LeakyReluBackwardOp : Opmath_Gradient<"leaky_relu",
    (ins Promoted:$self, Parameter:$negative_slope)>;
def : Pat<(LeakyReluBackwardOp $g, $x, $slope),
          (WhereOp (GtOp $x, (Zero $x)), $g, (MulOp $g, $slope))>;

def HardsigmoidBackwardOp : Opmath_Gradient<"hardsigmoid">;
def : Pat<(HardsigmoidBackwardOp $g, $x),
          (WhereOp (LtOp (AbsOp $x), (Three $x)), (MulOp $g, (Like<"1.0 / 6"> $g)), (Zero $g))>;

def HardswishBackwardOp : Opmath_Gradient<"hardswish">;
def : Pat<(HardswishBackwardOp $g, $x),
          (WhereOp (LeOp $x, (Like<"-3"> $x)), (Zero $g),
                   (WhereOp (LtOp $x, (Three $x)),
                            (MulOp $g, (AddOp (DivOp $x, (Three $x)), (Half $x))), $g))>;

def SiluBackwardOp : Opmath_Gradient<"silu">;
def : Pat<(SiluBackwardOp $g, $x),
          (MulOp (MulOp $g, (SigmoidOp:$s $x)), (FmaOp $x, (SubOp (One $x), $s), (One $x)))>;

def LogSigmoidBackwardOp : Opmath_Gradient<"log_sigmoid">;
def : Pat<(LogSigmoidBackwardOp $g, $x), (GluOp $g, (NegOp $x))>;

def SoftplusBackwardOp : Opmath_Gradient<"softplus",
    (ins Promoted:$self, Parameter:$beta, Parameter:$threshold)>;
def : Pat<(SoftplusBackwardOp $g, $x, $beta, $limit),
          (WhereOp (GtOp (MulOp:$z $x, $beta), $limit), $g, (GluOp $g, $z))>;

def MishBackwardOp : Opmath_Gradient<"mish">;
def : Pattern<(MishBackwardOp $g, $x), [
    (TanhOp:$t (Log1pOp (ExpOp $x))),
    (MulOp $g, (FmaOp (SiluOp $x), (FmaOp (NegOp $t), $t, (One $x)), $t))]>;

def EluBackwardOp : Opmath_Gradient<"elu",
    (ins Promoted:$self, Parameter:$alpha, Parameter:$scale, Parameter:$input_scale)>;
def : Pat<(EluBackwardOp $g, $x, $alpha, $scale, $inputScale),
          (WhereOp (LeOp $x, (Zero $x)),
                   (MulOp (MulOp (MulOp $g, $inputScale), (MulOp $alpha, $scale)),
                          (ExpOp (MulOp $x, $inputScale))),
                   (MulOp $g, $scale))>;

def EluResultBackwardOp : Opmath_Gradient<"elu_result",
    (ins Promoted:$output, Parameter:$alpha, Parameter:$scale, Parameter:$input_scale)> {
  let summary = "The gradient of elu, from its result";
  let aten = [];
}
def : Pat<(EluResultBackwardOp $g, $y, $alpha, $scale, $inputScale),
          (WhereOp (LeOp $y, (Zero $y)),
                   (MulOp (MulOp $g, $inputScale), (AddOp $y, (MulOp $alpha, $scale))),
                   (MulOp $g, $scale))>;

def GeluBackwardOp : Opmath_Gradient<"gelu">;
def : Pattern<(GeluBackwardOp $g, $x), [
    (MulOp:$density (ExpOp (MulOp (MulOp $x, $x), (Like<"-0.5"> $x))),
                    (Like<"std::numbers::inv_sqrtpi / std::numbers::sqrt2"> $x)),
    (MulOp $g, (FmaOp $x, $density, (MulOp (ErfcOp ErfcArgument), (Half $x))))]>;

def GeluTanhBackwardOp : Opmath_Gradient<"gelu_tanh"> {
  let aten = [];
}
def : Pattern<(GeluTanhBackwardOp $g, $x), [
    (SigmoidOp:$s GeluLogit),
    (FmaOp:$slope (MulOp $x, $x), (Like<"3 * 0.044715 * kGeluSlope"> $x), (Like<"kGeluSlope"> $x)),
    (MulOp $g, (FmaOp (SigmoidBackwardOp $x, $s), $slope, $s))]>;

def GluBackwardOp : Opmath_Gradient<"glu", Binary> {
  let summary = "The gradient of glu for its second half";
  let aten = [];
}
def : Pat<(GluBackwardOp $g, $a, $b), (MulOp (SigmoidBackwardOp $a, (SigmoidOp $b)), $g)>;

// A negative eps stands for none.
def LogitBackwardOp : Opmath_Gradient<"logit", (ins Promoted:$self, Parameter:$eps)>;
def : Pattern<(LogitBackwardOp $g, $x, $eps), [
    (ClampMinOp:$low $eps, (Zero $x)),
    (WhereOp (BitwiseOrOp (LtOp $x, $low), (GtOp $x, (SubOp (One $x), $low))),
             (WhereOp (LtOp $eps, (Zero $x)), (NaN $x), (Zero $x)),
             (DivOp $g, (MulOp $x, (SubOp (One $x), $x))))]>;

#endif // OPMATH_DIALECT_COMPOSITES_GRADIENTS_TD
