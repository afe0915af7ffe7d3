//===- Gpu.h - A program as it is loaded on one GPU -----------------------===//

#ifndef OPMATH_LIB_RUNTIME_GPU_H
#define OPMATH_LIB_RUNTIME_GPU_H

#include "KernelCall.h"

#include <deque>

namespace mlir::opmath::runtime {

/// A function of a loaded program, with its arguments.
struct GpuCall {
  Gpu &gpu;
  /// It is the program's `number`th.
  const Function &function;
  size_t number;
  /// As a slot counts them, but for the constants.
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

  /// Unloading waits for the GPU, which would break a graph that is being
  /// captured, and a garbage collector may come at any time. So unless `gpu`
  /// holds much memory, it stays until `releaseRetired`. If a graph has it, it
  /// stays for good.
  static void retire(std::unique_ptr<Gpu> gpu);
  static void releaseRetired();

  void launch(const GpuCall &call, void *stream);

  Driver::Handle getContext() const { return context; }
  /// Whether `stream` is being captured. The graph then has this program.
  bool noteCapture(void *stream);
  /// The kernels of `call`, for a graph. Nobody waits for their checks.
  std::vector<KernelCall> listUnwaited(const GpuCall &call) const {
    return listKernels(call, lateReports[call.number].address);
  }
  /// Throws if one of those checks has failed since the last time.
  void reportLate(const GpuCall &call);

private:
  /// Where the kernels of one call report: a word of host memory for each
  /// launch.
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
  /// These two record the report's event after the last kernel that checks.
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
  /// By function and launch.
  std::vector<std::vector<Driver::Handle>> kernels;
  /// The constants are followed by a status word that nobody reads.
  Driver::Address constants = 0, unreadStatus = 0;
  size_t maxLaunches = 1;

  std::atomic<bool> wasCaptured = false;
  std::mutex mutex;
  std::deque<Report> reports;
  /// By function, with words only if it has checks.
  std::vector<Report> lateReports;
};

} // namespace mlir::opmath::runtime

#endif // OPMATH_LIB_RUNTIME_GPU_H
