// RUN: opmath-opt %s --opmath-cpu-prepare-sorts --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: @long_rows
// CHECK-NEXT:    %[[Y:.*]] = opmath_plan.sort_rows %arg0 : (tensor<4x65xi32>) -> tensor<4x5xi64>
// CHECK-NEXT:    return %[[Y]]
func.func @long_rows(%keys: tensor<4x65xi32>) -> tensor<4x5xi64> {
  %0 = opmath.argsort %keys : (tensor<4x65xi32>) -> tensor<4x5xi64>
  return %0 : tensor<4x5xi64>
}

// CHECK-LABEL: @dynamic_rows
// CHECK-NEXT:    opmath_plan.sort_rows %arg1 {opmath.sizes = [affine_map<()[s0] -> (s0, 5)>]}
func.func @dynamic_rows(%n: index, %keys: tensor<?x100xi64> {opmath.sizes = affine_map<()[n] -> (n, 100)>})
    -> tensor<?x5xi64> {
  %0 = opmath.argsort %keys : (tensor<?x100xi64>) -> tensor<?x5xi64>
  return %0 : tensor<?x5xi64>
}

// Short rows, empty results, unknown sizes, and positions that do not fit i32.
// CHECK-LABEL: @left_to_linalg
// CHECK-NOT:     sort_rows
func.func @left_to_linalg(%short: tensor<4x64xi32>, %long: tensor<4x65xi32>, %none: tensor<0x65xi32>,
                          %unknown: tensor<?x65xi32>, %huge: tensor<2147483648xi32>) {
  %0 = opmath.argsort %short : (tensor<4x64xi32>) -> tensor<4x64xi64>
  %1 = opmath.argsort %long : (tensor<4x65xi32>) -> tensor<4x0xi64>
  %2 = opmath.argsort %none : (tensor<0x65xi32>) -> tensor<0x65xi64>
  %3 = opmath.argsort %unknown : (tensor<?x65xi32>) -> tensor<?x65xi64>
  %4 = opmath.argsort %huge : (tensor<2147483648xi32>) -> tensor<1xi64>
  return
}
