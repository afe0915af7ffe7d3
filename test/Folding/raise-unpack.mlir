// RUN: opmath-opt %s --opmath-raise-unpack | FileCheck %s

// CHECK-LABEL: @high_half_first
// CHECK:         opmath.unpack {{.*}}high_first, values = dense<[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]>
func.func @high_half_first(%bytes: tensor<8x32x1xui8>, %x: tensor<64x3xf32>) -> tensor<8x3xf32> {
  %sixteen = arith.constant 16 : i64
  %high = opmath.trunc_divide %bytes, %sixteen : (tensor<8x32x1xui8>, i64) -> tensor<8x32x1xui8>
  %low = opmath.remainder %bytes, %sixteen : (tensor<8x32x1xui8>, i64) -> tensor<8x32x1xui8>
  %pairs = opmath.cat %high, %low {dim = 2} : (tensor<8x32x1xui8>, tensor<8x32x1xui8>) -> tensor<8x32x2xui8>
  %codes = opmath.reshape %pairs : (tensor<8x32x2xui8>) -> tensor<8x64xui8>
  %w = opmath.cast %codes : tensor<8x64xui8> to tensor<8x64xf32>
  %y = opmath.matmul %w, %x : (tensor<8x64xf32>, tensor<64x3xf32>) -> tensor<8x3xf32>
  return %y : tensor<8x3xf32>
}

// CHECK-LABEL: @not_halves
// CHECK-NOT:     opmath.unpack
func.func @not_halves(%bytes: tensor<8x32x1xui8>, %x: tensor<64x3xf32>) -> tensor<8x3xf32> {
  %eight = arith.constant 8 : i64
  %high = opmath.trunc_divide %bytes, %eight : (tensor<8x32x1xui8>, i64) -> tensor<8x32x1xui8>
  %low = opmath.remainder %bytes, %eight : (tensor<8x32x1xui8>, i64) -> tensor<8x32x1xui8>
  %pairs = opmath.cat %high, %low {dim = 2} : (tensor<8x32x1xui8>, tensor<8x32x1xui8>) -> tensor<8x32x2xui8>
  %codes = opmath.reshape %pairs : (tensor<8x32x2xui8>) -> tensor<8x64xui8>
  %w = opmath.cast %codes : tensor<8x64xui8> to tensor<8x64xf32>
  %y = opmath.matmul %w, %x : (tensor<8x64xf32>, tensor<64x3xf32>) -> tensor<8x3xf32>
  return %y : tensor<8x3xf32>
}
