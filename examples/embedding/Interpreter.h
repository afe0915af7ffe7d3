//===- Interpreter.h - An evaluator for opmath's constant folder ----------===//

#ifndef EXAMPLES_EMBEDDING_INTERPRETER_H
#define EXAMPLES_EMBEDDING_INTERPRETER_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/Matchers.h"
#include "opmath/Dialect/Ops.h"
#include "opmath/Folding/Folder.h"

namespace acme {

/// It knows a few primitives on f32. A real compiler would run its own back
/// end.
class Interpreter : public mlir::opmath::Evaluator {
public:
  bool canEvaluate(mlir::Operation *op) const override {
    using namespace mlir;
    int64_t count = opmath::getTensorType(op->getResult(0)).getNumElements();
    auto fits = [&](Type type) {
      auto tensor = dyn_cast<RankedTensorType>(type);
      return tensor && tensor.getElementType().isF32() &&
             (tensor.getNumElements() == count || tensor.getNumElements() == 1);
    };
    return isa<opmath::AbsOp, opmath::AddOp, opmath::DivOp>(op) &&
           llvm::all_of(op->getOperandTypes(), fits);
  }

  mlir::FailureOr<mlir::SmallVector<mlir::ElementsAttr>>
  evaluate(mlir::ModuleOp module) const override {
    using namespace mlir;
    Block &body = cast<func::FuncOp>(module.getBody()->front()).front();
    DenseMap<Value, DenseElementsAttr> values;
    for (Operation &op : body.without_terminator()) {
      DenseElementsAttr value;
      if (!op.hasTrait<OpTrait::ConstantLike>())
        value = compute(op, values.at(op.getOperands().front()),
                        values.at(op.getOperands().back()));
      else if (!matchPattern(&op, m_Constant(&value)))
        return SmallVector<ElementsAttr>();
      values[op.getResult(0)] = value;
    }
    return llvm::map_to_vector(body.back().getOperands(), [&](Value result) {
      return ElementsAttr(values.at(result));
    });
  }

private:
  static mlir::DenseElementsAttr compute(mlir::Operation &op,
                                         mlir::DenseElementsAttr lhs,
                                         mlir::DenseElementsAttr rhs) {
    using namespace mlir;
    RankedTensorType type = opmath::getTensorType(op.getResult(0));
    SmallVector<float> results;
    for (int64_t i : llvm::seq(type.getNumElements())) {
      float x = lhs.getValues<float>()[i % lhs.size()],
            y = rhs.getValues<float>()[i % rhs.size()];
      results.push_back(isa<opmath::AbsOp>(op)   ? std::abs(x)
                        : isa<opmath::AddOp>(op) ? x + y
                                                 : x / y);
    }
    return DenseElementsAttr::get(type, ArrayRef(results));
  }
};

} // namespace acme

#endif // EXAMPLES_EMBEDDING_INTERPRETER_H
