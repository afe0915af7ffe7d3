// RUN: opmath-opt %s --opmath-widen --opmath-decompose | FileCheck %s --enable-var-scope

// CHECK-LABEL: @attention_backward(
// CHECK-DAG:     %[[ONE:.*]] = opmath.constant dense<1.000000e+00>
// CHECK-DAG:     %[[ZERO:.*]] = opmath.constant dense<0.000000e+00>
// CHECK-DAG:     %[[NEVER:.*]] = opmath.constant dense<0xFF800000>
// CHECK-DAG:     %[[SCALE:.*]] = opmath.constant dense<5.000000e-01>
// The probabilities. A row with no finite score gives zeros.
// CHECK:         %[[KT:.*]] = opmath.permute %arg2 {dims = array<i64: 1, 0>}
// CHECK-NEXT:    %[[QK:.*]] = opmath.matmul %arg1, %[[KT]] :
// CHECK-NEXT:    %[[SCORES:.*]] = opmath.mul %[[QK]], %[[SCALE]] :
// CHECK-NEXT:    %[[MAX:.*]] = opmath.amax %[[SCORES]] {dim = array<i64: 1>}
// CHECK-NEXT:    %[[IS_MASKED:.*]] = opmath.eq %[[MAX]], %[[NEVER]] :
// CHECK-NEXT:    %[[SHIFT:.*]] = opmath.where %[[IS_MASKED]], %[[ZERO]], %[[MAX]] :
// CHECK-NEXT:    %[[SHIFTED:.*]] = opmath.sub %[[SCORES]], %[[SHIFT]] :
// CHECK-NEXT:    %[[EXP:.*]] = opmath.exp %[[SHIFTED]] :
// CHECK-NEXT:    %[[TOTAL:.*]] = opmath.sum %[[EXP]] {dim = array<i64: 1>}
// CHECK-NEXT:    %[[IS_ZERO:.*]] = opmath.eq %[[TOTAL]], %[[ZERO]] :
// CHECK-NEXT:    %[[DIVISOR:.*]] = opmath.where %[[IS_ZERO]], %[[ONE]], %[[TOTAL]] :
// CHECK-NEXT:    %[[P:.*]] = opmath.div %[[EXP]], %[[DIVISOR]] :
// The gradient of the scores: p * scale * (g - sum(p * g)).
// CHECK-NEXT:    %[[VT:.*]] = opmath.permute %arg3 {dims = array<i64: 1, 0>}
// CHECK-NEXT:    %[[G:.*]] = opmath.matmul %arg0, %[[VT]] :
// CHECK-NEXT:    %[[PG:.*]] = opmath.mul %[[P]], %[[G]] :
// CHECK-NEXT:    %[[MEAN:.*]] = opmath.sum %[[PG]] {dim = array<i64: 1>}
// CHECK-NEXT:    %[[SCALED:.*]] = opmath.mul %[[P]], %[[SCALE]] :
// CHECK-NEXT:    %[[CENTERED:.*]] = opmath.sub %[[G]], %[[MEAN]] :
// CHECK-NEXT:    %[[DS:.*]] = opmath.mul %[[SCALED]], %[[CENTERED]] :
// CHECK-NEXT:    %[[DQ:.*]] = opmath.matmul %[[DS]], %arg2 :
// CHECK-NEXT:    %[[DST:.*]] = opmath.permute %[[DS]] {dims = array<i64: 1, 0>}
// CHECK-NEXT:    %[[DK:.*]] = opmath.matmul %[[DST]], %arg1 :
// CHECK-NEXT:    %[[PT:.*]] = opmath.permute %[[P]] {dims = array<i64: 1, 0>}
// CHECK-NEXT:    %[[DV:.*]] = opmath.matmul %[[PT]], %arg0 :
// CHECK-NEXT:    return %[[DQ]], %[[DK]], %[[DV]] :
func.func @attention_backward(%gradient: tensor<2x5xf32>, %q: tensor<2x4xf32>, %k: tensor<3x4xf32>,
    %v: tensor<3x5xf32>) -> (tensor<2x4xf32>, tensor<3x4xf32>, tensor<3x5xf32>) {
  %0:3 = opmath.attention_backward %gradient, %q, %k, %v {scale = 0.5}
      : (tensor<2x5xf32>, tensor<2x4xf32>, tensor<3x4xf32>, tensor<3x5xf32>)
      -> (tensor<2x4xf32>, tensor<3x4xf32>, tensor<3x5xf32>)
  return %0#0, %0#1, %0#2 : tensor<2x4xf32>, tensor<3x4xf32>, tensor<3x5xf32>
}

// The gradients of the heads that share a value are summed in f32, and rounded once.
// CHECK-LABEL: @attention_backward_shared(
// CHECK:         %[[NEVER:.*]] = opmath.constant dense<0xFF800000>
// CHECK:         %[[MASKED:.*]] = opmath.add %{{.*}}, %arg2 :
// CHECK-NEXT:    %[[KEY:.*]] = opmath.iota {{.*}} -> tensor<1x1x3xi64>
// CHECK-NEXT:    %[[QUERY:.*]] = opmath.iota {{.*}} -> tensor<1x2x1xi64>
// CHECK-NEXT:    %[[VISIBLE:.*]] = opmath.le %[[KEY]], %[[QUERY]] :
// CHECK-NEXT:    opmath.where %[[VISIBLE]], %[[MASKED]], %[[NEVER]] :
// CHECK:         %[[HEADS:.*]] = opmath.matmul {{.*}} -> tensor<6x3x4xf32>
// CHECK-NEXT:    %[[SUM:.*]] = opmath.sum %[[HEADS]] {dim = array<i64: 0>}
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.cast %[[SUM]] : tensor<1x3x4xf32> to tensor<1x3x4xf16>
// CHECK-NEXT:    return %[[RESULT]] :
func.func @attention_backward_shared(%q: tensor<6x2x4xf16>, %kv: tensor<1x3x4xf16>,
                                     %mask: tensor<1x2x3xf32>) -> tensor<1x3x4xf16> {
  %0:3 = opmath.attention_backward %q, %q, %kv, %kv, %mask {scale = 0.5, causal}
      : (tensor<6x2x4xf16>, tensor<6x2x4xf16>, tensor<1x3x4xf16>, tensor<1x3x4xf16>, tensor<1x2x3xf32>)
      -> (tensor<6x2x4xf16>, tensor<1x3x4xf16>, tensor<1x3x4xf16>)
  return %0#2 : tensor<1x3x4xf16>
}
