//===- Driver.cpp - A stand-in for the CUDA driver ------------------------===//
//
// It is compiled against NVIDIA's cuda.h, so the names and the numbers that the
// runtime uses are checked. Device memory is host memory, and a launch
// interprets its PTX at once.
//
//===----------------------------------------------------------------------===//

#include "Machine.h"

#include <cstring>
#include <cuda.h>
#include <memory>
#include <mutex>
#include <set>
#include <utility>

using namespace emulator;

// NOLINTBEGIN(readability-identifier-naming, performance-no-int-to-ptr)
struct CUctx_st {
  int references = 0;
};
struct CUfunc_st {
  Kernel &kernel;
  CUcontext context;
};
struct CUmod_st : Module {
  using Module::Module;
  std::deque<CUfunc_st> functions;
  CUcontext context = nullptr;
};
struct CUevent_st {};
struct CUgraphNode_st {
  size_t position;
};
struct CUgraph_st {
  std::vector<Launch> launches;
  std::deque<CUgraphNode_st> nodes;
};
struct CUgraphExec_st {
  std::vector<Launch> launches;
};
struct CUstream_st {
  /// While it is captured.
  std::unique_ptr<CUgraph_st> graph;
  CUgraphNode lastNode = nullptr;
};

namespace {
struct State {
  std::mutex mutex;
  std::array<CUctx_st, 2> contexts;
  Allocations allocations;
  std::string calls, taken;
  std::set<CUstream> streams;
  int capability = 90, version = CUDA_VERSION;
  size_t maxAllocation = SIZE_MAX;
  bool isReversed = false, isCapturing = false;
};

struct Refusal {
  CUresult result;
  std::string reason;
};
} // namespace

static State &state = *new State;
static thread_local std::vector<CUcontext> contextStack;
static thread_local std::string lastReason;

static void require(bool holds, CUresult result, const char *reason) {
  if (!holds)
    throw Refusal{result, reason};
}

/// Logs the call, and turns what `action` throws into a result.
template <typename Action>
static CUresult serve(const std::string &call, Action action) {
  std::scoped_lock lock(state.mutex);
  state.calls += call + "\n";
  try {
    action();
    return CUDA_SUCCESS;
  } catch (const Refusal &refusal) {
    lastReason = refusal.reason;
    return refusal.result;
  } catch (const std::exception &error) {
    lastReason = error.what();
    return CUDA_ERROR_LAUNCH_FAILED;
  }
}

template <typename Action>
static CUresult serveInContext(const std::string &call, Action action) {
  return serve(call, [&] {
    require(!contextStack.empty() && contextStack.back()->references > 0,
            CUDA_ERROR_INVALID_CONTEXT, "invalid device context");
    action();
  });
}

/// For what a stream that is being captured does not allow.
template <typename Action>
static CUresult serveOutsideCapture(const std::string &call, Action action) {
  return serveInContext(call, [&] {
    require(!state.isCapturing, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED,
            "operation not permitted when stream is capturing");
    action();
  });
}

static void allow(const void *start, size_t bytes) {
  auto address = reinterpret_cast<uintptr_t>(start);
  state.allocations.emplace(address, address + bytes);
}

static void forbid(const void *start) {
  auto found = state.allocations.find(reinterpret_cast<uintptr_t>(start));
  require(found != state.allocations.end(), CUDA_ERROR_INVALID_VALUE,
          "invalid argument");
  state.allocations.erase(found);
}

static void *allocate(size_t bytes) {
  require(bytes > 0, CUDA_ERROR_INVALID_VALUE, "invalid argument");
  require(bytes <= state.maxAllocation, CUDA_ERROR_OUT_OF_MEMORY,
          "out of memory");
  void *memory = std::memset(std::aligned_alloc(256, bytes / 256 * 256 + 256),
                             0xff, bytes);
  allow(memory, bytes);
  return memory;
}

static void deallocate(void *memory) {
  forbid(memory);
  std::free(memory);
}

static void *toPointer(CUdeviceptr address) {
  return reinterpret_cast<void *>(address);
}

static Launch describeLaunch(CUfunction function, std::array<unsigned, 6> sizes,
                             unsigned sharedBytes, bool isEarly,
                             void **parameters) {
  const Kernel &kernel = function->kernel;
  auto [gridX, gridY, gridZ, blockX, blockY, blockZ] = sizes;
  require(function->context == contextStack.back(), CUDA_ERROR_INVALID_HANDLE,
          "invalid resource handle");
  require(gridX > 0 && gridY * gridZ * blockY * blockZ == 1 && blockX > 0 &&
              blockX <= kernel.maxThreads &&
              sharedBytes <= kernel.maxSharedBytes,
          CUDA_ERROR_INVALID_VALUE, "invalid argument");
  Launch launch{&kernel, gridX, blockX, sharedBytes, isEarly};
  for (bool isMap : kernel.parameters)
    if (void *parameter = *parameters++; isMap)
      launch.tensorMaps.push_back(*static_cast<TensorMap *>(parameter));
    else
      launch.parameters.push_back(*static_cast<uint64_t *>(parameter));
  return launch;
}

extern "C" {

//===- What the tests control ---------------------------------------------===//

void emulatorConfigure(int capability, bool isReversed, bool isCapturing) {
  state.capability = capability;
  state.isReversed = isReversed;
  state.isCapturing = isCapturing;
}

void emulatorLimit(int version, size_t maxAllocation) {
  state.version = version;
  state.maxAllocation = maxAllocation;
}

/// Host memory that kernels may touch, as if it were the device's.
void emulatorAllow(const void *start, size_t bytes) {
  std::scoped_lock lock(state.mutex);
  allow(start, bytes);
}

void emulatorForbid(const void *start) {
  std::scoped_lock lock(state.mutex);
  forbid(start);
}

/// A line for each call since the last time.
const char *emulatorTakeCalls() {
  state.taken = std::exchange(state.calls, "");
  return state.taken.c_str();
}

//===- Devices and contexts -----------------------------------------------===//

CUresult cuInit(unsigned) { return CUDA_SUCCESS; }

CUresult cuDriverGetVersion(int *version) {
  *version = state.version;
  return CUDA_SUCCESS;
}

CUresult cuGetErrorString(CUresult, const char **text) {
  *text = lastReason.c_str();
  return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal) {
  return serve("cuDeviceGet", [&] {
    require(ordinal >= 0 && ordinal < std::ssize(state.contexts),
            CUDA_ERROR_INVALID_DEVICE, "invalid device ordinal");
    *device = ordinal;
  });
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute,
                              CUdevice) {
  return serve("cuDeviceGetAttribute", [&] {
    // With few multiprocessors, a persistent block gets several tasks.
    *value =
        std::map<CUdevice_attribute, int>{
            {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR,
             state.capability / 10},
            {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR,
             state.capability % 10},
            {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 3}}
            .at(attribute);
  });
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
  return serve("cuDevicePrimaryCtxRetain",
               [&] { ++(*context = &state.contexts.at(device))->references; });
}

CUresult cuDevicePrimaryCtxRelease(CUdevice device) {
  return serve("cuDevicePrimaryCtxRelease",
               [&] { --state.contexts.at(device).references; });
}

CUresult cuCtxPushCurrent(CUcontext context) {
  return serve("cuCtxPushCurrent " +
                   std::to_string(context - state.contexts.data()),
               [&] { contextStack.push_back(context); });
}

CUresult cuCtxPopCurrent(CUcontext *context) {
  return serveInContext("cuCtxPopCurrent", [&] {
    *context = contextStack.back();
    contextStack.pop_back();
  });
}

CUresult cuCtxSynchronize() {
  return serveOutsideCapture("cuCtxSynchronize", [] {});
}

//===- Modules and launches -----------------------------------------------===//

CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned count,
                            CUjit_option *options, void **) {
  return serveInContext("cuModuleLoadDataEx", [&] {
    require(count == 2 && options[0] == CU_JIT_ERROR_LOG_BUFFER &&
                options[1] == CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES,
            CUDA_ERROR_INVALID_VALUE, "invalid argument");
    auto parsed = std::make_unique<CUmod_st>(static_cast<const char *>(image));
    require(parsed->isExact ? parsed->capability == state.capability
                            : parsed->capability <= state.capability,
            CUDA_ERROR_INVALID_PTX, "the PTX is for another chip");
    for (const std::vector<uint64_t> &array : parsed->arrays)
      allow(array.data(), array.size() * sizeof(uint64_t));
    parsed->context = contextStack.back();
    *module = parsed.release();
  });
}

CUresult cuModuleUnload(CUmodule module) {
  return serveOutsideCapture("cuModuleUnload", [&] {
    for (const std::vector<uint64_t> &array : module->arrays)
      forbid(array.data());
    delete module;
  });
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module,
                             const char *name) {
  return serveInContext("cuModuleGetFunction", [&] {
    require(module->kernels.contains(name), CUDA_ERROR_NOT_FOUND,
            "named symbol not found");
    *function = &module->functions.emplace_back(module->kernels.at(name),
                                                module->context);
  });
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute,
                            int value) {
  return serveInContext("cuFuncSetAttribute", [&] {
    // Before sm_90, the least limit is that of sm_86 and sm_89.
    require(attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES &&
                value >= 0 &&
                value <= (state.capability == 90 ? 227 : 99) * 1024,
            CUDA_ERROR_INVALID_VALUE, "invalid argument");
    function->kernel.maxSharedBytes = value;
  });
}

CUresult cuLaunchKernelEx(const CUlaunchConfig *config, CUfunction function,
                          void **parameters, void **) {
  CUstream stream = config->hStream;
  bool isRecorded = state.streams.contains(stream);
  std::string where = isRecorded
                          ? "into a graph"
                          : std::to_string(reinterpret_cast<uintptr_t>(stream));
  return serveInContext("cuLaunchKernelEx " + where, [&] {
    for (const CUlaunchAttribute &attribute :
         std::span(config->attrs, config->numAttrs))
      require(attribute.id ==
                      CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION &&
                  attribute.value.programmaticStreamSerializationAllowed == 1 &&
                  state.capability >= 90,
              CUDA_ERROR_INVALID_VALUE, "invalid argument");
    Launch launch = describeLaunch(
        function,
        {config->gridDimX, config->gridDimY, config->gridDimZ,
         config->blockDimX, config->blockDimY, config->blockDimZ},
        config->sharedMemBytes, config->numAttrs != 0, parameters);
    if (!isRecorded)
      return run(launch, state.allocations, state.isReversed);
    stream->lastNode =
        &stream->graph->nodes.emplace_back(stream->graph->launches.size());
    stream->graph->launches.push_back(launch);
  });
}

CUresult cuTensorMapEncodeTiled(
    CUtensorMap *result, CUtensorMapDataType type, cuuint32_t rank,
    void *address, const cuuint64_t *sizes, const cuuint64_t *strides,
    const cuuint32_t *box, const cuuint32_t *steps,
    CUtensorMapInterleave interleave, CUtensorMapSwizzle swizzle,
    CUtensorMapL2promotion promotion, CUtensorMapFloatOOBfill fill) {
  return serve("cuTensorMapEncodeTiled", [&] {
    static const std::map<unsigned, CUtensorMapSwizzle> swizzles = {
        {16, CU_TENSOR_MAP_SWIZZLE_NONE}, {48, CU_TENSOR_MAP_SWIZZLE_NONE},
        {80, CU_TENSOR_MAP_SWIZZLE_NONE}, {112, CU_TENSOR_MAP_SWIZZLE_NONE},
        {32, CU_TENSOR_MAP_SWIZZLE_32B},  {64, CU_TENSOR_MAP_SWIZZLE_64B},
        {128, CU_TENSOR_MAP_SWIZZLE_128B}};
    *result = {};
    auto &map = *reinterpret_cast<TensorMap *>(result);
    map.address = reinterpret_cast<uintptr_t>(address);
    map.rank = rank;
    bool isValid = type == CU_TENSOR_MAP_DATA_TYPE_UINT8 && rank >= 2 &&
                   rank <= 5 && map.address % 16 == 0 &&
                   swizzles.at(box[0]) == swizzle &&
                   interleave == CU_TENSOR_MAP_INTERLEAVE_NONE &&
                   promotion == CU_TENSOR_MAP_L2_PROMOTION_L2_256B &&
                   fill == CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE;
    for (size_t dim = 0; isValid && dim < rank; ++dim) {
      map.sizes[dim] = sizes[dim];
      map.box[dim] = box[dim];
      map.strides[dim] = dim == 0 ? 0 : strides[dim - 1];
      isValid = sizes[dim] > 0 && map.strides[dim] % 16 == 0 &&
                steps[dim] == 1 && box[dim] > 0 &&
                box[dim] <= (dim < 2 ? 256 : 1);
    }
    require(isValid, CUDA_ERROR_INVALID_VALUE, "invalid argument");
  });
}

//===- Graphs -------------------------------------------------------------===//

CUresult cuStreamCreate(CUstream *stream, unsigned flags) {
  return serveInContext("cuStreamCreate", [&] {
    require(flags == CU_STREAM_NON_BLOCKING, CUDA_ERROR_INVALID_VALUE,
            "invalid argument");
    state.streams.insert(*stream = new CUstream_st);
  });
}

CUresult cuStreamDestroy(CUstream stream) {
  return serveInContext("cuStreamDestroy", [&] {
    state.streams.erase(stream);
    delete stream;
  });
}

CUresult cuStreamBeginCapture(CUstream stream, CUstreamCaptureMode mode) {
  return serveInContext("cuStreamBeginCapture", [&] {
    require(mode == CU_STREAM_CAPTURE_MODE_RELAXED, CUDA_ERROR_INVALID_VALUE,
            "invalid argument");
    stream->graph = std::make_unique<CUgraph_st>();
  });
}

// CUDA 13 no longer declares this version, but its drivers have it.
CUresult cuStreamGetCaptureInfo_v2(CUstream stream, CUstreamCaptureStatus *,
                                   cuuint64_t *, CUgraph *,
                                   const CUgraphNode **lastNodes,
                                   size_t *count) {
  *lastNodes = &stream->lastNode;
  *count = 1;
  return CUDA_SUCCESS;
}

CUresult cuStreamEndCapture(CUstream stream, CUgraph *graph) {
  return serveInContext("cuStreamEndCapture",
                        [&] { *graph = stream->graph.release(); });
}

CUresult cuGraphDestroy(CUgraph graph) {
  return serve("cuGraphDestroy", [&] { delete graph; });
}

CUresult cuGraphInstantiate(CUgraphExec *instance, CUgraph graph,
                            unsigned long long) {
  return serveInContext("cuGraphInstantiate", [&] {
    *instance = new CUgraphExec_st{graph->launches};
  });
}

CUresult cuGraphExecKernelNodeSetParams(CUgraphExec instance, CUgraphNode node,
                                        const CUDA_KERNEL_NODE_PARAMS *kernel) {
  return serveInContext("cuGraphExecKernelNodeSetParams", [&] {
    Launch &launch = instance->launches.at(node->position);
    launch = describeLaunch(
        kernel->func,
        {kernel->gridDimX, kernel->gridDimY, kernel->gridDimZ,
         kernel->blockDimX, kernel->blockDimY, kernel->blockDimZ},
        kernel->sharedMemBytes, launch.isEarly, kernel->kernelParams);
  });
}

CUresult cuGraphLaunch(CUgraphExec instance, CUstream stream) {
  return serveOutsideCapture(
      "cuGraphLaunch " + std::to_string(reinterpret_cast<uintptr_t>(stream)),
      [&] {
        for (const Launch &launch : instance->launches)
          run(launch, state.allocations, state.isReversed);
      });
}

CUresult cuGraphExecDestroy(CUgraphExec instance) {
  return serve("cuGraphExecDestroy", [&] { delete instance; });
}

//===- Memory -------------------------------------------------------------===//

CUresult cuMemAlloc(CUdeviceptr *address, size_t bytes) {
  return serveOutsideCapture("cuMemAlloc", [&] {
    *address = reinterpret_cast<CUdeviceptr>(allocate(bytes));
  });
}

CUresult cuMemFree(CUdeviceptr address) {
  return serveOutsideCapture("cuMemFree",
                             [&] { deallocate(toPointer(address)); });
}

CUresult cuMemHostAlloc(void **memory, size_t bytes, unsigned flags) {
  return serveOutsideCapture("cuMemHostAlloc", [&] {
    require(flags == CU_MEMHOSTALLOC_DEVICEMAP, CUDA_ERROR_INVALID_VALUE,
            "invalid argument");
    *memory = allocate(bytes);
  });
}

CUresult cuMemHostGetDevicePointer(CUdeviceptr *address, void *memory,
                                   unsigned) {
  return serveInContext("cuMemHostGetDevicePointer", [&] {
    *address = reinterpret_cast<CUdeviceptr>(memory);
  });
}

CUresult cuMemFreeHost(void *memory) {
  return serveOutsideCapture("cuMemFreeHost", [&] { deallocate(memory); });
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void *from, size_t bytes,
                           CUstream) {
  return serveInContext("cuMemcpyHtoDAsync",
                        [&] { std::memcpy(toPointer(to), from, bytes); });
}

CUresult cuMemcpyDtoHAsync(void *to, CUdeviceptr from, size_t bytes, CUstream) {
  return serveOutsideCapture("cuMemcpyDtoHAsync",
                             [&] { std::memcpy(to, toPointer(from), bytes); });
}

//===- Streams and events -------------------------------------------------===//

CUresult cuStreamSynchronize(CUstream) {
  return serveOutsideCapture("cuStreamSynchronize", [] {});
}

CUresult cuStreamIsCapturing(CUstream, CUstreamCaptureStatus *status) {
  return serveInContext("cuStreamIsCapturing", [&] {
    *status = state.isCapturing ? CU_STREAM_CAPTURE_STATUS_ACTIVE
                                : CU_STREAM_CAPTURE_STATUS_NONE;
  });
}

CUresult cuEventCreate(CUevent *event, unsigned flags) {
  return serveInContext("cuEventCreate", [&] {
    require(flags == CU_EVENT_DISABLE_TIMING, CUDA_ERROR_INVALID_VALUE,
            "invalid argument");
    *event = new CUevent_st;
  });
}

CUresult cuEventRecord(CUevent, CUstream) {
  return serveInContext("cuEventRecord", [] {});
}

CUresult cuEventSynchronize(CUevent) {
  return serveOutsideCapture("cuEventSynchronize", [] {});
}

CUresult cuEventDestroy(CUevent event) {
  return serveInContext("cuEventDestroy", [&] { delete event; });
}

} // extern "C"
// NOLINTEND(readability-identifier-naming, performance-no-int-to-ptr)
