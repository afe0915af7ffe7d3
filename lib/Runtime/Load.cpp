//===- Load.cpp - Check an artifact, and read its manifest ----------------===//

#include "Features.h"
#include "Gpu.h"
#include "Library.h"
#include "Weights.h"
#include "Workspace.h"
#include "opmath/Runtime/Program.h"

#include <algorithm>
#include <cstring>
#include <zlib.h>

using namespace mlir::opmath::runtime;
using nlohmann::json;

/// Checks the header and the checksum, and returns the manifest, the code, the
/// constants and the weights.
static std::array<std::string_view, 4>
splitSections(std::string_view artifact) {
  Header header;
  if (!artifact.starts_with({header.magic.data(), header.magic.size()}))
    throw std::runtime_error("not an opmath artifact");
  if (artifact.size() < sizeof header)
    throw std::runtime_error("the artifact is truncated");
  std::memcpy(&header, artifact.data(), sizeof header);
  if (header.version != Header().version)
    throw std::runtime_error(
        "the artifact has format version " + std::to_string(header.version) +
        ", and this runtime reads " + std::to_string(Header().version));

  std::array<std::string_view, 4> sections;
  uint64_t end = sizeof header;
  for (size_t i = 0; uint64_t bytes : {header.manifestBytes, header.codeBytes,
                                       header.dataBytes, header.weightBytes}) {
    uint64_t start = (end + kAlignment - 1) / kAlignment * kAlignment;
    if (start > artifact.size() || bytes > artifact.size() - start)
      throw std::runtime_error("the artifact is truncated");
    sections[i++] = artifact.substr(start, bytes);
    end = start + bytes;
  }
  artifact.remove_prefix(kChecksumStart);
  if (end != kChecksumStart + artifact.size() ||
      crc32_z(0, reinterpret_cast<const Bytef *>(artifact.data()),
              artifact.size()) != header.checksum)
    throw std::runtime_error(
        "the artifact is damaged: its checksum does not match");
  return sections;
}

/// A number, ["size", position], or an operator with its two operands.
static Formula readFormula(const json &formula, int64_t sizeCount) {
  using Kind = Formula::Kind;
  if (formula.is_number_integer())
    return {Kind::Constant, formula, {}};
  std::string name = formula.at(0);
  if (name == "size" && readCount(formula.at(1)) < sizeCount)
    return {Kind::Size, formula.at(1), {}};
  bool divides = name == "ceildiv" && formula.at(2).is_number_integer() &&
                 formula.at(2) > 0;
  if (name != "add" && name != "mul" && !divides)
    throw std::runtime_error("the manifest has a bad formula: " +
                             formula.dump());
  Kind kind = name == "add" ? Kind::Add : Kind::Mul;
  return {divides ? Kind::CeilDiv : kind,
          0,
          {readFormula(formula.at(1), sizeCount),
           readFormula(formula.at(2), sizeCount)}};
}

static std::vector<Formula> readFormulas(const json &list, int64_t sizeCount) {
  std::vector<Formula> formulas;
  for (const json &item : list)
    formulas.push_back(readFormula(item, sizeCount));
  return formulas;
}

static Requirement readRequirement(const json &item, int64_t sizeCount) {
  if (item.at(1) != "==" && item.at(1) != "<=")
    throw std::runtime_error("the manifest has a bad requirement: " +
                             item.dump());
  return {readFormula(item.at(0), sizeCount),
          readFormula(item.at(2), sizeCount), item.at(1) == "<=", item.at(3)};
}

static std::vector<Parameter> readParameters(const json &tensors,
                                             int64_t sizeCount) {
  std::vector<Parameter> parameters;
  for (const json &tensor : tensors) {
    Parameter parameter{tensor.at("type"),
                        readFormulas(tensor.at("shape"), sizeCount),
                        {},
                        tensor.value("name", ""),
                        tensor.value("bits_of", "")};
    if (tensor.contains("updates"))
      parameter.updates = readCount(tensor.at("updates"));
    parameters.push_back(std::move(parameter));
  }
  return parameters;
}

static Launch::Slot readSlot(const json &slot, const Function &function,
                             int64_t sizeCount) {
  Formula offset = readFormula(slot.at(2), sizeCount);
  std::string memory = slot.at(0);
  size_t index = readCount(slot.at(1)), inputs = function.inputs.size(),
         outputs = function.outputs.size();
  if (memory == "input" && index < inputs)
    return {index, offset};
  if (memory == "output" && index < outputs)
    return {inputs + index, offset};
  if (memory == "constant" || memory == "workspace")
    return {inputs + outputs + (memory == "workspace" ? 1 : 0), offset};
  if (memory == "dynamic")
    return {inputs + outputs + 2, offset};
  throw std::runtime_error("the manifest has a bad slot: " + slot.dump());
}

static Launch::Prefetch readPrefetch(const json &item, const Launch &launch) {
  constexpr int64_t kMaxStreams = 16;
  Launch::Prefetch prefetch{static_cast<size_t>(readCount(item.at(0))),
                            readCount(item.at(1)), readCount(item.at(2))};
  if (prefetch.slot >= launch.slots.size() || prefetch.streams > kMaxStreams)
    throw std::runtime_error("the manifest has a bad prefetch: " + item.dump());
  return prefetch;
}

static Launch::TensorMap readTensorMap(const json &item, const Launch &launch,
                                       int64_t sizeCount) {
  Launch::TensorMap map{
      static_cast<size_t>(readCount(item.at("slot"))),
      readCount(item.at("offset")), readFormulas(item.at("sizes"), sizeCount),
      readFormulas(item.at("strides"), sizeCount), item.at("box")};
  if (map.slot >= launch.slots.size() || map.box.size() != map.sizes.size() ||
      map.strides.size() + 1 != map.sizes.size())
    throw std::runtime_error("the manifest has a bad tensor map: " +
                             item.dump());
  return map;
}

/// `end` is the number of steps in `function`.
static Launch readJump(const json &item, const Function &function,
                       int64_t sizeCount, size_t end) {
  Launch jump{"a jump", nullptr, {}, /*grain=*/1, /*scratchBytes=*/0, {}, {}};
  jump.jump = readCount(item.at("jump"));
  for (const json &slot : item.at("slots"))
    jump.slots.push_back(readSlot(slot, function, sizeCount));
  if (jump.jump > end || jump.slots.size() > 1)
    throw std::runtime_error("the manifest has a bad jump: " + item.dump());
  return jump;
}

static Function readFunction(const json &entry, const Library *library) {
  Function function;
  function.name = entry.at("name");
  if (entry.contains("prepare"))
    function.prepare = entry.at("prepare");
  int64_t sizeCount =
      std::ranges::count_if(entry.at("inputs"), [](const json &input) {
        return input.at("type") == "index";
      });
  function.inputs = readParameters(entry.at("inputs"), sizeCount);
  function.outputs = readParameters(entry.at("outputs"), sizeCount);
  for (const json &item : entry.value("requirements", json::array()))
    function.requirements.push_back(readRequirement(item, sizeCount));
  function.dynamicBytes =
      readFormula(entry.value("dynamic", json(0)), sizeCount);
  function.workspaceBytes = readCount(entry.at("workspace"));
  function.isSetup = entry.contains("setup");
  if (function.isSetup && function.inputs.size() + function.outputs.size() != 0)
    throw std::runtime_error(
        "the manifest has a setup function with parameters");
  for (const Parameter &output : function.outputs)
    if (output.updates &&
        (*output.updates >= function.inputs.size() ||
         function.inputs[*output.updates].element != output.element))
      throw std::runtime_error("the manifest has a bad update");
  function.alignment =
      std::max<int64_t>(readCount(entry.value("alignment", json(1))), 1);
  for (const json &item : entry.at("launches")) {
    if (item.contains("jump")) {
      function.launches.push_back(
          readJump(item, function, sizeCount, entry.at("launches").size()));
      continue;
    }
    Launch launch{item.at("kernel"),
                  library ? reinterpret_cast<KernelFunction>(
                                library->lookup(item.at("kernel")))
                          : nullptr,
                  readFormula(item.at("tasks"), sizeCount),
                  std::max<int64_t>(readCount(item.at("grain")), 1),
                  readCount(item.at("scratch")),
                  {},
                  item.at("checks"),
                  item.value("concurrent", false)};
    for (const json &slot : item.at("slots"))
      launch.slots.push_back(readSlot(slot, function, sizeCount));
    if (item.contains("prefetch"))
      launch.prefetch = readPrefetch(item.at("prefetch"), launch);
    launch.isEarly = item.value("early", false);
    launch.isPersistent = item.value("persistent", false);
    launch.condition =
        readFormulas(item.value("condition", json::array()), sizeCount);
    for (const json &map : item.value("tensor_maps", json::array()))
      launch.tensorMaps.push_back(readTensorMap(map, launch, sizeCount));
    function.scratchBytes =
        std::max(function.scratchBytes, launch.scratchBytes);
    function.launches.push_back(std::move(launch));
  }
  return function;
}

Program::Program(std::string_view artifact) try {
  auto [text, code, data, weights] = splitSections(artifact);
  json root = parseJson(text);
  std::string target = root.at("target");
  if (target == "cuda") {
    ptx = code;
    gpuTarget = {static_cast<int>(readCount(root.at("capability"))),
                 root.value("exact", false)};
  } else if (target == kProcessor) {
    std::vector<std::string> features = root.at("features");
    checkFeatures(features);
    mayUseAMX = requestAMX(features);
    library = std::make_unique<Library>(code);
  } else {
    throw std::runtime_error("the artifact is for " + target +
                             ", and this processor is " +
                             std::string(kProcessor));
  }

  ConstantLayout layout;
  layout.stored.emplace_back(layout.reserve(std::ssize(data)), data);
  if (!weights.empty())
    bindWeights(root.at("functions"), readSafetensors(weights), layout);
  for (const json &entry : root.at("functions"))
    functions.push_back(readFunction(entry, library.get()));
  manifest = root.dump();
  constants = Allocation(layout.size);
  for (auto [offset, bytes] : layout.stored)
    std::memcpy(constants.data() + offset, bytes.data(), bytes.size());
} catch (const json::exception &error) {
  throw std::runtime_error(std::string("the artifact is malformed: ") +
                           error.what());
}

Program::~Program() {
  Workspace::releaseIdle();
  for (auto &[device, gpu] : gpus)
    if (gpu)
      Gpu::retire(std::move(gpu));
}
