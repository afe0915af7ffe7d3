//===- Plan.h - Which kernels run, in what order, on what memory ----------===//

#ifndef OPMATH_PLAN_PLAN_H
#define OPMATH_PLAN_PLAN_H

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/IR/SymbolTable.h"
#include "mlir/IR/TensorEncoding.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "opmath/Interfaces/Interfaces.h"
#include "opmath/Runtime/Format.h"

#include "opmath/Plan/Dialect.h.inc"
#include "opmath/Plan/Enums.h.inc"
#include "opmath/Plan/Interfaces.h.inc"

#define GET_ATTRDEF_CLASSES
#include "opmath/Plan/Attributes.h.inc"

#define GET_OP_CLASSES
#include "opmath/Plan/Ops.h.inc"

namespace mlir::opmath::plan {

constexpr StringLiteral kKernelAttrName =
    PlanDialect::KernelAttrHelper::getNameStr();
constexpr StringLiteral kInPlaceAttrName =
    PlanDialect::InPlaceAttrHelper::getNameStr();
/// On a result of `prepare`: see --opmath-digest-prepared.
constexpr StringLiteral kRecipeAttrName = "opmath_plan.recipe";
/// On a result of a kernel: only the kernel itself reads it.
constexpr StringLiteral kTemporaryAttrName = "opmath_plan.temporary";
constexpr StringLiteral kRequirementsAttrName =
    PlanDialect::RequirementsAttrHelper::getNameStr();
constexpr StringLiteral kSchedulesAttrName =
    PlanDialect::SchedulesAttrHelper::getNameStr();
constexpr StringLiteral kPrefetchAttrName =
    PlanDialect::PrefetchAttrHelper::getNameStr();
constexpr StringLiteral kStridesAttrName =
    PlanDialect::StridesAttrHelper::getNameStr();
constexpr StringLiteral kAlignmentAttrName =
    PlanDialect::AlignmentAttrHelper::getNameStr();
constexpr StringLiteral kTasksAttrName =
    PlanDialect::TasksAttrHelper::getNameStr();
constexpr StringLiteral kGrainAttrName =
    PlanDialect::GrainAttrHelper::getNameStr();
constexpr StringLiteral kScratchAttrName =
    PlanDialect::ScratchAttrHelper::getNameStr();

// These tell the runtime how to launch a GPU's kernel.

/// It may start before the kernel ahead of it ends, and waits by itself.
constexpr StringLiteral kEarlyAttrName = "opmath_plan.early";
/// Its blocks loop over the tasks, so one for each multiprocessor is enough.
constexpr StringLiteral kPersistentAttrName = "opmath_plan.persistent";
/// Three sizes. It runs only in calls where they do not fall.
constexpr StringLiteral kConditionAttrName = "opmath_plan.condition";
/// Its last arguments, for bulk copies. Each describes bytes of a `slot` from
/// an `offset` on, by `sizes`, `strides` and a `box`, innermost first.
constexpr StringLiteral kTensorMapsAttrName = "opmath_plan.tensor_maps";

/// A buffer that is this many times as large as the stored data that it is made
/// from is a widened weight.
constexpr double kMaxGrowth = 1.5;
/// Up to this size a buffer may outgrow its data, as the constant folder's may.
constexpr int64_t kSmallBytes = 65536;

/// Buffers and their parts start at multiples of a cache line.
constexpr int64_t kAlignment = runtime::kAlignment;

} // namespace mlir::opmath::plan

#endif // OPMATH_PLAN_PLAN_H
