// RUN: opmath-run %s | FileCheck %s
// RUN: opmath-compile %s --target=cpu -o %t && opmath-run %t --threads=3 | FileCheck %s
// RUN: not opmath-run %t --function=out_of_range 2>&1 | FileCheck %s --check-prefix=RANGE
// RUN: not opmath-run %t --function=absent 2>&1 | FileCheck %s --check-prefix=ABSENT

// CHECK:      tensor<1x2xf32> [7.5, -0.5]
// CHECK-NEXT: tensor<3xf8E4M3FN> [448, -0.3125, nan]
func.func @main() -> (tensor<1x2xf32>, tensor<3xf8E4M3FN>) {
  %x = opmath.constant dense<[[1.0, 2.0, 3.0]]> : tensor<1x3xf32>
  %q = opmath.constant dense<[[1.0, 2.0], [4.0, 0.0], [2.0, -1.0]]> : tensor<3x2xf8E4M3FN>
  %s = opmath.constant dense<0.5> : tensor<f32>
  %w = opmath.dequantize %q, %s : (tensor<3x2xf8E4M3FN>, tensor<f32>) -> tensor<3x2xf32>
  %y = opmath.matmul %x, %w : (tensor<1x3xf32>, tensor<3x2xf32>) -> tensor<1x2xf32>
  %v = opmath.constant dense<[500.0, -0.3, 0x7FC00000]> : tensor<3xf32>
  %c = opmath.cast %v : tensor<3xf32> to tensor<3xf8E4M3FN>
  return %y, %c : tensor<1x2xf32>, tensor<3xf8E4M3FN>
}

// ABSENT: error: the program has no function 'absent'
func.func @out_of_range() -> tensor<2xf32> {
  %x = opmath.constant dense<[1.0, 2.0, 3.0]> : tensor<3xf32>
  %i = opmath.constant dense<[0, 3]> : tensor<2xi64>
  // RANGE: run.mlir:[[@LINE+1]]: index out of range for a dimension of size 3
  %0 = opmath.gather %x, %i : (tensor<3xf32>, tensor<2xi64>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

// RUN: opmath-run %t --function=upstream_ops | FileCheck %s --check-prefix=UPSTREAM
// UPSTREAM: tensor<3xi32> [4, 3, 3]
func.func @upstream_ops() -> tensor<3xi32> {
  %a = arith.constant dense<[8, 9, 3]> : tensor<3xi32>
  %b = arith.constant dense<[2, 3, 1]> : tensor<3xi32>
  %empty = tensor.empty() : tensor<3xi32>
  %0 = linalg.div ins(%a, %b : tensor<3xi32>, tensor<3xi32>) outs(%empty : tensor<3xi32>) -> tensor<3xi32>
  return %0 : tensor<3xi32>
}
