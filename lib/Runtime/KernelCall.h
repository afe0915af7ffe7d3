//===- KernelCall.h - A GPU's kernel with its arguments -------------------===//

#ifndef OPMATH_LIB_RUNTIME_KERNELCALL_H
#define OPMATH_LIB_RUNTIME_KERNELCALL_H

#include "Driver.h"
#include "opmath/Runtime/Program.h"

namespace mlir::opmath::runtime {

struct KernelCall {
  bool operator==(const KernelCall &) const = default;

  /// Encodes the launch's tensor maps. `arguments` must already hold the slots.
  /// `spare` is any valid device address, which stands in for an empty tensor.
  void addTensorMaps(std::span<const int64_t> sizes, Driver::Address spare);
  void enqueue(Driver::Handle stream) const;
  /// Gives these arguments to a node of a graph that has the same kernel.
  void update(Driver::Handle instance, Driver::Handle node) const;

  const Launch *launch;
  Driver::Handle kernel;
  unsigned blocks;
  /// The slots, and then the address of the status word.
  std::vector<uint64_t> arguments = {};
  std::vector<Driver::TensorMap> tensorMaps = {};
};

} // namespace mlir::opmath::runtime

#endif // OPMATH_LIB_RUNTIME_KERNELCALL_H
