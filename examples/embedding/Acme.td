//===- Acme.td - Two ops of another dialect, with their decompositions ----===//

#ifndef EXAMPLES_EMBEDDING_ACME_TD
#define EXAMPLES_EMBEDDING_ACME_TD

include "opmath/Dialect/IR/Ops.td"
include "opmath/Dialect/IR/PatternBase.td"

def Acme_Dialect : Dialect {
  let name = "acme";
  let cppNamespace = "::acme";
  let dependentDialects = ["::mlir::opmath::OpmathDialect"];
}

class Acme_Op<string mnemonic, list<Trait> traits>
    : Op<Acme_Dialect, mnemonic, traits # [Pure, Opmath_IsComposite]> {
  let assemblyFormat = "operands attr-dict `:` functional-type(operands, results)";
}

// The interface has --opmath-widen insert its casts, so the formula needs none.
def Acme_SoftsignOp
    : Acme_Op<"softsign", [OpmathOpInterface, SameOperandsAndResultType]> {
  let arguments = (ins Opmath_FloatTensor:$input);
  let results = (outs Opmath_FloatTensor:$result);
  let extraClassDeclaration = [{
    static mlir::opmath::OperandRole getOperandRole(unsigned) {
      return mlir::opmath::OperandRole::Promoted;
    }
  }];
}
def : Pat<(Acme_SoftsignOp $x),
          (Opmath_DivOp $x, (Opmath_AddOp (Opmath_AbsOp $x), (Opmath_ConstantLike<"1"> $x)))>;

// The folder could evaluate it, but its policy keeps the codes narrow.
def Acme_DecodeOp : Acme_Op<"decode", [Opmath_HasFoldPolicy<"Protect">]> {
  let arguments = (ins RankedTensorOf<[I8]>:$codes);
  let results = (outs RankedTensorOf<[F32]>:$result);
}
def : Pat<(Acme_DecodeOp $codes), (Opmath_CastOp $codes)>;

#endif // EXAMPLES_EMBEDDING_ACME_TD
