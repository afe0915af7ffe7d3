// RUN: opmath-opt %s --opmath-nvvm-prepare-products --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: @frozen_four_bits
// CHECK:         %[[P:.*]] = opmath_plan.pack {{.*}} -> tensor<2048xi8,
// CHECK-SAME:        format<[64, 64], bits = 4, code = i8, least = -8, group = 64, lanes = 1, depth = 2>
// CHECK:         opmath_plan.product %arg0, %[[P]] :
func.func @frozen_four_bits(%x: tensor<4x64xf32>, %w: tensor<64x64xi8> {opmath.frozen}) -> tensor<4x64xf32> {
  %0 = opmath.fused_matmul %x, %w {code_range = array<i64: -8, 7>}
      : (tensor<4x64xf32>, tensor<64x64xi8>) -> tensor<4x64xf32>
  return %0 : tensor<4x64xf32>
}

// CHECK-LABEL: @frozen_bytes_stay_in_place
// CHECK-NEXT:    opmath_plan.product %arg0, %arg1 :
func.func @frozen_bytes_stay_in_place(%x: tensor<4x64xf32>, %w: tensor<64x64xi8> {opmath.frozen}) -> tensor<4x64xf32> {
  %0 = opmath.fused_matmul %x, %w : (tensor<4x64xf32>, tensor<64x64xi8>) -> tensor<4x64xf32>
  return %0 : tensor<4x64xf32>
}
