// Run with FileCheck by test/python/test_embedding.py.

// CHECK-LABEL: @softsign
// CHECK:         arith.extf {{.*}} f16 to f32
// CHECK:         arith.addf {{.*}} f32
// CHECK:         arith.divf {{.*}} f32
// CHECK:         arith.truncf {{.*}} f32 to f16
// CHECK-NOT:     arith.truncf
func.func @softsign(%x: tensor<8xf16>) -> tensor<8xf16> {
  %0 = acme.softsign %x : (tensor<8xf16>) -> tensor<8xf16>
  return %0 : tensor<8xf16>
}

// CHECK-LABEL: @activations
// CHECK:         opmath.gelu {{.*}} -> tensor<8xf32>
// CHECK:         math.exp
func.func @activations(%x: tensor<8xf16>) -> tensor<8xf16> {
  %0 = opmath.gelu %x : (tensor<8xf16>) -> tensor<8xf16>
  %1 = opmath.silu %0 : (tensor<8xf16>) -> tensor<8xf16>
  return %1 : tensor<8xf16>
}

// CHECK-LABEL: @constants
// CHECK-DAG:     arith.constant dense<[5.000000e-01, 7.500000e-01]>
// CHECK-DAG:     acme.decode
func.func @constants() -> (tensor<2xf32>, tensor<2xf32>) {
  %x = opmath.constant dense<[1.0, 3.0]> : tensor<2xf32>
  %0 = acme.softsign %x : (tensor<2xf32>) -> tensor<2xf32>
  %codes = opmath.constant dense<[1, 2]> : tensor<2xi8>
  %1 = acme.decode %codes : (tensor<2xi8>) -> tensor<2xf32>
  return %0, %1 : tensor<2xf32>, tensor<2xf32>
}
