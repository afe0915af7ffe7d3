//===- HostEvaluator.cpp - Evaluate constants by compiling them -----------===//

#include "HostEvaluator.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "opmath-c/Runtime.h"
#include "opmath/Dialect/Ops.h"
#include "opmath/Plan/Layout.h"
#include "opmath/Plan/Passes.h"
#include "opmath/Plan/Plan.h"
#include "opmath/Target/CPU/Emit.h"
#include "opmath/Target/CPU/Passes.h"
#include "opmath/Transforms/Passes.h"

using namespace mlir;
using namespace mlir::opmath;

bool HostEvaluator::canEvaluate(Operation *op) const {
  // Linalg ops are left out, because one may be a lowered dequantize that has
  // lost its fold policy.
  return isa_and_nonnull<OpmathDialect>(op->getDialect()) ||
         op->hasTrait<Composite>() || isa<plan::GenerateOp, plan::PackOp>(op) ||
         (isa_and_nonnull<arith::ArithDialect, math::MathDialect>(
              op->getDialect()) &&
          OpTrait::hasElementwiseMappableTraits(op));
}

OpPassManager HostEvaluator::buildPipeline() {
  OpPassManager manager(ModuleOp::getOperationName());
  buildNumericsPipeline(manager, /*precision=*/"");
  manager.addPass(cpu::createPrepareProductsPass());
  buildOutliningPipeline(manager);
  cpu::buildCodegenPipeline(manager, "native");
  return manager;
}

static ElementsAttr createElements(ShapedType type, ArrayRef<char> bytes) {
  if (type.getElementType().isInteger(1))
    return DenseElementsAttr::get(
        type, SmallVector<bool>(bytes.begin(), bytes.end()));
  return DenseElementsAttr::getFromRawBuffer(type, bytes);
}

FailureOr<SmallVector<ElementsAttr>>
HostEvaluator::evaluate(ModuleOp module) const {
  ArrayRef<Type> types =
      cast<func::FuncOp>(module.getBody()->front()).getResultTypes();
  PassManager manager(module.getContext(), ModuleOp::getOperationName());
  static_cast<OpPassManager &>(manager) = buildPipeline();
  if (failed(manager.run(module)))
    return failure();
  FailureOr<std::string> artifact =
      cpu::emit(module, "native", Output::Artifact);
  if (failed(artifact))
    return failure();

  std::vector<std::vector<char>> results;
  SmallVector<void *> buffers;
  for (Type type : types)
    buffers.push_back(results.emplace_back(getTensorBytes(type)).data());

  OpmathProgram *program = nullptr;
  OpmathStatus status =
      opmathLoad(artifact->data(), artifact->size(), &program);
  if (status == OpmathSuccess)
    status = opmathCall(program, 0, buffers.data(), /*threads=*/1);
  opmathUnload(program);
  if (status == OpmathFailure)
    return emitError(module.getLoc(), "cannot evaluate constants: ")
           << opmathGetError();

  SmallVector<ElementsAttr> values;
  if (status == OpmathSuccess)
    for (auto [type, bytes] : llvm::zip(types, results))
      values.push_back(createElements(cast<ShapedType>(type), bytes));
  return values;
}
