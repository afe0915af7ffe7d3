// RUN: opmath-opt %s --opmath-widen --opmath-decompose | FileCheck %s --enable-var-scope

#window = #opmath.window<size = [3], stride = [2], padding = [1], dilation = [1]>

// CHECK-LABEL: @max_pool(
// CHECK-NEXT:    %[[IMAGE:.*]] = opmath.permute %arg0 {dims = array<i64: 0, 2, 1>}
// CHECK-NEXT:    %[[MAXIMA:.*]] = opmath.stencil amax %[[IMAGE]]
// CHECK-SAME:        size = [3], stride = [2], padding = [1], dilation = [1]>
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.permute %[[MAXIMA]] {dims = array<i64: 0, 2, 1>}
// CHECK-NEXT:    return %[[RESULT]] :
func.func @max_pool(%x: tensor<2x4x10xf32>) -> tensor<2x4x5xf32> {
  %0 = opmath.max_pool %x {window = #window} : (tensor<2x4x10xf32>) -> tensor<2x4x5xf32>
  return %0 : tensor<2x4x5xf32>
}

// The least rank wins. That of a NaN is the complement of its index, so the last NaN beats the
// first maximum. A tap in the padding has the index -1, and never wins.
// CHECK-LABEL: @max_pool_indices(
// CHECK-DAG:     %[[ZERO:.*]] = opmath.constant dense<0> :
// CHECK-DAG:     %[[NONE:.*]] = opmath.constant dense<9223372036854775807>
// CHECK-DAG:     %[[OUTSIDE:.*]] = opmath.constant dense<-1>
// CHECK:         %[[IMAGE:.*]] = opmath.permute %arg0 {dims = array<i64: 0, 2, 1>}
// CHECK-NEXT:    %[[MAXIMA:.*]] = opmath.stencil amax %[[IMAGE]]
// CHECK-NEXT:    %[[TAPS:.*]] = opmath.windows %[[IMAGE]],
// CHECK-NEXT:    %[[IOTA:.*]] = opmath.iota {{.*}} -> tensor<10xi64>
// CHECK-NEXT:    %[[PLACES:.*]] = opmath.reshape %[[IOTA]] :
// CHECK-NEXT:    %[[INDICES:.*]] = opmath.windows %[[PLACES]], %[[OUTSIDE]]
// CHECK-NEXT:    %[[MAXIMUM:.*]] = opmath.reshape %[[MAXIMA]] {{.*}} -> tensor<2x5x1x4xf32>
// CHECK-NEXT:    %[[EQUAL:.*]] = opmath.eq %[[TAPS]], %[[MAXIMUM]] :
// CHECK-NEXT:    %[[INSIDE:.*]] = opmath.ge %[[INDICES]], %[[ZERO]] :
// CHECK-NEXT:    %[[FOUND:.*]] = opmath.bitwise_and %[[EQUAL]], %[[INSIDE]] :
// CHECK-NEXT:    %[[IS_NAN:.*]] = opmath.ne %[[TAPS]], %[[TAPS]] :
// CHECK-NEXT:    %[[OF_NAN:.*]] = opmath.bitwise_not %[[INDICES]] :
// CHECK-NEXT:    %[[OF_NUMBER:.*]] = opmath.where %[[FOUND]], %[[INDICES]], %[[NONE]] :
// CHECK-NEXT:    %[[RANKS:.*]] = opmath.where %[[IS_NAN]], %[[OF_NAN]], %[[OF_NUMBER]] :
// CHECK-NEXT:    %[[LEAST:.*]] = opmath.amin %[[RANKS]] {dim = array<i64: 2>}
// CHECK-NEXT:    %[[COMPLEMENT:.*]] = opmath.bitwise_not %[[LEAST]] :
// CHECK-NEXT:    opmath.maximum %[[LEAST]], %[[COMPLEMENT]] :
func.func @max_pool_indices(%x: tensor<2x4x10xf32>) -> tensor<2x4x5xi64> {
  %0 = opmath.max_pool_indices %x {window = #window} : (tensor<2x4x10xf32>) -> tensor<2x4x5xi64>
  return %0 : tensor<2x4x5xi64>
}

// A window's gradient goes to the tap whose index it chose.
// CHECK-LABEL: @max_pool_backward(
// CHECK-DAG:     %[[ZERO:.*]] = opmath.constant dense<0.000000e+00>
// CHECK-DAG:     %[[OUTSIDE:.*]] = opmath.constant dense<-1>
// CHECK:         %[[GRADIENT:.*]] = opmath.permute %arg0 {dims = array<i64: 0, 2, 1>}
// CHECK:         %[[INDICES:.*]] = opmath.windows %{{.*}}, %[[OUTSIDE]]
// CHECK-NEXT:    %[[CHOICES:.*]] = opmath.permute %arg2 {dims = array<i64: 0, 2, 1>}
// CHECK-NEXT:    %[[CHOICE:.*]] = opmath.reshape %[[CHOICES]] {{.*}} -> tensor<2x5x1x4xi64>
// CHECK-NEXT:    %[[CHOSEN:.*]] = opmath.eq %[[INDICES]], %[[CHOICE]] :
// CHECK-NEXT:    %[[SHARE:.*]] = opmath.reshape %[[GRADIENT]] {{.*}} -> tensor<2x5x1x4xf32>
// CHECK-NEXT:    %[[PARTS:.*]] = opmath.where %[[CHOSEN]], %[[SHARE]], %[[ZERO]] :
// CHECK-NEXT:    %[[SUMS:.*]] = opmath.overlap_add %[[PARTS]]
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.permute %[[SUMS]] {dims = array<i64: 0, 2, 1>}
// CHECK-NEXT:    return %[[RESULT]] :
func.func @max_pool_backward(%gradient: tensor<2x4x5xf32>, %x: tensor<2x4x10xf32>,
                             %indices: tensor<2x4x5xi64>) -> tensor<2x4x10xf32> {
  %0 = opmath.max_pool_backward %gradient, %x, %indices {window = #window}
      : (tensor<2x4x5xf32>, tensor<2x4x10xf32>, tensor<2x4x5xi64>) -> tensor<2x4x10xf32>
  return %0 : tensor<2x4x10xf32>
}

// Only the taps in the input count: min(start + 3, 10) - max(start, 0).
// CHECK-LABEL: @avg_pool(
// CHECK-DAG:     %[[MARGIN:.*]] = opmath.constant dense<0> :
// CHECK-DAG:     %[[LENGTH:.*]] = opmath.constant dense<10> :
// CHECK-DAG:     %[[SIZE:.*]] = opmath.constant dense<3> :
// CHECK-DAG:     %[[FIRST:.*]] = opmath.constant dense<-1> :
// CHECK-DAG:     %[[STRIDE:.*]] = opmath.constant dense<2> :
// CHECK:         %[[SUMS:.*]] = opmath.stencil sum
// CHECK-NEXT:    %[[NUMBER:.*]] = opmath.iota {{.*}} -> tensor<1x5x1xi64>
// CHECK-NEXT:    %[[START:.*]] = opmath.fma %[[NUMBER]], %[[STRIDE]], %[[FIRST]] :
// CHECK-NEXT:    %[[END:.*]] = opmath.add %[[START]], %[[SIZE]] :
// CHECK-NEXT:    %[[LIMIT:.*]] = opmath.add %[[LENGTH]], %[[MARGIN]] :
// CHECK-NEXT:    %[[HIGH:.*]] = opmath.minimum %[[END]], %[[LIMIT]] :
// CHECK-NEXT:    %[[LOW:.*]] = opmath.maximum %[[START]], %[[MARGIN]] :
// CHECK-NEXT:    %[[ALONG:.*]] = opmath.sub %[[HIGH]], %[[LOW]] :
// CHECK-NEXT:    %[[TAPS:.*]] = opmath.mul %{{.*}}, %[[ALONG]] :
// CHECK-NEXT:    %[[COUNT:.*]] = opmath.cast %[[TAPS]] :
// CHECK-NEXT:    opmath.div %[[SUMS]], %[[COUNT]] :
func.func @avg_pool(%x: tensor<2x4x10xf32>) -> tensor<2x4x5xf32> {
  %0 = opmath.avg_pool %x {window = #window} : (tensor<2x4x10xf32>) -> tensor<2x4x5xf32>
  return %0 : tensor<2x4x5xf32>
}

// Integers are summed in i64, and the quotient is truncated.
// CHECK-LABEL: @avg_pool_of_integers(
// CHECK-NEXT:    %[[DIVISOR:.*]] = opmath.constant dense<7> : tensor<i64>
// CHECK:         %[[SUMS:.*]] = opmath.stencil sum {{.*}} (tensor<2x10x4xi8>) -> tensor<2x5x4xi64>
// CHECK-NEXT:    %[[MEANS:.*]] = opmath.trunc_divide %[[SUMS]], %[[DIVISOR]] :
// CHECK-NEXT:    opmath.cast %[[MEANS]] : tensor<2x5x4xi64> to tensor<2x5x4xi8>
func.func @avg_pool_of_integers(%x: tensor<2x4x10xi8>) -> tensor<2x4x5xi8> {
  %0 = opmath.avg_pool %x {window = #window, divisor = 7} : (tensor<2x4x10xi8>) -> tensor<2x4x5xi8>
  return %0 : tensor<2x4x5xi8>
}

// The padding counts here, so each tap gets a third.
// CHECK-LABEL: @avg_pool_backward(
// CHECK-NEXT:    %[[TAPS:.*]] = opmath.constant dense<3>
// CHECK-NEXT:    %[[GRADIENT:.*]] = opmath.permute %arg0 {dims = array<i64: 0, 2, 1>}
// CHECK-NEXT:    %[[COUNT:.*]] = opmath.cast %[[TAPS]] :
// CHECK-NEXT:    %[[SHARES:.*]] = opmath.div %[[GRADIENT]], %[[COUNT]] :
// CHECK-NEXT:    %[[SHARE:.*]] = opmath.reshape %[[SHARES]] {{.*}} -> tensor<2x5x1x4xf32>
// CHECK-NEXT:    %[[PARTS:.*]] = opmath.expand %[[SHARE]] {{.*}} -> tensor<2x5x3x4xf32>
// CHECK-NEXT:    %[[SUMS:.*]] = opmath.overlap_add %[[PARTS]]
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.permute %[[SUMS]] {dims = array<i64: 0, 2, 1>}
// CHECK-NEXT:    return %[[RESULT]] :
func.func @avg_pool_backward(%gradient: tensor<2x4x5xf32>, %x: tensor<2x4x10xf32>)
    -> tensor<2x4x10xf32> {
  %0 = opmath.avg_pool_backward %gradient, %x {window = #window, count_include_pad}
      : (tensor<2x4x5xf32>, tensor<2x4x10xf32>) -> tensor<2x4x10xf32>
  return %0 : tensor<2x4x10xf32>
}
