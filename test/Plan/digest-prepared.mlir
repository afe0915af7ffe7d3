// RUN: opmath-opt %s --opmath-digest-prepared | FileCheck %s

!t = tensor<4xf32>

// The same ops on other arguments have the same digest. Other ops have another.
// CHECK-LABEL: func.func @prepare
// CHECK-SAME:    {digest = "[[EXP:[0-9A-F]+]]", inputs = array<i64: 0>}
// CHECK-SAME:    {digest = "[[EXP]]", inputs = array<i64: 1>}
// CHECK-NOT:     [[EXP]]
// CHECK-SAME:    inputs = array<i64: 1, 0>
func.func @prepare(%a: !t, %b: !t) -> (!t, !t, !t) {
  %0 = opmath.exp %a : (!t) -> !t
  %1 = opmath.exp %b : (!t) -> !t
  %2 = opmath.sub %0, %b : (!t, !t) -> !t
  return %0, %1, %2 : !t, !t, !t
}

// CHECK-LABEL: func.func @main
// CHECK-NOT:     digest
func.func @main(%a: !t, %b: !t, %c: !t, %d: !t, %e: !t) -> !t
    attributes {opmath.prepare = @prepare} {
  return %c : !t
}
