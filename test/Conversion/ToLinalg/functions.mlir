// RUN: opmath-opt %s --opmath-convert-to-linalg --mlir-print-local-scope \
// RUN:   | FileCheck %s --enable-var-scope

// CHECK-LABEL: @sqrt(
// CHECK:         linalg.generic {{.*}} ins(%arg0 :
// CHECK-NEXT:    ^bb0(%[[X:.*]]: f32, %{{.*}}: f32):
// CHECK-NEXT:      %[[RESULT:.*]] = math.sqrt %[[X]] : f32
// CHECK-NEXT:      linalg.yield %[[RESULT]] : f32
func.func @sqrt(%x: tensor<8xf32>) -> tensor<8xf32> {
  %0 = opmath.sqrt %x : (tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// CHECK-LABEL: @exp(
// CHECK:         linalg.generic {{.*}} ins(%arg0 :
// CHECK-NEXT:    ^bb0(%[[X:.*]]: f32, %{{.*}}: f32):
// CHECK-NEXT:      %[[RESULT:.*]] = math.exp %[[X]] : f32
// CHECK-NEXT:      linalg.yield %[[RESULT]] : f32
func.func @exp(%x: tensor<8xf32>) -> tensor<8xf32> {
  %0 = opmath.exp %x : (tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// CHECK-LABEL: @exp2(
// CHECK:         linalg.generic {{.*}} ins(%arg0 :
// CHECK-NEXT:    ^bb0(%[[X:.*]]: f32, %{{.*}}: f32):
// CHECK-NEXT:      %[[RESULT:.*]] = math.exp2 %[[X]] : f32
// CHECK-NEXT:      linalg.yield %[[RESULT]] : f32
func.func @exp2(%x: tensor<8xf32>) -> tensor<8xf32> {
  %0 = opmath.exp2 %x : (tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// CHECK-LABEL: @expm1(
// CHECK:         linalg.generic {{.*}} ins(%arg0 :
// CHECK-NEXT:    ^bb0(%[[X:.*]]: f32, %{{.*}}: f32):
// CHECK-NEXT:      %[[RESULT:.*]] = math.expm1 %[[X]] : f32
// CHECK-NEXT:      linalg.yield %[[RESULT]] : f32
func.func @expm1(%x: tensor<8xf32>) -> tensor<8xf32> {
  %0 = opmath.expm1 %x : (tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// CHECK-LABEL: @log(
// CHECK:         linalg.generic {{.*}} ins(%arg0 :
// CHECK-NEXT:    ^bb0(%[[X:.*]]: f32, %{{.*}}: f32):
// CHECK-NEXT:      %[[RESULT:.*]] = math.log %[[X]] : f32
// CHECK-NEXT:      linalg.yield %[[RESULT]] : f32
func.func @log(%x: tensor<8xf32>) -> tensor<8xf32> {
  %0 = opmath.log %x : (tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// CHECK-LABEL: @log2(
// CHECK:         linalg.generic {{.*}} ins(%arg0 :
// CHECK-NEXT:    ^bb0(%[[X:.*]]: f32, %{{.*}}: f32):
// CHECK-NEXT:      %[[RESULT:.*]] = math.log2 %[[X]] : f32
// CHECK-NEXT:      linalg.yield %[[RESULT]] : f32
func.func @log2(%x: tensor<8xf32>) -> tensor<8xf32> {
  %0 = opmath.log2 %x : (tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// CHECK-LABEL: @log10(
// CHECK:         linalg.generic {{.*}} ins(%arg0 :
// CHECK-NEXT:    ^bb0(%[[X:.*]]: f32, %{{.*}}: f32):
// CHECK-NEXT:      %[[RESULT:.*]] = math.log10 %[[X]] : f32
// CHECK-NEXT:      linalg.yield %[[RESULT]] : f32
func.func @log10(%x: tensor<8xf32>) -> tensor<8xf32> {
  %0 = opmath.log10 %x : (tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// CHECK-LABEL: @log1p(
// CHECK:         linalg.generic {{.*}} ins(%arg0 :
// CHECK-NEXT:    ^bb0(%[[X:.*]]: f32, %{{.*}}: f32):
// CHECK-NEXT:      %[[RESULT:.*]] = math.log1p %[[X]] : f32
// CHECK-NEXT:      linalg.yield %[[RESULT]] : f32
func.func @log1p(%x: tensor<8xf32>) -> tensor<8xf32> {
  %0 = opmath.log1p %x : (tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// CHECK-LABEL: @sin(
// CHECK:         linalg.generic {{.*}} ins(%arg0 :
// CHECK-NEXT:    ^bb0(%[[X:.*]]: f32, %{{.*}}: f32):
// CHECK-NEXT:      %[[RESULT:.*]] = math.sin %[[X]] : f32
// CHECK-NEXT:      linalg.yield %[[RESULT]] : f32
func.func @sin(%x: tensor<8xf32>) -> tensor<8xf32> {
  %0 = opmath.sin %x : (tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// CHECK-LABEL: @cos(
// CHECK:         linalg.generic {{.*}} ins(%arg0 :
// CHECK-NEXT:    ^bb0(%[[X:.*]]: f32, %{{.*}}: f32):
// CHECK-NEXT:      %[[RESULT:.*]] = math.cos %[[X]] : f32
// CHECK-NEXT:      linalg.yield %[[RESULT]] : f32
func.func @cos(%x: tensor<8xf32>) -> tensor<8xf32> {
  %0 = opmath.cos %x : (tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// CHECK-LABEL: @tan(
// CHECK:         linalg.generic {{.*}} ins(%arg0 :
// CHECK-NEXT:    ^bb0(%[[X:.*]]: f32, %{{.*}}: f32):
// CHECK-NEXT:      %[[RESULT:.*]] = math.tan %[[X]] : f32
// CHECK-NEXT:      linalg.yield %[[RESULT]] : f32
func.func @tan(%x: tensor<8xf32>) -> tensor<8xf32> {
  %0 = opmath.tan %x : (tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// CHECK-LABEL: @tanh(
// CHECK:         linalg.generic {{.*}} ins(%arg0 :
// CHECK-NEXT:    ^bb0(%[[X:.*]]: f32, %{{.*}}: f32):
// CHECK-NEXT:      %[[RESULT:.*]] = math.tanh %[[X]] : f32
// CHECK-NEXT:      linalg.yield %[[RESULT]] : f32
func.func @tanh(%x: tensor<8xf32>) -> tensor<8xf32> {
  %0 = opmath.tanh %x : (tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// CHECK-LABEL: @erf(
// CHECK:         linalg.generic {{.*}} ins(%arg0 :
// CHECK-NEXT:    ^bb0(%[[X:.*]]: f32, %{{.*}}: f32):
// CHECK-NEXT:      %[[RESULT:.*]] = math.erf %[[X]] : f32
// CHECK-NEXT:      linalg.yield %[[RESULT]] : f32
func.func @erf(%x: tensor<8xf32>) -> tensor<8xf32> {
  %0 = opmath.erf %x : (tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// CHECK-LABEL: @erfc(
// CHECK:         linalg.generic {{.*}} ins(%arg0 :
// CHECK-NEXT:    ^bb0(%[[X:.*]]: f32, %{{.*}}: f32):
// CHECK-NEXT:      %[[RESULT:.*]] = math.erfc %[[X]] : f32
// CHECK-NEXT:      linalg.yield %[[RESULT]] : f32
func.func @erfc(%x: tensor<8xf32>) -> tensor<8xf32> {
  %0 = opmath.erfc %x : (tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// CHECK-LABEL: @approx_exp(
// CHECK:         linalg.generic {{.*}} ins(%arg0 :
// CHECK-NEXT:    ^bb0(%[[X:.*]]: f32, %{{.*}}: f32):
// CHECK-NEXT:      %[[RESULT:.*]] = math.exp %[[X]] fastmath<afn> : f32
// CHECK-NEXT:      linalg.yield %[[RESULT]] : f32
func.func @approx_exp(%x: tensor<8xf32>) -> tensor<8xf32> {
  %0 = opmath.approx_exp %x : (tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// CHECK-LABEL: @approx_erfc(
// CHECK:         linalg.generic {{.*}} ins(%arg0 :
// CHECK-NEXT:    ^bb0(%[[X:.*]]: f32, %{{.*}}: f32):
// CHECK-NEXT:      %[[RESULT:.*]] = math.erfc %[[X]] fastmath<afn> : f32
// CHECK-NEXT:      linalg.yield %[[RESULT]] : f32
func.func @approx_erfc(%x: tensor<8xf32>) -> tensor<8xf32> {
  %0 = opmath.approx_erfc %x : (tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// CHECK-LABEL: @atan2(
// CHECK:         linalg.generic {{.*}} ins(%arg0, %arg1 :
// CHECK-NEXT:    ^bb0(%[[Y:.*]]: f32, %[[X:.*]]: f32, %{{.*}}: f32):
// CHECK-NEXT:      %[[RESULT:.*]] = math.atan2 %[[Y]], %[[X]] : f32
// CHECK-NEXT:      linalg.yield %[[RESULT]] : f32
func.func @atan2(%y: tensor<8xf32>, %x: tensor<8xf32>) -> tensor<8xf32> {
  %0 = opmath.atan2 %y, %x : (tensor<8xf32>, tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}
