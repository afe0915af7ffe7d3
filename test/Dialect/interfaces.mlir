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
