//===- Program.h - A loaded artifact --------------------------------------===//
//
// The runtime has no LLVM in it, and reports errors as exceptions. Code that is
// built without them uses the C API.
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

/// The program rejected its data.
struct CheckFailure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct TensorType {
  bool operator==(const TensorType &) const = default;
  int64_t getElementBytes() const;
  /// Throws if the size is negative or does not fit.
  int64_t getBytes() const;
  /// Throws unless it takes just `bytes`.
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
  /// A result may be written into this argument, and not into its own buffer.
  std::optional<size_t> updates;
  /// Either may be empty. `bitsOf` is the type whose bits the elements hold.
  std::string name = {}, bitsOf = {};
};

/// A step of a function: a kernel's launch, or a jump.
struct Launch {
  /// `buffer` counts the inputs, the outputs, the constants, and the static and
  /// the dynamic workspace.
  struct Slot {
    size_t buffer;
    Formula offset;
  };
  /// A weight in `streams` equal parts, which the tasks each divide evenly.
  struct Prefetch {
    size_t slot = 0;
    int64_t streams = 0, streamBytes = 0;
  };
  /// Bytes of a slot, as a GPU's copy engine reads them in tiles of `box`. The
  /// innermost dimension comes first, and has no stride.
  struct TensorMap {
    size_t slot;
    int64_t offset;
    std::vector<Formula> sizes, strides;
    std::vector<uint32_t> box;
  };

  std::string name;
  /// Null for a GPU, where a task is a block, and `grain` counts its threads.
  KernelFunction kernel;
  Formula tasks;
  int64_t grain, scratchBytes;
  std::vector<Slot> slots;
  std::vector<std::string> checks;
  /// It need not wait for the launches since the last one that does wait.
  bool isConcurrent = false;
  Prefetch prefetch = {};
  /// For a jump, which has no kernel: the step that comes next. If it has a
  /// slot, it jumps only if the byte there is 0.
  std::optional<size_t> jump = {};

  // The rest is for a GPU.

  /// It may start before the kernel ahead of it ends, and waits by itself.
  bool isEarly = false;
  /// Its blocks loop over the tasks, so one for each multiprocessor is enough.
  bool isPersistent = false;
  /// It runs only in calls where these do not fall.
  std::vector<Formula> condition = {};
  std::vector<TensorMap> tensorMaps = {};
};

/// On each call `lhs` must equal `rhs`, or for a bound be at most that.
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
  /// For a GPU.
  int64_t getWorkspaceBytes(std::span<const int64_t> sizes) const;

  std::string name;
  /// The function whose outputs are this one's last inputs.
  std::optional<std::string> prepare;
  /// It fills part of the constants, once, before any other function runs.
  bool isSetup = false;
  std::vector<Parameter> inputs, outputs;
  std::vector<Requirement> requirements;
  Formula dynamicBytes;
  int64_t workspaceBytes = 0, scratchBytes = 0;
  /// That the code needs of the inputs and outputs, in bytes.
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
  /// 80 for sm_80.
  int capability = 0;
  /// Whether later ones cannot.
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

  /// `buffers` has the inputs, then the outputs. Calls may overlap.
  void call(const Function &function, void *const *buffers, int threads);
  /// The same for a GPU: it enqueues the kernels on `stream`.
  void launch(const Function &function, void *const *buffers, void *workspace,
              int device, void *stream);
  /// Checks the arguments of `launch`, and loads the code if need be.
  GpuCall bind(const Function &function, void *const *buffers, void *workspace,
               int device, void *stream);

private:
  void run(const Function &function, void *const *buffers, int threads);

  std::string manifest;
  /// The code: for a processor, or else PTX and the chip that it needs.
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
