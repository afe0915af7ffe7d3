// RUN: opmath-opt %s --opmath-cpu-prepare-products | FileCheck %s
// RUN: not opmath-opt %s --opmath-cpu-prepare-products=cpu=z80 2>&1 | FileCheck %s --check-prefix=UNKNOWN
// RUN: not opmath-opt %s --opmath-cpu-prepare-products=cpu=core2 2>&1 | FileCheck %s --check-prefix=OLD

// UNKNOWN: unknown processor 'z80'
// OLD: processor 'core2' lacks AVX2, FMA or F16C

// CHECK-LABEL: @small_integers
// CHECK-NEXT:    %[[Y:.*]] = opmath_plan.product %arg0, %arg1 {{.*}} -> tensor<4x3xi32>
// CHECK-NEXT:    opmath.cast %[[Y]] : tensor<4x3xi32> to tensor<4x3xi8>
func.func @small_integers(%x: tensor<4x8xi8>, %w: tensor<8x3xi8>) -> tensor<4x3xi8> {
  %0 = opmath.fused_matmul %x, %w : (tensor<4x8xi8>, tensor<8x3xi8>) -> tensor<4x3xi8>
  return %0 : tensor<4x3xi8>
}

// CHECK-LABEL: @quantized_activations
// CHECK:         opmath_plan.product %arg0, %arg3 scale %arg4 lhs_scale %arg1 lhs_zero_point %arg2 :
func.func @quantized_activations(%q: tensor<4x8xui8>, %s: tensor<4x1xf32>, %z: tensor<4x1xui8>,
                                 %w: tensor<8x3xi8>, %t: tensor<1x3xf32>) -> tensor<4x3xf32> {
  %x = opmath.dequantize %q, %s, %z : (tensor<4x8xui8>, tensor<4x1xf32>, tensor<4x1xui8>) -> tensor<4x8xf32>
  %0 = opmath.fused_matmul %x, %w scale %t : (tensor<4x8xf32>, tensor<8x3xi8>, tensor<1x3xf32>) -> tensor<4x3xf32>
  return %0 : tensor<4x3xf32>
}

// Half a byte for each code, and the scales.
// CHECK-LABEL: @frozen_four_bits
// CHECK:         %[[P:.*]] = opmath_plan.pack %arg1 scale %arg2 {{.*}}least = -8{{.*}} -> tensor<2560xi8>
// CHECK:         opmath_plan.product {{.*}} packed %[[P]]
func.func @frozen_four_bits(%x: tensor<4x64xf32>, %w: tensor<64x64xi8> {opmath.frozen},
                            %s: tensor<2x64xf32> {opmath.frozen}) -> tensor<4x64xf32> {
  %0 = opmath.fused_matmul %x, %w scale %s {code_range = array<i64: -8, 7>}
      : (tensor<4x64xf32>, tensor<64x64xi8>, tensor<2x64xf32>) -> tensor<4x64xf32>
  return %0 : tensor<4x64xf32>
}

// CHECK-LABEL: @stored_in_four_bits
// CHECK:         %[[W:.*]] = opmath.permute %arg1
// CHECK:         opmath_plan.product %arg0, %[[W]] {table =
func.func @stored_in_four_bits(%x: tensor<4x64xf32>, %bytes: tensor<8x32xui8>) -> tensor<4x8xf32> {
  %q = opmath.unpack %bytes {values = dense<[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]> : tensor<16xi8>}
      : (tensor<8x32xui8>) -> tensor<8x64xi8>
  %w = opmath.permute %q {dims = array<i64: 1, 0>} : (tensor<8x64xi8>) -> tensor<64x8xi8>
  %0 = opmath.fused_matmul %x, %w : (tensor<4x64xf32>, tensor<64x8xi8>) -> tensor<4x8xf32>
  return %0 : tensor<4x8xf32>
}
