// RUN: opmath-opt %s | opmath-opt | FileCheck %s
// RUN: opmath-opt %s --mlir-print-op-generic | opmath-opt | FileCheck %s
// RUN: opmath-opt %s --emit-bytecode | opmath-opt | FileCheck %s

// The verifier compares each declared type with the inferred one.
// CHECK-LABEL: @promotion
func.func @promotion(%h: tensor<4xf16>, %b: tensor<3x1xbf16>, %d: tensor<f64>, %i: tensor<4xi8>,
                     %u: tensor<4xui8>, %p: tensor<4xi1>, %real: f64, %whole: i64) {
  // CHECK: opmath.add %{{.*}}, %{{.*}} : (tensor<4xf16>, tensor<3x1xbf16>) -> tensor<3x4xf32>
  %0 = opmath.add %h, %b : (tensor<4xf16>, tensor<3x1xbf16>) -> tensor<3x4xf32>
  %1 = opmath.add %h, %d : (tensor<4xf16>, tensor<f64>) -> tensor<4xf16>
  %2 = opmath.add %i, %d : (tensor<4xi8>, tensor<f64>) -> tensor<4xf64>
  %3 = opmath.add %i, %u : (tensor<4xi8>, tensor<4xui8>) -> tensor<4xi16>
  %4 = opmath.mul %i, %real : (tensor<4xi8>, f64) -> tensor<4xf32>
  %5 = opmath.mul %i, %whole : (tensor<4xi8>, i64) -> tensor<4xi8>
  %6 = opmath.add %p, %whole : (tensor<4xi1>, i64) -> tensor<4xi64>
  %7 = opmath.div %i, %i : (tensor<4xi8>, tensor<4xi8>) -> tensor<4xf32>
  %8 = opmath.lt %h, %real : (tensor<4xf16>, f64) -> tensor<4xi1>
  %9 = opmath.sum %p {dim = array<i64: 0>} : (tensor<4xi1>) -> tensor<1xi64>
  return
}

// CHECK-LABEL: @dynamic
func.func @dynamic(%x: tensor<?x8xf16>, %w: tensor<8x3xf16>) -> tensor<?x3xf16> {
  // CHECK: opmath.matmul %{{.*}} -> tensor<?x3xf16>
  %0 = opmath.matmul %x, %w : (tensor<?x8xf16>, tensor<8x3xf16>) -> tensor<?x3xf16>
  return %0 : tensor<?x3xf16>
}

// CHECK-LABEL: @quantization
func.func @quantization(%x: tensor<4x64xbf16>, %s: tensor<4x2xbf16>, %z: tensor<4x2xi8>,
                        %a: tensor<3x4xf32>, %rows: tensor<4xi64>) {
  // CHECK: opmath.quantize shift_then_round %{{.*}} {max = 7.0{{.*}}, min = -8.0{{.*}}}
  %q = opmath.quantize shift_then_round %x, %s, %z {min = -8.0, max = 7.0}
      : (tensor<4x64xbf16>, tensor<4x2xbf16>, tensor<4x2xi8>) -> tensor<4x64xi8>
  // CHECK: opmath.dequantize %{{.*}} {difference_type = i32}
  %w = opmath.dequantize %q, %s, %z {difference_type = i32}
      : (tensor<4x64xi8>, tensor<4x2xbf16>, tensor<4x2xi8>) -> tensor<4x64xbf16>
  // CHECK: opmath.fused_matmul %{{.*}}, %{{.*}} scale %{{.*}} zero_point %
  %y = opmath.fused_matmul %a, %q scale %s zero_point %z
      : (tensor<3x4xf32>, tensor<4x64xi8>, tensor<4x2xbf16>, tensor<4x2xi8>) -> tensor<3x64xf32>
  // CHECK: opmath.scatter amax %
  %r = opmath.scatter amax %x, %rows, %w
      : (tensor<4x64xbf16>, tensor<4xi64>, tensor<4x64xbf16>) -> tensor<4x64xbf16>
  return
}
