// RUN: opmath-opt %s --opmath-convert-to-linalg --mlir-print-local-scope \
// RUN:   | FileCheck %s --enable-var-scope

// The result is filled with the identity, and gets the reduced dimension back at the end.
// CHECK-LABEL: @sum(
// CHECK:         %[[ZERO:.*]] = arith.constant 0.000000e+00 : f32
// CHECK:         %[[START:.*]] = linalg.fill ins(%[[ZERO]] : f32)
// CHECK-NEXT:    %[[SUMS:.*]] = linalg.generic
// CHECK-SAME:        -> (d0, d1)>{{.*}} -> (d0)>
// CHECK-SAME:        iterator_types = ["parallel", "reduction"]
// CHECK-SAME:        ins(%arg0 : {{.*}} outs(%[[START]] :
// CHECK-NEXT:    ^bb0(%[[X:.*]]: f32, %[[ACC:.*]]: f32):
// CHECK-NEXT:      %[[SUM:.*]] = arith.addf %[[ACC]], %[[X]] : f32
// CHECK-NEXT:      linalg.yield %[[SUM]] : f32
// CHECK:         %[[RESULT:.*]] = tensor.expand_shape %[[SUMS]] {{\[\[}}0, 1]]
// CHECK-SAME:        output_shape [4, 1] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @sum(%x: tensor<4x8xf32>) -> tensor<4x1xf32> {
  %0 = opmath.sum %x {dim = array<i64: 1>} : (tensor<4x8xf32>) -> tensor<4x1xf32>
  return %0 : tensor<4x1xf32>
}

// CHECK-LABEL: @sum_integer(
// CHECK:         %[[C0:.*]] = arith.constant 0 : i64
// CHECK:         %[[START:.*]] = linalg.fill ins(%[[C0]] : i64)
// CHECK-NEXT:    linalg.generic {{.*}} ins(%arg0 : {{.*}} outs(%[[START]] :
// CHECK-NEXT:    ^bb0(%[[X:.*]]: i64, %[[ACC:.*]]: i64):
// CHECK-NEXT:      %[[RESULT:.*]] = arith.addi %[[ACC]], %[[X]] : i64
// CHECK-NEXT:      linalg.yield %[[RESULT]] : i64
func.func @sum_integer(%x: tensor<4x8xi64>) -> tensor<4x1xi64> {
  %0 = opmath.sum %x {dim = array<i64: 1>} : (tensor<4x8xi64>) -> tensor<4x1xi64>
  return %0 : tensor<4x1xi64>
}

// CHECK-LABEL: @sum_dynamic(
// CHECK:         %[[ZERO:.*]] = arith.constant 0.000000e+00 : f32
// CHECK-NEXT:    %[[C1:.*]] = arith.constant 1 : index
// CHECK-NEXT:    %[[SIZE:.*]] = tensor.dim %arg0, %[[C1]] :
// CHECK-NEXT:    %[[EMPTY:.*]] = tensor.empty(%[[SIZE]])
// CHECK-NEXT:    %[[START:.*]] = linalg.fill ins(%[[ZERO]] : f32) outs(%[[EMPTY]] :
// CHECK-NEXT:    %[[SUMS:.*]] = linalg.generic
// CHECK-SAME:        -> (d0, d1, d2)>{{.*}} -> (d1)>
// CHECK-SAME:        iterator_types = ["reduction", "parallel", "reduction"]
// CHECK-SAME:        ins(%arg0 : {{.*}} outs(%[[START]] :
// CHECK-NEXT:    ^bb0(%[[X:.*]]: f32, %[[ACC:.*]]: f32):
// CHECK-NEXT:      %[[SUM:.*]] = arith.addf %[[ACC]], %[[X]] : f32
// CHECK-NEXT:      linalg.yield %[[SUM]] : f32
// CHECK:         %[[C0:.*]] = arith.constant 0 : index
// CHECK-NEXT:    %[[KEPT:.*]] = tensor.dim %[[SUMS]], %[[C0]] :
// CHECK-NEXT:    %[[RESULT:.*]] = tensor.expand_shape %[[SUMS]] {{\[\[}}0, 1, 2]]
// CHECK-SAME:        output_shape [1, %[[KEPT]], 1] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @sum_dynamic(%x: tensor<2x?x8xf32>) -> tensor<1x?x1xf32> {
  %0 = opmath.sum %x {dim = array<i64: 0, 2>} : (tensor<2x?x8xf32>) -> tensor<1x?x1xf32>
  return %0 : tensor<1x?x1xf32>
}

// With one element there is no loop to reduce, but -0 still becomes 0.
// CHECK-LABEL: @sum_single(
// CHECK:         %[[SUMS:.*]] = linalg.generic
// CHECK-SAME:        -> (d0, d1)>{{.*}} -> (d0, d1)>
// CHECK-SAME:        ins(%arg0 :
// CHECK-NEXT:    ^bb0(%[[X:.*]]: f32, %{{.*}}: f32):
// CHECK-NEXT:      %[[ZERO:.*]] = arith.constant 0.000000e+00 : f32
// CHECK-NEXT:      %[[SUM:.*]] = arith.addf %[[X]], %[[ZERO]] : f32
// CHECK-NEXT:      linalg.yield %[[SUM]] : f32
// CHECK:         return %[[SUMS]] :
func.func @sum_single(%x: tensor<4x1xf32>) -> tensor<4x1xf32> {
  %0 = opmath.sum %x {dim = array<i64: 1>} : (tensor<4x1xf32>) -> tensor<4x1xf32>
  return %0 : tensor<4x1xf32>
}

// CHECK-LABEL: @prod(
// CHECK:         %[[ONE:.*]] = arith.constant 1.000000e+00 : f32
// CHECK:         %[[START:.*]] = linalg.fill ins(%[[ONE]] : f32)
// CHECK-NEXT:    linalg.generic {{.*}} ins(%arg0 : {{.*}} outs(%[[START]] :
// CHECK-NEXT:    ^bb0(%[[X:.*]]: f32, %[[ACC:.*]]: f32):
// CHECK-NEXT:      %[[RESULT:.*]] = arith.mulf %[[ACC]], %[[X]] : f32
// CHECK-NEXT:      linalg.yield %[[RESULT]] : f32
func.func @prod(%x: tensor<4x8xf32>) -> tensor<4x1xf32> {
  %0 = opmath.prod %x {dim = array<i64: 1>} : (tensor<4x8xf32>) -> tensor<4x1xf32>
  return %0 : tensor<4x1xf32>
}

// CHECK-LABEL: @prod_integer(
// CHECK:         %[[C1:.*]] = arith.constant 1 : i64
// CHECK:         %[[START:.*]] = linalg.fill ins(%[[C1]] : i64)
// CHECK-NEXT:    linalg.generic {{.*}} ins(%arg0 : {{.*}} outs(%[[START]] :
// CHECK-NEXT:    ^bb0(%[[X:.*]]: i64, %[[ACC:.*]]: i64):
// CHECK-NEXT:      %[[RESULT:.*]] = arith.muli %[[ACC]], %[[X]] : i64
// CHECK-NEXT:      linalg.yield %[[RESULT]] : i64
func.func @prod_integer(%x: tensor<4x8xi64>) -> tensor<4x1xi64> {
  %0 = opmath.prod %x {dim = array<i64: 1>} : (tensor<4x8xi64>) -> tensor<4x1xi64>
  return %0 : tensor<4x1xi64>
}

// CHECK-LABEL: @amax(
// CHECK:         %[[MINUS_INFINITY:.*]] = arith.constant 0xFF800000 : f32
// CHECK:         %[[START:.*]] = linalg.fill ins(%[[MINUS_INFINITY]] : f32)
// CHECK-NEXT:    linalg.generic {{.*}} ins(%arg0 : {{.*}} outs(%[[START]] :
// CHECK-NEXT:    ^bb0(%[[X:.*]]: f32, %[[ACC:.*]]: f32):
// CHECK-NEXT:      %[[RESULT:.*]] = arith.maximumf %[[ACC]], %[[X]] : f32
// CHECK-NEXT:      linalg.yield %[[RESULT]] : f32
func.func @amax(%x: tensor<4x8xf32>) -> tensor<4x1xf32> {
  %0 = opmath.amax %x {dim = array<i64: 1>} : (tensor<4x8xf32>) -> tensor<4x1xf32>
  return %0 : tensor<4x1xf32>
}

// CHECK-LABEL: @amax_signed(
// CHECK:         %[[LEAST:.*]] = arith.constant -128 : i8
// CHECK:         %[[START:.*]] = linalg.fill ins(%[[LEAST]] : i8)
// CHECK-NEXT:    linalg.generic {{.*}} ins(%arg0 : {{.*}} outs(%[[START]] :
// CHECK-NEXT:    ^bb0(%[[X:.*]]: i8, %[[ACC:.*]]: i8):
// CHECK-NEXT:      %[[RESULT:.*]] = arith.maxsi %[[ACC]], %[[X]] : i8
// CHECK-NEXT:      linalg.yield %[[RESULT]] : i8
func.func @amax_signed(%x: tensor<4x8xi8>) -> tensor<4x1xi8> {
  %0 = opmath.amax %x {dim = array<i64: 1>} : (tensor<4x8xi8>) -> tensor<4x1xi8>
  return %0 : tensor<4x1xi8>
}

// CHECK-LABEL: @amax_unsigned(
// CHECK:         %[[C0:.*]] = arith.constant 0 : i8
// CHECK:         %[[START:.*]] = linalg.fill ins(%[[C0]] : i8)
// CHECK-NEXT:    linalg.generic {{.*}} ins(%arg0 : {{.*}} outs(%[[START]] :
// CHECK-NEXT:    ^bb0(%[[X:.*]]: i8, %[[ACC:.*]]: i8):
// CHECK-NEXT:      %[[RESULT:.*]] = arith.maxui %[[ACC]], %[[X]] : i8
// CHECK-NEXT:      linalg.yield %[[RESULT]] : i8
func.func @amax_unsigned(%x: tensor<4x8xui8>) -> tensor<4x1xui8> {
  %0 = opmath.amax %x {dim = array<i64: 1>} : (tensor<4x8xui8>) -> tensor<4x1xui8>
  return %0 : tensor<4x1xui8>
}

// CHECK-LABEL: @amax_bool(
// CHECK:         %[[FALSE:.*]] = arith.constant false
// CHECK:         %[[START:.*]] = linalg.fill ins(%[[FALSE]] : i1)
// CHECK-NEXT:    linalg.generic {{.*}} ins(%arg0 : {{.*}} outs(%[[START]] :
// CHECK-NEXT:    ^bb0(%[[X:.*]]: i1, %[[ACC:.*]]: i1):
// CHECK-NEXT:      %[[RESULT:.*]] = arith.maxui %[[ACC]], %[[X]] : i1
// CHECK-NEXT:      linalg.yield %[[RESULT]] : i1
func.func @amax_bool(%x: tensor<4x8xi1>) -> tensor<4x1xi1> {
  %0 = opmath.amax %x {dim = array<i64: 1>} : (tensor<4x8xi1>) -> tensor<4x1xi1>
  return %0 : tensor<4x1xi1>
}

// CHECK-LABEL: @amin(
// CHECK:         %[[INFINITY:.*]] = arith.constant 0x7F800000 : f32
// CHECK:         %[[START:.*]] = linalg.fill ins(%[[INFINITY]] : f32)
// CHECK-NEXT:    linalg.generic {{.*}} ins(%arg0 : {{.*}} outs(%[[START]] :
// CHECK-NEXT:    ^bb0(%[[X:.*]]: f32, %[[ACC:.*]]: f32):
// CHECK-NEXT:      %[[RESULT:.*]] = arith.minimumf %[[ACC]], %[[X]] : f32
// CHECK-NEXT:      linalg.yield %[[RESULT]] : f32
func.func @amin(%x: tensor<4x8xf32>) -> tensor<4x1xf32> {
  %0 = opmath.amin %x {dim = array<i64: 1>} : (tensor<4x8xf32>) -> tensor<4x1xf32>
  return %0 : tensor<4x1xf32>
}

// CHECK-LABEL: @amin_signed(
// CHECK:         %[[GREATEST:.*]] = arith.constant 127 : i8
// CHECK:         %[[START:.*]] = linalg.fill ins(%[[GREATEST]] : i8)
// CHECK-NEXT:    linalg.generic {{.*}} ins(%arg0 : {{.*}} outs(%[[START]] :
// CHECK-NEXT:    ^bb0(%[[X:.*]]: i8, %[[ACC:.*]]: i8):
// CHECK-NEXT:      %[[RESULT:.*]] = arith.minsi %[[ACC]], %[[X]] : i8
// CHECK-NEXT:      linalg.yield %[[RESULT]] : i8
func.func @amin_signed(%x: tensor<4x8xi8>) -> tensor<4x1xi8> {
  %0 = opmath.amin %x {dim = array<i64: 1>} : (tensor<4x8xi8>) -> tensor<4x1xi8>
  return %0 : tensor<4x1xi8>
}

// CHECK-LABEL: @amin_unsigned(
// CHECK:         %[[MINUS_ONE:.*]] = arith.constant -1 : i8
// CHECK:         %[[START:.*]] = linalg.fill ins(%[[MINUS_ONE]] : i8)
// CHECK-NEXT:    linalg.generic {{.*}} ins(%arg0 : {{.*}} outs(%[[START]] :
// CHECK-NEXT:    ^bb0(%[[X:.*]]: i8, %[[ACC:.*]]: i8):
// CHECK-NEXT:      %[[RESULT:.*]] = arith.minui %[[ACC]], %[[X]] : i8
// CHECK-NEXT:      linalg.yield %[[RESULT]] : i8
func.func @amin_unsigned(%x: tensor<4x8xui8>) -> tensor<4x1xui8> {
  %0 = opmath.amin %x {dim = array<i64: 1>} : (tensor<4x8xui8>) -> tensor<4x1xui8>
  return %0 : tensor<4x1xui8>
}

// CHECK-LABEL: @amin_bool(
// CHECK:         %[[TRUE:.*]] = arith.constant true
// CHECK:         %[[START:.*]] = linalg.fill ins(%[[TRUE]] : i1)
// CHECK-NEXT:    linalg.generic {{.*}} ins(%arg0 : {{.*}} outs(%[[START]] :
// CHECK-NEXT:    ^bb0(%[[X:.*]]: i1, %[[ACC:.*]]: i1):
// CHECK-NEXT:      %[[RESULT:.*]] = arith.minui %[[ACC]], %[[X]] : i1
// CHECK-NEXT:      linalg.yield %[[RESULT]] : i1
func.func @amin_bool(%x: tensor<4x8xi1>) -> tensor<4x1xi1> {
  %0 = opmath.amin %x {dim = array<i64: 1>} : (tensor<4x8xi1>) -> tensor<4x1xi1>
  return %0 : tensor<4x1xi1>
}
