// RUN: opmath-opt %s --opmath-convert-to-linalg --mlir-print-local-scope \
// RUN:   | FileCheck %s --enable-var-scope

// The weights are exp(score - max), and their sum divides the result at the end. A query that sees
// no key has the maximum -inf and the sum 0, which are replaced so that it gives zeros.
// CHECK-LABEL: @attention(
// CHECK:         %[[ZERO:.*]] = arith.constant 0.000000e+00 : f32
// CHECK-NEXT:    %[[MINUS_INFINITY:.*]] = arith.constant 0xFF800000 : f32
// CHECK:         %[[START:.*]] = linalg.fill ins(%[[ZERO]] : f32)
// CHECK-NEXT:    %[[DOTS:.*]] = linalg.generic
// CHECK-SAME:        -> (d0, d2)>{{.*}} -> (d1, d2)>{{.*}} -> (d0, d1)>
// CHECK-SAME:        iterator_types = ["parallel", "parallel", "reduction"]
// CHECK-SAME:        ins(%arg0, %arg1 : {{.*}} outs(%[[START]] :
// CHECK-NEXT:    ^bb0(%[[Q:.*]]: f32, %[[K:.*]]: f32, %[[ACC:.*]]: f32):
// CHECK-NEXT:      %[[PRODUCT:.*]] = arith.mulf %[[Q]], %[[K]] : f32
// CHECK-NEXT:      %[[DOT:.*]] = arith.addf %[[ACC]], %[[PRODUCT]] : f32
// CHECK-NEXT:      linalg.yield %[[DOT]] : f32
// CHECK:         %[[SCORES:.*]] = linalg.generic
// CHECK-SAME:        -> (d0, d1)>{{.*}} -> (d0, d1)>
// CHECK-SAME:        ins(%[[DOTS]] :
// CHECK-NEXT:    ^bb0(%[[DOT:.*]]: f32, %{{.*}}: f32):
// CHECK-NEXT:      %[[SCALE:.*]] = arith.constant 1.250000e-01 : f32
// CHECK-NEXT:      %[[SCORE:.*]] = arith.mulf %[[DOT]], %[[SCALE]] : f32
// CHECK-NEXT:      linalg.yield %[[SCORE]] : f32
// CHECK:         %[[START:.*]] = linalg.fill ins(%[[MINUS_INFINITY]] : f32)
// CHECK-NEXT:    %[[MAXIMA:.*]] = linalg.generic
// CHECK-SAME:        -> (d0, d1)>{{.*}} -> (d0)>
// CHECK-SAME:        iterator_types = ["parallel", "reduction"]
// CHECK-SAME:        ins(%[[SCORES]] : {{.*}} outs(%[[START]] :
// CHECK-NEXT:    ^bb0(%[[SCORE:.*]]: f32, %[[ACC:.*]]: f32):
// CHECK-NEXT:      %[[MAX:.*]] = arith.maximumf %[[ACC]], %[[SCORE]] : f32
// CHECK-NEXT:      linalg.yield %[[MAX]] : f32
// CHECK:         %[[WEIGHTS:.*]] = linalg.generic
// CHECK-SAME:        -> (d0, d1)>{{.*}} -> (d0)>{{.*}} -> (d0, d1)>
// CHECK-SAME:        ins(%[[SCORES]], %[[MAXIMA]] :
// CHECK-NEXT:    ^bb0(%[[SCORE:.*]]: f32, %[[MAX:.*]]: f32, %{{.*}}: f32):
// CHECK-NEXT:      %[[UNSEEN:.*]] = arith.cmpf oeq, %[[MAX]], %[[MINUS_INFINITY]] : f32
// CHECK-NEXT:      %[[SHIFT:.*]] = arith.select %[[UNSEEN]], %[[ZERO]], %[[MAX]] : f32
// CHECK-NEXT:      %[[SHIFTED:.*]] = arith.subf %[[SCORE]], %[[SHIFT]] : f32
// CHECK-NEXT:      %[[WEIGHT:.*]] = math.exp %[[SHIFTED]] : f32
// CHECK-NEXT:      linalg.yield %[[WEIGHT]] : f32
// CHECK:         %[[START:.*]] = linalg.fill ins(%[[ZERO]] : f32)
// CHECK-NEXT:    %[[SUMS:.*]] = linalg.generic
// CHECK-SAME:        -> (d0, d1)>{{.*}} -> (d1, d2)>{{.*}} -> (d0, d2)>
// CHECK-SAME:        iterator_types = ["parallel", "reduction", "parallel"]
// CHECK-SAME:        ins(%[[WEIGHTS]], %arg2 : {{.*}} outs(%[[START]] :
// CHECK-NEXT:    ^bb0(%[[WEIGHT:.*]]: f32, %[[V:.*]]: f32, %[[ACC:.*]]: f32):
// CHECK-NEXT:      %[[PRODUCT:.*]] = arith.mulf %[[WEIGHT]], %[[V]] : f32
// CHECK-NEXT:      %[[SUM:.*]] = arith.addf %[[ACC]], %[[PRODUCT]] : f32
// CHECK-NEXT:      linalg.yield %[[SUM]] : f32
// CHECK:         %[[START:.*]] = linalg.fill ins(%[[ZERO]] : f32)
// CHECK-NEXT:    %[[TOTALS:.*]] = linalg.generic
// CHECK-SAME:        -> (d0, d1)>{{.*}} -> (d0)>
// CHECK-SAME:        iterator_types = ["parallel", "reduction"]
// CHECK-SAME:        ins(%[[WEIGHTS]] : {{.*}} outs(%[[START]] :
// CHECK-NEXT:    ^bb0(%[[WEIGHT:.*]]: f32, %[[ACC:.*]]: f32):
// CHECK-NEXT:      %[[TOTAL:.*]] = arith.addf %[[ACC]], %[[WEIGHT]] : f32
// CHECK-NEXT:      linalg.yield %[[TOTAL]] : f32
// CHECK:         %[[MEANS:.*]] = linalg.generic
// CHECK-SAME:        -> (d0, d1)>{{.*}} -> (d0)>{{.*}} -> (d0, d1)>
// CHECK-SAME:        ins(%[[SUMS]], %[[TOTALS]] :
// CHECK-NEXT:    ^bb0(%[[SUM:.*]]: f32, %[[TOTAL:.*]]: f32, %{{.*}}: f32):
// CHECK-NEXT:      %[[ZERO:.*]] = arith.constant 0.000000e+00 : f32
// CHECK-NEXT:      %[[UNSEEN:.*]] = arith.cmpf oeq, %[[TOTAL]], %[[ZERO]] : f32
// CHECK-NEXT:      %[[ONE:.*]] = arith.constant 1.000000e+00 : f32
// CHECK-NEXT:      %[[DIVISOR:.*]] = arith.select %[[UNSEEN]], %[[ONE]], %[[TOTAL]] : f32
// CHECK-NEXT:      %[[MEAN:.*]] = arith.divf %[[SUM]], %[[DIVISOR]] : f32
// CHECK-NEXT:      linalg.yield %[[MEAN]] : f32
// CHECK:         return %[[MEANS]] :
func.func @attention(%q: tensor<4x8xf32>, %k: tensor<6x8xf32>, %v: tensor<6x2xf32>)
    -> tensor<4x2xf32> {
  %0 = opmath.attention %q, %k, %v {scale = 0.125}
      : (tensor<4x8xf32>, tensor<6x8xf32>, tensor<6x2xf32>) -> tensor<4x2xf32>
  return %0 : tensor<4x2xf32>
}

// Narrow floats are computed in f32 and rounded once. Dimensions of size 1 are shared.
// CHECK-LABEL: @attention_masked(
// CHECK:         %[[MINUS_INFINITY:.*]] = arith.constant 0xFF800000 : f32
// CHECK:         %[[DOTS:.*]] = linalg.generic
// CHECK-SAME:        -> (d0, d1, d3)>{{.*}} -> (0, d2, d3)>{{.*}} -> (d0, d1, d2)>
// CHECK-SAME:        iterator_types = ["parallel", "parallel", "parallel", "reduction"]
// CHECK-SAME:        ins(%arg0, %arg1 :
// CHECK-NEXT:    ^bb0(%[[Q:.*]]: f16, %[[K:.*]]: f16, %[[ACC:.*]]: f32):
// CHECK-NEXT:      %[[WIDE_Q:.*]] = arith.extf %[[Q]] : f16 to f32
// CHECK-NEXT:      %[[WIDE_K:.*]] = arith.extf %[[K]] : f16 to f32
// CHECK-NEXT:      %[[PRODUCT:.*]] = arith.mulf %[[WIDE_Q]], %[[WIDE_K]] : f32
// CHECK-NEXT:      %[[DOT:.*]] = arith.addf %[[ACC]], %[[PRODUCT]] : f32
// CHECK-NEXT:      linalg.yield %[[DOT]] : f32
// CHECK:         %[[SCORES:.*]] = linalg.generic
// CHECK-SAME:        -> (d0, d1, d2)>{{.*}} -> (0, 0, d2)>{{.*}} -> (d0, d1, d2)>
// CHECK-SAME:        ins(%[[DOTS]], %arg3 :
// CHECK-NEXT:    ^bb0(%[[DOT:.*]]: f32, %[[MASK:.*]]: f16, %{{.*}}: f32):
// CHECK-NEXT:      %[[SCALE:.*]] = arith.constant 1.250000e-01 : f32
// CHECK-NEXT:      %[[SCALED:.*]] = arith.mulf %[[DOT]], %[[SCALE]] : f32
// CHECK-NEXT:      %[[WIDE_MASK:.*]] = arith.extf %[[MASK]] : f16 to f32
// CHECK-NEXT:      %[[MASKED:.*]] = arith.addf %[[SCALED]], %[[WIDE_MASK]] : f32
// CHECK-NEXT:      %[[KEY:.*]] = linalg.index 2 : index
// CHECK-NEXT:      %[[QUERY:.*]] = linalg.index 1 : index
// CHECK-NEXT:      %[[VISIBLE:.*]] = arith.cmpi sle, %[[KEY]], %[[QUERY]] : index
// CHECK-NEXT:      %[[SCORE:.*]] = arith.select %[[VISIBLE]], %[[MASKED]], %[[MINUS_INFINITY]] :
// CHECK-NEXT:      linalg.yield %[[SCORE]] : f32
// CHECK:         %[[MAXIMA:.*]] = linalg.generic
// CHECK:         %[[WEIGHTS:.*]] = linalg.generic
// CHECK:         %[[SUMS:.*]] = linalg.generic
// CHECK-SAME:        -> (d0, d1, d2)>{{.*}} -> (0, d2, d3)>{{.*}} -> (d0, d1, d3)>
// CHECK-SAME:        iterator_types = ["parallel", "parallel", "reduction", "parallel"]
// CHECK-SAME:        ins(%[[WEIGHTS]], %arg2 :
// CHECK-NEXT:    ^bb0(%[[WEIGHT:.*]]: f32, %[[V:.*]]: f16, %[[ACC:.*]]: f32):
// CHECK-NEXT:      %[[WIDE_V:.*]] = arith.extf %[[V]] : f16 to f32
// CHECK-NEXT:      %[[PRODUCT:.*]] = arith.mulf %[[WEIGHT]], %[[WIDE_V]] : f32
// CHECK-NEXT:      %[[SUM:.*]] = arith.addf %[[ACC]], %[[PRODUCT]] : f32
// CHECK-NEXT:      linalg.yield %[[SUM]] : f32
// CHECK:           %[[MEAN:.*]] = arith.divf %{{.*}}, %{{.*}} : f32
// CHECK-NEXT:      %[[ROUNDED:.*]] = arith.truncf %[[MEAN]] : f32 to f16
// CHECK-NEXT:      linalg.yield %[[ROUNDED]] : f16
func.func @attention_masked(
    %q: tensor<3x4x8xf16>, %k: tensor<1x6x8xf16>, %v: tensor<1x6x2xf16>,
    %mask: tensor<1x1x6xf16>) -> tensor<3x4x2xf16> {
  %0 = opmath.attention %q, %k, %v, %mask {scale = 0.125, causal}
      : (tensor<3x4x8xf16>, tensor<1x6x8xf16>, tensor<1x6x2xf16>, tensor<1x1x6xf16>)
      -> tensor<3x4x2xf16>
  return %0 : tensor<3x4x2xf16>
}
