// RUN: opmath-opt %s --opmath-to-nvvm=chip=sm_90a --split-input-file | FileCheck %s

// Both products become parts of one kernel, and their tensor maps follow their slots.
// CHECK:      llvm.func @[[BOTH:[a-z_0-9]*]](
// CHECK-SAME:   opmath_plan.tasks = array<i64: 3>
// CHECK-SAME:   opmath_plan.tensor_maps = [{{.*}}slot = 0 {{.*}}slot = 1 {{.*}}slot = 3 {{.*}}slot = 4
// CHECK-NOT:  llvm.func
// CHECK:      opmath_plan.entry @shared_input
// CHECK-NEXT:   launch @[[BOTH]] [#opmath_plan.slot<input 0 + 0>, #opmath_plan.slot<input 1 + 0>, #opmath_plan.slot<output 0 + 0>,
// CHECK-SAME:     #opmath_plan.slot<input 0 + 0>, #opmath_plan.slot<input 2 + 0>, #opmath_plan.slot<output 1 + 0>]
// CHECK-NEXT: }
func.func @shared_input(%x: tensor<16x64xbf16>, %u: tensor<128x64xbf16>, %v: tensor<64x64xbf16>)
    -> (tensor<16x128xbf16>, tensor<16x64xbf16>) {
  %ut = opmath.permute %u {dims = array<i64: 1, 0>} : (tensor<128x64xbf16>) -> tensor<64x128xbf16>
  %vt = opmath.permute %v {dims = array<i64: 1, 0>} : (tensor<64x64xbf16>) -> tensor<64x64xbf16>
  %0 = opmath.matmul %x, %ut : (tensor<16x64xbf16>, tensor<64x128xbf16>) -> tensor<16x128xbf16>
  %1 = opmath.matmul %x, %vt : (tensor<16x64xbf16>, tensor<64x64xbf16>) -> tensor<16x64xbf16>
  return %0, %1 : tensor<16x128xbf16>, tensor<16x64xbf16>
}

// -----

// Only the narrow product splits K over a cluster. The other's 128 blocks fill whole clusters.
// CHECK:      llvm.func
// CHECK-SAME:   nvvm.cluster_dim = array<i32: 2, 1, 1>
// CHECK-SAME:   opmath_plan.tasks = array<i64: 130>
// CHECK:      opmath_plan.entry @one_cluster
// CHECK-NEXT:   launch
// CHECK-NEXT: }
func.func @one_cluster(%x: tensor<1x2048xbf16>, %u: tensor<2048x2048xbf16>, %v: tensor<16x2048xbf16>)
    -> (tensor<1x2048xbf16>, tensor<1x16xbf16>) {
  %ut = opmath.permute %u {dims = array<i64: 1, 0>} : (tensor<2048x2048xbf16>) -> tensor<2048x2048xbf16>
  %vt = opmath.permute %v {dims = array<i64: 1, 0>} : (tensor<16x2048xbf16>) -> tensor<2048x16xbf16>
  %0 = opmath.matmul %x, %ut : (tensor<1x2048xbf16>, tensor<2048x2048xbf16>) -> tensor<1x2048xbf16>
  %1 = opmath.matmul %x, %vt : (tensor<1x2048xbf16>, tensor<2048x16xbf16>) -> tensor<1x16xbf16>
  return %0, %1 : tensor<1x2048xbf16>, tensor<1x16xbf16>
}

// -----

// These blocks have different numbers of threads.
// CHECK-LABEL: opmath_plan.entry @unlike
// CHECK-NEXT:    launch
// CHECK-NEXT:    launch {{.*}} {concurrent}
func.func @unlike(%x: tensor<2x8192xf32>, %y: tensor<8xf32>) -> (tensor<2x1xf32>, tensor<8xf32>) {
  %0 = opmath.sum %x {dim = array<i64: 1>} : (tensor<2x8192xf32>) -> tensor<2x1xf32>
  %1 = opmath.neg %y : (tensor<8xf32>) -> tensor<8xf32>
  return %0, %1 : tensor<2x1xf32>, tensor<8xf32>
}

// -----

// An argument is overwritten only once its readers are done.
// CHECK-LABEL: opmath_plan.entry @update
// CHECK:         launch @{{.*}} [#opmath_plan.slot<workspace 0 + 0>, #opmath_plan.slot<input 0 + 0>]{{$}}
func.func @update(%x: tensor<8xf32>, %y: tensor<8xf32>) -> (tensor<8xf32>, tensor<8xf32> {opmath.updates = 0}) {
  %0 = opmath.neg %x : (tensor<8xf32>) -> tensor<8xf32>
  return %0, %y : tensor<8xf32>, tensor<8xf32>
}
