// RUN: opmath-opt %s --opmath-cpu-choose-schedules=cpu=haswell | FileCheck %s --check-prefixes=CHECK,AVX2
// RUN: opmath-opt %s --opmath-cpu-choose-schedules=cpu=sapphirerapids | FileCheck %s --check-prefixes=CHECK,AMX

// One row streams a weight that is dense along K.
// CHECK-LABEL: @one_row
// CHECK:         schedules = [#opmath_plan.schedule<kind = stream, tile_m = 1, tile_n = 1024, block_m = 1, block_n = 4>]
func.func @one_row(%x: tensor<1x512xbf16>, %w: tensor<512x256xbf16> {opmath_plan.strides = array<i64: 1, 512>})
    -> tensor<1x256xf32> attributes {opmath_plan.kernel} {
  %0 = opmath_plan.product %x, %w : (tensor<1x512xbf16>, tensor<512x256xbf16>) -> tensor<1x256xf32>
  return %0 : tensor<1x256xf32>
}

// CHECK-LABEL: @dense_columns
// CHECK:         schedules = [#opmath_plan.schedule<kind = direct, tile_m = 2, {{.*}} k_step = 16>]
func.func @dense_columns(%x: tensor<2x512xbf16>, %w: tensor<512x256xbf16>) -> tensor<2x256xf32>
    attributes {opmath_plan.kernel} {
  %0 = opmath_plan.product %x, %w : (tensor<2x512xbf16>, tensor<512x256xbf16>) -> tensor<2x256xf32>
  return %0 : tensor<2x256xf32>
}

// Dynamic rows get several, and the one after AMX's is for a process that may not use it.
// CHECK-LABEL: @any_rows
// CHECK:         schedules = [#opmath_plan.schedule<kind = direct, max_rows = 16,
// AMX-SAME:      <kind = staged, matrix = true, {{[^>]*}} block_m = 32, block_n = 32, k_step = 256>,
// AMX-SAME:      <kind = staged, tile_m = 192, tile_n = 256, block_m = 6, block_n = 64, k_step = 128>]
// AVX2-SAME:     <kind = staged, tile_m = 132, tile_n = 256, block_m = 6, block_n = 16, k_step = 256>]
func.func @any_rows(%m: index, %x: tensor<?x512xbf16> {opmath.sizes = affine_map<()[m] -> (m, 512)>},
                    %w: tensor<512x256xbf16>) -> tensor<?x256xf32> attributes {opmath_plan.kernel} {
  %0 = opmath_plan.product %x, %w {opmath.sizes = [affine_map<()[m] -> (m, 256)>]}
      : (tensor<?x512xbf16>, tensor<512x256xbf16>) -> tensor<?x256xf32>
  return %0 : tensor<?x256xf32>
}

// AMX would round f32.
// CHECK-LABEL: @single_precision
// CHECK:         schedules = [#opmath_plan.schedule<kind = staged, tile_m = {{[^>]*}}>]
func.func @single_precision(%x: tensor<64x512xf32>, %w: tensor<512x256xf32>) -> tensor<64x256xf32>
    attributes {opmath_plan.kernel} {
  %0 = opmath_plan.product %x, %w : (tensor<64x512xf32>, tensor<512x256xf32>) -> tensor<64x256xf32>
  return %0 : tensor<64x256xf32>
}

// CHECK-LABEL: @one_query
// CHECK:         schedules = [#opmath_plan.schedule<kind = stream, tile_m = 1>]
func.func @one_query(%q: tensor<1x64xbf16>, %k: tensor<99x64xbf16>) -> tensor<1x64xbf16> attributes {opmath_plan.kernel} {
  %0 = opmath.attention %q, %k, %k {scale = 1.0} : (tensor<1x64xbf16>, tensor<99x64xbf16>, tensor<99x64xbf16>) -> tensor<1x64xbf16>
  return %0 : tensor<1x64xbf16>
}

// CHECK-LABEL: @many_queries
// AVX2:          schedules = [#opmath_plan.schedule<kind = staged, tile_m = 16, k_step = 64>]
// AMX:           schedules = [#opmath_plan.schedule<kind = staged, matrix = true, tile_m = 32, k_step = 64>,
func.func @many_queries(%q: tensor<99x64xbf16>) -> tensor<99x64xbf16> attributes {opmath_plan.kernel} {
  %0 = opmath.attention %q, %q, %q {scale = 1.0} : (tensor<99x64xbf16>, tensor<99x64xbf16>, tensor<99x64xbf16>) -> tensor<99x64xbf16>
  return %0 : tensor<99x64xbf16>
}
