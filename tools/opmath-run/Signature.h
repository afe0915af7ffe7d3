//===- Signature.h - Match tensors to a function's inputs -----------------===//

#ifndef OPMATH_TOOLS_OPMATH_RUN_SIGNATURE_H
#define OPMATH_TOOLS_OPMATH_RUN_SIGNATURE_H

#include "Tensor.h"

namespace mlir::opmath::runtime {

struct GivenTensor {
  /// `name` is empty unless the file names its tensors.
  std::string path, name;
  Tensor tensor;
};

/// The inputs that a caller gives to `function`: not the sizes, and not what
/// `prepare` computes.
std::vector<const Parameter *> listGivenInputs(const Program &program,
                                               const Function &function);

/// A line for each of `inputs`, and for each result of `function`.
std::string describeSignature(const Function &function,
                              std::span<const Parameter *const> inputs);

/// The tensor for each of `inputs`. One that has an input's name goes to that
/// input, and the others fill the remaining inputs in order.
std::vector<Tensor> bindInputs(std::vector<GivenTensor> given,
                               const Function &function,
                               std::span<const Parameter *const> inputs);

} // namespace mlir::opmath::runtime

#endif // OPMATH_TOOLS_OPMATH_RUN_SIGNATURE_H
