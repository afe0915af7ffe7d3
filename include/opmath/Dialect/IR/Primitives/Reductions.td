//===- Reductions.td - Reduction primitives -------------------------------===//

#ifndef OPMATH_DIALECT_IR_PRIMITIVES_REDUCTIONS_TD
#define OPMATH_DIALECT_IR_PRIMITIVES_REDUCTIONS_TD

include "opmath/Dialect/IR/Base.td"

def Opmath_SumOp : Opmath_ReductionOp<"sum", "The sum along dim", Opmath_IntegersToLong,
    Opmath_OneTensor> {
  let description = [{
    Like every reduction, it keeps the reduced dimensions, with size 1.

    ```mlir
    %1 = opmath.sum %0 {dim = array<i64: 1>} : (tensor<4x8xf32>) -> tensor<4x1xf32>
    ```
  }];
}
def Opmath_ProdOp : Opmath_ReductionOp<"prod", "The product along dim", Opmath_IntegersToLong,
    Opmath_OneTensor>;
def Opmath_AmaxOp : Opmath_ReductionOp<"amax", "The maximum along dim, or NaN", Opmath_OnAll,
    Opmath_OneTensor, [Opmath_NeverRounds]>;
def Opmath_AminOp : Opmath_ReductionOp<"amin", "The minimum along dim, or NaN", Opmath_OnAll,
    Opmath_OneTensor, [Opmath_NeverRounds]>;

#endif // OPMATH_DIALECT_IR_PRIMITIVES_REDUCTIONS_TD
