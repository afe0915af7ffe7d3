// RUN: opmath-opt %s --inline | FileCheck %s --check-prefix=INLINED
// RUN: opmath-opt %s --resolve-ranked-shaped-type-result-dims --cse | FileCheck %s
// RUN: opmath-opt %s --emit-bytecode | opmath-opt | FileCheck %s --check-prefix=STORED

// STORED: opmath.silu
func.func private @activate(%x: tensor<4xf16>) -> tensor<4xf16> {
  %0 = opmath.silu %x : (tensor<4xf16>) -> tensor<4xf16>
  return %0 : tensor<4xf16>
}

// INLINED-LABEL: @caller
// INLINED-NEXT:    opmath.silu %arg0
func.func @caller(%x: tensor<4xf16>) -> tensor<4xf16> {
  %0 = call @activate(%x) : (tensor<4xf16>) -> tensor<4xf16>
  return %0 : tensor<4xf16>
}

// CHECK-LABEL: @sizes_of_a_product
// CHECK-DAG:     %[[C0:.*]] = arith.constant 0
// CHECK-DAG:     %[[ROWS:.*]] = tensor.dim %arg0, %[[C0]]
// CHECK-DAG:     %[[COLUMNS:.*]] = tensor.dim %arg1, %[[C0]]
// CHECK-NEXT:    return %[[ROWS]], %[[COLUMNS]]
func.func @sizes_of_a_product(%x: tensor<?x4xf32>, %w: tensor<?x4xf32>, %bias: tensor<1x1xf32>) -> (index, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0 = opmath.permute %w {dims = array<i64: 1, 0>} : (tensor<?x4xf32>) -> tensor<4x?xf32>
  %1 = opmath.matmul %x, %0 : (tensor<?x4xf32>, tensor<4x?xf32>) -> tensor<?x?xf32>
  %2 = opmath.add %bias, %1 : (tensor<1x1xf32>, tensor<?x?xf32>) -> tensor<?x?xf32>
  %rows = tensor.dim %2, %c0 : tensor<?x?xf32>
  %columns = tensor.dim %2, %c1 : tensor<?x?xf32>
  return %rows, %columns : index, index
}

// CHECK-LABEL: @sizes_of_an_addmm
// CHECK:         %[[COLUMNS:.*]] = tensor.dim %arg2
// CHECK-NEXT:    return %[[COLUMNS]]
func.func @sizes_of_an_addmm(%bias: tensor<f32>, %x: tensor<2x?xf32>, %w: tensor<?x?xf32>) -> index {
  %c1 = arith.constant 1 : index
  %0 = opmath.addmm %bias, %x, %w, %bias, %bias
      : (tensor<f32>, tensor<2x?xf32>, tensor<?x?xf32>, tensor<f32>, tensor<f32>) -> tensor<2x?xf32>
  %columns = tensor.dim %0, %c1 : tensor<2x?xf32>
  return %columns : index
}

// CHECK-LABEL: @sizes_of_views
// CHECK:         %[[FIRST:.*]] = tensor.dim %arg0
// CHECK-NEXT:    %[[SUM:.*]] = arith.addi %[[FIRST]], %arg2
// CHECK-NEXT:    return %[[SUM]]
func.func @sizes_of_views(%x: tensor<1x?xf32>, %y: tensor<f32>, %count: index) -> index {
  %c0 = arith.constant 0 : index
  %0 = opmath.reshape %x : (tensor<1x?xf32>) -> tensor<?xf32>
  %1 = opmath.expand %y, %count : (tensor<f32>, index) -> tensor<?xf32>
  %2 = opmath.cat %0, %1 {dim = 0} : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  %size = tensor.dim %2, %c0 : tensor<?xf32>
  return %size : index
}

#window = #opmath.window<size = [5], stride = [3], padding = [1], dilation = [1]>

// CHECK-LABEL: @sizes_of_a_convolution
// CHECK:         %[[BATCH:.*]] = tensor.dim %arg0, %c0
// CHECK:         %[[SIZE:.*]] = tensor.dim %arg0, %c2
// CHECK:         %[[STARTS:.*]] = arith.addi %[[SIZE]], %c-2
// CHECK-NEXT:    %[[COUNT:.*]] = arith.ceildivsi %[[STARTS]], %c3
// CHECK:         return %[[BATCH]], %[[COUNT]]
func.func @sizes_of_a_convolution(%x: tensor<?x4x?xf32>, %w: tensor<6x4x5xf32>, %bias: f64) -> (index, index) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %0 = opmath.convolution %x, %w, %bias {window = #window}
      : (tensor<?x4x?xf32>, tensor<6x4x5xf32>, f64) -> tensor<?x6x?xf32>
  %batch = tensor.dim %0, %c0 : tensor<?x6x?xf32>
  %count = tensor.dim %0, %c2 : tensor<?x6x?xf32>
  return %batch, %count : index, index
}

// (size - 1) * 3 + 5 - 2 * 1 + 1
// CHECK-LABEL: @sizes_of_a_conv_transpose
// CHECK:         %[[SIZE:.*]] = tensor.dim %arg0, %c2
// CHECK-NEXT:    %[[SPREAD:.*]] = arith.muli %[[SIZE]], %c3
// CHECK-NEXT:    %[[RESULT:.*]] = arith.addi %[[SPREAD]], %c1
// CHECK-NEXT:    return %[[RESULT]]
func.func @sizes_of_a_conv_transpose(%x: tensor<1x6x?xf32>, %w: tensor<6x4x5xf32>, %bias: f64) -> index {
  %c2 = arith.constant 2 : index
  %0 = opmath.conv_transpose %x, %w, %bias {window = #window, output_padding = array<i64: 1>}
      : (tensor<1x6x?xf32>, tensor<6x4x5xf32>, f64) -> tensor<1x4x?xf32>
  %size = tensor.dim %0, %c2 : tensor<1x4x?xf32>
  return %size : index
}

// The taps lie before the channels.
// CHECK-LABEL: @sizes_of_windows
// CHECK:         %[[CHANNELS:.*]] = tensor.dim %arg0, %c2
// CHECK-NEXT:    return %[[CHANNELS]], %arg2
func.func @sizes_of_windows(%x: tensor<1x9x?xf32>, %fill: tensor<f32>, %count: index) -> (index, index) {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %0 = opmath.windows %x, %fill {window = #window} : (tensor<1x9x?xf32>, tensor<f32>) -> tensor<1x3x5x?xf32>
  %channels = tensor.dim %0, %c3 : tensor<1x3x5x?xf32>
  %1 = opmath.overlap_add %0, %count, %channels {window = #window}
      : (tensor<1x3x5x?xf32>, index, index) -> tensor<1x?x?xf32>
  %size = tensor.dim %1, %c1 : tensor<1x?x?xf32>
  return %channels, %size : index, index
}

// CHECK-LABEL: @sizes_of_a_pools_gradient
// CHECK:         %[[SIZE:.*]] = tensor.dim %arg1, %c2
// CHECK-NEXT:    return %[[SIZE]]
func.func @sizes_of_a_pools_gradient(%gradient: tensor<1x4x?xf32>, %x: tensor<1x4x?xf32>) -> index {
  %c2 = arith.constant 2 : index
  %0 = opmath.avg_pool_backward %gradient, %x {window = #window}
      : (tensor<1x4x?xf32>, tensor<1x4x?xf32>) -> tensor<1x4x?xf32>
  %size = tensor.dim %0, %c2 : tensor<1x4x?xf32>
  return %size : index
}

// CHECK-LABEL: @sizes_of_later_results
// CHECK:         %[[ROWS:.*]] = tensor.dim %arg0, %c0
// CHECK-NEXT:    %[[KEYS:.*]] = tensor.dim %arg1, %c0
// CHECK:         return %[[ROWS]], %[[KEYS]]
func.func @sizes_of_later_results(%q: tensor<?x4xf32>, %k: tensor<?x4xf32>) -> (index, index) {
  %c0 = arith.constant 0 : index
  %0:2 = opmath.topk %q {dim = 1, k = 2} : (tensor<?x4xf32>) -> (tensor<?x2xf32>, tensor<?x2xi64>)
  %1:3 = opmath.attention_backward %q, %q, %k, %k {scale = 1.0}
      : (tensor<?x4xf32>, tensor<?x4xf32>, tensor<?x4xf32>, tensor<?x4xf32>)
      -> (tensor<?x4xf32>, tensor<?x4xf32>, tensor<?x4xf32>)
  %rows = tensor.dim %0#1, %c0 : tensor<?x2xi64>
  %keys = tensor.dim %1#1, %c0 : tensor<?x4xf32>
  return %rows, %keys : index, index
}
