// RUN: opmath-opt %s --opmath-to-cpu --verify-diagnostics -o /dev/null
// RUN: opmath-compile %s --emit=report -o - | FileCheck %s
// RUN: opmath-compile %s --emit=report --expand-weights -o - | FileCheck %s --check-prefix=EXPAND

// CHECK:      Weights of main:
// CHECK-NEXT:   two\0Alines: i8[8, 16], 128 bytes: fused into kernel_{{.}}, a matmul
// CHECK-NEXT:   argument 1: i8[128, 256], 32768 bytes: {{.*}}weights.mlir:{{[0-9]+}}: widened into 131072 bytes
// EXPAND:       argument 1: {{.*}} expanded once into 131072 bytes, as asked
func.func @main(%p: tensor<8x16xi8> loc("two\nlines"), %q: tensor<128x256xi8> {opmath.frozen}, %x: tensor<2x8xf32>)
    -> (tensor<2x16xf32>, tensor<128x256xf32>) {
  %v = opmath.cast %p : tensor<8x16xi8> to tensor<8x16xf32>
  %y = opmath.matmul %x, %v : (tensor<2x8xf32>, tensor<8x16xf32>) -> tensor<2x16xf32>
  // expected-warning @below {{weight 'argument 1' is widened into 131072 bytes on each call, because the wide form is a result}}
  %w = opmath.cast %q : tensor<128x256xi8> to tensor<128x256xf32>
  return %y, %w : tensor<2x16xf32>, tensor<128x256xf32>
}

// No element gets wider here, but there are eight times as many.
// CHECK:      Weights of words:
// CHECK-NEXT:   qweight: i32[64, 1, 64], 16384 bytes: {{.*}} widened into 131072 bytes
func.func @words(%words: tensor<64x1x64xi32> loc("qweight")) -> tensor<64x8x64xi32> {
  %shifts = opmath.constant dense<[[0], [4], [8], [12], [16], [20], [24], [28]]> : tensor<8x1xi32>
  // expected-warning @below {{weight 'qweight' is widened into 131072 bytes on each call}}
  %w = opmath.bitwise_right_shift %words, %shifts : (tensor<64x1x64xi32>, tensor<8x1xi32>) -> tensor<64x8x64xi32>
  return %w : tensor<64x8x64xi32>
}

// The scales are stored four times as wide, and are still small beside their codes.
// CHECK:      Weights of scales:
// CHECK-NEXT:   codes: {{.*}} fused into kernel_{{.}}, a matmul
// CHECK-NEXT:   exponents: {{.*}} read by kernel_{{.}}; a scale or zero point of kernel_
func.func @scales(%x: tensor<2x1024xf32>, %q: tensor<1024x1024xi8> loc("codes"), %e: tensor<32x1024xi8> loc("exponents"))
    -> tensor<2x1024xf32> {
  %wide = opmath.cast %e : tensor<32x1024xi8> to tensor<32x1024xf32>
  %s = opmath.exp2 %wide : (tensor<32x1024xf32>) -> tensor<32x1024xf32>
  %y = opmath.fused_matmul %x, %q scale %s : (tensor<2x1024xf32>, tensor<1024x1024xi8>, tensor<32x1024xf32>) -> tensor<2x1024xf32>
  return %y : tensor<2x1024xf32>
}

// CHECK:      Kernels of main, with precision eager:
// CHECK:        matmul of f32[2, 8] by i8[8, 16] -> f32[2, 16]; no roundings
