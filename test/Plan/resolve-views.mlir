// RUN: opmath-opt %s --opmath-convert-to-linalg=keep-kernel-ops --opmath-resolve-views \
// RUN:   --split-input-file --verify-diagnostics | FileCheck %s

// CHECK-LABEL: @chain
// CHECK-NEXT:    %[[V:.*]] = opmath_plan.view %arg0 {offset = array<i64: 2>, strides = array<i64: 2, 16, 8>}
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
// CHECK:         %[[FLAT:.*]] = opmath_plan.view %[[COPY]]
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

// CHECK-LABEL: @dynamic
// CHECK:         opmath_plan.view %arg2 {{.*}}strides = #map
// CHECK-COUNT-1: linalg.generic
// CHECK-NOT:     linalg.generic
func.func @dynamic(%m: index, %n: index, %x: tensor<?x?x4xf32> {opmath.sizes = affine_map<()[m, n] -> (m, n, 4)>})
    -> tensor<?x?xf32> {
  %four = arith.constant 4 : index
  %columns = arith.muli %n, %four : index
  %0 = opmath.reshape %x, %m, %columns : (tensor<?x?x4xf32>, index, index) -> tensor<?x?xf32>
  %1 = opmath.neg %0 : (tensor<?x?xf32>) -> tensor<?x?xf32>
  return %1 : tensor<?x?xf32>
}

// CHECK-LABEL: @in_place
// CHECK-NEXT:    opmath.scatter {{.*}}opmath_plan.in_place
// CHECK-NEXT:    return
func.func @in_place(%cache: tensor<9x4xf32>, %at: tensor<1xi64>, %new: tensor<1x4xf32>)
    -> (tensor<9x4xf32> {opmath.updates = 0}) {
  %0 = opmath.scatter replace %cache, %at, %new : (tensor<9x4xf32>, tensor<1xi64>, tensor<1x4xf32>) -> tensor<9x4xf32>
  return %0 : tensor<9x4xf32>
}

// CHECK-LABEL: @old_value_is_read
// CHECK-NOT:     in_place
// CHECK:         return
func.func @old_value_is_read(%cache: tensor<9x4xf32>, %at: tensor<1xi64>, %new: tensor<1x4xf32>)
    -> (tensor<9x4xf32> {opmath.updates = 0}, tensor<9x4xf32>) {
  %0 = opmath.scatter replace %cache, %at, %new : (tensor<9x4xf32>, tensor<1xi64>, tensor<1x4xf32>) -> tensor<9x4xf32>
  return %0, %cache : tensor<9x4xf32>, tensor<9x4xf32>
}

// -----

// expected-error @below {{needs a function of one block, from tensors to tensors}}
func.func @scalar_argument(%x: f64) {
  return
}

// -----

#window = #opmath.window<size = [3], stride = [2], padding = [1], dilation = [1]>

// A stencil reads each element once for each tap, so a copy with adjacent channels pays.
// CHECK-LABEL: @stencil_of_a_permutation
// CHECK:         %[[VIEW:.*]] = opmath_plan.view %arg0
// CHECK:         %[[COPY:.*]] = linalg.generic {{.*}} ins(%[[VIEW]] :
// CHECK:         scf.for
// CHECK:           tensor.extract %[[COPY]][
func.func @stencil_of_a_permutation(%x: tensor<2x4x10xf32>) -> tensor<2x5x4xf32> {
  %0 = opmath.permute %x {dims = array<i64: 0, 2, 1>} : (tensor<2x4x10xf32>) -> tensor<2x10x4xf32>
  %1 = opmath.stencil amax %0 {window = #window} : (tensor<2x10x4xf32>) -> tensor<2x5x4xf32>
  return %1 : tensor<2x5x4xf32>
}

// The channels of a slice are still adjacent.
// CHECK-LABEL: @stencil_of_a_slice
// CHECK:         %[[VIEW:.*]] = opmath_plan.view %arg0
// CHECK:         scf.for
// CHECK:           tensor.extract %[[VIEW]][
func.func @stencil_of_a_slice(%x: tensor<2x10x8xf32>) -> tensor<2x5x4xf32> {
  %0 = opmath.slice %x {dim = 2, start = 0, end = 4, step = 1} : (tensor<2x10x8xf32>) -> tensor<2x10x4xf32>
  %1 = opmath.stencil amax %0 {window = #window} : (tensor<2x10x4xf32>) -> tensor<2x5x4xf32>
  return %1 : tensor<2x5x4xf32>
}
