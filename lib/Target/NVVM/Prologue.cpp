//===- Prologue.cpp - What a block computes before its products -----------===//

#include "Prologue.h"

#include "ThreadNest.h"
#include "opmath/Plan/Layout.h"
#include "opmath/Plan/Plan.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::nvvm;

Prologue::Prologue(Kernel &kernel, ArrayRef<linalg::GenericOp> ops)
    : kernel(kernel), ops(ops) {
  for (linalg::GenericOp op : ops) {
    for (Value result : op.getResults()) {
      if (result.use_empty())
        continue;
      RankedTensorType type = getTensorType(result);
      Buffer buffer =
          kernel.allocateShared(type.getElementType(), type.getShape());
      kernel.setBuffer(result, buffer);
      for (Operation *user : result.getUsers()) {
        if (auto view = dyn_cast<plan::ViewOp>(user)) {
          buffer.strides = Layout::of(view).strides;
          kernel.setBuffer(view, buffer);
        }
      }
    }
  }
}

void Prologue::prefetch() const {
  SetVector<Value> inputs;
  for (linalg::GenericOp op : ops)
    for (Value input : op.getDpsInputs())
      if (isa<BlockArgument>(input) && isa<TensorType>(input.getType()))
        inputs.insert(input);
  if (inputs.empty())
    return;
  emitIf((kernel.getBlock() | kernel.getThread()).equals(0), [&] {
    for (Value input : inputs) {
      Buffer buffer = kernel.getBuffer(input);
      buffer.vectorAlignment = buffer.alignment;
      if (buffer.strides == getDenseStrides(getSizes(input)))
        kernel.prefetch(buffer, buffer.offset, getTensorBytes(input.getType()));
    }
  });
}

void Prologue::emit() const {
  for (linalg::GenericOp op : ops) {
    ThreadNest(kernel, op).emitByBlock();
    kernel.barrier();
  }
}
