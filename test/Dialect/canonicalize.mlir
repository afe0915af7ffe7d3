// RUN: opmath-opt %s --canonicalize --cse | FileCheck %s

// Dequantize is pure.
// CHECK-LABEL: @duplicate_and_dead_dequantize
// CHECK-NEXT:    %[[W:.*]] = opmath.dequantize
// CHECK-NEXT:    return %[[W]], %[[W]]
func.func @duplicate_and_dead_dequantize(%q: tensor<4xf8E4M3FN>, %s: tensor<f32>)
    -> (tensor<4xf32>, tensor<4xf32>) {
  %0 = opmath.dequantize %q, %s : (tensor<4xf8E4M3FN>, tensor<f32>) -> tensor<4xf32>
  %1 = opmath.dequantize %q, %s : (tensor<4xf8E4M3FN>, tensor<f32>) -> tensor<4xf32>
  %dead = opmath.dequantize %q, %s : (tensor<4xf8E4M3FN>, tensor<f32>) -> tensor<4xf16>
  return %0, %1 : tensor<4xf32>, tensor<4xf32>
}

// CHECK-LABEL: @views_that_cancel
// CHECK-NEXT:    return %arg0
func.func @views_that_cancel(%x: tensor<2x3x4xf32>) -> tensor<2x3x4xf32> {
  %0 = opmath.permute %x {dims = array<i64: 1, 2, 0>} : (tensor<2x3x4xf32>) -> tensor<3x4x2xf32>
  %1 = opmath.permute %0 {dims = array<i64: 2, 0, 1>} : (tensor<3x4x2xf32>) -> tensor<2x3x4xf32>
  %2 = opmath.reshape %1 : (tensor<2x3x4xf32>) -> tensor<24xf32>
  %3 = opmath.reshape %2 : (tensor<24xf32>) -> tensor<2x3x4xf32>
  return %3 : tensor<2x3x4xf32>
}

// CHECK-LABEL: @square_transpose_stays
// CHECK-NEXT:    opmath.permute
func.func @square_transpose_stays(%x: tensor<3x3xf32>) -> tensor<3x3xf32> {
  %0 = opmath.permute %x {dims = array<i64: 1, 0>} : (tensor<3x3xf32>) -> tensor<3x3xf32>
  return %0 : tensor<3x3xf32>
}
