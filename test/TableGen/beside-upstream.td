// RUN: mlir-tblgen %s %includes --gen-rewriters | FileCheck %s --implicit-check-not=::mlir::RewritePattern\ \{

// Linalg defines AddOp, ExpOp, MatmulOp and the like without a prefix.
include "mlir/Dialect/Linalg/IR/LinalgStructuredOps.td"
include "mlir/Dialect/Math/IR/MathOps.td"
include "opmath/Dialect/IR/Ops.td"
include "opmath/Dialect/IR/PatternBase.td"

// It is the only pattern: none of our decompositions comes along.
// CHECK: struct LowerRsqrt : public ::mlir::RewritePattern {
def LowerRsqrt : Pat<(Opmath_RsqrtOp $x),
                     (Math_RsqrtOp $x, ConstantEnumCase<Arith_FastMathAttr, "none">)>;
