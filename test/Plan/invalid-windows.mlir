// RUN: opmath-opt %s --split-input-file --verify-diagnostics

#window = #opmath.window<size = [3], stride = [1], padding = [0], dilation = [1]>
func.func @f(%a: tensor<8x4xf32>, %b: tensor<12x6xf32>) {
  // expected-error @below {{takes a window only for an image}}
  %r = opmath_plan.product %a, %b {window = #window}
      : (tensor<8x4xf32>, tensor<12x6xf32>) -> tensor<6x6xf32>
  return
}

// -----

#window = #opmath.window<size = [3], stride = [1], padding = [0], dilation = [1]>
func.func @f(%a: tensor<1x8x?xf32>, %b: tensor<12x6xf32>) {
  // expected-error @below {{with static channels}}
  %r = opmath_plan.product %a, %b {window = #window}
      : (tensor<1x8x?xf32>, tensor<12x6xf32>) -> tensor<6x6xf32>
  return
}

// -----

#window = #opmath.window<size = [3], stride = [1], padding = [0], dilation = [1]>
func.func @f(%a: tensor<1x8x0xf32>, %b: tensor<0x6xf32>) {
  // expected-error @below {{with static channels}}
  %r = opmath_plan.product %a, %b {window = #window}
      : (tensor<1x8x0xf32>, tensor<0x6xf32>) -> tensor<6x6xf32>
  return
}

// -----

#window = #opmath.window<size = [3], stride = [1], padding = [0], dilation = [1]>
func.func @f(%a: tensor<1x8x4xf32>, %b: tensor<12x6xf32>) {
  // expected-error @below {{takes a window only for an image}}
  %r = opmath_plan.product %a, %b {window = #window}
      : (tensor<1x8x4xf32>, tensor<12x6xf32>) -> tensor<6xf32>
  return
}

// -----

#window = #opmath.window<size = [3], stride = [1], padding = [0], dilation = [1]>
func.func @f(%a: tensor<1x3x4xf32>, %b: tensor<2x12x6xf32>, %c: tensor<1xi32>) {
  // expected-error @below {{without picks}}
  %r = opmath_plan.product %a, %b picks %c {window = #window}
      : (tensor<1x3x4xf32>, tensor<2x12x6xf32>, tensor<1xi32>) -> tensor<1x1x6xf32>
  return
}

// -----

#window = #opmath.window<size = [3], stride = [1], padding = [0], dilation = [1]>
func.func @f(%a: tensor<1x8x4xi8>, %b: tensor<12x6xi8>, %c: tensor<6x1xf32>) {
  // expected-error @below {{and one scale}}
  %r = opmath_plan.product %a, %b lhs_scale %c {window = #window}
      : (tensor<1x8x4xi8>, tensor<12x6xi8>, tensor<6x1xf32>) -> tensor<6x6xf32>
  return
}

// -----

#window = #opmath.window<size = [3], stride = [1], padding = [0], dilation = [1]>
func.func @f(%a: tensor<1x8x4xi8>, %b: tensor<12x6xi8>, %c: tensor<f32>, %d: tensor<6x1xi8>) {
  // expected-error @below {{and one scale}}
  %r = opmath_plan.product %a, %b lhs_scale %c lhs_zero_point %d {window = #window}
      : (tensor<1x8x4xi8>, tensor<12x6xi8>, tensor<f32>, tensor<6x1xi8>) -> tensor<6x6xf32>
  return
}

// -----

// K is the taps times the channels.
#window = #opmath.window<size = [3], stride = [1], padding = [0], dilation = [1]>
func.func @f(%a: tensor<1x8x4xf32>, %b: tensor<4x6xf32>) {
  // expected-error @below {{needs matrices of M by K and K by N}}
  %r = opmath_plan.product %a, %b {window = #window}
      : (tensor<1x8x4xf32>, tensor<4x6xf32>) -> tensor<6x6xf32>
  return
}
