// RUN: opmath-opt %s --split-input-file --opmath-inline-calls --verify-diagnostics | FileCheck %s --check-prefixes=CHECK,ALL
// RUN: opmath-opt %s --split-input-file --opmath-inline-calls=only-quantized | FileCheck %s --check-prefixes=CHECK,QUANTIZED

// CHECK-NOT: @decode
func.func private @decode(%codes: tensor<2xi8>) -> tensor<2xf32> {
  %0 = arith.sitofp %codes : tensor<2xi8> to tensor<2xf32>
  return %0 : tensor<2xf32>
}

// ALL-NOT: @negate
func.func private @negate(%x: tensor<2xf32>) -> tensor<2xf32> {
  %0 = opmath.neg %x : (tensor<2xf32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

// CHECK-LABEL:    @main
// CHECK:            %[[WEIGHT:.*]] = arith.sitofp
// CHECK-NEXT:       opmath.neg %[[WEIGHT]]
// ALL-NEXT:         opmath.neg %arg0
// QUANTIZED-NEXT:   call @negate(%arg0)
func.func @main(%x: tensor<2xf32>) -> (tensor<2xf32>, tensor<2xf32>) {
  %codes = arith.constant dense<[1, 2]> : tensor<2xi8>
  %0 = call @decode(%codes) : (tensor<2xi8>) -> tensor<2xf32>
  %1 = call @negate(%0) : (tensor<2xf32>) -> tensor<2xf32>
  %2 = call @negate(%x) : (tensor<2xf32>) -> tensor<2xf32>
  return %1, %2 : tensor<2xf32>, tensor<2xf32>
}

// -----

// QUANTIZED-LABEL: @ping
// QUANTIZED:         call @ping
func.func @ping(%x: tensor<2xi8>) -> tensor<2xi8> {
  %0 = call @pong(%x) : (tensor<2xi8>) -> tensor<2xi8>
  return %0 : tensor<2xi8>
}

func.func @pong(%x: tensor<2xi8>) -> tensor<2xi8> {
  // expected-error @below {{the call of 'ping' is recursive, and cannot be inlined}}
  %0 = call @ping(%x) : (tensor<2xi8>) -> tensor<2xi8>
  return %0 : tensor<2xi8>
}
