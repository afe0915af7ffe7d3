// RUN: opmath-opt %s --split-input-file --verify-diagnostics

#window = #opmath.window<size = [3], stride = [1], padding = [0], dilation = [1], ceil = true>
func.func @f(%a: tensor<1x4x8xf32>, %b: tensor<6x4x3xf32>, %c: tensor<6xf32>) {
  // expected-error @below {{only a pool's window can have 'ceil'}}
  // expected-error @below {{failed to infer returned types}}
  %r = opmath.convolution %a, %b, %c {window = #window}
      : (tensor<1x4x8xf32>, tensor<6x4x3xf32>, tensor<6xf32>) -> tensor<1x6x6xf32>
  return
}

// -----

#window = #opmath.window<size = [3], stride = [1], padding = [0], dilation = [1]>
func.func @f(%a: tensor<4x8xf32>, %b: tensor<6x4x3xf32>, %c: tensor<6xf32>) {
  // expected-error @below {{needs operands of rank 3, not 'tensor<4x8xf32>'}}
  // expected-error @below {{failed to infer returned types}}
  %r = opmath.convolution %a, %b, %c {window = #window}
      : (tensor<4x8xf32>, tensor<6x4x3xf32>, tensor<6xf32>) -> tensor<6x6xf32>
  return
}

// -----

#window = #opmath.window<size = [3], stride = [1], padding = [0], dilation = [1]>
func.func @f(%a: tensor<1x4x8xf32>, %b: tensor<6x4xf32>, %c: tensor<6xf32>) {
  // expected-error @below {{needs operands of rank 3, not 'tensor<6x4xf32>'}}
  // expected-error @below {{failed to infer returned types}}
  %r = opmath.convolution %a, %b, %c {window = #window}
      : (tensor<1x4x8xf32>, tensor<6x4xf32>, tensor<6xf32>) -> tensor<1x6x6xf32>
  return
}

// -----

#window = #opmath.window<size = [3], stride = [1], padding = [0], dilation = [1]>
func.func @f(%a: tensor<1x4x8xf32>, %b: tensor<6x4x3xf32>, %c: tensor<6xf32>) {
  // expected-error @below {{divide into 0 groups}}
  // expected-error @below {{failed to infer returned types}}
  %r = opmath.convolution %a, %b, %c {window = #window, groups = 0}
      : (tensor<1x4x8xf32>, tensor<6x4x3xf32>, tensor<6xf32>) -> tensor<1x6x6xf32>
  return
}

// -----

#window = #opmath.window<size = [3], stride = [1], padding = [0], dilation = [1]>
func.func @f(%a: tensor<1x?x8xf32>, %b: tensor<6x4x3xf32>, %c: tensor<6xf32>) {
  // expected-error @below {{dimension 1 of 'tensor<1x?x8xf32>' must be static}}
  // expected-error @below {{failed to infer returned types}}
  %r = opmath.convolution %a, %b, %c {window = #window}
      : (tensor<1x?x8xf32>, tensor<6x4x3xf32>, tensor<6xf32>) -> tensor<1x6x6xf32>
  return
}

// -----

#window = #opmath.window<size = [3], stride = [1], padding = [0], dilation = [1]>
func.func @f(%a: tensor<1x4x8xf32>, %b: tensor<6x1x3xf32>, %c: tensor<6xf32>) {
  // expected-error @below {{dimension 1 of 'tensor<1x4x8xf32>' must be static, and divide into 3 groups}}
  // expected-error @below {{failed to infer returned types}}
  %r = opmath.convolution %a, %b, %c {window = #window, groups = 3}
      : (tensor<1x4x8xf32>, tensor<6x1x3xf32>, tensor<6xf32>) -> tensor<1x6x6xf32>
  return
}

// -----

#window = #opmath.window<size = [3], stride = [1], padding = [0], dilation = [1]>
func.func @f(%a: tensor<1x4x8xf32>, %b: tensor<6x1x3xf32>, %c: tensor<6xf32>) {
  // expected-error @below {{dimension 0 of 'tensor<6x1x3xf32>' must be static, and divide into 4 groups}}
  // expected-error @below {{failed to infer returned types}}
  %r = opmath.convolution %a, %b, %c {window = #window, groups = 4}
      : (tensor<1x4x8xf32>, tensor<6x1x3xf32>, tensor<6xf32>) -> tensor<1x6x6xf32>
  return
}

// -----

#window = #opmath.window<size = [3], stride = [1], padding = [0], dilation = [1]>
func.func @f(%a: tensor<1x4x8xf32>, %b: tensor<6x4x2xf32>, %c: tensor<6xf32>) {
  // expected-error @below {{and end in the window's size}}
  // expected-error @below {{failed to infer returned types}}
  %r = opmath.convolution %a, %b, %c {window = #window}
      : (tensor<1x4x8xf32>, tensor<6x4x2xf32>, tensor<6xf32>) -> tensor<1x6x6xf32>
  return
}

// -----

#window = #opmath.window<size = [3], stride = [1], padding = [0], dilation = [1]>
func.func @f(%a: tensor<1x4x8xf32>, %b: tensor<0x4x3xf32>, %c: tensor<0xf32>) {
  // expected-error @below {{have a channel for each group}}
  // expected-error @below {{failed to infer returned types}}
  %r = opmath.convolution %a, %b, %c {window = #window}
      : (tensor<1x4x8xf32>, tensor<0x4x3xf32>, tensor<0xf32>) -> tensor<1x0x6xf32>
  return
}

// -----

#window = #opmath.window<size = [3], stride = [1], padding = [0], dilation = [1]>
func.func @f(%a: tensor<1x4x8xf32>, %b: tensor<6x?x3xf32>, %c: tensor<6xf32>) {
  // expected-error @below {{the weight 'tensor<6x?x3xf32>' must be static}}
  // expected-error @below {{failed to infer returned types}}
  %r = opmath.convolution %a, %b, %c {window = #window}
      : (tensor<1x4x8xf32>, tensor<6x?x3xf32>, tensor<6xf32>) -> tensor<1x6x6xf32>
  return
}

// -----

#window = #opmath.window<size = [3], stride = [1], padding = [0], dilation = [1]>
func.func @f(%a: tensor<1x4x8xf32>, %b: tensor<6x4x3xf32>, %c: tensor<6xf32>) {
  // expected-error @below {{in 2 groups does not take the 4 channels of the input}}
  // expected-error @below {{failed to infer returned types}}
  %r = opmath.convolution %a, %b, %c {window = #window, groups = 2}
      : (tensor<1x4x8xf32>, tensor<6x4x3xf32>, tensor<6xf32>) -> tensor<1x6x6xf32>
  return
}

// -----

#window = #opmath.window<size = [3], stride = [1], padding = [0], dilation = [1]>
func.func @f(%a: tensor<1x4x8xf32>, %b: tensor<6x4x3xf32>, %c: tensor<6x1xf32>) {
  // expected-error @below {{the bias must be one number, or have 6 elements}}
  // expected-error @below {{failed to infer returned types}}
  %r = opmath.convolution %a, %b, %c {window = #window}
      : (tensor<1x4x8xf32>, tensor<6x4x3xf32>, tensor<6x1xf32>) -> tensor<1x6x6xf32>
  return
}

// -----

#window = #opmath.window<size = [3], stride = [1], padding = [0], dilation = [1]>
func.func @f(%a: tensor<1x4x2xf32>, %b: tensor<6x4x3xf32>, %c: tensor<6xf32>) {
  // expected-error @below {{no window of span 3 fits dimension 2}}
  // expected-error @below {{failed to infer returned types}}
  %r = opmath.convolution %a, %b, %c {window = #window}
      : (tensor<1x4x2xf32>, tensor<6x4x3xf32>, tensor<6xf32>) -> tensor<1x6x0xf32>
  return
}

// -----

#window = #opmath.window<size = [3], stride = [1], padding = [0], dilation = [1]>
func.func @f(%a: tensor<1x4x8xf32>, %b: tensor<6x4x3xf32>, %c: tensor<4xf32>) {
  // expected-error @below {{does not take the 4 channels of the input}}
  // expected-error @below {{failed to infer returned types}}
  %r = opmath.conv_transpose %a, %b, %c {window = #window, output_padding = array<i64: 0>}
      : (tensor<1x4x8xf32>, tensor<6x4x3xf32>, tensor<4xf32>) -> tensor<1x4x10xf32>
  return
}

// -----

#window = #opmath.window<size = [3], stride = [1], padding = [0], dilation = [1]>
func.func @f(%a: tensor<1x2x8xf32>, %b: tensor<2x4611686018427387904x3xf32>, %c: i64) {
  // expected-error @below {{the result is too large}}
  // expected-error @below {{failed to infer returned types}}
  %r = opmath.conv_transpose %a, %b, %c {window = #window, groups = 2, output_padding = array<i64: 0>}
      : (tensor<1x2x8xf32>, tensor<2x4611686018427387904x3xf32>, i64) -> tensor<1x?x10xf32>
  return
}

// -----

#window = #opmath.window<size = [3], stride = [1], padding = [0], dilation = [1]>
func.func @f(%a: tensor<1x6x8xf32>, %b: tensor<6x4x3xf32>, %c: tensor<4xf32>) {
  // expected-error @below {{expected 1 numbers in 'output_padding'}}
  // expected-error @below {{failed to infer returned types}}
  %r = opmath.conv_transpose %a, %b, %c {window = #window, output_padding = array<i64: 0, 0>}
      : (tensor<1x6x8xf32>, tensor<6x4x3xf32>, tensor<4xf32>) -> tensor<1x4x10xf32>
  return
}

// -----

#window = #opmath.window<size = [3], stride = [1], padding = [0], dilation = [1]>
func.func @f(%a: tensor<1x6x8xf32>, %b: tensor<6x4x3xf32>, %c: tensor<4xf32>) {
  // expected-error @below {{'output_padding' must not be negative}}
  // expected-error @below {{failed to infer returned types}}
  %r = opmath.conv_transpose %a, %b, %c {window = #window, output_padding = array<i64: -1>}
      : (tensor<1x6x8xf32>, tensor<6x4x3xf32>, tensor<4xf32>) -> tensor<1x4x9xf32>
  return
}

// -----

#window = #opmath.window<size = [3], stride = [2], padding = [0], dilation = [2]>
func.func @f(%a: tensor<1x6x8xf32>, %b: tensor<6x4x3xf32>, %c: tensor<4xf32>) {
  // expected-error @below {{less than the stride or the dilation}}
  // expected-error @below {{failed to infer returned types}}
  %r = opmath.conv_transpose %a, %b, %c {window = #window, output_padding = array<i64: 2>}
      : (tensor<1x6x8xf32>, tensor<6x4x3xf32>, tensor<4xf32>) -> tensor<1x4x21xf32>
  return
}

// -----

#window = #opmath.window<size = [3], stride = [1], padding = [2], dilation = [1]>
func.func @f(%a: tensor<1x6x2xf32>, %b: tensor<6x4x3xf32>, %c: tensor<4xf32>) {
  // expected-error @below {{dimension 2 of the result would be empty}}
  // expected-error @below {{failed to infer returned types}}
  %r = opmath.conv_transpose %a, %b, %c {window = #window, output_padding = array<i64: 0>}
      : (tensor<1x6x2xf32>, tensor<6x4x3xf32>, tensor<4xf32>) -> tensor<1x4x0xf32>
  return
}

// -----

#window = #opmath.window<size = [3], stride = [1], padding = [0], dilation = [1]>
func.func @f(%a: tensor<1x6x0xf32>, %b: tensor<6x4x3xf32>, %c: tensor<4xf32>) {
  // expected-error @below {{dimension 2 of the result would be empty}}
  // expected-error @below {{failed to infer returned types}}
  %r = opmath.conv_transpose %a, %b, %c {window = #window, output_padding = array<i64: 0>}
      : (tensor<1x6x0xf32>, tensor<6x4x3xf32>, tensor<4xf32>) -> tensor<1x4x2xf32>
  return
}

// -----

#window = #opmath.window<size = [3], stride = [1], padding = [0], dilation = [1]>
func.func @f(%a: tensor<1x6x9223372036854775807xf32>, %b: tensor<6x4x3xf32>, %c: tensor<4xf32>) {
  // expected-error @below {{or too large}}
  // expected-error @below {{failed to infer returned types}}
  %r = opmath.conv_transpose %a, %b, %c {window = #window, output_padding = array<i64: 0>}
      : (tensor<1x6x9223372036854775807xf32>, tensor<6x4x3xf32>, tensor<4xf32>) -> tensor<1x4x?xf32>
  return
}

// -----

#window = #opmath.window<size = [3], stride = [1], padding = [0], dilation = [1]>
func.func @f(%a: tensor<6x6xf32>, %b: tensor<1x4x8xf32>) {
  // expected-error @below {{needs operands of rank 3}}
  // expected-error @below {{failed to infer returned types}}
  %r = opmath.convolution_backward_weight %a, %b {window = #window}
      : (tensor<6x6xf32>, tensor<1x4x8xf32>) -> tensor<6x4x3xf32>
  return
}

// -----

#window = #opmath.window<size = [3], stride = [1], padding = [0], dilation = [1]>
func.func @f(%a: tensor<1x6x6xf32>, %b: tensor<1x4x8xf32>) {
  // expected-error @below {{dimension 1 of 'tensor<1x6x6xf32>' must be static, and divide into 4 groups}}
  // expected-error @below {{failed to infer returned types}}
  %r = opmath.convolution_backward_weight %a, %b {window = #window, groups = 4}
      : (tensor<1x6x6xf32>, tensor<1x4x8xf32>) -> tensor<6x1x3xf32>
  return
}

// -----

#window = #opmath.window<size = [3], stride = [1], padding = [0], dilation = [1]>
func.func @f(%a: tensor<1x6x6xf32>, %b: tensor<1x4x8xf32>) {
  // expected-error @below {{dimension 1 of 'tensor<1x4x8xf32>' must be static, and divide into 3 groups}}
  // expected-error @below {{failed to infer returned types}}
  %r = opmath.convolution_backward_weight %a, %b {window = #window, groups = 3}
      : (tensor<1x6x6xf32>, tensor<1x4x8xf32>) -> tensor<6x1x3xf32>
  return
}

// -----

#window = #opmath.window<size = [3], stride = [1], padding = [0], dilation = [1]>
func.func @f(%a: tensor<1x6x1xf32>, %b: tensor<1x4x2xf32>) {
  // expected-error @below {{no window of span 3 fits dimension 2}}
  // expected-error @below {{failed to infer returned types}}
  %r = opmath.convolution_backward_weight %a, %b {window = #window}
      : (tensor<1x6x1xf32>, tensor<1x4x2xf32>) -> tensor<6x4x3xf32>
  return
}

// -----

#window = #opmath.window<size = [3], stride = [1], padding = [0], dilation = [1]>
func.func @f(%a: tensor<1x6x8xf32>, %b: tensor<1x4x8xf32>) {
  // expected-error @below {{expected 'tensor<1x6x6xf32>', as the forward op gives}}
  // expected-error @below {{failed to infer returned types}}
  %r = opmath.convolution_backward_weight %a, %b {window = #window}
      : (tensor<1x6x8xf32>, tensor<1x4x8xf32>) -> tensor<6x4x3xf32>
  return
}

// -----

#window = #opmath.window<size = [3], stride = [1], padding = [2], dilation = [1]>
func.func @f(%a: tensor<1x4x8xf32>) {
  // expected-error @below {{the padding 2 is more than half of the window's size 3}}
  // expected-error @below {{failed to infer returned types}}
  %r = opmath.max_pool %a {window = #window}
      : (tensor<1x4x8xf32>) -> tensor<1x4x10xf32>
  return
}

// -----

#window = #opmath.window<size = [3], stride = [1], padding = [0], dilation = [1]>
func.func @f(%a: tensor<4x8xf32>) {
  // expected-error @below {{needs an input of rank 3}}
  // expected-error @below {{failed to infer returned types}}
  %r = opmath.max_pool_indices %a {window = #window}
      : (tensor<4x8xf32>) -> tensor<4x6xi64>
  return
}

// -----

#window = #opmath.window<size = [3], stride = [1], padding = [0], dilation = [1]>
func.func @f(%a: tensor<1x4x8xf32>, %b: tensor<1x4x8xf32>, %c: tensor<1x4x6xi64>) {
  // expected-error @below {{as the forward op gives, not 'tensor<1x4x8xf32>'}}
  // expected-error @below {{failed to infer returned types}}
  %r = opmath.max_pool_backward %a, %b, %c {window = #window}
      : (tensor<1x4x8xf32>, tensor<1x4x8xf32>, tensor<1x4x6xi64>) -> tensor<1x4x8xf32>
  return
}

// -----

#window = #opmath.window<size = [3], stride = [1], padding = [0], dilation = [1]>
func.func @f(%a: tensor<1x4x6xf32>, %b: tensor<1x4x8xf32>, %c: tensor<1x4x8xi64>) {
  // expected-error @below {{as the forward op gives, not 'tensor<1x4x8xi64>'}}
  // expected-error @below {{failed to infer returned types}}
  %r = opmath.max_pool_backward %a, %b, %c {window = #window}
      : (tensor<1x4x6xf32>, tensor<1x4x8xf32>, tensor<1x4x8xi64>) -> tensor<1x4x8xf32>
  return
}

// -----

#window = #opmath.window<size = [3], stride = [1], padding = [2], dilation = [1]>
func.func @f(%a: tensor<1x4x10xf32>, %b: tensor<1x4x8xf32>) {
  // expected-error @below {{the padding 2 is more than half}}
  // expected-error @below {{failed to infer returned types}}
  %r = opmath.avg_pool_backward %a, %b {window = #window}
      : (tensor<1x4x10xf32>, tensor<1x4x8xf32>) -> tensor<1x4x8xf32>
  return
}

// -----

#window = #opmath.window<size = [3], stride = [1], padding = [0], dilation = [2]>
func.func @f(%a: tensor<1x4x8xf32>) {
  // expected-error @below {{takes no dilation}}
  %r = opmath.avg_pool %a {window = #window}
      : (tensor<1x4x8xf32>) -> tensor<1x4x4xf32>
  return
}

// -----

#window = #opmath.window<size = [3], stride = [1], padding = [0], dilation = [1]>
func.func @f(%a: tensor<1x4x8xf32>) {
  // expected-error @below {{cannot divide by zero}}
  %r = opmath.avg_pool %a {window = #window, divisor = 0}
      : (tensor<1x4x8xf32>) -> tensor<1x4x6xf32>
  return
}

// -----

#window = #opmath.window<size = [3], stride = [1], padding = [0], dilation = [2]>
func.func @f(%a: tensor<1x4x4xf32>, %b: tensor<1x4x8xf32>) {
  // expected-error @below {{takes no dilation}}
  %r = opmath.avg_pool_backward %a, %b {window = #window}
      : (tensor<1x4x4xf32>, tensor<1x4x8xf32>) -> tensor<1x4x8xf32>
  return
}

// -----

#window = #opmath.window<size = [3], stride = [1], padding = [0], dilation = [1]>
func.func @f(%a: tensor<1x4x6xf32>, %b: tensor<1x4x8xf32>) {
  // expected-error @below {{cannot divide by zero}}
  %r = opmath.avg_pool_backward %a, %b {window = #window, divisor = 0}
      : (tensor<1x4x6xf32>, tensor<1x4x8xf32>) -> tensor<1x4x8xf32>
  return
}
