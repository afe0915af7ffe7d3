//===- Libdevice.cpp - Link NVIDIA's math library -------------------------===//

#include "Libdevice.h"

#include "mlir/IR/Diagnostics.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Transforms/IPO/Internalize.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::nvvm;

static const llvm::Function *findUnresolved(const llvm::Module &module) {
  auto found = llvm::find_if(module, [](const llvm::Function &function) {
    // LLVM itself answers __nvvm_reflect.
    return function.isDeclaration() && !function.isIntrinsic() &&
           !function.use_empty() && function.getName() != "__nvvm_reflect";
  });
  return found == module.end() ? nullptr : &*found;
}

static SmallVector<std::string> listToolkits() {
  SmallVector<std::string> toolkits;
  for (const char *variable : {"CUDA_HOME", "CUDA_PATH"})
    if (const char *path = std::getenv(variable))
      toolkits.emplace_back(path);
  // `./dev setup` links its toolkit beside the directory of the tools.
  std::string tool = llvm::sys::fs::getMainExecutable(nullptr, nullptr);
  toolkits.push_back(
      (llvm::sys::path::parent_path(llvm::sys::path::parent_path(tool)) +
       "/cuda")
          .str());
  toolkits.emplace_back("/usr/local/cuda");
  return toolkits;
}

static FailureOr<std::string> findLibdevice(StringRef symbol, Location loc) {
  constexpr StringLiteral kFile = "/nvvm/libdevice/libdevice.10.bc";
  SmallVector<std::string> toolkits = listToolkits();
  for (const std::string &toolkit : toolkits)
    if (llvm::sys::fs::exists(toolkit + kFile))
      return (toolkit + kFile).str();
  return emitError(loc, symbol)
         << " needs libdevice, but there is no CUDA Toolkit in "
         << llvm::join(toolkits, ", ")
         << ". Set CUDA_HOME, or pass --libdevice";
}

LogicalResult nvvm::linkLibdevice(llvm::Module &module, StringRef path,
                                  Location loc) {
  const llvm::Function *needed = findUnresolved(module);
  if (!needed)
    return success();
  FailureOr<std::string> file =
      path.empty() ? findLibdevice(needed->getName(), loc) : path.str();
  if (failed(file))
    return failure();
  llvm::SMDiagnostic problem;
  std::unique_ptr<llvm::Module> library =
      llvm::getLazyIRFileModule(*file, problem, module.getContext());
  if (!library)
    return emitError(loc, "cannot read the CUDA Toolkit's libdevice at ")
           << *file << ": " << problem.getMessage();
  library->setTargetTriple(module.getTargetTriple());
  library->setDataLayout(module.getDataLayout());

  auto internalize = [](llvm::Module &linked, const llvm::StringSet<> &added) {
    llvm::internalizeModule(linked, [&](const llvm::GlobalValue &value) {
      return !added.contains(value.getName());
    });
  };
  if (llvm::Linker::linkModules(module, std::move(library),
                                llvm::Linker::LinkOnlyNeeded, internalize))
    return emitError(loc, "cannot link ") << *file;
  // Inline all of libdevice, since a call would pass its results through local
  // memory.
  for (llvm::Function &function : module) {
    if (!function.hasLocalLinkage())
      continue;
    function.removeFnAttr(llvm::Attribute::NoInline);
    function.addFnAttr(llvm::Attribute::AlwaysInline);
  }
  if (const llvm::Function *left = findUnresolved(module))
    return emitError(loc, *file) << " does not define " << left->getName();
  return success();
}
