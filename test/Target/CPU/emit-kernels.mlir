// RUN: opmath-opt %s --opmath-cpu-emit-kernels=cpu=haswell --canonicalize \
// RUN:   --split-input-file --verify-diagnostics | FileCheck %s

#map = affine_map<(i, j) -> (i, j)>

// Both loops become one, of four registers a step, and a tail of 8 + 4 + 2 + 1.
// CHECK-LABEL: @pointwise(%arg0: memref<111xf32>
// CHECK-SAME:    opmath_plan.tasks = array<i64: 1>
// CHECK:         scf.for %{{.*}} = %c0 to %c96 step %c32
// CHECK-NEXT:      vector.load {{.*}} vector<32xf32>
// CHECK-NEXT:      arith.negf
// CHECK-NEXT:      vector.store
// CHECK:         vector.maskedload
// CHECK-COUNT-4: vector.store
func.func @pointwise(%x: tensor<3x37xf32>) -> tensor<3x37xf32> attributes {opmath_plan.kernel} {
  %empty = tensor.empty() : tensor<3x37xf32>
  %0 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel"]}
      ins(%x : tensor<3x37xf32>) outs(%empty : tensor<3x37xf32>) {
  ^bb0(%in: f32, %out: f32):
    %1 = arith.negf %in : f32
    linalg.yield %1 : f32
  } -> tensor<3x37xf32>
  return %0 : tensor<3x37xf32>
}

// Few rows: the weight goes from memory to the multiply step.
// CHECK-LABEL: @streaming
// CHECK:         scf.for {{.*}} iter_args
// CHECK:           vector.load %arg1{{.*}} vector<16xi8>
// CHECK-NOT:       vector.store
// CHECK:           math.fma
func.func @streaming(%x: tensor<1x256xf32>, %w: tensor<256x64xf8E4M3FN> {opmath_plan.strides = array<i64: 1, 256>})
    -> tensor<1x64xf32> attributes {opmath_plan.kernel} {
  %0 = opmath_plan.product %x, %w : (tensor<1x256xf32>, tensor<256x64xf8E4M3FN>) -> tensor<1x64xf32>
  return %0 : tensor<1x64xf32>
}

// Many rows: it is transposed into a panel first, and 6 rows by 2 vectors are summed at once.
// CHECK-LABEL: @panel
// CHECK:           vector.load %arg1{{.*}} vector<8xi8>
// CHECK:           vector.shuffle
// CHECK:           vector.store
// CHECK:         :12 = scf.for
// CHECK-COUNT-12:  math.fma
func.func @panel(%x: tensor<96x256xf32>, %w: tensor<256x64xf8E4M3FN> {opmath_plan.strides = array<i64: 1, 256>})
    -> tensor<96x64xf32> attributes {opmath_plan.kernel} {
  %0 = opmath_plan.product %x, %w : (tensor<96x256xf32>, tensor<256x64xf8E4M3FN>) -> tensor<96x64xf32>
  return %0 : tensor<96x64xf32>
}

// -----

func.func @not_associative(%x: tensor<8xf32>, %start: tensor<f32>) -> tensor<f32>
    attributes {opmath_plan.kernel} {
  // expected-error @below {{is not a reduction that kernels support}}
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>],
                       iterator_types = ["reduction"]}
      ins(%x : tensor<8xf32>) outs(%start : tensor<f32>) {
  ^bb0(%in: f32, %out: f32):
    %1 = arith.divf %in, %out : f32
    linalg.yield %1 : f32
  } -> tensor<f32>
  return %0 : tensor<f32>
}
