// RUN: opmath-opt %s --opmath-convert-to-linalg --mlir-print-local-scope \
// RUN:   | FileCheck %s --enable-var-scope

// CHECK-LABEL: @constant(
// CHECK:         %[[RESULT:.*]] = arith.constant dense<[1.000000e+00, 2.000000e+00]> :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @constant() -> tensor<2xf32> {
  %0 = opmath.constant dense<[1.0, 2.0]> : tensor<2xf32>
  return %0 : tensor<2xf32>
}

// The bits stay, in a signless type.
// CHECK-LABEL: @constant_unsigned(
// CHECK:         %[[RESULT:.*]] = arith.constant dense<[1, -56]> : tensor<2xi8>
// CHECK-NEXT:    return %[[RESULT]] :
func.func @constant_unsigned() -> tensor<2xui8> {
  %0 = opmath.constant dense<[1, 200]> : tensor<2xui8>
  return %0 : tensor<2xui8>
}

// CHECK-LABEL: @constant_resource(
// CHECK:         %[[RESULT:.*]] = arith.constant dense_resource<blob> : tensor<2xi8>
// CHECK-NEXT:    return %[[RESULT]] :
func.func @constant_resource() -> tensor<2xui8> {
  %0 = opmath.constant dense_resource<blob> : tensor<2xui8>
  return %0 : tensor<2xui8>
}

// Dimensions are collapsed into the finest groups that both shapes have, and expanded again.
// CHECK-LABEL: @reshape(
// CHECK:         %[[GROUPS:.*]] = tensor.collapse_shape %arg0 {{\[\[}}0], [1, 2]] :
// CHECK-NEXT:    %[[RESULT:.*]] = tensor.expand_shape %[[GROUPS]] {{\[\[}}0], [1, 2]]
// CHECK-SAME:        output_shape [2, 3, 8] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @reshape(%x: tensor<2x4x6xf32>) -> tensor<2x3x8xf32> {
  %0 = opmath.reshape %x : (tensor<2x4x6xf32>) -> tensor<2x3x8xf32>
  return %0 : tensor<2x3x8xf32>
}

// CHECK-LABEL: @reshape_collapse(
// CHECK:         %[[RESULT:.*]] = tensor.collapse_shape %arg0 {{\[\[}}0, 1]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @reshape_collapse(%x: tensor<4x6xf32>) -> tensor<24xf32> {
  %0 = opmath.reshape %x : (tensor<4x6xf32>) -> tensor<24xf32>
  return %0 : tensor<24xf32>
}

// CHECK-LABEL: @reshape_to_scalar(
// CHECK:         %[[RESULT:.*]] = tensor.collapse_shape %arg0 [] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @reshape_to_scalar(%x: tensor<1x1xf32>) -> tensor<f32> {
  %0 = opmath.reshape %x : (tensor<1x1xf32>) -> tensor<f32>
  return %0 : tensor<f32>
}

// CHECK-LABEL: @reshape_from_scalar(
// CHECK:         %[[RESULT:.*]] = tensor.expand_shape %arg0 [] output_shape [1, 1] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @reshape_from_scalar(%x: tensor<f32>) -> tensor<1x1xf32> {
  %0 = opmath.reshape %x : (tensor<f32>) -> tensor<1x1xf32>
  return %0 : tensor<1x1xf32>
}

// CHECK-LABEL: @reshape_empty(
// CHECK:         %[[RESULT:.*]] = tensor.empty() : tensor<2x0xf32>
// CHECK-NEXT:    return %[[RESULT]] :
func.func @reshape_empty(%x: tensor<0x4xf32>) -> tensor<2x0xf32> {
  %0 = opmath.reshape %x : (tensor<0x4xf32>) -> tensor<2x0xf32>
  return %0 : tensor<2x0xf32>
}

// CHECK-LABEL: @reshape_unsqueeze(
// CHECK:         %[[C0:.*]] = arith.constant 0 : index
// CHECK-NEXT:    %[[SIZE:.*]] = tensor.dim %arg0, %[[C0]] :
// CHECK-NEXT:    %[[RESULT:.*]] = tensor.expand_shape %arg0 {{\[\[}}0], [1, 2]]
// CHECK-SAME:        output_shape [%[[SIZE]], 1, 4] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @reshape_unsqueeze(%x: tensor<?x4xf32>) -> tensor<?x1x4xf32> {
  %0 = opmath.reshape %x : (tensor<?x4xf32>) -> tensor<?x1x4xf32>
  return %0 : tensor<?x1x4xf32>
}

// Where sizes are not known, all dimensions are one group.
// CHECK-LABEL: @reshape_unknown_sizes(
// CHECK:         %[[FLAT:.*]] = tensor.collapse_shape %arg0 {{\[\[}}0, 1]] :
// CHECK-NEXT:    %[[RESULT:.*]] = tensor.expand_shape %[[FLAT]] {{\[\[}}0, 1, 2]]
// CHECK-SAME:        output_shape [%arg1, 2, 3] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @reshape_unknown_sizes(%x: tensor<?x6xf32>, %n: index) -> tensor<?x2x3xf32> {
  %0 = opmath.reshape %x, %n : (tensor<?x6xf32>, index) -> tensor<?x2x3xf32>
  return %0 : tensor<?x2x3xf32>
}

// CHECK-LABEL: @reshape_known_sizes(
// CHECK:         %[[RESULT:.*]] = tensor.expand_shape %arg0 {{\[\[}}0], [1, 2]]
// CHECK-SAME:        output_shape [%arg1, 2, 3] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @reshape_known_sizes(
    %x: tensor<?x6xf32> {opmath.sizes = affine_map<()[n] -> (n, 6)>}, %n: index)
    -> tensor<?x2x3xf32> {
  %0 = opmath.reshape %x, %n : (tensor<?x6xf32>, index) -> tensor<?x2x3xf32>
  return %0 : tensor<?x2x3xf32>
}

// CHECK-LABEL: @expand(
// CHECK:         %[[RESULT:.*]] = linalg.generic
// CHECK-SAME:        -> (d1, 0)>{{.*}} -> (d0, d1, d2)>
// CHECK-SAME:        ins(%arg0 :
// CHECK-NEXT:    ^bb0(%[[X:.*]]: f32, %{{.*}}: f32):
// CHECK-NEXT:      linalg.yield %[[X]] : f32
// CHECK:         return %[[RESULT]] :
func.func @expand(%x: tensor<4x1xf32>) -> tensor<2x4x8xf32> {
  %0 = opmath.expand %x : (tensor<4x1xf32>) -> tensor<2x4x8xf32>
  return %0 : tensor<2x4x8xf32>
}

// CHECK-LABEL: @expand_dynamic(
// CHECK:         %[[EMPTY:.*]] = tensor.empty(%arg1)
// CHECK-NEXT:    %[[RESULT:.*]] = linalg.generic
// CHECK-SAME:        -> (d1)>{{.*}} -> (d0, d1)>
// CHECK-SAME:        ins(%arg0 : {{.*}} outs(%[[EMPTY]] :
// CHECK-NEXT:    ^bb0(%[[X:.*]]: f32, %{{.*}}: f32):
// CHECK-NEXT:      linalg.yield %[[X]] : f32
// CHECK:         return %[[RESULT]] :
func.func @expand_dynamic(%x: tensor<8xf32>, %n: index) -> tensor<?x8xf32> {
  %0 = opmath.expand %x, %n : (tensor<8xf32>, index) -> tensor<?x8xf32>
  return %0 : tensor<?x8xf32>
}

// The map of the input is the inverse permutation.
// CHECK-LABEL: @permute(
// CHECK:         %[[RESULT:.*]] = linalg.generic
// CHECK-SAME:        -> (d2, d0, d1)>{{.*}} -> (d0, d1, d2)>
// CHECK-SAME:        ins(%arg0 :
// CHECK-NEXT:    ^bb0(%[[X:.*]]: f32, %{{.*}}: f32):
// CHECK-NEXT:      linalg.yield %[[X]] : f32
// CHECK:         return %[[RESULT]] :
func.func @permute(%x: tensor<2x3x4xf32>) -> tensor<3x4x2xf32> {
  %0 = opmath.permute %x {dims = array<i64: 1, 2, 0>} : (tensor<2x3x4xf32>) -> tensor<3x4x2xf32>
  return %0 : tensor<3x4x2xf32>
}

// CHECK-LABEL: @slice(
// CHECK:         %[[RESULT:.*]] = tensor.extract_slice %arg0[0, 1] [4, 3] [1, 3] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @slice(%x: tensor<4x8xf32>) -> tensor<4x3xf32> {
  %0 = opmath.slice %x {dim = 1, start = 1, end = 8, step = 3}
      : (tensor<4x8xf32>) -> tensor<4x3xf32>
  return %0 : tensor<4x3xf32>
}

// CHECK-LABEL: @slice_dynamic(
// CHECK:         %[[C0:.*]] = arith.constant 0 : index
// CHECK-NEXT:    %[[SIZE:.*]] = tensor.dim %arg0, %[[C0]] :
// CHECK-NEXT:    %[[RESULT:.*]] = tensor.extract_slice %arg0[0, 1] [%[[SIZE]], 2] [1, 1] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @slice_dynamic(%x: tensor<?x8xf32>) -> tensor<?x2xf32> {
  %0 = opmath.slice %x {dim = 1, start = 1, end = 3, step = 1}
      : (tensor<?x8xf32>) -> tensor<?x2xf32>
  return %0 : tensor<?x2xf32>
}

// CHECK-LABEL: @slice_empty(
// CHECK:         %[[RESULT:.*]] = tensor.empty() : tensor<0xf32>
// CHECK-NEXT:    return %[[RESULT]] :
func.func @slice_empty(%x: tensor<8xf32>) -> tensor<0xf32> {
  %0 = opmath.slice %x {dim = 0, start = 8, end = 8, step = 1} : (tensor<8xf32>) -> tensor<0xf32>
  return %0 : tensor<0xf32>
}

// flat[1 + 8 i + 2 j]
// CHECK-LABEL: @as_strided(
// CHECK:         %[[FLAT:.*]] = tensor.collapse_shape %arg0 {{\[\[}}0, 1]] :
// CHECK:         %[[WINDOW:.*]] = linalg.generic
// CHECK-SAME:        -> (d0, d1)>
// CHECK:           %[[C1:.*]] = arith.constant 1 : index
// CHECK-NEXT:      %[[I:.*]] = linalg.index 0 : index
// CHECK-NEXT:      %[[C8:.*]] = arith.constant 8 : index
// CHECK-NEXT:      %[[ROW:.*]] = arith.muli %[[I]], %[[C8]] : index
// CHECK-NEXT:      %[[START:.*]] = arith.addi %[[ROW]], %[[C1]] : index
// CHECK-NEXT:      %[[J:.*]] = linalg.index 1 : index
// CHECK-NEXT:      %[[C2:.*]] = arith.constant 2 : index
// CHECK-NEXT:      %[[COLUMN:.*]] = arith.muli %[[J]], %[[C2]] : index
// CHECK-NEXT:      %[[POSITION:.*]] = arith.addi %[[START]], %[[COLUMN]] : index
// CHECK-NEXT:      %[[ELEMENT:.*]] = tensor.extract %[[FLAT]][%[[POSITION]]] :
// CHECK-NEXT:      linalg.yield %[[ELEMENT]] : f32
// CHECK:         return %[[WINDOW]] :
func.func @as_strided(%x: tensor<4x8xf32>) -> tensor<4x3xf32> {
  %0 = opmath.as_strided %x {offset = 1, strides = array<i64: 8, 2>}
      : (tensor<4x8xf32>) -> tensor<4x3xf32>
  return %0 : tensor<4x3xf32>
}

// CHECK-LABEL: @as_strided_dynamic(
// CHECK:         %[[FLAT:.*]] = tensor.collapse_shape %arg0 {{\[\[}}0, 1]] :
// CHECK-NEXT:    %[[EMPTY:.*]] = tensor.empty(%arg1)
// CHECK-NEXT:    %[[WINDOW:.*]] = linalg.generic
// CHECK-SAME:        -> (d0)>
// CHECK-SAME:        outs(%[[EMPTY]] :
// CHECK:           %[[C3:.*]] = arith.constant 3 : index
// CHECK-NEXT:      %[[I:.*]] = linalg.index 0 : index
// CHECK-NEXT:      %[[C8:.*]] = arith.constant 8 : index
// CHECK-NEXT:      %[[STEPS:.*]] = arith.muli %[[I]], %[[C8]] : index
// CHECK-NEXT:      %[[POSITION:.*]] = arith.addi %[[STEPS]], %[[C3]] : index
// CHECK-NEXT:      %[[ELEMENT:.*]] = tensor.extract %[[FLAT]][%[[POSITION]]] :
// CHECK-NEXT:      linalg.yield %[[ELEMENT]] : f32
// CHECK:         return %[[WINDOW]] :
func.func @as_strided_dynamic(%x: tensor<?x8xf32>, %n: index) -> tensor<?xf32> {
  %0 = opmath.as_strided %x, %n {offset = 3, strides = array<i64: 8>}
      : (tensor<?x8xf32>, index) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// CHECK-LABEL: @cat(
// CHECK:         %[[RESULT:.*]] = tensor.concat dim(1) %arg0, %arg1 :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @cat(%a: tensor<4x2xf32>, %b: tensor<4x3xf32>) -> tensor<4x5xf32> {
  %0 = opmath.cat %a, %b {dim = 1} : (tensor<4x2xf32>, tensor<4x3xf32>) -> tensor<4x5xf32>
  return %0 : tensor<4x5xf32>
}
