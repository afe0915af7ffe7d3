// RUN: opmath-opt %s --split-input-file --verify-diagnostics

func.func @f(%a: tensor<4x8xi32>) {
  // expected-error @below {{gives as many rows}}
  %r = opmath_plan.sort_rows %a
      : (tensor<4x8xi32>) -> tensor<8xi64>
  return
}

// -----

func.func @f(%a: tensor<4x8xi32>) {
  // expected-error @below {{gives as many rows}}
  %r = opmath_plan.sort_rows %a
      : (tensor<4x8xi32>) -> tensor<3x8xi64>
  return
}

// -----

func.func @f(%a: tensor<4x8xi32>) {
  // expected-error @below {{with some of their positions}}
  %r = opmath_plan.sort_rows %a
      : (tensor<4x8xi32>) -> tensor<4x0xi64>
  return
}

// -----

func.func @f(%a: tensor<4x8xi32>) {
  // expected-error @below {{with some of their positions}}
  %r = opmath_plan.sort_rows %a
      : (tensor<4x8xi32>) -> tensor<4x9xi64>
  return
}

// -----

func.func @f(%a: tensor<4x?xi32>) {
  // expected-error @below {{needs static rows}}
  %r = opmath_plan.sort_rows %a
      : (tensor<4x?xi32>) -> tensor<4x2xi64>
  return
}

// -----

func.func @f(%a: tensor<2147483648xi32>) {
  // expected-error @below {{fewer than 2^31 keys}}
  %r = opmath_plan.sort_rows %a
      : (tensor<2147483648xi32>) -> tensor<1xi64>
  return
}
