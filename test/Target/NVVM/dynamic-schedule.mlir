// RUN: opmath-opt %s --opmath-nvvm-prepare-products --verify-diagnostics

func.func @main(%n: index, %x: tensor<4x8xf32>, %w: tensor<8x?xf32> {opmath.sizes = affine_map<()[n] -> (8, n)>})
    -> tensor<4x?xf32> {
  // expected-error @below {{takes no schedule: with these dynamic sizes it is a plain reduction}}
  %0 = opmath.fused_matmul %x, %w {opmath_plan.schedules = [#opmath_plan.schedule<kind = staged, tile_m = 4>]}
      : (tensor<4x8xf32>, tensor<8x?xf32>) -> tensor<4x?xf32>
  return %0 : tensor<4x?xf32>
}
