//===- Sorting.td - Ops that rank elements --------------------------------===//

#ifndef OPMATH_DIALECT_IR_COMPOSITES_SORTING_TD
#define OPMATH_DIALECT_IR_COMPOSITES_SORTING_TD

include "opmath/Dialect/IR/Base.td"

class Opmath_SearchOp<string mnemonic, string summary>
    : Opmath_ComputeOp<mnemonic, summary, Opmath_OnAll, Opmath_OneTensor, (ins I64Attr:$dim),
          "detail::inferShapeAlong(loc, operands[0], adaptor.getDim(), 1)",
          [Opmath_IsComposite], Opmath_IndexElement> {
  let aten = [];
  let description =
      Opmath_Example<mnemonic, 1, "tensor<4x8xf16>", "tensor<4x1xi64>", " {dim = 1}">.text;
}

def Opmath_ArgmaxOp
    : Opmath_SearchOp<"argmax", "The position of the first NaN along dim, or the first maximum">;
def Opmath_ArgminOp
    : Opmath_SearchOp<"argmin", "The position of the first NaN along dim, or the first minimum">;

class Opmath_SortingOp<string mnemonic, string summary, dag attributes, string count>
    : Opmath_ComputeOp<mnemonic, summary, Opmath_OnAll, Opmath_OneTensor,
          !con((ins I64Attr:$dim), attributes),
          "detail::inferShapeAlong(loc, operands[0], adaptor.getDim(), " # count # ")",
          [Opmath_IsComposite], "*common", [Opmath_IndexElement]> {
  let aten = [];
  let results = (outs Opmath_Tensor:$values, Opmath_IndexTensor:$indices);
}

def Opmath_SortOp : Opmath_SortingOp<"sort", "The elements along dim in order, and their positions",
    (ins UnitAttr:$descending), "std::nullopt"> {
  let description = [{
    Equal elements keep their order, and NaN is the greatest. If the size of `dim` is dynamic,
    all pairs of elements are compared, so the time grows with the square of that size.

    ```mlir
    %y:2 = opmath.sort %x {dim = 1} : (tensor<4x8xf16>) -> (tensor<4x8xf16>, tensor<4x8xi64>)
    ```
  }];
}

def Opmath_TopkOp : Opmath_SortingOp<"topk",
    "The k greatest elements along dim, and their positions",
    (ins I64Attr:$k, UnitAttr:$smallest), "adaptor.getK()"> {
  let description = [{
    The first `k` results of a descending `opmath.sort`, or with `smallest` of an ascending one.

    ```mlir
    %y:2 = opmath.topk %x {dim = 1, k = 2} : (tensor<4x8xf16>) -> (tensor<4x2xf16>, tensor<4x2xi64>)
    ```
  }];
}

#endif // OPMATH_DIALECT_IR_COMPOSITES_SORTING_TD
