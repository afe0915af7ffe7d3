// RUN: opmath-opt %s --opmath-to-cpu=cpu=haswell --mlir-print-ir-after=opmath-outline-kernels -o /dev/null 2>&1 | FileCheck %s

// Each product rounds its own sums, so that no kernel stores or reads f32.
// CHECK:     func.func private @kernel_0({{.*}}) -> tensor<32xbf16>
// CHECK:       opmath_plan.product
// CHECK:       math.tanh
// CHECK:     func.func private @kernel_1({{.*}}tensor<32xbf16>) -> tensor<32xbf16>
// CHECK:       opmath_plan.product
// CHECK-NOT: func.func private
func.func @gated(%x: tensor<1x8xbf16>, %gate: tensor<8x32xbf16>, %up: tensor<8x32xbf16>) -> tensor<1x32xbf16> {
  %0 = opmath.matmul %x, %gate : (tensor<1x8xbf16>, tensor<8x32xbf16>) -> tensor<1x32xbf16>
  %1 = opmath.tanh %0 : (tensor<1x32xbf16>) -> tensor<1x32xbf16>
  %2 = opmath.matmul %x, %up : (tensor<1x8xbf16>, tensor<8x32xbf16>) -> tensor<1x32xbf16>
  %3 = opmath.mul %1, %2 : (tensor<1x32xbf16>, tensor<1x32xbf16>) -> tensor<1x32xbf16>
  return %3 : tensor<1x32xbf16>
}
