//===- Reductions.cpp - Reductions, softmax and norms ---------------------===//

#include "Converters.h"

#include "opmath/Dialect/Composites.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::torch;

using OptionalDims = std::optional<SmallVector<Dim>>;

/// Eager converts to the result's type first.
template <typename OpTy>
static Value reduceAlong(Call &call, Tensor x, const OptionalDims &dims) {
  return call.reduce(OpTy::getOperationName(),
                     call.b.convert(x, call.getElementType()),
                     getReducedDims(x, dims));
}

template <typename OpTy>
static Value reduceAlongOne(Call &call, Tensor x, Dim dim) {
  return reduceAlong<OpTy>(call, x, SmallVector<Dim>{dim});
}

template <typename OpTy>
static Value reduceAll(Call &call, Tensor x) {
  return reduceAlong<OpTy>(call, x, std::nullopt);
}

static Tensor toBooleans(Call &call, Tensor x) {
  return cast<Tensor>(call.b.convert(x, call.b.getI1Type()));
}

template <typename OpTy>
static Value convertVariance(Call &call, Tensor x, const OptionalDims &dims,
                             std::optional<Operand> correction) {
  return call.reduce(OpTy::getOperationName(),
                     {x, correction
                             ? *correction
                             : call.createNumber(call.b.getI64IntegerAttr(1))},
                     getReducedDims(x, dims));
}

template <typename OpTy>
static Value convertUnbiased(Call &call, Tensor x, const OptionalDims &dims,
                             bool isUnbiased) {
  return convertVariance<OpTy>(
      call, x, dims,
      call.createNumber(call.b.getI64IntegerAttr(isUnbiased ? 1 : 0)));
}

template <typename OpTy>
static Value computeAlong(TensorBuilder &b, ValueRange operands,
                          ArrayRef<int64_t> dims) {
  return b.compute<OpTy>(operands,
                         b.getNamedAttr("dim", b.getDenseI64ArrayAttr(dims)));
}

template <typename OpTy>
static Value convertSoftmax(Call &call, Tensor x, Dim dim) {
  return computeAlong<OpTy>(call.b, call.b.convert(x, call.getElementType()),
                            dim.position);
}

/// The last dimensions of `x`, one for each size of `shape`. None if it has
/// fewer.
static std::optional<SmallVector<int64_t>>
getLastDims(Tensor x, ArrayRef<Operand> shape) {
  int64_t rank = x.getType().getRank();
  if (std::ssize(shape) > rank)
    return std::nullopt;
  return llvm::to_vector(llvm::seq(rank - std::ssize(shape), rank));
}

/// Only the normalized result is converted. The mean and the reciprocal
/// deviation are left out, since only a gradient reads them.
static Value convertLayerNorm(Call &call, Tensor x,
                              const SmallVector<Operand> &shape,
                              std::optional<Tensor> weight,
                              std::optional<Tensor> bias, Operand eps) {
  std::optional<SmallVector<int64_t>> dims = getLastDims(x, shape);
  if (!dims)
    return call.refuse("its input has too few dimensions");
  auto orNumber = [&](std::optional<Tensor> tensor, double number) {
    return tensor ? Value(*tensor)
                  : call.createNumber(call.b.getF64FloatAttr(number));
  };
  // Adding -0 changes nothing.
  return computeAlong<NormalizeOp>(
      call.b, {x, orNumber(weight, 1), orNumber(bias, -0.0), eps}, *dims);
}

static Value convertRmsNorm(Call &call, Tensor x,
                            const SmallVector<Operand> &shape,
                            std::optional<Tensor> weight,
                            std::optional<Operand> eps) {
  TensorBuilder &b = call.b;
  std::optional<SmallVector<int64_t>> dims = getLastDims(x, shape);
  if (!dims)
    return call.refuse("its input has too few dimensions");
  Type compute = getComputeType(x.getType().getElementType());
  if (!eps)
    eps = call.createNumber(b.getF64FloatAttr(
        compute.isF64() ? std::numeric_limits<double>::epsilon()
                        : std::numeric_limits<float>::epsilon()));
  Value wide = b.convert(x, compute);
  Value mean = computeAlong<MeanOp>(b, b.compute<MulOp>({wide, wide}), *dims);
  Value result = b.compute<MulOp>(
      {wide, b.compute<RsqrtOp>(b.compute<AddOp>({mean, *eps}))});
  if (weight)
    result = b.compute<MulOp>({result, *weight});
  return result ? b.convert(result, call.getElementType()) : nullptr;
}

void torch::addReductionConverters(Converters &converters) {
  converters.add({"aten.sum.default"}, reduceAll<SumOp>);
  converters.add({"aten.sum.dim_IntList"}, reduceAlong<SumOp>);
  converters.add({"aten.prod.default"}, reduceAll<ProdOp>);
  converters.add({"aten.prod.dim_int"}, reduceAlongOne<ProdOp>);
  converters.add({"aten.mean.default"}, reduceAll<MeanOp>);
  converters.add({"aten.mean.dim"}, reduceAlong<MeanOp>);
  converters.add({"aten.amax"}, reduceAlong<AmaxOp>);
  converters.add({"aten.amin"}, reduceAlong<AminOp>);
  converters.add({"aten.max.default"}, reduceAll<AmaxOp>);
  converters.add({"aten.min.default"}, reduceAll<AminOp>);
  converters.add({"aten.any.default"}, [](Call &call, Tensor x) {
    return reduceAll<AmaxOp>(call, toBooleans(call, x));
  });
  converters.add({"aten.all.default"}, [](Call &call, Tensor x) {
    return reduceAll<AminOp>(call, toBooleans(call, x));
  });
  converters.add({"aten.any.dim"}, [](Call &call, Tensor x, Dim dim) {
    return reduceAlongOne<AmaxOp>(call, toBooleans(call, x), dim);
  });
  converters.add({"aten.all.dim"}, [](Call &call, Tensor x, Dim dim) {
    return reduceAlongOne<AminOp>(call, toBooleans(call, x), dim);
  });
  converters.add({"aten.var.correction"}, convertVariance<VarOp>);
  converters.add({"aten.std.correction"}, convertVariance<StdOp>);
  converters.add({"aten.var.dim"}, convertUnbiased<VarOp>);
  converters.add({"aten.std.dim"}, convertUnbiased<StdOp>);
  converters.add({"aten._softmax", "aten.softmax.int"},
                 convertSoftmax<SoftmaxOp>);
  converters.add({"aten._log_softmax", "aten.log_softmax.int"},
                 convertSoftmax<LogSoftmaxOp>);
  converters.add({"aten.layer_norm", "aten.native_layer_norm"},
                 convertLayerNorm);
  converters.add({"aten.rms_norm"}, convertRmsNorm);
}
