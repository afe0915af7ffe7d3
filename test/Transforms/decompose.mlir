// RUN: opmath-opt %s --opmath-widen --opmath-decompose | FileCheck %s
// RUN: not opmath-opt %s --opmath-decompose 2>&1 | FileCheck %s --check-prefix=UNWIDENED

// UNWIDENED: 'opmath.silu' op must compute in 'f32', but operand 0 is 'tensor<8xf16>': run --opmath-widen first

// CHECK-LABEL: @silu
// CHECK:         %[[X:.*]] = opmath.widen %arg0
// CHECK-NEXT:    %[[NEG:.*]] = opmath.neg %[[X]]
// CHECK-NEXT:    %[[EXP:.*]] = opmath.approx_exp %[[NEG]]
// CHECK-NEXT:    %[[SUM:.*]] = opmath.add %[[EXP]]
// CHECK-NEXT:    %[[DIV:.*]] = opmath.div %[[X]], %[[SUM]]
// CHECK-NEXT:    opmath.narrow %[[DIV]]
func.func @silu(%x: tensor<8xf16>) -> tensor<8xf16> {
  %0 = opmath.silu %x : (tensor<8xf16>) -> tensor<8xf16>
  return %0 : tensor<8xf16>
}

// CHECK-LABEL: @f32_gets_full_accuracy
// CHECK:         opmath.exp
func.func @f32_gets_full_accuracy(%x: tensor<8xf32>) -> tensor<8xf32> {
  %0 = opmath.silu %x : (tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// CHECK-LABEL: @special_case_first
// CHECK-NEXT:    opmath.mul %arg0, %arg0
// CHECK-NEXT:    return
func.func @special_case_first(%x: tensor<8xf32>) -> tensor<8xf32> {
  %two = arith.constant 2 : i64
  %0 = opmath.pow_scalar %x, %two : (tensor<8xf32>, i64) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// CHECK-LABEL: @dynamic_mean
// CHECK-COUNT-2: opmath.sum
// CHECK-NEXT:    opmath.div
func.func @dynamic_mean(%x: tensor<?xf32>) -> tensor<1xf32> {
  %0 = opmath.mean %x {dim = array<i64: 0>} : (tensor<?xf32>) -> tensor<1xf32>
  return %0 : tensor<1xf32>
}

// CHECK-LABEL: @exponents_that_broadcast_the_base
// CHECK:         opmath.pow %arg0
func.func @exponents_that_broadcast_the_base(%x: tensor<1xf32>) -> tensor<8xf32> {
  %twos = opmath.constant dense<2.0> : tensor<8xf32>
  %0 = opmath.pow_scalar %x, %twos : (tensor<1xf32>, tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}
