//===- Converters.h - How each torch op is written in the dialect ---------===//
//
// An op with the same arguments as an opmath op needs no converter, because the
// opmath op's TableGen definition names it. The converters follow those of the
// Python importer, and therefore eager PyTorch.
//
//===----------------------------------------------------------------------===//

#ifndef OPMATH_LIB_IMPORT_TORCH_CONVERTERS_H
#define OPMATH_LIB_IMPORT_TORCH_CONVERTERS_H

#include "../../Transforms/TensorBuilder.h"
#include "llvm/ADT/StringMap.h"

namespace mlir::opmath::torch {

/// An op that is being converted. Its values already have builtin types.
struct Call {
  /// The type of the first result, which is a tensor.
  RankedTensorType getType() const { return getTensorType(op->getResult(0)); }
  Type getElementType() const { return getType().getElementType(); }
  /// Reports that the op is not supported, and returns null.
  Value refuse(const Twine &reason) const;

  /// A Python number, which ops take beside tensors.
  Value createNumber(TypedAttr number) const;
  /// `operand`, a tensor or a Python number, as a tensor of `element`s.
  Value toTensor(Value operand, Type element) const;
  /// Creates the reduction `name` over `dims`, and gives it the type and shape
  /// of this call's result.
  Value reduce(StringRef name, ValueRange operands,
               ArrayRef<int64_t> dims) const;
  /// Returns the result's shape. A dynamic size is taken from the same position
  /// in `sizes`.
  std::optional<MixedShape> getShape(ArrayRef<Value> sizes) const;

  TensorBuilder &b;
  Operation *op;
};

//===----------------------------------------------------------------------===//
// Arguments
//===----------------------------------------------------------------------===//
//
// A converter declares each argument of its op, in the schema's order, as one
// of these types, or as int64_t, double, bool or StringRef for a constant, or
// as a SmallVector for a list, or as a std::optional for one that may be None.

using Tensor = TypedValue<RankedTensorType>;
/// A tensor or a Python number.
using Operand = Value;
/// A dimension of the first argument, counted from the start.
struct Dim {
  operator int64_t() const { return position; }
  int64_t position = 0;
};
/// An argument that does not affect the result's values, such as a device.
struct Ignored {};

// Each overload reads `value`, an argument of `op`, into its last parameter. It
// returns false if the argument is not of that kind.
bool decode(Operation *op, Value value, Tensor &tensor);
bool decode(Operation *op, Value value, Operand &operand);
bool decode(Operation *op, Value value, Dim &dim);
bool decode(Operation *op, Value value, int64_t &number);
bool decode(Operation *op, Value value, double &number);
bool decode(Operation *op, Value value, bool &flag);
bool decode(Operation *op, Value value, StringRef &text);
inline bool decode(Operation *, Value, Ignored &) { return true; }

/// The property or attribute `name` of `op`, or null.
Attribute getAttribute(Operation *op, StringRef name);
bool isNone(Value value);
/// The items of `value`, if it is a list that the program constructs.
std::optional<OperandRange> getListItems(Value value);

template <typename Item>
bool decode(Operation *op, Value value, SmallVector<Item> &list) {
  std::optional<OperandRange> items = getListItems(value);
  return items && llvm::all_of(*items, [&](Value item) {
           return decode(op, item, list.emplace_back());
         });
}

template <typename Argument>
bool decode(Operation *op, Value value, std::optional<Argument> &argument) {
  return isNone(value) || decode(op, value, argument.emplace());
}

/// The value of `operand`, if it is a constant Python number.
std::optional<double> getNumber(Operand operand);

/// The dimensions that a reduction of `tensor` takes. None, or an empty list,
/// means all.
SmallVector<int64_t>
getReducedDims(Tensor tensor, const std::optional<SmallVector<Dim>> &dims);

//===----------------------------------------------------------------------===//
// Converters
//===----------------------------------------------------------------------===//

/// The results of an op, or the items of its one result if that is a list.
/// After an error, the list is empty or contains a null. An unused result need
/// not be given.
using Results = SmallVector<Value>;

class Converters {
public:
  using Function = std::function<Results(Call &)>;

  /// Registers `converter` for `names`. A name omits `torch.`, and stands for
  /// one overload or for all overloads of an op. The converter may leave out
  /// the op's last arguments.
  template <typename Converter>
  void add(std::initializer_list<StringRef> names, Converter converter) {
    for (StringRef name : names)
      functions[name] = bind(+converter);
  }

  /// Returns the converter of `overload`, or null.
  Function find(StringRef overload) const;

private:
  template <typename Result, typename... Arguments>
  static Function bind(Result (*converter)(Call &, Arguments...)) {
    return [converter](Call &call) -> Results {
      std::tuple<std::decay_t<Arguments>...> arguments;
      unsigned position = 0;
      auto decodeNext = [&](auto &argument) {
        if (position == call.op->getNumOperands() ||
            !decode(call.op, call.op->getOperand(position), argument))
          return false;
        ++position;
        return true;
      };
      if (!std::apply([&](auto &...each) { return (decodeNext(each) && ...); },
                      arguments))
        return {call.refuse(
            "argument " + Twine(position) +
            " is missing, out of range, or of a kind that is not supported")};
      return Results{std::apply(
          [&](auto &...each) { return converter(call, each...); }, arguments)};
    };
  }

  llvm::StringMap<Function> functions;
};

void addPointwiseConverters(Converters &converters);
void addProductConverters(Converters &converters);
void addQuantizationConverters(Converters &converters);
void addReductionConverters(Converters &converters);
void addShapeConverters(Converters &converters);

} // namespace mlir::opmath::torch

#endif // OPMATH_LIB_IMPORT_TORCH_CONVERTERS_H
