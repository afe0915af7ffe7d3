//===- KernelCall.cpp - A GPU's kernel with its arguments -----------------===//

#include "KernelCall.h"

#include <algorithm>
#include <bit>

using namespace mlir::opmath::runtime;

void KernelCall::addTensorMaps(std::span<const int64_t> sizes,
                               Driver::Address spare) {
  const Driver &driver = Driver::get();
  for (const Launch::TensorMap &map : launch->tensorMaps) {
    std::vector<uint64_t> counts, strides;
    for (const Formula &count : map.sizes)
      counts.push_back(count.evaluate(sizes));
    for (const Formula &stride : map.strides)
      strides.push_back(stride.evaluate(sizes));
    Driver::Address address = arguments[map.slot] + map.offset;
    // A map cannot be empty, so one byte stands in for an empty tensor.
    if (std::ranges::count(counts, 0) != 0) {
      std::ranges::fill(counts, 1);
      address = spare;
    }
    // Rows of 32, 64 and 128 bytes have the swizzles 1, 2 and 3. Odd multiples
    // of 16 bytes have none.
    int swizzle = std::countr_zero(map.box.front()) - 4;
    std::vector<uint32_t> steps(counts.size(), 1);
    if (Driver::Result result = driver.encodeTensorMap(
            &tensorMaps.emplace_back(), /*bytes*/ 0, counts.size(), address,
            counts.data(), strides.data(), map.box.data(), steps.data(),
            /*interleave=*/0, swizzle, Driver::kPromoteTo256Bytes, /*zeros*/ 0))
      driver.check(result, "describe a tensor to " + launch->name);
  }
}

static std::vector<void *> listParameters(const KernelCall &call) {
  std::vector<void *> parameters;
  parameters.reserve(call.arguments.size() + call.tensorMaps.size());
  for (const uint64_t &argument : call.arguments)
    parameters.push_back(const_cast<uint64_t *>(&argument));
  for (const Driver::TensorMap &map : call.tensorMaps)
    parameters.push_back(const_cast<Driver::TensorMap *>(&map));
  return parameters;
}

void KernelCall::enqueue(Driver::Handle stream) const {
  const Driver &driver = Driver::get();
  Driver::LaunchAttribute early{Driver::kProgrammaticSerialization, {1}};
  Driver::LaunchConfig config{{blocks, 1, 1},
                              {static_cast<unsigned>(launch->grain), 1, 1},
                              static_cast<unsigned>(launch->scratchBytes),
                              stream,
                              &early,
                              launch->isEarly ? 1U : 0U};
  if (Driver::Result result = driver.launchKernel(
          &config, kernel, listParameters(*this).data(), nullptr))
    driver.check(result, "launch " + launch->name);
}

void KernelCall::update(Driver::Handle instance, Driver::Handle node) const {
  const Driver &driver = Driver::get();
  std::vector<void *> parameters = listParameters(*this);
  Driver::KernelNode description{kernel,
                                 {blocks, 1, 1},
                                 {static_cast<unsigned>(launch->grain), 1, 1},
                                 static_cast<unsigned>(launch->scratchBytes),
                                 parameters.data()};
  driver.check(driver.updateNode(instance, node, &description),
               "update a graph");
}
