// RUN: opmath-opt %s --opmath-nvvm-choose-schedules | FileCheck %s

// CHECK-LABEL: @one_row
// CHECK:         schedules = [#opmath_plan.schedule<kind = stream, matrix = true, tile_m = 8, tile_n = 16, block_m = 8, block_n = 16, splits = 4>]
func.func @one_row(%x: tensor<1x512xbf16> {opmath_plan.alignment = 16},
                   %w: tensor<512x256xbf16> {opmath_plan.alignment = 16, opmath_plan.strides = array<i64: 1, 512>})
    -> tensor<1x256xf32> attributes {opmath_plan.kernel} {
  %0 = opmath_plan.product %x, %w : (tensor<1x512xbf16>, tensor<512x256xbf16>) -> tensor<1x256xf32>
  return %0 : tensor<1x256xf32>
}

// CHECK-LABEL: @any_rows
// CHECK:         schedules = [#opmath_plan.schedule<kind = stream, matrix = true, max_rows = 8,
// CHECK-SAME:    <kind = stream, matrix = true, max_rows = 16,
// CHECK-SAME:    <kind = staged, matrix = true, max_rows = 64,
// CHECK-SAME:    <kind = staged, matrix = true, tile_m = 32, {{.*}} k_step = 128, stages = 4, splits = 4>]
func.func @any_rows(%m: index, %x: tensor<?x512xbf16> {opmath.sizes = affine_map<()[m] -> (m, 512)>, opmath_plan.alignment = 16},
                    %w: tensor<512x256xbf16> {opmath_plan.alignment = 16, opmath_plan.strides = array<i64: 1, 512>})
    -> tensor<?x256xf32> attributes {opmath_plan.kernel} {
  %0 = opmath_plan.product %x, %w {opmath.sizes = [affine_map<()[m] -> (m, 256)>]}
      : (tensor<?x512xbf16>, tensor<512x256xbf16>) -> tensor<?x256xf32>
  return %0 : tensor<?x256xf32>
}

// Tensor cores would round f32.
// CHECK-LABEL: @single_precision
// CHECK:         schedules = [#opmath_plan.schedule<kind = staged, tile_m = 32,
func.func @single_precision(%x: tensor<64x512xf32>, %w: tensor<512x256xf32>) -> tensor<64x256xf32>
    attributes {opmath_plan.kernel} {
  %0 = opmath_plan.product %x, %w : (tensor<64x512xf32>, tensor<512x256xf32>) -> tensor<64x256xf32>
  return %0 : tensor<64x256xf32>
}

// CHECK-LABEL: @one_query
// CHECK:         schedules = [#opmath_plan.schedule<kind = stream, matrix = true, tile_m = 16, k_step = 32, splits = 4>]
func.func @one_query(%q: tensor<1x64xbf16>, %k: tensor<99x64xbf16>) -> tensor<1x64xbf16> attributes {opmath_plan.kernel} {
  %0 = opmath.attention %q, %k, %k {scale = 1.0} : (tensor<1x64xbf16>, tensor<99x64xbf16>, tensor<99x64xbf16>) -> tensor<1x64xbf16>
  return %0 : tensor<1x64xbf16>
}

// CHECK-LABEL: @many_queries
// CHECK:         schedules = [#opmath_plan.schedule<kind = staged, matrix = true, tile_m = 64, k_step = 64, stages = 2>]
func.func @many_queries(%q: tensor<99x64xbf16>) -> tensor<99x64xbf16> attributes {opmath_plan.kernel} {
  %0 = opmath.attention %q, %q, %q {scale = 1.0} : (tensor<99x64xbf16>, tensor<99x64xbf16>, tensor<99x64xbf16>) -> tensor<99x64xbf16>
  return %0 : tensor<99x64xbf16>
}
