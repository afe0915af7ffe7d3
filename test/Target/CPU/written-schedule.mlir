// RUN: opmath-compile %s --emit=asm --cpu=haswell -o - | FileCheck %s --implicit-check-not=vfmadd
// RUN: opmath-compile %s --emit=asm --cpu=haswell --mlir-print-ir-after=opmath-cpu-choose-schedules -o - 2>&1 | FileCheck %s --check-prefix=PRINT

// A schedule in the source is obeyed: 3 rows by one register, for 4 terms in each turn of the loop.
// CHECK-COUNT-12: vfmadd
// PRINT: block_m = 3, block_n = 8
#narrow = #opmath_plan.schedule<kind = staged, tile_m = 48, tile_n = 64, block_m = 3, block_n = 8, k_step = 64>
func.func @main(%x: tensor<96x256xf32>, %w: tensor<256x128xf32>) -> tensor<96x128xf32> {
  %0 = opmath.matmul %x, %w {opmath_plan.schedules = [#narrow]} : (tensor<96x256xf32>, tensor<256x128xf32>) -> tensor<96x128xf32>
  return %0 : tensor<96x128xf32>
}
