//===- opmath-run.cpp - Run a program on tensors from files ---------------===//
//
// Like the runtime, it has no LLVM in it. For an .mlir file it starts the
// opmath-compile beside it.
//
//===----------------------------------------------------------------------===//

#include "Files.h"

#include <algorithm>
#include <charconv>
#include <cstring>
#include <getopt.h>
#include <iostream>
#include <thread>

using namespace mlir::opmath::runtime;

constexpr std::string_view kUsage =
    R"(usage: opmath-run [options] PROGRAM [INPUT...]

PROGRAM is an artifact, an .mlir or .mlirbc file, or - for IR on stdin. Each
INPUT is a .npy file with one tensor, or a .safetensors file with several. A
tensor that has an input's name goes to that input. The others fill the
remaining inputs in order, and within a file in the order of their names: arg2
before arg10. Index arguments are not given: they follow from the shapes. Nor
are the weights that an artifact holds.

  -o, --output PATH    Write the next result to a .npy file, or all that are left to a
                       .safetensors file. Results that go to no file are printed.
  -f, --function NAME  The function to run. By default main, or else the first.
  -s, --signature      Print the function's inputs and results, and do not run it.
  -t, --threads COUNT  By default, and at most, one for each processor that it may use.
)";

namespace {
struct Options {
  std::string program, function;
  std::vector<std::string> inputs, outputs;
  int threads = static_cast<int>(std::thread::hardware_concurrency());
  bool printsSignature = false;
};
} // namespace

static std::optional<Options> parseOptions(int argc, char **argv) {
  const option known[] = {{"output", required_argument, nullptr, 'o'},
                          {"function", required_argument, nullptr, 'f'},
                          {"signature", no_argument, nullptr, 's'},
                          {"threads", required_argument, nullptr, 't'},
                          {"help", no_argument, nullptr, 'h'},
                          {}};
  Options options;
  for (int letter = 0;
       (letter = getopt_long(argc, argv, "o:f:st:h", known, nullptr)) != -1;) {
    if (letter == 'h')
      return std::nullopt;
    if (letter == '?')
      throw std::runtime_error("see --help for the options");
    if (letter == 'o')
      options.outputs.emplace_back(optarg);
    else if (letter == 'f')
      options.function = optarg;
    else if (letter == 's')
      options.printsSignature = true;
    else if (auto [end, error] = std::from_chars(
                 optarg, optarg + std::strlen(optarg), options.threads);
             error != std::errc() || *end || options.threads < 1)
      throw std::runtime_error("--threads needs a positive number");
  }
  if (optind == argc)
    throw std::runtime_error("no program is given: see --help");
  options.program = argv[optind];
  options.inputs.assign(argv + optind + 1, argv + argc);
  return options;
}

static const Function &findFunction(const Program &program,
                                    const std::string &name) {
  const std::vector<Function> &functions = program.getFunctions();
  auto found = std::ranges::find(functions, name.empty() ? "main" : name,
                                 &Function::name);
  if (found != functions.end() && !found->isSetup)
    return *found;
  if (name.empty() && !functions.empty())
    return functions.front();
  throw std::runtime_error("the program has no function '" +
                           (name.empty() ? "main" : name) + "'");
}

/// Each size is that of the first dimension that is declared as just that size.
static std::vector<int64_t> findSizes(const Function &function,
                                      std::span<const Tensor> inputs) {
  std::vector<int64_t> sizes(
      std::ranges::count_if(function.inputs, &Parameter::isSize), -1);
  for (auto input = inputs.begin();
       const Parameter &parameter : function.inputs) {
    if (parameter.isSize())
      continue;
    const std::vector<int64_t> &shape = input++->type.shape;
    for (size_t dim = 0; dim < std::min(shape.size(), parameter.shape.size());
         ++dim)
      if (const Formula &size = parameter.shape[dim];
          size.kind == Formula::Kind::Size && sizes[size.number] < 0)
        sizes[size.number] = shape[dim];
  }
  if (std::ranges::count(sizes, -1) != 0)
    throw std::runtime_error(
        "the inputs' shapes do not give every index argument");
  return sizes;
}

static std::vector<Tensor> call(Program &program, const Function &function,
                                std::span<const Tensor> inputs, int threads) {
  size_t count = function.inputs.size() -
                 std::ranges::count_if(function.inputs, &Parameter::isSize);
  if (inputs.size() != count)
    throw std::runtime_error("expected " + std::to_string(count) +
                             " inputs, but got " +
                             std::to_string(inputs.size()));
  std::vector<int64_t> sizes = findSizes(function, inputs);
  std::vector<void *> buffers;
  auto size = sizes.begin();
  for (auto input = inputs.begin();
       const Parameter &parameter : function.inputs) {
    if (parameter.isSize()) {
      buffers.push_back(&*size++);
      continue;
    }
    if (TensorType expected = parameter.getType(sizes); input->type != expected)
      throw std::runtime_error(
          "argument " + std::to_string(buffers.size()) +
          (parameter.name.empty() ? "" : " (" + parameter.name + ")") +
          " must be " + expected.toString() + ", not " +
          input->type.toString());
    buffers.push_back(input++->memory.data());
  }
  std::vector<Tensor> outputs;
  for (const Parameter &parameter : function.outputs)
    buffers.push_back(
        outputs.emplace_back(parameter.getType(sizes)).memory.data());
  program.call(function, buffers.data(), threads);
  for (auto output = outputs.begin();
       const Parameter &parameter : function.outputs) {
    if (parameter.updates)
      std::memcpy(output->memory.data(), buffers.at(*parameter.updates),
                  output->memory.size());
    ++output;
  }
  return outputs;
}

static void run(const Options &options) {
  checkResultPaths(options.outputs);
  Program program(readProgram(options.program));
  const Function &function = findFunction(program, options.function);
  std::vector<const Parameter *> declared = listGivenInputs(program, function);
  if (options.printsSignature) {
    std::cout << describeSignature(function, declared);
    return;
  }
  std::vector<Tensor> inputs =
      bindInputs(readInputs(options.inputs), function, declared);
  if (function.prepare)
    std::ranges::move(call(program, findFunction(program, *function.prepare),
                           inputs, options.threads),
                      std::back_inserter(inputs));
  std::vector<Tensor> results =
      call(program, function, inputs, options.threads);

  writeResults(results, function, options.outputs);
}

int main(int argc, char **argv) {
  try {
    if (std::optional<Options> options = parseOptions(argc, argv))
      run(*options);
    else
      std::cout << kUsage;
    return 0;
  } catch (const std::exception &error) {
    std::cerr << "opmath-run: error: " << error.what() << "\n";
    return 1;
  }
}
