// RUN: opmath-opt %s --opmath-widen | FileCheck %s
// RUN: opmath-opt %s --opmath-widen --opmath-widen | FileCheck %s
// RUN: opmath-opt %s --opmath-widen=precision=native | FileCheck %s --check-prefix=NATIVE
// RUN: not opmath-opt %s --opmath-widen=precision=fast 2>&1 | FileCheck %s --check-prefix=BAD

// CHECK: opmath.precision = "eager"
// NATIVE: opmath.precision = "native"
// NATIVE-NOT: f32
// BAD: unknown precision 'fast': expected eager, fused or native

// CHECK-LABEL: @rounds_once
// CHECK-NEXT:    %[[X:.*]] = opmath.widen %arg0 : tensor<8xf16> to tensor<8xf32>
// CHECK-NEXT:    %[[Y:.*]] = opmath.silu %[[X]] : (tensor<8xf32>) -> tensor<8xf32>
// CHECK-NEXT:    %[[R:.*]] = opmath.narrow %[[Y]] : tensor<8xf32> to tensor<8xf16>
// CHECK-NEXT:    return %[[R]]
func.func @rounds_once(%x: tensor<8xf16>) -> tensor<8xf16> {
  %0 = opmath.silu %x : (tensor<8xf16>) -> tensor<8xf16>
  return %0 : tensor<8xf16>
}

// Eager rounds the scalar of a sum to bf16, but not that of a product.
// CHECK-LABEL: @scalars
// CHECK:         %[[ROUNDED:.*]] = opmath.constant dense<1.296875{{.*}}> : tensor<f32>
// CHECK-NEXT:    opmath.add %{{.*}}, %[[ROUNDED]]
// CHECK:         %[[WHOLE:.*]] = opmath.constant dense<1.300000e+00> : tensor<f32>
// CHECK-NEXT:    opmath.mul %{{.*}}, %[[WHOLE]]
func.func @scalars(%x: tensor<8xbf16>) -> tensor<8xbf16> {
  %c = arith.constant 1.3 : f64
  %0 = opmath.add %x, %c : (tensor<8xbf16>, f64) -> tensor<8xbf16>
  %1 = opmath.mul %0, %c : (tensor<8xbf16>, f64) -> tensor<8xbf16>
  return %1 : tensor<8xbf16>
}

// CHECK-LABEL: @promotes_first
// CHECK:         %[[HALF:.*]] = opmath.cast %arg1 : tensor<8xi32> to tensor<8xf16>
// CHECK-NEXT:    opmath.widen %[[HALF]]
// CHECK-NEXT:    %[[R:.*]] = opmath.lt
// CHECK-NEXT:    return %[[R]]
func.func @promotes_first(%x: tensor<8xf16>, %i: tensor<8xi32>) -> tensor<8xi1> {
  %0 = opmath.lt %x, %i : (tensor<8xf16>, tensor<8xi32>) -> tensor<8xi1>
  return %0 : tensor<8xi1>
}
