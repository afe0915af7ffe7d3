//===- Driver.h - The CUDA driver, opened when it is first needed ---------===//

#ifndef OPMATH_LIB_RUNTIME_DRIVER_H
#define OPMATH_LIB_RUNTIME_DRIVER_H

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace mlir::opmath::runtime {

/// The functions of cuda.h that we call, so that no toolkit is needed to build.
struct Driver {
  using Result = int;
  /// A context, a module, a function, a stream, an event, a graph or a node.
  using Handle = void *;
  using Address = uint64_t;

  struct LaunchAttribute {
    int id;
    alignas(8) std::array<int, 16> value;
  };
  struct LaunchConfig {
    std::array<unsigned, 3> grid, block;
    unsigned sharedBytes;
    Handle stream;
    LaunchAttribute *attributes;
    unsigned attributeCount;
  };
  struct KernelNode {
    Handle function;
    std::array<unsigned, 3> grid, block;
    unsigned sharedBytes;
    void **parameters;
    std::array<void *, 3> unused = {};
  };
  struct alignas(128) TensorMap {
    bool operator==(const TensorMap &) const = default;
    std::array<uint64_t, 16> opaque;
  };

  static constexpr int kMultiprocessors = 16;
  static constexpr int kCapabilityMajor = 75, kCapabilityMinor = 76;
  static constexpr int kErrorLog = 5, kErrorLogBytes = 6;
  static constexpr int kMaxDynamicSharedBytes = 8;
  static constexpr unsigned kMapToDevice = 2, kDisableTiming = 2;
  static constexpr int kProgrammaticSerialization = 6;
  static constexpr int kPromoteTo256Bytes = 3;
  static constexpr unsigned kNonBlocking = 1;
  static constexpr int kRelaxedCapture = 2;

  /// Loads the driver on first use. Throws if the driver is missing or too old,
  /// or if it finds no GPU.
  static const Driver &get();
  /// Throws "cannot `action`", with the driver's reason, unless all went well.
  void check(Result result, std::string_view action) const;

  Result (*init)(unsigned flags);
  Result (*getVersion)(int *);
  Result (*getErrorString)(Result, const char **);
  Result (*getDevice)(int *device, int ordinal);
  Result (*getDeviceAttribute)(int *value, int attribute, int device);
  Result (*retainContext)(Handle *, int device);
  Result (*releaseContext)(int device);
  Result (*pushContext)(Handle);
  Result (*popContext)(Handle *);
  Result (*synchronizeContext)();
  Result (*loadModule)(Handle *, const void *image, unsigned count,
                       int *options, void **values);
  Result (*unloadModule)(Handle);
  Result (*getFunction)(Handle *, Handle module, const char *name);
  Result (*setFunctionAttribute)(Handle, int attribute, int value);
  Result (*launchKernel)(const LaunchConfig *, Handle, void **parameters,
                         void **extra);
  Result (*encodeTensorMap)(TensorMap *, int type, uint32_t rank, Address,
                            const uint64_t *sizes, const uint64_t *strides,
                            const uint32_t *box, const uint32_t *steps,
                            int interleave, int swizzle, int promotion,
                            int fill);
  Result (*allocate)(Address *, size_t bytes);
  Result (*free)(Address);
  Result (*copyToDevice)(Address, const void *, size_t bytes, Handle stream);
  Result (*copyToHost)(void *, Address, size_t bytes, Handle stream);
  Result (*allocateHost)(void **, size_t bytes, unsigned flags);
  Result (*getHostAddress)(Address *, void *, unsigned flags);
  Result (*freeHost)(void *);
  Result (*synchronizeStream)(Handle);
  Result (*isCapturing)(Handle stream, int *status);
  Result (*createEvent)(Handle *, unsigned flags);
  Result (*recordEvent)(Handle, Handle stream);
  Result (*synchronizeEvent)(Handle);
  Result (*destroyEvent)(Handle);
  Result (*createStream)(Handle *, unsigned flags);
  Result (*destroyStream)(Handle);
  Result (*beginCapture)(Handle stream, int mode);
  Result (*getCaptureInfo)(Handle stream, int *status, uint64_t *id,
                           Handle *graph, const Handle **lastNodes,
                           size_t *count);
  Result (*endCapture)(Handle stream, Handle *graph);
  Result (*destroyGraph)(Handle);
  Result (*instantiateGraph)(Handle *instance, Handle graph, uint64_t flags);
  Result (*updateNode)(Handle instance, Handle node, const KernelNode *);
  Result (*launchInstance)(Handle, Handle stream);
  Result (*destroyInstance)(Handle);
};

/// Makes a CUDA context current for a scope, and restores the caller's
/// afterwards.
class ContextScope {
public:
  explicit ContextScope(Driver::Handle context) {
    driver.check(driver.pushContext(context), "enter the GPU's context");
  }
  ContextScope(const ContextScope &) = delete;
  ContextScope &operator=(const ContextScope &) = delete;
  ~ContextScope() {
    Driver::Handle left = nullptr;
    driver.popContext(&left);
  }

private:
  const Driver &driver = Driver::get();
};

} // namespace mlir::opmath::runtime

#endif // OPMATH_LIB_RUNTIME_DRIVER_H
