//===- Launch.cpp - Run a function on a GPU -------------------------------===//

#include "Gpu.h"

using namespace mlir::opmath::runtime;

static void checkAlignment(const void *buffer, int64_t alignment,
                           const char *what) {
  if (reinterpret_cast<uintptr_t>(buffer) % alignment != 0)
    throw std::runtime_error(std::string(what) +
                             " does not start at a multiple of " +
                             std::to_string(alignment) + " bytes");
}

GpuCall Program::bind(const Function &function, void *const *buffers,
                      void *workspace, int device, void *stream) {
  if (library)
    throw std::runtime_error(
        "the artifact is for a processor, and cannot be launched on a GPU");
  std::vector<int64_t> sizes = function.readSizes(buffers);
  std::vector<void *> all(buffers, buffers + function.inputs.size() +
                                       function.outputs.size());
  for (size_t i = 0; i < all.size(); ++i)
    if (i < function.inputs.size()
            ? !function.inputs[i].isSize()
            : !function.outputs[i - function.inputs.size()].updates)
      checkAlignment(all[i], function.alignment,
                     "the code was compiled without --unaligned, but a tensor");
  checkAlignment(workspace, kVectorAlignment, "the workspace");
  if (!workspace && function.getWorkspaceBytes(sizes) != 0)
    throw std::runtime_error("the function needs a workspace");
  all.insert(all.end(), {nullptr, workspace,
                         workspace ? static_cast<std::byte *>(workspace) +
                                         function.workspaceBytes
                                   : nullptr});

  std::unique_lock lock(mutex);
  std::unique_ptr<Gpu> &gpu = gpus[device];
  if (!gpu) {
    Gpu::releaseRetired();
    gpu = std::make_unique<Gpu>(device, gpuTarget, ptx, constants, functions,
                                stream);
  }
  return {*gpu, function, static_cast<size_t>(&function - functions.data()),
          std::move(all), std::move(sizes)};
}

void Program::launch(const Function &function, void *const *buffers,
                     void *workspace, int device, void *stream) {
  GpuCall call = bind(function, buffers, workspace, device, stream);
  call.gpu.launch(call, stream);
}
