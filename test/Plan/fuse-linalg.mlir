// DEFINE: %{lower} = opmath-opt --opmath-widen --opmath-decompose --cse --opmath-convert-to-linalg=keep-kernel-ops
// RUN: %{lower} %s --opmath-fuse-linalg --split-input-file --verify-diagnostics | FileCheck %s

// CHECK-LABEL: @across_a_reshape
// CHECK:         linalg.generic
// CHECK-NOT:     linalg.generic
// CHECK:         return
func.func @across_a_reshape(%x: tensor<4x6xf16>, %y: tensor<24xf16>) -> tensor<24xf16> {
  %0 = opmath.silu %x : (tensor<4x6xf16>) -> tensor<4x6xf16>
  %1 = opmath.reshape %0 : (tensor<4x6xf16>) -> tensor<24xf16>
  %2 = opmath.mul %1, %y : (tensor<24xf16>, tensor<24xf16>) -> tensor<24xf16>
  return %2 : tensor<24xf16>
}

// The exponential is computed once, and stored by the pass that sums it.
// CHECK-LABEL: @softmax
// CHECK:           arith.maximumf
// CHECK:         :2 = linalg.generic
// CHECK:           math.exp
// CHECK-NEXT:      arith.addf
// CHECK-NOT:     math.exp
// CHECK:         return
func.func @softmax(%x: tensor<4x6xf32>) -> tensor<4x6xf32> {
  %0 = opmath.softmax %x {dim = array<i64: 1>} : (tensor<4x6xf32>) -> tensor<4x6xf32>
  return %0 : tensor<4x6xf32>
}

// CHECK-LABEL: @costly_broadcast
// CHECK:           math.exp
// CHECK-NEXT:      linalg.yield
func.func @costly_broadcast(%x: tensor<4x6xf32>, %y: tensor<6xf32>) -> tensor<4x6xf32> {
  %0 = opmath.exp %y : (tensor<6xf32>) -> tensor<6xf32>
  %1 = opmath.mul %x, %0 : (tensor<4x6xf32>, tensor<6xf32>) -> tensor<4x6xf32>
  return %1 : tensor<4x6xf32>
}

// -----

// expected-error @below {{code generation needs static shapes}}
func.func @dynamic(%x: tensor<?xf32>) {
  return
}

// -----

func.func @odd_elements() -> tensor<4xi4> {
  // expected-error @below {{does not support elements of type 'i4'}}
  %0 = arith.constant dense<[1, 2, 3, -1]> : tensor<4xi4>
  return %0 : tensor<4xi4>
}
