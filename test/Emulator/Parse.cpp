//===- Parse.cpp - Read PTX as LLVM prints it -----------------------------===//

#include "Ptx.h"

#include <algorithm>
#include <cfenv>
#include <cstring>
#include <optional>

using namespace emulator;

using Tokens = std::vector<std::string>;

bool Instruction::has(std::string_view modifier) const {
  return std::ranges::find(words, modifier) != words.end();
}

static Tokens split(std::string_view text, std::string_view separators) {
  Tokens tokens;
  for (size_t end = 0, start = 0;
       (start = text.find_first_not_of(separators, end)) != text.npos;) {
    end = text.find_first_of(separators, start);
    tokens.emplace_back(text.substr(start, end - start));
  }
  return tokens;
}

static std::optional<Type> parseType(std::string word) {
  bool isPair = word.ends_with("x2");
  word.resize(word.size() - (isPair ? 2 : 0));
  if (word == "pred")
    return Type{Type::Unsigned, 1};
  if (word == "bf16")
    return Type{Type::BFloat, 16, isPair};
  if (word == "e4m3" || word == "e5m2")
    return Type{word == "e4m3" ? Type::E4M3 : Type::E5M2, 8, isPair};
  size_t letter = std::string_view("busf").find(word[0]);
  if (letter == word.npos || word.size() < 2 ||
      word.find_first_not_of("0123456789", 1) != word.npos)
    return std::nullopt;
  return Type{std::array{Type::Unsigned, Type::Unsigned, Type::Signed,
                         Type::Float}[letter],
              std::stoi(word.substr(1)), isPair};
}

static uint64_t parseNumber(const std::string &token) {
  if (token.starts_with("0f") || token.starts_with("0d"))
    return std::stoull(token.substr(2), nullptr, 16);
  return std::stoull(token, nullptr, 0);
}

static void decodeModifiers(Instruction &instruction) {
  static const std::map<std::string, Space> spaces = {{"global", Space::Global},
                                                      {"const", Space::Global},
                                                      {"shared", Space::Shared},
                                                      {"local", Space::Local}};
  static const std::map<std::string, int> roundings = {{"rn", FE_TONEAREST},
                                                       {"rz", FE_TOWARDZERO},
                                                       {"rm", FE_DOWNWARD},
                                                       {"rp", FE_UPWARD}};
  instruction.rounding = FE_TONEAREST;
  for (size_t count = 0; const std::string &word : instruction.words) {
    if (std::optional<Type> type = parseType(word))
      instruction.types.at(count++) = *type;
    if (auto space = spaces.find(word.substr(0, word.find(':')));
        space != spaces.end())
      instruction.space = space->second;
    auto rounding = roundings.find(word.substr(0, 2));
    if (rounding != roundings.end() &&
        (word.size() == 2 || word.substr(2) == "i")) {
      instruction.rounding = rounding->second;
      instruction.roundsToInteger = word.size() == 3;
    }
  }
  instruction.flushes = instruction.has("ftz");
  instruction.saturates = instruction.has("sat");
}

static Instruction::Kind classify(const Instruction &instruction,
                                  std::string_view operands) {
  static const std::map<std::string, Instruction::Kind> kinds = {
      {"ld", Instruction::Load},
      {"st", Instruction::Store},
      {"bra", Instruction::Branch},
      {"ret", Instruction::Return},
      {"exit", Instruction::Return},
      {"bar", Instruction::Barrier},
      {"barrier", Instruction::ClusterBarrier},
      {"fence", Instruction::NoEffect},
      {"setmaxnreg", Instruction::NoEffect},
      {"wgmma", Instruction::GroupMma},
      {"vote", Instruction::Vote},
      {"shfl", Instruction::Shuffle},
      {"ldmatrix", Instruction::LoadMatrix},
      {"mma", Instruction::Mma}};
  const std::string &opcode = instruction.words[0];
  if (instruction.has("cc") || opcode == "addc" || opcode == "subc" ||
      opcode == "madc")
    return Instruction::Carrying;
  // It orders only what one thread does here, so it is not trusted for more.
  if (opcode == "bar" && instruction.has("warp"))
    return Instruction::NoEffect;
  if (opcode == "griddepcontrol")
    return instruction.has("wait") ? Instruction::AwaitGrid
                                   : Instruction::NoEffect;
  if (opcode == "mbarrier")
    return instruction.has("init")     ? Instruction::InitBarrier
           : instruction.has("arrive") ? Instruction::Arrive
                                       : Instruction::TryWait;
  if (instruction.has("bulk"))
    return instruction.has("prefetch") ? Instruction::Prefetch
                                       : Instruction::CopyTensor;
  if (opcode == "cp")
    return instruction.has("commit_group") ? Instruction::Commit
           : instruction.has("wait_group") ? Instruction::Wait
                                           : Instruction::CopyAsync;
  if (size_t brace = operands.find('{');
      opcode == "mov" && brace != operands.npos)
    return brace < operands.find(',') ? Instruction::Unpack : Instruction::Pack;
  auto kind = kinds.find(opcode);
  return kind == kinds.end() || instruction.has("param")
             ? Instruction::Arithmetic
             : kind->second;
}

namespace {
class Parser {
public:
  explicit Parser(Module &module) : module(module) {}
  void parseLine(std::string_view line);

private:
  void parseDirective(const Tokens &tokens);
  void parseArray(const Tokens &tokens);
  void parseInstruction(std::string_view text);
  uint32_t getRegister(const std::string &name);
  void finishKernel();

  Module &module;
  Kernel *kernel = nullptr;
  uint64_t sharedStart = 0;
  std::map<std::string, uint64_t> addresses;
  std::map<std::string, uint32_t> registers, labels;
  /// The start of a statement that goes on in the next line.
  std::string unfinished;
};
} // namespace

uint32_t Parser::getRegister(const std::string &name) {
  auto [entry, isNew] = registers.try_emplace(name, kernel->registers.size());
  if (!isNew)
    return entry->second;
  if (name[0] == '%' && name.find('.') != name.npos)
    throw Fault("unknown register " + name);
  if (std::isdigit(name[0]) || name[0] == '-')
    kernel->registers.push_back(parseNumber(name));
  else
    kernel->registers.push_back(addresses.contains(name) ? addresses[name]
                                                         : ~uint64_t{0});
  return entry->second;
}

/// .global .align 4 .b8 name[24] = {1, 2};
void Parser::parseArray(const Tokens &tokens) {
  auto alignment = std::ranges::find(tokens, ".align") + 1;
  size_t bytes = parseType(alignment[1].substr(1)).value().bits / 8;
  const std::string &name = alignment[2];
  if (tokens[0] == ".extern") {
    addresses[name] = sharedStart = parseNumber(*alignment);
  } else if (tokens[0] == ".local") {
    addresses[name] = 0;
    kernel->localBytes = parseNumber(alignment[3]) * bytes;
  } else {
    auto &array =
        module.arrays.emplace_back(parseNumber(alignment[3]) * bytes / 8 + 1);
    auto *next = reinterpret_cast<char *>(array.data());
    addresses[name] = reinterpret_cast<uintptr_t>(next);
    for (auto token = alignment + 4; token < tokens.end();
         ++token, next += bytes) {
      uint64_t value = parseNumber(*token);
      std::memcpy(next, &value, bytes);
    }
  }
}

void Parser::parseDirective(const Tokens &tokens) {
  const std::string &name = tokens[0];
  if (name == ".target") {
    module.capability = std::stoi(tokens[1].substr(3));
    module.isExact = tokens[1].ends_with('a');
  } else if (name == ".visible" && tokens[1] == ".entry") {
    kernel = &module.kernels[tokens[2]];
    kernel->name = tokens[2];
    kernel->sharedStart = sharedStart;
    kernel->registers.assign(FirstParameter, 1);
    registers = {{"_", Sink},
                 {"%tid.x", ThreadId},
                 {"%ctaid.x", BlockId},
                 {"%ntid.x", BlockSize},
                 {"%nctaid.x", GridSize}};
  } else if (name == ".param") {
    // The register of an array has its address.
    bool isArray = std::isdigit(tokens.back()[0]);
    getRegister(tokens.end()[isArray ? -2 : -1]);
    kernel->parameters.push_back(isArray);
  } else if (name == ".reqnctapercluster") {
    kernel->clusterBlocks = parseNumber(tokens[1]);
  } else if (name == ".maxntid") {
    kernel->maxThreads = parseNumber(tokens[1]);
  } else if (std::ranges::count(tokens, ".align") != 0) {
    parseArray(tokens);
  } else if (std::ranges::count(tokens, ".func") != 0) {
    throw Fault("a function is neither a kernel nor inlined");
  }
}

void Parser::parseInstruction(std::string_view text) {
  Instruction instruction;
  instruction.text = text;
  Tokens tokens = split(text, " \t,{}|");
  if (tokens[0][0] == '@') {
    instruction.isGuardNegated = tokens[0][1] == '!';
    instruction.guard = getRegister(tokens[0].substr(tokens[0].find('%')));
    tokens.erase(tokens.begin());
  }
  instruction.words = split(tokens[0], ".");
  decodeModifiers(instruction);
  instruction.kind = classify(instruction, text);
  if (instruction.kind == Instruction::Branch)
    instruction.words = {tokens[1]};
  for (auto token = tokens.begin() + 1;
       token != tokens.end() && instruction.kind != Instruction::Branch;
       ++token) {
    Tokens parts = split(*token, "[+]");
    if ((*token)[0] == '[')
      parts.resize(2, "0");
    for (const std::string &part : parts)
      instruction.operands.push_back(getRegister(part));
  }
  if (instruction.words[0] == "lop3")
    instruction.outcomes = parseNumber(tokens.back());
  if (instruction.kind == Instruction::Arithmetic)
    decodeArithmetic(instruction);
  kernel->code.push_back(std::move(instruction));
}

void Parser::finishKernel() {
  for (Instruction &instruction : kernel->code)
    if (instruction.kind == Instruction::Branch)
      instruction.target = labels.at(instruction.words[0]);
  labels.clear();
}

void Parser::parseLine(std::string_view line) {
  line = line.substr(0, line.find("//"));
  Tokens tokens = split(line, " \t,;()[]{}=");
  if (line == "}")
    return finishKernel();
  if (tokens.empty())
    return;
  if (unfinished.empty() && line[line.find_first_not_of(" \t")] == '.')
    return parseDirective(tokens);
  if (tokens[0].ends_with(':')) {
    labels[tokens[0].substr(0, tokens[0].size() - 1)] = kernel->code.size();
    return;
  }
  unfinished += line;
  if (line.find(';') == line.npos)
    return;
  for (const std::string &statement : split(unfinished, ";"))
    if (Tokens words = split(statement, " \t{}");
        !words.empty() && words[0] != ".reg")
      parseInstruction(statement);
  unfinished.clear();
}

Module::Module(std::string_view text) {
  Parser parser(*this);
  for (const std::string &line : split(text, "\n"))
    parser.parseLine(line);
}
