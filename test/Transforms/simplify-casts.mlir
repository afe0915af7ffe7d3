// RUN: opmath-opt %s --opmath-widen --opmath-simplify-casts | FileCheck %s --check-prefixes=CHECK,EAGER
// RUN: opmath-opt %s --opmath-widen=precision=fused --opmath-simplify-casts | FileCheck %s --check-prefixes=CHECK,FUSED

// CHECK-LABEL: @between_ops
// CHECK:         %[[EXP:.*]] = opmath.exp
// EAGER-NEXT:    %[[ROUNDED:.*]] = opmath.narrow %[[EXP]]
// EAGER-NEXT:    %[[WIDE:.*]] = opmath.widen %[[ROUNDED]]
// EAGER-NEXT:    opmath.log %[[WIDE]]
// FUSED-NEXT:    opmath.log %[[EXP]]
func.func @between_ops(%x: tensor<8xbf16>) -> tensor<8xbf16> {
  %0 = opmath.exp %x : (tensor<8xbf16>) -> tensor<8xbf16>
  %1 = opmath.log %0 : (tensor<8xbf16>) -> tensor<8xbf16>
  return %1 : tensor<8xbf16>
}

// CHECK-LABEL: @rounding_that_does_nothing
// CHECK:         %[[NEG:.*]] = opmath.neg
// CHECK-NEXT:    opmath.exp %[[NEG]]
func.func @rounding_that_does_nothing(%x: tensor<8xbf16>) -> tensor<8xbf16> {
  %0 = opmath.neg %x : (tensor<8xbf16>) -> tensor<8xbf16>
  %1 = opmath.exp %0 : (tensor<8xbf16>) -> tensor<8xbf16>
  return %1 : tensor<8xbf16>
}

// CHECK-LABEL: @users_rounding_stays
// CHECK-NEXT:    opmath.cast %arg0 : tensor<8xf32> to tensor<8xbf16>
// CHECK-NEXT:    opmath.widen
func.func @users_rounding_stays(%x: tensor<8xf32>) -> tensor<8xbf16> {
  %0 = opmath.cast %x : tensor<8xf32> to tensor<8xbf16>
  %1 = opmath.exp %0 : (tensor<8xbf16>) -> tensor<8xbf16>
  return %1 : tensor<8xbf16>
}

// CHECK-LABEL: @exact_round_trip
// CHECK-NEXT:    return %arg0
func.func @exact_round_trip(%x: tensor<8xf16>) -> tensor<8xf16> {
  %0 = opmath.cast %x : tensor<8xf16> to tensor<8xf64>
  %1 = opmath.cast %0 : tensor<8xf64> to tensor<8xf16>
  return %1 : tensor<8xf16>
}

// CHECK-LABEL: @neither_holds_the_other
// CHECK-COUNT-2: opmath.cast
func.func @neither_holds_the_other(%x: tensor<8xf16>) -> tensor<8xf16> {
  %0 = opmath.cast %x : tensor<8xf16> to tensor<8xbf16>
  %1 = opmath.cast %0 : tensor<8xbf16> to tensor<8xf16>
  return %1 : tensor<8xf16>
}

// The narrow value is stored anyway. A reader of the wide one might have both stored.
// CHECK-LABEL: @narrow_value_is_needed
// CHECK:         %[[NEG:.*]] = opmath.neg
// CHECK-NEXT:    %[[ROUNDED:.*]] = opmath.narrow %[[NEG]]
// EAGER-NEXT:    %[[WIDE:.*]] = opmath.widen %[[ROUNDED]]
// EAGER-NEXT:    opmath.exp %[[WIDE]]
// FUSED-NEXT:    opmath.exp %[[NEG]]
func.func @narrow_value_is_needed(%x: tensor<8xbf16>) -> (tensor<8xbf16>, tensor<8xbf16>) {
  %0 = opmath.neg %x : (tensor<8xbf16>) -> tensor<8xbf16>
  %1 = opmath.exp %0 : (tensor<8xbf16>) -> tensor<8xbf16>
  return %0, %1 : tensor<8xbf16>, tensor<8xbf16>
}
