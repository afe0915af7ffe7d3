//===- Artifact.cpp - Pack a plan and its code into an artifact -----------===//

#include "opmath/Plan/Artifact.h"

#include "mlir/IR/DialectResourceBlobManager.h"
#include "opmath/Plan/Layout.h"
#include "opmath/Plan/Plan.h"
#include "opmath/Runtime/Format.h"
#include "llvm/Support/CRC.h"
#include "llvm/Support/JSON.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::plan;
namespace json = llvm::json;

static void pad(std::string &bytes) {
  bytes.resize(llvm::alignTo(bytes.size(), runtime::kAlignment));
}

static LogicalResult appendElements(std::string &data, ElementsAttr value,
                                    Location loc) {
  int64_t bytes = getTensorBytes(value.getType());
  if (auto resource = dyn_cast<DenseResourceElementsAttr>(value)) {
    AsmResourceBlob *blob = resource.getRawHandle().getBlob();
    if (!blob || std::ssize(blob->getData()) != bytes)
      return emitError(loc, "resource '")
             << resource.getRawHandle().getKey() << "' must have " << bytes
             << " bytes";
    data.append(blob->getData().data(), bytes);
    return success();
  }
  auto dense = dyn_cast<DenseIntOrFPElementsAttr>(value);
  if (!dense)
    return emitError(loc, "constants must be dense");
  if (dense.getElementType().isInteger(1)) {
    llvm::append_range(data, dense.getValues<bool>());
    return success();
  }
  ArrayRef<char> raw = dense.getRawData();
  for (int64_t written = 0; written < bytes; written += std::ssize(raw))
    data.append(raw.data(), raw.size());
  return success();
}

static json::Array describeTensors(TypeRange types) {
  json::Array tensors;
  for (Type type : types) {
    auto tensor = cast<ShapedType>(type);
    std::string element;
    llvm::raw_string_ostream(element) << tensor.getElementType();
    tensors.push_back(json::Object{{"type", element},
                                   {"shape", json::Array(tensor.getShape())}});
  }
  return tensors;
}

static json::Value describeText(StringRef text) {
  return json::isUTF8(text) ? text.str() : json::fixUTF8(text);
}

static json::Object describeLaunch(LaunchOp launch, Operation *kernel,
                                   ArrayRef<int64_t> constantOffsets) {
  json::Array slots, checks;
  for (auto slot : launch.getSlots().getAsRange<SlotAttr>()) {
    bool isConstant = slot.getMemory() == Memory::Constant;
    slots.push_back(json::Array{
        stringifyMemory(slot.getMemory()), isConstant ? 0 : slot.getIndex(),
        slot.getOffset() +
            (isConstant ? constantOffsets[slot.getIndex()] : 0)});
  }
  for (StringRef message : launch.getChecks().getAsValueRange<StringAttr>())
    checks.push_back(describeText(message));
  auto number = [&](StringRef name) {
    return kernel->getAttrOfType<IntegerAttr>(name).getInt();
  };
  return json::Object{
      {"kernel", launch.getKernel()},    {"tasks", number(kTasksAttrName)},
      {"grain", number(kGrainAttrName)}, {"scratch", number(kScratchAttrName)},
      {"slots", std::move(slots)},       {"checks", std::move(checks)}};
}

FailureOr<std::string> plan::createArtifact(ModuleOp module, StringRef code,
                                            ArrayRef<StringRef> features) {
  SymbolTable symbols(module);
  std::string data;
  json::Array functions;
  for (auto entry : module.getOps<EntryOp>()) {
    SmallVector<int64_t> constantOffsets;
    for (auto value : entry.getConstants().getAsRange<ElementsAttr>()) {
      constantOffsets.push_back(std::ssize(data));
      if (failed(appendElements(data, value, entry.getLoc())))
        return failure();
      pad(data);
    }
    json::Array launches;
    for (auto launch : entry.getOps<LaunchOp>())
      launches.push_back(describeLaunch(
          launch, symbols.lookup(launch.getKernel()), constantOffsets));
    json::Object function{
        {"name", describeText(entry.getSymName())},
        {"inputs", describeTensors(entry.getType().getInputs())},
        {"outputs", describeTensors(entry.getType().getResults())},
        {"workspace", entry.getWorkspace()},
        {"launches", std::move(launches)}};
    if (entry.getPrepare())
      function["prepare"] = describeText(*entry.getPrepare());
    functions.push_back(std::move(function));
  }

  std::string manifest;
  llvm::raw_string_ostream(manifest)
      << json::Value(json::Object{{"features", json::Array(features)},
                                  {"functions", std::move(functions)}});

  runtime::Header header;
  header.manifestBytes = manifest.size();
  header.codeBytes = code.size();
  header.dataBytes = data.size();
  std::string artifact(sizeof header, 0);
  for (StringRef section : {StringRef(manifest), code, StringRef(data)}) {
    pad(artifact);
    artifact += section;
  }
  header.checksum = llvm::crc32(
      llvm::arrayRefFromStringRef(artifact).drop_front(sizeof header));
  std::memcpy(artifact.data(), &header, sizeof header);
  return artifact;
}
