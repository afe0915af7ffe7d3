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

/// Writes to `output` only if linking succeeds, since the parent may get no
/// exit status.
[[noreturn]] static void runLinker(ArrayRef<std::string> objects,
                                   ArrayRef<const char *> options,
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
  MemoryFile library;
  dup2(library.descriptor, STDOUT_FILENO);

  llvm::raw_fd_ostream errors(messages.descriptor, /*shouldClose=*/false,
                              /*unbuffered=*/true);
  std::vector<const char *> arguments = {"ld.lld",      "-shared", "-z", "now",
                                         "--threads=1", "-o",      "-"};
  llvm::append_range(arguments, options);
  for (const std::string &path : paths)
    arguments.push_back(path.c_str());
  lld::Result result =
      lld::lldMain(arguments, errors, errors, {{lld::Gnu, &lld::elf::link}});
  llvm::outs().flush();
  if (result.retCode == 0)
    llvm::raw_fd_ostream(output.descriptor, /*shouldClose=*/false)
        << library.read();
  _exit(0);
}

static FailureOr<std::string> linkInChild(ArrayRef<std::string> objects,
                                          ArrayRef<const char *> options,
                                          Location loc) {
  MemoryFile output, messages;
  pid_t child = output.descriptor < 0 || messages.descriptor < 0 ? -1 : fork();
  if (child < 0)
    return emitError(loc, "cannot run the linker: ") << llvm::sys::StrError();
  if (child == 0)
    runLinker(objects, options, output, messages);
  // In a process that ignores SIGCHLD, this waits and then fails.
  llvm::sys::RetryAfterSignal(-1, waitpid, child, nullptr, 0);
  std::string library = output.read();
  if (library.empty())
    return emitError(loc, "linking failed: ") << messages.read();
  return library;
}

FailureOr<std::string>
opmath::cpu::linkSharedLibrary(ArrayRef<std::string> objects, bool isAArch64,
                               Location loc) {
  // LLVM may call the C libraries, which the host need not have loaded. An
  // empty library of the same name makes lld record the dependency.
  SmallVector<std::string> inputs(objects);
  for (const char *name : {"libm.so.6", "libc.so.6"}) {
    FailureOr<std::string> standIn = linkInChild(
        {""},
        {"-m", isAArch64 ? "aarch64linux" : "elf_x86_64", "-soname", name},
        loc);
    if (failed(standIn))
      return failure();
    inputs.push_back(*standIn);
  }
  return linkInChild(inputs, {}, loc);
}
