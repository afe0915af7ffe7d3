// RUN: opmath-opt %s --opmath-inline-operands --mlir-print-local-scope | FileCheck %s

// Two reshapes become one quotient and one remainder, and the shift is sure to be in range.
// CHECK-LABEL: @fields_of_words
// CHECK:         %[[W:.*]] = opmath_plan.generate %arg1 along 1 {
// CHECK-NEXT:    ^bb0(%[[K:.*]]: index, %[[N:.*]]: index, %[[WORDS:.*]]: tensor<8x64xi32>):
// CHECK:           %[[ROW:.*]] = arith.divui %[[K]], %c8
// CHECK:           tensor.extract %[[WORDS]][%[[ROW]], %[[N]]]
// CHECK:           arith.remui %[[K]], %c8
// CHECK-NOT:       arith.select
// CHECK:         } : (tensor<8x64xi32>) -> tensor<64x64xi32>
// CHECK-NEXT:    opmath.fused_matmul %arg0, %[[W]]
func.func @fields_of_words(%x: tensor<1x64xf32>, %words: tensor<8x64xi32>) -> tensor<1x64xf32> {
  %places = opmath.iota {dim = 0} : () -> tensor<8x1xi64>
  %narrow = opmath.cast %places : tensor<8x1xi64> to tensor<8x1xi32>
  %apart = opmath.reshape %words : (tensor<8x64xi32>) -> tensor<8x1x64xi32>
  %shifted = opmath.bitwise_right_shift %apart, %narrow : (tensor<8x1x64xi32>, tensor<8x1xi32>) -> tensor<8x8x64xi32>
  %w = opmath.reshape %shifted : (tensor<8x8x64xi32>) -> tensor<64x64xi32>
  %y = opmath.fused_matmul %x, %w : (tensor<1x64xf32>, tensor<64x64xi32>) -> tensor<1x64xf32>
  return %y : tensor<1x64xf32>
}

// The codes lie along K. An index that may be out of range keeps its check.
// CHECK-LABEL: @codebook
// CHECK:         opmath_plan.generate %arg2, %arg1 along 0
// CHECK:           opmath.guard {{.*}}"index out of range for a dimension of size 200"
func.func @codebook(%x: tensor<1x64xf32>, %book: tensor<200xf32>, %codes: tensor<32x64xui8>) -> tensor<1x32xf32> {
  %index = opmath.cast %codes : tensor<32x64xui8> to tensor<32x64xi64>
  %rows = opmath.gather %book, %index : (tensor<200xf32>, tensor<32x64xi64>) -> tensor<32x64xf32>
  %w = opmath.permute %rows {dims = array<i64: 1, 0>} : (tensor<32x64xf32>) -> tensor<64x32xf32>
  %y = opmath.fused_matmul %x, %w : (tensor<1x64xf32>, tensor<64x32xf32>) -> tensor<1x32xf32>
  return %y : tensor<1x32xf32>
}

// CHECK-LABEL: @merged_adapter
// CHECK:         opmath_plan.generate %arg1, %arg2, %arg3
// CHECK:           scf.for
// CHECK:         opmath.fused_matmul
// CHECK-NOT:     opmath.fused_matmul
func.func @merged_adapter(%x: tensor<1x64xf32>, %q: tensor<64x64xi8>, %a: tensor<64x4xf32>, %b: tensor<4x64xf32>)
    -> tensor<1x64xf32> {
  %wide = opmath.cast %q : tensor<64x64xi8> to tensor<64x64xf32>
  %change = opmath.fused_matmul %a, %b : (tensor<64x4xf32>, tensor<4x64xf32>) -> tensor<64x64xf32>
  %w = opmath.add %wide, %change : (tensor<64x64xf32>, tensor<64x64xf32>) -> tensor<64x64xf32>
  %y = opmath.fused_matmul %x, %w : (tensor<1x64xf32>, tensor<64x64xf32>) -> tensor<1x64xf32>
  return %y : tensor<1x64xf32>
}

// CHECK-LABEL: @weight_on_the_left
// CHECK:         %[[X:.*]] = opmath.permute %arg0
// CHECK:         %[[W:.*]] = opmath_plan.generate %arg1 along 0
// CHECK:         %[[Y:.*]] = opmath.fused_matmul %[[X]], %[[W]]
// CHECK:         opmath.permute %[[Y]]
func.func @weight_on_the_left(%x: tensor<64x2xf32>, %q: tensor<32x64xi8>) -> tensor<32x2xf32> {
  %wide = opmath.cast %q : tensor<32x64xi8> to tensor<32x64xf32>
  %w = opmath.tanh %wide : (tensor<32x64xf32>) -> tensor<32x64xf32>
  %y = opmath.fused_matmul %w, %x : (tensor<32x64xf32>, tensor<64x2xf32>) -> tensor<32x2xf32>
  return %y : tensor<32x2xf32>
}

// CHECK-LABEL: @cache
// CHECK:         %[[K:.*]] = opmath_plan.generate %arg1
// CHECK:         %[[V:.*]] = opmath_plan.generate %arg1
// CHECK:         opmath.attention %arg0, %[[K]], %[[V]]
func.func @cache(%q: tensor<1x16xf32>, %codes: tensor<40x16xf8E4M3FN>) -> tensor<1x16xf32> {
  %k = opmath.cast %codes : tensor<40x16xf8E4M3FN> to tensor<40x16xf32>
  %y = opmath.attention %q, %k, %k {scale = 1.0} : (tensor<1x16xf32>, tensor<40x16xf32>, tensor<40x16xf32>) -> tensor<1x16xf32>
  return %y : tensor<1x16xf32>
}

// CHECK-LABEL: @no_wider_than_its_data
// CHECK-NOT:     opmath_plan.generate
func.func @no_wider_than_its_data(%x: tensor<1x64xf32>, %k: tensor<64x64xf32>) -> tensor<1x64xf32> {
  %w = opmath.tanh %k : (tensor<64x64xf32>) -> tensor<64x64xf32>
  %y = opmath.fused_matmul %x, %w : (tensor<1x64xf32>, tensor<64x64xf32>) -> tensor<1x64xf32>
  return %y : tensor<1x64xf32>
}
