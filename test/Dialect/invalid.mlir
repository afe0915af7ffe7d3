// RUN: opmath-opt %s --split-input-file --verify-diagnostics

func.func @f(%a: tensor<4xf32>, %b: tensor<3xf32>) {
  // expected-error @below {{do not broadcast}}
  // expected-error @below {{failed to infer returned types}}
  %r = opmath.add %a, %b
      : (tensor<4xf32>, tensor<3xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf16>, %b: tensor<4xbf16>) {
  // expected-error @below {{incompatible with return type}}
  // expected-error @below {{failed to infer returned types}}
  %r = opmath.add %a, %b
      : (tensor<4xf16>, tensor<4xbf16>) -> tensor<4xf16>
  return
}

// -----

func.func @f(%a: tensor<4xf8E4M3FN>, %b: tensor<4xf32>) {
  // expected-error @below {{have no common type}}
  // expected-error @below {{failed to infer returned types}}
  %r = opmath.add %a, %b
      : (tensor<4xf8E4M3FN>, tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>, %b: tensor<4xf32>) {
  // expected-error @below {{incompatible with return type}}
  // expected-error @below {{failed to infer returned types}}
  %r = opmath.add %a, %b : (tensor<4xf32>, tensor<4xf32>) -> tensor<5xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>, %b: f32) {
  // expected-error @below {{must be ranked tensor or Python scalar}}
  %r = opmath.add %a, %b : (tensor<4xf32>, f32) -> tensor<4xf32>
  return
}

// -----

func.func @f(%a: tensor<4xi1>) {
  // expected-error @below {{does not take booleans}}
  // expected-error @below {{failed to infer returned types}}
  %r = opmath.neg %a
      : (tensor<4xi1>) -> tensor<4xi1>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  // expected-error @below {{takes integers, not 'f32'}}
  // expected-error @below {{failed to infer returned types}}
  %r = opmath.bitwise_not %a
      : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%a: tensor<4xi32>) {
  // expected-error @below {{takes floats, not 'i32'}}
  // expected-error @below {{failed to infer returned types}}
  %r = opmath.silu %a
      : (tensor<4xi32>) -> tensor<4xi32>
  return
}

// -----

func.func @f(%a: tensor<4xi7>) {
  // expected-error @below {{must be ranked tensor or Python scalar}}
  %r = opmath.neg %a
      : (tensor<4xi7>) -> tensor<4xi7>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  // expected-error @below {{dimension 1 is out of range for rank 1}}
  // expected-error @below {{failed to infer returned types}}
  %r = opmath.sum %a {dim = array<i64: 1>}
      : (tensor<4xf32>) -> tensor<1xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  // expected-error @below {{dimension 0 is repeated}}
  // expected-error @below {{failed to infer returned types}}
  %r = opmath.sum %a {dim = array<i64: 0, 0>}
      : (tensor<4xf32>) -> tensor<1xf32>
  return
}

// -----

func.func @f(%a: tensor<4xi32>) {
  // expected-error @below {{inferred type(s) 'tensor<1xi64>'}}
  // expected-error @below {{failed to infer returned types}}
  %r = opmath.sum %a {dim = array<i64: 0>} : (tensor<4xi32>) -> tensor<1xi32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  // expected-error @below {{inferred type(s) 'tensor<1xf32>'}}
  // expected-error @below {{failed to infer returned types}}
  %r = opmath.sum %a {dim = array<i64: 0>} : (tensor<4xf32>) -> tensor<f32>
  return
}

// -----

func.func @f(%a: f64) {
  // expected-error @below {{operand #0 must be ranked tensor}}
  %r = opmath.sum %a {dim = array<i64: 0>} : (f64) -> tensor<f32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  // expected-error @below {{requires attribute 'dim'}}
  %r = opmath.sum %a : (tensor<4xf32>) -> tensor<1xf32>
  return
}

// -----

func.func @f(%a: tensor<1xf32>, %b: tensor<4xf32>) {
  // expected-error @below {{must broadcast to the shape of the first}}
  // expected-error @below {{failed to infer returned types}}
  %r = opmath.softmax_backward %a, %b {dim = array<i64: 0>}
      : (tensor<1xf32>, tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>, %b: tensor<3xf32>) {
  // expected-error @below {{do not broadcast}}
  // expected-error @below {{failed to infer returned types}}
  %r = opmath.softmax_backward %a, %b {dim = array<i64: 0>}
      : (tensor<4xf32>, tensor<3xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>, %b: tensor<4xf32>) {
  // expected-error @below {{dimension 1 is out of range}}
  // expected-error @below {{failed to infer returned types}}
  %r = opmath.softmax_backward %a, %b {dim = array<i64: 1>}
      : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>, %b: tensor<4x2xf32>) {
  // expected-error @below {{must have the same rank, of 2 or more}}
  // expected-error @below {{failed to infer returned types}}
  %r = opmath.matmul %a, %b
      : (tensor<4xf32>, tensor<4x2xf32>) -> tensor<2xf32>
  return
}

// -----

func.func @f(%a: tensor<2x4xf32>, %b: tensor<3x2xf32>) {
  // expected-error @below {{cannot multiply}}
  // expected-error @below {{failed to infer returned types}}
  %r = opmath.matmul %a, %b
      : (tensor<2x4xf32>, tensor<3x2xf32>) -> tensor<2x2xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>, %b: tensor<4xf32>) {
  // expected-error @below {{must have the same rank, of 2 or more}}
  // expected-error @below {{failed to infer returned types}}
  %r = opmath.matmul %a, %b : (tensor<4xf32>, tensor<4xf32>) -> tensor<f32>
  return
}

// -----

func.func @f(%a: tensor<2x2x4xf32>, %b: tensor<4x2xf32>) {
  // expected-error @below {{must have the same rank, of 2 or more}}
  // expected-error @below {{failed to infer returned types}}
  %r = opmath.matmul %a, %b : (tensor<2x2x4xf32>, tensor<4x2xf32>) -> tensor<2x2x2xf32>
  return
}

// -----

func.func @f(%a: tensor<3x2x4xf32>, %b: tensor<1x4x2xf32>) {
  // expected-error @below {{cannot multiply}}
  // expected-error @below {{failed to infer returned types}}
  %r = opmath.matmul %a, %b : (tensor<3x2x4xf32>, tensor<1x4x2xf32>) -> tensor<3x2x2xf32>
  return
}

// -----

func.func @f(%a: tensor<3xf32>, %b: tensor<2x2xf32>, %c: tensor<f32>) {
  // expected-error @below {{must broadcast to the shape of the product}}
  // expected-error @below {{failed to infer returned types}}
  %r = opmath.addmm %a, %b, %b, %c, %c
      : (tensor<3xf32>, tensor<2x2xf32>, tensor<2x2xf32>, tensor<f32>, tensor<f32>) -> tensor<2x2xf32>
  return
}

// -----

func.func @f(%a: tensor<f32>, %b: tensor<2x4xf32>, %c: tensor<3x2xf32>, %d: i64, %e: i64) {
  // expected-error @below {{cannot multiply}}
  // expected-error @below {{failed to infer returned types}}
  %r = opmath.addmm %a, %b, %c, %d, %e
      : (tensor<f32>, tensor<2x4xf32>, tensor<3x2xf32>, i64, i64) -> tensor<2x2xf32>
  return
}

// -----

func.func @f(
    %a: tensor<2xf32>, %b: tensor<2x2xf32>, %c: tensor<2x2xf32>, %d: tensor<3xf32>,
    %e: i64) {
  // expected-error @below {{do not broadcast}}
  // expected-error @below {{failed to infer returned types}}
  %r = opmath.addmm %a, %b, %c, %d, %e
      : (tensor<2xf32>, tensor<2x2xf32>, tensor<2x2xf32>, tensor<3xf32>, i64) -> tensor<2x2xf32>
  return
}

// -----

func.func @f(%a: tensor<3x2x2xf32>, %b: tensor<2x2xf32>, %c: tensor<2x2xf32>, %d: i64, %e: i64) {
  // expected-error @below {{must broadcast to the shape of the product}}
  // expected-error @below {{failed to infer returned types}}
  %r = opmath.addmm %a, %b, %c, %d, %e
      : (tensor<3x2x2xf32>, tensor<2x2xf32>, tensor<2x2xf32>, i64, i64) -> tensor<3x2x2xf32>
  return
}

// -----

func.func @f(%a: tensor<2x2xf32>) {
  // expected-error @below {{must have the result}}
  %r = opmath.fused_matmul %a, %a
      : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @f(%a: tensor<2x2xf32>) {
  // expected-error @below {{cannot sum its operands in 'i32'}}
  %r = opmath.fused_matmul %a, %a
      : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xi32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  // expected-error @below {{must keep the number of elements}}
  %r = opmath.reshape %a
      : (tensor<4xf32>) -> tensor<5xf32>
  return
}

// -----

func.func @f(%a: tensor<?x4xf32>) {
  // expected-error @below {{can only add or drop dimensions of size 1}}
  %r = opmath.reshape %a
      : (tensor<?x4xf32>) -> tensor<?xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  // expected-error @below {{cannot broadcast}}
  %r = opmath.expand %a
      : (tensor<4xf32>) -> tensor<8xf32>
  return
}

// -----

func.func @f(%a: tensor<1x4xf32>) {
  // expected-error @below {{cannot broadcast}}
  %r = opmath.expand %a : (tensor<1x4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%a: tensor<1xf32>) {
  // expected-error @below {{cannot broadcast}}
  %r = opmath.expand %a : (tensor<1xf32>) -> tensor<?xf32>
  return
}

// -----

func.func @f(%a: tensor<1xf32>, %b: index) {
  // expected-error @below {{needs one size for each dynamic dimension}}
  %r = opmath.expand %a, %b : (tensor<1xf32>, index) -> tensor<?x?xf32>
  return
}

// -----

func.func @f(%a: tensor<2x2xf32>) {
  // expected-error @below {{expected 2 dimensions}}
  // expected-error @below {{failed to infer returned types}}
  %r = opmath.permute %a {dims = array<i64: 0>}
      : (tensor<2x2xf32>) -> tensor<2x2xf32>
  return
}

// -----

func.func @f(%a: tensor<2x2xf32>) {
  // expected-error @below {{dimension 1 is repeated}}
  // expected-error @below {{failed to infer returned types}}
  %r = opmath.permute %a {dims = array<i64: 1, 1>} : (tensor<2x2xf32>) -> tensor<2x2xf32>
  return
}

// -----

func.func @f(%a: tensor<2x3xf32>) {
  // expected-error @below {{incompatible with return type}}
  // expected-error @below {{failed to infer returned types}}
  %r = opmath.permute %a {dims = array<i64: 1, 0>} : (tensor<2x3xf32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  // expected-error @below {{the step must be positive}}
  // expected-error @below {{failed to infer returned types}}
  %r = opmath.slice %a {dim = 0, start = 0, end = 4, step = 0}
      : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  // expected-error @below {{[2, 5) is not within dimension 0}}
  // expected-error @below {{failed to infer returned types}}
  %r = opmath.slice %a {dim = 0, start = 2, end = 5, step = 1}
      : (tensor<4xf32>) -> tensor<3xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  // expected-error @below {{dimension 1 is out of range}}
  // expected-error @below {{failed to infer returned types}}
  %r = opmath.slice %a {dim = 1, start = 0, end = 2, step = 1} : (tensor<4xf32>) -> tensor<2xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  // expected-error @below {{[-1, 2) is not within}}
  // expected-error @below {{failed to infer returned types}}
  %r = opmath.slice %a {dim = 0, start = -1, end = 2, step = 1} : (tensor<4xf32>) -> tensor<3xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  // expected-error @below {{[3, 2) is not within}}
  // expected-error @below {{failed to infer returned types}}
  %r = opmath.slice %a {dim = 0, start = 3, end = 2, step = 1} : (tensor<4xf32>) -> tensor<0xf32>
  return
}

// -----

func.func @f(%a: tensor<?xf32>) {
  // expected-error @below {{[0, 2) is not within}}
  // expected-error @below {{failed to infer returned types}}
  %r = opmath.slice %a {dim = 0, start = 0, end = 2, step = 1} : (tensor<?xf32>) -> tensor<2xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  // expected-error @below {{incompatible with return type}}
  // expected-error @below {{failed to infer returned types}}
  %r = opmath.slice %a {dim = 0, start = 0, end = 2, step = 1} : (tensor<4xf32>) -> tensor<3xf32>
  return
}

// -----

func.func @f(%a: tensor<?xf32>) {
  // expected-error @below {{needs static shapes}}
  %r = opmath.as_strided %a {offset = 0, strides = array<i64: 1>}
      : (tensor<?xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  // expected-error @below {{no negative stride or offset}}
  %r = opmath.as_strided %a {offset = 3, strides = array<i64: -1>}
      : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  // expected-error @below {{reaches past the end}}
  %r = opmath.as_strided %a {offset = 1, strides = array<i64: 1>}
      : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  // expected-error @below {{needs one size for each dynamic dimension}}
  %r = opmath.as_strided %a {offset = 0, strides = array<i64: 1>} : (tensor<4xf32>) -> tensor<?xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  // expected-error @below {{needs one stride for each dimension}}
  %r = opmath.as_strided %a {offset = 0, strides = array<i64: 1>}
      : (tensor<4xf32>) -> tensor<2x2xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  // expected-error @below {{no negative stride or offset}}
  %r = opmath.as_strided %a {offset = -1, strides = array<i64: 1>}
      : (tensor<4xf32>) -> tensor<2xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  // expected-error @below {{reaches past the end}}
  %r = opmath.as_strided %a {offset = 0, strides = array<i64: 4611686018427387904>}
      : (tensor<4xf32>) -> tensor<5xf32>
  return
}

// -----

func.func @f(%a: tensor<2x2xf32>, %b: tensor<2x3xf32>) {
  // expected-error @below {{cannot concatenate}}
  // expected-error @below {{failed to infer returned types}}
  %r = opmath.cat %a, %b {dim = 0}
      : (tensor<2x2xf32>, tensor<2x3xf32>) -> tensor<4x2xf32>
  return
}

// -----

func.func @f() {
  // expected-error @below {{dimension -1 is out of range}}
  %r = opmath.iota {dim = -1}
      : () -> tensor<4xi64>
  return
}

// -----

func.func @f(%a: tensor<2x2xf32>, %b: tensor<3xi64>) {
  // expected-error @below {{expected 2 index tensors}}
  // expected-error @below {{failed to infer returned types}}
  %r = opmath.gather %a, %b
      : (tensor<2x2xf32>, tensor<3xi64>) -> tensor<3xf32>
  return
}

// -----

func.func @f(%a: tensor<0xf32>, %b: tensor<3xi64>) {
  // expected-error @below {{cannot index an empty tensor}}
  // expected-error @below {{failed to infer returned types}}
  %r = opmath.gather %a, %b
      : (tensor<0xf32>, tensor<3xi64>) -> tensor<3xf32>
  return
}

// -----

func.func @f(%a: tensor<2x2xf32>, %b: tensor<3xi64>, %c: tensor<4xi64>) {
  // expected-error @below {{do not broadcast}}
  // expected-error @below {{failed to infer returned types}}
  %r = opmath.gather %a, %b, %c : (tensor<2x2xf32>, tensor<3xi64>, tensor<4xi64>) -> tensor<3xf32>
  return
}

// -----

func.func @f(%a: tensor<2xf32>, %b: tensor<3xi32>) {
  // expected-error @below {{ranked tensor of 64-bit signless integer}}
  %r = opmath.gather %a, %b : (tensor<2xf32>, tensor<3xi32>) -> tensor<3xf32>
  return
}

// -----

func.func @f(%a: tensor<2xf32>, %b: tensor<3xi64>) {
  // expected-error @below {{incompatible with return type}}
  // expected-error @below {{failed to infer returned types}}
  %r = opmath.gather %a, %b : (tensor<2xf32>, tensor<3xi64>) -> tensor<3xf16>
  return
}

// -----

func.func @f(%a: tensor<2x2xf32>, %b: tensor<3xi64>) {
  // expected-error @below {{needs shapes RxC, N and NxC}}
  %r = opmath.scatter sum %a, %b, %a
      : (tensor<2x2xf32>, tensor<3xi64>, tensor<2x2xf32>) -> tensor<2x2xf32>
  return
}

// -----

func.func @f(%a: tensor<0x2xf32>, %b: tensor<3xi64>, %c: tensor<3x2xf32>) {
  // expected-error @below {{cannot index an empty tensor}}
  %r = opmath.scatter sum %a, %b, %c
      : (tensor<0x2xf32>, tensor<3xi64>, tensor<3x2xf32>) -> tensor<0x2xf32>
  return
}

// -----

func.func @f(%a: tensor<2xf32>, %b: tensor<3xi64>, %c: tensor<3xf32>) {
  // expected-error @below {{needs shapes RxC, N and NxC}}
  %r = opmath.scatter sum %a, %b, %c
      : (tensor<2xf32>, tensor<3xi64>, tensor<3xf32>) -> tensor<2xf32>
  return
}

// -----

func.func @f(%a: tensor<2x2xf32>, %b: tensor<3x1xi64>, %c: tensor<3x2xf32>) {
  // expected-error @below {{needs shapes RxC, N and NxC}}
  %r = opmath.scatter sum %a, %b, %c
      : (tensor<2x2xf32>, tensor<3x1xi64>, tensor<3x2xf32>) -> tensor<2x2xf32>
  return
}

// -----

func.func @f(%a: tensor<2x?xf32>, %b: tensor<3xi64>, %c: tensor<3x?xf32>) {
  // expected-error @below {{with C static}}
  %r = opmath.scatter sum %a, %b, %c
      : (tensor<2x?xf32>, tensor<3xi64>, tensor<3x?xf32>) -> tensor<2x?xf32>
  return
}

// -----

func.func @f(%a: tensor<2x2xf32>, %b: tensor<3xi64>, %c: tensor<3x1xf32>) {
  // expected-error @below {{needs shapes RxC, N and NxC}}
  %r = opmath.scatter sum %a, %b, %c
      : (tensor<2x2xf32>, tensor<3xi64>, tensor<3x1xf32>) -> tensor<2x2xf32>
  return
}

// -----

func.func @f(%a: tensor<2x2xf32>, %b: tensor<3xi64>, %c: tensor<3x2xf32>) {
  // expected-error @below {{all of {self, result} have same type}}
  %r = opmath.scatter sum %a, %b, %c
      : (tensor<2x2xf32>, tensor<3xi64>, tensor<3x2xf32>) -> tensor<3x2xf32>
  return
}

// -----

func.func @f(%a: tensor<2x2xf32>, %b: tensor<3xi64>, %c: tensor<3x2xf16>) {
  // expected-error @below {{all of {self, source} have same element type}}
  %r = opmath.scatter sum %a, %b, %c
      : (tensor<2x2xf32>, tensor<3xi64>, tensor<3x2xf16>) -> tensor<2x2xf32>
  return
}

// -----

func.func @f(%a: tensor<4x8xi8>, %b: tensor<4xf32>) {
  // expected-error @below {{needs a scale of rank 0 or 2}}
  %r = opmath.dequantize %a, %b
      : (tensor<4x8xi8>, tensor<4xf32>) -> tensor<4x8xf32>
  return
}

// -----

func.func @f(%a: tensor<4x8xi8>, %b: tensor<4x3xf32>) {
  // expected-error @below {{does not cut dimension 1}}
  %r = opmath.dequantize %a, %b
      : (tensor<4x8xi8>, tensor<4x3xf32>) -> tensor<4x8xf32>
  return
}

// -----

func.func @f(%a: tensor<4x8xi8>, %b: tensor<4x2xf32>, %c: tensor<i8>) {
  // expected-error @below {{needs a zero point with the shape of the scale}}
  %r = opmath.dequantize %a, %b, %c
      : (tensor<4x8xi8>, tensor<4x2xf32>, tensor<i8>) -> tensor<4x8xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>, %b: tensor<f32>) {
  // expected-error @below {{both within the range of 'i8'}}
  %r = opmath.quantize divide %a, %b {min = 0.0, max = 255.0}
      : (tensor<4xf32>, tensor<f32>) -> tensor<4xi8>
  return
}

// -----

func.func @f(%a: tensor<4xf32>, %b: tensor<f32>) {
  // expected-error @below {{both within the range of 'ui8'}}
  %r = opmath.quantize divide %a, %b {min = -1.0, max = 1.0}
      : (tensor<4xf32>, tensor<f32>) -> tensor<4xui8>
  return
}

// -----

func.func @f(%a: tensor<4xf32>, %b: tensor<f32>) {
  // expected-error @below {{needs min <= max}}
  %r = opmath.quantize divide %a, %b {min = 1.0, max = 0.0}
      : (tensor<4xf32>, tensor<f32>) -> tensor<4xi8>
  return
}

// -----

func.func @f(%a: tensor<4xf32>, %b: tensor<f32>) {
  // expected-error @below {{both within the range of 'f8E4M3FN'}}
  %r = opmath.quantize divide %a, %b {min = 0.0, max = 449.0}
      : (tensor<4xf32>, tensor<f32>) -> tensor<4xf8E4M3FN>
  return
}

// -----

func.func @f(%a: tensor<4xf32>, %b: tensor<f32>) {
  // expected-error @below {{needs min <= max}}
  %r = opmath.quantize divide %a, %b {min = 0.0, max = 0x7FF8000000000000 : f64}
      : (tensor<4xf32>, tensor<f32>) -> tensor<4xi8>
  return
}

// -----

func.func @f(%a: tensor<4xf32>, %b: tensor<3xf32>) {
  // expected-error @below {{does not cut dimension 0}}
  %r = opmath.quantize divide %a, %b {min = 0.0, max = 1.0}
      : (tensor<4xf32>, tensor<3xf32>) -> tensor<4xi8>
  return
}

// -----

func.func @f(%a: tensor<4xf32>, %b: tensor<f32>) {
  // expected-error @below {{all of {self, result} have same shape}}
  %r = opmath.quantize divide %a, %b {min = 0.0, max = 1.0}
      : (tensor<4xf32>, tensor<f32>) -> tensor<5xi8>
  return
}

// -----

func.func @f(%a: tensor<4xi32>, %b: tensor<f32>) {
  // expected-error @below {{operand #0 must be ranked tensor of 16-bit float}}
  %r = opmath.quantize divide %a, %b {min = 0.0, max = 1.0}
      : (tensor<4xi32>, tensor<f32>) -> tensor<4xi8>
  return
}

// -----

func.func @f(%a: tensor<4xf32>, %b: tensor<f32>) {
  // expected-error @below {{result #0 must be ranked tensor of 8-bit}}
  %r = opmath.quantize divide %a, %b {min = 0.0, max = 1.0}
      : (tensor<4xf32>, tensor<f32>) -> tensor<4xf16>
  return
}

// -----

func.func @f(%a: tensor<4xf32>, %b: tensor<f32>) {
  // expected-error @below {{'product_type' failed to satisfy constraint}}
  %r = opmath.quantize divide %a, %b {min = 0.0, max = 1.0, product_type = i32}
      : (tensor<4xf32>, tensor<f32>) -> tensor<4xi8>
  return
}

// -----

func.func @f(%a: tensor<4xf16>) {
  // expected-error @below {{between f32 and a narrower float}}
  %r = opmath.widen %a : tensor<4xf16> to tensor<4xf64>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  // expected-error @below {{between f32 and a narrower float}}
  %r = opmath.widen %a : tensor<4xf32> to tensor<4xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  // expected-error @below {{between f32 and a narrower float}}
  %r = opmath.narrow %a : tensor<4xf32> to tensor<4xi8>
  return
}

// -----

func.func @f(%a: tensor<4xf64>) {
  // expected-error @below {{between f32 and a narrower float}}
  %r = opmath.narrow %a : tensor<4xf64> to tensor<4xf16>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  // expected-error @below {{must keep the element width}}
  %r = opmath.bitcast %a : tensor<4xf32> to tensor<4xf16>
  return
}

// -----

func.func @f() {
  // expected-error @below {{all of {value, result} have same type}}
  %r = "opmath.constant"() {value = dense<1> : tensor<2xi8>} : () -> tensor<2xui8>
  return
}

// -----

// expected-error @below {{must be on a module, and be}}
module attributes {opmath.precision = "fast"} {}

// -----

// expected-error @below {{'opmath.precision' must be on a module}}
func.func private @f() attributes {opmath.precision = "fused"}

// -----

// expected-error @below {{'opmath.precision' must be on a module}}
module attributes {opmath.precision = 1} {}

// -----

// expected-error @below {{'opmath.activations' must be on a module, and be}}
module attributes {opmath.activations = "int4"} {}

// -----

// expected-error @below {{'opmath.activations' must be on a module}}
func.func private @f() attributes {opmath.activations = "int8"}

// -----

// expected-error @below {{'opmath.activations' must be on a module}}
module attributes {opmath.activations = 1} {}

// -----

// expected-error @below {{unknown attribute}}
module attributes {opmath.speed} {}

// -----

// expected-error @below {{unknown argument attribute}}
func.func private @f(tensor<f32> {opmath.cold})

// -----

// expected-error @below {{takes no value}}
func.func private @f(tensor<f32> {opmath.frozen = true})

// -----

// expected-error @below {{'opmath.range' must be on an index}}
func.func private @f(tensor<f32> {opmath.range = array<i64: 1>})

// -----

// expected-error @below {{'opmath.range' must be on an index}}
func.func private @f(index {opmath.range = 1})

// -----

// expected-error @below {{'opmath.range' must be on an index}}
func.func private @f(index {opmath.range = array<i64>})

// -----

// expected-error @below {{'opmath.range' must be on an index}}
func.func private @f(index {opmath.range = array<i64: 1, 2, 3>})

// -----

// expected-error @below {{'opmath.range' must be on an index}}
func.func private @f(index {opmath.range = array<i64: -1>})

// -----

// expected-error @below {{'opmath.range' must be on an index}}
func.func private @f(index {opmath.range = array<i64: 2, 1>})

// -----

// expected-error @below {{'opmath.name' must be a string}}
func.func private @f(tensor<f32> {opmath.name = 1})

// -----

// expected-error @below {{neither empty nor repeated}}
func.func private @f() -> (tensor<f32> {opmath.name = ""})

// -----

// expected-error @below {{neither empty nor repeated}}
func.func private @f(tensor<f32> {opmath.name = "x"}, tensor<f32> {opmath.name = "x"})

// -----

// expected-error @below {{neither empty nor repeated}}
func.func private @f() -> (tensor<f32> {opmath.name = "x"}, tensor<f32> {opmath.name = "x"})

// -----

// expected-error @below {{'opmath.bits_of' must be a number's type}}
func.func private @f(tensor<ui8> {opmath.bits_of = index})

// -----

// expected-error @below {{on integers that are at least as wide}}
func.func private @f(tensor<f16> {opmath.bits_of = ui16})

// -----

// expected-error @below {{on integers that are at least as wide}}
func.func private @f(tensor<ui8> {opmath.bits_of = ui16})

// -----

// expected-error @below {{must be a number's type}}
func.func private @f(tensor<ui8> {opmath.bits_of = "f8E8M0FNU"})

// -----

// expected-error @below {{and name another that has a body}}
func.func private @f() attributes {opmath.prepare = @absent}

// -----

// expected-error @below {{the arguments must be those of @g, followed by its results}}
func.func private @f(tensor<f32>) attributes {opmath.prepare = @g}
func.func @g() {
  return
}

// -----

// expected-error @below {{must be on a function}}
module attributes {opmath.prepare = @g} {
  func.func @g() {
    return
  }
}

// -----

// expected-error @below {{and name another that has a body}}
func.func private @f() attributes {opmath.prepare = "g"}
func.func @g() {
  return
}

// -----

// expected-error @below {{and name another that has a body}}
func.func private @f() attributes {opmath.prepare = @g}
func.func private @g()

// -----

// expected-error @below {{the arguments must be those of @f}}
func.func @f() attributes {opmath.prepare = @f} {
  return
}

// -----

func.func @f(%q: tensor<4xi8>, %s: tensor<f32>) {
  // expected-error @below {{needs a rising code_range}}
  %r = opmath.dequantize %q, %s {code_range = array<i64: 7, -8>} : (tensor<4xi8>, tensor<f32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%a: tensor<?xi8>, %b: tensor<2xf32>) {
  // expected-error @below {{does not cut dimension 0}}
  %r = opmath.dequantize %a, %b : (tensor<?xi8>, tensor<2xf32>) -> tensor<?xf32>
  return
}

// -----

func.func @f(%a: tensor<4xi8>, %b: tensor<?xf32>) {
  // expected-error @below {{does not cut dimension 0}}
  %r = opmath.dequantize %a, %b : (tensor<4xi8>, tensor<?xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%a: tensor<0xi8>, %b: tensor<2xf32>) {
  // expected-error @below {{does not cut dimension 0}}
  %r = opmath.dequantize %a, %b : (tensor<0xi8>, tensor<2xf32>) -> tensor<0xf32>
  return
}

// -----

func.func @f(%a: tensor<4xi8>, %b: tensor<0xf32>) {
  // expected-error @below {{does not cut dimension 0}}
  %r = opmath.dequantize %a, %b : (tensor<4xi8>, tensor<0xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%a: tensor<4xi8>, %b: tensor<f32>) {
  // expected-error @below {{code_range within that of 'i8'}}
  %r = opmath.dequantize %a, %b {code_range = array<i64: 0, 128>}
      : (tensor<4xi8>, tensor<f32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf8E4M3FN>, %b: tensor<f32>) {
  // expected-error @below {{code_range within that of 'f8E4M3FN'}}
  %r = opmath.dequantize %a, %b {code_range = array<i64: -449, 0>}
      : (tensor<4xf8E4M3FN>, tensor<f32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%a: tensor<4xi8>, %b: tensor<f32>) {
  // expected-error @below {{with exactly 2 elements}}
  %r = opmath.dequantize %a, %b {code_range = array<i64: 7>}
      : (tensor<4xi8>, tensor<f32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%a: tensor<4xi8>, %b: tensor<f32>) {
  // expected-error @below {{'difference_type' failed to satisfy constraint}}
  %r = opmath.dequantize %a, %b {difference_type = i1}
      : (tensor<4xi8>, tensor<f32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%a: tensor<4xi8>, %b: tensor<f32>) {
  // expected-error @below {{all of {self, result} have same shape}}
  %r = opmath.dequantize %a, %b : (tensor<4xi8>, tensor<f32>) -> tensor<5xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>, %b: tensor<f32>) {
  // expected-error @below {{operand #0 must be ranked tensor of 8-bit}}
  %r = opmath.dequantize %a, %b : (tensor<4xf32>, tensor<f32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%a: tensor<4xi8>, %b: tensor<f32>, %c: tensor<i1>) {
  // expected-error @below {{operand #2 must be ranked tensor of 8-bit}}
  %r = opmath.dequantize %a, %b, %c : (tensor<4xi8>, tensor<f32>, tensor<i1>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%a: tensor<4xi8>, %b: tensor<f32>) {
  // expected-error @below {{result #0 must be ranked tensor of 16-bit float}}
  %r = opmath.dequantize %a, %b : (tensor<4xi8>, tensor<f32>) -> tensor<4xi32>
  return
}

// -----

func.func @f(%a: tensor<4xi8>, %b: tensor<f32>, %c: tensor<i8>, %d: tensor<i8>) {
  // expected-error @below {{requires 0 or 1 element}}
  %r = opmath.dequantize %a, %b, %c, %d
      : (tensor<4xi8>, tensor<f32>, tensor<i8>, tensor<i8>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%x: tensor<2x4xf32>, %q: tensor<4x3xui8>) {
  // expected-error @below {{code_range within that of}}
  %r = opmath.fused_matmul %x, %q {code_range = array<i64: -8, 7>} : (tensor<2x4xf32>, tensor<4x3xui8>) -> tensor<2x3xf32>
  return
}

// -----

func.func @f(%x: tensor<2x4xf32>, %q: tensor<4x3xi8>) {
  // expected-error @below {{can wrap only integer codes with a zero point}}
  %r = opmath.fused_matmul %x, %q {wraps} : (tensor<2x4xf32>, tensor<4x3xi8>) -> tensor<2x3xf32>
  return
}

// -----

func.func @f(%a: tensor<2x4xf32>, %b: tensor<3x2xi8>) {
  // expected-error @below {{cannot multiply}}
  %r = opmath.fused_matmul %a, %b : (tensor<2x4xf32>, tensor<3x2xi8>) -> tensor<2x2xf32>
  return
}

// -----

func.func @f(%a: tensor<2x2xi8>, %b: tensor<2x2xi8>) {
  // expected-error @below {{cannot sum its operands in 'i1'}}
  %r = opmath.fused_matmul %a, %b : (tensor<2x2xi8>, tensor<2x2xi8>) -> tensor<2x2xi1>
  return
}

// -----

func.func @f(%a: tensor<2x2xi8>, %b: tensor<2x2xi8>, %c: tensor<f32>) {
  // expected-error @below {{cannot sum its operands in 'i32'}}
  %r = opmath.fused_matmul %a, %b scale %c
      : (tensor<2x2xi8>, tensor<2x2xi8>, tensor<f32>) -> tensor<2x2xi32>
  return
}

// -----

func.func @f(%a: tensor<2x2xf32>, %b: tensor<2x2xi8>, %c: tensor<2xf32>) {
  // expected-error @below {{needs a scale of rank 0 or 2}}
  %r = opmath.fused_matmul %a, %b scale %c
      : (tensor<2x2xf32>, tensor<2x2xi8>, tensor<2xf32>) -> tensor<2x2xf32>
  return
}

// -----

func.func @f(%a: tensor<2x2xf32>, %b: tensor<2x2xi8>, %c: tensor<i8>) {
  // expected-error @below {{needs a zero point with the shape of the scale}}
  %r = opmath.fused_matmul %a, %b zero_point %c
      : (tensor<2x2xf32>, tensor<2x2xi8>, tensor<i8>) -> tensor<2x2xf32>
  return
}

// -----

func.func @f(%a: tensor<2x2xf32>, %b: tensor<2x2xf8E5M2>, %c: tensor<f32>, %d: tensor<f32>) {
  // expected-error @below {{can wrap only integer codes}}
  %r = opmath.fused_matmul %a, %b scale %c zero_point %d {wraps}
      : (tensor<2x2xf32>, tensor<2x2xf8E5M2>, tensor<f32>, tensor<f32>) -> tensor<2x2xf32>
  return
}

// -----

func.func @f(%a: tensor<2x2xf32>, %b: tensor<2x2xi8>, %c: tensor<i8>) {
  // expected-error @below {{operand #2 must be ranked tensor of 16-bit float}}
  %r = opmath.fused_matmul %a, %b scale %c
      : (tensor<2x2xf32>, tensor<2x2xi8>, tensor<i8>) -> tensor<2x2xf32>
  return
}

// -----

func.func @f(%q: tensor<4xui8>) {
  // expected-error @below {{must double the last dimension}}
  %r = opmath.unpack %q {values = dense<1> : tensor<16xi8>} : (tensor<4xui8>) -> tensor<4xi8>
  return
}

// -----

func.func @f(%q: tensor<4xui8>) {
  // expected-error @below {{needs 16 dense values}}
  %r = opmath.unpack %q {values = dense<1> : tensor<8xi8>} : (tensor<4xui8>) -> tensor<8xi8>
  return
}

// -----

func.func @f(%a: tensor<ui8>) {
  // expected-error @below {{must double the last dimension}}
  %r = opmath.unpack %a {values = dense<1> : tensor<16xi8>} : (tensor<ui8>) -> tensor<i8>
  return
}

// -----

func.func @f(%a: tensor<4611686018427387904xui8>) {
  // expected-error @below {{result #0 must be statically shaped}}
  %r = opmath.unpack %a {values = dense<1> : tensor<16xi8>}
      : (tensor<4611686018427387904xui8>) -> tensor<?xi8>
  return
}

// -----

func.func @f(%a: tensor<4611686018427387904xui8>) {
  // expected-error @below {{must double the last dimension}}
  %r = opmath.unpack %a {values = dense<1> : tensor<16xi8>}
      : (tensor<4611686018427387904xui8>) -> tensor<0xi8>
  return
}

// -----

func.func @f(%a: tensor<2x4xui8>) {
  // expected-error @below {{must double the last dimension}}
  %r = opmath.unpack %a {values = dense<1> : tensor<16xi8>} : (tensor<2x4xui8>) -> tensor<3x8xi8>
  return
}

// -----

func.func @f(%a: tensor<4xui8>) {
  // expected-error @below {{of the result's element type}}
  %r = opmath.unpack %a {values = dense<1> : tensor<16xi8>} : (tensor<4xui8>) -> tensor<8xf8E4M3FN>
  return
}

// -----

func.func @f(%a: tensor<4xui8>) {
  // expected-error @below {{needs 16 dense values}}
  %r = opmath.unpack %a {values = sparse<0, 1> : tensor<16xi8>} : (tensor<4xui8>) -> tensor<8xi8>
  return
}

// -----

func.func @f(%a: tensor<?xui8>) {
  // expected-error @below {{operand #0 must be statically shaped}}
  %r = opmath.unpack %a {values = dense<1> : tensor<16xi8>} : (tensor<?xui8>) -> tensor<8xi8>
  return
}

// -----

func.func @f(%a: tensor<4xi32>) {
  // expected-error @below {{operand #0 must be statically shaped}}
  %r = opmath.unpack %a {values = dense<1> : tensor<16xi8>} : (tensor<4xi32>) -> tensor<8xi8>
  return
}

// -----

func.func @f(%t: tensor<9x8xf32>, %i: tensor<5xi64>, %o: tensor<3xi64>) {
  // expected-error @below {{needs shapes RxC, N and B+1}}
  %r = opmath.embedding_bag sum %t, %i, %o : (tensor<9x8xf32>, tensor<5xi64>, tensor<3xi64>) -> tensor<3x8xf32>
  return
}

// -----

func.func @f(%t: tensor<9x8xf32>, %i: tensor<5xi64>, %o: tensor<3xi64>, %w: tensor<5xf32>) {
  // expected-error @below {{takes weights only for a sum}}
  %r = opmath.embedding_bag max %t, %i, %o, %w
      : (tensor<9x8xf32>, tensor<5xi64>, tensor<3xi64>, tensor<5xf32>) -> tensor<2x8xf32>
  return
}

// -----

func.func @f(%t: tensor<9x8xf32>, %i: tensor<5xi64>, %o: tensor<3xi64>) {
  // expected-error @below {{can wrap only integer codes}}
  %r = opmath.embedding_bag sum %t, %i, %o {wraps} : (tensor<9x8xf32>, tensor<5xi64>, tensor<3xi64>) -> tensor<2x8xf32>
  return
}

// -----

func.func @f(%a: tensor<9x8x1xf32>, %b: tensor<5xi64>, %c: tensor<3xi64>) {
  // expected-error @below {{needs shapes RxC, N and B+1}}
  %r = opmath.embedding_bag sum %a, %b, %c
      : (tensor<9x8x1xf32>, tensor<5xi64>, tensor<3xi64>) -> tensor<2x8xf32>
  return
}

// -----

func.func @f(%a: tensor<9x8xf32>, %b: tensor<5x1xi64>, %c: tensor<3xi64>) {
  // expected-error @below {{needs shapes RxC, N and B+1}}
  %r = opmath.embedding_bag sum %a, %b, %c
      : (tensor<9x8xf32>, tensor<5x1xi64>, tensor<3xi64>) -> tensor<2x8xf32>
  return
}

// -----

func.func @f(%a: tensor<9x8xf32>, %b: tensor<5xi64>, %c: tensor<3x1xi64>) {
  // expected-error @below {{needs shapes RxC, N and B+1}}
  %r = opmath.embedding_bag sum %a, %b, %c
      : (tensor<9x8xf32>, tensor<5xi64>, tensor<3x1xi64>) -> tensor<2x8xf32>
  return
}

// -----

func.func @f(%a: tensor<?x8xf32>, %b: tensor<5xi64>, %c: tensor<3xi64>) {
  // expected-error @below {{with R and C static}}
  %r = opmath.embedding_bag sum %a, %b, %c
      : (tensor<?x8xf32>, tensor<5xi64>, tensor<3xi64>) -> tensor<2x8xf32>
  return
}

// -----

func.func @f(%a: tensor<9x8xf32>, %b: tensor<5xi64>, %c: tensor<?xi64>) {
  // expected-error @below {{and the result BxC}}
  %r = opmath.embedding_bag sum %a, %b, %c
      : (tensor<9x8xf32>, tensor<5xi64>, tensor<?xi64>) -> tensor<2x8xf32>
  return
}

// -----

func.func @f(%a: tensor<9x8xi8>, %b: tensor<5xi64>, %c: tensor<3xi64>) {
  // expected-error @below {{and the result BxC}}
  %r = opmath.embedding_bag sum %a, %b, %c
      : (tensor<9x8xi8>, tensor<5xi64>, tensor<3xi64>) -> tensor<2x7xf32>
  return
}

// -----

func.func @f(%a: tensor<9x8xi8>, %b: tensor<5xi64>, %c: tensor<3xi64>, %d: tensor<4xf32>) {
  // expected-error @below {{and one for each index}}
  %r = opmath.embedding_bag sum %a, %b, %c, %d
      : (tensor<9x8xi8>, tensor<5xi64>, tensor<3xi64>, tensor<4xf32>) -> tensor<2x8xf32>
  return
}

// -----

func.func @f(%a: tensor<9x8xi8>, %b: tensor<5xi64>, %c: tensor<3xi64>, %d: tensor<2x1xf32>) {
  // expected-error @below {{does not cut dimension 0}}
  %r = opmath.embedding_bag sum %a, %b, %c scale %d
      : (tensor<9x8xi8>, tensor<5xi64>, tensor<3xi64>, tensor<2x1xf32>) -> tensor<2x8xf32>
  return
}

// -----

func.func @f(%a: tensor<9x8xi8>, %b: tensor<5xi64>, %c: tensor<3xi64>) {
  // expected-error @below {{result #0 must be ranked tensor of 32-bit float or 64-bit}}
  %r = opmath.embedding_bag sum %a, %b, %c
      : (tensor<9x8xi8>, tensor<5xi64>, tensor<3xi64>) -> tensor<2x8xf16>
  return
}

// -----

func.func @f(%a: tensor<?x4xf32>, %n: index) {
  // expected-error @below {{needs one size for each dynamic dimension}}
  %r = opmath.reshape %a, %n : (tensor<?x4xf32>, index) -> tensor<?x?xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  // expected-error @below {{all of {self, result} have same element type}}
  %r = opmath.reshape %a : (tensor<4xf32>) -> tensor<4xi32>
  return
}

// -----

func.func @f(%a: tensor<?x4xf32>, %b: i64) {
  // expected-error @below {{must be variadic of index}}
  %r = opmath.reshape %a, %b : (tensor<?x4xf32>, i64) -> tensor<?xf32>
  return
}

// -----

func.func @f() {
  // expected-error @below {{needs one size for each dynamic dimension}}
  %r = opmath.iota {dim = 0} : () -> tensor<?xi64>
  return
}

// -----

func.func @f() {
  // expected-error @below {{must be ranked tensor of 64-bit signless integer}}
  %r = opmath.iota {dim = 0} : () -> tensor<4xi32>
  return
}

// -----

func.func @f(%a: tensor<2x4xf32>, %h: tensor<2x4xf16>) {
  // expected-error @below {{but for the mask one element type}}
  %r = opmath.attention %a, %h, %a {scale = 1.0}
      : (tensor<2x4xf32>, tensor<2x4xf16>, tensor<2x4xf32>) -> tensor<2x4xf32>
  return
}

// -----

func.func @f(%a: tensor<2x4xf32>) {
  // expected-error @below {{needs shapes LxE, SxE, SxD and LxS}}
  %r = opmath.attention %a, %a, %a, %a {scale = 1.0}
      : (tensor<2x4xf32>, tensor<2x4xf32>, tensor<2x4xf32>, tensor<2x4xf32>) -> tensor<2x4xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>, %b: tensor<4xf32>, %c: tensor<4xf32>) {
  // expected-error @below {{needs one rank of 2 or more}}
  %r = opmath.attention %a, %b, %c {scale = 1.0}
      : (tensor<4xf32>, tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%a: tensor<2x4xf32>, %b: tensor<1x3x4xf32>, %c: tensor<3x5xf32>) {
  // expected-error @below {{needs one rank of 2 or more}}
  %r = opmath.attention %a, %b, %c {scale = 1.0}
      : (tensor<2x4xf32>, tensor<1x3x4xf32>, tensor<3x5xf32>) -> tensor<2x5xf32>
  return
}

// -----

func.func @f(%a: tensor<2x4xf32>, %b: tensor<3x4xf32>, %c: tensor<3x5xf32>, %d: tensor<3xf32>) {
  // expected-error @below {{needs one rank of 2 or more}}
  %r = opmath.attention %a, %b, %c, %d {scale = 1.0}
      : (tensor<2x4xf32>, tensor<3x4xf32>, tensor<3x5xf32>, tensor<3xf32>) -> tensor<2x5xf32>
  return
}

// -----

func.func @f(%a: tensor<2x4xf32>, %b: tensor<3x4xf32>, %c: tensor<3x5xf32>) {
  // expected-error @below {{one element type}}
  %r = opmath.attention %a, %b, %c {scale = 1.0}
      : (tensor<2x4xf32>, tensor<3x4xf32>, tensor<3x5xf32>) -> tensor<2x5xf16>
  return
}

// -----

func.func @f(%a: tensor<2x?xf32>, %b: tensor<3x?xf32>, %c: tensor<3x5xf32>) {
  // expected-error @below {{with E and D static}}
  %r = opmath.attention %a, %b, %c {scale = 1.0}
      : (tensor<2x?xf32>, tensor<3x?xf32>, tensor<3x5xf32>) -> tensor<2x5xf32>
  return
}

// -----

func.func @f(%a: tensor<2x4xf32>, %b: tensor<3x4xf32>, %c: tensor<3x?xf32>) {
  // expected-error @below {{with E and D static}}
  %r = opmath.attention %a, %b, %c {scale = 1.0}
      : (tensor<2x4xf32>, tensor<3x4xf32>, tensor<3x?xf32>) -> tensor<2x?xf32>
  return
}

// -----

func.func @f(%a: tensor<2x4xf32>, %b: tensor<3x6xf32>, %c: tensor<3x5xf32>) {
  // expected-error @below {{needs shapes LxE, SxE, SxD and LxS}}
  %r = opmath.attention %a, %b, %c {scale = 1.0}
      : (tensor<2x4xf32>, tensor<3x6xf32>, tensor<3x5xf32>) -> tensor<2x5xf32>
  return
}

// -----

func.func @f(%a: tensor<2x4xf32>, %b: tensor<3x4xf32>, %c: tensor<6x5xf32>) {
  // expected-error @below {{needs shapes LxE, SxE, SxD and LxS}}
  %r = opmath.attention %a, %b, %c {scale = 1.0}
      : (tensor<2x4xf32>, tensor<3x4xf32>, tensor<6x5xf32>) -> tensor<2x5xf32>
  return
}

// -----

func.func @f(%a: tensor<2x4xf32>, %b: tensor<3x4xf32>, %c: tensor<3x5xf32>, %d: tensor<3x3xf32>) {
  // expected-error @below {{needs shapes LxE, SxE, SxD and LxS}}
  %r = opmath.attention %a, %b, %c, %d {scale = 1.0}
      : (tensor<2x4xf32>, tensor<3x4xf32>, tensor<3x5xf32>, tensor<3x3xf32>) -> tensor<2x5xf32>
  return
}

// -----

func.func @f(%a: tensor<4x2x4xf32>, %b: tensor<2x3x4xf32>, %c: tensor<4x3x5xf32>) {
  // expected-error @below {{needs shapes LxE, SxE, SxD and LxS}}
  %r = opmath.attention %a, %b, %c {scale = 1.0}
      : (tensor<4x2x4xf32>, tensor<2x3x4xf32>, tensor<4x3x5xf32>) -> tensor<4x2x5xf32>
  return
}

// -----

func.func @f(%a: tensor<2x4xf32>, %b: tensor<3x4xf32>, %c: tensor<3x5xf32>) {
  // expected-error @below {{and the result LxD}}
  %r = opmath.attention %a, %b, %c {scale = 1.0}
      : (tensor<2x4xf32>, tensor<3x4xf32>, tensor<3x5xf32>) -> tensor<2x4xf32>
  return
}

// -----

func.func @f(%a: tensor<2x4xf32>, %b: tensor<3x4xf32>, %c: tensor<3x5xf32>) {
  // expected-error @below {{and the result LxD}}
  %r = opmath.attention %a, %b, %c {scale = 1.0}
      : (tensor<2x4xf32>, tensor<3x4xf32>, tensor<3x5xf32>) -> tensor<3x5xf32>
  return
}

// -----

func.func @f(%a: tensor<4x2x4xf32>, %b: tensor<4x3x4xf32>, %c: tensor<4x3x5xf32>) {
  // expected-error @below {{and the result LxD}}
  %r = opmath.attention %a, %b, %c {scale = 1.0}
      : (tensor<4x2x4xf32>, tensor<4x3x4xf32>, tensor<4x3x5xf32>) -> tensor<1x2x5xf32>
  return
}

// -----

func.func @f(%a: tensor<2x4xf32>, %b: tensor<3x4xf32>, %c: tensor<3x5xf32>) {
  // expected-error @below {{needs one rank of 2 or more}}
  %r = opmath.attention %a, %b, %c {scale = 1.0}
      : (tensor<2x4xf32>, tensor<3x4xf32>, tensor<3x5xf32>) -> tensor<1x2x5xf32>
  return
}

// -----

func.func @f(%a: tensor<2xf32>) {
  // expected-error @below {{must have a shape for each result}}
  %r = opmath.neg %a {opmath.sizes = []} : (tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----

func.func @f(%a: tensor<*xf32>) {
  // expected-error @below {{must be ranked tensor or Python scalar}}
  %r = opmath.neg %a : (tensor<*xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%a: f64) {
  // expected-error @below {{result #0 must be ranked tensor}}
  %r = opmath.neg %a : (f64) -> f64
  return
}

// -----

// expected-error @below {{'opmath.sizes' must be the shape of}}
func.func private @f(tensor<?xf32> {opmath.sizes = affine_map<()[n] -> (n)>})

// -----

// expected-error @below {{'opmath.sizes' must be the shape of}}
func.func private @f(index, tensor<?xf32> {opmath.sizes = affine_map<()[n] -> (n mod 2)>})

// -----

// expected-error @below {{'opmath.sizes' must be the shape of}}
func.func private @f(index {opmath.sizes = array<i64>})

// -----

// expected-error @below {{'opmath.sizes' must be the shape of}}
func.func private @f(tensor<4xf32> {opmath.sizes = 4})

// -----

// expected-error @below {{'opmath.sizes' must be the shape of}}
func.func private @f(tensor<4xf32> {opmath.sizes = array<i64: 5>})

// -----

// expected-error @below {{'opmath.sizes' must be the shape of}}
func.func private @f(index, tensor<?xf32> {opmath.sizes = affine_map<(n) -> (n)>})

// -----

// expected-error @below {{must have a shape for each result}}
func.func private @f() attributes {opmath.sizes = 4}

// -----

func.func @f(%a: tensor<2xf32>) {
  // expected-error @below {{'opmath.sizes' must be the shape of}}
  %r = opmath.neg %a {opmath.sizes = [array<i64: 3>]} : (tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----

// Outside a function.
// expected-error @below {{'opmath.sizes' must be the shape of}}
%r = opmath.iota {dim = 0, opmath.sizes = [array<i64: 2>]} : () -> tensor<2xi64>

// -----

// expected-error @below {{unknown result attribute}}
func.func private @f() -> (tensor<f32> {opmath.cold})

// -----

// expected-error @below {{must name an argument of the same type}}
func.func private @f(tensor<f16>) -> (tensor<f32> {opmath.updates = 0})

// -----

// expected-error @below {{which no other result updates}}
func.func private @f(tensor<f32>) -> (tensor<f32> {opmath.updates = 0}, tensor<f32> {opmath.updates = 0})

// -----

// expected-error @below {{must name an argument}}
func.func private @f(tensor<f32>) -> (tensor<f32> {opmath.updates = 1})

// -----

// expected-error @below {{must name an argument}}
func.func private @f(tensor<f32>) -> (tensor<f32> {opmath.updates = -1})

// -----

// expected-error @below {{must name an argument}}
func.func private @f(tensor<f32>) -> (tensor<f32> {opmath.updates = "x"})

// -----

// expected-error @below {{which is not frozen}}
func.func private @f(tensor<f32> {opmath.frozen}) -> (tensor<f32> {opmath.updates = 0})

// -----

func.func @f(%x: tensor<4611686018427387904xi8>) {
  // expected-error @below {{the result is too large}}
  // expected-error @below {{failed to infer returned types}}
  %r = opmath.cat %x, %x {dim = 0} : (tensor<4611686018427387904xi8>, tensor<4611686018427387904xi8>) -> tensor<?xi8>
  return
}

// -----

func.func @f() {
  // expected-error @below {{expected 1 or more operands}}
  %r = opmath.cat {dim = 0} : () -> tensor<0xf32>
  return
}

// -----

func.func @f(%a: tensor<2xf32>, %b: tensor<2xf32>) {
  // expected-error @below {{dimension 1 is out of range}}
  // expected-error @below {{failed to infer returned types}}
  %r = opmath.cat %a, %b {dim = 1} : (tensor<2xf32>, tensor<2xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%a: tensor<2xf32>, %b: tensor<2xf16>) {
  // expected-error @below {{requires the same element type}}
  %r = opmath.cat %a, %b {dim = 0} : (tensor<2xf32>, tensor<2xf16>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%a: tensor<2xf32>, %b: tensor<2xf32>) {
  // expected-error @below {{incompatible with return type}}
  // expected-error @below {{failed to infer returned types}}
  %r = opmath.cat %a, %b {dim = 0} : (tensor<2xf32>, tensor<2xf32>) -> tensor<5xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>, %b: tensor<4xf32>) {
  // expected-error @below {{incompatible with return type}}
  // expected-error @below {{failed to infer returned types}}
  %r = opmath.eq %a, %b : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%a: tensor<4xi32>, %b: tensor<4xi32>) {
  // expected-error @below {{inferred type(s) 'tensor<4xf32>'}}
  // expected-error @below {{failed to infer returned types}}
  %r = opmath.div %a, %b : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  return
}

// -----

func.func @f(%a: tensor<4xi8>, %b: tensor<4xf32>, %c: tensor<4xf32>) {
  // expected-error @below {{operand #0 must be ranked tensor of 1-bit}}
  %r = opmath.where %a, %b, %c : (tensor<4xi8>, tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%a: tensor<3xi1>, %b: tensor<4xi64>) {
  // expected-error @below {{requires the same shape}}
  %r = opmath.check %a, %b {message = "no"} : (tensor<3xi1>, tensor<4xi64>) -> tensor<4xi64>
  return
}

// -----

func.func @f(%a: tensor<4xi1>, %b: tensor<4xi64>) {
  // expected-error @below {{all of {self, result} have same type}}
  %r = opmath.check %a, %b {message = "no"} : (tensor<4xi1>, tensor<4xi64>) -> tensor<4xi32>
  return
}

// -----

func.func @f(%a: tensor<4xi8>, %b: tensor<4xi64>) {
  // expected-error @below {{operand #0 must be ranked tensor of 1-bit}}
  %r = opmath.check %a, %b {message = "no"} : (tensor<4xi8>, tensor<4xi64>) -> tensor<4xi64>
  return
}

// -----

func.func @f(%c: i1, %a: i32, %b: i64) {
  // expected-error @below {{all of {value, substitute, result} have same type}}
  %r = "opmath.guard"(%c, %a, %b) {message = "no"} : (i1, i32, i64) -> i32
  return
}

// -----

func.func @f(%c: i1, %a: index) {
  // expected-error @below {{must be signless integer or floating-point}}
  %r = opmath.guard %c, %a, %a {message = "no"} : index
  return
}

// -----

func.func @f(%a: i32) {
  // expected-error @below {{operand #0 must be 1-bit signless integer}}
  %r = "opmath.guard"(%a, %a, %a) {message = "no"} : (i32, i32, i32) -> i32
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  // expected-error @below {{requires the same shape}}
  %r = opmath.cast %a : tensor<4xf32> to tensor<5xf16>
  return
}

// -----

// expected-error @below {{which no other result updates}}
func.func @updated_twice_in_two_types(%x: tensor<2xf32>)
    -> (tensor<2xf32> {opmath.updates = 0}, tensor<2xf32> {opmath.updates = 0 : i32}) {
  return %x, %x : tensor<2xf32>, tensor<2xf32>
}

// -----

func.func @query_that_is_also_the_mask(%q: tensor<2x2xf16>, %k: tensor<2x2xf32>) {
  // expected-error @below {{but for the mask one element type}}
  %0 = opmath.attention %q, %k, %k, %q {scale = 1.0}
      : (tensor<2x2xf16>, tensor<2x2xf32>, tensor<2x2xf32>, tensor<2x2xf16>) -> tensor<2x2xf32>
  return
}

// -----

func.func @keep_with_a_value(%x: tensor<2xf32>) {
  // expected-error @below {{'opmath.keep' takes no value}}
  %0 = opmath.neg %x {opmath.keep = true} : (tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----

func.func @excluded_without_a_name(%x: tensor<2xf32>) {
  // expected-error @below {{'opmath.excluded' must be the name of an op}}
  %0 = opmath.neg %x {opmath.excluded} : (tensor<2xf32>) -> tensor<2xf32>
  return
}
