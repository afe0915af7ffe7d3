//===- Interfaces.td - The opmath and fold-policy interfaces --------------===//

#ifndef OPMATH_INTERFACES_INTERFACES_TD
#define OPMATH_INTERFACES_INTERFACES_TD

include "mlir/IR/OpBase.td"

def OpmathOpInterface : OpInterface<"OpmathOpInterface"> {
  let cppNamespace = "::mlir::opmath";
  let description = [{
    An op that eager PyTorch computes in a *compute type*: f32 for the 8-bit and
    16-bit floats, and otherwise the promoted type of its operands. The op only
    says how each operand gets there. `--opmath-widen` inserts the casts, and
    gives every floating-point result the compute type.
  }];
  let methods = [
    InterfaceMethod<"How operand `index` reaches the compute type.",
      "::mlir::opmath::OperandRole", "getOperandRole", (ins "unsigned":$index)>,
    InterfaceMethod<"What becomes of the promoted type if it is an integer.",
      "::mlir::opmath::IntegerPromotion", "getIntegerPromotion", (ins), "",
      "return ::mlir::opmath::IntegerPromotion::None;">,
  ];
  let extraClassDeclaration = [{
    /// The type to which eager converts the operands, or null if there is none.
    Type getCommonType();
  }];
}

def FoldPolicyOpInterface : OpInterface<"FoldPolicyOpInterface"> {
  let cppNamespace = "::mlir::opmath";
  let description = [{
    Tells `--opmath-fold-constants` whether an op may be evaluated early, and
    whether its result may be stored. A pure op without the interface may be
    both, unless it widens a tensor of at most 8 bits. The interface can be attached to any op as an external model.
  }];
  let methods = [
    InterfaceMethod<"What the folder may do with this op.",
      "::mlir::opmath::FoldPolicy", "getFoldPolicy">,
  ];
}

#endif // OPMATH_INTERFACES_INTERFACES_TD
