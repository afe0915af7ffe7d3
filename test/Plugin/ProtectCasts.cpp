//===- ProtectCasts.cpp - A fold policy for another dialect's op ----------===//
//
// All that it takes to protect an op that we do not own.
//
//===----------------------------------------------------------------------===//

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "opmath/Interfaces/Interfaces.h"

using namespace mlir;
using namespace mlir::opmath;

namespace {
struct ProtectSIToFP
    : FoldPolicyOpInterface::ExternalModel<ProtectSIToFP, arith::SIToFPOp> {
  FoldPolicy getFoldPolicy(Operation *) const { return FoldPolicy::Protect; }
};

struct KeepUIToFP
    : FoldPolicyOpInterface::ExternalModel<KeepUIToFP, arith::UIToFPOp> {
  FoldPolicy getFoldPolicy(Operation *) const { return FoldPolicy::Keep; }
};
} // namespace

extern "C" DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "ProtectCasts", "1",
          [](DialectRegistry *registry) {
            registry->addExtension(
                +[](MLIRContext *context, arith::ArithDialect *) {
                  arith::SIToFPOp::attachInterface<ProtectSIToFP>(*context);
                  arith::UIToFPOp::attachInterface<KeepUIToFP>(*context);
                });
          }};
}
