//===- OutputFile.cpp - How every tool writes a file ----------------------===//

#include "OutputFile.h"

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <fcntl.h>
#include <filesystem>
#include <random>
#include <sys/stat.h>
#include <unistd.h>

namespace fs = std::filesystem;

static bool writeAll(FILE *file, std::string_view contents) {
  if (!file)
    return false;
  bool isWhole =
      std::fwrite(contents.data(), 1, contents.size(), file) == contents.size();
  return (file == stdout ? std::fflush(file) : std::fclose(file)) == 0 &&
         isWhole;
}

/// Creates `partial` with the owner and the mode of `old`, if that exists.
static FILE *createLike(const fs::path &partial, const fs::path &old) {
  struct stat status = {};
  bool exists = stat(old.c_str(), &status) == 0;
  if (exists && access(old.c_str(), W_OK) != 0)
    return nullptr;
  int descriptor = open(partial.c_str(), O_WRONLY | O_CREAT | O_EXCL,
                        exists ? 0600 : DEFFILEMODE);
  if (descriptor >= 0 && exists) {
    // Only root may give a file away, but its owner may choose the group.
    std::ignore =
        fchown(descriptor, geteuid() == 0 ? status.st_uid : -1, status.st_gid);
    fchmod(descriptor, status.st_mode & ACCESSPERMS);
  }
  return descriptor < 0 ? nullptr : fdopen(descriptor, "wb");
}

static bool replace(const fs::path &path, std::string_view contents) {
  fs::path partial =
      path.parent_path() /
      (".opmath-" + std::to_string(std::random_device()()) + ".partial");
  if (writeAll(createLike(partial, path), contents) &&
      std::rename(partial.c_str(), path.c_str()) == 0)
    return true;
  int cause = errno;
  std::remove(partial.c_str());
  errno = cause;
  return false;
}

static bool write(fs::path path, std::string_view contents) {
  constexpr int kMaxLinks = 40;
  if (path == "-")
    return writeAll(stdout, contents);
  // Renaming would put a file in the place of a link, a device or a pipe.
  std::error_code error;
  for (int links = 0; fs::is_symlink(path, error); ++links) {
    // A path such as /dev/stdout leads to a descriptor, which may be appending.
    if (fs::equivalent(path.parent_path(), "/proc/self/fd", error))
      return writeAll(fdopen(dup(std::stoi(path.filename())), "wb"), contents);
    if (links == kMaxLinks) {
      errno = ELOOP;
      return false;
    }
    path = path.parent_path() / fs::read_symlink(path, error);
  }
  if (fs::is_other(path, error))
    return writeAll(std::fopen(path.c_str(), "wb"), contents);
  return replace(path, contents);
}

bool mlir::opmath::hasSuffix(const std::string &path, const char *suffix) {
  return strcasecmp(fs::path(path).extension().c_str(), suffix) == 0;
}

std::optional<std::string>
mlir::opmath::checkSuffix(const std::string &path, std::string_view contents,
                          std::initializer_list<const char *> fitting) {
  static constexpr const char *kKnown[] = {
      ".csv",    ".gguf", ".h5",  ".json", ".ll",          ".mat", ".mlir",
      ".mlirbc", ".npy",  ".npz", ".onnx", ".opmath",      ".pkl", ".pt",
      ".pt2",    ".pth",  ".ptx", ".s",    ".safetensors", ".tsv"};
  auto matches = [&](const char *suffix) { return hasSuffix(path, suffix); };
  if (std::ranges::none_of(kKnown, matches) ||
      std::ranges::any_of(fitting, matches))
    return std::nullopt;
  return "cannot write " + std::string(contents) + " to " + path +
         ", whose suffix names another format";
}

std::optional<std::string>
mlir::opmath::writeOutputFile(const std::string &path,
                              std::string_view contents) {
  if (write(path, contents))
    return std::nullopt;
  return "cannot write " + path + ": " + std::strerror(errno);
}
