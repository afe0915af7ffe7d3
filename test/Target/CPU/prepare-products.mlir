// RUN: opmath-opt %s --opmath-inline-operands --opmath-cpu-prepare-products=cpu=haswell \
// RUN:     --mlir-print-local-scope | FileCheck %s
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
// CHECK:         opmath.guard {{.*}}"a weight has codes outside the range that it declares"
// CHECK:         %[[P:.*]] = opmath_plan.pack {{.*}} -> tensor<2560xi8,
// CHECK-SAME:        format<[64, 64], bits = 4, code = i8, least = -8, group = 32, scale = f32, lanes = 8>
// CHECK:         opmath_plan.product %arg0, %[[P]] :
func.func @frozen_four_bits(%x: tensor<4x64xf32>, %w: tensor<64x64xi8> {opmath.frozen},
                            %s: tensor<2x64xf32> {opmath.frozen}) -> tensor<4x64xf32> {
  %0 = opmath.fused_matmul %x, %w scale %s {code_range = array<i64: -8, 7>}
      : (tensor<4x64xf32>, tensor<64x64xi8>, tensor<2x64xf32>) -> tensor<4x64xf32>
  return %0 : tensor<4x64xf32>
}

// CHECK-LABEL: @stored_in_four_bits
// CHECK:         %[[W:.*]] = opmath_plan.generate %arg1, %{{.*}} along 0
// CHECK:         opmath_plan.product %arg0, %[[W]] :
func.func @stored_in_four_bits(%x: tensor<4x64xf32>, %bytes: tensor<8x32xui8>) -> tensor<4x8xf32> {
  %q = opmath.unpack %bytes {values = dense<[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]> : tensor<16xi8>}
      : (tensor<8x32xui8>) -> tensor<8x64xi8>
  %w = opmath.permute %q {dims = array<i64: 1, 0>} : (tensor<8x64xi8>) -> tensor<64x8xi8>
  %0 = opmath.fused_matmul %x, %w : (tensor<4x64xf32>, tensor<64x8xi8>) -> tensor<4x8xf32>
  return %0 : tensor<4x8xf32>
}

// The range of the integers gives their width, and a constant zero point only their start.
// CHECK-LABEL: @three_bits_and_an_offset
// CHECK:         format<[64, 32], bits = 3, code = i8, least = -4, group = 64, scale = f16, offset = f32, lanes = 8>
func.func @three_bits_and_an_offset(%x: tensor<1x64xf32>, %bytes: tensor<64x32xi8> {opmath.frozen},
    %s: tensor<32xf16> {opmath.frozen}, %o: tensor<32xf32> {opmath.frozen}) -> tensor<1x32xf32> {
  %mask = opmath.constant dense<7> : tensor<i8>
  %middle = opmath.constant dense<4> : tensor<i8>
  %low = opmath.bitwise_and %bytes, %mask : (tensor<64x32xi8>, tensor<i8>) -> tensor<64x32xi8>
  %q = opmath.sub %low, %middle : (tensor<64x32xi8>, tensor<i8>) -> tensor<64x32xi8>
  %wide = opmath.cast %q : tensor<64x32xi8> to tensor<64x32xf32>
  %scale = opmath.cast %s : tensor<32xf16> to tensor<32xf32>
  %w = opmath.fma %wide, %scale, %o : (tensor<64x32xf32>, tensor<32xf32>, tensor<32xf32>) -> tensor<64x32xf32>
  %y = opmath.fused_matmul %x, %w : (tensor<1x64xf32>, tensor<64x32xf32>) -> tensor<1x32xf32>
  return %y : tensor<1x32xf32>
}

// Any function of a small integer is a table.
// CHECK-LABEL: @table
// CHECK:         opmath_plan.pack {{.*}} : (tensor<64x32xi32>, tensor<4xf32>)
// CHECK-SAME:        bits = 2, code = f32, table = true, group = 64
func.func @table(%x: tensor<1x64xf32>, %bytes: tensor<64x32xi8> {opmath.frozen}) -> tensor<1x32xf32> {
  %mask = opmath.constant dense<3> : tensor<i8>
  %q = opmath.bitwise_and %bytes, %mask : (tensor<64x32xi8>, tensor<i8>) -> tensor<64x32xi8>
  %wide = opmath.cast %q : tensor<64x32xi8> to tensor<64x32xf32>
  %w = opmath.tanh %wide : (tensor<64x32xf32>) -> tensor<64x32xf32>
  %y = opmath.fused_matmul %x, %w : (tensor<1x64xf32>, tensor<64x32xf32>) -> tensor<1x32xf32>
  return %y : tensor<1x32xf32>
}

// CHECK-LABEL: @group_index
// CHECK:         opmath.scatter replace
// CHECK:         %[[X:.*]] = opmath_plan.generate %{{.*}}, %arg0 along 1
// CHECK:         %[[P:.*]] = opmath_plan.pack {{.*}} bits = 8, code = i8, group = 16, scale = f32
// CHECK:         opmath_plan.product %[[X]], %[[P]] groups
func.func @group_index(%x: tensor<1x64xf32>, %q: tensor<64x32xi8> {opmath.frozen},
    %s: tensor<4x32xf32> {opmath.frozen}, %groups: tensor<64x1xi64> {opmath.frozen}) -> tensor<1x32xf32> {
  %columns = opmath.iota {dim = 1} : () -> tensor<1x32xi64>
  %scale = opmath.gather %s, %groups, %columns : (tensor<4x32xf32>, tensor<64x1xi64>, tensor<1x32xi64>) -> tensor<64x32xf32>
  %wide = opmath.cast %q : tensor<64x32xi8> to tensor<64x32xf32>
  %w = opmath.mul %wide, %scale : (tensor<64x32xf32>, tensor<64x32xf32>) -> tensor<64x32xf32>
  %y = opmath.fused_matmul %x, %w : (tensor<1x64xf32>, tensor<64x32xf32>) -> tensor<1x32xf32>
  return %y : tensor<1x32xf32>
}

// CHECK-LABEL: @picked_matrices
// CHECK:         %[[PICKS:.*]] = opmath_plan.generate %arg2
// CHECK:         opmath_plan.product %arg0, %{{.*}} picks %[[PICKS]] : (tensor<3x1x64xf32>, tensor<8x64x64xf32>, tensor<3xi32>)
func.func @picked_matrices(%x: tensor<3x1x64xf32>, %all: tensor<8x64x64xf32>, %picks: tensor<3x1x1xi64>) -> tensor<3x1x64xf32> {
  %rows = opmath.iota {dim = 1} : () -> tensor<1x64x1xi64>
  %columns = opmath.iota {dim = 2} : () -> tensor<1x1x64xi64>
  %w = opmath.gather %all, %picks, %rows, %columns
      : (tensor<8x64x64xf32>, tensor<3x1x1xi64>, tensor<1x64x1xi64>, tensor<1x1x64xi64>) -> tensor<3x64x64xf32>
  %y = opmath.fused_matmul %x, %w : (tensor<3x1x64xf32>, tensor<3x64x64xf32>) -> tensor<3x1x64xf32>
  return %y : tensor<3x1x64xf32>
}
