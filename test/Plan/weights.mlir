// RUN: opmath-opt %s --opmath-to-cpu --verify-diagnostics -o /dev/null
// RUN: opmath-compile %s --emit=report -o - | FileCheck %s
// RUN: opmath-compile %s --emit=report --expand-weights -o - | FileCheck %s --check-prefix=EXPAND

// CHECK:      Weights of main:
// CHECK-NEXT:   two\0Alines: i8[8, 16], 128 bytes: fused into kernel_{{.}}, a matmul
// CHECK-NEXT:   argument 1: i8[8, 16], 128 bytes: {{.*}}weights.mlir:{{[0-9]+}}: widened into 512 bytes
// CHECK:      Kernels of main, with precision eager:
// CHECK:        matmul of f32[2, 8] by i8[8, 16] -> f32[2, 16]; no roundings
// EXPAND:       argument 1: {{.*}} expanded once into 512 bytes, as asked
func.func @main(%p: tensor<8x16xi8> loc("two\nlines"), %q: tensor<8x16xi8> {opmath.frozen}, %x: tensor<2x8xf32>)
    -> (tensor<2x16xf32>, tensor<2x16xf32>) {
  %v = opmath.cast %p : tensor<8x16xi8> to tensor<8x16xf32>
  %y = opmath.matmul %x, %v : (tensor<2x8xf32>, tensor<8x16xf32>) -> tensor<2x16xf32>
  %wide = opmath.cast %q : tensor<8x16xi8> to tensor<8x16xf32>
  // expected-warning @below {{weight 'argument 1' is widened into 512 bytes on each call, because}}
  %w = opmath.tanh %wide : (tensor<8x16xf32>) -> tensor<8x16xf32>
  %z = opmath.matmul %x, %w : (tensor<2x8xf32>, tensor<8x16xf32>) -> tensor<2x16xf32>
  return %y, %z : tensor<2x16xf32>, tensor<2x16xf32>
}
