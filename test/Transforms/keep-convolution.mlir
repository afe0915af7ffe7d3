// RUN: opmath-opt %s --opmath-to-linalg='keep=opmath.convolution' | FileCheck %s

#window = #opmath.window<size = [3], stride = [2], padding = [1], dilation = [1]>

// The op stays whole, and its reader keeps the channels first.
// CHECK-LABEL: @convolution
// CHECK-NEXT:    %[[Y:.*]] = opmath.convolution %arg0, %arg1, %arg2 {opmath.keep, window =
// CHECK-NEXT:    tensor.empty() : tensor<2x6x5xf32>
// CHECK-NEXT:    %[[RESULT:.*]] = linalg.generic {{.*}} ins(%[[Y]] :
// CHECK:         return %[[RESULT]]
func.func @convolution(%x: tensor<2x4x10xf32>, %w: tensor<6x4x3xf32>, %bias: tensor<6xf32>) -> tensor<2x6x5xf32> {
  %0 = opmath.convolution %x, %w, %bias {window = #window}
      : (tensor<2x4x10xf32>, tensor<6x4x3xf32>, tensor<6xf32>) -> tensor<2x6x5xf32>
  %1 = opmath.neg %0 : (tensor<2x6x5xf32>) -> tensor<2x6x5xf32>
  return %1 : tensor<2x6x5xf32>
}
