// RUN: opmath-opt %s --opmath-keep-stored-order | FileCheck %s

// CHECK-LABEL: @summed
// CHECK-DAG:     opmath.permute %arg1 {dims = array<i64: 1, 2, 0>}
// CHECK-DAG:     opmath.permute {{.*}} (tensor<1x4x2xf32>) -> tensor<1x2x4xf32>
// CHECK:         opmath.matmul
// CHECK-NEXT:    return
func.func @summed(%x: tensor<1x8xf32>, %w: tensor<5x2x4xf32>) -> tensor<1x5xf32> {
  %0 = opmath.permute %w {dims = array<i64: 2, 1, 0>} : (tensor<5x2x4xf32>) -> tensor<4x2x5xf32>
  %1 = opmath.reshape %0 : (tensor<4x2x5xf32>) -> tensor<8x5xf32>
  %2 = opmath.matmul %x, %1 : (tensor<1x8xf32>, tensor<8x5xf32>) -> tensor<1x5xf32>
  return %2 : tensor<1x5xf32>
}

// CHECK-LABEL: @kept
// CHECK:         opmath.permute %arg1 {dims = array<i64: 2, 0, 1>}
// CHECK:         opmath.matmul
// CHECK:         opmath.permute {{.*}} (tensor<1x2x4xf32>) -> tensor<1x4x2xf32>
func.func @kept(%x: tensor<1x5xf32>, %w: tensor<2x4x5xf32>) -> tensor<1x8xf32> {
  %0 = opmath.permute %w {dims = array<i64: 2, 1, 0>} : (tensor<2x4x5xf32>) -> tensor<5x4x2xf32>
  %1 = opmath.reshape %0 : (tensor<5x4x2xf32>) -> tensor<5x8xf32>
  %2 = opmath.matmul %x, %1 : (tensor<1x5xf32>, tensor<5x8xf32>) -> tensor<1x8xf32>
  return %2 : tensor<1x8xf32>
}
