//===- Base.td - The plan dialect -----------------------------------------===//

#ifndef OPMATH_PLAN_BASE_TD
#define OPMATH_PLAN_BASE_TD

include "mlir/IR/OpBase.td"

def Plan_Dialect : Dialect {
  let name = "opmath_plan";
  let cppNamespace = "::mlir::opmath::plan";
  let summary = "A function as a list of kernel launches";
  let description = [{
    The last form of a program, from which an artifact's manifest is written. It
    is internal to the back ends, and may change in any release. So may
    `opmath_plan.schedules`, which is the only part that a source file may have.

    A kernel is a private `func.func`. While it is on tensors, each argument and
    result has `opmath_plan.strides`, its layout in memory, and perhaps
    `opmath_plan.alignment`, in bytes. A back end then gives
    the function `opmath_plan.tasks`, the number of independent pieces of its
    work; `opmath_plan.grain`, how many of them are worth a thread; and
    `opmath_plan.scratch`, the bytes that each thread needs. On a GPU these are
    the blocks, the threads of each, and its shared memory. A scatter
    with `opmath_plan.in_place` has the memory of its operand.

    A CPU kernel's `opmath_plan.prefetch` names the argument that is its weight, then the
    number of streams of memory that the weight consists of, and the bytes of each. The
    tasks divide each stream evenly, so a thread that waits can fetch its part.

    A function's `opmath_plan.requirements` must hold on each call. Each has a
    pair of sizes, their relation (`"=="` or `"<="`), and a message.

    Strides, tasks and offsets are arrays of i64, or else affine maps whose symbols
    are the function's `index` arguments.
  }];
  let dependentDialects = ["::mlir::opmath::OpmathDialect"];
  let hasOperationAttrVerify = 1;
  let useDefaultAttributePrinterParser = 1;
  let discardableAttrs = (ins
    "::mlir::UnitAttr":$kernel,
    "::mlir::UnitAttr":$in_place,
    "::mlir::ArrayAttr":$requirements,
    "::mlir::ArrayAttr":$schedules,
    "::mlir::DenseI64ArrayAttr":$prefetch,
    "::mlir::Attribute":$strides,
    "::mlir::IntegerAttr":$alignment,
    "::mlir::Attribute":$tasks,
    "::mlir::IntegerAttr":$grain,
    "::mlir::IntegerAttr":$scratch
  );
  let extraClassDeclaration = [{
  private:
    void attachKernelInterfaces();
  }];
}

#endif // OPMATH_PLAN_BASE_TD
