//===- ConvertToLLVM.cpp - Lower kernels to the LLVM dialect --------------===//

#include "../Common/LLVMPatterns.h"
#include "mlir/Conversion/LLVMCommon/ConversionTarget.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Transforms/DialectConversion.h"
#include "opmath/Plan/Plan.h"
#include "opmath/Target/CPU/Passes.h"

namespace mlir::opmath::cpu {
#define GEN_PASS_DEF_CONVERTTOLLVMPASS
#include "opmath/Target/CPU/Passes.h.inc"
} // namespace mlir::opmath::cpu

using namespace mlir;
using namespace mlir::opmath;

/// Wraps `kernel` in the signature that the runtime calls: an array of
/// pointers, and the range of tasks. The old function is always inlined into
/// the wrapper, which keeps its `noalias`.
static void wrapKernel(LLVM::LLVMFuncOp kernel) {
  ImplicitLocOpBuilder b(kernel.getLoc(), kernel);
  auto pointer = b.getType<LLVM::LLVMPointerType>();
  auto wrapper = LLVM::LLVMFuncOp::create(
      b, kernel.getName(),
      LLVM::LLVMFunctionType::get(b.getType<LLVM::LLVMVoidType>(),
                                  {pointer, b.getI64Type(), b.getI64Type()}));
  wrapper->setDiscardableAttrs(kernel->getDiscardableAttrDictionary());
  kernel->setDiscardableAttrs(b.getDictionaryAttr({}));
  kernel.setName((kernel.getName() + "_body").str());
  kernel.setLinkage(LLVM::Linkage::Internal);
  kernel.setAlwaysInline(true);

  b.setInsertionPointToStart(wrapper.addEntryBlock(b));
  SmallVector<Value> arguments;
  for (int32_t index : llvm::seq<int32_t>(kernel.getNumArguments() - 2)) {
    arguments.push_back(LLVM::LoadOp::create(
        b, pointer,
        LLVM::GEPOp::create(b, pointer, pointer, wrapper.getArgument(0),
                            ArrayRef<LLVM::GEPArg>{index})));
    if (Type type = kernel.getArgumentTypes()[index]; type != pointer)
      arguments.back() = LLVM::LoadOp::create(b, type, arguments.back());
  }
  llvm::append_range(arguments, wrapper.getArguments().drop_front());
  LLVM::CallOp::create(b, kernel, arguments);
  LLVM::ReturnOp::create(b, ValueRange());
}

namespace {
struct ConvertToLLVM : cpu::impl::ConvertToLLVMPassBase<ConvertToLLVM> {
  void runOnOperation() override {
    LowerToLLVMOptions options(&getContext());
    options.useBarePtrCallConv = true;
    LLVMTypeConverter converter(&getContext(), options);

    RewritePatternSet patterns(&getContext());
    populateKernelToLLVMPatterns(converter, patterns);

    LLVMConversionTarget target(getContext());
    target.addLegalOp<ModuleOp>();
    target.addLegalDialect<plan::PlanDialect>();
    if (failed(
            applyFullConversion(getOperation(), target, std::move(patterns))))
      return signalPassFailure();

    for (auto function :
         llvm::to_vector(getOperation().getOps<LLVM::LLVMFuncOp>()))
      if (function->hasAttr(plan::kKernelAttrName) &&
          function.getNumArguments() > 3)
        wrapKernel(function);
  }
};
} // namespace
