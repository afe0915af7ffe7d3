//===- Weights.cpp - Bind an artifact's weights to their inputs -----------===//

#include "Weights.h"

using namespace mlir::opmath;
using namespace mlir::opmath::runtime;
using nlohmann::json;

/// For each input or output, its offset among the constants, or nullopt if it
/// stays a parameter.
using Places = std::vector<std::optional<int64_t>>;

int64_t ConstantLayout::reserve(int64_t bytes) {
  int64_t offset = size;
  size += (readCount(bytes) + kAlignment - 1) / kAlignment * kAlignment;
  readCount(size);
  return offset;
}

static TensorType readStaticType(const json &tensor) {
  TensorType type{tensor.at("type"), {}};
  for (const json &size : tensor.at("shape"))
    type.shape.push_back(readCount(size));
  return type;
}

/// `kind` is "input" or "output".
static void moveToConstants(json &function, const std::string &kind,
                            const Places &places) {
  json kept = json::array();
  std::vector<size_t> positions;
  for (size_t old = 0; old < places.size(); ++old) {
    positions.push_back(kept.size());
    if (!places[old])
      kept.push_back(function.at(kind + "s").at(old));
  }
  function[kind + "s"] = std::move(kept);
  for (json &launch : function.at("launches")) {
    for (json &slot : launch.at("slots")) {
      if (slot.at(0) != kind)
        continue;
      int64_t old = readCount(slot.at(1));
      slot = places.at(old)
                 ? json{"constant", 0, {"add", slot.at(2), *places[old]}}
                 : json{kind, positions[old], slot.at(2)};
    }
  }
  if (kind != "input")
    return;
  for (json &output : function.at("outputs"))
    if (output.contains("updates"))
      output["updates"] = positions.at(readCount(output["updates"]));
}

/// Returns the places of the outputs. An output that updates a stored weight
/// shares that weight's place, and becomes state that the program owns.
static Places findState(const json &function, const Places &inputs) {
  Places outputs;
  for (const json &output : function.at("outputs"))
    outputs.push_back(output.contains("updates")
                          ? inputs.at(readCount(output["updates"]))
                          : std::nullopt);
  return outputs;
}

/// Turns `prepare` into a setup function that writes constants, and appends the
/// places of its results to `inputs`.
static void makeSetup(json &prepare, Places &inputs, ConstantLayout &layout) {
  inputs.resize(prepare.at("inputs").size());
  Places outputs;
  for (const json &output : prepare.at("outputs"))
    outputs.emplace_back(layout.reserve(readStaticType(output).getBytes()));
  moveToConstants(prepare, "input", inputs);
  moveToConstants(prepare, "output", outputs);
  // With no inputs, loading refuses any slot that still names one.
  prepare["inputs"] = json::array();
  prepare["setup"] = true;
  inputs.insert(inputs.end(), outputs.begin(), outputs.end());
}

void runtime::bindWeights(json &functions,
                          const std::map<std::string, StoredTensor> &weights,
                          ConstantLayout &layout) {
  std::map<std::string, int64_t> offsets;
  for (const auto &[name, weight] : weights)
    layout.stored.emplace_back(
        offsets[name] = layout.reserve(std::ssize(weight.bytes)), weight.bytes);

  for (json &function : functions) {
    Places places;
    for (const json &input : function.at("inputs")) {
      auto weight =
          input.contains("name") ? weights.find(input["name"]) : weights.end();
      places.push_back(weight == weights.end()
                           ? std::nullopt
                           : std::optional(offsets[weight->first]));
      if (places.back() && weight->second.type != readStaticType(input))
        throw std::runtime_error("weight '" + weight->first + "' must be " +
                                 readStaticType(input).toString() + ", not " +
                                 weight->second.type.toString());
    }
    moveToConstants(function, "output", findState(function, places));
    if (function.contains("prepare")) {
      for (json &other : functions)
        if (&other != &function && other.at("name") == function["prepare"])
          makeSetup(other, places, layout);
      function.erase("prepare");
    }
    moveToConstants(function, "input", places);
  }
}
