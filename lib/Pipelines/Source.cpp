//===- Source.cpp - Check a file before it is parsed ----------------------===//

#include "mlir/Bytecode/BytecodeReader.h"
#include "opmath/Pipelines/Compile.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"

using namespace mlir;
using namespace mlir::opmath;

constexpr int kMaxNesting = 200;
/// The parser recurses for each operator of an affine expression, too.
constexpr int kMaxOperators = 1000;
/// The parser takes superlinear time in the length of a number.
constexpr int kMaxDigits = 1000;

static bool isInName(char c) {
  return llvm::isAlnum(c) || StringRef("_$.-").contains(c);
}

static llvm::Error refuse(StringRef text, size_t at, const Twine &reason) {
  return llvm::createStringError(Twine(text.take_front(at).count('\n') + 1) +
                                 ": " + reason);
}

/// Refuses what would crash or stall MLIR's parser. The message starts with the
/// line.
static llvm::Error checkText(StringRef text) {
  int depth = 0, operators = 0, digits = 0;
  // Using an alias nests as deeply as writing it out would.
  llvm::StringMap<int> aliasDepths;
  int *defined = nullptr;
  for (size_t at = 0; at < text.size(); ++at) {
    StringRef rest = text.drop_front(at);
    digits = llvm::isHexDigit(rest[0]) ? digits + 1 : 0;
    if (digits > kMaxDigits)
      return refuse(text, at,
                    "a number has more than " + Twine(kMaxDigits) + " digits");
    int reached = depth;
    if (rest[0] == '#' || rest[0] == '!') {
      StringRef name = rest.take_front(rest.find_if_not(isInName, 1));
      if (depth == 0 && rest.drop_front(name.size()).ltrim().starts_with("="))
        defined = &aliasDepths[name];
      reached += aliasDepths.lookup(name);
    } else if (rest.starts_with("//")) {
      at += rest.take_until([](char c) { return c == '\n' || c == '\r'; })
                .size() -
            1;
    } else if (rest.starts_with("array") &&
               (at == 0 || !isInName(text[at - 1])) &&
               rest.drop_front(5).ltrim("< \t\r\n").starts_with("index")) {
      return refuse(text, at, "an array cannot be of 'index': use 'i64'");
    } else if (rest[0] == '"') {
      for (++at; at < text.size() && text[at] != '"'; ++at)
        at += text[at] == '\\' ? 1 : 0;
    } else if (rest.starts_with("->") || rest.starts_with(">=") ||
               rest.starts_with("<=")) {
      ++at;
    } else if (StringRef("([{<").contains(rest[0])) {
      reached = ++depth;
    } else if (StringRef(")]}>").contains(rest[0])) {
      depth = std::max(depth - 1, 0);
    } else if (StringRef("+-*").contains(rest[0]) || rest.starts_with("div") ||
               rest.starts_with("mod")) {
      ++operators;
    } else if (rest[0] == ',' || rest[0] == ':' || rest[0] == '=') {
      operators = 0;
    }
    if (depth == 0 && StringRef("\n)]}>").contains(rest[0]))
      defined = nullptr;
    if (defined)
      *defined = std::max(*defined, reached);
    if (reached > kMaxNesting || operators > kMaxOperators)
      return refuse(text, at,
                    "nested too deeply: the limits are " + Twine(kMaxNesting) +
                        " brackets, and " + Twine(kMaxOperators) +
                        " operators in a formula");
  }
  return llvm::Error::success();
}

llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
opmath::prepareSource(std::unique_ptr<llvm::MemoryBuffer> source) {
  if (isBytecode(*source))
    return source;
  StringRef name = source->getBufferIdentifier(), text = source->getBuffer();
  if (llvm::hasUTF16ByteOrderMark({text.data(), text.size()}))
    return llvm::createStringError(name +
                                   ": the file is in UTF-16: save it as UTF-8");
  if (llvm::Error error = checkText(text))
    return llvm::createStringError(name + ":" + toString(std::move(error)));
  if (text.consume_front("\xEF\xBB\xBF"))
    return llvm::MemoryBuffer::getMemBufferCopy(text, name);
  return source;
}
