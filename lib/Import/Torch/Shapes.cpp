//===- Shapes.cpp - Views, concatenations and lookups ---------------------===//

#include "Converters.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::torch;

/// Converts an op whose result type alone gives the new shape.
static Value convertReshape(Call &call, Tensor x) {
  return call.b.reshape(x, call.getType().getShape());
}

static Value convertView(Call &call, Tensor x,
                         const SmallVector<Operand> &sizes) {
  TensorBuilder &b = call.b;
  std::optional<MixedShape> shape = call.getShape(sizes);
  if (!shape)
    return nullptr;
  for (auto [size, given] : llvm::zip(*shape, sizes)) {
    if (!isa<Value>(size) || getNumber(given) != -1)
      continue;
    size = b.getIndexAttr(1);
    auto count = [&](ArrayRef<OpFoldResult> all) {
      return Expr(
          b, getValueOrCreateConstantIndexOp(b, b.getLoc(), b.multiply(all)));
    };
    size = Value(count(b.getShape(x)) / count(*shape));
  }
  return b.reshape(x, *shape);
}

static Value convertExpand(Call &call, Tensor x,
                           const SmallVector<Operand> &sizes) {
  std::optional<MixedShape> shape = call.getShape(sizes);
  if (!shape)
    return nullptr;
  MixedShape own = call.b.getShape(x);
  for (auto [size, old] : llvm::zip(llvm::reverse(*shape), llvm::reverse(own)))
    if (isa<Value>(old) && isa<Value>(size))
      size = old;
  return call.b.expand(x, *shape);
}

static Value convertPermute(Call &call, Tensor x,
                            const SmallVector<Dim> &dims) {
  auto order = llvm::to_vector_of<int64_t>(dims);
  if (std::ssize(order) != x.getType().getRank() || !isPermutationVector(order))
    return call.refuse("its dimensions are no permutation");
  return call.b.permute(x, order);
}

static Value convertTranspose(Call &call, Tensor x, Dim first, Dim second) {
  auto order = llvm::to_vector(llvm::seq(x.getType().getRank()));
  std::swap(order[first], order[second]);
  return call.b.permute(x, order);
}

static Value convertSlice(Call &call, Tensor x, Dim dim,
                          std::optional<int64_t> start,
                          std::optional<int64_t> end, int64_t step) {
  constexpr int64_t kOpenEnd = std::numeric_limits<int64_t>::max();
  int64_t size = x.getType().getDimSize(dim);
  if (start.value_or(0) == 0 && end.value_or(kOpenEnd) == kOpenEnd && step == 1)
    return x;
  if (ShapedType::isDynamic(size) || step < 1)
    return call.refuse("it needs a static size and a positive step");
  auto clamp = [&](int64_t bound) {
    return std::clamp<int64_t>(bound < 0 ? bound + size : bound, 0, size);
  };
  int64_t first = clamp(start.value_or(0)),
          last = std::max(first, clamp(end.value_or(size)));
  return call.b.slice(x, dim, first, llvm::divideCeilSigned(last - first, step),
                      step);
}

/// The elements of `x` at `position` along `dim`, without that dimension.
static Value selectAt(Call &call, Tensor x, Dim dim, int64_t position) {
  SmallVector<int64_t> shape(x.getType().getShape());
  int64_t size = shape[dim];
  if (ShapedType::isDynamic(size) || position < -size || position >= size)
    return call.refuse("it needs a static size, and an index within that");
  shape.erase(shape.begin() + dim);
  return call.b.reshape(call.b.slice(x, dim, (position + size) % size, 1),
                        shape);
}

static Results splitInto(Call &call, Tensor x,
                         const SmallVector<int64_t> &sizes, Dim dim) {
  int64_t start = 0, size = x.getType().getDimSize(dim);
  Results parts;
  for (int64_t count : sizes) {
    if (count < 0 || ShapedType::isDynamic(size) || count > size - start)
      return {call.refuse("its parts do not fit a static size")};
    parts.push_back(call.b.slice(x, dim, start, count));
    start += count;
  }
  return parts;
}

static Results splitEvenly(Call &call, Tensor x, int64_t count, Dim dim) {
  // Importers list each part, so no real program has more.
  constexpr int64_t kMaxParts = 1 << 16;
  int64_t size = x.getType().getDimSize(dim);
  if (count < 1 || size < 1 || size / count > kMaxParts)
    return {call.refuse("it needs a static size, and from 1 to 2^16 parts")};
  SmallVector<int64_t> sizes(size / count, count);
  if (size % count != 0)
    sizes.push_back(size % count);
  return splitInto(call, x, sizes, dim);
}

static Results convertChunk(Call &call, Tensor x, int64_t parts, Dim dim) {
  int64_t size = x.getType().getDimSize(dim);
  return splitEvenly(
      call, x, parts > 0 && size > 0 ? llvm::divideCeilSigned(size, parts) : 0,
      dim);
}

static Results convertUnbind(Call &call, Tensor x, Dim dim) {
  Results parts = splitEvenly(call, x, 1, dim);
  for (Value &part : parts)
    part = part ? selectAt(call, cast<Tensor>(part), dim, 0) : nullptr;
  return parts;
}

static Value concatenate(Call &call, ArrayRef<Value> tensors, int64_t dim) {
  SmallVector<Value> parts;
  // An empty vector may stand among tensors of any rank.
  for (Value part : tensors)
    if (getTensorType(part).getShape() != ArrayRef<int64_t>{0} ||
        call.getType().getRank() == 1)
      parts.push_back(call.b.convert(part, call.getElementType()));
  dim += dim < 0 ? call.getType().getRank() : 0;
  return call.b.compute<CatOp>(
      parts, call.b.getNamedAttr("dim", call.b.getI64IntegerAttr(dim)));
}

static Value convertStack(Call &call, const SmallVector<Tensor> &tensors,
                          int64_t dim) {
  dim += dim < 0 ? call.getType().getRank() : 0;
  SmallVector<Value> parts;
  for (Tensor part : tensors) {
    SmallVector<int64_t> shape(part.getType().getShape());
    if (dim < 0 || dim > std::ssize(shape))
      return call.refuse("its dimension is out of range");
    shape.insert(shape.begin() + dim, 1);
    parts.push_back(call.b.reshape(part, shape));
  }
  return concatenate(call, parts, dim);
}

/// `x` with the dimensions of `index` in place of `dim`.
static Value lookUp(Call &call, Tensor x, Dim dim, Tensor index) {
  TensorBuilder &b = call.b;
  ArrayRef<int64_t> picked = index.getType().getShape();
  int64_t rank = x.getType().getRank() - 1 + std::ssize(picked);
  SmallVector<Value> indices;
  for (auto [position, size] : llvm::enumerate(b.getShape(x))) {
    int64_t own = position;
    SmallVector<int64_t> shape(rank, 1);
    if (own == dim) {
      llvm::copy(picked, shape.begin() + dim);
      indices.push_back(b.reshape(b.convert(index, b.getI64Type()), shape));
      continue;
    }
    int64_t along = own < dim ? own : own - 1 + std::ssize(picked);
    shape[along] = x.getType().getDimSize(own);
    indices.push_back(
        IotaOp::create(b, RankedTensorType::get(shape, b.getI64Type()),
                       decomposeMixedValues(size).second, along));
  }
  indices.insert(indices.begin(), x);
  return b.compute<GatherOp>(indices);
}

void torch::addShapeConverters(Converters &converters) {
  converters.add({"aten.flatten.using_ints", "aten.squeeze",
                  "aten.unflatten.int", "aten.unsqueeze", "aten.view_as"},
                 convertReshape);
  converters.add({"aten._unsafe_view", "aten.reshape", "aten.view.default"},
                 convertView);
  converters.add({"aten.view.dtype"}, [](Call &call, Tensor x) {
    return call.b.bitcast(x, call.getElementType());
  });
  converters.add({"aten.broadcast_to", "aten.expand"}, convertExpand);
  converters.add({"aten.permute"}, convertPermute);
  converters.add({"aten.transpose.int"}, convertTranspose);
  converters.add({"aten.t", "aten.numpy_T"}, [](Call &call, Tensor x) {
    return call.b.permute(
        x, llvm::to_vector(llvm::reverse(llvm::seq(x.getType().getRank()))));
  });
  converters.add({"aten.slice.Tensor"}, convertSlice);
  converters.add({"aten.select.int"}, selectAt);
  converters.add({"aten.split.Tensor"}, splitEvenly);
  converters.add({"aten.split.sizes", "aten.split_with_sizes"}, splitInto);
  converters.add({"aten.chunk"}, convertChunk);
  converters.add({"aten.unbind.int"}, convertUnbind);
  converters.add({"aten.cat"}, [](Call &call, const SmallVector<Tensor> &parts,
                                  int64_t dim) {
    return concatenate(call, llvm::to_vector_of<Value>(parts), dim);
  });
  converters.add({"aten.stack"}, convertStack);
  converters.add({"aten.index_select"}, lookUp);
  converters.add({"aten.embedding"},
                 [](Call &call, Tensor table, Tensor index) {
                   return table.getType().getRank() == 2
                              ? lookUp(call, table, {0}, index)
                              : call.refuse("its table is no matrix");
                 });
}
