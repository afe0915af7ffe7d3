// RUN: opmath-opt %s --split-input-file --verify-diagnostics

func.func @f(%a: tensor<4x8xf32>) {
  // expected-error @below {{dimension 2 is out of range for rank 2}}
  // expected-error @below {{failed to infer returned types}}
  %r = opmath.scan sum %a {dim = 2}
      : (tensor<4x8xf32>) -> tensor<4x8xf32>
  return
}

// -----

func.func @f(%a: tensor<4x8xf32>) {
  // expected-error @below {{cannot replace}}
  %r = opmath.scan replace %a {dim = 1}
      : (tensor<4x8xf32>) -> tensor<4x8xf32>
  return
}

// -----

func.func @f(%a: tensor<4x8xf32>) {
  // expected-error @below {{dimension -1 is out of range for rank 2}}
  // expected-error @below {{failed to infer returned types}}
  %r = opmath.argmax %a {dim = -1}
      : (tensor<4x8xf32>) -> tensor<4x1xi64>
  return
}

// -----

func.func @f(%a: tensor<4x0xf32>) {
  // expected-error @below {{cannot take 1 elements from dimension 1}}
  // expected-error @below {{failed to infer returned types}}
  %r = opmath.argmin %a {dim = 1}
      : (tensor<4x0xf32>) -> tensor<4x1xi64>
  return
}

// -----

func.func @f(%a: tensor<4x8xf32>) {
  // expected-error @below {{cannot take 9 elements from dimension 1}}
  // expected-error @below {{failed to infer returned types}}
  %r:2 = opmath.topk %a {dim = 1, k = 9}
      : (tensor<4x8xf32>) -> (tensor<4x9xf32>, tensor<4x9xi64>)
  return
}

// -----

func.func @f(%a: tensor<4x8xf32>) {
  // expected-error @below {{cannot take -1 elements from dimension 1}}
  // expected-error @below {{failed to infer returned types}}
  %r:2 = opmath.topk %a {dim = 1, k = -1}
      : (tensor<4x8xf32>) -> (tensor<4x0xf32>, tensor<4x0xi64>)
  return
}

// -----

func.func @f(%a: tensor<4x8xf32>) {
  // expected-error @below {{operand #0 must be}}
  %r = opmath.argsort %a
      : (tensor<4x8xf32>) -> tensor<4x8xi64>
  return
}

// -----

func.func @f(%a: tensor<4x8xi32>) {
  // expected-error @below {{gives as many rows}}
  %r = opmath.argsort %a
      : (tensor<4x8xi32>) -> tensor<8xi64>
  return
}

// -----

func.func @f(%a: tensor<4x8xi32>) {
  // expected-error @below {{gives as many rows}}
  %r = opmath.argsort %a
      : (tensor<4x8xi32>) -> tensor<3x8xi64>
  return
}

// -----

func.func @f(%a: tensor<4x8xi32>) {
  // expected-error @below {{of at most that length}}
  %r = opmath.argsort %a
      : (tensor<4x8xi32>) -> tensor<4x9xi64>
  return
}

// -----

func.func @f(%a: tensor<4x?xi32>) {
  // expected-error @below {{needs rows of a static length}}
  %r = opmath.argsort %a
      : (tensor<4x?xi32>) -> tensor<4x2xi64>
  return
}

// -----

func.func @f(%a: tensor<4x8xi32>) {
  // expected-error @below {{needs rows of a static length}}
  %r = opmath.argsort %a
      : (tensor<4x8xi32>) -> tensor<4x?xi64>
  return
}
