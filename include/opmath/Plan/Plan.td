//===- Plan.td - Which kernels run, in what order, on what memory ---------===//

#ifndef OPMATH_PLAN_PLAN_TD
#define OPMATH_PLAN_PLAN_TD

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpBase.td"
include "mlir/IR/SymbolInterfaces.td"

def Plan_Dialect : Dialect {
  let name = "opmath_plan";
  let cppNamespace = "::mlir::opmath::plan";
  let summary = "A function as a list of kernel launches";
  let description = [{
    The last form of a program, from which an artifact's manifest is written. It
    is internal to the back ends, and may change in any release.

    A kernel is a private `func.func`. While it is on tensors, each argument and
    result has `opmath_plan.strides`, its layout in memory. A back end then gives
    the function `opmath_plan.tasks`, the number of independent pieces of its
    work; `opmath_plan.grain`, how many of them are worth a thread; and
    `opmath_plan.scratch`, the bytes that each thread needs.
  }];
  let useDefaultAttributePrinterParser = 1;
  let discardableAttrs = (ins
    "::mlir::UnitAttr":$kernel,
    "::mlir::DenseI64ArrayAttr":$strides,
    "::mlir::IntegerAttr":$tasks,
    "::mlir::IntegerAttr":$grain,
    "::mlir::IntegerAttr":$scratch
  );
}

def Plan_Memory : I32Enum<"Memory", "kind of buffer", [
    I32EnumCase<"Input", 0, "input">,
    I32EnumCase<"Output", 1, "output">,
    I32EnumCase<"Constant", 2, "constant">,
    I32EnumCase<"Workspace", 3, "workspace">]> {
  let cppNamespace = Plan_Dialect.cppNamespace;
}

def Plan_SlotAttr : AttrDef<Plan_Dialect, "Slot"> {
  let mnemonic = "slot";
  let summary = "An address: a buffer, and an offset in bytes";
  let parameters = (ins EnumParameter<Plan_Memory>:$memory, "int64_t":$index,
                        "int64_t":$offset);
  let assemblyFormat = "`<` $memory $index `+` $offset `>`";
}

def Plan_EntryOp : Op<Plan_Dialect, "entry",
    [IsolatedFromAbove, NoRegionArguments, NoTerminator, SingleBlock, Symbol]> {
  let summary = "A function that the runtime can call";
  let arguments = (ins SymbolNameAttr:$sym_name,
                       TypeAttrOf<FunctionType>:$type,
                       I64Attr:$workspace,
                       TypedArrayAttrBase<ElementsAttr, "tensors">:$constants,
                       OptionalAttr<FlatSymbolRefAttr>:$prepare);
  let regions = (region SizedRegion<1>:$launches);
  let assemblyFormat = "$sym_name `:` $type attr-dict-with-keyword $launches";
}

def Plan_LaunchOp : Op<Plan_Dialect, "launch", [HasParent<"EntryOp">]> {
  let summary = "Runs all tasks of a kernel";
  let description = [{
    `slots` has the address of each argument of the kernel, then of each result.
    `checks` has a message for each of the kernel's guards.
  }];
  let arguments = (ins FlatSymbolRefAttr:$kernel,
                       TypedArrayAttrBase<Plan_SlotAttr, "slots">:$slots,
                       DefaultValuedAttr<StrArrayAttr, "{}">:$checks);
  let assemblyFormat = "$kernel $slots attr-dict";
}

#endif // OPMATH_PLAN_PLAN_TD
