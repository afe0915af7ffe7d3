// RUN: opmath-opt %s --opmath-split-reductions | FileCheck %s

// CHECK-LABEL: @whole
// CHECK:         opmath.sum {{.*}} (tensor<64x16x2048xf32>) -> tensor<64x1x1xf32>
// CHECK:         opmath.sum {{.*}} (tensor<64x1xf32>) -> tensor<1x1xf32>
func.func @whole(%x: tensor<1024x2048xf32>) -> tensor<1x1xf32> {
  %0 = opmath.sum %x {dim = array<i64: 0, 1>} : (tensor<1024x2048xf32>) -> tensor<1x1xf32>
  return %0 : tensor<1x1xf32>
}

// CHECK-LABEL: @prime
// CHECK:         opmath.amax {{.*}} (tensor<64x15625xf32>)
// CHECK:         opmath.amax {{.*}} (tensor<1x3xf32>)
// CHECK:         opmath.amax {{.*}} (tensor<65xf32>)
func.func @prime(%x: tensor<1000003xf32>) -> tensor<1xf32> {
  %0 = opmath.amax %x {dim = array<i64: 0>} : (tensor<1000003xf32>) -> tensor<1xf32>
  return %0 : tensor<1xf32>
}

// CHECK-LABEL: @many_rows
// CHECK-NEXT:    opmath.sum %arg0
func.func @many_rows(%x: tensor<1024x2048xf32>) -> tensor<1024x1xf32> {
  %0 = opmath.sum %x {dim = array<i64: 1>} : (tensor<1024x2048xf32>) -> tensor<1024x1xf32>
  return %0 : tensor<1024x1xf32>
}

// The slices are taken of the narrow argument, so that the ops after them can fuse.
// CHECK-LABEL: @producers_are_split_too
// CHECK:         opmath.slice %arg0
// CHECK:         opmath.cast {{.*}} tensor<64x15625xi8> to tensor<64x15625xi64>
// CHECK:         opmath.iota {dim = 0 : i64} : () -> tensor<64x15625xi64>
// CHECK:         opmath.slice %arg0
// CHECK-NOT:     tensor<1000003xi64>
func.func @producers_are_split_too(%x: tensor<1000003xi8>) -> tensor<1xi64> {
  %0 = opmath.cast %x : tensor<1000003xi8> to tensor<1000003xi64>
  %1 = opmath.iota {dim = 0} : () -> tensor<1000003xi64>
  %2 = opmath.mul %0, %1 : (tensor<1000003xi64>, tensor<1000003xi64>) -> tensor<1000003xi64>
  %3 = opmath.sum %2 {dim = array<i64: 0>} : (tensor<1000003xi64>) -> tensor<1xi64>
  return %3 : tensor<1xi64>
}
