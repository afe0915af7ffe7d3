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
#include "opmath/Dialect/Dialect.h"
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
/// Marks a kernel result that only the kernel itself reads.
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

// The attributes below tell the runtime how to launch a GPU kernel.

/// The kernel may start before the previous kernel ends, and waits for it
/// explicitly (programmatic dependent launch).
constexpr StringLiteral kEarlyAttrName = "opmath_plan.early";
/// The kernel is persistent: its blocks loop over the tasks, so one block for
/// each multiprocessor is enough.
constexpr StringLiteral kPersistentAttrName = "opmath_plan.persistent";
/// Holds three sizes `a`, `b` and `c`. The kernel runs only in calls where `a
/// <= b <= c`.
constexpr StringLiteral kConditionAttrName = "opmath_plan.condition";
/// Describes the TMA tensor maps that are the kernel's last arguments. Each map
/// views the bytes of a `slot` from an `offset` on, and has `sizes`, `strides`
/// and a `box`, innermost dimension first.
constexpr StringLiteral kTensorMapsAttrName = "opmath_plan.tensor_maps";

/// A buffer counts as a widened weight if it is at least this many times as
/// large as the stored data that it is computed from.
constexpr double kMaxGrowth = 1.5;
/// Up to this size, a buffer may outgrow its data without a warning. The
/// constant folder's default limit is the same.
constexpr int64_t kSmallBytes = 65536;

/// Buffers and their parts start at multiples of a cache line.
constexpr int64_t kAlignment = runtime::kAlignment;

} // namespace mlir::opmath::plan

#endif // OPMATH_PLAN_PLAN_H
