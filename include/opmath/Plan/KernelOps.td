//===- KernelOps.td - Ops that are the core of a kernel -------------------===//

#ifndef OPMATH_PLAN_KERNELOPS_TD
#define OPMATH_PLAN_KERNELOPS_TD

include "mlir/Interfaces/SideEffectInterfaces.td"
include "opmath/Plan/Base.td"

// A K by N matrix as `opmath.fused_matmul` takes it. With `table`, `rhs` has half the rows: each
// byte holds two of them, as for `opmath.unpack`. With `least`, the packed form has four bits for
// each code, which count from `least`.
defvar Weight = (ins AnyRankedTensor:$rhs, Optional<AnyRankedTensor>:$scale,
                     Optional<AnyRankedTensor>:$zero_point, UnitAttr:$wraps,
                     OptionalAttr<ElementsAttr>:$table, UnitAttr:$high_first,
                     OptionalAttr<I64Attr>:$least);

def Plan_ProductOp : Op<Plan_Dialect, "product", [AttrSizedOperandSegments, Pure]> {
  let summary = "`opmath.fused_matmul`, with all that its kernel reads";
  let description = [{
    The left operand may be 8-bit integers with a scale and a zero point for each row.
    `packed` is the right operand as `opmath_plan.pack` lays it out. Then `rhs` gives only its type.
  }];
  let arguments = !con((ins AnyRankedTensor:$lhs), Weight,
      (ins Optional<AnyRankedTensor>:$lhs_scale, Optional<AnyRankedTensor>:$lhs_zero_point,
           Optional<AnyRankedTensor>:$packed, UnitAttr:$may_round));
  let results = (outs AnyRankedTensor:$result);
  let assemblyFormat = [{
    $lhs `,` $rhs (`scale` $scale^)? (`zero_point` $zero_point^)? (`lhs_scale` $lhs_scale^)?
    (`lhs_zero_point` $lhs_zero_point^)? (`packed` $packed^)? attr-dict
    `:` functional-type(operands, results)
  }];
}

def Plan_PackOp : Op<Plan_Dialect, "pack", [AttrSizedOperandSegments, Pure]> {
  let summary = "A weight's bytes, in the order in which a product reads them";
  let description = [{
    `depth` is the number of rows that the product's multiply step takes at once.
  }];
  let arguments = !con(Weight, (ins I64Attr:$depth));
  let results = (outs AnyRankedTensor:$result);
  let assemblyFormat = [{
    $rhs (`scale` $scale^)? (`zero_point` $zero_point^)? attr-dict
    `:` functional-type(operands, results)
  }];
}

#endif // OPMATH_PLAN_KERNELOPS_TD
