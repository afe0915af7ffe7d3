// RUN: opmath-opt %s --opmath-widen --opmath-decompose | FileCheck %s --enable-var-scope

// y * alpha + x, rounded once
// CHECK-LABEL: @add_scaled(
// CHECK-SAME:    %[[X:.*]]: {{.*}} %[[Y:.*]]: {{.*}} %[[ALPHA:.*]]:
// CHECK:         %[[RESULT:.*]] = opmath.fma %[[Y]], %[[ALPHA]], %[[X]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @add_scaled(%x: tensor<8xf32>, %y: tensor<8xf32>, %alpha: tensor<f32>) -> tensor<8xf32> {
  %0 = opmath.add_scaled %x, %y, %alpha
      : (tensor<8xf32>, tensor<8xf32>, tensor<f32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// (value * a) * b + x
// CHECK-LABEL: @addcmul(
// CHECK-SAME:    %[[X:arg0]]: {{.*}} %[[A:arg1]]: {{.*}} %[[B:arg2]]:
// CHECK-SAME:    %[[VALUE:arg3]]:
// CHECK:         %[[SCALED:.*]] = opmath.mul %[[VALUE]], %[[A]] :
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.fma %[[SCALED]], %[[B]], %[[X]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @addcmul(%x: tensor<8xf32>, %a: tensor<8xf32>, %b: tensor<8xf32>, %value: tensor<f32>)
    -> tensor<8xf32> {
  %0 = opmath.addcmul %x, %a, %b, %value
      : (tensor<8xf32>, tensor<8xf32>, tensor<8xf32>, tensor<f32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// x + (value * a) / b
// CHECK-LABEL: @addcdiv(
// CHECK-SAME:    %[[X:arg0]]: {{.*}} %[[A:arg1]]: {{.*}} %[[B:arg2]]:
// CHECK-SAME:    %[[VALUE:arg3]]:
// CHECK:         %[[SCALED:.*]] = opmath.mul %[[VALUE]], %[[A]] :
// CHECK-NEXT:    %[[QUOTIENT:.*]] = opmath.div %[[SCALED]], %[[B]] :
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.add %[[X]], %[[QUOTIENT]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @addcdiv(%x: tensor<8xf32>, %a: tensor<8xf32>, %b: tensor<8xf32>, %value: tensor<f32>)
    -> tensor<8xf32> {
  %0 = opmath.addcdiv %x, %a, %b, %value
      : (tensor<8xf32>, tensor<8xf32>, tensor<8xf32>, tensor<f32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// |w| < 0.5 ? w * (end - start) + start : (w - 1) * (end - start) + end
// CHECK-LABEL: @lerp(
// CHECK-SAME:    %[[START:.*]]: {{.*}} %[[END:.*]]: {{.*}} %[[W:.*]]:
// CHECK-DAG:     %[[ONE:.*]] = opmath.constant dense<1.000000e+00>
// CHECK-DAG:     %[[HALF:.*]] = opmath.constant dense<5.000000e-01>
// CHECK:         %[[ABS:.*]] = opmath.abs %[[W]] :
// CHECK-NEXT:    %[[LOW:.*]] = opmath.lt %[[ABS]], %[[HALF]] :
// CHECK-NEXT:    %[[BACK:.*]] = opmath.sub %[[W]], %[[ONE]] :
// CHECK-NEXT:    %[[STEP:.*]] = opmath.where %[[LOW]], %[[W]], %[[BACK]] :
// CHECK-NEXT:    %[[SPAN:.*]] = opmath.sub %[[END]], %[[START]] :
// CHECK-NEXT:    %[[NEARER:.*]] = opmath.where %[[LOW]], %[[START]], %[[END]] :
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.fma %[[STEP]], %[[SPAN]], %[[NEARER]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @lerp(%start: tensor<8xf32>, %end: tensor<8xf32>, %w: tensor<8xf32>) -> tensor<8xf32> {
  %0 = opmath.lerp %start, %end, %w : (tensor<8xf32>, tensor<8xf32>, tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// CHECK-LABEL: @reciprocal(
// CHECK-SAME:    %[[X:.*]]:
// CHECK-DAG:     %[[ONE:.*]] = opmath.constant dense<1.000000e+00>
// CHECK:         %[[RESULT:.*]] = opmath.div %[[ONE]], %[[X]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @reciprocal(%x: tensor<8xf32>) -> tensor<8xf32> {
  %0 = opmath.reciprocal %x : (tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// CHECK-LABEL: @rsqrt(
// CHECK-SAME:    %[[X:.*]]:
// CHECK-DAG:     %[[ONE:.*]] = opmath.constant dense<1.000000e+00>
// CHECK:         %[[SQRT:.*]] = opmath.sqrt %[[X]] :
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.div %[[ONE]], %[[SQRT]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @rsqrt(%x: tensor<8xf32>) -> tensor<8xf32> {
  %0 = opmath.rsqrt %x : (tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// An exponent with no formula of its own.
// CHECK-LABEL: @pow_scalar(
// CHECK-SAME:    %[[X:.*]]:
// CHECK-DAG:     %[[FOUR:.*]] = opmath.constant dense<4.000000e+00>
// CHECK:         %[[RESULT:.*]] = opmath.pow %[[X]], %[[FOUR]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @pow_scalar(%x: tensor<8xf32>) -> tensor<8xf32> {
  %e = arith.constant 4 : i64
  %0 = opmath.pow_scalar %x, %e : (tensor<8xf32>, i64) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// CHECK-LABEL: @pow_scalar_unknown(
// CHECK-SAME:    %[[X:.*]]: {{.*}} %[[E:.*]]:
// CHECK:         %[[RESULT:.*]] = opmath.pow %[[X]], %[[E]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @pow_scalar_unknown(%x: tensor<8xf32>, %e: tensor<f32>) -> tensor<8xf32> {
  %0 = opmath.pow_scalar %x, %e : (tensor<8xf32>, tensor<f32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// CHECK-LABEL: @pow_scalar_one(
// CHECK-SAME:    %[[X:.*]]:
// CHECK-NEXT:    return %[[X]] :
func.func @pow_scalar_one(%x: tensor<8xf32>) -> tensor<8xf32> {
  %e = arith.constant 1 : i64
  %0 = opmath.pow_scalar %x, %e : (tensor<8xf32>, i64) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// CHECK-LABEL: @pow_scalar_two(
// CHECK-SAME:    %[[X:.*]]:
// CHECK:         %[[RESULT:.*]] = opmath.mul %[[X]], %[[X]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @pow_scalar_two(%x: tensor<8xf32>) -> tensor<8xf32> {
  %e = arith.constant 2 : i64
  %0 = opmath.pow_scalar %x, %e : (tensor<8xf32>, i64) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// CHECK-LABEL: @pow_scalar_three(
// CHECK-SAME:    %[[X:.*]]:
// CHECK:         %[[SQUARE:.*]] = opmath.mul %[[X]], %[[X]] :
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.mul %[[SQUARE]], %[[X]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @pow_scalar_three(%x: tensor<8xf32>) -> tensor<8xf32> {
  %e = arith.constant 3 : i64
  %0 = opmath.pow_scalar %x, %e : (tensor<8xf32>, i64) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// CHECK-LABEL: @pow_scalar_half(
// CHECK-SAME:    %[[X:.*]]:
// CHECK:         %[[RESULT:.*]] = opmath.sqrt %[[X]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @pow_scalar_half(%x: tensor<8xf32>) -> tensor<8xf32> {
  %e = arith.constant 0.5 : f64
  %0 = opmath.pow_scalar %x, %e : (tensor<8xf32>, f64) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// CHECK-LABEL: @pow_scalar_minus_half(
// CHECK-SAME:    %[[X:.*]]:
// CHECK-DAG:     %[[ONE:.*]] = opmath.constant dense<1.000000e+00>
// CHECK:         %[[SQRT:.*]] = opmath.sqrt %[[X]] :
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.div %[[ONE]], %[[SQRT]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @pow_scalar_minus_half(%x: tensor<8xf32>) -> tensor<8xf32> {
  %e = arith.constant -0.5 : f64
  %0 = opmath.pow_scalar %x, %e : (tensor<8xf32>, f64) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// CHECK-LABEL: @pow_scalar_minus_one(
// CHECK-SAME:    %[[X:.*]]:
// CHECK-DAG:     %[[ONE:.*]] = opmath.constant dense<1.000000e+00>
// CHECK:         %[[RESULT:.*]] = opmath.div %[[ONE]], %[[X]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @pow_scalar_minus_one(%x: tensor<8xf32>) -> tensor<8xf32> {
  %e = arith.constant -1 : i64
  %0 = opmath.pow_scalar %x, %e : (tensor<8xf32>, i64) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// CHECK-LABEL: @pow_scalar_minus_two(
// CHECK-SAME:    %[[X:.*]]:
// CHECK-DAG:     %[[ONE:.*]] = opmath.constant dense<1.000000e+00>
// CHECK:         %[[SQUARE:.*]] = opmath.mul %[[X]], %[[X]] :
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.div %[[ONE]], %[[SQUARE]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @pow_scalar_minus_two(%x: tensor<8xf32>) -> tensor<8xf32> {
  %e = arith.constant -2 : i64
  %0 = opmath.pow_scalar %x, %e : (tensor<8xf32>, i64) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// A reciprocal would make floats of integers.
// CHECK-LABEL: @pow_scalar_integer_minus_one(
// CHECK-SAME:    %[[X:.*]]:
// CHECK-DAG:     %[[MINUS_ONE:.*]] = opmath.constant dense<-1>
// CHECK:         %[[RESULT:.*]] = opmath.pow %[[X]], %[[MINUS_ONE]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @pow_scalar_integer_minus_one(%x: tensor<8xi32>) -> tensor<8xi32> {
  %e = arith.constant -1 : i64
  %0 = opmath.pow_scalar %x, %e : (tensor<8xi32>, i64) -> tensor<8xi32>
  return %0 : tensor<8xi32>
}

// CHECK-LABEL: @pow_scalar_integer_minus_two(
// CHECK-SAME:    %[[X:.*]]:
// CHECK-DAG:     %[[MINUS_TWO:.*]] = opmath.constant dense<-2>
// CHECK:         %[[RESULT:.*]] = opmath.pow %[[X]], %[[MINUS_TWO]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @pow_scalar_integer_minus_two(%x: tensor<8xi32>) -> tensor<8xi32> {
  %e = arith.constant -2 : i64
  %0 = opmath.pow_scalar %x, %e : (tensor<8xi32>, i64) -> tensor<8xi32>
  return %0 : tensor<8xi32>
}

// Of equal operands `maximum` and `minimum` give the second, so a zero keeps its sign.
// CHECK-LABEL: @clamp_min(
// CHECK-SAME:    %[[X:.*]]: {{.*}} %[[MIN:.*]]:
// CHECK:         %[[RESULT:.*]] = opmath.maximum %[[MIN]], %[[X]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @clamp_min(%x: tensor<8xf32>, %min: tensor<f32>) -> tensor<8xf32> {
  %0 = opmath.clamp_min %x, %min : (tensor<8xf32>, tensor<f32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// CHECK-LABEL: @clamp_max(
// CHECK-SAME:    %[[X:.*]]: {{.*}} %[[MAX:.*]]:
// CHECK:         %[[RESULT:.*]] = opmath.minimum %[[MAX]], %[[X]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @clamp_max(%x: tensor<8xf32>, %max: tensor<f32>) -> tensor<8xf32> {
  %0 = opmath.clamp_max %x, %max : (tensor<8xf32>, tensor<f32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// a > b || isnan(b) ? a : b
// CHECK-LABEL: @fmax(
// CHECK-SAME:    %[[A:.*]]: {{.*}} %[[B:.*]]:
// CHECK:         %[[GREATER:.*]] = opmath.gt %[[A]], %[[B]] :
// CHECK-NEXT:    %[[B_IS_NAN:.*]] = opmath.ne %[[B]], %[[B]] :
// CHECK-NEXT:    %[[TAKE_A:.*]] = opmath.bitwise_or %[[GREATER]], %[[B_IS_NAN]] :
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.where %[[TAKE_A]], %[[A]], %[[B]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @fmax(%a: tensor<8xf32>, %b: tensor<8xf32>) -> tensor<8xf32> {
  %0 = opmath.fmax %a, %b : (tensor<8xf32>, tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// a < b || isnan(b) ? a : b
// CHECK-LABEL: @fmin(
// CHECK-SAME:    %[[A:.*]]: {{.*}} %[[B:.*]]:
// CHECK:         %[[LESS:.*]] = opmath.lt %[[A]], %[[B]] :
// CHECK-NEXT:    %[[B_IS_NAN:.*]] = opmath.ne %[[B]], %[[B]] :
// CHECK-NEXT:    %[[TAKE_A:.*]] = opmath.bitwise_or %[[LESS]], %[[B_IS_NAN]] :
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.where %[[TAKE_A]], %[[A]], %[[B]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @fmin(%a: tensor<8xf32>, %b: tensor<8xf32>) -> tensor<8xf32> {
  %0 = opmath.fmin %a, %b : (tensor<8xf32>, tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// x > 0 ? 1 : x < 0 ? -1 : 0
// CHECK-LABEL: @sign(
// CHECK-SAME:    %[[X:.*]]:
// CHECK-DAG:     %[[MINUS_ONE:.*]] = opmath.constant dense<-1.000000e+00>
// CHECK-DAG:     %[[ONE:.*]] = opmath.constant dense<1.000000e+00>
// CHECK-DAG:     %[[ZERO:.*]] = opmath.constant dense<0.000000e+00>
// CHECK:         %[[POSITIVE:.*]] = opmath.gt %[[X]], %[[ZERO]] :
// CHECK-NEXT:    %[[NEGATIVE:.*]] = opmath.lt %[[X]], %[[ZERO]] :
// CHECK-NEXT:    %[[OTHERWISE:.*]] = opmath.where %[[NEGATIVE]], %[[MINUS_ONE]], %[[ZERO]] :
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.where %[[POSITIVE]], %[[ONE]], %[[OTHERWISE]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @sign(%x: tensor<8xf32>) -> tensor<8xf32> {
  %0 = opmath.sign %x : (tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// CHECK-LABEL: @frac(
// CHECK-SAME:    %[[X:.*]]:
// CHECK:         %[[TRUNC:.*]] = opmath.trunc %[[X]] :
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.sub %[[X]], %[[TRUNC]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @frac(%x: tensor<8xf32>) -> tensor<8xf32> {
  %0 = opmath.frac %x : (tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// fmod(a, b), plus b if it is not zero and its sign is not that of b
// CHECK-LABEL: @remainder(
// CHECK-SAME:    %[[A:.*]]: {{.*}} %[[B:.*]]:
// CHECK-DAG:     %[[ZERO:.*]] = opmath.constant dense<0.000000e+00>
// CHECK:         %[[REST:.*]] = opmath.fmod %[[A]], %[[B]] :
// CHECK-NEXT:    %[[INEXACT:.*]] = opmath.ne %[[REST]], %[[ZERO]] :
// CHECK-NEXT:    %[[REST_NEGATIVE:.*]] = opmath.lt %[[REST]], %[[ZERO]] :
// CHECK-NEXT:    %[[B_NEGATIVE:.*]] = opmath.lt %[[B]], %[[ZERO]] :
// CHECK-NEXT:    %[[SIGNS_DIFFER:.*]] = opmath.ne %[[REST_NEGATIVE]], %[[B_NEGATIVE]] :
// CHECK-NEXT:    %[[ROUNDED_UP:.*]] = opmath.bitwise_and %[[INEXACT]], %[[SIGNS_DIFFER]] :
// CHECK-NEXT:    %[[WRAPPED:.*]] = opmath.add %[[REST]], %[[B]] :
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.where %[[ROUNDED_UP]], %[[WRAPPED]], %[[REST]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @remainder(%a: tensor<8xf32>, %b: tensor<8xf32>) -> tensor<8xf32> {
  %0 = opmath.remainder %a, %b : (tensor<8xf32>, tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// As in Python: (a - remainder(a, b)) / b, rounded to the nearest whole number. A zero has the sign
// of a / b, which is also the result if b is zero.
// CHECK-LABEL: @floor_divide(
// CHECK-SAME:    %[[A:.*]]: {{.*}} %[[B:.*]]:
// CHECK-DAG:     %[[HALF:.*]] = opmath.constant dense<5.000000e-01>
// CHECK-DAG:     %[[ZERO:.*]] = opmath.constant dense<0.000000e+00>
// CHECK:         %[[REST:.*]] = opmath.fmod %[[A]], %[[B]] :
// CHECK-NEXT:    %[[INEXACT:.*]] = opmath.ne %[[REST]], %[[ZERO]] :
// CHECK-NEXT:    %[[REST_NEGATIVE:.*]] = opmath.lt %[[REST]], %[[ZERO]] :
// CHECK-NEXT:    %[[B_NEGATIVE:.*]] = opmath.lt %[[B]], %[[ZERO]] :
// CHECK-NEXT:    %[[SIGNS_DIFFER:.*]] = opmath.ne %[[REST_NEGATIVE]], %[[B_NEGATIVE]] :
// CHECK-NEXT:    %[[ROUNDED_UP:.*]] = opmath.bitwise_and %[[INEXACT]], %[[SIGNS_DIFFER]] :
// CHECK-NEXT:    %[[EXCESS:.*]] = opmath.cast %[[ROUNDED_UP]] : {{.*}} to tensor<8xf32>
// CHECK-NEXT:    %[[MULTIPLE:.*]] = opmath.sub %[[A]], %[[REST]] :
// CHECK-NEXT:    %[[TRUNCATED:.*]] = opmath.div %[[MULTIPLE]], %[[B]] :
// CHECK-NEXT:    %[[QUOTIENT:.*]] = opmath.sub %[[TRUNCATED]], %[[EXCESS]] :
// CHECK-NEXT:    %[[FLOOR:.*]] = opmath.floor %[[QUOTIENT]] :
// CHECK-NEXT:    %[[FRACTION:.*]] = opmath.sub %[[QUOTIENT]], %[[FLOOR]] :
// CHECK-NEXT:    %[[PAST_HALF:.*]] = opmath.gt %[[FRACTION]], %[[HALF]] :
// CHECK-NEXT:    %[[CARRY:.*]] = opmath.cast %[[PAST_HALF]] : {{.*}} to tensor<8xf32>
// CHECK-NEXT:    %[[WHOLE:.*]] = opmath.add %[[FLOOR]], %[[CARRY]] :
// CHECK-NEXT:    %[[B_IS_ZERO:.*]] = opmath.eq %[[B]], %[[ZERO]] :
// CHECK-NEXT:    %[[RATIO:.*]] = opmath.div %[[A]], %[[B]] :
// CHECK-NEXT:    %[[VANISHES:.*]] = opmath.eq %[[QUOTIENT]], %[[ZERO]] :
// CHECK-NEXT:    %[[SIGNED_ZERO:.*]] = opmath.copysign %[[ZERO]], %[[RATIO]] :
// CHECK-NEXT:    %[[SIGNED:.*]] = opmath.where %[[VANISHES]], %[[SIGNED_ZERO]], %[[WHOLE]] :
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.where %[[B_IS_ZERO]], %[[RATIO]], %[[SIGNED]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @floor_divide(%a: tensor<8xf32>, %b: tensor<8xf32>) -> tensor<8xf32> {
  %0 = opmath.floor_divide %a, %b : (tensor<8xf32>, tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// The truncated quotient, less one if that was rounded up.
// CHECK-LABEL: @floor_divide_integer(
// CHECK-SAME:    %[[A:.*]]: {{.*}} %[[B:.*]]:
// CHECK-DAG:     %[[ZERO:.*]] = opmath.constant dense<0>
// CHECK:         %[[TRUNCATED:.*]] = opmath.trunc_divide %[[A]], %[[B]] :
// CHECK-NEXT:    %[[REST:.*]] = opmath.fmod %[[A]], %[[B]] :
// CHECK-NEXT:    %[[INEXACT:.*]] = opmath.ne %[[REST]], %[[ZERO]] :
// CHECK-NEXT:    %[[REST_NEGATIVE:.*]] = opmath.lt %[[REST]], %[[ZERO]] :
// CHECK-NEXT:    %[[B_NEGATIVE:.*]] = opmath.lt %[[B]], %[[ZERO]] :
// CHECK-NEXT:    %[[SIGNS_DIFFER:.*]] = opmath.ne %[[REST_NEGATIVE]], %[[B_NEGATIVE]] :
// CHECK-NEXT:    %[[ROUNDED_UP:.*]] = opmath.bitwise_and %[[INEXACT]], %[[SIGNS_DIFFER]] :
// CHECK-NEXT:    %[[EXCESS:.*]] = opmath.cast %[[ROUNDED_UP]] : {{.*}} to tensor<8xi32>
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.sub %[[TRUNCATED]], %[[EXCESS]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @floor_divide_integer(%a: tensor<8xi32>, %b: tensor<8xi32>) -> tensor<8xi32> {
  %0 = opmath.floor_divide %a, %b : (tensor<8xi32>, tensor<8xi32>) -> tensor<8xi32>
  return %0 : tensor<8xi32>
}
