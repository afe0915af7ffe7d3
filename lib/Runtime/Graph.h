//===- Graph.h - Launch calls as one CUDA graph ---------------------------===//

#ifndef OPMATH_LIB_RUNTIME_GRAPH_H
#define OPMATH_LIB_RUNTIME_GRAPH_H

#include "Gpu.h"

namespace mlir::opmath::runtime {

/// Keeps the CUDA graph of the last launch, and updates only the nodes whose
/// arguments have changed. Tensors therefore need no fixed addresses, and sizes
/// may change.
class Graph {
public:
  Graph() = default;
  Graph(const Graph &) = delete;
  Graph &operator=(const Graph &) = delete;
  ~Graph() { release(); }

  /// All `calls` are for one device. Nothing waits for their checks.
  void launch(std::span<const GpuCall> calls, void *stream);

private:
  void build(const std::vector<KernelCall> &wanted);
  void release();

  /// Null until a graph is built, since the machine may have no driver.
  const Driver *driver = nullptr;
  std::mutex mutex;
  Driver::Handle graph = nullptr, instance = nullptr;
  std::vector<KernelCall> kernels;
  std::vector<Driver::Handle> nodes;
};

} // namespace mlir::opmath::runtime

#endif // OPMATH_LIB_RUNTIME_GRAPH_H
