//===- Kernel.h - The code of one thread, under construction --------------===//

#ifndef OPMATH_LIB_TARGET_NVVM_KERNEL_H
#define OPMATH_LIB_TARGET_NVVM_KERNEL_H

#include "../Common/KernelBuilder.h"
#include "Chip.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "opmath/Runtime/Format.h"

namespace mlir::opmath::nvvm {

using runtime::kVectorAlignment;

class Kernel : public KernelBuilder {
public:
  Kernel(func::FuncOp function, Chip chip);

  /// Gives each of `tasks` a cluster of `blocks` thread blocks, with `threads`
  /// threads in each block.
  void setGrid(const Size &tasks, int64_t threads, int64_t blocks = 1);
  int64_t countThreads() const { return threads; }
  int64_t countClusterBlocks() const { return clusterBlocks; }
  Expr getBlock();
  /// The index of this block's cluster, and the block's rank within the
  /// cluster.
  Expr getTask() { return getBlock().apply<arith::DivUIOp>(clusterBlocks); }
  Expr getClusterRank() {
    return getBlock().apply<arith::RemUIOp>(clusterBlocks);
  }
  /// The blocks of a cluster divide `steps` round-robin. `countOwnSteps` is the
  /// number that this block takes, and `getOwnStep` maps the block's `number`th
  /// step to its index among all.
  Expr countOwnSteps(int64_t steps) {
    if (steps % clusterBlocks == 0)
      return index(steps / clusterBlocks);
    return (index(steps + clusterBlocks - 1) - getClusterRank())
        .apply<arith::DivUIOp>(clusterBlocks);
  }
  Expr getOwnStep(Expr number) {
    return number * clusterBlocks + getClusterRank();
  }
  Expr getThread();
  Expr getWarp() { return getThread() >> 5; }
  Expr getLane() { return getThread() & (kWarpLanes - 1); }

  /// Enables programmatic dependent launch where the chip has it: the kernel
  /// may start early, and waits here for the previous kernel to end. Code
  /// before this point may only prefetch.
  void awaitPrevious();
  /// Brings `bytes` bytes from `position` on into the second-level cache, if
  /// the chip can and they are whole vectors. A prefetch is harmless even while
  /// another kernel writes the data.
  void prefetch(const Buffer &buffer, Expr position, int64_t bytes);
  /// Lets the runtime launch fewer blocks than tasks.
  void makePersistent();
  /// Limits the registers so that `blocks` blocks fit on a multiprocessor.
  void keepResident(int64_t blocks);

  /// Like `findBuffer`, but allocates shared memory for a tensor.empty, which
  /// has no buffer.
  Buffer getBuffer(Value tensor);
  /// Dense memory that the threads of a block share.
  Buffer allocateShared(Type element, ArrayRef<int64_t> shape);
  /// Lets later allocations reuse the shared memory that was allocated after
  /// `markShared` returned `mark`. A barrier must separate the old uses from
  /// the new.
  int64_t markShared() const { return usedBytes; }
  void releaseShared(int64_t mark) { usedBytes = mark; }

  /// The i32 address of an element in shared memory.
  Expr getAddress(const Buffer &shared, Expr position);
  /// As Buffer::load, from the shared memory of the cluster's block `rank`.
  Expr loadFromBlock(const Buffer &shared, Expr position, Lanes lanes,
                     int64_t rank);
  /// Adds a kernel argument: a TMA tensor map of the bytes of `tensor`.
  Value addTensorMap(Value tensor, int64_t offset, ArrayRef<Size> sizes,
                     ArrayRef<Size> strides, ArrayRef<int64_t> box);

  /// Keeps ptxas from moving earlier loads down to their uses, which saves
  /// registers but leaves fewer in flight. All lanes of the warp must reach it.
  void issueLoads();
  /// Synchronizes the block. All of its threads must reach this barrier.
  void barrier();
  /// Synchronizes all threads of the cluster that have not exited.
  void clusterBarrier();
  /// A relaxed cluster barrier, which is cheaper but makes no write visible.
  /// After it, shared memory that other blocks have read may be reused or
  /// freed.
  void releaseCluster();
  /// Reduces `value` over each group of `count` adjacent lanes, with shuffles.
  /// Every lane gets its group's result. All lanes of the warp must reach this
  /// call.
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
/// On a kernel: the blocks that must fit on a multiprocessor, if several must.
constexpr StringLiteral kResidentAttrName = "opmath_plan.resident";
/// On a memref.prefetch: how many bytes it brings into the second-level cache.
constexpr StringLiteral kBytesAttrName = "opmath_plan.bytes";
/// Swizzled tiles in shared memory start at multiples of this.
constexpr int64_t kSwizzleAlignment = 1024;

/// The number of tensor maps of `kernel`. They are its last arguments, after
/// the status word.
unsigned countTensorMaps(Operation *kernel);

/// Emits inline PTX, for an instruction that LLVM lacks or would move. In
/// `text`, $0 is the first result, and the operands follow the results.
Exprs emitAssembly(ImplicitLocOpBuilder &b, const Twine &text,
                   const Twine &constraints, ArrayRef<Type> results = {},
                   ArrayRef<Expr> operands = {}, bool isPure = false);
/// A warp ballot: returns an i32 with a bit set for each lane in which `holds`
/// is true. All lanes of the warp must reach it.
Expr vote(Expr holds);
Type getPointerType(Builder &b, NVVM::NVVMMemorySpace space);
/// `address` is an i32.
Value toSharedPointer(Expr address);
bool isShared(const Buffer &buffer);

/// Halves `width` until it divides `size`, and each of `buffers` is aligned for
/// vectors of that width.
int64_t fitWidth(int64_t width, const Size &size, ArrayRef<Buffer> buffers);

Expr getLaneOf(Expr vector, int64_t lane);
Exprs splitLanes(Expr vector);
Expr makeVector(ArrayRef<Expr> scalars);

inline int64_t ceilToPowerOfTwo(int64_t number) {
  return static_cast<int64_t>(llvm::PowerOf2Ceil(std::max<int64_t>(number, 1)));
}

} // namespace mlir::opmath::nvvm

#endif // OPMATH_LIB_TARGET_NVVM_KERNEL_H
