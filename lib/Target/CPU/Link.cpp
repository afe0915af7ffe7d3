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

[[noreturn]] static void runLinker(StringRef object, const MemoryFile &output,
                                   const MemoryFile &messages) {
  MemoryFile input;
  llvm::raw_fd_ostream(input.descriptor, /*shouldClose=*/false) << object;
  // What the parent has buffered must not end up in the library.
  dup2(messages.descriptor, STDOUT_FILENO);
  llvm::outs().flush();
  dup2(output.descriptor, STDOUT_FILENO);

  llvm::raw_fd_ostream errors(messages.descriptor, /*shouldClose=*/false,
                              /*unbuffered=*/true);
  std::string path = input.getPath();
  lld::Result result =
      lld::lldMain({"ld.lld", "-shared", "-z", "now", "--threads=1",
                    path.c_str(), "-o", "-"},
                   errors, errors, {{lld::Gnu, &lld::elf::link}});
  llvm::outs().flush();
  _exit(result.retCode);
}

FailureOr<std::string> opmath::cpu::linkSharedLibrary(StringRef object,
                                                      Location loc) {
  MemoryFile output, messages;
  pid_t child = output.descriptor < 0 || messages.descriptor < 0 ? -1 : fork();
  if (child == 0)
    runLinker(object, output, messages);
  int status = 0;
  if (child < 0 ||
      llvm::sys::RetryAfterSignal(-1, waitpid, child, &status, 0) < 0)
    return emitError(loc, "cannot run the linker: ") << llvm::sys::StrError();
  if (status != 0)
    return emitError(loc, "linking failed: ") << messages.read();
  return output.read();
}
