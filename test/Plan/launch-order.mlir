// RUN: opmath-opt %s --opmath-to-cpu=cpu=haswell | FileCheck %s

// CHECK: llvm.func @kernel_0({{.*}} opmath_plan.prefetch = array<i64: 1, 1, 2048>

// The second product of %x moves up to the first, past the one that must wait for that.
// CHECK-LABEL: opmath_plan.entry @shared_input
// CHECK-NEXT:    launch @{{.*}} [#opmath_plan.slot<input 0 + 0>, #opmath_plan.slot<input 1 + 0>, {{.*}}]{{$}}
// CHECK-NEXT:    launch @{{.*}} [#opmath_plan.slot<input 0 + 0>, #opmath_plan.slot<input 3 + 0>, {{.*}}] {concurrent}
// CHECK-NEXT:    launch @{{.*}} [#opmath_plan.slot<workspace 0 + 0>, {{.*}}]{{$}}
func.func @shared_input(%x: tensor<1x32xf32>, %u: tensor<16x32xf32>, %v: tensor<16x8xf32>, %w: tensor<32x4xf32>)
    -> (tensor<1x8xf32>, tensor<1x4xf32>) {
  %t = opmath.permute %u {dims = array<i64: 1, 0>} : (tensor<16x32xf32>) -> tensor<32x16xf32>
  %0 = opmath.matmul %x, %t : (tensor<1x32xf32>, tensor<32x16xf32>) -> tensor<1x16xf32>
  %1 = opmath.matmul %0, %v : (tensor<1x16xf32>, tensor<16x8xf32>) -> tensor<1x8xf32>
  %2 = opmath.matmul %x, %w : (tensor<1x32xf32>, tensor<32x4xf32>) -> tensor<1x4xf32>
  return %1, %2 : tensor<1x8xf32>, tensor<1x4xf32>
}

// An argument is overwritten only once its readers are done.
// CHECK-LABEL: opmath_plan.entry @update
// CHECK:         launch @{{.*}} [#opmath_plan.slot<workspace 0 + 0>, #opmath_plan.slot<input 0 + 0>]{{$}}
func.func @update(%x: tensor<8xf32>, %y: tensor<8xf32>) -> (tensor<8xf32>, tensor<8xf32> {opmath.updates = 0}) {
  %0 = opmath.neg %x : (tensor<8xf32>) -> tensor<8xf32>
  return %0, %y : tensor<8xf32>, tensor<8xf32>
}
