//===- Signature.cpp - Match tensors to a function's inputs ---------------===//

#include "Signature.h"

#include <algorithm>
#include <iostream>
#include <utility>

using namespace mlir::opmath;
using namespace mlir::opmath::runtime;

std::vector<const Parameter *>
runtime::listGivenInputs(const Program &program, const Function &function) {
  size_t count = function.inputs.size();
  for (const Function &other : program.getFunctions())
    if (other.name == function.prepare)
      count = std::min(count, other.inputs.size());
  std::vector<const Parameter *> inputs;
  for (const Parameter &input : std::span(function.inputs).first(count))
    if (!input.isSize())
      inputs.push_back(&input);
  return inputs;
}

/// A name from a file must not be able to control the terminal.
static std::string quote(std::string name) {
  std::ranges::replace_if(
      name, [](unsigned char letter) { return std::iscntrl(letter); }, '?');
  return "'" + name + "'";
}

static std::string describe(const std::string &role, size_t position,
                            const Parameter &parameter) {
  std::string text = "  " + role + " " + std::to_string(position);
  text += parameter.name.empty() ? ": tensor<"
                                 : " " + quote(parameter.name) + ": tensor<";
  for (const Formula &size : parameter.shape)
    text += size.kind == Formula::Kind::Constant
                ? std::to_string(size.number) + "x"
                : "?x";
  return text +
         (parameter.bitsOf.empty() ? parameter.element : parameter.bitsOf) +
         ">\n";
}

std::string
runtime::describeSignature(const Function &function,
                           std::span<const Parameter *const> inputs) {
  std::string text = "function " + quote(function.name) + "\n";
  for (size_t i = 0; i < inputs.size(); ++i)
    text += describe("input", i, *inputs[i]);
  for (size_t i = 0; i < function.outputs.size(); ++i)
    text += describe("result", i, function.outputs[i]);
  return text;
}

/// Gives `tensor` the element type that `input` declares, if it has the bits of
/// that type.
static Tensor reinterpret(Tensor tensor, const Parameter &input) {
  TensorType &type = tensor.type;
  const std::string &meant =
      input.bitsOf.empty() ? input.element : input.bitsOf;
  if (type.element == meant || type.element == getRawElement(meant))
    type.element = input.element;
  return tensor;
}

std::vector<Tensor>
runtime::bindInputs(std::vector<GivenTensor> given, const Function &function,
                    std::span<const Parameter *const> inputs) {
  std::vector<GivenTensor *> bound(inputs.size()), unnamed;
  for (GivenTensor &tensor : given) {
    auto input = std::ranges::find(inputs, tensor.name, &Parameter::name);
    if (tensor.name.empty() || input == inputs.end())
      unnamed.push_back(&tensor);
    else if (GivenTensor *earlier =
                 std::exchange(bound[input - inputs.begin()], &tensor))
      throw std::runtime_error(quote(tensor.name) + " is in both " +
                               earlier->path + " and " + tensor.path);
  }
  if (given.size() != inputs.size()) {
    std::string text = "expected " + std::to_string(inputs.size()) +
                       " inputs, but got " + std::to_string(given.size()) +
                       "\n";
    for (const GivenTensor *tensor : unnamed)
      if (!tensor->name.empty())
        text += tensor->path + " has " + quote(tensor->name) +
                ", which names no input\n";
    text += describeSignature(function, inputs);
    text.pop_back();
    throw std::runtime_error(text);
  }

  std::vector<Tensor> tensors;
  for (auto next = unnamed.begin(); const Parameter *input : inputs) {
    GivenTensor &chosen =
        bound[tensors.size()] ? *bound[tensors.size()] : **next++;
    if (!chosen.name.empty() && !input->name.empty() &&
        chosen.name != input->name)
      std::cerr << "opmath-run: warning: " << quote(chosen.name) << " in "
                << chosen.path << " names no input, so it is taken for "
                << quote(input->name) << "\n";
    tensors.push_back(reinterpret(std::move(chosen.tensor), *input));
  }
  return tensors;
}
