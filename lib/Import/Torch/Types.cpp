//===- Types.cpp - torch-mlir's types, read from their text ---------------===//

#include "Types.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/OpImplementation.h"
#include "opmath/Import/Passes.h"
#include "llvm/ADT/StringSwitch.h"

using namespace mlir;
using namespace mlir::opmath;

static std::string printType(Type type) {
  std::string text;
  llvm::raw_string_ostream(text) << type;
  llvm::erase(text, ' ');
  return text;
}

bool torch::isTorchType(Type type) {
  auto opaque = dyn_cast<OpaqueType>(type);
  return (opaque ? opaque.getDialectNamespace().getValue()
                 : type.getDialect().getNamespace()) == "torch";
}

static Type convertElementType(StringRef name, Builder b) {
  return llvm::StringSwitch<Type>(name)
      .Case("i1", b.getI1Type())
      .Case("ui8", b.getIntegerType(8, /*isSigned=*/false))
      .Case("si8", b.getI8Type())
      .Case("si16", b.getI16Type())
      .Case("si32", b.getI32Type())
      .Case("si64", b.getI64Type())
      .Case("f8E4M3FN", b.getType<Float8E4M3FNType>())
      .Case("f8E5M2", b.getType<Float8E5M2Type>())
      .Case("f16", b.getF16Type())
      .Case("bf16", b.getBF16Type())
      .Case("f32", b.getF32Type())
      .Case("f64", b.getF64Type())
      .Default(nullptr);
}

Type torch::convertType(Type type) {
  Builder b(type.getContext());
  std::string whole = printType(type);
  StringRef text = whole;
  if (!text.consume_front("!torch.vtensor<[") || !text.consume_back(">"))
    return llvm::StringSwitch<Type>(whole)
        .Case("!torch.int", b.getI64Type())
        .Case("!torch.float", b.getF64Type())
        .Case("!torch.bool", b.getI1Type())
        .Default(nullptr);

  auto [sizes, name] = text.split("],");
  SmallVector<int64_t> shape;
  if (!sizes.empty())
    for (StringRef size : llvm::split(sizes, ',')) {
      int64_t &number = shape.emplace_back(ShapedType::kDynamic);
      if (size != "?" && (size.getAsInteger(10, number) || number < 0))
        return nullptr;
    }
  Type element = convertElementType(name, b);
  return element ? RankedTensorType::get(shape, element) : nullptr;
}

namespace {
/// A stand-in for torch-mlir's dialect, which accepts any op and any type as an
/// unregistered dialect would.
class OpaqueTorchDialect : public Dialect {
public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(OpaqueTorchDialect)

  explicit OpaqueTorchDialect(MLIRContext *context)
      : Dialect(getDialectNamespace(), context,
                TypeID::get<OpaqueTorchDialect>()) {
    allowUnknownOperations();
    allowUnknownTypes();
  }

  static constexpr StringLiteral getDialectNamespace() { return "torch"; }

  std::optional<ParseOpHook> getParseOperationHook(StringRef) const override {
    return ParseOpHook(refuseCustomForm);
  }

private:
  static ParseResult refuseCustomForm(OpAsmParser &parser, OperationState &) {
    return parser.emitError(parser.getNameLoc(),
                            "must be in generic form: print the module with "
                            "--mlir-print-op-generic");
  }
};
} // namespace

void opmath::registerOpaqueTorchDialect(DialectRegistry &registry) {
  registry.insert<OpaqueTorchDialect>();
}
