//===- Npy.cpp - NumPy's file format --------------------------------------===//

#include "Tensor.h"

#include <algorithm>
#include <charconv>
#include <cstring>

using namespace mlir::opmath;
using namespace mlir::opmath::runtime;

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr std::pair<std::string_view, std::string_view> kCodes[] = {
    {"b1", "i1"},  {"i1", "i8"},   {"u1", "ui8"},  {"i2", "i16"},
    {"i4", "i32"}, {"i8", "i64"},  {"f2", "f16"},  {"f4", "f32"},
    {"f8", "f64"}, {"u2", "ui16"}, {"V1", "raw8"}, {"V2", "raw16"}};

static std::string getCode(const TensorType &type) {
  for (auto [code, element] : kCodes)
    if (element == type.element)
      return std::string(code);
  return "V" + std::to_string(type.getElementBytes());
}

std::string runtime::getRawElement(const std::string &element) {
  TensorType type{element, {}};
  return getCode(type).starts_with('V')
             ? "raw" + std::to_string(8 * type.getElementBytes())
             : "";
}

/// The text between `open` and `close`, after `key` in the header's dictionary.
static std::string_view getField(std::string_view header,
                                 const std::string &key, char open,
                                 char close) {
  size_t start = header.find("'" + key + "'");
  if (start != header.npos)
    start = header.find(open, start + key.size() + 2);
  size_t end = start == header.npos ? start : header.find(close, start + 1);
  if (end == header.npos)
    throw std::runtime_error("the header has no '" + key + "'");
  return header.substr(start + 1, end - start - 1);
}

static std::vector<int64_t> parseShape(std::string_view text) {
  std::vector<int64_t> shape;
  for (size_t at = 0; (at = text.find_first_not_of(", L", at)) != text.npos;) {
    auto [end, error] = std::from_chars(&text[at], text.data() + text.size(),
                                        shape.emplace_back());
    if (error != std::errc())
      throw std::runtime_error("the header has a bad shape");
    at = end - text.data();
  }
  return shape;
}

static Tensor toRowMajor(const Tensor &source) {
  Tensor result(source.type);
  int64_t bytes = source.type.getElementBytes(), total = source.type.getBytes();
  for (int64_t from = 0; from < total; from += bytes) {
    int64_t to = 0, rest = from / bytes;
    for (int64_t size : source.type.shape) {
      to = to * size + rest % size;
      rest /= size;
    }
    std::memcpy(result.memory.data() + to * bytes, source.memory.data() + from,
                bytes);
  }
  return result;
}

Tensor runtime::readNpy(std::string_view contents) {
  if (!contents.starts_with(kMagic) || contents.size() < 12)
    throw std::runtime_error("not a .npy file");
  size_t length = 0, start = contents[6] == 1 ? 10 : 12;
  std::memcpy(&length, &contents[8], start - 8);
  if (length > contents.size() - start)
    throw std::runtime_error("the header is truncated");
  std::string_view header = contents.substr(start, length);

  std::string_view description = getField(header, "descr", '\'', '\'');
  std::string_view code = description.substr(description.empty() ? 0 : 1);
  TensorType type{"", parseShape(getField(header, "shape", '(', ')'))};
  for (auto [known, element] : kCodes)
    if (known == code)
      type.element = element;
  if (type.element.empty())
    throw std::runtime_error("unsupported dtype '" + std::string(description) +
                             "'");

  Tensor tensor(type, contents.substr(start + length));
  if (description.starts_with('>'))
    for (int64_t at = 0, bytes = type.getElementBytes(); at < type.getBytes();
         at += bytes)
      std::reverse(tensor.memory.data() + at,
                   tensor.memory.data() + at + bytes);
  if (getField(header, "fortran_order", ':', ',').find("True") != header.npos)
    return toRowMajor(tensor);
  return tensor;
}

std::string runtime::writeNpy(const Tensor &tensor) {
  std::string header = "{'descr': '<" + getCode(tensor.type) +
                       "', 'fortran_order': False, 'shape': (";
  for (int64_t size : tensor.type.shape)
    header += std::to_string(size) + ",";
  header += ")}";
  header.append(63 - (10 + header.size()) % 64, ' ') += '\n';

  std::string contents(kMagic);
  contents += {1, 0, static_cast<char>(header.size()),
               static_cast<char>(header.size() >> 8)};
  return (contents += header) += tensor.getBytes();
}
