// RUN: opmath-opt %s --opmath-cpu-prepare-products | FileCheck %s
// RUN: not opmath-opt %s --opmath-cpu-prepare-products=cpu=z80 2>&1 | FileCheck %s --check-prefix=UNKNOWN
// RUN: not opmath-opt %s --opmath-cpu-prepare-products=cpu=core2 2>&1 | FileCheck %s --check-prefix=OLD

// UNKNOWN: unknown processor 'z80'
// OLD: processor 'core2' lacks AVX2, FMA or F16C

// CHECK-LABEL: @small_integers
// CHECK-NEXT:    %[[X:.*]] = opmath.cast %arg0 : tensor<4x8xi8> to tensor<4x8xi32>
// CHECK-NEXT:    %[[Y:.*]] = opmath.fused_matmul %[[X]], %arg1 {{.*}} -> tensor<4x3xi32>
// CHECK-NEXT:    opmath.cast %[[Y]] : tensor<4x3xi32> to tensor<4x3xi8>
func.func @small_integers(%x: tensor<4x8xi8>, %w: tensor<8x3xi8>) -> tensor<4x3xi8> {
  %0 = opmath.fused_matmul %x, %w : (tensor<4x8xi8>, tensor<8x3xi8>) -> tensor<4x3xi8>
  return %0 : tensor<4x3xi8>
}
