//===- Packing.cpp - The layout of a frozen weight ------------------------===//

#include "Packing.h"

#include "opmath/Conversion/Elements.h"
#include "opmath/Plan/Layout.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::cpu;

PackedLayout::PackedLayout(const Weight &weight, int64_t depth,
                           const Processor &cpu)
    : lanes(cpu.getVectorBytes() / 4), depth(depth),
      laneRows(weight.least ? kNibbleRows : depth),
      rowBytes(weight.least ? lanes / 2
                            : lanes * getElementBytes(weight.getCodeType())),
      groupRows(weight.getGroupSize()) {
  SmallVector<int64_t> shape = weight.getShape();
  batches = ShapedType::getNumElements(ArrayRef(shape).drop_back(2));
  strips = llvm::alignTo(shape.back(), kMaxBlockVectors * lanes) / lanes;
  int64_t groups = shape.end()[-2] / groupRows;
  if (weight.hasGroups()) {
    scaleBytes = getElementBytes(getElementTypeOrSelf(weight.scale));
    if (weight.zeroPoint)
      zeroPointBytes = getElementBytes(getElementTypeOrSelf(weight.zeroPoint));
  } else if (laneRows > 1) {
    groupRows = llvm::alignTo(groupRows, kIntegerRows);
  }
  groupBytes = lanes * (scaleBytes + zeroPointBytes) + groupRows * rowBytes;
  stripBytes = groups * groupBytes;
}

Expr PackedLayout::locateGroup(Expr batch, Expr k, Expr n) const {
  Expr number = n.apply<arith::DivUIOp>(lanes);
  Expr strip = batch * strips + number.apply<arith::DivUIOp>(kMaxBlockVectors) +
               number.apply<arith::RemUIOp>(kMaxBlockVectors) *
                   (strips / kMaxBlockVectors);
  if (groupBytes == stripBytes)
    return strip * stripBytes;
  return strip * stripBytes + k.apply<arith::DivUIOp>(groupRows) * groupBytes;
}

Expr PackedLayout::locateCodes(Expr batch, Expr k, Expr n) const {
  Expr row = groupBytes == stripBytes ? k : k.apply<arith::RemUIOp>(groupRows);
  return locateGroup(batch, k, n) + lanes * (scaleBytes + zeroPointBytes) +
         row * rowBytes;
}

Parameters PackedLayout::locateParameters(Expr batch, Expr k, Expr n) const {
  Expr group = locateGroup(batch, k, n);
  return {group, group + lanes * scaleBytes};
}

Expr PackedLayout::loadCode(const Buffer &bytes, const Weight &weight,
                            Expr batch, Expr k, Expr n) const {
  Expr row = k % laneRows;
  Expr lane = locateCodes(batch, k - row, n) +
              n % lanes * (laneRows * rowBytes / lanes);
  Type type = weight.getCodeType();
  if (!weight.least) {
    Expr code = loadPacked(bytes, lane + row * getElementBytes(type), 1, type);
    return reduceLanes(code.bits(), nullptr).bitcast(getSignlessType(type));
  }
  Expr nibble = depth == 2 ? row % 2 * 4 + row / 2 : row % 4 * 2 + row / 4;
  Expr byte = bytes.load(lane + nibble / 2, Lanes::scalar());
  return ((nibble & 1).equals(0).select(byte, byte >> 4) & 15) + *weight.least;
}

Expr cpu::loadPacked(const Buffer &bytes, Expr position, int64_t lanes,
                     Type element) {
  int64_t size = getElementBytes(element);
  return reinterpret(bytes.load(position, Lanes::full(lanes * size)),
                     position.getBuilder().getIntegerType(8 * size))
      .bitcast(getSignlessType(element));
}

namespace {
class Packer {
public:
  Packer(Kernel &kernel, plan::PackOp op)
      : kernel(kernel), op(op), decoder(kernel, Weight::of(op)),
        layout(decoder.weight, op.getDepth(), kernel.cpu),
        shape(decoder.weight.getShape()), sizeK(shape.end()[-2]) {}

  void emit();

private:
  void packColumns(Expr batch, Expr n);
  void packSquare(Expr batch, Expr k, Expr n, Lanes part);
  Expr encode(Expr codes, Expr isUsed);
  void store(Expr value, Expr position);

  Kernel &kernel;
  plan::PackOp op;
  Decoder decoder;
  PackedLayout layout;
  SmallVector<int64_t> shape;
  int64_t sizeK;
};
} // namespace

void Packer::store(Expr value, Expr position) {
  Expr bytes = reinterpret(value.bits(), kernel.b.getI8Type());
  kernel.getBuffer(op).store(bytes, position, Lanes::full(bytes.getLanes()));
}

/// Makes each `laneRows` of the codes one integer.
Expr Packer::encode(Expr codes, Expr isUsed) {
  ImplicitLocOpBuilder &b = kernel.b;
  if (!decoder.weight.least)
    return reinterpret(codes.bits(),
                       b.getIntegerType(layout.laneRows * codes.getWidth()));
  Expr nibbles = isUsed.select(codes - *decoder.weight.least, 0);
  kernel.reportIf(nibbles.compare(arith::CmpIPredicate::ugt, 15), op);
  if (layout.depth == 2)
    nibbles = pickLanes(
        nibbles, nibbles,
        llvm::map_to_vector(llvm::seq(nibbles.getLanes()), [](int64_t row) {
          return row / 8 * 8 + row % 8 / 2 + row % 2 * 4;
        }));
  Expr words = reinterpret(nibbles, b.getI32Type());
  return takeEvery(words, 0, 2) | (takeEvery(words, 1, 2) << 4);
}

void Packer::packSquare(Expr batch, Expr k, Expr n, Lanes part) {
  Exprs square;
  for (int64_t lane : llvm::seq(layout.lanes))
    square.push_back(
        encode(decoder.loadCodes(k, (n + lane).atMost(shape.back() - 1), part),
               part.getMask(kernel.b)));
  transpose(square);
  for (int64_t row = 0; row < part.active; row += layout.laneRows)
    store(square[row / layout.laneRows], layout.locateCodes(batch, k + row, n));
}

void Packer::packColumns(Expr batch, Expr n) {
  Expr zero = kernel.index(0);
  int64_t width = layout.lanes * layout.laneRows;
  if (decoder.getDenseAxis() == Axis::K)
    emitVectorLoop(zero, zero + sizeK, sizeK, width,
                   [&](Expr k, Lanes part) { packSquare(batch, k, n, part); });
  else
    emitLoop(zero, zero + sizeK, layout.laneRows, [&](Expr k) {
      Lanes all = Lanes::full(width);
      Expr isUsed =
          all.getSteps(kernel.b) <
          broadcast((n.like(shape.back()) - n) * layout.laneRows, all);
      store(encode(decoder.loadAcross(k, n, layout.lanes, layout.laneRows),
                   isUsed),
            layout.locateCodes(batch, k, n));
    });

  if (!decoder.weight.hasGroups())
    return;
  emitLoop(zero, zero + sizeK, layout.groupRows, [&](Expr k) {
    Parameters values = decoder.loadParametersAcross(k, n, layout.lanes);
    Parameters places = layout.locateParameters(batch, k, n);
    Lanes lanes = Lanes::full(layout.lanes);
    store(broadcast(values.scale, lanes), places.scale);
    if (values.zeroPoint)
      store(broadcast(values.zeroPoint, lanes), places.zeroPoint);
  });
}

void Packer::emit() {
  std::array<Size, 2> counts = {layout.batches, layout.strips};
  kernel.setTasks(counts[0] * counts[1], 4 * sizeK);
  emitLoop(kernel.getFirstTask(), kernel.getEndTask(), 1, [&](Expr task) {
    Exprs position = delinearize(task, counts);
    decoder.setBatch(
        delinearize(position[0], toSizes(ArrayRef(shape).drop_back(2))));
    packColumns(position[0], position[1] * layout.lanes);
  });
}

void cpu::emitPack(Kernel &kernel, plan::PackOp op) {
  Packer(kernel, op).emit();
}
