// RUN: opmath-opt %s --pass-pipeline='builtin.module(func.func(opmath-require-sizes))' \
// RUN:   --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: @same
// CHECK-NOT:   opmath_plan.requirements
func.func @same(%n: index, %x: tensor<?x8xf32> {opmath.sizes = affine_map<()[n] -> (n, 8)>},
                %row: tensor<1x8xf32>) -> tensor<?x8xf32> {
  %0 = opmath.add %x, %row : (tensor<?x8xf32>, tensor<1x8xf32>) -> tensor<?x8xf32>
  return %0 : tensor<?x8xf32>
}

// Each pair is listed once.
// CHECK-LABEL: @differ
// CHECK-SAME:  opmath_plan.requirements = {{\[\[}}affine_map<()[s0] -> (s0, 4)>, "==", "{{[^"]*}} 'opmath.add' do not match"]]
func.func @differ(%n: index, %x: tensor<?xf32> {opmath.sizes = affine_map<()[n] -> (n)>},
                  %y: tensor<4xf32>) -> tensor<4xf32> {
  %0 = opmath.add %x, %y : (tensor<?xf32>, tensor<4xf32>) -> tensor<4xf32>
  %1 = opmath.mul %x, %0 : (tensor<?xf32>, tensor<4xf32>) -> tensor<4xf32>
  return %1 : tensor<4xf32>
}

// CHECK-LABEL: @slice
// CHECK-SAME:  [affine_map<()[s0] -> (0, s0)>, "<=", "{{[^"]*}} 'tensor.extract_slice' is out of bounds"]
// CHECK-SAME:  [affine_map<()[s0] -> (s0 + 7, 16)>, "<=",
func.func @slice(%start: index, %x: tensor<16xf32>) -> tensor<4xf32> {
  %0 = tensor.extract_slice %x[%start] [4] [2] : tensor<16xf32> to tensor<4xf32>
  return %0 : tensor<4xf32>
}

// CHECK-LABEL: @range
// CHECK-SAME:  [affine_map<()[s0] -> (3, s0)>, "<=", "{{[^"]*}} below its range"]
// CHECK-SAME:  [affine_map<()[s0] -> (s0, 9)>, "<=", "{{[^"]*}} above its range"]
func.func @range(%n: index {opmath.range = array<i64: 3, 9>}) {
  return
}

#window = #opmath.window<size = [3], stride = [2], padding = [1], dilation = [3]>

// The window spans 7 elements, of which 2 may be padding.
// CHECK-LABEL: @windows
// CHECK-SAME:  [affine_map<()[s0] -> (5, s0)>, "<=", "{{[^"]*}}the input is smaller than the window"]
func.func @windows(%n: index, %x: tensor<1x?x4xf32> {opmath.sizes = affine_map<()[n] -> (1, n, 4)>},
                   %fill: tensor<f32>) -> tensor<1x?x3x4xf32> {
  %0 = opmath.windows %x, %fill {window = #window} : (tensor<1x?x4xf32>, tensor<f32>) -> tensor<1x?x3x4xf32>
  return %0 : tensor<1x?x3x4xf32>
}

// Padding alone makes no window.
// CHECK-LABEL: @stencil
// CHECK-SAME:  [affine_map<()[s0] -> (1, s0)>, "<=", "{{[^"]*}}the input is smaller than the window"]
func.func @stencil(%n: index, %x: tensor<1x?x4xf32> {opmath.sizes = affine_map<()[n] -> (1, n, 4)>})
    -> tensor<1x?x4xf32> {
  %0 = opmath.stencil sum %x {window = #opmath.window<size = [3], stride = [1], padding = [2], dilation = [1]>}
      : (tensor<1x?x4xf32>) -> tensor<1x?x4xf32>
  return %0 : tensor<1x?x4xf32>
}

// The batch and the channels must match, and neither side may be without pixels.
// CHECK-LABEL: @overlap_add
// CHECK-SAME:  -> (s0, s3)>, "==", "{{[^"]*}} 'opmath.overlap_add' do not match"]
// CHECK-SAME:  -> (s2, s5)>, "==",
// CHECK-SAME:  -> (1, s1)>, "<=",
// CHECK-SAME:  -> (1, s4)>, "<=",
func.func @overlap_add(%n: index, %w: index, %c: index, %batch: index, %size: index, %channels: index,
    %parts: tensor<?x?x3x?xf32> {opmath.sizes = affine_map<()[n, w, c] -> (n, w, 3, c)>}) -> tensor<?x?x?xf32> {
  %0 = opmath.overlap_add %parts, %batch, %size, %channels {window = #window}
      : (tensor<?x?x3x?xf32>, index, index, index) -> tensor<?x?x?xf32>
  return %0 : tensor<?x?x?xf32>
}
