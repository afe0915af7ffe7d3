// RUN: opmath-opt %s --opmath-cpu-prepare-products=cpu=haswell --cse | FileCheck %s
// RUN: opmath-opt %s --opmath-to-cpu=cpu=haswell --mlir-print-ir-after=opmath-cpu-prepare-products \
// RUN:   -o /dev/null 2>&1 | FileCheck %s --check-prefix=WHOLE

#window = #opmath.window<size = [3], stride = [2], padding = [1], dilation = [1]>

// CHECK-LABEL: @floats
// CHECK:         opmath_plan.product %arg0, %arg1 {window = #opmath.window<size = [3], stride = [2],
// CHECK-SAME:        (tensor<2x10x4xf32>, tensor<12x6xf32>) -> tensor<10x6xf32>
func.func @floats(%image: tensor<2x10x4xf32>, %w: tensor<12x6xf32>) -> tensor<10x6xf32> {
  %zero = opmath.constant dense<0.0> : tensor<f32>
  %0 = opmath.windows %image, %zero {window = #window} : (tensor<2x10x4xf32>, tensor<f32>) -> tensor<2x5x3x4xf32>
  %1 = opmath.reshape %0 : (tensor<2x5x3x4xf32>) -> tensor<10x12xf32>
  %2 = opmath.fused_matmul %1, %w : (tensor<10x12xf32>, tensor<12x6xf32>) -> tensor<10x6xf32>
  return %2 : tensor<10x6xf32>
}

// The kernel's padding is the zero point, which stands for zero.
// CHECK-LABEL: @quantized_activations
// CHECK:         opmath_plan.product %arg0, %arg3 scale %arg4 lhs_scale %arg1 lhs_zero_point %arg2 {window =
// CHECK-SAME:        (tensor<2x10x4xui8>, tensor<12x6xi8>,
func.func @quantized_activations(%q: tensor<2x10x4xui8>, %s: tensor<f32>, %z: tensor<ui8>,
                                 %w: tensor<12x6xi8>, %t: tensor<1x6xf32>) -> tensor<10x6xf32> {
  %zero = opmath.constant dense<0.0> : tensor<f32>
  %image = opmath.dequantize %q, %s, %z : (tensor<2x10x4xui8>, tensor<f32>, tensor<ui8>) -> tensor<2x10x4xf32>
  %0 = opmath.windows %image, %zero {window = #window} : (tensor<2x10x4xf32>, tensor<f32>) -> tensor<2x5x3x4xf32>
  %1 = opmath.reshape %0 : (tensor<2x5x3x4xf32>) -> tensor<10x12xf32>
  %2 = opmath.fused_matmul %1, %w scale %t : (tensor<10x12xf32>, tensor<12x6xi8>, tensor<1x6xf32>) -> tensor<10x6xf32>
  return %2 : tensor<10x6xf32>
}

// Integers cannot sum taps whose scales differ.
// CHECK-LABEL: @scale_for_each_channel
// CHECK:         %[[IMAGE:.*]] = opmath.dequantize
// CHECK:         opmath_plan.product %[[IMAGE]], %arg2 {window =
func.func @scale_for_each_channel(%q: tensor<2x10x4xi8>, %s: tensor<1x1x4xf32>, %w: tensor<12x6xi8>)
    -> tensor<10x6xf32> {
  %zero = opmath.constant dense<0.0> : tensor<f32>
  %image = opmath.dequantize %q, %s : (tensor<2x10x4xi8>, tensor<1x1x4xf32>) -> tensor<2x10x4xf32>
  %0 = opmath.windows %image, %zero {window = #window} : (tensor<2x10x4xf32>, tensor<f32>) -> tensor<2x5x3x4xf32>
  %1 = opmath.reshape %0 : (tensor<2x5x3x4xf32>) -> tensor<10x12xf32>
  %2 = opmath.fused_matmul %1, %w : (tensor<10x12xf32>, tensor<12x6xi8>) -> tensor<10x6xf32>
  return %2 : tensor<10x6xf32>
}

// CHECK-LABEL: @other_fill
// CHECK:         %[[ROWS:.*]] = opmath.reshape
// CHECK-NEXT:    opmath_plan.product %[[ROWS]], %arg1 :
func.func @other_fill(%image: tensor<2x10x4xf32>, %w: tensor<12x6xf32>, %fill: tensor<f32>) -> tensor<10x6xf32> {
  %0 = opmath.windows %image, %fill {window = #window} : (tensor<2x10x4xf32>, tensor<f32>) -> tensor<2x5x3x4xf32>
  %1 = opmath.reshape %0 : (tensor<2x5x3x4xf32>) -> tensor<10x12xf32>
  %2 = opmath.fused_matmul %1, %w : (tensor<10x12xf32>, tensor<12x6xf32>) -> tensor<10x6xf32>
  return %2 : tensor<10x6xf32>
}

// CHECK-LABEL: @row_is_no_window
// CHECK:         %[[ROWS:.*]] = opmath.reshape
// CHECK-NEXT:    opmath_plan.product %[[ROWS]], %arg1 :
func.func @row_is_no_window(%image: tensor<2x10x4xf32>, %w: tensor<4x6xf32>) -> tensor<30x6xf32> {
  %zero = opmath.constant dense<0.0> : tensor<f32>
  %0 = opmath.windows %image, %zero {window = #window} : (tensor<2x10x4xf32>, tensor<f32>) -> tensor<2x5x3x4xf32>
  %1 = opmath.reshape %0 : (tensor<2x5x3x4xf32>) -> tensor<30x4xf32>
  %2 = opmath.fused_matmul %1, %w : (tensor<30x4xf32>, tensor<4x6xf32>) -> tensor<30x6xf32>
  return %2 : tensor<30x6xf32>
}

// Both operands stay bytes through the whole pipeline.
// WHOLE-LABEL: @quantized_convolution
// WHOLE-NOT:     opmath.dequantize
// WHOLE:         opmath_plan.product {{.*}} lhs_scale %arg1 lhs_zero_point %arg2 {window =
// WHOLE-SAME:        (tensor<2x10x4xui8>, tensor<12x6xi8>,
func.func @quantized_convolution(%q: tensor<2x4x10xui8>, %s: tensor<f32>, %z: tensor<ui8>,
    %codes: tensor<6x4x3xi8>, %t: tensor<6x1x1xf32>, %bias: tensor<6xf32>) -> tensor<2x6x5xf32> {
  %x = opmath.dequantize %q, %s, %z : (tensor<2x4x10xui8>, tensor<f32>, tensor<ui8>) -> tensor<2x4x10xf32>
  %w = opmath.dequantize %codes, %t : (tensor<6x4x3xi8>, tensor<6x1x1xf32>) -> tensor<6x4x3xf32>
  %0 = opmath.convolution %x, %w, %bias {window = #window}
      : (tensor<2x4x10xf32>, tensor<6x4x3xf32>, tensor<6xf32>) -> tensor<2x6x5xf32>
  return %0 : tensor<2x6x5xf32>
}
