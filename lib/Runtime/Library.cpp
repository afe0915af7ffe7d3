//===- Library.cpp - A shared library loaded from memory ------------------===//

#include "Library.h"

#include <cerrno>
#include <cstdint>
#include <dlfcn.h>
#include <stdexcept>
#include <sys/mman.h>
#include <sys/stat.h>
#include <system_error>
#include <unistd.h>

using namespace mlir::opmath::runtime;

/// Returns a path for `descriptor` that no earlier library had. The loader
/// caches libraries by path, and descriptors are reused, so the path spells the
/// bits of the file's inode as "/" and "./". Unlike a counter, an inode is
/// unique across copies of this runtime.
static std::string getUniquePath(int descriptor) {
  struct stat status = {};
  fstat(descriptor, &status);
  std::string path = "/proc/self/fd/";
  for (uint64_t bits = status.st_ino; bits != 0; bits >>= 1)
    path += bits & 1 ? "./" : "/";
  return path + std::to_string(descriptor);
}

Library::Library(std::string_view contents) {
  int descriptor = memfd_create("opmath", MFD_CLOEXEC);
  while (descriptor >= 0 && !contents.empty()) {
    ssize_t written = write(descriptor, contents.data(), contents.size());
    if (written <= 0)
      break;
    contents.remove_prefix(written);
  }
  int error = errno;
  if (descriptor >= 0 && contents.empty())
    handle = dlopen(getUniquePath(descriptor).c_str(), RTLD_NOW | RTLD_LOCAL);
  close(descriptor);
  if (descriptor < 0 || !contents.empty())
    throw std::system_error(error, std::generic_category(),
                            "cannot load the code");
  if (!handle)
    throw std::runtime_error(std::string("cannot load the code: ") + dlerror());
}

Library::~Library() { dlclose(handle); }

void *Library::lookup(const std::string &symbol) const {
  void *address = dlsym(handle, symbol.c_str());
  if (!address)
    throw std::runtime_error("the artifact has no kernel '" + symbol + "'");
  return address;
}
