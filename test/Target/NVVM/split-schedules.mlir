// RUN: opmath-opt %s --opmath-nvvm-prepare-products --opmath-outline-kernels --opmath-plan-memory=alignment=16 \
// RUN:   --opmath-nvvm-split-schedules | FileCheck %s

#few = #opmath_plan.schedule<kind = stream, max_rows = 4, tile_m = 4>
#many = #opmath_plan.schedule<kind = staged, tile_m = 32>

// CHECK-DAG: #[[FEW:.*]] = affine_map<()[s0] -> (0, s0, 4)>
// CHECK-DAG: #[[MANY:.*]] = affine_map<()[s0] -> (5, s0, s0)>
// CHECK:     func.func private @[[STREAM:[a-z_0-9]*]]({{.*}}opmath_plan.condition = #[[FEW]]
// CHECK:       schedules = [#opmath_plan.schedule<kind = stream, tile_m = 4>]
// CHECK:     func.func private @[[STAGED:[a-z_0-9]*]]({{.*}}opmath_plan.condition = #[[MANY]]
// CHECK:       schedules = [#opmath_plan.schedule<kind = staged, tile_m = 32>]
// CHECK:     opmath_plan.entry @any_rows
// CHECK-NEXT:  launch @[[STREAM]]
// CHECK-NEXT:  launch @[[STAGED]]
func.func @any_rows(%m: index, %x: tensor<?x8xf32> {opmath.sizes = affine_map<()[m] -> (m, 8)>}, %w: tensor<8x8xf32>)
    -> tensor<?x8xf32> {
  %0 = opmath.fused_matmul %x, %w {opmath_plan.schedules = [#few, #many]}
      : (tensor<?x8xf32>, tensor<8x8xf32>) -> tensor<?x8xf32>
  return %0 : tensor<?x8xf32>
}

// With static rows, only the schedule that they take is left.
// CHECK-NOT: opmath_plan.condition
// CHECK:       schedules = [#opmath_plan.schedule<kind = stream, tile_m = 4>]
// CHECK-NOT:   schedules
// CHECK:     opmath_plan.entry @three_rows
// CHECK-NEXT:  launch
// CHECK-NEXT: }
func.func @three_rows(%x: tensor<3x8xf32>, %w: tensor<8x8xf32>) -> tensor<3x8xf32> {
  %0 = opmath.fused_matmul %x, %w {opmath_plan.schedules = [#few, #many]}
      : (tensor<3x8xf32>, tensor<8x8xf32>) -> tensor<3x8xf32>
  return %0 : tensor<3x8xf32>
}
