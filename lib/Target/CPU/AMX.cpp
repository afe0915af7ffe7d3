//===- AMX.cpp - Multiply blocks on Intel's tile unit ---------------------===//

#include "AMX.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "opmath/Plan/Layout.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::cpu;

/// The first of the registers that hold each operand. The sums are in 0 to 3.
constexpr int kLhsTile = 4, kRhsTile = 6, kTiles = 8;

MatrixUnit::MatrixUnit(Kernel &kernel) : b(kernel.b) {
  // The tile configuration holds the palette, then each tile's bytes per row as
  // 16 bits, and then each tile's rows.
  std::array<int8_t, 64> fields = {1};
  for (int tile : llvm::seq(kTiles)) {
    fields[16 + 2 * tile] = kTileRowBytes;
    fields[48 + tile] = kTileRows;
  }
  Buffer config = kernel.allocateScratch(b.getI8Type(), {64});
  auto type = VectorType::get(64, b.getI8Type());
  config.store(
      {b, arith::ConstantOp::create(
              b, DenseElementsAttr::get(type, ArrayRef<int8_t>(fields)))},
      config.offset, Lanes::full(64));
  call("ldtilecfg", {}, getAddress(config, config.offset));
}

void MatrixUnit::call(const Twine &name, ArrayRef<int> tiles,
                      ValueRange operands) {
  SmallVector<Value> arguments;
  for (int tile : tiles)
    arguments.push_back(Expr::constant(b, b.getI8Type(), tile));
  llvm::append_range(arguments, operands);
  LLVM::CallIntrinsicOp::create(b, b.getStringAttr("llvm.x86." + name),
                                arguments);
}

Value MatrixUnit::getAddress(const Buffer &buffer, Expr position) {
  Expr start(b,
             memref::ExtractAlignedPointerAsIndexOp::create(b, buffer.memref));
  Expr address = start + position * getElementBytes(buffer.element);
  return LLVM::IntToPtrOp::create(
      b, b.getType<LLVM::LLVMPointerType>(),
      Value(address.to<arith::IndexCastOp>(b.getI64Type())));
}

/// Loads or stores the tile that is `down` and `across` tiles into `view`.
void MatrixUnit::transfer(StringRef name, int tile, const MatrixView &view,
                          int64_t down, int64_t across) {
  int64_t bytes = getElementBytes(view.buffer.element);
  Expr position = view.position + (down * kTileRows * view.stride +
                                   across * kTileRowBytes / bytes);
  call(name, tile,
       {getAddress(view.buffer, position),
        Expr::constant(b, b.getI64Type(), view.stride * bytes)});
}

void MatrixUnit::release() { call("tilerelease", {}); }

void MatrixUnit::zeroSums() {
  for (int tile : llvm::seq(kLhsTile))
    call("tilezero", tile);
}

void MatrixUnit::loadSums(const MatrixView &sums) {
  for (int tile : llvm::seq(kLhsTile))
    transfer("tileloadd64", tile, sums, tile / 2, tile % 2);
}

void MatrixUnit::storeSums(const MatrixView &sums) {
  for (int tile : llvm::seq(kLhsTile))
    transfer("tilestored64", tile, sums, tile / 2, tile % 2);
}

void MatrixUnit::multiply(const MatrixView &lhs, const MatrixView &rhs) {
  auto getSign = [](const MatrixView &view) {
    return view.buffer.element.isUnsignedInteger() ? "u" : "s";
  };
  std::string name =
      lhs.buffer.element.isBF16()
          ? "tdpbf16ps"
          : (Twine("tdpb") + getSign(lhs) + getSign(rhs) + "d").str();
  for (int row : {0, 1}) {
    // The hint keeps the rows from pushing `rhs` out of the first-level cache.
    transfer("tileloaddt164", kLhsTile + row, lhs, row, 0);
    for (int column : {0, 1}) {
      if (row == 0)
        transfer("tileloadd64", kRhsTile + column, rhs, 0, column);
      call(name, {2 * row + column, kLhsTile + row, kRhsTile + column});
    }
  }
}
