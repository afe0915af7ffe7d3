// RUN: opmath-opt %s --opmath-fold-constants=remarks=false | FileCheck %s

// CHECK-LABEL: @literals
// CHECK:         scf.if
// CHECK-NEXT:      opmath.constant dense<[-1.000000e+00, -2.000000e+00]>
// CHECK:         else
// CHECK-NEXT:      arith.sitofp
func.func @literals(%flag: i1) -> tensor<2xf32> {
  %x = opmath.constant dense<[1.0, 2.0]> : tensor<2xf32>
  %codes = arith.constant dense<[1, 2]> : tensor<2xi8>
  %0 = scf.if %flag -> tensor<2xf32> {
    %1 = opmath.neg %x : (tensor<2xf32>) -> tensor<2xf32>
    scf.yield %1 : tensor<2xf32>
  } else {
    %1 = arith.sitofp %codes : tensor<2xi8> to tensor<2xf32>
    scf.yield %1 : tensor<2xf32>
  }
  return %0 : tensor<2xf32>
}

// CHECK-LABEL: @frozen
// CHECK-SAME:    %[[PREPARED:arg3]]: tensor<2xf32> {opmath.frozen}) ->
// CHECK:         scf.for {{.*}} iter_args(%[[SUM:.*]] = %arg1)
// CHECK-NEXT:      opmath.add %[[SUM]], %[[PREPARED]]
// CHECK:       @prepare
// CHECK-NEXT:    opmath.exp %arg0
func.func @frozen(%w: tensor<2xf32> {opmath.frozen}, %x: tensor<2xf32>, %count: index) -> tensor<2xf32> {
  %0 = scf.for %i = %count to %count step %count iter_args(%sum = %x) -> tensor<2xf32> {
    %1 = opmath.exp %w : (tensor<2xf32>) -> tensor<2xf32>
    %2 = opmath.add %sum, %1 : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
    scf.yield %2 : tensor<2xf32>
  }
  return %0 : tensor<2xf32>
}
