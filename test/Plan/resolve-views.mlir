// RUN: opmath-opt %s --opmath-convert-to-linalg=keep-kernel-ops --opmath-resolve-views \
// RUN:   --split-input-file --verify-diagnostics | FileCheck %s

// CHECK-LABEL: @chain
// CHECK-NEXT:    %[[V:.*]] = opmath.as_strided %arg0 {offset = 2 : i64, strides = array<i64: 2, 16, 8>}
// CHECK:         linalg.generic {{.*}} ins(%[[V]] :
// CHECK-NOT:     linalg.generic
// CHECK:         return
func.func @chain(%x: tensor<4x8xf32>) -> tensor<3x2x2xf32> {
  %0 = opmath.slice %x {dim = 1, start = 2, end = 8, step = 2} : (tensor<4x8xf32>) -> tensor<4x3xf32>
  %1 = opmath.permute %0 {dims = array<i64: 1, 0>} : (tensor<4x3xf32>) -> tensor<3x4xf32>
  %2 = opmath.reshape %1 : (tensor<3x4xf32>) -> tensor<3x2x2xf32>
  %3 = opmath.neg %2 : (tensor<3x2x2xf32>) -> tensor<3x2x2xf32>
  return %3 : tensor<3x2x2xf32>
}

// CHECK-LABEL: @reshape_that_copies
// CHECK:         %[[COPY:.*]] = linalg.generic
// CHECK:         %[[FLAT:.*]] = opmath.as_strided %[[COPY]]
// CHECK-NEXT:    return %[[FLAT]]
func.func @reshape_that_copies(%x: tensor<4x8xf32>) -> tensor<32xf32> {
  %0 = opmath.permute %x {dims = array<i64: 1, 0>} : (tensor<4x8xf32>) -> tensor<8x4xf32>
  %1 = opmath.reshape %0 : (tensor<8x4xf32>) -> tensor<32xf32>
  return %1 : tensor<32xf32>
}

// CHECK-LABEL: @returned_argument
// CHECK:         linalg.generic
func.func @returned_argument(%x: tensor<4xf32>) -> tensor<4xf32> {
  return %x : tensor<4xf32>
}

// -----

// expected-error @below {{needs a function of one block, from tensors to tensors}}
func.func @scalar_argument(%x: f64) {
  return
}
