//===- Artifact.cpp - Pack a plan and its code into an artifact -----------===//

#include "opmath/Plan/Artifact.h"

#include "mlir/IR/DialectResourceBlobManager.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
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
  // A splat is short in the source, however large.
  if (constexpr int64_t kMaxBytes = int64_t{1} << 30;
      value.isSplat() && bytes > kMaxBytes)
    return emitError(loc, "a constant with equal elements would take ")
           << bytes << " bytes, and the limit is 2^30";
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

static json::Value describeNumber(AffineExpr expr) {
  if (auto constant = dyn_cast<AffineConstantExpr>(expr))
    return constant.getValue();
  if (auto symbol = dyn_cast<AffineSymbolExpr>(expr))
    return json::Array{"size", symbol.getPosition()};
  auto binary = cast<AffineBinaryOpExpr>(expr);
  StringRef name = expr.getKind() == AffineExprKind::Add   ? "add"
                   : expr.getKind() == AffineExprKind::Mul ? "mul"
                                                           : "ceildiv";
  return json::Array{name, describeNumber(binary.getLHS()),
                     describeNumber(binary.getRHS())};
}

static json::Array describeSizes(Attribute sizes) {
  if (auto numbers = dyn_cast<DenseI64ArrayAttr>(sizes))
    return json::Array(numbers.asArrayRef());
  return json::Array(llvm::map_range(
      cast<AffineMapAttr>(sizes).getValue().getResults(), describeNumber));
}

static json::Value describeSum(int64_t number, AffineMapAttr more) {
  return more ? describeNumber(more.getValue().getResult(0) + number) : number;
}

static json::Value describeText(StringRef text) {
  return json::isUTF8(text) ? text.str() : json::fixUTF8(text);
}

static std::string getTypeName(Type type) {
  std::string text;
  llvm::raw_string_ostream(text) << type;
  return text;
}

/// `position` counts the arguments of `entry`, and then its results.
static json::Object describeTensor(EntryOp entry, Type type, size_t position) {
  json::Object tensor{{"type", getTypeName(getElementTypeOrSelf(type))},
                      {"shape", describeSizes(entry.getShapes()[position])}};
  if (ArrayAttr names = entry.getNames(); position < names.size())
    if (auto name = cast<StringAttr>(names[position]); !name.empty())
      tensor["name"] = describeText(name);
  return tensor;
}

static json::Array describeInputs(EntryOp entry) {
  json::Array inputs;
  for (Type type : entry.getType().getInputs())
    inputs.push_back(describeTensor(entry, type, inputs.size()));
  for (auto [input, held] :
       llvm::zip(inputs, entry.getBitsOf().getAsValueRange<TypeAttr>()))
    if (!isa<NoneType>(held))
      (*input.getAsObject())["bits_of"] = getTypeName(held);
  return inputs;
}

static json::Array describeOutputs(EntryOp entry) {
  json::Array outputs;
  for (auto [type, updated] :
       llvm::zip(entry.getType().getResults(), entry.getUpdates())) {
    json::Object output = describeTensor(
        entry, type, entry.getType().getNumInputs() + outputs.size());
    if (updated >= 0)
      output["updates"] = updated;
    if (ArrayAttr recipes = entry.getRecipesAttr()) {
      auto recipe = cast<DictionaryAttr>(recipes[outputs.size()]);
      output["recipe"] = json::Object{
          {"digest", recipe.getAs<StringAttr>("digest").getValue()},
          {"inputs", describeSizes(recipe.get("inputs"))}};
    }
    outputs.push_back(std::move(output));
  }
  return outputs;
}

static json::Value describeRequirement(ArrayAttr parts) {
  json::Array sides = describeSizes(parts[0]);
  return json::Array{sides[0], cast<StringAttr>(parts[1]).getValue(), sides[1],
                     describeText(cast<StringAttr>(parts[2]))};
}

/// Describes sizes that are written in a kernel's symbols. The launch's first
/// slots say which size of the entry each symbol stands for.
static json::Array describeKernelSizes(LaunchOp launch, Attribute sizes) {
  auto map = dyn_cast<AffineMapAttr>(sizes);
  if (!map)
    return describeSizes(sizes);
  ArrayRef<Type> inputs =
      launch->getParentOfType<EntryOp>().getType().getInputs();
  SmallVector<AffineExpr> symbols;
  for (Attribute slot :
       launch.getSlots().getValue().take_front(map.getValue().getNumSymbols()))
    symbols.push_back(getAffineSymbolExpr(
        llvm::count_if(inputs.take_front(cast<SlotAttr>(slot).getIndex()),
                       llvm::IsaPred<IndexType>),
        launch.getContext()));
  return json::Array(llvm::map_range(
      map.getValue().getResults(), [&](AffineExpr size) -> json::Value {
        return describeNumber(size.replaceSymbols(symbols));
      }));
}

static json::Object describeTensorMap(LaunchOp launch, DictionaryAttr map) {
  json::Object description;
  for (NamedAttribute field : map) {
    auto number = dyn_cast<IntegerAttr>(field.getValue());
    description[field.getName().getValue()] =
        number ? json::Value(number.getInt())
               : describeKernelSizes(launch, field.getValue());
  }
  return description;
}

static json::Value describeSlot(SlotAttr slot,
                                ArrayRef<int64_t> constantOffsets) {
  bool isConstant = slot.getMemory() == Memory::Constant;
  return json::Array{
      stringifyMemory(slot.getMemory()), isConstant ? 0 : slot.getIndex(),
      describeSum(slot.getOffset() +
                      (isConstant ? constantOffsets[slot.getIndex()] : 0),
                  slot.getMore())};
}

static json::Object describeLaunch(LaunchOp launch, Operation *kernel,
                                   ArrayRef<int64_t> constantOffsets) {
  json::Array slots, checks;
  for (auto slot : launch.getSlots().getAsRange<SlotAttr>())
    slots.push_back(describeSlot(slot, constantOffsets));
  for (StringRef message : launch.getChecks().getAsValueRange<StringAttr>())
    checks.push_back(describeText(message));
  auto number = [&](StringRef name) {
    return kernel->getAttrOfType<IntegerAttr>(name).getInt();
  };
  json::Object description{
      {"kernel", launch.getKernel()},
      {"tasks",
       describeKernelSizes(launch, kernel->getAttr(kTasksAttrName))[0]},
      {"grain", number(kGrainAttrName)},
      {"scratch", number(kScratchAttrName)},
      {"slots", std::move(slots)},
      {"checks", std::move(checks)}};
  if (launch.getConcurrent())
    description["concurrent"] = true;
  if (Attribute weight = kernel->getAttr(kPrefetchAttrName))
    description["prefetch"] = describeSizes(weight);
  if (kernel->hasAttr(kEarlyAttrName))
    description["early"] = true;
  if (kernel->hasAttr(kPersistentAttrName))
    description["persistent"] = true;
  if (Attribute condition = kernel->getAttr(kConditionAttrName))
    description["condition"] = describeKernelSizes(launch, condition);
  if (auto maps = kernel->getAttrOfType<ArrayAttr>(kTensorMapsAttrName)) {
    json::Array list;
    for (auto map : maps.getAsRange<DictionaryAttr>())
      list.push_back(describeTensorMap(launch, map));
    description["tensor_maps"] = std::move(list);
  }
  return description;
}

/// Appends the launches of `region` to `steps`, with jumps for its control
/// flow.
static void describeSteps(Region &region,
                          const DenseMap<StringRef, Operation *> &kernels,
                          ArrayRef<int64_t> constantOffsets,
                          json::Array &steps) {
  // Adds a jump that is taken unless `flag` is set, and returns its position.
  auto addJump = [&](SlotAttr flag) {
    json::Array slots;
    if (flag)
      slots.push_back(describeSlot(flag, constantOffsets));
    steps.push_back(json::Object{{"slots", std::move(slots)}});
    return steps.size() - 1;
  };
  auto setTarget = [&](size_t jump, size_t target) {
    (*steps[jump].getAsObject())["jump"] = target;
  };
  for (Operation &op : region.front()) {
    if (auto launch = dyn_cast<LaunchOp>(op)) {
      steps.push_back(describeLaunch(launch, kernels.at(launch.getKernel()),
                                     constantOffsets));
    } else if (auto branch = dyn_cast<IfOp>(op)) {
      size_t toElse = addJump(branch.getFlag());
      describeSteps(branch.getThenRegion(), kernels, constantOffsets, steps);
      size_t toEnd = addJump(nullptr);
      setTarget(toElse, steps.size());
      describeSteps(branch.getElseRegion(), kernels, constantOffsets, steps);
      setTarget(toEnd, steps.size());
    } else {
      auto loop = cast<WhileOp>(op);
      size_t test = addJump(loop.getFlag());
      describeSteps(loop.getBodyRegion(), kernels, constantOffsets, steps);
      setTarget(addJump(nullptr), test);
      setTarget(test, steps.size());
    }
  }
}

FailureOr<std::string> plan::createArtifact(ModuleOp module, StringRef code,
                                            json::Object needs) {
  DenseMap<StringRef, Operation *> kernels;
  module.walk<WalkOrder::PreOrder>([&](FunctionOpInterface function) {
    kernels[function.getName()] = function;
    return WalkResult::skip();
  });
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
    describeSteps(entry.getLaunches(), kernels, constantOffsets, launches);
    json::Object function{
        {"name", describeText(entry.getSymName())},
        {"inputs", describeInputs(entry)},
        {"outputs", describeOutputs(entry)},
        {"workspace", entry.getWorkspace()},
        {"dynamic", describeSum(0, entry.getMoreWorkspaceAttr())},
        {"launches", std::move(launches)}};
    if (auto alignment = entry->getAttrOfType<IntegerAttr>(kAlignmentAttrName))
      function["alignment"] = alignment.getInt();
    if (auto list = entry->getAttrOfType<ArrayAttr>(kRequirementsAttrName))
      function["requirements"] = json::Array(
          llvm::map_range(list.getAsRange<ArrayAttr>(), describeRequirement));
    if (entry.getPrepare())
      function["prepare"] = describeText(*entry.getPrepare());
    functions.push_back(std::move(function));
  }

  needs["functions"] = std::move(functions);
  std::string manifest;
  llvm::raw_string_ostream(manifest) << json::Value(std::move(needs));

  runtime::Header header;
  header.manifestBytes = manifest.size();
  header.codeBytes = code.size();
  header.dataBytes = data.size();
  std::string artifact(sizeof header, 0);
  for (StringRef section :
       {StringRef(manifest), code, StringRef(data), StringRef()}) {
    pad(artifact);
    artifact += section;
  }
  std::memcpy(artifact.data(), &header, sizeof header);
  header.checksum =
      llvm::crc32(llvm::arrayRefFromStringRef(artifact).drop_front(
          runtime::kChecksumStart));
  std::memcpy(artifact.data(), &header, sizeof header);
  return artifact;
}
