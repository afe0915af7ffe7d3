// DEFINE: %{outline} = opmath-opt %s --opmath-widen --opmath-decompose --opmath-sink-dequantize \
// DEFINE:   --opmath-fuse-dequantize --opmath-cpu-prepare-products --cse \
// DEFINE:   --opmath-convert-to-linalg=keep-kernel-ops \
// DEFINE:   --opmath-fuse-linalg --opmath-resolve-views --opmath-outline-kernels
// RUN: %{outline} | FileCheck %s
// RUN: %{outline} --opmath-plan-memory | FileCheck %s --check-prefix=PLAN

// Bias, ReLU and the next quantize are the product's epilogue.
// CHECK-LABEL: func.func private @kernel_0
// CHECK:         opmath_plan.product {{.*}}tensor<16x8xf8E4M3FN>
// CHECK:         linalg.generic
// CHECK:           arith.addf
// CHECK:           arith.select
// CHECK:           arith.divf
// CHECK:           arith.truncf %{{.*}} : f32 to f8E4M3FN
// CHECK-LABEL: func.func @layer
// CHECK:         call @kernel_0
// CHECK-NEXT:    return
// The weight is read in place, transposed.
// PLAN:        func.func private @kernel_0({{.*}}tensor<16x8xf8E4M3FN> {opmath_plan.strides = array<i64: 1, 16>}
// PLAN:        opmath_plan.entry @layer {{.*}} workspace = 0
func.func @layer(%x: tensor<4x16xf32>, %q: tensor<8x16xf8E4M3FN>, %s: tensor<f32>, %bias: tensor<8xf32>)
    -> tensor<4x8xf8E4M3FN> {
  %one = arith.constant 1 : i64
  %w = opmath.dequantize %q, %s : (tensor<8x16xf8E4M3FN>, tensor<f32>) -> tensor<8x16xf32>
  %t = opmath.permute %w {dims = array<i64: 1, 0>} : (tensor<8x16xf32>) -> tensor<16x8xf32>
  %y = opmath.addmm %bias, %x, %t, %one, %one
      : (tensor<8xf32>, tensor<4x16xf32>, tensor<16x8xf32>, i64, i64) -> tensor<4x8xf32>
  %r = opmath.relu %y : (tensor<4x8xf32>) -> tensor<4x8xf32>
  %0 = opmath.quantize divide %r, %s {min = -448.0, max = 448.0}
      : (tensor<4x8xf32>, tensor<f32>) -> tensor<4x8xf8E4M3FN>
  return %0 : tensor<4x8xf8E4M3FN>
}

// CHECK-LABEL: func.func @softmax
// CHECK-COUNT-1: call @kernel
// CHECK-NEXT:    return
func.func @softmax(%x: tensor<4x64xf16>) -> tensor<4x64xf16> {
  %0 = opmath.softmax %x {dim = array<i64: 1>} : (tensor<4x64xf16>) -> tensor<4x64xf16>
  return %0 : tensor<4x64xf16>
}

// One kernel serves all four, and two buffers take turns.
// PLAN-LABEL: opmath_plan.entry @chain
// PLAN-SAME:    workspace = 512
// PLAN-NEXT:    launch @[[K:kernel_[0-9]+]] [{{.*}}, #opmath_plan.slot<workspace 0 + 0>]
// PLAN-NEXT:    launch @[[K]] [{{.*}}, #opmath_plan.slot<workspace 0 + 256>]
// PLAN-NEXT:    launch @[[K]] [{{.*}}, #opmath_plan.slot<workspace 0 + 0>]
// PLAN-NEXT:    launch @[[K]] [{{.*}}, #opmath_plan.slot<output 0 + 0>]
!matrix = tensor<8x8xf32>
func.func @chain(%x: !matrix, %w: !matrix) -> !matrix {
  %0 = opmath.matmul %x, %w : (!matrix, !matrix) -> !matrix
  %1 = opmath.matmul %0, %w : (!matrix, !matrix) -> !matrix
  %2 = opmath.matmul %1, %w : (!matrix, !matrix) -> !matrix
  %3 = opmath.matmul %2, %w : (!matrix, !matrix) -> !matrix
  return %3 : !matrix
}

// The parts are computed in their places.
// PLAN-LABEL: opmath_plan.entry @concatenation
// PLAN-NEXT:    launch {{.*}} #opmath_plan.slot<output 0 + 0>]
// PLAN-NEXT:    launch {{.*}} #opmath_plan.slot<output 0 + 32>] {concurrent}
// PLAN-NEXT:  }
func.func @concatenation(%x: tensor<8x8xf32>) -> tensor<8x16xf32> {
  %0 = opmath.neg %x : (tensor<8x8xf32>) -> tensor<8x8xf32>
  %1 = opmath.abs %x : (tensor<8x8xf32>) -> tensor<8x8xf32>
  %2 = opmath.cat %0, %1 {dim = 1} : (tensor<8x8xf32>, tensor<8x8xf32>) -> tensor<8x16xf32>
  return %2 : tensor<8x16xf32>
}

// Each takes only the symbol that it needs, and so one kernel serves both.
// PLAN-LABEL: opmath_plan.entry @dynamic
// PLAN-NEXT:    launch @[[K:kernel_[0-9]+]] [#opmath_plan.slot<input 0 + 0>, #opmath_plan.slot<input 2 + 0>, #opmath_plan.slot<output 0
// PLAN-NEXT:    launch @[[K]] [#opmath_plan.slot<input 1 + 0>, #opmath_plan.slot<input 3 + 0>, #opmath_plan.slot<output 1
func.func @dynamic(%m: index, %n: index, %x: tensor<?xf32> {opmath.sizes = affine_map<()[m, n] -> (m)>},
                   %y: tensor<?xf32> {opmath.sizes = affine_map<()[m, n] -> (n)>}) -> (tensor<?xf32>, tensor<?xf32>) {
  %0 = opmath.neg %x : (tensor<?xf32>) -> tensor<?xf32>
  %1 = opmath.neg %y : (tensor<?xf32>) -> tensor<?xf32>
  return %0, %1 : tensor<?xf32>, tensor<?xf32>
}
