// RUN: opmath-opt %s --opmath-to-linalg | FileCheck %s --implicit-check-not='= opmath.'
// Stock MLIR takes the result.
// RUN: opmath-opt %s --opmath-to-linalg | mlir-opt --one-shot-bufferize=allow-return-allocs-from-loops --convert-linalg-to-loops -o /dev/null
// RUN: opmath-opt %s --opmath-to-linalg --canonicalize --linalg-fuse-elementwise-ops | FileCheck %s --check-prefix=FUSED

// CHECK-LABEL: @dynamic_broadcast
// CHECK:         tensor.dim %arg0
// CHECK:         linalg.generic
// CHECK:           arith.addf
func.func @dynamic_broadcast(%x: tensor<?x1xf32>, %y: tensor<4xf32>) -> tensor<?x4xf32> {
  %0 = opmath.add %x, %y : (tensor<?x1xf32>, tensor<4xf32>) -> tensor<?x4xf32>
  return %0 : tensor<?x4xf32>
}

// CHECK-LABEL: @unsigned(%arg0: tensor<4xi8>) -> tensor<4xi8>
// CHECK:         cf.assert %{{.*}}, "integer division by zero"
// CHECK-NEXT:    arith.divui
func.func @unsigned(%x: tensor<4xui8>) -> tensor<4xui8> {
  %0 = opmath.trunc_divide %x, %x : (tensor<4xui8>, tensor<4xui8>) -> tensor<4xui8>
  return %0 : tensor<4xui8>
}

// The weight is decoded inside the product. Its blocks split K in two loops.
// CHECK-LABEL: @product
// CHECK:         linalg.generic {{.*}}["parallel", "reduction", "reduction", "parallel"]
// CHECK-SAME:      tensor<3x2x32xf32>, tensor<2x32x5xi8>, tensor<2x1x5xf32>
// CHECK:           arith.sitofp
// CHECK-NEXT:      arith.mulf
// CHECK-NEXT:      arith.mulf
// CHECK-NEXT:      arith.addf
func.func @product(%x: tensor<3x64xf32>, %q: tensor<64x5xi8>, %s: tensor<2x5xf32>) -> tensor<3x5xf32> {
  %w = opmath.dequantize %q, %s : (tensor<64x5xi8>, tensor<2x5xf32>) -> tensor<64x5xf32>
  %0 = opmath.matmul %x, %w : (tensor<3x64xf32>, tensor<64x5xf32>) -> tensor<3x5xf32>
  return %0 : tensor<3x5xf32>
}

// Both of eager's roundings survive upstream's folders.
// FUSED-LABEL: @integer_to_bf16
// FUSED:         arith.sitofp %{{.*}} : i32 to f32
// FUSED:         arith.truncf %{{.*}} : f32 to bf16
// FUSED-NEXT:    arith.extf
func.func @integer_to_bf16(%x: tensor<4xi32>) -> tensor<4xf32> {
  %0 = opmath.cast %x : tensor<4xi32> to tensor<4xbf16>
  %1 = opmath.cast %0 : tensor<4xbf16> to tensor<4xf32>
  return %1 : tensor<4xf32>
}

// CHECK-LABEL: @indexing
// CHECK:         cf.assert %{{.*}}, "index out of range for a dimension of size 6"
// CHECK:         tensor.extract %arg0
// CHECK:         scf.for
// CHECK:           tensor.insert
func.func @indexing(%x: tensor<6x4xf32>, %rows: tensor<3xi64>) -> tensor<6x4xf32> {
  %r = opmath.reshape %rows : (tensor<3xi64>) -> tensor<3x1xi64>
  %c = opmath.iota {dim = 0} : () -> tensor<4xi64>
  %0 = opmath.gather %x, %r, %c : (tensor<6x4xf32>, tensor<3x1xi64>, tensor<4xi64>) -> tensor<3x4xf32>
  %1 = opmath.scatter sum %x, %rows, %0 : (tensor<6x4xf32>, tensor<3xi64>, tensor<3x4xf32>) -> tensor<6x4xf32>
  return %1 : tensor<6x4xf32>
}

// CHECK-LABEL: @attention
// CHECK:         arith.maximumf
// CHECK:         math.exp
// CHECK:         arith.divf
// CHECK-NEXT:    arith.truncf
func.func @attention(%q: tensor<3x?x8xf16>, %k: tensor<1x?x8xf16>, %mask: tensor<1x1x?xf16>) -> tensor<3x?x8xf16> {
  %0 = opmath.attention %q, %k, %k, %mask {scale = 0.5, causal}
      : (tensor<3x?x8xf16>, tensor<1x?x8xf16>, tensor<1x?x8xf16>, tensor<1x1x?xf16>) -> tensor<3x?x8xf16>
  return %0 : tensor<3x?x8xf16>
}

// CHECK-LABEL: @unsigned_in_a_loop
// CHECK:         scf.for {{.*}} -> (tensor<4xi8>)
func.func @unsigned_in_a_loop(%x: tensor<4xui8>, %count: index) -> tensor<4xui8> {
  %0 = scf.for %i = %count to %count step %count iter_args(%sum = %x) -> tensor<4xui8> {
    %1 = opmath.add %sum, %x : (tensor<4xui8>, tensor<4xui8>) -> tensor<4xui8>
    scf.yield %1 : tensor<4xui8>
  }
  return %0 : tensor<4xui8>
}

// CHECK-LABEL: @static_to_dynamic_shape
// CHECK:         %[[ANY:.*]] = tensor.cast %arg0 : tensor<8xf32> to tensor<?xf32>
// CHECK-NEXT:    tensor.expand_shape %[[ANY]]
func.func @static_to_dynamic_shape(%x: tensor<8xf32>, %rows: index) -> tensor<?x4xf32> {
  %0 = opmath.reshape %x, %rows : (tensor<8xf32>, index) -> tensor<?x4xf32>
  return %0 : tensor<?x4xf32>
}

// CHECK-LABEL: @sparse_unsigned
// CHECK:         arith.constant sparse<0, -56> : tensor<4xi8>
func.func @sparse_unsigned() -> tensor<4xui8> {
  %0 = opmath.constant sparse<0, 200> : tensor<4xui8>
  return %0 : tensor<4xui8>
}
