//===- Gpu.cpp - A program as it is loaded on one GPU ---------------------===//
//
// A call only enqueues kernels, unless one of them checks its data. In that
// case the call enqueues all kernels, and waits for the last one that checks.
// The GPU has work meanwhile, and a bad index is still reported by the call
// that passed it. Nothing waits for a CUDA graph, so a later call reports its
// failures.
//
// The host runs branches and loops, so it waits for each condition.
//
//===----------------------------------------------------------------------===//

#include "Gpu.h"

#include <algorithm>
#include <limits>

using namespace mlir::opmath::runtime;

static bool hasChecks(const Launch &launch) { return !launch.checks.empty(); }

Gpu::Gpu(int ordinal, GpuTarget target, const std::string &code,
         const Allocation &data, std::span<const Function> functions,
         void *stream) {
  driver.check(driver.getDevice(&device, ordinal),
               "find GPU " + std::to_string(ordinal));
  auto ask = [&](int attribute) {
    int value = 0;
    driver.check(driver.getDeviceAttribute(&value, attribute, device),
                 "query the GPU");
    return value;
  };
  if (int own =
          10 * ask(Driver::kCapabilityMajor) + ask(Driver::kCapabilityMinor);
      own < target.capability || (target.isExact && own != target.capability))
    throw std::runtime_error(
        "the artifact needs sm_" + std::to_string(target.capability) +
        (target.isExact ? "a" : "") + ", and GPU " + std::to_string(ordinal) +
        " is sm_" + std::to_string(own));
  multiprocessors = ask(Driver::kMultiprocessors);

  driver.check(driver.retainContext(&context, device),
               "open the GPU's context");
  try {
    ContextScope scope(context);
    loadCode(code, functions);
    for (const Function &function : functions)
      if (Report &report = lateReports.emplace_back();
          std::ranges::any_of(function.launches, hasChecks))
        allocateWords(report);
    size_t padded = (data.size() + kAlignment - 1) / kAlignment * kAlignment;
    driver.check(driver.allocate(&constants, padded + sizeof(int32_t)),
                 "allocate the constants");
    unreadStatus = constants + padded;
    if (data.size() == 0)
      return;
    driver.check(
        driver.copyToDevice(constants, data.data(), data.size(), stream),
        "copy the constants");
    for (const Function &function : functions)
      if (function.isSetup)
        setUp(function, &function - functions.data(), stream);
    // Later calls may be on other streams.
    driver.check(driver.synchronizeStream(stream), "copy the constants");
  } catch (...) {
    release();
    throw;
  }
}

void Gpu::setUp(const Function &function, size_t number, void *stream) {
  Driver::Address address = 0;
  driver.check(driver.allocate(&address, function.workspaceBytes + 1),
               "allocate a workspace");
  auto discard = [&](void *) {
    driver.synchronizeStream(stream);
    driver.free(address);
  };
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  auto *pointer = reinterpret_cast<void *>(address);
  std::unique_ptr<void, decltype(discard)> workspace(pointer, discard);
  launch({*this, function, number, {nullptr, workspace.get(), nullptr}, {}},
         stream);
}

void Gpu::loadCode(const std::string &code,
                   std::span<const Function> functions) {
  std::array<char, 4096> log = {};
  std::array options = {Driver::kErrorLog, Driver::kErrorLogBytes};
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the driver takes it that way.
  auto *logBytes = reinterpret_cast<void *>(log.size() - 1);
  std::array<void *, 2> values = {log.data(), logBytes};
  Driver::Result result = driver.loadModule(
      &module, code.c_str(), options.size(), options.data(), values.data());
  driver.check(result,
               std::string("load the kernels") +
                   (log[0] ? " (" + std::string(log.data()) + ")" : ""));

  for (const Function &function : functions) {
    maxLaunches = std::max(maxLaunches, function.launches.size());
    kernels.emplace_back();
    for (const Launch &launch : function.launches) {
      Driver::Handle &kernel = kernels.back().emplace_back();
      if (launch.jump)
        continue;
      driver.check(driver.getFunction(&kernel, module, launch.name.c_str()),
                   "find " + launch.name);
      driver.check(
          driver.setFunctionAttribute(kernel, Driver::kMaxDynamicSharedBytes,
                                      static_cast<int>(launch.scratchBytes)),
          "give " + launch.name + " its shared memory");
    }
  }
}

/// Errors are ignored: the driver may have shut down already.
void Gpu::release() {
  if (driver.pushContext(context) == 0) {
    // Kernels may still be running.
    driver.synchronizeContext();
    reports.insert(reports.end(), lateReports.begin(), lateReports.end());
    for (const Report &report : reports) {
      if (report.event)
        driver.destroyEvent(report.event);
      if (report.words)
        driver.freeHost(report.words);
    }
    if (constants)
      driver.free(constants);
    if (module)
      driver.unloadModule(module);
    Driver::Handle left = nullptr;
    driver.popContext(&left);
  }
  driver.releaseContext(device);
}

namespace {
struct Retired {
  std::mutex mutex;
  std::vector<std::unique_ptr<Gpu>> waiting, captured;
};
} // namespace

/// The list is never destroyed, because the driver cleans up by itself at exit.
static Retired &getRetired() {
  static Retired &retired = *new Retired;
  return retired;
}

void Gpu::retire(std::unique_ptr<Gpu> gpu) {
  constexpr size_t kManyBytes = 1 << 20;
  std::scoped_lock lock(getRetired().mutex);
  if (gpu->wasCaptured)
    getRetired().captured.push_back(std::move(gpu));
  else if (gpu->unreadStatus - gpu->constants < kManyBytes)
    getRetired().waiting.push_back(std::move(gpu));
}

void Gpu::releaseRetired() {
  std::scoped_lock lock(getRetired().mutex);
  getRetired().waiting.clear();
}

void Gpu::allocateWords(Report &report) {
  void *words = nullptr;
  driver.check(driver.allocateHost(&words, maxLaunches * sizeof(int32_t),
                                   Driver::kMapToDevice),
               "allocate status words");
  report.words = static_cast<int32_t *>(words);
  std::fill_n(report.words, maxLaunches, 0);
  driver.check(driver.getHostAddress(&report.address, words, 0),
               "map status words");
}

Gpu::Report &Gpu::takeReport() {
  std::scoped_lock lock(mutex);
  auto idle = std::ranges::find(reports, false, &Report::isBusy);
  Report &report = idle == reports.end() ? reports.emplace_back() : *idle;
  report.isBusy = true;
  if (!report.event) {
    allocateWords(report);
    driver.check(driver.createEvent(&report.event, Driver::kDisableTiming),
                 "create an event");
  }
  std::fill_n(report.words, maxLaunches, 0);
  return report;
}

/// Returns the message of the first check that has failed, or null. Clears the
/// status words of all failed checks.
static const std::string *takeFailure(volatile int32_t *words,
                                      const Function &function) {
  const std::string *first = nullptr;
  for (const Launch &launch : function.launches) {
    if (size_t status = *words; status > 0 && status <= launch.checks.size()) {
      first = first ? first : &launch.checks[status - 1];
      *words = 0;
    }
    ++words;
  }
  return first;
}

void Gpu::waitFor(Report &report, const Function &function) {
  driver.check(driver.synchronizeEvent(report.event), "run the kernels");
  std::scoped_lock lock(mutex);
  report.isBusy = false;
  if (const std::string *message = takeFailure(report.words, function))
    throw CheckFailure(*message);
}

void Gpu::reportLate(const GpuCall &call) {
  int32_t *words = lateReports[call.number].words;
  if (!words)
    return;
  std::scoped_lock lock(mutex);
  if (const std::string *message = takeFailure(words, call.function))
    throw CheckFailure(*message + " (in an earlier replay of a CUDA graph)");
}

bool Gpu::noteCapture(void *stream) {
  int capture = 0;
  driver.check(driver.isCapturing(stream, &capture), "query the stream");
  if (capture != 0)
    wasCaptured = true;
  return capture != 0;
}

void Gpu::enqueueChecked(const GpuCall &call, const Report &report,
                         void *stream) const {
  std::vector<KernelCall> all = listKernels(call, report.address);
  auto unchecked =
      std::find_if(all.rbegin(), all.rend(), [](const KernelCall &kernel) {
        return hasChecks(*kernel.launch);
      }).base();
  auto enqueue = [&](const KernelCall &kernel) { kernel.enqueue(stream); };
  std::for_each(all.begin(), unchecked, enqueue);
  driver.check(driver.recordEvent(report.event, stream), "record an event");
  std::for_each(unchecked, all.end(), enqueue);
}

void Gpu::followJumps(const GpuCall &call, const Report &report,
                      void *stream) const {
  const std::vector<Launch> &launches = call.function.launches;
  std::vector<KernelCall> all = listKernels(call, report.address);
  std::vector<const KernelCall *> byPosition(launches.size());
  for (const KernelCall &kernel : all)
    byPosition[kernel.launch - launches.data()] = &kernel;

  for (size_t next = 0; next < launches.size();) {
    if (const KernelCall *kernel = byPosition[next])
      kernel->enqueue(stream);
    const Launch &step = launches[next++];
    uint8_t flag = 0;
    if (step.jump && !step.slots.empty()) {
      driver.check(driver.copyToHost(&flag,
                                     getAddress(call, step.slots.front()),
                                     sizeof flag, stream),
                   "read a flag");
      driver.check(driver.synchronizeStream(stream), "run the kernels");
      // After a failed check, a loop might never end.
      if (std::any_of(report.words, report.words + launches.size(),
                      std::identity()))
        break;
    }
    if (step.jump && flag == 0)
      next = *step.jump;
  }
  driver.check(driver.recordEvent(report.event, stream), "record an event");
}

void Gpu::launch(const GpuCall &call, void *stream) {
  ContextScope scope(context);
  bool isCaptured = noteCapture(stream);
  bool hasJumps = call.function.hasJumps();
  if (isCaptured && hasJumps)
    throw std::runtime_error(
        "a CUDA graph cannot capture '" + call.function.name +
        "': it has a branch or a loop that depends on data");
  if (!isCaptured)
    reportLate(call);
  if (isCaptured ||
      (!hasJumps && std::ranges::none_of(call.function.launches, hasChecks))) {
    for (const KernelCall &kernel : listUnwaited(call))
      kernel.enqueue(stream);
    return;
  }

  Report &report = takeReport();
  try {
    if (hasJumps)
      followJumps(call, report, stream);
    else
      enqueueChecked(call, report, stream);
  } catch (...) {
    // Kernels that did start may still write to the report.
    driver.synchronizeStream(stream);
    std::scoped_lock lock(mutex);
    report.isBusy = false;
    throw;
  }
  waitFor(report, call.function);
}

Driver::Address Gpu::getAddress(const GpuCall &call,
                                const Launch::Slot &slot) const {
  bool isConstant =
      slot.buffer == call.function.inputs.size() + call.function.outputs.size();
  return (isConstant ? constants
                     : reinterpret_cast<uintptr_t>(call.buffers[slot.buffer])) +
         slot.offset.evaluate(call.sizes);
}

std::vector<KernelCall> Gpu::listKernels(const GpuCall &call,
                                         Driver::Address status) const {
  const Function &function = call.function;
  auto evaluate = [&](const Formula &formula) {
    return formula.evaluate(call.sizes);
  };
  std::vector<KernelCall> all;
  all.reserve(function.launches.size());
  for (const Launch &launch : function.launches) {
    int64_t blocks = evaluate(launch.tasks);
    if (blocks == 0 || !std::ranges::is_sorted(launch.condition, {}, evaluate))
      continue;
    if (launch.isPersistent)
      blocks = std::min<int64_t>(blocks, multiprocessors);
    if (blocks < 0 || blocks > std::numeric_limits<int32_t>::max())
      throw std::runtime_error("cannot launch " + launch.name + ": it needs " +
                               std::to_string(blocks) + " blocks");

    size_t position = &launch - function.launches.data();
    KernelCall &kernel =
        all.emplace_back(KernelCall{&launch, kernels[call.number][position],
                                    static_cast<unsigned>(blocks)});
    kernel.arguments.reserve(launch.slots.size() + 1);
    for (const Launch::Slot &slot : launch.slots) {
      void *buffer = call.buffers[slot.buffer];
      if (slot.buffer < function.inputs.size() &&
          function.inputs[slot.buffer].isSize())
        kernel.arguments.push_back(*static_cast<const int64_t *>(buffer));
      else
        kernel.arguments.push_back(getAddress(call, slot));
    }
    kernel.arguments.push_back(status ? status + position * sizeof(int32_t)
                                      : unreadStatus);
    kernel.addTensorMaps(call.sizes, unreadStatus);
  }
  return all;
}
