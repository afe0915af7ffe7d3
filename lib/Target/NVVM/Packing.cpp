//===- Packing.cpp - The kernel that packs a weight -----------------------===//
//
// A thread packs one unit of codes, and one value of each parameter.
//
//===----------------------------------------------------------------------===//

#include "../Common/PackedWeight.h"
#include "Schedules.h"
#include "ThreadNest.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::nvvm;

void nvvm::emitPack(Kernel &kernel, plan::PackOp op) {
  PackedWeight packed(plan::Format::of(op.getFormat()),
                      kernel.getBuffer(op).along(0));
  const plan::Format &format = packed.format;
  Sizes batchSizes = toSizes(ArrayRef(format.shape).drop_back(2));
  int64_t columns = format.shape.back(), unit = format.getUnitRows();
  // Each matrix gets enough threads for its most numerous items: units,
  // parameters or table entries.
  int64_t most =
      std::max(columns * (format.getRows() / std::min(unit, format.group)),
               format.countTableEntries());
  Team team = Team::distribute(kernel, format.countMatrices() * most, 1,
                               /*isAdjacent=*/true);
  Exprs own = delinearize(team.item, {format.countMatrices(), most});
  auto read = [&](Value tensor, ArrayRef<Expr> position) {
    Exprs coordinates = delinearize(own[0], batchSizes);
    llvm::append_range(coordinates, position);
    return broadcast(kernel.read(tensor, coordinates, 0, Lanes::scalar()),
                     Lanes::full(1));
  };
  // Runs `body` for one piece of `rows` rows of a column, if there is one left.
  auto takePiece = [&](int64_t rows, function_ref<void(Expr, StripRow)> body) {
    int64_t pieces = format.getRows() / rows;
    emitIf(team.isActive & (own[1] < columns * pieces), [&] {
      Exprs place = delinearize(own[1], {columns, pieces});
      body(place[1], {own[0], place[1] * rows, place[0]});
    });
  };

  takePiece(unit, [&](Expr, StripRow first) {
    Exprs codes;
    for (int64_t row : llvm::seq(unit))
      codes.push_back(read(op.getCodes(), {first.k + row, first.n}));
    packed.storeUnit(codes, packed.locateUnit(first));
  });
  for (auto [which, tensor] :
       llvm::zip(format.getParameters(), op.getParameters()))
    takePiece(format.getRowsOf(which), [&](Expr number, StripRow first) {
      packed.store(read(tensor, {number, first.n}),
                   packed.locate(which, first));
    });
  if (format.hasTable)
    emitIf(team.isActive & (own[1] < format.countTableEntries()), [&] {
      packed.store(read(op.getParameters().back(), own[1]),
                   packed.locateTable(own[0]) + own[1] * 4);
    });
}
