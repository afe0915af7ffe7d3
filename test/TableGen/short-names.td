// RUN: mlir-tblgen %s %includes --gen-rewriters | FileCheck %s

// A file that was written with the names that have no prefix.
// CHECK-DAG: ::mlir::opmath::AbsOp::create
// CHECK-DAG: ::mlir::opmath::createConstantLike

include "opmath/Dialect/Composites/Base.td"

def Acme_Dialect : Dialect {
  let name = "acme";
  let cppNamespace = "::acme";
  let dependentDialects = ["::mlir::opmath::OpmathDialect"];
}

class Acme_Op<string mnemonic, list<Trait> traits>
    : Op<Acme_Dialect, mnemonic, traits # [Pure, Composite]> {
  let assemblyFormat = "operands attr-dict `:` functional-type(operands, results)";
}

// The interface has --opmath-widen insert its casts, so the formula needs none.
def SoftsignOp
    : Acme_Op<"softsign", [OpmathOpInterface, SameOperandsAndResultType]> {
  let arguments = (ins Opmath_FloatTensor:$input);
  let results = (outs Opmath_FloatTensor:$result);
  let extraClassDeclaration = [{
    static mlir::opmath::OperandRole getOperandRole(unsigned) {
      return mlir::opmath::OperandRole::Promoted;
    }
  }];
}
def : Pat<(SoftsignOp $x), (DivOp $x, (AddOp (AbsOp $x), (One $x)))>;

// The folder could evaluate it, but its policy keeps the codes narrow.
def DecodeOp : Acme_Op<"decode", [HasFoldPolicy<"Protect">]> {
  let arguments = (ins RankedTensorOf<[I8]>:$codes);
  let results = (outs RankedTensorOf<[F32]>:$result);
}
def : Pat<(DecodeOp $codes), (CastOp $codes)>;
