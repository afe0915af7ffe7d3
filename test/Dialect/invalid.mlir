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

func.func @f(%a: tensor<1xf32>, %b: tensor<4xf32>) {
  // expected-error @below {{must broadcast to the shape of the first}}
  // expected-error @below {{failed to infer returned types}}
  %r = opmath.softmax_backward %a, %b {dim = array<i64: 0>}
      : (tensor<1xf32>, tensor<4xf32>) -> tensor<4xf32>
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

func.func @f(%a: tensor<3xf32>, %b: tensor<2x2xf32>, %c: tensor<f32>) {
  // expected-error @below {{must broadcast to the shape of the product}}
  // expected-error @below {{failed to infer returned types}}
  %r = opmath.addmm %a, %b, %b, %c, %c
      : (tensor<3xf32>, tensor<2x2xf32>, tensor<2x2xf32>, tensor<f32>, tensor<f32>) -> tensor<2x2xf32>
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

func.func @f(%a: tensor<2x2xf32>) {
  // expected-error @below {{expected 2 dimensions}}
  // expected-error @below {{failed to infer returned types}}
  %r = opmath.permute %a {dims = array<i64: 0>}
      : (tensor<2x2xf32>) -> tensor<2x2xf32>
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

func.func @f(%a: tensor<4xf16>) {
  // expected-error @below {{between f32 and a narrower float}}
  %r = opmath.widen %a : tensor<4xf16> to tensor<4xf64>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  // expected-error @below {{between f32 and a narrower float}}
  %r = opmath.narrow %a : tensor<4xf32> to tensor<4xi8>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  // expected-error @below {{must keep the element width}}
  %r = opmath.bitcast %a : tensor<4xf32> to tensor<4xf16>
  return
}

// -----

// expected-error @below {{must be on a module, and be}}
module attributes {opmath.precision = "fast"} {}

// -----

// expected-error @below {{'opmath.activations' must be on a module, and be}}
module attributes {opmath.activations = "int4"} {}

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

// expected-error @below {{'opmath.bits_of' must be a number's type}}
func.func private @f(tensor<ui8> {opmath.bits_of = index})

// -----

// expected-error @below {{on integers that are at least as wide}}
func.func private @f(tensor<f16> {opmath.bits_of = ui16})

// -----

// expected-error @below {{on integers that are at least as wide}}
func.func private @f(tensor<ui8> {opmath.bits_of = ui16})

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

func.func @f(%q: tensor<4xi8>, %s: tensor<f32>) {
  // expected-error @below {{needs a rising code_range}}
  %r = opmath.dequantize %q, %s {code_range = array<i64: 7, -8>} : (tensor<4xi8>, tensor<f32>) -> tensor<4xf32>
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

func.func @f(%a: tensor<?x4xf32>, %n: index) {
  // expected-error @below {{needs one size for each dynamic dimension}}
  %r = opmath.reshape %a, %n : (tensor<?x4xf32>, index) -> tensor<?x?xf32>
  return
}

// -----

func.func @f() {
  // expected-error @below {{needs one size for each dynamic dimension}}
  %r = opmath.iota {dim = 0} : () -> tensor<?xi64>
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

func.func @f(%a: tensor<2xf32>) {
  // expected-error @below {{must have a shape for each result}}
  %r = opmath.neg %a {opmath.sizes = []} : (tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----

// expected-error @below {{'opmath.sizes' must be the shape of}}
func.func private @f(tensor<?xf32> {opmath.sizes = affine_map<()[n] -> (n)>})

// -----

// expected-error @below {{'opmath.sizes' must be the shape of}}
func.func private @f(index, tensor<?xf32> {opmath.sizes = affine_map<()[n] -> (n mod 2)>})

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

func.func @f(%x: tensor<4611686018427387904xi8>) {
  // expected-error @below {{the result is too large}}
  // expected-error @below {{failed to infer returned types}}
  %r = opmath.cat %x, %x {dim = 0} : (tensor<4611686018427387904xi8>, tensor<4611686018427387904xi8>) -> tensor<?xi8>
  return
}
