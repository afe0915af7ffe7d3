// RUN: opmath-opt %s --opmath-cpu-prepare-products=cpu=haswell --cse --mlir-print-local-scope | FileCheck %s

module attributes {opmath.activations = "int8"} {
  // Products that share an input share its rounding.
  // CHECK-LABEL: @frozen
  // CHECK:         opmath_plan.pack {{.*}} depth = 2>
  // CHECK:         opmath.amax {{.*}} -> tensor<64x4x1xf32>
  // CHECK:         %[[CODES:.*]] = opmath.reshape {{.*}} -> tensor<64x128xi8>
  // CHECK:         %[[SCALES:.*]] = opmath.reshape {{.*}} -> tensor<64x4xf32>
  // CHECK:         opmath_plan.product %[[CODES]], %{{.*}} lhs_scale %[[SCALES]]
  // CHECK-NOT:     opmath.amax
  // CHECK:         opmath_plan.product %[[CODES]], %{{.*}} lhs_scale %[[SCALES]]
  func.func @frozen(%x: tensor<64x128xf32>, %v: tensor<128x32xi8> {opmath.frozen}, %w: tensor<128x32xi8> {opmath.frozen})
      -> (tensor<64x32xf32>, tensor<64x32xf32>) {
    %0 = opmath.fused_matmul %x, %v : (tensor<64x128xf32>, tensor<128x32xi8>) -> tensor<64x32xf32>
    %1 = opmath.fused_matmul %x, %w : (tensor<64x128xf32>, tensor<128x32xi8>) -> tensor<64x32xf32>
    return %0, %1 : tensor<64x32xf32>, tensor<64x32xf32>
  }

  // CHECK-LABEL: @not_packed
  // CHECK-NEXT:    opmath_plan.product %arg0, %arg1 :
  func.func @not_packed(%x: tensor<64x128xf32>, %w: tensor<128x32xi8>) -> tensor<64x32xf32> {
    %0 = opmath.fused_matmul %x, %w : (tensor<64x128xf32>, tensor<128x32xi8>) -> tensor<64x32xf32>
    return %0 : tensor<64x32xf32>
  }
}
