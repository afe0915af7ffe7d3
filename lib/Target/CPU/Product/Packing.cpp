//===- Packing.cpp - The kernel that packs a weight -----------------------===//

#include "Packing.h"

#include "../../Common/PackedWeight.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::cpu;
using plan::kIntegerRows;

namespace {
class Packer {
public:
  Packer(Kernel &kernel, plan::PackOp op)
      : kernel(kernel), op(op),
        packed(plan::Format::of(op.getFormat()), kernel.getBuffer(op)),
        format(packed.format), zero(kernel.index(0)),
        codes(kernel.allocateScratch(kernel.b.getI32Type(),
                                     {kIntegerRows * format.lanes})) {}

  void emit();

private:
  Exprs getCoordinates(Expr k, Expr column) const;
  Expr readAcross(Value tensor, Expr k);
  Exprs readCodesByRow(Expr k);
  Exprs readCodesByColumn(Expr k);
  void packCodes(Expr k);
  void packParameters();

  Kernel &kernel;
  plan::PackOp op;
  PackedWeight packed;
  const plan::Format &format;
  Expr zero;
  /// Scratch for `kIntegerRows` of a strip, so that the code that computes them
  /// is emitted once.
  Buffer codes;
  /// The current strip.
  Exprs batch;
  Expr matrix, n;
};
} // namespace

Exprs Packer::getCoordinates(Expr k, Expr column) const {
  Exprs coordinates = batch;
  coordinates.append({k, column});
  return coordinates;
}

/// `width` lanes from `first` on, of a dimension of `size`.
static Lanes getLanesWithin(Expr first, int64_t width, int64_t size) {
  return {width, width, size % width == 0 ? Expr() : first.like(size) - first};
}

/// Reads the current strip's part of row `k`. A padding strip past the last
/// column repeats the last strip.
Expr Packer::readAcross(Value tensor, Expr k) {
  int64_t columns = format.shape.back();
  Expr first = n.atMost((columns - 1) / format.lanes * format.lanes);
  return kernel.read(tensor, getCoordinates(k, first), batch.size() + 1,
                     getLanesWithin(first, format.lanes, columns));
}

Exprs Packer::readCodesByRow(Expr k) {
  Lanes full = Lanes::full(format.lanes);
  emitLoop(zero, zero + kIntegerRows, 1, [&](Expr row) {
    Expr values =
        readAcross(op.getCodes(), (k + row).atMost(format.getRows() - 1));
    codes.store((k + row < format.getRows()).select(values, 0),
                row * format.lanes, full);
  });
  return llvm::map_to_vector<4>(llvm::seq(kIntegerRows), [&](int64_t row) {
    return codes.load(zero + row * format.lanes, full);
  });
}

Exprs Packer::readCodesByColumn(Expr k) {
  emitLoop(zero, zero + format.lanes, 1, [&](Expr lane) {
    Expr column = (n + lane).atMost(format.shape.back() - 1);
    codes.store(kernel.read(op.getCodes(), getCoordinates(k, column),
                            batch.size(),
                            getLanesWithin(k, kIntegerRows, format.getRows())),
                lane * kIntegerRows, Lanes::full(kIntegerRows));
  });
  Exprs rows;
  for (int64_t first = 0; first < kIntegerRows; first += format.lanes) {
    for (int64_t lane : llvm::seq(format.lanes))
      rows.push_back(codes.load(zero + (lane * kIntegerRows + first),
                                Lanes::full(format.lanes)));
    transpose(MutableArrayRef(rows).take_back(format.lanes));
  }
  return rows;
}

void Packer::packCodes(Expr k) {
  auto generate = op.getCodes().getDefiningOp<plan::GenerateOp>();
  Exprs rows = generate && generate.getVectorDim() == batch.size()
                   ? readCodesByColumn(k)
                   : readCodesByRow(k);
  int64_t unit = format.getUnitRows(), stored = format.countStoredRows();
  for (int64_t row = 0; row < kIntegerRows; row += unit)
    emitIf(stored % kIntegerRows == 0 ? zero.equals(0) : k + row < stored, [&] {
      packed.storeUnit(ArrayRef(rows).slice(row, unit),
                       packed.locateUnit({matrix, k + row, n}));
    });
}

void Packer::packParameters() {
  for (auto [which, tensor] :
       llvm::zip(format.getParameters(), op.getParameters())) {
    int64_t rows = format.getRowsOf(which);
    emitLoop(zero, zero + format.getRows() / rows, 1, [&](Expr number) {
      packed.store(readAcross(tensor, number),
                   packed.locate(which, {matrix, number * rows, n}));
    });
  }
  if (!format.hasTable)
    return;
  emitLoop(zero, n.equals(0).select(zero + format.countTableEntries(), 0), 1,
           [&](Expr entry) {
             Exprs coordinates = batch;
             coordinates.push_back(entry);
             packed.store(kernel.read(op.getParameters().back(), coordinates,
                                      batch.size(), Lanes::full(1)),
                          packed.locateTable(matrix) + entry * 4);
           });
}

void Packer::emit() {
  std::array<Size, 2> counts = {format.countMatrices(), format.countStrips()};
  kernel.setTasks(counts[0] * counts[1], 8 * format.getRows());
  emitLoop(kernel.getFirstTask(), kernel.getEndTask(), 1, [&](Expr task) {
    Exprs position = delinearize(task, counts);
    matrix = position[0];
    n = position[1] * format.lanes;
    batch = delinearize(matrix, toSizes(ArrayRef(format.shape).drop_back(2)));
    emitLoop(zero, zero + format.getRows(), kIntegerRows,
             [&](Expr k) { packCodes(k); });
    packParameters();
  });
}

void cpu::emitPack(Kernel &kernel, plan::PackOp op) {
  Packer(kernel, op).emit();
}
