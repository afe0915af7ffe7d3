// RUN: opmath-opt %s --opmath-convert-to-linalg --mlir-print-local-scope \
// RUN:   | FileCheck %s --enable-var-scope

// clamp(round(x * (1 / scale)) + zero, min, max)
// CHECK-LABEL: @quantize_round_then_shift(
// CHECK:         linalg.generic {{.*}} ins(%arg0, %arg1, %arg2 :
// CHECK-NEXT:    ^bb0(%[[X:.*]]: f32, %[[SCALE:.*]]: f32, %[[ZERO:.*]]: i8, %{{.*}}: i8):
// CHECK-NEXT:      %[[ONE:.*]] = arith.constant 1.000000e+00 : f32
// CHECK-NEXT:      %[[RECIPROCAL:.*]] = arith.divf %[[ONE]], %[[SCALE]] : f32
// CHECK-NEXT:      %[[SCALED:.*]] = arith.mulf %[[X]], %[[RECIPROCAL]] : f32
// CHECK-NEXT:      %[[ROUNDED:.*]] = math.roundeven %[[SCALED]] : f32
// CHECK-NEXT:      %[[SHIFT:.*]] = arith.sitofp %[[ZERO]] : i8 to f32
// CHECK-NEXT:      %[[SHIFTED:.*]] = arith.addf %[[ROUNDED]], %[[SHIFT]] : f32
// CHECK-NEXT:      %[[MIN:.*]] = arith.constant -1.280000e+02 : f32
// CHECK-NEXT:      %[[TOO_LOW:.*]] = arith.cmpf ogt, %[[MIN]], %[[SHIFTED]] : f32
// CHECK-NEXT:      %[[RAISED:.*]] = arith.select %[[TOO_LOW]], %[[MIN]], %[[SHIFTED]] : f32
// CHECK-NEXT:      %[[MAX:.*]] = arith.constant 1.270000e+02 : f32
// CHECK-NEXT:      %[[TOO_HIGH:.*]] = arith.cmpf olt, %[[MAX]], %[[RAISED]] : f32
// CHECK-NEXT:      %[[CLAMPED:.*]] = arith.select %[[TOO_HIGH]], %[[MAX]], %[[RAISED]] : f32
// CHECK-NEXT:      %[[ABS:.*]] = math.absf %[[CLAMPED]] : f32
// CHECK-NEXT:      %[[LIMIT:.*]] = arith.constant 2.14748365E+9 : f32
// CHECK-NEXT:      %[[FITS:.*]] = arith.cmpf olt, %[[ABS]], %[[LIMIT]] : f32
// CHECK-NEXT:      %[[LEAST:.*]] = arith.constant -2.14748365E+9 : f32
// CHECK-NEXT:      %[[SAFE:.*]] = arith.select %[[FITS]], %[[CLAMPED]], %[[LEAST]] : f32
// CHECK-NEXT:      %[[INTEGER:.*]] = arith.fptosi %[[SAFE]] : f32 to i32
// CHECK-NEXT:      %[[RESULT:.*]] = arith.trunci %[[INTEGER]] : i32 to i8
// CHECK-NEXT:      linalg.yield %[[RESULT]] : i8
func.func @quantize_round_then_shift(%x: tensor<8xf32>, %scale: tensor<f32>, %zero: tensor<i8>)
    -> tensor<8xi8> {
  %0 = opmath.quantize round_then_shift %x, %scale, %zero {min = -128.0, max = 127.0}
      : (tensor<8xf32>, tensor<f32>, tensor<i8>) -> tensor<8xi8>
  return %0 : tensor<8xi8>
}

// clamp(round(x * (1 / scale) + zero), min, max)
// CHECK-LABEL: @quantize_shift_then_round(
// CHECK:         linalg.generic {{.*}} ins(%arg0, %arg1, %arg2 :
// CHECK-NEXT:    ^bb0(%[[X:.*]]: f32, %[[SCALE:.*]]: f32, %[[ZERO:.*]]: i8, %{{.*}}: i8):
// CHECK-NEXT:      %[[ONE:.*]] = arith.constant 1.000000e+00 : f32
// CHECK-NEXT:      %[[RECIPROCAL:.*]] = arith.divf %[[ONE]], %[[SCALE]] : f32
// CHECK-NEXT:      %[[SCALED:.*]] = arith.mulf %[[X]], %[[RECIPROCAL]] : f32
// CHECK-NEXT:      %[[SHIFT:.*]] = arith.sitofp %[[ZERO]] : i8 to f32
// CHECK-NEXT:      %[[SHIFTED:.*]] = arith.addf %[[SCALED]], %[[SHIFT]] : f32
// CHECK-NEXT:      %[[ROUNDED:.*]] = math.roundeven %[[SHIFTED]] : f32
// CHECK-NEXT:      %[[ZERO:.*]] = arith.constant 0.000000e+00 : f32
// CHECK-NEXT:      %[[TOO_LOW:.*]] = arith.cmpf ogt, %[[ZERO]], %[[ROUNDED]] : f32
// CHECK-NEXT:      %[[RAISED:.*]] = arith.select %[[TOO_LOW]], %[[ZERO]], %[[ROUNDED]] : f32
// CHECK-NEXT:      %[[MAX:.*]] = arith.constant 2.550000e+02 : f32
// CHECK-NEXT:      %[[TOO_HIGH:.*]] = arith.cmpf olt, %[[MAX]], %[[RAISED]] : f32
// CHECK-NEXT:      %[[CLAMPED:.*]] = arith.select %[[TOO_HIGH]], %[[MAX]], %[[RAISED]] : f32
// CHECK-NEXT:      %[[ABS:.*]] = math.absf %[[CLAMPED]] : f32
// CHECK-NEXT:      %[[LIMIT:.*]] = arith.constant 2.14748365E+9 : f32
// CHECK-NEXT:      %[[FITS:.*]] = arith.cmpf olt, %[[ABS]], %[[LIMIT]] : f32
// CHECK-NEXT:      %[[LEAST:.*]] = arith.constant -2.14748365E+9 : f32
// CHECK-NEXT:      %[[SAFE:.*]] = arith.select %[[FITS]], %[[CLAMPED]], %[[LEAST]] : f32
// CHECK-NEXT:      %[[INTEGER:.*]] = arith.fptosi %[[SAFE]] : f32 to i32
// CHECK-NEXT:      %[[RESULT:.*]] = arith.trunci %[[INTEGER]] : i32 to i8
// CHECK-NEXT:      linalg.yield %[[RESULT]] : i8
func.func @quantize_shift_then_round(%x: tensor<8xf32>, %scale: tensor<f32>, %zero: tensor<i8>)
    -> tensor<8xui8> {
  %0 = opmath.quantize shift_then_round %x, %scale, %zero {min = 0.0, max = 255.0}
      : (tensor<8xf32>, tensor<f32>, tensor<i8>) -> tensor<8xui8>
  return %0 : tensor<8xui8>
}

// clamp(x / scale, min, max), which only the cast rounds
// CHECK-LABEL: @quantize_divide(
// CHECK:         linalg.generic {{.*}} ins(%arg0, %arg1 :
// CHECK-NEXT:    ^bb0(%[[X:.*]]: f32, %[[SCALE:.*]]: f32, %{{.*}}: f8E5M2):
// CHECK-NEXT:      %[[SCALED:.*]] = arith.divf %[[X]], %[[SCALE]] : f32
// CHECK-NEXT:      %[[MIN:.*]] = arith.constant -4.480000e+02 : f32
// CHECK-NEXT:      %[[TOO_LOW:.*]] = arith.cmpf ogt, %[[MIN]], %[[SCALED]] : f32
// CHECK-NEXT:      %[[RAISED:.*]] = arith.select %[[TOO_LOW]], %[[MIN]], %[[SCALED]] : f32
// CHECK-NEXT:      %[[MAX:.*]] = arith.constant 4.480000e+02 : f32
// CHECK-NEXT:      %[[TOO_HIGH:.*]] = arith.cmpf olt, %[[MAX]], %[[RAISED]] : f32
// CHECK-NEXT:      %[[CLAMPED:.*]] = arith.select %[[TOO_HIGH]], %[[MAX]], %[[RAISED]] : f32
// CHECK-NEXT:      %[[RESULT:.*]] = arith.truncf %[[CLAMPED]] : f32 to f8E5M2
// CHECK-NEXT:      linalg.yield %[[RESULT]] : f8E5M2
func.func @quantize_divide(%x: tensor<8xf32>, %scale: tensor<f32>) -> tensor<8xf8E5M2> {
  %0 = opmath.quantize divide %x, %scale {min = -448.0, max = 448.0}
      : (tensor<8xf32>, tensor<f32>) -> tensor<8xf8E5M2>
  return %0 : tensor<8xf8E5M2>
}

// The reciprocal is rounded to the scale's type, and the factors and their product to
// `product_type`.
// CHECK-LABEL: @quantize_product_type(
// CHECK:         linalg.generic {{.*}} ins(%arg0, %arg1 :
// CHECK-NEXT:    ^bb0(%[[X:.*]]: f32, %[[SCALE:.*]]: f16, %{{.*}}: f8E5M2):
// CHECK-NEXT:      %[[X_BF16:.*]] = arith.truncf %[[X]] : f32 to bf16
// CHECK-NEXT:      %[[DIVISOR:.*]] = arith.extf %[[SCALE]] : f16 to f32
// CHECK-NEXT:      %[[ONE:.*]] = arith.constant 1.000000e+00 : f32
// CHECK-NEXT:      %[[RECIPROCAL:.*]] = arith.divf %[[ONE]], %[[DIVISOR]] : f32
// CHECK-NEXT:      %[[RECIPROCAL_F16:.*]] = arith.truncf %[[RECIPROCAL]] : f32 to f16
// CHECK-NEXT:      %[[RECIPROCAL_F32:.*]] = arith.extf %[[RECIPROCAL_F16]] : f16 to f32
// CHECK-NEXT:      %[[RECIPROCAL_BF16:.*]] = arith.truncf %[[RECIPROCAL_F32]] : f32 to bf16
// CHECK-NEXT:      %[[LHS:.*]] = arith.extf %[[X_BF16]] : bf16 to f32
// CHECK-NEXT:      %[[RHS:.*]] = arith.extf %[[RECIPROCAL_BF16]] : bf16 to f32
// CHECK-NEXT:      %[[PRODUCT:.*]] = arith.mulf %[[LHS]], %[[RHS]] : f32
// CHECK-NEXT:      %[[PRODUCT_BF16:.*]] = arith.truncf %[[PRODUCT]] : f32 to bf16
// CHECK-NEXT:      %[[SCALED:.*]] = arith.extf %[[PRODUCT_BF16]] : bf16 to f32
// CHECK-NEXT:      %[[ROUNDED:.*]] = math.roundeven %[[SCALED]] : f32
func.func @quantize_product_type(%x: tensor<8xf32>, %scale: tensor<f16>) -> tensor<8xf8E5M2> {
  %0 = opmath.quantize round_then_shift %x, %scale {min = -448.0, max = 448.0, product_type = bf16}
      : (tensor<8xf32>, tensor<f16>) -> tensor<8xf8E5M2>
  return %0 : tensor<8xf8E5M2>
}

// (q - zero) * scale
// CHECK-LABEL: @dequantize(
// CHECK:         %[[VALUES:.*]] = linalg.generic
// CHECK-SAME:        -> (d0, d1)>{{.*}} -> (d0, 0)>{{.*}} -> (d0, 0)>{{.*}} -> (d0, d1)>
// CHECK-SAME:        ins(%arg0, %arg1, %arg2 :
// CHECK-NEXT:    ^bb0(%[[Q:.*]]: i8, %[[SCALE:.*]]: f32, %[[ZERO:.*]]: i8, %{{.*}}: f32):
// CHECK-NEXT:      %[[CODE:.*]] = arith.sitofp %[[Q]] : i8 to f32
// CHECK-NEXT:      %[[SHIFT:.*]] = arith.sitofp %[[ZERO]] : i8 to f32
// CHECK-NEXT:      %[[DIFFERENCE:.*]] = arith.subf %[[CODE]], %[[SHIFT]] : f32
// CHECK-NEXT:      %[[VALUE:.*]] = arith.mulf %[[DIFFERENCE]], %[[SCALE]] : f32
// CHECK-NEXT:      linalg.yield %[[VALUE]] : f32
// CHECK:         return %[[VALUES]] :
func.func @dequantize(%q: tensor<4x8xi8>, %scale: tensor<4x1xf32>, %zero: tensor<4x1xi8>)
    -> tensor<4x8xf32> {
  %0 = opmath.dequantize %q, %scale, %zero
      : (tensor<4x8xi8>, tensor<4x1xf32>, tensor<4x1xi8>) -> tensor<4x8xf32>
  return %0 : tensor<4x8xf32>
}

// Blocks split their dimension in two loops.
// CHECK-LABEL: @dequantize_blocks(
// CHECK:         %[[CODES:.*]] = tensor.expand_shape %arg0 {{\[\[}}0], [1, 2]]
// CHECK-SAME:        output_shape [4, 2, 4] :
// CHECK-NEXT:    %[[SCALES:.*]] = tensor.expand_shape %arg1 {{\[\[}}0], [1, 2]]
// CHECK-SAME:        output_shape [4, 2, 1] :
// CHECK:         %[[VALUES:.*]] = linalg.generic
// CHECK-SAME:        -> (d0, d1, d2)>{{.*}} -> (d0, d1, 0)>{{.*}} -> (d0, d1, d2)>
// CHECK-SAME:        ins(%[[CODES]], %[[SCALES]] :
// CHECK-NEXT:    ^bb0(%[[Q:.*]]: i8, %[[SCALE:.*]]: f32, %{{.*}}: f32):
// CHECK-NEXT:      %[[CODE:.*]] = arith.uitofp %[[Q]] : i8 to f32
// CHECK-NEXT:      %[[VALUE:.*]] = arith.mulf %[[CODE]], %[[SCALE]] : f32
// CHECK-NEXT:      linalg.yield %[[VALUE]] : f32
// CHECK:         %[[RESULT:.*]] = tensor.collapse_shape %[[VALUES]] {{\[\[}}0], [1, 2]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @dequantize_blocks(%q: tensor<4x8xui8>, %scale: tensor<4x2xf32>) -> tensor<4x8xf32> {
  %0 = opmath.dequantize %q, %scale : (tensor<4x8xui8>, tensor<4x2xf32>) -> tensor<4x8xf32>
  return %0 : tensor<4x8xf32>
}

// Each step computes in f32 and is rounded, as a chain of eager ops would be.
// CHECK-LABEL: @dequantize_f16(
// CHECK:         linalg.generic {{.*}} ins(%arg0, %arg1, %arg2 :
// CHECK-NEXT:    ^bb0(%[[Q:.*]]: i8, %[[SCALE:.*]]: f16, %[[ZERO:.*]]: i8, %{{.*}}: f16):
// CHECK-NEXT:      %[[CODE:.*]] = arith.sitofp %[[Q]] : i8 to f32
// CHECK-NEXT:      %[[CODE_F16:.*]] = arith.truncf %[[CODE]] : f32 to f16
// CHECK-NEXT:      %[[SHIFT:.*]] = arith.sitofp %[[ZERO]] : i8 to f32
// CHECK-NEXT:      %[[SHIFT_F16:.*]] = arith.truncf %[[SHIFT]] : f32 to f16
// CHECK-NEXT:      %[[LHS:.*]] = arith.extf %[[CODE_F16]] : f16 to f32
// CHECK-NEXT:      %[[RHS:.*]] = arith.extf %[[SHIFT_F16]] : f16 to f32
// CHECK-NEXT:      %[[DIFFERENCE:.*]] = arith.subf %[[LHS]], %[[RHS]] : f32
// CHECK-NEXT:      %[[DIFFERENCE_F16:.*]] = arith.truncf %[[DIFFERENCE]] : f32 to f16
// CHECK-NEXT:      %[[WIDE:.*]] = arith.extf %[[DIFFERENCE_F16]] : f16 to f32
// CHECK-NEXT:      %[[WIDE_SCALE:.*]] = arith.extf %[[SCALE]] : f16 to f32
// CHECK-NEXT:      %[[PRODUCT:.*]] = arith.mulf %[[WIDE]], %[[WIDE_SCALE]] : f32
// CHECK-NEXT:      %[[RESULT:.*]] = arith.truncf %[[PRODUCT]] : f32 to f16
// CHECK-NEXT:      linalg.yield %[[RESULT]] : f16
func.func @dequantize_f16(%q: tensor<8xi8>, %scale: tensor<f16>, %zero: tensor<i8>)
    -> tensor<8xf16> {
  %0 = opmath.dequantize %q, %scale, %zero
      : (tensor<8xi8>, tensor<f16>, tensor<i8>) -> tensor<8xf16>
  return %0 : tensor<8xf16>
}

// The difference wraps.
// CHECK-LABEL: @dequantize_difference_type(
// CHECK:         linalg.generic {{.*}} ins(%arg0, %arg1, %arg2 :
// CHECK-NEXT:    ^bb0(%[[Q:.*]]: i8, %[[SCALE:.*]]: f32, %[[ZERO:.*]]: i8, %{{.*}}: f32):
// CHECK-NEXT:      %[[WRAPPED:.*]] = arith.subi %[[Q]], %[[ZERO]] : i8
// CHECK-NEXT:      %[[DIFFERENCE:.*]] = arith.sitofp %[[WRAPPED]] : i8 to f32
// CHECK-NEXT:      %[[RESULT:.*]] = arith.mulf %[[DIFFERENCE]], %[[SCALE]] : f32
// CHECK-NEXT:      linalg.yield %[[RESULT]] : f32
func.func @dequantize_difference_type(%q: tensor<8xi8>, %scale: tensor<f32>, %zero: tensor<i8>)
    -> tensor<8xf32> {
  %0 = opmath.dequantize %q, %scale, %zero {difference_type = i8}
      : (tensor<8xi8>, tensor<f32>, tensor<i8>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// A last loop of 2 picks the nibble. The table is two i64, from which a shift takes the byte:
// 0x0706050403020100 and 0x0F0E0D0C0B0A0908.
// CHECK-LABEL: @unpack(
// CHECK:         %[[PAIRS:.*]] = linalg.generic
// CHECK-SAME:        -> (d0)>{{.*}} -> (d0, d1)>
// CHECK-SAME:        ins(%arg0 :
// CHECK-NEXT:    ^bb0(%[[BYTE:.*]]: i8, %{{.*}}: i8):
// CHECK-NEXT:      %[[HALF:.*]] = linalg.index 1 : index
// CHECK-NEXT:      %[[C0:.*]] = arith.constant 0 : index
// CHECK-NEXT:      %[[IS_LOW:.*]] = arith.cmpi eq, %[[HALF]], %[[C0]] : index
// CHECK-NEXT:      %[[C4:.*]] = arith.constant 4 : i8
// CHECK-NEXT:      %[[HIGH:.*]] = arith.shrsi %[[BYTE]], %[[C4]] : i8
// CHECK-NEXT:      %[[CHOSEN:.*]] = arith.select %[[IS_LOW]], %[[BYTE]], %[[HIGH]] : i8
// CHECK-NEXT:      %[[C15:.*]] = arith.constant 15 : i8
// CHECK-NEXT:      %[[BITS:.*]] = arith.andi %[[CHOSEN]], %[[C15]] : i8
// CHECK-NEXT:      %[[NIBBLE:.*]] = arith.extsi %[[BITS]] : i8 to i64
// CHECK-NEXT:      %[[C8:.*]] = arith.constant 8 : i64
// CHECK-NEXT:      %[[IS_EARLY:.*]] = arith.cmpi slt, %[[NIBBLE]], %[[C8]] : i64
// CHECK-NEXT:      %[[EARLY:.*]] = arith.constant 506097522914230528 : i64
// CHECK-NEXT:      %[[LATE:.*]] = arith.constant 1084818905618843912 : i64
// CHECK-NEXT:      %[[TABLE:.*]] = arith.select %[[IS_EARLY]], %[[EARLY]], %[[LATE]] : i64
// CHECK-NEXT:      %[[C7:.*]] = arith.constant 7 : i64
// CHECK-NEXT:      %[[PLACE:.*]] = arith.andi %[[NIBBLE]], %[[C7]] : i64
// CHECK-NEXT:      %[[C8:.*]] = arith.constant 8 : i64
// CHECK-NEXT:      %[[SHIFT:.*]] = arith.muli %[[PLACE]], %[[C8]] : i64
// CHECK-NEXT:      %[[SHIFTED:.*]] = arith.shrui %[[TABLE]], %[[SHIFT]] : i64
// CHECK-NEXT:      %[[CODE:.*]] = arith.trunci %[[SHIFTED]] : i64 to i8
// CHECK-NEXT:      linalg.yield %[[CODE]] : i8
// CHECK:         %[[RESULT:.*]] = tensor.collapse_shape %[[PAIRS]] {{\[\[}}0, 1]] :
// CHECK-NEXT:    return %[[RESULT]] :
func.func @unpack(%bytes: tensor<4xui8>) -> tensor<8xi8> {
  %0 = opmath.unpack %bytes
      {values = dense<[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]> : tensor<16xi8>}
      : (tensor<4xui8>) -> tensor<8xi8>
  return %0 : tensor<8xi8>
}

// CHECK-LABEL: @unpack_high_first(
// CHECK:         linalg.generic {{.*}} ins(%arg0 :
// CHECK-NEXT:    ^bb0(%[[BYTE:.*]]: i8, %{{.*}}: f8E4M3FN):
// CHECK-NEXT:      %[[HALF:.*]] = linalg.index 1 : index
// CHECK-NEXT:      %[[C1:.*]] = arith.constant 1 : index
// CHECK-NEXT:      %[[IS_LOW:.*]] = arith.cmpi eq, %[[HALF]], %[[C1]] : index
// CHECK-NEXT:      %[[C4:.*]] = arith.constant 4 : i8
// CHECK-NEXT:      %[[HIGH:.*]] = arith.shrsi %[[BYTE]], %[[C4]] : i8
// CHECK-NEXT:      %[[CHOSEN:.*]] = arith.select %[[IS_LOW]], %[[BYTE]], %[[HIGH]] : i8
// CHECK:           %[[CODE:.*]] = arith.trunci %{{.*}} : i64 to i8
// CHECK-NEXT:      %[[RESULT:.*]] = arith.bitcast %[[CODE]] : i8 to f8E4M3FN
// CHECK-NEXT:      linalg.yield %[[RESULT]] : f8E4M3FN
func.func @unpack_high_first(%bytes: tensor<4xi8>) -> tensor<8xf8E4M3FN> {
  %0 = opmath.unpack %bytes {high_first, values = dense<1.0> : tensor<16xf8E4M3FN>}
      : (tensor<4xi8>) -> tensor<8xf8E4M3FN>
  return %0 : tensor<8xf8E4M3FN>
}
