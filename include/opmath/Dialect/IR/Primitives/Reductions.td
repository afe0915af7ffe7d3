//===- Reductions.td - Reduction primitives -------------------------------===//

#ifndef OPMATH_DIALECT_IR_PRIMITIVES_REDUCTIONS_TD
#define OPMATH_DIALECT_IR_PRIMITIVES_REDUCTIONS_TD

include "opmath/Dialect/IR/Primitives/Indexing.td"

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

def Opmath_ScanOp : Opmath_ComputeOp<"scan", "The running sum, product or extreme along dim",
    Opmath_OnAll, Opmath_OneTensor, (ins EnumProp<Opmath_ScatterMode>:$mode, I64Attr:$dim),
    "detail::inferShapeAlong(loc, operands[0], adaptor.getDim())", []> {
  let aten = [];
  let description = [{
    As in eager, floats are accumulated in f64, and each result is rounded once.

    ```mlir
    %1 = opmath.scan sum %0 {dim = 1} : (tensor<4x8xf32>) -> tensor<4x8xf32>
    ```
  }];
  let assemblyFormat = "$mode operands attr-dict `:` functional-type(operands, results)";
  let hasVerifier = 1;
}

def Opmath_ArgsortOp : Opmath_Op<"argsort"> {
  let summary = "The positions of the smallest keys of each row, in rising order of the keys";
  let description = [{
    The rows run along the last dimension, which must be static. The result's type says how
    many positions each row gives. Equal keys keep their order.

    ```mlir
    %1 = opmath.argsort %0 : (tensor<4x100xi32>) -> tensor<4x5xi64>
    ```
  }];
  let arguments = (ins Non0RankedTensorOf<[I32, I64]>:$keys);
  let results = (outs Opmath_IndexTensor:$result);
  let hasVerifier = 1;
  let extraClassDeclaration = [{
    /// Up to this length, comparing all pairs of a row's keys is the fastest sort.
    static constexpr int64_t kShortRow = 64;
  }];
}

#endif // OPMATH_DIALECT_IR_PRIMITIVES_REDUCTIONS_TD
