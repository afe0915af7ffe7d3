//===- MergeLaunches.cpp - Run concurrent launches as one kernel ----------===//

#include "../Common/Vectors.h"
#include "Kernel.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"
#include "opmath/Plan/Plan.h"
#include "opmath/Target/NVVM/Passes.h"

#include <map>

namespace mlir::opmath::nvvm {
#define GEN_PASS_DEF_NVVMMERGELAUNCHESPASS
#include "opmath/Target/NVVM/Passes.h.inc"
} // namespace mlir::opmath::nvvm

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::nvvm;

static int64_t getNumber(Operation *kernel, StringRef name) {
  auto number = kernel->getAttrOfType<IntegerAttr>(name);
  return number ? number.getInt() : 0;
}

/// A kernel can be merged if its number of blocks is static, and each block
/// does one task.
static bool canBeMerged(func::FuncOp kernel) {
  return kernel && kernel.getBody().hasOneBlock() &&
         kernel.getNumArguments() > countTensorMaps(kernel) &&
         kernel->hasAttrOfType<DenseI64ArrayAttr>(plan::kTasksAttrName) &&
         llvm::none_of(kernel.getArgumentTypes(), llvm::IsaPred<IndexType>) &&
         !kernel->hasAttr(plan::kPersistentAttrName);
}

static int64_t countBlocks(func::FuncOp kernel) {
  return kernel->getAttrOfType<DenseI64ArrayAttr>(plan::kTasksAttrName)[0];
}

/// Whether `kernel` needs no cluster, and its blocks fill those of `other`.
static bool fillsClustersOf(func::FuncOp kernel, func::FuncOp other) {
  return !kernel->hasAttr(kClusterAttrName) &&
         other->hasAttr(kClusterAttrName) &&
         countBlocks(kernel) % getNumber(other, kClusterAttrName) == 0;
}

/// All blocks of a kernel have the same threads, registers and shared memory.
/// Only similar kernels are merged, or a part with small blocks would be slowed
/// by one with large blocks.
static bool areAlike(func::FuncOp lhs, func::FuncOp rhs) {
  auto agree = [&](StringRef name) {
    return lhs->getAttr(name) == rhs->getAttr(name);
  };
  return agree(plan::kGrainAttrName) && agree(plan::kEarlyAttrName) &&
         agree(kNarrowIndexAttrName) &&
         (agree(kClusterAttrName) || fillsClustersOf(lhs, rhs) ||
          fillsClustersOf(rhs, lhs));
}

static unsigned countSlots(func::FuncOp kernel) {
  return kernel.getNumArguments() - 1 - countTensorMaps(kernel);
}

/// The result has the slots of all `parts`, their status word, and their tensor
/// maps. Each part gets its own range of the blocks, and numbers its checks
/// after those of the `launches` before its own.
static func::FuncOp merge(ArrayRef<func::FuncOp> parts,
                          MutableArrayRef<plan::LaunchOp> launches) {
  func::FuncOp first = parts.front(), merged = first.cloneWithoutRegions();
  ImplicitLocOpBuilder b(first.getLoc(), first.getContext());
  Block *body = b.createBlock(&merged.getBody());
  SmallVector<IRMapping> mappings(parts.size());
  SmallVector<DictionaryAttr> argumentAttributes;
  auto addArgument = [&](func::FuncOp part, unsigned position) {
    argumentAttributes.push_back(part.getArgAttrDict(position));
    return body->addArgument(part.getArgumentTypes()[position], b.getLoc());
  };

  SmallVector<Attribute> maps;
  for (auto [part, mapping] : llvm::zip(parts, mappings)) {
    if (auto own = part->getAttrOfType<ArrayAttr>(plan::kTensorMapsAttrName))
      for (NamedAttrList map : own.getAsRange<DictionaryAttr>()) {
        map.set("slot", b.getI64IntegerAttr(
                            cast<IntegerAttr>(map.get("slot")).getInt() +
                            body->getNumArguments()));
        maps.push_back(map.getDictionary(b.getContext()));
      }
    for (unsigned slot : llvm::seq(countSlots(part)))
      mapping.map(part->getRegion(0).getArgument(slot),
                  addArgument(part, slot));
  }
  Value status = addArgument(first, countSlots(first));

  int64_t blocks = 0, checks = 0, sharedBytes = 0;
  Expr block(b, gpu::BlockIdOp::create(b, gpu::Dimension::x));
  for (auto [index, mapping] : llvm::enumerate(mappings)) {
    func::FuncOp part = parts[index];
    mapping.map(part.getArgument(countSlots(part)), status);
    for (unsigned map : llvm::seq(countSlots(part) + 1, part.getNumArguments()))
      mapping.map(part.getArgument(map), addArgument(part, map));
    int64_t count = countBlocks(part);
    Expr own = block - blocks;
    emitIf(own.compare(arith::CmpIPredicate::ult, count), [&] {
      for (Operation &op : part.front().without_terminator())
        b.clone(op, mapping);
      b.getBlock()->walk(
          [&](gpu::BlockIdOp id) { id.replaceAllUsesWith(Value(own)); });
      b.getBlock()->walk([&](memref::StoreOp store) {
        if (store.getMemref() != status)
          return;
        ImplicitLocOpBuilder before(store.getLoc(), store);
        store.getValueMutable().set(Expr(before, store.getValue()) + checks);
      });
    });
    blocks += count;
    checks += std::ssize(launches[index].getChecks());
    if (Attribute cluster = part->getAttr(kClusterAttrName))
      merged->setAttr(kClusterAttrName, cluster);
    if (!part->hasAttr(kResidentAttrName))
      merged->removeAttr(kResidentAttrName);
    sharedBytes =
        std::max(sharedBytes, getNumber(part, plan::kScratchAttrName));
  }
  func::ReturnOp::create(b);

  merged.setFunctionType(b.getFunctionType(body->getArgumentTypes(), {}));
  merged.setAllArgAttrs(argumentAttributes);
  merged->setAttr(plan::kTasksAttrName, b.getDenseI64ArrayAttr(blocks));
  merged->setAttr(plan::kScratchAttrName, b.getI64IntegerAttr(sharedBytes));
  if (!maps.empty())
    merged->setAttr(plan::kTensorMapsAttrName, b.getArrayAttr(maps));
  return merged;
}

namespace {
struct MergeLaunches : nvvm::impl::NVVMMergeLaunchesPassBase<MergeLaunches> {
  void runOnOperation() override {
    SymbolTable symbols(getOperation());
    auto getKernel = [&](plan::LaunchOp launch) {
      return symbols.lookup<func::FuncOp>(launch.getKernel());
    };
    // Each list starts with the launch that takes over the others.
    SmallVector<SmallVector<plan::LaunchOp>> lists;
    size_t firstOfGroup = 0;
    getOperation().walk([&](plan::LaunchOp launch) {
      if (!launch.getConcurrent())
        firstOfGroup = lists.size();
      if (!canBeMerged(getKernel(launch)))
        return;
      auto *list = std::find_if(
          lists.begin() + firstOfGroup, lists.end(), [&](auto &others) {
            return llvm::all_of(others, [&](plan::LaunchOp other) {
              return areAlike(getKernel(other), getKernel(launch));
            });
          });
      (list == lists.end() ? lists.emplace_back() : *list).push_back(launch);
    });

    std::map<SmallVector<func::FuncOp>, func::FuncOp> mergedKernels;
    SetVector<func::FuncOp> replaced;
    for (MutableArrayRef<plan::LaunchOp> list : lists) {
      if (list.size() == 1)
        continue;
      SmallVector<func::FuncOp> parts = llvm::map_to_vector(list, getKernel);
      replaced.insert_range(parts);
      func::FuncOp &merged = mergedKernels[parts];
      if (!merged)
        symbols.insert(merged = merge(parts, list),
                       parts.front()->getIterator());
      SmallVector<Attribute> slots, checks;
      for (plan::LaunchOp launch : list) {
        llvm::append_range(slots, launch.getSlots());
        llvm::append_range(checks, launch.getChecks());
      }
      list.front().setChecksAttr(ArrayAttr::get(&getContext(), checks));
      list.front().setKernel(merged.getName());
      list.front().setSlotsAttr(ArrayAttr::get(&getContext(), slots));
      for (plan::LaunchOp launch : list.drop_front())
        launch.erase();
    }
    getOperation().walk(
        [&](plan::LaunchOp launch) { replaced.remove(getKernel(launch)); });
    for (func::FuncOp kernel : replaced)
      symbols.erase(kernel);
  }
};
} // namespace
