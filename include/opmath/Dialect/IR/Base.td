//===- Base.td - The dialect, its types and its op classes ----------------===//

#ifndef OPMATH_DIALECT_IR_BASE_TD
#define OPMATH_DIALECT_IR_BASE_TD

include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpBase.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"
include "opmath/Interfaces/Interfaces.td"

def Opmath_Dialect : Dialect {
  let name = "opmath";
  let cppNamespace = "::mlir::opmath";
  let summary = "PyTorch's ATen ops, with eager's numerics";
  let description = [{
    Functional ops on ranked tensors. `i1` is `torch.bool`, `ui8` is
    `torch.uint8`, and the other signless integers are signed. An operand of
    type `f64`, `i64` or `i1` is a Python scalar. Operands broadcast and promote
    as they do in PyTorch. Dimensions are counted from zero, never from the end.

    | Attribute | On | Meaning |
    |---|---|---|
    | `opmath.precision` | a module | `"eager"` (the default), `"fused"` or `"native"`. |
    | `opmath.activations` | a module | `"keep"` (the default), or `"int8"`: a product with a packed integer weight may round its left operand to 8 bits, in blocks. |
    | `opmath.frozen` | a function's argument | Its value is the same on every call. |
    | `opmath.sizes` | a function's argument | Its shape, as an affine map whose symbols are the function's `index` arguments. Code generation needs it for a dynamic shape. |
    | `opmath.range` | a function's `index` argument | An `array<i64>` with its least value, and perhaps its greatest. The runtime refuses any other. |
    | `opmath.name` | a function's argument or result | Its name in the artifact, by which `opmath-run` finds it in a file. A weight has its name as its location instead. |
    | `opmath.bits_of` | a function's argument | A type that the dialect lacks, such as `f8E8M0FNU`, whose bits the argument's integers hold. |
    | `opmath.updates` | a function's result | The position of an argument that it replaces. The runtime writes it into that argument's memory. |
    | `opmath.prepare` | a function | Names the function that computes its last arguments from the others. |
    | `opmath.keep` | an op | It is left whole for another compiler: no pass widens, decomposes, fuses, folds or lowers it. |
    | `opmath.excluded` | an op | It is not folded, because it comes from the composite that this string names. |
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect", "::mlir::tensor::TensorDialect"];
  let hasConstantMaterializer = 1;
  let useDefaultAttributePrinterParser = 1;
  let hasOperationAttrVerify = 1;
  let hasRegionArgAttrVerify = 1;
  let hasRegionResultAttrVerify = 1;
  let extraClassDeclaration = [{
    static constexpr StringLiteral kPrecisionAttrName = "opmath.precision";
    static constexpr StringLiteral kActivationsAttrName = "opmath.activations";
    static constexpr StringLiteral kBitsOfAttrName = "opmath.bits_of";
    static constexpr StringLiteral kExcludedAttrName = "opmath.excluded";
    static constexpr StringLiteral kFrozenAttrName = "opmath.frozen";
    static constexpr StringLiteral kKeepAttrName = "opmath.keep";
    static constexpr StringLiteral kNameAttrName = "opmath.name";
    static constexpr StringLiteral kPrepareAttrName = "opmath.prepare";
    static constexpr StringLiteral kRangeAttrName = "opmath.range";
    static constexpr StringLiteral kSizesAttrName = "opmath.sizes";
    static constexpr StringLiteral kUpdatesAttrName = "opmath.updates";

  private:
    void registerAttributes();
    void registerComposites();
    void registerInterfaces();
  }];
}

def Opmath_Precision : I32Enum<"Precision", "precision policy", [
    I32EnumCase<"Eager", 0, "eager">,
    I32EnumCase<"Fused", 1, "fused">,
    I32EnumCase<"Native", 2, "native">]> {
  let cppNamespace = "::mlir::opmath";
}

//===----------------------------------------------------------------------===//
// Types
//===----------------------------------------------------------------------===//

defvar Opmath_Integers = [I8, UI8, I16, I32, I64];
defvar Opmath_Floats = [F16, BF16, F32, F64];
defvar Opmath_Float8s = [F8E4M3FN, F8E5M2];

def Opmath_Tensor : RankedTensorOf<
    [I1] # Opmath_Integers # Opmath_Floats # Opmath_Float8s, [],
    "ranked tensor">;
def Opmath_FloatTensor : RankedTensorOf<Opmath_Floats>;
def Opmath_IndexTensor : RankedTensorOf<[I64]>;
def Opmath_TensorOrScalar : AnyTypeOf<[Opmath_Tensor, F64, I64, I1],
                                      "ranked tensor or Python scalar">;

// An operand's constraint also gives its `OperandRole`.
class Opmath_Operand<string operandRole, Type type = Opmath_TensorOrScalar>
    : Type<type.predicate, type.summary, type.cppType> {
  string role = operandRole;
}
def Opmath_Promoted : Opmath_Operand<"Promoted">;
def Opmath_PromotedTensor : Opmath_Operand<"Promoted", Opmath_Tensor>;
def Opmath_Factor : Opmath_Operand<"Factor">;
def Opmath_Rounded : Opmath_Operand<"Rounded">;
def Opmath_Parameter : Opmath_Operand<"Parameter">;
def Opmath_Condition : Opmath_Operand<"Verbatim", RankedTensorOf<[I1]>>;

// The common types that an op accepts, and what it makes of integers.
class Opmath_Domain<string acceptedTypes, string integerPromotion = "None"> {
  string accepted = acceptedTypes;
  string integers = integerPromotion;
}
def Opmath_OnAll : Opmath_Domain<"All">;
def Opmath_OnNumbers : Opmath_Domain<"Numbers">;
def Opmath_OnBits : Opmath_Domain<"Bits">;
def Opmath_OnFloats : Opmath_Domain<"Floats">;
def Opmath_IntegersToFloat : Opmath_Domain<"All", "ToFloat">;
def Opmath_IntegersToLong : Opmath_Domain<"All", "ToLong">;

//===----------------------------------------------------------------------===//
// Traits
//===----------------------------------------------------------------------===//

class Opmath_Trait<string name, code declaration = "">
    : NativeOpTrait<name, [], declaration> {
  let cppNamespace = "::mlir::opmath";
}

// If a narrow float type holds all operands exactly, it holds the result too.
def Opmath_NeverRounds : Opmath_Trait<"NeverRounds">;

// Each element of the result follows from the same element of the broadcast operands.
def Opmath_Pointwise : Opmath_Trait<"Pointwise">;

// The op has a decomposition instead of a lowering.
def Opmath_IsComposite : Opmath_Trait<"Composite">;

class Opmath_HasFoldPolicy<string policy> : TraitList<[
  FoldPolicyOpInterface,
  Opmath_Trait<"HasFoldPolicy<::mlir::opmath::FoldPolicy::" # policy # ">::Impl">]>;

def Opmath_InfersType : TraitList<[
  DeclareOpInterfaceMethods<InferTypeOpInterface>,
  Opmath_Trait<"AcceptsRefinedShape", [{
    static bool isCompatibleReturnTypes(TypeRange lhs, TypeRange rhs) {
      return detail::areCompatibleResults(lhs, rhs);
    }
  }]>]>;

def Opmath_ReifiesShape : TraitList<[
  ReifyRankedShapedTypeOpInterface,
  Opmath_Trait<"ReifiesShape", [{
    LogicalResult reifyResultShapes(OpBuilder &b, ReifiedRankedShapedTypeDims &shapes) {
      return detail::reifyResultShapes(b, getOperation(), shapes);
    }
  }]>]>;

//===----------------------------------------------------------------------===//
// Op classes
//===----------------------------------------------------------------------===//

class Opmath_Op<string mnemonic, list<Trait> traits = []>
    : Op<Opmath_Dialect, mnemonic, traits # [Pure, Opmath_ReifiesShape]> {
  // The ATen overloads that import as this op. Their arguments are bound to the
  // op's by name.
  list<string> aten = [];

  let results = (outs Opmath_Tensor:$result);
  let assemblyFormat = [{
    operands attr-dict `:` functional-type(operands, results)
  }];
}

// An example for the reference page, with `count` operands of one type.
class Opmath_Example<string mnemonic, int count, string operand, string result = operand,
                     string attributes = ""> {
  defvar names = !interleave(!foreach(i, !range(count), "%" # i), ", ");
  defvar types = !interleave(!listsplat(operand, count), ", ");
  string text = "```mlir\n%" # count # " = opmath." # mnemonic # " " # names # attributes #
                " : (" # types # ") -> " # result # "\n```\n";
}

// An op with the opmath interface and an inferred type. `shape` is the C++
// expression for the result's shape, in terms of `adaptor` and `loc`. Each of
// `moreElements` is the element type of a further result of that shape.
class Opmath_ComputeOp<string mnemonic, string opSummary, Opmath_Domain domain,
                       dag inputs, dag attributes, string shape,
                       list<Trait> traits, string element = "*common",
                       list<string> moreElements = []>
    : Opmath_Op<mnemonic, traits # [Opmath_InfersType, OpmathOpInterface]> {
  let summary = opSummary;
  let arguments = !con(inputs, attributes);
  let aten = [mnemonic];

  defvar roles = !foreach(i, !range(!size(inputs)),
      "OperandRole::" # !getdagarg<Opmath_Operand>(inputs, i).role);
  let extraClassDeclaration = [{
    static OperandRole getOperandRole(unsigned index) {
      return std::array{}] # !interleave(roles, ", ") # [{}[index];
    }
    static IntegerPromotion getIntegerPromotion() {
      return IntegerPromotion::}] # domain.integers # [{;
    }
  }];
  let extraClassDefinition = [{
    LogicalResult $cppClass::inferReturnTypes(
        MLIRContext *context, std::optional<Location> loc, ValueRange operands,
        DictionaryAttr attributes, OpaqueProperties properties,
        RegionRange regions, SmallVectorImpl<Type> &types) {
      Adaptor adaptor(operands, attributes, properties, regions);
      FailureOr<Type> common = detail::inferCommonType(
          loc, operands, getOperandRole, getIntegerPromotion(),
          detail::Domain::}] # domain.accepted # [{);
      if (failed(common))
        return failure();
      FailureOr<detail::Shape> shape = }] # shape # [{;
      if (failed(shape))
        return failure();
      for (Type element : std::initializer_list<Type>{}] #
               !interleave([element] # moreElements, ", ") # [{})
        types.push_back(RankedTensorType::get(*shape, element));
      return success();
    }
  }];
}

defvar Opmath_BroadcastShape = "detail::inferBroadcastShape(loc, operands)";
defvar Opmath_BoolElement = "IntegerType::get(context, 1)";
defvar Opmath_IndexElement = "IntegerType::get(context, 64)";

class Opmath_PointwiseOp<string mnemonic, string summary, Opmath_Domain domain,
                         dag inputs, list<Trait> traits = []>
    : Opmath_ComputeOp<mnemonic, summary, domain, inputs, (ins), Opmath_BroadcastShape,
                       traits # [Opmath_Pointwise]> {
  defvar type = !if(!eq(domain.accepted, "Bits"), "tensor<4x8xi32>", "tensor<4x8xf16>");
  let description = Opmath_Example<mnemonic, !size(inputs), type>.text;
}

class Opmath_PredicateOp<string mnemonic, string summary, dag inputs,
                         list<Trait> traits = []>
    : Opmath_ComputeOp<mnemonic, summary, Opmath_OnAll, inputs, (ins), Opmath_BroadcastShape,
                       traits # [Opmath_Pointwise], Opmath_BoolElement> {
  let description =
      Opmath_Example<mnemonic, !size(inputs), "tensor<4x8xf16>", "tensor<4x8xi1>">.text;
}

// Reduces the dimensions `dim` of the broadcast operands, and keeps them with
// size 1 so that the result broadcasts against the operands.
class Opmath_ReductionOp<string mnemonic, string summary, Opmath_Domain domain,
                         dag inputs, list<Trait> traits = [],
                         string element = "*common">
    : Opmath_ComputeOp<mnemonic, summary, domain, inputs,
                       (ins DenseI64ArrayAttr:$dim),
                       "detail::inferReducedShape(loc, operands, adaptor.getDimAttr())",
                       traits, element> {
  let aten = [];
  let description = Opmath_Example<mnemonic, !size(inputs), "tensor<4x8xf16>", "tensor<4x1xf16>",
                                   " {dim = array<i64: 1>}">.text;
}

// Works along the dimensions `dim`, and keeps the shape.
class Opmath_RowwiseOp<string mnemonic, string summary, dag inputs,
                       list<Trait> traits = []>
    : Opmath_ComputeOp<mnemonic, summary, Opmath_OnFloats, inputs,
                       (ins DenseI64ArrayAttr:$dim),
                       "detail::inferRowwiseShape(loc, operands, adaptor.getDimAttr())",
                       traits> {
  let aten = [];
  let description = Opmath_Example<mnemonic, !size(inputs), "tensor<4x8xf16>",
                                   attributes = " {dim = array<i64: 1>}">.text;
}

defvar Opmath_Unary = (ins Opmath_Promoted:$self);
defvar Opmath_Binary = (ins Opmath_Promoted:$self, Opmath_Promoted:$other);
defvar Opmath_OneTensor = (ins Opmath_PromotedTensor:$self);

class Opmath_Composite<string mnemonic, string summary, dag inputs = Opmath_Unary,
                       Opmath_Domain domain = Opmath_OnFloats>
    : Opmath_PointwiseOp<mnemonic, summary, domain, inputs, [Opmath_IsComposite]>;

class Opmath_CompositePredicate<string mnemonic, string summary,
                                dag inputs = Opmath_Unary>
    : Opmath_PredicateOp<mnemonic, summary, inputs, [Opmath_IsComposite]>;

#endif // OPMATH_DIALECT_IR_BASE_TD
