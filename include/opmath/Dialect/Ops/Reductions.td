//===- Reductions.td - Reduction primitives -------------------------------===//

#ifndef OPMATH_DIALECT_OPS_REDUCTIONS_TD
#define OPMATH_DIALECT_OPS_REDUCTIONS_TD

include "opmath/Dialect/Base.td"

def SumOp : Opmath_ReductionOp<"sum", "The sum along dim", IntegersToLong,
    OneTensor> {
  let description = [{
    Like every reduction, it keeps the reduced dimensions, with size 1.

    ```mlir
    %1 = opmath.sum %0 {dim = array<i64: 1>} : (tensor<4x8xf32>) -> tensor<4x1xf32>
    ```
  }];
}
def ProdOp : Opmath_ReductionOp<"prod", "The product along dim", IntegersToLong,
    OneTensor>;
def AmaxOp : Opmath_ReductionOp<"amax", "The maximum along dim, or NaN", OnAll,
    OneTensor, [NeverRounds]>;
def AminOp : Opmath_ReductionOp<"amin", "The minimum along dim, or NaN", OnAll,
    OneTensor, [NeverRounds]>;

#endif // OPMATH_DIALECT_OPS_REDUCTIONS_TD
