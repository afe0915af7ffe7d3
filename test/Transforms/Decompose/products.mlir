// RUN: opmath-opt %s --opmath-widen --opmath-decompose | FileCheck %s --enable-var-scope

// (a @ b) * alpha + c * beta. If beta is 0, c is ignored, even its NaNs.
// CHECK-LABEL: @addmm(
// CHECK-SAME:    %[[C:arg0]]: {{.*}} %[[A:arg1]]: {{.*}} %[[B:arg2]]:
// CHECK-SAME:    %[[BETA:arg3]]: {{.*}} %[[ALPHA:arg4]]:
// CHECK-DAG:     %[[ZERO:.*]] = opmath.constant dense<0.000000e+00>
// CHECK:         %[[PRODUCT:.*]] = opmath.matmul %[[A]], %[[B]] :
// CHECK-NEXT:    %[[SCALED:.*]] = opmath.mul %[[PRODUCT]], %[[ALPHA]] :
// CHECK-NEXT:    %[[IGNORED:.*]] = opmath.eq %[[BETA]], %[[ZERO]] :
// CHECK-NEXT:    %[[SCALED_C:.*]] = opmath.mul %[[C]], %[[BETA]] :
// CHECK-NEXT:    %[[ADDEND:.*]] = opmath.where %[[IGNORED]], %[[ZERO]], %[[SCALED_C]] :
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.add %[[SCALED]], %[[ADDEND]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @addmm(
    %c: tensor<3xf32>, %a: tensor<4x8xf32>, %b: tensor<8x3xf32>, %beta: tensor<f32>,
    %alpha: tensor<f32>) -> tensor<4x3xf32> {
  %0 = opmath.addmm %c, %a, %b, %beta, %alpha
      : (tensor<3xf32>, tensor<4x8xf32>, tensor<8x3xf32>, tensor<f32>, tensor<f32>)
      -> tensor<4x3xf32>
  return %0 : tensor<4x3xf32>
}

// Both factors are left out if both are 1.
// CHECK-LABEL: @addmm_unscaled(
// CHECK-SAME:    %[[C:.*]]: {{.*}} %[[A:.*]]: {{.*}} %[[B:.*]]:
// CHECK:         %[[PRODUCT:.*]] = opmath.matmul %[[A]], %[[B]] :
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.add %[[PRODUCT]], %[[C]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @addmm_unscaled(%c: tensor<3xf32>, %a: tensor<4x8xf32>, %b: tensor<8x3xf32>)
    -> tensor<4x3xf32> {
  %beta = arith.constant 1 : i64
  %alpha = arith.constant 1 : i64
  %0 = opmath.addmm %c, %a, %b, %beta, %alpha
      : (tensor<3xf32>, tensor<4x8xf32>, tensor<8x3xf32>, i64, i64) -> tensor<4x3xf32>
  return %0 : tensor<4x3xf32>
}

// CHECK-LABEL: @addmm_only_alpha(
// CHECK-SAME:    %[[C:arg0]]: {{.*}} %[[A:arg1]]: {{.*}} %[[B:arg2]]:
// CHECK-SAME:    %[[ALPHA:arg3]]:
// CHECK-DAG:     %[[ZERO:.*]] = opmath.constant dense<0.000000e+00>
// CHECK-DAG:     %[[ONE:.*]] = opmath.constant dense<1.000000e+00>
// CHECK:         %[[PRODUCT:.*]] = opmath.matmul %[[A]], %[[B]] :
// CHECK-NEXT:    %[[SCALED:.*]] = opmath.mul %[[PRODUCT]], %[[ALPHA]] :
// CHECK-NEXT:    %[[IGNORED:.*]] = opmath.eq %[[ONE]], %[[ZERO]] :
// CHECK-NEXT:    %[[SCALED_C:.*]] = opmath.mul %[[C]], %[[ONE]] :
// CHECK-NEXT:    %[[ADDEND:.*]] = opmath.where %[[IGNORED]], %[[ZERO]], %[[SCALED_C]] :
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.add %[[SCALED]], %[[ADDEND]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @addmm_only_alpha(
    %c: tensor<3xf32>, %a: tensor<4x8xf32>, %b: tensor<8x3xf32>,
    %alpha: tensor<f32>) -> tensor<4x3xf32> {
  %beta = arith.constant 1 : i64
  %0 = opmath.addmm %c, %a, %b, %beta, %alpha
      : (tensor<3xf32>, tensor<4x8xf32>, tensor<8x3xf32>, i64, tensor<f32>) -> tensor<4x3xf32>
  return %0 : tensor<4x3xf32>
}

// CHECK-LABEL: @addmm_only_beta(
// CHECK-SAME:    %[[C:arg0]]: {{.*}} %[[A:arg1]]: {{.*}} %[[B:arg2]]:
// CHECK-SAME:    %[[BETA:arg3]]:
// CHECK-DAG:     %[[ZERO:.*]] = opmath.constant dense<0.000000e+00>
// CHECK-DAG:     %[[ONE:.*]] = opmath.constant dense<1.000000e+00>
// CHECK:         %[[PRODUCT:.*]] = opmath.matmul %[[A]], %[[B]] :
// CHECK-NEXT:    %[[SCALED:.*]] = opmath.mul %[[PRODUCT]], %[[ONE]] :
// CHECK-NEXT:    %[[IGNORED:.*]] = opmath.eq %[[BETA]], %[[ZERO]] :
// CHECK-NEXT:    %[[SCALED_C:.*]] = opmath.mul %[[C]], %[[BETA]] :
// CHECK-NEXT:    %[[ADDEND:.*]] = opmath.where %[[IGNORED]], %[[ZERO]], %[[SCALED_C]] :
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.add %[[SCALED]], %[[ADDEND]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @addmm_only_beta(
    %c: tensor<3xf32>, %a: tensor<4x8xf32>, %b: tensor<8x3xf32>,
    %beta: tensor<f32>) -> tensor<4x3xf32> {
  %alpha = arith.constant 1 : i64
  %0 = opmath.addmm %c, %a, %b, %beta, %alpha
      : (tensor<3xf32>, tensor<4x8xf32>, tensor<8x3xf32>, tensor<f32>, i64) -> tensor<4x3xf32>
  return %0 : tensor<4x3xf32>
}
