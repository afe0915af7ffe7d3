//===- Targets.cpp - Make each kind of input, and feed it to its reader ---===//

#include "../../tools/opmath-run/Tensor.h"
#include "Fuzz.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/MLIRContext.h"
#include "mlir/Parser/Parser.h"
#include "opmath/Pipelines/Compile.h"
#include "opmath/Pipelines/Pipelines.h"
#include "opmath/Runtime/Safetensors.h"

#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>
#include <zlib.h>

using namespace fuzz;
using namespace mlir::opmath;
namespace fs = std::filesystem;

constexpr std::array kTargets = {"cpu", "sm_80", "linalg"};

/// Each function that starts a line, with the file's aliases.
static void addFunctions(std::vector<std::string> &functions,
                         const std::string &text) {
  std::istringstream lines(text);
  std::string aliases, function;
  for (std::string line; std::getline(lines, line);) {
    line = line.substr(0, line.find("//"));
    if (line.starts_with('#'))
      aliases += line + "\n";
    if (line.starts_with("func.func") || !function.empty())
      function += line + "\n";
    if (line.starts_with('}') && !function.empty())
      functions.push_back(aliases + std::exchange(function, ""));
  }
}

Corpus::Corpus(const std::string &folder) {
  for (const fs::path &path :
       std::set<fs::path>(fs::recursive_directory_iterator(folder), {})) {
    std::array extensions = {".mlir", ".opmath", ".npy", ".safetensors"};
    size_t kind =
        std::ranges::find(extensions, path.extension()) - extensions.begin();
    if (kind == extensions.size())
      continue;
    std::ifstream file(path, std::ios::binary);
    std::string contents(std::istreambuf_iterator<char>(file), {});
    if (static_cast<Kind>(kind) == Kind::IR)
      addFunctions(seeds[kind], contents);
    else
      seeds[kind].push_back(contents);
  }
}

/// Mutates the JSON of a safetensors file, and keeps its length right.
static std::string mutateHeader(const std::string &file, Random &random) {
  uint64_t length = 0;
  std::memcpy(&length, file.data(), sizeof length);
  std::string header = file.substr(sizeof length, length),
              data = file.substr(sizeof length + length);
  header = mutate(header, header, random);
  length = header.size();
  return std::string(reinterpret_cast<char *>(&length), sizeof length) +
         header + data;
}

/// Mutates the manifest or the weights, and keeps the checksum right. The code
/// is trusted, and stays.
static std::string mutateSections(const std::string &artifact, Random &random) {
  runtime::Header header;
  std::memcpy(&header, artifact.data(), sizeof header);
  std::string result(sizeof header, 0);
  uint64_t *changed =
      random() % 4 ? &header.manifestBytes : &header.weightBytes;
  size_t start = sizeof header;
  for (uint64_t *bytes : {&header.manifestBytes, &header.codeBytes,
                          &header.dataBytes, &header.weightBytes}) {
    start = llvm::alignTo(start, runtime::kAlignment);
    std::string section = artifact.substr(start, *bytes);
    start += *bytes;
    if (bytes == changed && !section.empty())
      section = bytes == &header.weightBytes ? mutateHeader(section, random)
                                             : mutate(section, section, random);
    *bytes = section.size();
    result.resize(llvm::alignTo(result.size(), runtime::kAlignment));
    result += section;
  }
  std::memcpy(result.data(), &header, sizeof header);
  header.checksum =
      crc32_z(0, reinterpret_cast<Bytef *>(&result[runtime::kChecksumStart]),
              result.size() - runtime::kChecksumStart);
  std::memcpy(result.data(), &header, sizeof header);
  return result;
}

Input Corpus::generate(uint64_t seed, uint64_t number) const {
  Random random(seed << 32 ^ number);
  Kind kind = std::array{Kind::IR, Kind::Artifact, Kind::IR, Kind::Npy,
                         Kind::Safetensors}[number % 5];
  const std::vector<std::string> &list = seeds[static_cast<size_t>(kind)];
  const std::string &base =
                        list.at(random() % std::max<size_t>(list.size(), 1)),
                    &donor = list[random() % list.size()];
  bool keepsFrame = random() % 8 != 0;
  if (kind == Kind::Artifact && keepsFrame)
    return {kind, mutateSections(base, random), ""};
  if (kind == Kind::Safetensors && keepsFrame)
    return {kind, mutateHeader(base, random), ""};
  return {kind, mutate(base, donor, random),
          kTargets[random() % kTargets.size()]};
}

static bool lowerToLinalg(std::unique_ptr<llvm::MemoryBuffer> source,
                          mlir::MLIRContext &context,
                          llvm::raw_ostream &messages) {
  if (llvm::Error error = prepareSource(std::move(source)).moveInto(source)) {
    messages << "error: " << toString(std::move(error));
    return false;
  }
  mlir::DialectRegistry registry;
  registerDialects(registry);
  context.appendDialectRegistry(registry);
  mlir::ScopedDiagnosticHandler handler(
      &context, [&](mlir::Diagnostic &diagnostic) {
        if (diagnostic.getSeverity() == mlir::DiagnosticSeverity::Error)
          messages << "error: " << diagnostic;
      });
  auto module =
      mlir::parseSourceString<mlir::ModuleOp>(source->getBuffer(), &context);
  mlir::PassManager manager(&context);
  buildToLinalgPipeline(manager, {});
  return module && succeeded(manager.run(*module));
}

static bool compileSource(const Input &input) {
  mlir::MLIRContext context(mlir::MLIRContext::Threading::DISABLED);
  CompileOptions options;
  options.target = input.target;
  std::string messages;
  llvm::raw_string_ostream stream(messages);
  auto source = llvm::MemoryBuffer::getMemBufferCopy(input.contents);
  bool isAccepted =
      input.target == "linalg"
          ? lowerToLinalg(std::move(source), context, stream)
          : succeeded(compile(std::move(source), options, context, stream));
  if (!isAccepted && messages.find("error") == messages.npos)
    llvm::report_fatal_error("refused without a reason");
  return isAccepted;
}

bool fuzz::consume(const Input &input) {
  if (input.kind == Kind::IR)
    return compileSource(input);
  try {
    std::ostringstream printed;
    if (input.kind == Kind::Artifact)
      printed << runtime::Program(input.contents).getManifest();
    else if (input.kind == Kind::Npy)
      printed << runtime::readNpy(input.contents);
    else
      for (const auto &[name, stored] :
           runtime::readSafetensors(input.contents))
        printed << runtime::Tensor(stored.type, stored.bytes);
    return true;
  } catch (const std::exception &) {
    return false;
  }
}
