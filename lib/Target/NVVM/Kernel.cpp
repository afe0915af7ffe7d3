//===- Kernel.cpp - The code of one thread, under construction ------------===//

#include "Kernel.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "opmath/Conversion/Elements.h"
#include "opmath/Dialect/Ops.h"
#include "opmath/Plan/Layout.h"
#include "opmath/Plan/Plan.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::nvvm;

/// The size limit for 32-bit indices. It leaves room for the positions of
/// threads that are past the edge.
constexpr int64_t kMaxNarrowIndex = 1 << 30;

static MemRefType getSharedType(int64_t count, Type element) {
  return MemRefType::get(
      count, element, AffineMap(),
      gpu::AddressSpaceAttr::get(element.getContext(),
                                 gpu::AddressSpace::Workgroup));
}

/// Whether all indices of `function` fit an i32. The function must have both
/// its body on tensors and its new body.
static bool hasNarrowIndices(func::FuncOp function) {
  auto isSmall = [](Type type) {
    auto shaped = dyn_cast<ShapedType>(type);
    return !shaped || (shaped.hasStaticShape() &&
                       shaped.getNumElements() < kMaxNarrowIndex);
  };
  auto isSmallOp = [&](Operation &op) {
    auto generic = dyn_cast<linalg::GenericOp>(op);
    return llvm::all_of(op.getOperandTypes(), isSmall) &&
           llvm::all_of(op.getResultTypes(), isSmall) &&
           (!generic ||
            multiplyAll(getLoopSizes(generic)).estimate() < kMaxNarrowIndex);
  };
  return llvm::none_of(function.getArgumentTypes(), llvm::IsaPred<IndexType>) &&
         llvm::all_of(function.back().getArgumentTypes(), isSmall) &&
         llvm::all_of(function.front(), isSmallOp);
}

Kernel::Kernel(func::FuncOp function, Chip chip)
    : KernelBuilder(function), chip(chip) {
  addStatusArgument();
  if (hasNarrowIndices(function))
    function->setAttr(kNarrowIndexAttrName, b.getUnitAttr());
  shared = gpu::DynamicSharedMemoryOp::create(
      b, getSharedType(ShapedType::kDynamic, b.getI8Type()));
  setGrid(0, kWarpLanes);
}

void Kernel::setGrid(const Size &tasks, int64_t threads, int64_t blocks) {
  this->threads = threads;
  clusterBlocks = blocks;
  function->setAttr(plan::kTasksAttrName,
                    getSizesAttr(b.getContext(), tasks * blocks));
  function->setAttr(plan::kGrainAttrName, b.getI64IntegerAttr(threads));
  if (blocks > 1)
    function->setAttr(kClusterAttrName, b.getI64IntegerAttr(blocks));
}

void Kernel::awaitPrevious() {
  if (!chip.hasClusters())
    return;
  function->setAttr(plan::kEarlyAttrName, b.getUnitAttr());
  NVVM::GriddepcontrolOp::create(b, NVVM::GridDepActionKind::launch_dependents);
  // Use inline PTX, because LLVM would move loads across its own intrinsic for
  // the wait.
  emitAssembly(b, "griddepcontrol.wait;", "");
}

void Kernel::prefetch(const Buffer &buffer, Expr position, int64_t bytes) {
  if (!chip.hasClusters() || buffer.vectorAlignment < kVectorAlignment ||
      bytes % kVectorAlignment != 0 || bytes == 0)
    return;
  memref::PrefetchOp::create(b, buffer.memref, ValueRange(position),
                             /*isWrite=*/false, /*localityHint=*/2,
                             /*isDataCache=*/true)
      ->setAttr(kBytesAttrName, b.getI64IntegerAttr(bytes));
}

void Kernel::makePersistent() {
  function->setAttr(plan::kPersistentAttrName, b.getUnitAttr());
}

void Kernel::keepResident(int64_t blocks) {
  function->setAttr(kResidentAttrName, b.getI64IntegerAttr(blocks));
}

Expr Kernel::getBlock() {
  return {b, gpu::BlockIdOp::create(b, gpu::Dimension::x)};
}

Expr Kernel::getThread() {
  return {b, gpu::ThreadIdOp::create(b, gpu::Dimension::x,
                                     b.getIndexAttr(threads))};
}

Buffer Kernel::getBuffer(Value tensor) {
  if (std::optional<Buffer> buffer = findBuffer(tensor))
    return *buffer;
  // The contents of a tensor.empty are unspecified, so all its elements can
  // share one location.
  Buffer buffer = allocateShared(getElementTypeOrSelf(tensor), {1});
  buffer.strides.assign(getTensorType(tensor).getRank(), 0);
  return buffer;
}

Buffer Kernel::allocateShared(Type element, ArrayRef<int64_t> shape) {
  constexpr int64_t kAllBanks = 128;
  int64_t count = ShapedType::getNumElements(shape);
  Value view =
      memref::ViewOp::create(b, getSharedType(count, getStorageType(element)),
                             shared, index(usedBytes), ValueRange());
  usedBytes += llvm::alignTo(count * getElementBytes(element), kAllBanks);
  sharedBytes = std::max(sharedBytes, usedBytes);
  return {view, element, index(0), getDenseStrides(toSizes(shape)),
          kVectorAlignment};
}

Expr Kernel::getAddress(const Buffer &shared, Expr position) {
  Expr start(b,
             memref::ExtractAlignedPointerAsIndexOp::create(b, shared.memref));
  return (start + position * getElementBytes(shared.element))
      .to<arith::IndexCastOp>(b.getI32Type());
}

Type nvvm::getPointerType(Builder &b, NVVM::NVVMMemorySpace space) {
  return b.getType<LLVM::LLVMPointerType>(llvm::to_underlying(space));
}

bool nvvm::isShared(const Buffer &buffer) {
  return gpu::GPUDialect::hasWorkgroupMemoryAddressSpace(
      cast<MemRefType>(buffer.memref.getType()));
}

Value nvvm::toSharedPointer(Expr address) {
  ImplicitLocOpBuilder &b = address.getBuilder();
  return LLVM::IntToPtrOp::create(
      b, getPointerType(b, NVVM::NVVMMemorySpace::Shared), Value(address));
}

Expr Kernel::loadFromBlock(const Buffer &shared, Expr position, Lanes lanes,
                           int64_t rank) {
  if (clusterBlocks == 1)
    return shared.load(position, lanes);
  Value pointer = NVVM::MapaOp::create(
      b, getPointerType(b, NVVM::NVVMMemorySpace::SharedCluster),
      toSharedPointer(getAddress(shared, position)),
      Expr::constant(b, b.getI32Type(), rank));
  int64_t bytes =
      std::max<int64_t>(lanes.width, 1) * getElementBytes(shared.element);
  return {b, LLVM::LoadOp::create(b, lanes.getType(shared.element), pointer,
                                  std::min(bytes, shared.vectorAlignment))};
}

Value Kernel::addTensorMap(Value tensor, int64_t offset, ArrayRef<Size> sizes,
                           ArrayRef<Size> strides, ArrayRef<int64_t> box) {
  auto slot = cast<BlockArgument>(findBuffer(tensor)->memref);
  tensorMaps.push_back(b.getDictionaryAttr(
      {b.getNamedAttr("slot", b.getI64IntegerAttr(slot.getArgNumber())),
       b.getNamedAttr("offset", b.getI64IntegerAttr(offset)),
       b.getNamedAttr("sizes", getSizesAttr(b.getContext(), sizes)),
       b.getNamedAttr("strides", getSizesAttr(b.getContext(), strides)),
       b.getNamedAttr("box", b.getDenseI64ArrayAttr(box))}));
  return body->addArgument(b.getType<LLVM::LLVMPointerType>(), b.getLoc());
}

void Kernel::issueLoads() {
  NVVM::SyncWarpOp::create(b, Expr::constant(b, b.getI32Type(), -1));
}

void Kernel::barrier() { gpu::BarrierOp::create(b); }

void Kernel::clusterBarrier() {
  if (clusterBlocks == 1)
    return barrier();
  NVVM::ClusterArriveOp::create(b, /*aligned=*/UnitAttr());
  NVVM::ClusterWaitOp::create(b, /*aligned=*/UnitAttr());
}

void Kernel::releaseCluster() {
  NVVM::ClusterArriveRelaxedOp::create(b, /*aligned=*/UnitAttr());
  NVVM::ClusterWaitOp::create(b, /*aligned=*/UnitAttr());
}

/// The value of the lane whose number differs by the bit `distance`.
static Expr exchange(Expr value, int32_t distance) {
  ImplicitLocOpBuilder &b = value.getBuilder();
  auto shuffle = [&](Expr bits) {
    auto op = gpu::ShuffleOp::create(b, bits.resizeUnsigned(32), distance,
                                     kWarpLanes, gpu::ShuffleMode::XOR);
    return Expr(b, op.getShuffleResult()).resizeUnsigned(value.getWidth());
  };
  Expr bits = shuffle(value.bits());
  if (value.getWidth() == 64)
    bits = bits | (shuffle(value.bits() >> 32) << 32);
  return bits.bitcast(value.getType());
}

Expr nvvm::vote(Expr holds) {
  ImplicitLocOpBuilder &b = holds.getBuilder();
  Expr all = Expr::constant(b, b.getI32Type(), -1);
  return {b, NVVM::VoteSyncOp::create(b, all.getType(), all, holds,
                                      NVVM::VoteSyncKind::ballot)};
}

Expr Kernel::combineLanes(Expr value, int64_t count,
                          function_ref<Expr(Expr, Expr)> combine) {
  for (int32_t distance = 1; distance < count; distance *= 2)
    value = combine(value, exchange(value, distance));
  return value;
}

LogicalResult Kernel::finish() {
  function->setAttr(plan::kScratchAttrName, b.getI64IntegerAttr(sharedBytes));
  SmallVector<std::pair<unsigned, int64_t>> alignments;
  for (Value tensor : function.front().getArguments())
    if (std::optional<Buffer> buffer = findBuffer(tensor);
        buffer && buffer->alignment)
      alignments.emplace_back(
          cast<BlockArgument>(buffer->memref).getArgNumber(),
          buffer->alignment);
  replaceBody();
  // With the alignments, LLVM can merge adjacent loads.
  for (auto [position, alignment] : alignments)
    function.setArgAttr(position, LLVM::LLVMDialect::getAlignAttrName(),
                        b.getI64IntegerAttr(alignment));
  if (!tensorMaps.empty())
    function->setAttr(plan::kTensorMapsAttrName, b.getArrayAttr(tensorMaps));
  // With `noalias`, LLVM would treat as constant the memory that the previous
  // kernel may still write.
  if (function->hasAttr(plan::kEarlyAttrName))
    for (unsigned position : llvm::seq(function.getNumArguments()))
      function.removeArgAttr(position, LLVM::LLVMDialect::getNoAliasAttrName());
  if (sharedBytes <= chip.getMaxSharedBytes())
    return success();
  return emitError(function.getLoc(), "a kernel needs ")
         << sharedBytes << " bytes of shared memory, and may have "
         << chip.getMaxSharedBytes();
}

unsigned nvvm::countTensorMaps(Operation *kernel) {
  auto maps = kernel->getAttrOfType<ArrayAttr>(plan::kTensorMapsAttrName);
  return maps ? maps.size() : 0;
}

Exprs nvvm::emitAssembly(ImplicitLocOpBuilder &b, const Twine &text,
                         const Twine &constraints, ArrayRef<Type> results,
                         ArrayRef<Expr> operands, bool isPure) {
  SmallVector<Type, 1> types(results);
  if (results.size() > 1)
    types = {LLVM::LLVMStructType::getLiteral(b.getContext(), results)};
  std::string all = constraints.str();
  if (!isPure)
    all += all.empty() ? "~{memory}" : ",~{memory}";
  auto op = LLVM::InlineAsmOp::create(
      b, types, llvm::to_vector_of<Value>(operands), text.str(), all,
      /*has_side_effects=*/!isPure, /*is_align_stack=*/false,
      LLVM::TailCallKind::None, LLVM::AsmDialectAttr(), ArrayAttr());
  Exprs values;
  for (int64_t position : llvm::seq(std::ssize(results)))
    values.emplace_back(b, results.size() == 1 ? op.getRes()
                                               : LLVM::ExtractValueOp::create(
                                                     b, op.getRes(), position));
  return values;
}

int64_t nvvm::fitWidth(int64_t width, const Size &size,
                       ArrayRef<Buffer> buffers) {
  auto isAligned = [&](const Buffer &buffer) {
    return buffer.vectorAlignment >=
           std::min(width * getElementBytes(buffer.element), kVectorAlignment);
  };
  while (width > 1 &&
         (!size.isMultipleOf(width) || !llvm::all_of(buffers, isAligned)))
    width /= 2;
  return width;
}

Expr nvvm::getLaneOf(Expr vector, int64_t lane) {
  if (!isa<VectorType>(vector.getType()))
    return vector;
  ImplicitLocOpBuilder &b = vector.getBuilder();
  return {b, b.createOrFold<vector::ExtractOp>(vector, lane)};
}

Exprs nvvm::splitLanes(Expr vector) {
  return llvm::map_to_vector<4>(
      llvm::seq(vector.getLanes()),
      [&](int64_t lane) { return getLaneOf(vector, lane); });
}

Expr nvvm::makeVector(ArrayRef<Expr> scalars) {
  ImplicitLocOpBuilder &b = scalars.front().getBuilder();
  Expr result = broadcast(scalars.front(), Lanes::full(std::ssize(scalars)));
  for (int64_t lane : llvm::seq<int64_t>(1, std::ssize(scalars)))
    result = {b, vector::InsertOp::create(b, scalars[lane], result, lane)};
  return result;
}
