// RUN: opmath-opt %s --opmath-convert-to-linalg --mlir-print-local-scope \
// RUN:   | FileCheck %s --enable-var-scope

// CHECK-LABEL: @add(
// CHECK:         linalg.generic {{.*}} ins(%arg0, %arg1 :
// CHECK-NEXT:    ^bb0(%[[A:.*]]: f32, %[[B:.*]]: f32, %{{.*}}: f32):
// CHECK-NEXT:      %[[RESULT:.*]] = arith.addf %[[A]], %[[B]] : f32
// CHECK-NEXT:      linalg.yield %[[RESULT]] : f32
func.func @add(%a: tensor<8xf32>, %b: tensor<8xf32>) -> tensor<8xf32> {
  %0 = opmath.add %a, %b : (tensor<8xf32>, tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// CHECK-LABEL: @add_integer(
// CHECK:         linalg.generic {{.*}} ins(%arg0, %arg1 :
// CHECK-NEXT:    ^bb0(%[[A:.*]]: i32, %[[B:.*]]: i32, %{{.*}}: i32):
// CHECK-NEXT:      %[[RESULT:.*]] = arith.addi %[[A]], %[[B]] : i32
// CHECK-NEXT:      linalg.yield %[[RESULT]] : i32
func.func @add_integer(%a: tensor<8xi32>, %b: tensor<8xi32>) -> tensor<8xi32> {
  %0 = opmath.add %a, %b : (tensor<8xi32>, tensor<8xi32>) -> tensor<8xi32>
  return %0 : tensor<8xi32>
}

// CHECK-LABEL: @add_bool(
// CHECK:         linalg.generic {{.*}} ins(%arg0, %arg1 :
// CHECK-NEXT:    ^bb0(%[[A:.*]]: i1, %[[B:.*]]: i1, %{{.*}}: i1):
// CHECK-NEXT:      %[[RESULT:.*]] = arith.ori %[[A]], %[[B]] : i1
// CHECK-NEXT:      linalg.yield %[[RESULT]] : i1
func.func @add_bool(%a: tensor<8xi1>, %b: tensor<8xi1>) -> tensor<8xi1> {
  %0 = opmath.add %a, %b : (tensor<8xi1>, tensor<8xi1>) -> tensor<8xi1>
  return %0 : tensor<8xi1>
}

// Operands broadcast through their maps, for every pointwise op.
// CHECK-LABEL: @add_broadcast(
// CHECK:         %[[SUMS:.*]] = linalg.generic
// CHECK-SAME:        -> (d0, 0)>{{.*}} -> (d1)>{{.*}} -> (d0, d1)>
// CHECK-SAME:        ins(%arg0, %arg1 :
// CHECK-NEXT:    ^bb0(%[[A:.*]]: f32, %[[B:.*]]: f32, %{{.*}}: f32):
// CHECK-NEXT:      %[[SUM:.*]] = arith.addf %[[A]], %[[B]] : f32
// CHECK-NEXT:      linalg.yield %[[SUM]] : f32
// CHECK:         return %[[SUMS]] :
func.func @add_broadcast(%a: tensor<4x1xf32>, %b: tensor<8xf32>) -> tensor<4x8xf32> {
  %0 = opmath.add %a, %b : (tensor<4x1xf32>, tensor<8xf32>) -> tensor<4x8xf32>
  return %0 : tensor<4x8xf32>
}

// CHECK-LABEL: @add_dynamic(
// CHECK:         %[[C0:.*]] = arith.constant 0 : index
// CHECK-NEXT:    %[[SIZE:.*]] = tensor.dim %arg0, %[[C0]] :
// CHECK-NEXT:    %[[EMPTY:.*]] = tensor.empty(%[[SIZE]])
// CHECK-NEXT:    %[[SUMS:.*]] = linalg.generic
// CHECK-SAME:        -> (d0)>{{.*}} -> ()>{{.*}} -> (d0)>
// CHECK-SAME:        ins(%arg0, %arg1 : {{.*}} outs(%[[EMPTY]] :
// CHECK-NEXT:    ^bb0(%[[A:.*]]: f32, %[[B:.*]]: f32, %{{.*}}: f32):
// CHECK-NEXT:      %[[SUM:.*]] = arith.addf %[[A]], %[[B]] : f32
// CHECK-NEXT:      linalg.yield %[[SUM]] : f32
// CHECK:         return %[[SUMS]] :
func.func @add_dynamic(%a: tensor<?xf32>, %b: tensor<f32>) -> tensor<?xf32> {
  %0 = opmath.add %a, %b : (tensor<?xf32>, tensor<f32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// CHECK-LABEL: @sub(
// CHECK:         linalg.generic {{.*}} ins(%arg0, %arg1 :
// CHECK-NEXT:    ^bb0(%[[A:.*]]: f32, %[[B:.*]]: f32, %{{.*}}: f32):
// CHECK-NEXT:      %[[RESULT:.*]] = arith.subf %[[A]], %[[B]] : f32
// CHECK-NEXT:      linalg.yield %[[RESULT]] : f32
func.func @sub(%a: tensor<8xf32>, %b: tensor<8xf32>) -> tensor<8xf32> {
  %0 = opmath.sub %a, %b : (tensor<8xf32>, tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// CHECK-LABEL: @sub_integer(
// CHECK:         linalg.generic {{.*}} ins(%arg0, %arg1 :
// CHECK-NEXT:    ^bb0(%[[A:.*]]: i32, %[[B:.*]]: i32, %{{.*}}: i32):
// CHECK-NEXT:      %[[RESULT:.*]] = arith.subi %[[A]], %[[B]] : i32
// CHECK-NEXT:      linalg.yield %[[RESULT]] : i32
func.func @sub_integer(%a: tensor<8xi32>, %b: tensor<8xi32>) -> tensor<8xi32> {
  %0 = opmath.sub %a, %b : (tensor<8xi32>, tensor<8xi32>) -> tensor<8xi32>
  return %0 : tensor<8xi32>
}

// CHECK-LABEL: @mul(
// CHECK:         linalg.generic {{.*}} ins(%arg0, %arg1 :
// CHECK-NEXT:    ^bb0(%[[A:.*]]: f32, %[[B:.*]]: f32, %{{.*}}: f32):
// CHECK-NEXT:      %[[RESULT:.*]] = arith.mulf %[[A]], %[[B]] : f32
// CHECK-NEXT:      linalg.yield %[[RESULT]] : f32
func.func @mul(%a: tensor<8xf32>, %b: tensor<8xf32>) -> tensor<8xf32> {
  %0 = opmath.mul %a, %b : (tensor<8xf32>, tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// CHECK-LABEL: @mul_integer(
// CHECK:         linalg.generic {{.*}} ins(%arg0, %arg1 :
// CHECK-NEXT:    ^bb0(%[[A:.*]]: i32, %[[B:.*]]: i32, %{{.*}}: i32):
// CHECK-NEXT:      %[[RESULT:.*]] = arith.muli %[[A]], %[[B]] : i32
// CHECK-NEXT:      linalg.yield %[[RESULT]] : i32
func.func @mul_integer(%a: tensor<8xi32>, %b: tensor<8xi32>) -> tensor<8xi32> {
  %0 = opmath.mul %a, %b : (tensor<8xi32>, tensor<8xi32>) -> tensor<8xi32>
  return %0 : tensor<8xi32>
}

// CHECK-LABEL: @div(
// CHECK:         linalg.generic {{.*}} ins(%arg0, %arg1 :
// CHECK-NEXT:    ^bb0(%[[A:.*]]: f32, %[[B:.*]]: f32, %{{.*}}: f32):
// CHECK-NEXT:      %[[RESULT:.*]] = arith.divf %[[A]], %[[B]] : f32
// CHECK-NEXT:      linalg.yield %[[RESULT]] : f32
func.func @div(%a: tensor<8xf32>, %b: tensor<8xf32>) -> tensor<8xf32> {
  %0 = opmath.div %a, %b : (tensor<8xf32>, tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// CHECK-LABEL: @fma(
// CHECK:         linalg.generic {{.*}} ins(%arg0, %arg1, %arg2 :
// CHECK-NEXT:    ^bb0(%[[A:.*]]: f32, %[[B:.*]]: f32, %[[C:.*]]: f32, %{{.*}}: f32):
// CHECK-NEXT:      %[[RESULT:.*]] = math.fma %[[A]], %[[B]], %[[C]] : f32
// CHECK-NEXT:      linalg.yield %[[RESULT]] : f32
func.func @fma(%a: tensor<8xf32>, %b: tensor<8xf32>, %c: tensor<8xf32>) -> tensor<8xf32> {
  %0 = opmath.fma %a, %b, %c : (tensor<8xf32>, tensor<8xf32>, tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// CHECK-LABEL: @fma_integer(
// CHECK:         linalg.generic {{.*}} ins(%arg0, %arg1, %arg2 :
// CHECK-NEXT:    ^bb0(%[[A:.*]]: i32, %[[B:.*]]: i32, %[[C:.*]]: i32, %{{.*}}: i32):
// CHECK-NEXT:      %[[PRODUCT:.*]] = arith.muli %[[A]], %[[B]] : i32
// CHECK-NEXT:      %[[RESULT:.*]] = arith.addi %[[PRODUCT]], %[[C]] : i32
// CHECK-NEXT:      linalg.yield %[[RESULT]] : i32
func.func @fma_integer(%a: tensor<8xi32>, %b: tensor<8xi32>, %c: tensor<8xi32>) -> tensor<8xi32> {
  %0 = opmath.fma %a, %b, %c : (tensor<8xi32>, tensor<8xi32>, tensor<8xi32>) -> tensor<8xi32>
  return %0 : tensor<8xi32>
}

// CHECK-LABEL: @fma_bool(
// CHECK:         linalg.generic {{.*}} ins(%arg0, %arg1, %arg2 :
// CHECK-NEXT:    ^bb0(%[[A:.*]]: i1, %[[B:.*]]: i1, %[[C:.*]]: i1, %{{.*}}: i1):
// CHECK-NEXT:      %[[BOTH:.*]] = arith.andi %[[A]], %[[B]] : i1
// CHECK-NEXT:      %[[RESULT:.*]] = arith.ori %[[BOTH]], %[[C]] : i1
// CHECK-NEXT:      linalg.yield %[[RESULT]] : i1
func.func @fma_bool(%a: tensor<8xi1>, %b: tensor<8xi1>, %c: tensor<8xi1>) -> tensor<8xi1> {
  %0 = opmath.fma %a, %b, %c : (tensor<8xi1>, tensor<8xi1>, tensor<8xi1>) -> tensor<8xi1>
  return %0 : tensor<8xi1>
}

// CHECK-LABEL: @trunc_divide(
// CHECK:         linalg.generic {{.*}} ins(%arg0, %arg1 :
// CHECK-NEXT:    ^bb0(%[[A:.*]]: f32, %[[B:.*]]: f32, %{{.*}}: f32):
// CHECK-NEXT:      %[[QUOTIENT:.*]] = arith.divf %[[A]], %[[B]] : f32
// CHECK-NEXT:      %[[RESULT:.*]] = math.trunc %[[QUOTIENT]] : f32
// CHECK-NEXT:      linalg.yield %[[RESULT]] : f32
func.func @trunc_divide(%a: tensor<8xf32>, %b: tensor<8xf32>) -> tensor<8xf32> {
  %0 = opmath.trunc_divide %a, %b : (tensor<8xf32>, tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// The least integer over -1 would trap, so -1 is never the divisor.
// CHECK-LABEL: @trunc_divide_signed(
// CHECK:         linalg.generic {{.*}} ins(%arg0, %arg1 :
// CHECK-NEXT:    ^bb0(%[[A:.*]]: i32, %[[B:.*]]: i32, %{{.*}}: i32):
// CHECK-NEXT:      %[[C0:.*]] = arith.constant 0 : i32
// CHECK-NEXT:      %[[NONZERO:.*]] = arith.cmpi ne, %[[B]], %[[C0]] : i32
// CHECK:           cf.assert %[[NONZERO]], "integer division by zero"
// CHECK-NEXT:      %[[MINUS_ONE:.*]] = arith.constant -1 : i32
// CHECK-NEXT:      %[[NEGATES:.*]] = arith.cmpi eq, %[[B]], %[[MINUS_ONE]] : i32
// CHECK-NEXT:      %[[C0:.*]] = arith.constant 0 : i32
// CHECK-NEXT:      %[[MINUS_A:.*]] = arith.subi %[[C0]], %[[A]] : i32
// CHECK-NEXT:      %[[C1:.*]] = arith.constant 1 : i32
// CHECK-NEXT:      %[[DIVISOR:.*]] = arith.select %[[NEGATES]], %[[C1]], %[[B]] : i32
// CHECK-NEXT:      %[[QUOTIENT:.*]] = arith.divsi %[[A]], %[[DIVISOR]] : i32
// CHECK-NEXT:      %[[RESULT:.*]] = arith.select %[[NEGATES]], %[[MINUS_A]], %[[QUOTIENT]] : i32
// CHECK-NEXT:      linalg.yield %[[RESULT]] : i32
func.func @trunc_divide_signed(%a: tensor<8xi32>, %b: tensor<8xi32>) -> tensor<8xi32> {
  %0 = opmath.trunc_divide %a, %b : (tensor<8xi32>, tensor<8xi32>) -> tensor<8xi32>
  return %0 : tensor<8xi32>
}

// CHECK-LABEL: @trunc_divide_unsigned(
// CHECK:         linalg.generic {{.*}} ins(%arg0, %arg1 :
// CHECK-NEXT:    ^bb0(%[[A:.*]]: i8, %[[B:.*]]: i8, %{{.*}}: i8):
// CHECK-NEXT:      %[[C0:.*]] = arith.constant 0 : i8
// CHECK-NEXT:      %[[NONZERO:.*]] = arith.cmpi ne, %[[B]], %[[C0]] : i8
// CHECK:           cf.assert %[[NONZERO]], "integer division by zero"
// CHECK-NEXT:      %[[RESULT:.*]] = arith.divui %[[A]], %[[B]] : i8
// CHECK-NEXT:      linalg.yield %[[RESULT]] : i8
func.func @trunc_divide_unsigned(%a: tensor<8xui8>, %b: tensor<8xui8>) -> tensor<8xui8> {
  %0 = opmath.trunc_divide %a, %b : (tensor<8xui8>, tensor<8xui8>) -> tensor<8xui8>
  return %0 : tensor<8xui8>
}

// CHECK-LABEL: @fmod(
// CHECK:         linalg.generic {{.*}} ins(%arg0, %arg1 :
// CHECK-NEXT:    ^bb0(%[[A:.*]]: f32, %[[B:.*]]: f32, %{{.*}}: f32):
// CHECK-NEXT:      %[[RESULT:.*]] = arith.remf %[[A]], %[[B]] : f32
// CHECK-NEXT:      linalg.yield %[[RESULT]] : f32
func.func @fmod(%a: tensor<8xf32>, %b: tensor<8xf32>) -> tensor<8xf32> {
  %0 = opmath.fmod %a, %b : (tensor<8xf32>, tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// The remainder by -1 is that by 1, which cannot trap.
// CHECK-LABEL: @fmod_signed(
// CHECK:         linalg.generic {{.*}} ins(%arg0, %arg1 :
// CHECK-NEXT:    ^bb0(%[[A:.*]]: i32, %[[B:.*]]: i32, %{{.*}}: i32):
// CHECK-NEXT:      %[[C0:.*]] = arith.constant 0 : i32
// CHECK-NEXT:      %[[NONZERO:.*]] = arith.cmpi ne, %[[B]], %[[C0]] : i32
// CHECK:           cf.assert %[[NONZERO]], "integer division by zero"
// CHECK-NEXT:      %[[MINUS_ONE:.*]] = arith.constant -1 : i32
// CHECK-NEXT:      %[[NEGATES:.*]] = arith.cmpi eq, %[[B]], %[[MINUS_ONE]] : i32
// CHECK-NEXT:      %[[C1:.*]] = arith.constant 1 : i32
// CHECK-NEXT:      %[[DIVISOR:.*]] = arith.select %[[NEGATES]], %[[C1]], %[[B]] : i32
// CHECK-NEXT:      %[[RESULT:.*]] = arith.remsi %[[A]], %[[DIVISOR]] : i32
// CHECK-NEXT:      linalg.yield %[[RESULT]] : i32
func.func @fmod_signed(%a: tensor<8xi32>, %b: tensor<8xi32>) -> tensor<8xi32> {
  %0 = opmath.fmod %a, %b : (tensor<8xi32>, tensor<8xi32>) -> tensor<8xi32>
  return %0 : tensor<8xi32>
}

// CHECK-LABEL: @fmod_unsigned(
// CHECK:         linalg.generic {{.*}} ins(%arg0, %arg1 :
// CHECK-NEXT:    ^bb0(%[[A:.*]]: i8, %[[B:.*]]: i8, %{{.*}}: i8):
// CHECK-NEXT:      %[[C0:.*]] = arith.constant 0 : i8
// CHECK-NEXT:      %[[NONZERO:.*]] = arith.cmpi ne, %[[B]], %[[C0]] : i8
// CHECK:           cf.assert %[[NONZERO]], "integer division by zero"
// CHECK-NEXT:      %[[RESULT:.*]] = arith.remui %[[A]], %[[B]] : i8
// CHECK-NEXT:      linalg.yield %[[RESULT]] : i8
func.func @fmod_unsigned(%a: tensor<8xui8>, %b: tensor<8xui8>) -> tensor<8xui8> {
  %0 = opmath.fmod %a, %b : (tensor<8xui8>, tensor<8xui8>) -> tensor<8xui8>
  return %0 : tensor<8xui8>
}

// CHECK-LABEL: @pow(
// CHECK:         linalg.generic {{.*}} ins(%arg0, %arg1 :
// CHECK-NEXT:    ^bb0(%[[X:.*]]: f32, %[[E:.*]]: f32, %{{.*}}: f32):
// CHECK-NEXT:      %[[RESULT:.*]] = math.powf %[[X]], %[[E]] : f32
// CHECK-NEXT:      linalg.yield %[[RESULT]] : f32
func.func @pow(%x: tensor<8xf32>, %e: tensor<8xf32>) -> tensor<8xf32> {
  %0 = opmath.pow %x, %e : (tensor<8xf32>, tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// One squaring for each bit of the exponent, of which the first two and the last are shown. A
// negative exponent gives 0, unless |x| is 1.
// CHECK-LABEL: @pow_signed(
// CHECK:         linalg.generic {{.*}} ins(%arg0, %arg1 :
// CHECK-NEXT:    ^bb0(%[[X:.*]]: i8, %[[E:.*]]: i8, %{{.*}}: i8):
// CHECK-NEXT:      %[[C1:.*]] = arith.constant 1 : i8
// CHECK:           %[[C1_AGAIN:.*]] = arith.constant 1 : i8
// CHECK-NEXT:      %[[BIT_0:.*]] = arith.andi %[[E]], %[[C1_AGAIN]] : i8
// CHECK-NEXT:      %[[C0:.*]] = arith.constant 0 : i8
// CHECK-NEXT:      %[[SET_0:.*]] = arith.cmpi ne, %[[BIT_0]], %[[C0]] : i8
// CHECK-NEXT:      %[[POWER_0:.*]] = arith.select %[[SET_0]], %[[X]], %[[C1]] : i8
// CHECK-NEXT:      %[[SQUARE_1:.*]] = arith.muli %[[X]], %[[X]] : i8
// CHECK-NEXT:      %[[C1:.*]] = arith.constant 1 : i8
// CHECK-NEXT:      %[[SHIFTED_1:.*]] = arith.shrui %[[E]], %[[C1]] : i8
// CHECK-NEXT:      %[[C1:.*]] = arith.constant 1 : i8
// CHECK-NEXT:      %[[BIT_1:.*]] = arith.andi %[[SHIFTED_1]], %[[C1]] : i8
// CHECK-NEXT:      %[[C0:.*]] = arith.constant 0 : i8
// CHECK-NEXT:      %[[SET_1:.*]] = arith.cmpi ne, %[[BIT_1]], %[[C0]] : i8
// CHECK-NEXT:      %[[PRODUCT_1:.*]] = arith.muli %[[POWER_0]], %[[SQUARE_1]] : i8
// CHECK-NEXT:      %[[POWER_1:.*]] = arith.select %[[SET_1]], %[[PRODUCT_1]], %[[POWER_0]] : i8
// CHECK-NEXT:      %[[SQUARE_2:.*]] = arith.muli %[[SQUARE_1]], %[[SQUARE_1]] : i8
// CHECK:           %[[C7:.*]] = arith.constant 7 : i8
// CHECK-NEXT:      %[[SHIFTED_7:.*]] = arith.shrui %[[E]], %[[C7]] : i8
// CHECK-NEXT:      %[[C1:.*]] = arith.constant 1 : i8
// CHECK-NEXT:      %[[BIT_7:.*]] = arith.andi %[[SHIFTED_7]], %[[C1]] : i8
// CHECK-NEXT:      %[[C0:.*]] = arith.constant 0 : i8
// CHECK-NEXT:      %[[SET_7:.*]] = arith.cmpi ne, %[[BIT_7]], %[[C0]] : i8
// CHECK-NEXT:      %[[PRODUCT_7:.*]] = arith.muli %{{.*}}, %{{.*}} : i8
// CHECK-NEXT:      %[[POWER_7:.*]] = arith.select %[[SET_7]], %[[PRODUCT_7]], %{{.*}} : i8
// CHECK:           %[[C0:.*]] = arith.constant 0 : i8
// CHECK-NEXT:      %[[NEGATIVE:.*]] = arith.cmpi slt, %[[E]], %[[C0]] : i8
// CHECK-NEXT:      %[[ABS:.*]] = math.absi %[[X]] : i8
// CHECK-NEXT:      %[[C1:.*]] = arith.constant 1 : i8
// CHECK-NEXT:      %[[NOT_UNIT:.*]] = arith.cmpi ne, %[[ABS]], %[[C1]] : i8
// CHECK-NEXT:      %[[VANISHES:.*]] = arith.andi %[[NEGATIVE]], %[[NOT_UNIT]] : i1
// CHECK-NEXT:      %[[C0:.*]] = arith.constant 0 : i8
// CHECK-NEXT:      %[[RESULT:.*]] = arith.select %[[VANISHES]], %[[C0]], %[[POWER_7]] : i8
// CHECK-NEXT:      linalg.yield %[[RESULT]] : i8
func.func @pow_signed(%x: tensor<8xi8>, %e: tensor<8xi8>) -> tensor<8xi8> {
  %0 = opmath.pow %x, %e : (tensor<8xi8>, tensor<8xi8>) -> tensor<8xi8>
  return %0 : tensor<8xi8>
}

// No exponent is negative.
// CHECK-LABEL: @pow_unsigned(
// CHECK:         linalg.generic {{.*}} ins(%arg0, %arg1 :
// CHECK-NEXT:    ^bb0(%[[X:.*]]: i8, %[[E:.*]]: i8, %{{.*}}: i8):
// CHECK:           %[[C7:.*]] = arith.constant 7 : i8
// CHECK-NEXT:      %[[SHIFTED_7:.*]] = arith.shrui %[[E]], %[[C7]] : i8
// CHECK-NEXT:      %[[C1:.*]] = arith.constant 1 : i8
// CHECK-NEXT:      %[[BIT_7:.*]] = arith.andi %[[SHIFTED_7]], %[[C1]] : i8
// CHECK-NEXT:      %[[C0:.*]] = arith.constant 0 : i8
// CHECK-NEXT:      %[[SET_7:.*]] = arith.cmpi ne, %[[BIT_7]], %[[C0]] : i8
// CHECK-NEXT:      %[[PRODUCT_7:.*]] = arith.muli %{{.*}}, %{{.*}} : i8
// CHECK-NEXT:      %[[POWER_7:.*]] = arith.select %[[SET_7]], %[[PRODUCT_7]], %{{.*}} : i8
// CHECK:           linalg.yield %[[POWER_7]] : i8
func.func @pow_unsigned(%x: tensor<8xui8>, %e: tensor<8xui8>) -> tensor<8xui8> {
  %0 = opmath.pow %x, %e : (tensor<8xui8>, tensor<8xui8>) -> tensor<8xui8>
  return %0 : tensor<8xui8>
}

// CHECK-LABEL: @neg(
// CHECK:         linalg.generic {{.*}} ins(%arg0 :
// CHECK-NEXT:    ^bb0(%[[X:.*]]: f32, %{{.*}}: f32):
// CHECK-NEXT:      %[[RESULT:.*]] = arith.negf %[[X]] : f32
// CHECK-NEXT:      linalg.yield %[[RESULT]] : f32
func.func @neg(%x: tensor<8xf32>) -> tensor<8xf32> {
  %0 = opmath.neg %x : (tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// CHECK-LABEL: @neg_integer(
// CHECK:         linalg.generic {{.*}} ins(%arg0 :
// CHECK-NEXT:    ^bb0(%[[X:.*]]: i32, %{{.*}}: i32):
// CHECK-NEXT:      %[[C0:.*]] = arith.constant 0 : i32
// CHECK-NEXT:      %[[RESULT:.*]] = arith.subi %[[C0]], %[[X]] : i32
// CHECK-NEXT:      linalg.yield %[[RESULT]] : i32
func.func @neg_integer(%x: tensor<8xi32>) -> tensor<8xi32> {
  %0 = opmath.neg %x : (tensor<8xi32>) -> tensor<8xi32>
  return %0 : tensor<8xi32>
}

// CHECK-LABEL: @abs(
// CHECK:         linalg.generic {{.*}} ins(%arg0 :
// CHECK-NEXT:    ^bb0(%[[X:.*]]: f32, %{{.*}}: f32):
// CHECK-NEXT:      %[[RESULT:.*]] = math.absf %[[X]] : f32
// CHECK-NEXT:      linalg.yield %[[RESULT]] : f32
func.func @abs(%x: tensor<8xf32>) -> tensor<8xf32> {
  %0 = opmath.abs %x : (tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// CHECK-LABEL: @abs_signed(
// CHECK:         linalg.generic {{.*}} ins(%arg0 :
// CHECK-NEXT:    ^bb0(%[[X:.*]]: i32, %{{.*}}: i32):
// CHECK-NEXT:      %[[RESULT:.*]] = math.absi %[[X]] : i32
// CHECK-NEXT:      linalg.yield %[[RESULT]] : i32
func.func @abs_signed(%x: tensor<8xi32>) -> tensor<8xi32> {
  %0 = opmath.abs %x : (tensor<8xi32>) -> tensor<8xi32>
  return %0 : tensor<8xi32>
}

// CHECK-LABEL: @abs_unsigned(
// CHECK:         linalg.generic {{.*}} ins(%arg0 :
// CHECK-NEXT:    ^bb0(%[[X:.*]]: i8, %{{.*}}: i8):
// CHECK-NEXT:      linalg.yield %[[X]] : i8
func.func @abs_unsigned(%x: tensor<8xui8>) -> tensor<8xui8> {
  %0 = opmath.abs %x : (tensor<8xui8>) -> tensor<8xui8>
  return %0 : tensor<8xui8>
}

// CHECK-LABEL: @floor(
// CHECK:         linalg.generic {{.*}} ins(%arg0 :
// CHECK-NEXT:    ^bb0(%[[X:.*]]: f32, %{{.*}}: f32):
// CHECK-NEXT:      %[[RESULT:.*]] = math.floor %[[X]] : f32
// CHECK-NEXT:      linalg.yield %[[RESULT]] : f32
func.func @floor(%x: tensor<8xf32>) -> tensor<8xf32> {
  %0 = opmath.floor %x : (tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// CHECK-LABEL: @floor_integer(
// CHECK:         linalg.generic {{.*}} ins(%arg0 :
// CHECK-NEXT:    ^bb0(%[[X:.*]]: i32, %{{.*}}: i32):
// CHECK-NEXT:      linalg.yield %[[X]] : i32
func.func @floor_integer(%x: tensor<8xi32>) -> tensor<8xi32> {
  %0 = opmath.floor %x : (tensor<8xi32>) -> tensor<8xi32>
  return %0 : tensor<8xi32>
}

// CHECK-LABEL: @ceil(
// CHECK:         linalg.generic {{.*}} ins(%arg0 :
// CHECK-NEXT:    ^bb0(%[[X:.*]]: f32, %{{.*}}: f32):
// CHECK-NEXT:      %[[RESULT:.*]] = math.ceil %[[X]] : f32
// CHECK-NEXT:      linalg.yield %[[RESULT]] : f32
func.func @ceil(%x: tensor<8xf32>) -> tensor<8xf32> {
  %0 = opmath.ceil %x : (tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// CHECK-LABEL: @ceil_integer(
// CHECK:         linalg.generic {{.*}} ins(%arg0 :
// CHECK-NEXT:    ^bb0(%[[X:.*]]: i32, %{{.*}}: i32):
// CHECK-NEXT:      linalg.yield %[[X]] : i32
func.func @ceil_integer(%x: tensor<8xi32>) -> tensor<8xi32> {
  %0 = opmath.ceil %x : (tensor<8xi32>) -> tensor<8xi32>
  return %0 : tensor<8xi32>
}

// CHECK-LABEL: @trunc(
// CHECK:         linalg.generic {{.*}} ins(%arg0 :
// CHECK-NEXT:    ^bb0(%[[X:.*]]: f32, %{{.*}}: f32):
// CHECK-NEXT:      %[[RESULT:.*]] = math.trunc %[[X]] : f32
// CHECK-NEXT:      linalg.yield %[[RESULT]] : f32
func.func @trunc(%x: tensor<8xf32>) -> tensor<8xf32> {
  %0 = opmath.trunc %x : (tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// CHECK-LABEL: @trunc_integer(
// CHECK:         linalg.generic {{.*}} ins(%arg0 :
// CHECK-NEXT:    ^bb0(%[[X:.*]]: i32, %{{.*}}: i32):
// CHECK-NEXT:      linalg.yield %[[X]] : i32
func.func @trunc_integer(%x: tensor<8xi32>) -> tensor<8xi32> {
  %0 = opmath.trunc %x : (tensor<8xi32>) -> tensor<8xi32>
  return %0 : tensor<8xi32>
}

// CHECK-LABEL: @round(
// CHECK:         linalg.generic {{.*}} ins(%arg0 :
// CHECK-NEXT:    ^bb0(%[[X:.*]]: f32, %{{.*}}: f32):
// CHECK-NEXT:      %[[RESULT:.*]] = math.roundeven %[[X]] : f32
// CHECK-NEXT:      linalg.yield %[[RESULT]] : f32
func.func @round(%x: tensor<8xf32>) -> tensor<8xf32> {
  %0 = opmath.round %x : (tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// CHECK-LABEL: @round_integer(
// CHECK:         linalg.generic {{.*}} ins(%arg0 :
// CHECK-NEXT:    ^bb0(%[[X:.*]]: i32, %{{.*}}: i32):
// CHECK-NEXT:      linalg.yield %[[X]] : i32
func.func @round_integer(%x: tensor<8xi32>) -> tensor<8xi32> {
  %0 = opmath.round %x : (tensor<8xi32>) -> tensor<8xi32>
  return %0 : tensor<8xi32>
}

// CHECK-LABEL: @copysign(
// CHECK:         linalg.generic {{.*}} ins(%arg0, %arg1 :
// CHECK-NEXT:    ^bb0(%[[X:.*]]: f32, %[[SIGN:.*]]: f32, %{{.*}}: f32):
// CHECK-NEXT:      %[[RESULT:.*]] = math.copysign %[[X]], %[[SIGN]] : f32
// CHECK-NEXT:      linalg.yield %[[RESULT]] : f32
func.func @copysign(%x: tensor<8xf32>, %sign: tensor<8xf32>) -> tensor<8xf32> {
  %0 = opmath.copysign %x, %sign : (tensor<8xf32>, tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// NaN if either is, and b if they are equal, as two zeros are.
// CHECK-LABEL: @maximum(
// CHECK:         linalg.generic {{.*}} ins(%arg0, %arg1 :
// CHECK-NEXT:    ^bb0(%[[A:.*]]: f32, %[[B:.*]]: f32, %{{.*}}: f32):
// CHECK-NEXT:      %[[A_IS_NAN:.*]] = arith.cmpf uno, %[[A]], %[[A]] : f32
// CHECK-NEXT:      %[[GREATER:.*]] = arith.cmpf ogt, %[[A]], %[[B]] : f32
// CHECK-NEXT:      %[[CHOSEN:.*]] = arith.select %[[GREATER]], %[[A]], %[[B]] : f32
// CHECK-NEXT:      %[[RESULT:.*]] = arith.select %[[A_IS_NAN]], %[[A]], %[[CHOSEN]] : f32
// CHECK-NEXT:      linalg.yield %[[RESULT]] : f32
func.func @maximum(%a: tensor<8xf32>, %b: tensor<8xf32>) -> tensor<8xf32> {
  %0 = opmath.maximum %a, %b : (tensor<8xf32>, tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// CHECK-LABEL: @maximum_signed(
// CHECK:         linalg.generic {{.*}} ins(%arg0, %arg1 :
// CHECK-NEXT:    ^bb0(%[[A:.*]]: i32, %[[B:.*]]: i32, %{{.*}}: i32):
// CHECK-NEXT:      %[[RESULT:.*]] = arith.maxsi %[[A]], %[[B]] : i32
// CHECK-NEXT:      linalg.yield %[[RESULT]] : i32
func.func @maximum_signed(%a: tensor<8xi32>, %b: tensor<8xi32>) -> tensor<8xi32> {
  %0 = opmath.maximum %a, %b : (tensor<8xi32>, tensor<8xi32>) -> tensor<8xi32>
  return %0 : tensor<8xi32>
}

// CHECK-LABEL: @maximum_unsigned(
// CHECK:         linalg.generic {{.*}} ins(%arg0, %arg1 :
// CHECK-NEXT:    ^bb0(%[[A:.*]]: i8, %[[B:.*]]: i8, %{{.*}}: i8):
// CHECK-NEXT:      %[[RESULT:.*]] = arith.maxui %[[A]], %[[B]] : i8
// CHECK-NEXT:      linalg.yield %[[RESULT]] : i8
func.func @maximum_unsigned(%a: tensor<8xui8>, %b: tensor<8xui8>) -> tensor<8xui8> {
  %0 = opmath.maximum %a, %b : (tensor<8xui8>, tensor<8xui8>) -> tensor<8xui8>
  return %0 : tensor<8xui8>
}

// CHECK-LABEL: @maximum_bool(
// CHECK:         linalg.generic {{.*}} ins(%arg0, %arg1 :
// CHECK-NEXT:    ^bb0(%[[A:.*]]: i1, %[[B:.*]]: i1, %{{.*}}: i1):
// CHECK-NEXT:      %[[RESULT:.*]] = arith.maxui %[[A]], %[[B]] : i1
// CHECK-NEXT:      linalg.yield %[[RESULT]] : i1
func.func @maximum_bool(%a: tensor<8xi1>, %b: tensor<8xi1>) -> tensor<8xi1> {
  %0 = opmath.maximum %a, %b : (tensor<8xi1>, tensor<8xi1>) -> tensor<8xi1>
  return %0 : tensor<8xi1>
}

// NaN if either is, and b if they are equal, as two zeros are.
// CHECK-LABEL: @minimum(
// CHECK:         linalg.generic {{.*}} ins(%arg0, %arg1 :
// CHECK-NEXT:    ^bb0(%[[A:.*]]: f32, %[[B:.*]]: f32, %{{.*}}: f32):
// CHECK-NEXT:      %[[A_IS_NAN:.*]] = arith.cmpf uno, %[[A]], %[[A]] : f32
// CHECK-NEXT:      %[[LESS:.*]] = arith.cmpf olt, %[[A]], %[[B]] : f32
// CHECK-NEXT:      %[[CHOSEN:.*]] = arith.select %[[LESS]], %[[A]], %[[B]] : f32
// CHECK-NEXT:      %[[RESULT:.*]] = arith.select %[[A_IS_NAN]], %[[A]], %[[CHOSEN]] : f32
// CHECK-NEXT:      linalg.yield %[[RESULT]] : f32
func.func @minimum(%a: tensor<8xf32>, %b: tensor<8xf32>) -> tensor<8xf32> {
  %0 = opmath.minimum %a, %b : (tensor<8xf32>, tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// CHECK-LABEL: @minimum_signed(
// CHECK:         linalg.generic {{.*}} ins(%arg0, %arg1 :
// CHECK-NEXT:    ^bb0(%[[A:.*]]: i32, %[[B:.*]]: i32, %{{.*}}: i32):
// CHECK-NEXT:      %[[RESULT:.*]] = arith.minsi %[[A]], %[[B]] : i32
// CHECK-NEXT:      linalg.yield %[[RESULT]] : i32
func.func @minimum_signed(%a: tensor<8xi32>, %b: tensor<8xi32>) -> tensor<8xi32> {
  %0 = opmath.minimum %a, %b : (tensor<8xi32>, tensor<8xi32>) -> tensor<8xi32>
  return %0 : tensor<8xi32>
}

// CHECK-LABEL: @minimum_unsigned(
// CHECK:         linalg.generic {{.*}} ins(%arg0, %arg1 :
// CHECK-NEXT:    ^bb0(%[[A:.*]]: i8, %[[B:.*]]: i8, %{{.*}}: i8):
// CHECK-NEXT:      %[[RESULT:.*]] = arith.minui %[[A]], %[[B]] : i8
// CHECK-NEXT:      linalg.yield %[[RESULT]] : i8
func.func @minimum_unsigned(%a: tensor<8xui8>, %b: tensor<8xui8>) -> tensor<8xui8> {
  %0 = opmath.minimum %a, %b : (tensor<8xui8>, tensor<8xui8>) -> tensor<8xui8>
  return %0 : tensor<8xui8>
}

// CHECK-LABEL: @minimum_bool(
// CHECK:         linalg.generic {{.*}} ins(%arg0, %arg1 :
// CHECK-NEXT:    ^bb0(%[[A:.*]]: i1, %[[B:.*]]: i1, %{{.*}}: i1):
// CHECK-NEXT:      %[[RESULT:.*]] = arith.minui %[[A]], %[[B]] : i1
// CHECK-NEXT:      linalg.yield %[[RESULT]] : i1
func.func @minimum_bool(%a: tensor<8xi1>, %b: tensor<8xi1>) -> tensor<8xi1> {
  %0 = opmath.minimum %a, %b : (tensor<8xi1>, tensor<8xi1>) -> tensor<8xi1>
  return %0 : tensor<8xi1>
}
