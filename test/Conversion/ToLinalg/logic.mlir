// RUN: opmath-opt %s --opmath-convert-to-linalg --mlir-print-local-scope \
// RUN:   | FileCheck %s --enable-var-scope

// CHECK-LABEL: @eq(
// CHECK:         linalg.generic {{.*}} ins(%arg0, %arg1 :
// CHECK-NEXT:    ^bb0(%[[A:.*]]: f32, %[[B:.*]]: f32, %{{.*}}: i1):
// CHECK-NEXT:      %[[RESULT:.*]] = arith.cmpf oeq, %[[A]], %[[B]] : f32
// CHECK-NEXT:      linalg.yield %[[RESULT]] : i1
func.func @eq(%a: tensor<8xf32>, %b: tensor<8xf32>) -> tensor<8xi1> {
  %0 = opmath.eq %a, %b : (tensor<8xf32>, tensor<8xf32>) -> tensor<8xi1>
  return %0 : tensor<8xi1>
}

// CHECK-LABEL: @eq_integer(
// CHECK:         linalg.generic {{.*}} ins(%arg0, %arg1 :
// CHECK-NEXT:    ^bb0(%[[A:.*]]: i32, %[[B:.*]]: i32, %{{.*}}: i1):
// CHECK-NEXT:      %[[RESULT:.*]] = arith.cmpi eq, %[[A]], %[[B]] : i32
// CHECK-NEXT:      linalg.yield %[[RESULT]] : i1
func.func @eq_integer(%a: tensor<8xi32>, %b: tensor<8xi32>) -> tensor<8xi1> {
  %0 = opmath.eq %a, %b : (tensor<8xi32>, tensor<8xi32>) -> tensor<8xi1>
  return %0 : tensor<8xi1>
}

// Only `ne` holds for NaN.
// CHECK-LABEL: @ne(
// CHECK:         linalg.generic {{.*}} ins(%arg0, %arg1 :
// CHECK-NEXT:    ^bb0(%[[A:.*]]: f32, %[[B:.*]]: f32, %{{.*}}: i1):
// CHECK-NEXT:      %[[RESULT:.*]] = arith.cmpf une, %[[A]], %[[B]] : f32
// CHECK-NEXT:      linalg.yield %[[RESULT]] : i1
func.func @ne(%a: tensor<8xf32>, %b: tensor<8xf32>) -> tensor<8xi1> {
  %0 = opmath.ne %a, %b : (tensor<8xf32>, tensor<8xf32>) -> tensor<8xi1>
  return %0 : tensor<8xi1>
}

// CHECK-LABEL: @ne_integer(
// CHECK:         linalg.generic {{.*}} ins(%arg0, %arg1 :
// CHECK-NEXT:    ^bb0(%[[A:.*]]: i32, %[[B:.*]]: i32, %{{.*}}: i1):
// CHECK-NEXT:      %[[RESULT:.*]] = arith.cmpi ne, %[[A]], %[[B]] : i32
// CHECK-NEXT:      linalg.yield %[[RESULT]] : i1
func.func @ne_integer(%a: tensor<8xi32>, %b: tensor<8xi32>) -> tensor<8xi1> {
  %0 = opmath.ne %a, %b : (tensor<8xi32>, tensor<8xi32>) -> tensor<8xi1>
  return %0 : tensor<8xi1>
}

// CHECK-LABEL: @lt(
// CHECK:         linalg.generic {{.*}} ins(%arg0, %arg1 :
// CHECK-NEXT:    ^bb0(%[[A:.*]]: f32, %[[B:.*]]: f32, %{{.*}}: i1):
// CHECK-NEXT:      %[[RESULT:.*]] = arith.cmpf olt, %[[A]], %[[B]] : f32
// CHECK-NEXT:      linalg.yield %[[RESULT]] : i1
func.func @lt(%a: tensor<8xf32>, %b: tensor<8xf32>) -> tensor<8xi1> {
  %0 = opmath.lt %a, %b : (tensor<8xf32>, tensor<8xf32>) -> tensor<8xi1>
  return %0 : tensor<8xi1>
}

// CHECK-LABEL: @lt_signed(
// CHECK:         linalg.generic {{.*}} ins(%arg0, %arg1 :
// CHECK-NEXT:    ^bb0(%[[A:.*]]: i32, %[[B:.*]]: i32, %{{.*}}: i1):
// CHECK-NEXT:      %[[RESULT:.*]] = arith.cmpi slt, %[[A]], %[[B]] : i32
// CHECK-NEXT:      linalg.yield %[[RESULT]] : i1
func.func @lt_signed(%a: tensor<8xi32>, %b: tensor<8xi32>) -> tensor<8xi1> {
  %0 = opmath.lt %a, %b : (tensor<8xi32>, tensor<8xi32>) -> tensor<8xi1>
  return %0 : tensor<8xi1>
}

// CHECK-LABEL: @lt_unsigned(
// CHECK:         linalg.generic {{.*}} ins(%arg0, %arg1 :
// CHECK-NEXT:    ^bb0(%[[A:.*]]: i8, %[[B:.*]]: i8, %{{.*}}: i1):
// CHECK-NEXT:      %[[RESULT:.*]] = arith.cmpi ult, %[[A]], %[[B]] : i8
// CHECK-NEXT:      linalg.yield %[[RESULT]] : i1
func.func @lt_unsigned(%a: tensor<8xui8>, %b: tensor<8xui8>) -> tensor<8xi1> {
  %0 = opmath.lt %a, %b : (tensor<8xui8>, tensor<8xui8>) -> tensor<8xi1>
  return %0 : tensor<8xi1>
}

// CHECK-LABEL: @le(
// CHECK:         linalg.generic {{.*}} ins(%arg0, %arg1 :
// CHECK-NEXT:    ^bb0(%[[A:.*]]: f32, %[[B:.*]]: f32, %{{.*}}: i1):
// CHECK-NEXT:      %[[RESULT:.*]] = arith.cmpf ole, %[[A]], %[[B]] : f32
// CHECK-NEXT:      linalg.yield %[[RESULT]] : i1
func.func @le(%a: tensor<8xf32>, %b: tensor<8xf32>) -> tensor<8xi1> {
  %0 = opmath.le %a, %b : (tensor<8xf32>, tensor<8xf32>) -> tensor<8xi1>
  return %0 : tensor<8xi1>
}

// CHECK-LABEL: @le_signed(
// CHECK:         linalg.generic {{.*}} ins(%arg0, %arg1 :
// CHECK-NEXT:    ^bb0(%[[A:.*]]: i32, %[[B:.*]]: i32, %{{.*}}: i1):
// CHECK-NEXT:      %[[RESULT:.*]] = arith.cmpi sle, %[[A]], %[[B]] : i32
// CHECK-NEXT:      linalg.yield %[[RESULT]] : i1
func.func @le_signed(%a: tensor<8xi32>, %b: tensor<8xi32>) -> tensor<8xi1> {
  %0 = opmath.le %a, %b : (tensor<8xi32>, tensor<8xi32>) -> tensor<8xi1>
  return %0 : tensor<8xi1>
}

// CHECK-LABEL: @le_unsigned(
// CHECK:         linalg.generic {{.*}} ins(%arg0, %arg1 :
// CHECK-NEXT:    ^bb0(%[[A:.*]]: i8, %[[B:.*]]: i8, %{{.*}}: i1):
// CHECK-NEXT:      %[[RESULT:.*]] = arith.cmpi ule, %[[A]], %[[B]] : i8
// CHECK-NEXT:      linalg.yield %[[RESULT]] : i1
func.func @le_unsigned(%a: tensor<8xui8>, %b: tensor<8xui8>) -> tensor<8xi1> {
  %0 = opmath.le %a, %b : (tensor<8xui8>, tensor<8xui8>) -> tensor<8xi1>
  return %0 : tensor<8xi1>
}

// CHECK-LABEL: @gt(
// CHECK:         linalg.generic {{.*}} ins(%arg0, %arg1 :
// CHECK-NEXT:    ^bb0(%[[A:.*]]: f32, %[[B:.*]]: f32, %{{.*}}: i1):
// CHECK-NEXT:      %[[RESULT:.*]] = arith.cmpf ogt, %[[A]], %[[B]] : f32
// CHECK-NEXT:      linalg.yield %[[RESULT]] : i1
func.func @gt(%a: tensor<8xf32>, %b: tensor<8xf32>) -> tensor<8xi1> {
  %0 = opmath.gt %a, %b : (tensor<8xf32>, tensor<8xf32>) -> tensor<8xi1>
  return %0 : tensor<8xi1>
}

// CHECK-LABEL: @gt_signed(
// CHECK:         linalg.generic {{.*}} ins(%arg0, %arg1 :
// CHECK-NEXT:    ^bb0(%[[A:.*]]: i32, %[[B:.*]]: i32, %{{.*}}: i1):
// CHECK-NEXT:      %[[RESULT:.*]] = arith.cmpi sgt, %[[A]], %[[B]] : i32
// CHECK-NEXT:      linalg.yield %[[RESULT]] : i1
func.func @gt_signed(%a: tensor<8xi32>, %b: tensor<8xi32>) -> tensor<8xi1> {
  %0 = opmath.gt %a, %b : (tensor<8xi32>, tensor<8xi32>) -> tensor<8xi1>
  return %0 : tensor<8xi1>
}

// CHECK-LABEL: @gt_unsigned(
// CHECK:         linalg.generic {{.*}} ins(%arg0, %arg1 :
// CHECK-NEXT:    ^bb0(%[[A:.*]]: i8, %[[B:.*]]: i8, %{{.*}}: i1):
// CHECK-NEXT:      %[[RESULT:.*]] = arith.cmpi ugt, %[[A]], %[[B]] : i8
// CHECK-NEXT:      linalg.yield %[[RESULT]] : i1
func.func @gt_unsigned(%a: tensor<8xui8>, %b: tensor<8xui8>) -> tensor<8xi1> {
  %0 = opmath.gt %a, %b : (tensor<8xui8>, tensor<8xui8>) -> tensor<8xi1>
  return %0 : tensor<8xi1>
}

// CHECK-LABEL: @ge(
// CHECK:         linalg.generic {{.*}} ins(%arg0, %arg1 :
// CHECK-NEXT:    ^bb0(%[[A:.*]]: f32, %[[B:.*]]: f32, %{{.*}}: i1):
// CHECK-NEXT:      %[[RESULT:.*]] = arith.cmpf oge, %[[A]], %[[B]] : f32
// CHECK-NEXT:      linalg.yield %[[RESULT]] : i1
func.func @ge(%a: tensor<8xf32>, %b: tensor<8xf32>) -> tensor<8xi1> {
  %0 = opmath.ge %a, %b : (tensor<8xf32>, tensor<8xf32>) -> tensor<8xi1>
  return %0 : tensor<8xi1>
}

// CHECK-LABEL: @ge_signed(
// CHECK:         linalg.generic {{.*}} ins(%arg0, %arg1 :
// CHECK-NEXT:    ^bb0(%[[A:.*]]: i32, %[[B:.*]]: i32, %{{.*}}: i1):
// CHECK-NEXT:      %[[RESULT:.*]] = arith.cmpi sge, %[[A]], %[[B]] : i32
// CHECK-NEXT:      linalg.yield %[[RESULT]] : i1
func.func @ge_signed(%a: tensor<8xi32>, %b: tensor<8xi32>) -> tensor<8xi1> {
  %0 = opmath.ge %a, %b : (tensor<8xi32>, tensor<8xi32>) -> tensor<8xi1>
  return %0 : tensor<8xi1>
}

// CHECK-LABEL: @ge_unsigned(
// CHECK:         linalg.generic {{.*}} ins(%arg0, %arg1 :
// CHECK-NEXT:    ^bb0(%[[A:.*]]: i8, %[[B:.*]]: i8, %{{.*}}: i1):
// CHECK-NEXT:      %[[RESULT:.*]] = arith.cmpi uge, %[[A]], %[[B]] : i8
// CHECK-NEXT:      linalg.yield %[[RESULT]] : i1
func.func @ge_unsigned(%a: tensor<8xui8>, %b: tensor<8xui8>) -> tensor<8xi1> {
  %0 = opmath.ge %a, %b : (tensor<8xui8>, tensor<8xui8>) -> tensor<8xi1>
  return %0 : tensor<8xi1>
}

// True is 1, not -1.
// CHECK-LABEL: @lt_bool(
// CHECK:         linalg.generic {{.*}} ins(%arg0, %arg1 :
// CHECK-NEXT:    ^bb0(%[[A:.*]]: i1, %[[B:.*]]: i1, %{{.*}}: i1):
// CHECK-NEXT:      %[[RESULT:.*]] = arith.cmpi ult, %[[A]], %[[B]] : i1
// CHECK-NEXT:      linalg.yield %[[RESULT]] : i1
func.func @lt_bool(%a: tensor<8xi1>, %b: tensor<8xi1>) -> tensor<8xi1> {
  %0 = opmath.lt %a, %b : (tensor<8xi1>, tensor<8xi1>) -> tensor<8xi1>
  return %0 : tensor<8xi1>
}

// CHECK-LABEL: @where(
// CHECK:         linalg.generic {{.*}} ins(%arg0, %arg1, %arg2 :
// CHECK-NEXT:    ^bb0(%[[CONDITION:.*]]: i1, %[[A:.*]]: f32, %[[B:.*]]: f32, %{{.*}}: f32):
// CHECK-NEXT:      %[[RESULT:.*]] = arith.select %[[CONDITION]], %[[A]], %[[B]] : f32
// CHECK-NEXT:      linalg.yield %[[RESULT]] : f32
func.func @where(%condition: tensor<8xi1>, %a: tensor<8xf32>, %b: tensor<8xf32>) -> tensor<8xf32> {
  %0 = opmath.where %condition, %a, %b
      : (tensor<8xi1>, tensor<8xf32>, tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// CHECK-LABEL: @bitwise_and(
// CHECK:         linalg.generic {{.*}} ins(%arg0, %arg1 :
// CHECK-NEXT:    ^bb0(%[[A:.*]]: i32, %[[B:.*]]: i32, %{{.*}}: i32):
// CHECK-NEXT:      %[[RESULT:.*]] = arith.andi %[[A]], %[[B]] : i32
// CHECK-NEXT:      linalg.yield %[[RESULT]] : i32
func.func @bitwise_and(%a: tensor<8xi32>, %b: tensor<8xi32>) -> tensor<8xi32> {
  %0 = opmath.bitwise_and %a, %b : (tensor<8xi32>, tensor<8xi32>) -> tensor<8xi32>
  return %0 : tensor<8xi32>
}

// CHECK-LABEL: @bitwise_or(
// CHECK:         linalg.generic {{.*}} ins(%arg0, %arg1 :
// CHECK-NEXT:    ^bb0(%[[A:.*]]: i32, %[[B:.*]]: i32, %{{.*}}: i32):
// CHECK-NEXT:      %[[RESULT:.*]] = arith.ori %[[A]], %[[B]] : i32
// CHECK-NEXT:      linalg.yield %[[RESULT]] : i32
func.func @bitwise_or(%a: tensor<8xi32>, %b: tensor<8xi32>) -> tensor<8xi32> {
  %0 = opmath.bitwise_or %a, %b : (tensor<8xi32>, tensor<8xi32>) -> tensor<8xi32>
  return %0 : tensor<8xi32>
}

// CHECK-LABEL: @bitwise_xor(
// CHECK:         linalg.generic {{.*}} ins(%arg0, %arg1 :
// CHECK-NEXT:    ^bb0(%[[A:.*]]: i32, %[[B:.*]]: i32, %{{.*}}: i32):
// CHECK-NEXT:      %[[RESULT:.*]] = arith.xori %[[A]], %[[B]] : i32
// CHECK-NEXT:      linalg.yield %[[RESULT]] : i32
func.func @bitwise_xor(%a: tensor<8xi32>, %b: tensor<8xi32>) -> tensor<8xi32> {
  %0 = opmath.bitwise_xor %a, %b : (tensor<8xi32>, tensor<8xi32>) -> tensor<8xi32>
  return %0 : tensor<8xi32>
}

// CHECK-LABEL: @bitwise_not(
// CHECK:         linalg.generic {{.*}} ins(%arg0 :
// CHECK-NEXT:    ^bb0(%[[X:.*]]: i32, %{{.*}}: i32):
// CHECK-NEXT:      %[[MINUS_ONE:.*]] = arith.constant -1 : i32
// CHECK-NEXT:      %[[RESULT:.*]] = arith.xori %[[X]], %[[MINUS_ONE]] : i32
// CHECK-NEXT:      linalg.yield %[[RESULT]] : i32
func.func @bitwise_not(%x: tensor<8xi32>) -> tensor<8xi32> {
  %0 = opmath.bitwise_not %x : (tensor<8xi32>) -> tensor<8xi32>
  return %0 : tensor<8xi32>
}

// CHECK-LABEL: @bitwise_not_bool(
// CHECK:         linalg.generic {{.*}} ins(%arg0 :
// CHECK-NEXT:    ^bb0(%[[X:.*]]: i1, %{{.*}}: i1):
// CHECK-NEXT:      %[[TRUE:.*]] = arith.constant true
// CHECK-NEXT:      %[[RESULT:.*]] = arith.xori %[[X]], %[[TRUE]] : i1
// CHECK-NEXT:      linalg.yield %[[RESULT]] : i1
func.func @bitwise_not_bool(%x: tensor<8xi1>) -> tensor<8xi1> {
  %0 = opmath.bitwise_not %x : (tensor<8xi1>) -> tensor<8xi1>
  return %0 : tensor<8xi1>
}

// A shift by the width or more, or by a negative count, shifts everything out.
// CHECK-LABEL: @bitwise_left_shift(
// CHECK:         linalg.generic {{.*}} ins(%arg0, %arg1 :
// CHECK-NEXT:    ^bb0(%[[X:.*]]: i32, %[[N:.*]]: i32, %{{.*}}: i32):
// CHECK-NEXT:      %[[C32:.*]] = arith.constant 32 : i32
// CHECK-NEXT:      %[[IN_RANGE:.*]] = arith.cmpi ult, %[[N]], %[[C32]] : i32
// CHECK-NEXT:      %[[C0:.*]] = arith.constant 0 : i32
// CHECK-NEXT:      %[[COUNT:.*]] = arith.select %[[IN_RANGE]], %[[N]], %[[C0]] : i32
// CHECK-NEXT:      %[[SHIFTED:.*]] = arith.shli %[[X]], %[[COUNT]] : i32
// CHECK-NEXT:      %[[C0:.*]] = arith.constant 0 : i32
// CHECK-NEXT:      %[[RESULT:.*]] = arith.select %[[IN_RANGE]], %[[SHIFTED]], %[[C0]] : i32
// CHECK-NEXT:      linalg.yield %[[RESULT]] : i32
func.func @bitwise_left_shift(%x: tensor<8xi32>, %n: tensor<8xi32>) -> tensor<8xi32> {
  %0 = opmath.bitwise_left_shift %x, %n : (tensor<8xi32>, tensor<8xi32>) -> tensor<8xi32>
  return %0 : tensor<8xi32>
}

// Then only the sign is left.
// CHECK-LABEL: @bitwise_right_shift(
// CHECK:         linalg.generic {{.*}} ins(%arg0, %arg1 :
// CHECK-NEXT:    ^bb0(%[[X:.*]]: i32, %[[N:.*]]: i32, %{{.*}}: i32):
// CHECK-NEXT:      %[[C32:.*]] = arith.constant 32 : i32
// CHECK-NEXT:      %[[IN_RANGE:.*]] = arith.cmpi ult, %[[N]], %[[C32]] : i32
// CHECK-NEXT:      %[[C31:.*]] = arith.constant 31 : i32
// CHECK-NEXT:      %[[COUNT:.*]] = arith.select %[[IN_RANGE]], %[[N]], %[[C31]] : i32
// CHECK-NEXT:      %[[RESULT:.*]] = arith.shrsi %[[X]], %[[COUNT]] : i32
// CHECK-NEXT:      linalg.yield %[[RESULT]] : i32
func.func @bitwise_right_shift(%x: tensor<8xi32>, %n: tensor<8xi32>) -> tensor<8xi32> {
  %0 = opmath.bitwise_right_shift %x, %n : (tensor<8xi32>, tensor<8xi32>) -> tensor<8xi32>
  return %0 : tensor<8xi32>
}

// CHECK-LABEL: @bitwise_right_shift_unsigned(
// CHECK:         linalg.generic {{.*}} ins(%arg0, %arg1 :
// CHECK-NEXT:    ^bb0(%[[X:.*]]: i8, %[[N:.*]]: i8, %{{.*}}: i8):
// CHECK-NEXT:      %[[C8:.*]] = arith.constant 8 : i8
// CHECK-NEXT:      %[[IN_RANGE:.*]] = arith.cmpi ult, %[[N]], %[[C8]] : i8
// CHECK-NEXT:      %[[C7:.*]] = arith.constant 7 : i8
// CHECK-NEXT:      %[[COUNT:.*]] = arith.select %[[IN_RANGE]], %[[N]], %[[C7]] : i8
// CHECK-NEXT:      %[[SHIFTED:.*]] = arith.shrui %[[X]], %[[COUNT]] : i8
// CHECK-NEXT:      %[[C0:.*]] = arith.constant 0 : i8
// CHECK-NEXT:      %[[RESULT:.*]] = arith.select %[[IN_RANGE]], %[[SHIFTED]], %[[C0]] : i8
// CHECK-NEXT:      linalg.yield %[[RESULT]] : i8
func.func @bitwise_right_shift_unsigned(%x: tensor<8xui8>, %n: tensor<8xui8>) -> tensor<8xui8> {
  %0 = opmath.bitwise_right_shift %x, %n : (tensor<8xui8>, tensor<8xui8>) -> tensor<8xui8>
  return %0 : tensor<8xui8>
}
