//===- Schedule.cpp - How a kernel arranges its loops ---------------------===//

#include "opmath/Plan/Schedule.h"

#include "opmath/Dialect/Ops.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::plan;

ScheduleAttr Schedule::getAttr(MLIRContext *context) const {
  return ScheduleAttr::get(context, kind, usesMatrixUnit, maxRows, tileM, tileN,
                           blockM, blockN, kStep, stages, splits, cluster);
}

Schedules plan::getSchedules(Operation *op) {
  Schedules schedules;
  if (auto list = op->getAttrOfType<ArrayAttr>(kSchedulesAttrName))
    for (auto attr : list.getAsRange<ScheduleAttr>())
      schedules.push_back({attr.getKind(), attr.getMatrix(), attr.getMaxRows(),
                           attr.getTileM(), attr.getTileN(), attr.getBlockM(),
                           attr.getBlockN(), attr.getKStep(), attr.getStages(),
                           attr.getSplits(), attr.getCluster()});
  return schedules;
}

void plan::setSchedules(Operation *op, ArrayRef<Schedule> schedules) {
  SmallVector<Attribute> list;
  for (const Schedule &schedule : schedules)
    list.push_back(schedule.getAttr(op->getContext()));
  if (!list.empty())
    op->setAttr(kSchedulesAttrName, ArrayAttr::get(op->getContext(), list));
}

InFlightDiagnostic plan::emitMisfit(Operation *op, const Schedule &schedule) {
  return op->emitOpError("cannot run ")
         << schedule.getAttr(op->getContext()) << ": ";
}

LogicalResult ScheduleAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                                   ScheduleKind, bool, int64_t maxRows,
                                   int64_t tileM, int64_t tileN, int64_t blockM,
                                   int64_t blockN, int64_t kStep,
                                   int64_t stages, int64_t splits,
                                   int64_t cluster) {
  constexpr int64_t kMaxTileSize = 4096;
  if (tileM < 1 || std::min({maxRows, tileN, blockM, blockN, kStep, stages,
                             splits, cluster}) < 0)
    return emitError() << "a schedule needs a positive 'tile_m', and no "
                          "negative field";
  if (std::max({tileM, tileN, stages, splits}) > kMaxTileSize)
    return emitError() << "a schedule's tile, stages and splits are limited to "
                       << kMaxTileSize;
  if ((blockM != 0 && tileM % blockM != 0) ||
      (blockN != 0 && (tileN == 0 || tileN % blockN != 0)))
    return emitError() << "a schedule's tile must consist of whole blocks";
  return success();
}

LogicalResult PlanDialect::verifyOperationAttribute(Operation *op,
                                                    NamedAttribute attribute) {
  if (attribute.getName() != kSchedulesAttrName)
    return success();
  auto list = dyn_cast<ArrayAttr>(attribute.getValue());
  if (!isa<MatmulOp, FusedMatmulOp, ProductOp, AttentionOp>(op) || !list ||
      list.empty() || !llvm::all_of(list, llvm::IsaPred<ScheduleAttr>))
    return op->emitError("'opmath_plan.schedules' must be on a matrix product "
                         "or on attention, and list one schedule or more");
  if (getSchedules(op).back().maxRows != 0)
    return op->emitError("the last schedule takes all other calls, so it "
                         "cannot have 'max_rows'");
  return success();
}
