// RUN: opmath-opt %s --opmath-inline-producers | FileCheck %s

// CHECK-LABEL: @rotated_halves
// CHECK:         %[[HALVES:.*]] = opmath_plan.generate %arg0
// CHECK-DAG:       arith.negf
// CHECK-DAG:       arith.select
// CHECK-NOT:     opmath.cat
// CHECK:         opmath.mul %[[HALVES]], %arg1
func.func @rotated_halves(%x: tensor<2x8xf32>, %sin: tensor<2x8xf32>) -> tensor<2x8xf32> {
  %low = opmath.slice %x {dim = 1, start = 0, end = 4, step = 1} : (tensor<2x8xf32>) -> tensor<2x4xf32>
  %high = opmath.slice %x {dim = 1, start = 4, end = 8, step = 1} : (tensor<2x8xf32>) -> tensor<2x4xf32>
  %negated = opmath.neg %high : (tensor<2x4xf32>) -> tensor<2x4xf32>
  %0 = opmath.cat %negated, %low {dim = 1} : (tensor<2x4xf32>, tensor<2x4xf32>) -> tensor<2x8xf32>
  %1 = opmath.mul %0, %sin : (tensor<2x8xf32>, tensor<2x8xf32>) -> tensor<2x8xf32>
  return %1 : tensor<2x8xf32>
}

// CHECK-LABEL: @stored_anyway
// CHECK-NEXT:    opmath.cat
func.func @stored_anyway(%x: tensor<4xf32>) -> tensor<8xf32> {
  %0 = opmath.cat %x, %x {dim = 0} : (tensor<4xf32>, tensor<4xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// What is also needed elsewhere is not computed again.
// CHECK-LABEL: @updates
// CHECK:         %[[SHARED:.*]] = opmath.neg
// CHECK:         %[[ROWS:.*]] = opmath_plan.generate %[[SHARED]]
// CHECK:           arith.mulf
// CHECK:         opmath.scatter replace %arg0, %arg1, %[[ROWS]]
func.func @updates(%cache: tensor<9x8xf32>, %ids: tensor<2xi64>, %x: tensor<2x8xf32>) -> (tensor<9x8xf32>, tensor<2x8xf32>) {
  %0 = opmath.neg %x : (tensor<2x8xf32>) -> tensor<2x8xf32>
  %1 = opmath.mul %0, %0 : (tensor<2x8xf32>, tensor<2x8xf32>) -> tensor<2x8xf32>
  %2 = opmath.scatter replace %cache, %ids, %1 : (tensor<9x8xf32>, tensor<2xi64>, tensor<2x8xf32>) -> tensor<9x8xf32>
  return %2, %0 : tensor<9x8xf32>, tensor<2x8xf32>
}
