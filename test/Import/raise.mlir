// RUN: opmath-opt %s --opmath-raise | FileCheck %s
// RUN: opmath-opt %s --opmath-to-linalg='exclude=arith.sitofp' --canonicalize | FileCheck %s --check-prefix=NARROW \
// RUN:   --implicit-check-not='constant dense<[{{.*}} : tensor<2x4x{{b?f(16|32)}}>'

// CHECK-LABEL: @arith_on_tensors
// CHECK-DAG:     %[[CODES:.*]] = arith.constant {{.*}} : tensor<2x4xi8>
// CHECK-DAG:     %[[SCALE:.*]] = opmath.constant dense<2.500000e-01> : tensor<1x1xf32>
// CHECK:         %[[WEIGHT:.*]] = opmath.dequantize %[[CODES]], %[[SCALE]]
// CHECK-NEXT:    return %[[WEIGHT]]
// NARROW-LABEL: @arith_on_tensors
// NARROW:         arith.constant {{.*}} : tensor<2x4xi8>
func.func @arith_on_tensors() -> tensor<2x4xf32> {
  %codes = arith.constant dense<[[1, 2, 3, 4], [-1, -2, -3, -4]]> : tensor<2x4xi8>
  %scale = arith.constant dense<0.25> : tensor<2x4xf32>
  %0 = arith.sitofp %codes : tensor<2x4xi8> to tensor<2x4xf32>
  %1 = arith.mulf %0, %scale : tensor<2x4xf32>
  return %1 : tensor<2x4xf32>
}

// Two codes share a byte until they are lowered.
// CHECK-LABEL: @generic_with_groups
// CHECK:         %[[BYTES:.*]] = opmath.constant {{.*}} : tensor<2x2x1xui8>
// CHECK:         %[[CODES:.*]] = opmath.unpack %[[BYTES]] {values = dense<[0, 1, 2, 3, 4, 5, 6, 7, 8, 9,
// CHECK:         opmath.dequantize %[[CODES]], {{.*}} : (tensor<2x2x2xi8>, tensor<2x2x1xf16>, tensor<2x2x1xf16>)
// CHECK-NOT:     linalg
// NARROW-LABEL: @generic_with_groups
// NARROW:         %[[CODES:.*]] = arith.constant {{.*}} : tensor<2x2x2xi4>
// NARROW:         linalg.generic {{.*}} ins(%[[CODES]],
// NARROW:           arith.extui %{{.*}} : i4 to i8
func.func @generic_with_groups(%scales: tensor<2x2xf16>) -> tensor<2x2x2xf16> {
  %codes = arith.constant dense<[[[0, 1], [2, 3]], [[15, 14], [13, 12]]]> : tensor<2x2x2xi4>
  %empty = tensor.empty() : tensor<2x2x2xf16>
  %0 = linalg.generic {iterator_types = ["parallel", "parallel", "parallel"], indexing_maps = [
      affine_map<(n, g, k) -> (n, g, k)>, affine_map<(n, g, k) -> (n, g)>, affine_map<(n, g, k) -> (n, g, k)>]}
      ins(%codes, %scales : tensor<2x2x2xi4>, tensor<2x2xf16>) outs(%empty : tensor<2x2x2xf16>) {
  ^bb0(%code: i4, %scale: f16, %out: f16):
    %eight = arith.constant 8.0 : f16
    %wide = arith.extui %code : i4 to i32
    %float = arith.uitofp %wide : i32 to f16
    %centered = arith.subf %float, %eight : f16
    %weight = arith.mulf %centered, %scale : f16
    linalg.yield %weight : f16
  } -> tensor<2x2x2xf16>
  return %0 : tensor<2x2x2xf16>
}

// CHECK-LABEL: @argument_of_four_bits
// CHECK:         %[[CODES:.*]] = arith.extf %arg0 : tensor<2x4xf4E2M1FN> to tensor<2x4xf8E4M3FN>
// CHECK-NEXT:    opmath.cast %[[CODES]] : tensor<2x4xf8E4M3FN> to tensor<2x4xbf16>
func.func @argument_of_four_bits(%codes: tensor<2x4xf4E2M1FN>) -> tensor<2x4xbf16> {
  %0 = arith.extf %codes : tensor<2x4xf4E2M1FN> to tensor<2x4xbf16>
  return %0 : tensor<2x4xbf16>
}

// CHECK-LABEL: @odd_number_of_nibbles
// CHECK:         %[[BYTES:.*]] = opmath.constant dense<[241, 3]> : tensor<2xui8>
// CHECK-NEXT:    %[[PAIRS:.*]] = opmath.unpack %[[BYTES]]
// CHECK-NEXT:    opmath.slice %[[PAIRS]] {dim = 0 : i64, end = 3 : i64, start = 0 : i64
func.func @odd_number_of_nibbles() -> tensor<3xf32> {
  %codes = arith.constant dense<[1, -1, 3]> : tensor<3xi4>
  %0 = arith.sitofp %codes : tensor<3xi4> to tensor<3xf32>
  return %0 : tensor<3xf32>
}

!per_row = tensor<2x4x!quant.uniform<u8:f32:0, {0.5:128, 0.25:7}>>

// CHECK-LABEL: @quant_and_product
// CHECK-DAG:     %[[SCALE:.*]] = opmath.constant dense<{{\[\[}}5.000000e-01], [2.500000e-01]]>
// CHECK-DAG:     %[[ZERO:.*]] = opmath.constant dense<{{\[\[}}128], [7]]> : tensor<2x1xui8>
// CHECK:         %[[STORED:.*]] = quant.scast %arg1
// CHECK-NEXT:    %[[CODES:.*]] = opmath.bitcast %[[STORED]]
// CHECK-NEXT:    %[[WEIGHT:.*]] = opmath.dequantize %[[CODES]], %[[SCALE]], %[[ZERO]]
// CHECK-NEXT:    %[[PRODUCT:.*]] = opmath.matmul %arg0, %[[WEIGHT]]
// CHECK-NEXT:    %[[SUM:.*]] = opmath.add %[[PRODUCT]], %arg2
// CHECK-NEXT:    return %[[SUM]]
func.func @quant_and_product(%x: tensor<3x2xf32>, %codes: !per_row, %bias: tensor<3x4xf32>) -> tensor<3x4xf32> {
  %0 = quant.dcast %codes : !per_row to tensor<2x4xf32>
  %1 = linalg.matmul ins(%x, %0 : tensor<3x2xf32>, tensor<2x4xf32>) outs(%bias : tensor<3x4xf32>) -> tensor<3x4xf32>
  return %1 : tensor<3x4xf32>
}

// CHECK-LABEL: @tosa
// CHECK-NEXT:    %[[WEIGHT:.*]] = opmath.dequantize %arg0, %arg1, %arg2
// CHECK-NEXT:    return %[[WEIGHT]]
func.func @tosa(%codes: tensor<2x4xi8>, %scale: tensor<2x1xf32>, %zero: tensor<2x1xf32>) -> tensor<2x4xf32> {
  %shift = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %0 = tosa.cast %codes : (tensor<2x4xi8>) -> tensor<2x4xf32>
  %1 = tosa.sub %0, %zero : (tensor<2x4xf32>, tensor<2x1xf32>) -> tensor<2x4xf32>
  %2 = tosa.mul %1, %scale, %shift : (tensor<2x4xf32>, tensor<2x1xf32>, tensor<1xi8>) -> tensor<2x4xf32>
  return %2 : tensor<2x4xf32>
}

// CHECK-LABEL: @plain_floats_stay
// CHECK-NEXT:    linalg.matmul
func.func @plain_floats_stay(%x: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %0 = linalg.matmul ins(%x, %x : tensor<2x2xf32>, tensor<2x2xf32>) outs(%x : tensor<2x2xf32>) -> tensor<2x2xf32>
  return %0 : tensor<2x2xf32>
}

// Our cast would round twice, or saturate.
// CHECK-LABEL: @other_roundings_stay
// CHECK:         arith.truncf {{.*}} : tensor<4xf64> to tensor<4xf16>
// CHECK:         arith.truncf {{.*}} : tensor<4xf16> to tensor<4xf8E4M3FN>
func.func @other_roundings_stay(%codes: tensor<4xi8>, %scale: tensor<4xf64>)
    -> (tensor<4xf16>, tensor<4xf8E4M3FN>) {
  %0 = arith.sitofp %codes : tensor<4xi8> to tensor<4xf64>
  %1 = arith.mulf %0, %scale : tensor<4xf64>
  %2 = arith.truncf %1 : tensor<4xf64> to tensor<4xf16>
  %3 = arith.sitofp %codes : tensor<4xi8> to tensor<4xf16>
  %4 = arith.truncf %3 : tensor<4xf16> to tensor<4xf8E4M3FN>
  return %2, %4 : tensor<4xf16>, tensor<4xf8E4M3FN>
}

// What cannot be raised is still not widened.
// CHECK-LABEL: @three_bits_stay
// CHECK:         arith.sitofp {{.*}} : tensor<2x4xi3> to tensor<2x4xf32>
// CHECK-NEXT:    arith.mulf
// NARROW-LABEL: @three_bits_stay
// NARROW:         %[[CODES:.*]] = arith.constant {{.*}} : tensor<2x4xi3>
// NARROW:         linalg.generic {{.*}} ins(%[[CODES]] :
func.func @three_bits_stay() -> tensor<2x4xf32> {
  %codes = arith.constant dense<[[0, 1, 2, 3], [-1, -2, -3, -4]]> : tensor<2x4xi3>
  %scale = arith.constant dense<0.25> : tensor<2x4xf32>
  %0 = arith.sitofp %codes : tensor<2x4xi3> to tensor<2x4xf32>
  %1 = arith.mulf %0, %scale : tensor<2x4xf32>
  return %1 : tensor<2x4xf32>
}
