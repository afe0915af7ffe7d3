// RUN: opmath-opt %s --opmath-nvvm-choose-schedules=chip=sm_80 | FileCheck %s --check-prefixes=CHECK,SM80
// RUN: opmath-opt %s --opmath-nvvm-choose-schedules=chip=sm_90a | FileCheck %s --check-prefixes=CHECK,SM90

!offsets = tensor<12582912xi8, #opmath_plan.format<[4096, 4096], bits = 5, code = i8, group = 32, scale = f16, offset = f16, lanes = 1, depth = 2>>
!table = tensor<8912960xi8, #opmath_plan.format<[4096, 4096], bits = 4, code = f32, table = true, group = 64, scale = f16, lanes = 1, depth = 2>>

// CHECK-LABEL: @one_row
// CHECK:         <kind = stream, matrix = true, tile_m = 8, tile_n = 16, block_m = 8, block_n = 16, splits = 8>
func.func @one_row(%x: tensor<1x4096xf16> {opmath_plan.alignment = 16}, %w: !offsets {opmath_plan.alignment = 16})
    -> tensor<1x4096xf32> attributes {opmath_plan.kernel} {
  %0 = opmath_plan.product %x, %w {may_round} : (tensor<1x4096xf16>, !offsets) -> tensor<1x4096xf32>
  return %0 : tensor<1x4096xf32>
}

// Five bits need 128 codes to fill whole vectors.
// CHECK-LABEL: @many_rows
// SM80:          <kind = staged, matrix = true, {{.*}} k_step = 128,
// SM90:          <kind = specialized, matrix = true, {{.*}} k_step = 128,
func.func @many_rows(%x: tensor<512x4096xf16> {opmath_plan.alignment = 16}, %w: !offsets {opmath_plan.alignment = 16})
    -> tensor<512x4096xf32> attributes {opmath_plan.kernel} {
  %0 = opmath_plan.product %x, %w {may_round} : (tensor<512x4096xf16>, !offsets) -> tensor<512x4096xf32>
  return %0 : tensor<512x4096xf32>
}

// CHECK-LABEL: @table
// SM80:          <kind = stream, matrix = true, tile_m = 16,
// SM90:          <kind = specialized, matrix = true, tile_m = 16, {{.*}} k_step = 128,
func.func @table(%x: tensor<16x4096xf16> {opmath_plan.alignment = 16}, %w: !table {opmath_plan.alignment = 16})
    -> tensor<16x4096xf32> attributes {opmath_plan.kernel} {
  %0 = opmath_plan.product %x, %w {may_round} : (tensor<16x4096xf16>, !table) -> tensor<16x4096xf32>
  return %0 : tensor<16x4096xf32>
}

// Tensor cores would round the table's entries.
// CHECK-LABEL: @exact_table
// CHECK:         <kind = staged, tile_m =
func.func @exact_table(%x: tensor<16x4096xf16> {opmath_plan.alignment = 16}, %w: !table {opmath_plan.alignment = 16})
    -> tensor<16x4096xf32> attributes {opmath_plan.kernel} {
  %0 = opmath_plan.product %x, %w : (tensor<16x4096xf16>, !table) -> tensor<16x4096xf32>
  return %0 : tensor<16x4096xf32>
}
