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
include "opmath/Dialect/IR/Composites/Losses.td"

defvar Pair = Opmath_Pair;

class Loss<dag source, dag term> : Pat<source, (DivOp (SumOp term, $dim), $n)>;
class LossGradient<dag source, dag slope> : Pat<source, (DivOp (MulOp slope, $g), $n)>;

defvar MseLossOp = Opmath_MseLossOp;
def : Loss<(MseLossOp $x, $t, $n, $dim), (MulOp (SubOp:$d $x, $t), $d)>;

defvar MseLossBackwardOp = Opmath_MseLossBackwardOp;
def : LossGradient<(MseLossBackwardOp $g, $x, $t, $n), (MulOp (SubOp $x, $t), (Two $x))>;

defvar IsInside = (LtOp (AbsOp:$z (SubOp:$d $x, $t)), $width);
defvar HalfSquare = (MulOp (MulOp $z, (Half $x)), $z);
defvar PastKnee = (SubOp $z, (MulOp $width, (Half $x)));

defvar SmoothL1LossOp = Opmath_SmoothL1LossOp;
def : Loss<(SmoothL1LossOp $x, $t, $n, $width, $dim),
           (WhereOp IsInside, (DivOp HalfSquare, $width), PastKnee)>;

defvar SmoothL1LossBackwardOp = Opmath_SmoothL1LossBackwardOp;
def : LossGradient<(SmoothL1LossBackwardOp $g, $x, $t, $n, $width),
                   (WhereOp (GeOp (AbsOp (SubOp:$d $x, $t)), $width), (SignOp $d),
                            (DivOp $d, $width))>;

defvar HuberLossOp = Opmath_HuberLossOp;
def : Loss<(HuberLossOp $x, $t, $n, $width, $dim),
           (WhereOp IsInside, HalfSquare, (MulOp $width, PastKnee))>;

defvar HuberLossBackwardOp = Opmath_HuberLossBackwardOp;
def : LossGradient<(HuberLossBackwardOp $g, $x, $t, $n, $width),
                   (HardtanhOp (SubOp $x, $t), (NegOp $width), $width)>;

defvar SoftMarginLossOp = Opmath_SoftMarginLossOp;
def : Loss<(SoftMarginLossOp $x, $t, $n, $dim), (Log1pOp (ExpOp (NegOp (MulOp $x, $t))))>;

defvar SoftMarginLossBackwardOp = Opmath_SoftMarginLossBackwardOp;
def : LossGradient<(SoftMarginLossBackwardOp $g, $x, $t, $n),
                   (GluOp (NegOp $t), (NegOp (MulOp $x, $t)))>;

def LeastLog : Like<"-100">;

defvar BinaryCrossEntropyOp = Opmath_BinaryCrossEntropyOp;
def : Loss<(BinaryCrossEntropyOp $x, $t, $n, $weight, $dim),
           (MulOp (SubOp (MulOp (SubOp $t, (One $x)),
                                (ClampMinOp (Log1pOp (NegOp $x)), (LeastLog $x))),
                         (MulOp $t, (ClampMinOp (LogOp $x), (LeastLog $x)))), $weight)>;

defvar BinaryCrossEntropyBackwardOp = Opmath_BinaryCrossEntropyBackwardOp;
def : LossGradient<(BinaryCrossEntropyBackwardOp $g, $x, $t, $n, $weight),
                   (MulOp (DivOp (SubOp $x, $t),
                                 (ClampMinOp (MulOp (SubOp (One $x), $x), $x),
                                             (Like<"1e-12F"> $x))), $weight)>;

#endif // OPMATH_DIALECT_COMPOSITES_LOSSES_TD
