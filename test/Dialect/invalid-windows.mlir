// RUN: opmath-opt %s --split-input-file --verify-diagnostics

// expected-error @below {{a window needs one, two or three numbers in each of its lists}}
#window = #opmath.window<size = [1, 1, 1, 1], stride = [1, 1, 1, 1], padding = [0, 0, 0, 0], dilation = [1, 1, 1, 1]>

// -----

// expected-error @below {{and equally many in all}}
#window = #opmath.window<size = [3], stride = [1, 1], padding = [0], dilation = [1]>

// -----

// expected-error @below {{and equally many in all}}
#window = #opmath.window<size = [3], stride = [1], padding = [0, 0], dilation = [1]>

// -----

// expected-error @below {{and equally many in all}}
#window = #opmath.window<size = [3], stride = [1], padding = [0], dilation = [1, 1]>

// -----

// expected-error @below {{a window's size must be from 1 to 2^30, not 0}}
#window = #opmath.window<size = [0], stride = [1], padding = [0], dilation = [1]>

// -----

// expected-error @below {{a window's stride must be from 1 to 2^30, not 0}}
#window = #opmath.window<size = [3], stride = [0], padding = [0], dilation = [1]>

// -----

// expected-error @below {{a window's padding must be from 0 to 2^30, not -1}}
#window = #opmath.window<size = [3], stride = [1], padding = [-1], dilation = [1]>

// -----

// expected-error @below {{a window's dilation must be from 1 to 2^30, not 0}}
#window = #opmath.window<size = [3], stride = [1], padding = [0], dilation = [0]>

// -----

// expected-error @below {{a window's stride must be from 1 to 2^30, not 1073741825}}
#window = #opmath.window<size = [3], stride = [1073741825], padding = [0], dilation = [1]>

// -----

// expected-error @below {{a window may have at most 2^30 taps}}
#window = #opmath.window<size = [32768, 32769], stride = [1, 1], padding = [0, 0], dilation = [1, 1]>

// -----

#window = #opmath.window<size = [3], stride = [1], padding = [0], dilation = [1]>
func.func @f(%a: tensor<1x8x4xf32>, %b: tensor<1xf32>) {
  // expected-error @below {{the fill must have rank 0, and the image's element type}}
  // expected-error @below {{failed to infer returned types}}
  %r = opmath.windows %a, %b {window = #window}
      : (tensor<1x8x4xf32>, tensor<1xf32>) -> tensor<1x6x3x4xf32>
  return
}

// -----

#window = #opmath.window<size = [3], stride = [1], padding = [0], dilation = [1]>
func.func @f(%a: tensor<1x8x4xf32>, %b: tensor<f16>) {
  // expected-error @below {{the fill must have rank 0, and the image's element type}}
  // expected-error @below {{failed to infer returned types}}
  %r = opmath.windows %a, %b {window = #window}
      : (tensor<1x8x4xf32>, tensor<f16>) -> tensor<1x6x3x4xf32>
  return
}

// -----

#window = #opmath.window<size = [3], stride = [1], padding = [0], dilation = [1]>
func.func @f(%a: tensor<8x4xf16>, %b: tensor<f16>) {
  // expected-error @below {{needs an input of rank 3}}
  // expected-error @below {{failed to infer returned types}}
  %r = opmath.windows %a, %b {window = #window}
      : (tensor<8x4xf16>, tensor<f16>) -> tensor<6x3x4xf16>
  return
}

// -----

#window = #opmath.window<size = [3], stride = [1], padding = [0], dilation = [2]>
func.func @f(%a: tensor<1x4x4xf16>, %b: tensor<f16>) {
  // expected-error @below {{no window of span 5 fits dimension 1}}
  // expected-error @below {{failed to infer returned types}}
  %r = opmath.windows %a, %b {window = #window}
      : (tensor<1x4x4xf16>, tensor<f16>) -> tensor<1x0x3x4xf16>
  return
}

// -----

#window = #opmath.window<size = [3], stride = [1], padding = [2], dilation = [1]>
func.func @f(%a: tensor<1x0x4xf32>) {
  // expected-error @below {{no window of span 3 fits dimension 1}}
  %r = opmath.stencil sum %a {window = #window}
      : (tensor<1x0x4xf32>) -> tensor<1x2x4xf32>
  return
}

// -----

#window = #opmath.window<size = [3], stride = [1], padding = [2], dilation = [1]>
func.func @f(%a: tensor<1x9223372036854775807x1xf32>) {
  // expected-error @below {{no window of span 3 fits dimension 1}}
  %r = opmath.stencil sum %a {window = #window}
      : (tensor<1x9223372036854775807x1xf32>) -> tensor<1x?x1xf32>
  return
}

// -----

#window = #opmath.window<size = [3], stride = [1], padding = [0], dilation = [1]>
func.func @f(%a: tensor<1x8x4xf32>) {
  // expected-error @below {{must give 'tensor<1x6x4xf32>'}}
  %r = opmath.stencil sum %a {window = #window}
      : (tensor<1x8x4xf32>) -> tensor<1x8x4xf32>
  return
}

// -----

#window = #opmath.window<size = [3], stride = [1], padding = [0], dilation = [1]>
func.func @f(%a: tensor<1x8x4xf32>) {
  // expected-error @below {{cannot replace}}
  %r = opmath.stencil replace %a {window = #window}
      : (tensor<1x8x4xf32>) -> tensor<1x6x4xf32>
  return
}

// -----

#window = #opmath.window<size = [3], stride = [1], padding = [0], dilation = [1]>
func.func @f(%a: tensor<1x8x4xf32>, %b: tensor<3x4xf32>) {
  // expected-error @below {{takes weights only for a sum}}
  %r = opmath.stencil amax %a, %b {window = #window}
      : (tensor<1x8x4xf32>, tensor<3x4xf32>) -> tensor<1x6x4xf32>
  return
}

// -----

#window = #opmath.window<size = [3], stride = [1], padding = [0], dilation = [1]>
func.func @f(%a: tensor<1x8x4xf32>, %b: tensor<4x3xf32>) {
  // expected-error @below {{needs a weight for each tap and each channel}}
  %r = opmath.stencil sum %a, %b {window = #window}
      : (tensor<1x8x4xf32>, tensor<4x3xf32>) -> tensor<1x6x4xf32>
  return
}

// -----

#window = #opmath.window<size = [3], stride = [1], padding = [0], dilation = [1]>
func.func @f(%a: tensor<1x8x?xf32>, %b: tensor<3x?xf32>) {
  // expected-error @below {{a static number of channels}}
  %r = opmath.stencil sum %a, %b {window = #window}
      : (tensor<1x8x?xf32>, tensor<3x?xf32>) -> tensor<1x6x?xf32>
  return
}

// -----

#window = #opmath.window<size = [3], stride = [1], padding = [0], dilation = [1]>
func.func @f(%a: tensor<1x6x4xf32>) {
  // expected-error @below {{needs parts of the shape [N, ...windows, ...taps, C]}}
  %r = opmath.overlap_add %a {window = #window}
      : (tensor<1x6x4xf32>) -> tensor<1x8x4xf32>
  return
}

// -----

#window = #opmath.window<size = [3], stride = [1], padding = [0], dilation = [1]>
func.func @f(%a: tensor<1x6x2x4xf32>) {
  // expected-error @below {{needs parts of the shape [N, ...windows, ...taps, C]}}
  %r = opmath.overlap_add %a {window = #window}
      : (tensor<1x6x2x4xf32>) -> tensor<1x8x4xf32>
  return
}

// -----

#window = #opmath.window<size = [3], stride = [1], padding = [0], dilation = [1]>
func.func @f(%a: tensor<1x0x3x4xf32>) {
  // expected-error @below {{with some windows}}
  %r = opmath.overlap_add %a {window = #window}
      : (tensor<1x0x3x4xf32>) -> tensor<1x8x4xf32>
  return
}

// -----

#window = #opmath.window<size = [3], stride = [1], padding = [0], dilation = [1]>
func.func @f(%a: tensor<1x6x3x4xf32>) {
  // expected-error @below {{a result of [N, ...space, C]}}
  %r = opmath.overlap_add %a {window = #window}
      : (tensor<1x6x3x4xf32>) -> tensor<1x8x1x4xf32>
  return
}

// -----

#window = #opmath.window<size = [3], stride = [1], padding = [0], dilation = [1]>
func.func @f(%a: tensor<1x6x3x4xf32>) {
  // expected-error @below {{a result of [N, ...space, C]}}
  %r = opmath.overlap_add %a {window = #window}
      : (tensor<1x6x3x4xf32>) -> tensor<2x8x4xf32>
  return
}

// -----

#window = #opmath.window<size = [3], stride = [1], padding = [0], dilation = [1]>
func.func @f(%a: tensor<1x6x3x4xf32>) {
  // expected-error @below {{a result of [N, ...space, C]}}
  %r = opmath.overlap_add %a {window = #window}
      : (tensor<1x6x3x4xf32>) -> tensor<1x8x5xf32>
  return
}

// -----

#window = #opmath.window<size = [3], stride = [1], padding = [0], dilation = [1]>
func.func @f(%a: tensor<1x6x3x4xf32>) {
  // expected-error @below {{needs one size for each dynamic dimension}}
  %r = opmath.overlap_add %a {window = #window}
      : (tensor<1x6x3x4xf32>) -> tensor<1x?x4xf32>
  return
}

// -----

#window = #opmath.window<size = [3], stride = [1], padding = [0], dilation = [1]>
func.func @f(%a: tensor<1x6x3x4xf32>) {
  // expected-error @below {{have same element type}}
  %r = opmath.overlap_add %a {window = #window}
      : (tensor<1x6x3x4xf32>) -> tensor<1x8x4xf16>
  return
}
