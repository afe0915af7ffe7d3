//===- Safetensors.cpp - The safetensors file format ----------------------===//

#include "opmath/Runtime/Safetensors.h"

#include "Json.h"

#include <algorithm>
#include <cstring>

using namespace mlir::opmath;
using namespace mlir::opmath::runtime;
using nlohmann::json;

using Names = std::pair<std::string_view, std::string_view>;
constexpr Names kTypes[] = {{"BOOL", "i1"},
                            {"I8", "i8"},
                            {"U8", "ui8"},
                            {"I16", "i16"},
                            {"I32", "i32"},
                            {"I64", "i64"},
                            {"F16", "f16"},
                            {"BF16", "bf16"},
                            {"F32", "f32"},
                            {"F64", "f64"},
                            {"F8_E4M3", "f8E4M3FN"},
                            {"F8_E5M2", "f8E5M2"},
                            {"U16", "ui16"},
                            {"F8_E8M0", "f8E8M0FNU"},
                            {"F8_E4M3FNUZ", "f8E4M3FNUZ"},
                            {"F8_E5M2FNUZ", "f8E5M2FNUZ"},
                            {"F4", "ui8"}};

static std::string translate(const std::string &name,
                             std::string_view Names::*from,
                             std::string_view Names::*to) {
  const Names *found = std::ranges::find(kTypes, name, from);
  if (found == std::end(kTypes))
    throw std::runtime_error("unsupported dtype '" + name + "'");
  return std::string(found->*to);
}

std::map<std::string, StoredTensor>
runtime::readSafetensors(std::string_view contents) {
  uint64_t length = UINT64_MAX;
  if (contents.size() >= sizeof length) {
    std::memcpy(&length, contents.data(), sizeof length);
    contents.remove_prefix(sizeof length);
  }
  if (length > contents.size())
    throw std::runtime_error("not a safetensors file, or a truncated one");
  json header = parseJson(contents.substr(0, length));
  contents.remove_prefix(length);

  std::map<std::string, StoredTensor> tensors;
  for (const auto &[name, entry] : header.get_ref<json::object_t &>()) {
    if (name == "__metadata__")
      continue;
    StoredTensor &tensor = tensors[name];
    tensor.type.element =
        translate(entry.at("dtype"), &Names::first, &Names::second);
    for (const json &size : entry.at("shape"))
      tensor.type.shape.push_back(readCount(size));
    // A program takes four-bit floats as the bytes that hold two of them.
    if (entry.at("dtype") == "F4" && !tensor.type.shape.empty())
      tensor.type.shape.back() /= 2;
    int64_t begin = readCount(entry.at("data_offsets").at(0)),
            end = readCount(entry.at("data_offsets").at(1));
    if (end > std::ssize(contents))
      throw std::runtime_error("tensor '" + name + "' lies outside the file");
    tensor.type.checkBytes(end - begin);
    tensor.bytes = contents.substr(begin, end - begin);
  }
  return tensors;
}

std::string
runtime::writeSafetensors(const std::map<std::string, StoredTensor> &tensors) {
  json header = json::object();
  std::string data;
  for (const auto &[name, tensor] : tensors) {
    header[name] = {
        {"dtype",
         translate(tensor.type.element, &Names::second, &Names::first)},
        {"shape", tensor.type.shape},
        {"data_offsets", {data.size(), data.size() + tensor.bytes.size()}}};
    data += tensor.bytes;
  }
  std::string text = header.dump();
  text.resize((text.size() + 7) / 8 * 8, ' ');
  uint64_t length = text.size();
  return std::string(reinterpret_cast<const char *>(&length), sizeof length) +
         text + data;
}
