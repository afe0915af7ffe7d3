// RUN: opmath-opt %s --opmath-convert-to-linalg --mlir-print-local-scope \
// RUN:   | FileCheck %s --enable-var-scope

// CHECK-LABEL: @widen(
// CHECK:         linalg.generic {{.*}} ins(%arg0 :
// CHECK-NEXT:    ^bb0(%[[X:.*]]: f16, %{{.*}}: f32):
// CHECK-NEXT:      %[[RESULT:.*]] = arith.extf %[[X]] : f16 to f32
// CHECK-NEXT:      linalg.yield %[[RESULT]] : f32
func.func @widen(%x: tensor<8xf16>) -> tensor<8xf32> {
  %0 = opmath.widen %x : tensor<8xf16> to tensor<8xf32>
  return %0 : tensor<8xf32>
}

// CHECK-LABEL: @narrow(
// CHECK:         linalg.generic {{.*}} ins(%arg0 :
// CHECK-NEXT:    ^bb0(%[[X:.*]]: f32, %{{.*}}: bf16):
// CHECK-NEXT:      %[[RESULT:.*]] = arith.truncf %[[X]] : f32 to bf16
// CHECK-NEXT:      linalg.yield %[[RESULT]] : bf16
func.func @narrow(%x: tensor<8xf32>) -> tensor<8xbf16> {
  %0 = opmath.narrow %x : tensor<8xf32> to tensor<8xbf16>
  return %0 : tensor<8xbf16>
}

// CHECK-LABEL: @bitcast(
// CHECK:         linalg.generic {{.*}} ins(%arg0 :
// CHECK-NEXT:    ^bb0(%[[X:.*]]: i8, %{{.*}}: f8E4M3FN):
// CHECK-NEXT:      %[[RESULT:.*]] = arith.bitcast %[[X]] : i8 to f8E4M3FN
// CHECK-NEXT:      linalg.yield %[[RESULT]] : f8E4M3FN
func.func @bitcast(%x: tensor<8xui8>) -> tensor<8xf8E4M3FN> {
  %0 = opmath.bitcast %x : tensor<8xui8> to tensor<8xf8E4M3FN>
  return %0 : tensor<8xf8E4M3FN>
}

// CHECK-LABEL: @bitcast_to_unsigned(
// CHECK:         linalg.generic {{.*}} ins(%arg0 :
// CHECK-NEXT:    ^bb0(%[[X:.*]]: i8, %{{.*}}: i8):
// CHECK-NEXT:      linalg.yield %[[X]] : i8
func.func @bitcast_to_unsigned(%x: tensor<8xi8>) -> tensor<8xui8> {
  %0 = opmath.bitcast %x : tensor<8xi8> to tensor<8xui8>
  return %0 : tensor<8xui8>
}

// CHECK-LABEL: @cast_f32_to_f64(
// CHECK:         linalg.generic {{.*}} ins(%arg0 :
// CHECK-NEXT:    ^bb0(%[[X:.*]]: f32, %{{.*}}: f64):
// CHECK-NEXT:      %[[RESULT:.*]] = arith.extf %[[X]] : f32 to f64
// CHECK-NEXT:      linalg.yield %[[RESULT]] : f64
func.func @cast_f32_to_f64(%x: tensor<8xf32>) -> tensor<8xf64> {
  %0 = opmath.cast %x : tensor<8xf32> to tensor<8xf64>
  return %0 : tensor<8xf64>
}

// CHECK-LABEL: @cast_f64_to_f32(
// CHECK:         linalg.generic {{.*}} ins(%arg0 :
// CHECK-NEXT:    ^bb0(%[[X:.*]]: f64, %{{.*}}: f32):
// CHECK-NEXT:      %[[RESULT:.*]] = arith.truncf %[[X]] : f64 to f32
// CHECK-NEXT:      linalg.yield %[[RESULT]] : f32
func.func @cast_f64_to_f32(%x: tensor<8xf64>) -> tensor<8xf32> {
  %0 = opmath.cast %x : tensor<8xf64> to tensor<8xf32>
  return %0 : tensor<8xf32>
}

// CHECK-LABEL: @cast_f16_to_f64(
// CHECK:         linalg.generic {{.*}} ins(%arg0 :
// CHECK-NEXT:    ^bb0(%[[X:.*]]: f16, %{{.*}}: f64):
// CHECK-NEXT:      %[[SINGLE:.*]] = arith.extf %[[X]] : f16 to f32
// CHECK-NEXT:      %[[RESULT:.*]] = arith.extf %[[SINGLE]] : f32 to f64
// CHECK-NEXT:      linalg.yield %[[RESULT]] : f64
func.func @cast_f16_to_f64(%x: tensor<8xf16>) -> tensor<8xf64> {
  %0 = opmath.cast %x : tensor<8xf16> to tensor<8xf64>
  return %0 : tensor<8xf64>
}

// CHECK-LABEL: @cast_f16_to_bf16(
// CHECK:         linalg.generic {{.*}} ins(%arg0 :
// CHECK-NEXT:    ^bb0(%[[X:.*]]: f16, %{{.*}}: bf16):
// CHECK-NEXT:      %[[SINGLE:.*]] = arith.extf %[[X]] : f16 to f32
// CHECK-NEXT:      %[[RESULT:.*]] = arith.truncf %[[SINGLE]] : f32 to bf16
// CHECK-NEXT:      linalg.yield %[[RESULT]] : bf16
func.func @cast_f16_to_bf16(%x: tensor<8xf16>) -> tensor<8xbf16> {
  %0 = opmath.cast %x : tensor<8xf16> to tensor<8xbf16>
  return %0 : tensor<8xbf16>
}

// Eager passes through f32, even where that rounds twice.
// CHECK-LABEL: @cast_f64_to_f16(
// CHECK:         linalg.generic {{.*}} ins(%arg0 :
// CHECK-NEXT:    ^bb0(%[[X:.*]]: f64, %{{.*}}: f16):
// CHECK-NEXT:      %[[SINGLE:.*]] = arith.truncf %[[X]] : f64 to f32
// CHECK-NEXT:      %[[RESULT:.*]] = arith.truncf %[[SINGLE]] : f32 to f16
// CHECK-NEXT:      linalg.yield %[[RESULT]] : f16
func.func @cast_f64_to_f16(%x: tensor<8xf64>) -> tensor<8xf16> {
  %0 = opmath.cast %x : tensor<8xf64> to tensor<8xf16>
  return %0 : tensor<8xf16>
}

// It saturates, and NaN stays.
// CHECK-LABEL: @cast_f32_to_f8e4m3fn(
// CHECK:         linalg.generic {{.*}} ins(%arg0 :
// CHECK-NEXT:    ^bb0(%[[X:.*]]: f32, %{{.*}}: f8E4M3FN):
// CHECK-NEXT:      %[[MIN:.*]] = arith.constant -4.480000e+02 : f32
// CHECK-NEXT:      %[[TOO_LOW:.*]] = arith.cmpf ogt, %[[MIN]], %[[X]] : f32
// CHECK-NEXT:      %[[RAISED:.*]] = arith.select %[[TOO_LOW]], %[[MIN]], %[[X]] : f32
// CHECK-NEXT:      %[[MAX:.*]] = arith.constant 4.480000e+02 : f32
// CHECK-NEXT:      %[[TOO_HIGH:.*]] = arith.cmpf olt, %[[MAX]], %[[RAISED]] : f32
// CHECK-NEXT:      %[[CLAMPED:.*]] = arith.select %[[TOO_HIGH]], %[[MAX]], %[[RAISED]] : f32
// CHECK-NEXT:      %[[RESULT:.*]] = arith.truncf %[[CLAMPED]] : f32 to f8E4M3FN
// CHECK-NEXT:      linalg.yield %[[RESULT]] : f8E4M3FN
func.func @cast_f32_to_f8e4m3fn(%x: tensor<8xf32>) -> tensor<8xf8E4M3FN> {
  %0 = opmath.cast %x : tensor<8xf32> to tensor<8xf8E4M3FN>
  return %0 : tensor<8xf8E4M3FN>
}

// This type has infinities, so it does not saturate.
// CHECK-LABEL: @cast_f32_to_f8e5m2(
// CHECK:         linalg.generic {{.*}} ins(%arg0 :
// CHECK-NEXT:    ^bb0(%[[X:.*]]: f32, %{{.*}}: f8E5M2):
// CHECK-NEXT:      %[[RESULT:.*]] = arith.truncf %[[X]] : f32 to f8E5M2
// CHECK-NEXT:      linalg.yield %[[RESULT]] : f8E5M2
func.func @cast_f32_to_f8e5m2(%x: tensor<8xf32>) -> tensor<8xf8E5M2> {
  %0 = opmath.cast %x : tensor<8xf32> to tensor<8xf8E5M2>
  return %0 : tensor<8xf8E5M2>
}

// CHECK-LABEL: @cast_i8_to_f32(
// CHECK:         linalg.generic {{.*}} ins(%arg0 :
// CHECK-NEXT:    ^bb0(%[[X:.*]]: i8, %{{.*}}: f32):
// CHECK-NEXT:      %[[RESULT:.*]] = arith.sitofp %[[X]] : i8 to f32
// CHECK-NEXT:      linalg.yield %[[RESULT]] : f32
func.func @cast_i8_to_f32(%x: tensor<8xi8>) -> tensor<8xf32> {
  %0 = opmath.cast %x : tensor<8xi8> to tensor<8xf32>
  return %0 : tensor<8xf32>
}

// CHECK-LABEL: @cast_ui8_to_f32(
// CHECK:         linalg.generic {{.*}} ins(%arg0 :
// CHECK-NEXT:    ^bb0(%[[X:.*]]: i8, %{{.*}}: f32):
// CHECK-NEXT:      %[[RESULT:.*]] = arith.uitofp %[[X]] : i8 to f32
// CHECK-NEXT:      linalg.yield %[[RESULT]] : f32
func.func @cast_ui8_to_f32(%x: tensor<8xui8>) -> tensor<8xf32> {
  %0 = opmath.cast %x : tensor<8xui8> to tensor<8xf32>
  return %0 : tensor<8xf32>
}

// CHECK-LABEL: @cast_i1_to_f32(
// CHECK:         linalg.generic {{.*}} ins(%arg0 :
// CHECK-NEXT:    ^bb0(%[[X:.*]]: i1, %{{.*}}: f32):
// CHECK-NEXT:      %[[RESULT:.*]] = arith.uitofp %[[X]] : i1 to f32
// CHECK-NEXT:      linalg.yield %[[RESULT]] : f32
func.func @cast_i1_to_f32(%x: tensor<8xi1>) -> tensor<8xf32> {
  %0 = opmath.cast %x : tensor<8xi1> to tensor<8xf32>
  return %0 : tensor<8xf32>
}

// CHECK-LABEL: @cast_i32_to_f64(
// CHECK:         linalg.generic {{.*}} ins(%arg0 :
// CHECK-NEXT:    ^bb0(%[[X:.*]]: i32, %{{.*}}: f64):
// CHECK-NEXT:      %[[RESULT:.*]] = arith.sitofp %[[X]] : i32 to f64
// CHECK-NEXT:      linalg.yield %[[RESULT]] : f64
func.func @cast_i32_to_f64(%x: tensor<8xi32>) -> tensor<8xf64> {
  %0 = opmath.cast %x : tensor<8xi32> to tensor<8xf64>
  return %0 : tensor<8xf64>
}

// Adding zero keeps upstream from merging eager's two roundings.
// CHECK-LABEL: @cast_i32_to_bf16(
// CHECK:         linalg.generic {{.*}} ins(%arg0 :
// CHECK-NEXT:    ^bb0(%[[X:.*]]: i32, %{{.*}}: bf16):
// CHECK-NEXT:      %[[SINGLE:.*]] = arith.sitofp %[[X]] : i32 to f32
// CHECK-NEXT:      %[[ZERO:.*]] = arith.constant 0.000000e+00 : f32
// CHECK-NEXT:      %[[APART:.*]] = arith.addf %[[SINGLE]], %[[ZERO]] : f32
// CHECK-NEXT:      %[[RESULT:.*]] = arith.truncf %[[APART]] : f32 to bf16
// CHECK-NEXT:      linalg.yield %[[RESULT]] : bf16
func.func @cast_i32_to_bf16(%x: tensor<8xi32>) -> tensor<8xbf16> {
  %0 = opmath.cast %x : tensor<8xi32> to tensor<8xbf16>
  return %0 : tensor<8xbf16>
}

// A value out of range, or NaN, gives the least i32, as on x86.
// CHECK-LABEL: @cast_f32_to_i32(
// CHECK:         linalg.generic {{.*}} ins(%arg0 :
// CHECK-NEXT:    ^bb0(%[[X:.*]]: f32, %{{.*}}: i32):
// CHECK-NEXT:      %[[ABS:.*]] = math.absf %[[X]] : f32
// CHECK-NEXT:      %[[LIMIT:.*]] = arith.constant 2.14748365E+9 : f32
// CHECK-NEXT:      %[[FITS:.*]] = arith.cmpf olt, %[[ABS]], %[[LIMIT]] : f32
// CHECK-NEXT:      %[[LEAST:.*]] = arith.constant -2.14748365E+9 : f32
// CHECK-NEXT:      %[[SAFE:.*]] = arith.select %[[FITS]], %[[X]], %[[LEAST]] : f32
// CHECK-NEXT:      %[[RESULT:.*]] = arith.fptosi %[[SAFE]] : f32 to i32
// CHECK-NEXT:      linalg.yield %[[RESULT]] : i32
func.func @cast_f32_to_i32(%x: tensor<8xf32>) -> tensor<8xi32> {
  %0 = opmath.cast %x : tensor<8xf32> to tensor<8xi32>
  return %0 : tensor<8xi32>
}

// CHECK-LABEL: @cast_f32_to_i64(
// CHECK:         linalg.generic {{.*}} ins(%arg0 :
// CHECK-NEXT:    ^bb0(%[[X:.*]]: f32, %{{.*}}: i64):
// CHECK-NEXT:      %[[ABS:.*]] = math.absf %[[X]] : f32
// CHECK-NEXT:      %[[LIMIT:.*]] = arith.constant 9.22337203E+18 : f32
// CHECK-NEXT:      %[[FITS:.*]] = arith.cmpf olt, %[[ABS]], %[[LIMIT]] : f32
// CHECK-NEXT:      %[[LEAST:.*]] = arith.constant -9.22337203E+18 : f32
// CHECK-NEXT:      %[[SAFE:.*]] = arith.select %[[FITS]], %[[X]], %[[LEAST]] : f32
// CHECK-NEXT:      %[[RESULT:.*]] = arith.fptosi %[[SAFE]] : f32 to i64
// CHECK-NEXT:      linalg.yield %[[RESULT]] : i64
func.func @cast_f32_to_i64(%x: tensor<8xf32>) -> tensor<8xi64> {
  %0 = opmath.cast %x : tensor<8xf32> to tensor<8xi64>
  return %0 : tensor<8xi64>
}

// A narrower integer is the low bits of the i32.
// CHECK-LABEL: @cast_f16_to_i8(
// CHECK:         linalg.generic {{.*}} ins(%arg0 :
// CHECK-NEXT:    ^bb0(%[[X:.*]]: f16, %{{.*}}: i8):
// CHECK-NEXT:      %[[SINGLE:.*]] = arith.extf %[[X]] : f16 to f32
// CHECK-NEXT:      %[[ABS:.*]] = math.absf %[[SINGLE]] : f32
// CHECK-NEXT:      %[[LIMIT:.*]] = arith.constant 2.14748365E+9 : f32
// CHECK-NEXT:      %[[FITS:.*]] = arith.cmpf olt, %[[ABS]], %[[LIMIT]] : f32
// CHECK-NEXT:      %[[LEAST:.*]] = arith.constant -2.14748365E+9 : f32
// CHECK-NEXT:      %[[SAFE:.*]] = arith.select %[[FITS]], %[[SINGLE]], %[[LEAST]] : f32
// CHECK-NEXT:      %[[INTEGER:.*]] = arith.fptosi %[[SAFE]] : f32 to i32
// CHECK-NEXT:      %[[RESULT:.*]] = arith.trunci %[[INTEGER]] : i32 to i8
// CHECK-NEXT:      linalg.yield %[[RESULT]] : i8
func.func @cast_f16_to_i8(%x: tensor<8xf16>) -> tensor<8xi8> {
  %0 = opmath.cast %x : tensor<8xf16> to tensor<8xi8>
  return %0 : tensor<8xi8>
}

// An unsigned one is the low bits of the i64.
// CHECK-LABEL: @cast_f32_to_ui8(
// CHECK:         linalg.generic {{.*}} ins(%arg0 :
// CHECK-NEXT:    ^bb0(%[[X:.*]]: f32, %{{.*}}: i8):
// CHECK-NEXT:      %[[ABS:.*]] = math.absf %[[X]] : f32
// CHECK-NEXT:      %[[LIMIT:.*]] = arith.constant 9.22337203E+18 : f32
// CHECK-NEXT:      %[[FITS:.*]] = arith.cmpf olt, %[[ABS]], %[[LIMIT]] : f32
// CHECK-NEXT:      %[[LEAST:.*]] = arith.constant -9.22337203E+18 : f32
// CHECK-NEXT:      %[[SAFE:.*]] = arith.select %[[FITS]], %[[X]], %[[LEAST]] : f32
// CHECK-NEXT:      %[[INTEGER:.*]] = arith.fptosi %[[SAFE]] : f32 to i64
// CHECK-NEXT:      %[[RESULT:.*]] = arith.trunci %[[INTEGER]] : i64 to i8
// CHECK-NEXT:      linalg.yield %[[RESULT]] : i8
func.func @cast_f32_to_ui8(%x: tensor<8xf32>) -> tensor<8xui8> {
  %0 = opmath.cast %x : tensor<8xf32> to tensor<8xui8>
  return %0 : tensor<8xui8>
}

// CHECK-LABEL: @cast_i8_to_i32(
// CHECK:         linalg.generic {{.*}} ins(%arg0 :
// CHECK-NEXT:    ^bb0(%[[X:.*]]: i8, %{{.*}}: i32):
// CHECK-NEXT:      %[[RESULT:.*]] = arith.extsi %[[X]] : i8 to i32
// CHECK-NEXT:      linalg.yield %[[RESULT]] : i32
func.func @cast_i8_to_i32(%x: tensor<8xi8>) -> tensor<8xi32> {
  %0 = opmath.cast %x : tensor<8xi8> to tensor<8xi32>
  return %0 : tensor<8xi32>
}

// CHECK-LABEL: @cast_ui8_to_i32(
// CHECK:         linalg.generic {{.*}} ins(%arg0 :
// CHECK-NEXT:    ^bb0(%[[X:.*]]: i8, %{{.*}}: i32):
// CHECK-NEXT:      %[[RESULT:.*]] = arith.extui %[[X]] : i8 to i32
// CHECK-NEXT:      linalg.yield %[[RESULT]] : i32
func.func @cast_ui8_to_i32(%x: tensor<8xui8>) -> tensor<8xi32> {
  %0 = opmath.cast %x : tensor<8xui8> to tensor<8xi32>
  return %0 : tensor<8xi32>
}

// CHECK-LABEL: @cast_i1_to_i32(
// CHECK:         linalg.generic {{.*}} ins(%arg0 :
// CHECK-NEXT:    ^bb0(%[[X:.*]]: i1, %{{.*}}: i32):
// CHECK-NEXT:      %[[RESULT:.*]] = arith.extui %[[X]] : i1 to i32
// CHECK-NEXT:      linalg.yield %[[RESULT]] : i32
func.func @cast_i1_to_i32(%x: tensor<8xi1>) -> tensor<8xi32> {
  %0 = opmath.cast %x : tensor<8xi1> to tensor<8xi32>
  return %0 : tensor<8xi32>
}

// CHECK-LABEL: @cast_i64_to_i8(
// CHECK:         linalg.generic {{.*}} ins(%arg0 :
// CHECK-NEXT:    ^bb0(%[[X:.*]]: i64, %{{.*}}: i8):
// CHECK-NEXT:      %[[RESULT:.*]] = arith.trunci %[[X]] : i64 to i8
// CHECK-NEXT:      linalg.yield %[[RESULT]] : i8
func.func @cast_i64_to_i8(%x: tensor<8xi64>) -> tensor<8xi8> {
  %0 = opmath.cast %x : tensor<8xi64> to tensor<8xi8>
  return %0 : tensor<8xi8>
}

// CHECK-LABEL: @cast_i8_to_ui8(
// CHECK:         linalg.generic {{.*}} ins(%arg0 :
// CHECK-NEXT:    ^bb0(%[[X:.*]]: i8, %{{.*}}: i8):
// CHECK-NEXT:      linalg.yield %[[X]] : i8
func.func @cast_i8_to_ui8(%x: tensor<8xi8>) -> tensor<8xui8> {
  %0 = opmath.cast %x : tensor<8xi8> to tensor<8xui8>
  return %0 : tensor<8xui8>
}

// NaN is true.
// CHECK-LABEL: @cast_f16_to_i1(
// CHECK:         linalg.generic {{.*}} ins(%arg0 :
// CHECK-NEXT:    ^bb0(%[[X:.*]]: f16, %{{.*}}: i1):
// CHECK-NEXT:      %[[SINGLE:.*]] = arith.extf %[[X]] : f16 to f32
// CHECK-NEXT:      %[[ZERO:.*]] = arith.constant 0.000000e+00 : f32
// CHECK-NEXT:      %[[RESULT:.*]] = arith.cmpf une, %[[SINGLE]], %[[ZERO]] : f32
// CHECK-NEXT:      linalg.yield %[[RESULT]] : i1
func.func @cast_f16_to_i1(%x: tensor<8xf16>) -> tensor<8xi1> {
  %0 = opmath.cast %x : tensor<8xf16> to tensor<8xi1>
  return %0 : tensor<8xi1>
}

// CHECK-LABEL: @cast_i32_to_i1(
// CHECK:         linalg.generic {{.*}} ins(%arg0 :
// CHECK-NEXT:    ^bb0(%[[X:.*]]: i32, %{{.*}}: i1):
// CHECK-NEXT:      %[[C0:.*]] = arith.constant 0 : i32
// CHECK-NEXT:      %[[RESULT:.*]] = arith.cmpi ne, %[[X]], %[[C0]] : i32
// CHECK-NEXT:      linalg.yield %[[RESULT]] : i1
func.func @cast_i32_to_i1(%x: tensor<8xi32>) -> tensor<8xi1> {
  %0 = opmath.cast %x : tensor<8xi32> to tensor<8xi1>
  return %0 : tensor<8xi1>
}
