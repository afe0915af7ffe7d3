//===- Plan.td - Which kernels run, in what order, on what memory ---------===//

#ifndef OPMATH_PLAN_PLAN_TD
#define OPMATH_PLAN_PLAN_TD

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/EnumAttr.td"
include "mlir/IR/SymbolInterfaces.td"
include "opmath/Plan/KernelOps.td"
include "opmath/Plan/Schedule.td"

def Plan_Memory : I32Enum<"Memory", "kind of buffer", [
    I32EnumCase<"Input", 0, "input">,
    I32EnumCase<"Output", 1, "output">,
    I32EnumCase<"Constant", 2, "constant">,
    I32EnumCase<"Workspace", 3, "workspace">,
    I32EnumCase<"DynamicWorkspace", 4, "dynamic">]> {
  let cppNamespace = Plan_Dialect.cppNamespace;
}

def Plan_SlotAttr : AttrDef<Plan_Dialect, "Slot"> {
  let mnemonic = "slot";
  let summary = "An address: a buffer, and an offset in bytes";
  let parameters = (ins EnumParameter<Plan_Memory>:$memory, "int64_t":$index,
                        "int64_t":$offset, OptionalParameter<"AffineMapAttr">:$more);
  let assemblyFormat = "`<` $memory $index `+` $offset (`+` $more^)? `>`";
}

def Plan_ViewOp : Op<Plan_Dialect, "view", [Pure]> {
  let summary = "A strided window on a dense tensor that owns its memory";
  let arguments = (ins AnyRankedTensor:$owner, AnyAttr:$offset, AnyAttr:$strides);
  let results = (outs AnyRankedTensor:$result);
  let assemblyFormat = "$owner attr-dict `:` functional-type(operands, results)";
  let hasVerifier = 1;
}

def Plan_EntryOp : Op<Plan_Dialect, "entry",
    [IsolatedFromAbove, NoRegionArguments, NoTerminator, SingleBlock, Symbol]> {
  let summary = "A function that the runtime can call";
  let arguments = (ins SymbolNameAttr:$sym_name,
                       TypeAttrOf<FunctionType>:$type,
                       I64Attr:$workspace, OptionalAttr<AffineMapAttr>:$more_workspace,
                       // For each argument and result: its sizes. For each result: what it updates, or -1.
                       ArrayAttr:$shapes, DenseI64ArrayAttr:$updates,
                       TypedArrayAttrBase<ElementsAttr, "tensors">:$constants,
                       OptionalAttr<FlatSymbolRefAttr>:$prepare,
                       // For each argument and result: its name, or "".
                       DefaultValuedAttr<StrArrayAttr, "{}">:$names,
                       // For each argument: its `opmath.bits_of`, or `none`.
                       DefaultValuedAttr<TypeArrayAttr, "{}">:$bits_of,
                       // For each result of a `prepare`: its `opmath_plan.recipe`.
                       OptionalAttr<DictArrayAttr>:$recipes);
  let regions = (region SizedRegion<1>:$launches);
  let assemblyFormat = "$sym_name `:` $type attr-dict-with-keyword $launches";
  let hasVerifier = 1;
}

def Plan_IsStep : ParentOneOf<["EntryOp", "IfOp", "WhileOp"]>;

def Plan_LaunchOp : Op<Plan_Dialect, "launch", [Plan_IsStep]> {
  let summary = "Runs all tasks of a kernel";
  let description = [{
    `slots` has the address of each argument of the kernel, then of each result.
    `checks` has a message for each of the kernel's guards.

    A `concurrent` launch need not wait for the launches before it, back to the last one
    that is not concurrent. A CPU runs such a group as one launch, with no barrier inside.
    For a GPU, `--opmath-nvvm-merge-launches` makes one kernel of it.
  }];
  let arguments = (ins FlatSymbolRefAttr:$kernel,
                       TypedArrayAttrBase<Plan_SlotAttr, "slots">:$slots,
                       DefaultValuedAttr<StrArrayAttr, "{}">:$checks, UnitAttr:$concurrent);
  let assemblyFormat = "$kernel $slots attr-dict";
  let hasVerifier = 1;
}

// `flag` is the address of a byte, which the runtime reads once all earlier launches have ended.
class Plan_BranchOp<string mnemonic>
    : Op<Plan_Dialect, mnemonic, [NoRegionArguments, NoTerminator, Plan_IsStep, SingleBlock]> {
  let arguments = (ins Plan_SlotAttr:$flag);
  let hasVerifier = 1;
}

def Plan_IfOp : Plan_BranchOp<"if"> {
  let summary = "Runs one of two lists of launches";
  let regions = (region SizedRegion<1>:$thenRegion, SizedRegion<1>:$elseRegion);
  let assemblyFormat = "$flag $thenRegion `else` $elseRegion attr-dict";
}

def Plan_WhileOp : Plan_BranchOp<"while"> {
  let summary = "Repeats a list of launches while the flag is set";
  let regions = (region SizedRegion<1>:$bodyRegion);
  let assemblyFormat = "$flag $bodyRegion attr-dict";
}

#endif // OPMATH_PLAN_PLAN_TD
