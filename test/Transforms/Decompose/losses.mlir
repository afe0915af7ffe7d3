// RUN: opmath-opt %s --opmath-widen --opmath-decompose | FileCheck %s --enable-var-scope

// A loss is sum(term) / n, and its gradient is slope * g / n. %t is the target, and d = x - t.

// term = d^2
// CHECK-LABEL: @mse_loss(
// CHECK-SAME:    %[[X:.*]]: {{.*}} %[[T:.*]]: {{.*}} %[[N:.*]]:
// CHECK:         %[[D:.*]] = opmath.sub %[[X]], %[[T]] :
// CHECK-NEXT:    %[[TERM:.*]] = opmath.mul %[[D]], %[[D]] :
// CHECK-NEXT:    %[[SUM:.*]] = opmath.sum %[[TERM]] {{.*}}dim = array<i64: 1>
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.div %[[SUM]], %[[N]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @mse_loss(%x: tensor<4x8xf32>, %t: tensor<4x8xf32>, %n: tensor<f32>) -> tensor<4x1xf32> {
  %0 = opmath.mse_loss %x, %t, %n {dim = array<i64: 1>}
      : (tensor<4x8xf32>, tensor<4x8xf32>, tensor<f32>) -> tensor<4x1xf32>
  return %0 : tensor<4x1xf32>
}

// slope = 2 d
// CHECK-LABEL: @mse_loss_backward(
// CHECK-SAME:    %[[G:arg0]]: {{.*}} %[[X:arg1]]: {{.*}} %[[T:arg2]]:
// CHECK-SAME:    %[[N:arg3]]:
// CHECK-DAG:     %[[TWO:.*]] = opmath.constant dense<2.000000e+00>
// CHECK:         %[[D:.*]] = opmath.sub %[[X]], %[[T]] :
// CHECK-NEXT:    %[[SLOPE:.*]] = opmath.mul %[[D]], %[[TWO]] :
// CHECK-NEXT:    %[[SCALED:.*]] = opmath.mul %[[SLOPE]], %[[G]] :
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.div %[[SCALED]], %[[N]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @mse_loss_backward(
    %g: tensor<8xf32>, %x: tensor<8xf32>, %t: tensor<8xf32>, %n: tensor<f32>) -> tensor<8xf32> {
  %0 = opmath.mse_loss_backward %g, %x, %t, %n
      : (tensor<8xf32>, tensor<8xf32>, tensor<8xf32>, tensor<f32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// term = |d| < beta ? d^2 / 2 / beta : |d| - beta / 2
// CHECK-LABEL: @smooth_l1_loss(
// CHECK-SAME:    %[[X:arg0]]: {{.*}} %[[T:arg1]]: {{.*}} %[[N:arg2]]:
// CHECK-SAME:    %[[BETA:arg3]]:
// CHECK-DAG:     %[[HALF:.*]] = opmath.constant dense<5.000000e-01>
// CHECK:         %[[D:.*]] = opmath.sub %[[X]], %[[T]] :
// CHECK-NEXT:    %[[ABS:.*]] = opmath.abs %[[D]] :
// CHECK-NEXT:    %[[INSIDE:.*]] = opmath.lt %[[ABS]], %[[BETA]] :
// CHECK-NEXT:    %[[HALVED:.*]] = opmath.mul %[[ABS]], %[[HALF]] :
// CHECK-NEXT:    %[[HALF_SQUARE:.*]] = opmath.mul %[[HALVED]], %[[ABS]] :
// CHECK-NEXT:    %[[QUADRATIC:.*]] = opmath.div %[[HALF_SQUARE]], %[[BETA]] :
// CHECK-NEXT:    %[[KNEE:.*]] = opmath.mul %[[BETA]], %[[HALF]] :
// CHECK-NEXT:    %[[LINEAR:.*]] = opmath.sub %[[ABS]], %[[KNEE]] :
// CHECK-NEXT:    %[[TERM:.*]] = opmath.where %[[INSIDE]], %[[QUADRATIC]], %[[LINEAR]] :
// CHECK-NEXT:    %[[SUM:.*]] = opmath.sum %[[TERM]] {{.*}}dim = array<i64: 1>
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.div %[[SUM]], %[[N]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @smooth_l1_loss(
    %x: tensor<4x8xf32>, %t: tensor<4x8xf32>, %n: tensor<f32>,
    %beta: tensor<f32>) -> tensor<4x1xf32> {
  %0 = opmath.smooth_l1_loss %x, %t, %n, %beta {dim = array<i64: 1>}
      : (tensor<4x8xf32>, tensor<4x8xf32>, tensor<f32>, tensor<f32>) -> tensor<4x1xf32>
  return %0 : tensor<4x1xf32>
}

// slope = |d| >= beta ? sign(d) : d / beta
// CHECK-LABEL: @smooth_l1_loss_backward(
// CHECK-SAME:    %[[G:arg0]]: {{.*}} %[[X:arg1]]: {{.*}} %[[T:arg2]]:
// CHECK-SAME:    %[[N:arg3]]: {{.*}} %[[BETA:arg4]]:
// CHECK-DAG:     %[[MINUS_ONE:.*]] = opmath.constant dense<-1.000000e+00>
// CHECK-DAG:     %[[ONE:.*]] = opmath.constant dense<1.000000e+00>
// CHECK-DAG:     %[[ZERO:.*]] = opmath.constant dense<0.000000e+00>
// CHECK:         %[[D:.*]] = opmath.sub %[[X]], %[[T]] :
// CHECK-NEXT:    %[[ABS:.*]] = opmath.abs %[[D]] :
// CHECK-NEXT:    %[[OUTSIDE:.*]] = opmath.ge %[[ABS]], %[[BETA]] :
// CHECK-NEXT:    %[[POSITIVE:.*]] = opmath.gt %[[D]], %[[ZERO]] :
// CHECK-NEXT:    %[[NEGATIVE:.*]] = opmath.lt %[[D]], %[[ZERO]] :
// CHECK-NEXT:    %[[OTHERWISE:.*]] = opmath.where %[[NEGATIVE]], %[[MINUS_ONE]], %[[ZERO]] :
// CHECK-NEXT:    %[[SIGN:.*]] = opmath.where %[[POSITIVE]], %[[ONE]], %[[OTHERWISE]] :
// CHECK-NEXT:    %[[RATIO:.*]] = opmath.div %[[D]], %[[BETA]] :
// CHECK-NEXT:    %[[SLOPE:.*]] = opmath.where %[[OUTSIDE]], %[[SIGN]], %[[RATIO]] :
// CHECK-NEXT:    %[[SCALED:.*]] = opmath.mul %[[SLOPE]], %[[G]] :
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.div %[[SCALED]], %[[N]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @smooth_l1_loss_backward(
    %g: tensor<8xf32>, %x: tensor<8xf32>, %t: tensor<8xf32>, %n: tensor<f32>,
    %beta: tensor<f32>) -> tensor<8xf32> {
  %0 = opmath.smooth_l1_loss_backward %g, %x, %t, %n, %beta
      : (tensor<8xf32>, tensor<8xf32>, tensor<8xf32>, tensor<f32>, tensor<f32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// term = |d| < delta ? d^2 / 2 : delta * (|d| - delta / 2)
// CHECK-LABEL: @huber_loss(
// CHECK-SAME:    %[[X:arg0]]: {{.*}} %[[T:arg1]]: {{.*}} %[[N:arg2]]:
// CHECK-SAME:    %[[DELTA:arg3]]:
// CHECK-DAG:     %[[HALF:.*]] = opmath.constant dense<5.000000e-01>
// CHECK:         %[[D:.*]] = opmath.sub %[[X]], %[[T]] :
// CHECK-NEXT:    %[[ABS:.*]] = opmath.abs %[[D]] :
// CHECK-NEXT:    %[[INSIDE:.*]] = opmath.lt %[[ABS]], %[[DELTA]] :
// CHECK-NEXT:    %[[HALVED:.*]] = opmath.mul %[[ABS]], %[[HALF]] :
// CHECK-NEXT:    %[[HALF_SQUARE:.*]] = opmath.mul %[[HALVED]], %[[ABS]] :
// CHECK-NEXT:    %[[KNEE:.*]] = opmath.mul %[[DELTA]], %[[HALF]] :
// CHECK-NEXT:    %[[PAST_KNEE:.*]] = opmath.sub %[[ABS]], %[[KNEE]] :
// CHECK-NEXT:    %[[LINEAR:.*]] = opmath.mul %[[DELTA]], %[[PAST_KNEE]] :
// CHECK-NEXT:    %[[TERM:.*]] = opmath.where %[[INSIDE]], %[[HALF_SQUARE]], %[[LINEAR]] :
// CHECK-NEXT:    %[[SUM:.*]] = opmath.sum %[[TERM]] {{.*}}dim = array<i64: 1>
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.div %[[SUM]], %[[N]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @huber_loss(
    %x: tensor<4x8xf32>, %t: tensor<4x8xf32>, %n: tensor<f32>,
    %delta: tensor<f32>) -> tensor<4x1xf32> {
  %0 = opmath.huber_loss %x, %t, %n, %delta {dim = array<i64: 1>}
      : (tensor<4x8xf32>, tensor<4x8xf32>, tensor<f32>, tensor<f32>) -> tensor<4x1xf32>
  return %0 : tensor<4x1xf32>
}

// slope = clamp(d, -delta, delta)
// CHECK-LABEL: @huber_loss_backward(
// CHECK-SAME:    %[[G:arg0]]: {{.*}} %[[X:arg1]]: {{.*}} %[[T:arg2]]:
// CHECK-SAME:    %[[N:arg3]]: {{.*}} %[[DELTA:arg4]]:
// CHECK:         %[[D:.*]] = opmath.sub %[[X]], %[[T]] :
// CHECK-NEXT:    %[[LOW:.*]] = opmath.neg %[[DELTA]] :
// CHECK-NEXT:    %[[RAISED:.*]] = opmath.maximum %[[LOW]], %[[D]] :
// CHECK-NEXT:    %[[SLOPE:.*]] = opmath.minimum %[[DELTA]], %[[RAISED]] :
// CHECK-NEXT:    %[[SCALED:.*]] = opmath.mul %[[SLOPE]], %[[G]] :
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.div %[[SCALED]], %[[N]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @huber_loss_backward(
    %g: tensor<8xf32>, %x: tensor<8xf32>, %t: tensor<8xf32>, %n: tensor<f32>,
    %delta: tensor<f32>) -> tensor<8xf32> {
  %0 = opmath.huber_loss_backward %g, %x, %t, %n, %delta
      : (tensor<8xf32>, tensor<8xf32>, tensor<8xf32>, tensor<f32>, tensor<f32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// term = log1p(exp(-x * t))
// CHECK-LABEL: @soft_margin_loss(
// CHECK-SAME:    %[[X:.*]]: {{.*}} %[[T:.*]]: {{.*}} %[[N:.*]]:
// CHECK:         %[[MARGIN:.*]] = opmath.mul %[[X]], %[[T]] :
// CHECK-NEXT:    %[[NEG:.*]] = opmath.neg %[[MARGIN]] :
// CHECK-NEXT:    %[[EXP:.*]] = opmath.exp %[[NEG]] :
// CHECK-NEXT:    %[[TERM:.*]] = opmath.log1p %[[EXP]] :
// CHECK-NEXT:    %[[SUM:.*]] = opmath.sum %[[TERM]] {{.*}}dim = array<i64: 1>
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.div %[[SUM]], %[[N]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @soft_margin_loss(%x: tensor<4x8xf32>, %t: tensor<4x8xf32>, %n: tensor<f32>)
    -> tensor<4x1xf32> {
  %0 = opmath.soft_margin_loss %x, %t, %n {dim = array<i64: 1>}
      : (tensor<4x8xf32>, tensor<4x8xf32>, tensor<f32>) -> tensor<4x1xf32>
  return %0 : tensor<4x1xf32>
}

// slope = -t * sigmoid(-x * t)
// CHECK-LABEL: @soft_margin_loss_backward(
// CHECK-SAME:    %[[G:arg0]]: {{.*}} %[[X:arg1]]: {{.*}} %[[T:arg2]]:
// CHECK-SAME:    %[[N:arg3]]:
// CHECK-DAG:     %[[ONE:.*]] = opmath.constant dense<1.000000e+00>
// CHECK:         %[[MINUS_T:.*]] = opmath.neg %[[T]] :
// CHECK-NEXT:    %[[MARGIN:.*]] = opmath.mul %[[X]], %[[T]] :
// CHECK-NEXT:    %[[MINUS_MARGIN:.*]] = opmath.neg %[[MARGIN]] :
// CHECK-NEXT:    %[[NEG:.*]] = opmath.neg %[[MINUS_MARGIN]] :
// CHECK-NEXT:    %[[EXP:.*]] = opmath.exp %[[NEG]] :
// CHECK-NEXT:    %[[DENOMINATOR:.*]] = opmath.add %[[EXP]], %[[ONE]] :
// CHECK-NEXT:    %[[SLOPE:.*]] = opmath.div %[[MINUS_T]], %[[DENOMINATOR]] :
// CHECK-NEXT:    %[[SCALED:.*]] = opmath.mul %[[SLOPE]], %[[G]] :
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.div %[[SCALED]], %[[N]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @soft_margin_loss_backward(
    %g: tensor<8xf32>, %x: tensor<8xf32>, %t: tensor<8xf32>, %n: tensor<f32>) -> tensor<8xf32> {
  %0 = opmath.soft_margin_loss_backward %g, %x, %t, %n
      : (tensor<8xf32>, tensor<8xf32>, tensor<8xf32>, tensor<f32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// term = ((t - 1) * log1p(-x) - t * log(x)) * weight, with each logarithm at least -100
// CHECK-LABEL: @binary_cross_entropy(
// CHECK-SAME:    %[[X:arg0]]: {{.*}} %[[T:arg1]]: {{.*}} %[[N:arg2]]:
// CHECK-SAME:    %[[WEIGHT:arg3]]:
// CHECK-DAG:     %[[LEAST:.*]] = opmath.constant dense<-1.000000e+02>
// CHECK-DAG:     %[[ONE:.*]] = opmath.constant dense<1.000000e+00>
// CHECK:         %[[T_LESS_ONE:.*]] = opmath.sub %[[T]], %[[ONE]] :
// CHECK-NEXT:    %[[NEG:.*]] = opmath.neg %[[X]] :
// CHECK-NEXT:    %[[LOG1P:.*]] = opmath.log1p %[[NEG]] :
// CHECK-NEXT:    %[[LOG_MISS:.*]] = opmath.maximum %[[LEAST]], %[[LOG1P]] :
// CHECK-NEXT:    %[[MISS:.*]] = opmath.mul %[[T_LESS_ONE]], %[[LOG_MISS]] :
// CHECK-NEXT:    %[[LOG:.*]] = opmath.log %[[X]] :
// CHECK-NEXT:    %[[LOG_HIT:.*]] = opmath.maximum %[[LEAST]], %[[LOG]] :
// CHECK-NEXT:    %[[HIT:.*]] = opmath.mul %[[T]], %[[LOG_HIT]] :
// CHECK-NEXT:    %[[ENTROPY:.*]] = opmath.sub %[[MISS]], %[[HIT]] :
// CHECK-NEXT:    %[[TERM:.*]] = opmath.mul %[[ENTROPY]], %[[WEIGHT]] :
// CHECK-NEXT:    %[[SUM:.*]] = opmath.sum %[[TERM]] {{.*}}dim = array<i64: 1>
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.div %[[SUM]], %[[N]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @binary_cross_entropy(
    %x: tensor<4x8xf32>, %t: tensor<4x8xf32>, %n: tensor<f32>,
    %weight: tensor<4x8xf32>) -> tensor<4x1xf32> {
  %0 = opmath.binary_cross_entropy %x, %t, %n, %weight {dim = array<i64: 1>}
      : (tensor<4x8xf32>, tensor<4x8xf32>, tensor<f32>, tensor<4x8xf32>) -> tensor<4x1xf32>
  return %0 : tensor<4x1xf32>
}

// slope = d / max((1 - x) * x, 1e-12) * weight
// CHECK-LABEL: @binary_cross_entropy_backward(
// CHECK-SAME:    %[[G:arg0]]: {{.*}} %[[X:arg1]]: {{.*}} %[[T:arg2]]:
// CHECK-SAME:    %[[N:arg3]]: {{.*}} %[[WEIGHT:arg4]]:
// CHECK-DAG:     %[[EPS:.*]] = opmath.constant dense<9.99999996E-13>
// CHECK-DAG:     %[[ONE:.*]] = opmath.constant dense<1.000000e+00>
// CHECK:         %[[D:.*]] = opmath.sub %[[X]], %[[T]] :
// CHECK-NEXT:    %[[REST:.*]] = opmath.sub %[[ONE]], %[[X]] :
// CHECK-NEXT:    %[[VARIANCE:.*]] = opmath.mul %[[REST]], %[[X]] :
// CHECK-NEXT:    %[[DENOMINATOR:.*]] = opmath.maximum %[[EPS]], %[[VARIANCE]] :
// CHECK-NEXT:    %[[RATIO:.*]] = opmath.div %[[D]], %[[DENOMINATOR]] :
// CHECK-NEXT:    %[[SLOPE:.*]] = opmath.mul %[[RATIO]], %[[WEIGHT]] :
// CHECK-NEXT:    %[[SCALED:.*]] = opmath.mul %[[SLOPE]], %[[G]] :
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.div %[[SCALED]], %[[N]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @binary_cross_entropy_backward(
    %g: tensor<8xf32>, %x: tensor<8xf32>, %t: tensor<8xf32>, %n: tensor<f32>,
    %weight: tensor<8xf32>) -> tensor<8xf32> {
  %0 = opmath.binary_cross_entropy_backward %g, %x, %t, %n, %weight
      : (tensor<8xf32>, tensor<8xf32>, tensor<8xf32>, tensor<f32>, tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}
