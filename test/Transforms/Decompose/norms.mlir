// RUN: opmath-opt %s --opmath-widen --opmath-decompose | FileCheck %s --enable-var-scope

// CHECK-LABEL: @mean(
// CHECK-SAME:    %[[X:.*]]:
// CHECK-DAG:     %[[COUNT:.*]] = opmath.constant dense<8.000000e+00>
// CHECK:         %[[SUM:.*]] = opmath.sum %[[X]] {{.*}}dim = array<i64: 1>
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.div %[[SUM]], %[[COUNT]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @mean(%x: tensor<4x8xf32>) -> tensor<4x1xf32> {
  %0 = opmath.mean %x {dim = array<i64: 1>} : (tensor<4x8xf32>) -> tensor<4x1xf32>
  return %0 : tensor<4x1xf32>
}

// CHECK-LABEL: @mean_two_dims(
// CHECK-SAME:    %[[X:.*]]:
// CHECK-DAG:     %[[COUNT:.*]] = opmath.constant dense<3.200000e+01>
// CHECK:         %[[SUM:.*]] = opmath.sum %[[X]] {{.*}}dim = array<i64: 0, 1>
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.div %[[SUM]], %[[COUNT]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @mean_two_dims(%x: tensor<4x8xf32>) -> tensor<1x1xf32> {
  %0 = opmath.mean %x {dim = array<i64: 0, 1>} : (tensor<4x8xf32>) -> tensor<1x1xf32>
  return %0 : tensor<1x1xf32>
}

// A dynamic count is a sum of ones, which x^0 gives for every x.
// CHECK-LABEL: @mean_dynamic(
// CHECK-SAME:    %[[X:.*]]:
// CHECK-DAG:     %[[ZERO:.*]] = opmath.constant dense<0.000000e+00>
// CHECK:         %[[SUM:.*]] = opmath.sum %[[X]] {{.*}}dim = array<i64: 1>
// CHECK-NEXT:    %[[ONES:.*]] = opmath.pow %[[X]], %[[ZERO]] :
// CHECK-NEXT:    %[[COUNT:.*]] = opmath.sum %[[ONES]] {{.*}}dim = array<i64: 1>
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.div %[[SUM]], %[[COUNT]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @mean_dynamic(%x: tensor<4x?xf32>) -> tensor<4x1xf32> {
  %0 = opmath.mean %x {dim = array<i64: 1>} : (tensor<4x?xf32>) -> tensor<4x1xf32>
  return %0 : tensor<4x1xf32>
}

// sum((x - mean)^2) / max(count - correction, 0), in f64, where the squares cannot overflow
// CHECK-LABEL: @var(
// CHECK-SAME:    %[[X:.*]]: {{.*}} %[[CORRECTION:.*]]:
// CHECK-DAG:     %[[ZERO:.*]] = opmath.constant dense<0.000000e+00> : tensor<f64>
// CHECK-DAG:     %[[COUNT:.*]] = opmath.constant dense<8.000000e+00> : tensor<f64>
// CHECK:         %[[WIDE:.*]] = opmath.cast %[[X]] : {{.*}} to tensor<4x8xf64>
// CHECK-NEXT:    %[[TOTAL:.*]] = opmath.sum %[[WIDE]] {{.*}}dim = array<i64: 1>
// CHECK-NEXT:    %[[MEAN:.*]] = opmath.div %[[TOTAL]], %[[COUNT]] :
// CHECK-NEXT:    %[[CENTERED:.*]] = opmath.sub %[[WIDE]], %[[MEAN]] :
// CHECK-NEXT:    %[[SQUARES:.*]] = opmath.mul %[[CENTERED]], %[[CENTERED]] :
// CHECK-NEXT:    %[[SUM:.*]] = opmath.sum %[[SQUARES]] {{.*}}dim = array<i64: 1>
// CHECK-NEXT:    %[[WIDE_CORRECTION:.*]] = opmath.cast %[[CORRECTION]] : {{.*}} to tensor<f64>
// CHECK-NEXT:    %[[DEGREES:.*]] = opmath.sub %[[COUNT]], %[[WIDE_CORRECTION]] :
// CHECK-NEXT:    %[[DIVISOR:.*]] = opmath.maximum %[[ZERO]], %[[DEGREES]] :
// CHECK-NEXT:    %[[VARIANCE:.*]] = opmath.div %[[SUM]], %[[DIVISOR]] :
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.cast %[[VARIANCE]] : {{.*}} to tensor<4x1xf32>
// CHECK-NEXT:    return %[[RESULT]] :
func.func @var(%x: tensor<4x8xf32>, %correction: tensor<f32>) -> tensor<4x1xf32> {
  %0 = opmath.var %x, %correction {dim = array<i64: 1>}
      : (tensor<4x8xf32>, tensor<f32>) -> tensor<4x1xf32>
  return %0 : tensor<4x1xf32>
}

// With no spare bits, the mean of equal elements may be inexact. So a first mean, summed from parts
// that cannot overflow, is corrected by the mean of what it leaves.
// CHECK-LABEL: @var_f64(
// CHECK-SAME:    %[[X:.*]]: {{.*}} %[[CORRECTION:.*]]:
// CHECK-DAG:     %[[ZERO:.*]] = opmath.constant dense<0.000000e+00>
// CHECK-DAG:     %[[COUNT:.*]] = opmath.constant dense<8.000000e+00>
// CHECK-DAG:     %[[ONE:.*]] = opmath.constant dense<1.000000e+00>
// CHECK:         %[[SHARE:.*]] = opmath.div %[[ONE]], %[[COUNT]] :
// CHECK-NEXT:    %[[PARTS:.*]] = opmath.mul %[[X]], %[[SHARE]] :
// CHECK-NEXT:    %[[MEAN:.*]] = opmath.sum %[[PARTS]] {{.*}}dim = array<i64: 1>
// CHECK-NEXT:    %[[ROUGH:.*]] = opmath.sub %[[X]], %[[MEAN]] :
// CHECK-NEXT:    %[[RESIDUE:.*]] = opmath.sum %[[ROUGH]] {{.*}}dim = array<i64: 1>
// CHECK-NEXT:    %[[ERROR:.*]] = opmath.div %[[RESIDUE]], %[[COUNT]] :
// CHECK-NEXT:    %[[CENTERED:.*]] = opmath.sub %[[ROUGH]], %[[ERROR]] :
// CHECK-NEXT:    %[[SQUARES:.*]] = opmath.mul %[[CENTERED]], %[[CENTERED]] :
// CHECK-NEXT:    %[[SUM:.*]] = opmath.sum %[[SQUARES]] {{.*}}dim = array<i64: 1>
// CHECK-NEXT:    %[[DEGREES:.*]] = opmath.sub %[[COUNT]], %[[CORRECTION]] :
// CHECK-NEXT:    %[[DIVISOR:.*]] = opmath.maximum %[[ZERO]], %[[DEGREES]] :
// CHECK-NEXT:    %[[VARIANCE:.*]] = opmath.div %[[SUM]], %[[DIVISOR]] :
// CHECK-NEXT:    return %[[VARIANCE]] :
func.func @var_f64(%x: tensor<4x8xf64>, %correction: tensor<f64>) -> tensor<4x1xf64> {
  %0 = opmath.var %x, %correction {dim = array<i64: 1>}
      : (tensor<4x8xf64>, tensor<f64>) -> tensor<4x1xf64>
  return %0 : tensor<4x1xf64>
}

// The squares of f16 fit f32. A sum of 8 equal elements is exact there, so the mean needs no
// correction.
// CHECK-LABEL: @var_f16(
// CHECK-SAME:    %[[X:.*]]: {{.*}} %[[CORRECTION:.*]]:
// CHECK-DAG:     %[[ZERO:.*]] = opmath.constant dense<0.000000e+00>
// CHECK-DAG:     %[[COUNT:.*]] = opmath.constant dense<8.000000e+00>
// CHECK:         %[[WIDE:.*]] = opmath.widen %[[X]] : {{.*}} to tensor<4x8xf32>
// CHECK-NEXT:    %[[TOTAL:.*]] = opmath.sum %[[WIDE]] {{.*}}dim = array<i64: 1>
// CHECK-NEXT:    %[[MEAN:.*]] = opmath.div %[[TOTAL]], %[[COUNT]] :
// CHECK-NEXT:    %[[CENTERED:.*]] = opmath.sub %[[WIDE]], %[[MEAN]] :
// CHECK-NEXT:    %[[SQUARES:.*]] = opmath.mul %[[CENTERED]], %[[CENTERED]] :
// CHECK-NEXT:    %[[SUM:.*]] = opmath.sum %[[SQUARES]] {{.*}}dim = array<i64: 1>
// CHECK-NEXT:    %[[DEGREES:.*]] = opmath.sub %[[COUNT]], %[[CORRECTION]] :
// CHECK-NEXT:    %[[DIVISOR:.*]] = opmath.maximum %[[ZERO]], %[[DEGREES]] :
// CHECK-NEXT:    %[[VARIANCE:.*]] = opmath.div %[[SUM]], %[[DIVISOR]] :
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.narrow %[[VARIANCE]] : {{.*}} to tensor<4x1xf16>
// CHECK-NEXT:    return %[[RESULT]] :
func.func @var_f16(%x: tensor<4x8xf16>, %correction: tensor<f32>) -> tensor<4x1xf16> {
  %0 = opmath.var %x, %correction {dim = array<i64: 1>}
      : (tensor<4x8xf16>, tensor<f32>) -> tensor<4x1xf16>
  return %0 : tensor<4x1xf16>
}

// The squares of bf16 do not fit f32.
// CHECK-LABEL: @var_bf16(
// CHECK-SAME:    %[[X:.*]]: {{.*}} %[[CORRECTION:.*]]:
// CHECK-DAG:     %[[ZERO:.*]] = opmath.constant dense<0.000000e+00> : tensor<f64>
// CHECK-DAG:     %[[COUNT:.*]] = opmath.constant dense<8.000000e+00> : tensor<f64>
// CHECK:         %[[SINGLE:.*]] = opmath.widen %[[X]] : {{.*}} to tensor<4x8xf32>
// CHECK-NEXT:    %[[WIDE:.*]] = opmath.cast %[[SINGLE]] : {{.*}} to tensor<4x8xf64>
// CHECK-NEXT:    %[[TOTAL:.*]] = opmath.sum %[[WIDE]] {{.*}}dim = array<i64: 1>
// CHECK-NEXT:    %[[MEAN:.*]] = opmath.div %[[TOTAL]], %[[COUNT]] :
// CHECK-NEXT:    %[[CENTERED:.*]] = opmath.sub %[[WIDE]], %[[MEAN]] :
// CHECK-NEXT:    %[[SQUARES:.*]] = opmath.mul %[[CENTERED]], %[[CENTERED]] :
// CHECK-NEXT:    %[[SUM:.*]] = opmath.sum %[[SQUARES]] {{.*}}dim = array<i64: 1>
// CHECK-NEXT:    %[[WIDE_CORRECTION:.*]] = opmath.cast %[[CORRECTION]] : {{.*}} to tensor<f64>
// CHECK-NEXT:    %[[DEGREES:.*]] = opmath.sub %[[COUNT]], %[[WIDE_CORRECTION]] :
// CHECK-NEXT:    %[[DIVISOR:.*]] = opmath.maximum %[[ZERO]], %[[DEGREES]] :
// CHECK-NEXT:    %[[VARIANCE:.*]] = opmath.div %[[SUM]], %[[DIVISOR]] :
// CHECK-NEXT:    %[[ROUNDED:.*]] = opmath.cast %[[VARIANCE]] : {{.*}} to tensor<4x1xf32>
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.narrow %[[ROUNDED]] : {{.*}} to tensor<4x1xbf16>
// CHECK-NEXT:    return %[[RESULT]] :
func.func @var_bf16(%x: tensor<4x8xbf16>, %correction: tensor<f32>) -> tensor<4x1xbf16> {
  %0 = opmath.var %x, %correction {dim = array<i64: 1>}
      : (tensor<4x8xbf16>, tensor<f32>) -> tensor<4x1xbf16>
  return %0 : tensor<4x1xbf16>
}

// The root is taken before the variance is rounded.
// CHECK-LABEL: @std(
// CHECK-SAME:    %[[X:.*]]: {{.*}} %[[CORRECTION:.*]]:
// CHECK-DAG:     %[[ZERO:.*]] = opmath.constant dense<0.000000e+00> : tensor<f64>
// CHECK-DAG:     %[[COUNT:.*]] = opmath.constant dense<8.000000e+00> : tensor<f64>
// CHECK:         %[[WIDE:.*]] = opmath.cast %[[X]] : {{.*}} to tensor<4x8xf64>
// CHECK-NEXT:    %[[TOTAL:.*]] = opmath.sum %[[WIDE]] {{.*}}dim = array<i64: 1>
// CHECK-NEXT:    %[[MEAN:.*]] = opmath.div %[[TOTAL]], %[[COUNT]] :
// CHECK-NEXT:    %[[CENTERED:.*]] = opmath.sub %[[WIDE]], %[[MEAN]] :
// CHECK-NEXT:    %[[SQUARES:.*]] = opmath.mul %[[CENTERED]], %[[CENTERED]] :
// CHECK-NEXT:    %[[SUM:.*]] = opmath.sum %[[SQUARES]] {{.*}}dim = array<i64: 1>
// CHECK-NEXT:    %[[WIDE_CORRECTION:.*]] = opmath.cast %[[CORRECTION]] : {{.*}} to tensor<f64>
// CHECK-NEXT:    %[[DEGREES:.*]] = opmath.sub %[[COUNT]], %[[WIDE_CORRECTION]] :
// CHECK-NEXT:    %[[DIVISOR:.*]] = opmath.maximum %[[ZERO]], %[[DEGREES]] :
// CHECK-NEXT:    %[[VARIANCE:.*]] = opmath.div %[[SUM]], %[[DIVISOR]] :
// CHECK-NEXT:    %[[SQRT:.*]] = opmath.sqrt %[[VARIANCE]] :
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.cast %[[SQRT]] : {{.*}} to tensor<4x1xf32>
// CHECK-NEXT:    return %[[RESULT]] :
func.func @std(%x: tensor<4x8xf32>, %correction: tensor<f32>) -> tensor<4x1xf32> {
  %0 = opmath.std %x, %correction {dim = array<i64: 1>}
      : (tensor<4x8xf32>, tensor<f32>) -> tensor<4x1xf32>
  return %0 : tensor<4x1xf32>
}

// 1 / sqrt(sum((x - mean)^2) / count + eps), with the corrected mean
// CHECK-LABEL: @rstd(
// CHECK-SAME:    %[[X:.*]]: {{.*}} %[[EPS:.*]]:
// CHECK-DAG:     %[[COUNT:.*]] = opmath.constant dense<8.000000e+00>
// CHECK-DAG:     %[[ONE:.*]] = opmath.constant dense<1.000000e+00>
// CHECK:         %[[SHARE:.*]] = opmath.div %[[ONE]], %[[COUNT]] :
// CHECK-NEXT:    %[[PARTS:.*]] = opmath.mul %[[X]], %[[SHARE]] :
// CHECK-NEXT:    %[[MEAN:.*]] = opmath.sum %[[PARTS]] {{.*}}dim = array<i64: 1>
// CHECK-NEXT:    %[[ROUGH:.*]] = opmath.sub %[[X]], %[[MEAN]] :
// CHECK-NEXT:    %[[RESIDUE:.*]] = opmath.sum %[[ROUGH]] {{.*}}dim = array<i64: 1>
// CHECK-NEXT:    %[[ERROR:.*]] = opmath.div %[[RESIDUE]], %[[COUNT]] :
// CHECK-NEXT:    %[[CENTERED:.*]] = opmath.sub %[[ROUGH]], %[[ERROR]] :
// CHECK-NEXT:    %[[SQUARES:.*]] = opmath.mul %[[CENTERED]], %[[CENTERED]] :
// CHECK-NEXT:    %[[SUM:.*]] = opmath.sum %[[SQUARES]] {{.*}}dim = array<i64: 1>
// CHECK-NEXT:    %[[VARIANCE:.*]] = opmath.div %[[SUM]], %[[COUNT]] :
// CHECK-NEXT:    %[[PADDED:.*]] = opmath.add %[[VARIANCE]], %[[EPS]] :
// CHECK-NEXT:    %[[SQRT:.*]] = opmath.sqrt %[[PADDED]] :
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.div %[[ONE]], %[[SQRT]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @rstd(%x: tensor<4x8xf32>, %eps: tensor<f32>) -> tensor<4x1xf32> {
  %0 = opmath.rstd %x, %eps {dim = array<i64: 1>}
      : (tensor<4x8xf32>, tensor<f32>) -> tensor<4x1xf32>
  return %0 : tensor<4x1xf32>
}

// f32 has 13 bits more than f16, so a sum of 2^13 equal elements is exact.
// CHECK-LABEL: @rstd_longest_exact_sum(
// CHECK-SAME:    %[[X:.*]]: {{.*}} %[[EPS:.*]]:
// CHECK-DAG:     %[[ONE:.*]] = opmath.constant dense<1.000000e+00>
// CHECK-DAG:     %[[COUNT:.*]] = opmath.constant dense<8.192000e+03>
// CHECK:         %[[WIDE:.*]] = opmath.widen %[[X]] : {{.*}} to tensor<4x8192xf32>
// CHECK-NEXT:    %[[TOTAL:.*]] = opmath.sum %[[WIDE]] {{.*}}dim = array<i64: 1>
// CHECK-NEXT:    %[[MEAN:.*]] = opmath.div %[[TOTAL]], %[[COUNT]] :
// CHECK-NEXT:    %[[CENTERED:.*]] = opmath.sub %[[WIDE]], %[[MEAN]] :
// CHECK-NEXT:    %[[SQUARES:.*]] = opmath.mul %[[CENTERED]], %[[CENTERED]] :
// CHECK-NEXT:    %[[SUM:.*]] = opmath.sum %[[SQUARES]] {{.*}}dim = array<i64: 1>
// CHECK-NEXT:    %[[VARIANCE:.*]] = opmath.div %[[SUM]], %[[COUNT]] :
// CHECK-NEXT:    %[[PADDED:.*]] = opmath.add %[[VARIANCE]], %[[EPS]] :
// CHECK-NEXT:    %[[SQRT:.*]] = opmath.sqrt %[[PADDED]] :
// CHECK-NEXT:    %[[RSTD:.*]] = opmath.div %[[ONE]], %[[SQRT]] :
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.narrow %[[RSTD]] : {{.*}} to tensor<4x1xf16>
// CHECK-NEXT:    return %[[RESULT]] :
func.func @rstd_longest_exact_sum(%x: tensor<4x8192xf16>, %eps: tensor<f32>) -> tensor<4x1xf16> {
  %0 = opmath.rstd %x, %eps {dim = array<i64: 1>}
      : (tensor<4x8192xf16>, tensor<f32>) -> tensor<4x1xf16>
  return %0 : tensor<4x1xf16>
}

// With one more, the mean needs its correction.
// CHECK-LABEL: @rstd_inexact_sum(
// CHECK-SAME:    %[[X:.*]]: {{.*}} %[[EPS:.*]]:
// CHECK-DAG:     %[[ONE:.*]] = opmath.constant dense<1.000000e+00>
// CHECK-DAG:     %[[COUNT:.*]] = opmath.constant dense<8.193000e+03>
// CHECK:         %[[WIDE:.*]] = opmath.widen %[[X]] : {{.*}} to tensor<4x8193xf32>
// CHECK-NEXT:    %[[SHARE:.*]] = opmath.div %[[ONE]], %[[COUNT]] :
// CHECK-NEXT:    %[[PARTS:.*]] = opmath.mul %[[WIDE]], %[[SHARE]] :
// CHECK-NEXT:    %[[MEAN:.*]] = opmath.sum %[[PARTS]] {{.*}}dim = array<i64: 1>
// CHECK-NEXT:    %[[ROUGH:.*]] = opmath.sub %[[WIDE]], %[[MEAN]] :
// CHECK-NEXT:    %[[RESIDUE:.*]] = opmath.sum %[[ROUGH]] {{.*}}dim = array<i64: 1>
// CHECK-NEXT:    %[[ERROR:.*]] = opmath.div %[[RESIDUE]], %[[COUNT]] :
// CHECK-NEXT:    %[[CENTERED:.*]] = opmath.sub %[[ROUGH]], %[[ERROR]] :
// CHECK-NEXT:    %[[SQUARES:.*]] = opmath.mul %[[CENTERED]], %[[CENTERED]] :
// CHECK-NEXT:    %[[SUM:.*]] = opmath.sum %[[SQUARES]] {{.*}}dim = array<i64: 1>
// CHECK-NEXT:    %[[VARIANCE:.*]] = opmath.div %[[SUM]], %[[COUNT]] :
// CHECK-NEXT:    %[[PADDED:.*]] = opmath.add %[[VARIANCE]], %[[EPS]] :
// CHECK-NEXT:    %[[SQRT:.*]] = opmath.sqrt %[[PADDED]] :
// CHECK-NEXT:    %[[RSTD:.*]] = opmath.div %[[ONE]], %[[SQRT]] :
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.narrow %[[RSTD]] : {{.*}} to tensor<4x1xf16>
// CHECK-NEXT:    return %[[RESULT]] :
func.func @rstd_inexact_sum(%x: tensor<4x8193xf16>, %eps: tensor<f32>) -> tensor<4x1xf16> {
  %0 = opmath.rstd %x, %eps {dim = array<i64: 1>}
      : (tensor<4x8193xf16>, tensor<f32>) -> tensor<4x1xf16>
  return %0 : tensor<4x1xf16>
}

// So it does with any number.
// CHECK-LABEL: @rstd_dynamic(
// CHECK-SAME:    %[[X:.*]]: {{.*}} %[[EPS:.*]]:
// CHECK-DAG:     %[[ONE:.*]] = opmath.constant dense<1.000000e+00>
// CHECK-DAG:     %[[ZERO:.*]] = opmath.constant dense<0.000000e+00>
// CHECK:         %[[WIDE:.*]] = opmath.widen %[[X]] : {{.*}} to tensor<4x?xf32>
// CHECK-NEXT:    %[[ONES:.*]] = opmath.pow %[[WIDE]], %[[ZERO]] :
// CHECK-NEXT:    %[[COUNT:.*]] = opmath.sum %[[ONES]] {{.*}}dim = array<i64: 1>
// CHECK-NEXT:    %[[SHARE:.*]] = opmath.div %[[ONE]], %[[COUNT]] :
// CHECK-NEXT:    %[[PARTS:.*]] = opmath.mul %[[WIDE]], %[[SHARE]] :
// CHECK-NEXT:    %[[MEAN:.*]] = opmath.sum %[[PARTS]] {{.*}}dim = array<i64: 1>
// CHECK-NEXT:    %[[ROUGH:.*]] = opmath.sub %[[WIDE]], %[[MEAN]] :
// CHECK-NEXT:    %[[RESIDUE:.*]] = opmath.sum %[[ROUGH]] {{.*}}dim = array<i64: 1>
// CHECK-NEXT:    %[[ERROR:.*]] = opmath.div %[[RESIDUE]], %[[COUNT]] :
// CHECK-NEXT:    %[[CENTERED:.*]] = opmath.sub %[[ROUGH]], %[[ERROR]] :
// CHECK-NEXT:    %[[SQUARES:.*]] = opmath.mul %[[CENTERED]], %[[CENTERED]] :
// CHECK-NEXT:    %[[SUM:.*]] = opmath.sum %[[SQUARES]] {{.*}}dim = array<i64: 1>
// CHECK-NEXT:    %[[ONES_2:.*]] = opmath.pow %[[WIDE]], %[[ZERO]] :
// CHECK-NEXT:    %[[COUNT_2:.*]] = opmath.sum %[[ONES_2]] {{.*}}dim = array<i64: 1>
// CHECK-NEXT:    %[[VARIANCE:.*]] = opmath.div %[[SUM]], %[[COUNT_2]] :
// CHECK-NEXT:    %[[PADDED:.*]] = opmath.add %[[VARIANCE]], %[[EPS]] :
// CHECK-NEXT:    %[[SQRT:.*]] = opmath.sqrt %[[PADDED]] :
// CHECK-NEXT:    %[[RSTD:.*]] = opmath.div %[[ONE]], %[[SQRT]] :
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.narrow %[[RSTD]] : {{.*}} to tensor<4x1xf16>
// CHECK-NEXT:    return %[[RESULT]] :
func.func @rstd_dynamic(%x: tensor<4x?xf16>, %eps: tensor<f32>) -> tensor<4x1xf16> {
  %0 = opmath.rstd %x, %eps {dim = array<i64: 1>}
      : (tensor<4x?xf16>, tensor<f32>) -> tensor<4x1xf16>
  return %0 : tensor<4x1xf16>
}

// And with floats that were cast from integers.
// CHECK-LABEL: @rstd_from_integers(
// CHECK-SAME:    %[[X:.*]]: {{.*}} %[[EPS:.*]]:
// CHECK-DAG:     %[[ONE:.*]] = opmath.constant dense<1.000000e+00>
// CHECK-DAG:     %[[COUNT:.*]] = opmath.constant dense<8.000000e+00>
// CHECK:         %[[REAL:.*]] = opmath.cast %[[X]] : {{.*}} to tensor<4x8xf32>
// CHECK-NEXT:    %[[SHARE:.*]] = opmath.div %[[ONE]], %[[COUNT]] :
// CHECK-NEXT:    %[[PARTS:.*]] = opmath.mul %[[REAL]], %[[SHARE]] :
// CHECK-NEXT:    %[[MEAN:.*]] = opmath.sum %[[PARTS]] {{.*}}dim = array<i64: 1>
// CHECK-NEXT:    %[[ROUGH:.*]] = opmath.sub %[[REAL]], %[[MEAN]] :
// CHECK-NEXT:    %[[RESIDUE:.*]] = opmath.sum %[[ROUGH]] {{.*}}dim = array<i64: 1>
// CHECK-NEXT:    %[[ERROR:.*]] = opmath.div %[[RESIDUE]], %[[COUNT]] :
// CHECK-NEXT:    %[[CENTERED:.*]] = opmath.sub %[[ROUGH]], %[[ERROR]] :
// CHECK-NEXT:    %[[SQUARES:.*]] = opmath.mul %[[CENTERED]], %[[CENTERED]] :
// CHECK-NEXT:    %[[SUM:.*]] = opmath.sum %[[SQUARES]] {{.*}}dim = array<i64: 1>
// CHECK-NEXT:    %[[VARIANCE:.*]] = opmath.div %[[SUM]], %[[COUNT]] :
// CHECK-NEXT:    %[[PADDED:.*]] = opmath.add %[[VARIANCE]], %[[EPS]] :
// CHECK-NEXT:    %[[SQRT:.*]] = opmath.sqrt %[[PADDED]] :
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.div %[[ONE]], %[[SQRT]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @rstd_from_integers(%x: tensor<4x8xi32>, %eps: tensor<f32>) -> tensor<4x1xf32> {
  %real = opmath.cast %x : tensor<4x8xi32> to tensor<4x8xf32>
  %0 = opmath.rstd %real, %eps {dim = array<i64: 1>}
      : (tensor<4x8xf32>, tensor<f32>) -> tensor<4x1xf32>
  return %0 : tensor<4x1xf32>
}

// (x - mean) * rstd * weight + bias. Both factors center x, and CSE later merges that.
// CHECK-LABEL: @normalize(
// CHECK-SAME:    %[[X:arg0]]: {{.*}} %[[WEIGHT:arg1]]: {{.*}} %[[BIAS:arg2]]:
// CHECK-SAME:    %[[EPS:arg3]]:
// CHECK-DAG:     %[[ONE:.*]] = opmath.constant dense<1.000000e+00>
// CHECK-DAG:     %[[COUNT:.*]] = opmath.constant dense<8.000000e+00>
// CHECK:         %[[WIDE:.*]] = opmath.widen %[[X]] : {{.*}} to tensor<4x8xf32>
// CHECK-NEXT:    %[[TOTAL:.*]] = opmath.sum %[[WIDE]] {{.*}}dim = array<i64: 1>
// CHECK-NEXT:    %[[MEAN:.*]] = opmath.div %[[TOTAL]], %[[COUNT]] :
// CHECK-NEXT:    %[[CENTERED:.*]] = opmath.sub %[[WIDE]], %[[MEAN]] :
// CHECK-NEXT:    %[[TOTAL_2:.*]] = opmath.sum %[[WIDE]] {{.*}}dim = array<i64: 1>
// CHECK-NEXT:    %[[MEAN_2:.*]] = opmath.div %[[TOTAL_2]], %[[COUNT]] :
// CHECK-NEXT:    %[[CENTERED_2:.*]] = opmath.sub %[[WIDE]], %[[MEAN_2]] :
// CHECK-NEXT:    %[[SQUARES:.*]] = opmath.mul %[[CENTERED_2]], %[[CENTERED_2]] :
// CHECK-NEXT:    %[[SUM:.*]] = opmath.sum %[[SQUARES]] {{.*}}dim = array<i64: 1>
// CHECK-NEXT:    %[[VARIANCE:.*]] = opmath.div %[[SUM]], %[[COUNT]] :
// CHECK-NEXT:    %[[PADDED:.*]] = opmath.add %[[VARIANCE]], %[[EPS]] :
// CHECK-NEXT:    %[[SQRT:.*]] = opmath.sqrt %[[PADDED]] :
// CHECK-NEXT:    %[[RSTD:.*]] = opmath.div %[[ONE]], %[[SQRT]] :
// CHECK-NEXT:    %[[STANDARD:.*]] = opmath.mul %[[CENTERED]], %[[RSTD]] :
// CHECK-NEXT:    %[[AFFINE:.*]] = opmath.fma %[[STANDARD]], %[[WEIGHT]], %[[BIAS]] :
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.narrow %[[AFFINE]] : {{.*}} to tensor<4x8xf16>
// CHECK-NEXT:    return %[[RESULT]] :
func.func @normalize(
    %x: tensor<4x8xf16>, %weight: tensor<8xf32>, %bias: tensor<8xf32>,
    %eps: tensor<f32>) -> tensor<4x8xf16> {
  %0 = opmath.normalize %x, %weight, %bias, %eps {dim = array<i64: 1>}
      : (tensor<4x8xf16>, tensor<8xf32>, tensor<8xf32>, tensor<f32>) -> tensor<4x8xf16>
  return %0 : tensor<4x8xf16>
}

// A weight of 1 with a bias of 0 is left out.
// CHECK-LABEL: @normalize_plain(
// CHECK-SAME:    %[[X:.*]]: {{.*}} %[[EPS:.*]]:
// CHECK-DAG:     %[[ONE:.*]] = opmath.constant dense<1.000000e+00>
// CHECK-DAG:     %[[COUNT:.*]] = opmath.constant dense<8.000000e+00>
// CHECK:         %[[WIDE:.*]] = opmath.widen %[[X]] : {{.*}} to tensor<4x8xf32>
// CHECK-NEXT:    %[[TOTAL:.*]] = opmath.sum %[[WIDE]] {{.*}}dim = array<i64: 1>
// CHECK-NEXT:    %[[MEAN:.*]] = opmath.div %[[TOTAL]], %[[COUNT]] :
// CHECK-NEXT:    %[[CENTERED:.*]] = opmath.sub %[[WIDE]], %[[MEAN]] :
// CHECK-NEXT:    %[[TOTAL_2:.*]] = opmath.sum %[[WIDE]] {{.*}}dim = array<i64: 1>
// CHECK-NEXT:    %[[MEAN_2:.*]] = opmath.div %[[TOTAL_2]], %[[COUNT]] :
// CHECK-NEXT:    %[[CENTERED_2:.*]] = opmath.sub %[[WIDE]], %[[MEAN_2]] :
// CHECK-NEXT:    %[[SQUARES:.*]] = opmath.mul %[[CENTERED_2]], %[[CENTERED_2]] :
// CHECK-NEXT:    %[[SUM:.*]] = opmath.sum %[[SQUARES]] {{.*}}dim = array<i64: 1>
// CHECK-NEXT:    %[[VARIANCE:.*]] = opmath.div %[[SUM]], %[[COUNT]] :
// CHECK-NEXT:    %[[PADDED:.*]] = opmath.add %[[VARIANCE]], %[[EPS]] :
// CHECK-NEXT:    %[[SQRT:.*]] = opmath.sqrt %[[PADDED]] :
// CHECK-NEXT:    %[[RSTD:.*]] = opmath.div %[[ONE]], %[[SQRT]] :
// CHECK-NEXT:    %[[STANDARD:.*]] = opmath.mul %[[CENTERED]], %[[RSTD]] :
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.narrow %[[STANDARD]] : {{.*}} to tensor<4x8xf16>
// CHECK-NEXT:    return %[[RESULT]] :
func.func @normalize_plain(%x: tensor<4x8xf16>, %eps: tensor<f32>) -> tensor<4x8xf16> {
  %weight = arith.constant 1 : i64
  %bias = arith.constant 0 : i64
  %0 = opmath.normalize %x, %weight, %bias, %eps {dim = array<i64: 1>}
      : (tensor<4x8xf16>, i64, i64, tensor<f32>) -> tensor<4x8xf16>
  return %0 : tensor<4x8xf16>
}

// CHECK-LABEL: @normalize_only_weight(
// CHECK-SAME:    %[[X:.*]]: {{.*}} %[[WEIGHT:.*]]: {{.*}} %[[EPS:.*]]:
// CHECK-DAG:     %[[ONE:.*]] = opmath.constant dense<1.000000e+00>
// CHECK-DAG:     %[[COUNT:.*]] = opmath.constant dense<8.000000e+00>
// CHECK-DAG:     %[[ZERO:.*]] = opmath.constant dense<0.000000e+00>
// CHECK:         %[[WIDE:.*]] = opmath.widen %[[X]] : {{.*}} to tensor<4x8xf32>
// CHECK-NEXT:    %[[TOTAL:.*]] = opmath.sum %[[WIDE]] {{.*}}dim = array<i64: 1>
// CHECK-NEXT:    %[[MEAN:.*]] = opmath.div %[[TOTAL]], %[[COUNT]] :
// CHECK-NEXT:    %[[CENTERED:.*]] = opmath.sub %[[WIDE]], %[[MEAN]] :
// CHECK-NEXT:    %[[TOTAL_2:.*]] = opmath.sum %[[WIDE]] {{.*}}dim = array<i64: 1>
// CHECK-NEXT:    %[[MEAN_2:.*]] = opmath.div %[[TOTAL_2]], %[[COUNT]] :
// CHECK-NEXT:    %[[CENTERED_2:.*]] = opmath.sub %[[WIDE]], %[[MEAN_2]] :
// CHECK-NEXT:    %[[SQUARES:.*]] = opmath.mul %[[CENTERED_2]], %[[CENTERED_2]] :
// CHECK-NEXT:    %[[SUM:.*]] = opmath.sum %[[SQUARES]] {{.*}}dim = array<i64: 1>
// CHECK-NEXT:    %[[VARIANCE:.*]] = opmath.div %[[SUM]], %[[COUNT]] :
// CHECK-NEXT:    %[[PADDED:.*]] = opmath.add %[[VARIANCE]], %[[EPS]] :
// CHECK-NEXT:    %[[SQRT:.*]] = opmath.sqrt %[[PADDED]] :
// CHECK-NEXT:    %[[RSTD:.*]] = opmath.div %[[ONE]], %[[SQRT]] :
// CHECK-NEXT:    %[[STANDARD:.*]] = opmath.mul %[[CENTERED]], %[[RSTD]] :
// CHECK-NEXT:    %[[AFFINE:.*]] = opmath.fma %[[STANDARD]], %[[WEIGHT]], %[[ZERO]] :
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.narrow %[[AFFINE]] : {{.*}} to tensor<4x8xf16>
// CHECK-NEXT:    return %[[RESULT]] :
func.func @normalize_only_weight(%x: tensor<4x8xf16>, %weight: tensor<8xf32>, %eps: tensor<f32>)
    -> tensor<4x8xf16> {
  %bias = arith.constant 0 : i64
  %0 = opmath.normalize %x, %weight, %bias, %eps {dim = array<i64: 1>}
      : (tensor<4x8xf16>, tensor<8xf32>, i64, tensor<f32>) -> tensor<4x8xf16>
  return %0 : tensor<4x8xf16>
}

// CHECK-LABEL: @normalize_only_bias(
// CHECK-SAME:    %[[X:.*]]: {{.*}} %[[BIAS:.*]]: {{.*}} %[[EPS:.*]]:
// CHECK-DAG:     %[[COUNT:.*]] = opmath.constant dense<8.000000e+00>
// CHECK-DAG:     %[[ONE:.*]] = opmath.constant dense<1.000000e+00>
// CHECK:         %[[WIDE:.*]] = opmath.widen %[[X]] : {{.*}} to tensor<4x8xf32>
// CHECK-NEXT:    %[[TOTAL:.*]] = opmath.sum %[[WIDE]] {{.*}}dim = array<i64: 1>
// CHECK-NEXT:    %[[MEAN:.*]] = opmath.div %[[TOTAL]], %[[COUNT]] :
// CHECK-NEXT:    %[[CENTERED:.*]] = opmath.sub %[[WIDE]], %[[MEAN]] :
// CHECK-NEXT:    %[[TOTAL_2:.*]] = opmath.sum %[[WIDE]] {{.*}}dim = array<i64: 1>
// CHECK-NEXT:    %[[MEAN_2:.*]] = opmath.div %[[TOTAL_2]], %[[COUNT]] :
// CHECK-NEXT:    %[[CENTERED_2:.*]] = opmath.sub %[[WIDE]], %[[MEAN_2]] :
// CHECK-NEXT:    %[[SQUARES:.*]] = opmath.mul %[[CENTERED_2]], %[[CENTERED_2]] :
// CHECK-NEXT:    %[[SUM:.*]] = opmath.sum %[[SQUARES]] {{.*}}dim = array<i64: 1>
// CHECK-NEXT:    %[[VARIANCE:.*]] = opmath.div %[[SUM]], %[[COUNT]] :
// CHECK-NEXT:    %[[PADDED:.*]] = opmath.add %[[VARIANCE]], %[[EPS]] :
// CHECK-NEXT:    %[[SQRT:.*]] = opmath.sqrt %[[PADDED]] :
// CHECK-NEXT:    %[[RSTD:.*]] = opmath.div %[[ONE]], %[[SQRT]] :
// CHECK-NEXT:    %[[STANDARD:.*]] = opmath.mul %[[CENTERED]], %[[RSTD]] :
// CHECK-NEXT:    %[[AFFINE:.*]] = opmath.fma %[[STANDARD]], %[[ONE]], %[[BIAS]] :
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.narrow %[[AFFINE]] : {{.*}} to tensor<4x8xf16>
// CHECK-NEXT:    return %[[RESULT]] :
func.func @normalize_only_bias(%x: tensor<4x8xf16>, %bias: tensor<8xf32>, %eps: tensor<f32>)
    -> tensor<4x8xf16> {
  %weight = arith.constant 1 : i64
  %0 = opmath.normalize %x, %weight, %bias, %eps {dim = array<i64: 1>}
      : (tensor<4x8xf16>, i64, tensor<8xf32>, tensor<f32>) -> tensor<4x8xf16>
  return %0 : tensor<4x8xf16>
}

// e * (1 / sum(e)), where e = exp(x - max(x))
// CHECK-LABEL: @softmax(
// CHECK-SAME:    %[[X:.*]]:
// CHECK-DAG:     %[[ONE:.*]] = opmath.constant dense<1.000000e+00>
// CHECK:         %[[MAX:.*]] = opmath.amax %[[X]] {{.*}}dim = array<i64: 1>
// CHECK-NEXT:    %[[SHIFTED:.*]] = opmath.sub %[[X]], %[[MAX]] :
// CHECK-NEXT:    %[[EXP:.*]] = opmath.exp %[[SHIFTED]] :
// CHECK-NEXT:    %[[SUM:.*]] = opmath.sum %[[EXP]] {{.*}}dim = array<i64: 1>
// CHECK-NEXT:    %[[SHARE:.*]] = opmath.div %[[ONE]], %[[SUM]] :
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.mul %[[EXP]], %[[SHARE]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @softmax(%x: tensor<4x8xf32>) -> tensor<4x8xf32> {
  %0 = opmath.softmax %x {dim = array<i64: 1>} : (tensor<4x8xf32>) -> tensor<4x8xf32>
  return %0 : tensor<4x8xf32>
}

// A result that is only rounded to 16 bits needs no exact exp.
// CHECK-LABEL: @softmax_f16(
// CHECK-SAME:    %[[X:.*]]:
// CHECK-DAG:     %[[ONE:.*]] = opmath.constant dense<1.000000e+00>
// CHECK:         %[[WIDE:.*]] = opmath.widen %[[X]] : {{.*}} to tensor<4x8xf32>
// CHECK-NEXT:    %[[MAX:.*]] = opmath.amax %[[WIDE]] {{.*}}dim = array<i64: 1>
// CHECK-NEXT:    %[[SHIFTED:.*]] = opmath.sub %[[WIDE]], %[[MAX]] :
// CHECK-NEXT:    %[[EXP:.*]] = opmath.approx_exp %[[SHIFTED]] :
// CHECK-NEXT:    %[[SUM:.*]] = opmath.sum %[[EXP]] {{.*}}dim = array<i64: 1>
// CHECK-NEXT:    %[[SHARE:.*]] = opmath.div %[[ONE]], %[[SUM]] :
// CHECK-NEXT:    %[[PRODUCT:.*]] = opmath.mul %[[EXP]], %[[SHARE]] :
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.narrow %[[PRODUCT]] : {{.*}} to tensor<4x8xf16>
// CHECK-NEXT:    return %[[RESULT]] :
func.func @softmax_f16(%x: tensor<4x8xf16>) -> tensor<4x8xf16> {
  %0 = opmath.softmax %x {dim = array<i64: 1>} : (tensor<4x8xf16>) -> tensor<4x8xf16>
  return %0 : tensor<4x8xf16>
}

// s - log(sum(exp(s))), where s = x - max(x)
// CHECK-LABEL: @log_softmax(
// CHECK-SAME:    %[[X:.*]]:
// CHECK:         %[[MAX:.*]] = opmath.amax %[[X]] {{.*}}dim = array<i64: 1>
// CHECK-NEXT:    %[[SHIFTED:.*]] = opmath.sub %[[X]], %[[MAX]] :
// CHECK-NEXT:    %[[EXP:.*]] = opmath.exp %[[SHIFTED]] :
// CHECK-NEXT:    %[[SUM:.*]] = opmath.sum %[[EXP]] {{.*}}dim = array<i64: 1>
// CHECK-NEXT:    %[[LOG:.*]] = opmath.log %[[SUM]] :
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.sub %[[SHIFTED]], %[[LOG]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @log_softmax(%x: tensor<4x8xf32>) -> tensor<4x8xf32> {
  %0 = opmath.log_softmax %x {dim = array<i64: 1>} : (tensor<4x8xf32>) -> tensor<4x8xf32>
  return %0 : tensor<4x8xf32>
}

// (g - sum(g * y)) * y
// CHECK-LABEL: @softmax_backward(
// CHECK-SAME:    %[[G:.*]]: {{.*}} %[[Y:.*]]:
// CHECK:         %[[PRODUCT:.*]] = opmath.mul %[[G]], %[[Y]] :
// CHECK-NEXT:    %[[DOT:.*]] = opmath.sum %[[PRODUCT]] {{.*}}dim = array<i64: 1>
// CHECK-NEXT:    %[[DIFFERENCE:.*]] = opmath.sub %[[G]], %[[DOT]] :
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.mul %[[DIFFERENCE]], %[[Y]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @softmax_backward(%g: tensor<4x8xf32>, %y: tensor<4x8xf32>) -> tensor<4x8xf32> {
  %0 = opmath.softmax_backward %g, %y {dim = array<i64: 1>}
      : (tensor<4x8xf32>, tensor<4x8xf32>) -> tensor<4x8xf32>
  return %0 : tensor<4x8xf32>
}

// g - exp(y) * sum(g)
// CHECK-LABEL: @log_softmax_backward(
// CHECK-SAME:    %[[G:.*]]: {{.*}} %[[Y:.*]]:
// CHECK:         %[[EXP:.*]] = opmath.exp %[[Y]] :
// CHECK-NEXT:    %[[SUM:.*]] = opmath.sum %[[G]] {{.*}}dim = array<i64: 1>
// CHECK-NEXT:    %[[SHARE:.*]] = opmath.mul %[[EXP]], %[[SUM]] :
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.sub %[[G]], %[[SHARE]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @log_softmax_backward(%g: tensor<4x8xf32>, %y: tensor<4x8xf32>) -> tensor<4x8xf32> {
  %0 = opmath.log_softmax_backward %g, %y {dim = array<i64: 1>}
      : (tensor<4x8xf32>, tensor<4x8xf32>) -> tensor<4x8xf32>
  return %0 : tensor<4x8xf32>
}
