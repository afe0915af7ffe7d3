// RUN: opmath-opt %s --opmath-nvvm-prepare-products --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: @frozen_four_bits
// CHECK:         %[[P:.*]] = opmath_plan.pack {{.*}} -> tensor<2048xi8,
// CHECK-SAME:        format<[64, 64], bits = 4, code = i8, least = -8, group = 64, lanes = 1, depth = 2>
// CHECK:         opmath_plan.product %arg0, %[[P]] :
func.func @frozen_four_bits(%x: tensor<4x64xf32>, %w: tensor<64x64xi8> {opmath.frozen}) -> tensor<4x64xf32> {
  %0 = opmath.fused_matmul %x, %w {code_range = array<i64: -8, 7>}
      : (tensor<4x64xf32>, tensor<64x64xi8>) -> tensor<4x64xf32>
  return %0 : tensor<4x64xf32>
}

// CHECK-LABEL: @frozen_bytes_stay_in_place
// CHECK-NEXT:    opmath_plan.product %arg0, %arg1 :
func.func @frozen_bytes_stay_in_place(%x: tensor<4x64xf32>, %w: tensor<64x64xi8> {opmath.frozen}) -> tensor<4x64xf32> {
  %0 = opmath.fused_matmul %x, %w : (tensor<4x64xf32>, tensor<64x64xi8>) -> tensor<4x64xf32>
  return %0 : tensor<4x64xf32>
}

#window = #opmath.window<size = [3], stride = [2], padding = [1], dilation = [1]>

// The kernel computes where each tap lies in the image, so no window is stored.
// CHECK-LABEL: @windows
// CHECK:         %[[ROWS:.*]] = opmath_plan.generate %arg0
// CHECK:           %[[INSIDE:.*]] = arith.cmpi ult
// CHECK:           %[[X:.*]] = tensor.extract {{.*}} : tensor<2x10x4xf16>
// CHECK:           arith.select %[[INSIDE]], %[[X]],
// CHECK:         opmath_plan.product %[[ROWS]], %arg1 : (tensor<10x12xf16>,
func.func @windows(%image: tensor<2x10x4xf16>, %w: tensor<12x6xf16>) -> tensor<10x6xf32> {
  %zero = opmath.constant dense<0.0> : tensor<f16>
  %0 = opmath.windows %image, %zero {window = #window} : (tensor<2x10x4xf16>, tensor<f16>) -> tensor<2x5x3x4xf16>
  %1 = opmath.reshape %0 : (tensor<2x5x3x4xf16>) -> tensor<10x12xf16>
  %2 = opmath.fused_matmul %1, %w : (tensor<10x12xf16>, tensor<12x6xf16>) -> tensor<10x6xf32>
  return %2 : tensor<10x6xf32>
}

// The codes are padded with the zero point, which stands for zero.
// CHECK-LABEL: @windows_of_codes
// CHECK:         %[[ROWS:.*]] = opmath_plan.generate %arg0, %arg2
// CHECK:           %[[CODE:.*]] = tensor.extract {{.*}} : tensor<2x10x4xi8>
// CHECK-NEXT:      %[[FILL:.*]] = tensor.extract {{.*}} : tensor<i8>
// CHECK-NEXT:      arith.select %{{.*}}, %[[CODE]], %[[FILL]]
// CHECK:         opmath_plan.product %[[ROWS]], %arg3 lhs_scale %arg1 lhs_zero_point %arg2 : (tensor<10x12xi8>,
func.func @windows_of_codes(%q: tensor<2x10x4xi8>, %s: tensor<f32>, %z: tensor<i8>, %w: tensor<12x6xi8>)
    -> tensor<10x6xf32> {
  %zero = opmath.constant dense<0.0> : tensor<f32>
  %image = opmath.dequantize %q, %s, %z : (tensor<2x10x4xi8>, tensor<f32>, tensor<i8>) -> tensor<2x10x4xf32>
  %0 = opmath.windows %image, %zero {window = #window} : (tensor<2x10x4xf32>, tensor<f32>) -> tensor<2x5x3x4xf32>
  %1 = opmath.reshape %0 : (tensor<2x5x3x4xf32>) -> tensor<10x12xf32>
  %2 = opmath.fused_matmul %1, %w : (tensor<10x12xf32>, tensor<12x6xi8>) -> tensor<10x6xf32>
  return %2 : tensor<10x6xf32>
}
