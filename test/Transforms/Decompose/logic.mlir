// RUN: opmath-opt %s --opmath-widen --opmath-decompose | FileCheck %s --enable-var-scope

// CHECK-LABEL: @isnan(
// CHECK-SAME:    %[[X:.*]]:
// CHECK:         %[[RESULT:.*]] = opmath.ne %[[X]], %[[X]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @isnan(%x: tensor<8xf32>) -> tensor<8xi1> {
  %0 = opmath.isnan %x : (tensor<8xf32>) -> tensor<8xi1>
  return %0 : tensor<8xi1>
}

// CHECK-LABEL: @isinf(
// CHECK-SAME:    %[[X:.*]]:
// CHECK-DAG:     %[[INFINITY:.*]] = opmath.constant dense<0x7F800000>
// CHECK:         %[[ABS:.*]] = opmath.abs %[[X]] :
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.eq %[[ABS]], %[[INFINITY]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @isinf(%x: tensor<8xf32>) -> tensor<8xi1> {
  %0 = opmath.isinf %x : (tensor<8xf32>) -> tensor<8xi1>
  return %0 : tensor<8xi1>
}

// Always false.
// CHECK-LABEL: @isinf_integer(
// CHECK-SAME:    %[[X:.*]]:
// CHECK:         %[[RESULT:.*]] = opmath.ne %[[X]], %[[X]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @isinf_integer(%x: tensor<8xi32>) -> tensor<8xi1> {
  %0 = opmath.isinf %x : (tensor<8xi32>) -> tensor<8xi1>
  return %0 : tensor<8xi1>
}

// copysign(1, x) < 0, which also sees the sign of a zero or of NaN
// CHECK-LABEL: @signbit(
// CHECK-SAME:    %[[X:.*]]:
// CHECK-DAG:     %[[ZERO:.*]] = opmath.constant dense<0.000000e+00>
// CHECK-DAG:     %[[ONE:.*]] = opmath.constant dense<1.000000e+00>
// CHECK:         %[[UNIT:.*]] = opmath.copysign %[[ONE]], %[[X]] :
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.lt %[[UNIT]], %[[ZERO]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @signbit(%x: tensor<8xf32>) -> tensor<8xi1> {
  %0 = opmath.signbit %x : (tensor<8xf32>) -> tensor<8xi1>
  return %0 : tensor<8xi1>
}

// CHECK-LABEL: @signbit_integer(
// CHECK-SAME:    %[[X:.*]]:
// CHECK-DAG:     %[[ZERO:.*]] = opmath.constant dense<0>
// CHECK:         %[[RESULT:.*]] = opmath.lt %[[X]], %[[ZERO]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @signbit_integer(%x: tensor<8xi32>) -> tensor<8xi1> {
  %0 = opmath.signbit %x : (tensor<8xi32>) -> tensor<8xi1>
  return %0 : tensor<8xi1>
}

// CHECK-LABEL: @logical_not(
// CHECK-SAME:    %[[X:.*]]:
// CHECK-DAG:     %[[ZERO:.*]] = opmath.constant dense<0.000000e+00>
// CHECK:         %[[RESULT:.*]] = opmath.eq %[[X]], %[[ZERO]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @logical_not(%x: tensor<8xf32>) -> tensor<8xi1> {
  %0 = opmath.logical_not %x : (tensor<8xf32>) -> tensor<8xi1>
  return %0 : tensor<8xi1>
}

// CHECK-LABEL: @logical_and(
// CHECK-SAME:    %[[A:.*]]: {{.*}} %[[B:.*]]:
// CHECK-DAG:     %[[ZERO:.*]] = opmath.constant dense<0.000000e+00>
// CHECK:         %[[A_IS_TRUE:.*]] = opmath.ne %[[A]], %[[ZERO]] :
// CHECK-NEXT:    %[[B_IS_TRUE:.*]] = opmath.ne %[[B]], %[[ZERO]] :
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.bitwise_and %[[A_IS_TRUE]], %[[B_IS_TRUE]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @logical_and(%a: tensor<8xf32>, %b: tensor<8xf32>) -> tensor<8xi1> {
  %0 = opmath.logical_and %a, %b : (tensor<8xf32>, tensor<8xf32>) -> tensor<8xi1>
  return %0 : tensor<8xi1>
}

// CHECK-LABEL: @logical_or(
// CHECK-SAME:    %[[A:.*]]: {{.*}} %[[B:.*]]:
// CHECK-DAG:     %[[ZERO:.*]] = opmath.constant dense<0.000000e+00>
// CHECK:         %[[A_IS_TRUE:.*]] = opmath.ne %[[A]], %[[ZERO]] :
// CHECK-NEXT:    %[[B_IS_TRUE:.*]] = opmath.ne %[[B]], %[[ZERO]] :
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.bitwise_or %[[A_IS_TRUE]], %[[B_IS_TRUE]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @logical_or(%a: tensor<8xf32>, %b: tensor<8xf32>) -> tensor<8xi1> {
  %0 = opmath.logical_or %a, %b : (tensor<8xf32>, tensor<8xf32>) -> tensor<8xi1>
  return %0 : tensor<8xi1>
}

// CHECK-LABEL: @logical_xor(
// CHECK-SAME:    %[[A:.*]]: {{.*}} %[[B:.*]]:
// CHECK-DAG:     %[[ZERO:.*]] = opmath.constant dense<0.000000e+00>
// CHECK:         %[[A_IS_TRUE:.*]] = opmath.ne %[[A]], %[[ZERO]] :
// CHECK-NEXT:    %[[B_IS_TRUE:.*]] = opmath.ne %[[B]], %[[ZERO]] :
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.bitwise_xor %[[A_IS_TRUE]], %[[B_IS_TRUE]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @logical_xor(%a: tensor<8xf32>, %b: tensor<8xf32>) -> tensor<8xi1> {
  %0 = opmath.logical_xor %a, %b : (tensor<8xf32>, tensor<8xf32>) -> tensor<8xi1>
  return %0 : tensor<8xi1>
}
