//===- ConvertToLLVM.cpp - Lower kernels to the NVVM dialect --------------===//

#include "../Common/Arithmetic.h"
#include "../Common/Float8.h"
#include "../Common/LLVMPatterns.h"
#include "Kernel.h"
#include "mlir/Conversion/GPUToNVVM/GPUToNVVMPass.h"
#include "mlir/Conversion/LLVMCommon/ConversionTarget.h"
#include "mlir/Conversion/LLVMCommon/Pattern.h"
#include "mlir/Conversion/NVGPUToNVVM/NVGPUToNVVM.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/NVGPU/IR/NVGPUDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "opmath/Plan/Plan.h"
#include "opmath/Target/NVVM/Passes.h"

namespace mlir::opmath::nvvm {
#define GEN_PASS_DEF_NVVMCONVERTTOLLVMPASS
#include "opmath/Target/NVVM/Passes.h.inc"
} // namespace mlir::opmath::nvvm

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::nvvm;

/// Returns the expansion of `op`, or null if upstream lowers the op well.
static Expr expand(Operation *op, ImplicitLocOpBuilder &b) {
  Expr x(b, op->getOperand(0));
  auto result = dyn_cast<FloatType>(getElementTypeOrSelf(op->getResult(0)));
  if (isa<arith::ExtFOp>(op) && x.getWidth() == 8) {
    auto rounding = Value(x).getDefiningOp<arith::TruncFOp>();
    return rounding ? roundToFloat8({b, rounding.getIn()},
                                    cast<FloatType>(x.getElementType()))
                    : widenFloat8(x);
  }
  if (isa<arith::TruncFOp>(op) && result.getWidth() == 8)
    return narrowToFloat8(x, result);
  // libdevice's square root is an approximation, and the instruction is exact.
  if (isa<math::SqrtOp>(op))
    return x.apply<LLVM::SqrtOp>();
  // In f32, libdevice's log10 is not exact for powers of ten.
  if (isa<math::Log10Op>(op) && x.getWidth() == 32)
    return x.to<arith::ExtFOp>(b.getF64Type())
        .apply<math::Log10Op>()
        .to<arith::TruncFOp>(result);
  // With nsw, LLVM can fold constant offsets into the addresses.
  if (isa<arith::AddIOp, arith::MulIOp>(op) && x.getElementType().isIndex())
    op->setAttr("overflowFlags", b.getAttr<arith::IntegerOverflowFlagsAttr>(
                                     arith::IntegerOverflowFlags::nsw));
  return {};
}

namespace {
struct LowerPrefetch : ConvertOpToLLVMPattern<memref::PrefetchOp> {
  using ConvertOpToLLVMPattern::ConvertOpToLLVMPattern;

  LogicalResult
  matchAndRewrite(memref::PrefetchOp op, OpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    auto bytes = op->getAttrOfType<IntegerAttr>(kBytesAttrName);
    if (!bytes)
      return failure();
    ImplicitLocOpBuilder b(op.getLoc(), rewriter);
    Value pointer = LLVM::AddrSpaceCastOp::create(
        b, getPointerType(b, NVVM::NVVMMemorySpace::Global),
        getStridedElementPtr(rewriter, op.getLoc(), op.getMemRefType(),
                             adaptor.getMemref(), adaptor.getIndices()));
    rewriter.replaceOpWithNewOp<NVVM::CpAsyncBulkPrefetchOp>(
        op, pointer,
        LLVM::ConstantOp::create(b, b.getI32Type(), bytes.getInt()),
        /*l2CacheHint=*/Value());
    return success();
  }
};
} // namespace

/// Tells LLVM how `kernel` is launched.
static void describeLaunch(LLVM::LLVMFuncOp kernel, int64_t threads) {
  using NVVM::NVVMDialect;
  Builder b(kernel);
  kernel->setAttr(NVVMDialect::getKernelFuncAttrName(), b.getUnitAttr());
  kernel->setAttr(NVVMDialect::getMaxntidAttrName(),
                  b.getDenseI32ArrayAttr(threads));
  // Without any bound, ptxas would spill registers to fit more blocks.
  auto resident = kernel->getAttrOfType<IntegerAttr>(kResidentAttrName);
  kernel->setAttr(NVVMDialect::getMinctasmAttrName(),
                  b.getI32IntegerAttr(resident ? resident.getInt() : 1));
  if (auto blocks = kernel->getAttrOfType<IntegerAttr>(kClusterAttrName))
    kernel->setAttr(
        NVVMDialect::getClusterDimAttrName(),
        b.getDenseI32ArrayAttr({static_cast<int32_t>(blocks.getInt()), 1, 1}));

  // A tensor map is passed by value, and read where the driver put it.
  constexpr int64_t kMapBytes = 128, kMapAlignment = 64;
  for (unsigned position = kernel.getNumArguments() - countTensorMaps(kernel);
       position < kernel.getNumArguments(); ++position) {
    kernel.setArgAttr(
        position, LLVM::LLVMDialect::getByValAttrName(),
        TypeAttr::get(LLVM::LLVMArrayType::get(b.getI8Type(), kMapBytes)));
    kernel.setArgAttr(position, LLVM::LLVMDialect::getAlignAttrName(),
                      b.getI64IntegerAttr(kMapAlignment));
    kernel.setArgAttr(position, NVVMDialect::getGridConstantAttrName(),
                      b.getUnitAttr());
  }
}

static LogicalResult convert(func::FuncOp kernel) {
  MLIRContext *context = kernel.getContext();
  LowerToLLVMOptions options(context);
  options.useBarePtrCallConv = true;
  if (kernel->removeAttr(kNarrowIndexAttrName))
    options.overrideIndexBitwidth(32);
  LLVMTypeConverter converter(context, options);
  configureGpuToNVVMTypeConverter(converter);
  converter.addConversion([&](nvgpu::DeviceAsyncTokenType) {
    return IntegerType::get(context, 32);
  });

  RewritePatternSet patterns(context);
  // LLVM has intrinsics for transcendental functions too, but cannot lower
  // them.
  populateGpuToNVVMConversionPatterns(converter, patterns, /*benefit=*/10);
  populateNVGPUToNVVMConversionPatterns(converter, patterns);
  populateKernelToLLVMPatterns(converter, patterns);
  patterns.add<LowerPrefetch>(converter, /*benefit=*/10);

  LLVMConversionTarget target(*context);
  target.addLegalDialect<NVVM::NVVMDialect>();
  return applyFullConversion(kernel, target, std::move(patterns));
}

namespace {
struct ConvertToLLVM : nvvm::impl::NVVMConvertToLLVMPassBase<ConvertToLLVM> {
  void runOnOperation() override {
    auto kernels = llvm::filter_to_vector(
        getOperation().getOps<func::FuncOp>(), [](func::FuncOp function) {
          return function->hasAttrOfType<IntegerAttr>(plan::kGrainAttrName);
        });
    bool swizzles = llvm::any_of(kernels, countTensorMaps);
    ImplicitLocOpBuilder b(getOperation().getLoc(), &getContext());
    auto module = gpu::GPUModuleOp::create(b, "opmath_kernels");
    SymbolTable(getOperation())
        .insert(module, getOperation().getBody()->begin());
    for (func::FuncOp kernel : kernels) {
      kernel->moveBefore(module.getBody(), module.getBody()->end());
      expandArithmetic(kernel, expand);
      if (failed(convert(kernel)))
        return signalPassFailure();
    }
    // To PTX, only an external array is dynamic shared memory.
    for (auto shared : module.getOps<LLVM::GlobalOp>()) {
      shared.setLinkage(LLVM::Linkage::External);
      shared.setAlignment(swizzles ? kSwizzleAlignment : kVectorAlignment);
    }
    for (auto function : module.getOps<LLVM::LLVMFuncOp>())
      if (auto threads =
              function->getAttrOfType<IntegerAttr>(plan::kGrainAttrName))
        describeLaunch(function, threads.getInt());
  }
};
} // namespace
