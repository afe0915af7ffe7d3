// RUN: opmath-opt %s --opmath-convert-to-linalg --mlir-print-local-scope \
// RUN:   | FileCheck %s --enable-var-scope

// The loops are M, K and N.
// CHECK-LABEL: @matmul(
// CHECK:         %[[ZERO:.*]] = arith.constant 0.000000e+00 : f32
// CHECK:         %[[START:.*]] = linalg.fill ins(%[[ZERO]] : f32)
// CHECK-NEXT:    %[[SUMS:.*]] = linalg.generic
// CHECK-SAME:        -> (d0, d1)>{{.*}} -> (d1, d2)>{{.*}} -> (d0, d2)>
// CHECK-SAME:        iterator_types = ["parallel", "reduction", "parallel"]
// CHECK-SAME:        ins(%arg0, %arg1 : {{.*}} outs(%[[START]] :
// CHECK-NEXT:    ^bb0(%[[A:.*]]: f32, %[[B:.*]]: f32, %[[ACC:.*]]: f32):
// CHECK-NEXT:      %[[PRODUCT:.*]] = arith.mulf %[[A]], %[[B]] : f32
// CHECK-NEXT:      %[[SUM:.*]] = arith.addf %[[ACC]], %[[PRODUCT]] : f32
// CHECK-NEXT:      linalg.yield %[[SUM]] : f32
// CHECK:         return %[[SUMS]] :
func.func @matmul(%a: tensor<4x8xf32>, %b: tensor<8x3xf32>) -> tensor<4x3xf32> {
  %0 = opmath.matmul %a, %b : (tensor<4x8xf32>, tensor<8x3xf32>) -> tensor<4x3xf32>
  return %0 : tensor<4x3xf32>
}

// CHECK-LABEL: @matmul_integer_batch(
// CHECK:         %[[C0:.*]] = arith.constant 0 : i32
// CHECK:         %[[START:.*]] = linalg.fill ins(%[[C0]] : i32)
// CHECK-NEXT:    %[[SUMS:.*]] = linalg.generic
// CHECK-SAME:        -> (d0, d1, d2)>{{.*}} -> (d0, d2, d3)>{{.*}} -> (d0, d1, d3)>
// CHECK-SAME:        iterator_types = ["parallel", "parallel", "reduction", "parallel"]
// CHECK-SAME:        ins(%arg0, %arg1 : {{.*}} outs(%[[START]] :
// CHECK-NEXT:    ^bb0(%[[A:.*]]: i32, %[[B:.*]]: i32, %[[ACC:.*]]: i32):
// CHECK-NEXT:      %[[PRODUCT:.*]] = arith.muli %[[A]], %[[B]] : i32
// CHECK-NEXT:      %[[SUM:.*]] = arith.addi %[[ACC]], %[[PRODUCT]] : i32
// CHECK-NEXT:      linalg.yield %[[SUM]] : i32
// CHECK:         return %[[SUMS]] :
func.func @matmul_integer_batch(%a: tensor<2x4x8xi32>, %b: tensor<2x8x3xi32>) -> tensor<2x4x3xi32> {
  %0 = opmath.matmul %a, %b : (tensor<2x4x8xi32>, tensor<2x8x3xi32>) -> tensor<2x4x3xi32>
  return %0 : tensor<2x4x3xi32>
}

// The operands may differ in which of their common sizes are static.
// CHECK-LABEL: @matmul_dynamic(
// CHECK:         %[[LHS:.*]] = tensor.cast %arg0 : tensor<?x8xf32> to tensor<?x?xf32>
// CHECK-NEXT:    %[[ZERO:.*]] = arith.constant 0.000000e+00 : f32
// CHECK-NEXT:    %[[C0:.*]] = arith.constant 0 : index
// CHECK-NEXT:    %[[ROWS:.*]] = tensor.dim %[[LHS]], %[[C0]] :
// CHECK-NEXT:    %[[EMPTY:.*]] = tensor.empty(%[[ROWS]])
// CHECK-NEXT:    %[[START:.*]] = linalg.fill ins(%[[ZERO]] : f32) outs(%[[EMPTY]] :
// CHECK-NEXT:    %[[SUMS:.*]] = linalg.generic
// CHECK-SAME:        -> (d0, d1)>{{.*}} -> (d1, d2)>{{.*}} -> (d0, d2)>
// CHECK-SAME:        iterator_types = ["parallel", "reduction", "parallel"]
// CHECK-SAME:        ins(%[[LHS]], %arg1 : {{.*}} outs(%[[START]] :
// CHECK-NEXT:    ^bb0(%[[A:.*]]: f32, %[[B:.*]]: f32, %[[ACC:.*]]: f32):
// CHECK-NEXT:      %[[PRODUCT:.*]] = arith.mulf %[[A]], %[[B]] : f32
// CHECK-NEXT:      %[[SUM:.*]] = arith.addf %[[ACC]], %[[PRODUCT]] : f32
// CHECK-NEXT:      linalg.yield %[[SUM]] : f32
// CHECK:         return %[[SUMS]] :
func.func @matmul_dynamic(%a: tensor<?x8xf32>, %b: tensor<?x3xf32>) -> tensor<?x3xf32> {
  %0 = opmath.matmul %a, %b : (tensor<?x8xf32>, tensor<?x3xf32>) -> tensor<?x3xf32>
  return %0 : tensor<?x3xf32>
}

// Both operands are converted to the type of the sum.
// CHECK-LABEL: @fused_matmul(
// CHECK:         %[[ZERO:.*]] = arith.constant 0.000000e+00 : f32
// CHECK:         %[[START:.*]] = linalg.fill ins(%[[ZERO]] : f32)
// CHECK-NEXT:    linalg.generic {{.*}} ins(%arg0, %arg1 : {{.*}} outs(%[[START]] :
// CHECK-NEXT:    ^bb0(%[[A:.*]]: bf16, %[[W:.*]]: f8E4M3FN, %[[ACC:.*]]: f32):
// CHECK-NEXT:      %[[WIDE_A:.*]] = arith.extf %[[A]] : bf16 to f32
// CHECK-NEXT:      %[[WIDE_W:.*]] = arith.extf %[[W]] : f8E4M3FN to f32
// CHECK-NEXT:      %[[PRODUCT:.*]] = arith.mulf %[[WIDE_A]], %[[WIDE_W]] : f32
// CHECK-NEXT:      %[[RESULT:.*]] = arith.addf %[[ACC]], %[[PRODUCT]] : f32
// CHECK-NEXT:      linalg.yield %[[RESULT]] : f32
func.func @fused_matmul(%a: tensor<4x8xbf16>, %w: tensor<8x3xf8E4M3FN>) -> tensor<4x3xf32> {
  %0 = opmath.fused_matmul %a, %w : (tensor<4x8xbf16>, tensor<8x3xf8E4M3FN>) -> tensor<4x3xf32>
  return %0 : tensor<4x3xf32>
}

// a * (w * scale)
// CHECK-LABEL: @fused_matmul_scale(
// CHECK:         %[[ZERO:.*]] = arith.constant 0.000000e+00 : f32
// CHECK:         %[[START:.*]] = linalg.fill ins(%[[ZERO]] : f32)
// CHECK-NEXT:    %[[SUMS:.*]] = linalg.generic
// CHECK-SAME:        -> (d0, d1)>{{.*}} -> (d1, d2)>{{.*}} -> ()>{{.*}} -> (d0, d2)>
// CHECK-SAME:        iterator_types = ["parallel", "reduction", "parallel"]
// CHECK-SAME:        ins(%arg0, %arg1, %arg2 : {{.*}} outs(%[[START]] :
// CHECK-NEXT:    ^bb0(%[[A:.*]]: f32, %[[W:.*]]: i8, %[[SCALE:.*]]: f32, %[[ACC:.*]]: f32):
// CHECK-NEXT:      %[[CODE:.*]] = arith.sitofp %[[W]] : i8 to f32
// CHECK-NEXT:      %[[WEIGHT:.*]] = arith.mulf %[[CODE]], %[[SCALE]] : f32
// CHECK-NEXT:      %[[PRODUCT:.*]] = arith.mulf %[[A]], %[[WEIGHT]] : f32
// CHECK-NEXT:      %[[SUM:.*]] = arith.addf %[[ACC]], %[[PRODUCT]] : f32
// CHECK-NEXT:      linalg.yield %[[SUM]] : f32
// CHECK:         return %[[SUMS]] :
func.func @fused_matmul_scale(%a: tensor<4x8xf32>, %w: tensor<8x3xi8>, %scale: tensor<f32>)
    -> tensor<4x3xf32> {
  %0 = opmath.fused_matmul %a, %w scale %scale
      : (tensor<4x8xf32>, tensor<8x3xi8>, tensor<f32>) -> tensor<4x3xf32>
  return %0 : tensor<4x3xf32>
}

// a * ((w - zero) * scale). The blocks split K in two loops.
// CHECK-LABEL: @fused_matmul_blocks(
// CHECK:         %[[LHS:.*]] = tensor.expand_shape %arg0 {{\[\[}}0], [1, 2]]
// CHECK-SAME:        output_shape [4, 2, 4] :
// CHECK-NEXT:    %[[CODES:.*]] = tensor.expand_shape %arg1 {{\[\[}}0, 1], [2]]
// CHECK-SAME:        output_shape [2, 4, 3] :
// CHECK-NEXT:    %[[SCALES:.*]] = tensor.expand_shape %arg2 {{\[\[}}0], [1, 2]]
// CHECK-SAME:        output_shape [2, 1, 3] :
// CHECK-NEXT:    %[[ZEROS:.*]] = tensor.expand_shape %arg3 {{\[\[}}0], [1, 2]]
// CHECK-SAME:        output_shape [2, 1, 3] :
// CHECK-NEXT:    %[[ZERO:.*]] = arith.constant 0.000000e+00 : f32
// CHECK:         %[[START:.*]] = linalg.fill ins(%[[ZERO]] : f32)
// CHECK-NEXT:    %[[SUMS:.*]] = linalg.generic
// CHECK-SAME:        -> (d0, d1, d2)>{{.*}} -> (d1, d2, d3)>
// CHECK-SAME:        -> (d1, 0, d3)>{{.*}} -> (d1, 0, d3)>{{.*}} -> (d0, d3)>
// CHECK-SAME:        iterator_types = ["parallel", "reduction", "reduction", "parallel"]
// CHECK-SAME:        ins(%[[LHS]], %[[CODES]], %[[SCALES]], %[[ZEROS]] : {{.*}} outs(%[[START]] :
// CHECK-NEXT:    ^bb0(%[[A:.*]]: f32, %[[W:.*]]: i8, %[[SCALE:.*]]: f16,
// CHECK-SAME:        %[[ZERO:.*]]: i8, %[[ACC:.*]]: f32):
// CHECK-NEXT:      %[[CODE:.*]] = arith.uitofp %[[W]] : i8 to f32
// CHECK-NEXT:      %[[SHIFT:.*]] = arith.uitofp %[[ZERO]] : i8 to f32
// CHECK-NEXT:      %[[DIFFERENCE:.*]] = arith.subf %[[CODE]], %[[SHIFT]] : f32
// CHECK-NEXT:      %[[FACTOR:.*]] = arith.extf %[[SCALE]] : f16 to f32
// CHECK-NEXT:      %[[WEIGHT:.*]] = arith.mulf %[[DIFFERENCE]], %[[FACTOR]] : f32
// CHECK-NEXT:      %[[PRODUCT:.*]] = arith.mulf %[[A]], %[[WEIGHT]] : f32
// CHECK-NEXT:      %[[SUM:.*]] = arith.addf %[[ACC]], %[[PRODUCT]] : f32
// CHECK-NEXT:      linalg.yield %[[SUM]] : f32
// CHECK:         return %[[SUMS]] :
func.func @fused_matmul_blocks(
    %a: tensor<4x8xf32>, %w: tensor<8x3xui8>, %scale: tensor<2x3xf16>,
    %zero: tensor<2x3xui8>) -> tensor<4x3xf32> {
  %0 = opmath.fused_matmul %a, %w scale %scale zero_point %zero
      : (tensor<4x8xf32>, tensor<8x3xui8>, tensor<2x3xf16>, tensor<2x3xui8>) -> tensor<4x3xf32>
  return %0 : tensor<4x3xf32>
}

// The difference is taken in the type of the codes.
// CHECK-LABEL: @fused_matmul_wraps(
// CHECK:         %[[ZERO:.*]] = arith.constant 0.000000e+00 : f32
// CHECK:         %[[START:.*]] = linalg.fill ins(%[[ZERO]] : f32)
// CHECK-NEXT:    linalg.generic {{.*}} ins(%arg0, %arg1, %arg2, %arg3 : {{.*}} outs(%[[START]] :
// CHECK-NEXT:    ^bb0(%[[A:.*]]: f32, %[[W:.*]]: i8, %[[SCALE:.*]]: f32,
// CHECK-SAME:        %[[ZERO:.*]]: i8, %[[ACC:.*]]: f32):
// CHECK-NEXT:      %[[WRAPPED:.*]] = arith.subi %[[W]], %[[ZERO]] : i8
// CHECK-NEXT:      %[[DIFFERENCE:.*]] = arith.sitofp %[[WRAPPED]] : i8 to f32
// CHECK-NEXT:      %[[WEIGHT:.*]] = arith.mulf %[[DIFFERENCE]], %[[SCALE]] : f32
// CHECK-NEXT:      %[[PRODUCT:.*]] = arith.mulf %[[A]], %[[WEIGHT]] : f32
// CHECK-NEXT:      %[[RESULT:.*]] = arith.addf %[[ACC]], %[[PRODUCT]] : f32
// CHECK-NEXT:      linalg.yield %[[RESULT]] : f32
func.func @fused_matmul_wraps(
    %a: tensor<4x8xf32>, %w: tensor<8x3xi8>, %scale: tensor<f32>,
    %zero: tensor<i8>) -> tensor<4x3xf32> {
  %0 = opmath.fused_matmul %a, %w scale %scale zero_point %zero {wraps}
      : (tensor<4x8xf32>, tensor<8x3xi8>, tensor<f32>, tensor<i8>) -> tensor<4x3xf32>
  return %0 : tensor<4x3xf32>
}
