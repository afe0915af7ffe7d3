// RUN: opmath-opt %s --opmath-widen --opmath-decompose | FileCheck %s --enable-var-scope

// max(x, 0). Of equal operands `maximum` gives the second, so -0 stays.
// CHECK-LABEL: @relu(
// CHECK-SAME:    %[[X:.*]]:
// CHECK-DAG:     %[[ZERO:.*]] = opmath.constant dense<0.000000e+00>
// CHECK:         %[[RESULT:.*]] = opmath.maximum %[[ZERO]], %[[X]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @relu(%x: tensor<8xf32>) -> tensor<8xf32> {
  %0 = opmath.relu %x : (tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// CHECK-LABEL: @relu_integer(
// CHECK-SAME:    %[[X:.*]]:
// CHECK-DAG:     %[[ZERO:.*]] = opmath.constant dense<0>
// CHECK:         %[[RESULT:.*]] = opmath.maximum %[[ZERO]], %[[X]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @relu_integer(%x: tensor<8xi32>) -> tensor<8xi32> {
  %0 = opmath.relu %x : (tensor<8xi32>) -> tensor<8xi32>
  return %0 : tensor<8xi32>
}

// x > 0 ? x : x * slope
// CHECK-LABEL: @leaky_relu(
// CHECK-SAME:    %[[X:.*]]: {{.*}} %[[SLOPE:.*]]:
// CHECK-DAG:     %[[ZERO:.*]] = opmath.constant dense<0.000000e+00>
// CHECK:         %[[POSITIVE:.*]] = opmath.gt %[[X]], %[[ZERO]] :
// CHECK-NEXT:    %[[SCALED:.*]] = opmath.mul %[[X]], %[[SLOPE]] :
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.where %[[POSITIVE]], %[[X]], %[[SCALED]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @leaky_relu(%x: tensor<8xf32>, %slope: tensor<f32>) -> tensor<8xf32> {
  %0 = opmath.leaky_relu %x, %slope : (tensor<8xf32>, tensor<f32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// x > 0 ? x : x * weight
// CHECK-LABEL: @prelu(
// CHECK-SAME:    %[[X:.*]]: {{.*}} %[[WEIGHT:.*]]:
// CHECK-DAG:     %[[ZERO:.*]] = opmath.constant dense<0.000000e+00>
// CHECK:         %[[POSITIVE:.*]] = opmath.gt %[[X]], %[[ZERO]] :
// CHECK-NEXT:    %[[SCALED:.*]] = opmath.mul %[[X]], %[[WEIGHT]] :
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.where %[[POSITIVE]], %[[X]], %[[SCALED]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @prelu(%x: tensor<8xf32>, %weight: tensor<8xf32>) -> tensor<8xf32> {
  %0 = opmath.prelu %x, %weight : (tensor<8xf32>, tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// x <= limit ? value : x, so NaN stays.
// CHECK-LABEL: @threshold(
// CHECK-SAME:    %[[X:.*]]: {{.*}} %[[LIMIT:.*]]: {{.*}} %[[VALUE:.*]]:
// CHECK:         %[[BELOW:.*]] = opmath.le %[[X]], %[[LIMIT]] :
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.where %[[BELOW]], %[[VALUE]], %[[X]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @threshold(%x: tensor<8xf32>, %limit: tensor<f32>, %value: tensor<f32>) -> tensor<8xf32> {
  %0 = opmath.threshold %x, %limit, %value
      : (tensor<8xf32>, tensor<f32>, tensor<f32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// min(max(x, min), max)
// CHECK-LABEL: @hardtanh(
// CHECK-SAME:    %[[X:.*]]: {{.*}} %[[MIN:.*]]: {{.*}} %[[MAX:.*]]:
// CHECK:         %[[RAISED:.*]] = opmath.maximum %[[MIN]], %[[X]] :
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.minimum %[[MAX]], %[[RAISED]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @hardtanh(%x: tensor<8xf32>, %min: tensor<f32>, %max: tensor<f32>) -> tensor<8xf32> {
  %0 = opmath.hardtanh %x, %min, %max : (tensor<8xf32>, tensor<f32>, tensor<f32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// clamp(x + 3, 0, 6) / 6
// CHECK-LABEL: @hardsigmoid(
// CHECK-SAME:    %[[X:.*]]:
// CHECK-DAG:     %[[SIX:.*]] = opmath.constant dense<6.000000e+00>
// CHECK-DAG:     %[[ZERO:.*]] = opmath.constant dense<0.000000e+00>
// CHECK-DAG:     %[[THREE:.*]] = opmath.constant dense<3.000000e+00>
// CHECK:         %[[SHIFTED:.*]] = opmath.add %[[X]], %[[THREE]] :
// CHECK-NEXT:    %[[RAISED:.*]] = opmath.maximum %[[ZERO]], %[[SHIFTED]] :
// CHECK-NEXT:    %[[RAMP:.*]] = opmath.minimum %[[SIX]], %[[RAISED]] :
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.div %[[RAMP]], %[[SIX]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @hardsigmoid(%x: tensor<8xf32>) -> tensor<8xf32> {
  %0 = opmath.hardsigmoid %x : (tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// x * clamp(x + 3, 0, 6) / 6
// CHECK-LABEL: @hardswish(
// CHECK-SAME:    %[[X:.*]]:
// CHECK-DAG:     %[[SIX:.*]] = opmath.constant dense<6.000000e+00>
// CHECK-DAG:     %[[ZERO:.*]] = opmath.constant dense<0.000000e+00>
// CHECK-DAG:     %[[THREE:.*]] = opmath.constant dense<3.000000e+00>
// CHECK:         %[[SHIFTED:.*]] = opmath.add %[[X]], %[[THREE]] :
// CHECK-NEXT:    %[[RAISED:.*]] = opmath.maximum %[[ZERO]], %[[SHIFTED]] :
// CHECK-NEXT:    %[[RAMP:.*]] = opmath.minimum %[[SIX]], %[[RAISED]] :
// CHECK-NEXT:    %[[PRODUCT:.*]] = opmath.mul %[[X]], %[[RAMP]] :
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.div %[[PRODUCT]], %[[SIX]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @hardswish(%x: tensor<8xf32>) -> tensor<8xf32> {
  %0 = opmath.hardswish %x : (tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// |x| <= lambda ? 0 : x
// CHECK-LABEL: @hardshrink(
// CHECK-SAME:    %[[X:.*]]: {{.*}} %[[LAMBDA:.*]]:
// CHECK-DAG:     %[[ZERO:.*]] = opmath.constant dense<0.000000e+00>
// CHECK:         %[[ABS:.*]] = opmath.abs %[[X]] :
// CHECK-NEXT:    %[[INSIDE:.*]] = opmath.le %[[ABS]], %[[LAMBDA]] :
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.where %[[INSIDE]], %[[ZERO]], %[[X]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @hardshrink(%x: tensor<8xf32>, %lambda: tensor<f32>) -> tensor<8xf32> {
  %0 = opmath.hardshrink %x, %lambda : (tensor<8xf32>, tensor<f32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// |x| <= lambda ? x * 0 : x - copysign(lambda, x)
// CHECK-LABEL: @softshrink(
// CHECK-SAME:    %[[X:.*]]: {{.*}} %[[LAMBDA:.*]]:
// CHECK-DAG:     %[[ZERO:.*]] = opmath.constant dense<0.000000e+00>
// CHECK:         %[[ABS:.*]] = opmath.abs %[[X]] :
// CHECK-NEXT:    %[[INSIDE:.*]] = opmath.le %[[ABS]], %[[LAMBDA]] :
// CHECK-NEXT:    %[[SIGNED_ZERO:.*]] = opmath.mul %[[X]], %[[ZERO]] :
// CHECK-NEXT:    %[[STEP:.*]] = opmath.copysign %[[LAMBDA]], %[[X]] :
// CHECK-NEXT:    %[[SHRUNK:.*]] = opmath.sub %[[X]], %[[STEP]] :
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.where %[[INSIDE]], %[[SIGNED_ZERO]], %[[SHRUNK]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @softshrink(%x: tensor<8xf32>, %lambda: tensor<f32>) -> tensor<8xf32> {
  %0 = opmath.softshrink %x, %lambda : (tensor<8xf32>, tensor<f32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// a / (exp(-b) + 1)
// CHECK-LABEL: @glu(
// CHECK-SAME:    %[[A:.*]]: {{.*}} %[[B:.*]]:
// CHECK-DAG:     %[[ONE:.*]] = opmath.constant dense<1.000000e+00>
// CHECK:         %[[NEG:.*]] = opmath.neg %[[B]] :
// CHECK-NEXT:    %[[EXP:.*]] = opmath.exp %[[NEG]] :
// CHECK-NEXT:    %[[DENOMINATOR:.*]] = opmath.add %[[EXP]], %[[ONE]] :
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.div %[[A]], %[[DENOMINATOR]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @glu(%a: tensor<8xf32>, %b: tensor<8xf32>) -> tensor<8xf32> {
  %0 = opmath.glu %a, %b : (tensor<8xf32>, tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// A result that is only rounded to 16 bits needs no exact exp.
// CHECK-LABEL: @glu_f16(
// CHECK-SAME:    %[[A:.*]]: {{.*}} %[[B:.*]]:
// CHECK-DAG:     %[[ONE:.*]] = opmath.constant dense<1.000000e+00>
// CHECK:         %[[WIDE_A:.*]] = opmath.widen %[[A]] : {{.*}} to tensor<8xf32>
// CHECK-NEXT:    %[[WIDE_B:.*]] = opmath.widen %[[B]] : {{.*}} to tensor<8xf32>
// CHECK-NEXT:    %[[NEG:.*]] = opmath.neg %[[WIDE_B]] :
// CHECK-NEXT:    %[[EXP:.*]] = opmath.approx_exp %[[NEG]] :
// CHECK-NEXT:    %[[DENOMINATOR:.*]] = opmath.add %[[EXP]], %[[ONE]] :
// CHECK-NEXT:    %[[QUOTIENT:.*]] = opmath.div %[[WIDE_A]], %[[DENOMINATOR]] :
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.narrow %[[QUOTIENT]] : {{.*}} to tensor<8xf16>
// CHECK-NEXT:    return %[[RESULT]] :
func.func @glu_f16(%a: tensor<8xf16>, %b: tensor<8xf16>) -> tensor<8xf16> {
  %0 = opmath.glu %a, %b : (tensor<8xf16>, tensor<8xf16>) -> tensor<8xf16>
  return %0 : tensor<8xf16>
}

// 1 / (exp(-x) + 1)
// CHECK-LABEL: @sigmoid(
// CHECK-SAME:    %[[X:.*]]:
// CHECK-DAG:     %[[ONE:.*]] = opmath.constant dense<1.000000e+00>
// CHECK:         %[[NEG:.*]] = opmath.neg %[[X]] :
// CHECK-NEXT:    %[[EXP:.*]] = opmath.exp %[[NEG]] :
// CHECK-NEXT:    %[[DENOMINATOR:.*]] = opmath.add %[[EXP]], %[[ONE]] :
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.div %[[ONE]], %[[DENOMINATOR]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @sigmoid(%x: tensor<8xf32>) -> tensor<8xf32> {
  %0 = opmath.sigmoid %x : (tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// CHECK-LABEL: @sigmoid_integer(
// CHECK-SAME:    %[[X:.*]]:
// CHECK-DAG:     %[[ONE:.*]] = opmath.constant dense<1.000000e+00>
// CHECK:         %[[REAL:.*]] = opmath.cast %[[X]] : {{.*}} to tensor<8xf32>
// CHECK-NEXT:    %[[NEG:.*]] = opmath.neg %[[REAL]] :
// CHECK-NEXT:    %[[EXP:.*]] = opmath.exp %[[NEG]] :
// CHECK-NEXT:    %[[DENOMINATOR:.*]] = opmath.add %[[EXP]], %[[ONE]] :
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.div %[[ONE]], %[[DENOMINATOR]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @sigmoid_integer(%x: tensor<8xi32>) -> tensor<8xf32> {
  %0 = opmath.sigmoid %x : (tensor<8xi32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// x / (exp(-x) + 1)
// CHECK-LABEL: @silu(
// CHECK-SAME:    %[[X:.*]]:
// CHECK-DAG:     %[[ONE:.*]] = opmath.constant dense<1.000000e+00>
// CHECK:         %[[NEG:.*]] = opmath.neg %[[X]] :
// CHECK-NEXT:    %[[EXP:.*]] = opmath.exp %[[NEG]] :
// CHECK-NEXT:    %[[DENOMINATOR:.*]] = opmath.add %[[EXP]], %[[ONE]] :
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.div %[[X]], %[[DENOMINATOR]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @silu(%x: tensor<8xf32>) -> tensor<8xf32> {
  %0 = opmath.silu %x : (tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// min(x, 0) - log1p(exp(-|x|))
// CHECK-LABEL: @log_sigmoid(
// CHECK-SAME:    %[[X:.*]]:
// CHECK-DAG:     %[[ZERO:.*]] = opmath.constant dense<0.000000e+00>
// CHECK:         %[[MINIMUM:.*]] = opmath.minimum %[[ZERO]], %[[X]] :
// CHECK-NEXT:    %[[ABS:.*]] = opmath.abs %[[X]] :
// CHECK-NEXT:    %[[NEG:.*]] = opmath.neg %[[ABS]] :
// CHECK-NEXT:    %[[EXP:.*]] = opmath.exp %[[NEG]] :
// CHECK-NEXT:    %[[LOG1P:.*]] = opmath.log1p %[[EXP]] :
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.sub %[[MINIMUM]], %[[LOG1P]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @log_sigmoid(%x: tensor<8xf32>) -> tensor<8xf32> {
  %0 = opmath.log_sigmoid %x : (tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// x * beta > limit ? x : log1p(exp(x * beta)) / beta
// CHECK-LABEL: @softplus(
// CHECK-SAME:    %[[X:.*]]: {{.*}} %[[BETA:.*]]: {{.*}} %[[LIMIT:.*]]:
// CHECK:         %[[SCALED:.*]] = opmath.mul %[[X]], %[[BETA]] :
// CHECK-NEXT:    %[[LINEAR:.*]] = opmath.gt %[[SCALED]], %[[LIMIT]] :
// CHECK-NEXT:    %[[EXP:.*]] = opmath.exp %[[SCALED]] :
// CHECK-NEXT:    %[[LOG1P:.*]] = opmath.log1p %[[EXP]] :
// CHECK-NEXT:    %[[SMOOTH:.*]] = opmath.div %[[LOG1P]], %[[BETA]] :
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.where %[[LINEAR]], %[[X]], %[[SMOOTH]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @softplus(%x: tensor<8xf32>, %beta: tensor<f32>, %limit: tensor<f32>) -> tensor<8xf32> {
  %0 = opmath.softplus %x, %beta, %limit
      : (tensor<8xf32>, tensor<f32>, tensor<f32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// x * n / (n + 2), where n = e^2 + 2 e and e = exp(min(x, 20))
// CHECK-LABEL: @mish(
// CHECK-SAME:    %[[X:.*]]:
// CHECK-DAG:     %[[TWO:.*]] = opmath.constant dense<2.000000e+00>
// CHECK-DAG:     %[[CAP:.*]] = opmath.constant dense<2.000000e+01>
// CHECK:         %[[CAPPED:.*]] = opmath.minimum %[[CAP]], %[[X]] :
// CHECK-NEXT:    %[[E:.*]] = opmath.exp %[[CAPPED]] :
// CHECK-NEXT:    %[[TWICE:.*]] = opmath.add %[[E]], %[[E]] :
// CHECK-NEXT:    %[[N:.*]] = opmath.fma %[[E]], %[[E]], %[[TWICE]] :
// CHECK-NEXT:    %[[DENOMINATOR:.*]] = opmath.add %[[N]], %[[TWO]] :
// CHECK-NEXT:    %[[TANH:.*]] = opmath.div %[[N]], %[[DENOMINATOR]] :
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.mul %[[X]], %[[TANH]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @mish(%x: tensor<8xf32>) -> tensor<8xf32> {
  %0 = opmath.mish %x : (tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// x > 0 ? x * scale : expm1(x * in_scale) * (alpha * scale)
// CHECK-LABEL: @elu(
// CHECK-SAME:    %[[X:arg0]]: {{.*}} %[[ALPHA:arg1]]: {{.*}} %[[SCALE:arg2]]:
// CHECK-SAME:    %[[IN_SCALE:arg3]]:
// CHECK-DAG:     %[[ZERO:.*]] = opmath.constant dense<0.000000e+00>
// CHECK:         %[[POSITIVE:.*]] = opmath.gt %[[X]], %[[ZERO]] :
// CHECK-NEXT:    %[[LINEAR:.*]] = opmath.mul %[[X]], %[[SCALE]] :
// CHECK-NEXT:    %[[SCALED:.*]] = opmath.mul %[[X]], %[[IN_SCALE]] :
// CHECK-NEXT:    %[[EXPM1:.*]] = opmath.expm1 %[[SCALED]] :
// CHECK-NEXT:    %[[FACTOR:.*]] = opmath.mul %[[ALPHA]], %[[SCALE]] :
// CHECK-NEXT:    %[[CURVE:.*]] = opmath.mul %[[EXPM1]], %[[FACTOR]] :
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.where %[[POSITIVE]], %[[LINEAR]], %[[CURVE]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @elu(%x: tensor<8xf32>, %alpha: tensor<f32>, %scale: tensor<f32>, %in_scale: tensor<f32>)
    -> tensor<8xf32> {
  %0 = opmath.elu %x, %alpha, %scale, %in_scale
      : (tensor<8xf32>, tensor<f32>, tensor<f32>, tensor<f32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// x / 2 * erfc(-x / sqrt(2))
// CHECK-LABEL: @gelu(
// CHECK-SAME:    %[[X:.*]]:
// CHECK-DAG:     %[[MINUS_SQRT_HALF:.*]] = opmath.constant dense<-0.707106769>
// CHECK-DAG:     %[[HALF:.*]] = opmath.constant dense<5.000000e-01>
// CHECK:         %[[HALVED:.*]] = opmath.mul %[[X]], %[[HALF]] :
// CHECK-NEXT:    %[[ARGUMENT:.*]] = opmath.mul %[[X]], %[[MINUS_SQRT_HALF]] :
// CHECK-NEXT:    %[[ERFC:.*]] = opmath.erfc %[[ARGUMENT]] :
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.mul %[[HALVED]], %[[ERFC]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @gelu(%x: tensor<8xf32>) -> tensor<8xf32> {
  %0 = opmath.gelu %x : (tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// A result that is only rounded to 16 bits needs no exact erfc.
// CHECK-LABEL: @gelu_bf16(
// CHECK-SAME:    %[[X:.*]]:
// CHECK-DAG:     %[[MINUS_SQRT_HALF:.*]] = opmath.constant dense<-0.707106769>
// CHECK-DAG:     %[[HALF:.*]] = opmath.constant dense<5.000000e-01>
// CHECK:         %[[WIDE:.*]] = opmath.widen %[[X]] : {{.*}} to tensor<8xf32>
// CHECK-NEXT:    %[[HALVED:.*]] = opmath.mul %[[WIDE]], %[[HALF]] :
// CHECK-NEXT:    %[[ARGUMENT:.*]] = opmath.mul %[[WIDE]], %[[MINUS_SQRT_HALF]] :
// CHECK-NEXT:    %[[ERFC:.*]] = opmath.approx_erfc %[[ARGUMENT]] :
// CHECK-NEXT:    %[[PRODUCT:.*]] = opmath.mul %[[HALVED]], %[[ERFC]] :
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.narrow %[[PRODUCT]] : {{.*}} to tensor<8xbf16>
// CHECK-NEXT:    return %[[RESULT]] :
func.func @gelu_bf16(%x: tensor<8xbf16>) -> tensor<8xbf16> {
  %0 = opmath.gelu %x : (tensor<8xbf16>) -> tensor<8xbf16>
  return %0 : tensor<8xbf16>
}

// x * sigmoid(x * (0.044715 k x^2 + k)), where k = 2 sqrt(2 / pi)
// CHECK-LABEL: @gelu_tanh(
// CHECK-SAME:    %[[X:.*]]:
// CHECK-DAG:     %[[ONE:.*]] = opmath.constant dense<1.000000e+00>
// CHECK-DAG:     %[[K:.*]] = opmath.constant dense<1.59576917>
// CHECK-DAG:     %[[CUBIC:.*]] = opmath.constant dense<0.0713548139>
// CHECK:         %[[SQUARE:.*]] = opmath.mul %[[X]], %[[X]] :
// CHECK-NEXT:    %[[FACTOR:.*]] = opmath.fma %[[SQUARE]], %[[CUBIC]], %[[K]] :
// CHECK-NEXT:    %[[LOGIT:.*]] = opmath.mul %[[X]], %[[FACTOR]] :
// CHECK-NEXT:    %[[NEG:.*]] = opmath.neg %[[LOGIT]] :
// CHECK-NEXT:    %[[EXP:.*]] = opmath.exp %[[NEG]] :
// CHECK-NEXT:    %[[DENOMINATOR:.*]] = opmath.add %[[EXP]], %[[ONE]] :
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.div %[[X]], %[[DENOMINATOR]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @gelu_tanh(%x: tensor<8xf32>) -> tensor<8xf32> {
  %0 = opmath.gelu_tanh %x : (tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}
