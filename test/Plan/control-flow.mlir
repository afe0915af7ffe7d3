// RUN: opmath-opt %s --split-input-file --opmath-normalize-control-flow --verify-diagnostics | FileCheck %s
// RUN: not opmath-opt %s --split-input-file --opmath-to-cpu | FileCheck %s --check-prefix=PLAN

// The flag and the counter are tensors, and the slice is a gather.
// CHECK-LABEL: @counted_loop
// CHECK:         scf.while (%[[FLAG:[^ ]*]] = {{.*}} : (tensor<i1>, tensor<i64>, tensor<3xf32>) ->
// CHECK-NEXT:      %[[GOES_ON:.*]] = tensor.extract %[[FLAG]][]
// CHECK-NEXT:      scf.condition(%[[GOES_ON]]) %[[FLAG]],
// CHECK:         ^bb0(%{{.*}}: tensor<i1>, %[[COUNTER:.*]]: tensor<i64>, %{{.*}}: tensor<3xf32>):
// CHECK:           opmath.gather %arg0
// CHECK:           linalg.generic {{.*}} outs(%{{.*}} : tensor<i1>)
// CHECK:             tensor.extract %[[COUNTER]][]
// CHECK:             arith.addi
// CHECK-NEXT:        arith.cmpi slt
// The sum lies in the result's memory throughout.
// PLAN-LABEL: opmath_plan.entry @counted_loop
// PLAN:         opmath_plan.while <workspace 0 + {{[0-9]+}}> {
// PLAN:           opmath_plan.launch {{.*}}#opmath_plan.slot<output 0 + 0>]
// PLAN:         }
// PLAN-NEXT:  }
func.func @counted_loop(%x: tensor<4x3xf32>, %start: tensor<3xf32>) -> tensor<3xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %0 = scf.for %i = %c0 to %c4 step %c1 iter_args(%sum = %start) -> tensor<3xf32> {
    %row = tensor.extract_slice %x[%i, 0] [1, 3] [1, 1] : tensor<4x3xf32> to tensor<3xf32>
    %next = opmath.add %sum, %row : (tensor<3xf32>, tensor<3xf32>) -> tensor<3xf32>
    scf.yield %next : tensor<3xf32>
  }
  return %0 : tensor<3xf32>
}

// The condition is computed before the loop, and at the end of its body.
// CHECK-LABEL: @tested_loop
// CHECK-NEXT:    %[[FIRST:.*]] = opmath.lt %arg0, %arg1
// CHECK-NEXT:    scf.while (%{{.*}} = %[[FIRST]], %{{.*}} = %arg0)
// CHECK:           %[[NEXT:.*]] = opmath.exp
// CHECK-NEXT:      %[[AGAIN:.*]] = opmath.lt %[[NEXT]], %arg1
// CHECK-NEXT:      scf.yield %[[AGAIN]], %[[NEXT]]
func.func @tested_loop(%start: tensor<f32>, %limit: tensor<f32>) -> tensor<f32> {
  %0 = scf.while (%x = %start) : (tensor<f32>) -> tensor<f32> {
    %is_below = opmath.lt %x, %limit : (tensor<f32>, tensor<f32>) -> tensor<i1>
    %flag = tensor.extract %is_below[] : tensor<i1>
    scf.condition(%flag) %x : tensor<f32>
  } do {
  ^bb0(%x: tensor<f32>):
    %next = opmath.exp %x : (tensor<f32>) -> tensor<f32>
    scf.yield %next : tensor<f32>
  }
  return %0 : tensor<f32>
}

// CHECK-LABEL: @branch
// CHECK:         } {opmath.sizes = [#{{.*}}]}
// Each branch writes the result itself.
// PLAN-LABEL: opmath_plan.entry @branch
// PLAN-NEXT:    opmath_plan.if <input 1 + 0> {
// PLAN-NEXT:      opmath_plan.launch {{.*}}<output 0 + 0>]
// PLAN-NEXT:    } else {
// PLAN-NEXT:      opmath_plan.launch {{.*}}<output 0 + 0>]
// PLAN-NEXT:    }
func.func @branch(%n: index, %flag: tensor<i1>, %x: tensor<?xf32> {opmath.sizes = affine_map<()[n] -> (n)>})
    -> tensor<?xf32> {
  %is_set = tensor.extract %flag[] : tensor<i1>
  %0 = scf.if %is_set -> tensor<?xf32> {
    %1 = opmath.neg %x : (tensor<?xf32>) -> tensor<?xf32>
    scf.yield %1 : tensor<?xf32>
  } else {
    scf.yield %x : tensor<?xf32>
  }
  return %0 : tensor<?xf32>
}

// -----

func.func @carried_vector(%flag: i1, %v: vector<2xf32>) -> vector<2xf32> {
  // expected-error @below {{carries a value of type 'vector<2xf32>'}}
  %0 = scf.if %flag -> vector<2xf32> {
    scf.yield %v : vector<2xf32>
  } else {
    scf.yield %v : vector<2xf32>
  }
  return %0 : vector<2xf32>
}
