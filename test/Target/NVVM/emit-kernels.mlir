// RUN: opmath-opt %s --opmath-outline-kernels --opmath-plan-memory=alignment=16 --opmath-nvvm-emit-kernels | FileCheck %s
// RUN: opmath-opt %s --opmath-outline-kernels --opmath-plan-memory=alignment=1 --opmath-nvvm-emit-kernels | FileCheck %s --check-prefix=UNALIGNED
// RUN: not opmath-opt %s --opmath-outline-kernels --opmath-nvvm-emit-kernels=chip=sm_75 2>&1 | FileCheck %s --check-prefix=UNKNOWN

// UNKNOWN:       unknown chip 'sm_75': opmath has sm_80, sm_89, sm_90 and sm_90a
// UNALIGNED-NOT: vector.load

// CHECK-LABEL: func.func private @kernel_0(
// CHECK-SAME:    opmath_plan.grain = 512
// CHECK-SAME:    opmath_plan.tasks = array<i64: 8>
// CHECK:         gpu.block_id x
// CHECK:         vector.load {{.*}} {alignment = 16 : i64} : memref<32768xf32>, vector<4xf32>
// CHECK-COUNT-5: gpu.shuffle xor
// CHECK:         memref.store {{.*}} #gpu.address_space<workgroup>
// CHECK:         gpu.barrier
// CHECK-COUNT-4: gpu.shuffle xor
func.func @row_sums(%x: tensor<8x4096xf32>, %init: tensor<8xf32>) -> tensor<8xf32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>],
                       iterator_types = ["parallel", "reduction"]}
      ins(%x : tensor<8x4096xf32>) outs(%init : tensor<8xf32>) {
  ^bb0(%element: f32, %sum: f32):
    %1 = arith.addf %sum, %element : f32
    linalg.yield %1 : f32
  } -> tensor<8xf32>
  return %0 : tensor<8xf32>
}
