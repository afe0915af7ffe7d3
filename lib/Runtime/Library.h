//===- Library.h - A shared library loaded from memory --------------------===//

#ifndef OPMATH_LIB_RUNTIME_LIBRARY_H
#define OPMATH_LIB_RUNTIME_LIBRARY_H

#include <string>
#include <string_view>

namespace mlir::opmath::runtime {

class Library {
public:
  explicit Library(std::string_view contents);
  Library(const Library &) = delete;
  Library &operator=(const Library &) = delete;
  ~Library();

  void *lookup(const std::string &symbol) const;

private:
  void *handle = nullptr;
};

} // namespace mlir::opmath::runtime

#endif // OPMATH_LIB_RUNTIME_LIBRARY_H
