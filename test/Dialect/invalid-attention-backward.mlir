// RUN: opmath-opt %s --split-input-file --verify-diagnostics

func.func @f(%a: tensor<1x2x5xf32>, %b: tensor<2x4xf32>, %c: tensor<3x4xf32>, %d: tensor<3x5xf32>) {
  // expected-error @below {{needs one rank of 2 or more}}
  %r:3 = opmath.attention_backward %a, %b, %c, %d {scale = 1.0}
      : (tensor<1x2x5xf32>, tensor<2x4xf32>, tensor<3x4xf32>, tensor<3x5xf32>) -> (tensor<2x4xf32>, tensor<3x4xf32>, tensor<3x5xf32>)
  return
}

// -----

func.func @f(%a: tensor<2x5xf16>, %b: tensor<2x4xf32>, %c: tensor<3x4xf32>, %d: tensor<3x5xf32>) {
  // expected-error @below {{but for the mask one element type}}
  %r:3 = opmath.attention_backward %a, %b, %c, %d {scale = 1.0}
      : (tensor<2x5xf16>, tensor<2x4xf32>, tensor<3x4xf32>, tensor<3x5xf32>) -> (tensor<2x4xf32>, tensor<3x4xf32>, tensor<3x5xf32>)
  return
}

// -----

func.func @f(%a: tensor<2x4xf32>, %b: tensor<2x4xf32>, %c: tensor<3x4xf32>, %d: tensor<3x5xf32>) {
  // expected-error @below {{and the result LxD}}
  %r:3 = opmath.attention_backward %a, %b, %c, %d {scale = 1.0}
      : (tensor<2x4xf32>, tensor<2x4xf32>, tensor<3x4xf32>, tensor<3x5xf32>) -> (tensor<2x4xf32>, tensor<3x4xf32>, tensor<3x5xf32>)
  return
}

// -----

// Heads may share a key or a value, but not a gradient.
func.func @f(%a: tensor<1x2x5xf32>, %b: tensor<6x2x4xf32>, %c: tensor<1x3x4xf32>, %d: tensor<1x3x5xf32>) {
  // expected-error @below {{and the result LxD}}
  %r:3 = opmath.attention_backward %a, %b, %c, %d {scale = 1.0}
      : (tensor<1x2x5xf32>, tensor<6x2x4xf32>, tensor<1x3x4xf32>, tensor<1x3x5xf32>) -> (tensor<6x2x4xf32>, tensor<1x3x4xf32>, tensor<1x3x5xf32>)
  return
}

// -----

func.func @f(%a: tensor<2x5xf32>, %b: tensor<2x4xf32>, %c: tensor<3x4xf32>, %d: tensor<3x5xf32>, %e: tensor<3x2xf32>) {
  // expected-error @below {{needs shapes LxE, SxE, SxD and LxS}}
  %r:3 = opmath.attention_backward %a, %b, %c, %d, %e {scale = 1.0}
      : (tensor<2x5xf32>, tensor<2x4xf32>, tensor<3x4xf32>, tensor<3x5xf32>, tensor<3x2xf32>) -> (tensor<2x4xf32>, tensor<3x4xf32>, tensor<3x5xf32>)
  return
}

// -----

func.func @f(%a: tensor<2x5xf32>, %b: tensor<2x4xf32>, %c: tensor<3x4xf32>, %d: tensor<3x5xf32>) {
  // expected-error @below {{all of {query, grad_query} have same type}}
  %r:3 = opmath.attention_backward %a, %b, %c, %d {scale = 1.0}
      : (tensor<2x5xf32>, tensor<2x4xf32>, tensor<3x4xf32>, tensor<3x5xf32>) -> (tensor<3x4xf32>, tensor<3x4xf32>, tensor<3x5xf32>)
  return
}

// -----

func.func @f(%a: tensor<2x5xf32>, %b: tensor<2x4xf32>, %c: tensor<3x4xf32>, %d: tensor<3x5xf32>) {
  // expected-error @below {{all of {key, grad_key} have same type}}
  %r:3 = opmath.attention_backward %a, %b, %c, %d {scale = 1.0}
      : (tensor<2x5xf32>, tensor<2x4xf32>, tensor<3x4xf32>, tensor<3x5xf32>) -> (tensor<2x4xf32>, tensor<2x4xf32>, tensor<3x5xf32>)
  return
}

// -----

func.func @f(%a: tensor<2x5xf32>, %b: tensor<2x4xf32>, %c: tensor<3x4xf32>, %d: tensor<3x5xf32>) {
  // expected-error @below {{all of {value, grad_value} have same type}}
  %r:3 = opmath.attention_backward %a, %b, %c, %d {scale = 1.0}
      : (tensor<2x5xf32>, tensor<2x4xf32>, tensor<3x4xf32>, tensor<3x5xf32>) -> (tensor<2x4xf32>, tensor<3x4xf32>, tensor<2x5xf32>)
  return
}
