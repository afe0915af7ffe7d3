// RUN: opmath-opt %s --opmath-store-prepared --mlir-print-debuginfo --mlir-print-local-scope | FileCheck %s

// `a` is read only through `prepare`. `b` is read as it is too, so its copy is still prepared.
// CHECK:      func.func @main(%arg0: tensor<8xf32> {opmath.frozen} loc("b"), %arg1: tensor<8xf32> loc("state"),
// CHECK-SAME:     %arg2: tensor<8xf32> {opmath.frozen} loc("a.prepared"), %arg3: tensor<8xf32> {opmath.frozen}
// CHECK-SAME:     {opmath.updates = 1 : i64}
// CHECK-NEXT:   opmath.fma %arg2, %arg3, %arg0
// CHECK:      func.func @prepare
// CHECK-NEXT:   opmath.abs %arg0
// CHECK:      func.func @store(%arg0: tensor<8xf32> loc("a"))
// CHECK-NEXT:   opmath.neg %arg0
func.func @main(%a: tensor<8xf32> {opmath.frozen} loc("a"), %b: tensor<8xf32> {opmath.frozen} loc("b"),
                %state: tensor<8xf32> loc("state"), %p: tensor<8xf32> {opmath.frozen}, %q: tensor<8xf32> {opmath.frozen})
    -> (tensor<8xf32> {opmath.updates = 2}) attributes {opmath.prepare = @prepare} {
  %y = opmath.fma %p, %q, %b : (tensor<8xf32>, tensor<8xf32>, tensor<8xf32>) -> tensor<8xf32>
  return %y : tensor<8xf32>
}

func.func @prepare(%a: tensor<8xf32>, %b: tensor<8xf32>, %state: tensor<8xf32>) -> (tensor<8xf32>, tensor<8xf32>) {
  %p = opmath.neg %a : (tensor<8xf32>) -> tensor<8xf32>
  %q = opmath.abs %b : (tensor<8xf32>) -> tensor<8xf32>
  return %p, %q : tensor<8xf32>, tensor<8xf32>
}
