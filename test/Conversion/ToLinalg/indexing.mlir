// RUN: opmath-opt %s --opmath-convert-to-linalg --mlir-print-local-scope \
// RUN:   | FileCheck %s --enable-var-scope

// CHECK-LABEL: @iota(
// CHECK:         %[[POSITIONS:.*]] = linalg.generic
// CHECK-SAME:        -> (d0, d1)>
// CHECK:           %[[INDEX:.*]] = linalg.index 1 : index
// CHECK-NEXT:      %[[POSITION:.*]] = arith.index_cast %[[INDEX]] : index to i64
// CHECK-NEXT:      linalg.yield %[[POSITION]] : i64
// CHECK:         return %[[POSITIONS]] :
func.func @iota() -> tensor<4x8xi64> {
  %0 = opmath.iota {dim = 1} : () -> tensor<4x8xi64>
  return %0 : tensor<4x8xi64>
}

// CHECK-LABEL: @iota_dynamic(
// CHECK:         %[[EMPTY:.*]] = tensor.empty(%arg0)
// CHECK-NEXT:    %[[POSITIONS:.*]] = linalg.generic
// CHECK-SAME:        -> (d0)>
// CHECK-SAME:        outs(%[[EMPTY]] :
// CHECK:           %[[INDEX:.*]] = linalg.index 0 : index
// CHECK-NEXT:      %[[POSITION:.*]] = arith.index_cast %[[INDEX]] : index to i64
// CHECK-NEXT:      linalg.yield %[[POSITION]] : i64
// CHECK:         return %[[POSITIONS]] :
func.func @iota_dynamic(%n: index) -> tensor<?xi64> {
  %0 = opmath.iota %n {dim = 0} : (index) -> tensor<?xi64>
  return %0 : tensor<?xi64>
}

// CHECK-LABEL: @check(
// CHECK:         linalg.generic {{.*}} ins(%arg0, %arg1 :
// CHECK-NEXT:    ^bb0(%[[CONDITION:.*]]: i1, %[[X:.*]]: i64, %{{.*}}: i64):
// CHECK:           cf.assert %[[CONDITION]], "too large"
// CHECK-NEXT:      linalg.yield %[[X]] : i64
func.func @check(%condition: tensor<8xi1>, %x: tensor<8xi64>) -> tensor<8xi64> {
  %0 = opmath.check %condition, %x {message = "too large"}
      : (tensor<8xi1>, tensor<8xi64>) -> tensor<8xi64>
  return %0 : tensor<8xi64>
}

// An assertion stops the program, so the substitute is not needed.
// CHECK-LABEL: @guard(
// CHECK-SAME:    %[[CONDITION:.*]]: {{.*}} %[[X:.*]]: {{.*}} %[[SUBSTITUTE:.*]]:
// CHECK:         cf.assert %[[CONDITION]], "too large"
// CHECK-NEXT:    return %[[X]] :
func.func @guard(%condition: i1, %x: i32, %substitute: i32) -> i32 {
  %0 = opmath.guard %condition, %x, %substitute {message = "too large"} : i32
  return %0 : i32
}

// An unsigned comparison also catches a negative index.
// CHECK-LABEL: @gather(
// CHECK-SAME:    %[[TABLE:.*]]: {{.*}} %[[ROWS:.*]]: {{.*}} %[[COLUMNS:.*]]:
// CHECK:         %[[ELEMENTS:.*]] = linalg.generic
// CHECK-SAME:        -> (d0, 0)>{{.*}} -> (d1)>{{.*}} -> (d0, d1)>
// CHECK-SAME:        ins(%[[ROWS]], %[[COLUMNS]] :
// CHECK-NEXT:    ^bb0(%[[ROW:.*]]: i64, %[[COLUMN:.*]]: i64, %{{.*}}: f32):
// CHECK:           %[[C6:.*]] = arith.constant 6 : i64
// CHECK-NEXT:      %[[ROW_IN_RANGE:.*]] = arith.cmpi ult, %[[ROW]], %[[C6]] : i64
// CHECK:           cf.assert %[[ROW_IN_RANGE]], "index out of range for a dimension of size 6"
// CHECK-NEXT:      %[[I:.*]] = arith.index_cast %[[ROW]] : i64 to index
// CHECK:           %[[C4:.*]] = arith.constant 4 : i64
// CHECK-NEXT:      %[[COLUMN_IN_RANGE:.*]] = arith.cmpi ult, %[[COLUMN]], %[[C4]] : i64
// CHECK:           cf.assert %[[COLUMN_IN_RANGE]], "index out of range for a dimension of size 4"
// CHECK-NEXT:      %[[J:.*]] = arith.index_cast %[[COLUMN]] : i64 to index
// CHECK-NEXT:      %[[ELEMENT:.*]] = tensor.extract %[[TABLE]][%[[I]], %[[J]]] :
// CHECK-NEXT:      linalg.yield %[[ELEMENT]] : f32
// CHECK:         return %[[ELEMENTS]] :
func.func @gather(%table: tensor<6x4xf32>, %rows: tensor<3x1xi64>, %columns: tensor<2xi64>)
    -> tensor<3x2xf32> {
  %0 = opmath.gather %table, %rows, %columns
      : (tensor<6x4xf32>, tensor<3x1xi64>, tensor<2xi64>) -> tensor<3x2xf32>
  return %0 : tensor<3x2xf32>
}

// CHECK-LABEL: @gather_dynamic(
// CHECK-SAME:    %[[TABLE:.*]]: {{.*}} %[[ROWS:.*]]:
// CHECK:         %[[C0:.*]] = arith.constant 0 : index
// CHECK-NEXT:    %[[SIZE:.*]] = tensor.dim %[[TABLE]], %[[C0]] :
// CHECK:         %[[ELEMENTS:.*]] = linalg.generic
// CHECK-SAME:        -> (d0)>{{.*}} -> (d0)>
// CHECK-SAME:        ins(%[[ROWS]] :
// CHECK-NEXT:    ^bb0(%[[ROW:.*]]: i64, %{{.*}}: f32):
// CHECK-NEXT:      %[[BOUND:.*]] = arith.index_cast %[[SIZE]] : index to i64
// CHECK-NEXT:      %[[IN_RANGE:.*]] = arith.cmpi ult, %[[ROW]], %[[BOUND]] : i64
// CHECK:           cf.assert %[[IN_RANGE]], "index out of range"
// CHECK-NEXT:      %[[I:.*]] = arith.index_cast %[[ROW]] : i64 to index
// CHECK-NEXT:      %[[ELEMENT:.*]] = tensor.extract %[[TABLE]][%[[I]]] :
// CHECK-NEXT:      linalg.yield %[[ELEMENT]] : f32
// CHECK:         return %[[ELEMENTS]] :
func.func @gather_dynamic(%table: tensor<?xf32>, %rows: tensor<3xi64>) -> tensor<3xf32> {
  %0 = opmath.gather %table, %rows : (tensor<?xf32>, tensor<3xi64>) -> tensor<3xf32>
  return %0 : tensor<3xf32>
}

// An iota that stays in range needs no check.
// CHECK-LABEL: @gather_iota(
// CHECK-SAME:    %[[TABLE:.*]]:
// CHECK:         %[[ROWS:.*]] = linalg.generic
// CHECK-SAME:        -> (d0)>
// CHECK:         %[[ELEMENTS:.*]] = linalg.generic
// CHECK-SAME:        -> (d0)>{{.*}} -> (d0)>
// CHECK-SAME:        ins(%[[ROWS]] :
// CHECK-NEXT:    ^bb0(%[[ROW:.*]]: i64, %{{.*}}: f32):
// CHECK-NEXT:      %[[I:.*]] = arith.index_cast %[[ROW]] : i64 to index
// CHECK-NEXT:      %[[ELEMENT:.*]] = tensor.extract %[[TABLE]][%[[I]]] :
// CHECK-NEXT:      linalg.yield %[[ELEMENT]] : f32
// CHECK:         return %[[ELEMENTS]] :
func.func @gather_iota(%table: tensor<4xf32>) -> tensor<4xf32> {
  %rows = opmath.iota {dim = 0} : () -> tensor<4xi64>
  %0 = opmath.gather %table, %rows : (tensor<4xf32>, tensor<4xi64>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// CHECK-LABEL: @gather_long_iota(
// CHECK-SAME:    %[[TABLE:.*]]:
// CHECK:         %[[ROWS:.*]] = linalg.generic
// CHECK-SAME:        -> (d0)>
// CHECK:         %[[ELEMENTS:.*]] = linalg.generic
// CHECK-SAME:        -> (d0)>{{.*}} -> (d0)>
// CHECK-SAME:        ins(%[[ROWS]] :
// CHECK-NEXT:    ^bb0(%[[ROW:.*]]: i64, %{{.*}}: f32):
// CHECK:           %[[C4:.*]] = arith.constant 4 : i64
// CHECK-NEXT:      %[[IN_RANGE:.*]] = arith.cmpi ult, %[[ROW]], %[[C4]] : i64
// CHECK:           cf.assert %[[IN_RANGE]], "index out of range for a dimension of size 4"
// CHECK-NEXT:      %[[I:.*]] = arith.index_cast %[[ROW]] : i64 to index
// CHECK-NEXT:      %[[ELEMENT:.*]] = tensor.extract %[[TABLE]][%[[I]]] :
// CHECK-NEXT:      linalg.yield %[[ELEMENT]] : f32
// CHECK:         return %[[ELEMENTS]] :
func.func @gather_long_iota(%table: tensor<4xf32>) -> tensor<5xf32> {
  %rows = opmath.iota {dim = 0} : () -> tensor<5xi64>
  %0 = opmath.gather %table, %rows : (tensor<4xf32>, tensor<5xi64>) -> tensor<5xf32>
  return %0 : tensor<5xf32>
}

// Rows are combined in order.
// CHECK-LABEL: @scatter_sum(
// CHECK-SAME:    %[[X:.*]]: {{.*}} %[[ROWS:.*]]: {{.*}} %[[SOURCE:.*]]:
// CHECK:         %[[C0:.*]] = arith.constant 0 : index
// CHECK-NEXT:    %[[C1:.*]] = arith.constant 1 : index
// CHECK-NEXT:    %[[C3:.*]] = arith.constant 3 : index
// CHECK-NEXT:    %[[C4:.*]] = arith.constant 4 : index
// CHECK-NEXT:    %[[ALL:.*]] = scf.for %[[I:.*]] = %[[C0]] to %[[C3]] step %[[C1]]
// CHECK-SAME:        iter_args(%[[OUTER:.*]] = %[[X]])
// CHECK-NEXT:      %[[COLUMNS:.*]] = scf.for %[[J:.*]] = %[[C0]] to %[[C4]] step %[[C1]]
// CHECK-SAME:          iter_args(%[[INNER:.*]] = %[[OUTER]])
// CHECK-NEXT:        %[[INDEX:.*]] = tensor.extract %[[ROWS]][%[[I]]] :
// CHECK:             %[[C6:.*]] = arith.constant 6 : i64
// CHECK-NEXT:        %[[IN_RANGE:.*]] = arith.cmpi ult, %[[INDEX]], %[[C6]] : i64
// CHECK:             cf.assert %[[IN_RANGE]], "index out of range for a dimension of size 6"
// CHECK-NEXT:        %[[ROW:.*]] = arith.index_cast %[[INDEX]] : i64 to index
// CHECK-NEXT:        %[[OLD:.*]] = tensor.extract %[[INNER]][%[[ROW]], %[[J]]] :
// CHECK-NEXT:        %[[NEW:.*]] = tensor.extract %[[SOURCE]][%[[I]], %[[J]]] :
// CHECK-NEXT:        %[[SUM:.*]] = arith.addf %[[OLD]], %[[NEW]] : f32
// CHECK-NEXT:        %[[UPDATED:.*]] = tensor.insert %[[SUM]] into %[[INNER]][%[[ROW]], %[[J]]] :
// CHECK-NEXT:        scf.yield %[[UPDATED]] :
// CHECK:           scf.yield %[[COLUMNS]] :
// CHECK:         return %[[ALL]] :
func.func @scatter_sum(%x: tensor<6x4xf32>, %rows: tensor<3xi64>, %source: tensor<3x4xf32>)
    -> tensor<6x4xf32> {
  %0 = opmath.scatter sum %x, %rows, %source
      : (tensor<6x4xf32>, tensor<3xi64>, tensor<3x4xf32>) -> tensor<6x4xf32>
  return %0 : tensor<6x4xf32>
}

// CHECK-LABEL: @scatter_replace(
// CHECK-SAME:    %[[X:.*]]: {{.*}} %[[ROWS:.*]]: {{.*}} %[[SOURCE:.*]]:
// CHECK:             %[[ROW:.*]] = arith.index_cast %{{.*}} : i64 to index
// CHECK:             %[[NEW:.*]] = tensor.extract %[[SOURCE]][%{{.*}}, %{{.*}}] :
// CHECK-NEXT:        %[[UPDATED:.*]] = tensor.insert %[[NEW]] into %{{.*}}[%[[ROW]], %{{.*}}] :
// CHECK-NEXT:        scf.yield %[[UPDATED]] :
func.func @scatter_replace(%x: tensor<6x4xf32>, %rows: tensor<3xi64>, %source: tensor<3x4xf32>)
    -> tensor<6x4xf32> {
  %0 = opmath.scatter replace %x, %rows, %source
      : (tensor<6x4xf32>, tensor<3xi64>, tensor<3x4xf32>) -> tensor<6x4xf32>
  return %0 : tensor<6x4xf32>
}

// CHECK-LABEL: @scatter_prod(
// CHECK-SAME:    %[[X:.*]]: {{.*}} %[[ROWS:.*]]: {{.*}} %[[SOURCE:.*]]:
// CHECK:             %[[ROW:.*]] = arith.index_cast %{{.*}} : i64 to index
// CHECK-NEXT:        %[[OLD:.*]] = tensor.extract %{{.*}}[%[[ROW]], %{{.*}}] :
// CHECK-NEXT:        %[[NEW:.*]] = tensor.extract %[[SOURCE]][%{{.*}}, %{{.*}}] :
// CHECK-NEXT:        %[[BOTH:.*]] = arith.mulf %[[OLD]], %[[NEW]] : f32
// CHECK-NEXT:        %[[UPDATED:.*]] = tensor.insert %[[BOTH]] into %{{.*}}[%[[ROW]], %{{.*}}] :
// CHECK-NEXT:        scf.yield %[[UPDATED]] :
func.func @scatter_prod(%x: tensor<6x4xf32>, %rows: tensor<3xi64>, %source: tensor<3x4xf32>)
    -> tensor<6x4xf32> {
  %0 = opmath.scatter prod %x, %rows, %source
      : (tensor<6x4xf32>, tensor<3xi64>, tensor<3x4xf32>) -> tensor<6x4xf32>
  return %0 : tensor<6x4xf32>
}

// CHECK-LABEL: @scatter_amax(
// CHECK-SAME:    %[[X:.*]]: {{.*}} %[[ROWS:.*]]: {{.*}} %[[SOURCE:.*]]:
// CHECK:             %[[ROW:.*]] = arith.index_cast %{{.*}} : i64 to index
// CHECK-NEXT:        %[[OLD:.*]] = tensor.extract %{{.*}}[%[[ROW]], %{{.*}}] :
// CHECK-NEXT:        %[[NEW:.*]] = tensor.extract %[[SOURCE]][%{{.*}}, %{{.*}}] :
// CHECK-NEXT:        %[[BOTH:.*]] = arith.maximumf %[[OLD]], %[[NEW]] : f32
// CHECK-NEXT:        %[[UPDATED:.*]] = tensor.insert %[[BOTH]] into %{{.*}}[%[[ROW]], %{{.*}}] :
// CHECK-NEXT:        scf.yield %[[UPDATED]] :
func.func @scatter_amax(%x: tensor<6x4xf32>, %rows: tensor<3xi64>, %source: tensor<3x4xf32>)
    -> tensor<6x4xf32> {
  %0 = opmath.scatter amax %x, %rows, %source
      : (tensor<6x4xf32>, tensor<3xi64>, tensor<3x4xf32>) -> tensor<6x4xf32>
  return %0 : tensor<6x4xf32>
}

// CHECK-LABEL: @scatter_amin(
// CHECK-SAME:    %[[X:.*]]: {{.*}} %[[ROWS:.*]]: {{.*}} %[[SOURCE:.*]]:
// CHECK:             %[[ROW:.*]] = arith.index_cast %{{.*}} : i64 to index
// CHECK-NEXT:        %[[OLD:.*]] = tensor.extract %{{.*}}[%[[ROW]], %{{.*}}] :
// CHECK-NEXT:        %[[NEW:.*]] = tensor.extract %[[SOURCE]][%{{.*}}, %{{.*}}] :
// CHECK-NEXT:        %[[BOTH:.*]] = arith.minimumf %[[OLD]], %[[NEW]] : f32
// CHECK-NEXT:        %[[UPDATED:.*]] = tensor.insert %[[BOTH]] into %{{.*}}[%[[ROW]], %{{.*}}] :
// CHECK-NEXT:        scf.yield %[[UPDATED]] :
func.func @scatter_amin(%x: tensor<6x4xf32>, %rows: tensor<3xi64>, %source: tensor<3x4xf32>)
    -> tensor<6x4xf32> {
  %0 = opmath.scatter amin %x, %rows, %source
      : (tensor<6x4xf32>, tensor<3xi64>, tensor<3x4xf32>) -> tensor<6x4xf32>
  return %0 : tensor<6x4xf32>
}

// Each element loops over its bag, and carries the result so far and the number of rows in it.
// Without `padding`, the index to skip is -1, which none can be.
// CHECK-LABEL: @embedding_bag_sum(
// CHECK-SAME:    %[[TABLE:.*]]: {{.*}} %[[ROWS:.*]]: {{.*}} %[[OFFSETS:.*]]:
// CHECK:         %[[C5:.*]] = arith.constant 5 : i64
// CHECK:         %[[SUMS:.*]] = linalg.generic
// CHECK-SAME:        -> (d0, d1)>
// CHECK:           %[[BAG:.*]] = linalg.index 0 : index
// CHECK-NEXT:      %[[COLUMN:.*]] = linalg.index 1 : index
// CHECK-NEXT:      %[[BEGIN:.*]] = tensor.extract %[[OFFSETS]][%[[BAG]]] :
// CHECK-NEXT:      %[[C1:.*]] = arith.constant 1 : index
// CHECK-NEXT:      %[[NEXT:.*]] = arith.addi %[[BAG]], %[[C1]] : index
// CHECK-NEXT:      %[[END:.*]] = tensor.extract %[[OFFSETS]][%[[NEXT]]] :
// CHECK-NEXT:      %[[C0:.*]] = arith.constant 0 : i64
// CHECK-NEXT:      %[[NOT_NEGATIVE:.*]] = arith.cmpi sge, %[[BEGIN]], %[[C0]] : i64
// CHECK-NEXT:      %[[RISES:.*]] = arith.cmpi sle, %[[BEGIN]], %[[END]] : i64
// CHECK-NEXT:      %[[ORDERED:.*]] = arith.andi %[[NOT_NEGATIVE]], %[[RISES]] : i1
// CHECK-NEXT:      %[[INSIDE:.*]] = arith.cmpi sle, %[[END]], %[[C5]] : i64
// CHECK-NEXT:      %[[BOUNDED:.*]] = arith.andi %[[ORDERED]], %[[INSIDE]] : i1
// CHECK-NEXT:      %[[C0:.*]] = arith.constant 0 : index
// CHECK-NEXT:      %[[LATER:.*]] = arith.cmpi ne, %[[BAG]], %[[C0]] : index
// CHECK-NEXT:      %[[C0:.*]] = arith.constant 0 : i64
// CHECK-NEXT:      %[[AT_ZERO:.*]] = arith.cmpi eq, %[[BEGIN]], %[[C0]] : i64
// CHECK-NEXT:      %[[STARTS:.*]] = arith.ori %[[LATER]], %[[AT_ZERO]] : i1
// CHECK-NEXT:      %[[VALID:.*]] = arith.andi %[[BOUNDED]], %[[STARTS]] : i1
// CHECK-NEXT:      cf.assert %[[VALID]],
// CHECK-SAME:          "offsets must start at 0, never fall, and not pass the last index"
// CHECK-NEXT:      %[[FIRST:.*]] = arith.index_cast %[[BEGIN]] : i64 to index
// CHECK-NEXT:      %[[LAST:.*]] = arith.index_cast %[[END]] : i64 to index
// CHECK-NEXT:      %[[C1:.*]] = arith.constant 1 : index
// CHECK-NEXT:      %[[ZERO:.*]] = arith.constant 0.000000e+00 : f32
// CHECK-NEXT:      %[[C0:.*]] = arith.constant 0 : i64
// CHECK-NEXT:      %[[LOOP:.*]]:2 = scf.for %[[I:.*]] = %[[FIRST]] to %[[LAST]] step %[[C1]]
// CHECK-SAME:          iter_args(%[[TOTAL:.*]] = %[[ZERO]], %[[COUNT:.*]] = %[[C0]])
// CHECK-NEXT:        %[[INDEX:.*]] = tensor.extract %[[ROWS]][%[[I]]] :
// CHECK:             %[[C6:.*]] = arith.constant 6 : i64
// CHECK-NEXT:        %[[IN_RANGE:.*]] = arith.cmpi ult, %[[INDEX]], %[[C6]] : i64
// CHECK:             cf.assert %[[IN_RANGE]], "index out of range for a dimension of size 6"
// CHECK-NEXT:        %[[ROW:.*]] = arith.index_cast %[[INDEX]] : i64 to index
// CHECK:             %[[ELEMENT:.*]] = tensor.extract %[[TABLE]][%[[ROW]], %[[COLUMN]]] :
// CHECK-NEXT:        %[[SUM:.*]] = arith.addf %[[TOTAL]], %[[ELEMENT]] : f32
// CHECK-NEXT:        %[[MINUS_ONE:.*]] = arith.constant -1 : i64
// CHECK-NEXT:        %[[IS_USED:.*]] = arith.cmpi ne, %[[INDEX]], %[[MINUS_ONE]] : i64
// CHECK-NEXT:        %[[NEXT_TOTAL:.*]] = arith.select %[[IS_USED]], %[[SUM]], %[[TOTAL]] : f32
// CHECK-NEXT:        %[[C1:.*]] = arith.constant 1 : i64
// CHECK-NEXT:        %[[MORE:.*]] = arith.addi %[[COUNT]], %[[C1]] : i64
// CHECK-NEXT:        %[[NEXT_COUNT:.*]] = arith.select %[[IS_USED]], %[[MORE]], %[[COUNT]] : i64
// CHECK-NEXT:        scf.yield %[[NEXT_TOTAL]], %[[NEXT_COUNT]] :
// CHECK:           linalg.yield %[[LOOP]]#0 : f32
// CHECK:         return %[[SUMS]] :
func.func @embedding_bag_sum(%table: tensor<6x4xf32>, %rows: tensor<5xi64>, %offsets: tensor<3xi64>)
    -> tensor<2x4xf32> {
  %0 = opmath.embedding_bag sum %table, %rows, %offsets
      : (tensor<6x4xf32>, tensor<5xi64>, tensor<3xi64>) -> tensor<2x4xf32>
  return %0 : tensor<2x4xf32>
}

// Padding is not counted, and an empty bag is divided by 1.
// CHECK-LABEL: @embedding_bag_mean(
// CHECK-SAME:    %[[TABLE:.*]]: {{.*}} %[[ROWS:.*]]: {{.*}} %[[OFFSETS:.*]]:
// CHECK:           %[[COLUMN:.*]] = linalg.index 1 : index
// CHECK-NEXT:      %[[BEGIN:.*]] = tensor.extract %[[OFFSETS]][%{{.*}}] :
// CHECK:           %[[END:.*]] = tensor.extract %[[OFFSETS]][%{{.*}}] :
// CHECK:           %[[FIRST:.*]] = arith.index_cast %[[BEGIN]] : i64 to index
// CHECK-NEXT:      %[[LAST:.*]] = arith.index_cast %[[END]] : i64 to index
// CHECK-NEXT:      %[[C1:.*]] = arith.constant 1 : index
// CHECK-NEXT:      %[[ZERO:.*]] = arith.constant 0.000000e+00 : f32
// CHECK-NEXT:      %[[C0:.*]] = arith.constant 0 : i64
// CHECK-NEXT:      %[[LOOP:.*]]:2 = scf.for %[[I:.*]] = %[[FIRST]] to %[[LAST]] step %[[C1]]
// CHECK-SAME:          iter_args(%[[TOTAL:.*]] = %[[ZERO]], %[[COUNT:.*]] = %[[C0]])
// CHECK-NEXT:        %[[INDEX:.*]] = tensor.extract %[[ROWS]][%[[I]]] :
// CHECK:             %[[ROW:.*]] = arith.index_cast %[[INDEX]] : i64 to index
// CHECK:             %[[ELEMENT:.*]] = tensor.extract %[[TABLE]][%[[ROW]], %[[COLUMN]]] :
// CHECK-NEXT:        %[[SUM:.*]] = arith.addf %[[TOTAL]], %[[ELEMENT]] : f32
// CHECK-NEXT:        %[[C2:.*]] = arith.constant 2 : i64
// CHECK-NEXT:        %[[IS_USED:.*]] = arith.cmpi ne, %[[INDEX]], %[[C2]] : i64
// CHECK-NEXT:        %[[NEXT_TOTAL:.*]] = arith.select %[[IS_USED]], %[[SUM]], %[[TOTAL]] : f32
// CHECK-NEXT:        %[[C1:.*]] = arith.constant 1 : i64
// CHECK-NEXT:        %[[MORE:.*]] = arith.addi %[[COUNT]], %[[C1]] : i64
// CHECK-NEXT:        %[[NEXT_COUNT:.*]] = arith.select %[[IS_USED]], %[[MORE]], %[[COUNT]] : i64
// CHECK-NEXT:        scf.yield %[[NEXT_TOTAL]], %[[NEXT_COUNT]] :
// CHECK:           %[[C1:.*]] = arith.constant 1 : i64
// CHECK-NEXT:      %[[AT_LEAST_ONE:.*]] = arith.maxsi %[[LOOP]]#1, %[[C1]] : i64
// CHECK-NEXT:      %[[DIVISOR:.*]] = arith.sitofp %[[AT_LEAST_ONE]] : i64 to f32
// CHECK-NEXT:      %[[MEAN:.*]] = arith.divf %[[LOOP]]#0, %[[DIVISOR]] : f32
// CHECK-NEXT:      linalg.yield %[[MEAN]] : f32
func.func @embedding_bag_mean(
    %table: tensor<6x4xf32>, %rows: tensor<5xi64>, %offsets: tensor<3xi64>) -> tensor<2x4xf32> {
  %0 = opmath.embedding_bag mean %table, %rows, %offsets {padding = 2}
      : (tensor<6x4xf32>, tensor<5xi64>, tensor<3xi64>) -> tensor<2x4xf32>
  return %0 : tensor<2x4xf32>
}

// The first row replaces the zero that an empty bag gives.
// CHECK-LABEL: @embedding_bag_max(
// CHECK-SAME:    %[[TABLE:.*]]: {{.*}} %[[ROWS:.*]]: {{.*}} %[[OFFSETS:.*]]:
// CHECK:           %[[COLUMN:.*]] = linalg.index 1 : index
// CHECK-NEXT:      %[[BEGIN:.*]] = tensor.extract %[[OFFSETS]][%{{.*}}] :
// CHECK:           %[[END:.*]] = tensor.extract %[[OFFSETS]][%{{.*}}] :
// CHECK:           %[[FIRST:.*]] = arith.index_cast %[[BEGIN]] : i64 to index
// CHECK-NEXT:      %[[LAST:.*]] = arith.index_cast %[[END]] : i64 to index
// CHECK-NEXT:      %[[C1:.*]] = arith.constant 1 : index
// CHECK-NEXT:      %[[ZERO:.*]] = arith.constant 0.000000e+00 : f32
// CHECK-NEXT:      %[[C0:.*]] = arith.constant 0 : i64
// CHECK-NEXT:      %[[LOOP:.*]]:2 = scf.for %[[I:.*]] = %[[FIRST]] to %[[LAST]] step %[[C1]]
// CHECK-SAME:          iter_args(%[[BEST:.*]] = %[[ZERO]], %[[COUNT:.*]] = %[[C0]])
// CHECK-NEXT:        %[[INDEX:.*]] = tensor.extract %[[ROWS]][%[[I]]] :
// CHECK:             %[[ROW:.*]] = arith.index_cast %[[INDEX]] : i64 to index
// CHECK:             %[[ELEMENT:.*]] = tensor.extract %[[TABLE]][%[[ROW]], %[[COLUMN]]] :
// CHECK-NEXT:        %[[C0:.*]] = arith.constant 0 : i64
// CHECK-NEXT:        %[[IS_FIRST:.*]] = arith.cmpi eq, %[[COUNT]], %[[C0]] : i64
// CHECK-NEXT:        %[[GREATER:.*]] = arith.cmpf ogt, %[[ELEMENT]], %[[BEST]] : f32
// CHECK-NEXT:        %[[CHOSEN:.*]] = arith.select %[[GREATER]], %[[ELEMENT]], %[[BEST]] : f32
// CHECK-NEXT:        %[[MAX:.*]] = arith.select %[[IS_FIRST]], %[[ELEMENT]], %[[CHOSEN]] : f32
// CHECK-NEXT:        %[[MINUS_ONE:.*]] = arith.constant -1 : i64
// CHECK-NEXT:        %[[IS_USED:.*]] = arith.cmpi ne, %[[INDEX]], %[[MINUS_ONE]] : i64
// CHECK-NEXT:        %[[NEXT_BEST:.*]] = arith.select %[[IS_USED]], %[[MAX]], %[[BEST]] : f32
// CHECK-NEXT:        %[[C1:.*]] = arith.constant 1 : i64
// CHECK-NEXT:        %[[MORE:.*]] = arith.addi %[[COUNT]], %[[C1]] : i64
// CHECK-NEXT:        %[[NEXT_COUNT:.*]] = arith.select %[[IS_USED]], %[[MORE]], %[[COUNT]] : i64
// CHECK-NEXT:        scf.yield %[[NEXT_BEST]], %[[NEXT_COUNT]] :
// CHECK:           linalg.yield %[[LOOP]]#0 : f32
func.func @embedding_bag_max(%table: tensor<6x4xf32>, %rows: tensor<5xi64>, %offsets: tensor<3xi64>)
    -> tensor<2x4xf32> {
  %0 = opmath.embedding_bag max %table, %rows, %offsets
      : (tensor<6x4xf32>, tensor<5xi64>, tensor<3xi64>) -> tensor<2x4xf32>
  return %0 : tensor<2x4xf32>
}

// (code - zero) * scale * weight, with the parameters of the block that the element lies in
// CHECK-LABEL: @embedding_bag_quantized(
// CHECK-SAME:    %[[TABLE:arg0]]: {{.*}} %[[ROWS:arg1]]: {{.*}} %[[OFFSETS:arg2]]:
// CHECK-SAME:    %[[WEIGHTS:arg3]]: {{.*}} %[[SCALES:arg4]]: {{.*}} %[[ZEROS:arg5]]:
// CHECK:           %[[COLUMN:.*]] = linalg.index 1 : index
// CHECK-NEXT:      %[[BEGIN:.*]] = tensor.extract %[[OFFSETS]][%{{.*}}] :
// CHECK:           %[[END:.*]] = tensor.extract %[[OFFSETS]][%{{.*}}] :
// CHECK:           %[[FIRST:.*]] = arith.index_cast %[[BEGIN]] : i64 to index
// CHECK-NEXT:      %[[LAST:.*]] = arith.index_cast %[[END]] : i64 to index
// CHECK-NEXT:      %[[C1:.*]] = arith.constant 1 : index
// CHECK-NEXT:      %[[ZERO:.*]] = arith.constant 0.000000e+00 : f32
// CHECK-NEXT:      %[[C0:.*]] = arith.constant 0 : i64
// CHECK-NEXT:      %[[LOOP:.*]]:2 = scf.for %[[I:.*]] = %[[FIRST]] to %[[LAST]] step %[[C1]]
// CHECK-SAME:          iter_args(%[[TOTAL:.*]] = %[[ZERO]], %[[COUNT:.*]] = %[[C0]])
// CHECK-NEXT:        %[[INDEX:.*]] = tensor.extract %[[ROWS]][%[[I]]] :
// CHECK:             %[[ROW:.*]] = arith.index_cast %[[INDEX]] : i64 to index
// CHECK:             %[[CODE:.*]] = tensor.extract %[[TABLE]][%[[ROW]], %[[COLUMN]]] :
// CHECK-NEXT:        %[[C2:.*]] = arith.constant 2 : index
// CHECK-NEXT:        %[[SCALE_I:.*]] = arith.divsi %[[ROW]], %[[C2]] : index
// CHECK-NEXT:        %[[C2:.*]] = arith.constant 2 : index
// CHECK-NEXT:        %[[SCALE_J:.*]] = arith.divsi %[[COLUMN]], %[[C2]] : index
// CHECK-NEXT:        %[[FACTOR:.*]] = tensor.extract %[[SCALES]][%[[SCALE_I]], %[[SCALE_J]]] :
// CHECK-NEXT:        %[[C2:.*]] = arith.constant 2 : index
// CHECK-NEXT:        %[[ZERO_I:.*]] = arith.divsi %[[ROW]], %[[C2]] : index
// CHECK-NEXT:        %[[C2:.*]] = arith.constant 2 : index
// CHECK-NEXT:        %[[ZERO_J:.*]] = arith.divsi %[[COLUMN]], %[[C2]] : index
// CHECK-NEXT:        %[[POINT:.*]] = tensor.extract %[[ZEROS]][%[[ZERO_I]], %[[ZERO_J]]] :
// CHECK-NEXT:        %[[REAL:.*]] = arith.sitofp %[[CODE]] : i8 to f32
// CHECK-NEXT:        %[[SHIFT:.*]] = arith.sitofp %[[POINT]] : i8 to f32
// CHECK-NEXT:        %[[DIFFERENCE:.*]] = arith.subf %[[REAL]], %[[SHIFT]] : f32
// CHECK-NEXT:        %[[ELEMENT:.*]] = arith.mulf %[[DIFFERENCE]], %[[FACTOR]] : f32
// CHECK-NEXT:        %[[WEIGHT:.*]] = tensor.extract %[[WEIGHTS]][%[[I]]] :
// CHECK-NEXT:        %[[WIDE:.*]] = arith.extf %[[WEIGHT]] : f16 to f32
// CHECK-NEXT:        %[[WEIGHTED:.*]] = arith.mulf %[[ELEMENT]], %[[WIDE]] : f32
// CHECK-NEXT:        %[[SUM:.*]] = arith.addf %[[TOTAL]], %[[WEIGHTED]] : f32
// CHECK-NEXT:        %[[MINUS_ONE:.*]] = arith.constant -1 : i64
// CHECK-NEXT:        %[[IS_USED:.*]] = arith.cmpi ne, %[[INDEX]], %[[MINUS_ONE]] : i64
// CHECK-NEXT:        %[[NEXT_TOTAL:.*]] = arith.select %[[IS_USED]], %[[SUM]], %[[TOTAL]] : f32
// CHECK-NEXT:        %[[C1:.*]] = arith.constant 1 : i64
// CHECK-NEXT:        %[[MORE:.*]] = arith.addi %[[COUNT]], %[[C1]] : i64
// CHECK-NEXT:        %[[NEXT_COUNT:.*]] = arith.select %[[IS_USED]], %[[MORE]], %[[COUNT]] : i64
// CHECK-NEXT:        scf.yield %[[NEXT_TOTAL]], %[[NEXT_COUNT]] :
// CHECK:           linalg.yield %[[LOOP]]#0 : f32
func.func @embedding_bag_quantized(
    %table: tensor<6x4xi8>, %rows: tensor<5xi64>, %offsets: tensor<3xi64>, %weights: tensor<5xf16>,
    %scales: tensor<3x2xf32>, %zeros: tensor<3x2xi8>) -> tensor<2x4xf32> {
  %0 = opmath.embedding_bag sum %table, %rows, %offsets, %weights scale %scales zero_point %zeros
      : (tensor<6x4xi8>, tensor<5xi64>, tensor<3xi64>, tensor<5xf16>, tensor<3x2xf32>,
         tensor<3x2xi8>) -> tensor<2x4xf32>
  return %0 : tensor<2x4xf32>
}
