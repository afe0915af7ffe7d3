//===- Files.cpp - The files that opmath-run reads and writes -------------===//

#include "Files.h"

#include "OutputFile.h"
#include "opmath/Runtime/Safetensors.h"

#include <algorithm>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace mlir::opmath;
using namespace mlir::opmath::runtime;
namespace fs = std::filesystem;

static std::string readFile(const std::string &path) {
  std::ifstream file(path, std::ios::binary);
  if (!file || fs::is_directory(path))
    throw std::system_error(file ? EISDIR : errno, std::generic_category(),
                            "cannot read " + path);
  // A pipe has no size.
  uintmax_t bytes = fs::is_regular_file(path) ? fs::file_size(path) : 0;
  try {
    std::string contents(bytes, 0);
    contents.resize(file.read(contents.data(), std::ssize(contents)).gcount());
    contents.append(std::istreambuf_iterator<char>(file), {});
    return contents;
  } catch (const std::bad_alloc &) {
    throw std::runtime_error("cannot read " + path +
                             ": it does not fit in memory");
  }
}

static std::string compile(const std::string &path) {
  std::string compiler =
      fs::read_symlink("/proc/self/exe").replace_filename("opmath-compile");
  const char *arguments[] = {compiler.c_str(), "-o",   "-", "--",
                             path.c_str(),     nullptr};
  // If the parent ignored SIGCHLD, so do we, and would get no exit status.
  std::signal(SIGCHLD, SIG_DFL);
  std::array<int, 2> ends = {-1, -1};
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  pid_t child = 0;
  int error = pipe(ends.data()) ? errno : 0;
  if (!error) {
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    error = posix_spawn(&child, compiler.c_str(), &actions, nullptr,
                        const_cast<char **>(arguments), environ);
  }
  posix_spawn_file_actions_destroy(&actions);
  if (error)
    throw std::system_error(error, std::generic_category(),
                            "cannot start " + compiler);

  close(ends[1]);
  std::string artifact;
  std::array<char, 65536> chunk;
  for (ssize_t count = 0;
       (count = read(ends[0], chunk.data(), chunk.size())) > 0;)
    artifact.append(chunk.data(), count);
  close(ends[0]);
  int status = 0;
  if (waitpid(child, &status, 0) < 0 || status != 0)
    throw std::runtime_error("cannot compile " + path);
  return artifact;
}

std::string runtime::readProgram(const std::string &path) {
  if (hasSuffix(path, ".pt2"))
    throw std::runtime_error("make an artifact of " + path +
                             " first, with Python's opmath.export");
  return path == "-" || hasSuffix(path, ".mlir") || hasSuffix(path, ".mlirbc")
             ? compile(path)
             : readFile(path);
}

std::vector<GivenTensor>
runtime::readInputs(std::span<const std::string> paths) {
  std::vector<GivenTensor> inputs;
  for (const std::string &path : paths) {
    std::string contents = readFile(path);
    try {
      if (!hasSuffix(path, ".safetensors")) {
        inputs.push_back({path, "", readNpy(contents)});
        continue;
      }
      auto first = std::ssize(inputs);
      for (const auto &[name, stored] : readSafetensors(contents))
        inputs.push_back({path, name, Tensor(stored.type, stored.bytes)});
      std::sort(inputs.begin() + first, inputs.end(),
                [](const auto &lhs, const auto &rhs) {
                  return strverscmp(lhs.name.c_str(), rhs.name.c_str()) < 0;
                });
    } catch (const std::exception &error) {
      throw std::runtime_error(path + ": " + error.what());
    }
  }
  return inputs;
}

static std::string writeAsSafetensors(std::span<const Tensor> results,
                                      std::span<const Parameter> declared) {
  std::map<std::string, StoredTensor> named;
  auto getStored = [&](size_t i) {
    return StoredTensor{results[i].type, results[i].getBytes()};
  };
  // A result's own name goes first, since it may be another's position.
  for (size_t i = 0; i < results.size(); ++i)
    if (!declared[i].name.empty())
      named.emplace(declared[i].name, getStored(i));
  for (size_t i = 0; i < results.size(); ++i)
    named.emplace("result" + std::to_string(i), getStored(i));
  return writeSafetensors(named);
}

void runtime::checkResultPaths(std::span<const std::string> paths) {
  for (const std::string &path : paths)
    if (auto problem = checkSuffix(path, "results", {".npy", ".safetensors"}))
      throw std::runtime_error(*problem + ": use .npy or .safetensors");
}

void runtime::writeResults(std::span<const Tensor> results,
                           const Function &function,
                           std::span<const std::string> paths) {
  for (const std::string &path : paths) {
    if (results.empty())
      throw std::runtime_error("no result is left for " + path);
    bool takesAll = hasSuffix(path, ".safetensors");
    if (auto problem = writeOutputFile(
            path,
            takesAll
                ? writeAsSafetensors(
                      results, std::span(function.outputs).last(results.size()))
                : writeNpy(results.front())))
      throw std::runtime_error(*problem);
    results = results.subspan(takesAll ? results.size() : 1);
  }
  for (const Tensor &result : results)
    std::cout << result << "\n";
  if (!std::cout.flush())
    throw std::runtime_error("cannot print the results");
}
