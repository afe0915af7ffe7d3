// RUN: opmath-opt %s --opmath-convert-to-linalg --cse | FileCheck %s --enable-var-scope

// The inner loop runs along `dim`. It carries the total in f64, and rounds only what it stores.
// CHECK-LABEL: @scan(
// CHECK:         scf.for %[[COLUMN:[a-z0-9_]+]] = %c0 to %c8
// CHECK-NEXT:      %[[ZERO:.*]] = arith.constant 0.000000e+00 : f64
// CHECK-NEXT:      scf.for %[[ROW:[a-z0-9_]+]] = %c0 to %c4
// CHECK-SAME:        iter_args(%[[OUT:[a-z0-9_]+]] = %{{.*}}, %[[ACC:[a-z0-9_]+]] = %[[ZERO]])
// CHECK-NEXT:        %[[X:.*]] = tensor.extract %arg0[%[[ROW]], %[[COLUMN]]]
// CHECK-NEXT:        %[[WIDE:.*]] = arith.extf %[[X]] : f32 to f64
// CHECK-NEXT:        %[[TOTAL:.*]] = arith.addf %[[ACC]], %[[WIDE]] :
// CHECK-NEXT:        %[[Y:.*]] = arith.truncf %[[TOTAL]] : f64 to f32
// CHECK-NEXT:        %[[NEXT:.*]] = tensor.insert %[[Y]] into %[[OUT]][%[[ROW]], %[[COLUMN]]]
// CHECK-NEXT:        scf.yield %[[NEXT]], %[[TOTAL]] :
func.func @scan(%x: tensor<4x8xf32>) -> tensor<4x8xf32> {
  %0 = opmath.scan sum %x {dim = 0} : (tensor<4x8xf32>) -> tensor<4x8xf32>
  return %0 : tensor<4x8xf32>
}

// CHECK-LABEL: @scan_unsigned(
// CHECK:         %[[SIZE:.*]] = tensor.dim %arg0
// CHECK:         %[[GREATEST:.*]] = arith.constant -1 : i8
// CHECK-NEXT:    scf.for {{.*}} to %[[SIZE]] {{.*}} %[[ACC:[a-z0-9_]+]] = %[[GREATEST]])
// CHECK-NEXT:      %[[X:.*]] = tensor.extract %arg0
// CHECK-NEXT:      arith.minui %[[ACC]], %[[X]] :
func.func @scan_unsigned(%x: tensor<?xui8>) -> tensor<?xui8> {
  %0 = opmath.scan amin %x {dim = 0} : (tensor<?xui8>) -> tensor<?xui8>
  return %0 : tensor<?xui8>
}

// A key's rank counts the smaller keys, and the equal ones before it. Each place of the result
// then looks for the key of its rank.
// CHECK-LABEL: @argsort(
// CHECK:         %[[RANKS:.*]] = linalg.generic {{.*}} tensor<1x64xi32>)
// CHECK:           %[[OWN:.*]] = tensor.extract %arg0
// CHECK-NEXT:      %[[PLACE:.*]] = arith.index_cast
// CHECK:           scf.for %[[I:[a-z0-9_]+]] = %c0 to %c64 step %c1 iter_args(%[[RANK:[a-z0-9_]+]] =
// CHECK:             %[[KEY:.*]] = tensor.extract %arg0
// CHECK-NEXT:        %[[LESS:.*]] = arith.cmpi slt, %[[KEY]], %[[OWN]] :
// CHECK-NEXT:        %[[EQUAL:.*]] = arith.cmpi eq, %[[KEY]], %[[OWN]] :
// CHECK-NEXT:        %[[OTHER:.*]] = arith.index_cast %[[I]] :
// CHECK-NEXT:        %[[EARLIER:.*]] = arith.cmpi slt, %[[OTHER]], %[[PLACE]] :
// CHECK-NEXT:        %[[TIE:.*]] = arith.andi %[[EQUAL]], %[[EARLIER]] :
// CHECK-NEXT:        %[[FIRST:.*]] = arith.ori %[[LESS]], %[[TIE]] :
// CHECK-NEXT:        %[[COUNT:.*]] = arith.extui %[[FIRST]] :
// CHECK-NEXT:        arith.addi %[[RANK]], %[[COUNT]] :
// CHECK:         %[[SORTED:.*]] = linalg.generic {{.*}} tensor<1x5xi64>)
// CHECK:             %[[FOUND:.*]] = tensor.extract %[[RANKS]]
// CHECK-NEXT:        arith.cmpi eq, %[[FOUND]],
// CHECK-NOT:     linalg.generic
// CHECK:         tensor.collapse_shape %[[SORTED]]
func.func @argsort(%keys: tensor<64xi32>) -> tensor<5xi64> {
  %0 = opmath.argsort %keys : (tensor<64xi32>) -> tensor<5xi64>
  return %0 : tensor<5xi64>
}

// Five runs of 64 are merged in pairs. No run grows longer than the result's rows. The last block
// is filled up with the greatest key.
// CHECK-LABEL: @argsort_merged(
// CHECK:         linalg.generic {{.*}} tensor<3x5x64xi32>)
// CHECK:           %[[EXISTS:.*]] = arith.cmpi slt, %{{.*}}, %c300 :
// CHECK-NEXT:      %[[GREATEST:.*]] = arith.constant 9223372036854775807 : i64
// CHECK-NEXT:      arith.select %[[EXISTS]], %{{.*}}, %[[GREATEST]] :
// CHECK:         %[[FIVE:.*]] = linalg.generic {{.*}} tensor<3x5x64xi64>)
// CHECK:         %[[THREE:.*]] = linalg.generic {{.*}} tensor<3x3x128xi64>)
// CHECK:           scf.for %{{.*}} = %c0 to %c7 step
// CHECK:             tensor.extract %[[FIVE]]
// Of equal keys, that of the left run comes first.
// CHECK:             arith.cmpi sle, {{.*}} : i64
// CHECK:         %[[TWO:.*]] = linalg.generic {{.*}} tensor<3x2x200xi64>)
// CHECK:             tensor.extract %[[THREE]]
// CHECK:         %[[ONE:.*]] = linalg.generic {{.*}} tensor<3x1x200xi64>)
// CHECK:             tensor.extract %[[TWO]]
// CHECK-NOT:     linalg.generic
// CHECK:         tensor.collapse_shape %[[ONE]]
func.func @argsort_merged(%keys: tensor<3x300xi64>) -> tensor<3x200xi64> {
  %0 = opmath.argsort %keys : (tensor<3x300xi64>) -> tensor<3x200xi64>
  return %0 : tensor<3x200xi64>
}
