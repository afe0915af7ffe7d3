// RUN: opmath-opt %s --opmath-sink-dequantize | FileCheck %s

!codes = tensor<6x64xi8>
!grid = tensor<6x2xf32>
!weight = tensor<6x64xf32>

// CHECK-LABEL: @permute
// CHECK:         %[[W:.*]] = opmath.dequantize {{.*}} (tensor<64x6xi8>, tensor<2x6xf32>, tensor<2x6xf32>)
// CHECK-NEXT:    return %[[W]]
func.func @permute(%q: !codes, %s: !grid, %z: !grid) -> tensor<64x6xf32> {
  %w = opmath.dequantize %q, %s, %z : (!codes, !grid, !grid) -> !weight
  %0 = opmath.permute %w {dims = array<i64: 1, 0>} : (!weight) -> tensor<64x6xf32>
  return %0 : tensor<64x6xf32>
}

// CHECK-LABEL: @reshape_slice_expand
// CHECK:         %[[W:.*]] = opmath.dequantize {{.*}} (tensor<5x2x6x32xi8>, tensor<1x2x6x1xf32>)
// CHECK-NEXT:    return %[[W]]
func.func @reshape_slice_expand(%q: !codes, %s: !grid) -> tensor<5x2x6x32xf32> {
  %w = opmath.dequantize %q, %s : (!codes, !grid) -> !weight
  %0 = opmath.reshape %w : (!weight) -> tensor<2x6x32xf32>
  %1 = opmath.slice %0 {dim = 2, start = 0, end = 32, step = 1} : (tensor<2x6x32xf32>) -> tensor<2x6x32xf32>
  %2 = opmath.expand %1 : (tensor<2x6x32xf32>) -> tensor<5x2x6x32xf32>
  return %2 : tensor<5x2x6x32xf32>
}

// CHECK-LABEL: @slice_of_whole_blocks
// CHECK:         opmath.slice %arg1 {dim = 1 : i64, end = 2 : i64, start = 1 : i64
// CHECK-NEXT:    opmath.dequantize
func.func @slice_of_whole_blocks(%q: !codes, %s: !grid) -> tensor<6x32xf32> {
  %w = opmath.dequantize %q, %s : (!codes, !grid) -> !weight
  %0 = opmath.slice %w {dim = 1, start = 32, end = 64, step = 1} : (!weight) -> tensor<6x32xf32>
  return %0 : tensor<6x32xf32>
}

// The blocks are cut into smaller ones.
// CHECK-LABEL: @views_across_blocks
// CHECK:         opmath.dequantize {{.*}} (tensor<6x40xi8>, tensor<6x5xf32>)
// CHECK:         opmath.dequantize {{.*}} (tensor<8x48xi8>, tensor<8x3xf32>)
func.func @views_across_blocks(%q: !codes, %s: !grid) -> (tensor<6x40xf32>, tensor<8x48xf32>) {
  %w = opmath.dequantize %q, %s : (!codes, !grid) -> !weight
  %0 = opmath.slice %w {dim = 1, start = 8, end = 48, step = 1} : (!weight) -> tensor<6x40xf32>
  %1 = opmath.reshape %w : (!weight) -> tensor<8x48xf32>
  return %0, %1 : tensor<6x40xf32>, tensor<8x48xf32>
}

// Only the rows that are looked up are decoded, straight to the type that is wanted.
// CHECK-LABEL: @embedding
// CHECK:         %[[W:.*]] = opmath.dequantize {{.*}} (tensor<3x64xi8>, tensor<3x1xf32>) -> tensor<3x64xbf16>
// CHECK-NEXT:    return %[[W]]
func.func @embedding(%q: !codes, %s: tensor<6x1xf32>, %rows: tensor<3x1xi64>) -> tensor<3x64xbf16> {
  %w = opmath.dequantize %q, %s : (!codes, tensor<6x1xf32>) -> !weight
  %columns = opmath.iota {dim = 0} : () -> tensor<64xi64>
  %0 = opmath.gather %w, %rows, %columns : (!weight, tensor<3x1xi64>, tensor<64xi64>) -> tensor<3x64xf32>
  %1 = opmath.cast %0 : tensor<3x64xf32> to tensor<3x64xbf16>
  return %1 : tensor<3x64xbf16>
}

// CHECK-LABEL: @any_table
// CHECK:         opmath.gather %arg0
// CHECK-NEXT:    opmath.cast
// CHECK-NEXT:    opmath.tanh {{.*}} -> tensor<3xf32>
func.func @any_table(%q: tensor<99xi8>, %rows: tensor<3xi64>) -> tensor<3xf32> {
  %0 = opmath.cast %q : tensor<99xi8> to tensor<99xf32>
  %1 = opmath.tanh %0 : (tensor<99xf32>) -> tensor<99xf32>
  %2 = opmath.gather %1, %rows : (tensor<99xf32>, tensor<3xi64>) -> tensor<3xf32>
  return %2 : tensor<3xf32>
}

// CHECK-LABEL: @padding
// CHECK:         %[[Z:.*]] = opmath.expand %arg1
// CHECK-NEXT:    %[[Q:.*]] = opmath.cat %[[Z]], %arg0
// CHECK-NEXT:    opmath.dequantize %[[Q]]
func.func @padding(%q: tensor<6xi8>, %z: tensor<i8>) -> tensor<8xf32> {
  %s = opmath.constant dense<0.5> : tensor<f32>
  %zeros = opmath.constant dense<0.0> : tensor<2xf32>
  %0 = opmath.dequantize %q, %s, %z : (tensor<6xi8>, tensor<f32>, tensor<i8>) -> tensor<6xf32>
  %1 = opmath.cat %zeros, %0 {dim = 0} : (tensor<2xf32>, tensor<6xf32>) -> tensor<8xf32>
  return %1 : tensor<8xf32>
}
