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
// CHECK:         opmath.amax {{.*}} (tensor<3xf32>)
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
