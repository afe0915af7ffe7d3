// RUN: opmath-opt %s --opmath-lower-generate | FileCheck %s

// A product computes its weight, and the caller needs it stored.
// CHECK-LABEL: @two_readers
// CHECK:         %[[BYTES:.*]] = tensor.bitcast %arg1 : tensor<8x4xui8> to tensor<8x4xi8>
// CHECK:         %[[STORED:.*]] = linalg.generic
// CHECK:           %[[K:.*]] = linalg.index 0
// CHECK:           %[[N:.*]] = linalg.index 1
// CHECK:           tensor.extract %[[BYTES]][%[[K]], %[[N]]]
// CHECK:         %[[W:.*]] = opmath_plan.generate
// CHECK:         %[[Y:.*]] = opmath_plan.product %arg0, %[[W]]
// CHECK:         return %[[Y]], %[[STORED]]
func.func @two_readers(%x: tensor<1x8xf32>, %codes: tensor<8x4xui8>) -> (tensor<1x4xf32>, tensor<8x4xf32>) {
  %w = opmath_plan.generate %codes along 1 {
  ^bb0(%k: index, %n: index, %c: tensor<8x4xi8>):
    %code = tensor.extract %c[%k, %n] : tensor<8x4xi8>
    %value = arith.uitofp %code : i8 to f32
    opmath_plan.yield %value : f32
  } : (tensor<8x4xui8>) -> tensor<8x4xf32>
  %y = opmath_plan.product %x, %w : (tensor<1x8xf32>, tensor<8x4xf32>) -> tensor<1x4xf32>
  return %y, %w : tensor<1x4xf32>, tensor<8x4xf32>
}
