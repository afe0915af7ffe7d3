//===- Load.cpp - Check an artifact, and read its manifest ----------------===//

#include "Library.h"
#include "opmath/Runtime/Program.h"

#include <algorithm>
#include <cstring>
#include <nlohmann/json.hpp>
#include <sys/auxv.h>
#include <zlib.h>

using namespace mlir::opmath::runtime;
using nlohmann::json;

/// The manifest, the code and the constants.
static std::array<std::string_view, 3>
splitSections(std::string_view artifact) {
  Header header;
  if (artifact.size() < sizeof header ||
      !artifact.starts_with({header.magic.data(), header.magic.size()}))
    throw std::runtime_error("not an opmath artifact");
  std::memcpy(&header, artifact.data(), sizeof header);
  if (header.version != Header().version)
    throw std::runtime_error(
        "the artifact has format version " + std::to_string(header.version) +
        ", and this runtime reads " + std::to_string(Header().version));

  std::array<std::string_view, 3> sections;
  uint64_t end = sizeof header;
  for (size_t i = 0; uint64_t bytes : {header.manifestBytes, header.codeBytes,
                                       header.dataBytes}) {
    uint64_t start = (end + kAlignment - 1) / kAlignment * kAlignment;
    if (start > artifact.size() || bytes > artifact.size() - start)
      throw std::runtime_error("the artifact is truncated");
    sections[i++] = artifact.substr(start, bytes);
    end = start + bytes;
  }
  artifact.remove_prefix(sizeof header);
  if (end != sizeof header + artifact.size() ||
      crc32_z(0, reinterpret_cast<const Bytef *>(artifact.data()),
              artifact.size()) != header.checksum)
    throw std::runtime_error(
        "the artifact is damaged: its checksum does not match");
  return sections;
}

static bool hasFeature(const std::string &name) {
#ifdef __x86_64__
#define OPMATH_CHECK(FEATURE)                                                  \
  if (name == (FEATURE))                                                       \
    return __builtin_cpu_supports(FEATURE);
  OPMATH_X86_FEATURES(OPMATH_CHECK)
#undef OPMATH_CHECK
#elif defined(__aarch64__)
  if (name == "dotprod")
    return (getauxval(AT_HWCAP) & HWCAP_ASIMDDP) != 0;
#endif
  return false;
}

static std::vector<TensorType> readTensors(const json &tensors) {
  std::vector<TensorType> types;
  for (const json &tensor : tensors)
    types.push_back({tensor.at("type"), tensor.at("shape")});
  return types;
}

static Launch::Slot readSlot(const json &slot, const Function &function) {
  std::string memory = slot.at(0);
  size_t index = slot.at(1), inputs = function.inputs.size(),
         outputs = function.outputs.size();
  if (memory == "input" && index < inputs)
    return {index, slot.at(2)};
  if (memory == "output" && index < outputs)
    return {inputs + index, slot.at(2)};
  if (memory == "constant" || memory == "workspace")
    return {inputs + outputs + (memory == "workspace" ? 1 : 0), slot.at(2)};
  throw std::runtime_error("the manifest has a bad slot: " + slot.dump());
}

static Function readFunction(const json &entry, const Library &library) {
  Function function;
  function.name = entry.at("name");
  if (entry.contains("prepare"))
    function.prepare = entry.at("prepare");
  function.inputs = readTensors(entry.at("inputs"));
  function.outputs = readTensors(entry.at("outputs"));
  function.workspaceBytes = entry.at("workspace");
  for (const json &item : entry.at("launches")) {
    Launch launch{
        reinterpret_cast<KernelFunction>(library.lookup(item.at("kernel"))),
        item.at("tasks"),
        std::max<int64_t>(item.at("grain").get<int64_t>(), 1),
        {},
        item.at("checks")};
    for (const json &slot : item.at("slots"))
      launch.slots.push_back(readSlot(slot, function));
    function.scratchBytes =
        std::max(function.scratchBytes, item.at("scratch").get<int64_t>());
    function.launches.push_back(std::move(launch));
  }
  return function;
}

Program::Program(std::string_view artifact) {
  auto [text, code, data] = splitSections(artifact);
  manifest = text;
  json root = json::parse(manifest);
  for (std::string feature : root.at("features"))
    if (!hasFeature(feature))
      throw std::runtime_error("the artifact needs " + feature +
                               ", which this processor lacks");

  library = std::make_unique<Library>(code);
  constants = Allocation(data.size());
  std::memcpy(constants.data(), data.data(), data.size());
  for (const json &entry : root.at("functions"))
    functions.push_back(readFunction(entry, *library));
}

Program::~Program() = default;
