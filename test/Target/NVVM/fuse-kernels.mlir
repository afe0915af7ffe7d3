// RUN: opmath-opt %s --opmath-to-nvvm --split-input-file --mlir-print-ir-after=opmath-nvvm-fuse-kernels \
// RUN:   -o /dev/null 2>&1 | FileCheck %s --implicit-check-not=call --implicit-check-not=linalg.generic

// The norm comes before both products, and one epilogue reads them.
// CHECK:       linalg.generic {{.*}} "reduction"
// CHECK:       %[[NORMED:.*]] = linalg.generic
// CHECK:       %[[GATE:.*]] = opmath_plan.product %[[NORMED]],
// CHECK:       %[[UP:.*]] = opmath_plan.product %[[NORMED]],
// CHECK:       linalg.generic {{.*}} ins(%[[GATE]], %[[UP]] :
// CHECK:         math.tanh
// CHECK:         arith.mulf
// CHECK-LABEL: func @norm_and_gate(
// CHECK:         call
func.func @norm_and_gate(%x: tensor<2x256xf16>, %u: tensor<64x256xf16>, %v: tensor<64x256xf16>) -> tensor<2x64xf16> {
  %sum = opmath.sum %x {dim = array<i64: 1>} : (tensor<2x256xf16>) -> tensor<2x1xf16>
  %h = opmath.div %x, %sum : (tensor<2x256xf16>, tensor<2x1xf16>) -> tensor<2x256xf16>
  %ut = opmath.permute %u {dims = array<i64: 1, 0>} : (tensor<64x256xf16>) -> tensor<256x64xf16>
  %vt = opmath.permute %v {dims = array<i64: 1, 0>} : (tensor<64x256xf16>) -> tensor<256x64xf16>
  %0 = opmath.matmul %h, %ut : (tensor<2x256xf16>, tensor<256x64xf16>) -> tensor<2x64xf16>
  %1 = opmath.tanh %0 : (tensor<2x64xf16>) -> tensor<2x64xf16>
  %2 = opmath.matmul %h, %vt : (tensor<2x256xf16>, tensor<256x64xf16>) -> tensor<2x64xf16>
  %3 = opmath.mul %1, %2 : (tensor<2x64xf16>, tensor<2x64xf16>) -> tensor<2x64xf16>
  return %3 : tensor<2x64xf16>
}

// -----

// Each product gets a copy of the prologue.
// CHECK:       linalg.generic
// CHECK:       opmath_plan.product
// CHECK:       linalg.generic
// CHECK:       opmath_plan.product
// CHECK-LABEL: func @two_readers(
// CHECK-COUNT-2: call @{{.*}}(%arg0,
func.func @two_readers(%x: tensor<2x256xf32>, %u: tensor<64x256xf32>, %v: tensor<32x256xf32>)
    -> (tensor<2x64xf32>, tensor<2x32xf32>) {
  %h = opmath.neg %x : (tensor<2x256xf32>) -> tensor<2x256xf32>
  %ut = opmath.permute %u {dims = array<i64: 1, 0>} : (tensor<64x256xf32>) -> tensor<256x64xf32>
  %vt = opmath.permute %v {dims = array<i64: 1, 0>} : (tensor<32x256xf32>) -> tensor<256x32xf32>
  %0 = opmath.matmul %h, %ut : (tensor<2x256xf32>, tensor<256x64xf32>) -> tensor<2x64xf32>
  %1 = opmath.matmul %h, %vt : (tensor<2x256xf32>, tensor<256x32xf32>) -> tensor<2x32xf32>
  return %0, %1 : tensor<2x64xf32>, tensor<2x32xf32>
}

// -----

// Too many blocks would repeat this prologue.
// CHECK:       linalg.generic
// CHECK-LABEL: func @many_columns(
// CHECK-COUNT-2: call
func.func @many_columns(%x: tensor<1x4096xf32>, %w: tensor<131072x4096xf32>) -> tensor<1x131072xf32> {
  %h = opmath.neg %x : (tensor<1x4096xf32>) -> tensor<1x4096xf32>
  %t = opmath.permute %w {dims = array<i64: 1, 0>} : (tensor<131072x4096xf32>) -> tensor<4096x131072xf32>
  %0 = opmath.matmul %h, %t : (tensor<1x4096xf32>, tensor<4096x131072xf32>) -> tensor<1x131072xf32>
  return %0 : tensor<1x131072xf32>
}

// -----

// A weight that is dense along N is staged, and only a stream has a prologue.
// CHECK:       linalg.generic
// CHECK-LABEL: func @staged(
// CHECK-COUNT-2: call
func.func @staged(%x: tensor<2x256xf32>, %w: tensor<256x64xf32>) -> tensor<2x64xf32> {
  %h = opmath.neg %x : (tensor<2x256xf32>) -> tensor<2x256xf32>
  %0 = opmath.matmul %h, %w : (tensor<2x256xf32>, tensor<256x64xf32>) -> tensor<2x64xf32>
  return %0 : tensor<2x64xf32>
}

// -----

// A prologue's results stay in shared memory, so no other op may need them.
// CHECK:       linalg.generic
// CHECK-LABEL: func @returned(
// CHECK-COUNT-2: call
func.func @returned(%x: tensor<2x256xf32>, %w: tensor<64x256xf32>) -> (tensor<2x256xf32>, tensor<2x64xf32>) {
  %h = opmath.neg %x : (tensor<2x256xf32>) -> tensor<2x256xf32>
  %t = opmath.permute %w {dims = array<i64: 1, 0>} : (tensor<64x256xf32>) -> tensor<256x64xf32>
  %0 = opmath.matmul %h, %t : (tensor<2x256xf32>, tensor<256x64xf32>) -> tensor<2x64xf32>
  return %h, %0 : tensor<2x256xf32>, tensor<2x64xf32>
}

// -----

// The sums of two products with many rows do not fit in registers.
// CHECK:       linalg.generic
// CHECK-LABEL: func @many_rows(
// CHECK-COUNT-2: call
func.func @many_rows(%x: tensor<65x32xf32>, %u: tensor<32x65xf32>, %v: tensor<32x65xf32>) -> tensor<65x65xf32> {
  %0 = opmath.matmul %x, %u : (tensor<65x32xf32>, tensor<32x65xf32>) -> tensor<65x65xf32>
  %1 = opmath.matmul %x, %v : (tensor<65x32xf32>, tensor<32x65xf32>) -> tensor<65x65xf32>
  %2 = opmath.mul %0, %1 : (tensor<65x65xf32>, tensor<65x65xf32>) -> tensor<65x65xf32>
  return %2 : tensor<65x65xf32>
}

// -----

// A block has the same tile of both products, but this epilogue reads different ones.
// CHECK:       linalg.generic
// CHECK-LABEL: func @transposed(
// CHECK-COUNT-2: call
func.func @transposed(%x: tensor<32x32xf32>, %u: tensor<32x32xf32>, %v: tensor<32x32xf32>) -> tensor<32x32xf32> {
  %0 = opmath.matmul %x, %u : (tensor<32x32xf32>, tensor<32x32xf32>) -> tensor<32x32xf32>
  %t = opmath.permute %0 {dims = array<i64: 1, 0>} : (tensor<32x32xf32>) -> tensor<32x32xf32>
  %1 = opmath.matmul %x, %v : (tensor<32x32xf32>, tensor<32x32xf32>) -> tensor<32x32xf32>
  %2 = opmath.mul %t, %1 : (tensor<32x32xf32>, tensor<32x32xf32>) -> tensor<32x32xf32>
  return %2 : tensor<32x32xf32>
}
