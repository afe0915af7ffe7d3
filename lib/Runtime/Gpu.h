//===- Gpu.h - A program as it is loaded on one GPU -----------------------===//

#ifndef OPMATH_LIB_RUNTIME_GPU_H
#define OPMATH_LIB_RUNTIME_GPU_H

#include "KernelCall.h"

#include <deque>

namespace mlir::opmath::runtime {

/// A function of a loaded program, with its arguments.
struct GpuCall {
  Gpu &gpu;
  /// The function, and its position among the program's functions.
  const Function &function;
  size_t number;
  /// Indexed by `Launch::Slot::buffer`. The entry for the constants is unused.
  std::vector<void *> buffers;
  std::vector<int64_t> sizes;
};

class Gpu {
public:
  /// Loads into the device's primary context, which PyTorch uses too.
  Gpu(int ordinal, GpuTarget target, const std::string &code,
      const Allocation &data, std::span<const Function> functions,
      void *stream);
  Gpu(const Gpu &) = delete;
  Gpu &operator=(const Gpu &) = delete;
  ~Gpu() { release(); }

  /// Disposes of `gpu`. Unloading waits for the GPU, which would break a graph
  /// capture in progress, and a garbage collector may drop a program at any
  /// time. So unloading is deferred to `releaseRetired`, unless `gpu` holds
  /// much memory. A program that a graph has captured is never unloaded.
  static void retire(std::unique_ptr<Gpu> gpu);
  static void releaseRetired();

  void launch(const GpuCall &call, void *stream);

  Driver::Handle getContext() const { return context; }
  /// Returns whether `stream` is being captured, and if so records that a graph
  /// refers to this program.
  bool noteCapture(void *stream);
  /// Lists the kernels of `call` for a launch that does not wait for their
  /// checks, as in a graph. `reportLate` reports their failures.
  std::vector<KernelCall> listUnwaited(const GpuCall &call) const {
    return listKernels(call, lateReports[call.number].address);
  }
  /// Throws if a check of a kernel from `listUnwaited` has failed since the
  /// last report.
  void reportLate(const GpuCall &call);

private:
  /// The status words of one call: a word of host memory for each launch, in
  /// which the kernel reports a failed check.
  struct Report {
    int32_t *words = nullptr;
    Driver::Address address = 0;
    Driver::Handle event = nullptr;
    bool isBusy = false;
  };

  void loadCode(const std::string &code, std::span<const Function> functions);
  void setUp(const Function &function, size_t number, void *stream);
  /// The kernels report to the words at `status`, if that is not 0.
  std::vector<KernelCall> listKernels(const GpuCall &call,
                                      Driver::Address status) const;
  Driver::Address getAddress(const GpuCall &call,
                             const Launch::Slot &slot) const;
  /// Both functions record the report's event after the last kernel that has
  /// checks.
  void enqueueChecked(const GpuCall &call, const Report &report,
                      void *stream) const;
  void followJumps(const GpuCall &call, const Report &report,
                   void *stream) const;
  void allocateWords(Report &report);
  Report &takeReport();
  void waitFor(Report &report, const Function &function);
  void release();

  const Driver &driver = Driver::get();
  int device = 0, multiprocessors = 0;
  Driver::Handle context = nullptr, module = nullptr;
  /// The loaded kernels, indexed by function and then by launch.
  std::vector<std::vector<Driver::Handle>> kernels;
  /// The constants are followed by a status word that nobody reads.
  Driver::Address constants = 0, unreadStatus = 0;
  size_t maxLaunches = 1;

  std::atomic<bool> wasCaptured = false;
  std::mutex mutex;
  std::deque<Report> reports;
  /// The status words for `listUnwaited`, indexed by function. Only a function
  /// with checks has words.
  std::vector<Report> lateReports;
};

} // namespace mlir::opmath::runtime

#endif // OPMATH_LIB_RUNTIME_GPU_H
