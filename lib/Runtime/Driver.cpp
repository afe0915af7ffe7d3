//===- Driver.cpp - The CUDA driver, opened when it is first needed -------===//

#include "Driver.h"

#include <cstdlib>
#include <dlfcn.h>
#include <stdexcept>
#include <string>

using namespace mlir::opmath::runtime;

static Driver openDriver() {
  const char *chosen = std::getenv("OPMATH_CUDA_DRIVER");
  void *library =
      dlopen(chosen ? chosen : "libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  if (!library)
    throw std::runtime_error(std::string("cannot open NVIDIA's driver: ") +
                             dlerror());
  auto bind = [&]<typename Function>(Function &function, const char *name) {
    function = reinterpret_cast<Function>(dlsym(library, name));
    if (!function)
      throw std::runtime_error(
          std::string("NVIDIA's driver is too old: it lacks ") + name);
  };
  Driver driver{};
  bind(driver.getVersion, "cuDriverGetVersion");
  // The oldest driver that reads the PTX that we emit.
  constexpr int kMinDriverVersion = 12010;
  if (int version = 0;
      driver.getVersion(&version) == 0 && version < kMinDriverVersion)
    throw std::runtime_error("NVIDIA's driver is too old: it is for CUDA " +
                             std::to_string(version / 1000) + "." +
                             std::to_string(version % 1000 / 10) +
                             ", and opmath needs 12.1");
  bind(driver.init, "cuInit");
  bind(driver.getErrorString, "cuGetErrorString");
  bind(driver.getDevice, "cuDeviceGet");
  bind(driver.getDeviceAttribute, "cuDeviceGetAttribute");
  bind(driver.retainContext, "cuDevicePrimaryCtxRetain");
  bind(driver.releaseContext, "cuDevicePrimaryCtxRelease_v2");
  bind(driver.pushContext, "cuCtxPushCurrent_v2");
  bind(driver.popContext, "cuCtxPopCurrent_v2");
  bind(driver.synchronizeContext, "cuCtxSynchronize");
  bind(driver.loadModule, "cuModuleLoadDataEx");
  bind(driver.unloadModule, "cuModuleUnload");
  bind(driver.getFunction, "cuModuleGetFunction");
  bind(driver.setFunctionAttribute, "cuFuncSetAttribute");
  bind(driver.launchKernel, "cuLaunchKernelEx");
  bind(driver.encodeTensorMap, "cuTensorMapEncodeTiled");
  bind(driver.allocate, "cuMemAlloc_v2");
  bind(driver.free, "cuMemFree_v2");
  bind(driver.copyToDevice, "cuMemcpyHtoDAsync_v2");
  bind(driver.copyToHost, "cuMemcpyDtoHAsync_v2");
  bind(driver.allocateHost, "cuMemHostAlloc");
  bind(driver.getHostAddress, "cuMemHostGetDevicePointer_v2");
  bind(driver.freeHost, "cuMemFreeHost");
  bind(driver.synchronizeStream, "cuStreamSynchronize");
  bind(driver.isCapturing, "cuStreamIsCapturing");
  bind(driver.createEvent, "cuEventCreate");
  bind(driver.recordEvent, "cuEventRecord");
  bind(driver.synchronizeEvent, "cuEventSynchronize");
  bind(driver.destroyEvent, "cuEventDestroy_v2");
  bind(driver.createStream, "cuStreamCreate");
  bind(driver.destroyStream, "cuStreamDestroy_v2");
  bind(driver.beginCapture, "cuStreamBeginCapture_v2");
  bind(driver.getCaptureInfo, "cuStreamGetCaptureInfo_v2");
  bind(driver.endCapture, "cuStreamEndCapture");
  bind(driver.destroyGraph, "cuGraphDestroy");
  bind(driver.instantiateGraph, "cuGraphInstantiateWithFlags");
  bind(driver.updateNode, "cuGraphExecKernelNodeSetParams_v2");
  bind(driver.launchInstance, "cuGraphLaunch");
  bind(driver.destroyInstance, "cuGraphExecDestroy");
  driver.check(driver.init(0), "start NVIDIA's driver");
  return driver;
}

const Driver &Driver::get() {
  static const Driver driver = openDriver();
  return driver;
}

void Driver::check(Result result, std::string_view action) const {
  if (result == 0)
    return;
  const char *reason = nullptr;
  getErrorString(result, &reason);
  throw std::runtime_error("cannot " + std::string(action) + ": " +
                           (reason ? reason : "unknown error") +
                           " (CUDA error " + std::to_string(result) + ")");
}
