//===- Activations.td - Activation functions ------------------------------===//

#ifndef OPMATH_DIALECT_IR_COMPOSITES_ACTIVATIONS_TD
#define OPMATH_DIALECT_IR_COMPOSITES_ACTIVATIONS_TD

include "opmath/Dialect/IR/Base.td"

def Opmath_ReluOp : Opmath_Composite<"relu", "max(self, 0)", Opmath_Unary, Opmath_OnNumbers>;

def Opmath_LeakyReluOp : Opmath_Composite<"leaky_relu", "self, times the slope unless positive",
    (ins Opmath_Promoted:$self, Opmath_Parameter:$negative_slope)>;

def Opmath_PreluOp : Opmath_Composite<"prelu", "leaky_relu with a learned slope",
    (ins Opmath_Promoted:$self, Opmath_Promoted:$weight)> {
  let aten = ["_prelu_kernel"];
}

def Opmath_ThresholdOp : Opmath_Composite<"threshold", "self, or value if at most threshold",
    (ins Opmath_Promoted:$self, Opmath_Parameter:$threshold, Opmath_Rounded:$value),
    Opmath_OnNumbers>;

def Opmath_HardtanhOp : Opmath_Composite<"hardtanh", "self, clamped",
    (ins Opmath_Promoted:$self, Opmath_Rounded:$min_val, Opmath_Rounded:$max_val),
    Opmath_OnNumbers>;

def Opmath_HardsigmoidOp : Opmath_Composite<"hardsigmoid", "clamp(self + 3, 0, 6) / 6">;

def Opmath_HardswishOp : Opmath_Composite<"hardswish", "self * hardsigmoid(self)">;

defvar Opmath_Shrinking = (ins Opmath_Promoted:$self, Opmath_Rounded:$lambd);

def Opmath_HardshrinkOp : Opmath_Composite<"hardshrink", "self, or 0 if within lambd of it",
    Opmath_Shrinking>;

def Opmath_SoftshrinkOp : Opmath_Composite<"softshrink", "self, moved toward 0 by lambd",
    Opmath_Shrinking>;

def Opmath_GluOp : Opmath_Composite<"glu", "self * sigmoid(other): glu on its two halves",
    Opmath_Binary> {
  let aten = [];
}

def Opmath_SigmoidOp : Opmath_Composite<"sigmoid", "1 / (1 + exp(-self))", Opmath_Unary,
    Opmath_IntegersToFloat>;

def Opmath_SiluOp : Opmath_Composite<"silu", "self * sigmoid(self)">;

def Opmath_LogSigmoidOp : Opmath_Composite<"log_sigmoid", "log(sigmoid(self))">;

def Opmath_SoftplusOp : Opmath_Composite<"softplus", "log(1 + exp(beta * self)) / beta",
    (ins Opmath_Promoted:$self, Opmath_Parameter:$beta, Opmath_Parameter:$threshold)>;

def Opmath_MishOp : Opmath_Composite<"mish", "self * tanh(softplus(self))">;

def Opmath_EluOp : Opmath_Composite<"elu", "The exponential linear unit",
    (ins Opmath_Promoted:$self, Opmath_Parameter:$alpha, Opmath_Parameter:$scale,
         Opmath_Parameter:$input_scale)>;

def Opmath_GeluOp : Opmath_Composite<"gelu", "self * P(normal < self)"> {
  let aten = [];
}

def Opmath_GeluTanhOp : Opmath_Composite<"gelu_tanh", "gelu, with approximate = tanh"> {
  let aten = [];
}

#endif // OPMATH_DIALECT_IR_COMPOSITES_ACTIVATIONS_TD
