// RUN: opmath-opt %s --opmath-widen --opmath-decompose | FileCheck %s --enable-var-scope

#window = #opmath.window<size = [3], stride = [2], padding = [1], dilation = [1]>
#point = #opmath.window<size = [1], stride = [1], padding = [0], dilation = [1]>

// Each window is a row of the left operand. The channels come last, in the weight too.
// CHECK-LABEL: @convolution(
// CHECK-NEXT:    %[[ZERO:.*]] = opmath.constant dense<0.000000e+00>
// CHECK-NEXT:    %[[IMAGE:.*]] = opmath.permute %arg0 {dims = array<i64: 0, 2, 1>}
// CHECK-NEXT:    %[[FILTERS:.*]] = opmath.permute %arg1 {dims = array<i64: 0, 2, 1>}
// CHECK-NEXT:    %[[WINDOWS:.*]] = opmath.windows %[[IMAGE]], %[[ZERO]]
// CHECK-SAME:        size = [3], stride = [2], padding = [1], dilation = [1]>
// CHECK-NEXT:    %[[ROWS:.*]] = opmath.reshape %[[WINDOWS]] {{.*}} -> tensor<10x12xf32>
// CHECK-NEXT:    %[[FLAT:.*]] = opmath.reshape %[[FILTERS]] {{.*}} -> tensor<6x12xf32>
// CHECK-NEXT:    %[[COLUMNS:.*]] = opmath.permute %[[FLAT]] {dims = array<i64: 1, 0>}
// CHECK-NEXT:    %[[PRODUCT:.*]] = opmath.matmul %[[ROWS]], %[[COLUMNS]] :
// CHECK-NEXT:    %[[SUMS:.*]] = opmath.reshape %[[PRODUCT]] {{.*}} -> tensor<2x5x6xf32>
// CHECK-NEXT:    %[[BIASED:.*]] = opmath.add %[[SUMS]], %arg2 :
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.permute %[[BIASED]] {dims = array<i64: 0, 2, 1>}
// CHECK-NEXT:    return %[[RESULT]] :
func.func @convolution(%x: tensor<2x4x10xf32>, %w: tensor<6x4x3xf32>, %bias: tensor<6xf32>)
    -> tensor<2x6x5xf32> {
  %0 = opmath.convolution %x, %w, %bias {window = #window}
      : (tensor<2x4x10xf32>, tensor<6x4x3xf32>, tensor<6xf32>) -> tensor<2x6x5xf32>
  return %0 : tensor<2x6x5xf32>
}

// The groups are the batch of one product. A bias of zero is not added.
// CHECK-LABEL: @convolution_grouped(
// CHECK:         %[[SPLIT:.*]] = opmath.reshape {{.*}} -> tensor<1x10x2x2xf32>
// CHECK-NEXT:    %[[GROUPS:.*]] = opmath.permute %[[SPLIT]] {dims = array<i64: 2, 0, 1, 3>}
// CHECK-NEXT:    %[[IMAGES:.*]] = opmath.reshape %[[GROUPS]] {{.*}} -> tensor<2x10x2xf32>
// CHECK-NEXT:    %[[WINDOWS:.*]] = opmath.windows %[[IMAGES]],
// CHECK-NEXT:    %[[ROWS:.*]] = opmath.reshape %[[WINDOWS]] {{.*}} -> tensor<2x5x6xf32>
// CHECK:         %[[PRODUCT:.*]] = opmath.matmul %[[ROWS]], {{.*}} -> tensor<2x5x4xf32>
// CHECK-NEXT:    %[[JOINED:.*]] = opmath.permute %[[PRODUCT]] {dims = array<i64: 1, 0, 2>}
// CHECK-NEXT:    %[[SUMS:.*]] = opmath.reshape %[[JOINED]] {{.*}} -> tensor<1x5x8xf32>
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.permute %[[SUMS]] {dims = array<i64: 0, 2, 1>}
// CHECK-NEXT:    return %[[RESULT]] :
func.func @convolution_grouped(%x: tensor<1x4x10xf32>, %w: tensor<8x2x3xf32>) -> tensor<1x8x5xf32> {
  %zero = arith.constant 0 : i64
  %0 = opmath.convolution %x, %w, %zero {window = #window, groups = 2}
      : (tensor<1x4x10xf32>, tensor<8x2x3xf32>, i64) -> tensor<1x8x5xf32>
  return %0 : tensor<1x8x5xf32>
}

// A product would have nothing to reuse. The stencil reads narrow operands, and sums in f32.
// CHECK-LABEL: @convolution_depthwise(
// CHECK-NEXT:    %[[IMAGE:.*]] = opmath.permute %arg0 {dims = array<i64: 0, 2, 1>}
// CHECK-NEXT:    %[[FILTERS:.*]] = opmath.permute %arg1 {dims = array<i64: 0, 2, 1>}
// CHECK-NEXT:    %[[FLAT:.*]] = opmath.reshape %[[FILTERS]] {{.*}} -> tensor<4x3xbf16>
// CHECK-NEXT:    %[[WEIGHTS:.*]] = opmath.permute %[[FLAT]] {dims = array<i64: 1, 0>}
// CHECK-NEXT:    %[[SUMS:.*]] = opmath.stencil sum %[[IMAGE]], %[[WEIGHTS]] {{.*}} -> tensor<2x5x4xf32>
// CHECK-NEXT:    %[[WIDE:.*]] = opmath.permute %[[SUMS]] {dims = array<i64: 0, 2, 1>}
// CHECK-NEXT:    opmath.narrow %[[WIDE]] :
func.func @convolution_depthwise(%x: tensor<2x4x10xbf16>, %w: tensor<4x1x3xbf16>)
    -> tensor<2x4x5xbf16> {
  %zero = arith.constant 0 : i64
  %0 = opmath.convolution %x, %w, %zero {window = #window, groups = 4}
      : (tensor<2x4x10xbf16>, tensor<4x1x3xbf16>, i64) -> tensor<2x4x5xbf16>
  return %0 : tensor<2x4x5xbf16>
}

// Each window is one pixel, so the image is the left operand.
// CHECK-LABEL: @convolution_of_points(
// CHECK-NEXT:    %[[IMAGE:.*]] = opmath.permute %arg0 {dims = array<i64: 0, 2, 1>}
// CHECK-NOT:     opmath.windows
// CHECK:         %[[ROWS:.*]] = opmath.reshape %[[IMAGE]] {{.*}} -> tensor<20x4xf32>
// CHECK:         opmath.matmul %[[ROWS]], {{.*}} -> tensor<20x6xf32>
func.func @convolution_of_points(%x: tensor<2x4x10xf32>, %w: tensor<6x4x1xf32>)
    -> tensor<2x6x10xf32> {
  %zero = arith.constant 0 : i64
  %0 = opmath.convolution %x, %w, %zero {window = #point}
      : (tensor<2x4x10xf32>, tensor<6x4x1xf32>, i64) -> tensor<2x6x10xf32>
  return %0 : tensor<2x6x10xf32>
}

// The casts lie next to the product, which can absorb them. The bias is added before rounding.
// CHECK-LABEL: @convolution_narrow(
// CHECK:         %[[BIAS:.*]] = opmath.widen %arg2 :
// CHECK:         %[[WINDOWS:.*]] = opmath.windows {{.*}} -> tensor<2x5x3x4xf16>
// CHECK-NEXT:    %[[ROWS:.*]] = opmath.reshape %[[WINDOWS]] :
// CHECK:         %[[LHS:.*]] = opmath.cast %[[ROWS]] : tensor<10x12xf16> to tensor<10x12xf32>
// CHECK-NEXT:    %[[RHS:.*]] = opmath.cast %{{.*}} : tensor<12x6xf16> to tensor<12x6xf32>
// CHECK-NEXT:    %[[PRODUCT:.*]] = opmath.matmul %[[LHS]], %[[RHS]] :
// CHECK-NEXT:    %[[SUMS:.*]] = opmath.reshape %[[PRODUCT]] :
// CHECK-NEXT:    %[[BIASED:.*]] = opmath.add %[[SUMS]], %[[BIAS]] :
// CHECK-NEXT:    %[[WIDE:.*]] = opmath.permute %[[BIASED]] {dims = array<i64: 0, 2, 1>}
// CHECK-NEXT:    opmath.narrow %[[WIDE]] :
func.func @convolution_narrow(%x: tensor<2x4x10xf16>, %w: tensor<6x4x3xf16>, %bias: tensor<6xf16>)
    -> tensor<2x6x5xf16> {
  %0 = opmath.convolution %x, %w, %bias {window = #window}
      : (tensor<2x4x10xf16>, tensor<6x4x3xf16>, tensor<6xf16>) -> tensor<2x6x5xf16>
  return %0 : tensor<2x6x5xf16>
}

// Each pixel is multiplied by all taps, and the products are added where they fall.
// CHECK-LABEL: @conv_transpose(
// CHECK-NEXT:    %[[IMAGE:.*]] = opmath.permute %arg0 {dims = array<i64: 0, 2, 1>}
// CHECK-NEXT:    %[[FILTERS:.*]] = opmath.permute %arg1 {dims = array<i64: 0, 2, 1>}
// CHECK-NEXT:    %[[COLUMNS:.*]] = opmath.reshape %[[FILTERS]] {{.*}} -> tensor<6x12xf32>
// CHECK-NEXT:    %[[ROWS:.*]] = opmath.reshape %[[IMAGE]] {{.*}} -> tensor<10x6xf32>
// CHECK-NEXT:    %[[PRODUCT:.*]] = opmath.matmul %[[ROWS]], %[[COLUMNS]] :
// CHECK-NEXT:    %[[PARTS:.*]] = opmath.reshape %[[PRODUCT]] {{.*}} -> tensor<2x5x3x4xf32>
// CHECK-NEXT:    %[[SUMS:.*]] = opmath.overlap_add %[[PARTS]] {{.*}} -> tensor<2x10x4xf32>
// CHECK-NEXT:    %[[BIASED:.*]] = opmath.add %[[SUMS]], %arg2 :
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.permute %[[BIASED]] {dims = array<i64: 0, 2, 1>}
// CHECK-NEXT:    return %[[RESULT]] :
func.func @conv_transpose(%x: tensor<2x6x5xf32>, %w: tensor<6x4x3xf32>, %bias: tensor<4xf32>)
    -> tensor<2x4x10xf32> {
  %0 = opmath.conv_transpose %x, %w, %bias {window = #window, output_padding = array<i64: 1>}
      : (tensor<2x6x5xf32>, tensor<6x4x3xf32>, tensor<4xf32>) -> tensor<2x4x10xf32>
  return %0 : tensor<2x4x10xf32>
}

// The product sums over the windows of the whole batch.
// CHECK-LABEL: @convolution_backward_weight(
// CHECK-NEXT:    %[[ZERO:.*]] = opmath.constant dense<0.000000e+00>
// CHECK-NEXT:    %[[GRADIENT:.*]] = opmath.permute %arg0 {dims = array<i64: 0, 2, 1>}
// CHECK-NEXT:    %[[IMAGE:.*]] = opmath.permute %arg1 {dims = array<i64: 0, 2, 1>}
// CHECK-NEXT:    %[[FLAT:.*]] = opmath.reshape %[[GRADIENT]] {{.*}} -> tensor<10x6xf32>
// CHECK-NEXT:    %[[LHS:.*]] = opmath.permute %[[FLAT]] {dims = array<i64: 1, 0>}
// CHECK-NEXT:    %[[WINDOWS:.*]] = opmath.windows %[[IMAGE]], %[[ZERO]]
// CHECK-NEXT:    %[[RHS:.*]] = opmath.reshape %[[WINDOWS]] {{.*}} -> tensor<10x12xf32>
// CHECK-NEXT:    %[[PRODUCT:.*]] = opmath.matmul %[[LHS]], %[[RHS]] :
// CHECK-NEXT:    %[[SUMS:.*]] = opmath.reshape %[[PRODUCT]] {{.*}} -> tensor<6x3x4xf32>
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.permute %[[SUMS]] {dims = array<i64: 0, 2, 1>}
// CHECK-NEXT:    return %[[RESULT]] :
func.func @convolution_backward_weight(%gradient: tensor<2x6x5xf32>, %x: tensor<2x4x10xf32>)
    -> tensor<6x4x3xf32> {
  %0 = opmath.convolution_backward_weight %gradient, %x {window = #window}
      : (tensor<2x6x5xf32>, tensor<2x4x10xf32>) -> tensor<6x4x3xf32>
  return %0 : tensor<6x4x3xf32>
}

// CHECK-LABEL: @convolution_backward_weight_depthwise(
// CHECK:         %[[WINDOWS:.*]] = opmath.windows
// CHECK-NEXT:    %[[GRADIENT:.*]] = opmath.reshape {{.*}} -> tensor<2x5x1x4xf32>
// CHECK-NEXT:    %[[TERMS:.*]] = opmath.mul %[[WINDOWS]], %[[GRADIENT]] :
// CHECK-NEXT:    opmath.sum %[[TERMS]] {dim = array<i64: 0, 1>}
// CHECK-NOT:     opmath.matmul
// CHECK:         return
func.func @convolution_backward_weight_depthwise(%gradient: tensor<2x4x5xf32>, %x: tensor<2x4x10xf32>)
    -> tensor<4x1x3xf32> {
  %0 = opmath.convolution_backward_weight %gradient, %x {window = #window, groups = 4}
      : (tensor<2x4x5xf32>, tensor<2x4x10xf32>) -> tensor<4x1x3xf32>
  return %0 : tensor<4x1x3xf32>
}
