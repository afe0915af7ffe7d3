//===- Artifact.h - Pack a plan and its code into an artifact -------------===//

#ifndef OPMATH_PLAN_ARTIFACT_H
#define OPMATH_PLAN_ARTIFACT_H

#include "mlir/IR/BuiltinOps.h"

#include "llvm/Support/JSON.h"

namespace mlir::opmath::plan {

/// Returns the bytes of an artifact for the entry functions of `module`. `code`
/// holds their compiled kernels. `needs` holds the manifest's fields that name
/// the hardware required. Runtime/Format.h describes the file format.
FailureOr<std::string> createArtifact(ModuleOp module, StringRef code,
                                      llvm::json::Object needs);

} // namespace mlir::opmath::plan

#endif // OPMATH_PLAN_ARTIFACT_H
