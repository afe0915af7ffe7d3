//===- Kernel.h - The code of one thread, under construction --------------===//

#ifndef OPMATH_LIB_TARGET_NVVM_KERNEL_H
#define OPMATH_LIB_TARGET_NVVM_KERNEL_H

#include "../Common/KernelBuilder.h"
#include "Chip.h"
#include "opmath/Runtime/Format.h"

namespace mlir::opmath::nvvm {

using runtime::kVectorAlignment;

class Kernel : public KernelBuilder {
public:
  Kernel(func::FuncOp function, Chip chip);

  /// Each of `tasks` gets a cluster of `blocks`, each of `threads`.
  void setGrid(const Size &tasks, int64_t threads, int64_t blocks = 1);
  int64_t countThreads() const { return threads; }
  int64_t countClusterBlocks() const { return clusterBlocks; }
  Expr getBlock();
  /// The number of this block's cluster, and of the block within it.
  Expr getTask() { return getBlock().apply<arith::DivUIOp>(clusterBlocks); }
  Expr getRank() { return getBlock().apply<arith::RemUIOp>(clusterBlocks); }
  /// The blocks of a cluster take steps in turn. These give how many of `steps`
  /// this one takes, and which its `number`th is.
  Expr countOwnSteps(int64_t steps) {
    if (steps % clusterBlocks == 0)
      return index(steps / clusterBlocks);
    return (index(steps + clusterBlocks - 1) - getRank())
        .apply<arith::DivUIOp>(clusterBlocks);
  }
  Expr getOwnStep(Expr number) { return number * clusterBlocks + getRank(); }
  Expr getThread();
  Expr getWarp() { return getThread() >> 5; }
  Expr getLane() { return getThread() & (kWarpLanes - 1); }

  /// Lets the kernel start while the one before it runs, where the chip can,
  /// and waits here for that one's end. Until then it may only prefetch.
  void awaitPrevious();
  /// Lets the runtime launch fewer blocks than tasks.
  void makePersistent();

  /// As `findBuffer`, but a tensor.empty, which has no memory, gets some.
  Buffer getBuffer(Value tensor);
  /// Dense memory that the threads of a block share.
  Buffer allocateShared(Type element, ArrayRef<int64_t> shape);
  /// Later allocations reuse the memory of all so far. A barrier must lie
  /// between their uses.
  void releaseShared() { usedBytes = 0; }

  /// The i32 address of an element in shared memory.
  Expr getAddress(const Buffer &shared, Expr position);
  /// As Buffer::load, from the shared memory of the cluster's block `rank`.
  Expr loadFromBlock(const Buffer &shared, Expr position, Lanes lanes,
                     int64_t rank);
  /// Adds an argument that describes bytes of `tensor` to the copy engine.
  Value addTensorMap(Value tensor, int64_t offset, ArrayRef<Size> sizes,
                     ArrayRef<Size> strides, ArrayRef<int64_t> box);

  /// Keeps ptxas from moving earlier loads down to their uses, which saves
  /// registers but leaves fewer in flight. All lanes of the warp must reach it.
  void issueLoads();
  /// All threads of the block must reach it.
  void barrier();
  /// The same for all threads of the cluster that have not ended.
  void clusterBarrier();
  /// A cheaper one, after which shared memory that others have read may be
  /// reused or given up. It makes no write visible.
  void releaseCluster();
  /// Combines the scalars of the `count` adjacent lanes that this one is among.
  /// All lanes of the warp must reach it.
  Expr combineLanes(Expr value, int64_t count,
                    function_ref<Expr(Expr, Expr)> combine);

  /// Replaces the function's body and signature.
  LogicalResult finish();

  const Chip chip;

private:
  Value shared;
  int64_t threads = kWarpLanes, clusterBlocks = 1;
  int64_t usedBytes = 0, sharedBytes = 0;
  SmallVector<Attribute> tensorMaps;
};

/// Marks a kernel all of whose indices fit an i32.
constexpr StringLiteral kNarrowIndexAttrName = "opmath_plan.narrow_index";
/// On a kernel: the blocks of each cluster, if there are several.
constexpr StringLiteral kClusterAttrName = "opmath_plan.cluster";
/// On a memref.prefetch: how many bytes it brings into the second-level cache.
constexpr StringLiteral kBytesAttrName = "opmath_plan.bytes";
/// Swizzled tiles in shared memory start at multiples of this.
constexpr int64_t kSwizzleAlignment = 1024;

/// They are the last arguments of `kernel`, after its status word.
unsigned countTensorMaps(Operation *kernel);

/// Emits PTX that LLVM does not have, or would move. In `text`, $0 is the first
/// result, and the operands follow the results.
Exprs emitAssembly(ImplicitLocOpBuilder &b, const Twine &text,
                   const Twine &constraints, ArrayRef<Type> results = {},
                   ArrayRef<Expr> operands = {}, bool isPure = false);
/// `address` is an i32.
Value toSharedPointer(Expr address);

/// The widest vectors, of up to `width`, that divide `size` and that each of
/// `buffers` is aligned for.
int64_t fitWidth(int64_t width, const Size &size, ArrayRef<Buffer> buffers);

Expr getLaneOf(Expr vector, int64_t lane);
Exprs splitLanes(Expr vector);
Expr makeVector(ArrayRef<Expr> scalars);

inline int64_t ceilToPowerOfTwo(int64_t number) {
  return static_cast<int64_t>(llvm::PowerOf2Ceil(std::max<int64_t>(number, 1)));
}

} // namespace mlir::opmath::nvvm

#endif // OPMATH_LIB_TARGET_NVVM_KERNEL_H
