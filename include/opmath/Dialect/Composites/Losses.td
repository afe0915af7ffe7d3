//===- Losses.td - Losses and their gradients -----------------------------===//
//
// A loss is the sum of its terms along `dim`, over `divisor`. So all of the
// reductions are one formula, and are computed before the op's one rounding.
//
//===----------------------------------------------------------------------===//

#ifndef OPMATH_DIALECT_COMPOSITES_LOSSES_TD
#define OPMATH_DIALECT_COMPOSITES_LOSSES_TD

include "opmath/Dialect/Composites/Activations.td"
include "opmath/Dialect/Composites/Norms.td"

defvar Pair = (ins PromotedTensor:$self, PromotedTensor:$target);

class Opmath_Loss<string mnemonic, string term, dag parameters = (ins)>
    : Opmath_ReductionOp<mnemonic, "sum(" # term # ") / divisor", OnFloats,
                         !con(Pair, (ins Parameter:$divisor), parameters), [Composite]>;

class Opmath_LossGradient<string loss, dag parameters = (ins)>
    : Opmath_Composite<loss # "_backward", "The gradient of " # loss,
                       !con((ins Promoted:$grad_output), Pair, (ins Parameter:$divisor),
                            parameters)> {
  let aten = [];
}

class Loss<dag source, dag term> : Pat<source, (DivOp (SumOp term, $dim), $n)>;
class LossGradient<dag source, dag slope> : Pat<source, (DivOp (MulOp slope, $g), $n)>;

def MseLossOp : Opmath_Loss<"mse_loss", "(self - target)^2">;
def : Loss<(MseLossOp $x, $t, $n, $dim), (MulOp (SubOp:$d $x, $t), $d)>;

def MseLossBackwardOp : Opmath_LossGradient<"mse_loss">;
def : LossGradient<(MseLossBackwardOp $g, $x, $t, $n), (MulOp (SubOp $x, $t), (Two $x))>;

defvar IsInside = (LtOp (AbsOp:$z (SubOp:$d $x, $t)), $width);
defvar HalfSquare = (MulOp (MulOp $z, (Half $x)), $z);
defvar PastKnee = (SubOp $z, (MulOp $width, (Half $x)));

def SmoothL1LossOp : Opmath_Loss<"smooth_l1_loss", "huber / beta", (ins Parameter:$beta)>;
def : Loss<(SmoothL1LossOp $x, $t, $n, $width, $dim),
           (WhereOp IsInside, (DivOp HalfSquare, $width), PastKnee)>;

def SmoothL1LossBackwardOp : Opmath_LossGradient<"smooth_l1_loss", (ins Parameter:$beta)>;
def : LossGradient<(SmoothL1LossBackwardOp $g, $x, $t, $n, $width),
                   (WhereOp (GeOp (AbsOp (SubOp:$d $x, $t)), $width), (SignOp $d),
                            (DivOp $d, $width))>;

def HuberLossOp : Opmath_Loss<"huber_loss", "quadratic within delta, then linear",
    (ins Parameter:$delta)>;
def : Loss<(HuberLossOp $x, $t, $n, $width, $dim),
           (WhereOp IsInside, HalfSquare, (MulOp $width, PastKnee))>;

def HuberLossBackwardOp : Opmath_LossGradient<"huber_loss", (ins Parameter:$delta)>;
def : LossGradient<(HuberLossBackwardOp $g, $x, $t, $n, $width),
                   (HardtanhOp (SubOp $x, $t), (NegOp $width), $width)>;

def SoftMarginLossOp : Opmath_Loss<"soft_margin_loss", "log(1 + exp(-self * target))">;
def : Loss<(SoftMarginLossOp $x, $t, $n, $dim), (Log1pOp (ExpOp (NegOp (MulOp $x, $t))))>;

def SoftMarginLossBackwardOp : Opmath_LossGradient<"soft_margin_loss">;
def : LossGradient<(SoftMarginLossBackwardOp $g, $x, $t, $n),
                   (GluOp (NegOp $t), (NegOp (MulOp $x, $t)))>;

def LeastLog : Like<"-100">;

def BinaryCrossEntropyOp : Opmath_Loss<"binary_cross_entropy",
    "-weight * (target * log(self) + (1 - target) * log(1 - self))", (ins Parameter:$weight)>;
def : Loss<(BinaryCrossEntropyOp $x, $t, $n, $weight, $dim),
           (MulOp (SubOp (MulOp (SubOp $t, (One $x)),
                                (ClampMinOp (Log1pOp (NegOp $x)), (LeastLog $x))),
                         (MulOp $t, (ClampMinOp (LogOp $x), (LeastLog $x)))), $weight)>;

def BinaryCrossEntropyBackwardOp
    : Opmath_LossGradient<"binary_cross_entropy", (ins Parameter:$weight)>;
def : LossGradient<(BinaryCrossEntropyBackwardOp $g, $x, $t, $n, $weight),
                   (MulOp (DivOp (SubOp $x, $t),
                                 (ClampMinOp (MulOp (SubOp (One $x), $x), $x),
                                             (Like<"1e-12F"> $x))), $weight)>;

#endif // OPMATH_DIALECT_COMPOSITES_LOSSES_TD
