//===- Program.h - A loaded artifact --------------------------------------===//
//
// The runtime does not depend on LLVM, and reports errors as exceptions. Code
// that is built without exceptions uses the C API instead.
//
//===----------------------------------------------------------------------===//

#ifndef OPMATH_RUNTIME_PROGRAM_H
#define OPMATH_RUNTIME_PROGRAM_H

#include "opmath/Runtime/Format.h"

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace mlir::opmath::runtime {

/// Thrown when a run-time check in the program fails, as for an index out of
/// range.
struct CheckFailure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct TensorType {
  bool operator==(const TensorType &) const = default;
  int64_t getElementBytes() const;
  /// Throws if the size is negative or does not fit.
  int64_t getBytes() const;
  /// Throws unless the tensor takes exactly `bytes`.
  void checkBytes(int64_t bytes) const;
  /// As in MLIR: tensor<2x3xf32>.
  std::string toString() const;

  /// As in MLIR: f32, ui8, f8E4M3FN.
  std::string element;
  std::vector<int64_t> shape;
};

/// A number that may depend on a call's sizes: its `index` arguments.
struct Formula {
  enum class Kind : uint8_t { Constant, Size, Add, Mul, CeilDiv };

  /// Throws if it overflows.
  int64_t evaluate(std::span<const int64_t> sizes) const {
    return kind == Kind::Constant ? number : compute(sizes);
  }
  int64_t compute(std::span<const int64_t> sizes) const;

  Kind kind = Kind::Constant;
  /// The constant, or the position of the size.
  int64_t number = 0;
  std::vector<Formula> operands;
};

/// An argument or a result.
struct Parameter {
  bool isSize() const { return element == "index"; }
  TensorType getType(std::span<const int64_t> sizes) const;

  std::string element;
  std::vector<Formula> shape;
  /// For a result that updates an argument in place, the position of that
  /// argument. The result's own buffer is then unused.
  std::optional<size_t> updates;
  /// Both strings may be empty. `bitsOf` names the type whose bit patterns the
  /// elements hold.
  std::string name = {}, bitsOf = {};
};

/// A step of a function: a kernel's launch, or a jump.
struct Launch {
  /// The address of one kernel argument. `buffer` indexes this sequence: the
  /// inputs, the outputs, the constants, the static workspace and the dynamic
  /// workspace.
  struct Slot {
    size_t buffer;
    Formula offset;
  };
  /// Describes a weight for idle threads to prefetch. The weight has `streams`
  /// equal parts, and the tasks divide each part evenly.
  struct Prefetch {
    size_t slot = 0;
    int64_t streams = 0, streamBytes = 0;
  };
  /// A TMA tensor map: it views the bytes of a slot, which are copied in tiles
  /// of `box`. The innermost dimension comes first, and has no stride.
  struct TensorMap {
    size_t slot;
    int64_t offset;
    std::vector<Formula> sizes, strides;
    std::vector<uint32_t> box;
  };

  std::string name;
  /// Null for a GPU. There, a task is a thread block, and `grain` is the number
  /// of threads in a block.
  KernelFunction kernel;
  Formula tasks;
  int64_t grain, scratchBytes;
  std::vector<Slot> slots;
  std::vector<std::string> checks;
  /// Whether the launch may overlap the launches before it, back to and
  /// including the last one that is not concurrent.
  bool isConcurrent = false;
  Prefetch prefetch = {};
  /// Set if this step is a jump, which has no kernel: the index of the step to
  /// run next. A jump with a slot is taken only if the byte there is 0.
  std::optional<size_t> jump = {};

  // The remaining fields apply only to a GPU.

  /// The kernel may start before the previous kernel ends, and waits for it
  /// explicitly (programmatic dependent launch).
  bool isEarly = false;
  /// The kernel's blocks loop over the tasks, so one block for each
  /// multiprocessor is enough.
  bool isPersistent = false;
  /// The kernel runs only in calls where these values are in non-decreasing
  /// order.
  std::vector<Formula> condition = {};
  std::vector<TensorMap> tensorMaps = {};
};

/// A constraint that each call checks: `lhs == rhs`, or `lhs <= rhs` if
/// `isBound` is set.
struct Requirement {
  Formula lhs, rhs;
  bool isBound;
  std::string message;
};

struct Function {
  /// The values of the `index` inputs. Throws if they give a tensor an
  /// impossible size, or break a requirement.
  std::vector<int64_t> readSizes(void *const *buffers) const;
  bool hasJumps() const;
  /// The device memory that a call on a GPU needs for its intermediates.
  int64_t getWorkspaceBytes(std::span<const int64_t> sizes) const;

  std::string name;
  /// The function whose outputs are this one's last inputs.
  std::optional<std::string> prepare;
  /// A setup function fills part of the constants. It runs once, before any
  /// other function.
  bool isSetup = false;
  std::vector<Parameter> inputs, outputs;
  std::vector<Requirement> requirements;
  Formula dynamicBytes;
  int64_t workspaceBytes = 0, scratchBytes = 0;
  /// The alignment in bytes that the code requires of the inputs and outputs.
  int64_t alignment = 1;
  std::vector<Launch> launches;
};

/// Aligned memory.
class Allocation {
public:
  explicit Allocation(size_t bytes = 0);
  std::byte *data() const { return memory.get(); }
  size_t size() const { return bytes; }

private:
  std::unique_ptr<std::byte, void (*)(void *)> memory;
  size_t bytes;
};

/// The GPUs that can run some code.
struct GpuTarget {
  /// The compute capability: 80 for sm_80.
  int capability = 0;
  /// Whether the code runs only on that capability, and on no later one.
  bool isExact = false;
};

class Gpu;
struct GpuCall;
class Library;

class Program {
public:
  explicit Program(std::string_view artifact);
  ~Program();

  const std::string &getManifest() const { return manifest; }
  const std::vector<Function> &getFunctions() const { return functions; }

  /// Runs `function` on the CPU. `buffers` has the inputs, then the outputs.
  /// Calls may overlap.
  void call(const Function &function, void *const *buffers, int threads);
  /// Like `call`, but for a GPU: enqueues the kernels on `stream`.
  void launch(const Function &function, void *const *buffers, void *workspace,
              int device, void *stream);
  /// Checks the arguments of `launch`, and loads the code if need be.
  GpuCall bind(const Function &function, void *const *buffers, void *workspace,
               int device, void *stream);

private:
  void run(const Function &function, void *const *buffers, int threads);

  std::string manifest;
  /// A CPU program has `library`. A GPU program has `ptx` and `gpuTarget`.
  std::unique_ptr<Library> library;
  std::string ptx;
  GpuTarget gpuTarget;
  bool mayUseAMX = false;
  Allocation constants;
  std::vector<Function> functions;

  std::mutex mutex, setupMutex;
  std::atomic<bool> isSetUp = false;
  std::map<int, std::unique_ptr<Gpu>> gpus;
};

} // namespace mlir::opmath::runtime

#endif // OPMATH_RUNTIME_PROGRAM_H
