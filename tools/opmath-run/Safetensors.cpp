//===- Safetensors.cpp - The safetensors file format ----------------------===//

#include "Tensor.h"

#include <algorithm>
#include <cstring>
#include <nlohmann/json.hpp>

using namespace mlir::opmath;
using namespace mlir::opmath::runtime;
using nlohmann::json;

using Names = std::pair<std::string_view, std::string_view>;
constexpr Names kTypes[] = {{"BOOL", "i1"},          {"I8", "i8"},
                            {"U8", "ui8"},           {"I16", "i16"},
                            {"I32", "i32"},          {"I64", "i64"},
                            {"F16", "f16"},          {"BF16", "bf16"},
                            {"F32", "f32"},          {"F64", "f64"},
                            {"F8_E4M3", "f8E4M3FN"}, {"F8_E5M2", "f8E5M2"}};

static std::string translate(const std::string &name,
                             std::string_view Names::*from,
                             std::string_view Names::*to) {
  const Names *found = std::ranges::find(kTypes, name, from);
  if (found == std::end(kTypes))
    throw std::runtime_error("unsupported dtype '" + name + "'");
  return std::string(found->*to);
}

std::vector<Tensor> runtime::readSafetensors(std::string_view contents) {
  uint64_t length = UINT64_MAX;
  if (contents.size() >= sizeof length) {
    std::memcpy(&length, contents.data(), sizeof length);
    contents.remove_prefix(sizeof length);
  }
  if (length > contents.size())
    throw std::runtime_error("not a safetensors file, or a truncated one");
  json header = json::parse(contents.substr(0, length));
  contents.remove_prefix(length);

  std::vector<std::string> names;
  for (const auto &item : header.items())
    if (item.key() != "__metadata__")
      names.push_back(item.key());
  std::ranges::sort(names, {}, [](const std::string &name) {
    return std::pair(name.size(), name);
  });

  std::vector<Tensor> tensors;
  for (const std::string &name : names) {
    const json &entry = header.at(name);
    std::array<uint64_t, 2> range = entry.at("data_offsets");
    if (range[0] > range[1] || range[1] > contents.size())
      throw std::runtime_error("tensor '" + name + "' lies outside the file");
    tensors.emplace_back(
        TensorType{translate(entry.at("dtype"), &Names::first, &Names::second),
                   entry.at("shape")},
        contents.substr(range[0], range[1] - range[0]));
  }
  return tensors;
}

std::string runtime::writeSafetensors(std::span<const Tensor> tensors) {
  json header = json::object();
  std::string data;
  for (const Tensor &tensor : tensors) {
    header["result" + std::to_string(&tensor - tensors.data())] = {
        {"dtype",
         translate(tensor.type.element, &Names::second, &Names::first)},
        {"shape", tensor.type.shape},
        {"data_offsets", {data.size(), data.size() + tensor.memory.size()}}};
    data += tensor.getBytes();
  }
  std::string text = header.dump();
  text.resize((text.size() + 7) / 8 * 8, ' ');
  uint64_t length = text.size();
  return std::string(reinterpret_cast<const char *>(&length), sizeof length) +
         text + data;
}
