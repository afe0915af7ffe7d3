//===- Json.h - Read JSON that may be malformed ---------------------------===//

#ifndef OPMATH_LIB_RUNTIME_JSON_H
#define OPMATH_LIB_RUNTIME_JSON_H

#include <nlohmann/json.hpp>

namespace mlir::opmath::runtime {

/// Parses `text`, and refuses nesting so deep that a reader would overflow its
/// stack.
inline nlohmann::json parseJson(std::string_view text) {
  return nlohmann::json::parse(text, [](int depth, auto, auto &) {
    if (depth > 512)
      throw std::runtime_error("the JSON is nested too deeply");
    return true;
  });
}

/// Reads a size or a position. It is limited to 2^56, so that adding a few
/// cannot overflow.
inline int64_t readCount(const nlohmann::json &value) {
  if (!value.is_number_integer() || value < 0 || value > int64_t{1} << 56)
    throw std::runtime_error("expected a size, but found " + value.dump());
  return value;
}

} // namespace mlir::opmath::runtime

#endif // OPMATH_LIB_RUNTIME_JSON_H
