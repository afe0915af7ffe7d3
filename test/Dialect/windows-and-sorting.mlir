// RUN: opmath-opt %s | opmath-opt | FileCheck %s
// RUN: opmath-opt %s --mlir-print-op-generic | opmath-opt | FileCheck %s
// RUN: opmath-opt %s --emit-bytecode | opmath-opt | FileCheck %s

#window = #opmath.window<size = [3], stride = [2], padding = [1], dilation = [1], ceil = false>
#ceil = #opmath.window<size = [3], stride = [2], padding = [1], dilation = [1], ceil = true>
#volume = #opmath.window<size = [1, 2, 3], stride = [3, 2, 1], padding = [0, 1, 2], dilation = [4, 5, 6]>

// CHECK-LABEL: @primitives
func.func @primitives(%image: tensor<1x8x4xf16>, %weights: tensor<3x4xf16>, %size: index,
                      %volume: tensor<?x9x9x9x4xi8>, %fill: tensor<i8>) {
  // CHECK-NEXT: opmath.windows %arg3, %arg4
  // CHECK-SAME:   <size = [1, 2, 3], stride = [3, 2, 1], padding = [0, 1, 2], dilation = [4, 5, 6]>
  %0 = opmath.windows %volume, %fill {window = #volume}
      : (tensor<?x9x9x9x4xi8>, tensor<i8>) -> tensor<?x3x3x1x1x2x3x4xi8>
  // CHECK-NEXT: opmath.overlap_add %0, %arg2 {window = {{.*}} -> tensor<?x9x9x9x4xi8>
  %1 = opmath.overlap_add %0, %size {window = #volume}
      : (tensor<?x3x3x1x1x2x3x4xi8>, index) -> tensor<?x9x9x9x4xi8>
  // CHECK-NEXT: opmath.stencil sum %arg0, %arg1 {window = {{.*}} dilation = [1]>}
  %2 = opmath.stencil sum %image, %weights {window = #window}
      : (tensor<1x8x4xf16>, tensor<3x4xf16>) -> tensor<1x4x4xf32>
  // CHECK-NEXT: opmath.stencil amin %arg0 {window = {{.*}} dilation = [1], ceil = true>}
  %3 = opmath.stencil amin %image {window = #ceil} : (tensor<1x8x4xf16>) -> tensor<1x5x4xf16>
  return
}

// CHECK-LABEL: @convolution
func.func @convolution(%x: tensor<1x4x8xf16>, %w: tensor<6x2x3xf16>, %bias: tensor<6xf16>, %one: f64) {
  // CHECK-NEXT: opmath.convolution %arg0, %arg1, %arg2 {groups = 2 : i64, window =
  %0 = opmath.convolution %x, %w, %bias {window = #window, groups = 2}
      : (tensor<1x4x8xf16>, tensor<6x2x3xf16>, tensor<6xf16>) -> tensor<1x6x4xf16>
  // CHECK-NEXT: opmath.conv_transpose %0, %arg1, %arg3 {output_padding = array<i64: 1>, window =
  %1 = opmath.conv_transpose %0, %w, %one {window = #window, output_padding = array<i64: 1>}
      : (tensor<1x6x4xf16>, tensor<6x2x3xf16>, f64) -> tensor<1x2x8xf16>
  // CHECK-NEXT: opmath.convolution_backward_weight %0, %arg0 {groups = 2 : i64, window =
  %2 = opmath.convolution_backward_weight %0, %x {window = #window, groups = 2}
      : (tensor<1x6x4xf16>, tensor<1x4x8xf16>) -> tensor<6x2x3xf16>
  return
}

// CHECK-LABEL: @pooling
func.func @pooling(%x: tensor<1x4x8xf16>, %odd: tensor<1x4x5xf16>) {
  // CHECK-NEXT: opmath.max_pool %arg0 {window = {{.*}} ceil = true>}
  %0 = opmath.max_pool %x {window = #ceil} : (tensor<1x4x8xf16>) -> tensor<1x4x5xf16>
  // CHECK-NEXT: opmath.max_pool_indices %arg0 {window =
  %1 = opmath.max_pool_indices %x {window = #ceil} : (tensor<1x4x8xf16>) -> tensor<1x4x5xi64>
  // CHECK-NEXT: opmath.max_pool_backward %0, %arg0, %1 {window =
  %2 = opmath.max_pool_backward %0, %x, %1 {window = #ceil}
      : (tensor<1x4x5xf16>, tensor<1x4x8xf16>, tensor<1x4x5xi64>) -> tensor<1x4x8xf16>
  // CHECK-NEXT: opmath.avg_pool_backward %0, %arg0 {divisor = 2 : i64, window =
  %3 = opmath.avg_pool_backward %0, %x {window = #ceil, divisor = 2}
      : (tensor<1x4x5xf16>, tensor<1x4x8xf16>) -> tensor<1x4x8xf16>
  // A fourth window would start in the padding.
  // CHECK-NEXT: opmath.avg_pool %arg1 {count_include_pad, window =
  %4 = opmath.avg_pool %odd {count_include_pad,
      window = #opmath.window<size = [2], stride = [2], padding = [1], dilation = [1], ceil = true>}
      : (tensor<1x4x5xf16>) -> tensor<1x4x3xf16>
  return
}

// CHECK-LABEL: @sorting
func.func @sorting(%x: tensor<?x8xi32>) {
  // CHECK-NEXT: opmath.scan prod %arg0 {dim = 0 : i64}
  %0 = opmath.scan prod %x {dim = 0} : (tensor<?x8xi32>) -> tensor<?x8xi32>
  // CHECK-NEXT: opmath.argsort %arg0 : (tensor<?x8xi32>) -> tensor<?x3xi64>
  %1 = opmath.argsort %x : (tensor<?x8xi32>) -> tensor<?x3xi64>
  // CHECK-NEXT: opmath.argmax %arg0 {dim = 0 : i64}
  %2 = opmath.argmax %x {dim = 0} : (tensor<?x8xi32>) -> tensor<1x8xi64>
  // CHECK-NEXT: opmath.argmin %arg0 {dim = 1 : i64}
  %3 = opmath.argmin %x {dim = 1} : (tensor<?x8xi32>) -> tensor<?x1xi64>
  // CHECK-NEXT: opmath.sort %arg0 {descending, dim = 1 : i64}
  %4:2 = opmath.sort %x {dim = 1, descending} : (tensor<?x8xi32>) -> (tensor<?x8xi32>, tensor<?x8xi64>)
  // CHECK-NEXT: opmath.topk %arg0 {dim = 1 : i64, k = 2 : i64, smallest}
  %5:2 = opmath.topk %x {dim = 1, k = 2, smallest} : (tensor<?x8xi32>) -> (tensor<?x2xi32>, tensor<?x2xi64>)
  return
}

// CHECK-LABEL: @attention_backward
// CHECK-NEXT:    opmath.attention_backward %arg0, %arg0, %arg0, %arg0, %arg1 {causal, scale = 5.000000e-01 : f64}
func.func @attention_backward(%x: tensor<2x4xf16>, %mask: tensor<1x2xf32>) {
  %0:3 = opmath.attention_backward %x, %x, %x, %x, %mask {scale = 0.5, causal}
      : (tensor<2x4xf16>, tensor<2x4xf16>, tensor<2x4xf16>, tensor<2x4xf16>, tensor<1x2xf32>)
      -> (tensor<2x4xf16>, tensor<2x4xf16>, tensor<2x4xf16>)
  return
}

// CHECK-LABEL: @kernels
func.func @kernels(%image: tensor<1x8x4xf32>, %w: tensor<12x6xf32>, %keys: tensor<4x100xi64>) {
  // CHECK-NEXT: opmath_plan.product %arg0, %arg1 {window = #opmath.window<size = [3],
  %0 = opmath_plan.product %image, %w {window = #window}
      : (tensor<1x8x4xf32>, tensor<12x6xf32>) -> tensor<4x6xf32>
  // CHECK-NEXT: opmath_plan.sort_rows %arg2 : (tensor<4x100xi64>) -> tensor<4x5xi64>
  %1 = opmath_plan.sort_rows %keys : (tensor<4x100xi64>) -> tensor<4x5xi64>
  return
}
