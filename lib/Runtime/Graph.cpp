//===- Graph.cpp - Launch calls as one CUDA graph -------------------------===//

#include "Graph.h"

#include <algorithm>

using namespace mlir::opmath::runtime;

/// This is safe during a launch, which the driver lets finish.
void Graph::release() {
  if (instance)
    driver->destroyInstance(instance);
  if (graph)
    driver->destroyGraph(graph);
  graph = instance = nullptr;
  kernels.clear();
  nodes.clear();
}

/// Builds the graph by stream capture, which gives each early launch the
/// programmatic edge that it needs.
void Graph::build(const std::vector<KernelCall> &wanted) {
  release();
  driver = &Driver::get();
  Driver::Handle stream = nullptr;
  driver->check(driver->createStream(&stream, Driver::kNonBlocking),
                "create a stream");
  std::unique_ptr<void, Driver::Result (*)(void *)> owner(
      stream, driver->destroyStream);
  driver->check(driver->beginCapture(stream, Driver::kRelaxedCapture),
                "capture a graph");
  try {
    for (const KernelCall &kernel : wanted) {
      kernel.enqueue(stream);
      int status = 0;
      const Driver::Handle *last = nullptr;
      size_t count = 0;
      driver->check(driver->getCaptureInfo(stream, &status, nullptr, nullptr,
                                           &last, &count),
                    "capture a graph");
      nodes.push_back(last[0]);
    }
  } catch (...) {
    driver->endCapture(stream, &graph);
    throw;
  }
  driver->check(driver->endCapture(stream, &graph), "capture a graph");
  driver->check(driver->instantiateGraph(&instance, graph, 0), "build a graph");
  kernels = wanted;
}

void Graph::launch(std::span<const GpuCall> calls, void *stream) {
  if (calls.empty())
    return;
  ContextScope scope(calls.front().gpu.getContext());
  // Fall back to plain launches if the stream is being captured, since a graph
  // cannot be launched into another. Do the same for jumps, since a graph
  // cannot wait for the host.
  if (calls.front().gpu.noteCapture(stream) ||
      std::ranges::any_of(calls, [](const GpuCall &call) {
        return call.function.hasJumps();
      })) {
    for (const GpuCall &call : calls)
      call.gpu.launch(call, stream);
    return;
  }
  std::vector<KernelCall> wanted;
  for (const GpuCall &call : calls) {
    call.gpu.reportLate(call);
    std::ranges::move(call.gpu.listUnwaited(call), std::back_inserter(wanted));
  }
  if (wanted.empty())
    return;

  std::scoped_lock lock(mutex);
  if (!std::ranges::equal(wanted, kernels, {}, &KernelCall::launch,
                          &KernelCall::launch))
    build(wanted);
  for (size_t i = 0; i < wanted.size(); ++i) {
    if (wanted[i] == kernels[i])
      continue;
    wanted[i].update(instance, nodes[i]);
    kernels[i] = std::move(wanted[i]);
  }
  driver->check(driver->launchInstance(instance, stream), "launch a graph");
}
