// RUN: opmath-opt %s --opmath-to-linalg --canonicalize | FileCheck %s

// The extension is within the product, after the transpose.
// CHECK-LABEL: @declared_range
// CHECK:         %[[CODES:.*]] = arith.constant dense<{{\[\[}}1, 2], [-8, 7]]> : tensor<2x2xi4>
// CHECK:         %[[TURNED:.*]] = linalg.generic {{.*}} ins(%[[CODES]] : tensor<2x2xi4>)
// CHECK:         linalg.generic {{.*}} ins(%arg0, %[[TURNED]], %arg1 :
// CHECK:           arith.extsi %{{.*}} : i4 to i8
// CHECK-NOT:     xi8>
func.func @declared_range(%x: tensor<3x2xf32>, %scale: tensor<f32>) -> tensor<3x2xf32> {
  %codes = opmath.constant dense<[[1, 2], [-8, 7]]> : tensor<2x2xi8>
  %0 = opmath.dequantize %codes, %scale {code_range = array<i64: -8, 7>}
      : (tensor<2x2xi8>, tensor<f32>) -> tensor<2x2xf32>
  %1 = opmath.permute %0 {dims = array<i64: 1, 0>} : (tensor<2x2xf32>) -> tensor<2x2xf32>
  %2 = opmath.matmul %x, %1 : (tensor<3x2xf32>, tensor<2x2xf32>) -> tensor<3x2xf32>
  return %2 : tensor<3x2xf32>
}

// CHECK-LABEL: @unsigned
// CHECK:         arith.constant dense<[0, -1]> : tensor<2xi4>
// CHECK:           arith.extui %{{.*}} : i4 to i8
// CHECK-NOT:     xi8>
func.func @unsigned(%scale: tensor<f32>) -> tensor<2xf32> {
  %codes = opmath.constant dense<[0, 15]> : tensor<2xui8>
  %0 = opmath.dequantize %codes, %scale {code_range = array<i64: 0, 15>} : (tensor<2xui8>, tensor<f32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

// CHECK-LABEL: @small_floats
// CHECK:         arith.constant dense<{{\[\[}}6.000000e+00, -5.000000e-01], [0.000000e+00, 0.000000e+00]]> : tensor<2x2xf4E2M1FN>
func.func @small_floats(%scale: tensor<f32>) -> tensor<2x2xf32> {
  %bytes = opmath.constant dense<[[0x79], [0x00]]> : tensor<2x1xui8>
  %pairs = opmath.unpack %bytes {high_first, values = dense<[0.0, 0.5, 1.0, 1.5, 2.0, 3.0, 4.0, 6.0,
      -0.0, -0.5, -1.0, -1.5, -2.0, -3.0, -4.0, -6.0]> : tensor<16xf8E4M3FN>} : (tensor<2x1xui8>) -> tensor<2x2xf8E4M3FN>
  %0 = opmath.dequantize %pairs, %scale : (tensor<2x2xf8E4M3FN>, tensor<f32>) -> tensor<2x2xf32>
  return %0 : tensor<2x2xf32>
}

// CHECK-LABEL: @no_range
// CHECK:         arith.constant dense<[1, 2]> : tensor<2xi8>
func.func @no_range(%scale: tensor<f32>) -> tensor<2xf32> {
  %codes = opmath.constant dense<[1, 2]> : tensor<2xi8>
  %0 = opmath.dequantize %codes, %scale : (tensor<2xi8>, tensor<f32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}
