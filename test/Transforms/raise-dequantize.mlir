// RUN: opmath-opt %s --opmath-raise-dequantize | FileCheck %s

// CHECK-LABEL: @groups
// CHECK-NEXT:    %[[Q:.*]] = opmath.reshape %arg0
// CHECK-NEXT:    %[[W:.*]] = opmath.dequantize %[[Q]], %arg1, %arg2 {difference_type = bf16}
// CHECK-NEXT:    return %[[W]]
func.func @groups(%q: tensor<4x64xi8>, %s: tensor<4x2x1xbf16>, %z: tensor<4x2x1xi8>) -> tensor<4x2x32xbf16> {
  %0 = opmath.cast %q : tensor<4x64xi8> to tensor<4x64xbf16>
  %1 = opmath.reshape %0 : (tensor<4x64xbf16>) -> tensor<4x2x32xbf16>
  %2 = opmath.cast %z : tensor<4x2x1xi8> to tensor<4x2x1xbf16>
  %3 = opmath.sub %1, %2 : (tensor<4x2x32xbf16>, tensor<4x2x1xbf16>) -> tensor<4x2x32xbf16>
  %4 = opmath.mul %3, %s : (tensor<4x2x32xbf16>, tensor<4x2x1xbf16>) -> tensor<4x2x32xbf16>
  return %4 : tensor<4x2x32xbf16>
}

// CHECK-LABEL: @scale_on_the_left
// CHECK:         opmath.dequantize %arg0, %{{.*}} (tensor<4x8xf8E4M3FN>, tensor<1x8xf32>)
func.func @scale_on_the_left(%q: tensor<4x8xf8E4M3FN>, %s: tensor<8xf32>) -> tensor<4x8xf32> {
  %0 = opmath.cast %q : tensor<4x8xf8E4M3FN> to tensor<4x8xf32>
  %1 = opmath.mul %s, %0 : (tensor<8xf32>, tensor<4x8xf32>) -> tensor<4x8xf32>
  return %1 : tensor<4x8xf32>
}

// CHECK-LABEL: @not_a_scale
// CHECK-NOT:     opmath.dequantize
func.func @not_a_scale(%q: tensor<4x8xi8>, %x: tensor<4x8xf32>) -> tensor<4x8xf32> {
  %0 = opmath.mul %q, %x : (tensor<4x8xi8>, tensor<4x8xf32>) -> tensor<4x8xf32>
  return %0 : tensor<4x8xf32>
}

// Only a sum may read a weight that is rounded differently.
// CHECK-LABEL: @divided_for_a_product
// CHECK:         %[[S:.*]] = opmath.div {{.*}} -> tensor<1x8xf32>
// CHECK:         %[[W:.*]] = opmath.dequantize %arg0, %[[S]]
// CHECK:         opmath.matmul %arg2, %[[W]]
func.func @divided_for_a_product(%q: tensor<4x8xi8>, %s: tensor<1x8xf32>, %x: tensor<2x4xf32>) -> tensor<2x8xf32> {
  %w = opmath.div %q, %s : (tensor<4x8xi8>, tensor<1x8xf32>) -> tensor<4x8xf32>
  %y = opmath.matmul %x, %w : (tensor<2x4xf32>, tensor<4x8xf32>) -> tensor<2x8xf32>
  return %y : tensor<2x8xf32>
}

// CHECK-LABEL: @divided_for_a_result
// CHECK-NOT:     opmath.dequantize
func.func @divided_for_a_result(%q: tensor<4x8xi8>, %s: tensor<1x8xf32>) -> tensor<4x8xf32> {
  %w = opmath.div %q, %s : (tensor<4x8xi8>, tensor<1x8xf32>) -> tensor<4x8xf32>
  return %w : tensor<4x8xf32>
}

// CHECK-LABEL: @shifted_to_unsigned
// CHECK-NOT:     opmath.sum
// CHECK:         opmath.bitcast {{.*}} to tensor<2x4xi8>
// CHECK:         opmath.matmul
// CHECK-NEXT:    return
func.func @shifted_to_unsigned(%a: tensor<2x4xui8>, %q: tensor<4x8xi8>) -> tensor<2x8xi32> {
  %half = arith.constant 128 : i64
  %x = opmath.cast %a : tensor<2x4xui8> to tensor<2x4xi32>
  %w = opmath.cast %q : tensor<4x8xi8> to tensor<4x8xi32>
  %0 = opmath.matmul %x, %w : (tensor<2x4xi32>, tensor<4x8xi32>) -> tensor<2x8xi32>
  %1 = opmath.sum %w {dim = array<i64: 0>} : (tensor<4x8xi32>) -> tensor<1x8xi64>
  %2 = opmath.cast %1 : tensor<1x8xi64> to tensor<1x8xi32>
  %3 = opmath.mul %2, %half : (tensor<1x8xi32>, i64) -> tensor<1x8xi32>
  %4 = opmath.sub %0, %3 : (tensor<2x8xi32>, tensor<1x8xi32>) -> tensor<2x8xi32>
  return %4 : tensor<2x8xi32>
}
