//===- Weights.h - Bind an artifact's weights to their inputs -------------===//

#ifndef OPMATH_LIB_RUNTIME_WEIGHTS_H
#define OPMATH_LIB_RUNTIME_WEIGHTS_H

#include "Json.h"
#include "opmath/Runtime/Safetensors.h"

namespace mlir::opmath::runtime {

/// Lays out the buffer that holds a program's constants.
struct ConstantLayout {
  /// Returns the offset of a new part.
  int64_t reserve(int64_t bytes);

  int64_t size = 0;
  /// The offset and the contents of each part that is stored.
  std::vector<std::pair<int64_t, std::string_view>> stored;
};

/// Rewrites the `functions` of a manifest so that the inputs named in `weights`
/// become constants. The results that `prepare` computes from them become
/// constants too.
void bindWeights(nlohmann::json &functions,
                 const std::map<std::string, StoredTensor> &weights,
                 ConstantLayout &layout);

} // namespace mlir::opmath::runtime

#endif // OPMATH_LIB_RUNTIME_WEIGHTS_H
