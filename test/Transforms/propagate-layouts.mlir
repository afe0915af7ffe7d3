// RUN: opmath-opt %s --opmath-propagate-layouts | FileCheck %s --check-prefixes=CHECK,MOVED
// RUN: opmath-opt %s --opmath-propagate-layouts=keep=opmath.avg_pool,opmath.tanh \
// RUN:   | FileCheck %s --check-prefixes=CHECK,KEPT
// RUN: opmath-opt %s --opmath-propagate-layouts --opmath-widen --opmath-decompose --canonicalize \
// RUN:   | FileCheck %s --check-prefix=CANCELLED
// RUN: not opmath-opt %s --opmath-propagate-layouts=keep=tanh 2>&1 | FileCheck %s --check-prefix=SHORT

// SHORT: the option 'keep' names 'tanh', which is no op

#window = #opmath.window<size = [3, 3], stride = [1, 1], padding = [1, 1], dilation = [1, 1]>
!image = tensor<2x4x5x6xf32>

// An operand of a lower rank is first given the result's. One of rank 0 has no layout.
// CHECK-LABEL: @pointwise
// CHECK-NEXT:    %[[POOL:.*]] = opmath.max_pool
// CHECK-NEXT:    %[[X:.*]] = opmath.permute %[[POOL]] {dims = array<i64: 0, 2, 3, 1>}
// CHECK-NEXT:    %[[RANKED:.*]] = opmath.reshape %arg1 {{.*}} -> tensor<1x4x1x1xf32>
// CHECK-NEXT:    %[[SCALE:.*]] = opmath.permute %[[RANKED]] {dims = array<i64: 0, 2, 3, 1>}
// CHECK-NEXT:    %[[Y:.*]] = opmath.fma %[[X]], %[[SCALE]], %arg2 {{.*}} -> tensor<2x5x6x4xf32>
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.permute %[[Y]] {dims = array<i64: 0, 3, 1, 2>}
// CHECK-NEXT:    return %[[RESULT]]
func.func @pointwise(%x: !image, %scale: tensor<4x1x1xf32>, %shift: tensor<f32>) -> !image {
  %0 = opmath.max_pool %x {window = #window} : (!image) -> !image
  %1 = opmath.fma %0, %scale, %shift : (!image, tensor<4x1x1xf32>, tensor<f32>) -> !image
  return %1 : !image
}

// The layout changes only at the ends of a chain.
// CHECK-LABEL:     @chain
// CANCELLED-LABEL: @chain
// CANCELLED-NEXT:    opmath.permute
// CANCELLED-NEXT:    opmath.stencil
// CANCELLED-NEXT:    opmath.exp
// CANCELLED-NEXT:    opmath.add
// CANCELLED-NEXT:    opmath.stencil
// CANCELLED-NEXT:    opmath.permute
// CANCELLED-NEXT:    return
func.func @chain(%x: !image) -> !image {
  %0 = opmath.max_pool %x {window = #window} : (!image) -> !image
  %1 = opmath.exp %0 : (!image) -> !image
  %2 = opmath.add %0, %1 : (!image, !image) -> !image
  %3 = opmath.max_pool %2 {window = #window} : (!image) -> !image
  return %3 : !image
}

// CHECK-LABEL: @renumbered_dims
// CHECK:         opmath.cat {{.*}} {dim = 3 : i64} {{.*}} -> tensor<2x5x6x8xf32>
// CHECK:         opmath.slice {{.*}} {dim = 1 : i64, {{.*}} -> tensor<2x3x6x8xf32>
// CHECK:         opmath.sum {{.*}} {dim = array<i64: 1, 2>} {{.*}} -> tensor<2x1x1x8xf32>
// CHECK:         opmath.amax {{.*}} {dim = array<i64: 3>} {{.*}} -> tensor<2x1x1x1xf32>
func.func @renumbered_dims(%x: !image) -> tensor<2x1x1x1xf32> {
  %0 = opmath.max_pool %x {window = #window} : (!image) -> !image
  %1 = opmath.cat %x, %0 {dim = 1} : (!image, !image) -> tensor<2x8x5x6xf32>
  %2 = opmath.slice %1 {dim = 2, start = 1, end = 4, step = 1} : (tensor<2x8x5x6xf32>) -> tensor<2x8x3x6xf32>
  %3 = opmath.sum %2 {dim = array<i64: 2, 3>} : (tensor<2x8x3x6xf32>) -> tensor<2x8x1x1xf32>
  %4 = opmath.amax %3 {dim = array<i64: 1>} : (tensor<2x8x1x1xf32>) -> tensor<2x1x1x1xf32>
  return %4 : tensor<2x1x1x1xf32>
}

// The grid of the scales is permuted with the image.
// CHECK-LABEL: @quantization
// CHECK:         opmath.quantize {{.*}} (tensor<2x5x6x4xf32>, tensor<1x1x1x2xf32>) -> tensor<2x5x6x4xi8>
// CHECK:         opmath.dequantize {{.*}} (tensor<2x5x6x4xi8>, tensor<1x1x1x2xf32>) -> tensor<2x5x6x4xf32>
func.func @quantization(%x: !image, %scale: tensor<1x2x1x1xf32>) -> !image {
  %0 = opmath.max_pool %x {window = #window} : (!image) -> !image
  %1 = opmath.quantize shift_then_round %0, %scale {min = -8.0, max = 7.0}
      : (!image, tensor<1x2x1x1xf32>) -> tensor<2x4x5x6xi8>
  %2 = opmath.dequantize %1, %scale : (tensor<2x4x5x6xi8>, tensor<1x2x1x1xf32>) -> !image
  return %2 : !image
}

// A small operand does not decide the layout of a large result.
// CHECK-LABEL: @broadcast_pool
// CHECK-NOT:     opmath.permute
// CHECK:         return
func.func @broadcast_pool(%x: !image, %one: tensor<1x4x5x6xf32>) -> !image {
  %0 = opmath.max_pool %one {window = #window} : (tensor<1x4x5x6xf32>) -> tensor<1x4x5x6xf32>
  %1 = opmath.mul %x, %0 : (!image, tensor<1x4x5x6xf32>) -> !image
  return %1 : !image
}

// CHECK-LABEL: @ends_of_a_chain
// CHECK-NOT:     opmath.permute
// CHECK:         return
func.func @ends_of_a_chain(%x: !image) -> (tensor<2x4x30xf32>, !image, !image) {
  %0 = opmath.max_pool %x {window = #window} : (!image) -> !image
  %flat = opmath.reshape %0 : (!image) -> tensor<2x4x30xf32>
  %1 = opmath.exp %flat : (tensor<2x4x30xf32>) -> tensor<2x4x30xf32>
  %2 = opmath.exp %0 {opmath.keep} : (!image) -> !image
  // The recorded sizes are in the order of the source.
  %3 = opmath.exp %0 {opmath.sizes = [affine_map<() -> (2, 4, 5, 6)>]} : (!image) -> !image
  return %1, %2, %3 : tensor<2x4x30xf32>, !image, !image
}

// A kept op neither starts a chain nor joins one.
// CHECK-LABEL: @keep
// MOVED:         opmath.exp {{.*}} -> tensor<2x5x6x4xf32>
// MOVED:         opmath.tanh {{.*}} -> tensor<2x5x6x4xf32>
// KEPT-NOT:      opmath.permute
func.func @keep(%x: !image) -> (!image, !image) {
  %0 = opmath.avg_pool %x {window = #window} : (!image) -> !image
  %1 = opmath.exp %0 : (!image) -> !image
  %2 = opmath.max_pool %x {window = #window} : (!image) -> !image
  %3 = opmath.tanh %2 : (!image) -> !image
  return %1, %3 : !image, !image
}
