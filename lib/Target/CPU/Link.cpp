//===- Link.cpp - Link an object file into a shared library ---------------===//
//
// lld runs as a library, so that users need no toolchain. It runs in a forked
// process, because it resets every command-line option of the process that it
// is in.
//
//===----------------------------------------------------------------------===//

#include "Link.h"

#include "lld/Common/Driver.h"
#include "mlir/IR/Diagnostics.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/MemoryBuffer.h"

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

LLD_HAS_DRIVER(elf)

using namespace mlir;

namespace {
/// A file that is only in memory.
class MemoryFile {
public:
  MemoryFile() = default;
  MemoryFile(const MemoryFile &) = delete;
  MemoryFile &operator=(const MemoryFile &) = delete;
  ~MemoryFile() { close(descriptor); }

  std::string getPath() const {
    return "/proc/self/fd/" + std::to_string(descriptor);
  }
  std::string read() const {
    auto buffer = llvm::MemoryBuffer::getFile(getPath());
    return buffer ? (*buffer)->getBuffer().str() : "";
  }

  const int descriptor = memfd_create("opmath", MFD_CLOEXEC);
};
} // namespace

[[noreturn]] static void runLinker(ArrayRef<std::string> objects,
                                   const MemoryFile &output,
                                   const MemoryFile &messages) {
  std::vector<MemoryFile> inputs(objects.size());
  std::vector<std::string> paths;
  for (auto [input, object] : llvm::zip(inputs, objects)) {
    llvm::raw_fd_ostream(input.descriptor, /*shouldClose=*/false) << object;
    paths.push_back(input.getPath());
  }
  // What the parent has buffered must not end up in the library.
  dup2(messages.descriptor, STDOUT_FILENO);
  llvm::outs().flush();
  dup2(output.descriptor, STDOUT_FILENO);

  llvm::raw_fd_ostream errors(messages.descriptor, /*shouldClose=*/false,
                              /*unbuffered=*/true);
  std::vector<const char *> arguments = {"ld.lld",      "-shared", "-z", "now",
                                         "--threads=1", "-o",      "-"};
  for (const std::string &path : paths)
    arguments.push_back(path.c_str());
  lld::Result result =
      lld::lldMain(arguments, errors, errors, {{lld::Gnu, &lld::elf::link}});
  llvm::outs().flush();
  _exit(result.retCode);
}

FailureOr<std::string>
opmath::cpu::linkSharedLibrary(ArrayRef<std::string> objects, Location loc) {
  MemoryFile output, messages;
  pid_t child = output.descriptor < 0 || messages.descriptor < 0 ? -1 : fork();
  if (child == 0)
    runLinker(objects, output, messages);
  int status = 0;
  if (child < 0 ||
      llvm::sys::RetryAfterSignal(-1, waitpid, child, &status, 0) < 0)
    return emitError(loc, "cannot run the linker: ") << llvm::sys::StrError();
  if (status != 0)
    return emitError(loc, "linking failed: ") << messages.read();
  return output.read();
}
