// RUN: opmath-opt %s --opmath-widen --opmath-decompose | FileCheck %s --enable-var-scope

// If a row has a NaN, so has its maximum, and then only the NaNs are found.
// CHECK-LABEL: @argmax(
// CHECK-NEXT:    %[[NONE:.*]] = opmath.constant dense<9223372036854775807>
// CHECK-NEXT:    %[[MAXIMUM:.*]] = opmath.amax %arg0 {dim = array<i64: 1>}
// CHECK-NEXT:    %[[EQUAL:.*]] = opmath.eq %arg0, %[[MAXIMUM]] :
// CHECK-NEXT:    %[[IS_NAN:.*]] = opmath.ne %arg0, %arg0 :
// CHECK-NEXT:    %[[FOUND:.*]] = opmath.bitwise_or %[[EQUAL]], %[[IS_NAN]] :
// CHECK-NEXT:    %[[IOTA:.*]] = opmath.iota {{.*}} -> tensor<1x8xi64>
// CHECK-NEXT:    %[[PLACES:.*]] = opmath.where %[[FOUND]], %[[IOTA]], %[[NONE]] :
// CHECK-NEXT:    %[[FIRST:.*]] = opmath.amin %[[PLACES]] {dim = array<i64: 1>}
// CHECK-NEXT:    return %[[FIRST]] :
func.func @argmax(%x: tensor<4x8xf32>) -> tensor<4x1xi64> {
  %0 = opmath.argmax %x {dim = 1} : (tensor<4x8xf32>) -> tensor<4x1xi64>
  return %0 : tensor<4x1xi64>
}

// Integers need no test for NaN.
// CHECK-LABEL: @argmin(
// CHECK-NEXT:    %[[NONE:.*]] = opmath.constant dense<9223372036854775807>
// CHECK-NEXT:    %[[MINIMUM:.*]] = opmath.amin %arg0 {dim = array<i64: 0>}
// CHECK-NEXT:    %[[FOUND:.*]] = opmath.eq %arg0, %[[MINIMUM]] :
// CHECK-NEXT:    %[[IOTA:.*]] = opmath.iota {{.*}} -> tensor<4x1xi64>
// CHECK-NEXT:    %[[PLACES:.*]] = opmath.where %[[FOUND]], %[[IOTA]], %[[NONE]] :
// CHECK-NEXT:    %[[FIRST:.*]] = opmath.amin %[[PLACES]] {dim = array<i64: 0>}
// CHECK-NEXT:    return %[[FIRST]] :
func.func @argmin(%x: tensor<4x8xi32>) -> tensor<1x8xi64> {
  %0 = opmath.argmin %x {dim = 0} : (tensor<4x8xi32>) -> tensor<1x8xi64>
  return %0 : tensor<1x8xi64>
}

// Both zeros get the key 0, and NaN the greatest. The values are gathered, and so keep their bits.
// CHECK-LABEL: @sort(
// CHECK-DAG:     %[[GREATEST:.*]] = opmath.constant dense<2147483647> : tensor<i32>
// CHECK-DAG:     %[[ZERO:.*]] = opmath.constant dense<0.000000e+00>
// CHECK:         %[[ABS:.*]] = opmath.abs %arg0 :
// CHECK-NEXT:    %[[BITS:.*]] = opmath.bitcast %[[ABS]] :
// CHECK-NEXT:    %[[IS_NEGATIVE:.*]] = opmath.lt %arg0, %[[ZERO]] :
// CHECK-NEXT:    %[[NEGATED:.*]] = opmath.neg %[[BITS]] :
// CHECK-NEXT:    %[[SIGNED:.*]] = opmath.where %[[IS_NEGATIVE]], %[[NEGATED]], %[[BITS]] :
// CHECK-NEXT:    %[[IS_NAN:.*]] = opmath.ne %arg0, %arg0 :
// CHECK-NEXT:    %[[KEYS:.*]] = opmath.where %[[IS_NAN]], %[[GREATEST]], %[[SIGNED]] :
// CHECK-NEXT:    %[[PLACES:.*]] = opmath.argsort %[[KEYS]] :
// CHECK-NEXT:    %[[ROWS:.*]] = opmath.iota {{.*}} -> tensor<4x1xi64>
// CHECK-NEXT:    %[[VALUES:.*]] = opmath.gather %arg0, %[[ROWS]], %[[PLACES]] :
// CHECK-NEXT:    return %[[VALUES]], %[[PLACES]] :
func.func @sort(%x: tensor<4x8xf32>) -> (tensor<4x8xf32>, tensor<4x8xi64>) {
  %0:2 = opmath.sort %x {dim = 1} : (tensor<4x8xf32>) -> (tensor<4x8xf32>, tensor<4x8xi64>)
  return %0#0, %0#1 : tensor<4x8xf32>, tensor<4x8xi64>
}

// The complement reverses the order of the keys. Negation would overflow on the least.
// CHECK-LABEL: @sort_columns_descending(
// CHECK-NEXT:    %[[ROWS:.*]] = opmath.permute %arg0 {dims = array<i64: 1, 0>}
// CHECK-NEXT:    %[[KEYS:.*]] = opmath.bitwise_not %[[ROWS]] :
// CHECK-NEXT:    %[[PLACES:.*]] = opmath.argsort %[[KEYS]] :
// CHECK-NEXT:    %[[RESULT:.*]] = opmath.permute %[[PLACES]] {dims = array<i64: 1, 0>}
// CHECK-NEXT:    return %[[RESULT]] :
func.func @sort_columns_descending(%x: tensor<4x8xi64>) -> tensor<4x8xi64> {
  %0:2 = opmath.sort %x {dim = 0, descending} : (tensor<4x8xi64>) -> (tensor<4x8xi64>, tensor<4x8xi64>)
  return %0#1 : tensor<4x8xi64>
}

// CHECK-LABEL: @topk(
// CHECK-NEXT:    %[[WIDE:.*]] = opmath.cast %arg0 : tensor<8xi8> to tensor<8xi32>
// CHECK-NEXT:    %[[KEYS:.*]] = opmath.bitwise_not %[[WIDE]] :
// CHECK-NEXT:    %[[PLACES:.*]] = opmath.argsort %[[KEYS]] : (tensor<8xi32>) -> tensor<2xi64>
// CHECK-NEXT:    %[[VALUES:.*]] = opmath.gather %arg0, %[[PLACES]] :
// CHECK-NEXT:    return %[[VALUES]], %[[PLACES]] :
func.func @topk(%x: tensor<8xi8>) -> (tensor<2xi8>, tensor<2xi64>) {
  %0:2 = opmath.topk %x {dim = 0, k = 2} : (tensor<8xi8>) -> (tensor<2xi8>, tensor<2xi64>)
  return %0#0, %0#1 : tensor<2xi8>, tensor<2xi64>
}

// CHECK-LABEL: @topk_smallest(
// CHECK-NEXT:    %[[PLACES:.*]] = opmath.argsort %arg0 : (tensor<8xi32>) -> tensor<2xi64>
// CHECK-NEXT:    return %[[PLACES]] :
func.func @topk_smallest(%x: tensor<8xi32>) -> tensor<2xi64> {
  %0:2 = opmath.topk %x {dim = 0, k = 2, smallest} : (tensor<8xi32>) -> (tensor<2xi32>, tensor<2xi64>)
  return %0#1 : tensor<2xi64>
}

// With a dynamic length, each key counts the keys that come before it.
// CHECK-LABEL: @topk_dynamic(
// CHECK-NOT:     opmath.argsort
// CHECK:         opmath.sum {{.*}} (tensor<?x?xi64>) -> tensor<?x1xi64>
// CHECK:         opmath.amax {{.*}} (tensor<2x?xi64>) -> tensor<2x1xi64>
// CHECK:         opmath.check {{.*}}"k is greater than the size of the sorted dimension"
// CHECK:         opmath.gather %arg0
func.func @topk_dynamic(%x: tensor<?xi32>) -> (tensor<2xi32>, tensor<2xi64>) {
  %0:2 = opmath.topk %x {dim = 0, k = 2} : (tensor<?xi32>) -> (tensor<2xi32>, tensor<2xi64>)
  return %0#0, %0#1 : tensor<2xi32>, tensor<2xi64>
}
