// RUN: opmath-opt %s --opmath-widen --opmath-decompose | FileCheck %s --enable-var-scope

// CHECK-LABEL: @atan(
// CHECK-SAME:    %[[X:.*]]:
// CHECK-DAG:     %[[ONE:.*]] = opmath.constant dense<1.000000e+00>
// CHECK:         %[[RESULT:.*]] = opmath.atan2 %[[X]], %[[ONE]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @atan(%x: tensor<8xf32>) -> tensor<8xf32> {
  %0 = opmath.atan %x : (tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// atan2(x, sqrt(1 - x^2))
// CHECK-LABEL: @asin(
// CHECK-SAME:    %[[X:.*]]:
// CHECK-DAG:     %[[ONE:.*]] = opmath.constant dense<1.000000e+00>
// CHECK:         %[[NEG:.*]] = opmath.neg %[[X]] :
// CHECK-NEXT:    %[[REST:.*]] = opmath.fma %[[NEG]], %[[X]], %[[ONE]] :
// CHECK-NEXT:    %[[LEG:.*]] = opmath.sqrt %[[REST]] :
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.atan2 %[[X]], %[[LEG]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @asin(%x: tensor<8xf32>) -> tensor<8xf32> {
  %0 = opmath.asin %x : (tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// atan2(sqrt(1 - x^2), x)
// CHECK-LABEL: @acos(
// CHECK-SAME:    %[[X:.*]]:
// CHECK-DAG:     %[[ONE:.*]] = opmath.constant dense<1.000000e+00>
// CHECK:         %[[NEG:.*]] = opmath.neg %[[X]] :
// CHECK-NEXT:    %[[REST:.*]] = opmath.fma %[[NEG]], %[[X]], %[[ONE]] :
// CHECK-NEXT:    %[[LEG:.*]] = opmath.sqrt %[[REST]] :
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.atan2 %[[LEG]], %[[X]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @acos(%x: tensor<8xf32>) -> tensor<8xf32> {
  %0 = opmath.acos %x : (tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// (t + t / (t + 1)) / 2 with the sign of x, where t = expm1(|x|). Beyond 80 it is exp(|x| / 2)^2 /
// 2, in which no step overflows before the result does.
// CHECK-LABEL: @sinh(
// CHECK-SAME:    %[[X:.*]]:
// CHECK-DAG:     %[[ONE:.*]] = opmath.constant dense<1.000000e+00>
// CHECK-DAG:     %[[HALF:.*]] = opmath.constant dense<5.000000e-01>
// CHECK-DAG:     %[[LIMIT:.*]] = opmath.constant dense<8.000000e+01>
// CHECK:         %[[ABS:.*]] = opmath.abs %[[X]] :
// CHECK-NEXT:    %[[IS_LARGE:.*]] = opmath.gt %[[ABS]], %[[LIMIT]] :
// CHECK-NEXT:    %[[ABS_2:.*]] = opmath.abs %[[X]] :
// CHECK-NEXT:    %[[HALVED:.*]] = opmath.mul %[[ABS_2]], %[[HALF]] :
// CHECK-NEXT:    %[[ROOT:.*]] = opmath.exp %[[HALVED]] :
// CHECK-NEXT:    %[[HALF_ROOT:.*]] = opmath.mul %[[ROOT]], %[[HALF]] :
// CHECK-NEXT:    %[[FAR:.*]] = opmath.mul %[[HALF_ROOT]], %[[ROOT]] :
// CHECK-NEXT:    %[[ABS_3:.*]] = opmath.abs %[[X]] :
// CHECK-NEXT:    %[[T:.*]] = opmath.expm1 %[[ABS_3]] :
// CHECK-NEXT:    %[[EXP:.*]] = opmath.add %[[T]], %[[ONE]] :
// CHECK-NEXT:    %[[RATIO:.*]] = opmath.div %[[T]], %[[EXP]] :
// CHECK-NEXT:    %[[SUM:.*]] = opmath.add %[[T]], %[[RATIO]] :
// CHECK-NEXT:    %[[NEAR:.*]] = opmath.mul %[[SUM]], %[[HALF]] :
// CHECK-NEXT:    %[[MAGNITUDE:.*]] = opmath.where %[[IS_LARGE]], %[[FAR]], %[[NEAR]] :
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.copysign %[[MAGNITUDE]], %[[X]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @sinh(%x: tensor<8xf32>) -> tensor<8xf32> {
  %0 = opmath.sinh %x : (tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// exp(|x|) / 2 + 0.5 / exp(|x|), and beyond 80 exp(|x| / 2)^2 / 2
// CHECK-LABEL: @cosh(
// CHECK-SAME:    %[[X:.*]]:
// CHECK-DAG:     %[[HALF:.*]] = opmath.constant dense<5.000000e-01>
// CHECK-DAG:     %[[LIMIT:.*]] = opmath.constant dense<8.000000e+01>
// CHECK:         %[[ABS:.*]] = opmath.abs %[[X]] :
// CHECK-NEXT:    %[[IS_LARGE:.*]] = opmath.gt %[[ABS]], %[[LIMIT]] :
// CHECK-NEXT:    %[[ABS_2:.*]] = opmath.abs %[[X]] :
// CHECK-NEXT:    %[[HALVED:.*]] = opmath.mul %[[ABS_2]], %[[HALF]] :
// CHECK-NEXT:    %[[ROOT:.*]] = opmath.exp %[[HALVED]] :
// CHECK-NEXT:    %[[HALF_ROOT:.*]] = opmath.mul %[[ROOT]], %[[HALF]] :
// CHECK-NEXT:    %[[FAR:.*]] = opmath.mul %[[HALF_ROOT]], %[[ROOT]] :
// CHECK-NEXT:    %[[ABS_3:.*]] = opmath.abs %[[X]] :
// CHECK-NEXT:    %[[EXP:.*]] = opmath.exp %[[ABS_3]] :
// CHECK-NEXT:    %[[TAIL:.*]] = opmath.div %[[HALF]], %[[EXP]] :
// CHECK-NEXT:    %[[NEAR:.*]] = opmath.fma %[[EXP]], %[[HALF]], %[[TAIL]] :
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.where %[[IS_LARGE]], %[[FAR]], %[[NEAR]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @cosh(%x: tensor<8xf32>) -> tensor<8xf32> {
  %0 = opmath.cosh %x : (tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// log1p(|x| + x^2 / (sqrt(x^2 + 1) + 1)) with the sign of x. Beyond 2^60 it is log1p(|x|) + ln 2.
// CHECK-LABEL: @asinh(
// CHECK-SAME:    %[[X:.*]]:
// CHECK-DAG:     %[[ZERO:.*]] = opmath.constant dense<0.000000e+00>
// CHECK-DAG:     %[[LN2:.*]] = opmath.constant dense<0.693147182>
// CHECK-DAG:     %[[ONE:.*]] = opmath.constant dense<1.000000e+00>
// CHECK-DAG:     %[[LIMIT:.*]] = opmath.constant dense<1.1529215E+18>
// CHECK:         %[[ABS:.*]] = opmath.abs %[[X]] :
// CHECK-NEXT:    %[[HUGE:.*]] = opmath.gt %[[ABS]], %[[LIMIT]] :
// CHECK-NEXT:    %[[RADICAND:.*]] = opmath.fma %[[ABS]], %[[ABS]], %[[ONE]] :
// CHECK-NEXT:    %[[SQRT:.*]] = opmath.sqrt %[[RADICAND]] :
// CHECK-NEXT:    %[[DENOMINATOR:.*]] = opmath.add %[[SQRT]], %[[ONE]] :
// CHECK-NEXT:    %[[RATIO:.*]] = opmath.div %[[ABS]], %[[DENOMINATOR]] :
// CHECK-NEXT:    %[[NEAR:.*]] = opmath.fma %[[ABS]], %[[RATIO]], %[[ABS]] :
// CHECK-NEXT:    %[[ARGUMENT:.*]] = opmath.where %[[HUGE]], %[[ABS]], %[[NEAR]] :
// CHECK-NEXT:    %[[LOG1P:.*]] = opmath.log1p %[[ARGUMENT]] :
// CHECK-NEXT:    %[[OFFSET:.*]] = opmath.where %[[HUGE]], %[[LN2]], %[[ZERO]] :
// CHECK-NEXT:    %[[MAGNITUDE:.*]] = opmath.add %[[LOG1P]], %[[OFFSET]] :
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.copysign %[[MAGNITUDE]], %[[X]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @asinh(%x: tensor<8xf32>) -> tensor<8xf32> {
  %0 = opmath.asinh %x : (tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// log1p(t + sqrt(t * (x + 1))), where t = x - 1. Beyond 2^60 it is log1p(x) + ln 2, and below 1
// NaN.
// CHECK-LABEL: @acosh(
// CHECK-SAME:    %[[X:.*]]:
// CHECK-DAG:     %[[ZERO:.*]] = opmath.constant dense<0.000000e+00>
// CHECK-DAG:     %[[NAN:.*]] = opmath.constant dense<0x7FC00000>
// CHECK-DAG:     %[[LN2:.*]] = opmath.constant dense<0.693147182>
// CHECK-DAG:     %[[ONE:.*]] = opmath.constant dense<1.000000e+00>
// CHECK-DAG:     %[[LIMIT:.*]] = opmath.constant dense<1.1529215E+18>
// CHECK:         %[[HUGE:.*]] = opmath.gt %[[X]], %[[LIMIT]] :
// CHECK-NEXT:    %[[T:.*]] = opmath.sub %[[X]], %[[ONE]] :
// CHECK-NEXT:    %[[ABOVE:.*]] = opmath.add %[[X]], %[[ONE]] :
// CHECK-NEXT:    %[[RADICAND:.*]] = opmath.mul %[[T]], %[[ABOVE]] :
// CHECK-NEXT:    %[[SQRT:.*]] = opmath.sqrt %[[RADICAND]] :
// CHECK-NEXT:    %[[NEAR:.*]] = opmath.add %[[T]], %[[SQRT]] :
// CHECK-NEXT:    %[[ARGUMENT:.*]] = opmath.where %[[HUGE]], %[[X]], %[[NEAR]] :
// CHECK-NEXT:    %[[LOG1P:.*]] = opmath.log1p %[[ARGUMENT]] :
// CHECK-NEXT:    %[[OUTSIDE:.*]] = opmath.lt %[[X]], %[[ONE]] :
// CHECK-NEXT:    %[[POISON:.*]] = opmath.where %[[OUTSIDE]], %[[NAN]], %[[ZERO]] :
// CHECK-NEXT:    %[[OFFSET:.*]] = opmath.where %[[HUGE]], %[[LN2]], %[[POISON]] :
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.add %[[LOG1P]], %[[OFFSET]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @acosh(%x: tensor<8xf32>) -> tensor<8xf32> {
  %0 = opmath.acosh %x : (tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// log1p(2 |x| / (1 - |x|)) / 2, with the sign of x
// CHECK-LABEL: @atanh(
// CHECK-SAME:    %[[X:.*]]:
// CHECK-DAG:     %[[HALF:.*]] = opmath.constant dense<5.000000e-01>
// CHECK-DAG:     %[[ONE:.*]] = opmath.constant dense<1.000000e+00>
// CHECK:         %[[ABS:.*]] = opmath.abs %[[X]] :
// CHECK-NEXT:    %[[TWICE:.*]] = opmath.add %[[ABS]], %[[ABS]] :
// CHECK-NEXT:    %[[REST:.*]] = opmath.sub %[[ONE]], %[[ABS]] :
// CHECK-NEXT:    %[[RATIO:.*]] = opmath.div %[[TWICE]], %[[REST]] :
// CHECK-NEXT:    %[[LOG1P:.*]] = opmath.log1p %[[RATIO]] :
// CHECK-NEXT:    %[[MAGNITUDE:.*]] = opmath.mul %[[LOG1P]], %[[HALF]] :
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.copysign %[[MAGNITUDE]], %[[X]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @atanh(%x: tensor<8xf32>) -> tensor<8xf32> {
  %0 = opmath.atanh %x : (tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// far * sqrt((near / far)^2 + 1), of the greater and the lesser magnitude. Equal ones have the
// ratio 1 even if they are zero, and an infinity wins over NaN.
// CHECK-LABEL: @hypot(
// CHECK-SAME:    %[[X:.*]]: {{.*}} %[[Y:.*]]:
// CHECK-DAG:     %[[INFINITY:.*]] = opmath.constant dense<0x7F800000>
// CHECK-DAG:     %[[ONE:.*]] = opmath.constant dense<1.000000e+00>
// CHECK:         %[[ABS_X:.*]] = opmath.abs %[[X]] :
// CHECK-NEXT:    %[[ABS_Y:.*]] = opmath.abs %[[Y]] :
// CHECK-NEXT:    %[[FAR:.*]] = opmath.maximum %[[ABS_X]], %[[ABS_Y]] :
// CHECK-NEXT:    %[[EQUAL:.*]] = opmath.eq %[[ABS_X]], %[[ABS_Y]] :
// CHECK-NEXT:    %[[NEAR:.*]] = opmath.minimum %[[ABS_X]], %[[ABS_Y]] :
// CHECK-NEXT:    %[[QUOTIENT:.*]] = opmath.div %[[NEAR]], %[[FAR]] :
// CHECK-NEXT:    %[[RATIO:.*]] = opmath.where %[[EQUAL]], %[[ONE]], %[[QUOTIENT]] :
// CHECK-NEXT:    %[[ABS_X_2:.*]] = opmath.abs %[[X]] :
// CHECK-NEXT:    %[[X_INFINITE:.*]] = opmath.eq %[[ABS_X_2]], %[[INFINITY]] :
// CHECK-NEXT:    %[[ABS_Y_2:.*]] = opmath.abs %[[Y]] :
// CHECK-NEXT:    %[[Y_INFINITE:.*]] = opmath.eq %[[ABS_Y_2]], %[[INFINITY]] :
// CHECK-NEXT:    %[[INFINITE:.*]] = opmath.bitwise_or %[[X_INFINITE]], %[[Y_INFINITE]] :
// CHECK-NEXT:    %[[RADICAND:.*]] = opmath.fma %[[RATIO]], %[[RATIO]], %[[ONE]] :
// CHECK-NEXT:    %[[SQRT:.*]] = opmath.sqrt %[[RADICAND]] :
// CHECK-NEXT:    %[[LENGTH:.*]] = opmath.mul %[[FAR]], %[[SQRT]] :
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.where %[[INFINITE]], %[[INFINITY]], %[[LENGTH]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @hypot(%x: tensor<8xf32>, %y: tensor<8xf32>) -> tensor<8xf32> {
  %0 = opmath.hypot %x, %y : (tensor<8xf32>, tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// max(a, b) + log1p(exp(-|a - b|)). Equal operands differ by 0 even if they are infinite.
// CHECK-LABEL: @logaddexp(
// CHECK-SAME:    %[[A:.*]]: {{.*}} %[[B:.*]]:
// CHECK-DAG:     %[[ZERO:.*]] = opmath.constant dense<0.000000e+00>
// CHECK:         %[[MAXIMUM:.*]] = opmath.maximum %[[A]], %[[B]] :
// CHECK-NEXT:    %[[EQUAL:.*]] = opmath.eq %[[A]], %[[B]] :
// CHECK-NEXT:    %[[DIFFERENCE:.*]] = opmath.sub %[[A]], %[[B]] :
// CHECK-NEXT:    %[[ABS:.*]] = opmath.abs %[[DIFFERENCE]] :
// CHECK-NEXT:    %[[NEG:.*]] = opmath.neg %[[ABS]] :
// CHECK-NEXT:    %[[GAP:.*]] = opmath.where %[[EQUAL]], %[[ZERO]], %[[NEG]] :
// CHECK-NEXT:    %[[EXP:.*]] = opmath.exp %[[GAP]] :
// CHECK-NEXT:    %[[LOG1P:.*]] = opmath.log1p %[[EXP]] :
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.add %[[MAXIMUM]], %[[LOG1P]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @logaddexp(%a: tensor<8xf32>, %b: tensor<8xf32>) -> tensor<8xf32> {
  %0 = opmath.logaddexp %a, %b : (tensor<8xf32>, tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// x == 0 && !isnan(y) ? 0 : x * log(y)
// CHECK-LABEL: @xlogy(
// CHECK-SAME:    %[[X:.*]]: {{.*}} %[[Y:.*]]:
// CHECK-DAG:     %[[ZERO:.*]] = opmath.constant dense<0.000000e+00>
// CHECK:         %[[X_IS_ZERO:.*]] = opmath.eq %[[X]], %[[ZERO]] :
// CHECK-NEXT:    %[[Y_IS_NUMBER:.*]] = opmath.eq %[[Y]], %[[Y]] :
// CHECK-NEXT:    %[[VANISHES:.*]] = opmath.bitwise_and %[[X_IS_ZERO]], %[[Y_IS_NUMBER]] :
// CHECK-NEXT:    %[[LOG:.*]] = opmath.log %[[Y]] :
// CHECK-NEXT:    %[[PRODUCT:.*]] = opmath.mul %[[X]], %[[LOG]] :
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.where %[[VANISHES]], %[[ZERO]], %[[PRODUCT]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @xlogy(%x: tensor<8xf32>, %y: tensor<8xf32>) -> tensor<8xf32> {
  %0 = opmath.xlogy %x, %y : (tensor<8xf32>, tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}
