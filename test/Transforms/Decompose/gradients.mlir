// RUN: opmath-opt %s --opmath-widen --opmath-decompose | FileCheck %s --enable-var-scope

// %g is the gradient of the result, %x the operand, and %y the result.

// g * (1 - y^2)
// CHECK-LABEL: @tanh_backward(
// CHECK-SAME:    %[[G:.*]]: {{.*}} %[[Y:.*]]:
// CHECK-DAG:     %[[ONE:.*]] = opmath.constant dense<1.000000e+00>
// CHECK:         %[[NEG:.*]] = opmath.neg %[[Y]] :
// CHECK-NEXT:    %[[SLOPE:.*]] = opmath.fma %[[NEG]], %[[Y]], %[[ONE]] :
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.mul %[[G]], %[[SLOPE]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @tanh_backward(%g: tensor<8xf32>, %y: tensor<8xf32>) -> tensor<8xf32> {
  %0 = opmath.tanh_backward %g, %y : (tensor<8xf32>, tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// g * (1 - y) * y
// CHECK-LABEL: @sigmoid_backward(
// CHECK-SAME:    %[[G:.*]]: {{.*}} %[[Y:.*]]:
// CHECK-DAG:     %[[ONE:.*]] = opmath.constant dense<1.000000e+00>
// CHECK:         %[[REST:.*]] = opmath.sub %[[ONE]], %[[Y]] :
// CHECK-NEXT:    %[[PARTIAL:.*]] = opmath.mul %[[G]], %[[REST]] :
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.mul %[[PARTIAL]], %[[Y]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @sigmoid_backward(%g: tensor<8xf32>, %y: tensor<8xf32>) -> tensor<8xf32> {
  %0 = opmath.sigmoid_backward %g, %y : (tensor<8xf32>, tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// x <= limit ? 0 : g
// CHECK-LABEL: @threshold_backward(
// CHECK-SAME:    %[[G:.*]]: {{.*}} %[[X:.*]]: {{.*}} %[[LIMIT:.*]]:
// CHECK-DAG:     %[[ZERO:.*]] = opmath.constant dense<0.000000e+00>
// CHECK:         %[[BELOW:.*]] = opmath.le %[[X]], %[[LIMIT]] :
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.where %[[BELOW]], %[[ZERO]], %[[G]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @threshold_backward(%g: tensor<8xf32>, %x: tensor<8xf32>, %limit: tensor<f32>)
    -> tensor<8xf32> {
  %0 = opmath.threshold_backward %g, %x, %limit
      : (tensor<8xf32>, tensor<8xf32>, tensor<f32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// x <= min || x >= max ? 0 : g
// CHECK-LABEL: @hardtanh_backward(
// CHECK-SAME:    %[[G:arg0]]: {{.*}} %[[X:arg1]]: {{.*}} %[[MIN:arg2]]:
// CHECK-SAME:    %[[MAX:arg3]]:
// CHECK-DAG:     %[[ZERO:.*]] = opmath.constant dense<0.000000e+00>
// CHECK:         %[[BELOW:.*]] = opmath.le %[[X]], %[[MIN]] :
// CHECK-NEXT:    %[[ABOVE:.*]] = opmath.ge %[[X]], %[[MAX]] :
// CHECK-NEXT:    %[[OUTSIDE:.*]] = opmath.bitwise_or %[[BELOW]], %[[ABOVE]] :
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.where %[[OUTSIDE]], %[[ZERO]], %[[G]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @hardtanh_backward(
    %g: tensor<8xf32>, %x: tensor<8xf32>, %min: tensor<f32>, %max: tensor<f32>) -> tensor<8xf32> {
  %0 = opmath.hardtanh_backward %g, %x, %min, %max
      : (tensor<8xf32>, tensor<8xf32>, tensor<f32>, tensor<f32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// x > 0 ? g : g * slope
// CHECK-LABEL: @leaky_relu_backward(
// CHECK-SAME:    %[[G:.*]]: {{.*}} %[[X:.*]]: {{.*}} %[[SLOPE:.*]]:
// CHECK-DAG:     %[[ZERO:.*]] = opmath.constant dense<0.000000e+00>
// CHECK:         %[[POSITIVE:.*]] = opmath.gt %[[X]], %[[ZERO]] :
// CHECK-NEXT:    %[[SCALED:.*]] = opmath.mul %[[G]], %[[SLOPE]] :
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.where %[[POSITIVE]], %[[G]], %[[SCALED]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @leaky_relu_backward(%g: tensor<8xf32>, %x: tensor<8xf32>, %slope: tensor<f32>)
    -> tensor<8xf32> {
  %0 = opmath.leaky_relu_backward %g, %x, %slope
      : (tensor<8xf32>, tensor<8xf32>, tensor<f32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// |x| < 3 ? g / 6 : 0
// CHECK-LABEL: @hardsigmoid_backward(
// CHECK-SAME:    %[[G:.*]]: {{.*}} %[[X:.*]]:
// CHECK-DAG:     %[[ZERO:.*]] = opmath.constant dense<0.000000e+00>
// CHECK-DAG:     %[[SIXTH:.*]] = opmath.constant dense<0.166666672>
// CHECK-DAG:     %[[THREE:.*]] = opmath.constant dense<3.000000e+00>
// CHECK:         %[[ABS:.*]] = opmath.abs %[[X]] :
// CHECK-NEXT:    %[[INSIDE:.*]] = opmath.lt %[[ABS]], %[[THREE]] :
// CHECK-NEXT:    %[[SCALED:.*]] = opmath.mul %[[G]], %[[SIXTH]] :
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.where %[[INSIDE]], %[[SCALED]], %[[ZERO]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @hardsigmoid_backward(%g: tensor<8xf32>, %x: tensor<8xf32>) -> tensor<8xf32> {
  %0 = opmath.hardsigmoid_backward %g, %x : (tensor<8xf32>, tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// x <= -3 ? 0 : x < 3 ? g * (x / 3 + 0.5) : g
// CHECK-LABEL: @hardswish_backward(
// CHECK-SAME:    %[[G:.*]]: {{.*}} %[[X:.*]]:
// CHECK-DAG:     %[[HALF:.*]] = opmath.constant dense<5.000000e-01>
// CHECK-DAG:     %[[THREE:.*]] = opmath.constant dense<3.000000e+00>
// CHECK-DAG:     %[[ZERO:.*]] = opmath.constant dense<0.000000e+00>
// CHECK-DAG:     %[[MINUS_THREE:.*]] = opmath.constant dense<-3.000000e+00>
// CHECK:         %[[BELOW:.*]] = opmath.le %[[X]], %[[MINUS_THREE]] :
// CHECK-NEXT:    %[[INSIDE:.*]] = opmath.lt %[[X]], %[[THREE]] :
// CHECK-NEXT:    %[[THIRD:.*]] = opmath.div %[[X]], %[[THREE]] :
// CHECK-NEXT:    %[[SLOPE:.*]] = opmath.add %[[THIRD]], %[[HALF]] :
// CHECK-NEXT:    %[[SCALED:.*]] = opmath.mul %[[G]], %[[SLOPE]] :
// CHECK-NEXT:    %[[OTHERWISE:.*]] = opmath.where %[[INSIDE]], %[[SCALED]], %[[G]] :
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.where %[[BELOW]], %[[ZERO]], %[[OTHERWISE]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @hardswish_backward(%g: tensor<8xf32>, %x: tensor<8xf32>) -> tensor<8xf32> {
  %0 = opmath.hardswish_backward %g, %x : (tensor<8xf32>, tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// g * s * (x * (1 - s) + 1), where s = sigmoid(x)
// CHECK-LABEL: @silu_backward(
// CHECK-SAME:    %[[G:.*]]: {{.*}} %[[X:.*]]:
// CHECK-DAG:     %[[ONE:.*]] = opmath.constant dense<1.000000e+00>
// CHECK:         %[[NEG:.*]] = opmath.neg %[[X]] :
// CHECK-NEXT:    %[[EXP:.*]] = opmath.exp %[[NEG]] :
// CHECK-NEXT:    %[[DENOMINATOR:.*]] = opmath.add %[[EXP]], %[[ONE]] :
// CHECK-NEXT:    %[[S:.*]] = opmath.div %[[ONE]], %[[DENOMINATOR]] :
// CHECK-NEXT:    %[[SCALED:.*]] = opmath.mul %[[G]], %[[S]] :
// CHECK-NEXT:    %[[REST:.*]] = opmath.sub %[[ONE]], %[[S]] :
// CHECK-NEXT:    %[[FACTOR:.*]] = opmath.fma %[[X]], %[[REST]], %[[ONE]] :
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.mul %[[SCALED]], %[[FACTOR]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @silu_backward(%g: tensor<8xf32>, %x: tensor<8xf32>) -> tensor<8xf32> {
  %0 = opmath.silu_backward %g, %x : (tensor<8xf32>, tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// g * sigmoid(-x)
// CHECK-LABEL: @log_sigmoid_backward(
// CHECK-SAME:    %[[G:.*]]: {{.*}} %[[X:.*]]:
// CHECK-DAG:     %[[ONE:.*]] = opmath.constant dense<1.000000e+00>
// CHECK:         %[[MINUS_X:.*]] = opmath.neg %[[X]] :
// CHECK-NEXT:    %[[NEG:.*]] = opmath.neg %[[MINUS_X]] :
// CHECK-NEXT:    %[[EXP:.*]] = opmath.exp %[[NEG]] :
// CHECK-NEXT:    %[[DENOMINATOR:.*]] = opmath.add %[[EXP]], %[[ONE]] :
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.div %[[G]], %[[DENOMINATOR]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @log_sigmoid_backward(%g: tensor<8xf32>, %x: tensor<8xf32>) -> tensor<8xf32> {
  %0 = opmath.log_sigmoid_backward %g, %x : (tensor<8xf32>, tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// x * beta > limit ? g : g * sigmoid(x * beta)
// CHECK-LABEL: @softplus_backward(
// CHECK-SAME:    %[[G:arg0]]: {{.*}} %[[X:arg1]]: {{.*}} %[[BETA:arg2]]:
// CHECK-SAME:    %[[LIMIT:arg3]]:
// CHECK-DAG:     %[[ONE:.*]] = opmath.constant dense<1.000000e+00>
// CHECK:         %[[SCALED:.*]] = opmath.mul %[[X]], %[[BETA]] :
// CHECK-NEXT:    %[[LINEAR:.*]] = opmath.gt %[[SCALED]], %[[LIMIT]] :
// CHECK-NEXT:    %[[NEG:.*]] = opmath.neg %[[SCALED]] :
// CHECK-NEXT:    %[[EXP:.*]] = opmath.exp %[[NEG]] :
// CHECK-NEXT:    %[[DENOMINATOR:.*]] = opmath.add %[[EXP]], %[[ONE]] :
// CHECK-NEXT:    %[[SMOOTH:.*]] = opmath.div %[[G]], %[[DENOMINATOR]] :
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.where %[[LINEAR]], %[[G]], %[[SMOOTH]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @softplus_backward(
    %g: tensor<8xf32>, %x: tensor<8xf32>, %beta: tensor<f32>,
    %limit: tensor<f32>) -> tensor<8xf32> {
  %0 = opmath.softplus_backward %g, %x, %beta, %limit
      : (tensor<8xf32>, tensor<8xf32>, tensor<f32>, tensor<f32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// g * (silu(x) * (1 - t^2) + t), where t = tanh(log1p(exp(x)))
// CHECK-LABEL: @mish_backward(
// CHECK-SAME:    %[[G:.*]]: {{.*}} %[[X:.*]]:
// CHECK-DAG:     %[[ONE:.*]] = opmath.constant dense<1.000000e+00>
// CHECK:         %[[EXP_X:.*]] = opmath.exp %[[X]] :
// CHECK-NEXT:    %[[SOFTPLUS:.*]] = opmath.log1p %[[EXP_X]] :
// CHECK-NEXT:    %[[T:.*]] = opmath.tanh %[[SOFTPLUS]] :
// CHECK-NEXT:    %[[NEG:.*]] = opmath.neg %[[X]] :
// CHECK-NEXT:    %[[EXP:.*]] = opmath.exp %[[NEG]] :
// CHECK-NEXT:    %[[DENOMINATOR:.*]] = opmath.add %[[EXP]], %[[ONE]] :
// CHECK-NEXT:    %[[SILU:.*]] = opmath.div %[[X]], %[[DENOMINATOR]] :
// CHECK-NEXT:    %[[MINUS_T:.*]] = opmath.neg %[[T]] :
// CHECK-NEXT:    %[[TANH_SLOPE:.*]] = opmath.fma %[[MINUS_T]], %[[T]], %[[ONE]] :
// CHECK-NEXT:    %[[SLOPE:.*]] = opmath.fma %[[SILU]], %[[TANH_SLOPE]], %[[T]] :
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.mul %[[G]], %[[SLOPE]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @mish_backward(%g: tensor<8xf32>, %x: tensor<8xf32>) -> tensor<8xf32> {
  %0 = opmath.mish_backward %g, %x : (tensor<8xf32>, tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// x <= 0 ? g * in_scale * (alpha * scale) * exp(x * in_scale) : g * scale
// CHECK-LABEL: @elu_backward(
// CHECK-SAME:    %[[G:arg0]]: {{.*}} %[[X:arg1]]: {{.*}} %[[ALPHA:arg2]]:
// CHECK-SAME:    %[[SCALE:arg3]]: {{.*}} %[[IN_SCALE:arg4]]:
// CHECK-DAG:     %[[ZERO:.*]] = opmath.constant dense<0.000000e+00>
// CHECK:         %[[BELOW:.*]] = opmath.le %[[X]], %[[ZERO]] :
// CHECK-NEXT:    %[[INNER:.*]] = opmath.mul %[[G]], %[[IN_SCALE]] :
// CHECK-NEXT:    %[[FACTOR:.*]] = opmath.mul %[[ALPHA]], %[[SCALE]] :
// CHECK-NEXT:    %[[OUTER:.*]] = opmath.mul %[[INNER]], %[[FACTOR]] :
// CHECK-NEXT:    %[[SCALED:.*]] = opmath.mul %[[X]], %[[IN_SCALE]] :
// CHECK-NEXT:    %[[EXP:.*]] = opmath.exp %[[SCALED]] :
// CHECK-NEXT:    %[[CURVE:.*]] = opmath.mul %[[OUTER]], %[[EXP]] :
// CHECK-NEXT:    %[[LINEAR:.*]] = opmath.mul %[[G]], %[[SCALE]] :
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.where %[[BELOW]], %[[CURVE]], %[[LINEAR]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @elu_backward(
    %g: tensor<8xf32>, %x: tensor<8xf32>, %alpha: tensor<f32>, %scale: tensor<f32>,
    %in_scale: tensor<f32>) -> tensor<8xf32> {
  %0 = opmath.elu_backward %g, %x, %alpha, %scale, %in_scale
      : (tensor<8xf32>, tensor<8xf32>, tensor<f32>, tensor<f32>, tensor<f32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// y <= 0 ? g * in_scale * (y + alpha * scale) : g * scale
// CHECK-LABEL: @elu_result_backward(
// CHECK-SAME:    %[[G:arg0]]: {{.*}} %[[Y:arg1]]: {{.*}} %[[ALPHA:arg2]]:
// CHECK-SAME:    %[[SCALE:arg3]]: {{.*}} %[[IN_SCALE:arg4]]:
// CHECK-DAG:     %[[ZERO:.*]] = opmath.constant dense<0.000000e+00>
// CHECK:         %[[BELOW:.*]] = opmath.le %[[Y]], %[[ZERO]] :
// CHECK-NEXT:    %[[INNER:.*]] = opmath.mul %[[G]], %[[IN_SCALE]] :
// CHECK-NEXT:    %[[FACTOR:.*]] = opmath.mul %[[ALPHA]], %[[SCALE]] :
// CHECK-NEXT:    %[[SHIFTED:.*]] = opmath.add %[[Y]], %[[FACTOR]] :
// CHECK-NEXT:    %[[CURVE:.*]] = opmath.mul %[[INNER]], %[[SHIFTED]] :
// CHECK-NEXT:    %[[LINEAR:.*]] = opmath.mul %[[G]], %[[SCALE]] :
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.where %[[BELOW]], %[[CURVE]], %[[LINEAR]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @elu_result_backward(
    %g: tensor<8xf32>, %y: tensor<8xf32>, %alpha: tensor<f32>, %scale: tensor<f32>,
    %in_scale: tensor<f32>) -> tensor<8xf32> {
  %0 = opmath.elu_result_backward %g, %y, %alpha, %scale, %in_scale
      : (tensor<8xf32>, tensor<8xf32>, tensor<f32>, tensor<f32>, tensor<f32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// g * (x * exp(-x^2 / 2) / sqrt(2 pi) + erfc(-x / sqrt(2)) / 2)
// CHECK-LABEL: @gelu_backward(
// CHECK-SAME:    %[[G:.*]]: {{.*}} %[[X:.*]]:
// CHECK-DAG:     %[[HALF:.*]] = opmath.constant dense<5.000000e-01>
// CHECK-DAG:     %[[MINUS_SQRT_HALF:.*]] = opmath.constant dense<-0.707106769>
// CHECK-DAG:     %[[PEAK:.*]] = opmath.constant dense<0.398942292>
// CHECK-DAG:     %[[MINUS_HALF:.*]] = opmath.constant dense<-5.000000e-01>
// CHECK:         %[[SQUARE:.*]] = opmath.mul %[[X]], %[[X]] :
// CHECK-NEXT:    %[[EXPONENT:.*]] = opmath.mul %[[SQUARE]], %[[MINUS_HALF]] :
// CHECK-NEXT:    %[[EXP:.*]] = opmath.exp %[[EXPONENT]] :
// CHECK-NEXT:    %[[DENSITY:.*]] = opmath.mul %[[EXP]], %[[PEAK]] :
// CHECK-NEXT:    %[[ARGUMENT:.*]] = opmath.mul %[[X]], %[[MINUS_SQRT_HALF]] :
// CHECK-NEXT:    %[[ERFC:.*]] = opmath.erfc %[[ARGUMENT]] :
// CHECK-NEXT:    %[[CDF:.*]] = opmath.mul %[[ERFC]], %[[HALF]] :
// CHECK-NEXT:    %[[SLOPE:.*]] = opmath.fma %[[X]], %[[DENSITY]], %[[CDF]] :
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.mul %[[G]], %[[SLOPE]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @gelu_backward(%g: tensor<8xf32>, %x: tensor<8xf32>) -> tensor<8xf32> {
  %0 = opmath.gelu_backward %g, %x : (tensor<8xf32>, tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// g * (x * (1 - s) * s * u' + s), where s = sigmoid(u), u = x * (0.044715 k x^2 + k) and k = 2
// sqrt(2 / pi)
// CHECK-LABEL: @gelu_tanh_backward(
// CHECK-SAME:    %[[G:.*]]: {{.*}} %[[X:.*]]:
// CHECK-DAG:     %[[THREE_CUBIC:.*]] = opmath.constant dense<0.214064449>
// CHECK-DAG:     %[[ONE:.*]] = opmath.constant dense<1.000000e+00>
// CHECK-DAG:     %[[K:.*]] = opmath.constant dense<1.59576917>
// CHECK-DAG:     %[[CUBIC:.*]] = opmath.constant dense<0.0713548139>
// CHECK:         %[[SQUARE:.*]] = opmath.mul %[[X]], %[[X]] :
// CHECK-NEXT:    %[[FACTOR:.*]] = opmath.fma %[[SQUARE]], %[[CUBIC]], %[[K]] :
// CHECK-NEXT:    %[[LOGIT:.*]] = opmath.mul %[[X]], %[[FACTOR]] :
// CHECK-NEXT:    %[[NEG:.*]] = opmath.neg %[[LOGIT]] :
// CHECK-NEXT:    %[[EXP:.*]] = opmath.exp %[[NEG]] :
// CHECK-NEXT:    %[[DENOMINATOR:.*]] = opmath.add %[[EXP]], %[[ONE]] :
// CHECK-NEXT:    %[[S:.*]] = opmath.div %[[ONE]], %[[DENOMINATOR]] :
// CHECK-NEXT:    %[[SQUARE_2:.*]] = opmath.mul %[[X]], %[[X]] :
// CHECK-NEXT:    %[[LOGIT_SLOPE:.*]] = opmath.fma %[[SQUARE_2]], %[[THREE_CUBIC]], %[[K]] :
// CHECK-NEXT:    %[[REST:.*]] = opmath.sub %[[ONE]], %[[S]] :
// CHECK-NEXT:    %[[PARTIAL:.*]] = opmath.mul %[[X]], %[[REST]] :
// CHECK-NEXT:    %[[OUTER:.*]] = opmath.mul %[[PARTIAL]], %[[S]] :
// CHECK-NEXT:    %[[SLOPE:.*]] = opmath.fma %[[OUTER]], %[[LOGIT_SLOPE]], %[[S]] :
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.mul %[[G]], %[[SLOPE]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @gelu_tanh_backward(%g: tensor<8xf32>, %x: tensor<8xf32>) -> tensor<8xf32> {
  %0 = opmath.gelu_tanh_backward %g, %x : (tensor<8xf32>, tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// a * (1 - s) * s * g, where s = sigmoid(b)
// CHECK-LABEL: @glu_backward(
// CHECK-SAME:    %[[G:.*]]: {{.*}} %[[A:.*]]: {{.*}} %[[B:.*]]:
// CHECK-DAG:     %[[ONE:.*]] = opmath.constant dense<1.000000e+00>
// CHECK:         %[[NEG:.*]] = opmath.neg %[[B]] :
// CHECK-NEXT:    %[[EXP:.*]] = opmath.exp %[[NEG]] :
// CHECK-NEXT:    %[[DENOMINATOR:.*]] = opmath.add %[[EXP]], %[[ONE]] :
// CHECK-NEXT:    %[[S:.*]] = opmath.div %[[ONE]], %[[DENOMINATOR]] :
// CHECK-NEXT:    %[[REST:.*]] = opmath.sub %[[ONE]], %[[S]] :
// CHECK-NEXT:    %[[PARTIAL:.*]] = opmath.mul %[[A]], %[[REST]] :
// CHECK-NEXT:    %[[SLOPE:.*]] = opmath.mul %[[PARTIAL]], %[[S]] :
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.mul %[[SLOPE]], %[[G]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @glu_backward(%g: tensor<8xf32>, %a: tensor<8xf32>, %b: tensor<8xf32>) -> tensor<8xf32> {
  %0 = opmath.glu_backward %g, %a, %b
      : (tensor<8xf32>, tensor<8xf32>, tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// g / (x * (1 - x)) within [eps, 1 - eps], and 0 outside. A negative eps stands for none: then the
// range is [0, 1], and outside is NaN.
// CHECK-LABEL: @logit_backward(
// CHECK-SAME:    %[[G:.*]]: {{.*}} %[[X:.*]]: {{.*}} %[[EPS:.*]]:
// CHECK-DAG:     %[[NAN:.*]] = opmath.constant dense<0x7FC00000>
// CHECK-DAG:     %[[ONE:.*]] = opmath.constant dense<1.000000e+00>
// CHECK-DAG:     %[[ZERO:.*]] = opmath.constant dense<0.000000e+00>
// CHECK:         %[[LOW:.*]] = opmath.maximum %[[ZERO]], %[[EPS]] :
// CHECK-NEXT:    %[[BELOW:.*]] = opmath.lt %[[X]], %[[LOW]] :
// CHECK-NEXT:    %[[HIGH:.*]] = opmath.sub %[[ONE]], %[[LOW]] :
// CHECK-NEXT:    %[[ABOVE:.*]] = opmath.gt %[[X]], %[[HIGH]] :
// CHECK-NEXT:    %[[OUTSIDE:.*]] = opmath.bitwise_or %[[BELOW]], %[[ABOVE]] :
// CHECK-NEXT:    %[[NO_EPS:.*]] = opmath.lt %[[EPS]], %[[ZERO]] :
// CHECK-NEXT:    %[[FILL:.*]] = opmath.where %[[NO_EPS]], %[[NAN]], %[[ZERO]] :
// CHECK-NEXT:    %[[REST:.*]] = opmath.sub %[[ONE]], %[[X]] :
// CHECK-NEXT:    %[[DENOMINATOR:.*]] = opmath.mul %[[X]], %[[REST]] :
// CHECK-NEXT:    %[[INSIDE:.*]] = opmath.div %[[G]], %[[DENOMINATOR]] :
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.where %[[OUTSIDE]], %[[FILL]], %[[INSIDE]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @logit_backward(%g: tensor<8xf32>, %x: tensor<8xf32>, %eps: tensor<f32>)
    -> tensor<8xf32> {
  %0 = opmath.logit_backward %g, %x, %eps
      : (tensor<8xf32>, tensor<8xf32>, tensor<f32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}
