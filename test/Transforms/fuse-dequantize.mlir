// RUN: opmath-opt %s --opmath-widen --opmath-fuse-dequantize | FileCheck %s

// CHECK-LABEL: @weight
// CHECK-NEXT:    %[[Y:.*]] = opmath.fused_matmul %arg0, %arg1 scale %arg2 zero_point %arg3 {may_round}
// CHECK-SAME:      (tensor<4x8xbf16>, tensor<8x3xi8>, {{.*}}) -> tensor<4x3xf32>
// CHECK-NEXT:    opmath.narrow %[[Y]]
func.func @weight(%x: tensor<4x8xbf16>, %q: tensor<8x3xi8>, %s: tensor<1x3xbf16>, %z: tensor<1x3xi8>)
    -> tensor<4x3xbf16> {
  %w = opmath.dequantize %q, %s, %z : (tensor<8x3xi8>, tensor<1x3xbf16>, tensor<1x3xi8>) -> tensor<8x3xbf16>
  %y = opmath.matmul %x, %w : (tensor<4x8xbf16>, tensor<8x3xbf16>) -> tensor<4x3xbf16>
  return %y : tensor<4x3xbf16>
}

// CHECK-LABEL: @weight_on_the_left
// CHECK:         opmath.fused_matmul {{.*}} (tensor<3x8xf32>, tensor<8x4xf8E4M3FN>, tensor<f32>)
// CHECK-NEXT:    opmath.permute
func.func @weight_on_the_left(%q: tensor<4x8xf8E4M3FN>, %s: tensor<f32>, %x: tensor<8x3xf32>)
    -> tensor<4x3xf32> {
  %w = opmath.dequantize %q, %s : (tensor<4x8xf8E4M3FN>, tensor<f32>) -> tensor<4x8xf32>
  %y = opmath.matmul %w, %x : (tensor<4x8xf32>, tensor<8x3xf32>) -> tensor<4x3xf32>
  return %y : tensor<4x3xf32>
}

// CHECK-LABEL: @difference_that_may_wrap
// CHECK-NEXT:    opmath.fused_matmul %arg0, %arg1 scale %arg2 zero_point %arg3 {wraps}
func.func @difference_that_may_wrap(%x: tensor<4x8xf32>, %q: tensor<8x3xi8>, %s: tensor<f32>, %z: tensor<i8>)
    -> tensor<4x3xf32> {
  %w = opmath.dequantize %q, %s, %z {difference_type = i8}
      : (tensor<8x3xi8>, tensor<f32>, tensor<i8>) -> tensor<8x3xf32>
  %y = opmath.matmul %x, %w : (tensor<4x8xf32>, tensor<8x3xf32>) -> tensor<4x3xf32>
  return %y : tensor<4x3xf32>
}

// CHECK-LABEL: @table
// CHECK-NEXT:    opmath.embedding_bag mean %arg0, %arg2, %arg3 scale %arg1 :
func.func @table(%q: tensor<9x8xi8>, %s: tensor<9x1xf32>, %indices: tensor<5xi64>, %offsets: tensor<3xi64>)
    -> tensor<2x8xf32> {
  %w = opmath.dequantize %q, %s : (tensor<9x8xi8>, tensor<9x1xf32>) -> tensor<9x8xf32>
  %y = opmath.embedding_bag mean %w, %indices, %offsets
      : (tensor<9x8xf32>, tensor<5xi64>, tensor<3xi64>) -> tensor<2x8xf32>
  return %y : tensor<2x8xf32>
}
